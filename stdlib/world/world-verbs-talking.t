#charset "us-ascii"

// Verbs of conversation.

#include "world.h"

isOtherPerson(thing)
{
    return thing.ofKind(Person) && thing != world.actor;
}

needListener(thing)
{
    if (thing == world.actor)
        refuse(&talkToSelfMsg, '{You} {tell} {yourself} nothing new.');
    if (!thing.ofKind(Person))
        refuse(&notPersonMsg, '{The 1} {take} no notice.', thing);
}

// Gives the noun's reply about the typed topic.
discuss(verb)
{
    local words = world.action.typedWords;
    local named = new NounItem(words, world.actor.thingsInScope).matches;
    if (!world.noun.respond(verb, named.length() == 1 ? named[1] : nil, words))
        tell(&noReplyMsg, '{The noun} {have} nothing to say about that.');
}

defineVerb(Ask, 'ask/question [noun] about/for [text] | ask [noun] [text]')
    needsTouch = nil
    suits(thing) { return isOtherPerson(thing); }
    verify() { needListener(noun); }
    perform() { discuss(Ask); }
;

defineVerb(Tell,
    'tell/warn [noun] about/of [text] | tell/warn [noun] [text] | say [text] to [noun]')
    needsTouch = nil
    suits(thing) { return isOtherPerson(thing); }
    verify() { needListener(noun); }
    perform() { discuss(Tell); }
;

// The one person who could be meant, when the player names nobody.
onlyListener()
{
    local people = world.actor.thingsInScope.subset(isOtherPerson);
    if (people == [])
        refuse(&nobodyMsg, 'There is nobody here to listen.');
    if (people.length() > 1)
        refuse(&whoMsg, 'Say who that is meant for.');
    return people[1];
}

// Redirects to a verb that takes the same topic and a listener.
raiseTopic(verb)
{
    local spoken = new Action(verb, world.actor, onlyListener());
    spoken.typedWords = world.action.typedWords;
    if (!spoken.run())
        refuse();
}

defineVerb(AskAbout, 'ask about/for [text] | a [text]')
    perform() { raiseTopic(Ask); }
;

defineVerb(Say, 'say/answer/t [text] | tell about [text]')
    perform() { raiseTopic(Tell); }
;

defineVerb(Show, 'show [noun] to [second] | show [second] [noun]')
    needsTouch = nil
    suitsSecond(thing) { return isOtherPerson(thing); }
    verify() { needListener(second); }

    perform()
    {
        if (!second.respond(Show, noun, [noun.singularWord]))
            tell(&unimpressedMsg, '{The second} {glance} at {the noun} without interest.');
    }
;

defineVerb(Give, 'give/offer/hand/feed [noun] to [second] | give/offer/hand/feed [second] [noun]')
    suits(thing) { return isCarried(thing); }
    suitsSecond(thing) { return isOtherPerson(thing); }
    prepare() { needHeld(noun); }
    verify() { needListener(second); }

    perform()
    {
        if (second == player)
        {
            noun.moveTo(player);
            tell(&givenMsg, '{You} {give} {the second} {the noun}.');
        }
        else if (!second.respond(Give, noun, []))
            refuse(&unwantedMsg, '{The second} {don\'t} want {the noun}.');
    }
;

defineVerb(TalkTo,
    'talk/speak/chat to/with? [noun] | greet/hello/hi [noun] | say hello/hi to [noun]')
    needsTouch = nil
    suits(thing) { return isOtherPerson(thing); }
    verify() { needListener(noun); }

    perform()
    {
        local greeted = saysAnything({: noun.greeting});
        if (!conversation.offer(noun) && !greeted)
            tell(&nothingToDiscussMsg,
                'Nothing comes to mind. You could ASK {them noun} ABOUT something.');
    }
;

defineVerb(Greet, 'hello/hi | say hello/hi')
    perform() { redirect(TalkTo, onlyListener()); }
;

// The parser reads a bare number as this.
defineVerb(Choose, 'choose [number]')
    perform()
    {
        local choices = conversation.offered;
        local number = action.typedNumber;
        if (choices == [] || !actor.canSee(choices[1].speaker))
            refuse(&noMenuMsg, 'There is nothing to choose from. TALK TO someone first.');
        if (number < 1 || number > choices.length() || !choices[number].isOffered)
            refuse(&badChoiceMsg, 'That is not one of the choices.');
        conversation.pick(choices[number]);
    }
;

defineVerb(Goodbye, 'goodbye/bye | say goodbye/bye')
    perform()
    {
        conversation.offered = [];
        tell(&goodbyeMsg, '{You} {take} {your} leave of {the 1}.', onlyListener());
    }
;

defineVerb(Thank, 'thank/thanks/sorry/apologize/apologise | thank [noun] | thank you')
    needsTouch = nil
    report() { tell(&courtesyMsg, 'Think nothing of it.'); }
;

defineVerb(Yes, 'yes/y')
    report() { tell(&noQuestionMsg, 'Nobody is waiting for an answer.'); }
;

defineVerb(No, 'no')
    report() { Yes.report(); }
;
