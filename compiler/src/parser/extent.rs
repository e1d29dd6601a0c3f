//! Finds where a statement ends, without parsing it.

use crate::lexer::{Kind, Token};

/// How many tokens the statement at the start takes. It is at least one, even if it is malformed.
pub fn statement_length(tokens: &[Token]) -> usize {
    let kind_at = |index: usize| tokens.get(index).map(|token| token.kind);
    // The statements that a further clause may continue.
    let mut unfinished = Vec::new();
    let mut at = 0;
    'statement: while let Some(kind) = kind_at(at) {
        if matches!(kind, Kind::If | Kind::Try | Kind::Do) {
            unfinished.push(kind);
        }
        match kind {
            Kind::If | Kind::For | Kind::Foreach | Kind::While | Kind::Switch | Kind::Catch => {
                at = after_brackets(tokens, at + 1);
                continue;
            }
            Kind::Try | Kind::Do | Kind::Else | Kind::Finally => {
                at += 1;
                continue;
            }
            Kind::Name if kind_at(at + 1) == Some(Kind::Colon) => {
                at += 2;
                continue;
            }
            Kind::OpenBrace => at = after_brackets(tokens, at),
            _ => at = after_semicolon(tokens, at),
        }
        while let Some(opening) = unfinished.pop() {
            match (opening, kind_at(at)) {
                (Kind::If, Some(Kind::Else)) | (Kind::Try, Some(Kind::Finally)) => {
                    continue 'statement;
                }
                (Kind::Try, Some(Kind::Catch)) => {
                    unfinished.push(opening);
                    continue 'statement;
                }
                (Kind::Do, _) => at = after_semicolon(tokens, at),
                _ => {}
            }
        }
        break;
    }
    at.clamp(1, tokens.len())
}

/// The position after the token at `start`, or after the bracket that closes it.
fn after_brackets(tokens: &[Token], start: usize) -> usize {
    let mut depth = 0;
    let last = tokens.iter().skip(start).position(|token| {
        depth += i32::from(token.kind.opens()) - i32::from(token.kind.closes());
        depth <= 0
    });
    last.map_or(tokens.len(), |offset| start + offset + 1)
}

/// Stops short at a bracket that closes something outside.
fn after_semicolon(tokens: &[Token], mut at: usize) -> usize {
    while let Some(token) = tokens.get(at).filter(|token| !token.kind.closes()) {
        at = after_brackets(tokens, at);
        if token.kind == Kind::Semicolon {
            break;
        }
    }
    at
}
