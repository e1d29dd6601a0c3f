// Slack Water: the opening, the passing of the afternoon, the score and the endings.

#include <world.h>

story: Story 'Slack Water' 'the Clew project'
    "The telegram said LIGHT OUT SEND ANYONE, and the Lighthouse Board, having thought it over, sent
    you.
    <p>Last night's gale has gone off east to bother Norway. The boatman who rowed you over to
    Gannet Holm is taking the keeper back with him, under a blanket, with a broken leg. As the boat
    pulls away the old man rears up on one elbow.
    <p><q>The mail packet comes through the sound at dark,</q> he shouts. <q>Sixty aboard! Use my
    camera!</q>
    <p>You suppose it is the laudanum."

    ifid = 'DA3D45C8-7C87-4696-BAF3-CCCDCAD9E884'
    startsIn = jetty

    aboutText = "A story of about half an hour. Nothing that you do can make it unwinnable without
        your knowing, and you should not be afraid of dying: UNDO is part of the plot. HINT gives
        one
        nudge at a time."

    begin()
    {
        developOldPlates();
        ansa.startErrand({: ansa.gatherWood() });
        spawnThread(function()
        {
            sleepTurns(110);
            "<p>The light has turned the colour of weak tea. The afternoon is getting on.";
            sleepTurns(110);
            "<p>The sun is on the edge of the sea. Far to the south there is a smudge of smoke.";
            sleepTurns(100);
            "<p>Dusk. Across the water you can hear a steam whistle, asking the way.";
            sleepTurns(30);
            tooLate.reach();
        });
    }
;

modify you
    desc = "A junior clerk in town shoes. You were born with a caul, which your grandmother said
        meant
        that you could never stay drowned. It has not come up much in the Accounts Department."
;

Thing 'telegram' 'message paper' @you
    "LIGHT OUT SEND ANYONE. Underneath, the Secretary has pencilled: <i>A light wants four things,
    viz. a lens, oil, a flame, and to go round. Do not claim for lunch.</i>"
;

Clothing 'town shoes' 'shoe' @you "They were very good shoes this morning."
    isWorn = true
;

sea: Distant 'sea' 'water waves sound ocean tide swell' [jetty, shingle, gully, headland,
    cliffSteps, gallery, sands, deck]
    "Grey, and still heaving a little, like someone who has been crying."
    instead(Swim) = "The Board does not pay you enough."
    instead(Enter) { redirect(Swim, self); }
    instead(Drink) = "You have heard that it leads to madness."
    instead(Listen) = "It is getting its breath back."
;

sky: Distant 'sky' 'sun clouds cloud gannets birds gulls smoke' [jetty, shingle, yard, garden,
    chapel, gully, headland, cliffSteps, gallery, sands, deck]
    "Rinsed and empty, apart from the gannets."
;

Distant 'lighthouse' 'tower' [jetty, shingle, yard, gully, sands, deck]
    "A white tower on the headland at the north end of the island, with a dead eye."
;

Scenery 'ground' 'floor' [jetty, shingle, boathouse, yard, kitchen, loft, studio, garden, chapel,
    gully, headland, cliffSteps, cave, weightRoom, stair, watchRoom, lanternRoom, gallery, deck]
    "It is holding up."
    insteadWith(PutOn) { redirect(Drop, noun); }
    instead(Enter) = "If you sat down now you would not get up."
;

foundCamera: Achievement +5 'finding the camera';
mendedBridge: Achievement +10 'reminding the bridge';
savedMatch: Achievement +10 'striking one match twice';
openedSafe: Achievement +20 'remembering what never happened';
mendedLens: Achievement +10 'reminding the lens';
raisedOil: Achievement +20 'getting the oil upstairs without carrying it';
turnedLight: Achievement +10 'finding a use for Ansa';
litLight: Achievement +15 'showing the light';

packetSaved: Ending 'The packet comes through'
    "The beam swings out over the sound, and goes by, and comes again. You count under your breath.
    Ten seconds: Gannet Holm, and no other light in the world.
    <p>Out in the dusk a string of yellow portholes hesitates, and then bends away from the sands.
    Sixty people are complaining about the soup. None of them will ever hear of you.
    <p>Later Ansa climbs up with two mugs, and you take her picture against the turning glass, with
    the cap left on, as she insists. It is the only one of the day that you will have to remember by
    yourself."
;

wrongLight: Ending 'You have shown the wrong light'
    "The packet's master sees a steady white light, and knows it at once for the harbour at
    Inverlair. He rings for full ahead. You hear her take the sands from the top of the tower."
;

tooLate: Ending 'Night has fallen'
    "The dark comes down, with no light in it. The whistle sounds twice more, nearer each time, and
    then there is a long noise like a drawer being forced."
;

drowned: Ending 'You have drowned'
    "It is colder than you expected, and then it is not. The last thing in your head is that number,
    and your grandmother saying that you could never <i>stay</i> drowned."
;

fallen: Ending 'You have come down the quick way'
    "There is time to admire the whitewash."
;
