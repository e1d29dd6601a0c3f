#include <tads.h>
#include <clew.h>

probe: object frame = nil;

count()
{
    local total = 1;
    probe.frame = t3GetStackTrace(1, T3GetStackDesc).frameDesc_;
    sleepTurns(1);
    total *= 2;
    "awake: <<toString(probe.frame.isActive())>> <<probe.frame['total']>>\n";
    probe.frame['total'] = 7;
    "assigned: <<total>>\n";
    sleepTurns(1);
    total = 8;
}

main(args)
{
    spawnThread(count);
    advanceThreads();
    "asleep: <<probe.frame['total']>>\n";
    probe.frame['total'] = 3;
    saveGame('game.t3v');
    restoreGame('game.t3v');
    [1].forEach({n: advanceThreads()});
    advanceThreads();
    "ended: <<probe.frame['total']>>\n";
}
