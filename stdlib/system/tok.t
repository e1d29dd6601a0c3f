#charset "us-ascii"

// Splits text into the tokens that GrammarProd.parseTokens() takes.

#include "tads.h"
#include "dict.h"
#include "tok.h"

enum token tokPunct, tokWord, tokString, tokInt;

class Tokenizer: object
    // The first rule that matches makes the next token. A rule is a list of:
    //   1. a name, for insertRule() and deleteRule();
    //   2. a regular expression;
    //   3. the token's type;
    //   4. its value: nil for the text itself, a replacement as for rexReplace(), or a method
    //      (text, type, tokens) that appends any number of tokens;
    //   5. nil, or a method (text) that can turn the match down.
    rules_ = static [
        ['whitespace', R'<Space>+', nil, &tokCvtSkip, nil],
        ['punctuation', R'[.,;:?!]', tokPunct, nil, nil],
        ['word', R'<Alpha>(<AlphaNum>|[-\'])*', tokWord, &tokCvtLower, nil],
        ['string single-quote', R'\'(.*)\'', tokString, nil, nil],
        ['string double-quote', R'"(.*)"', tokString, nil, nil],
        ['integer', R'[0-9]+', tokInt, nil, nil]
    ]

    // The list of tokens in the text. Throws TokErrorNoMatch where no rule applies.
    tokenize(text)
    {
        local tokens = new Vector(16), start = 1, end = text.length();
    nextToken:
        while (start <= end)
        {
            foreach (local rule in rules_)
            {
                local matchLength = rexMatch(tokRulePat(rule), text, start);
                if (!matchLength)
                    continue;
                local typed = text.substr(start, matchLength);
                if (tokRuleTest(rule) != nil && !self.(tokRuleTest(rule))(typed))
                    continue;

                local conversion = tokRuleVal(rule), type = tokRuleType(rule);
                if (conversion == nil)
                    tokens.append([typed, type, typed]);
                else if (dataType(conversion) == TypeProp)
                    self.(conversion)(typed, type, tokens);
                else
                    tokens.append([
                        rexReplace(tokRulePat(rule), typed, conversion, ReplaceOnce), type, typed]);
                start += matchLength;
                continue nextToken;
            }
            throw new TokErrorNoMatch(text.substr(start));
        }
        return tokens.toList();
    }

    tokCvtLower(text, type, tokens) { tokens.append([text.toLower(), type, text]); }
    tokCvtSkip(text, type, tokens) { }

    // Adds a rule before or after the named one. An unknown name stands for the last rule.
    insertRule(rule, neighbour, after)
    {
        local index = _ruleIndex(neighbour) ?? rules_.length();
        insertRuleAt(rule, after ? index + 1 : index);
    }

    insertRuleAt(rule, index) { rules_ = rules_.insertAt(index, rule); }

    deleteRule(ruleName)
    {
        local index = _ruleIndex(ruleName);
        if (index != nil)
            deleteRuleAt(index);
    }

    deleteRuleAt(index) { rules_ = rules_.removeElementAt(index); }

    _ruleIndex(ruleName) { return rules_.indexWhich({rule: tokRuleName(rule) == ruleName}); }
;

class TokenizerError: Exception
    displayException() { "Tokenizer exception"; }
;

class TokErrorNoMatch: TokenizerError
    // The text from the point where no rule matched, and its first character.
    remainingStr_ = nil
    curChar_ = nil

    construct(remainder)
    {
        remainingStr_ = remainder;
        curChar_ = remainder.substr(1, 1);
    }

    displayException() { "Tokenizer error: unexpected character '<<curChar_.htmlify()>>'"; }
;
