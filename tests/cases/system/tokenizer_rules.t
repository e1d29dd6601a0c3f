// modules: tok
#include <tads.h>
#include <tok.h>

swapper: Tokenizer
    notTaboo(text) { return text != 'xy'; }
;

show(tokenizer, text)
{
    try { "<<tokenizer.tokenize(text).mapAll({tok: getTokVal(tok) + '=' + getTokOrig(tok)}).join(' ')>>\n"; }
    catch (TokErrorNoMatch error) { "stuck at <<error.remainingStr_>>\n"; }
}

main(args)
{
    show(Tokenizer, 'Take 12 Coins, "now"');
    show(Tokenizer, 'mail a@b');
    swapper.insertRule(['pair', R'(x)(<alpha>)', tokWord, '%2%1', &notTaboo], 'word', nil);
    show(swapper, 'xa xy');
    swapper.deleteRule('pair');
    show(swapper, 'xa xy');

    // A rule sees where it is in the whole text.
    swapper.insertRuleAt(['first', R'^2', tokWord, 'first', nil], 1);
    swapper.insertRuleAt(['edge', R'%<7', tokWord, 'edge', nil], 1);
    show(swapper, '27;2;7');
}
