// Lists a story's rooms and exits for `clew map`. The part for the story's library defines:
//
//   start, directions      the player's room, and every direction
//   propertyOf(direction)  the room's property for it
//   titleOf(room)
//   hasExit(room, prop, direction)
//   waysOut(room, prop, direction)   the rooms and connectors that an exit gives
//   beyond(way, room)      the room that one of those leads to
//   isWay(thing), doorName(way)
//   deciders               the properties of a connector that choose where it leads
//   entrances(room)        the ways in a room that need no direction
function(tentatively, mentions)
{
    local start, directions, propertyOf, titleOf, waysOut, beyond, isWay, doorName;
    local hasExit, deciders, entrances;
    local instances = function(kind)
    {
        local found = new Vector(64);
        for (local each = firstObj(kind); each != nil; each = nextObj(each, kind))
            found.append(each);
        return found.toList();
    };
    local isA = {value, kind: dataType(value) == TypeObject && value.ofKind(kind)};
    $LIBRARY

    // A story's code may fail outside a turn, and must not affect the next question.
    local attempt = {question: tentatively(question, true)[1]};
    local mentioned = function(holder, prop)
    {
        if (holder.propType(prop) != TypeCode)
            return [];
        return (mentions[holder.getMethod(prop)] ?? []).subset({each: !each.isClass()});
    };
    local rows = new Vector(256);
    foreach (local room in instances(Room))
    {
        local title = tentatively({: titleOf(room)}, true);
        rows.append(['room', room, title[1] ?? title[3], room == start]);
        local add = function(way, key, word, certainty, door?)
        {
            local far = isWay(way) ? attempt({: beyond(way, room)}) : nil;
            door = door ?? attempt({: doorName(way)}) ?? '';
            if (isA(far, Room))
                rows.append(['exit', room, far, key, word, door, certainty]);
            return door;
        };
        foreach (local direction in directions)
        {
            local prop = propertyOf(direction), word = direction.name;
            if (prop == nil || !hasExit(room, prop, direction))
                continue;
            foreach (local way in attempt({: waysOut(room, prop, direction)}) ?? [])
            {
                if (!isWay(way))
                    continue;
                local door = add(way, prop, word, 'found');
                foreach (local decider in deciders)
                    mentioned(way, decider).forEach({far: add(far, prop, word, 'named', door)});
            }
            mentioned(room, prop).forEach({way: add(way, prop, word, 'named')});
        }
        foreach (local way in attempt({: entrances(room)}) ?? [])
            add(way, nil, '', 'spare');
    }
    return rows;
}
