//! Preprocessed modules as text, for `-P`, `-Pi` and `-Os`.

use std::sync::Arc;

use super::Preprocessed;
use crate::lexer::{Kind, Token, join_lines, string_value};
use crate::source_map::{SourceFile, SourceMap};

/// The module's source, with every token on its original line and `#line` markers between files.
pub fn source_listing(module: &Preprocessed, sources: &SourceMap) -> String {
    let mut listing = String::from("#charset \"utf8\"");
    let mut file: Option<Arc<SourceFile>> = None;
    let mut line = 0;
    let mut previous: Option<&Token> = None;
    for token in module.all_tokens() {
        if token.spelling().is_empty() {
            continue;
        }
        let Some(home) = sources.file_of(token.span) else {
            continue;
        };
        let wanted = home.line_of(token.span.start);
        // A string must stay on one line, with its embeddings.
        let mut starts_line = wanted > line && !continues_string(previous, token);
        if !file.as_ref().is_some_and(|file| Arc::ptr_eq(file, &home)) {
            let path = home.path.replace('\\', "\\\\").replace('"', "\\\"");
            listing.push_str(&format!("\n#line {wanted} \"{path}\"\n"));
            (line, starts_line) = (wanted, true);
        }
        if starts_line {
            listing.extend((line..wanted).map(|_| '\n'));
            line = wanted;
            let (text, _) = home.line_around(token.span.start);
            listing.push_str(&text[..text.len() - text.trim_start().len()]);
        } else if token.spaced || previous.is_some_and(|previous| would_merge(previous, token)) {
            listing.push(' ');
        }
        listing.push_str(&join_lines(&token.spelling(), token.quote.line_breaks));
        (file, previous) = (Some(home), Some(token));
    }
    listing + "\n"
}

fn continues_string(previous: Option<&Token>, token: &Token) -> bool {
    matches!(token.kind, Kind::StringMiddle | Kind::StringEnd)
        || previous.is_some_and(|last| matches!(last.kind, Kind::StringStart | Kind::StringMiddle))
}

/// Whether two tokens that a macro brought together would be read as something else.
fn would_merge(left: &Token, right: &Token) -> bool {
    let is_word = |token: &Token| token.name().is_some() || token.kind == Kind::Integer;
    (is_word(left) && is_word(right))
        || (left.kind == right.kind && matches!(left.kind, Kind::Plus | Kind::Minus | Kind::String))
}

pub fn include_listing(module: &Preprocessed) -> String {
    let lines = module.includes.iter();
    lines
        .map(|path| format!("#include {}\n", path.display()))
        .collect()
}

/// The text of every string, one to a line.
pub fn string_listing(module: &Preprocessed) -> String {
    module
        .all_tokens()
        .filter(|token| token.kind.is_string_piece() && !token.text().is_empty())
        .map(|token| string_value(token).replace(char::is_control, " ") + "\n")
        .collect()
}
