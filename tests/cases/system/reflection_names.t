// modules: reflect
#include <tads.h>

enum red;
class Room: object
    trace(depth) { return t3GetStackTrace(); }
;
hall: Room;
alias: object valToSymbol() { return 'someone'; };

main(args)
{
    "<<reflectionServices.valToSymbol([nil, 'it\'s\n', &trace, red, main, hall, new Room(), alias,
        String, reflectionServices, new Vector(), {: 1}, &tadsSay])>>\n";
    foreach (local frame in hall.trace([1]))
        "<<reflectionServices.formatStackFrame(frame, nil).split('(')[1]>>\n";
    try { local zero = 0; zero = 1 / zero; }
    catch (RuntimeError error) { "<<reflectionServices.valToSymbol(error.stack_[1].func_)>>\n"; }
}
