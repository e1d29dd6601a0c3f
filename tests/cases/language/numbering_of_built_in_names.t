#include <tads.h>
// A property that shares its name with a built-in method is numbered with that method's class.
thing: object
    value = 'value' find = 'find' execute = 'execute' append = 'append' length = 'length'
    sort = 'sort' a = 'a' isClass = 'isClass' split = 'split' createIterator = 'createIterator'
;

main(args)
{
    foreach (local prop in thing.getPropList() - &sourceTextOrder)
        "<<thing.(prop)>> ";
}
