// The headland, the oil store and the lighthouse.

#include <world.h>

headland: Room 'Headland'
    "Bare turf, with the sea on three sides. The lighthouse goes up and up to the north, where its
    door has blown in. Steps lead down the cliff to the east, and the footbridge is south."
    south = gully
    north = weightRoom
    in { return weightRoom; }
    east = cliffSteps
    down { return cliffSteps; }
;

+ Fixture 'lighthouse' 'tower door' "A hundred and twelve steps, according to the Board's
    inventory."
    instead(Enter) { redirect(North); }
    instead(Climb) { redirect(North); }
;

+ Fixture 'steps' 'cliff' "They go down to the east." instead(Climb) { redirect(East); };

cliffSteps: Room 'Cliff Steps'
    "The steps end at a ledge, where the tender lands stores in calm weather. A cave mouth opens to
    the north, with OIL painted over it. The headland is up to the west."
    up { return headland; }
    north = cave
    in { return cave; }
    down = "The next step down is the sea."
;

+ Fixture 'cave' 'mouth' "It is very dark in there." instead(Enter) { redirect(North); };
+ Fixture 'steps' 'cliff' "Slimy." instead(Climb) { redirect(Up); };

cave: Room 'Oil Store'
    "A dry cave, kept well away from anything that might catch. The hoist that used to take the
    casks up to the tower went over the cliff in the night. Daylight is to the south."
    isDark = true
    out { return cliffSteps; }
    darkMsg = 'It is black as a boot, and smells of oil. The way out is south.'
    instead(Smell) = "Colza oil."
;

+ Scenery 'hoist' 'bolts' "Four bolts, bent seaward." instead(Repair) = "Most of it is in the sea.";

+ cask: Thing 'cask of oil' 'barrel colza keg bung oil'
    "Eighteen gallons of best colza. You can just about roll it on the flat, or tip it into
    something."
    firstSight = "One cask of oil is left."

    instead(Take)
    {
        if (location != hamper)
            refuse('It weighs more than you do. You could roll it into something, but it will never
                go up a step by any effort of yours.');
        moveTo(here);
        "You tip the hamper over, and the cask rolls out.";
    }

    before(PutIn)
    {
        if (second == greatLamp)
            redirect(Fill, greatLamp);
        else if (second == lantern)
            "The lantern has plenty.";
        else if (second != hamper)
            "It would not fit.";
        else if (location == hamper)
            "It is there already.";
        else
        {
            if (hamper.isIn(player))
                doFirst('putting down the hamper', Drop, hamper);
            moveTo(hamper);
            "You lay the hamper on its side, roll the cask in, and heave the two upright together.";
        }
        finish();
    }

    instead(Push) = "It rolls as far as the first step, and no farther."
    instead(Pull) { insteadPush(); }
    instead(Open) = "Best leave the bung in until there is a lamp to FILL."
    instead(Empty)
    {
        if (player.canSee(greatLamp))
            redirect(Fill, greatLamp);
        else
            redirect(Open, self);
    }
    instead(Drink) = "You are not that far gone."
    instead(Burn) = "It would be seen for miles, but only once."
    insteadWith(Fill)
    {
        if (noun == greatLamp)
            redirect(Fill, noun);
        else
            "The oil is for the great lamp, and it needs gallons.";
    }
;

modify Push
    patterns = inherited + '| roll [noun] | roll [noun] [direction]'
;

modify PutIn
    patterns = inherited + '| roll/push/tip/load [noun] in/into [second]'
;

weightRoom: Room 'Foot of the Tower'
    "A round, echoing room. A chain comes down the middle of the tower to a winch, which turns the
    lens far overhead. The stair starts up around the wall, and the door is south."
    up = lowerStair
    out { return headland; }
;

+ winch: Fixture 'winch' 'handle crank chain clockwork pawl'
    "The clockwork is smashed, but there is a handle. The lens will go round for just as long as
    somebody stands here turning it.<<if isManned>> Ansa is doing so.<<end>>"
    isManned = nil

    instead(Turn)
    {
        if (isManned)
            refuse('<q>Get on upstairs,</q> says Ansa.');
        "You turn the handle, and something rumbles round overhead. You stop, and so does it. You
        cannot be down here and up there as well.";
    }

    instead(Push) { redirect(Turn, self); }
    instead(Pull) { redirect(Turn, self); }
    instead(Use) { redirect(Turn, self); }
    instead(Repair) = "There are cogs in the wall. You will need a pair of arms instead."
;

lowerStair: Passage 'lower stair' 'steps staircase flight' [weightRoom, stair]
    "It goes round and round.";
upperStair: Passage 'upper stair' 'steps staircase flight' [stair, watchRoom] "More of the same.";

stair: Room 'Halfway Up'
    "Fifty-six steps below, and fifty-six above. Someone has scratched a remark on the wall."
    up = upperStair
;

+ Fixture 'remark' 'wall scratch writing graffiti' "THERE MUST BE AN EASIER WAY TO GET THE OIL UP.";

watchRoom: Room 'Watch Room'
    "The keeper's office, shaped like a slice of cake. The stair goes down, and an iron ladder up to
    the lantern room."
    up = ironLadder
;

+ Fixture 'notice' 'regulations board'
    "GANNET HOLM shows ONE FLASH every ten seconds. On no account is the lamp to be lit while the
    lens is still, lest it be taken for the fixed light at Inverlair."
    presence = "A notice from the Board hangs over a ship's safe."
;

+ safe: Fixture, Box 'ship\'s safe' 'dial combination lock strongbox halcyon'
    "Green iron, lettered HALCYON, with a dial. You could DIAL a number of four figures."
    isLocked = true

    before(Open)
    {
        if (!isLocked)
            return;
        if (!caul.remembersNumber)
            refuse('It is locked, and you do not know the number.');
        unlock();
    }

    instead(Unlock) { redirect(Open, self); }
    instead(Turn) { redirect(Open, self); }
    instead(Lock) = "It was trouble enough to open."
    instead(Attack) = "It has been through a shipwreck."
    instead(Listen) = "You hear the blood in your ear. It is harder than it is in novels."

    unlock()
    {
        isLocked = nil;
        openedSafe.award();
        "You dial 4417, which you read in a place where you have never been. The bolts slide back.
        ";
    }
;

++ OldPlate 'wrapped plate' 'glass picture photograph flannel'
    "Inside its flannel, the plate shows the great lens on the day that it was installed."
    subject = lens
;

defineVerb(Dial, 'dial/enter/type [number] | set/turn/spin the? dial/safe/combination to [number]')
    verify()
    {
        if (!player.canSee(safe))
            refuse('There is no dial here.');
        if (!safe.isLocked)
            refuse('The safe is unlocked already.');
        if (action.typedNumber != 4417)
            refuse('Nothing happens. That leaves a good many to try.');
    }

    perform()
    {
        safe.unlock();
        redirect(Open, safe);
    }
;

ironLadder: Passage 'iron ladder' [watchRoom, lanternRoom] "Nine rungs.";

lanternRoom: Room 'Lantern Room'
    "A cage of glass and wind. In the middle stands the great lamp,
    <<if lens.isBroken>>and all round it, ankle deep, lies what used to be the lens<<else>>inside a
    lens like a glass beehive<<if winch.isManned>>, which is slowly turning<<end>><<end>>. A ladder
    goes down, and the gallery is outside to the east."
    east = gallery
    out { return gallery; }

    eachTurn() { greatLamp.checkLight(); }
;

+ lens: Fixture 'lens' 'glass prisms shards beehive great pieces'
    "<<isBroken ? 'A thousand and eight prisms, now about forty thousand.'
        : 'A thousand and eight prisms, each with a small upside-down sea in it.'>>"
    isBroken = nil
    instead(Repair) = "<<isBroken ? 'Not with glue. The keeper must have taken its picture, surely.' : 'It is perfect.'>>"
    instead(Turn) = "It is turned from the winch at the foot of the tower."
    instead(Push) { insteadTurn(); }
    instead(Take) = "<<isBroken ? 'You would only cut yourself.' : 'It weighs three tons.'>>"

    describeReminding(wasAt, wasSeen)
    {
        if (mendedLens.isAwarded)
            inherited(wasAt, wasSeen);
        else if (wasSeen)
            "The floor rises in a glittering swarm, with a sound like every wineglass in the world
            being unbroken, and the lens is there.";
        else
            "From the top of the tower comes a sound like every wineglass in the world being
            unbroken.";
        if (!mendedLens.isAwarded)
            ansa.startErrand({: ansa.stroll(gully) });
        mendedLens.award();
    }
;

+ greatLamp: Fixture 'great lamp' 'burner wicks reservoir light'
    "Four wicks, one inside another, over a brass reservoir.
    <<isLit ? 'It is too bright to look at.' : hasOil ? 'It is full of oil.'
        : 'The gale has drunk every drop of the oil.'>>"
    hasOil = nil
    turnsShownFixed = 0

    instead(Fill)
    {
        if (hasOil)
            refuse('It is full.');
        if (second == lantern)
            refuse('The lantern holds an eggcupful. This wants gallons.');
        if (!cask.isIn(here))
            refuse('There is no oil up here.');
        hasOil = true;
        "You knock out the bung and tilt the cask, and the reservoir gulps it down.";
    }

    instead(Burn)
    {
        if (isLit)
            refuse('It is lit already.');
        if (!hasOil)
            refuse('The wicks are dry. It needs oil.');
        if (lens.isBroken)
            refuse('Without the lens it would not be seen from the jetty.');
        lastMatch.strike();
        isLit = true;
        "You touch the match to the wicks, one inside another, and the room fills up with gold.";
        if (winch.isManned)
            return;
        " But the beam stands still, pointing out to sea like a fixed light. That is not this
        lighthouse's signal, and someone may be looking.";
        turnsShownFixed = 0;
        spawnThread({: burnUnattended() });
    }

    instead(SwitchOn) { redirect(Burn, self); }

    instead(SwitchOff)
    {
        if (!isLit)
            refuse('It is not lit.');
        isLit = nil;
        "You turn down the wicks until they drown.";
    }

    instead(Open) = "There is a filler cap, and it is off. You can FILL the lamp, or LIGHT it."
    instead(Repair) = "It is the one thing up here that is not broken."
    before(Photograph) { refuse('The brass throws back too much light for the plate.'); }

    burnUnattended()
    {
        while (isLit && !winch.isManned)
        {
            if (++turnsShownFixed == 5)
                "<p>Out on the sound, a ship has seen the fixed light and is altering course.";
            if (turnsShownFixed == 10)
                wrongLight.reach();
            sleepTurns(1);
        }
        checkLight();
    }

    checkLight()
    {
        if (!isLit || !winch.isManned)
            return;
        litLight.award();
        packetSaved.reach();
    }
;

gallery: Room 'Gallery'
    "An iron shelf round the top of the tower, with a rail at the height of your knees. The whole
    island lies below like a dropped glove, and beyond it the sands, with the wreck on them. The
    lantern room is west."
    in { return lanternRoom; }
    down = "There is a stair for that, inside."

    instead(Jump)
    {
        "You step over the rail.";
        fallen.reach();
    }
;

+ Scenery 'rail' 'railing shelf' "It was put there to satisfy a regulation."
    instead(Jump) { gallery.insteadJump(); }
    instead(Climb) = "It would not take much climbing, and you would not do it twice."
;
+ Distant 'island' 'wreck sands' "From here it all looks quite manageable.";
