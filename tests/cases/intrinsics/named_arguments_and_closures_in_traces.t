#include <tads.h>
#include <bignum.h>
#include "../support/report.h"
// Names are listed as the call wrote them, and a closure's frame shows its code.
names(a:, b:?, c: = 3)
{
    return [t3GetNamedArgList(), t3GetStackTrace(1, T3GetStackLocals).namedArgs_.keysToList()];
}

main(args)
{
    report('names', {: names(c: 1, a: 2, b: 3)}, {: names(a: 2)});
    report('closure', {: args && dataType(t3GetStackTrace(1).func_) == TypeFuncPtr});
}
