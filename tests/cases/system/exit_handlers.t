// Every exit handler runs, even after one throws.
#include <tads.h>

main()
{
    mainAtExit.addHandler({: "first "});
    mainAtExit.addHandler(function() { throw new Exception('second failed'); });
    mainAtExit.addHandler({: "third"});
    "end ";
}
