#charset "us-ascii"

// Noun phrases: which things some words mean, asking the player when that is not clear.

#include "world.h"

// The words in one slot of a command.
class NounPhrase: Entity
    construct(words, scope)
    {
        self.scope = scope;
        local at = words.indexWhich({word: lexicon.exceptWords.indexOf(word) != nil});
        if (at is in (1, words.length()))
            at = nil;
        included = items(at ? words.sublist(1, at - 1) : words);
        excluded = at ? items(words.sublist(at + 1)) : [];
    }

    scope = []

    // Lists of NounItem.
    included = []
    excluded = []

    items(words)
    {
        local whole = new NounItem(words, scope);
        if (whole.matches != [])
            return [whole];
        local found = [], run = [];
        foreach (local word in words + ',')
        {
            if (word not in (',', 'and'))
                run += word;
            else if (run != [])
            {
                found += new NounItem(run, scope);
                run = [];
            }
        }
        return found == [] ? [whole] : found;
    }

    // The first item that means nothing here.
    failure = ((included + excluded).valWhich({item: item.matches == []}))

    // likeliest(things) and suitsAll(thing) are the verb's preferences.
    resolve(likeliest, suitsAll)
    {
        local things = [];
        foreach (local item in included)
            things = things.appendUnique(item.resolve(likeliest, suitsAll));
        foreach (local item in excluded)
            things -= item.matches;
        return things;
    }
;

// One item of a phrase, such as "the red ball", "two coins", "it" or "all".
class NounItem: Entity
    construct(typed, scope)
    {
        words = typed;
        if (typed.length() == 1 && lexicon.pronouns.indexOf(typed[1]))
        {
            isPronoun = isEvery = true;
            matches = parser.referents(typed[1]).intersect(scope);
            return;
        }
        if (typed.length() == 1 && lexicon.selfWords.indexOf(typed[1]))
        {
            matches = [player];
            return;
        }
        if (typed.length() > 1 && typed[1] is in ('for', 'his', 'her', 'its', 'their'))
            typed = typed.cdr();
        local rest = typed.subset({word: !lexicon.isFiller(word) || word == 'and'});
        if (typed.car() is in ('a', 'an'))
            wanted = 1;
        if (lexicon.allWords.indexOf(rest.car()))
        {
            isEvery = true;
            rest = rest.cdr();
            isAll = rest == [];
        }
        matches = isAll ? scope : matching(rest, scope);
        if (matches == [] && rest is in (['room'], ['here']))
            matches = scope.subset({thing: thing.ofKind(Room)});
        if (matches == [] && rest.length() > 1)
        {
            wanted = rest[1] == 'any' ? 1 : english.numberWords.indexOf(rest[1])
                ?? numberIn(rest[1]);
            if (wanted not in (nil, 0))
                matches = matching(rest.cdr(), scope);
        }
    }

    words = []
    matches = []
    isPronoun = nil
    isAll = nil
    isEvery = nil

    // How many were asked for, if any will do.
    wanted = nil

    // Things that have all the words. Those that the last word names outright come before others.
    matching(typed, scope)
    {
        if (typed.length() > 1 && typed.lastItem() == 'one')
            typed = typed.sublist(1, -1);
        if (typed == [])
            return [];
        local last = typed.lastItem();
        local found = scope.subset({thing: thing.answersTo(typed)});
        if (found.length() > 1)
            found = preferring(found, {thing: !thing.ofKind(Room)});
        found = preferring(found, {thing: last is in (thing.singularWord, thing.pluralWord)});
        if (found.indexWhich({thing: thing.pluralWord == last}))
            isEvery = true;
        return found;
    }

    resolve(likeliest, suitsAll)
    {
        if (isAll)
            return matches.subset({thing: thing != actor && !thing.ofKind(Room)
                && suitsAll(thing)});
        local likely = likeliest(matches);
        if (wanted != nil)
        {
            if (wanted > likely.length())
                misunderstand(&tooFewMsg, 'I can find only {1}.', listNames(likely, &aName));
            return likely.sublist(1, wanted);
        }
        return isEvery ? likely : askWhich(preferring(likely, {thing: !thing.ofKind(Scenery)}));
    }

    askWhich(things)
    {
        local names = things.mapAll({thing: thing.theName});
        local distinct = names.getUnique().mapAll({name: things[names.indexOf(name)]});
        if (distinct.length() == 1)
            return distinct;
        local typed = parser.askPlayer(phrase(&whichMsg, 'Which do you mean, {1}?',
            listNames(distinct, &theName, phrase(&orMsg, 'or'))));
        local place = ['first', 'second', 'third', 'fourth']
            .indexOf((typed - ['the', 'one']).car());
        if (place != nil && place <= distinct.length())
            return [distinct[place]];
        local answer = new NounPhrase(typed, things);
        if (answer.failure != nil)
            throw new FreshLine(typed);
        return answer.resolve({things: things}, {thing: true});
    }
;

modify Thing
    answersTo(typed)
    {
        foreach (local word in typed)
        {
            if (vocabulary.indexOf(word) == nil && word != pluralWord
                && !(word.endsWith('\'s') && isHeldByOneCalled(word.substr(1, -2))))
                return nil;
        }
        return true;
    }

    isHeldByOneCalled(word) { return location != nil && location.vocabulary.indexOf(word) != nil; }
;

// Those that pass the test, or all of them if none does.
preferring(things, test)
{
    local passed = things.subset(test);
    return passed == [] ? things : passed;
}
