#include <tads.h>
#include <file.h>
#include "../support/attempt.h"
// modules: file
// Line endings at every distance from the edge of what is read ahead, and files as resources.

lengths(length, ending, charset)
{
    local f = File.openRawFile('lines', FileAccessWrite), found = [];
    f.writeBytes((makeString('a', length) + ending + 'b\u2027' + ending + 'c').mapToByteArray(charset));
    f.closeFile();
    f = File.openTextFile('lines', FileAccessRead, charset);
    for (local line = nil; (line = f.readFile()) != nil; )
        found += line.length();
    f.closeFile();
    found[1] -= length;
    return found;
}

main(args)
{
    for (local charset in ['utf-8', 'utf-16le', 'utf-16be'])
        for (local ending in ['\n', '\r', '\r\n', '\n\r'])
            show(charset, List.generate({i: lengths(i - 1, ending, charset)}, 270).getUnique());
    show('resources', [resExists('lines'), resExists('missing')]);
}
