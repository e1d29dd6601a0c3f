#charset "utf-8"
#include <tads.h>
#include <dict.h>
#include <strcomp.h>
// Filling a large dictionary, looking words up in it and correcting their spelling.
dictionary words;
property noun;
lamp: object;
box: object;
key: object;
word(n)
{
    local text = '';
    for (local rest = n * 7 + 1000; rest > 0; rest /= 12)
        text += ['ba', 'ke', 'lo', 'mi', 'nu', 'ra', 'se', 'to', 'vi', 'wu', 'za', 'th'][rest % 12 + 1];
    return text;
}
main(args)
{
    local things = [lamp, box, key], sum = 0;
    words.setComparator(new StringComparator(8, nil, []));
    for (local n in 1..8000)
        words.addWord(things[n % 3 + 1], word(n), &noun);
    for (local n in 1..40000)
        sum += words.findWord(word(n % 10000), &noun).length();
    for (local n in 1..100)
        sum += words.correctSpelling(word(n * 13) + 'x', 1).length();
    "<<sum>>\n";
}
