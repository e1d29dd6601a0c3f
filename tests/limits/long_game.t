// A story that never ends. See long_game.rs.

#include <tads.h>

world: object things = static new Vector(20, 20);

main(args)
{
    for (local turn = 1; ; ++turn)
    {
        "Turn <<turn>>, with <<world.things[1]>>. ";
        if (inputLine() == 'change')
        {
            savepoint();
            world.things[rand(20) + 1] = new Vector([turn, 'text <<turn>>']);
        }
    }
}
