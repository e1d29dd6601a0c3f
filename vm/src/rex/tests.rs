//! Expected values are those of the reference interpreter.

use std::sync::atomic::AtomicBool;

use super::*;

/// The match and its groups as `offset:text`, with `-` for a group that took no part.
fn find(pattern: &str, text: &str, search: impl Fn(Searcher) -> Option<Captures>) -> String {
    let regex = Regex::new(pattern, false).unwrap();
    let (mut scratch, interrupt) = (Scratch::default(), AtomicBool::new(false));
    let found = search(Searcher::new(&regex, text, &mut scratch, &interrupt));
    if !regex.has_back_references {
        let mut remembering = Searcher::new(&regex, text, &mut scratch, &interrupt);
        remembering.matcher.remember_everything();
        assert_eq!(search(remembering), found, "{pattern} on {text}");
    }
    let Some(captures) = found else {
        return "none".into();
    };
    let groups = (0..=regex.group_count()).map(|number| match captures.group(number) {
        Some(range) => format!("{}:{}", range.start, &text[range.clone()]),
        None => "-".into(),
    });
    groups.collect::<Vec<_>>().join(" ")
}

fn first(pattern: &str, text: &str) -> String {
    find(pattern, text, |searcher| searcher.first(0).unwrap())
}

fn check(cases: &[(&str, &str, &str)]) {
    for (pattern, text, expected) in cases {
        assert_eq!(first(pattern, text), *expected, "{pattern} on {text}");
    }
}

#[test]
fn each_choice_goes_by_the_length_of_the_whole_match() {
    check(&[
        ("(a|ab)(c|bcd)(d*)", "abcd", "0:abcd 0:a 1:bcd 4:"),
        ("(a|ab)(b*)", "abb", "0:abb 0:a 1:bb"),
        ("(a*)(ab)?", "aab", "0:aab 0:a 1:ab"),
        ("(a*)(ab)?(b*)", "aab", "0:aab 0:aa - 2:b"),
        ("(a.*?b)*", "a1ba2b", "0:a1ba2b 3:a2b"),
        (".*?(b|ab.*)", "aabcc", "0:aab 2:b"),
        ("(.*?)(b.|ab)", "aabcc", "0:aab 0:a 1:ab"),
        ("(a|ab)+?", "abab", "0:ab 0:ab"),
        ("<min>(a*)(a*)b", "aab", "0:aab 0:aa 2:"),
        ("((a)|(b))*", "ab", "0:ab 1:b 0:a 1:b"),
        ("<fe>a.*d|bc", "abcd", "1:bc"),
        ("<fe><min>a*b", "aab", "2:b"),
    ]);
}

#[test]
fn empty_things_neither_match_alone_nor_loop() {
    check(&[
        ("x(a|)y", "xy", "none"),
        ("", "a", "0:"),
        ("(a?b?)*c", "ababc", "2:abc 2:ab"),
        ("(a?){2,4}", "a", "0:a 1:"),
        ("(x?)%1*y", "y", "0:y 0:"),
    ]);
}

#[test]
fn misplaced_specials_are_literal_or_dropped() {
    check(&[
        ("a^b$c", "a^b$c", "0:a^b$c"),
        ("^*a", "*a", "0:*a"),
        ("a)b%", "ab", "0:ab"),
        ("((a)b", "ab", "0:ab 0:ab 0:a"),
        ("<foo>", "<foo>", "0:<foo>"),
        ("[]-^]+", "a^-]", "1:^-]"),
        ("[z-a]{2}", "mmm", "0:mm"),
    ]);
}

#[test]
fn case_folding_and_assertions() {
    check(&[
        ("<nocase>ass", "Aß", "0:Aß"),
        ("<nocase>ß+", "SSß", "0:SSß"),
        ("<nocase>[À-Ý]<upper>", "éaéB", "3:éB"),
        ("(?<=^|[.!]<space>+)%<b%w*", "a b.  bé", "6:bé"),
        ("(?=(a))(.)", "a", "0:a - 0:a"),
        ("(%w)(%w)%2%1", "a noon", "2:noon 2:n 3:o"),
    ]);
}

#[test]
fn searching_backwards_mirrors_the_modes() {
    for (pattern, limit, expected) in [
        ("a+", 5, "1:aaa"),
        ("a+", 3, "1:aa"),
        ("<fe>a+", 5, "3:a"),
        ("<min>a*b", 5, "4:b"),
        ("a$", 3, "none"),
    ] {
        let found = find(pattern, "baaab", |searcher| searcher.last(limit).unwrap());
        assert_eq!(found, expected, "{pattern}");
    }
}

#[test]
fn ambiguous_patterns_and_long_texts_finish() {
    assert_eq!(first("(a+)+b", &"a".repeat(200)), "none");
    assert_eq!(first("(a|aa|.)*?(a|a)*b", &"a".repeat(200)), "none");
    assert!(first("(a|a.)*b", &("a".repeat(50_000) + "b")).ends_with("b 49999:a"));
    assert_eq!(first("((?:(?:ab){0}){4000000000}){999}c", "c"), "0:c 0:");
    assert_eq!(Regex::new(&"(".repeat(9999), false).err(), Some(TooComplex));
    assert_eq!(
        Regex::new("((ab){999}){999}", false).err(),
        Some(TooComplex)
    );
}

#[test]
fn an_endless_match_can_be_interrupted() {
    let regex = Regex::new("(a|a)*%1b", false).unwrap();
    let (text, mut scratch) = ("a".repeat(99), Scratch::default());
    let interrupt = AtomicBool::new(true);
    let searcher = Searcher::new(&regex, &text, &mut scratch, &interrupt);
    assert_eq!(searcher.first(0), Err(Abandoned::Interrupted));
}

/// `find` compares the two ways of matching.
#[test]
fn remembering_changes_no_result() {
    const PIECES: [&str; 16] = [
        "a", "a", "é", ".", "(", "(", ")", ")", "|", "*", "+", "*?", "?", "{1,2}", "(?=", "(?<!",
    ];
    let mut state = 1_u32;
    let mut draw = |bound: usize| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 16) as usize % bound
    };
    for _ in 0..3000 {
        let pattern: String = (0..10).map(|_| PIECES[draw(PIECES.len())]).collect();
        let text: String = (0..7).map(|_| ['a', 'a', 'é'][draw(3)]).collect();
        first(&pattern, &text);
    }
}
