#charset "us-ascii"

// From a typed line to commands: orders, AGAIN, OOPS, pronouns, and saying what is wrong.

#include "world.h"

// The line made no sense, and the player has been told why.
class Misunderstanding: Exception
;

// Takes the arguments of tell().
misunderstand([message])
{
    tell(message...);
    throw new Misunderstanding();
}

// The player met a question with a new command.
class FreshLine: Exception
    construct(words) { self.words = words; }
    words = []
;

parser: Entity
    lastCommand = nil

    // For OOPS: the last words that failed, and the one among them that was at fault.
    failedWords = nil
    failedWord = nil

    // What each pronoun stands for, as [pronoun, things] pairs.
    antecedents = []

    // Longer lines are refused, since the ways to read one multiply with its length.
    mostWordsInCommand = 60

    runLine(line)
    {
        for (local words = splitWords(line); words != nil; )
        {
            try
            {
                timeline.beginLine();
                runWords(words);
                words = nil;
            }
            catch (FreshLine fresh)
            {
                words = fresh.words;
            }
            catch (Misunderstanding problem)
            {
                words = nil;
            }
        }
    }

    runWords(words)
    {
        if (words.indexWhich({word: !isStop(word)}) == nil)
            misunderstand(&emptyLineMsg, 'Type a command, or HELP.');
        if (words[1] is in ('oops', 'o'))
            words = corrected(words.cdr());
        failedWords = nil;
        while (words != [])
        {
            local length = commandLength(words);
            if (length > 0 && (!runCommand(words.sublist(1, length)) || world.reachedEnding != nil))
                return;
            words = words.sublist(length + 2);
            "<p>";
        }
    }

    corrected(replacement)
    {
        if (failedWords == nil || replacement == [])
            misunderstand(&nothingToCorrectMsg,
                'After a mistyped word, type OOPS and the right one.');
        return failedWords.splice(failedWords.indexOf(failedWord), 1, replacement...);
    }

    isStop(word) { return word is in ('.', ';', '!', '?', 'then'); }

    // A command ends at a stop, or at a comma or "and" before a verb that names nothing here.
    commandLength(words)
    {
        for (local at in 1 .. words.length())
        {
            if (isStop(words[at]))
                return at - 1;
            if (words[at] not in (',', 'and') || at == words.length()
                || !lexicon.startsCommand(words[1]))
                continue;
            local next = words[at + 1];
            if (isStop(next) || lexicon.startsCommand(next)
                && scopeOf(player).indexWhich({thing: thing.answersTo([next])}) == nil)
                return at - 1;
        }
        return words.length();
    }

    // Tells whether the rest of the line should follow.
    runCommand(words)
    {
        local command = words is in (['again'], ['g']) ? repeated() : understand(words);
        lastCommand = command;
        if (world.reachedEnding != nil && !command.verb.isSystem)
            misunderstand(&storyOverMsg, 'The story is over.');
        noteReferents([command.secondThing] - [nil]);
        noteReferents(command.nouns - [nil]);
        local succeeded = command.carryOut();
        if (!command.verb.isSystem)
            world.endTurn();
        return succeeded;
    }

    repeated()
    {
        if (lastCommand == nil)
            misunderstand(&nothingToRepeatMsg, 'There is no command to repeat.');
        local needed = lastCommand.nouns + [lastCommand.secondThing, lastCommand.doer] - [nil];
        local gone = needed - scopeOf(player);
        if (gone != [])
            misunderstand(&goneMsg, '{You player} can no longer see {the 1}.', gone[1]);
        return lastCommand;
    }

    // For whatIf().
    tryQuietly(line)
    {
        mayAsk = nil;
        try
        {
            local words = splitWords(line);
            return words != [] && understand(words).carryOut();
        }
        catch (Misunderstanding problem)
        {
            return nil;
        }
    }

    mayAsk = true

    askPlayer(question)
    {
        "<<question>>";
        if (!mayAsk)
            throw new Misunderstanding();
        return splitWords(readLine()) - ['.', '!'];
    }

    // ---- Understanding one command

    scopeOf(someone)
    {
        local scope = someone.thingsInScope;
        foreach (local thing in scope)
        {
            thing.learnWords();
            if (!thing.isSeen)
                thing.isSeen = true;
        }
        return scope;
    }

    understand(typed)
    {
        if (typed.length() > mostWordsInCommand)
            misunderstand(&tooLongMsg, 'That is too long for one command.');
        local scope = scopeOf(player), doer = player, words = typed;
        local order = splitOrder(words, scope);
        if (order != nil)
        {
            doer = order[1];
            words = order[2];
        }
        while (words.length() > 1 && words[1] is in ('please', 'i')
            && lexicon.startsCommand(words[2]))
            words = words.cdr();
        if (numberIn(words[1]) != nil)
            words = ['choose'] + words;
        local readings = readCommands(words, doer, scope);
        local best = readings == [] ? nil : readings[readings.indexOfMin({each: each.penalty})];
        if (best == nil || best.failure != nil)
            return understand(rephrased(typed, scope) ?? respelled(typed, words, best, scope));
        if (doer != player && best.verb is in (Greet, Yes, No))
            return understand(['talk', 'to'] + doer.singularWord);
        if (doer != player && best.verb.isSystem)
            misunderstand(&notAnOrderMsg, 'That is not something to ask of {the 1}.', doer);
        best.resolve();
        return best;
    }

    // [person, command] for "Ann, sit" and "tell Ann to sit".
    splitOrder(words, scope)
    {
        local isReported = words[1] is in ('tell', 'ask', 'order');
        local start = isReported ? 2 : 1, at = words.indexOf(isReported ? 'to' : ',');
        if (at == nil || at <= start || at == words.length())
            return nil;
        local addressed = new NounItem(words.sublist(start, at - start), scope);
        local people = addressed.matches.subset({thing: thing.ofKind(Person)});
        if (people == [] || addressed.isAll)
            return nil;
        local person = addressed.askWhich(people)[1], rest = words.sublist(at + 1);
        if (rest.sublist(1, 3) == ['tell', 'me', 'about'])
            return [player, ['ask', person.singularWord] + rest.sublist(3)];
        return [person, rest];
    }

    // Another way to put a command that fits no pattern, or nil. A story's own patterns come first.
    rephrased(typed, scope)
    {
        if (typed.length() > 1 && typed[1] != ',' && typed.lastItem() is in ('please', 'again', 'now'))
            return typed.sublist(1, typed[typed.length() - 1] == ',' ? -2 : -1);
        if (typed == ['get', 'down'])
            return ['down'];
        if (typed[1] != 'go' || typed.length() < 2 || lexicon.grammarWords.indexOf(typed[2])
            && !lexicon.isFiller(typed[2]) || !lexicon.isKnown(typed[2]))
            return nil;
        local ways = new NounItem(typed.cdr(), scope).matches.subset({way: way.ofKind(Passage)});
        return (ways == [] ? ['go', 'to'] : ['enter']) + typed.cdr();
    }

    // Returns what was typed with a slip mended, or else says what is wrong with it.
    respelled(typed, words, best, scope)
    {
        local suspects = best != nil ? best.failure.words
            : lexicon.startsCommand(words[1]) ? words : [words[1]];
        local unknown = suspects.valWhich({word: !lexicon.isKnown(word)});
        if (unknown != nil && !isInDescription(unknown))
        {
            local candidates = [];
            if (unknown != words[1])
                scope.forEach({thing: candidates += thing.vocabulary});
            local meant = lexicon.correction(unknown, candidates)
                ?? lexicon.correction(unknown, lexicon.grammarWords);
            if (meant != nil)
            {
                tell(&respelledMsg, '(reading <q>{1}</q> as <q>{2}</q>)\n', literally(unknown),
                    meant);
                return typed.mapAll({word: word == unknown ? meant : word});
            }
        }
        failedWords = typed;
        failedWord = unknown ?? suspects.lastItem();
        if (best != nil)
            explainFailure(best.failure);
        if (lexicon.startsCommand(words[1]))
            explainGrammar(words, scope);
        local comma = words.indexOf(',');
        local addressed = new NounItem((comma ?? 0) > 1 ? words.sublist(1, comma - 1) : words,
            scope);
        local named = addressed.matches;
        if (comma != nil && named == [] && lexicon.isKnown(words[1]))
            explainFailure(addressed);
        if (named.length() == 1)
            misunderstand(&noVerbMsg, 'Say what to do with {the 1}: EXAMINE, for a start.',
                named[1]);
        misunderstand(&unknownVerbMsg, 'I don\'t know the verb <q>{1}</q>.', literally(words[1]));
    }

    explainGrammar(words, scope)
    {
        local length = words.length() - 1;
        while (length > 1 && readCommands(words.sublist(1, length), player, scope) == [])
            --length;
        misunderstand(&partlyUnderstoodMsg, 'I understood <q>{1}</q>, but not <q>{2}</q> after it.',
            literally(words.sublist(1, length).join(' ')),
                literally(words.sublist(length + 1).join(' ')));
    }

    explainFailure(item)
    {
        local words = item.words.subset({word: lexicon.articles.indexOf(word) == nil});
        local text = literally((words == [] ? item.words : words).join(' '));
        if (item.isPronoun && referents(words[1]) != [])
            misunderstand(&goneMsg, '{You player} can no longer see {the 1}.',
                referents(words[1])[1]);
        if (item.isPronoun || words == [])
            misunderstand(&unclearMsg, 'I am not sure what <q>{1}</q> means here.', text);
        if (!player.hasLight)
            misunderstand(&notInDarkMsg, '{You player} can find no <q>{1}</q> in the dark.', text);
        for (local length = words.length() - 1; length > 0; --length)
        {
            local named = new NounItem(words.sublist(1, length), player.thingsInScope).matches;
            if (named.length() == 1 && lexicon.grammarWords.indexOf(words[length + 1]))
            {
                misunderstand(&extraWordsMsg, 'I understood as far as {the 1}, but not <q>{2}</q>.',
                    named[1], literally(words.sublist(length + 1).join(' ')));
            }
        }
        local unknown = words.valWhich({word: !lexicon.isKnown(word)});
        if (words.indexWhich({word: !isInDescription(word)}) == nil)
        {
            if (unknown == nil)
                misunderstand(&maybeElsewhereMsg,
                    'There is nothing to be done about the {1} here.', text);
            misunderstand(&onlyMentionedMsg, 'There is no need to bother with the {1}.', text);
        }
        if (unknown != nil)
            misunderstand(&unknownWordMsg, 'I don\'t know the word <q>{1}</q>.',
                literally(unknown));
        misunderstand(&notHereMsg, '{You player} can see no <q>{1}</q> here.', text);
    }

    // Whether the room or a fixture mentions the word, so that denying it would be a lie.
    isInDescription(word)
    {
        local text = tentatively({: captureText(function()
        {
            foreach (local thing in player.thingsInScope)
            {
                if (thing.isFixed)
                    "<<thing.desc>> ";
            }
        })}, true).value;
        local mentioned = (text ?? '').toLower().findAll(R'<alpha>+');
        return mentioned.indexOf(word) != nil || mentioned.indexOf(withS(word)) != nil;
    }

    // ---- Pronouns

    referents(pronoun)
    {
        local pair = antecedents.valWhich({each: each[1] == pronoun});
        if (pair != nil)
            return pair[2];
        local people = player.thingsInScope.subset(
            {thing: thing.ofKind(Person) && thing.pronounForm(2) == pronoun});
        return people.length() == 1 ? people : [];
    }

    noteReferents(things)
    {
        if (things == [] || things == [player])
            return;
        local pronoun = things.length() > 1 ? 'them' : things[1].pronounForm(2);
        antecedents = antecedents.subset({pair: pair[1] != pronoun}) + [[pronoun, things]];
    }
;
