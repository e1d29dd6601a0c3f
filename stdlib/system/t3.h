#charset "us-ascii"
#pragma once

// Functions that ask about the virtual machine or steer it.
//
// Here and in every other header, an image names a built-in function or method by its position in
// the declaration. Never reorder one.

#include "lookup.h"

intrinsic 't3vm/010006'
{
    t3RunGC();
    t3SetSay(handler);
    t3GetVMVsn();
    t3GetVMID();
    t3GetVMBanner();
    t3GetVMPreinitMode();
    t3DebugTrace(request, ...);
    t3GetGlobalSymbols(table?);
    t3AllocProp();
    t3GetStackTrace(level?, flags?);
    t3GetNamedArg(name, fallback?);
    t3GetNamedArgList();
}

// t3DebugTrace() requests
#define T3DebugCheck 1
#define T3DebugBreak 2
#define T3DebugLog   3

// t3SetSay() values that remove the display function or method
#define T3SetSayNoFunc   1
#define T3SetSayNoMethod 2

// t3GetGlobalSymbols() tables
#define T3GlobalSymbols 1
#define T3PreprocMacros 2

// Flags in the third element of an entry in the macro table
#define T3MacroHasArgs    0x0001
#define T3MacroHasVarargs 0x0002

// t3GetStackTrace() flags
#define T3GetStackLocals 0x0001
#define T3GetStackDesc   0x0002
