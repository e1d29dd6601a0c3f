#include <tads.h>
#include <clew.h>

class Cell: object  n = 0  held = nil  bump() { ++n; if (held == nil) held = new Vector(); held.append(n); };
plain: Cell;
transient passing: Cell;
diary: NoRollback, Cell;
trophies: Persistent, Cell;

show() { "<<[plain, passing, diary, trophies].mapAll({each: '<<each.n>>/<<each.held ? each.held.length() : 0>>'}).join(' ')>>\n"; }

main(args)
{
    for (;;)
    {
        show();
        "&gt;";
        switch (inputLine())
        {
        case 'bump': [plain, passing, diary, trophies].forEach({each: each.bump()}); break;
        case 'mark': savepoint(); break;
        case 'undo': undo(); break;
        case 'save': saveGame('game.t3v'); break;
        case 'restore': restoreGame('game.t3v'); break;
        case 'restart': throw new RestartSignal();
        case 'back': rollBack(); break;
        case 'slot': saveSlot('one'); break;
        case 'load': loadSlot('one'); break;
        case 'look': break;
        default: return;
        }
    }
}
