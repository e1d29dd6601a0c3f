#include <tads.h>
#include <bignum.h>
// Arithmetic on constants with fractions, and names that are tested before they are used.
values: object
    sum = 1.5 + 1000
    rounded = 2.5 * 1.1
    even = 3.5 * 1.1
    whole = 108 / 7.2
    rest = 88 % 23.0
    large = 2147483647 + 1
    negative = -(0.5 - 8.0)
;

main(args)
{
    foreach (local p in [&sum, &rounded, &even, &whole, &rest, &large, &negative])
        "<<values.(p)>> <<values.propType(p) == TypeObject ? 'constant' : 'code'>>\n";
    "<<[1.000 == 1, 0.999 < 1, !0.0, dataType(-2147483648) == TypeInt, 1 + 'st'].join(' ')>>\n";
    if (defined(missing) && missing.isOpen)
        missing.close();
    "<<defined(missing) ? missing.name : 'absent'>> <<__objref(values) == values ? 'found' : 'lost'>>\n";
}
