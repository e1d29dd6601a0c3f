//! Strings with embeddings.

use clew_image::Opcode;

use super::expression::Outcome;
use super::scope::Need;
use super::{Generator, missing_from_library};
use crate::ast::{Expression, ExpressionKind, StringPart, Text};
use crate::constant::Constant;
use crate::name::Name;
use crate::span::Span;
use crate::symbols::Symbol;

/// What becomes of each piece of a string.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sink {
    Display,
    /// It is added to the string on top of the stack.
    Append,
}

impl Expression {
    /// The text of a double-quoted string without embeddings.
    pub(super) fn plain_display(&self) -> Option<Text> {
        match &self.without_parentheses().kind {
            ExpressionKind::Say(parts) => match &parts[..] {
                [] => Some("".into()),
                [StringPart::Text(text)] => Some(text.clone()),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether every way through the expression ends in a double-quoted string.
    pub(super) fn only_displays(&self) -> bool {
        let mut pending = vec![self];
        while let Some(expression) = pending.pop() {
            match &expression.kind {
                ExpressionKind::Say(_) => {}
                ExpressionKind::Parenthesized(last) | ExpressionKind::Comma(_, last) => {
                    pending.push(last)
                }
                ExpressionKind::Conditional(parts) => pending.extend(&parts[1..]),
                _ => return false,
            }
        }
        true
    }
}

impl Generator<'_> {
    pub(super) fn say(&mut self, parts: &[StringPart]) -> Outcome {
        // `self` may have its own display method.
        self.borrow_self(Need::SelfObject);
        self.parts(parts, Sink::Display);
        Outcome::Nothing
    }

    pub(super) fn interpolate(&mut self, parts: &[StringPart]) {
        let (start, rest) = match parts {
            [StringPart::Text(start), rest @ ..] => (start.clone(), rest),
            _ => ("".into(), parts),
        };
        self.push_constant(Constant::String(start));
        self.parts(rest, Sink::Append);
    }

    fn parts(&mut self, parts: &[StringPart], sink: Sink) {
        let height = self.function.code.height;
        let consume = if sink == Sink::Display {
            Opcode::SayVal
        } else {
            Opcode::Add
        };
        for part in parts {
            match part {
                StringPart::Text(text) if text.is_empty() => {}
                StringPart::Text(text) if sink == Sink::Display => {
                    self.function
                        .code
                        .op_on(Opcode::Say, Constant::String(text.clone()));
                }
                StringPart::Text(text) => {
                    self.push_constant(Constant::String(text.clone()));
                    self.op(consume);
                }
                StringPart::Expression(value) => {
                    let outcome = self.evaluate(value, true);
                    if outcome != Outcome::Nothing {
                        self.push_outcome(outcome);
                        self.op(consume);
                    }
                }
                StringPart::If {
                    branches,
                    otherwise,
                } => self.embedded_if(branches, otherwise, sink),
                StringPart::OneOf {
                    choices,
                    order,
                    span,
                } => self.one_of(choices, order, *span, sink),
            }
            self.function.code.set_height(height);
        }
    }

    fn embedded_if(
        &mut self,
        branches: &[(Expression, Vec<StringPart>)],
        otherwise: &[StringPart],
        sink: Sink,
    ) {
        let done = self.label();
        for (index, (condition, parts)) in branches.iter().enumerate() {
            let fails = self.label();
            self.branch(condition, false, fails);
            if self.function.code.is_reachable() {
                self.nested(condition.span, |this| this.parts(parts, sink));
            }
            if index + 1 < branches.len() || !otherwise.is_empty() {
                self.jump(Opcode::Jmp, done);
            }
            self.place(fails);
        }
        if let Some((last, _)) = branches.last()
            && self.function.code.is_reachable()
        {
            self.nested(last.span, |this| this.parts(otherwise, sink));
        }
        self.place(done);
    }

    fn one_of(&mut self, choices: &[Vec<StringPart>], order: &'static str, span: Span, sink: Sink) {
        const CLASS: &str = "OneOfIndexGen";
        let Some(Symbol::Object(class)) = self.symbols.get(Name::new(CLASS)) else {
            return self.report(missing_from_library(CLASS, span));
        };
        let chooser = Constant::Chooser {
            class,
            // More would not fit in a function.
            count: choices.len() as u16,
            order,
        };
        let next = Constant::Property(Name::new("getNextIndex"));
        self.function
            .code
            .emit(Opcode::ObjGetProp, &[], [chooser, next]);
        self.choose(choices, 1, |this, parts| {
            this.nested(span, |this| this.parts(parts, sink))
        });
    }

    /// Runs the choice whose number, counting from `first`, is in the result register.
    pub(super) fn choose<T>(
        &mut self,
        choices: &[T],
        first: i32,
        generate: impl Fn(&mut Self, &T),
    ) {
        let labels: Vec<_> = choices.iter().map(|_| self.label()).collect();
        let (done, height) = (self.label(), self.function.code.height);
        let cases = (first..).map(Constant::Integer).zip(labels.iter().copied());
        self.op(Opcode::GetR0);
        self.function
            .code
            .switch(cases.collect(), labels.last().copied().unwrap_or(done));
        for (index, (choice, &label)) in choices.iter().zip(&labels).enumerate() {
            if index > 0 {
                self.jump(Opcode::Jmp, done);
            }
            self.place(label);
            self.function.code.set_height(height);
            generate(self, choice);
        }
        self.place(done);
    }
}
