#include <tads.h>
#include <bignum.h>
#include "../support/attempt.h"
// abs(), sgn(), min() and max() give an integer for integers.

typed(x) { return [x, dataType(x)]; }

main(args)
{
    for (local x in [-7, 0, 7, -2147483647, -2.5, 2.5])
        show(toString(x), [abs(x), abs(x) / 2, sgn(x), min(x, 1), max(x, 1)].mapAll(typed));
    show('as a position', 'abcd'.substr(abs(-2), abs(-2)));
}
