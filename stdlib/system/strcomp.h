#charset "us-ascii"
#pragma once

#include "systype.h"

// A dictionary comparator that can ignore case and accents, and accept shortened words.
intrinsic class StringComparator 'string-comparator/030000': Object
{
    calcHash(word);
    matchValues(typedWord, dictionaryWord);
}

// Flags in the result of matchValues()
#define StrCompMatch    0x0001
#define StrCompCaseFold 0x0002
#define StrCompTrunc    0x0004
