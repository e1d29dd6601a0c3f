#charset "utf-8"
#include <tads.h>
#include <clew.h>

// A world of as many objects as the argument says, in which each turn changes the same thirty.

class Thing: object  place = 0;
world: object  things = nil  turn = 0;

move()
{
    ++world.turn;
    for (local i in 1..30)
        world.things[i * 33].place = world.turn;
}

main(args)
{
    world.things = Vector.generate({: new Thing}, toInteger(args[2]));
    for (local line = inputLine(); line != nil; line = inputLine())
        line == 'try' ? tentatively(move) : move();
}
