#include <world.h>

story: Story 'Teatime' 'A. N. Author'
    "Your aunt is coming at four, and she expects cake."
    startsIn = kitchen
;

kitchen: Room 'Kitchen'
    "A small, warm kitchen. The garden is to the north, and a hatch leads down."
;

+ dresser: Fixture, Supporter 'pine dresser' 'shelf' "It has been here longer than the house."
    presence = "A pine dresser fills one wall."
;

++ torch: Lamp 'torch' 'flashlight' "Rubber, and nearly waterproof.";

modify kitchen
    north = garden
    down = hatch
;

garden: Room 'Garden' "Beans, mostly. The kitchen is to the south.";

hatch: Door 'hatch' 'trapdoor' [kitchen, cellar] "Oak, with a small keyhole."
    isLocked = true
    unlockedBy = ironKey
;

ironKey: Key 'iron key';

cellar: Room 'Cellar' "Cool and dry, with steps going up."
    isDark = true
;

+ tin: Box 'cake tin' "It shows a castle in the rain.";

++ cake: Food 'seed cake' "Her favourite."
    instead(Eat) = "You would never hear the end of it."
    after(Take) { foundCake.award(); }
;

foundCake: Achievement +5 'finding the cake';

gardener: Person 'Mr Pell' 'gardener man' @garden "He is leaning on a hoe."
    pronoun = 'he'
;

+ Reply [ironKey, hatch, 'cellar cake']
    "<q>I lock it against the mice,</q> he says. <q>Whistle me a tune and the key's yours.</q>"
;

modify ironKey
    location = gardener
;

defineVerb(Whistle, 'whistle/hum | whistle/hum a? tune')
    verify()
    {
        if (!ironKey.isIn(gardener) || !actor.canSee(gardener))
            refuse('{You} {whistle} a few bars, to no purpose.');
    }

    perform() { ironKey.moveTo(actor); }
    report() { "Mr Pell winces, and hands over the key."; }
;

modify story
    begin()
    {
        afterTurns(12, {: "The church clock begins to strike four." });
        afterTurns(15, {: noCake.reach() });
    }
;

modify kitchen
    onArrival()
    {
        if (cake.isIn(player))
            teaIsServed.reach();
    }
;

teaIsServed: Ending 'Tea is served' "The doorbell rings just as you find a plate.";
noCake: Ending 'You are out of the will' "Your aunt looks at the bare table for a long time.";
