//! Replaces the use of a macro by its body, by the rules of C and the extensions of TADS.

use std::sync::Arc;

use super::Preprocessor;
use super::definition::{Macro, Part};
use crate::diagnostic::Diagnostic;
use crate::lexer::{Kind, LineBreaks, Quote, Token, Value, join_lines, scan_fragment, spell_with};
use crate::name::Name;
use crate::span::Span;

const DEEPEST_NESTING: usize = 500;
/// No real module comes near this, and macros that double at each level would never finish.
const MOST_EXPANDED_TOKENS: usize = 5_000_000;
/// A long name or string counts as several tokens, since `##` and `#` can double those too.
const BYTES_PER_TOKEN: usize = 32;

/// One use of a macro.
#[derive(Clone, Copy)]
struct Invocation<'a> {
    span: Span,
    /// For a variadic parameter, all its arguments with their commas.
    arguments: &'a [Vec<Token>],
    /// The arguments of the variadic parameter, one by one.
    varying: &'a [Vec<Token>],
    /// The argument that `#foreach` has reached.
    current: Option<&'a [Token]>,
}

impl Invocation<'_> {
    fn argument(&self, index: usize) -> &[Token] {
        match self.current {
            Some(current) if index + 1 == self.arguments.len() => current,
            _ => &self.arguments[index],
        }
    }
}

impl Preprocessor<'_> {
    /// The next token that is not a macro.
    pub(super) fn next_expanded(&mut self) -> Option<Token> {
        loop {
            let mut token = self.next_unexpanded()?;
            let Some(name) = token.name().filter(|_| !token.frozen) else {
                return Some(token);
            };
            let Some(definition) = self.macros.get(&name) else {
                return Some(self.place_macro(name, token));
            };
            if self.expanding.contains(&name) {
                token.frozen = true;
                return Some(token);
            }
            if !self.expand(&Arc::clone(definition), &token) {
                return Some(token);
            }
        }
    }

    /// The next token, unexpanded, if it is the one wanted.
    pub(super) fn take_if(&mut self, is_wanted: impl Fn(&Token) -> bool) -> Option<Token> {
        let next = self.next_unexpanded()?;
        self.pending.push(next);
        self.pending.pop_if(|next| is_wanted(next))
    }

    /// Puts tokens in front of the input, with an `EndOfArgument` after them.
    pub(super) fn isolate(&mut self, tokens: &[Token]) {
        self.pending
            .push(Token::plain(Kind::EndOfArgument, Span::NOWHERE));
        self.pending.extend(tokens.iter().rev().cloned());
    }

    /// Expands tokens apart from whatever follows them.
    pub(super) fn expand_all(&mut self, tokens: &[Token]) -> Vec<Token> {
        self.isolate(tokens);
        std::iter::from_fn(|| self.next_expanded())
            .take_while(|token| token.kind != Kind::EndOfArgument)
            .collect()
    }

    /// Expands `__LINE__` and `__FILE__`, and leaves other tokens alone.
    fn place_macro(&self, name: Name, token: Token) -> Token {
        let is_line = name.as_str() == "__LINE__";
        if !is_line && name.as_str() != "__FILE__" {
            return token;
        }
        let Some(file) = self.session.sources.file_of(token.span) else {
            return token;
        };
        let (kind, text) = if is_line {
            (Kind::Integer, file.line_of(token.span.start).to_string())
        } else {
            (Kind::String, escape(&file.path, Quote::default()))
        };
        Token {
            kind,
            value: Value::Text(text.into()),
            from_macro: true,
            ..token
        }
    }

    /// Puts the expansion in front of the input, unless the macro needs arguments and has none.
    fn expand(&mut self, definition: &Macro, name: &Token) -> bool {
        let (mut arguments, mut varying) = (Vec::new(), Vec::new());
        if let Some(parameters) = &definition.parameters {
            if self
                .take_if(|next| next.kind == Kind::OpenParenthesis)
                .is_none()
            {
                return false;
            }
            let Some(given) = self.arguments(definition, name.span) else {
                return true;
            };
            arguments = given;
            self.expanded_count += arguments.iter().map(Vec::len).sum::<usize>();
            self.check_count(definition, parameters.len(), arguments.len(), name.span);
            let fixed = parameters.len() - usize::from(definition.variadic);
            varying = arguments.split_off(fixed.min(arguments.len()));
            arguments.resize(fixed, Vec::new());
            if definition.variadic {
                varying.pop_if(|last| last.is_empty());
                arguments.push(varying.join(&Token::plain(Kind::Comma, name.span)));
            }
        }
        let invocation = Invocation {
            span: name.span,
            arguments: &arguments,
            varying: &varying,
            current: None,
        };
        let mut expansion = Vec::with_capacity(definition.body.len());
        let is_too_deep = self.nesting + self.expanding.len() >= DEEPEST_NESTING;
        if !is_too_deep {
            self.nesting += 1;
            self.substitute(&definition.body, invocation, &mut expansion);
            self.nesting -= 1;
        }
        if is_too_deep || self.expanded_count > MOST_EXPANDED_TOKENS {
            let message = format!("the macro `{}` expands too far", definition.name);
            self.stop(Diagnostic::error(name.span, message));
            return true;
        }
        if let Some(first) = expansion.first_mut() {
            first.spaced = name.spaced;
        }
        self.expanding.push(definition.name);
        self.pending.push(Token::plain(Kind::EndOfMacro, name.span));
        self.pending.extend(expansion.into_iter().rev());
        true
    }

    /// Reads from after the `(` to its `)`.
    fn arguments(&mut self, definition: &Macro, span: Span) -> Option<Vec<Vec<Token>>> {
        let (mut arguments, mut argument) = (Vec::new(), Vec::new());
        let mut depth = 0_usize;
        loop {
            let next = self.next_unexpanded();
            let Some(mut token) = next.filter(|token| token.kind != Kind::EndOfArgument) else {
                let message = format!(
                    "the `(` after the macro `{}` is never closed",
                    definition.name
                );
                self.stop(Diagnostic::error(span, message).with_help("add the missing `)`"));
                return None;
            };
            match token.kind {
                Kind::CloseParenthesis if depth == 0 => break,
                Kind::Comma if depth == 0 => {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                kind if kind.opens() => depth += 1,
                kind if kind.closes() => depth = depth.saturating_sub(1),
                _ => {
                    token.frozen |= token
                        .name()
                        .is_some_and(|name| self.expanding.contains(&name))
                }
            }
            argument.push(token);
        }
        if !(arguments.is_empty() && argument.is_empty()) {
            arguments.push(argument);
        }
        Some(arguments)
    }

    fn check_count(&mut self, definition: &Macro, parameters: usize, given: usize, span: Span) {
        let least = parameters - usize::from(definition.variadic);
        let too_many = given > parameters && !definition.variadic;
        if !too_many && given.max(1) >= least {
            return;
        }
        let plural = if least == 1 { "" } else { "s" };
        let name = definition.name;
        let message =
            format!("the macro `{name}` takes {least} argument{plural}, but has {given} here");
        let diagnostic = if too_many {
            Diagnostic::error(span, message)
        } else {
            Diagnostic::warning(span, message)
        };
        self.report(diagnostic.with_note(definition.span, "it is defined here"));
    }

    fn substitute(&mut self, parts: &[Part], invocation: Invocation, output: &mut Vec<Token>) {
        let span = invocation.span;
        // Where the left operand of a `##` starts in the output. It may be empty.
        let mut operand_start = output.len();
        for (position, part) in parts.iter().enumerate() {
            if self.expanded_count > MOST_EXPANDED_TOKENS {
                return;
            }
            let is_paste = |at: usize| matches!(parts.get(at), Some(Part::Paste));
            let pasted_on = position > 0 && is_paste(position - 1);
            let start = output.len();
            match part {
                Part::Paste => continue,
                Part::Token(token) => output.push(Token {
                    span,
                    from_macro: true,
                    ..token.clone()
                }),
                &Part::Parameter { index, spaced } => {
                    let argument = invocation.argument(index);
                    if pasted_on || is_paste(position + 1) {
                        output.extend_from_slice(argument);
                    } else {
                        output.extend(self.expand_all(argument));
                    }
                    if let Some(first) = output.get_mut(start) {
                        first.spaced = spaced;
                    } else if pasted_on && index + 1 == invocation.arguments.len() {
                        output.pop_if(|last| last.kind == Kind::Comma);
                    }
                }
                &Part::Stringize {
                    index,
                    quote,
                    spaced,
                } => {
                    let argument = invocation.argument(index);
                    let is_unreadable = |token: &&Token| matches!(token.value, Value::Fault(_));
                    output.extend(argument.iter().find(is_unreadable).cloned());
                    let text = spell_with(argument, |token| {
                        let written = token.spelling();
                        // A backslash outside a string is the start of a code.
                        if token.kind.is_string_piece() {
                            escape(&join_lines(&written, LineBreaks::Collapse), quote).into()
                        } else {
                            written
                        }
                    });
                    let token = Token::new(Kind::String, span, Value::Text(text.into()));
                    output.push(Token {
                        quote,
                        spaced,
                        from_macro: true,
                        ..token
                    });
                }
                Part::Each { body, between } => {
                    for (index, argument) in invocation.varying.iter().enumerate() {
                        let invocation = Invocation {
                            current: Some(argument),
                            ..invocation
                        };
                        self.substitute(body, invocation, output);
                        if index + 1 < invocation.varying.len() {
                            self.substitute(between, invocation, output);
                        }
                    }
                }
                Part::When { empty, body } => {
                    if *empty == invocation.varying.is_empty() {
                        self.substitute(body, invocation, output);
                    }
                }
                Part::Count => {
                    let count = Value::Text(invocation.varying.len().to_string().into());
                    output.push(Token {
                        spaced: true,
                        ..Token::new(Kind::Integer, span, count)
                    });
                }
            }
            self.expanded_count += weight(&output[start.min(output.len())..]);
            if !pasted_on {
                operand_start = start;
            } else if operand_start < start && start < output.len() {
                paste(output, start);
            }
        }
    }
}

/// What tokens count against `MOST_EXPANDED_TOKENS`. Making none is work too.
fn weight(tokens: &[Token]) -> usize {
    let bytes: usize = tokens.iter().map(|token| token.text().len()).sum();
    tokens.len().max(1) + bytes / BYTES_PER_TOKEN
}

/// Joins the tokens on either side of `seam`, if together they make something else.
fn paste(tokens: &mut Vec<Token>, seam: usize) {
    let (left, right) = (&tokens[seam - 1], &tokens[seam]);
    let mut joined = if left.kind.is_string_piece() || right.kind.is_string_piece() {
        let kind = match (left.kind, right.kind) {
            _ if left.quote.double != right.quote.double => return,
            (Kind::String | Kind::StringEnd | Kind::Regex, Kind::String) => left.kind,
            (Kind::String, Kind::StringStart) => Kind::StringStart,
            (Kind::StringEnd, Kind::StringStart) => Kind::StringMiddle,
            (Kind::Name, Kind::String) if left.is_word("R") => {
                tokens[seam].kind = Kind::Regex;
                tokens.remove(seam - 1);
                return;
            }
            _ => return,
        };
        let value = Value::Text([left.text(), right.text()].concat().into());
        vec![Token {
            kind,
            value,
            ..left.clone()
        }]
    } else if left.kind == Kind::Fault || right.kind == Kind::Fault {
        return;
    } else {
        scan_fragment(&[left.text(), right.text()].concat(), left.span)
    };
    for token in &mut joined {
        token.from_macro = true;
    }
    if let Some(first) = joined.first_mut() {
        first.spaced = left.spaced;
    }
    tokens.splice(seam - 1..=seam, joined);
}

/// Writes `text` so that, between the given quotes, it stands for itself.
fn escape(text: &str, quote: Quote) -> String {
    let delimiter = quote.delimiter();
    text.replace('\\', "\\\\")
        .replace(delimiter, &format!("\\{delimiter}"))
}
