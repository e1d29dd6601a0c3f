#include <tads.h>
#include <clew.h>

main(args)
{
    for (;;)
    {
        "Where to?";
        local choice = chooseFrom(['North', 'South', 'Back', 'Fix']);
        if (choice == nil)
            return;
        "You chose <<choice>>.\n";
        if (choice == 3)
            rollBack();
        if (choice == 4)
            fixRollback();
    }
}
