// modules: file.t
#include <tads.h>
#include <file.h>
#include <strbuf.h>
#include <bytearr.h>
#include <dict.h>
#include <clew.h>

dictionary words;
dictionary property noun;

class Thing: object  weight = 1;
box: Thing  list = static new Vector()  table = static new LookupTable()  buffer = nil  bytes = nil  made = nil;
transient screen: object  lines = 0;
notes: NoRollback  tries = 0  log = static new Vector();
endings: Persistent  seen = 0  names = static new Vector();

flag(value) { return value ? 'yes' : 'no'; }

refused(name, action) { "<<name>>:<<flag(tentatively(action).exception != nil)>> "; }

main(args)
{
    local captured = 0;
    box.buffer = new StringBuffer();
    box.bytes = new ByteArray(2);
    local iterator = [1, 2, 3].createIterator();
    local next = tentatively({: rand(1000000)}).value;
    local trial = tentatively(function()
    {
        ++captured;
        box.weight = 5;
        box.list.append(1);
        box.table['key'] = 1;
        box.buffer.append('text');
        box.bytes[1] = 7;
        words.addWord(box, 'box', &noun);
        iterator.getNext();
        ++screen.lines;
        ++notes.tries;
        notes.log.append('tried');
        ++endings.seen;
        endings.names.append('bad');
        box.made = new Thing();
        box.made.weight = 8;
        "Hello, <b>world</b> &amp; all.\nSecond line.";
        return box.made;
    });
    "back: <<captured>> <<box.weight>> <<box.list.length()>> <<box.table.getEntryCount()>>
    <<box.buffer.length()>> <<box.bytes[1]>> <<flag(words.isWordDefined('box'))>> <<iterator.getNext()>>
    <<screen.lines>> <<endings.seen>> <<endings.names.length()>> <<flag(next == rand(1000000))>>\n";
    "kept: <<notes.tries>> <<notes.log.length()>> <<trial.value.weight>>\n";
    "output: [<<trial.output.htmlify().findReplace('\n', '|')>>]\n";
    foreach (local change in trial.changes)
    {
        if (change[2] == &weight || change[2] == &lines)
            "change: <<change[3]>> to <<change[4]>>\n";
    }
    "changes: <<trial.changes.length()>>\n";

    tentatively({: ++notes.tries, notes.log.append(1)}, true);
    "everything: <<notes.tries>> <<notes.log.length()>>\n";

    trial = tentatively(function() { box.weight = 2; box.weight = 1; "before "; throw new Exception('oops'); });
    "thrown: <<trial.exception.getExceptionMessage()>> <<trial.output>> <<trial.changes.length()>> <<flag(trial.value)>>\n";

    trial = tentatively(function()
    {
        box.weight = 2;
        local mine = new Thing();
        local inner = tentatively(function() { box.weight = 3; mine.weight = 4; "inner"; t3RunGC(); });
        "outer <<inner.output>> <<inner.changes.length()>> <<box.weight>> <<mine.weight>>";
    });
    "nested: <<trial.output>>, <<box.weight>>\n";

    rexMatch('(a+)', 'aaa');
    tentatively({: rexMatch('(b+)', 'b'), t3SetSay({text: nil})});
    "match: <<rexGroup(1)[3]>>\n";

    refused('line', {: inputLine()});
    refused('key', {: inputKey()});
    refused('event', {: inputEvent(1)});
    refused('dialog', {: inputDialog(InDlgIconNone, 'Sure?', InDlgYesNo, 1, 2)});
    refused('choose', {: chooseFrom(['a'])});
    refused('write', {: File.openTextFile('new.txt', FileAccessWrite)});
    local file = File.openTextFile('open.txt', FileAccessWrite);
    refused('append', {: file.writeFile('no')});
    file.writeFile('yes');
    file.closeFile();
    refused('delete', {: File.deleteFile('open.txt')});
    refused('temporary', {: new TemporaryFile().deleteFile()});
    refused('read', {: File.openTextFile('open.txt', FileAccessRead).readFile()});
    refused('log', {: setLogFile('log.txt')});
    refused('save', {: saveGame('game.t3v')});
    refused('restore', {: restoreGame('game.t3v')});
    refused('undo', {: undo()});
    refused('restart', {: restartGame()});
    refused('slot', {: saveSlot('a')});
    refused('load', {: loadSlot('a')});
    refused('back', {: rollBack()});
    refused('forward', {: rollForward()});
    refused('block', {: blockRollback()});
    refused('fix', {: fixRollback()});
    refused('switch', {: setRollbackEnabled(nil)});
    refused('data', {: checkpoint(1)});
    refused('menu', {: chooseFrom([])});
    "\n";

    savepoint();
    box.weight = 6;
    tentatively({: box.weight = 7});
    undo();
    "undone: <<box.weight>>\n";
}
