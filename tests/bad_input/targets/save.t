// Holds an object of every kind, and can wait for input inside many built-ins. See save.rs.
// modules: dynfunc file gramprod tok

#include <clew.h>
#include "specimens.h"

#ifdef BY_NAME
StateObserver
    afterUpdate(info) { }
    persistSave(table) { table['extra'] = new Vector([1]); }
;
#endif

#ifdef UPDATED
newcomer: object novelty = 1;
#endif

+ property location;
shelf: object
#ifdef IN_IMAGE
    things = static specimens()
#else
    things = nil
#endif
    ways = []
    banners = nil
    uses = 0
    remark = "<<one of>>First<<or>>Second<<shuffled>>"
;
+ object count = 0;

lasting: Persistent endings = static new LookupTable();
kept: NoRollback notes = static new Vector();

fill()
{
    shelf.things = shelf.things ?? specimens();
    shelf.banners = [BannerTypeText, BannerTypeTextGrid].mapAll(
        {type: bannerCreate(nil, BannerLast, nil, type, BannerAlignTop, 2, BannerSizeAbsolute, 0)});
    spawnThread({: [1].forEach(function(x) { for (;;) sleepTurns(1); })});
}

use()
{
    shelf.saveState();
    shelf.remark;
    lasting.endings[++shelf.uses] = new Vector(['seen']);
    kept.notes.append(rand(10));
    foreach (local thing in shelf.things)
    {
        try { exercise(thing); }
        catch (Exception error) { }
    }
    shelf.banners.forEach({banner: bannerSay(banner, '<b>a</b><tab align=right>b\n')});
    "<table><tr><td><a href='x'>é</a></table><<rexGroup(1)>><<rexSearch('(b)', 'abc')[1]>><q>";
    advanceThreads();
    t3RunGC();
}

// Each of these calls `deeper` from inside a built-in, and the last waits for input.
nest()
{
    local own = new Dictionary();
    shelf.ways = [
        {: [2, 1].sort(nil, deeper)},
        {: rexReplace('b', 'éabb', {: toString(deeper())})},
        {: 'éxx'.findAll('x', deeper)},
        {: new Vector([1, 2]).mapAll(deeper)},
        {: [1 -> 2].forEachAssoc(deeper)},
        {: List.generate(deeper, 2)},
        {: words.forEachWord(deeper)},
        {: [1].appendUnique(hook)},
        {: toString([1, hook])},
        {: Hooked.createInstance()},
        {: hooked.parseTokens([['a', tokWord, 'a']], nil)},
        {: own.setComparator(hook), own.findWord('a')},
        {: chooseFrom(['one', 'two'])}];
    deeper();
}

deeper(...)
{
    local way = shelf.ways.car();
    shelf.ways = shelf.ways.cdr() ?? [];
    if (way != nil)
        way();
    return 1;
}

class Hooked: object construct(...) { deeper(); };
grammar hooked(one): 'a': Hooked;

hook: object
    length() { return deeper(); }
    operator [](index) { return index; }
    objToString() { return toString(deeper()); }
    calcHash(word) { return deeper(); }
    matchValues(typed, known) { return 1; }
;

main(args)
{
    fill();
    for (local line = inputLine(); line != nil; line = inputLine())
    {
        switch (line)
        {
        case 'save': saveGame('game'); break;
        case 'restore': try { restoreGame('game'); } catch (Exception error) { } break;
        case 'undo': undo(); break;
        case 'nest': nest(); break;
        default: savepoint(); use();
        }
    }
}
