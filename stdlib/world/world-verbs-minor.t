#charset "us-ascii"

// Verbs that players try, and that do nothing until a story gives them a use.

#include "world.h"

defineVerb(Wait, 'wait/z')
    report() { tell(&waitMsg, 'A moment goes by.'); }
;

// The report of a verb that handles something to no purpose.
reportNoEffect()
{
    if (isOtherPerson(world.noun))
        refuse(&handlePersonMsg, '{The noun} would not care for that.');
    tell(&noEffectMsg, 'Nothing comes of it.');
}

defineVerb(Push, 'push/press/move/shove/slide [noun] | push/move/shove [noun] [direction]')
    report() { reportNoEffect(); }
;

defineVerb(Pull, 'pull/tug/drag/yank on? [noun]')
    report() { reportNoEffect(); }
;

defineVerb(Turn, 'turn/twist/rotate/spin/wind/crank [noun]')
    report() { reportNoEffect(); }
;

defineVerb(Rub, 'rub/clean/polish/wipe/wash/dry/sweep [noun]')
    report() { reportNoEffect(); }
;

defineVerb(Shake, 'shake/wave/rattle/squeeze/swing [noun]')
    report() { reportNoEffect(); }
;

defineVerb(Knock, 'knock/tap/rap on/at? [noun]')
    suits(thing) { return thing.ofKind(Door); }
    report() { tell(&knockMsg, 'There is no answer.'); }
;

defineVerb(Attack, 'attack/hit/break/smash/kick/punch/kill/strike/destroy [noun]
    | attack/hit/break/smash/kill/strike [noun] with [second]')
    report() { tell(&attackMsg, 'Force will not help with {the noun}.'); }
;

defineVerb(Cut, 'cut/tear/slice [noun] | cut/slice [noun] with [second]')
    report() { Attack.report(); }
;

defineVerb(Burn, 'light/burn/ignite [noun] | light/burn/ignite [noun] with [second]')
    suits(thing) { return thing.ofKind(Lamp); }

    perform()
    {
        if (!noun.ofKind(Lamp))
            refuse(&burnMsg, 'Setting fire to {the noun} would not help.');
        redirect(SwitchOn, noun);
    }
;

defineVerb(Throw,
    'throw/toss/hurl [noun] | throw/toss/hurl [noun] at/to/in/into/over/off/down [second]')
    needsTouch = nil
    suits(thing) { return isCarried(thing); }
    prepare() { needHeld(noun); }
    report()
    {
        tell(&throwMsg, '{You} {weigh} {the noun} in {your} hand, and {think actor} again.');
    }
;

defineVerb(Tie, 'tie/attach/fasten/connect [noun]
    | tie/attach/fasten/connect/fit/fix [noun] to/on/onto [second]')
    report() { tell(&tieMsg, 'There is nothing to gain by fastening {the noun}.'); }
;

defineVerb(Untie, 'untie/detach/unfasten/free [noun]')
    report() { tell(&untieMsg, '{The noun} {are} not tied to anything.'); }
;

defineVerb(Repair, 'repair/mend/fix [noun] | repair/mend/fix [noun] with [second]')
    report() { tell(&repairMsg, '{You} {see} no way to improve {the noun}.'); }
;

defineVerb(Fill, 'fill [noun] | fill [noun] with/from [second]')
    report() { tell(&fillMsg, 'There is no need to fill {the noun}.'); }
;

defineVerb(Empty, 'empty/pour out? [noun]')
    verify()
    {
        if (!noun.isContainer && !noun.isSupporter)
            refuse(&notContainerEmptyMsg, '{The noun} {hold} nothing.');
        needOpen(noun);
        if (noun.listedContents == [])
            refuse(&emptyMsg, 'There is nothing {in noun}.');
    }

    perform()
    {
        foreach (local thing in noun.listedContents)
            actor.act(Take, thing);
    }
;

defineVerb(Dig, 'dig | dig in? [noun] | dig in? [noun] with [second]')
    report() { tell(&digMsg, 'Digging would turn up nothing.'); }
;

defineVerb(Use, 'use/operate [noun] | use [noun] on/with/in [second]')
    needsTouch = nil
    report() { tell(&useMsg, 'Say how: OPEN, TURN, PUSH or PUT IN, for example.'); }
;

defineVerb(Kiss, 'kiss/hug/embrace [noun]')
    report() { tell(&kissMsg, 'This is hardly the time.'); }
;

defineVerb(Wake, 'wake/rouse up? [noun] | wake [noun] up | wake up?')
    report() { tell(&wakeMsg, 'Nobody here is asleep.'); }
;

defineVerb(Jump, 'jump/leap/hop | jump/leap over/off/across? [noun]')
    report() { tell(&jumpMsg, 'Jumping will get {the actor} nowhere.'); }
;

defineVerb(Swim, 'swim/dive/wade | swim/dive/wade in/into/across? [noun]')
    needsTouch = nil
    report() { tell(&swimMsg, 'This is no place for a swim.'); }
;

defineVerb(Sleep, 'sleep/nap/rest')
    report() { tell(&sleepMsg, '{You} {are} wide awake.'); }
;

defineVerb(Shout, 'shout/yell/scream/call/sing | shout/yell/call [text]')
    report() { tell(&shoutMsg, 'The sound dies away.'); }
;

defineVerb(Think, 'think/ponder/remember/pray/xyzzy | think/remember about? [text]')
    report() { tell(&thinkMsg, 'Nothing new occurs to {the actor}.'); }
;

defineVerb(Wave, 'wave')
    report() { tell(&waveMsg, '{You} {wave}.'); }
;
