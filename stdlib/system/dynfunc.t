#charset "us-ascii"

// Compiles source text while the story runs, with all of the program's names and macros in scope.

#include "tads.h"
#include "dynfunc.h"

// Each method takes an expression or a whole `function(...) { ... }`. Its last argument may be a
// StackFrameDesc, or a list of them, whose variables the code can use.
Compiler: PreinitObject
    // Holding the tables here keeps them in a release build.
    symtab_ = nil
    macros_ = nil

    execute()
    {
        symtab_ = t3GetGlobalSymbols(T3GlobalSymbols);
        macros_ = t3GetGlobalSymbols(T3PreprocMacros);
    }

    compile(source, frames?)
    {
        return new DynamicFunc(source, symtab_, frames, macros_);
    }

    eval(source, frames?)
    {
        return compile(source, frames)();
    }

    // Names a function, for the code that is compiled after it.
    defineFunc(symbol, source, frames?)
    {
        symtab_[symbol] = compile(source, frames);
    }
;

// The source has errors. The message lists them, one to a line.
class CompilerException: Exception
    errmsg_ = nil
    construct(message) { errmsg_ = message; }
    displayException() { "<<errmsg_>>"; }
;
export CompilerException 'DynamicFunc.CompilerException';
