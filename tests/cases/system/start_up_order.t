// execBeforeMe and execAfterMe order the objects, and a restart runs the InitObjects again.
#include <tads.h>

class Step: InitObject
    label = nil
    execute() { "<<label>> "; }
;
step1: Step label = 'one' execBeforeMe = [step3];
step2: Step label = 'two';
step3: Step label = 'three';
step4: Step label = 'four' execAfterMe = [step1, step2];

class Knot: ModuleExecObject;
left: Knot execBeforeMe = [right];
right: Knot execBeforeMe = [left];

main(args)
{
    "main <<mainGlobal.restartID>>\n";
    if (mainGlobal.restartID < 2)
        throw new RestartSignal();
    try { Knot.classExec(); }
    catch (CircularExecException circle) { "circular at <<circle.obj_ == left ? 'left' : 'right'>>\n"; }
}
