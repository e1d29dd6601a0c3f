#include <tads.h>
// Each way out of a try runs its finally once, and a call just outside a try is not protected.
class Oops: Exception;
fail() { throw new Oops(); }

ways(how)
{
    outer: for (local i in 1 .. 2)
    {
        try
        {
            try
            {
                switch (how)
                {
                case 1: break outer;
                case 2: continue outer;
                case 3: goto after;
                case 4: goto within;
                case 5: return 'returned';
                case 6: fail();
                }
            }
            finally { "inner "; }
        within:
            "within ";
        }
        catch (Oops e) { "caught "; return 'from catch'; }
        finally { "outer "; }
    }
after:
    return 'end';
}

edges(before)
{
    if (before) fail();
    try { "inside "; } catch (Oops e) { "wrong "; }
    fail();
}

main(args)
{
    for (local how in 1 .. 7)
        "<<how>>: <<ways(how)>>\n";
    foreach (local before in [true, nil])
        try { edges(before); } catch (Oops e) { "escaped\n"; }
}
