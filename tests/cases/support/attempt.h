// Shows a result, or the number of the error that took its place.
#include "fmt.h"

show(label, v) { tadsSay((label + ': ' + fmt(v)).htmlify(), '\n'); }
attempt(label, f)
{
    try { show(label, f()); }
    catch (RuntimeError e) { show(label, e.errno_); }
}
