//! Most modules open with the same `#include` lines, which make up half of all the tokens in a
//! build. Their effect is worked out once, and each module carries on from there. Nearly all share
//! the first line even if the rest differ, so that has a prelude of its own.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::unit::{Segment, Unit};
use super::{Preprocessed, Preprocessor, Session};
use crate::lexer::{Kind, Token, spell};
use crate::parser::ParsedPrelude;

#[derive(Default)]
pub struct Prelude {
    /// The one that this carries on from.
    pub earlier: Option<Arc<Prelude>>,
    pub tokens: Vec<Token>,
    /// Left for the parser. It holds `None` unless the tokens are whole, faultless definitions.
    pub parsed: OnceLock<Option<ParsedPrelude>>,
    /// All else that the lines came to.
    rest: Preprocessed,
    once: Vec<Arc<Unit>>,
    all_once: bool,
    /// What the lines have used of a module's limits.
    expanded_count: usize,
    included_bytes: usize,
}

/// The `#charset` and `#include` lines that a file opens with, and how many of them it takes to
/// reach the first header.
pub(super) fn opening_lines(unit: &Unit) -> (Vec<String>, usize) {
    let directives = unit.segments.iter().map_while(|segment| match segment {
        Segment::Directive(directive) => {
            let names_file = directive
                .operands
                .first()
                .is_some_and(|first| first.kind == Kind::FileName);
            (names_file || directive.word == "charset").then_some(directive)
        }
        _ => None,
    });
    let first_header = directives.clone().position(|line| line.word != "charset");
    let lines = directives.map(|line| spell(&line.operands)).collect();
    (lines, first_header.map_or(0, |index| index + 1))
}

impl Prelude {
    /// Gives `None` if there is anything to report, because a message belongs to one module.
    pub(super) fn of(
        unit: &Arc<Unit>,
        lines: Range<usize>,
        earlier: Option<Arc<Prelude>>,
        session: &Session,
    ) -> Option<Arc<Prelude>> {
        let mut preprocessor = Prelude::resume(earlier, session);
        preprocessor.run(Arc::clone(unit), lines);
        let (once, all_once) = (
            std::mem::take(&mut preprocessor.once),
            preprocessor.all_once,
        );
        let Preprocessor {
            expanded_count,
            included_bytes,
            ..
        } = preprocessor;
        let mut rest = preprocessor.finish();
        let tokens = std::mem::take(&mut rest.tokens);
        let parsed = OnceLock::new();
        rest.diagnostics.is_empty().then(|| {
            Arc::new(Prelude {
                earlier: rest.prelude.take(),
                tokens,
                parsed,
                rest,
                once,
                all_once,
                expanded_count,
                included_bytes,
            })
        })
    }

    /// Itself, after any that it carries on from.
    pub fn parts(&self) -> impl Iterator<Item = &Prelude> {
        self.earlier.as_deref().into_iter().chain([self])
    }

    /// A preprocessor that has just read the prelude's lines, if there is one.
    pub(super) fn resume<'a>(
        prelude: Option<Arc<Prelude>>,
        session: &'a Session<'a>,
    ) -> Preprocessor<'a> {
        let Some(prelude) = prelude else {
            return Preprocessor::new(session, session.predefined.clone());
        };
        let mut preprocessor = Preprocessor::new(session, prelude.rest.macros.clone());
        preprocessor.once.clone_from(&prelude.once);
        preprocessor.all_once = prelude.all_once;
        preprocessor.expanded_count = prelude.expanded_count;
        preprocessor.included_bytes = prelude.included_bytes;
        preprocessor.output = Preprocessed {
            messages: prelude.rest.messages.clone(),
            includes: prelude.rest.includes.clone(),
            linked: prelude.rest.linked.clone(),
            prelude: Some(prelude),
            ..Preprocessed::default()
        };
        preprocessor
    }
}
