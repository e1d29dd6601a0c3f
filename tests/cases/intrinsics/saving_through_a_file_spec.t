#include <tads.h>
#include <file.h>
// Saving and restoring ask an object for its file name. Only a File tells it of the closing.
transient spec: object
    file = nil
    getFilename() { "named, "; return file; }
    closeFile() { "closed, "; }
;
state: object score = 1;

main(args)
{
    spec.file = new TemporaryFile();
    saveGame(spec);
    "saved\n";
    state.score = 2;
    restoreGame(spec);
    "restored <<state.score>>\n";
}
