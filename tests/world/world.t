// One of everything, for the transcripts that test the world library.

#include <world.h>

story: Story 'Proving Ground'
    startsIn = hall
;

hall: Room 'Hall' "Bare walls, with a frieze."
    north = gate
    east = shed
    up = "The stairs have gone."

    west()
    {
        if (!hat.isWorn)
            refuse('Not without a hat.');
        ++turnstile.clicks;
        "Click.";
        return lawn;
    }
;

+ turnstile: Fixture 'turnstile' "It reads <<clicks>>."
    clicks = 0
    fixedMsg = 'It is bolted down.'
;

+ bench: Seat 'bench';
+ Thing 'red ball';
+ blueBall: Thing 'blue ball';
+ hat: Clothing 'hat';
+ Clothing 'boots';
+ Food 'apple';
+ Box 'glass case' isTransparent = true capacity = 2;
++ Thing 'coin';
++ Thing 'coin';
+ Thing 'coin';
+ bag: Container 'bag';
+ ownKey: Key 'small key';
+ Key 'large key';

gate: Door 'gate' [hall, yard] isLocked = true unlockedBy = ownKey;
sky: Distant 'sky' [yard, lawn] "Grey.";
yard: Room 'Yard' "Cobbles." north = lane;
+ Vehicle 'cart';
lane: Room 'Lane' "Ruts.";
lawn: Room 'Lawn' "Grass." east = hall;
shed: Room 'Shed' "Cobwebs." isDark = true;
+ Thing 'rake';
Lamp 'lamp' @you;

ann: Person 'Ann' @hall
    pronoun = 'she'
    obeys(order) { return order.verb != Eat; }
;

+ Reply @hat "<q>It suits nobody.</q>";
+ Reply 'weather rain' "<q>Wet.</q>";
+ Choice 'Ask for the rake' "<q>Now?</q>";
++ Choice 'Now'
    endsConversation = true

    answer()
    {
        "She nods.";
        ann.startErrand(function()
        {
            ann.walkTo(shed);
            ann.act(Take, shed.contents[1]);
            ann.walkTo(hall);
            ann.act(Give, ann.contents.lastItem(), player);
        });
    }
;
+ Choice 'Say nothing' "She waits.";

modify wording
    waitMsg = '{You} {fidget}.'
;

defineVerb(Mark, 'mark [noun]')
    perform() { noun.saveState(); }
    report() { "Marked."; }
;

defineVerb(Revert, 'revert [noun]')
    perform() { noun.restoreState(); }
    report() { "Reverted."; }
;

defineVerb(Suppose, 'suppose [text]')
    report()
    {
        local trial = whatIf(action.typedText);
        "It would <<trial.value ? 'work' : 'fail'>>: <<trial.output>>";
    }
;

defineVerb(Confess, 'confess')
    perform() { player.narrativePerson = 1; }
    report() { "{You} {are} {yourself} now."; }
;
