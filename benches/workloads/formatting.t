#charset "utf-8"
#include <tads.h>
#include <strbuf.h>

// sprintf, conversions, and building a long text outside ASCII.

main(args)
{
    local sum = 0;
    for (local round in 1..100)
    {
        local page = new StringBuffer(), text = '';
        for (local n in 1..600)
        {
            page.append(sprintf('%5d %-8s %x\n', n * round, 'café', n));
            text += 'žluťoučký <<n>> ';
        }
        for (local i = 1, local n = text.length(); i <= n; i += 50)
            sum += text.toUnicode(i);
        sum = (sum + page.length() + toInteger(toString(round, 16), 16)) % 1000003;
    }
    "<<sum>>\n";
}
