#charset "us-ascii"

// The story as a whole: how it starts, and what happens in each turn.

#include "world.h"

// The base of the library's classes. It gives their methods short names for the action under way.
class Entity: object
    player = (story.protagonist)
    here = (player.outerRoom)
    action = (world.currentAction)
    actor = (action ? action.doer : player)
    noun = (action ? action.firstThing : nil)
    second = (action ? action.secondThing : nil)
;

// Every story defines one of these, named `story`.
class Story: Entity
    title = 'Untitled'
    byline = nil
    intro = nil

    // Makes every build of the story the same story, with the same saves. It must be a constant.
    ifid = nil

    aboutText = nil
    protagonist = you
    startsIn = nil

    // Runs after the intro and before the first room is described.
    begin() { }

    // These run for every action and turn, as a room's do for those inside it.
    beforeAction() { }
    afterAction() { }
    eachTurn() { }

    showTitle()
    {
        "<p><b><<title>></b>\n";
        if (byline != nil)
            tell(&bylineMsg, 'by {1}\n', byline);
        tell(&firstHelpMsg, 'Type HELP if you are new to this.<p>');
    }

    showStatus()
    {
        local ways = openExits().mapAll({way: way.shortName.toUpper()});
        statusMode(StatModeStatus);
        tadsSay(player.hasLight ? here.name : phrase(&darkNameMsg, 'Darkness'));
        if (ways != [])
            tadsSay(phrase(&statusExitsMsg, '\ \ \ Exits: {1}', ways.join(' ')));
        statusMode(StatModeNormal);
        statusRight(world.maxScore > 0
            ? phrase(&statusScoreMsg, 'Score {1}, turn {2}', world.score, world.turnCount)
            : phrase(&statusTurnMsg, 'Turn {1}', world.turnCount));
    }
;

// The build makes the story's bibliographic record from these.
export story 'World.story';
export ifid 'World.ifid';
export title 'World.title';
export byline 'World.byline';

// The library's own state. Stories read it, and leave the changing to the library.
world: Entity, PreinitObject
    turnCount = 0
    score = 0
    maxScore = 0
    reachedEnding = nil
    currentAction = nil

    // True while exits are being tried, when nobody will read a room's description.
    isProbing = nil

    execute()
    {
        if (player.location == nil)
            player.location = story.startsIn ?? instancesOf(Room).car();
        if (player.location == nil)
            throw new Exception('The story needs a Room for the player to start in.');
        rebuild();
        _clewInitialLocations = new LookupTable(256, 256);
        foreach (local thing in instancesOf(Thing))
            _clewInitialLocations[thing] = thing.location;
    }

    // Play never changes this, so after an update it has the locations in the new source.
    _clewInitialLocations = nil

    // Works out everything that follows from `location`, `foundIn`, the exits and the names.
    rebuild()
    {
        local things = instancesOf(Thing);
        foreach (local thing in things)
        {
            thing.forget(&contents);
            thing.forget(&sharedContents);
            thing.forget(&speeches);
        }
        foreach (local thing in things)
        {
            thing.learnWords();
            if (thing.location != nil)
                thing.location.contents += thing;
            foreach (local place in thing.foundIn)
                place.sharedContents += thing;
        }
        local lines = instancesOf(Speech);
        foreach (local line in lines)
            line.speeches = [];
        foreach (local line in lines)
            line.location.speeches += line;
        drawMap(instancesOf(Room));
        lexicon.learnVerbs();
        maxScore = 0;
        foreach (local achievement in instancesOf(Achievement))
            maxScore += achievement.points;
    }

    // Lets the rest of the world move, after the player has.
    endTurn()
    {
        timeline.noteTurn();
        ++turnCount;
        if (reachedEnding != nil)
            return;
        "<p>";
        advanceThreads();
        foreach (local each in witnesses(player))
        {
            "<p>";
            if (reachedEnding == nil)
                untilRefused({: each.eachTurn()});
        }
        noticeLight();
        announceScore();
    }
;

// Those who are told of what someone does: the story, the room and everything in it.
witnesses(someone)
{
    local room = someone.outerRoom;
    return room == nil ? [story] : [story, room] + room.everythingInside(nil);
}

// In the order of the source. This visits every object, so no ordinary turn calls it.
instancesOf(kind)
{
    local found = new Vector(64);
    for (local each = firstObj(kind); each != nil; each = nextObj(each, kind))
        found.append(each);
    return found.sort(SortAsc, {a, b: (a.sourceTextOrder ?? 0) - (b.sourceTextOrder ?? 0)})
        .toList();
}

main(args)
{
    t3SetSay(displayText);
    narration.reset();
    story.intro;
    story.showTitle();
    _clewOpening._clewBeginGame();
    lookAround();
    try
    {
        for (;;)
        {
            if (world.reachedEnding != nil)
                world.reachedEnding.conclude();
            parser.runLine(readLine());
        }
    }
    catch (QuitSignal signal)
    {
        "\n";
    }
}

class QuitSignal: Exception
;

// ---- Timed events

// Calls `event` at the end of the turn that is `count` turns after this one. Returns its thread.
afterTurns(count, event)
{
    local thread = spawnThread(_clewCreateTimerFunction(count, event));
    thread._clewTimerEvent = event;
    return thread;
}

_clewCreateTimerFunction(count, event)
{
    return function()
    {
        if (count > 0)
            sleepTurns(count);
        "<p>";
        untilRefused(event);
    };
}

// Calls `event` at the end of this turn and of every `count`th one, until its thread is cancelled.
everyTurns(count, event)
{
    local thread = spawnThread(function()
    {
        for (;;)
        {
            "<p>";
            untilRefused(event);
            sleepTurns(count);
        }
    });
    thread._clewIsPeriodic = true;
    return thread;
}
