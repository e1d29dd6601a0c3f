#charset "utf-8"
#include <tads.h>
// Run-time errors that are caught, and looks at the call stack, from some way down it.
descend(depth, action) { return depth == 0 ? action() : descend(depth - 1, action); }
main(args)
{
    local sum = 0, nothing = nil;
    for (local n in 1..8000)
    {
        try { descend(n % 20, {: nothing.name}); }
        catch (RuntimeError error) { sum += error.errno_; }
        sum += descend(n % 20, {: t3GetStackTrace().length()});
        sum += descend(n % 20, {: t3GetStackTrace(2).argList_.length()});
    }
    "<<sum>>\n";
}
property name;
