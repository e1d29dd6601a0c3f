#charset "us-ascii"

// Applying an update's changes to story.begin(). A game records the threads that it starts and the
// properties that it sets. After an update, the new begin() runs in a trial for comparison.
// Names start with _clew, since a story shares their namespace.

#include "world.h"

modify StoryThread
    // Set by afterTurns() and by everyTurns().
    _clewTimerEvent = nil
    _clewIsPeriodic = nil
;

// A thread, and the signature of the function that it started with.
class _ClewThreadRecord: object
    construct(thread)
    {
        local signature = _clewGetCodeSignature(thread._clewNextStep);
        _clewThread = thread;
        _clewLogicHash = signature[1];
        _clewTextHash = signature[2];
        _clewArguments = signature[3];
    }

    _clewThread = nil
    _clewLogicHash = nil
    _clewTextHash = nil

    // The captured integers. A timer has one, its `count`.
    _clewArguments = []
    _clewCount = (max(_clewArguments.car() ?? 0, 0))

    // The property in which begin() stored the thread, as [object, property], or nil.
    _clewOwner = nil

    // The world.turnCount at which a timer from begin() first fires.
    _clewDueTurn = (_clewThread._clewIsPeriodic ? 1 : _clewCount + 1)

    _clewDescribe()
    {
        if (_clewThread._clewTimerEvent != nil)
            return 'afterTurns(<<_clewCount>>) in begin()';
        return _clewThread._clewIsPeriodic
            ? 'everyTurns(<<_clewCount>>) in begin()' : 'a thread in begin()';
    }

    // Makes the thread wake when world.turnCount is `turn`.
    _clewSchedule(turn)
    {
        _clewThread._clewDueTick = _clewThread._clewQueue._clewTick + turn - world.turnCount;
    }

    // Adds a thread from the trial to the game, as if it had been there since the first turn.
    // Returns nil if the game may already depend on it.
    _clewStartLate()
    {
        local thread = _clewThread, turn = world.turnCount + 1;
        if (_clewOwner != nil)
            return nil;
        if (thread._clewTimerEvent != nil && _clewDueTurn >= turn)
        {
            thread._clewNextStep = _clewCreateTimerFunction(0, thread._clewTimerEvent);
            turn = _clewDueTurn;
        }
        else if (thread._clewIsPeriodic && _clewCount > 0)
            turn += (_clewCount - world.turnCount % _clewCount) % _clewCount;
        else if (world.turnCount > 0)
            return nil;
        thread._clewYounger = nil;
        thread._clewJoinQueue();
        _clewSchedule(turn);
        return true;
    }

    // Takes over the saved thread of `old`, which has the same logic. Returns nil if its arguments
    // differ and the difference cannot be applied.
    _clewTakeOver(old)
    {
        local event = _clewThread._clewTimerEvent, thread = old._clewThread;
        _clewThread = thread;
        thread._clewTimerEvent = thread._clewTimerEvent ?? event;
        if (_clewArguments == old._clewArguments)
            return true;
        if (event == nil || _clewDueTurn <= world.turnCount)
            return event != nil && old._clewDueTurn <= world.turnCount;
        // One that ended before it was due was cancelled, and stays so.
        if (!thread.isAlive())
            return old._clewDueTurn > world.turnCount;
        if (!thread._clewHasSlept)
            thread._clewNextStep = _clewCreateTimerFunction(0, thread._clewTimerEvent);
        _clewSchedule(_clewDueTurn);
        return true;
    }
;

_clewOpening: object
    // These are nil in a game that an earlier library began.
    _clewAssignments = nil
    _clewThreadRecords = nil
    _clewBeginHash = nil

    _clewBeginGame()
    {
        _clewBeginHash = _clewHashBegin();
        local earlier = _clewListImageChanges();
        _clewThreadRecords = _clewRunBegin();
        _clewAssignments = _clewSummarizeChanges(_clewListImageChanges() - earlier);
    }

    // Takes changes in the form of a trial's. Returns [object, property, value] for each that is
    // the story's own state. A value that wording or creation order can alter is given as its type.
    _clewSummarizeChanges(changes)
    {
        local ignored = [world, narration, timeline, parser, lexicon];
        changes = changes.subset({change: ignored.indexOf(change[1]) == nil
            && !change[1].ofKind(OneOfIndexGen) && !change[1].ofKind(_ClewPrivate)
            && !change[1].ofKind(Persistent)
            && worldObserver.derivedProperties.indexOf(change[2]) == nil
            && !(dataType(change[4]) == TypeObject && change[4].ofKind(StoryThread))});
        return changes.mapAll(function(change)
        {
            local value = change[4], type = dataType(value);
            local isComparable = type is in (TypeNil, TypeTrue, TypeInt, TypeEnum)
                || type == TypeObject && world._clewInitialLocations.isKeyPresent(value);
            return [change[1], change[2], isComparable ? value : [type]];
        });
    }

    // Takes the assignments of each trial. Those that differ between trials are random.
    _clewHasSameAssignments(samples)
    {
        local isAlwaysMade = {it: samples.indexWhich({sample: sample.indexOf(it) == nil}) == nil};
        local isEverAssigned = {it: samples.indexWhich(
            {sample: sample.indexWhich({each: each[1] == it[1] && each[2] == it[2]}) != nil}) != nil};
        return samples[1].subset(isAlwaysMade) - _clewAssignments == []
            && _clewAssignments.indexWhich({it: it[1] != nil && !isEverAssigned(it)}) == nil;
    }

    _clewHashBegin() { return _clewGetCodeSignature(story.getMethod(&begin))[1]; }

    _clewListThreads()
    {
        local queue = _clewThreads._clewQueue;
        return queue == nil ? [] : queue._clewSleepers().toList().subset({each: each._clewIsSaved});
    }

    // Returns a record for each thread that begin() starts.
    _clewRunBegin()
    {
        local earlier = _clewListThreads();
        untilRefused({: story.begin()});
        return (_clewListThreads() - earlier).mapAll({thread: new _ClewThreadRecord(thread)});
    }

    // Returns several trials of a new game's begin(), or nil if they tell nothing: begin() asks
    // for input, fails, or starts threads that depend on random numbers.
    _clewPreviewBegin()
    {
        _clewResetObjects();
        local trials = List.generate(function()
        {
            rand(2);
            return tentatively({: _clewRunBegin()}, true);
        }, 8);
        local summarize = {trial: trial.value.mapAll({it: [it._clewLogicHash, it._clewArguments]})};
        if (trials.indexWhich({trial: trial.exception || summarize(trial) != summarize(trials[1])}))
            return nil;
        foreach (local record in trials[1].value)
        {
            local change = trials[1].changes.valWhich({change: dataType(change[4]) == TypeList
                ? change[4].indexOf(record._clewThread) : change[4] == record._clewThread});
            record._clewOwner = change ? change.sublist(1, 2) : nil;
        }
        return trials;
    }

    // Returns a description of each change that cannot take effect.
    _clewApplyUpdate()
    {
        local trials = tentatively({: _clewPreviewBegin()}, true).value, oldHash = _clewBeginHash;
        _clewBeginHash = _clewHashBegin();
        if (trials == nil)
            return oldHash == _clewBeginHash ? [] : ['changes to begin()'];
        local samples = trials.mapAll({trial: _clewSummarizeChanges(trial.changes)});
        local isUnchanged = _clewAssignments == nil || _clewHasSameAssignments(samples);
        _clewAssignments = samples[1];
        return _clewUpdateThreads(trials[1].value) + (isUnchanged ? [] : ['assignments in begin()']);
    }

    // `records` are those of this build's begin().
    _clewUpdateThreads(records)
    {
        // Without records, any sleeping thread may be one that begin() started.
        local hasRecords = _clewThreadRecords != nil;
        local saved = new Vector(_clewThreadRecords
            ?? _clewListThreads().mapAll({thread: new _ClewThreadRecord(thread)}));
        local added = new Vector(records), failed = new Vector();
        local comparisons = [
            {a, b: a._clewTextHash == b._clewTextHash && a._clewArguments == b._clewArguments},
            {a, b: a._clewTextHash == b._clewTextHash},
            {a, b: a._clewArguments == b._clewArguments},
            {a, b: hasRecords}];
        foreach (local isMatch in comparisons)
        {
            foreach (local record in added.toList())
            {
                local old = saved.valWhich({old: old._clewLogicHash == record._clewLogicHash
                    && isMatch(old, record) && (hasRecords || _clewMayBeFromBegin(old, record))});
                if (old == nil)
                    continue;
                saved.removeElement(old);
                added.removeElement(record);
                local description = record._clewDescribe();
                if (!record._clewTakeOver(old))
                    failed.append(description);
            }
        }
        failed.appendAll(hasRecords ? _clewReplaceThreads(saved, added)
            : added.subset({it: !_clewIsReplacedErrand(it)}).mapAll({it: it._clewDescribe()}));

        // A thread that could not be started counts as ended at the next update.
        foreach (local record in added)
        {
            if (record._clewThread._clewQueue != _clewThreads._clewQueue)
                record._clewThread._clewNextStep = nil;
        }
        _clewThreadRecords = records;
        return failed.toList();
    }

    // A timer that play started is due later than its `count` says.
    _clewMayBeFromBegin(old, record)
    {
        local thread = old._clewThread;
        return record._clewThread._clewTimerEvent == nil || !thread._clewHasSlept
            || thread._clewDueTick - thread._clewQueue._clewTick + world.turnCount == old._clewDueTurn;
    }

    _clewIsReplacedErrand(record)
    {
        local owner = record._clewOwner;
        return owner != nil && owner[2] == &currentErrand && owner[1].currentErrand != nil;
    }

    // Takes the records that only the save has, and those that only this build has. A timer whose
    // event has other code is in both. Returns a description of each that cannot take effect.
    _clewReplaceThreads(removed, added)
    {
        local isTimer = {it: it._clewThread._clewTimerEvent != nil || it._clewThread._clewIsPeriodic};
        local running = removed.subset({it: it._clewThread.isAlive()});
        // Starting the replacement of a thread that has ended could repeat its event.
        local mayRepeat = running.length() < removed.length();
        local failed = running.subset({it: !isTimer(it)})
            + added.subset({it: mayRepeat || !it._clewStartLate()});
        if (failed.length() == 0)
            running.forEach({it: it._clewThread.cancel()});
        return failed.mapAll({it: it._clewDescribe()});
    }
;
