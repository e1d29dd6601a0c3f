#include <tads.h>
#include <dynfunc.h>
#include <gramprod.h>
// modules: dynfunc gramprod
// A rule that is added at run time is refused if it uses a name that nothing defines.

property noun;
grammar phrase(one): 'a': object;
class Match: object;

main(args)
{
    foreach (local rule in ['noun missing', '<noun missing>', 'noun->missing', 'noun'])
    {
        try
        {
            phrase.addAlt(rule, Match, nil, ['noun' -> &noun]);
            "added\n";
        }
        catch (CompilerException error) { "refused\n"; }
    }
}
