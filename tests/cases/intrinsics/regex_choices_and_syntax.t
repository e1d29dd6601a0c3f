#charset "utf-8"
#include <tads.h>
#include "../support/show.h"
// Which of several matches wins, and what unusual patterns mean.

/* The match and its first two groups. */
search(pattern, text)
{
    if (rexSearch(pattern, text) == nil)
        return nil;
    return [0, 1, 2].mapAll({n: rexGroup(n) ? rexGroup(n)[3] : nil});
}

main(args)
{
    show('longest alternative', {: search('(a|ab)(c|bcd)', 'abcd') });
    show('tie goes to the first', {: [search('(a|ab)(b*)', 'abb'), search('(ab|a)(b*)', 'abb')] });
    show('lazy means shortest overall', {: search('(.*?)(b|ab..)', 'aabcc') });
    show('min keeps groups greedy', {: search('<min>tell (.*) to (.*)$', 'tell him to go to bed') });
    show('first end', {: [search('<fe>a.*d|bc', 'abcd'), search('<fe><min>a*b', 'aab')] });
    show('counted group', {: search('((a){2}b){1,2}', 'aabaabaab') });
    show('empty alternative', {: [search('x(a|)y', 'xy'), search('x(a|)y', 'xay')] });
    show('loop over an optional', {: search('(a?b?)*c', 'ababc') });
    show('anchors out of place', {: search('a^b$c', 'a^b$c') });
    show('unknown class name', {: search('<foo>+', '<foo>>') });
    show('open group', {: search('((a)b', 'ab') });
    show('square brackets', {: [search('[]-^]+', 'a^-]'), search('[z-a]', 'Mm')] });
    show('angle brackets', {: search('<^space|punct|a-c>+', 'ab, déf9 g') });
    show('folding', {: [search('<nocase>ass', 'Aß'), search('<nocase>[À-Ý]<upper>', 'éaéB')] });
    show('word edges', {: search('%<(%w)%w*(%w)%>', '_ žluť_') });
    show('start is the whole string', {: [rexSearch('^b', 'ab', 2), rexMatch('(?<=a)b', 'ab', 2)] });
    show('backward modes', {: ['a+', '<min>a+', '<fe>a+'].mapAll({p: rexSearchLast(p, 'baaab')}) });
    show('group out of range', {: rexGroup(11) });
    show('not a pattern', {: rexSearch(5, 'a') });
}
