//! From preprocessed tokens to the syntax tree.

mod adapter;
mod build;
mod context;
mod embedding;
mod explain;
mod extent;
mod operators;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, clippy::pedantic, unreachable_code)]
    grammar,
    "/parser/grammar.rs"
);

use lalrpop_util::ParseError;

use self::adapter::Adapter;
use self::context::Context;
use self::embedding::StringTemplate;
use self::explain::Failure;
use crate::ast::{Expression, Item};
use crate::diagnostic::Diagnostic;
use crate::lexer::{Kind, Token, Value};
use crate::preprocessor::{Prelude, Preprocessed};
use crate::source_map::SourceMap;
use crate::span::Span;

const MOST_ERRORS: usize = 20;

/// The definitions of a [`Prelude`], which many modules share.
pub struct ParsedPrelude {
    pub items: Vec<Item>,
    templates: Vec<StringTemplate>,
}

struct Definitions {
    items: Vec<Item>,
    templates: Vec<StringTemplate>,
    diagnostics: Vec<Diagnostic>,
}

/// Gives the items that follow those of the module's parsed prelude, if it has one.
pub fn parse_module(module: &Preprocessed, sources: &SourceMap) -> (Vec<Item>, Vec<Diagnostic>) {
    let prelude = module
        .prelude
        .as_ref()
        .and_then(|prelude| parse_prelude(prelude, sources));
    let parsed = match prelude {
        Some(prelude) => parse_definitions(&module.tokens, prelude.templates.clone(), sources),
        None => parse_definitions(
            &Vec::from_iter(module.all_tokens().cloned()),
            Vec::new(),
            sources,
        ),
    };
    (parsed.items, parsed.diagnostics)
}

/// Gives `None` unless it and any earlier one are whole, faultless definitions.
fn parse_prelude<'p>(prelude: &'p Prelude, sources: &SourceMap) -> Option<&'p ParsedPrelude> {
    let parse = || {
        let templates = match &prelude.earlier {
            Some(earlier) => parse_prelude(earlier, sources)?.templates.clone(),
            None => Vec::new(),
        };
        let Definitions {
            items,
            templates,
            diagnostics,
        } = parse_definitions(&prelude.tokens, templates, sources);
        diagnostics
            .is_empty()
            .then_some(ParsedPrelude { items, templates })
    };
    prelude.parsed.get_or_init(parse).as_ref()
}

/// A syntax error costs the definition that it is in, and the next is read afresh.
fn parse_definitions(
    tokens: &[Token],
    templates: Vec<StringTemplate>,
    sources: &SourceMap,
) -> Definitions {
    // The empty definition lets pragmas at the very top take effect.
    let adapter = Adapter::run(
        Token::plain(Kind::Semicolon, Span::NOWHERE),
        tokens,
        templates,
    );
    let context = Context::default();
    let mut rest = &adapter.output[..];
    while let Err(failure) = run_grammar(rest, &context, sources) {
        let (error, resume_at) = failure.explain();
        let mut diagnostics = context.diagnostics.borrow_mut();
        diagnostics.push(error);
        match resume_at {
            Some(index) if index < failure.tokens.len() && diagnostics.len() < MOST_ERRORS => {
                rest = &failure.tokens[index..];
            }
            _ => break,
        }
    }
    Definitions {
        items: context.items.into_inner(),
        templates: adapter.templates,
        diagnostics: context.diagnostics.into_inner(),
    }
}

/// Parses tokens that make one expression. `span` is blamed if there are none.
pub fn parse_expression(
    tokens: &[Token],
    span: Span,
    sources: &SourceMap,
) -> Result<Expression, Diagnostic> {
    let tokens = Adapter::run(Token::plain(Kind::ExpressionOnly, span), tokens, Vec::new()).output;
    let context = Context::default();
    let parsed = run_grammar(&tokens, &context, sources).map_err(|failure| failure.explain().0)?;
    match context.diagnostics.into_inner().into_iter().next() {
        Some(error) => Err(error),
        None => parsed.ok_or_else(|| Diagnostic::error(span, "a value is missing here")),
    }
}

fn run_grammar<'t>(
    tokens: &'t [Token],
    context: &Context,
    sources: &'t SourceMap,
) -> Result<Option<Expression>, Failure<'t>> {
    let (mut latest, mut finished) = (0, context.finished.get());
    let (mut previous_start, mut definition_start) = (0, 0);
    let input = tokens.iter().enumerate().filter_map(|(index, token)| {
        // A definition is finished on seeing the first token of the next.
        if finished != context.finished.get() {
            (previous_start, definition_start) = (definition_start, latest);
            finished = context.finished.get();
        }
        let pragma = match (token.kind, &token.value) {
            (Kind::SourceTextGroup, &Value::Number(on)) => Item::SourceTextGroup(on != 0),
            (Kind::InitOffset, &Value::Number(offset)) => Item::InitOffset(offset),
            _ => {
                latest = index;
                return Some(Ok((token.span.start, token, token.span.end)));
            }
        };
        context.pragmas.borrow_mut().push(pragma);
        None
    });
    let (position, expected) = match grammar::SourceParser::new().parse(context, input) {
        Ok(parsed) => return Ok(parsed),
        Err(ParseError::UnrecognizedToken { expected, .. }) => (latest, expected),
        Err(ParseError::UnrecognizedEof { expected, .. }) => (tokens.len(), expected),
        Err(_) => (latest, Vec::new()),
    };
    // The grammar names each token in quotes.
    let unquote = |name: String| name[1..name.len() - 1].replace("\\\"", "\"");
    let expected: Vec<String> = expected.into_iter().map(unquote).collect();
    let between_definitions = expected.iter().any(|name| name == "intrinsic");
    let start = if between_definitions {
        position
    } else {
        definition_start
    };
    Err(Failure {
        previous: &tokens[if start == definition_start {
            previous_start
        } else {
            definition_start
        }..start],
        tokens: &tokens[start..],
        position: position - start,
        expected,
        sources,
    })
}
