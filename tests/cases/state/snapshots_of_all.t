#include <tads.h>
#include <clew.h>

class Counter: object  n = 0;
a: Counter;
b: Counter;
c: Counter;
d: Counter  restoreState() { "override "; }  saveState() { "override "; };
transient passing: Counter;
diary: NoRollback, Counter;
trophies: Persistent, Counter;
monitor: Counter;

show(objects) { "<<objects.mapAll({each: each.n}).join(' ')>>\n"; }

main(args)
{
    local old = new Counter(), all = [a, b, c, d, passing, diary, trophies, monitor, old, Counter];
    all.forEach({each: each.n = 0});
    monitor.saveStateAll(ObjInstances, [b], c);
    "<<all.mapAll({each: each.snapshotCount()}).join(' ')>>\n";
    all += new Counter();
    all.forEach({each: each.n = 1});
    monitor.restoreStateAll(ObjInstances, [b], c);
    show(all);

    monitor.saveStateAll(ObjClasses);
    all.forEach({each: each.n = 2});
    monitor.restoreStateAll(ObjAll);
    show(all);

    monitor.saveStateAll(ObjAll);
    all.forEach({each: each.n = 3});
    monitor.restoreStateAll(ObjAll, a);
    show(all);
    "<<a.snapshotCount()>> <<b.snapshotCount()>>\n";
}
