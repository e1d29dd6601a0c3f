//! Finds strings and embeddings that end in the wrong place.

use super::Failure;
use crate::diagnostic::Diagnostic;
use crate::lexer::{Kind, Token, unclosed_embedding, unclosed_string};
use crate::span::Span;

impl Failure<'_> {
    /// A string that ended too early or too late turns text into code, and code into text.
    pub(super) fn runaway_string(&self) -> Option<Diagnostic> {
        let (mut embeddings, mut strings) = (Vec::new(), Vec::new());
        for (index, token) in self.tokens.iter().enumerate().take(self.position + 1) {
            match token.kind {
                Kind::OpenEmbedding | Kind::EmbeddedIf | Kind::EmbeddedElseIf => {
                    embeddings.push(token.span)
                }
                Kind::CloseEmbedding => drop(embeddings.pop()),
                Kind::OpenSingleQuoted | Kind::OpenDoubleQuoted => strings.push(token),
                Kind::CloseString => drop(strings.pop()),
                Kind::SingleQuoted | Kind::DoubleQuoted | Kind::StringText
                    if !token.from_macro && swallows_code(&self.written(token.span)) =>
                {
                    let token = strings
                        .pop()
                        .filter(|_| token.kind == Kind::StringText)
                        .unwrap_or(token);
                    let opening = Span::new(token.span.start, token.span.start + 1);
                    return Some(match embeddings.last() {
                        Some(&embedding) => unclosed_embedding(embedding),
                        None => unclosed_string(opening, token.quote),
                    });
                }
                _ => {}
            }
            let ends_string = matches!(
                token.kind,
                Kind::SingleQuoted | Kind::DoubleQuoted | Kind::CloseString
            );
            let next = self
                .tokens
                .get(index + 1)
                .filter(|_| ends_string && index < self.position);
            if next.is_some_and(|next| next.name().is_some() && next.span.start == token.span.end) {
                if let Some(&embedding) = embeddings.last() {
                    return Some(unclosed_embedding(embedding));
                }
                let written = self.written(token.span);
                if written.contains('\n')
                    && written
                        .trim_end_matches(['\'', '"'])
                        .ends_with([' ', '(', '['])
                {
                    return Some(unclosed_string(
                        Span::new(token.span.start, token.span.start + 1),
                        token.quote,
                    ));
                }
                let span = Span::new(token.span.end - 1, token.span.end);
                let quote = self.written(span);
                let error =
                    Diagnostic::error(span, format!("this {quote} ends the string too early"));
                return Some(
                    error.with_help(format!("to use it within the string, write `\\{quote}`")),
                );
            }
        }
        // The quote that was meant to end the outer string has started an inner one.
        let ahead = self.tokens[self.position..].iter();
        let mut inside = ahead.take_while(|token| token.kind != Kind::CloseEmbedding);
        let is_code = |token: &Token| {
            let written = self.written(token.span);
            matches!(token.kind, Kind::SingleQuoted | Kind::DoubleQuoted)
                && (written.contains('\n') || token.text().starts_with(';'))
        };
        embeddings
            .pop()
            .filter(|_| inside.any(is_code))
            .map(unclosed_embedding)
    }
}

/// Whether a string, as written, has lines that look like the end of a statement or a definition.
fn swallows_code(written: &str) -> bool {
    let first_line = written
        .split_once('\n')
        .map_or("", |(line, _)| line.trim_end());
    if ["; }", ");", "\\n;", ". ;"]
        .iter()
        .any(|ending| first_line.ends_with(ending))
    {
        return true;
    }
    let mut lines = written.lines();
    lines.next_back();
    let first_ends_statement = lines
        .next()
        .is_some_and(|line| line.trim_end().ends_with([';', '}']) && !line.contains('&'));
    let ends_like_code = written
        .trim_end_matches(['\'', '"'])
        .lines()
        .next_back()
        .is_some_and(|line| {
            line.trim().is_empty() || line.trim_end().ends_with(['=', '(', '[', '{', ';'])
        });
    (first_ends_statement && ends_like_code) || lines.any(|line| matches!(line.trim(), ";" | "}"))
}
