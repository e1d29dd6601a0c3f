#charset "us-ascii"

// People: what they say, whether they obey, and the errands they run.

#include "world.h"

class Person: Thing
    isFixed = true
    pronoun = 'they'
    presence = (phrase(&personHereMsg, '{A 1} {are} {2}.', self,
        directHolder.ofKind(Room) ? phrase(&hereMsg, 'here') : expandTags('{in 1}', [location])))

    // What TALK TO shows before the menu.
    greeting = nil

    // Whether to carry out the player's order. One that refuses may say why.
    obeys(order) { return nil; }

    // Tries an action, which is reported if the player can see it. Tells whether it succeeded.
    act(verb, noun?, second?) { return new Action(verb, self, noun, second).run(); }

    go(direction) { return new Action(Go, self).toward(direction).run(); }

    moveTo(destination)
    {
        for (local outer = destination; outer != nil; outer = outer.location)
        {
            if (outer.foundIn != [])
                outer.enteredFrom = outerRoom;
        }
        inherited(destination);
    }

    currentErrand = nil
    isBusy = (currentErrand != nil && currentErrand.isAlive())

    // Runs `func` on a story thread, in place of any earlier errand.
    startErrand(func)
    {
        stopErrand();
        currentErrand = spawnThread({: untilRefused(func)});
    }

    stopErrand()
    {
        if (isBusy)
            currentErrand.cancel();
    }

    // For errands: walks there at one room a turn. Returns nil if the way is barred.
    walkTo(destination)
    {
        while (outerRoom != destination)
        {
            local route = findRoute(outerRoom, {room: room == destination}, {room: true});
            if (route == nil || !go(route[1]))
                return nil;
            sleepTurns(1);
        }
        return true;
    }

    // Gives the best reply to the action under way, and tells whether there was one.
    respond(verb, thing, topicWords)
    {
        local best = nil, bestFit = 0;
        foreach (local reply in speeches)
        {
            if (!reply.ofKind(Reply) || reply.verbs.indexOf(verb) == nil || !reply.isOffered)
                continue;
            local fit = reply.fit(thing, topicWords);
            if (fit > bestFit)
            {
                best = reply;
                bestFit = fit;
            }
        }
        if (best != nil)
            best.deliver();
        return best != nil;
    }
;

// The usual protagonist.
you: Person 'yourself'
    narrativePerson = 2
;

// Something that a person says. It goes inside that person, with `+`.
class Speech: Entity
    location = nil
    answer = nil
    isAvailable = true
    isRepeatable = true

    timesSaid = 0
    speeches = []
    isOffered = ((isRepeatable || timesSaid == 0) && isAvailable)
    speaker = (location.ofKind(Speech) ? location.speaker : location)

    deliver()
    {
        ++timesSaid;
        "<<answer>>";
    }
;

// Answers ASK, TELL and SHOW. Of those that fit equally well, the first in the source is used.
class Reply: Speech
    // A thing, a string of keywords, or a list of either. With nil it answers whatever is left.
    about = nil

    verbs = [Ask, Tell, Show]

    fit(thing, topicWords)
    {
        if (about == nil)
            return 1;
        local best = 0;
        foreach (local subject in [] + about)
        {
            if (subject == thing)
                return 100;
            local isText = dataType(subject) == TypeSString;
            local known = isText ? splitWords(subject) : subject.vocabulary;
            local shared = topicWords.countWhich(
                {word: known.indexOf(word) != nil && !lexicon.isFiller(word)});
            if (shared > 0)
                best = max(best,
                    2 * shared + (isText || topicWords.indexOf(subject.singularWord) ? 1 : 0));
        }
        return best;
    }
;

class AskReply: Reply
    verbs = [Ask]
;

class TellReply: Reply
    verbs = [Tell]
;

class ShowReply: Reply
    verbs = [Show]
;

// The thing stays with the player unless the answer moves it.
class GiveReply: Reply
    verbs = [Give]
;

// A line in the menu of TALK TO. Choices inside it are offered once it has been picked.
class Choice: Speech
    label = ''
    isRepeatable = nil
    endsConversation = nil
;

// The menu is answered at the ordinary prompt, so the player can always do something else.
conversation: Entity
    offered = []

    // Shows the choices inside a person or another choice, and tells whether there are any.
    offer(holder)
    {
        offered = holder.speeches.subset({speech: speech.ofKind(Choice) && speech.isOffered});
        "<p>";
        for (local number in 1 .. offered.length())
            tell(&menuLineMsg, '{1}. {2}\n', number, offered[number].label);
        return offered != [];
    }

    pick(choice)
    {
        offered = [];
        choice.deliver();
        if (!choice.endsConversation && world.reachedEnding == nil && !offer(choice))
            offer(choice.speaker);
    }
;
