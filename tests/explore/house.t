// A world story with three faults, each some way in.

#include <world.h>

story: Story 'House' "You let yourself in." startsIn = hall;

diary: Persistent
    visits = 0
;

hall: Room 'Hall' "A door leads north."
    north = door
    onArrival() { ++diary.visits; }
;

+ Fixture, Box 'chest' "Old and oaken.";
++ key: Key 'key';

+ Fixture 'bell' "Made of brass."
    peals = ['Ding. ', 'Dong. ']
    pulls = 0
    instead(Pull) { "<<peals[++pulls]>>"; }
;

door: Door 'door' [hall, study]
    isLocked = true
    unlockedBy = key
;

study: Room 'Study' "The door is south.";

+ Fixture 'wheel' "It looks well oiled."
    instead(Turn) { for (local at = self; at != nil; at = at.outerRoom) { } }
;

+ Person 'butler' "He is thinking about the weather.";
++ Reply 'weather' "He points to <<key.unlockedBy.name>>.";

attic: Room 'Attic' "Nobody ever comes up here.";
