#charset "utf-8"

#include <tads.h>
#include "advlite.h"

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

+ me: Player 'you';

+ lamp: Thing 'brass lamp;; lantern' "It has been polished lately. ";

garden: Room 'Garden' "Nothing has been planted yet. The hall is to the south. "
    south = hall
;
