#include <tads.h>
#include <dynfunc.h>
#include <bignum.h>
#include <tok.h>
#include <gramprod.h>
// modules: dynfunc tok gramprod
// Code and rules that are compiled while the story runs.
#define twice(x) (2 * (x))
#define sizeSmall 3
#define size(which) size##which
#define total(first, rest...) (first rest#foreach: + rest::)
property word_;
dictionary words;
grammar colour: 'red' : object;
grammar phrase: 'nothing' : object;
class Made: DynamicProd;
lamp: object name = 'lamp' peek(source) { local extra = 5; return ({: extra, Compiler.eval(source, t3GetStackTrace(1, T3GetStackDesc).frameDesc_) + name}); };

main(args)
{
    "<<Compiler.eval('twice(size(Small)) + total(1, 2, 3)')>>\n";
    "<<Compiler.eval('1.25 * toNumber(\'2\')')>> <<Compiler.eval('rexMatch(R\'a+\', \'aab\')')>>\n";
    local pick = Compiler.compile('function(x) { switch (x) { case \'a\': return 1; case lamp: return 2; } return 3; }');
    "<<pick('a')>> <<pick(lamp)>> <<pick(nil)>>\n";
    local counter = Compiler.compile('function(n) { return function() { return n++; }; }')(4);
    "<<counter()>> <<counter()>> <<lamp.peek('name + extra')()>>\n";
    phrase.addAlt('"the" colour->word_ | "a" ("big" | ) colour->word_', Made, words, Compiler.symtab_);
    foreach (local text in ['the red', 'a red', 'a big red', 'big red'])
        "<<phrase.parseTokens(Tokenizer.tokenize(text), words).length()>> ";
    "<<[words.isWordDefined('big'), Made.grammarAltProps == [&word_]].join(' ')>>\n";
}
