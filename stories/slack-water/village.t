// The south of the island: the landing, the keeper's cottage and the way to the headland.

#include <world.h>

jetty: Room 'Jetty'
    "A finger of wet stone, pointing back the way you came. A path climbs north to the keeper's
    cottage, and a beach of shingle curves away to the east."
    north = yard
    east = shingle
    south = "The boat is a speck by now."
    up { return yard; }
;

+ Distant 'boat' 'speck boatman keeper old man' "Going away, with the only person who knows what to
    do.";
+ Distant 'cottage' 'house' "Low and white, up the path to the north."
    instead(Enter) { redirect(North); }
;

shingle: Room 'Shingle'
    "The gale has thrown half a forest of driftwood up the beach. A tarred boathouse stands to the
    north, and the jetty is west. To the east the tide has drawn off the sands, and left a wreck
    standing on them."
    north = boathouse
    in { return boathouse; }
    east = sands
;

+ Fixture 'some driftwood' 'wood forest branches planks'
    "Bleached, sodden, and in no way a lighthouse."
    fixedMsg = 'It is too wet to burn and too rotten to build with, though Ansa will not be told.'
;

+ Distant 'wreck' 'ship schooner' "A schooner, out on the sands to the east.";
+ Fixture 'boathouse' 'shed tarred' "It is made of an older boat."
    instead(Enter) { redirect(North); }
;

boathouse: Room 'Boathouse'
    "Nets hang from the rafters, and there is a clean patch where a boat was kept until last night.
    The beach is to the south."
    out { return shingle; }
    instead(Smell) = "Tar, and the ghosts of herring."
;

+ Scenery 'nets' 'net rafters' "More hole than net, even for nets.";

+ hamper: Container 'wicker hamper' 'basket laundry'
    "A laundry hamper, big enough to sit in and almost no weight at all."
    firstSight = "A big wicker hamper stands in the corner."
    isEnterable = true

    before(Take)
    {
        if (cask.isIn(self))
            refuse('With the cask in it, it might as well be bolted down.');
    }

    before(Push) { refuseIfLoaded(); }
    before(Pull) { refuseIfLoaded(); }

    refuseIfLoaded()
    {
        if (cask.isIn(self))
            refuse('The wicker creaks, and the cask stays where it is.');
    }

    before(PutIn) { refuse('The hamper is too big to go anywhere but the floor.'); }
    before(PutOn) { beforePutIn(); }
    before(Give) { beforePutIn(); }

    before(Photograph)
    {
        if (isIn(player) && player.canSee(camera))
            doFirst('putting it down, to get it all in the picture', Drop, self);
    }

    after(RemindThing)
    {
        if (cask.isIn(lanternRoom))
            raisedOil.award();
    }
;

yard: Room 'Cottage Yard'
    "Slates lie about the yard like dropped cards. The cottage door is to the west, and a gap in the
    wall leads east to a garden. The path goes on north towards the lighthouse, and south to the
    jetty."
    west = kitchen
    in { return kitchen; }
    east = garden
    north = gully
;

+ Scenery 'slates' 'slate roof' "Most of the north side of the roof.";
+ Fixture 'cottage' 'house door' "Low, white and somewhat balder than yesterday. The door stands
    open."
    instead(Enter) { redirect(West); }
    instead(Open) = "It is open already."
    instead(Close) = "It has swollen, and will not shut until June."
;

kitchen: Room 'Kitchen'
    "The gale came down the chimney and put out the range. A ladder goes up to the loft, a door
    marked KEEP SHUT is to the north, and the yard is east."
    north = studioDoor
    up = ladder
    out { return yard; }
;

+ Fixture 'range' 'stove chimney fire oven' "Full of wet soot."
    instead(Burn) = "It would take a week to dry, and you have other things to light."
    instead(Open) = "Wet soot."
    instead(Search) = "Wet soot."
;

+ Fixture, Supporter 'kitchen table' "Scrubbed nearly through.";

++ lantern: Thing 'safety lantern' 'lamp gauze wick'
    "A miner's pattern, with the flame shut behind gauze where it can set fire to nothing.
    <<isLit ? 'It is burning steadily.' : 'It has oil in it, and wants only a match.'>>"

    instead(Burn)
    {
        if (isLit)
            refuse('It is lit already.');
        lastMatch.strike();
        isLit = true;
        "You strike the match and poke it through the little port. The wick takes, and the match
        curls up black.";
    }

    instead(SwitchOn) { redirect(Burn, self); }

    instead(SwitchOff)
    {
        if (!isLit)
            refuse('It is not lit.');
        isLit = nil;
        "You turn down the wick until the flame goes out.";
    }

    instead(Fill) = "It has all the oil that it needs."
    instead(Open) = "It is riveted shut, so that miners cannot light their pipes at it."
;

++ Food 'ship\'s biscuit' 'hardtack' "Stamped with a crown, and a date before you were born."
    after(Eat) = "It takes some time."
;

ladder: Passage 'ladder' [kitchen, loft] "Steep, and polished by stockinged feet.";

loft: Room 'Loft'
    "The keeper sleeps here, under what is now a fine view of the sky. A ladder leads down."
;

+ bed: Seat 'box bed' 'blankets blanket pillow mattress' "Soaked through."
    instead(LookUnder) = "A chamber pot, brimming with honest rain."
    instead(Enter) = "It squelches. You get up again."
;

+ Fixture, Supporter 'shelf' "The one dry spot in the room.";

++ matchbox: Box 'matchbox' 'box tin' "A tin one, which rattles less than you would like."
    instead(Shake) = "<<lastMatch.isIn(self) ? 'Tick.' : 'Silence.'>>"
;

+++ lastMatch: Thing
    words = 'matches matchstick'
    desc = "<<isBroken ? 'A crooked thread of charcoal.' : 'The last dry match on Gannet Holm.'>>"
    name = (isBroken ? 'spent match' : 'match')
    isBroken = nil
    hasPlate = (camera.subjects.indexOf(self) != nil)

    strike()
    {
        if (second != nil && second != self)
            refuse(second == lantern ? 'The lantern is made so that its flame can light nothing.'
                : '{The second} will not light anything.');
        if (!player.canSee(self) && !isIn(player))
            refuse('You have nothing to light it with.');
        if (isBroken)
            refuse('The match is spent. It was a good match once.');
        if (!hasPlate)
            refuse('You stop with the match against the box. It is the only one on the island, and
                you have two things to light. You would like some way of getting it back first.');
        needHeld(self);
        isBroken = true;
    }

    instead(Burn) = "It would be gone in a moment. Say what you want to LIGHT, and you will strike
        it then."
    instead(Attack) { redirect(Burn, self); }
    before(RemindThing) { if (isBroken) savedMatch.award(); }
;

++ Thing 'diary' 'book journal page pages entries keeper\'s'
    "Mostly weather. Three entries are not:
    <p><i>Cracked the teapot. Reminded it. It went back to the shelf where I took its picture, and
    took the tea along. Might be a use in that.</i>
    <p><i>Studio key left with Margit, as A. will borrow the hypo for her stockings.</i>
    <p><i>Put the plate of the lens in the safe I had off the</i> Halcyon. <i>Combination is her
    official number, cut on the main beam. No need to write it down, as I can always go and
    look.</i>"
    instead(Open) { redirect(Examine, self); }
    instead(Search) { redirect(Examine, self); }
;

studioDoor: Door 'studio door' 'sign keyhole' [kitchen, studio]
    "KEEP SHUT, it says, and under that, THIS MEANS ANSA."
    instead(Search) = "A red gloom, and the glint of brass."
    isLocked = true
    unlockedBy = studioKey
;

studio: Room 'Studio'
    "A lean-to with one red pane, smelling of vinegar. The walls are papered with pictures of the
    same teapot. The kitchen is south."
    out { return studioDoor; }
    instead(Smell) = "Vinegar, and thunder."
;

+ Scenery 'pictures' 'picture teapot walls' "Forty or fifty of them. He seems to have been a clumsy
    man.";
+ workbench: Fixture, Supporter 'workbench' 'bench' "Stained every colour of brown.";

++ OldPlate 'dusty plate' 'glass picture photograph footbridge'
    "The plate shows a footbridge on a summer's day, with every plank in place."
    subject = bridge
;

garden: Room 'Walled Garden'
    "Four walls, built with great labour to shelter nine cabbages. A goat is seeing to the
    survivors. The yard is west, and an arch leads north to what is left of a chapel."
    north = chapel
;

+ Fixture 'arch' 'archway' "It leads north." instead(Enter) { redirect(North); };

+ Scenery 'cabbages' 'cabbage survivors' "Six, now."
    instead(Take) = "The goat looks at you. You put it back."
    instead(Eat) { insteadTake(); }
;

+ goat: Person 'goat' 'nanny' "She has yellow eyes and no conscience."
    pronoun = 'she'
    presence = nil
    greeting = "She lets you finish."
    before(Photograph) { refuse('One of her is enough.'); }
    instead(Touch) = "It is like stroking a doormat with a temper."
    instead(Attack) = "You would lose."
;

++ Reply "The goat goes on chewing.";
++ GiveReply "She smells it, and returns to the cabbages.";

defineVerb(Milk, 'milk [noun]')
    report()
    {
        "<<noun == goat ? 'You have not been introduced.' : 'You are from the town, but not that much.'>>";
    }
;

chapel: Room 'Chapel'
    "It lost its roof long before last night. Among the nettles one headstone has been kept clear.
    The garden is south, and a sheep track runs west."
    west = gully
    instead(Think) = "You put in a word for the packet."
;

+ Scenery 'nettles' 'nettle' "Flourishing." instead(Touch) = "Ow.";

+ Fixture 'headstone' 'stone grave gravestone tomb margit'
    "MARGIT VANE. And below, in smaller letters: <i>I never took her picture. She asked me not
    to.</i>"
    instead(LookUnder) = "Certainly not. But there is the jar."
    instead(Search) { redirect(Search, jar); }
;

+ jar: Fixture, Container 'jam jar' 'thrift flowers pinks' "It holds a bunch of sea
    thrift.<<if studioKey.isHidden>> Something glints among the stalks.<<end>>"
    presence = "A jam jar of sea thrift stands at its foot."
    instead(Take) { redirect(Search, self); }
    instead(LookUnder) { redirect(Search, self); }
    instead(Empty) { redirect(Search, self); }
    instead(Smell) = "Honey, very faintly."

    instead(Search)
    {
        if (!studioKey.isHidden)
            refuse('You leave the flowers to Margit.');
        studioKey.isHidden = nil;
        studioKey.moveTo(player);
        "You lift the flowers, fish out a small brass key, and put them back as they were.";
    }
;

++ studioKey: Key 'brass key' 'small studio' "It has a label: STUDIO." isHidden = true;

gully: Room 'Edge of the Gully'
    "The sea has cut the island nearly in two here. The lighthouse is on the far side, to the north,
    <<bridge.isBroken ? 'and so is half of the footbridge' : 'across the footbridge'>>. The cottage
    lies south, and a sheep track goes east."

    north()
    {
        if (bridge.isBroken)
            refuse('The bridge ends after two planks. You do not propose to go on without it.');
        return headland;
    }

    down = "It is sixty feet, and the sea is using the bottom."
    instead(Jump) = "It is twenty feet across, and you were excused games."
;

+ Scenery 'gully' 'gap chasm' "Sixty feet deep, with the sea gargling in it."
    instead(Jump) { gully.insteadJump(); }
    instead(Enter) { redirect(North); }
    instead(Climb) { redirect(Down); }
;

bridge: Fixture 'footbridge' 'bridge planks plank ropes rope' [gully, headland]
    "<<isBroken ? 'Two planks on this side, three on that, and some rope waving between them.'
        : 'Every plank is in place, and warm from a sun that set years ago.'>>"
    isBroken = nil
    instead(Enter) { redirect(here == gully ? North : South); }
    instead(Climb) { insteadEnter(); }
    instead(Repair) = "<<isBroken ? 'It would take six men a week. If only it were as it used to be.' : 'It is as good as old.'>>"

    describeReminding(wasAt, wasSeen)
    {
        if (mendedBridge.isAwarded || !wasSeen)
            inherited(wasAt, wasSeen);
        else
            "For a moment nothing happens. Then planks come up out of the gully, one after another,
            dripping, like people returning to their seats, and the ropes take hands.";
        mendedBridge.award();
    }
;
