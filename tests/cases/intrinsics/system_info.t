#include <tads.h>
// What a story learns about a plain-text player, and what it may display.

property sample;

main(args)
{
    for (local code in 4..37)
        "<<code>>=<<systemInfo(code) ?? 'nil'>> ";
    "\nversion=<<systemInfo(SysInfoVersion)>> charset=<<getLocalCharSet(CharsetDisplay)>>\n";
    local banner = bannerCreate(nil, BannerLast, nil, BannerTypeText, BannerAlignTop, 1,
                                BannerSizeAbsolute, 0);
    "banner=<<banner ?? 'nil'>> resource=<<resExists('missing.png') ? 'yes' : 'no'>>\n";
    tadsSay('list=', [1, [true, nil], 'a'], nil, ' ', 1.50, '\n');
    foreach (local call in [{: tadsSay(true)}, {: tadsSay(&sample)}, {: bannerSay(5, 'x')},
                            {: bannerSay(nil, 'x')}, {: statusRight(5)}, {: setLogFile('x', 9)}])
    {
        try { call(); "accepted "; }
        catch (RuntimeError error) { "<<error.errno_>> "; }
    }
}
