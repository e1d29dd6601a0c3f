#include <tads.h>
#include <clew.h>

property other;

world: object  a = nil  b = nil  counter = nil  iterator = nil  bound = nil  table = nil
    total = 0
    add(n) { return total += n; }
;

show()
{
    "<<world.a == world.b.other && world.b == world.a.other ? 'cycle' : 'broken'>> <<(world.counter)()>>
    <<world.iterator.getNext()>> <<(world.bound)(2)>> <<world.table[world.a]>> <<world.table[[1, 'x']]>>\n";
}

main(args)
{
    local count = 0;
    world.a = new TadsObject();
    world.b = new TadsObject();
    world.a.other = world.b;
    world.b.other = world.a;
    world.counter = {: ++count};
    world.iterator = Vector.generate({n: n * 10}, 20).createIterator();
    world.bound = {n: world.add(n)};
    world.table = [world.a -> 'object', [1, 'x'] -> 'list'];
    ['first', 'second'].forEach(function(round)
    {
        local line;
        while ((line = inputLine()) not in (nil, 'next'))
        {
            "<<round>> <<line>>: ";
            if (line == 'slot') saveSlot('one');
            if (line == 'load') loadSlot('one');
            if (line == 'back') rollBack(2);
            if (line == 'save') saveGame('game.t3v');
            if (line == 'restore') restoreGame('game.t3v');
            show();
        }
    });
}
