#charset "utf-8"
#include <tads.h>
#include <dict.h>
#include <strcomp.h>
#include "../support/show.h"
// The order of a Dictionary's answers, under each kind of comparator.

dictionary words;
dictionary property noun, adjective;

toy: object  name = 'toy'  noun = 'ball' 'book' 'box' 'flashlight' 'Boot' 'café'  adjective = 'ball' 'obk';
lamp: object  name = 'lamp'  noun = 'ball' 'books' 'flash';

byInitial: object
    calcHash(word) { return word.length; }
    matchValues(input, word) { return input.startsWith(word.substr(1, 1)) ? 'near' : nil; }
;

look(word, [part]) { return words.findWord(word, part...).mapAll({x: dataType(x) == TypeObject ? x.name : x}); }
everything()
{
    local all = [];
    words.forEachWord({owner, word, part: all += word});
    return all;
}

main(args)
{
    show('order', {: everything() });
    show('exact', {: [look('ball'), look('ball', &adjective), look('BALL')] });
    show('spelling', {: words.correctSpelling('bok', 2) });
    show('exchanged letters', {: words.correctSpelling('blal', 3) });
    local loose = new StringComparator(5, nil, [['é', 'e', 0x100, 0x200], ['ä', 'ae', 0x400, 0x800]]);
    words.setComparator(loose);
    show('refiled', {: everything() });
    show('loosely', {: [look('FLASH'), look('cafe'), look('CAFE'), look('flas')] });
    show('comparator',
        {: [loose.calcHash('Bärlauch'), loose.matchValues('baer', 'bär'), loose.matchValues('ss', 'ß')] });
    show('loose spelling',
        {: ['flsah', 'flas', 'flashlx', 'boot'].mapAll({w: words.correctSpelling(w, 1)}) });
    show('filter',
        {: [words.isWordDefined('flashl'), words.isWordDefined('flashl', {r: !(r & StrCompTrunc)})] });
    words.setComparator(byInitial);
    words.addWord(lamp, ['bulb', 'glow'], &noun);
    words.removeWord(toy, 'book', &noun);
    show('story comparator', {: [look('bzzz'), words.isWordDefined('gxxx'), words.isWordDefined('g')] });
    show('story order', {: everything() });
    words.setComparator(byInitial);
    show('the same comparator again', {: everything() });
}
