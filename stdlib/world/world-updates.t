#charset "us-ascii"

// Repairing a game that an earlier build of the story saved.

#include "world.h"

// Defining afterUpdate() is what has saves carried over by name to a new build of the story.
modify worldObserver
    derivedProperties = [&contents, &sharedContents, &speeches, &impliedExits, &vocabulary,
        &singularWord, &pluralWord, &learnedName, &learnedWords, &directions, &directionsByWord,
        &patternsByWord, &lastCommand, &antecedents, &_clewThreadRecords, &_clewAssignments]

    afterUpdate(info)
    {
        _clewRestoreLocations();
        if (world.player.outerRoom == nil)
        {
            world.player.location = story.startsIn ?? instancesOf(Room).car();
            info['dropped'] += 'the player\'s location';
        }
        else if (!world.player.hasMoved && !world.here.isVisited && _clewHasVisitedRoom())
            info['dropped'] += 'the player\'s location';
        parser.lastCommand = nil;
        undoneTurns.jumps = [];

        // What the update removed has become nil.
        if (conversation.offered.indexOf(nil) != nil)
            conversation.offered = [];
        parser.antecedents = parser.antecedents.subset({pair: pair[2].indexOf(nil) == nil});
        world.achievements = world.achievements.subset({each: each != nil});
        world.score = 0;
        foreach (local achievement in world.achievements)
            world.score += achievement.points;
        world.announcedScore = world.score;
        world.rebuild();
        info['dropped'] += _clewOpening._clewApplyUpdate();
    }

    _clewHasVisitedRoom() { return instancesOf(Room).indexWhich({room: room.isVisited}) != nil; }

    // A thing that play moved back to its old initial location has an unchanged `location`, and so
    // has taken the one in the new source. The saved `contents` still has it in the right holder.
    _clewRestoreLocations()
    {
        local initial = world._clewInitialLocations;
        foreach (local holder in instancesOf(Thing))
        {
            foreach (local thing in holder.contents)
            {
                if (thing != nil && thing.hasMoved && thing.location == initial[thing]
                    && holder != thing.location && !holder.isIn(thing))
                    thing.location = holder;
            }
        }
    }
;
