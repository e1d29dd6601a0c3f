#charset "us-ascii"
#pragma once

#include "systype.h"

// Values by key: `table[key] = value`, or the literal `[key -> value, * -> fallback]`.
intrinsic class LookupTable 'lookuptable/030003': Collection
{
    isKeyPresent(key);
    removeElement(key);
    applyAll(convert);
    forEach(action);
    getBucketCount();
    getEntryCount();
    forEachAssoc(action);
    keysToList();
    valsToList();
    getDefaultValue();
    setDefaultValue(value);
    nthKey(index);
    nthVal(index);
}

// A table that drops an entry once nothing else refers to its value.
intrinsic class WeakRefLookupTable 'weakreflookuptable/030001': LookupTable
{
}

intrinsic class LookupTableIterator 'lookuptable-iterator/030000': Iterator
{
}
