start = gPlayerChar.getOutermostRoom();
directions = Direction.allDirections;
propertyOf = {direction: direction.dirProp};
titleOf = {room: room.roomTitle};
hasExit = {room, prop, direction: room.propType(prop) is in (TypeObject, TypeCode)};
waysOut = function(room, prop, direction)
{
    gActor = gPlayerChar;
    gActor.location = room;
    local way = room.(prop);
    if (isA(way, UnlistedProxyConnector))
        way = room.(way.direction.dirProp);
    return [gActor.location == room ? way : gActor.getOutermostRoom()];
};
beyond = function(way, room)
{
    gActor = gPlayerChar;
    gActor.location = room;
    return way.getDestination(room);
};
isWay = {thing: isA(thing, TravelConnector)};
doorName = {way: way.ofKind(Door) ? way.name : nil};
deciders = [&destination, &getDestination];
entrances = {room: room.contents.mapAll(
    {thing: isWay(thing) ? thing : thing.connector ?? thing.destination})};
