#charset "utf-8"
#include <tads.h>
#include <file.h>
#include <bignum.h>
#include "../support/fmt.h"
// modules: file
// Text, data and raw files, and the exceptions that they throw.

show(label, v) { tadsSay((label + ': ' + fmt(v)).htmlify(), '\n'); }
attempt(label, f)
{
    try { show(label, f()); }
    catch (RuntimeError e) { show(label, e.errno_); }
    catch (FileException e)
    {
        local kinds = [FileNotFoundException -> 'not found', FileCreationException -> 'not created',
                       FileIOException -> 'failed', FileClosedException -> 'closed', FileModeException -> 'wrong mode'];
        show(label, kinds[e.getSuperclassList()[1]]);
    }
}

enum red;

written(digits)
{
    local f = File.openRawFile('scratch', FileAccessWrite);
    f.packBytes('H*', digits);
    f.closeFile();
    return 'scratch';
}

rest(f)
{
    local values = [];
    for (local v = f.readFile(); v != nil; v = f.readFile())
        values += v == red ? 'red' : v;
    return values;
}

main(args)
{
    show('line ends', rest(File.openTextFile(written('610D0A620D630A0A64'), FileAccessRead, 'ascii')));
    show('wide text', rest(File.openTextFile(written('010A0D000A006200'), FileAccessRead, 'utf-16le')).mapAll({s: s.toUnicode()}));

    local f = File.openTextFile('text', FileAccessReadWriteTrunc, 'latin1');
    f.writeFile('é\n');
    savepoint();
    f.writeFile(12);
    undo();
    f.writeFile(makeString('x', 500));
    show('size', [f.getFileSize(), f.getPos(), f.getCharacterSet().getName()]);
    f.setPos(0);
    show('text', rest(f).mapAll({s: [s.substr(1, 3), s.length()]}));
    attempt('bytes from text', {: f.unpackBytes('C')});
    f.closeFile();
    attempt('closed', {: f.getPos()});

    f = File.openDataFile('values', FileAccessWrite);
    foreach (local v in [5, 'é', true, red, 1.25, new ByteArray('ab')])
        f.writeFile(v);
    attempt('nil as data', {: f.writeFile(nil)});
    attempt('write only', {: f.readFile()});
    f.closeFile();
    show('data', rest(File.openDataFile('values', FileAccessRead)));
    show('stored as', File.openRawFile('values', FileAccessRead).unpackBytes('H46 x H*'));
    attempt('damaged data', {: File.openDataFile(written('0105'), FileAccessRead).readFile()});

    f = File.openRawFile(written('4142434445'), FileAccessReadWriteKeep);
    show('unpacked', f.unpackBytes('a2'));
    f.packBytes('a', 'x');
    local array = new ByteArray(4), copy = File.openRawFile('copy', FileAccessReadWriteTrunc);
    show('bytes read', f.readBytes(array, 2));
    copy.writeBytes(array, 2, 2);
    copy.writeBytes(f, 1, 2);
    copy.setPos(0);
    show('copied', copy.digestMD5() == 'DEBx'.digestMD5());
    attempt('missing', {: File.openRawFile('missing', FileAccessRead)});
    attempt('no folder', {: File.openRawFile('missing/file', FileAccessWrite)});
    attempt('no resource', {: File.openRawResource('missing')});
    attempt('nothing to delete', {: File.deleteFile('missing')});

    show('paths', ['a', '/a', 'a/b/', 'x/../y'].mapAll({s: [new FileName(s).getPath(), new FileName(s) + 'z']}));
    new FileName('top').createDirectory();
    new FileName('top/inner').createDirectory();
    new FileName('copy').renameFile('top/inner/copy');
    local seen = [];
    new FileName('top').forEachFile({name: seen += name.getFileInfo().specialLink ? [] : name.getName()}, true);
    show('walk', seen);
    attempt('not empty', {: new FileName('top').removeDirectory()});
}
