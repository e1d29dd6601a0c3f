#charset "us-ascii"
#pragma once

// General built-in functions: types, objects, numbers, text, regular expressions, undo and saving.

#include "replflag.h"

intrinsic 'tads-gen/030008'
{
    dataType(value);
    getArg(index);
    firstObj(kind?, flags?);
    nextObj(previous, kind?, flags?);
    randomize(...);
    rand(...);
    toString(value, radix?, signed?);
    toInteger(value, radix?);
    getTime(form?);
    rexMatch(pattern, text, start?);
    rexSearch(pattern, text, start?);
    rexGroup(number);
    rexReplace(pattern, text, replacement, flags?, start?, limit?);
    savepoint();
    undo();
    saveGame(file, metadata?);
    restoreGame(file);
    restartGame();
    max(first, ...);
    min(first, ...);
    makeString(value, times?);
    getFuncParams(callee);
    toNumber(value, radix?);
    sprintf(format, ...);
    makeList(value, times?);
    abs(number);
    sgn(number);
    concat(...);
    rexSearchLast(pattern, text, end?);
}

// What firstObj() and nextObj() visit
#define ObjInstances 0x0001
#define ObjClasses   0x0002
#define ObjAll       (ObjInstances | ObjClasses)

// getTime() forms
#define GetTimeDateAndTime 1
#define GetTimeTicks       2

// randomize() generators
#define RNG_ISAAC   1
#define RNG_LCG     2
#define RNG_MT19937 3
