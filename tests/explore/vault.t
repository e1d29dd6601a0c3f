// A story with a grammar, a dictionary and a parser of its own, which prints the errors that it
// catches.

#include <tads.h>
#include <dict.h>
#include <gramprod.h>
#include <tok.h>

dictionary words;
dictionary property noun;

lever: object noun = 'lever' isPulled = nil;
gem: object noun = 'gem';

grammar nounPhrase: noun->word: object
    thing = (words.findWord(word, &noun)[1])
;

grammar command(pull): 'pull' nounPhrase->phrase: object
    run()
    {
        try { "<<phrase.thing.missing.name>>"; } catch (RuntimeError expected) { }
        "Pulled. ";
        phrase.thing.isPulled = true;
    }
;

grammar command(polish): 'polish' nounPhrase->phrase: object
    run() { "It gains <<6 / (lever.isPulled && phrase.thing == gem ? 0 : 2)>> facets. "; }
;

grammar command(save): 'save': object
    run() { throw new RuntimeError(1); }
;

main(args)
{
    "You see a lever and a gem.\n>";
    for (local line = inputLine(); line != nil; line = inputLine())
    {
        try
        {
            local parses = command.parseTokens(Tokenizer.tokenize(line), words);
            if (parses != [])
                parses[1].run();
        }
        catch (RuntimeError error)
        {
            "[<<error.exceptionMessage>>]";
        }
        "\n>";
    }
}
