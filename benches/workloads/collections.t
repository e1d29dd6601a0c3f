#charset "utf-8"
#include <tads.h>
// Long lists and vectors, and large tables, that are searched, sorted and edited.
class Item: object  construct(n) { size = n * 7919 % 1009; owner = n % 50; }  size = 0  owner = 0;
main(args)
{
    local items = List.generate({n: new Item(n)}, 8000), sum = 0;
    for (local round in 1..25)
    {
        local mine = items.subset({item: item.owner == round});
        sum += (items - mine).length() + items.intersect(mine).length();
        sum += items.mapAll({item: item.size}).getUnique().length() + items.indexOf(mine[mine.length()]);
        sum += mine.sort(SortAsc, {a, b: a.size - b.size})[1].size;
    }
    local grown = [], queue = new Vector(16), table = new LookupTable(4096, 16384);
    for (local n in 1..4000)
        grown += n;
    for (local n in 1..10000)
        queue.append(n);
    while (queue.length() > 0)
    {
        sum += queue[1] % 3;
        queue.removeElementAt(1);
    }
    for (local n in 1..60000)
    {
        table['key' + n * 31 % 15000] = n;
        if (n % 3 == 0)
            table.removeElement('key' + n % 15000);
    }
    "<<sum + grown.length() + table.getEntryCount()>>\n";
}
