#include <tads.h>
// A listed superclass counts for nothing if one before it in the list inherits from it.
class Base: object path = ('Base ' + inherited);
class Left: Base path = ('Left ' + inherited);
class Right: Base path = ('Right ' + inherited);
class Mixin: object path = ('Mixin ' + inherited);
class Both: Left, Right path = ('Both ' + inherited);
class Repeats: Left, Mixin, Base;

leftAgain: Both, Left;
baseFirst: Base, Mixin, Left;
listedTwice: Left, Mixin, Left;
below: Repeats;
beside: Repeats, Right;

main(args)
{
    foreach (local item in [Repeats, leftAgain, baseFirst, listedTwice, below, beside])
        "<<item.path>>|\n";
    "<<TadsObject.createInstanceOf(Both, Mixin, Right).path>>\n";
}
