#charset "us-ascii"

// A command: one reading of some words as a verb's pattern, and carrying that out.

#include "world.h"

// Every way in which the words fit a pattern, allowing for parts left off the end.
readCommands(words, doer, scope)
{
    local found = new Vector(8);
    foreach (local pattern in lexicon.patternsByWord[words[1]] ?? [])
        fitPattern(pattern, 1, words, [],
            {filled: found.append(new Command(pattern, filled, doer, scope))});
    return found.toList();
}

// Calls `accept` with a list of the words that each element takes.
fitPattern(pattern, index, words, filled, accept)
{
    local elements = pattern.elements;
    if (words == [])
    {
        local rest = elements.sublist(index);
        if (rest == [] || dataType(rest.lastItem()) == TypeSString)
            accept(filled + rest.mapAll({element: []}));
        return;
    }
    if (index > elements.length())
        return;
    local element = elements[index], longest = 1;
    if (dataType(element) == TypeList)
        longest = element.indexOf(words[1]) ? 1 : 0;
    else if (element == 'direction')
        longest = lexicon.directionsByWord[words[1]] ? 1 : 0;
    else if (element == 'number')
        longest = numberIn(words[1]) != nil ? 1 : 0;
    else
        longest = words.length();
    for (local count in 1 .. longest)
        fitPattern(pattern, index + 1, words.sublist(count + 1),
            filled + [words.sublist(1, count)], accept);
}

class Command: Entity
    construct(pattern, filled, doer, scope)
    {
        self.pattern = pattern;
        self.filled = filled;
        self.doer = doer;
        self.scope = scope;
        verb = pattern.verb;
        for (local index in 1 .. filled.length())
        {
            local element = pattern.elements[index];
            if (filled[index] == [])
                penalty += dataType(element) == TypeList
                    ? 1 : element is in ('direction', 'number') ? 11 : 10;
            else if (dataType(element) == TypeList)
                penalty -= 2;
            else
                fill(element, filled[index]);
        }
    }

    pattern = nil
    filled = []
    doer = nil
    scope = []
    verb = nil
    nounPhrase = nil
    secondPhrase = nil
    direction = nil
    typedWords = []
    nouns = [nil]
    secondThing = nil

    // The reading with the lowest is the one that the player meant.
    penalty = 0

    // The first item that names nothing in scope.
    failure = nil

    fill(slot, words)
    {
        if (slot == 'direction')
            direction = lexicon.directionsByWord[words[1]];
        else if (slot is in ('text', 'number'))
        {
            typedWords = words;
            penalty += 3;
        }
        else
        {
            local parsed = new NounPhrase(words, scope);
            self.(slot == 'second' ? &secondPhrase : &nounPhrase) = parsed;
            if (parsed.failure != nil)
            {
                failure = failure ?? parsed.failure;
                penalty += 100 + 20 * parsed.failure.words.length();
            }
        }
    }

    // ---- Settling which things are meant

    resolve()
    {
        if (doer == actor)
            return resolveSlots();
        // What suits a verb depends on who is to do it.
        new Action(verb, doer).asCurrent({: resolveSlots()});
    }

    resolveSlots()
    {
        for (local index in 1 .. filled.length())
        {
            if (filled[index] == [] && dataType(pattern.elements[index]) == TypeSString)
                supply(index);
        }
        if (secondPhrase != nil)
        {
            local suits = {thing: verb.suitsSecond(thing)};
            secondThing = onlyOne(
                secondPhrase.resolve({things: preferring(things, suits)}, suits), secondPhrase);
        }
        if (nounPhrase != nil)
        {
            local suitsAll = {thing: thing != secondThing && verb.suitsAll(thing, secondThing)};
            // With a second noun, "the coin" is the one that "all" would take: that in the case.
            nouns = nounPhrase.resolve(
                {things: preferring(preferring(things, {thing: verb.suits(thing)}),
                    {thing: secondThing == nil || suitsAll(thing)})}, suitsAll);
            if (nouns == [] || pattern.elements.indexOf('nouns') == nil)
                nouns = [onlyOne(nouns, nounPhrase)];
        }
    }

    onlyOne(things, source)
    {
        if (things == [])
            misunderstand(&nothingSuitsMsg, 'There is nothing here to do that with.');
        // A plural may be meant as one thing, as "stairs" is.
        if (things.length() > 1 && source.included.length() == 1 && !source.included[1].isAll)
            things = source.included[1].askWhich(things);
        if (things.length() > 1)
            misunderstand(&oneAtATimeMsg, 'You can do that with only one thing at a time.');
        return things[1];
    }

    // Fills an empty slot with the only thing that suits it, or else by asking.
    supply(index)
    {
        local slot = pattern.elements[index];
        if (slot not in ('text', 'number', 'direction'))
        {
            local suitable = scope.subset(
                {thing: slot == 'second' ? verb.suitsSecond(thing) : verb.suits(thing)});
            if (slot == 'second' && nounPhrase != nil)
                suitable -= nounPhrase.included[1].matches;
            if (suitable.length() == 1)
            {
                tell(&assumingMsg, '({the 1})\n', suitable[1]);
                if (slot == 'second')
                    secondThing = suitable[1];
                else
                    nouns = suitable;
                return;
            }
        }
        local typed = parser.askPlayer(slot == 'direction'
            ? phrase(&whichWayMsg, 'Which way do you want to {1}?', wordsBefore(index))
            : phrase(&whatMsg, 'What do you want to {1}?', wordsBefore(index)));
        local leading = pattern.elements[index - 1];
        if (typed.length() > 1 && dataType(leading) == TypeList && leading.indexOf(typed[1]))
            typed = typed.cdr();
        if (typed == [] || slot == 'direction' && lexicon.directionsByWord[typed[1]] == nil
            || slot == 'number' && numberIn(typed.join(' ')) == nil)
            throw new FreshLine(typed);
        fill(slot, typed);
        if ((failure != nil || slot == 'text') && lexicon.startsCommand(typed[1]))
            throw new FreshLine(typed);
        if (failure != nil)
            parser.explainFailure(failure);
        filled[index] = typed;
    }

    // The command up to a slot, as in "put the lamp in".
    wordsBefore(index)
    {
        local parts = [];
        for (local each in 1 .. index - 1)
        {
            local element = pattern.elements[each], words = filled[each];
            if (dataType(element) == TypeList)
                parts += each == 1 && words[1].length() > 1 ? words[1] : element[1];
            else
            {
                local named = words != [] ? new NounItem(words, scope).matches
                    : element == 'second' ? [secondThing] : nouns;
                parts += named.length() == 1 ? named[1].theName : literally(words.join(' '));
            }
        }
        return parts.join(' ');
    }

    // ---- Carrying it out

    actionOn(thing)
    {
        local action = verb.actionFor(doer, thing, secondThing).toward(direction);
        action.typedWords = typedWords;
        action.isOrder = doer != player;
        return action;
    }

    // Tells whether any of it succeeded.
    carryOut()
    {
        if (doer != player && !isObeyed())
            return nil;
        if (nouns.length() == 1)
        {
            if (nounPhrase != nil && nounPhrase.included[1].isAll)
                tell(&assumingMsg, '({the 1})\n', nouns[1]);
            return actionOn(nouns[1]).run();
        }
        local unreported = [], anySucceeded = nil;
        foreach (local thing in nouns)
        {
            if (world.reachedEnding != nil)
                break;
            local action = actionOn(thing);
            action.withholdsReport = verb.sharedReport != nil
                && !thing.propDefined(verb.sharedReport);
            local text = captureText({: anySucceeded = action.run() || anySucceeded});
            local notes = leadingNotes(text);
            "<<notes>>";
            if (text != notes)
            {
                tell(&oneOfManyMsg, '{1}: {2}\n', capitalized(thing.bareName),
                    text.substr(notes.length() + 1));
            }
            if (action.owesReport)
                unreported += thing;
        }
        if (unreported != [])
            actionOn(new Several(unreported)).asCurrent({: verb.report()});
        return anySucceeded;
    }

    isObeyed()
    {
        local order = actionOn(nouns[1]), agrees = nil;
        local hasSpoken = saysAnything({: agrees = order.asCurrent({: doer.obeys(order)})});
        if (agrees != true && !hasSpoken)
            tell(&disobeysMsg, '{The 1} {have} other ideas.', doer);
        return agrees == true;
    }
;
