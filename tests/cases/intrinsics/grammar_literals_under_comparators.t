#charset "utf-8"
// A production with many literals finds them by hash. Each digit counts one word's matches.
// modules: gramprod.t

#include <tads.h>
#include <dict.h>
#include <gramprod.h>
#include <strcomp.h>

dictionary words;
enum token tokWord;
class Match: object;
grammar word(all): 'Été' | 'été' | 'straße' | 'æther' | 'xylo' | 'élan' | 'lantern' | 'ÆON': Match;

typed() { return 'été Été ete ETE ÉTÉ STRASSE straß Æther ksylo Xylo elan lant LANT æon'.split(' '); }

// The last change of comparator goes back to the first, for which the literals were filed.
main(args)
{
    local acute = [['é', 'e', 256, 512]];
    foreach (local settings in [[4, nil, acute], [0, nil, []], [4, true, acute], [4, nil, acute]])
    {
        words.setComparator(new StringComparator(settings...));
        foreach (local text in typed())
            "<<word.parseTokens([[text, tokWord, text]], words).length()>>";
        "\n";
    }
}
