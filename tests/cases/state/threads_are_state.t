#include <tads.h>
#include <clew.h>

count(last)
{
    local total = 0;
    try
    {
        List.generate({n: n}, last).forEach(function(n) { total += n; "<<n>>:<<total>> "; pause(); });
    }
    finally
    {
        "done ";
    }
}

pause() { sleepTurns(1); }

main(args)
{
    spawnThread({: count(4)});
    advanceThreads();
    savepoint();
    advanceThreads();
    advanceThreads();
    undo();
    "\nundone: ";
    advanceThreads();

    local trial = tentatively(function() { advanceThreads(); advanceThreads(); advanceThreads(); });
    "\ntrial: <<trial.output>> (<<trial.changes.length()>> changes)\n";

    saveGame('threads.t3v');
    for (local n in 1..4)
        advanceThreads();
    restoreGame('threads.t3v');
    t3RunGC();
    "\nrestored: ";
    for (local n in 1..4)
        advanceThreads();
}
