#charset "us-ascii"

// The common kinds of thing. Each only sets properties, so they combine: `Fixture, Container`.

#include "world.h"

// Cannot be taken, and is left to the room's description to mention.
class Fixture: Thing
    isFixed = true
;

// Can be examined. Anything else gets a line saying that it does not matter.
class Scenery: Fixture
;

// Can be seen, heard and smelled, but not touched.
class Distant: Fixture
    isDistant = true
;

// Belongs to its location and goes with it, on the outside.
class Part: Fixture
    isPart = true
;

class Container: Thing
    isContainer = true
;

// A container with a lid. It starts closed.
class Box: Container
    isOpenable = true
;

class Supporter: Thing
    isSupporter = true
;

class Seat: Fixture, Supporter
    isEnterable = true
;

// A container that a person can get into.
class Booth: Fixture, Container
    isEnterable = true
;

// Goes wherever its passenger does.
class Vehicle: Booth
    isVehicle = true
    isListed = true
;

// The parser offers these when the player names no key.
class Key: Thing
;

class Clothing: Thing
    isWearable = true
;

class Food: Thing
    isEdible = true
;

class Device: Thing
    isSwitchable = true
;

class Lamp: Device
    isLit = (isOn)
;
