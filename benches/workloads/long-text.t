#charset "utf-8"
#include <tads.h>
#include <strbuf.h>
// Walking, searching and editing long strings, with and without characters beyond ASCII.
main(args)
{
    local sum = 0;
    foreach (local phrase in ['the quick brown fox ', 'příliš žluťoučký kůň '])
    {
        local text = '', buffer = new StringBuffer();
        for (local i in 1..1000)
            text += phrase + i % 10;
        for (local i = 1; i <= text.length(); i += 7)
            sum += text.toUnicode(i) + text.substr(i, 3).length();
        for (local at = text.find('7'); at != nil; at = text.find('7', at + 1))
            sum += at % 5;
        for (local round in 1..100)
        {
            sum += text.substr(round, 4000).toUpper().length() + text.split(' ').length();
            sum += rexSearch('<alpha>+<space>9$|<digit><digit>', text + round)[1];
        }
        for (local i in 1..4000)
            buffer.insert(buffer.length() / 2 + 1, phrase.substr(i % 9 + 1, 4));
        sum += toString(buffer).length();
    }
    "<<sum>>\n";
}
