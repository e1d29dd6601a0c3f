#charset "utf-8"
#include <tads.h>
// modules: tok gramprod
#include <tok.h>
#include <dict.h>
#include <gramprod.h>
#include "../support/show.h"
// Constructors, empty rules, stars, badness and story comparators in parseTokens().

dictionary words;
dictionary property noun;
ball: object  noun = 'ball';

log: object  made = [];
class Phrase: object
    construct() { log.made += grammarTag; }
    describe = [grammarTag, firstTokenIndex, lastTokenIndex]
        + [left_, right_].subset({x: x}).mapAll({x: dataType(x) == TypeObject ? x.describe : x})
;
grammar item(literal): 'ball'->left_ : Phrase;
grammar item(noun): noun->left_ : Phrase;
grammar item(empty): () : Phrase;
grammar pair(pair): item->left_ item->right_ 'go' : Phrase;
grammar open(open): 'go' * : Phrase;
grammar sum(one): tokWord->left_ : Phrase;
grammar sum(more): sum->left_ 'and' sum->right_ : Phrase;
grammar guess(good): 'ball' : Phrase;
grammar guess(worse): [badness 200] tokWord : Phrase;
grammar guess(bad): [badness 100] tokWord->left_ : Phrase;
grammar rival(first): [badness 100] 'a' : Phrase;
grammar rival(second): [badness 100] tokWord : Phrase;
grammar chain(last): [badness 100] 'a' * : Phrase;
grammar chain(link): 'a' chain->right_ : Phrase;

sameLength: object
    calcHash(word) { return word.length; }
    matchValues(input, word) { return input.length == word.length ? word : nil; }
;

matches(production, line) { return production.parseTokens(Tokenizer.tokenize(line), words); }
parse(production, line) { return matches(production, line).mapAll({m: m.describe}); }

main(args)
{
    show('empty rules', {: parse(pair, 'ball go') });
    show('constructors', {: log.made });
    show('star', {: parse(open, 'go far away') });
    show('left recursion', {: parse(sum, 'a and b and c') });
    show('badness', {: [parse(guess, 'ball'), parse(guess, 'cube')] });
    show('equally bad', {: [parse(rival, 'a'), parse(chain, 'a a a')] });
    show('long input', {: matches(chain, makeString('a ', 160)).length });
    show('a production is of its own kind', {: [item.ofKind(item), item.ofKind(pair)] });
    show('short token', {: item.parseTokens([['ball']], words) });
    show('rules',
        {: pair.getGrammarInfo()[1].gramTokens.mapAll({t: [t.gramTokenType, t.gramTargetProp != nil]}) });
    words.setComparator(sameLength);
    show('story comparator', {: matches(pair, 'cube up').mapAll({m: m.tokenMatchList}) });
    words.setComparator(nil);
    savepoint();
    guess.deleteAlt('bad');
    open.clearAlts(words);
    show('deleted', {: [parse(guess, 'cube'), parse(open, 'go'), words.findWord('go').length] });
    undo();
    show('undone', {: [parse(guess, 'cube'), parse(open, 'go'), words.findWord('go').length] });
}
