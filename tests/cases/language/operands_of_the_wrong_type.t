#include <tads.h>
#include <bignum.h>
#include "../support/report.h"
// Which error each operator gives, and when an overload is tried instead.
overloaded: object
    operator ^(other) { return 'xor'; }
    operator -(other) { return 'minus ' + other; }
;

main(args)
{
    local number = 3, big = 2.5, text = 'a', none = nil, yes = true, thing = overloaded;
    report('integer', {: number + text}, {: number - none}, {: number * none}, {: number / text},
        {: number % none}, {: number & none}, {: number << text});
    report('BigNumber', {: big + text}, {: big - text}, {: big * text}, {: big / none});
    report('others', {: none + number}, {: text - number}, {: text * number}, {: none / number},
        {: -text}, {: ~none}, {: none < number}, {: none[1]});
    report('xor', {: yes ^ number}, {: number ^ none}, {: yes ^ text}, {: text ^ none},
        {: thing ^ yes}, {: thing ^ number}, {: text ^ number});
    report('stepping', {: --thing}, {: ++none}, {: ++text});
}
