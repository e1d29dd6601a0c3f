#charset "us-ascii"
#pragma once

#include "systype.h"

// Finds the objects that a word names. A part of speech is a `dictionary property`.
intrinsic class Dictionary 'dictionary2/030001': Object
{
    setComparator(comparator);
    findWord(word, partOfSpeech?);
    addWord(target, word, partOfSpeech);
    removeWord(target, word, partOfSpeech);
    isWordDefined(word, filter?);
    forEachWord(action);
    correctSpelling(word, maxEdits);
}

// Any object with these two methods can be a comparator.
property calcHash, matchValues;
export calcHash 'IfcComparator.calcHash';
export matchValues 'IfcComparator.matchValues';
