start = gPlayerChar.getOutermostRoom();
directions = Direction.allDirections;
propertyOf = {direction: direction.dirProp};
titleOf = {room: room.roomName};
hasExit = {room, prop, direction: room.propType(prop) is in (TypeObject, TypeCode)};
waysOut = function(room, prop, direction)
{
    gActor = gPlayerChar;
    gActor.location = room;
    local way = room.getTravelConnector(direction, nil);
    while (isA(way, UnlistedProxyConnector))
        way = way.primaryConn;
    return isA(way, AskConnector) ? way.travelObjs : [way];
};
beyond = function(way, room)
{
    gActor = gPlayerChar;
    gActor.location = room;
    return way.getDestination(room, gActor).getOutermostRoom();
};
isWay = {thing: isA(thing, TravelConnector)};
doorName = {way: way.ofKind(BasicDoor) ? way.name : nil};
deciders = [&destination, &getDestination];
entrances = {room: room.contents.mapAll(
    {thing: thing.ofKind(TravelConnectorLink) ? thing.connector : thing})};
