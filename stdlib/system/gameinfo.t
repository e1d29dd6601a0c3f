#charset "us-ascii"

// Writes GameInfo.txt, the card that catalogues read, for a story whose library does not.

#include "tads.h"
#include "file.h"

gameInfoWriter: object
    // Writes a table of fields, such as ['Name' -> 'Tides'], one to a line.
    writeGameInfo(fields, path)
    {
        local card = File.openTextFile(path, FileAccessWrite, 'utf-8');
        fields.forEachAssoc({field, value: card.writeFile(field + ': ' + value + '\n')});
        card.closeFile();
    }

    // Today as the ReleaseDate field wants it.
    getGameInfoToday()
    {
        local now = getTime(GetTimeDateAndTime);
        return sprintf('%04d-%02d-%02d', now[1], now[2], now[3]);
    }
;
