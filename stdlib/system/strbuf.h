#charset "us-ascii"
#pragma once

// Text that changes in place.
intrinsic class StringBuffer 'stringbuffer/030000'
{
    length();
    charAt(index);
    append(text);
    insert(index, text);
    copyChars(index, text);
    deleteChars(start, count?);
    splice(start, count, text);
    substr(start, count?);
}
