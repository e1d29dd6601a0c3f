#charset "us-ascii"

// Verbs, and the stages by which an action is carried out.

#include "world.h"

// Define one with defineVerb(). The stages run in the order in which they stand here.
class Verb: Entity
    // The forms that the player may type, separated by `|`.
    patterns = ''

    // Which things the parser should prefer, and assume if the player names none.
    suits(thing) { return nil; }
    suitsSecond(thing) { return nil; }

    // Which things ALL means.
    suitsAll(thing, second) { return suits(thing); }

    // A system verb is about the game: it takes no turn, and nothing in the world hears of it.
    isSystem = nil

    needsTouch = true
    needsLight = nil
    worksOnScenery = nil

    // Gets ready, with implicit actions. The `before` hooks have run, and `instead` hooks follow.
    prepare() { }

    // Calls refuse() if the action cannot be done.
    verify() { }

    perform() { }

    // Runs unless an `after` hook says something.
    report() { }

    // The message that report() shows, if one report can cover several nouns.
    sharedReport = nil

    actionFor(doer, noun, second) { return new Action(self, doer, noun, second); }

    nounHooks = []
    secondHooks = []
;

// One attempt by someone to do something.
class Action: Entity
    construct(verb, doer, firstThing?, secondThing?)
    {
        self.verb = verb;
        self.doer = doer;
        self.firstThing = firstThing;
        self.secondThing = secondThing;
    }

    verb = nil
    doer = nil
    firstThing = nil
    secondThing = nil
    direction = nil

    // What stood for [text] or [number] in the pattern.
    typedWords = []
    typedText = (typedWords.join(' '))
    typedNumber = (numberIn(typedText))

    // An order's refusals are shown, whereas someone acting alone fails in silence.
    isOrder = nil

    // When set, the standard report is left to the caller, and `owesReport` says if one is due.
    withholdsReport = nil
    owesReport = nil

    toward(direction)
    {
        self.direction = direction;
        return self;
    }

    // Tells whether it succeeded.
    run()
    {
        if (doer == player)
            return asCurrent({: runStages()});
        local succeeded, wasSeen = player.canSee(doer);
        local text = captureText({: succeeded = asCurrent({: runStages()})});
        if ((succeeded || isOrder) && (wasSeen || player.canSee(doer)))
            "<<text>>";
        return succeeded;
    }

    asCurrent(func)
    {
        local outer = world.currentAction;
        world.currentAction = self;
        try
        {
            return func();
        }
        finally
        {
            world.currentAction = outer;
        }
    }

    runStages()
    {
        try
        {
            if (verb.isSystem)
            {
                runStandard();
                return true;
            }
            foreach (local witness in witnesses(doer))
                witness.beforeAction();
            runHooks(1);
            local replacements = hooks(2);
            checkSenses(replacements != []);
            verb.prepare();
            if (replacements != [])
                runHook(replacements[1]);
            else
                runStandard();
            foreach (local witness in witnesses(doer))
                witness.afterAction();
            return true;
        }
        catch (Refusal refusal)
        {
            return refusal.hasSucceeded;
        }
    }

    runStandard()
    {
        verb.verify();
        verb.perform();
        if (saysAnything({: runHooks(3)}))
            return;
        if (withholdsReport)
            owesReport = true;
        else
            verb.report();
    }

    // The [owner, property] of each hook that is defined for a stage, the second noun's first.
    hooks(stage)
    {
        local found = [], owner = firstThing ?? doer.outerRoom;
        if (secondThing != nil && secondThing.propDefined(verb.secondHooks[stage]))
            found += [[secondThing, verb.secondHooks[stage]]];
        if (owner != nil && owner.propDefined(verb.nounHooks[stage]))
            found += [[owner, verb.nounHooks[stage]]];
        return found;
    }

    runHooks(stage)
    {
        foreach (local hook in hooks(stage))
            runHook(hook);
    }

    runHook(hook) { saysAnything({: hook[1].(hook[2])}); }

    checkSenses(isReplaced)
    {
        if (verb.needsLight && !doer.hasLight)
            refuse(&tooDarkMsg, 'It is too dark for that.');
        if (!verb.needsTouch)
            return;
        foreach (local thing in [firstThing, secondThing] - [nil])
        {
            if (thing.isDistant && !isReplaced)
                refuse(&tooFarMsg, '{The 1} {are} too far away.', thing);
            if (thing.ofKind(Scenery) && !isReplaced && !verb.worksOnScenery)
                refuse(&sceneryMsg, '{The 1} {are} best left as {they 1} {are}.', thing);
            for (local barrier = doer.barrierTo(thing); barrier != nil;
                barrier = doer.barrierTo(thing))
            {
                if (!barrier.isOpenable)
                    refuse(&inTheWayMsg, '{The 1} {are} in the way.', barrier);
                needOpen(barrier);
            }
        }
    }
;

class Refusal: Exception
    errmsg_ = 'refuse() or finish() was called with no action under way.'
    hasSucceeded = nil
;

// Outside an action, refuse() and a redirect() that fails end only `func`.
untilRefused(func)
{
    try
    {
        func();
    }
    catch (Refusal refusal)
    {
    }
}

// Ends the action as a failure. It takes nothing, some text, or the arguments of tell().
refuse([message])
{
    if (message.length() == 1)
        displayText(message[1]);
    else if (message != [])
        tell(message...);
    throw new Refusal();
}

// Ends the action as a success, for a `before` hook that has done all that was needed.
finish()
{
    local stop = new Refusal();
    stop.hasSucceeded = true;
    throw stop;
}

// In an `instead` hook: does what the verb would have done.
asUsual()
{
    world.action.runStandard();
}

// Has the actor do something else as the action under way, which fails if that does.
redirect(verb, noun?, second?)
{
    local action = verb.ofKind(Direction) ? new Action(Go, world.actor).toward(verb)
        : new Action(verb, world.actor, noun, second);
    action.isOrder = world.action != nil && world.action.isOrder;
    if (!action.run())
        refuse();
}

// Does something on the way to the action under way, which fails if that does.
// `doing` completes "(first ...)".
doFirst(doing, verb, noun?, second?)
{
    local action = new Action(verb, world.actor, noun, second), succeeded;
    action.isOrder = world.action != nil && world.action.isOrder;
    action.withholdsReport = world.actor == world.player;
    local text = captureText({: succeeded = action.run()});
    if (succeeded && action.withholdsReport)
    {
        // What this action itself had to do first happened earlier still.
        local notes = leadingNotes(text);
        "<<notes>>";
        tell(&firstMsg, '(first {1})\n', doing);
        text = text.substr(notes.length() + 1);
    }
    if (text != '')
        "<<text>><p>";
    if (!succeeded)
        refuse();
}

// The "(first ...)" lines at the start of some text.
leadingNotes(text)
{
    return text.substr(1, rexMatch(R'(<lparen>[^\n]*<rparen>\n)*', text) ?? 0);
}

needHeld(thing)
{
    if (thing.location != world.actor)
        doFirst(phrase(&takingMsg, 'taking {the 1}', thing), Take, thing);
    else if (thing.isWorn)
        doFirst(phrase(&takingOffMsg, 'taking off {the 1}', thing), TakeOff, thing);
    if (thing.location != world.actor || thing.isWorn)
        refuse();
}

needOpen(thing)
{
    if (!thing.isOpen)
        doFirst(phrase(&openingMsg, 'opening {the 1}', thing), Open, thing);
    if (!thing.isOpen)
        refuse();
}

// What would happen if the player typed a command, or did `verb, noun, second`. The result is that
// of tentatively(), and its `value` tells whether the action would succeed. No turn passes in it.
whatIf(command, noun?, second?)
{
    return tentatively(function()
    {
        narration.reset();
        if (dataType(command) == TypeSString)
            return parser.tryQuietly(command);
        return world.player.act(command, noun, second);
    }, true);
}
