#include <tads.h>
#include <vector.h>
// What anonymous functions capture through several levels, and when they are objects.
class Base: object greet(x) { return 'base ' + x; } ;
class Middle: Base
    name = 'middle'
    greet(x, suffix = '!', [rest])
    {
        local count = 0;
        local outer = function(y) {
            local inner = {z: ++count, inherited(x + y + z) + suffix + name};
            return inner('c') + ' ' + inner('d') + (targetprop == &greet ? ' greet' : '');
        };
        return outer('b') + ' ' + count;
    }
    kinds() { return [{x: x}, {x: x + name}, {x: helper(x)}].mapAll({f: dataType(f)}).join(' '); }
;
leaf: Middle name = 'leaf';
helper(x) { return x; }

// A static value whose anonymous function names a global waits for its first reader.
class Shelf: object
    items = []
    largest = static items.valWhich({x: helper(x) > 1})
    total = static items.countWhich({x: x > 1})
;
top: Shelf items = [1, 5];
bottom: Shelf items = [7];

main(args)
{
    "<<leaf.greet('a')>>\n<<leaf.kinds()>> <<dataType({x: helper(x)})>>\n";
    "<<top.largest>> <<bottom.largest>> <<top.total>> <<bottom.total>>\n";
    local functions = [];
    for (local i in 1 .. 3)
        functions += {: i++};
    "<<functions.mapAll({f: f()}).join(' ')>>\n";
    try { throw new Exception(); }
    catch (Exception e) { "<<({: e.ofKind(Exception)})() ? 'caught' : 'lost'>>\n"; }
}
