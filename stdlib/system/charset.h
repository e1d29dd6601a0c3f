#charset "us-ascii"
#pragma once

#include "systype.h"

// An encoding of text as bytes, such as `new CharacterSet('utf-8')`.
intrinsic class CharacterSet 'character-set/030001': Object
{
    getName();
    isMappingKnown();
    isMappable(characters);
    isRoundTripMappable(characters);
}
