#include <tads.h>
#include <clew.h>

door: object isOpen = nil;

walk(name, rooms)
{
    try
    {
        rooms.forEach(function(room) { "<<name>> enters <<room>>. "; sleepTurns(2); });
    }
    finally
    {
        "<<name>> stops. ";
    }
}

main(args)
{
    local ann = spawnThread({: walk('Ann', ['hall', 'attic'])});
    local bob = spawnThread({: walk('Bob', ['yard', 'shed', 'lane'])});
    spawnThread(function()
    {
        waitUntil({: door.isOpen});
        "A draught. ";
        spawnThread({: "The candle dies. "});
    });
    local never = spawnThread({: "Never. "});
    never.cancel();
    "Alive: <<ann.isAlive() ? 'yes' : 'no'>> <<never.isAlive() ? 'yes' : 'no'>>\n";
    for (local tick in 1..6)
    {
        "<<tick>>: ";
        door.isOpen = tick >= 3;
        if (tick == 4)
            bob.cancel();
        advanceThreads();
        "\n";
    }
    "Alive: <<ann.isAlive() ? 'yes' : 'no'>> <<bob.isAlive() ? 'yes' : 'no'>>\n";

    try { sleepTurns(1); } catch (RuntimeError error) { "<<error.exceptionMessage>>\n"; }

    local failing = spawnThread(function() { sleepTurns(1); local zero = 0; return 1 / zero; });
    advanceThreads();
    try { advanceThreads(); } catch (RuntimeError error) { "<<error.exceptionMessage>>\n"; }
    "Alive: <<failing.isAlive() ? 'yes' : 'no'>>\n";

    spawnThread({: "<<tentatively({: sleepTurns(1)}).exception.exceptionMessage>>\n"});
    advanceThreads();
}
