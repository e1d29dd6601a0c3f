#charset "utf-8"
#include <tads.h>

// Each command shows off one thing that the terminal player does.

main(args)
{
    local status = bannerCreate(nil, BannerFirst, nil, BannerTypeText, BannerAlignTop,
                                1, BannerSizeAbsolute, 0);
    "A lighthouse keeper waves.\n";
    for (local turn = 1 ; ; ++turn)
    {
        bannerClear(status);
        bannerSay(status, '<body bgcolor=statusbg text=statustext>Shore<tab align=right>', turn);
        "\b>";
        local line = inputLine();
        switch (line)
        {
        case nil:
        case 'quit':
            "Goodbye.";
            return;
        case 'styles':
            "<b>bold</b> <i>slanted</i> <font color=red>red</font>
            <a href='x gull'>bird</a> <ul><li>first<li>second</ul>\u001b[2Jsafe";
            break;
        case 'prose':
            "<<makeString('wave ', 30)>>end";
            break;
        case 'long':
            for (local i in 1..40)
                "Step <<i>>.\n";
            break;
        case 'keys':
            "Press three keys.\n";
            for (local i in 1..3)
                "<<inputKey()>>\n";
            break;
        case 'map':
            local map = bannerCreate(nil, BannerLast, nil, BannerTypeTextGrid,
                                     BannerAlignLeft, 8, BannerSizeAbsolute, 0);
            bannerGoTo(map, 2, 3);
            bannerSay(map, '<@>');
            "Beside the map.";
            break;
        case 'topic':
            local topic = bannerCreate(nil, BannerLast, nil, BannerTypeText, BannerAlignTop,
                                       100, BannerSizePercent, BannerStyleMoreMode);
            for (local i in 1..25)
                bannerSay(topic, '<font color=', i == 1 ? 'text' : 'bgcolor', '>&gt;</font>Hint ', i, '\n');
            inputKey();
            bannerDelete(topic);
            "Done.";
            break;
        case 'timed':
            timed();
            break;
        case 'pause':
            "Before.";
            morePrompt();
            clearScreen();
            "After.";
            break;
        case 'save':
            local target = inputFile('Save to', InFileSave, FileTypeT3Save, 0);
            if (target[1] == InFileSuccess)
                saveGame(target[2]);
            "<<target[1] == InFileSuccess ? 'Stored' : 'Not stored'>>.";
            break;
        case 'restore':
            local source = inputFile('Restore from', InFileOpen, FileTypeT3Save, 0);
            if (source[1] == InFileSuccess)
                restoreGame(source[2]);
            "The last word was <<memory.word>>.";
            break;
        case 'fail':
            throw new Exception('The lamp broke.');
        case 'spin':
            "Spinning.";
            flushOutput();
            for (;;) ;
        default:
            memory.word = line;
            "You said <<line.htmlify()>>.";
        }
    }
}

memory: object
    word = nil
;

// Interrupts the player once, after the first timeout that finds something typed.
timed()
{
    local interrupted = nil;
    "Now: ";
    for (;;)
    {
        local event = inputLineTimeout(50);
        if (event[1] == InEvtLine)
        {
            "Got <<event[2]>>.";
            return;
        }
        if (event[2] == 'abcd' && !interrupted)
        {
            interrupted = true;
            inputLineCancel(nil);
            "A gull cries.\nNow: ";
        }
    }
}
