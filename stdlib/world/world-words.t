#charset "us-ascii"

// The words that the story knows, the verbs' patterns, and spelling.

#include "world.h"

// Lower-case words, with each comma and full stop as a word of its own.
splitWords(text)
{
    text = text.toLower().findReplace('\u2019', '\'');
    text = rexReplace(R'%<(mr|mrs|ms|dr|st)<dot>', text, '%1 ', ReplaceAll);
    return text.findAll(R'[,.;!?]|[^ \t,.;!?"\u201c\u201d]+');
}

// The value of a word of digits, or else nil.
numberIn(word)
{
    return rexMatch(R'<digit>{1,9}$', word) ? toInteger(word) : nil;
}

// One form of a verb. Each element is a slot's name, or a list of the words that may stand there.
class Pattern: object
    construct(verb, elements)
    {
        self.verb = verb;
        self.elements = elements;
    }

    verb = nil
    elements = []
;

lexicon: object
    knownWords = static new LookupTable(1024, 1024)

    // The patterns that start with each word, and every word that a pattern has.
    patternsByWord = nil
    grammarWords = []

    directions = []
    directionsByWord = nil

    articles = ['the', 'a', 'an', 'some', 'my', 'your', 'this', 'that', 'these', 'those']
    allWords = ['all', 'everything', 'both', 'every', 'each']
    exceptWords = ['except', 'but']
    selfWords = ['me', 'myself', 'self', 'yourself']
    pronouns = ['it', 'them', 'him', 'her']

    isFiller(word) { return word is in ('of', 'and', 'about') || articles.indexOf(word) != nil; }

    learn(words)
    {
        foreach (local word in words)
        {
            if (knownWords[word] == nil)
                knownWords[word] = true;
        }
    }

    learnVerbs()
    {
        patternsByWord = new LookupTable(256, 256);
        directionsByWord = new LookupTable();
        local words = new Vector(512);
        foreach (local direction in directions)
        {
            foreach (local word in splitWords(direction.words))
                directionsByWord[word] = direction;
        }
        foreach (local verb in instancesOf(Verb))
        {
            foreach (local form in verb.patterns.split('|'))
            {
                foreach (local elements in expandForm(form.findAll(R'<^space>+')))
                    addPattern(new Pattern(verb, elements), words);
            }
        }
        grammarWords = (words + directionsByWord.keysToList() + allWords + exceptWords)
            .getUnique().toList();
        learn(grammarWords + articles + selfWords + pronouns + english.numberWords
            + ['and', 'of', 'one', ',', 'any', 'other', 'his', 'its', 'their']);
    }

    // A word that ends in `?` may be left out, so one form can make several patterns.
    expandForm(parts)
    {
        if (parts == [])
            return [[]];
        local part = parts[1], rests = expandForm(parts.cdr());
        local element = part.startsWith('[')
            ? part.substr(2, -1) : part.findReplace('?', '').split('/');
        if (dataType(element) == TypeSString
            && element not in ('noun', 'nouns', 'second', 'text', 'number', 'direction'))
            throw new Exception('A verb has the unknown slot <<part>>.');
        return rests.mapAll({rest: [element] + rest}) + (part.endsWith('?') ? rests : []);
    }

    addPattern(pattern, words)
    {
        local first = pattern.elements.car();
        if (first == 'direction')
            first = directionsByWord.keysToList();
        if (dataType(first) != TypeList)
            throw new Exception('Each form of <q><<pattern.verb.patterns>></q> must start with a
                word.');
        foreach (local word in first)
            patternsByWord[word] = (patternsByWord[word] ?? []) + pattern;
        foreach (local element in pattern.elements)
        {
            if (dataType(element) == TypeList)
                words.appendAll(element);
        }
    }

    startsCommand(word) { return patternsByWord[word] != nil; }
    isKnown(word) { return knownWords[word] != nil || rexMatch(R'<digit>+$', word) != nil; }

    // The one candidate that `word` is a slip for, or else the start of.
    correction(word, candidates)
    {
        local close = candidates.subset({candidate: isSlip(word, candidate)}).getUnique();
        if (close == [] && word.length() >= 4)
            close = candidates.subset({candidate: candidate.startsWith(word)}).getUnique();
        return close.length() == 1 ? close[1] : nil;
    }

    // One letter swapped, missing, extra or wrong. Short words allow less, because most changes to
    // them make other real words.
    isSlip(typed, meant)
    {
        local length = typed.length();
        if (length < 3 || abs(length - meant.length()) > 1)
            return nil;
        local at = 1;
        while (at <= length && typed.substr(at, 1) == meant.substr(at, 1))
            ++at;
        if (typed.substr(at, 2) == meant.substr(at + 1, 1) + meant.substr(at, 1)
            && typed.substr(at + 2) == meant.substr(at + 2))
            return true;
        return at > 1 && (typed.substr(at) == meant.substr(at + 1)
            || length > 4 && typed.substr(at + 1) == meant.substr(at)
            || length > 4 && typed.substr(at + 1) == meant.substr(at + 1));
    }
;
