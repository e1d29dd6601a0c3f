#include <tads.h>
// Which template wins, and where + puts an object.
+ property location;
class Item: object
    describe() { "<<first>>/<<second>>/<<extra>>/<<location ? location.second : ''>>\n"; }
    first = nil second = nil extra = nil location = nil
;
class Before: Item;
class After: Item;
class Other: object;
Item template 'first'? 'second';
Before template 'extra'? inherited;
After template inherited 'extra'?;
Other template 'extra';

one: Item 'a';
+ two: Before 'b';
++ three: Before 'c' 'd';
class Aside: Item;
+++ four: After 'e' 'f';
five: Item, Other 'g';
++ six: Other, Item 'h';

main(args)
{
    foreach (local item in [one, two, three, four, five, six])
        item.describe();
}
