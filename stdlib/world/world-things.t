#charset "us-ascii"

// Things: what they can be, where they are, and what can be seen and reached from there.

#include "world.h"

class Thing: Named
    // More words that the player may use for it, separated by spaces.
    words = ''

    desc = nil

    // A paragraph for the room's description, in place of a mention in the list of things.
    // The first serves until the thing has been moved.
    firstSight = nil
    presence = nil

    // What READ shows, if that differs from `desc`.
    writing = nil

    // Set this in the source; in play, call moveTo().
    location = nil

    // For a fixed thing that is in several rooms at once.
    foundIn = []

    isFixed = (foundIn != [])
    isListed = (!isFixed)
    isHidden = nil
    isDistant = nil
    isPart = nil
    isContainer = nil
    isSupporter = nil
    isEnterable = nil
    isVehicle = nil
    isTransparent = nil
    isOpenable = nil
    isOpen = (!isOpenable)
    isLocked = nil
    isWearable = nil
    isWorn = nil
    isEdible = nil
    isDrinkable = nil
    isSwitchable = nil
    isOn = nil
    isLit = nil

    // The key, or a list of keys.
    unlockedBy = nil

    // How many things it holds, or nil for any number.
    capacity = nil

    preposition = (isSupporter ? 'on' : 'in')

    // These run for the things in the room where the action or the turn takes place.
    beforeAction() { }
    afterAction() { }
    eachTurn() { }

    // ---- Kept by the library

    contents = []
    sharedContents = []
    speeches = []
    hasMoved = nil
    isSeen = nil

    // For a shared thing, the room in which someone last got into it.
    enteredFrom = nil

    construct() { learnWords(); }

    // Empties a list without giving a property to each of the many things that have none.
    forget(list)
    {
        if (self.(list) != [])
            self.(list) = [];
    }

    // ---- Containment

    // nil takes it out of the world. A shared thing leaves all its rooms.
    moveTo(destination)
    {
        if (destination != nil && (destination == self || destination.isIn(self)))
            throw new Exception('<<theName>> cannot be moved inside itself.');
        if (location != nil)
            location.contents -= self;
        if (foundIn != [])
        {
            foreach (local place in foundIn)
                place.sharedContents -= self;
            foundIn = [];
        }
        location = destination;
        if (destination != nil)
            destination.contents += self;
        hasMoved = true;
        if (isWorn)
            isWorn = nil;
    }

    // At any depth.
    isIn(holder)
    {
        if (location == nil)
            return foundIn.indexOf(holder) != nil;
        return location == holder || location.isIn(holder);
    }

    // A shared thing is where its occupant got in, or else where the actor is.
    outerRoom()
    {
        if (location != nil)
            return location.outerRoom;
        if (foundIn == [])
            return nil;
        local isOccupied = everythingInside(nil).indexWhich({thing: thing.ofKind(Person)}) != nil;
        local room = isOccupied ? enteredFrom : actor.location ? actor.outerRoom : nil;
        return foundIn.indexOf(room) ? room : foundIn[1];
    }

    // Its location, or the room that a shared thing counts as being in.
    directHolder = (location ?? (foundIn == [] ? nil : outerRoom))

    // What has been put in it or on it, as opposed to its parts.
    belongings = (contents.subset({thing: !thing.isPart && !thing.isHidden}))

    // A snapshot takes the thing back to where it was, with whatever it holds now. If that place
    // is by now inside the thing, it stays where it is.
    restoreState()
    {
        local place = location, kept = contents, shared = sharedContents, rooms = foundIn;
        if (!inherited())
            return nil;
        local earlierPlace = location, wasWorn = isWorn, hadMoved = hasMoved;
        location = place;
        contents = kept;
        sharedContents = shared;
        if (foundIn != rooms)
        {
            location = earlierPlace;
            world.rebuild();
        }
        else if (earlierPlace != place && (earlierPlace == nil || !earlierPlace.isIn(self)))
        {
            moveTo(earlierPlace);
            isWorn = wasWorn;
            hasMoved = hadMoved;
        }
        return true;
    }

    // ---- Sight and reach

    isShut = (isContainer && !isOpen)
    hidesContents = (isShut && !isTransparent)

    // With `bySight`, leaves out what is shut away.
    everythingInside(bySight)
    {
        local found = new Vector(16);
        gather(found, bySight, true);
        return found.toList();
    }

    gather(found, bySight, isFromInside)
    {
        local hides = bySight && !isFromInside && hidesContents;
        foreach (local thing in sharedContents == [] ? contents : contents + sharedContents)
        {
            if (thing.isHidden || hides && !thing.isPart)
                continue;
            found.append(thing);
            if (thing.contents != [])
                thing.gather(found, bySight, nil);
        }
    }

    // The room, or the closed thing inside it, that bounds this thing's view.
    enclosure()
    {
        local place = directHolder ?? self;
        while (place.directHolder != nil && !place.hidesContents)
            place = place.directHolder;
        return place;
    }

    hasLight()
    {
        local place = enclosure;
        return place.isLit || place.everythingInside(true).indexWhich({thing: thing.isLit}) != nil;
    }

    // What it can refer to: all that it sees, or in the dark what it holds and what holds it.
    thingsInScope()
    {
        local place = enclosure;
        if (hasLight)
            return place.everythingInside(true) + place;
        return ([self] + everythingInside(true) + (location ?? []) + place).getUnique();
    }

    canSee(thing) { return thingsInScope.indexOf(thing) != nil; }

    // A closed container that has one of the two inside it and not the other.
    barrierTo(thing)
    {
        foreach (local pair in [[thing, self], [self, thing]])
        {
            for (local inner = pair[1]; inner.location != nil; inner = inner.location)
            {
                local holder = inner.location;
                if (holder.isShut && !inner.isPart && holder != pair[2] && !pair[2].isIn(holder))
                    return holder;
            }
        }
        return nil;
    }

    // ---- Vocabulary

    vocabulary = []
    singularWord = nil
    pluralWord = nil
    learnedName = nil
    learnedWords = nil

    // `name` and `words` may change in play, so the parser calls this for whatever is in scope.
    learnWords()
    {
        if (name == learnedName && words == learnedWords)
            return;
        learnedName = name;
        learnedWords = words;
        singularWord = asTyped(headWord);
        pluralWord = isPlural || isProper || name == ''
            ? nil : asTyped(pluralName.split(' of ')[1].split(' ').lastItem());
        local text = asTyped('<<name>> <<name.findReplace('-', ' ')>> <<words>>');
        vocabulary = splitWords(text).appendUnique(splitWords(english.unaccented(text)));
        lexicon.learn(vocabulary + (pluralWord ?? []));
    }

    asTyped(text) { return text.find(R'[<&]') ? text.specialsToText() : text; }
;

// These snapshots call no overrides, so containment has to be worked out again.
modify Entity
    restoreStateAll([arguments])
    {
        inherited(arguments...);
        world.rebuild();
    }
;
