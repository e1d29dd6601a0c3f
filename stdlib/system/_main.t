#charset "us-ascii"

// The start-up module, which every program gets unless it is built with -nodef: the entry point,
// initialization, the basic exceptions, and the classes that compiled code and the VM rely on.
//
// Stories print stack traces and count their levels, so the calls between _main() and main(), or
// an execute() method, are part of the interface.

#include "tads.h"
#include "reflect.h"
#include "strbuf.h"

// ---- Starting and stopping

_main(args)
{
    _mainCommon(args, nil);
}

// The entry point when the player starts from a saved game.
_mainRestore(args, restoreFile)
{
    _mainCommon(args, restoreFile);
}
export _mainRestore 'mainRestore';

_mainCommon(args, restoreFile)
{
    // Nothing is caught during a build, so that the compiler can point at the line that failed.
    if (t3GetVMPreinitMode())
    {
        initAfterLoad();
        mainAtExit.callHandlers();
        return;
    }

    try
    {
        for (;;)
        {
            try
            {
                initAfterLoad();
                if (restoreFile != nil && mainGlobal.mainRestoreFunc != nil)
                {
                    (mainGlobal.mainRestoreFunc)(args, restoreFile);
                    return;
                }
                if (restoreFile != nil)
                    "\n[This program cannot restore the saved position file automatically. Please
                    try restoring the saved position file again using a command within the
                    program.]\b";
                flexcall(main, args);
                return;
            }
            catch (RestartSignal signal)
            {
                restartGame();
                mainGlobal.restartID = signal.restartID;
                restoreFile = nil;
            }
        }
    }
    catch (ProgramException failure)
    {
        throw failure;
    }
    catch (Exception failure)
    {
        // The story's own display function may be what failed, or may be hiding its output.
        t3SetSay(_default_display_fn);
        "\n<<failure.displayException()>>\n";
    }
    finally
    {
        mainAtExit.callHandlers();
    }
}

// Prepares a program that has just been loaded or reset by restartGame().
initAfterLoad()
{
    t3SetSay(_default_display_fn);
    if (!mainGlobal.preinited_)
    {
        _preinit();
        mainGlobal.preinited_ = true;
    }
    if (!t3GetVMPreinitMode())
        _init();
}

// Runs in the compiler, or at every start for a debug build.
_preinit()
{
    mainGlobal.mainRestoreFunc = defined(mainRestore) ? mainRestore : nil;
    PreinitObject.classExec();
}

// Runs before main(), at the start and after each restart.
_init()
{
    InitObject.classExec();
}

_default_display_fn(value)
{
    _tads_io_say(value);
}

mainGlobal: object
    preinited_ = nil

    // How often the story has restarted.
    restartID = 0

    // The program's mainRestore(args, file), if it has one.
    mainRestoreFunc = nil

    // reflectionServices, if the build includes reflect.t.
    reflectionObj = nil
;

// Functions to call when the program ends, however it ends.
transient mainAtExit: object
    handlers = static new Vector(8)

    addHandler(handler)
    {
        handlers.append(handler);
    }

    callHandlers()
    {
        foreach (local handler in handlers)
        {
            try
            {
                handler();
            }
            catch (Exception failure)
            {
                "\nError in exit handler: <<failure.displayException()>>\n";
            }
        }
    }
;

// ---- Objects that run at set moments

// A subclass stands for a moment, and its classExec() calls execute() on each instance.
class ModuleExecObject: object
    execute() { }

    // Objects that must run before this one, and after it.
    execBeforeMe = []
    execAfterMe = []

    classExec()
    {
        if (!hasInitialized_)
        {
            hasInitialized_ = true;
            forEachInstance(self, function(leader)
            {
                foreach (local follower in leader.execAfterMe)
                    follower.execBeforeMe += leader;
            });
        }
        forEachInstance(self, function(each)
        {
            each.isDoingExec_ = nil;
            each.isExecuted_ = nil;
        });

        foreach (local each in _preferredOrder())
            each._execute();
        forEachInstance(self, {each: each._execute()});
    }

    // A class may list instances here to run them in that order, ahead of the rest. execBeforeMe
    // and execAfterMe still come first.
    _preferredOrder() { return []; }

    _execute()
    {
        if (isExecuted_)
            return;
        if (isDoingExec_)
            throw new CircularExecException(self);

        isDoingExec_ = true;
        foreach (local leader in execBeforeMe)
            leader._execute();
        execute();
        isExecuted_ = true;
        isDoingExec_ = nil;
    }

    isExecuted_ = nil
    isDoingExec_ = nil

    // Whether this class's execAfterMe lists have been turned into execBeforeMe entries.
    hasInitialized_ = nil
;

// Runs once, when the story is built.
class PreinitObject: ModuleExecObject
;

// Runs before main(), at the start and after each restart.
class InitObject: ModuleExecObject
;

// ---- Exceptions

class Exception: object
    errmsg_ = 'Unknown exception'

    construct(message?, ...)
    {
        if (message != nil)
            errmsg_ = message;
    }

    displayException() { "<<errmsg_>>"; }

    // What displayException() shows, as a string.
    getExceptionMessage()
    {
        return _outputCapture({: displayException() });
    }

    // Shows a list of T3StackInfo, as far as reflect.t or a debug build can describe it.
    showStackTrace(frames)
    {
        local reflection = mainGlobal.reflectionObj;
        if (reflection == nil && frames.indexWhich({frame: frame.srcInfo_ != nil}) == nil)
            return;

        local margin = '--&gt;';
        foreach (local frame in frames)
        {
            "<<margin>>";
            margin = '\ \ \ ';
            if (reflection != nil)
                "<<reflection.formatStackFrame(frame, true)>>";
            else if (frame.srcInfo_ != nil)
                "<<frame.srcInfo_[1].htmlify()>>, line <<frame.srcInfo_[2]>>";
            else if (frame.isSystem())
                "&lt;System&gt;";
            else
                "???";
            "\n";
        }
    }
;

// What the VM throws, for a division by zero for example. It sets exceptionMessage afterwards.
class RuntimeError: Exception
    errno_ = 0
    exceptionMessage = ''
    stack_ = nil

    construct(number, ...)
    {
        errno_ = number;

        // Start at the code that failed: skip this constructor, and the VM that called it.
        local frames = t3GetStackTrace().cdr();
        stack_ = frames.sublist(frames.indexWhich({frame: !frame.isSystem()}) ?? 1);
    }

    // Makes an error that looks like one of the VM's.
    newRuntimeError(number, message)
    {
        local error = new RuntimeError(number);
        error.exceptionMessage = message;
        return error;
    }

    displayException()
    {
        "Runtime error: <<exceptionMessage>>\n";
        showStackTrace(stack_);
    }

    // Whether a debugger threw this to stop or restart the program, so that it should pass on.
    isDebuggerSignal() { return errno_ is in (2391, 2392); }
;
export RuntimeError;
export exceptionMessage;

// Ends the program and has the interpreter report the message.
class ProgramException: Exception
    construct(message) { exceptionMessage = message; }
    displayException() { "<<exceptionMessage>> "; }
;

// Throw one to start the story again from the beginning.
class RestartSignal: Exception
    construct() { restartID = mainGlobal.restartID + 1; }
;

// What the breakLoop macro throws.
class BreakLoopSignal: Exception
    displayException() { "loop break signal"; }
;

// obj_ must run before itself, going by execBeforeMe and execAfterMe.
class CircularExecException: Exception
    obj_ = nil
    construct(culprit) { obj_ = culprit; }

    displayException()
    {
        "circular module dependency detected (refer to ModuleExecObject._execute() in _main.t)";
    }
;

class UnknownCharSetException: Exception
    displayException = "Unknown character set"
;
export UnknownCharSetException 'CharacterSet.UnknownCharSetException';

// A web server failed to store or fetch a file. Its reply is a code, a space and a message.
class StorageServerError: RuntimeError
    errCode = nil
    errMsg = 'no details available'

    construct(number, reply)
    {
        inherited(number);
        local parts = reply.split(' ', 2);
        errCode = parts.car();
        if (rexMatch('<digit>+$', errCode ?? '') != nil)
            errMsg = 'HTTP error (status code <<errCode>>)';
        else if (parts.length() == 2)
            errMsg = parts[2];
    }

    displayException()
    {
        "Storage server error: <<errMsg>>\n";
        showStackTrace(stack_);
    }
;
export StorageServerError;

// ---- General functions

// Calls action(instance) for each instance of a class, until the action uses breakLoop.
forEachInstance(kind, action)
{
    try
    {
        for (local each = firstObj(kind); each != nil; each = nextObj(each, kind))
            action(each);
    }
    catch (BreakLoopSignal signal)
    {
    }
}

// The first instance of a class that passes the test, or nil.
instanceWhich(kind, test)
{
    for (local each = firstObj(kind); each != nil; each = nextObj(each, kind))
    {
        if (test(each))
            return each;
    }
    return nil;
}

// Like dataType(), but TypeFuncPtr for anonymous and dynamic functions too.
dataTypeXlat(value)
{
    local type = dataType(value);
    if (type == TypeObject
        && (value.ofKind(AnonFuncPtr) || (defined(DynamicFunc) && value.ofKind(DynamicFunc))))
        return TypeFuncPtr;
    return type;
}

// Calls a function, dropping the arguments that it cannot take and passing nil for missing ones.
flexcall(func, [args])
{
    // paramDesc is [required, optional, takes any number].
    local paramDesc = getFuncParams(func), n = args.length();
    if (n < paramDesc[1])
        args += makeList(nil, paramDesc[1] - n);
    else if (!paramDesc[3])
        args = args.sublist(1, paramDesc[1] + paramDesc[2]);
    func(args...);
}

// Runs a function and returns the text that it would have displayed.
_outputCapture(action)
{
    local text = new StringBuffer();
    local sayMethod = t3SetSay(T3SetSayNoMethod);
    local sayFunction = t3SetSay({value: value == nil ? nil : text.append(value)});
    try
    {
        action();
    }
    finally
    {
        t3SetSay(sayFunction);
        t3SetSay(sayMethod);
    }
    return toString(text);
}

// ---- Classes that the VM and the compiler make instances of

// One level of t3GetStackTrace(): a call of func_, or of prop_ on self_ as obj_ defines it.
class T3StackInfo: object
    func_ = nil
    obj_ = nil
    prop_ = nil
    self_ = nil
    argList_ = []

    // [file, line], in a debug build.
    srcInfo_ = nil

    // Tables by name, with T3GetStackLocals.
    locals_ = nil
    namedArgs_ = nil

    // A StackFrameDesc, with T3GetStackDesc.
    frameDesc_ = nil

    construct(callee, definer, pointer, receiver, args, source, locals, namedArgs, frame)
    {
        func_ = callee;
        obj_ = definer;
        prop_ = pointer;
        self_ = receiver;
        argList_ = args;
        srcInfo_ = source;
        locals_ = locals;
        namedArgs_ = namedArgs;
        frameDesc_ = frame;
    }

    // Whether this level is a built-in function or method.
    isSystem()
    {
        if (obj_ != nil)
            return IntrinsicClass.isIntrinsicClass(obj_);
        return dataType(func_) is in (TypeNil, TypeBifPtr);
    }
;
export T3StackInfo;

// Lets specialsToHtml() and specialsToText() carry on from one string to the next.
class SpecialsToHtmlState: object
    flags_ = 0
    tag_ = ''

    resetState()
    {
        flags_ = 0;
        tag_ = '';
    }

    // Says that the output is at the start of a line: clears the mid-line flag and the tab column.
    resetLine()
    {
        flags_ &= ~0x03C1;
    }
;

// Chooses the alternative of a "<<one of>>" string. The compiler makes one for each such string.
//
// Transcripts with a fixed seed depend on how many random numbers this draws, and for what.
class OneOfIndexGen: object
    numItems = 1

    // Modes such as 'seq,shuffle'. Each serves for one round of choices; the last for all the rest.
    listAttrs = ''

    // This round's choices, and the place of the next.
    lst_ = []
    idx_ = 1

    getNextIndex()
    {
        if (idx_ > lst_.length())
        {
            local modes = listAttrs.split(',', 2);
            if (modes.length() == 2)
                listAttrs = modes[2];
            lst_ = _nextRound(modes.car(), idx_ > 1 ? lst_[idx_ - 1] : nil);
            idx_ = 1;
        }
        return lst_[idx_++];
    }

    _nextRound(mode, previous)
    {
        local choice;
        switch (mode)
        {
        case 'seq':
            return List.generate({index: index}, numItems);

        case 'stop':
            return [previous];

        case 'shuffle':
            return _shuffledRound(previous);

        case 'shuffle2':
            return _shuffledRound(previous).sublist(1, numItems < 3 ? numItems : numItems / 2);

        case 'rand-norpt':
            do
                choice = rand(numItems) + 1;
            while (choice == previous && numItems > 1);
            return [choice];

        case 'rand-wt':
            // The last item has one ticket, the one before it two, and so on.
            choice = numItems;
            for (local ticket = rand(numItems * (numItems + 1) / 2), local weight = 1;
                 ticket >= weight; ticket -= weight++)
                --choice;
            return [choice];

        default:
            return [rand(numItems) + 1];
        }
    }

    // Every index in a random order that does not begin with the previous choice.
    _shuffledRound(previous)
    {
        local order = Vector.generate({index: index}, numItems);
        for (local index = numItems; index > 1; --index)
            _swapChoices(order, index, rand(index) + 1);
        if (order[1] == previous && numItems > 1)
            _swapChoices(order, 1, rand(numItems - 1) + 2);
        return order.toList();
    }

    _swapChoices(order, first, second)
    {
        local held = order[first];
        order[first] = order[second];
        order[second] = held;
    }
;
