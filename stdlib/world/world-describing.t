#charset "us-ascii"

// Descriptions of places, and lists of what is in them.

#include "world.h"

modify Thing
    // How it appears in a list, with a note of its state.
    listName()
    {
        if (isWorn)
            return phrase(&wornNoteMsg, '{a 1} (worn)', self);
        return isLit ? phrase(&litNoteMsg, '{a 1} (lit)', self) : aName;
    }

    // What can be seen in it or on it that a list should mention.
    listedContents()
    {
        if (hidesContents && !player.isIn(self))
            return [];
        return belongings.subset({thing: thing.isListed && thing != player});
    }

    // Says what it holds, and what those things hold, leaving out any already mentioned.
    describeContents(mentioned = [])
    {
        if (!isContainer && !isSupporter || hidesContents && !player.isIn(self))
            return;
        local things = listedContents - mentioned;
        if (things != [])
        {
            tell(&contentsMsg, '{In 1} {are 2} {3}.', self, new Several(things),
                listNames(things, &listName));
        }
        foreach (local thing in belongings)
            thing.describeContents(mentioned);
    }

    // Shows its own paragraph in a room's description, and tells whether it has one.
    describePresence()
    {
        "<p>";
        return !hasMoved && saysAnything({: firstSight}) || saysAnything({: presence});
    }
;

modify world
    wasInLight = true
;

lookAround()
{
    local player = world.player, place = player.enclosure;
    if (world.isProbing)
        return;
    world.wasInLight = player.hasLight;
    if (!world.wasInLight)
    {
        "<p><b><<phrase(&darkNameMsg, 'Darkness')>></b>\n";
        tell(&darkMsg, 'It is too dark to see anything.');
        return;
    }
    "<p><b><<capitalized(place.name)>></b>";
    if (player.location != place)
        tell(&postureMsg, ' ({in 1})', player.location);
    "\n<<place.desc>>";
    place.isVisited = true;
    describeThingsIn(place, player);
}

describeThingsIn(place, player)
{
    local visible = place.everythingInside(true), mentioned = [];
    foreach (local thing in visible)
    {
        if (!thing.isSeen)
            thing.isSeen = true;
        if ((thing.propType(&firstSight) != TypeNil || thing.propType(&presence) != TypeNil)
            && thing != player && !thing.isIn(player) && thing.describePresence())
            mentioned += thing;
    }
    local loose = place.listedContents.subset({thing: !player.isIn(thing)}) - mentioned;
    "<p>";
    if (loose != [])
        tell(&alsoHereMsg, '{You player} can see {1} here.', listNames(loose, &listName));
    foreach (local thing in place.belongings + place.sharedContents.intersect(visible))
        thing.describeContents(mentioned);
}

// Tells the player if the light has come or gone.
noticeLight()
{
    if (world.reachedEnding != nil || world.player.hasLight == world.wasInLight)
        return;
    world.wasInLight = !world.wasInLight;
    if (world.wasInLight)
        lookAround();
    else
        tell(&nowDarkMsg, '<p>It is now too dark to see.');
}
