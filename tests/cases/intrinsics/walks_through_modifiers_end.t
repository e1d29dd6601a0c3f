#include <tads.h>
// Libraries follow propInherited from one definer to the next, as multi-methods do.
modify Object p = 1;
modify Object p = 2;
modify TadsObject p = 3;
modify Collection p = 4;
modify List p = 5;
class Animal: object p = 6;
cat: Animal;
stone: object;

walk(name, value)
{
    local count = 0, definer = value.propDefined(&p, PropDefGetClass);
    for (; definer != nil && count < 20; ++count)
        definer = value.propInherited(&p, value, definer, PropDefGetClass);
    "<<name>> <<count>>\n";
}

main(args)
{
    walk('cat', cat);
    walk('stone', stone);
    walk('vector', new Vector(1));
    walk('Object', Object);
    walk('TadsObject', TadsObject);
    walk('List', List);
}
