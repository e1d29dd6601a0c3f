#include <tads.h>
#include <clew.h>

world: object  gold = 0;

ask()
{
    local basket = new Vector(['egg']), line = inputLine();
    "<<basket[1]>> <<world.gold>>\n";
    return line;
}

main(args)
{
    for (local line = ask(); line != nil; line = ask())
    {
        if (line == 'load')
            loadSlot('shop');
        if (line == 'buy')
        {
            world.gold = 5;
            t3RunGC();
            retainAfterLoad();
            saveSlot('shop');
            world.gold = 9;
        }
    }
}
