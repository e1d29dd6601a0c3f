// Two threads on the clock, of which only one is saved. See clock.rs.

#include <tads.h>
#include <clew.h>

ring(name, period)
{
    for (local count = 1; ; ++count)
    {
        sleepMillis(period);
        "<<name>> <<count>>.\n";
    }
}

main(args)
{
    local bell = spawnRealTime({: ring('Bell', 1000)}, true);
    local drip = spawnRealTime({: ring('Drip', 2500)});
    for (;;)
    {
        "&gt;";
        local line = inputLine();
        if (line == 'hurry')
            "<<inputLineTimeout(1500)[1] == InEvtTimeout ? 'Too late.' : 'In time.'>>\n";
        if (line == 'key')
            "Key <<inputKey()>>.\n";
        if (line == 'stop')
            bell.cancel();
        "Drip is <<drip.isAlive() ? 'alive' : 'gone'>>.\n";
    }
}
