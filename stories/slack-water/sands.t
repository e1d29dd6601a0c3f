// The wreck, where the player learns something by dying and keeps it through UNDO.

#include <world.h>

// Being NoRollback, this is not taken back with the turn that drowned the player.
caul: NoRollback
    remembersNumber = nil
;

sands: Room 'The Sands'
    "A mile of ribbed sand, shining like a fish. This is where the packet will end up if there is no
    light; the last ship to do so lies just to the east. The beach is back to the west."
    east = deck
    up { return deck; }
;

+ Scenery 'sand' 'sands ground' "Firm enough, until the tide turns."
    instead(Dig) = "The hole fills with water, and then with sand."
;

+ Fixture 'wreck' 'ship schooner halcyon' "The schooner <i>Halcyon</i>, buried to the waist. You
    could climb aboard."
    instead(Enter) { redirect(East); }
    instead(Climb) { redirect(East); }
;

deck: Room 'Deck of the Halcyon'
    "She has been stripped of everything that would unscrew. The gale has shifted her, and the main
    hatch, which used to open on a dry hold, now opens on green water. The sands are west.
    <<if caul.remembersNumber>><p>You have never been down there. You remember it very clearly, all
    the same: the cold, the beam, and the number 4417.<<end>>"

    down()
    {
        if (caul.remembersNumber)
            refuse('Once was enough, even if it was not at all.');
        if (!hasWarned)
        {
            hasWarned = true;
            refuse('You put one foot in. The main beam is a long way under, and the hatch cover is
                propped on a splinter. You might get down there and read it, but you are fairly sure
                that you would not get back. (If you mean it, go DOWN again.)');
        }
        "You take a breath and pull yourself down the ladder, into the green. Here is the main beam,
        furred with weed, and here under your fingers are the figures, cut an inch deep:
        <b>4417</b>.
        <p>Overhead, quite gently, the hatch cover falls shut.";
        caul.remembersNumber = true;
        drowned.reach();
        return nil;
    }

    in { return down; }
    hasWarned = nil
    hasShivered = nil
    instead(Swim) { redirect(Down); }
;

+ Fixture 'main hatch' 'hold cover splinter green ladder'
    "The cover weighs as much as a piano, and is propped on a splinter. A ladder goes down into the
    water. Far below you can make out a beam with something cut in it."
    instead(Enter) { redirect(Down); }
    instead(Swim) { redirect(Down); }
    instead(Climb) { redirect(Down); }
    instead(Search) { redirect(Examine, self); }
    instead(Open) = "It is as open as it will ever be."
    instead(Close) = "You would never lift it again."
    instead(Repair) = "Nothing on the island would hold that weight."
    instead(Tie) { insteadRepair(); }
;

+ Distant 'main beam' 'number figures official'
    "<<caul.remembersNumber ? 'You cannot read it from here. It says 4417.'
        : 'There are figures on it, but the water will not keep still. You would have to go
        down.'>>"
    before(Photograph) { refuse('A good thought, but all that the plate would get is ripples.'); }
;

+ Scenery 'wreck' 'ship schooner halcyon deck' "She was a pretty thing.";

defineVerb(Prop, 'prop/wedge/jam up/open? [noun] | prop/wedge/jam up/open? [noun] with [second]')
    perform() { redirect(Repair, noun); }
;

defineVerb(HoldBreath, 'hold my/your? breath')
    report() { "Forty seconds, by your count. It is not a great deal."; }
;

modify Think
    report()
    {
        if (caul.remembersNumber && safe.isLocked)
            "4417. You cannot stop thinking it.";
        else
            "A lens, oil, a flame, and to go round.";
    }
;

// The player wakes from the drowning with a shiver.
StateObserver
    afterRollback()
    {
        if (caul.remembersNumber && world.here == deck && !deck.hasShivered)
        {
            deck.hasShivered = true;
            afterTurns(0, {: "You cough, and there is salt in it. Your clothes are perfectly dry, and
                you are thinking of the number 4417." });
        }
    }
;
