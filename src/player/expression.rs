//! Help with the names in an expression that an author types at the prompt.

use clew_compiler::diagnostic::nearest;
use clew_compiler::lexer::{Kind, Scanner, Token};
use clew_vm::Symbols;

/// In a story's source, these can stand alone only inside the world library's classes.
const WORLD_NAMES: [&str; 2] = ["player", "here"];

/// Writes `player` and `here` as `world.player` and `world.here`, unless they name variables.
pub fn with_world_names(source: &str) -> String {
    let tokens: Vec<Token> = Scanner::new(source, 0, false).collect();
    let kinds_before = std::iter::once(None).chain(tokens.iter().map(|token| Some(token.kind)));
    let uses: Vec<_> = std::iter::zip(kinds_before, &tokens)
        .filter(|(_, token)| token.kind == Kind::Name && WORLD_NAMES.contains(&token.text()))
        .collect();
    let is_variable = |name: &str| {
        uses.iter().any(|(before, token)| {
            let is_parameter = source[token.span.end as usize..]
                .trim_start()
                .starts_with(':')
                && *before == Some(Kind::OpenBrace);
            token.text() == name && (is_parameter || *before == Some(Kind::Local))
        })
    };
    let mut text = source.to_owned();
    for (before, token) in uses.iter().rev() {
        if !matches!(before, Some(Kind::Dot | Kind::Ampersand)) && !is_variable(token.text()) {
            text.insert_str(token.span.start as usize, "world.");
        }
    }
    text
}

/// The nearest real name to one that the story lacks, and that `complaint` quotes.
pub fn name_meant<'a>(complaint: &str, symbols: &'a Symbols) -> Option<&'a str> {
    let globals = symbols.globals.iter().map(|symbol| symbol.name.as_str());
    let names = globals.chain(symbols.macros.iter().map(|each| each.name.as_str()));
    let (_, rest) = complaint.split_once("is named `")?;
    nearest(rest.split_once('`')?.0, names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_name_is_the_worlds() {
        let typed = "'é here' + \"<<here.name>>\" + [player, world.player, &here]";
        let meant = "'é here' + \"<<world.here.name>>\" + [world.player, world.player, &here]";
        assert_eq!(with_world_names(typed), meant);
        for own in ["{here: here}", "function() { local player = 1; player++; }"] {
            assert_eq!(with_world_names(own), own);
        }
    }
}
