#include <tads.h>
#include <bignum.h>
// A folded number keeps the digits before its point, and joins a string as it was written.
#define PRICE 1.50
#define VERSION 2.5

main(args)
{
    local total = 2.5 * 40, large = 3000000000 + 0.0;
    "<<total.getPrecision()>> <<total + 1.2>> <<large.getPrecision()>>\n";
    "<<['costs ' + PRICE, '<<PRICE>> each', PRICE + ' each', 'x' + (1.5 - 1.25), 'x' + 1e3].join('|')>>\n";
#if VERSION >= 2.1 && VERSION * 2 == 5 && -0.5 < 0 && 3000000000 > 1
    "recent\n";
#endif
    for (local number in 1..2)
    {
        switch (number)
        {
        case 1, 2:
            "case <<number>>\n";
        }
    }
}
