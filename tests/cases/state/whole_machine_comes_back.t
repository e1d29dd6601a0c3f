// modules: file.t
#include <tads.h>
#include <file.h>
#include <bignum.h>
#include <clew.h>

shout(value) { if (value != nil) tadsSay(toString(value).toUpper()); }

main(args)
{
    local file = File.openTextFile('notes.txt', FileAccessWrite);
    rexMatch('(a+)', 'aa');
    for (local line = inputLine(); line != nil; line = inputLine())
    {
        "<<line>>: <<rand(1000)>> <<rexGroup(1)[3]>> ";
        if (line == 'change')
        {
            rand(1000);
            rexMatch('(b+)', 'bbb');
            t3SetSay(shout);
            file.closeFile();
            "\^";
        }
        try { file.writeFile(line); "open\n"; } catch (FileClosedException closed) { "closed\n"; }
    }
}
