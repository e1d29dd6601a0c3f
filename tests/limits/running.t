// Does what a line names, at the size that it gives. See running.rs.

#include <tads.h>
#include <bignum.h>
#include <date.h>
#include <dict.h>
#include <dynfunc.h>

holder: object value = nil;

calls(depth) { return depth == 0 ? 0 : calls(depth - 1) + 1; }
callbacks(depth) { return depth == 0 ? 0 : [depth - 1].mapAll(callbacks); }
megabyte() { return makeString(makeString('a', 1024), 1024); }

nest(depth, width = 1)
{
    local inner = 1;
    for (local i in 1..depth)
        inner = makeList(inner, width);
    return inner;
}

act(name, size)
{
    switch (name)
    {
    case 'calls': return calls(size);
    case 'callbacks': return callbacks(size);
    case 'megabytes': return List.generate({: megabyte()}, size);
    case 'compiled':
        for (local i in 1..size)
            new DynamicFunc('1' + makeString(' ', 1 << 16));
        return nil;
    case 'string': return makeString('a', size);
    case 'bytes': return new ByteArray(size);
    case 'date': return tadsSay(new Date().formatDate(makeString('%d', size)).length(), ' ');
    case 'list': return makeList(1, size);
    case 'joined': return makeList(nil, size).join(megabyte());
    case 'shown': return tadsSay([makeString(megabyte(), size), nil]);
    case 'compared': return nest(size) == nest(size);
    case 'hashed': return [nest(size) -> 1];
    case 'written': return toString(nest(size));
    case 'doubled': return nest(size, 2) == nest(size, 2);
    case 'repeats': return rexMatch('(ab){<<size>>}', 'a');
    case 'choices': return rexMatch('(?:a|.)*b', makeString('a', size));
    case 'boundaries': return rexMatch('(?:(((((((((a))))))))))*', makeString('a', size));
    case 'groups': return String.packBytes(makeString('(', size) + 'x' + makeString(')', size));
    case 'idle': return String.packBytes('(x X)<<size>>');
    case 'reread': return new ByteArray(megabyte()).mapToString().unpackBytes('(b* @0)<<size>>');
    case 'copies': return String.packBytes('[a1]*', makeList(megabyte(), size));
    case 'loop': while (size > 1) { } return nil;
    case 'backtracking': return rexMatch('(a|.)*%1b', makeString('a', size));
    case 'search': return rexSearch(makeString('a', size) + 'b', makeString('a', size * 100));
    case 'spelling':
        local words = new Dictionary();
        words.addWord(holder, makeString('ab', size), &value);
        return words.correctSpelling(makeString('ba', size), size);
    case 'pi': return BigNumber.getPi(size);
    case 'digits': return new BigNumber(2, size + 1000).sine();
    case 'saved': holder.value = nest(size); saveGame('game'); return restoreGame('game');
    case 'banners':
        return List.generate({: bannerCreate(nil, BannerLast, nil, BannerTypeText, BannerAlignTop,
                                             1, BannerSizeAbsolute, 0)}, size);
    case 'tables': return tadsSay(makeString('<table><tr><td><blockquote><ul>', size));
    default: throw new Exception('no such thing');
    }
}

main(args)
{
    for (;;)
    {
        local words = inputLine().split(' ');
        act(words[1], toInteger(words[2]));
        "done";
    }
}
