//! Grammars that the reference cannot finish, so that no recorded case covers them.

use std::sync::atomic::AtomicBool;

use super::*;
use crate::heap::Heap;
use crate::value::{ObjectId, Value};

/// Each production is a list of rules, in which a number is a production and a word a literal.
fn count_parses(grammar: &[Vec<String>], input: &str) -> usize {
    let mut heap = Heap::default();
    let ids: Vec<ObjectId> = grammar.iter().map(|_| heap.create_instance(&[])).collect();
    let item = |word: &str| Item {
        target: None,
        matcher: word.parse().map_or_else(
            |_| Matcher::Literal(word.into()),
            |number: usize| Matcher::Production(ids[number]),
        ),
    };
    let rule = |rule: &String| Alternative {
        score: 0,
        badness: 0,
        class: ids[0],
        items: rule.split_whitespace().map(item).collect(),
    };
    let productions: Vec<_> = grammar
        .iter()
        .map(|rules| Production::new(rules.iter().map(rule).collect()))
        .collect();
    let words: Vec<&str> = input.split_whitespace().collect();
    let token = |_| Token {
        kind: Value::NIL,
        parts_of_speech: Default::default(),
        filing: 0,
    };
    let tokens: Vec<Token> = words.iter().map(token).collect();
    let production = |id| productions.get(ids.iter().position(|&other| other == id)?);
    let match_literal = |at: usize, word: &str| (words[at] == word).into();
    let parses = parse_tokens(
        ids[0],
        &tokens,
        None,
        production,
        match_literal,
        &AtomicBool::new(false),
    );
    parses.map_err(|stop| stop.describe()).unwrap().len()
}

fn rules(text: &str) -> Vec<String> {
    text.split('|').map(String::from).collect()
}

#[test]
fn dead_ends_are_not_explored() {
    let mut grammar: Vec<_> = (1..60)
        .map(|next| rules(&format!("{next} a | {next} b | {next}")))
        .collect();
    grammar.push(rules("x"));
    assert_eq!(count_parses(&grammar, "x"), 1);
    assert_eq!(count_parses(&grammar, "x a"), 59);
    assert_eq!(count_parses(&grammar, "x c"), 0);
}

#[test]
fn indirect_left_recursion_ends() {
    let grammar = [rules("1 a | x"), rules("0 b")];
    assert_eq!(count_parses(&grammar, "x b a b a"), 1);
    assert_eq!(count_parses(&grammar, "x b a b"), 0);
}

#[test]
fn long_input_needs_no_deep_native_stack() {
    let input = "a ".repeat(1000);
    assert_eq!(count_parses(&[rules("a | a 0")], &input), 1);
    assert_eq!(count_parses(&[rules("a | 0 a")], &input), 1);
}
