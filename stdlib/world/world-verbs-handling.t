#charset "us-ascii"

// Verbs that move things about and work them.

#include "world.h"

needRoomIn(holder)
{
    if (holder.capacity != nil
        && holder.belongings.countWhich({thing: !thing.isWorn}) >= holder.capacity)
    {
        if (holder == world.actor)
            refuse(&handsFullMsg, '{Your} hands are full.');
        refuse(&noRoomMsg, 'There is no more room {in 1}.', holder);
    }
}

isCarried(thing)
{
    return thing.location == world.actor && !thing.isWorn && !thing.isFixed;
}

defineVerb(Take, 'take/get/grab/carry/hold/lift [nouns] | pick up [nouns] | pick [nouns] up?')
    suits(thing) { return !thing.isFixed && thing.location != actor; }

    suitsAll(thing, second)
    {
        return suits(thing) && !thing.isIn(actor) && !thing.location.ofKind(Person)
            && (thing.location.isFixed || !thing.location.isContainer);
    }

    verify()
    {
        if (noun == actor)
            refuse(&takeSelfMsg, '{You} already {have} a firm grip on {yourself}.');
        if (noun.ofKind(Person))
            refuse(&takePersonMsg, '{The noun} would not care for that.');
        if (noun.isPart)
            refuse(&takePartMsg, '{The noun} {are} part of {the 1}.', noun.location);
        if (noun.isFixed)
            refuse(&fixedMsg, '{The noun} {are} not going anywhere.');
        if (noun.location == actor)
            refuse(&alreadyHeldMsg, '{You} already {have} {the noun}.');
        if (actor.isIn(noun))
            refuse(&takeHolderMsg, 'Not while {you} {are} {in noun}.');
        if (noun.location.ofKind(Person))
            refuse(&belongsMsg, '{The 1} {have} {the noun}, and {mean 1} to keep {them noun}.',
                noun.location);
        needRoomIn(actor);
    }

    perform() { noun.moveTo(actor); }
    report() { tell(&takenMsg, '{You} {take} {the noun}.'); }
    sharedReport = &takenMsg
;

defineVerb(TakeFrom, 'take/get/remove [nouns] from/off [second] | take/get [nouns] out of [second]')
    suits(thing) { return Take.suits(thing); }
    suitsAll(thing, second) { return thing.location == second && !thing.isFixed; }

    // If the noun is there, this is just TAKE.
    actionFor(doer, noun, second)
    {
        return noun.isIn(second) ? new Action(Take, doer, noun) : inherited(doer, noun, second);
    }

    verify() { refuse(&notThereMsg, '{The noun} {are} not there.'); }
    report() { Take.report(); }
    sharedReport = &takenMsg
;

defineVerb(Drop, 'drop/discard [nouns] | put/set down [nouns] | put/set [nouns] down')
    suits(thing) { return isCarried(thing); }
    needsTouch = nil

    prepare()
    {
        if (!noun.isIn(actor))
            refuse(&notHeldMsg, '{You} {are} not carrying {the noun}.');
        needHeld(noun);
    }

    perform() { noun.moveTo(actor.location); }
    report() { tell(&droppedMsg, '{You} {put} down {the noun}.'); }
    sharedReport = &droppedMsg
;

checkPlacing(noun, second)
{
    if (noun == second || second.isIn(noun))
        refuse(&insideItselfMsg, '{The noun} cannot hold {themselves noun}.');
    needRoomIn(second);
}

defineVerb(PutIn, 'put/place/insert/drop/set/hide/pour/empty [nouns] in/into/inside [second]')
    suits(thing) { return isCarried(thing); }
    suitsSecond(thing) { return thing.isContainer; }

    prepare()
    {
        if (noun.location == second)
            refuse(&alreadyThereMsg, '{The noun} {are} already there.');
        needHeld(noun);
    }

    verify()
    {
        if (second.ofKind(Room))
            return;
        if (!second.isContainer)
            refuse(&notContainerMsg, 'Nothing will go in {the second}.');
        checkPlacing(noun, second);
        if (!actor.isIn(second))
            needOpen(second);
    }

    perform() { noun.moveTo(second); }
    report() { tell(&putInMsg, '{You} {put} {the noun} in {the second}.'); }
    sharedReport = &putInMsg
;

defineVerb(PutOn, 'put/place/drop/set/hang [nouns] on/onto/upon [second]')
    suits(thing) { return isCarried(thing); }
    suitsSecond(thing) { return thing.isSupporter; }
    prepare() { PutIn.prepare(); }

    verify()
    {
        if (!second.isSupporter)
            refuse(&notSupporterMsg, '{The second} {are} no place for {the noun}.');
        checkPlacing(noun, second);
    }

    perform() { noun.moveTo(second); }
    report() { tell(&putOnMsg, '{You} {put} {the noun} on {the second}.'); }
    sharedReport = &putOnMsg
;

// ---- Lids, doors and locks

keyFits(key, lock)
{
    return ([] + lock.unlockedBy).indexOf(key) != nil;
}

// The key to it that the actor has.
carriedKeyTo(lock)
{
    return world.actor.everythingInside(true).valWhich({thing: keyFits(thing, lock)});
}

defineVerb(Open, 'open up? [nouns]')
    suits(thing) { return thing.isOpenable && !thing.isOpen; }

    verify()
    {
        if (!noun.isOpenable)
            refuse(&notOpenableMsg, '{The noun} {don\'t} open.');
        if (noun.isOpen)
            refuse(&alreadyOpenMsg, '{The noun} {are} already open.');
        local key = carriedKeyTo(noun);
        if (noun.isLocked && key != nil)
            doFirst(phrase(&unlockingMsg, 'unlocking {the noun} with {the 1}', key), UnlockWith,
                noun, key);
        if (noun.isLocked)
            refuse(&lockedMsg, '{The noun} {are} locked.');
    }

    perform() { noun.isOpen = true; }

    report()
    {
        if (noun.listedContents != [] && !noun.isTransparent && !actor.isIn(noun) && actor.hasLight)
            tell(&revealsMsg, '{You} {open} {the noun} and {find actor} {1}.',
                listNames(noun.listedContents, &listName));
        else
            tell(&openedMsg, '{You} {open} {the noun}.');
    }
;

defineVerb(Close, 'close/shut [nouns]')
    suits(thing) { return thing.isOpenable && thing.isOpen; }

    verify()
    {
        if (!noun.isOpenable)
            refuse(&notClosableMsg, '{The noun} {don\'t} close.');
        if (!noun.isOpen)
            refuse(&alreadyClosedMsg, '{The noun} {are} already closed.');
    }

    perform() { noun.isOpen = nil; }
    report() { tell(&closedMsg, '{You} {close} {the noun}.'); }
;

checkLock(shouldBeLocked)
{
    local lock = world.noun;
    if (lock.unlockedBy == nil && !lock.isLocked)
        refuse(&noLockMsg, '{The noun} {have} no lock.');
    if (lock.isLocked != shouldBeLocked)
        refuse(&lockAlreadyMsg, '{The noun} {are} already {1}.', lock.isLocked
            ? 'locked' : 'unlocked');
    if (world.second == nil && carriedKeyTo(lock) == nil)
        refuse(&noKeyMsg, '{You} {have} nothing that fits {the noun}.');
    if (world.second != nil && !keyFits(world.second, lock))
        refuse(&wrongKeyMsg, '{The second} {don\'t} fit {the noun}.');
}

defineVerb(Unlock, 'unlock [noun]')
    suits(thing) { return thing.isLocked; }
    verify() { checkLock(true); }
    perform() { redirect(UnlockWith, noun, carriedKeyTo(noun)); }
;

defineVerb(UnlockWith, 'unlock/open [noun] with/using [second]')
    suits(thing) { return thing.isLocked; }
    suitsSecond(thing) { return thing.ofKind(Key); }
    prepare() { needHeld(second); }
    verify() { checkLock(true); }
    perform() { noun.isLocked = nil; }
    report() { tell(&unlockedMsg, '{You} {unlock} {the noun} with {the second}.'); }
;

defineVerb(Lock, 'lock [noun]')
    suits(thing) { return thing.unlockedBy != nil && !thing.isLocked; }
    verify() { checkLock(nil); }
    perform() { redirect(LockWith, noun, carriedKeyTo(noun)); }
;

defineVerb(LockWith, 'lock [noun] with/using [second]')
    suits(thing) { return Lock.suits(thing); }
    suitsSecond(thing) { return thing.ofKind(Key); }
    prepare() { needHeld(second); }

    verify()
    {
        checkLock(nil);
        if (noun.isOpen)
            doFirst(phrase(&closingMsg, 'closing {the noun}'), Close, noun);
    }

    perform() { noun.isLocked = true; }
    report() { tell(&nowLockedMsg, '{You} {lock} {the noun} with {the second}.'); }
;

// ---- Clothes, food and switches

defineVerb(Wear, 'wear/don [nouns] | put on [nouns] | put [nouns] on')
    suits(thing) { return thing.isWearable && !thing.isWorn; }

    verify()
    {
        if (!noun.isWearable)
            refuse(&notWearableMsg, '{The noun} {are} not for wearing.');
        if (noun.isWorn && noun.location == actor)
            refuse(&alreadyWornMsg, '{You} {are} already wearing {the noun}.');
        needHeld(noun);
    }

    perform() { noun.isWorn = true; }
    report() { tell(&wornMsg, '{You} {put} on {the noun}.'); }
    sharedReport = &wornMsg
;

defineVerb(TakeOff, 'remove/doff [nouns] | take off [nouns] | take [nouns] off')
    suits(thing) { return thing.isWorn && thing.location == actor; }

    verify()
    {
        if (noun.location != actor)
        {
            action.withholdsReport = true;
            redirect(Take, noun);
        }
        else if (!noun.isWorn)
            refuse(&notWornMsg, '{You} {are} not wearing {the noun}.');
    }

    perform() { noun.isWorn = nil; }
    report() { tell(&takenOffMsg, '{You} {take} off {the noun}.'); }
;

defineVerb(Eat, 'eat/bite/chew [noun]')
    suits(thing) { return thing.isEdible; }

    verify()
    {
        if (!noun.isEdible)
            refuse(&notEdibleMsg, '{The noun} {are} not food.');
        needHeld(noun);
    }

    perform() { noun.moveTo(nil); }
    report() { tell(&eatenMsg, '{You} {eat} {the noun}.'); }
;

defineVerb(Drink, 'drink/sip from? [noun]')
    suits(thing) { return thing.isDrinkable; }

    verify()
    {
        if (!noun.isDrinkable)
            refuse(&notDrinkableMsg, '{The noun} {are} not for drinking.');
    }

    perform() { noun.moveTo(nil); }
    report() { tell(&drunkMsg, '{You} {drink} {the noun}.'); }
;

checkSwitch(shouldBeOn)
{
    if (!world.noun.isSwitchable)
        refuse(&noSwitchMsg, '{The noun} {have} no switch.');
    if (world.noun.isOn != shouldBeOn)
        refuse(&switchAlreadyMsg, '{The noun} {are} already {1}.', shouldBeOn ? 'off' : 'on');
}

defineVerb(SwitchOn, 'switch/turn on [nouns] | switch/turn [nouns] on | start/activate [noun]')
    suits(thing) { return thing.isSwitchable && !thing.isOn; }
    verify() { checkSwitch(nil); }
    perform() { noun.isOn = true; }
    report() { tell(&switchedOnMsg, '{You} {switch} on {the noun}.'); }
;

defineVerb(SwitchOff,
    'switch/turn off [nouns] | switch/turn [nouns] off | stop/extinguish/douse [noun]
    | put/blow out [noun]')
    suits(thing) { return thing.isSwitchable && thing.isOn; }
    verify() { checkSwitch(true); }
    perform() { noun.isOn = nil; }
    report() { tell(&switchedOffMsg, '{You} {switch} off {the noun}.'); }
;

defineVerb(Toggle, 'switch/flip/toggle [noun]')
    suits(thing) { return thing.isSwitchable; }
    perform() { redirect(noun.isOn ? SwitchOff : SwitchOn, noun); }
;
