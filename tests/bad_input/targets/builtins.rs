//! Calls of built-in functions, methods, constructors and operators with any arguments.
//!
//! Changing an image's bytes seldom makes such a call, so here each byte picks a callee or a value.

use std::sync::LazyLock;

use super::sources::{Seeds, files_in, story};
use super::stage::ask;

static STORY: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let lists = format!("#define FUNCTIONS [{}]\n", functions().join(", "));
    story(
        &[lists.as_bytes(), include_bytes!("builtins.t")].concat(),
        "",
    )
});

/// A pointer to each function that the headers declare.
fn functions() -> Vec<String> {
    let headers = ["/t3.h", "/tadsgen.h", "/tadsio.h", "/clew.h"];
    let text = headers
        .iter()
        .flat_map(|name| files_in("stdlib", name))
        .flat_map(|(_, text)| text);
    let text = String::from_utf8(text.collect()).unwrap();
    let declarations = text.lines().filter(|line| line.trim_end().ends_with(");"));
    declarations
        .filter_map(|line| Some(line.strip_prefix("    ")?.split_once('(')?.0))
        .map(|name| format!("&{name}"))
        .collect()
}

pub fn run(input: &[u8]) {
    ask(
        &STORY,
        &String::from_iter(input.iter().take(64).copied().map(char::from)),
    );
}

pub fn seeds(_: Seeds) -> Vec<Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(0);
    (0..300)
        .map(|_| (0..40).map(|_| random.u8(..)).collect())
        .collect()
}
