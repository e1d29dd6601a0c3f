//! The preprocessor: includes, conditions, macros and pragmas, from tokens to tokens.

mod condition;
mod definition;
mod directives;
mod expansion;
mod listing;
mod prelude;
mod session;
mod table;
mod unit;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use definition::Macro;
pub use listing::{include_listing, source_listing, string_listing};
pub use prelude::Prelude;
pub use session::Session;
pub use table::macro_table;
use unit::{Segment, Unit};

use crate::diagnostic::Diagnostic;
use crate::lexer::{Kind, LineBreaks, Quote, Token};
use crate::name::Name;
use crate::span::Span;

pub type Macros = FxHashMap<Name, Arc<Macro>>;

/// What one module comes to.
#[derive(Default)]
pub struct Preprocessed {
    pub prelude: Option<Arc<Prelude>>,
    /// Those that follow the prelude.
    pub tokens: Vec<Token>,
    pub diagnostics: Vec<Diagnostic>,
    /// The text of each `#pragma message`.
    pub messages: Vec<String>,
    pub includes: Vec<PathBuf>,
    /// The modules that `#pragma link_module` asked for.
    pub linked: Vec<PathBuf>,
    /// The macros that were defined at the end.
    pub macros: Arc<Macros>,
}

impl Preprocessed {
    pub fn all_tokens(&self) -> impl Iterator<Item = &Token> {
        let parts = self.prelude.iter().flat_map(|prelude| prelude.parts());
        parts.flat_map(|part| &part.tokens).chain(&self.tokens)
    }
}

struct Preprocessor<'a> {
    session: &'a Session<'a>,
    output: Preprocessed,
    /// The file being read, after those that included it.
    open_files: Vec<OpenFile>,
    conditions: Vec<Condition>,
    /// Shared with other modules, until this one defines its own.
    macros: Arc<Macros>,
    /// Tokens to read before any more of the file, last first.
    pending: Vec<Token>,
    /// The macros whose expansions are in `pending`, outermost first.
    expanding: Vec<Name>,
    nesting: usize,
    expanded_count: usize,
    included_bytes: usize,
    /// Files that are not to be included again.
    once: Vec<Arc<Unit>>,
    all_once: bool,
    stopped: bool,
}

struct OpenFile {
    unit: Arc<Unit>,
    /// The segments still to be read, starting with the current one.
    segments: Range<usize>,
    token: usize,
    line_breaks: LineBreaks,
    init_offset: i32,
    /// How many conditions were open when the file began.
    outer_conditions: usize,
}

/// An `#if` whose `#endif` is still to come.
struct Condition {
    span: Span,
    /// The current branch is compiled.
    active: bool,
    /// No later branch may be compiled.
    settled: bool,
    seen_else: bool,
}

impl<'a> Preprocessor<'a> {
    fn new(session: &'a Session<'a>, macros: Arc<Macros>) -> Preprocessor<'a> {
        Preprocessor {
            session,
            output: Preprocessed::default(),
            open_files: Vec::new(),
            conditions: Vec::new(),
            macros,
            pending: Vec::new(),
            expanding: Vec::new(),
            nesting: 0,
            expanded_count: 0,
            included_bytes: 0,
            once: Vec::new(),
            all_once: false,
            stopped: false,
        }
    }

    fn run(&mut self, unit: Arc<Unit>, segments: Range<usize>) {
        self.open(unit);
        self.open_files[0].segments = segments;
        while let Some(mut token) = self.next_expanded() {
            if let Some(file) = self.open_files.last() {
                token.quote.line_breaks = file.line_breaks;
            }
            self.output.tokens.push(token);
            self.copy_up_to_macro();
        }
    }

    fn finish(self) -> Preprocessed {
        Preprocessed {
            macros: self.macros,
            ..self.output
        }
    }

    /// A short cut for the tokens of the file that pass through as they are, which is most of them.
    fn copy_up_to_macro(&mut self) {
        let Some(file) = self
            .open_files
            .last_mut()
            .filter(|_| self.pending.is_empty())
        else {
            return;
        };
        let Some(Segment::Tokens(tokens)) = file.unit.segments[file.segments.clone()].first()
        else {
            return;
        };
        let is_macro =
            |name: Name| self.macros.contains_key(&name) || name.as_str().starts_with("__");
        let ahead = &file.unit.tokens[tokens.clone()][file.token..];
        let count = ahead
            .iter()
            .take_while(|token| !token.name().is_some_and(is_macro))
            .count();
        file.token += count;
        self.output
            .tokens
            .extend(ahead[..count].iter().map(|token| {
                let quote = Quote {
                    line_breaks: file.line_breaks,
                    ..token.quote
                };
                Token {
                    quote,
                    ..token.clone()
                }
            }));
    }

    fn open(&mut self, unit: Arc<Unit>) {
        let includer = self.open_files.last();
        self.open_files.push(OpenFile {
            segments: 0..unit.segments.len(),
            unit,
            token: 0,
            line_breaks: includer.map(|file| file.line_breaks).unwrap_or_default(),
            init_offset: 0,
            outer_conditions: self.conditions.len(),
        });
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if !self.stopped {
            self.output.diagnostics.push(diagnostic);
        }
    }

    /// Reports an error after which anything further would only mislead.
    fn stop(&mut self, error: Diagnostic) {
        self.report(error);
        self.stopped = true;
    }

    fn is_active(&self) -> bool {
        self.conditions
            .last()
            .is_none_or(|condition| condition.active)
    }

    fn next_unexpanded(&mut self) -> Option<Token> {
        while !self.stopped {
            if let Some(token) = self.pending.pop() {
                if token.kind != Kind::EndOfMacro {
                    return Some(token);
                }
                self.expanding.pop();
                continue;
            }
            let active = self.is_active();
            let file = self.open_files.last_mut()?;
            match file.unit.segments[file.segments.clone()].first() {
                Some(Segment::Tokens(tokens)) if active && file.token < tokens.len() => {
                    file.token += 1;
                    return Some(file.unit.tokens[tokens.start + file.token - 1].clone());
                }
                Some(_) => self.next_segment(),
                None => self.close_file(),
            }
        }
        None
    }

    /// Carries out directives up to the next tokens, or until another file opens.
    fn next_segment(&mut self) {
        let depth = self.open_files.len();
        let file = &mut self.open_files[depth - 1];
        let (unit, ahead) = (Arc::clone(&file.unit), file.segments.clone());
        file.token = 0;
        for (index, segment) in ahead.clone().zip(&unit.segments[ahead.clone()]) {
            if matches!(segment, Segment::Tokens(_)) && index > ahead.start {
                break;
            }
            self.open_files[depth - 1].segments.start = index + 1;
            match segment {
                Segment::Directive(directive) => {
                    self.directive(directive, &unit);
                    break;
                }
                Segment::Define(definition) if self.is_active() => self.define(definition),
                Segment::Fault(error) if self.is_active() => self.report(error.clone()),
                _ => {}
            }
        }
    }

    fn define(&mut self, definition: &Arc<Macro>) {
        let Some(earlier) =
            Arc::make_mut(&mut self.macros).insert(definition.name, Arc::clone(definition))
        else {
            return;
        };
        if !earlier.means_the_same_as(definition) {
            let message = format!(
                "the macro `{}` is defined again, differently",
                definition.name
            );
            let warning = Diagnostic::warning(definition.span, message)
                .with_note(earlier.span, "the earlier definition")
                .with_help("if you mean to change it, `#undef` it first");
            self.report(warning);
        }
    }

    fn close_file(&mut self) {
        let Some(file) = self.open_files.pop() else {
            return;
        };
        if let Some(unclosed) = self.conditions.drain(file.outer_conditions..).next_back() {
            // A comment or a string that never ends hides the `#endif`, and is the real fault.
            let error = Diagnostic::error(unclosed.span, "this condition has no `#endif`");
            self.stopped = true;
            self.output
                .diagnostics
                .push(file.unit.final_fault().unwrap_or(error));
        }
        self.restore_init_offset(file.init_offset);
    }
}
