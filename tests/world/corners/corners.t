// What the world library allows and few stories do.

#include <world.h>

story: Story 'Corners'
    startsIn = hall

    begin()
    {
        if (confirm('Played before?'))
            refuse('Then you know.');
        "You will learn.";
    }
;

hall: Room 'Hall' "Bare." north = yard east = panel up = stairs;

+ Thing 'coin';
+ Container 'purse';
++ Thing 'coin';
+ Thing 'café menu';
+ Thing 'late <i>Herald</i>';

+ Fixture 'bell'
    instead(Pull)
    {
        "Ding.";
        afterTurns(0, {: refuse('Nobody comes.')});
        afterTurns(0, {: needOpen(panel)});
    }

    instead(Push)
    {
        "How hard?";
        "<<chooseFrom(['Gently', 'Hard'])>>. And say what?\n>";
        "You say <<literally(inputLine())>>.";
    }

    instead(Rub) { panel.isHidden = nil; "A panel shows."; }
    instead(Turn) { moon.saveState(); moon.moveTo(nil); "The moon sets."; }
    instead(Shake) { moon.restoreState(); "The moon is back."; }
;

+ Person 'Bob' pronoun = 'he' obeys(order) { return true; };
++ Thing 'hat';

panel: Door 'panel' [hall, den] isHidden = true;
stairs: Passage 'stairs' [hall, loft];
den: Room 'Den';
loft: Room 'Loft' isDark = true;
yard: Room 'Yard' "Mud.";

moon: Thing 'moon' [hall, yard] "Pale.";
Distant 'hill' [hall, yard];
Seat 'low wall' [hall, yard];
Person 'ghost' [yard, den];
