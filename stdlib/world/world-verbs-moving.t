#charset "us-ascii"

// Verbs that take the actor somewhere.

#include "world.h"

// Moves the actor, or the vehicle that the actor is in, through a room's exit.
travelThrough(way, direction)
{
    local actor = world.actor, player = world.player, origin = actor.outerRoom;
    local destination = way.leadsTo(origin);
    if (destination == nil)
        refuse(&leadsNowhereMsg, '{The 1} {lead} nowhere.', way);
    needOpen(way);
    local traveler = actor.location.isVehicle ? actor.location : actor;
    local isPlayerMoving = player == traveler || player.isIn(traveler);
    if (!isPlayerMoving && player.canSee(actor))
        tell(&leavesMsg, '{You} {go} {1}.', direction.towardText);
    traveler.moveTo(destination);
    if (isPlayerMoving)
    {
        GoTo.roomLastLeft = origin;
        arrive();
    }
    else if (player.canSee(actor))
        tell(&arrivesMsg, '{You} {arrive} {1}.', (direction.opposite ?? direction).fromText);
}

arrive()
{
    world.asPlayer(function()
    {
        conversation.offered = [];
        if (GoTo.isPassingThrough)
            tell(&passingMsg, '\n({1})\n', world.player.hasLight
                ? world.here.name : phrase(&darkNameMsg, 'Darkness'));
        else
            lookAround();
        world.wasInLight = world.player.hasLight;
        "<p>";
        world.here.onArrival();
    });
}

// Puts the player somewhere else, and describes it.
movePlayerTo(place)
{
    world.player.moveTo(place);
    arrive();
}

modify world
    // So that {you} means the player, even if someone else is driving.
    asPlayer(func) { new Action(Look, player).asCurrent(func); }
;

needToLeave(holder)
{
    doFirst(phrase(&leavingMsg, 'leaving {the 1}', holder), GetOut, holder);
    if (world.actor.isIn(holder))
        refuse();
}

defineVerb(Go, 'go/walk/run/head/climb/drive/ride/row [direction] | [direction]
    | go/walk/run/head to the? [direction]')
    perform()
    {
        local room = actor.outerRoom, direction = action.direction;
        if (actor.location != room
            && (direction == Out || direction == Down && !room.hasExit(Down)))
            return redirect(GetOut, actor.location);
        if (room.hasExit(direction))
        {
            while (actor.location != room
                && !(actor.location.isVehicle && actor.location.location == room))
                needToLeave(actor.location);
        }
        local way, hasSpoken = saysAnything({: way = room.followExit(direction)});
        if (dataType(way) == TypeObject && !way.isUndiscovered)
            return travelThrough(way, direction);
        if (actor.outerRoom != room || world.reachedEnding != nil)
            return;
        if (!hasSpoken)
        {
            tell(&noExitMsg, '{You} cannot go that way.');
            if (actor == player && !world.isProbing)
                Exits.report();
        }
        refuse();
    }
;

defineVerb(Exits, 'exits/ways/directions')
    isSystem = true

    report()
    {
        local open = openExits();
        local names = open.mapAll(function(direction)
        {
            local way = here.peekExit(direction), far = way ? way.leadsTo(here) : nil;
            return far != nil && far.isVisited
                ? phrase(&knownExitMsg, '{1} to {the 2}', direction.name, far) : direction.name;
        });
        if (names == [])
            tell(&noExitsMsg, 'No way out is open.');
        else
            tell(&exitsMsg, '{You} can go {1}.', joinWords(names, phrase(&orMsg, 'or')));
        foreach (local direction in player.hasLight ? lexicon.directions - open : [])
        {
            local way = here.peekExit(direction);
            if (way != nil && !way.isOpen)
                tell(&shutExitMsg, '{The 1} ({2}) {are} shut.', way, direction.name);
        }
    }
;

// Each step is a turn of its own, so this is a system verb that ends those turns itself.
defineVerb(GoTo, 'go/walk/run/return/head back? to [text] | find/goto/follow [text]
    | go/walk/run/head back | back/return')
    isSystem = true
    isPassingThrough = nil
    roomLastLeft = nil

    perform()
    {
        local words = action.typedWords.subset({word: !lexicon.isFiller(word)});
        if (world.reachedEnding != nil)
            refuse(&storyOverMsg, 'The story is over.');
        if (action.typedWords == [])
            return retraceStep();
        local holdsIt = {room: room.everythingInside(true).indexWhich(
            {thing: thing.isSeen && !thing.isDistant && thing.answersTo(words)}) != nil};
        local isGoal = {room: room.answersTo(words)}, route = words == [] ? nil : routeTo(isGoal);
        if (route == nil && words != [])
            route = routeTo(isGoal = holdsIt);
        if (route == nil)
            refuse(&noRouteMsg, '{You} {don\'t} know the way to <q>{1}</q>.',
                literally(action.typedText));
        if (route == [])
            refuse(&alreadyHereMsg, '{You} {are} there already.');
        follow(route, isGoal);
    }

    retraceStep()
    {
        local goal = roomLastLeft, isGoal = {room: room == goal};
        local route = findRoute(here, isGoal, {room: room.isVisited || room == goal});
        if (route is in (nil, []))
            refuse(&noWayBackMsg, '{You} {don\'t} know the way back.');
        follow(route, isGoal);
    }

    routeTo(isGoal) { return findRoute(here, isGoal, {room: room.isVisited}); }

    // Stops early on meeting what it is looking for, which may be on the move too.
    follow(route, isGoal)
    {
        for (local index in 1 .. route.length())
        {
            local start = here;
            isPassingThrough = index < route.length();
            player.go(route[index]);
            isPassingThrough = nil;
            world.asPlayer({: world.endTurn()});
            if (here == start || world.reachedEnding != nil)
                refuse();
            if (index < route.length() && isGoal(here))
                return lookAround();
        }
    }
;

defineVerb(Enter, 'enter/board/mount/ride/cross [noun]
    | get/go/climb/step/walk/jump in/into/on/onto/inside/through [noun]
    | sit/lie/stand down? on/in/at [noun] | sit [noun]')
    suits(thing) { return thing.isEnterable && actor.location != thing; }

    verify()
    {
        if (actor.location == noun)
            refuse(&alreadyInMsg, '{You} {are} already {in noun}.');
        if (noun.ofKind(Passage))
            return;
        if (!noun.isEnterable)
            refuse(&notEnterableMsg, '{The noun} {are} no place for {the actor}.');
        if (noun.isIn(actor))
            refuse(&enterHeldMsg, 'Not while {you} {are} holding {them noun}.');
        while (!noun.isIn(actor.location))
            needToLeave(actor.location);
        needOpen(noun);
    }

    perform()
    {
        if (!noun.ofKind(Passage))
            return actor.moveTo(noun);
        local room = actor.outerRoom;
        local direction = lexicon.directions.valWhich({each: room.peekExit(each) == noun})
            ?? lexicon.directions.valWhich({each: room.peekExit(each) == noun.leadsTo(room)});
        if (direction == nil)
            refuse(&noWayThroughMsg, '{You} cannot go that way just now.');
        redirect(direction);
    }

    report()
    {
        if (actor.location == noun)
            tell(&enteredMsg, '{You} {get} {in noun}.');
    }
;

defineVerb(Sit, 'sit/lie down?')
    perform()
    {
        local seat = actor.thingsInScope.valWhich({thing: thing.isEnterable && thing.isSupporter});
        if (seat == nil)
            refuse(&noSeatMsg, 'There is nowhere comfortable here.');
        redirect(Enter, seat);
    }
;

defineVerb(GetOut, 'leave/exit [noun] | get/climb/step out of [noun] | get/climb/step off [noun]')
    suits(thing) { return actor.location == thing; }

    verify()
    {
        if (!actor.isIn(noun))
            refuse(&notInMsg, '{You} {are} not {in noun}.');
    }

    perform()
    {
        if (noun.ofKind(Room))
            return redirect(Leave);
        needOpen(noun);
        actor.moveTo(noun.directHolder);
    }

    report()
    {
        if (!noun.ofKind(Room))
            tell(&gotOutMsg, '{You} {get} {1} {the noun}.', noun.isSupporter ? 'off' : 'out of');
    }
;

defineVerb(Leave, 'leave/exit/disembark/dismount | get out/off')
    perform()
    {
        local ways = actor == player && actor.location == here ? openExits() : [];
        redirect(ways.length() == 1 ? ways[1] : Out);
    }
;

defineVerb(Stand, 'stand up? | get up')
    verify()
    {
        if (actor.location.ofKind(Room))
            refuse(&alreadyStandingMsg, '{You} {are} on {your} feet already.');
    }

    perform() { redirect(GetOut, actor.location); }
;

defineVerb(Climb, 'climb/scale/ascend/descend [noun] | climb/go/walk up/down/over [noun]')
    suits(thing) { return thing.ofKind(Passage) && !thing.isOpenable; }

    verify()
    {
        if (!noun.ofKind(Passage) && !noun.isEnterable)
            refuse(&notClimbableMsg, 'Climbing {the noun} would get {the actor} nowhere.');
    }

    perform() { redirect(Enter, noun); }
;
