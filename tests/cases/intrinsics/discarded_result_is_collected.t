#include <tads.h>
// A result that a caller further up threw away does not keep its object alive.
class Doomed: object
    finalize() { "finalized "; }
;

make() { return new Doomed(); }

collect() { t3RunGC(); }

main(args)
{
    make();
    collect();
    "done\n";
}
