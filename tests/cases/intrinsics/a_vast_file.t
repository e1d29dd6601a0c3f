#include <tads.h>
#include <file.h>
#include "../support/attempt.h"
// modules: file
// A file with a hole takes no time to make, and must not fill memory when it is read.

main(args)
{
    local f = File.openRawFile('vast', FileAccessReadWriteTrunc);
    f.setPos(2000000000);
    f.packBytes('a3', 'abc');
    f.setPos(0);
    attempt('whole', {: f.digestMD5()});
    f.setPos(2000000000);
    attempt('end', {: f.digestMD5()});
}
