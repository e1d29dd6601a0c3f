// HINT uses the first of these that is relevant.

#include <world.h>

Hint 'Where is the camera?'
    ['Behind the locked door in the cottage. Ansa, or the diary in the loft, can tell you about the
        key.',
     'Margit is in the chapel, beyond the garden.',
     'SEARCH THE JAR in the chapel, then go north from the kitchen and TAKE THE CAMERA.']
    isRelevant = (!foundCamera.isAwarded)
;

Hint 'How do I cross the gully?'
    ['EXAMINE THE CAMERA, and see what else was on the workbench.',
     'TAKE THE DUSTY PLATE, then REMIND THE BRIDGE.']
    isRelevant = (bridge.isBroken)
;

Hint 'How do I mend the lens?'
    ['The diary says where its plate is, and where the combination is.',
     'The wreck is east of the shingle. You will not survive reading the number.',
     'That need not stop you. What did your grandmother say?',
     'Go DOWN from the deck until you drown, then UNDO. OPEN THE SAFE in the watch room, TAKE THE
     PLATE and REMIND THE LENS.']
    isRelevant = (lens.isBroken)
;

Hint 'How do I see in the oil store?'
    ['There is a lantern in the kitchen, and a match in the loft.',
     'One match is enough, if it can be reminded of being new.',
     'PHOTOGRAPH THE MATCH, LIGHT THE LANTERN, REMIND THE MATCH.']
    isRelevant = (!cask.isSeen)
;

Hint 'How do I get the oil up the tower?'
    ['The diary tells what happened to the tea.',
     'A reminded thing goes back to where it was photographed, with whatever is in it now.',
     'There is a hamper in the boathouse, and it is light enough to carry anywhere.',
     'PHOTOGRAPH THE HAMPER in the lantern room. Carry it to the cave, PUT THE CASK IN IT and REMIND
     it. Then FILL THE GREAT LAMP.']
    isRelevant = (!greatLamp.hasOil)
;

Hint 'How do I make the light go round?'
    ['Someone has to stay at the winch.',
     'Ansa has come to the gully to look at the lens. ASK HER ABOUT THE WINCH.']
    isRelevant = (!ansa.hasAgreed)
;

Hint 'What is left?'
    ['Take the match to the lantern room, REMIND it if it is spent, and LIGHT THE GREAT LAMP.']
;
