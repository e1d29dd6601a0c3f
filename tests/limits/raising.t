// In an image that exports no RuntimeError, making the exception for an error is an error itself.

#include <tads.h>

modify TadsObject construct(needed) { };

main(args)
{
    inputLine();
    return args[2];
}
