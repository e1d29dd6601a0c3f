// The camera. A plate is a snapshot: REMIND takes one thing back while the rest of the world stays.

#include <world.h>

camera: Thing 'mahogany camera' 'box brass rack plaque plates' @workbench
    "A box of mahogany and brass, with a rack of glass plates at the back. A plaque on the side
    reads: PHOTOGRAPH a thing to-day, and REMIND it to-morrow. Any distance. Contents travel free.
    <p><<listPlates()>>"

    // The things whose plates are in the rack.
    subjects = []

    listPlates()
    {
        if (subjects == [])
            "All the plates in the rack are blank.";
        else
            "The rack has <<subjects.length() == 1 ? 'a plate' : 'plates'>> of
            <<listNames(subjects, &theName)>>.";
    }

    after(Take)
    {
        if (!foundCamera.isAwarded)
            "It is heavier than it looks, and faintly warm. There is a plaque on the side.";
        foundCamera.award();
    }

    instead(Use) = "You can PHOTOGRAPH a thing with it, and later REMIND that thing."
    instead(Open) = "That would let the light in, and goodness knows what out."
    instead(Search) = "The world is in there, upside down and a moment late."
    before(Photograph) { refuse('It would need a mirror, and you would rather not find out.'); }
;

modify Thing
    // What the player sees of a REMIND.
    describeReminding(wasAt, wasSeen)
    {
        local isInView = player.canSee(self);
        if (isInView && location == wasAt)
            "{The noun} {give} a small shudder, and {are} just as {they noun} {were}.";
        else if (isInView && wasSeen)
            "{The noun} {are} suddenly back where {they noun} {were} when you took the picture.";
        else if (isInView)
            "{The noun} {are} here again, with an air of never having left.";
        else if (wasSeen)
            "{The noun} {are} gone. The air closes over the place with a pop.";
        else
            "The plate grows warm. Somewhere, {the noun} {remember}.";
    }
;

// The keeper took these two before the gale.
developOldPlates()
{
    foreach (local thing in [bridge, lens])
    {
        thing.saveState();
        thing.isBroken = true;
    }
}

class OldPlate: Thing
    subject = nil

    after(Take)
    {
        moveTo(nil);
        camera.subjects += subject;
        "<<desc>> You slide it into the camera's rack.";
    }

    before(Take)
    {
        if (!actor.canSee(camera))
            refuse('It is thin as ice. You had better have the camera by you, to keep it in.');
        needHeld(camera);
    }

    before(PutIn)
    {
        if (second == camera)
        {
            redirect(Take, self);
            finish();
        }
    }
;

needCamera()
{
    if (!world.player.canSee(camera))
        refuse(camera.isSeen ? 'You do not have the camera with you.' : 'You have no camera.');
    needHeld(camera);
}

defineVerb(Photograph,
    'photograph/photo/snap/shoot [noun] | photograph/photo/snap [noun] with [second]
    | take a? picture/photo/photograph of [noun]')
    needsTouch = nil
    needsLight = true
    suitsSecond(thing) { return thing == camera; }
    prepare() { needCamera(); }

    verify()
    {
        if (noun == actor)
            refuse('Your arms are not long enough, and you have no wish to be this age for ever.');
        if (noun.ofKind(Room) || noun.isDistant || noun.ofKind(Scenery))
            refuse('It would make a nice postcard, but the plates are better kept for things.');
        if (noun.isBroken)
            refuse('There is no sense in teaching {the noun} to remember being like this.');
    }

    perform()
    {
        noun.discardState();
        noun.saveState();
        camera.subjects = camera.subjects.appendUnique([noun]);
    }

    report()
    {
        "Click. The plate shows {the noun}, just as {they noun} {are} and just where
        {they noun} {are}<<if noun.location == actor>>, in your hand<<end>>.";
    }
;

// It works at any distance, so it takes words and looks for them among the plates.
defineVerb(Remind, 'remind/develop/rewind [text]')
    prepare() { needCamera(); }

    perform()
    {
        local words = action.typedWords,
            at = words.indexWhich({word: word is in ('of', 'with', 'about')});
        if (at != nil && at > 1 && words[1] not in ('plate', 'picture'))
            words = words.sublist(1, at - 1);
        local named = new NounItem(words - ['plate', 'picture'],
            camera.subjects + player.thingsInScope);
        local things = named.matches.intersect(camera.subjects).getUnique();
        if (named.isAll || things.length() > 1)
            refuse('One at a time. <<captureText({: camera.listPlates() })>>');
        if (things == [])
            refuse('You have no plate of that. <<captureText({: camera.listPlates() })>>');
        parser.noteReferents(things);
        redirect(RemindThing, things[1]);
    }
;

defineVerb(RemindThing, 'recall [noun]')
    needsTouch = nil
    prepare() { needCamera(); }

    verify()
    {
        if (camera.subjects.indexOf(noun) == nil)
            refuse('You have no plate of {the noun}.');
    }

    perform()
    {
        local wasAt = noun.location, wasSeen = player.canSee(noun), wasIn = here;
        noun.restoreState();
        noun.saveState();
        "You hold the plate up to the light. ";
        if (here == wasIn)
            return noun.describeReminding(wasAt, wasSeen);
        "The world is whisked away like a tablecloth, and another is there underneath. Contents, it
        seems, travel free.";
        arrive();
    }
;
