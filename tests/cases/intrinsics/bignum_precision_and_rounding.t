#charset "utf-8"
#include <tads.h>
#include <bignum.h>
#include <lookup.h>
#include "../support/attempt.h"
// Which precision a BigNumber result gets, and how it is rounded.

n(text) { return new BigNumber(text); }
sized(x) { return [x, x.getPrecision()]; }

main(args)
{
    local top = 2147483647, two = 2;
    show('integer overflow', [top + two, top * top, -(-top - 1)].mapAll(sized));
    show('integer operand', [n('1.0') / 3, 1 / n('3.0')].mapAll(sized));
    show('ties go to even', [n('1.7') * n('.25'), n('1.9') * n('.25'), n('1.3') + n('.05')]);
    show('subtraction rounds the smaller first', [n('100') - n('99.9'), n('500.0') - n('5.55')]);
    show('construction truncates', [new BigNumber('3.9', 1), new BigNumber(39, 1), new BigNumber(n('3.9'), 1)]);
    show('text', ['0.000', ' - 12', '1.50x', '1e99', '1e100'].mapAll({s: n(s).getPrecision()}));
    show('long numbers', [toString(n('1e99')).length(), n('1e100'), n('-1.5e-300')]);
    show('a carry adds a digit', [3, 4].mapAll({digits: n('999.99').formatString(digits)}));
    show('to places', [n('2.5').roundToDecimal(0), n('1250').roundToDecimal(-2), n('.06').roundToDecimal(0)]);
    local x = n('-12.5');
    show('parts', [x.getWhole(), x.getFraction(), x.getCeil(), x.getFloor(), x.getScale(), x.scaleTen(-3)]);
    show('divideBy', [n('-7.5').divideBy(n('2')), n('1e5').divideBy(n('7.0'))]);
    show('equality', [n('1.0') == 1, n('1.4') == n('1'), n('1.4').equalRound(n('1'))]);
    show('table key', [n('1.50') -> 'found'][n('1.5')]);
    show('kinds', [n('0').numType(), x.numType()]);
    attempt('division by zero', {: x / 0});
    attempt('zero to the zero', {: n('0').raiseToPower(0)});
    attempt('too large', {: n('1e6').expE()});
}
