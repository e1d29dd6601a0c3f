//! Text that a story hands over: markup, `sprintf`, dates, numbers, random templates and code.

use std::sync::LazyLock;

use super::sources::{Seeds, files_in, story, strings_near};
use super::stage::ask;

static STORY: LazyLock<Vec<u8>> = LazyLock::new(|| story(include_bytes!("markup.t"), ""));

/// The first letter says what the text is for.
pub fn run(input: &[u8]) {
    ask(&STORY, &String::from_utf8_lossy(input));
}

pub fn seeds(_: Seeds) -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (kind, word) in [
        ("c", "specialsTo"),
        ("s", "sprintf"),
        ("d", "formatDate"),
        ("n", "toNumber"),
        ("r", "randomize"),
        ("e", "DynamicFunc"),
        ("e", "addAlt"),
    ] {
        let strings = strings_near(&[word]).into_iter();
        seeds.extend(strings.map(|text| format!("{kind}{text}").into_bytes()));
    }
    let pages = [
        files_in("tests/cases", "html_in_plain_text.t"),
        files_in("vm/src/console", "tests.rs"),
    ];
    for (_, page) in pages.concat() {
        let page = String::from_utf8_lossy(&page);
        let tagged: Vec<_> = page.lines().filter(|line| line.contains('<')).collect();
        let passages = tagged
            .chunks(3)
            .map(|lines| lines.concat().replace("\\n", "\n"));
        seeds.extend(passages.map(|text| format!("m{text}").into_bytes()));
    }
    seeds
}
