#include <tads.h>
#include <clew.h>

property shine, friend;

class Wood: object  burns = 'yes';
class Iron: object  burns = 'no';
chest: Wood  gold = 1  items = [1, 2]  bag = static new Vector()  describe() { return 'chest'; }  note = "A note. ";

flag(value) { return value == true ? 'true' : value == nil ? 'nil' : 'other'; }

main(args)
{
    "empty: <<flag(chest.restoreState())>> <<flag(chest.discardState())>> <<chest.snapshotCount()>>
    <<chest.changedProps().length()>> <<flag(chest.savedValue(&gold))>>\n";

    chest.saveState();
    chest.setSuperclassList([Iron]);
    chest.gold = 2;
    chest.items = [1] + 2;
    chest.extra = nil;
    chest.setMethod(&describe, {: 'box'});
    chest.bag.append(1);
    "changed: <<chest.changedProps().length()>> <<flag(chest.changedProps().indexOf(&items) == nil)>>
    <<chest.burns>> <<chest.describe()>> <<flag(chest.savedValue(&burns))>>\n";
    "own stacks: <<chest.createClone().snapshotCount()>> <<chest.createInstance().snapshotCount()>>\n";
    "restored: <<flag(chest.restoreState())>> <<chest.burns>> <<chest.describe()>> <<chest.gold>>
    <<flag(chest.propDefined(&extra))>> <<chest.bag.length()>> <<flag(chest.ofKind(Iron))>> <<chest.note>>\n";

    Wood.saveState();
    Wood.burns = 'wet';
    Wood.shine = 3;
    "class: <<chest.burns>> <<chest.shine>> <<chest.snapshotCount()>> ";
    Wood.restoreState();
    "<<chest.burns>> <<flag(chest.shine)>>\n";

    for (local gold in 1..3) { chest.gold = gold; chest.saveState(); }
    chest.gold = 9;
    chest.discardState();
    "discarded: <<chest.gold>> <<chest.savedValue(&gold)>> <<chest.snapshotCount()>>\n";

    local count = 0;
    forEachInstance(Wood, {each: ++count});
    t3RunGC();
    count = 0;
    forEachInstance(Wood, {each: ++count});
    "instances: <<count>>\n";

    savepoint();
    chest.restoreState();
    chest.restoreState();
    undo();
    "undone: <<chest.gold>> <<chest.snapshotCount()>>\n";

    chest.friend = new Wood();
    chest.friend.gold = 'held by a clone';
    chest.saveState();
    chest.friend = nil;
    t3RunGC();
    saveGame('game.t3v');
    restartGame();
    "restarted: <<chest.snapshotCount()>>\n";
    restoreGame('game.t3v');
    chest.restoreState();
    "loaded: <<chest.snapshotCount()>> <<chest.friend.gold>>\n";
}
