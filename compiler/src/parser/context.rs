//! The state that the grammar's rules share, and the rules that can find fault.

use std::cell::{Cell, RefCell};

use super::build::for_head;
use crate::ast::*;
use crate::diagnostic::Diagnostic;
use crate::lexer::Token;

/// Collects definitions and messages while the grammar runs.
#[derive(Default)]
pub struct Context {
    pub items: RefCell<Vec<Item>>,
    /// Pragmas that take effect after the definition being read.
    pub pragmas: RefCell<Vec<Item>>,
    pub diagnostics: RefCell<Vec<Diagnostic>>,
    /// How many definitions are complete, empty ones included.
    pub finished: Cell<usize>,
}

impl Context {
    pub fn finish(&self, item: Option<Item>) {
        let mut items = self.items.borrow_mut();
        items.extend(item);
        items.append(&mut self.pragmas.borrow_mut());
        self.finished.set(self.finished.get() + 1);
    }

    fn report(&self, diagnostic: Diagnostic) {
        self.diagnostics.borrow_mut().push(diagnostic);
    }

    /// Checks for a word that is special in one place only.
    pub fn word(&self, found: Identifier, wanted: &str) -> bool {
        let matches = found.name.as_str() == wanted;
        if !matches {
            let error =
                Diagnostic::error(found.span, format!("`{}` does not belong here", found.name));
            self.report(
                error.with_help(format!("the only word that can stand here is `{wanted}`")),
            );
        }
        matches
    }

    pub fn function(
        &self,
        is_method: bool,
        name: Identifier,
        parameters: Parameters,
        word: Option<Identifier>,
        body: Function,
    ) -> FunctionDefinition {
        FunctionDefinition {
            mode: Mode::Define,
            name,
            is_method,
            is_multimethod: word.is_some_and(|word| self.word(word, "multimethod")),
            function: Function { parameters, ..body },
        }
    }

    /// Among the parameters, `None` is the `*`.
    pub fn property_set(
        &self,
        pattern: &Token,
        parameters: Option<Vec<Option<Parameter>>>,
        members: Vec<Member>,
    ) -> PropertySet {
        let parameters = parameters.unwrap_or_else(|| vec![None]);
        if parameters
            .iter()
            .filter(|parameter| parameter.is_none())
            .count()
            != 1
        {
            let message =
                "the parameters of a property set need one `*`, to stand for each method's own";
            self.report(Diagnostic::error(pattern.span, message));
        }
        let mut parameters = parameters.into_iter();
        PropertySet {
            pattern: pattern.shared_text(),
            span: pattern.span,
            before: parameters
                .by_ref()
                .map_while(|parameter| parameter)
                .collect(),
            after: parameters.flatten().collect(),
            members,
        }
    }

    /// The head of a loop that has no semicolons.
    pub fn iteration(&self, clauses: Vec<ForClause>, end: &Token) -> Box<For> {
        let iterates =
            |clause: &ForClause| matches!(clause, ForClause::Each { .. } | ForClause::Range { .. });
        if !clauses.iter().any(iterates) {
            let error = Diagnostic::error(end.span, "this loop does not say what to run through");
            self.report(
                error.with_help("write `for (local x in list)` or `for (start; test; step)`"),
            );
        }
        for_head(clauses, None, None)
    }

    pub fn number(&self, token: &Token) -> Expression {
        let (text, span) = (token.text(), token.span);
        let (digits, radix) = match text.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&text[2..], 16),
            _ if text.contains(['.', 'e', 'E']) => {
                return Expression {
                    kind: ExpressionKind::BigNumber(token.shared_text()),
                    span,
                };
            }
            [b'0', _, ..] => (text, 8),
            _ => (text, 10),
        };
        // Hexadecimal and octal give a pattern of 32 bits, which may be a negative number.
        let largest = if radix == 10 {
            i32::MAX as u128
        } else {
            u32::MAX.into()
        };
        let kind = match u128::from_str_radix(digits, radix) {
            Ok(number) if number <= largest => ExpressionKind::Integer(number as i32),
            Ok(number) => ExpressionKind::BigNumber(number.to_string().into()),
            Err(_) if radix == 10 => ExpressionKind::BigNumber(token.shared_text()),
            Err(_) => {
                self.report(if radix == 8 && digits.contains(['8', '9']) {
                    Diagnostic::error(
                        span,
                        "a number that starts with 0 is octal, and cannot contain 8 or 9",
                    )
                    .with_help("remove the leading zero")
                } else {
                    Diagnostic::error(span, "this number is too large")
                        .with_help("write it in decimal")
                });
                ExpressionKind::Nil
            }
        };
        Expression { kind, span }
    }
}
