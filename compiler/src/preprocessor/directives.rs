//! Every directive but `#define`.

use std::path::Path;
use std::sync::Arc;

use super::unit::{Directive, Unit};
use super::{Condition, Preprocessor};
use crate::decode::character_set_named;
use crate::diagnostic::Diagnostic;
use crate::files::{folder_of, search};
use crate::lexer::{Kind, LineBreaks, Token, Value, spell, string_value};
use crate::project::SOURCE_OPTION;
use crate::span::Span;

const DEEPEST_INCLUDES: usize = 100;
/// Headers that each include the next twice would never finish, however small they are.
const MOST_INCLUDED_BYTES: usize = 64 << 20;
const LEAST_BYTES_PER_INCLUDE: usize = 1 << 10;
const DIRECTIVES: [&str; 13] = [
    "charset", "define", "elif", "else", "endif", "error", "if", "ifdef", "ifndef", "include",
    "line", "pragma", "undef",
];

type Outcome = Result<(), Diagnostic>;

impl Preprocessor<'_> {
    pub(super) fn directive(&mut self, directive: &Directive, unit: &Arc<Unit>) {
        let fail = |message: &str| Err(Diagnostic::error(directive.span, message));
        let outcome = match directive.word {
            "if" | "ifdef" | "ifndef" => self.open_condition(directive),
            "elif" | "else" | "endif" => self.continue_condition(directive),
            _ if !self.is_active() => Ok(()),
            "include" => {
                if let Err(error) = self.include(directive) {
                    self.stop(error);
                }
                Ok(())
            }
            "undef" => macro_name(directive)
                .map(|name| drop(Arc::make_mut(&mut self.macros).remove(&name))),
            "pragma" => self.pragma(directive, unit),
            "error" => fail(&words(&self.expand_all(&directive.operands), " ")),
            "charset" => check_character_set(directive),
            "line" if directive.line_marker().is_some() => Ok(()),
            "line" => fail("`#line` needs a number and a file name in quotes"),
            word => Err(Diagnostic::error(
                directive.span,
                format!("there is no directive `#{word}`"),
            )
            .with_suggestion(word, DIRECTIVES)),
        };
        if let Err(error) = outcome {
            self.report(error);
        }
    }

    fn open_condition(&mut self, directive: &Directive) -> Outcome {
        let reached = self.is_active();
        let holds = match directive.word {
            _ if !reached => Ok(false),
            "if" => self.evaluate(directive),
            word => macro_name(directive).map(|name| self.is_defined(name) == (word == "ifdef")),
        };
        let active = holds == Ok(true);
        self.conditions.push(Condition {
            span: directive.span,
            active,
            settled: active || !reached,
            seen_else: false,
        });
        holds.map(drop)
    }

    fn continue_condition(&mut self, directive: &Directive) -> Outcome {
        let Directive { word, span, .. } = *directive;
        let outer = self
            .open_files
            .last()
            .map_or(0, |file| file.outer_conditions);
        let opened_here = self.conditions.len() > outer;
        let Some(mut condition) = self.conditions.pop_if(|_| opened_here) else {
            return Err(Diagnostic::error(
                span,
                format!("this `#{word}` has no `#if` before it"),
            ));
        };
        let holds = match word {
            "endif" => return Ok(()),
            _ if condition.seen_else => Err(Diagnostic::error(
                span,
                format!("`#{word}` cannot come after `#else`"),
            )),
            _ if condition.settled => Ok(false),
            "else" => Ok(true),
            _ => self.evaluate(directive),
        };
        condition.active = holds == Ok(true);
        condition.settled |= condition.active;
        condition.seen_else |= word == "else";
        self.conditions.push(condition);
        holds.map(drop)
    }

    fn include(&mut self, directive: &Directive) -> Outcome {
        let span = directive
            .operands
            .first()
            .map_or(directive.span, |first| first.span);
        let written = match directive.operands.first() {
            Some(first) if first.kind == Kind::FileName => first.text().to_owned(),
            _ => spell(&self.expand_all(&directive.operands)),
        };
        let between = |open, close| written.strip_prefix(open)?.strip_suffix(close);
        let (name, nearby) = match (between('"', '"'), between('<', '>')) {
            (Some(name), _) => (name, &self.open_files[..]),
            (_, Some(name)) => (name, &[][..]),
            _ => {
                let message = "`#include` needs a file name, as in `<tads.h>` or `\"story.h\"`";
                return Err(Diagnostic::error(span, message));
            }
        };
        let nearby: Vec<&Path> = nearby
            .iter()
            .rev()
            .map(|file| folder_of(&file.unit.path))
            .collect();
        let unit = self.session.header(name, &nearby, span)?;
        if self.once.iter().any(|seen| Arc::ptr_eq(seen, &unit)) {
            return Ok(());
        }
        if self.open_files.len() > DEEPEST_INCLUDES {
            return Err(Diagnostic::error(
                span,
                format!("`{name}` includes itself, or is nested more than {DEEPEST_INCLUDES} deep"),
            )
            .with_help("put `#pragma once` at its top"));
        }
        self.included_bytes += unit.source.text.len().max(LEAST_BYTES_PER_INCLUDE);
        if self.included_bytes > MOST_INCLUDED_BYTES {
            return Err(
                Diagnostic::error(span, "this module includes too much, or too often")
                    .with_help("put `#pragma once` at the top of each header"),
            );
        }
        if self.all_once {
            self.once.push(Arc::clone(&unit));
        }
        self.output.includes.push(unit.path.clone());
        let includer_offset = self.open_files.last().map_or(0, |file| file.init_offset);
        self.open(unit);
        self.restore_init_offset(includer_offset);
        Ok(())
    }

    /// Tells the parser the offset of the current file, if that of the file just left differs.
    pub(super) fn restore_init_offset(&mut self, previous: i32) {
        let offset = self.open_files.last().map_or(0, |file| file.init_offset);
        if offset != previous {
            self.pass_on(Kind::InitOffset, offset, Span::NOWHERE);
        }
    }

    fn pass_on(&mut self, pragma: Kind, setting: i32, span: Span) {
        self.output
            .tokens
            .push(Token::new(pragma, span, Value::Number(setting)));
    }

    fn pragma(&mut self, directive: &Directive, unit: &Arc<Unit>) -> Outcome {
        let span = directive.span;
        let name = directive.operands.first().map_or("", Token::text);
        let rest = directive.operands.get(1..).unwrap_or_default();
        let end = rest
            .iter()
            .rposition(|token| token.kind == Kind::CloseParenthesis);
        let operands = match (rest.first(), end) {
            (Some(first), Some(end)) if first.kind == Kind::OpenParenthesis => &rest[1..end],
            _ => rest,
        };
        let needs = |what: &str| Diagnostic::error(span, format!("`#pragma {name}` needs {what}"));
        let depth = self.open_files.len() - 1;
        match (name, spell(operands).as_str()) {
            ("once", _) => self.once.push(Arc::clone(unit)),
            ("all_once", sign) => self.all_once = sign != "-",
            ("message", _) => {
                let message = words(&self.expand_all(operands), "");
                self.output.messages.push(message);
            }
            ("newline_spacing", mode) => {
                self.open_files[depth].line_breaks = match mode {
                    "collapse" | "on" => LineBreaks::Collapse,
                    "delete" | "off" => LineBreaks::Delete,
                    "preserve" => LineBreaks::Preserve,
                    _ => return Err(needs("`(collapse)`, `(delete)` or `(preserve)`")),
                }
            }
            ("sourceTextGroup", mode @ ("on" | "off")) => {
                self.pass_on(Kind::SourceTextGroup, i32::from(mode == "on"), span);
            }
            ("sourceTextGroup", _) => return Err(needs("`(on)` or `(off)`")),
            ("init_offset", _) => {
                let offset = self
                    .integer(operands, span)
                    .ok_or_else(|| needs("a whole number"))?;
                self.open_files[depth].init_offset = offset;
                self.pass_on(Kind::InitOffset, offset, span);
            }
            ("link_module", _) => match operands {
                [file] if file.kind == Kind::String => self.link_module(file, unit)?,
                _ => return Err(needs("a file name, as in `(\"module.t\")`")),
            },
            _ => {
                let message = format!("`#pragma {name}` is not known, and is ignored");
                self.report(Diagnostic::warning(span, message));
            }
        }
        Ok(())
    }

    fn link_module(&mut self, file: &Token, header: &Unit) -> Outcome {
        let name = file.text();
        let elsewhere = self
            .session
            .project
            .source_folders
            .iter()
            .map(AsRef::as_ref);
        let folders = std::iter::once(folder_of(&header.path)).chain(elsewhere);
        let path = search(self.session.files, folders, name).ok_or_else(|| {
            Diagnostic::error(file.span, format!("cannot find the module `{name}`")).with_help(
                format!("put it beside this file, or name its folder with {SOURCE_OPTION}"),
            )
        })?;
        self.output.linked.push(path);
        Ok(())
    }
}

fn macro_name(directive: &Directive) -> Result<crate::name::Name, Diagnostic> {
    directive
        .operands
        .first()
        .and_then(Token::name)
        .ok_or_else(|| {
            Diagnostic::error(
                directive.span,
                format!("`#{}` needs the name of a macro", directive.word),
            )
        })
}

/// The file has been decoded by now; this only reports a name that meant nothing.
fn check_character_set(directive: &Directive) -> Outcome {
    let name = directive.operands.first().map_or("", Token::text);
    character_set_named(name).map(drop).ok_or_else(|| {
        Diagnostic::error(
            directive.span,
            format!("the character set `{name}` is not known"),
        )
        .with_help("save the file as UTF-8, and start it with `#charset \"utf-8\"`")
    })
}

/// Tokens as a message for the author, with strings unquoted.
fn words(tokens: &[Token], separator: &str) -> String {
    tokens
        .iter()
        .map(string_value)
        .collect::<Vec<_>>()
        .join(separator)
}
