#charset "us-ascii"

// Describes values and stack frames by the names that they have in the source.

#include "tads.h"
#include "strbuf.h"
#include "reflect.h"

reflectionServices: PreinitObject
    // Values by name, and names by value. Holding them here keeps them in a release build.
    symtab_ = nil
    reverseSymtab_ = nil

    execute()
    {
        mainGlobal.reflectionObj = self;
        symtab_ = t3GetGlobalSymbols();
        if (symtab_ != nil)
        {
            local names = new LookupTable(symtab_.getBucketCount(), symtab_.getEntryCount());
            symtab_.forEachAssoc({symbol, value: names[value] = symbol});
            reverseSymtab_ = names;
        }
    }

    // The value much as the source would write it. An object may define valToSymbol() to choose.
    valToSymbol(value)
    {
        switch (dataType(value))
        {
        case TypeNil:
            return 'nil';
        case TypeTrue:
            return 'true';
        case TypeInt:
            return toString(value);
        case TypeSString:
        case TypeList:
            return value.valToSymbol();
        case TypeObject:
            // These have a valToSymbol() that is not about themselves.
            if (value == self || IntrinsicClass.isIntrinsicClass(value))
                return _describeObject(value);
            return value.valToSymbol();
        case TypeProp:
            return _symbolOf(value) ?? '{prop}';
        case TypeFuncPtr:
            return _symbolOf(value) ?? '{anonFunc}';
        case TypeEnum:
            return _symbolOf(value) ?? '{enum}';
        case TypeBifPtr:
            return _symbolOf(value) ?? '{intrinsicFunc}';
        default:
            return '???';
        }
    }

    // A T3StackInfo as a call, such as "lamp.light(true) story.t, line 52", escaped for display.
    formatStackFrame(frame, includeSourcePos)
    {
        local text;
        if (frame.func_ != nil)
            text = valToSymbol(frame.func_);
        else if (frame.obj_ != nil)
            text = valToSymbol(frame.self_) + '.' + valToSymbol(frame.prop_);
        else
            text = '(System)';

        if (frame.argList_ != nil)
        {
            local args = frame.argList_.mapAll({value: valToSymbol(value)});
            if (frame.namedArgs_ != nil)
                frame.namedArgs_.forEachAssoc({key, value: args += key + ':' + valToSymbol(value)});
            text += '(' + args.join(', ') + ')';
        }

        if (includeSourcePos && frame.srcInfo_ != nil)
            text += ' ' + frame.srcInfo_[1] + ', line ' + frame.srcInfo_[2];
        return text.htmlify();
    }

    // The object's name, or else those of its superclasses.
    _describeObject(value)
    {
        local symbol = _symbolOf(value);
        if (symbol != nil)
            return symbol;
        if (IntrinsicClass.isIntrinsicClass(value))
            return '{intrinsicClass}';
        local kinds = value.getSuperclassList().mapAll({kind: _symbolOf(kind)});
        if (kinds.countOf(nil) == kinds.length())
            return '{obj}';
        return '{obj:' + kinds.mapAll({kind: kind ?? '{anonymous}'}).join(',') + '}';
    }

    _symbolOf(value)
    {
        return reverseSymtab_ == nil ? nil : reverseSymtab_[value];
    }
;
export reflectionServices 'reflection.reflectionServices';
export valToSymbol 'reflection.valToSymbol';

modify Object
    valToSymbol() { return reflectionServices._describeObject(self); }
;

modify String
    valToSymbol()
    {
        return '\'' + findReplace(
            ['\\', '\'', '\n', '\t', '\b', '\^', '\v', '\ '],
            ['\\\\', '\\\'', '\\n', '\\t', '\\b', '\\^', '\\v', '\\ '], ReplaceAll) + '\'';
    }
;

modify List
    valToSymbol()
    {
        return '[' + mapAll({value: reflectionServices.valToSymbol(value)}).join(', ') + ']';
    }
;
