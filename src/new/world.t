#include <world.h>

story: Story '$TITLE' 'A. N. Author'
    "It begins here."

    // Keep this as it is: players' saves are filed under it.
    ifid = '$IFID'

    startsIn = hall
;

hall: Room 'Hall' "A bare hall. The garden is to the north."
    north = garden
;

+ lamp: Lamp 'brass lamp' 'lantern' "It has been polished lately.";

garden: Room 'Garden' "Nothing has been planted yet. The hall is to the south.";
