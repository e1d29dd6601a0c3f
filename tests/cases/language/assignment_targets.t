#include <tads.h>
#include <vector.h>
#include <lookup.h>
// Every kind of target with every kind of assignment. The parts of a target are evaluated once.
show(v) { return dataType(v) == TypeList ? '[' + v.mapAll(show).join(' ') + ']' : toString(v); }
note(label, v) { "<<label>>"; return v; }

box: object
    n = 1
    grid = [[1, 2], [3, 4]]
    own()
    {
        grid[2][1] += 10;
        self.grid[1] = [n++, ++n];
        return grid[1][2] = 'set';
    }
;

main(args)
{
    local p = &n, list = [[1, 2], [3]], copy = list;
    list[1][2] = 20;
    "<<show(list)>> <<show(copy)>>\n";
    "<<box.own()>> <<show(box.grid)>> <<box.n>>\n";
    note('a', box).(note('b', p)) = note('c', 7);
    " <<box.n>>\n";
    note('a', box).(note('b', p)) *= note('c', 3);
    " <<box.n>>\n";
    note('a', box).grid[note('b', 2)][note('c', 2)] = note('d', 9);
    " <<show(box.grid)>>\n";
    note('a', box).grid[note('b', 2)][note('c', 2)] -= note('d', 4);
    " <<show(box.grid)>>\n";
    "<<note('a', box).n++>> <<--note('b', box).n>> <<box.n>>\n";
    local vector = new Vector([1, 2]), table = ['k' -> 1, * -> 0];
    note('v', vector)[1] <<= 4;
    table['new'] += 5;
    " <<vector[1]>> <<table['new']>> <<table['other']>>\n";
    local a, b;
    a = b = list[2][1] = box.n = 8;
    "<<a>> <<b>> <<show(list)>> <<box.n>>\n";
    foreach (box.n in [5, 6]) "<<box.n>> ";
    for (list[2][1] in 3 .. 1 step -1) "<<list[2][1]>> ";
    // An operator whose result is not used is not applied.
    note('left ', nil) + note('right\n', nil);
}
