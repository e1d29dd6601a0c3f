// An object of every intrinsic class, for the stories of the fuzz targets.

#include <bignum.h>
#include <date.h>
#include <dict.h>
#include <dynfunc.h>
#include <file.h>
#include <gramprod.h>
#include <strbuf.h>
#include <strcomp.h>
#include <tok.h>

dictionary words;
dictionary property noun;
grammar phrase(one): noun->word | 'the' phrase->inner | phrase phrase: object;

class Specimen: object
    noun = 'lamp'
    value = 1
    compute(argument) { return value; }
;

specimens()
{
    local captured = 1, vector = new Vector([1, 'two', 3]), table = [1 -> 2, 'a' -> vector, * -> 0];
    local weak = new WeakRefLookupTable(), comparator = new StringComparator(4, nil, [['ä', 'ae', 0, 0]]);
    local file = File.openRawFile('data', FileAccessReadWriteTrunc), buffer = new StringBuffer();
    weak[vector] = table;
    buffer.append('é text');
    words.setComparator(comparator);
    return [new Specimen(), vector, table, weak, buffer, new ByteArray('bytes'), new BigNumber('2.5', 10),
        new RexPattern('(a)|b*'), new CharacterSet('latin1'), new Date(2001, 2, 3), new TimeZone('UTC+1'),
        comparator, words, phrase, file, new FileName('a/b'), new TemporaryFile(), {[args]: captured++},
        vector.createIterator(), table.createLiveIterator(), new DynamicFunc('function(x) { return [x]; }'),
        t3GetStackTrace(1, T3GetStackDesc).frameDesc_, [1, ['a', nil]], 'aé€ text'];
}

exercise(thing)
{
    if (thing.ofKind(AnonFuncPtr) || thing.ofKind(DynamicFunc))
        thing(1);
    else if (thing.ofKind(Iterator))
        thing.getNext(), thing.getCurKey();
    else if (thing.ofKind(Vector) || thing.ofKind(StringBuffer))
        thing.append(4), thing[1];
    else if (thing.ofKind(LookupTable))
        thing[thing.getEntryCount()] = thing.keysToList(), thing.removeElement(1);
    else if (thing.ofKind(ByteArray))
        thing[2] = thing[1];
    else if (thing.ofKind(BigNumber))
        thing * thing + 1;
    else if (thing.ofKind(RexPattern))
        rexSearch(thing, 'abb');
    else if (thing.ofKind(CharacterSet))
        'é'.mapToByteArray(thing);
    else if (thing.ofKind(Date))
        thing.formatDate('%c');
    else if (thing.ofKind(TimeZone))
        thing.getHistory();
    else if (thing.ofKind(Dictionary))
        thing.addWord(Specimen, 'lantern', &noun), thing.correctSpelling('lanp', 1);
    else if (thing.ofKind(GrammarProd))
        thing.addAlt('noun \'lit\'', Specimen, words, ['noun' -> &noun]),
            thing.parseTokens(Tokenizer.tokenize('the lamp lit'), words);
    else if (thing.ofKind(File))
        thing.packBytes('l', 1);
    else if (thing.ofKind(StackFrameDesc))
        thing.getVars();
    toString(thing);
}
