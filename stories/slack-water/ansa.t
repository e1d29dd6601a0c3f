// The keeper's daughter, who has plans of her own and follows them on a story thread.

#include <world.h>

ansa: Person 'Ansa' 'girl woman daughter vane oilskin young' @yard
    "The keeper's daughter: twenty or so, in her father's oilskin, with forearms like a stoker's."
    pronoun = 'she'

    presence()
    {
        if (winch.isManned)
            "Ansa is turning the winch, and looks good for all night.";
        else if (!lens.isBroken && !hasAgreed && location == gully)
            "Ansa has forgotten her bonfire, and is staring up at the tower.";
        else if (!hasMet)
            "A young woman in an oilskin is striding about. This must be Ansa, the keeper's
            daughter.";
        else
            "Ansa is here<<if armful.isIn(self)>>, with an armful of driftwood<<end>>.";
    }

    greeting()
    {
        if (!hasMet)
            "<q>You're what they sent?</q> She looks at your shoes. <q>Well, I'm building a
            bonfire.</q>";
        else
            "<q>What?</q>";
        hasMet = true;
    }

    hasMet = nil
    hasAgreed = nil

    // She stands still for a few turns after being met or spoken to.
    patience = 0

    afterAction()
    {
        if (actor == player && (noun == self || second == self || action.verb == Choose))
        {
            patience = 3;
            hasMet = true;
        }
        else if (actor == player && action.verb == Go)
            patience = 2;
    }

    stroll(destination)
    {
        while (outerRoom != destination)
        {
            while (patience-- > 0 && player.canSee(self))
                sleepTurns(1);
            local route = findRoute(outerRoom, {room: room == destination}, {room: true});
            if (route != nil)
                go(route[1]);
            sleepTurns(2);
        }
    }

    gatherWood()
    {
        sleepTurns(4);
        for (;;)
        {
            stroll(shingle);
            armful.moveTo(self);
            narrate('Ansa loads herself with driftwood.');
            sleepTurns(2);
            stroll(gully);
            armful.moveTo(nil);
            bonfire.moveTo(gully);
            narrate('Ansa throws her load on the bonfire, and glares at it.');
            sleepTurns(3);
        }
    }

    narrate(text)
    {
        if (player.canSee(self))
            "<p><<text>>";
    }

    askForHelp()
    {
        patience = 3;
        if (hasAgreed)
            "<q>I said I would.</q>";
        else if (lens.isBroken)
            "<q>Turn the winch? With no lens? Show me there's a light to turn, and I'll leave my
            bonfire. Not before.</q>";
        else
        {
            "<q>You never got the safe open.</q> She looks up at the tower, where something is
            catching the sun, and then for the first time at your face. <q>Right. I'll wind. You see
            to the lamp.</q>";
            hasAgreed = true;
            armful.moveTo(nil);
            startErrand({: manWinch() });
        }
    }

    manWinch()
    {
        walkTo(weightRoom);
        winch.isManned = true;
        turnedLight.award();
        if (player.canSee(self))
            "<p>Ansa spits on her hands and leans on the winch.";
        else
            "<p>A slow rumble starts up in the tower. Ansa has reached the winch.";
    }

    obeys(order)
    {
        patience = 3;
        if (order.verb == Follow && !winch.isSeen)
            "<q>Where to? You've only just got here.</q>";
        else if (order.firstThing == winch || order.verb is in (Follow, Assist))
            askForHelp();
        else if (order.firstThing == cask)
            "<q>It took Father and me and a hoist.</q>";
        else
            "<q>You're not my keeper,</q> she says. <q>You're hardly anybody's.</q>";
        return nil;
    }

    before(Photograph)
    {
        refuse('She puts her hand over the lens. <q>Not people. He did the cat, and it had the same
            Tuesday for six years.</q>');
    }

    instead(Kiss) = "<q>Light first,</q> she says, which is not quite no."
    instead(Attack) = "She would fold you up and post you home."
;

+ Choice 'Ask what is wrong with the light'
    "<q>Lens is smashed, oil's blown out of the lamp, clockwork's gone, and you can't get to any of
    it because the bridge is down. Otherwise it's grand.</q>"
    isAvailable = (bridge.isBroken)
;

+ Choice 'Ask about her father\'s camera'
    "<q>He had it off a Finn. It's in the studio, and the studio's locked.</q> She kicks a stone.
    <q>Things remember how they were, he says. They only want reminding.</q>"
;

++ Choice 'Ask where the key is' "<q>He says he left it with Mother. Mother's been dead nine
    years.</q>"
    isAvailable = (studioKey.isHidden)
;

++ Choice 'Say that this is nonsense' "<q>It is,</q> she agrees. <q>We've had the one teapot since
    I was born.</q>";

+ Choice 'Ask whether the bonfire will work'
    "<q>No. It's wet through, and they'd not see it from this side anyway.</q> She wipes her nose.
    <q>My brother's on that packet. I've to do something.</q>"
;

+ Choice 'Ask about the safe' "<<safeReply.answer>>" isAvailable = (safe.isSeen && safe.isLocked);

+ Choice 'Ask her to turn the winch' "<<ansa.askForHelp()>>"
    isAvailable = (winch.isSeen && !ansa.hasAgreed)
    isRepeatable = true
    endsConversation = true
;

+ Choice 'Let her get on' "She nods." isRepeatable = true endsConversation = true;

+ Reply [winch, 'help turn turning wind winding'] "<<ansa.askForHelp()>>";

+ Reply [lens]
    "<<if lens.isBroken>><q>He took its picture the day it came. That'll be in the
    safe.</q><<else>><<ansa.askForHelp()>><<end>>"
;

+ safeReply: Reply [safe, 'number wreck beam hold hatch']
    "<q>The number's on the <i>Halcyon</i>'s main beam, and since last night that's two fathoms
    under. Whoever went down to read it would know it for the rest of their life. About a
    minute.</q>"
;

+ Reply [camera, 'plate plates photograph remind teapot']
    "<q>Take a thing's picture, and you can remind it after. Back it goes, how it was and where it
    was, with whatever's in it.</q>"
;

+ Reply [studioKey, studioDoor] "<q>He left the key with Mother, he says. Try the chapel.</q>";
+ Reply [bridge, 'gully'] "<q><<bridge.isBroken ? 'He has a picture of it somewhere. He has a picture of everything.' : 'That was the summer I had measles.'>></q>";
+ Reply [cask, hamper, 'hoist cave'] "<q>Oil's in the cave below the headland. Nobody could carry
    it up. It'd have to want to be there.</q>";
+ Reply [lastMatch, matchbox, lantern, 'flame'] "<q>If there's a dry match it's by his bed. I'd not
    waste it on my bonfire, and don't you waste it either.</q>";
+ Reply 'father keeper dad leg' "<q>He was up the tower when the glass came in. He took the stairs
    all at once.</q>";
+ Reply 'mother margit chapel grave headstone' "<q>She said once was enough for anybody, if they
    paid attention.</q>";
+ Reply 'packet ship mail brother boat' "<q>She comes through at dark. My brother's the mate.</q>";
+ Reply [bonfire, 'fire wood driftwood'] "<q>It's something to do.</q>";
+ Reply [greatLamp, 'lighthouse tower'] "<q>Lens, oil, flame, and someone on the winch. That's all
    a lighthouse is.</q>";
+ Reply [goat] "<q>That's the Commissioner.</q>";
+ Reply [ansa, 'herself'] "<q>Busy.</q>";
+ Reply [you, 'me myself caul drowning drowned undo'] "<q>A caul? Sailors pay five pounds for
    those. They say you get to think better of it.</q>";
+ Reply 'gale storm weather cat' "<q>I'd sooner not go over it.</q>";
+ Reply "<q>Will that get the light lit? Then ask me tomorrow.</q>";
+ GiveReply "<q>Keep it. I've my hands full.</q>";

armful: Thing 'armful of driftwood' 'wood load' "Dripping.";

bonfire: Fixture 'bonfire' 'heap pile fire driftwood wood' "A monument to doing something."
    presence = "A heap of wet driftwood has been built at the edge."
    instead(Burn) = "You might as well try to light the sea."
;

defineVerb(Follow, 'follow [noun] | come with? [noun]')
    needsTouch = nil
    report()
    {
        "<<noun == ansa ? 'She is right here. When she goes, you will see which way.' : 'That leads nowhere.'>>";
    }
;

// So that she can be ordered to the winch from anywhere, where it is out of scope.
defineVerb(Assist, 'help/assist [text] | come | turn/wind/work/man/crank the? winch/handle/crank')
    perform()
    {
        if (action.typedWords != [])
            refuse('The best help would be a lighthouse.');
        if (!player.canSee(winch))
            refuse('The winch is at the foot of the tower.');
        redirect(Turn, winch);
    }
;
