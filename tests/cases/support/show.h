// Prints a function's result, or the number of its error.

#include "fmt.h"

show(label, f)
{
    local text;
    try { text = fmt(f()); }
    catch (RuntimeError e) { text = 'error ' + e.errno_; }
    tadsSay((label + ': ' + text).htmlify(), '\n');
}
