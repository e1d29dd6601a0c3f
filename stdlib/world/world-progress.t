#charset "us-ascii"

// Score, hints and endings.

#include "world.h"

class Achievement: Entity
    points = 1

    // Completes "5 for ...".
    deed = ''

    isAwarded = nil

    // Counts only the first time.
    award()
    {
        if (isAwarded)
            return;
        isAwarded = true;
        world.score += points;
        world.achievements += self;
    }
;

modify world
    achievements = []
    announcedScore = 0
;

announceScore()
{
    if (world.score > world.announcedScore)
        tell(&scoreRisesMsg, '<p>[Your score goes up by {1}.]', world.score - world.announcedScore);
    world.announcedScore = world.score;
}

showScore()
{
    local turns = '<<world.turnCount>> <<world.turnCount == 1 ? 'turn' : 'turns'>>';
    if (world.maxScore == 0)
        tell(&turnsMsg, 'You have played {1}.', turns);
    else
        tell(&scoreMsg, 'You have scored {1} out of {2}, in {3}.', world.score, world.maxScore,
            turns);
}

// HINT gives one more clue each time, from the first hint in the source that is relevant.
class Hint: Entity
    question = ''
    clues = []
    isRelevant = true
    cluesShown = 0

    showNext()
    {
        cluesShown = min(cluesShown + 1, clues.length());
        "<i><<question>></i>\n";
        for (local number in 1 .. cluesShown)
            tell(&clueMsg, '({1}/{2}) {3}\n', number, clues.length(), clues[number]);
    }
;

class Ending: Entity
    title = 'The End'
    desc = nil

    // Whether the player has ever reached it, in any game.
    wasEverReached = (endingsReached.titles.indexOf(title) != nil)

    // The story ends when the current action or event has finished.
    reach()
    {
        if (world.reachedEnding != nil)
            return;
        world.reachedEnding = self;
        if (!wasEverReached)
            endingsReached.titles += title;
    }

    // Never returns: the player goes back, starts again or leaves.
    conclude()
    {
        "<p><<desc>><p><b>*** <<title>> ***</b><p>";
        showScore();
        local endings = instancesOf(Ending);
        if (endings.length() > 1)
        {
            tell(&endingsFoundMsg, 'You have found {1} of the {2} endings.',
                endings.countWhich({ending: ending.wasEverReached}), endings.length());
        }
        for (;;)
        {
            tell(&afterEndingMsg, '<p>You can UNDO, RESTORE, RESTART or QUIT.');
            parser.runLine(readLine());
        }
    }
;

endingsReached: Persistent
    titles = []
;
