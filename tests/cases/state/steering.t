#include <tads.h>
#include <clew.h>

flag(value) { return value ? 'y' : 'n'; }

StateObserver  afterRollback() { "(rolled) "; };

main(args)
{
    local sum = 0;
    for (;;)
    {
        "\n[<<sum>> can:<<flag(canRollback())>>] &gt;";
        local line = inputLine();
        if (line == nil)
            return;
        "<<line>>: in:<<flag(inRollback())>> fixed:<<flag(inFixedRollback())>> info:<<rollForwardInfo() ?? 'nil'>> ";
        switch (line)
        {
        case 'back': rollBack(); "nowhere"; break;
        case 'back3': rollBack(3); "nowhere"; break;
        case 'force': rollBack(1, true); "nowhere"; break;
        case 'forward': rollForward(); "nowhere"; break;
        case 'off': setRollbackEnabled(nil); break;
        case 'on': setRollbackEnabled(true); break;
        case 'block': savepoint(); blockRollback(); "undo:<<flag(undo())>>"; break;
        case 'fix': fixRollback(); break;
        case 'data': checkpoint('attached to <<sum>>'); break;
        default: sum += toInteger(line);
        }
    }
}
