#charset "us-ascii"
#pragma once

#include "systype.h"

// All of the `grammar` rules with one name. The module gramprod.t has its helper classes.
intrinsic class GrammarProd 'grammar-production/030002': Object
{
    parseTokens(tokens, words);
    getGrammarInfo();
    addAlt(rule, matchClass, words?, symbols?);
    deleteAlt(which, words?);
    clearAlts(words?);
}

// Values of GrammarAltTokInfo.gramTokenType
#define GramTokTypeProd    1
#define GramTokTypeSpeech  2
#define GramTokTypeLiteral 3
#define GramTokTypeTokEnum 4
#define GramTokTypeStar    5
#define GramTokTypeNSpeech 6

// parseTokens() sets these on every node of a match.
property firstTokenIndex, lastTokenIndex, tokenList, tokenMatchList;
export firstTokenIndex 'GrammarProd.firstTokenIndex';
export lastTokenIndex 'GrammarProd.lastTokenIndex';
export tokenList 'GrammarProd.tokenList';
export tokenMatchList 'GrammarProd.tokenMatchList';

// addAlt() lists a rule's `->` properties here, on its match class.
property grammarAltProps;
export grammarAltProps 'GrammarProd.altProps';
