// Displays or formats each line, as its first letter says. See markup.rs.
// modules: dynfunc file gramprod tok

#include <tads.h>
#include "specimens.h"

symbols: PreinitObject
    execute() { table = t3GetGlobalSymbols(); }
    table = nil
;

attempt([actions])
{
    foreach (local action in actions)
    {
        try { action(); }
        catch (Exception error) { }
    }
}

display(text)
{
    local half = text.length() / 2;
    tadsSay(text.substr(1, half), text.substr(half + 1));
    statusMode(StatModeStatus);
    tadsSay(text);
    statusMode(StatModeNormal);
    statusRight(text);
    foreach (local type in [BannerTypeText, BannerTypeTextGrid])
    {
        local banner = bannerCreate(nil, BannerLast, nil, type, BannerAlignTop, nil, nil, BannerStyleTabAlign);
        bannerSay(banner, text);
        bannerSizeToContents(banner);
    }
    logConsoleSay(logConsoleCreate('log', 'us-ascii', 20), text);
}

main(args)
{
    for (;;)
    {
        local line = inputLine(), text = line.substr(2);
        local parts = (text + '\n').split('\n');
        switch (line.substr(1, 1))
        {
        case 'c':
            attempt({: text.specialsToHtml()}, {: text.specialsToText()}, {: text.htmlify(7)},
                {: text.urlEncode()}, {: text.urlDecode()}, {: text.toTitleCase()},
                {: text.mapToByteArray(parts[1]).mapToString(parts[1])});
            break;
        case 's':
            foreach (local value in [-7, 2147483647, 3.14159, -1e-40, 9.99e99, 'é€', nil, [1]])
                attempt({: sprintf(text, value, value, 12)});
            break;
        case 'd':
            attempt({: new Date(2001, 2, 3).formatDate(text)}, {: new Date(text).formatDate('%c %V %J')},
                {: Date.parseDate(parts[1], parts[2])}, {: Date.parseJulianDate(text)},
                {: new TimeZone(text).getHistory()}, {: new Date(-4000, 1, 1).formatJulianDate(text)});
            break;
        case 'n':
            attempt({: toString(toNumber(text))}, {: toInteger(text, 16)}, {: toNumber(text, 36)},
                {: new BigNumber(text).formatString()}, {: toInteger(new BigNumber(text, 3) + 1)});
            break;
        case 'r':
            attempt({: rand(text)});
            break;
        case 'e':
            attempt({: Compiler.eval(text)}, {: phrase.addAlt(text, Specimen, words, symbols.table)});
            attempt({: phrase.parseTokens(Tokenizer.tokenize('the lamp'), words)});
            break;
        default:
            attempt({: display(text)});
        }
    }
}
