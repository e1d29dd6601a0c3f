#include <tads.h>
#include <bignum.h>
#include "../support/report.h"
// Indexes out of range, odd arguments, and iterators over a collection that changes.
three() { return new Vector([1, 2, 3]); }
table() { return ['a' -> 1, 'b' -> 2]; }

visitWhileGrowing(vector, iterator)
{
    local seen = [iterator.getNext()];
    vector[2] = 5;
    vector.append(4);
    while (iterator.isNextAvailable())
        seen += iterator.getNext();
    return seen;
}

main(args)
{
    local list = [1, 2, 3];
    report('sublist', {: list.sublist(0)}, {: list.sublist(-4)}, {: list.sublist(-3, -1)},
        {: list.sublist(5)});
    report('splice', {: list.splice(5, 1, 8)}, {: list.splice(-4, 1, 8)}, {: list.splice(2, -1)},
        {: three().splice(5, 1, 8)});
    report('fill', {: three().fillValue(7, 0, 2)}, {: three().fillValue(7, -4)},
        {: three().fillValue(7, 5, 1)});
    report('copy', {: three().copyFrom([7, 8], 0, 0, 2)}, {: three().copyFrom([7, 8], -3, 3, 2)},
        {: three().copyFrom(5, 1, 1, 1)});
    report('new', {: new Vector(-1)}, {: new Vector(5, -1)}, {: new Vector(1, 3)},
        {: new LookupTable(5)});
    report('join', {: [1, [2, nil], nil, three()].join('-')}, {: list.join(2)},
        {: concat(nil, true, [nil, 1])});
    report('sort', {: list.sort(0)}, {: [30.5, 10.5, 20.5].sort(nil, {a, b: a - b})},
        {: list.sort(nil, {a, b: a > b})}, {: [1, 'a'].sort()});
    report('extremes', {: ['xx', 'a'].minVal({text: text.length})}, {: [].maxVal()},
        {: three().indexOfMax({number: -number})});
    report('table', {: table().nthKey(0)}, {: table().nthKey(3)}, {: table().removeElement('z')},
        {: [[1, 2, 3] -> 'found'][three()]});
    local first = three(), second = three();
    report('iterators', {: visitWhileGrowing(first, first.createIterator())},
        {: visitWhileGrowing(second, second.createLiveIterator())});
}
