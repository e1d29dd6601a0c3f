#charset "us-ascii"

// English: names, lists, and the tags that make a sentence agree with what it is about.

#include "world.h"

// Something that a sentence can mention.
class Named: Entity
    // A leading "the", "some", "a", "an" or "your" sets the article. A capital means there is none.
    name = 'thing'

    // 'he', 'she', 'it' or 'they'.
    pronoun = (isPlural ? 'they' : 'it')

    // 1 for "I", 2 for "you", 3 for anything else.
    narrativePerson = 3

    isPlural = (!isProper && rexMatch(R'.*[^sui\']s$', headWord) != nil)
    isProper = (rexMatch(R'<upper>|your ', name) != nil)
    bareName = (rexReplace(R'^(the|some|an?) ', name, '', ReplaceOnce))

    // The word that says what it is: "cup" in "tin cup of tea".
    headWord = (name == '' ? '' : bareName.split(' of ')[1].split(' ').lastItem().toLower())

    pluralName()
    {
        local parts = bareName.split(' of ');
        parts[1] = withS(parts[1]);
        return parts.join(' of ');
    }

    theName = (narrativePerson < 3 ? pronounForm(2) : isProper ? name : 'the ' + bareName)

    aName()
    {
        if (narrativePerson < 3 || isProper)
            return theName;
        if (name != bareName)
            return name;
        if (isPlural)
            return 'some ' + name;
        return (rexMatch(R'(?!uni|use|eu|one)[aeiou]|hour|honest|heir', name)
            ? 'an ' : 'a ') + name;
    }

    // 1 is the subject form, 2 the object, 3 the possessive and 4 the reflexive.
    pronounForm(form)
    {
        local subject = narrativePerson == 2 ? 'you'
            : narrativePerson == 1 ? (isPlural ? 'we' : 'I') : pronoun;
        return english.pronounForms[subject][form];
    }
;

modify List
    lastItem() { return self[length()]; }
;

// Several things, mentioned as one.
class Several: Named
    construct(members) { self.members = members; }
    members = []
    isPlural = (members.length() > 1 || members[1].isPlural)
    theName = (listNames(members, &theName))
    aName = (listNames(members, &aName))
;

english: object
    pronounForms = static [
        'I' -> ['I', 'me', 'my', 'myself'],
        'we' -> ['we', 'us', 'our', 'ourselves'],
        'you' -> ['you', 'you', 'your', 'yourself'],
        'he' -> ['he', 'him', 'his', 'himself'],
        'she' -> ['she', 'her', 'her', 'herself'],
        'it' -> ['it', 'it', 'its', 'itself'],
        'they' -> ['they', 'them', 'their', 'themselves']]

    // The forms that go with "I" and with "it".
    irregularVerbs = static [
        'are' -> ['am', 'is'],
        'aren\'t' -> ['am not', 'isn\'t'],
        'were' -> ['was', 'was'],
        'have' -> ['have', 'has'],
        'haven\'t' -> ['haven\'t', 'hasn\'t'],
        'do' -> ['do', 'does'],
        'don\'t' -> ['don\'t', 'doesn\'t'],
        'go' -> ['go', 'goes']]

    numberWords = ['one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine', 'ten',
        'eleven', 'twelve']

    // Each plain letter, with the accented ones for which a player may type it.
    accents = static [
        'a' -> R'[\u00e0-\u00e5]', 'c' -> R'\u00e7', 'e' -> R'[\u00e8-\u00eb]',
        'i' -> R'[\u00ec-\u00ef]', 'n' -> R'\u00f1', 'o' -> R'[\u00f2-\u00f6\u00f8]',
        'u' -> R'[\u00f9-\u00fc]', 'y' -> R'[\u00fd\u00ff]']

    unaccented(text)
    {
        if (text.find(R'[\u00c0-\u00ff]'))
            accents.forEachAssoc({plain, marked: text = text.toLower().findReplace(marked, plain)});
        return text;
    }
;

// The regular plural of a noun, which is also the singular of a verb.
withS(word)
{
    if (rexMatch(R'.*(s|x|z|ch|sh)$', word))
        return word + 'es';
    return rexMatch(R'.*[^aeiou]y$', word) ? word.substr(1, -1) + 'ies' : word + 's';
}

conjugate(verb, subject, isPronoun)
{
    local irregular = english.irregularVerbs[verb];
    if (subject.isPlural || subject.narrativePerson == 2 || isPronoun && subject.pronoun == 'they')
        return verb;
    if (subject.narrativePerson == 1)
        return irregular ? irregular[1] : verb;
    return irregular ? irregular[2] : withS(verb);
}

capitalized(text)
{
    return text.substr(1, 1).toUpper() + text.substr(2);
}

spelledNumber(number)
{
    return number >= 1 && number <= 12 ? english.numberWords[number] : toString(number);
}

// "a", "a and b", "a, b and c".
joinWords(items, conjunction?)
{
    if (items.length() < 2)
        return items.car() ?? '';
    conjunction = conjunction ?? phrase(&andMsg, 'and');
    return '<<items.sublist(1, -1).join(', ')>> <<conjunction>> <<items.lastItem()>>';
}

// Lists things by one of their names. Those whose names are the same are counted: "three coins".
listNames(things, form, conjunction?)
{
    local names = things.mapAll({thing: thing.(form)});
    return joinWords(names.getUnique().mapAll(function(name)
    {
        local count = names.countOf(name);
        if (count == 1)
            return name;
        local counted = '<<spelledNumber(count)>> <<things[names.indexOf(name)].pluralName>>';
        return form == &theName ? 'the ' + counted : counted;
    }), conjunction);
}

// ---- Tags

// Replaces each {word} and {word role}. One that makes no sense is left as it is.
expandTags(text, values)
{
    if (text.find('{') == nil)
        return text;
    return rexReplace(R'<lbrace><alphanum|squote>+( <alphanum>+)?<rbrace>', text,
        {tag: expandTag(tag.substr(2, -1).split(' '), values) ?? tag}, ReplaceAll);
}

expandTag(parts, values)
{
    local word = parts[1].toLower();
    if (numberIn(word) != nil)
    {
        local value = tagRole(word, values);
        return value == nil ? nil : toString(value);
    }
    local role = parts.length() > 1 ? tagRole(parts[2], values) : nil;
    if (parts.length() > 1 && dataType(role) != TypeObject)
        return nil;
    local text = tagText(word, role, parts[1] != word);
    return parts[1] == word ? text : capitalized(text);
}

tagRole(role, values)
{
    switch (role)
    {
    case 'actor': return world.actor;
    case 'noun': return world.noun;
    case 'second': return world.second;
    case 'player': return world.player;
    }
    local index = numberIn(role) ?? 0;
    return index >= 1 && index <= values.length() ? values[index] : nil;
}

tagText(word, role, startsSentence)
{
    local thing = role ?? world.actor;
    local mention = function(text, isPronoun)
    {
        narration.lastNamed = [thing, isPronoun];
        return text;
    };
    switch (word)
    {
    case 'you':
        return mention(thing.narrativePerson < 3 ? thing.pronounForm(1) : thing.theName, nil);
    case 'the':
        return mention(
            startsSentence && thing.narrativePerson < 3 ? thing.pronounForm(1) : thing.theName,
                nil);
    case 'a': return mention(thing.aName, nil);
    case 'they': return mention(thing.pronounForm(1), true);
    case 'them': return thing.pronounForm(2);
    case 'your':
    case 'their': return thing.pronounForm(3);
    case 'yourself':
    case 'themselves': return thing.pronounForm(4);
    case 'in': return '<<thing.preposition>> <<thing.theName>>';
    }
    if (role != nil || narration.lastNamed == nil)
        return conjugate(word, thing, nil);
    return conjugate(word, narration.lastNamed...);
}
