//! Works out what an author got wrong. The grammar often fails well after the slip itself, so this
//! looks back through the definition, at its strings, brackets and indentation.

mod brackets;
mod strings;

use crate::diagnostic::Diagnostic;
use crate::lexer::{Kind, Token};
use crate::source_map::SourceMap;
use crate::span::Span;

pub struct Failure<'t> {
    /// The definition before the one that failed.
    pub previous: &'t [Token],
    /// From the start of the definition that failed to the end of the module.
    pub tokens: &'t [Token],
    /// Of the token that the grammar refused, or the length if the tokens ran out.
    pub position: usize,
    /// The tokens that could have come instead, as the grammar names them.
    pub expected: Vec<String>,
    pub sources: &'t SourceMap,
}

impl<'t> Failure<'t> {
    /// The message, and where in `tokens` the next definition starts, if that can be trusted.
    pub fn explain(&self) -> (Diagnostic, Option<usize>) {
        if let Some(error) = self.runaway_string().or_else(|| self.fault()) {
            return (error, None);
        }
        if let Some((error, next)) = self.unfinished_object() {
            return (error, Some(next));
        }
        let mut error = (self.unclosed_brace())
            .or_else(|| self.early_brace())
            .or_else(|| self.familiar_slip())
            .or_else(|| self.missing_bracket())
            .or_else(|| self.missing_semicolon())
            .unwrap_or_else(|| self.mismatch());
        if let Some(found) = self
            .found()
            .filter(|found| found.from_macro && found.span == error.span)
        {
            error.message += &format!(
                ", in what the macro `{}` stands for",
                self.written(found.span)
            );
        }
        (error, self.next_definition())
    }

    fn found(&self) -> Option<&'t Token> {
        self.tokens.get(self.position)
    }

    fn before(&self) -> &'t [Token] {
        &self.tokens[..self.position]
    }

    fn expects(&self, name: &str) -> bool {
        self.expected.iter().any(|expected| expected == name)
    }

    fn written(&self, span: Span) -> String {
        let text = self.sources.file_of(span).and_then(|file| {
            let range =
                (span.start - file.base) as usize..span.end.checked_sub(file.base)? as usize;
            file.text.get(range).map(str::to_owned)
        });
        text.unwrap_or_default()
    }

    /// The indentation of a token's line, and whether the token is the first thing on it.
    fn layout(&self, token: &Token) -> (usize, bool) {
        let Some(file) = self.sources.file_of(token.span) else {
            return (0, false);
        };
        let (line, column) = file.line_around(token.span.start);
        let margin = &line[..line.len() - line.trim_start().len()];
        let width = margin.len() + 3 * margin.matches('\t').count();
        (width, column == margin.len())
    }

    fn is_at_margin(&self, index: usize) -> bool {
        let token = &self.tokens[index];
        self.layout(token) == (0, true) && (index == 0 || self.tokens[index - 1].span != token.span)
    }

    /// The last character before the refused token.
    fn end_of_previous(&self) -> Span {
        let previous = self
            .before()
            .last()
            .or(self.found())
            .map(|token| token.span)
            .unwrap_or_default();
        Span::new(
            previous.end.saturating_sub(1).max(previous.start),
            previous.end,
        )
    }

    fn fault(&self) -> Option<Diagnostic> {
        self.found()?.diagnostic().cloned()
    }

    /// An object without its `;` takes in the start of the next definition.
    fn unfinished_object(&self) -> Option<(Diagnostic, usize)> {
        let first = self
            .before()
            .first()
            .filter(|first| first.kind != Kind::ExpressionOnly)?;
        let mut depth = 0;
        let outdented: Vec<usize> = (1..self.tokens.len().min(self.position + 1))
            .filter(|&index| {
                depth += bracket_step(&self.tokens[index - 1]);
                depth == 0 && self.is_at_margin(index)
            })
            .collect();
        let next = outdented
            .iter()
            .copied()
            .find(|&index| self.starts_definition(index));
        let ran_out =
            self.found().is_none() && self.open_brackets().is_empty() && self.expects(";");
        let next = next.or(ran_out.then_some(self.position))?;
        // Functions in between were read as its methods.
        let is_function = |&index: &usize| {
            self.tokens
                .get(index + 1)
                .is_some_and(|next| next.kind == Kind::OpenParenthesis)
        };
        let next = outdented
            .into_iter()
            .find(is_function)
            .map_or(next, |function| function.min(next));
        let last = self.tokens[next - 1].span;
        let error = Diagnostic::error(
            Span::new(last.end - 1, last.end),
            "this definition lacks the `;` that ends it",
        );
        Some((error.with_note(first.span, "it starts here"), next))
    }

    fn starts_definition(&self, index: usize) -> bool {
        use Kind::*;
        let next = self.tokens.get(index + 1).map(|token| token.kind);
        match self.tokens[index].kind {
            Class | Modify | Grammar | Plus | Increment | Transient | Enum | Dictionary
            | Property | Export => true,
            Name => matches!(next, Some(Colon | SingleQuoted | Comma | At | Template)),
            _ => false,
        }
    }

    fn familiar_slip(&self) -> Option<Diagnostic> {
        let found = self.found()?;
        let previous = self.before().last();
        let previous_kind = previous.map(|token| token.kind);
        let open = self.open_brackets();
        let text = found.text();
        let (span, message, help) = match found.kind {
            Kind::CloseBrace | Kind::CloseParenthesis | Kind::CloseBracket if open.is_empty() => (
                found.span,
                format!("this `{text}` has nothing to close"),
                "remove it, or look above for one that closes too early",
            ),
            Kind::CloseBracket if previous_kind == Some(Kind::Comma) => (
                previous?.span,
                "a list cannot end with a comma".to_owned(),
                "remove it",
            ),
            Kind::Else if previous_kind == Some(Kind::OpenEmbedding) => (
                found.span,
                "this `<<else>>` has no `<<if>>` before it in the same string".to_owned(),
                "check that an `<<end>>` or a plain `<<else>>` does not come too early",
            ),
            Kind::Else
                if previous_kind == Some(Kind::Semicolon)
                    || previous_kind == Some(Kind::CloseBrace) =>
            {
                (
                    found.span,
                    "this `else` has no `if` before it".to_owned(),
                    "put `{ }` around the statements after the `if`, with no `;` after the `}`",
                )
            }
            Kind::Assign if previous_kind == Some(Kind::CloseParenthesis) && self.expects("{") => (
                found.span,
                "a method is defined without `=`".to_owned(),
                "write `name(x) { ... }`",
            ),
            Kind::Assign if self.position == 1 && previous_kind == Some(Kind::Name) => (
                previous?.span,
                format!("the property `{}` is outside any object", previous?.text()),
                "a `;` ends an object, so remove any that comes between its properties",
            ),
            _ if previous_kind == Some(Kind::CloseBrace)
                && self.expects("propertyset")
                && self.looks_like_code(found) =>
            {
                (
                    found.span,
                    "this code is outside any method".to_owned(),
                    "look above for a `}` that closes the method too early",
                )
            }
            _ if self.before().len() >= 2 && self.is_in_assigned_block() => (
                open.last()?.span,
                "`= {` does not start a block of code".to_owned(),
                "for a method write `name() { ... }`, and for a short function `{x: value}`",
            ),
            _ if self.expects("{") && previous_kind == Some(Kind::CloseParenthesis) => (
                self.end_of_previous(),
                "a `{` is missing after this".to_owned(),
                "the code of a function or method goes between `{` and `}`",
            ),
            _ if self.is_reserved_word_as_name(found) => (
                found.span,
                format!("`{text}` is a reserved word, and cannot be a name"),
                "choose another",
            ),
            _ => return None,
        };
        Some(Diagnostic::error(span, message).with_help(help))
    }

    fn looks_like_code(&self, found: &Token) -> bool {
        use Kind::*;
        let starts_statement = matches!(
            found.kind,
            DoubleQuoted
                | OpenDoubleQuoted
                | If
                | Else
                | For
                | Foreach
                | While
                | Local
                | Return
                | Switch
                | Inherited
        );
        starts_statement && self.layout(found).0 > 0
    }

    /// Within `= {`, before the colon that a short function would have.
    fn is_in_assigned_block(&self) -> bool {
        let mut before = self
            .before()
            .iter()
            .rev()
            .map(|token| token.kind)
            .skip_while(|&kind| kind == Kind::Name);
        before.next() == Some(Kind::OpenShortFunction) && before.next() == Some(Kind::Assign)
    }

    fn is_reserved_word_as_name(&self, found: &Token) -> bool {
        let next = self.tokens.get(self.position + 1).map(|token| token.kind);
        let is_used_as_name = matches!(next, Some(Kind::Assign | Kind::Colon));
        found.name().is_some()
            && found.kind != Kind::Name
            && self.expects("name")
            && (is_used_as_name || self.expected.len() <= 4)
    }

    fn missing_semicolon(&self) -> Option<Diagnostic> {
        let found = self.found()?;
        let in_code = !self.expects("propertyset");
        let is_apart = self.layout(found).1 || found.kind == Kind::CloseBrace;
        (self.expects(";") && in_code && is_apart && !self.expects("number")).then(|| {
            Diagnostic::error(self.end_of_previous(), "a `;` is missing after this")
                .with_help("every statement ends with a semicolon")
        })
    }

    fn mismatch(&self) -> Diagnostic {
        let wanted = self.wanted();
        let Some(found) = self.found() else {
            return Diagnostic::error(
                self.end_of_previous(),
                format!("{wanted} should follow, but nothing does"),
            );
        };
        let described = match found.kind {
            Kind::SingleQuoted
            | Kind::DoubleQuoted
            | Kind::OpenSingleQuoted
            | Kind::OpenDoubleQuoted => "a string".to_owned(),
            Kind::CloseEmbedding => "`>>`".to_owned(),
            Kind::OpenShortFunction => "`{`".to_owned(),
            _ => format!("`{}`", found.spelling()),
        };
        let error = Diagnostic::error(
            found.span,
            format!("expected {wanted}, but found {described}"),
        );
        match self.before().last() {
            Some(name) if name.kind == Kind::Name && self.expects("=") && self.expects("{") => {
                error
                    .with_note(name.span, "this is read as the name of a property")
                    .with_help("give a property its value with `=`")
            }
            _ if self.expects(">>") => error.with_help(
                "`<< >>` holds one expression, or a phrase such as `if x`, `one of` or `at random`",
            ),
            _ if self.expects("{") && self.expects("@") && !self.expects(";") => {
                error.with_help("an object within another has its properties between `{` and `}`")
            }
            _ if self.expects("propertyset") && !self.expects("}") => {
                error.with_help("if the object above is finished, end it with `;`")
            }
            _ => error,
        }
    }

    fn wanted(&self) -> String {
        let summaries = [
            ("intrinsic", "a definition"),
            ("return", "a statement"),
            ("number", "a value"),
            ("propertyset", "a property or the end of the object"),
        ];
        if let Some((_, summary)) = summaries.iter().find(|(name, _)| self.expects(name)) {
            return (*summary).to_owned();
        }
        let after_value = self.expects("op=") || self.expects(",") && self.expected.len() == 2;
        let mut names: Vec<String> = (self.expected.iter())
            .filter(|name| !after_value || [";", ")", "]", "}", ">>", ":"].contains(&name.as_str()))
            .map(|name| match name.as_str() {
                "name" => "a name".to_owned(),
                "'...'" | "'..." | "\"...\"" | "\"..." => "a string".to_owned(),
                _ => format!("`{name}`"),
            })
            .collect();
        names.dedup();
        if after_value {
            names.push("an operator".to_owned());
        } else if self.expects("{") && (names.len() > 8 || self.expects("name")) {
            return "`{`".to_owned();
        }
        match &names[..] {
            [] => "nothing more".to_owned(),
            [first @ .., last] if !first.is_empty() => format!("{} or {last}", first.join(", ")),
            _ => names.concat(),
        }
    }

    /// The first token at the margin that follows the clear end of a definition.
    fn next_definition(&self) -> Option<usize> {
        let mut depth: isize = self.before().iter().map(bracket_step).sum();
        (self.position + 1..self.tokens.len()).find(|&index| {
            let previous = &self.tokens[index - 1];
            depth += bracket_step(previous);
            matches!(previous.kind, Kind::Semicolon | Kind::CloseBrace)
                && (depth <= 0 || self.is_at_margin(index - 1))
                && self.is_at_margin(index)
                && (self.tokens[index].kind == Kind::Name || self.starts_definition(index))
        })
    }
}

fn bracket_step(token: &Token) -> isize {
    isize::from(token.kind.opens()) - isize::from(token.kind.closes())
}
