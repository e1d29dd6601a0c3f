//! Reads a `#define`.

use crate::diagnostic::Diagnostic;
use crate::lexer::{Kind, Quote, Scanner, Token, scan_fragment, spell};
use crate::name::Name;
use crate::span::Span;

#[derive(Debug)]
pub struct Macro {
    pub name: Name,
    pub span: Span,
    /// `None` unless the macro is used like a function.
    pub parameters: Option<Vec<Name>>,
    /// The last parameter takes any number of arguments.
    pub variadic: bool,
    /// The body as it was written.
    pub text: Box<str>,
    pub(super) body: Vec<Part>,
}

impl Macro {
    /// Whether the two differ only in spacing and comments.
    pub fn means_the_same_as(&self, other: &Macro) -> bool {
        let spelling = |text| spell(&scan_fragment(text, Span::NOWHERE));
        self.parameters == other.parameters
            && (self.text == other.text || spelling(&self.text) == spelling(&other.text))
    }
}

#[derive(Debug)]
pub(super) enum Part {
    Token(Token),
    Parameter {
        index: usize,
        spaced: bool,
    },
    /// `#x` or `#@x`
    Stringize {
        index: usize,
        quote: Quote,
        spaced: bool,
    },
    /// `##`
    Paste,
    /// `rest#foreach:body:between:`
    Each {
        body: Vec<Part>,
        between: Vec<Part>,
    },
    /// `rest#ifempty:body:` or `rest#ifnempty:body:`
    When {
        empty: bool,
        body: Vec<Part>,
    },
    /// `rest#argcount`
    Count,
}

/// Reads from just after the word `define` to the end of the line.
pub(super) fn read_definition(scanner: &mut Scanner, directive: Span) -> Result<Macro, Diagnostic> {
    let mut reader = Reader {
        parameters: Vec::new(),
        variadic: false,
        line_ended: false,
    };
    let definition = reader.definition(scanner, directive);
    while !reader.line_ended && reader.next(scanner).is_some() {}
    definition
}

struct Reader {
    parameters: Vec<Name>,
    variadic: bool,
    line_ended: bool,
}

impl Reader {
    fn next(&mut self, scanner: &mut Scanner) -> Option<Token> {
        let token = scanner.next()?;
        self.line_ended = token.kind == Kind::LineEnd;
        (!self.line_ended).then_some(token)
    }

    fn definition(&mut self, scanner: &mut Scanner, directive: Span) -> Result<Macro, Diagnostic> {
        let (name, span) = (self.next(scanner))
            .and_then(|token| Some((token.name()?, token.span)))
            .ok_or_else(|| Diagnostic::error(directive, "`#define` needs a name for the macro"))?;
        let is_function = scanner.rest().starts_with('(');
        if is_function {
            scanner.next();
            self.parameter_list(scanner).ok_or_else(|| {
                Diagnostic::error(
                    span,
                    format!("the parameters of the macro `{name}` are garbled"),
                )
                .with_help("list different names between commas, as in `(a, b, rest...)`")
            })?;
        }
        let written = scanner.rest();
        let body = self.parts(scanner);
        Ok(Macro {
            name,
            span,
            parameters: is_function.then(|| std::mem::take(&mut self.parameters)),
            variadic: self.variadic,
            text: written[..written.len() - scanner.rest().len()]
                .trim()
                .into(),
            body,
        })
    }

    fn parameter_list(&mut self, scanner: &mut Scanner) -> Option<()> {
        loop {
            let token = self.next(scanner)?;
            if token.kind == Kind::CloseParenthesis && self.parameters.is_empty() {
                return Some(());
            }
            let name = token
                .name()
                .filter(|name| !self.parameters.contains(name))?;
            self.parameters.push(name);
            let mut after = self.next(scanner)?.kind;
            if after == Kind::Ellipsis {
                self.variadic = true;
                after = self.next(scanner)?.kind;
            }
            match after {
                Kind::CloseParenthesis => return Some(()),
                Kind::Comma if !self.variadic => {}
                _ => return None,
            }
        }
    }

    fn parts(&mut self, scanner: &mut Scanner) -> Vec<Part> {
        let mut parts = Vec::new();
        while let Some(token) = self.next(scanner) {
            let index = token
                .name()
                .and_then(|name| self.parameters.iter().position(|&p| p == name));
            let part = match index {
                Some(index) => self.parameter(index, &token, &mut parts, scanner),
                None if token.kind == Kind::Paste => Part::Paste,
                None => Part::Token(token),
            };
            parts.push(part);
        }
        parts
    }

    fn parameter(
        &mut self,
        index: usize,
        token: &Token,
        before: &mut Vec<Part>,
        scanner: &mut Scanner,
    ) -> Part {
        if self.variadic && index + 1 == self.parameters.len() {
            let mut operators = ["#foreach", "#ifempty", "#ifnempty", "#argcount"].into_iter();
            if let Some(operator) = operators.find(|&word| scanner.rest().starts_with(word)) {
                scanner.split_off(operator.len());
                // A garbled macro does no harm until it is used.
                let part = self.variadic_operator(operator, token.span, scanner);
                return part.unwrap_or_else(|error| Part::Token(Token::fault(error)));
            }
        }
        let is = |part: &Part, kind| matches!(part, Part::Token(token) if token.kind == kind);
        let (length, double) = match &before[..] {
            [.., hash, at] if is(hash, Kind::Hash) && is(at, Kind::At) => (2, false),
            [.., hash] if is(hash, Kind::Hash) => (1, true),
            _ => {
                return Part::Parameter {
                    index,
                    spaced: token.spaced,
                };
            }
        };
        let hash = before.drain(before.len() - length..).next();
        Part::Stringize {
            index,
            quote: Quote {
                double,
                ..Quote::default()
            },
            spaced: matches!(hash, Some(Part::Token(hash)) if hash.spaced),
        }
    }

    /// Any character may delimit the sections, so they are found in the text and lexed apart.
    fn variadic_operator(
        &mut self,
        operator: &str,
        span: Span,
        scanner: &mut Scanner,
    ) -> Result<Part, Diagnostic> {
        if operator == "#argcount" {
            return Ok(Part::Count);
        }
        let unfinished = || {
            Diagnostic::error(span, format!("this `{operator}` lacks a closing delimiter"))
                .with_help("write `rest#foreach:each:between:` or `rest#ifempty:text:`")
        };
        let first = scanner.rest().chars().next();
        let delimiter = first
            .filter(|&first| first != '\n')
            .ok_or_else(unfinished)?;
        scanner.split_off(delimiter.len_utf8());
        let mut section = || {
            let rest = scanner.rest();
            let on_this_line = |&end: &usize| !rest[..end].replace("\\\n", "").contains('\n');
            let length = rest
                .find(delimiter)
                .filter(on_this_line)
                .ok_or_else(unfinished)?;
            let mut inside = scanner.split_off(length);
            scanner.split_off(delimiter.len_utf8());
            Ok::<_, Diagnostic>(self.parts(&mut inside))
        };
        Ok(match operator {
            "#foreach" => Part::Each {
                body: section()?,
                between: section()?,
            },
            _ => Part::When {
                empty: operator == "#ifempty",
                body: section()?,
            },
        })
    }
}
