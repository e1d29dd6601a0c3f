#include <tads.h>
// Any statement may be the body of a try, a catch or a finally.
class Oops: Exception;

attempt(number)
{
    try
        if (number == 1) throw new (Oops)();
        else if (number == 2) do "two <<number>>;"; while (nil);
        else switch (number) { default: "other"; }
    catch (Oops error)
        for (local i in 1 .. 2) " caught <<i>>";
    finally
        while (number-- > 2) " left";
    ".\n";
}

main(args)
{
    foreach (local number in [1, 2, 3])
        attempt(number);
    try
        try throw new transient (Oops);
        finally "inner, ";
    catch (Oops error)
        try "outer, "; finally "last\n";
}
