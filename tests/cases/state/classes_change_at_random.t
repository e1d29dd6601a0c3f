// Lookups and enumeration are cached. This checks both against a plain model while classes gain
// properties, change parents, are undone and are collected.

#include <tads.h>

property propNotDefined;
export propNotDefined;
property a, b, c;

// Transient, so that undo does not repeat the draws.
transient dice: object
    seed = 1
    roll(sides) { seed = (seed * 1103 + 12345) % 500003; return seed / 7 % sides; }
    pick(choices) { return choices[roll(choices.length()) + 1]; }
    step = 0
    faults = 0
    checks = 0
;

class Root: object;
class Left: Root;
class Right: Root;
leaf: Left, Right;

// What the model knows of an object. A property holds a number, or 'chain' for the method below.
class Record: object
    construct(subject, parents) { self.subject = subject; self.parents = parents; }
    subject = nil
    parents = nil
    own = [nil, nil, nil]
    hasFallback = nil

    // Itself, then depth first, keeping the last occurrence of each. A parent that an earlier one
    // has brought in already is passed over.
    order()
    {
        local all = [self];
        foreach (local parent in parents)
        {
            if (all.indexOf(parent) != nil)
                continue;
            local further = parent.order();
            all = all - further + further;
        }
        return all;
    }
;

world: object
    props = [&a, &b, &c]
    fixed = nil
    // Newest first, as enumeration has them.
    made = []
    all = (fixed + made)
;

method chain() { return [definingobj, inherited()]; }
method fallback(prop) { return 'missing'; }

wanted(order, index)
{
    local at = order.indexWhich({each: each.own[index] != nil});
    if (at == nil)
        return order.indexWhich({each: each.hasFallback}) ? 'missing' : nil;
    local value = order[at].own[index];
    return value == 'chain' ? [order[at].subject, wanted(order.sublist(at + 1), index)] : value;
}

expect(what, isRight)
{
    dice.checks++;
    if (!isRight && dice.faults++ < 5)
        "Wrong <<what>> at step <<dice.step>>.\n";
}

checkLookups(record)
{
    local order = record.order(), subject = record.subject;
    local values = List.generate({index: wanted(order, index)}, 3);
    for (local time in 1..2)
        expect('value', [subject.a, subject.b, subject.c] == values);
    expect('search', [subject].mapAll({each: each.a}) == [values[1]]);
    local other = dice.pick(world.all);
    expect('kind', subject.ofKind(other.subject) == (order.indexOf(other) != nil));
}

checkEnumeration(record)
{
    local known = world.all.mapAll({each: each.subject}), found = [];
    local kind = record.subject;
    for (local each = firstObj(kind, ObjAll); each != nil; each = nextObj(each, kind, ObjAll))
    {
        // Garbage is listed until it is collected.
        if (known.indexOf(each) != nil)
            found += each;
        if (dice.roll(60) == 0)
            t3RunGC();
    }
    local members = world.all.subset({each: each != record && each.order().indexOf(record)});
    expect('members', found == members.mapAll({each: each.subject}));
}

someParents(child)
{
    local allowed = world.all.subset({each: each.order().indexOf(child) == nil});
    return [dice.pick(allowed), dice.pick(allowed)].sublist(1, dice.roll(2) + 1).getUnique();
}

change(record)
{
    local index = dice.roll(3) + 1, parents;
    switch (dice.roll(12))
    {
    case 0: case 1:
        record.subject.(world.props[index]) = record.own[index] = dice.roll(4);
        break;
    case 2:
        record.subject.setMethod(world.props[index], chain);
        record.own[index] = 'chain';
        break;
    case 3:
        if (dice.roll(4) == 0)
        {
            record.subject.setMethod(&propNotDefined, fallback);
            record.hasFallback = true;
        }
        break;
    case 4:
        if (record.subject != Root)
        {
            // A class whose members are known before the change must gain one by it.
            parents = someParents(record);
            checkEnumeration(parents[1]);
            record.parents = parents;
            record.subject.setSuperclassList(parents.mapAll({each: each.subject}));
            checkEnumeration(parents[1]);
        }
        break;
    case 5: case 6:
        parents = someParents(nil);
        local subject = TadsObject.createInstanceOf(parents.mapAll({each: each.subject})...);
        world.made = world.made.prepend(new Record(subject, parents));
        break;
    case 7:
        if (world.all.indexWhich({each: each.parents.indexOf(record)}) == nil)
            world.made -= record;
        break;
    case 8: savepoint(); break;
    case 9: undo(); break;
    case 10: t3RunGC(); break;
    }
}

main(args)
{
    local root = new Record(Root, []);
    local left = new Record(Left, [root]), right = new Record(Right, [root]);
    local records = [root, left, right, new Record(leaf, [left, right])];
    world.fixed = [];
    for (local each = firstObj(Root, ObjAll); each != nil; each = nextObj(each, Root, ObjAll))
        world.fixed += records.valWhich({record: record.subject == each});
    world.fixed = world.fixed.prepend(root);
    for (local round in 1..16)
    {
        savepoint();
        for (local turn in 1..60)
        {
            dice.step++;
            change(dice.pick(world.all));
            checkLookups(dice.pick(world.all));
            checkLookups(dice.pick(world.all));
            if (dice.roll(2) == 0)
                checkEnumeration(dice.pick(dice.roll(2) ? world.fixed : world.all));
        }
        while (undo()) { }
    }
    "<<dice.faults>> faults in <<dice.checks > 5000 ? 'over' : 'under'>> 5000 checks\n";
}
