#include <tads.h>
#include <file.h>
// modules: file
// Transcripts, log consoles, and input that is recorded and then replayed.

show(name)
{
    local file = File.openTextFile(name, FileAccessRead);
    for (local line = file.readFile() ; line != nil ; line = file.readFile())
        "<<name>>: <<line.htmlify()>>\n";
    file.closeFile();
}

main(args)
{
    setLogFile('transcript.txt');
    setLogFile('events.txt', LogTypeScript);
    "both <log>log</log> <nolog>screen</nolog>\n>";
    inputLine();
    inputKey();
    logConsoleSay(MainWindowLogHandle, 'direct\n');
    setLogFile(nil);
    setLogFile(nil, LogTypeScript);
    "\n";
    show('transcript.txt');
    show('events.txt');

    local console = logConsoleCreate('console.txt', 'utf-8', 12);
    logConsoleSay(console, '\^one two   three <b>four</b> ', 5);
    logConsoleClose(console);
    show('console.txt');

    setScriptFile('events.txt', ScriptFileNonstop);
    "status=<<setScriptFile(ScriptReqGetStatus)>>\n>";
    "line=<<inputLine()>> key=<<inputKey()>>\n";
    setScriptFile(nil);
    setScriptFile('events.txt', ScriptFileQuiet);
    "unseen <<inputLineTimeout()>>";
    local event = inputLineTimeout();
    "after a quiet script: <<event>>\n";
    "missing: <<setScriptFile('missing.txt') ? 'opened' : 'nil'>>\n";
}
