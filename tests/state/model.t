// Does what each line says, and describes its whole state before and after. See model.rs.

#include <tads.h>
#include <strbuf.h>
#include <clew.h>

property a, b, c;

ordinary1: object;
ordinary2: object;
transient transient1: object;
transient transient2: object;
kept1: NoRollback;
kept2: NoRollback;
lasting1: Persistent;
lasting2: Persistent;

world: object
    groups = [[ordinary1, ordinary2], [transient1, transient2], [kept1, kept2], [lasting1, lasting2]]
    props = [&a, &b, &c]
    ticks = 0
;

// Each kind of cell holds a list of numbers in its own way.
class Cell: object
    construct() { numbers = []; }
    add(n) { numbers += n; }
    show() { return numbers.join('.'); }
    numbers = nil
;

class VectorCell: Cell
    construct() { numbers = new Vector(); }
    add(n) { numbers.append(n); }
;

class TableCell: Cell
    construct() { numbers = new LookupTable(); }
    add(n) { numbers['key <<numbers.getEntryCount() + 1>>'] = n; }
    show() { return List.generate({i: numbers['key <<i>>']}, numbers.getEntryCount()).join('.'); }
;

class BufferCell: Cell
    construct() { numbers = new StringBuffer(); }
    add(n) { numbers.append(numbers.length() > 0 ? '.<<n>>' : n); }
    show() { return toString(numbers); }
;

class ClosureCell: Cell
    construct() { numbers = collector(); }
    add(n) { (self.numbers)([n]); }
    show() { return (self.numbers)([]).join('.'); }
;

collector()
{
    local all = [];
    return {more: all += more};
}

describe(value)
{
    return dataType(value) == TypeObject ? '(<<value.show()>>)' : value ?? '-';
}

dump(held)
{
    "<<held>> <<world.ticks>>";
    foreach (local group in world.groups)
    {
        foreach (local each in group)
        {
            " /<<each.snapshotCount()>>";
            foreach (local prop in world.props)
                " <<describe(each.(prop))>>,<<describe(each.savedValue(prop))>>";
        }
    }
}

startClock()
{
    world.ticks = 0;
    spawnThread(function()
    {
        [0].forEach(function(ticks) { for (;;) { world.ticks = ++ticks; sleepTurns(1); } });
    });
}

// Obeys words up to the end of the line or of a trial.
obey(words, position)
{
    local next = {: words[position++]};
    local number = {: toInteger(next())};
    local target = {: world.groups[number() + 1]};
    while (position <= words.length())
    {
        local word = next(), group = nil, each = nil, prop = nil;
        if (word is in ('set', 'text', 'cell', 'alias', 'add', 'push', 'pop', 'drop'))
        {
            group = target();
            each = group[number() + 1];
            prop = world.props[number() + 1];
        }
        switch (word)
        {
        case 'set': each.(prop) = number(); break;
        case 'text': each.(prop) = 'text<<number()>>'; break;
        case 'cell':
            each.(prop) = [Cell, VectorCell, TableCell, BufferCell, ClosureCell][number() + 1].createInstance();
            break;
        case 'alias':
            local source = group[number() + 1];
            each.(prop) = source.(world.props[number() + 1]);
            break;
        case 'add':
            local n = number();
            if (dataType(each.(prop)) == TypeObject)
                each.(prop).add(n);
            break;
        case 'push': each.saveState(); break;
        case 'pop': each.restoreState(); break;
        case 'drop': each.discardState(); break;
        case 'tick': advanceThreads(); break;
        case 'collect': t3RunGC(); break;
        case 'litter': List.generate({i: new VectorCell()}, 20); break;
        case 'try':
        case 'try-all':
            local start = position;
            local trial = tentatively({: obey(words, start)}, word == 'try-all');
            if (trial.exception != nil)
                throw trial.exception;
            position = trial.value;
            break;
        case 'end': return position;
        case 'mark': savepoint(); break;
        // This takes back the position too, since a closure has captured it.
        case 'undo': "<<undo() ? 'undone' : 'stuck'>> "; return nil;
        case 'save': saveGame('game'); break;
        case 'restore': restoreGame('game'); break;
        case 'restart': restartGame(); startClock(); break;
        case 'fail': throw new Exception('as asked');
        }
    }
    return position;
}

main(args)
{
    local held = 0;
    startClock();
    for (local line = inputLine(); line != nil; line = inputLine())
    {
        local words = line.split(' ');
        dump(held);
        " | ";
        held = words[1];
        obey(words, 2);
        dump(held);
    }
}
