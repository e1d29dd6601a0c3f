#charset "utf-8"
#include <tads.h>
#include <bignum.h>
// A search applies a short function without calling it, from the function's second use on.
property propNotDefined;
export propNotDefined;
class Thing: object
    construct(n) { size = n; }
    size = 0
    owner = nil
    mine(things) { return things.indexWhich({x: x.owner == self}); }
;
class Noisy: Thing
    owner { "[asked]"; return nil; }
;
vague: object
    propNotDefined(prop, [args]) { return 7; }
;
blank: object;
main(args)
{
    local things = [new Thing(1), new Thing('two'), new Thing(3.0), blank, vague, new Noisy(3)];
    things[3].owner = things[2];
    for (local round in 1..3)
    {
        local wanted = [3, 'two', 7][round];
        "<<things.indexWhich({x: x.size == wanted})>> <<things.lastIndexWhich({x: wanted == x.size})>> ";
        "<<things.countWhich({x: x.size != wanted})>> <<things.countWhich({x: !x.size})>> ";
        "<<things.subset({x: x.owner}).length()>> <<things[2].mine(things)>> ";
        "<<things.mapAll({x: x.size}).join('/')>> <<new Vector(things).valWhich({x: x == vague}).size>> ";
        "<<[1, nil, 'a', 0].mapAll({x: !x}).indexOf(true)>> <<['ab', 'c'].indexOfMin({x: x.length})>> ";
        "<<things.countWhich({x: x.owner, x.size})>> ";
        Thing.owner = round == 1 ? things[2] : nil;
        try { [things[1], nil].indexWhich({x: x.size == 99}); }
        catch (RuntimeError error) { "<<error.errno_>> "; }
        try { things.indexWhich({x: x.size == things[9]}); }
        catch (RuntimeError error) { "<<error.errno_>>\n"; }
    }
}
