#charset "utf-8"
#include <tads.h>

// Visiting the instances of a class in a world of many classes, while objects come and go.

class Thing: object  weight = 1;
class Room: Thing  weight = 0;
class Actor: Thing  weight = 70;
class Note: object;
world: PreinitObject
    things = nil
    execute() { things = Vector.generate({n: [Thing, Thing, Room, Thing, Actor][n % 5 + 1].createInstance()}, 4000); }
;

main(args)
{
    local sum = 0, notes = new Vector();
    for (local turn in 1..600)
    {
        notes[turn % 20 + 1] = new Note;
        for (local actor = firstObj(Actor); actor != nil; actor = nextObj(actor, Actor))
            sum = (sum + actor.weight + turn) % 1000003;
        forEachInstance(Room, {room: ++sum});
    }
    "<<sum>>\n";
}
