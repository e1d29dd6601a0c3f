#include <tads.h>
#include <filename.h>
// Every kind of input, answered from a pipe.

main(args)
{
    "name? ";
    "line=<<inputLine().htmlify()>>\n";
    "keys=<<inputKey()>><<inputKey()>>\n";
    "rest=<<inputLine()>>\n";
    "event=<<inputEvent()>>\n";
    inputLine();
    "timed=<<inputLineTimeout(10)>>\n";
    "untimed=<<inputLineTimeout(nil)>>\n";
    local button = inputDialog(InDlgIconNone, 'Sure?', InDlgYesNoCancel, 1, 3);
    "button=<<button>>\n";
    button = inputDialog(InDlgIconNone, 'Which?', ['&Left', 'R&ight', InDlgLblOk], 1, 3);
    "button=<<button>>\n";
    local file = inputFile('Name?', InFileSave, FileTypeText, 0);
    "file=<<file[1]>> <<file[2].getBaseName()>> <<file.length()>>\n";
    file = inputFile('Name?', InFileOpen, FileTypeText, 0);
    "file=<<file>>\n";
    "ended=<<inputLine() == nil ? 'yes' : 'no'>> <<inputLineTimeout()>>\n";
}
