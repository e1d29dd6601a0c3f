//! Regular expressions: a pattern, a line break, and the text to search, which is also a replacement.

use std::sync::LazyLock;

use super::sources::{Seeds, story, strings_near};
use super::stage::ask;

static STORY: LazyLock<Vec<u8>> = LazyLock::new(|| story(include_bytes!("regex.t"), ""));

pub fn run(input: &[u8]) {
    ask(&STORY, &String::from_utf8_lossy(input));
}

pub fn seeds(_: Seeds) -> Vec<Vec<u8>> {
    let patterns = strings_near(&["rexSearch", "rexMatch", "rexReplace"]).into_iter();
    patterns
        .filter(|pattern| pattern.contains(['(', '[', '<', '%', '*', '+', '|']))
        .map(|pattern| format!("{pattern}\naab Abc, 12 %1 é€ß {pattern}").into())
        .collect()
}
