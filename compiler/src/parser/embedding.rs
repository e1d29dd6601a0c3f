//! Gives the `<<...>>` embeddings of a string their structure, and applies string templates.
//!
//! `<<or>>`, `<<end>>` and their kin are special only within a construct that they can continue,
//! and they close any construct opened since. So does the end of the string.

use super::adapter::Adapter;
use crate::diagnostic::Diagnostic;
use crate::lexer::{Kind, Token, Value, spell, string_value, unclosed_embedding};
use crate::name::Name;
use crate::span::Span;

/// The endings of `<<one of>>`, and how the library's `OneOfIndexGen` is told of each.
const ORDERS: [(&str, &str); 12] = [
    ("purely at random", "rand"),
    ("then purely at random", "seq,rand"),
    ("at random", "rand-norpt"),
    ("then at random", "seq,rand-norpt"),
    ("as decreasingly likely outcomes", "rand-wt"),
    ("shuffled", "shuffle"),
    ("then shuffled", "seq,shuffle"),
    ("half shuffled", "shuffle2"),
    ("then half shuffled", "seq,shuffle2"),
    ("cycling", "seq"),
    ("stopping", "seq,stop"),
    ("sticky random", "rand,stop"),
];
const MOST_NESTED_TEMPLATES: usize = 100;

/// `string template <<before * after>> function;`
#[derive(Clone)]
pub struct StringTemplate {
    before: Vec<Token>,
    /// `None` if there is no `*`.
    after: Option<Vec<Token>>,
    function: Name,
}

impl StringTemplate {
    /// What the `*` stands for, if the embedding has this template's form.
    fn operand<'t>(&self, embedding: &'t [Token]) -> Option<&'t [Token]> {
        let same = |words: &[Token], tokens: &[Token]| {
            (words.iter().zip(tokens))
                .all(|(word, token)| word.kind == token.kind && word.text() == token.text())
        };
        let after = self.after.as_deref().unwrap_or_default();
        let (start, rest) = embedding.split_at_checked(self.before.len())?;
        let (operand, end) = rest.split_at(rest.len().checked_sub(after.len())?);
        (operand.is_empty() == self.after.is_none()
            && same(&self.before, start)
            && same(after, end))
        .then_some(operand)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Construct {
    If,
    /// An `<<if>>` that has had its plain `<<else>>`.
    Else,
    OneOf,
    FirstTime,
}

impl Adapter {
    pub(super) fn define_template(&mut self, tokens: &[Token]) -> usize {
        let end = tokens
            .iter()
            .position(|token| token.kind == Kind::Semicolon)
            .unwrap_or(tokens.len());
        let span = tokens[0].span;
        if let [_, _, _, words @ .., close, function] = &tokens[..end]
            && close.kind == Kind::ShiftRight
            && let Some(function) = function.name()
            && let sides = words
                .split(|word| word.kind == Kind::Star)
                .collect::<Vec<_>>()
            && sides.len() <= 2
        {
            let (before, after) = (sides[0].to_vec(), sides.get(1).map(|words| words.to_vec()));
            self.templates.push(StringTemplate {
                before,
                after,
                function,
            });
        } else {
            let error = Diagnostic::error(span, "this string template is garbled").with_help(
                "write it as `string template <<* in words>> spellOut;`, with at most one `*`",
            );
            self.output.push(Token::fault(error));
        }
        end
    }

    /// Adapts from a `StringStart` to its `StringEnd`, and returns how many tokens that is.
    pub(super) fn string_with_embeddings(&mut self, tokens: &[Token]) -> usize {
        let first = &tokens[0];
        let kind = if first.quote.double {
            Kind::OpenDoubleQuoted
        } else {
            Kind::OpenSingleQuoted
        };
        self.output.push(Token {
            kind,
            ..first.clone()
        });
        self.open(kind);
        let mut constructs = Vec::new();
        let mut position = 0;
        loop {
            let piece = &tokens[position];
            let text = string_value(piece);
            if !text.is_empty() {
                self.output
                    .push(Token::new(Kind::StringText, piece.span, Value::Text(text)));
            }
            position += 1;
            if piece.kind == Kind::StringEnd {
                self.close_constructs(&mut constructs, 0, piece.span);
                self.emit(Kind::CloseString, piece.span);
                break;
            }
            let opening = if piece.from_macro {
                piece.span
            } else {
                Span::new(piece.span.end - 2, piece.span.end)
            };
            let length = match embedding_length(&tokens[position..], opening) {
                Ok(length) => length,
                Err(fault) => {
                    self.output.push(fault);
                    position = tokens.len();
                    break;
                }
            };
            let closing = tokens[position + length].span;
            self.embedding(
                &tokens[position..][..length],
                opening,
                closing,
                &mut constructs,
            );
            position += length;
        }
        self.close();
        position
    }

    fn emit(&mut self, kind: Kind, span: Span) {
        self.output.push(Token::plain(kind, span));
    }

    fn embedding(
        &mut self,
        tokens: &[Token],
        opening: Span,
        closing: Span,
        constructs: &mut Vec<Construct>,
    ) {
        if tokens.is_empty() || self.phrase(tokens, opening, constructs) {
            return;
        }
        let begins_branch = |token: &Token| token.is_word("if") || token.is_word("unless");
        let (kind, word, expression) = match tokens {
            [word, condition @ ..] if begins_branch(word) && !condition.is_empty() => {
                constructs.push(Construct::If);
                self.deepen();
                (Kind::EmbeddedIf, word.value.clone(), condition)
            }
            [first, word, condition @ ..]
                if (first.is_word("else") || first.is_word("otherwise"))
                    && begins_branch(word)
                    && self.resume(constructs, &[Construct::If], opening) =>
            {
                (Kind::EmbeddedElseIf, word.value.clone(), condition)
            }
            _ => (Kind::OpenEmbedding, Value::None, tokens),
        };
        self.output.push(Token::new(kind, opening, word));
        self.open(Kind::OpenBracket);
        match expression {
            [code, value @ ..] if code.kind == Kind::Format => {
                self.begin_call(Name::new("sprintf"), code.span);
                self.output.push(Token {
                    kind: Kind::SingleQuoted,
                    value: Value::Text(string_value(code)),
                    ..*code
                });
                self.emit(Kind::Comma, code.span);
                self.emit(Kind::OpenParenthesis, code.span);
                self.apply_templates(value);
                self.emit(Kind::CloseParenthesis, closing);
                self.emit(Kind::CloseParenthesis, closing);
            }
            _ if kind == Kind::OpenEmbedding => self.apply_templates(expression),
            _ => self.adapt(expression),
        }
        self.close();
        self.emit(
            Kind::CloseEmbedding,
            Span::new(closing.start, closing.end.min(closing.start + 2)),
        );
    }

    /// Deals with an embedding that is a fixed phrase, if it is one and is in the right place.
    fn phrase(&mut self, tokens: &[Token], span: Span, constructs: &mut Vec<Construct>) -> bool {
        let may_be_special = !constructs.is_empty() || tokens.len() == 2;
        if !may_be_special || tokens.iter().any(|token| token.name().is_none()) {
            return false;
        }
        match spell(tokens).as_str() {
            phrase @ ("one of" | "first time") => {
                constructs.push(if phrase == "one of" {
                    Construct::OneOf
                } else {
                    Construct::FirstTime
                });
                self.deepen();
                self.emit(Kind::EmbeddedOneOf, span);
            }
            "else" | "otherwise" if self.resume(constructs, &[Construct::If], span) => {
                constructs.pop();
                constructs.push(Construct::Else);
                self.emit(Kind::EmbeddedElse, span);
            }
            "or" if self.resume(constructs, &[Construct::OneOf], span) => {
                self.emit(Kind::EmbeddedOr, span)
            }
            "end" if self.resume(constructs, &[Construct::If, Construct::Else], span) => {
                self.close_constructs(constructs, constructs.len() - 1, span);
            }
            "only" if self.resume(constructs, &[Construct::FirstTime], span) => {
                self.close_constructs(constructs, constructs.len() - 1, span);
            }
            phrase => match ORDERS.iter().find(|(ending, _)| *ending == phrase) {
                Some((_, order)) if self.resume(constructs, &[Construct::OneOf], span) => {
                    constructs.pop();
                    self.output
                        .push(Token::new(Kind::EmbeddedOrder, span, Value::Mark(order)));
                }
                _ => return false,
            },
        }
        true
    }

    /// Returns to the innermost construct of the wanted kinds, if one is open.
    fn resume(
        &mut self,
        constructs: &mut Vec<Construct>,
        wanted: &[Construct],
        span: Span,
    ) -> bool {
        let found = constructs
            .iter()
            .rposition(|construct| wanted.contains(construct));
        if let Some(index) = found {
            self.close_constructs(constructs, index + 1, span);
        }
        found.is_some()
    }

    fn close_constructs(&mut self, constructs: &mut Vec<Construct>, keep: usize, span: Span) {
        for construct in constructs.drain(keep..).rev() {
            match construct {
                Construct::If | Construct::Else => self.emit(Kind::EmbeddedEnd, span),
                Construct::OneOf => self.emit(Kind::EmbeddedOrder, span),
                Construct::FirstTime => {
                    self.emit(Kind::EmbeddedOr, span);
                    self.output.push(Token::new(
                        Kind::EmbeddedOrder,
                        span,
                        Value::Mark("seq,stop"),
                    ));
                }
            }
        }
    }

    fn begin_call(&mut self, function: Name, span: Span) {
        self.output
            .push(Token::new(Kind::Name, span, Value::Name(function)));
        self.emit(Kind::OpenParenthesis, span);
    }

    fn apply_templates(&mut self, mut tokens: &[Token]) {
        let span = tokens.first().map(|first| first.span).unwrap_or_default();
        let mut brackets = 0;
        while brackets < MOST_NESTED_TEMPLATES
            && let Some((function, operand)) = (self.templates.iter())
                .find_map(|template| Some((template.function, template.operand(tokens)?)))
        {
            self.begin_call(function, span);
            brackets += 1;
            let matched_words = operand.len() < tokens.len();
            tokens = operand;
            if operand.is_empty() {
                break;
            }
            self.emit(Kind::OpenParenthesis, span);
            brackets += 1;
            if !matched_words {
                break;
            }
        }
        self.adapt(tokens);
        for _ in 0..brackets {
            self.emit(Kind::CloseParenthesis, span);
        }
    }
}

/// How many tokens there are before the string goes on, or else why it never does.
fn embedding_length(tokens: &[Token], opening: Span) -> Result<usize, Token> {
    let mut inner_strings = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::Fault => return Err(token.clone()),
            Kind::StringStart => inner_strings += 1,
            Kind::StringMiddle | Kind::StringEnd if inner_strings == 0 => return Ok(index),
            Kind::StringEnd => inner_strings -= 1,
            _ => {}
        }
    }
    Err(Token::fault(unclosed_embedding(opening)))
}
