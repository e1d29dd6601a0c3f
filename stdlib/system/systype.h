#charset "us-ascii"
#pragma once

// The types and intrinsic classes that the language itself relies on.

#include "replflag.h"

// Results of dataType() and propType()
#define TypeNil        1
#define TypeTrue       2
#define TypeObject     5
#define TypeProp       6
#define TypeInt        7
#define TypeSString    8
#define TypeDString    9
#define TypeList       10
#define TypeCode       11
#define TypeFuncPtr    12
#define TypeNativeCode 14
#define TypeEnum       15
#define TypeBifPtr     16

// The root of every class.
intrinsic class Object 'root-object/030004'
{
    ofKind(kind);
    getSuperclassList();
    propDefined(pointer, question?);
    propType(pointer);
    getPropList();
    getPropParams(pointer);
    isClass();
    propInherited(pointer, target, definer, question?);
    isTransient();
}

// propDefined() and propInherited() questions
#define PropDefAny      1
#define PropDefDirectly 2
#define PropDefInherits 3
#define PropDefGetClass 4

// An object that defines objToString() chooses how it turns into text.
property objToString;
export objToString 'objToString';

// The class of String, List and the other intrinsic classes themselves.
intrinsic class IntrinsicClass 'intrinsic-class/030001': Object
{
    isIntrinsicClass(value);
}

// Holds what `modify` adds to an intrinsic class.
intrinsic class IntrinsicClassModifier 'int-class-mod/030000'
{
}

// Anything that `foreach` can go through.
intrinsic class Collection 'collection/030000': Object
{
    createIterator();
    createLiveIterator();
}

intrinsic class Iterator 'iterator/030001': Object
{
    getNext();
    isNextAvailable();
    resetIterator();
    getCurKey();
    getCurVal();
}

intrinsic class IndexedIterator 'indexed-iterator/030000': Iterator
{
}

// Vector needs Collection, so it cannot be included earlier.
#include "vector.h"

// An anonymous function together with the variables that it captured.
intrinsic class AnonFuncPtr 'anon-func-ptr': Vector
{
}

// The class of every object that a program defines.
intrinsic class TadsObject 'tads-object/030005': Object
{
    createInstance(...);
    createClone();
    createTransientInstance(...);
    static createInstanceOf(...);
    static createTransientInstanceOf(...);
    setSuperclassList(superclasses);
    getMethod(pointer);
    setMethod(pointer, body);
}

#include "charset.h"
#include "bytearr.h"

// Text that never changes. Positions count from 1, or from the end if negative.
intrinsic class String 'string/030008': Object
{
    length();
    substr(start, count?);
    toUpper();
    toLower();
    find(target, start?);
    toUnicode(index?);
    htmlify(flags?);
    startsWith(prefix);
    endsWith(suffix);
    mapToByteArray(characterSet?);
    findReplace(target, replacement, flags?, start?, limit?);
    splice(start, count, insertion?);
    split(delimiter?, limit?);
    specialsToHtml(state?);
    specialsToText(state?);
    urlEncode();
    urlDecode();
    sha256();
    digestMD5();
    static packBytes(format, ...);
    unpackBytes(format);
    toTitleCase();
    toFoldedCase();
    compareTo(other);
    compareIgnoreCase(other);
    findLast(target, end?);
    findAll(target, convert?);
    match(target, start?);
}

// htmlify() flags
#define HtmlifyTranslateSpaces   0x0001
#define HtmlifyTranslateNewlines 0x0002
#define HtmlifyTranslateTabs     0x0004
#define HtmlifyTranslateWhitespace \
    (HtmlifyTranslateSpaces | HtmlifyTranslateNewlines | HtmlifyTranslateTabs)

// Where specialsToHtml() keeps its place in a SpecialsToHtmlState
property flags_, tag_;
export flags_ 'String.specialsToHtml.flags';
export tag_ 'String.specialsToHtml.tag';

// A sequence that never changes: each method returns a new list.
intrinsic class List 'list/030008': Collection
{
    subset(test);
    mapAll(convert);
    length();
    sublist(start, count?);
    intersect(other);
    indexOf(value);
    car();
    cdr();
    indexWhich(test);
    forEach(action);
    valWhich(test);
    lastIndexOf(value);
    lastIndexWhich(test);
    lastValWhich(test);
    countOf(value);
    countWhich(test);
    getUnique();
    appendUnique(other);
    append(value);
    sort(descending?, compare?);
    prepend(value);
    insertAt(index, value, ...);
    removeElementAt(index);
    removeRange(first, last);
    forEachAssoc(action);
    static generate(make, count);
    splice(start, count, ...);
    join(separator?);
    indexOfMin(measure?);
    minVal(measure?);
    indexOfMax(measure?);
    maxVal(measure?);
}

// The first argument of sort()
#define SortAsc  nil
#define SortDesc true

// An object with `length` and `operator []` can stand in for a list.
export length 'length';

// A compiled regular expression, such as R'a+'.
intrinsic class RexPattern 'regex-pattern/030000': Object
{
    getPatternString();
}

// A call's variables, from t3GetStackTrace(). Index it by a variable's name.
intrinsic class StackFrameDesc 'stack-frame-desc/030000'
{
    isActive();
    getVars();
    getSelf();
    getDefiningObj();
    getTargetObj();
    getTargetProp();
    getInvokee();
}

// Keeps those variables after the call returns. Programs never use it directly.
intrinsic class StackFrameRef 'stack-frame-ref/030000'
{
}
