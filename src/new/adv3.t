#charset "utf-8"

#include <adv3.h>
#include <en_us.h>

versionInfo: GameID
    // Keep this as it is: players' saves are filed under it.
    IFID = '$IFID'

    name = '$TITLE'
    byline = 'by A. N. Author'
    version = '1'
;

gameMain: GameMainDef
    initialPlayerChar = me
    showIntro() { "It begins here.\b"; }
;

hall: Room 'Hall' "A bare hall. The garden is to the north. "
    north = garden
;

+ me: Actor;

+ lamp: Thing 'brass lamp/lantern' 'brass lamp' "It has been polished lately. ";

garden: OutdoorRoom 'Garden' "Nothing has been planted yet. The hall is to the south. "
    south = hall
;
