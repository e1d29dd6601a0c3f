#charset "utf-8"
#include <tads.h>
#include "../support/show.h"
// Empty matches, limits and indexes at the edges of a string.

main(args)
{
    show('empty matches', {: ['x*', 'b*', '$', '%b'].mapAll({p: rexReplace(p, 'ab c', '-')}) });
    show('template', {: rexReplace('(a)(x)?', 'abc', '[%1%2%0%*%%%a]%') });
    show('literal template', {: 'abc'.findReplace('b', '%*%%') });
    show('parallel',
        {: [rexReplace(['ab', 'a'], 'aab', ['1', '2']), rexReplace(['a', 'ab'], 'aab', ['1', '2'])] });
    show('serial with a limit', {: rexReplace(['a', 'b'], 'ababab', ['x', 'y'], ReplaceSerial, 1, 4) });
    show('serial callback', {: rexReplace(['a', 'b'], 'ab', ['xx', {m, i, s: s + i}], ReplaceSerial) });
    show('nil limit beats once', {: rexReplace('a', 'aaa', 'x', ReplaceOnce, 2, nil) });
    show('follow case', {: 'ab Ab AB'.findReplace('ab', '1ßy', ReplaceIgnoreCase | ReplaceFollowCase) });
    show('nested search', {: rexReplace('(a)', 'abac', {m: '' + rexGroup(1)[1] + rexSearch('b', 'ab')[3]}) });
    show('bad answer', {: rexReplace('a', 'abc', {: 5}) });
    show('findAll arguments',
        {: 'aébé'.findAll(R'(x)?(é)', {m, i, one, two, three: [m, i, one, two, three]}) });
    show('split', {: [',a,,b,'.split(','), ''.split(','), 'abcde'.split(2), 'a, b,c'.split(R', *', 2)] });
    show('split by nothing', {: 'abc'.split(0) });
    show('find at the edges',
        {: ['abc'.find('', 4), 'abc'.find('', 5), 'abc'.findLast('bc', 3), 'abc'.match('c', -1)] });
    show('substr', {: [[0, 2], [-9, 2], [9, 1], [2, -9], [-4, -2]].mapAll({a: 'ábčdéf'.substr(a...)}) });
    show('splice', {: [[0, 1, 'X'], [9, 1, 5], [2, -1, 'X'], [2, 9]].mapAll({a: 'ábčdéf'.splice(a...)}) });
    local long = makeString('žluť ', 40) + 'kůň';
    show('long text', {: [200, 3, 202, 104, 99, -1].mapAll({i: long.substr(i, 2) + long.toUnicode(i)}) });
    show('long search',
        {: [long.find('kůň'), long.find('ť', 100), rexSearch('%w+', long, 60), long.findLast('ž')] });
}
