start = world.here;
directions = lexicon.directions;
propertyOf = {direction: direction.exitProperty};
titleOf = {room: room.name};
hasExit = {room, prop, direction: room.hasExit(direction)};
waysOut = function(room, prop, direction)
{
    world.player.location = room;
    world.currentAction = new Action(Go, world.player).toward(direction);
    local way = room.followExit(direction);
    return [world.here == room ? way : world.here];
};
beyond = {way, room: way.leadsTo(room)};
isWay = {thing: isA(thing, Room) || isA(thing, Passage)};
doorName = {way: way.ofKind(Door) ? way.name : nil};
deciders = [&leadsTo];
entrances = {room: room.sharedContents.subset(isWay)};
