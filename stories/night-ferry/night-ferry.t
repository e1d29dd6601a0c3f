// The Night Ferry: a story of choices, with no parser. It uses clew.h alone.

#include <tads.h>
#include <clew.h>

// With no library to record an IFID, this marker anywhere in the image does.
identity: object
    ifid = 'UUID://125E1B1E-6F62-4CEB-B854-ED8C1A68414B//'
;

// Outlasts undo, restart and the process, so the ferryman knows a returning passenger.
ledger: Persistent
    endings = []
;

passenger: object
    fare = nil
    knowsHisName = nil
;

allEndings()
{
    return ['The far bank', 'The near bank', 'The oar'];
}

main(args)
{
    "<b>The Night Ferry</b>\n
    Type the number of a choice. Type /undo to think again, for as long as the river lets you.\b";
    try
    {
        do
        {
            landing();
            crossing();
            finish(farSide());
        }
        while (choose(['Come to the river again', 'Stop']) == 1);
    }
    catch (EndOfInput signal)
    {
    }
}

class EndOfInput: Exception
;

// chooseFrom() gives nil when the input has ended.
choose(labels)
{
    local choice = chooseFrom(labels);
    if (choice == nil)
        throw new EndOfInput();
    return choice;
}

landing()
{
    passenger.knowsHisName = nil;
    "You do not remember the road, but here is the end of it: a landing stage, a lamp, and a man in
    a flat boat. ";
    if (ledger.endings != [])
        "<q>You again,</q> he says. ";
    "<q>One thing for the fare, and it has to be something you'll miss.</q>\b";
    local fares = ['your wedding ring', 'your house key', 'the tune you hum when you wash up'];
    passenger.fare = fares[choose(fares.mapAll({fare: 'Give him ' + fare}))];

    // The player can look back at that choice, but not make another.
    fixRollback();
    "\bHe takes <<passenger.fare>> and drops it over the side. <q>You can look back all you
    like,</q>
    he says, <q>but paid is paid.</q>\b";
}

crossing()
{
    "The boat slides out. There is no sound but the oar.\b";
    local topics = ['Ask what is on the other side', 'Ask how long he has done this',
        'Keep silent'];
    for (;;)
    {
        local topic = topics[choose(topics)];
        topics -= topic;
        if (topic == 'Keep silent')
            break;
        if (topic == 'Ask what is on the other side')
            "\b<q>A landing stage. I've never been up the steps.</q>\b";
        else if (topic == 'Ask his name')
        {
            "\bHe misses a stroke. <q>Tom,</q> he says at last. <q>I think it was Tom.</q>\b";
            passenger.knowsHisName = true;
        }
        else
        {
            "\b<q>Since I asked the last one that. Nobody asks me anything else.</q>\b";
            topics = ['Ask his name'] + topics;
        }
    }

    // From here there is no going back at all.
    blockRollback();
    "\bIn the middle of the river the lamp behind you goes out, and with it everything that you
    might have said.\b";
}

farSide()
{
    "Steps come out of the dark. The ferryman holds the boat against them and waits.\b";
    local choices = ['Climb the steps', 'Dive for what you paid'];
    if (passenger.knowsHisName)
        choices += 'Say, <q>Go on, Tom. I\'ll row.</q>';
    local choice = choose(choices);
    if (choice == 1)
        "\bThere are eleven steps. By the ninth you have stopped missing <<passenger.fare>>, and at
        the top somebody has left a door ajar for you.";
    else if (choice == 2)
        "\bThe river is only as deep as a bath. You come up shouting, under a white ceiling, with
        <<passenger.fare>> quite safe, and a nurse drops a tray.";
    else
        "\bHe goes up two at a time, and does not look round. The oar is warm where he held it. Far
        off, someone has lit the lamp again, and is standing under it.";
    return allEndings()[choice];
}

finish(ending)
{
    ledger.endings = ledger.endings.appendUnique([ending]);
    "\b<b>*** <<ending>> ***</b>\b
    You have found <<ledger.endings.length()>> of the <<allEndings().length()>> endings:
    <<ledger.endings.join(', ')>>.\b";
}
