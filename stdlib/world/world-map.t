#charset "us-ascii"

// Rooms, and the ways between them.

#include "world.h"

// An exit is a property named after its direction. It holds a room, a door, text that says why
// not, or a method that does as it likes and returns one of those or nil.
class Room: Thing
    isFixed = true
    isProper = nil
    isPlural = nil
    isDark = nil
    isLit = (!isDark)
    isVisited = nil
    theName = (rexMatch(R'<alpha>+\'s ', name) ? name : 'the ' + rexReplace(R'^The ', name, ''))
    outerRoom = (self)

    // Runs after the player has come in and the room has been described.
    onArrival() { }

    // The directions and ways back that drawMap() has added, in pairs.
    impliedExits = []

    hasExit(direction)
    {
        return propDefined(direction.exitProperty) || impliedExits.indexOf(direction) != nil;
    }

    // Runs the exit, with all that it says and does.
    followExit(direction)
    {
        if (propDefined(direction.exitProperty))
            return self.(direction.exitProperty);
        local index = impliedExits.indexOf(direction);
        return index == nil ? nil : impliedExits[index + 1];
    }

    // The room or door that lies that way, found without any effect on the story.
    peekExit(direction)
    {
        local way = propType(direction.exitProperty) == TypeCode
            ? tentatively({: followExit(direction)}, true).value : plainExit(direction);
        return dataType(way) == TypeObject && !way.isUndiscovered ? way : nil;
    }

    // The same, for an exit that is not a method.
    plainExit(direction)
    {
        return propType(direction.exitProperty) is in (TypeObject, nil)
            ? followExit(direction) : nil;
    }

    // Where coming into this room, as an exit of `origin`, leads.
    leadsTo(origin) { return self; }
;

modify Thing
    // As an exit, it is no way at all until it has been revealed or opened.
    isUndiscovered = (isHidden && !isOpen)
;

// A way that can be named, such as a stair. `foundIn` holds the rooms at its two ends.
class Passage: Fixture
    leadsTo(origin) { return foundIn.valWhich({room: room != origin}); }
;

class Door: Passage
    isOpenable = true
;

class Direction: object
    name = nil
    shortName = (name)
    words = '<<name>> <<shortName>>'
    exitProperty = nil
    opposite = nil

    // As in "leaves to the north" and "arrives from the north".
    towardText = 'to the <<name>>'
    fromText = 'from the <<name>>'
;

Direction template 'name' 'shortName'? ->exitProperty @opposite;

North: Direction 'north' 'n' ->(&north) @South;
Northeast: Direction 'northeast' 'ne' ->(&northeast) @Southwest;
East: Direction 'east' 'e' ->(&east) @West;
Southeast: Direction 'southeast' 'se' ->(&southeast) @Northwest;
South: Direction 'south' 's' ->(&south) @North;
Southwest: Direction 'southwest' 'sw' ->(&southwest) @Northeast;
West: Direction 'west' 'w' ->(&west) @East;
Northwest: Direction 'northwest' 'nw' ->(&northwest) @Southeast;

Up: Direction 'up' 'u' ->(&up) @Down
    words = 'up u upstairs'
    towardText = 'upward'
    fromText = 'from above'
;

Down: Direction 'down' 'd' ->(&down) @Up
    words = 'down d downstairs'
    towardText = 'downward'
    fromText = 'from below'
;

In: Direction 'in' ->(&in) @Out
    words = 'in inside'
    towardText = 'inside'
    fromText = 'from inside'
;

Out: Direction 'out' ->(&out) @In
    words = 'out outside'
    towardText = 'outside'
    fromText = 'from outside'
;

// Gives each plain exit its way back, unless the far room has one or defines that direction.
drawMap(rooms)
{
    lexicon.directions = instancesOf(Direction);
    foreach (local room in rooms)
        room.forget(&impliedExits);
    foreach (local room in rooms)
    {
        foreach (local direction in lexicon.directions)
        {
            if (room.propType(direction.exitProperty) != TypeObject)
                continue;
            local way = room.plainExit(direction), far = way.leadsTo(room);
            local back = way == far ? room : way;
            if (far == nil || direction.opposite == nil || far.hasExit(direction.opposite))
                continue;
            local isWritten = {other: far.propDefined(other.exitProperty)
                && far.plainExit(other) == back};
            if (lexicon.directions.indexWhich(isWritten) == nil)
                far.impliedExits += [direction.opposite, back];
        }
    }
}

// The directions in which the player could leave just now, found by trying each.
openExits()
{
    local start = world.here;
    return lexicon.directions.subset({direction: start.hasExit(direction) && tentatively(function()
    {
        world.isProbing = true;
        new Action(Go, world.player).toward(direction).run();
        return world.here != start || world.reachedEnding != nil;
    }, true).value});
}

// The directions to the nearest room for which isGoal() holds, through rooms for which mayEnter()
// does, or nil. It looks no farther afield than that room.
findRoute(start, isGoal, mayEnter)
{
    local routes = new LookupTable(), queue = new Vector(16);
    routes[start] = [];
    queue.append(start);
    for (local index = 1; index <= queue.length(); ++index)
    {
        local room = queue[index];
        if (isGoal(room))
            return routes[room];
        foreach (local direction in lexicon.directions)
        {
            local way = room.peekExit(direction), far = way ? way.leadsTo(room) : nil;
            if (far != nil && routes[far] == nil && mayEnter(far))
            {
                routes[far] = routes[room] + direction;
                queue.append(far);
            }
        }
    }
    return nil;
}
