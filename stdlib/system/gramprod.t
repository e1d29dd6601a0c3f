#charset "us-ascii"

// The classes with which GrammarProd describes its rules and takes new ones.

#include "tads.h"
#include "gramprod.h"

// One alternative, in the result of getGrammarInfo().
class GrammarAltInfo: object
    gramBadness = 0
    gramMatchObj = nil

    // A list of GrammarAltTokInfo.
    gramTokens = []

    construct(unusedScore, badness, matchClass, items, ...)
    {
        gramBadness = badness;
        gramMatchObj = matchClass;
        gramTokens = items;
    }
;
export GrammarAltInfo 'GrammarProd.GrammarAltInfo';

// One item of an alternative.
class GrammarAltTokInfo: object
    // The property after `->`, or nil.
    gramTargetProp = nil

    // A GramTokTypeXxx value, and the production, word, type or parts of speech that go with it.
    gramTokenType = nil
    gramTokenInfo = nil

    construct(target, type, details, ...)
    {
        gramTargetProp = target;
        gramTokenType = type;
        gramTokenInfo = details;
    }
;
export GrammarAltTokInfo 'GrammarProd.GrammarAltTokInfo';

// A base for the match classes given to addAlt(), with what the compiler gives those of `grammar`.
class DynamicProd: object
    grammarTag = 'new-alt'
    grammarAltProps = []
    grammarInfo() { return [grammarTag] + grammarAltProps.mapAll({target: self.(target)}); }
;
