#include <tads.h>
#include <clew.h>

lamp: object  fuel = 3  probe = nil;
diary: NoRollback  page: object { words = 0 };

PreinitObject
    execute()
    {
        lamp.saveState();
        lamp.fuel = 2;
        lamp.probe = tentatively(function() { lamp.fuel = 0; "dark"; });
        spawnThread(function() { "lit "; sleepTurns(1); "out\n"; });
    }
;

main(args)
{
    "<<lamp.fuel>> <<lamp.savedValue(&fuel)>> <<lamp.probe.output>> <<lamp.probe.changes[1][4]>>\n";
    advanceThreads();
    advanceThreads();
    lamp.saveStateAll(ObjInstances);
    diary.page.words = 4;
    lamp.restoreStateAll(ObjInstances);
    "<<diary.page.words>>\n";
    if (inputLine() != nil)
        throw new RestartSignal();
}
