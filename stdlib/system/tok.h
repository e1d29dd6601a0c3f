#charset "us-ascii"
#pragma once

// The parts of tokens and rules, for the Tokenizer in the module tok.t.

// A token is its value, its `enum token` type, and the text as typed.
#define getTokVal(tok)  ((tok)[1])
#define getTokType(tok) ((tok)[2])
#define getTokOrig(tok) ((tok)[3])

// Tokenizer.rules_ describes these.
#define tokRuleName(rule) (rule[1])
#define tokRulePat(rule)  (rule[2])
#define tokRuleType(rule) (rule[3])
#define tokRuleVal(rule)  (rule[4])
#define tokRuleTest(rule) (rule[5])
