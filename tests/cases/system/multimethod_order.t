// modules: multmeth
// `inherited` follows the order of inheritance, and a dead end falls back on a more general type.
#include <tads.h>

class Thing: object;
class Light: Thing;
class Heavy: Thing;
lamp: Light, Heavy;

weigh(Thing item) { return 'thing'; }
weigh(Light item) { return 'light ' + inherited(item); }
weigh(Heavy item) { return 'heavy ' + inherited(item); }

pair(Thing first, Thing second) { return 'things'; }
pair(Light first, String second) { return 'label'; }
pair(List first, ...) { return 'list and more'; }

main(args)
{
    "<<weigh(lamp)>>, <<pair(lamp, lamp)>>, <<pair(lamp, 'x')>>, <<pair([], 1, 2)>>\n";
    "<<getMultiMethodPointer(weigh, Thing)(lamp)>>\n";
    try { weigh(3); }
    catch (UnboundMultiMethod error) { error.displayException(); }
}
