#charset "us-ascii"

// The part of clew.h that is written in TADS. Including the header adds this module.

#include <tads.h>
#include <bignum.h>
#include <date.h>
#include "clew.h"

// ---- Snapshots

modify TadsObject
    saveState() { _clewSaveState(self); }
    restoreState() { return _clewRestoreState(self); }
    discardState() { return _clewDiscardState(self); }
    saveStateAll(flags, [bypass]) { _clewSaveStateAll(self, flags, bypass); }
    restoreStateAll(flags, [bypass]) { _clewRestoreStateAll(self, flags, bypass); }
    snapshotCount() { return _clewSnapshotCount(self); }
    changedProps() { return _clewChangedProps(self); }
    savedValue(prop) { return _clewSavedValue(self, prop); }
;

tentatively(func, everything = nil)
{
    return new TentativeResult(_clewTentatively(func, everything)...);
}

class TentativeResult: object
    construct(value, exception, output, changes)
    {
        self.value = value;
        self.exception = exception;
        self.output = output;
        self.changes = changes;
    }

    value = nil
    exception = nil
    output = ''
    changes = []
;

// ---- Objects that are not taken back

// Keeps its state through undo and rollback, but is saved, and is reset by a restart.
class NoRollback: object
;
export NoRollback 'Clew.NoRollback';

// Keeps its state through everything. A named one outlasts the process.
class Persistent: object
;
export Persistent 'Clew.Persistent';

// ---- Slots

class SlotError: Exception
    construct(message)
    {
        inherited(message);
        exceptionMessage = message;
    }
;
export SlotError 'Clew.SlotError';

saveSlot(name, description?)
{
    return _clewSaveSlot(name, description, _clewBeforeSave());
}

listSlots(pattern?)
{
    return _clewListSlots().subset({name: pattern == nil || rexMatch(pattern, name) != nil});
}

newestSlot(pattern?)
{
    local newest = nil, latest = nil;
    foreach (local name in listSlots(pattern))
    {
        local info = _clewSlotInfo(name);
        if (info != nil && (latest == nil || info['time'] >= latest))
        {
            newest = name;
            latest = info['time'];
        }
    }
    return newest;
}

slotInfo(name)
{
    return _clewWithDate(_clewSlotInfo(name));
}

_clewWithDate(info)
{
    if (info != nil)
        info['time'] = new Date(info['time'], 'U');
    return info;
}

// ---- Observers

class StateObserver: object
    // Adds data to a save, and reads it back. All observers share one LookupTable.
    persistSave(table) { }
    persistLoad(table) { }

    afterLoad(info) { }
    afterRollback() { }

    saveDescription = nil
    storyRevision = nil

    // Properties that afterUpdate() computes again, so that losing their values drops nothing.
    derivedProperties = []
;
export derivedProperties 'Clew.derivedProperties';

// A story that defines afterUpdate(info) on an observer has its saves carried over by name.
property afterUpdate;
export afterUpdate 'Clew.afterUpdate';
export StateObserver 'Clew.StateObserver';

_clewBeforeSave()
{
    local table = new LookupTable(), description = nil, revision = nil;
    foreach (local observer in _clewInOrder(StateObserver))
    {
        observer.persistSave(table);
        description = description ?? observer.saveDescription;
        revision = revision ?? observer.storyRevision;
    }
    return [table.getEntryCount() > 0 ? table : nil, description, revision];
}
export _clewBeforeSave 'Clew.beforeSave';

_clewReadSave(table)
{
    table = table ?? new LookupTable();
    _clewShowSplash();
    _clewDropUnsavedThreads();
    foreach (local variable in _clewInOrder(StoryVar))
        variable.value;
    foreach (local observer in _clewInOrder(StateObserver))
        observer.persistLoad(table);
}

// The last argument keeps alive what the story's own stack holds.
_clewAfterUpdate(info, table, dropped, held)
{
    info = _clewWithDate(info);
    info['dropped'] = dropped;
    try
    {
        _clewReadSave(table);
        foreach (local observer in _clewInOrder(StateObserver))
            observer.afterUpdate(info);
    }
    catch (Exception refusal)
    {
        t3SetSay(_default_display_fn);
        "\n<<refusal.displayException()>>\n";
        throw refusal;
    }
}
export _clewAfterUpdate 'Clew.updateHook';

// The table is true if _clewAfterUpdate() has already read it.
_clewAfterLoad(info, table)
{
    info = _clewWithDate(info);
    if (table != true)
        _clewReadSave(table);
    foreach (local observer in _clewInOrder(StateObserver))
        observer.afterLoad(info);
}
export _clewAfterLoad 'Clew.afterLoad';

_clewAfterRollback()
{
    foreach (local observer in _clewInOrder(StateObserver))
        observer.afterRollback();
}
export _clewAfterRollback 'Clew.afterRollback';

// ---- Life cycle

// Runs once for each process, before the first game.
class SplashObject: ModuleExecObject
;

// A value that each new game starts afresh.
class StoryVar: ModuleExecObject
    initial = nil

    // Serves until the variable is set, as in a save from before it existed.
    value()
    {
        execute();
        return value;
    }

    execute() { value = initial; }
;

// The compiler sets this after #pragma init_offset.
property initPriorityOffset;

modify ModuleExecObject
    initPriority = 0
    _preferredOrder() { return _clewInOrder(self); }
;

modify _init()
{
    _clewShowSplash();
    StoryVar.classExec();
    replaced();
}

// A process may also begin by loading a game.
_clewShowSplash()
{
    if (_clewIsFirstStart())
        SplashObject.classExec();
}

// The instances by ascending initPriority, and otherwise as firstObj() gives them.
_clewInOrder(cls)
{
    local groups = new LookupTable();
    for (local each = firstObj(cls); each != nil; each = nextObj(each, cls))
    {
        local priority = (each.initPriority ?? 0) + (each.initPriorityOffset ?? 0);
        if (groups[priority] == nil)
            groups[priority] = new Vector();
        groups[priority].append(each);
    }
    local ordered = new Vector();
    foreach (local priority in groups.keysToList().sort())
        ordered.appendAll(groups[priority]);
    return ordered.toList();
}
