#include <tads.h>
#include <bignum.h>
#include "../support/report.h"
// A class such as List has only its static methods, and owns what `modify` adds to it.
modify List doubled = (mapAll({number: number * 2}));
modify Object kind = 'object';
thing: object;
property borrowed;

main(args)
{
    report('methods', {: List.length()}, {: List.propDefined(&subset)}, {: List.propType(&length)},
        {: List.propDefined(&generate)}, {: List.generate({index: index}, 2)},
        {: BigNumber.getPi(3)}, {: TadsObject.createClone()}, {: List.isClass()});
    report('modified', {: [1, 2].doubled}, {: List.propDefined(&doubled, PropDefDirectly)},
        {: [1].propDefined(&doubled, PropDefInherits)},
        {: [1].propDefined(&doubled, PropDefGetClass) == List},
        {: thing.propDefined(&kind, PropDefGetClass) == Object});
    thing.setMethod(&borrowed, &toString);
    report('built-in', {: thing.borrowed(4)}, {: thing.propType(&borrowed)}, {: thing.propType(&ofKind)});
    report('machine', {: t3GetVMPreinitMode()}, {: t3GetStackTrace(-1)}, {: t3GetStackTrace(999)});
}
