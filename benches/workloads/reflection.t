#charset "utf-8"
#include <tads.h>

// Asking objects about their properties and classes, and calling through property pointers.

class Base: object  name = 'base'  size = 1  describe(n) { return n + size; };
class Left: Base  size = 2  tag = nil;
class Right: Base  describe(n) { return inherited(n) + 1; };
class Both: Left, Right  name = 'both';

main(args)
{
    local things = [new Base, new Left, new Right, new Both], props = [&name, &size, &tag, &describe];
    local sum = 0;
    for (local turn in 1..40000)
        foreach (local thing in things)
        {
            foreach (local prop in props)
                if (thing.propDefined(prop) && thing.propType(prop) == TypeCode)
                    sum = thing.(prop)(sum) % 1000003;
            sum += thing.getSuperclassList()[1].getPropList().length();
            if (thing.propDefined(&size, PropDefGetClass) == Left && thing.ofKind(Right))
                ++sum;
        }
    "<<sum>>\n";
}
