#charset "us-ascii"
#pragma once

#include "systype.h"

// A sequence that changes in place.
intrinsic class Vector 'vector/030005': Collection
{
    toList(start?, count?);
    length();
    copyFrom(source, sourceStart, start, count);
    fillValue(value, start?, count?);
    subset(test);
    applyAll(convert);
    indexWhich(test);
    forEach(action);
    forEachAssoc(action);
    mapAll(convert);
    indexOf(value);
    valWhich(test);
    lastIndexOf(value);
    lastIndexWhich(test);
    lastValWhich(test);
    countOf(value);
    countWhich(test);
    getUnique();
    appendUnique(other);
    sort(descending?, compare?);
    setLength(count);
    insertAt(index, value, ...);
    removeElementAt(index);
    removeRange(first, last);
    append(value);
    prepend(value);
    appendAll(values);
    removeElement(value);
    splice(start, count, ...);
    join(separator?);
    static generate(make, count);
    indexOfMin(measure?);
    minVal(measure?);
    indexOfMax(measure?);
    maxVal(measure?);
}
