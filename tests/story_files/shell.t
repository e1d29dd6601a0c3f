#include <tads.h>
#include <file.h>
#include <filename.h>

// Each line of input is an operation and its arguments. Like adv3, it keeps the state of its logs
// in a transient object.
transient session: object
    file = nil
    temporary = nil
    transcript = nil
    console = nil
;

// Whatever the host has told the story, so that saves hold it.
results: object
    values = []
;

main(args) { remember(args); runShell(); }
mainRestore(args, file) { restoreGame(file); remember(args + file); runShell(); }

remember(value) { results.values += [value]; return value; }

chooseFile(dialog, type)
{
    local choice = inputFile('File?', dialog, type, 0);
    return choice[1] == InFileSuccess ? remember(choice[2]) : nil;
}

runShell()
{
#ifdef V2
    local changesTheStack = 'so an update needs a replay';
    remember(changesTheStack);
#endif
    for (;;)
    {
        ">";
        local line = inputLine();
        if (line == nil)
            return;
        try
        {
            local result = runOperation(line.split(' ')...);
            "=<<toString(result ?? 'ok').htmlify()>>\n";
        }
        catch (FileSafetyException error) { "=refused\n"; }
        catch (Exception error) { "=failed\n"; }
    }
}

runOperation(operation, first?, second?)
{
    local name;
    switch (operation)
    {
    case 'create':
        File.openTextFile(first, FileAccessWrite).writeFile(second ?? 'story');
        break;
    case 'show':
        return File.openTextFile(first, FileAccessRead).readFile();
    case 'delete':
        File.deleteFile(first);
        break;
    case 'rename':
        new FileName(first).renameFile(second);
        break;
    case 'list':
        return new FileName('.').listDir().mapAll({entry: entry.getBaseName()}).join(',');
    case 'open':
        session.file = File.openTextFile(first, toInteger(second));
        break;
    case 'resource':
        session.file = File.openTextResource(first);
        break;
    case 'temporary':
        session.temporary = new TemporaryFile();
        remember(session.temporary.getFilename());
        session.file = File.openTextFile(session.temporary, FileAccessReadWriteTrunc);
        break;
    case 'write':
        session.file.writeFile(first + '\n');
        break;
    case 'read':
        return (session.file.readFile() ?? 'end').findReplace('\n', '');
    case 'seek':
        session.file.setPos(toInteger(first));
        break;
    case 'tell':
        return session.file.getPos();
    case 'absolute':
        name = remember(new FileName(first == 'settings' ? LibraryDefaultsFile : first).getAbsolutePath());
        File.openTextFile(name, FileAccessWrite).writeFile('absolute');
        return name.isAbsolute();
    case 'link':
        return runOperation('show', remember(new FileName(first).getFileInfo(true).fileLinkTarget));
    case 'throw':
        try { first.noSuchMethod(1).length(); } catch (RuntimeError error) { remember(error); }
        break;
    case 'script':
        if ((name = chooseFile(InFileSave, FileTypeLog)) == nil)
            return 'cancelled';
        setLogFile(session.transcript = name, LogTypeTranscript);
        break;
    case 'unscript':
        if (session.transcript == nil)
            return 'not recording';
        setLogFile(session.transcript = nil, LogTypeTranscript);
        break;
    case 'record':
        setLogFile(first, toInteger(second));
        break;
    case 'console':
        session.console = logConsoleCreate(first, 'latin1', 80);
        break;
    case 'log':
        logConsoleSay(session.console, first + '\n');
        break;
    case 'save':
        if ((name = first ?? chooseFile(InFileSave, FileTypeT3Save)) == nil)
            return 'cancelled';
        saveGame(name);
        break;
    case 'restore':
        restoreGame(first ?? chooseFile(InFileOpen, FileTypeT3Save));
        break;
    default:
        return operation;
    }
    return nil;
}

property noSuchMethod;
