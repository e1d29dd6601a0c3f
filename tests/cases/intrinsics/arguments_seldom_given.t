#include <tads.h>
#include <dict.h>
#include <strbuf.h>
#include <strcomp.h>
// Arguments that the manual does not dwell on.
dictionary property noun;
lamp: object;

byLength: object
    calcHash(word) { return word.length(); }
    matchValues(input, word) { return input.length() == word.length() ? 7 : nil; }
;

main(args)
{
    foreach (local comparator in [new StringComparator(0, nil, nil), byLength, nil])
    {
        local words = new Dictionary(comparator);
        words.addWord(lamp, 'lamp', &noun);
        "[<<words.findWord('LAMP').sublist(2).join()>>] ";
    }

    local gaps = [1, nil, [nil, 2]], buffer = new StringBuffer();
    buffer.append(gaps);
    buffer.copyChars(1, [nil, 3]);
    "<<toString(buffer)>> <<sprintf('%s', gaps)>> <<toString(gaps)>>\n";

    tadsSay([]...);
    "<<toInteger(12, 0)>> <<toNumber(true, 99)>> <<new Vector().fillValue(1, 3, 0).length()>>\n";
}
