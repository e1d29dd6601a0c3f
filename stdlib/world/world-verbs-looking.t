#charset "us-ascii"

// Verbs of the senses.

#include "world.h"

defineVerb(Look, 'look/l around? | where am i')
    perform() { lookAround(); }
;

defineVerb(Examine, 'examine/x/inspect/study/check/watch/describe [nouns] | look/l at? [nouns]')
    needsTouch = nil
    needsLight = true
    suitsAll(thing, second) { return !thing.ofKind(Scenery); }

    perform()
    {
        if (noun.ofKind(Room))
            return lookAround();
        local described = saysAnything({: noun.desc}) || saysAnything({: noun.writing});
        " ";
        if (!saysAnything({: describeState()}) && !described)
            tell(&nothingSpecialMsg, '{You} {notice} nothing unusual about {1}.',
                noun == actor ? actor.pronounForm(4) : noun.theName);
    }

    describeState()
    {
        if (noun.isOpenable)
            tell(&openStateMsg, '{They noun} {are} {1}.', noun.isOpen ? 'open' : 'closed');
        if (noun.isSwitchable)
            tell(&switchStateMsg, '{They noun} {are} {1}.', noun.isOn ? 'on' : 'off');
        noun.describeContents();
        if (noun.ofKind(Person) && noun != player && noun.listedContents != [])
            tell(&personHasMsg, '{They noun} {have} {1}.',
                listNames(noun.listedContents, &listName));
    }
;

defineVerb(Read, 'read [noun]')
    needsTouch = nil
    needsLight = true
    suits(thing) { return thing.propType(&writing) != TypeNil; }

    perform()
    {
        if (!saysAnything({: noun.writing}))
            redirect(Examine, noun);
    }
;

defineVerb(Search, 'search [noun] | look/l in/inside/into/through/on [noun]')
    needsTouch = nil
    needsLight = true
    suits(thing) { return thing.isContainer || thing.isSupporter; }

    prepare()
    {
        if (noun.hidesContents && noun.isOpenable && !actor.isIn(noun))
            needOpen(noun);
    }

    perform()
    {
        if (noun.ofKind(Person) && noun != actor)
            refuse(&searchPersonMsg, '{The noun} would not care for that.');
        if (saysAnything({: noun.describeContents()}))
            return;
        if (suits(noun) && !noun.hidesContents)
            tell(&emptyMsg, 'There is nothing {in noun}.');
        else
            tell(&foundNothingMsg, '{You} {find} nothing of interest.');
    }
;

defineVerb(LookUnder, 'look/l/search under/underneath/beneath/behind [noun]')
    needsTouch = nil
    needsLight = true
    report() { tell(&foundNothingMsg, '{You} {find} nothing of interest.'); }
;

defineVerb(LookToward, 'look/l [direction] | look/l to the? [direction]')
    needsLight = true

    report()
    {
        local way = here.peekExit(action.direction);
        if (way != nil && (way.isVisited || !way.ofKind(Room)))
            tell(&thatWayLiesMsg, 'That way {lie 1} {the 1}.', way);
        else if (way != nil)
            tell(&goAndSeeMsg, '{You} would have to go and see.');
        else
            tell(&nothingThatWayMsg, '{You} {see} nothing new that way.');
    }
;

defineVerb(Inventory, 'inventory/i/inv | take inventory')
    report()
    {
        local worn = actor.belongings.subset({thing: thing.isWorn}), held = actor.belongings - worn;
        if (held == [])
            tell(&emptyHandedMsg, '{You} {are} carrying nothing.');
        else
            tell(&carryingMsg, '{You} {are} carrying {1}.', listNames(held, &listName));
        if (worn != [])
            tell(&wearingMsg, '{You} {are} wearing {1}.', listNames(worn, &aName));
        foreach (local thing in actor.belongings)
            thing.describeContents();
    }
;

defineVerb(Listen, 'listen | listen/hear to? [noun]')
    needsTouch = nil
    report() { tell(&listenMsg, '{You} {hear} nothing out of the ordinary.'); }
;

defineVerb(Smell, 'smell/sniff | smell/sniff [noun]')
    needsTouch = nil
    report() { tell(&smellMsg, '{You} {smell} nothing out of the ordinary.'); }
;

defineVerb(Touch, 'touch/feel/pat/stroke/pet [noun]')
    worksOnScenery = true
    report() { tell(&touchMsg, '{The noun} {feel} much as {they noun} {look}.'); }
;

defineVerb(Taste, 'taste/lick [noun]')
    report() { tell(&tasteMsg, '{You} {think} better of it.'); }
;
