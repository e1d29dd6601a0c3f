//! Finds brackets that lack a partner.

use super::{Failure, bracket_step};
use crate::diagnostic::Diagnostic;
use crate::lexer::{Kind, Token};

impl<'t> Failure<'t> {
    /// The brackets that are open at the refused token, outermost first.
    pub(super) fn open_brackets(&self) -> Vec<&'t Token> {
        let mut open = Vec::new();
        for token in self.before() {
            match bracket_step(token) {
                1 => open.push(token),
                -1 => drop(open.pop()),
                _ => {}
            }
        }
        open
    }

    /// Negative if more are closed than opened.
    fn unclosed_braces(&self) -> isize {
        let is_brace = |token: &&Token| {
            matches!(
                token.kind,
                Kind::OpenBrace | Kind::OpenShortFunction | Kind::CloseBrace
            )
        };
        self.tokens.iter().filter(is_brace).map(bracket_step).sum()
    }

    /// If too many braces close, blames the first that is indented further than its partner.
    pub(super) fn early_brace(&self) -> Option<Diagnostic> {
        if self.unclosed_braces() >= 0 {
            return None;
        }
        let mut open = Vec::new();
        self.previous.iter().chain(self.before()).find_map(|token| {
            if matches!(token.kind, Kind::OpenBrace | Kind::OpenShortFunction) {
                open.push(token);
            }
            let opening = open.pop_if(|_| token.kind == Kind::CloseBrace)?;
            let is_early = opening.kind == Kind::OpenBrace
                && !token.from_macro
                && self.layout(token).0 > self.layout(opening).0;
            is_early.then(|| {
                Diagnostic::error(
                    token.span,
                    "going by the indentation, this `}` closes too much",
                )
                .with_note(opening.span, "it closes this")
                .with_help("remove it, or add the `{` that it was meant to close")
            })
        })
    }

    /// If the braces ahead never balance, blames the first whose block the indentation leaves.
    pub(super) fn unclosed_brace(&self) -> Option<Diagnostic> {
        if self.unclosed_braces() <= 0 {
            return None;
        }
        let mut open: Vec<(&Token, usize)> = Vec::new();
        let mut left = None;
        for (index, token) in self.tokens.iter().enumerate().take(self.position + 1) {
            let (indentation, starts_line) = self.layout(token);
            let is_label = matches!(token.kind, Kind::Case | Kind::Default);
            if let Some(&(_, outer)) = open.last()
                && starts_line
                && !(token.from_macro && index > 0 && self.tokens[index - 1].span == token.span)
                && !is_label
                && (indentation < outer || (indentation == outer && token.kind != Kind::CloseBrace))
            {
                left = Some(token);
                break;
            }
            match token.kind {
                Kind::OpenBrace | Kind::OpenShortFunction => open.push((token, indentation)),
                Kind::CloseBrace => drop(open.pop()),
                _ => {}
            }
        }
        let (opening, _) = open
            .last()
            .filter(|_| left.is_some() || self.found().is_none())?;
        let error = Diagnostic::error(opening.span, "this `{` is never closed")
            .with_help("add the missing `}`");
        Some(match left {
            Some(token) => error.with_note(
                token.span,
                "going by the indentation, it should end before this",
            ),
            None => error,
        })
    }

    pub(super) fn missing_bracket(&self) -> Option<Diagnostic> {
        let opening = self.open_brackets().pop()?;
        let (open, close) = match opening.kind {
            Kind::OpenParenthesis => ("(", ")"),
            Kind::OpenBracket => ("[", "]"),
            Kind::OpenShortFunction => ("{", "}"),
            _ => return None,
        };
        if !self.expects(close) {
            return None;
        }
        // If the bracket is closed further on, what is missing lies between two values.
        let mut depth = 1;
        let ahead = self.tokens[self.position..].iter();
        let closer = ahead
            .take_while(|token| token.kind != Kind::Semicolon)
            .find(|token| {
                depth += bracket_step(token);
                depth == 0
            });
        let is_closed = closer.is_some_and(|closer| closer.text() == close);
        let starts_value = self
            .found()
            .is_some_and(|found| found.kind.mark().is_none());
        if is_closed && starts_value && self.expects(",") {
            let error = Diagnostic::error(
                self.end_of_previous(),
                "a comma or an operator is missing after this",
            );
            return Some(error.with_note(self.found()?.span, "the next value starts here"));
        }
        (!is_closed).then(|| {
            Diagnostic::error(
                self.end_of_previous(),
                format!("a `{close}` is missing after this"),
            )
            .with_note(opening.span, format!("this `{open}` is still open"))
        })
    }
}
