#charset "us-ascii"

// Prompts, and the verbs that move between them: UNDO, REDO, SAVE, RESTORE and RESTART.

#include "world.h"

// The machine keeps a checkpoint for every prompt. This counts them, so that UNDO can pass over
// those that took no turn. Being transient, it goes back with a rollback and outlasts a restart.
transient timeline: object
    promptCount = 0

    // The prompt at which this line was typed, and that of the last line to take a turn.
    linePrompt = 0
    turnPrompt = nil

    notePrompt() { ++promptCount; }
    beginLine() { linePrompt = promptCount; }
    noteTurn() { turnPrompt = linePrompt; }
;

// Asks for a line, with the prompt and the status line.
readLine()
{
    if (systemInfo(SysInfoBanners))
        world.asPlayer({: story.showStatus()});
    "<p><<phrase(&promptMsg, '&gt;')>>";
    local line = inputLine();
    narration.isAtBreak = true;
    if (line == nil)
        throw new QuitSignal();
    return line;
}

confirm(question)
{
    tell(&confirmMsg, '{1} (yes or no)', question);
    local words = splitWords(readLine());
    if (words.car() is in ('y', 'yes'))
        return true;
    if (words.car() not in ('n', 'no', nil))
    {
        // In the opening and in timed events, no command can take the place of an answer.
        if (world.action == nil)
            return confirm(question);
        throw new FreshLine(words);
    }
    tell(&declinedMsg, 'Carrying on.');
    return nil;
}

// For each UNDO that can be redone, the prompts that it went from and to.
undoneTurns: NoRollback
    jumps = []
;

defineVerb(Undo, 'undo')
    isSystem = true

    perform()
    {
        local from = timeline.promptCount, to = timeline.turnPrompt;
        if (to == from)
            refuse(&undoAloneMsg, 'Type UNDO on a line of its own.');
        if (to != nil && canRollback())
        {
            undoneTurns.jumps = undoneTurns.jumps.subset({jump: jump[2] >= from}) + [[from, to]];
            rollBack(from - to);
        }
        refuse(&noUndoMsg, 'There is nothing to undo.');
    }
;

defineVerb(Redo, 'redo')
    isSystem = true

    perform()
    {
        local jump = undoneTurns.jumps.lastValWhich({each: each[2] == timeline.promptCount});
        rollForward(jump == nil ? 1 : jump[1] - jump[2]);
        refuse(&noRedoMsg, 'There is nothing to redo.');
    }
;

defineVerb(Save, 'save game? | save as? [text]')
    isSystem = true

    perform()
    {
        local name = action.typedText;
        if (name == '')
        {
            local number = 1;
            while (slotInfo('game <<number>>') != nil)
                ++number;
            name = 'game <<number>>';
        }
        // A question makes a prompt, and a save made there would resume at the question.
        else if (slotInfo(name) != nil && !replaces(name))
            refuse(&slotExistsMsg, 'There is already a save called <q>{1}</q>. Type SAVE OVER {1} to
                replace it.', literally(name));
        try
        {
            if (timeline.turnPrompt == timeline.promptCount)
                retainAfterLoad();
            saveSlot(name, worldObserver.saveDescription);
            tell(&savedMsg, 'Saved as <q>{1}</q>.', literally(name));
        }
        catch (SlotError problem)
        {
            refuse(&saveFailedMsg, 'Not saved: {1}', literally(problem.getExceptionMessage()));
        }
    }

    replaces(name) { return action.verb == SaveOver; }
;

defineVerb(SaveOver, 'save over [text]')
    isSystem = true
    perform() { Save.perform(); }
;

defineVerb(Restore, 'restore/load game? | restore/load [text]')
    isSystem = true

    perform()
    {
        local names = listSlots(), typed = action.typedText;
        if (names == [])
            refuse(&noSavesMsg, 'There are no saved games.');
        local name = typed != '' ? slotNamed(typed, names) : names.length() == 1
            ? names[1] : askSlot(names);
        if (name == nil)
            refuse(&noSuchSaveMsg, 'There is no save called <q>{1}</q>. RESTORE lists them.',
                literally(typed));
        try
        {
            loadSlot(name);
        }
        catch (SlotError problem)
        {
            refuse(&restoreFailedMsg, 'Not restored: {1}',
                literally(problem.getExceptionMessage()));
        }
    }

    slotNamed(typed, names) { return names.valWhich({name: splitWords(name).join(' ') == typed}); }

    askSlot(names)
    {
        for (local number in 1 .. names.length())
        {
            local info = slotInfo(names[number]);
            tell(&slotLineMsg, '{1}. {2} ({3})\n', number, literally(names[number]),
                literally((info ? info['description'] : nil) ?? '?'));
        }
        local words = parser.askPlayer(phrase(&whichSaveMsg, 'Restore which one?'));
        local typed = words.join(' '), name = slotNamed(typed, names);
        local number = numberIn(typed) ?? 0;
        if (name == nil && (number < 1 || number > names.length()))
            throw new FreshLine(words);
        return name ?? names[number];
    }
;

defineVerb(Restart, 'restart game?')
    isSystem = true

    // It asks no question, because UNDO takes it back.
    perform()
    {
        timeline.noteTurn();
        tell(&restartingMsg, 'Starting again. UNDO returns to the game that you left.\b');
        throw new RestartSignal();
    }
;

worldObserver: StateObserver
    initPriority = -100
    saveDescription = (phrase(&saveDescriptionMsg, '{1}, turn {2}', world.here.name,
        world.turnCount))
;
