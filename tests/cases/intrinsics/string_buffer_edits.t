#charset "utf-8"
#include <tads.h>
#include <strbuf.h>
#include "../support/show.h"
// StringBuffer at and beyond its ends, and across undo.

edited(edit)
{
    local buffer = new StringBuffer();
    buffer.append('ábcdéf');
    edit(buffer);
    return toString(buffer);
}

main(args)
{
    show('append', {: edited({b: b.append(nil).append(12).append([true, 'x'])}) });
    show('insert', {: [0, -1, 9].mapAll({i: edited({b: b.insert(i, 'X')})}) });
    show('copyChars', {: [5, 9, -6].mapAll({i: edited({b: b.copyChars(i, 'XYZ')})}) });
    show('deleteChars', {: [[2], [0, 1], [-2, 9], [2, -1]].mapAll({a: edited({b: b.deleteChars(a...)})}) });
    show('splice', {: edited({b: b.splice(2, 2, 'ž')}) });
    show('set by index', {: edited({b: (b[1] = 'xy', b[-1] = 233)}) });
    show('index out of range', {: edited({b: b[7]}) });
    local big = new StringBuffer();
    for (local i in 1..400) big.append(i);
    savepoint();
    big.insert(500, 'é').deleteChars(1, 9);
    show('long', {: [big.length, big.substr(488, 6), big.charAt(491), big[big.length]] });
    undo();
    show('undone', {: [big.length, big.substr(497, 6), big > '1233', big == toString(big)] });
}
