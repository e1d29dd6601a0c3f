#charset "us-ascii"

// Story threads. All that is known about them is in ordinary objects, so undo, rollback and saves
// need do nothing special. Private names start with _clew, since a story shares their namespace.

#include <tads.h>
#include "clew.h"

spawnThread(func)
{
    local thread = new StoryThread(func);
    thread._clewDueTick = thread._clewQueue._clewTick + 1;
    return thread;
}

spawnRealTime(func, saved = nil)
{
    local thread = new StoryThread(func);
    thread._clewIsSaved = saved;
    thread._clewSetAlarm(0);
    return thread;
}

advanceThreads()
{
    local queue = _clewThreads._clewQueue;
    if (queue == nil)
        return;
    local tick = ++queue._clewTick;
    queue._clewWake({thread: thread._clewDueTick != nil && thread._clewDueTick <= tick});
}

sleepTurns(n)
{
    local thread = _clewCallingThread('sleepTurns');
    if (n > 0)
    {
        thread._clewDueTick = thread._clewQueue._clewTick + n;
        thread._clewMillisLeft = nil;
        thread._clewSleep();
    }
}

waitUntil(func)
{
    _clewCallingThread('waitUntil');
    do
        sleepTurns(1);
    while (!func());
}

sleepMillis(n)
{
    local thread = _clewCallingThread('sleepMillis');
    thread._clewSetAlarm(max(toInteger(n), 1));
    thread._clewSleep();
}

class StoryThread: _ClewPrivate
    construct(func)
    {
        if (dataTypeXlat(func) not in (TypeFuncPtr, TypeBifPtr))
            throw RuntimeError.newRuntimeError(2013, 'function pointer required');
        _clewNextStep = func;
        _clewJoinQueue();
    }

    _clewJoinQueue()
    {
        if (_clewThreads._clewQueue == nil)
            _clewThreads._clewQueue = new _ClewThreadQueue();
        _clewQueue = _clewThreads._clewQueue;
        _clewQueue._clewAdd(self);
    }

    isAlive() { return _clewNextStep != nil; }

    // Ends the thread where it sleeps. Its finally blocks run now.
    cancel()
    {
        local step = _clewNextStep, running = _clewRunningThreads();
        _clewNextStep = nil;
        if (running.car() == self)
            throw _clewCancelSignal;
        if (step != nil && _clewHasSlept && running.indexOf(self) == nil)
            _clewRun(step);
    }

    // The function, or the stack that it sleeps with; nil once the thread has ended.
    _clewNextStep = nil
    _clewHasSlept = nil
    _clewIsSaved = true

    // One of these says when the thread wakes.
    _clewDueTick = nil
    _clewMillisLeft = nil

    _clewQueue = nil
    _clewYounger = nil

    _clewSetAlarm(millis)
    {
        _clewDueTick = nil;
        _clewMillisLeft = millis;
        _clewThreads._clewUsesClock = true;
    }

    _clewRun(step)
    {
        local stack = nil;
        try
        {
            stack = _clewRunThread(self, step);
        }
        catch (_ClewCancelSignal signal)
        {
        }
        finally
        {
            _clewNextStep = stack;
            _clewHasSlept = true;
        }
    }

    _clewSleep()
    {
        if (_clewNextStep != nil)
            _clewSuspendThread();
        if (_clewNextStep == nil)
            throw _clewCancelSignal;
    }
;

// Not an Exception, so that a thread's own catch blocks let it pass.
class _ClewCancelSignal: object
;

_clewCancelSignal: _ClewCancelSignal
;

_clewCallingThread(caller)
{
    local thread = _clewRunningThreads().car();
    if (thread == nil)
        throw RuntimeError.newRuntimeError(2315, '<<caller>>() can be called only in a thread');
    return thread;
}

// tentatively() does not list changes to these objects.
class _ClewPrivate: object
;
export _ClewPrivate 'Clew.Private';

_clewThreads: _ClewPrivate
    _clewQueue = nil

    // Whether any thread may be waiting on the clock.
    _clewUsesClock = nil
;
export _clewThreads 'Clew.threads';
export _clewUsesClock 'Clew.usesClock';

// The threads, linked from the oldest. The queue itself is the link before the first.
class _ClewThreadQueue: _ClewPrivate
    construct() { _clewYoungest = self; }

    _clewTick = 0
    _clewYounger = nil
    _clewYoungest = nil

    _clewAdd(thread)
    {
        _clewYoungest._clewYounger = thread;
        _clewYoungest = thread;
    }

    // The threads that are alive and not running, oldest first. Unlinks those that have ended.
    _clewSleepers()
    {
        local running = _clewRunningThreads(), sleepers = new Vector(), older = self;
        for (local thread = _clewYounger; thread != nil; thread = thread._clewYounger)
        {
            if (thread._clewNextStep == nil)
                continue;
            older._clewYounger = thread;
            older = thread;
            if (running.indexOf(thread) == nil)
                sleepers.append(thread);
        }
        older._clewYounger = nil;
        _clewYoungest = older;
        return sleepers;
    }

    _clewWake(isDue)
    {
        foreach (local thread in _clewSleepers())
        {
            // A thread that restores a game replaces all the others.
            if (thread._clewNextStep != nil && isDue(thread) && _clewThreads._clewQueue == self)
                thread._clewRun(thread._clewNextStep);
        }
    }

    _clewOnClock() { return _clewSleepers().subset({thread: thread._clewMillisLeft != nil}); }
;

// Runs what falls due in so many milliseconds. Returns the time until the next thread, or nil.
_clewPassTime(millis)
{
    for (;;)
    {
        local queue = _clewThreads._clewQueue, timed = queue != nil ? queue._clewOnClock() : [];
        if (timed.length() == 0)
        {
            _clewThreads._clewUsesClock = _clewRunningThreads() != [];
            return nil;
        }
        local soonest = timed.minVal({thread: thread._clewMillisLeft});
        local step = min(soonest, millis);
        foreach (local thread in timed)
            thread._clewMillisLeft -= step;
        if (soonest > millis)
            return soonest - millis;
        millis -= step;
        queue._clewWake({thread: thread._clewMillisLeft == 0});
    }
}
export _clewPassTime 'Clew.passTime';

_clewDropUnsavedThreads()
{
    if (_clewThreads._clewQueue == nil)
        return;
    foreach (local thread in _clewThreads._clewQueue._clewSleepers())
    {
        if (!thread._clewIsSaved)
            thread._clewNextStep = nil;
    }
}
