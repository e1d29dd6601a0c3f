#charset "us-ascii"
#pragma once

// Snapshots, rollback, slots, the life cycle and threads. See docs/state.md.

#include <tads.h>

#pragma link_module("clew.t")
#pragma link_module("clew_threads.t")

intrinsic 'clew/010000'
{
    _clewSaveState(obj);
    _clewRestoreState(obj);
    _clewDiscardState(obj);
    _clewSaveStateAll(obj, flags, bypass);
    _clewRestoreStateAll(obj, flags, bypass);
    _clewSnapshotCount(obj);
    _clewChangedProps(obj);
    _clewSavedValue(obj, prop);
    _clewTentatively(func, everything);

    rollBack(n?, force?);
    rollForward(n?);
    canRollback();
    setRollbackEnabled(flag);
    blockRollback();
    fixRollback();
    inRollback();
    inFixedRollback();
    checkpoint(data?);
    rollForwardInfo();
    chooseFrom(labels);

    _clewSaveSlot(name, description, observed);
    retainAfterLoad();
    loadSlot(name);
    canLoad(name);
    _clewListSlots();
    _clewSlotInfo(name);
    renameSlot(oldName, newName);
    deleteSlot(name);

    _clewIsFirstStart();

    _clewRunThread(thread, funcOrStack);
    _clewSuspendThread();
    _clewRunningThreads();

    _clewGetCodeSignature(funcOrStack);
    _clewResetObjects();
    _clewListImageChanges();
}
