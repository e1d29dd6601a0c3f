//! A file lexed once, for every module that includes it: runs of tokens, and directives.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::definition::{Macro, read_definition};
use crate::diagnostic::Diagnostic;
use crate::lexer::{Kind, Scanner, Token, string_value};
use crate::source_map::{SourceFile, SourceMap};
use crate::span::Span;

/// Of dense code. Room that is not used costs nothing, and growing costs a copy.
const BYTES_PER_TOKEN: usize = 6;

pub struct Unit {
    pub path: PathBuf,
    pub source: Arc<SourceFile>,
    pub segments: Vec<Segment>,
    /// All that are not in a directive.
    pub tokens: Vec<Token>,
}

pub enum Segment {
    /// A run of the unit's tokens.
    Tokens(Range<usize>),
    Define(Arc<Macro>),
    Directive(Directive),
    /// A directive that could not be read. It is reported only if it is reached.
    Fault(Diagnostic),
}

pub struct Directive {
    /// The word after the `#`.
    pub word: &'static str,
    pub operands: Vec<Token>,
    /// From the `#` to the end of the line.
    pub span: Span,
}

impl Unit {
    pub fn lex(path: PathBuf, source: Arc<SourceFile>, damaged: bool) -> Unit {
        let mut scanner = Scanner::new(&source.text, source.base, damaged);
        let mut segments = Vec::new();
        let mut tokens = Vec::with_capacity(source.text.len() / BYTES_PER_TOKEN);
        let mut run_start = 0;
        let mut at_line_start = true;
        while let Some(mut token) = scanner.next() {
            match token.kind {
                Kind::LineEnd => at_line_start = true,
                Kind::Hash if at_line_start => {
                    if run_start < tokens.len() {
                        segments.push(Segment::Tokens(run_start..tokens.len()));
                        run_start = tokens.len();
                    }
                    scanner.in_directive = true;
                    segments.extend(read_directive(&mut scanner, token.span));
                    scanner.in_directive = false;
                }
                _ => {
                    token.spaced |= std::mem::take(&mut at_line_start);
                    tokens.push(token);
                }
            }
        }
        segments.push(Segment::Tokens(run_start..tokens.len()));
        Unit {
            path,
            source,
            segments,
            tokens,
        }
    }

    /// The comment or string that runs off the end of the file, if there is one.
    pub fn final_fault(&self) -> Option<Diagnostic> {
        let Segment::Tokens(tokens) = self.segments.last()? else {
            return None;
        };
        self.tokens[tokens.clone()].last()?.diagnostic().cloned()
    }

    /// Applies each `#line N 'name'` to the text between it and the next.
    pub fn renumber(&self, sources: &SourceMap) {
        let mut end = self.source.base + self.source.text.len() as u32;
        for segment in self.segments.iter().rev() {
            if let Segment::Directive(directive) = segment
                && let Some((line, name)) = directive.line_marker()
            {
                let (text, column) = self.source.line_around(directive.span.end);
                let start = end.min(directive.span.end + (text.len() - column) as u32 + 1);
                sources.rename(&self.source, Span::new(start, end), name, line);
                end = start - 1;
            }
        }
    }
}

impl Directive {
    pub fn line_marker(&self) -> Option<(u32, String)> {
        match &self.operands[..] {
            [line, name] if self.word == "line" && name.kind == Kind::String => {
                let line = line.text().parse::<i32>().ok()?;
                Some((line.unsigned_abs(), string_value(name).to_string()))
            }
            _ => None,
        }
    }
}

fn read_directive(scanner: &mut Scanner, hash: Span) -> Option<Segment> {
    let first = scanner.next().filter(|token| token.kind != Kind::LineEnd)?;
    let word = first.name().map_or("", |name| name.as_str());
    let mut span = hash.to(first.span);
    if word == "define" {
        return Some(match read_definition(scanner, span) {
            Ok(definition) => Segment::Define(Arc::new(definition)),
            Err(error) => Segment::Fault(error),
        });
    }
    let mut operands = Vec::new();
    if word == "include" {
        operands.extend(scanner.file_name());
    }
    operands.extend(scanner.take_while(|token| token.kind != Kind::LineEnd));
    if let Some(last) = operands.last() {
        span = span.to(last.span);
    }
    Some(Segment::Directive(Directive {
        word,
        operands,
        span,
    }))
}
