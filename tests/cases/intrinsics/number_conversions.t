#charset "utf-8"
#include <tads.h>
#include <bignum.h>
#include "../support/attempt.h"
// toInteger() and toNumber() in several radixes.

main(args)
{
    show('decimal', ['12x', ' - 5', '1e3', 'true', 'TRUE', '', '-2147483648'].mapAll({s: toInteger(s)}));
    show('radix', [toInteger('ffffffff', 16), toInteger('-A1C', 12), toInteger('0x1f', 16)]);
    show('rounding', [2.5, 3.5, -2.5, 2.51].mapAll({x: toInteger(x)}));
    show('numbers', ['12', '12.', '1e3', '1e', '2147483648'].mapAll({s: [toNumber(s), dataType(toNumber(s))]}));
    show('large in a radix', [toNumber('100000000', 16), toNumber('100000000', 16).getPrecision()]);
    attempt('too large', {: toInteger('2147483648')});
    attempt('too large in a radix', {: toInteger('100000000', 16)});
    attempt('bad radix', {: toInteger('1', 37)});
    attempt('bad type', {: toNumber([1])});
}
