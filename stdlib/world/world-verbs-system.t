#charset "us-ascii"

// Verbs about the game, which take no turn. Those that move in time are in world-timeline.t.

#include "world.h"

defineVerb(Score, 'score/points | full score?')
    isSystem = true

    report()
    {
        showScore();
        foreach (local achievement in world.achievements)
            tell(&achievementMsg, '\n\t{1} for {2}\n', achievement.points, achievement.deed);
    }
;

defineVerb(Hints, 'hint/hints/clue')
    isSystem = true

    report()
    {
        local hint = instancesOf(Hint).valWhich({each: each.isRelevant});
        if (hint == nil)
            tell(&noHintMsg, 'There is no hint for this part of the story.');
        else
            hint.showNext();
    }
;

defineVerb(Help, 'help/instructions/commands/verbs')
    isSystem = true

    report()
    {
        tell(&helpMsg, 'Say what to do in a few words: LOOK, EXAMINE THE DOOR (or X DOOR), TAKE ALL,
            PUT THE KEY IN THE BOX, INVENTORY (I), WAIT (Z), AGAIN (G).
            <p>Move with NORTH (N), UP, IN and so on. EXITS lists the open ways, and GO TO takes you
            back to a place that you know.
            <p>With people, try TALK TO ANN, ASK ANN ABOUT THE KEY, GIVE or SHOW THE KEY TO ANN, and
            ANN, GO NORTH.
            <p>UNDO takes back a turn and REDO returns it. There are also SAVE and RESTORE (with a
            name if you like), RESTART, SCORE, HINT, ABOUT and QUIT.');
    }
;

defineVerb(Question, 'what/who/where/why/how/when [text] | what/who/where/why/how/when')
    isSystem = true
    report()
    {
        tell(&questionMsg,
            'I take commands better than questions. Try LOOK, EXAMINE ME, HINT or HELP.');
    }
;

defineVerb(About, 'about/credits/info/version')
    isSystem = true

    report()
    {
        story.showTitle();
        "<<story.aboutText>>";
    }
;

defineVerb(Verbose, 'verbose/brief/superbrief')
    isSystem = true
    report() { tell(&verboseMsg, 'Rooms are always described in full.'); }
;

defineVerb(Transcript, 'script/transcript on/off?')
    isSystem = true
    report()
    {
        tell(&transcriptMsg, 'Type /transcript and a file name to write out the game so far.');
    }
;

defineVerb(Quit, 'quit/q game? | exit game')
    isSystem = true

    perform()
    {
        if (world.reachedEnding != nil || confirm(phrase(&quitMsg, 'Leave the story?')))
            throw new QuitSignal();
    }
;
