//! `break`, `continue`, `goto` and `return`, which run each `finally` that they leave.

use clew_image::Opcode;

use super::Generator;
use super::assembler::Label;
use super::expression::Outcome;
use super::scope::Storage;
use crate::ast::{Expression, Identifier, Statement, StatementKind, Try};
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::span::Span;

/// A statement that the code being generated is inside.
pub enum Control {
    Loop {
        names: Vec<Name>,
        next: Label,
        end: Label,
    },
    Switch {
        end: Label,
    },
    Labeled {
        name: Name,
        end: Label,
    },
    /// A `goto` to one of `labels` stays inside.
    Finally {
        subroutine: Label,
        labels: Vec<Name>,
    },
}

/// The labels anywhere in a statement.
pub fn defined_labels(statement: &Statement) -> Vec<Name> {
    let (mut names, mut pending) = (Vec::new(), vec![statement]);
    while let Some(statement) = pending.pop() {
        match &statement.kind {
            StatementKind::Labeled { label, body } => {
                names.push(label.name);
                pending.push(body);
            }
            StatementKind::Block(body) | StatementKind::Switch { body, .. } => pending.extend(body),
            StatementKind::If {
                then, otherwise, ..
            } => pending.extend(otherwise.as_deref().into_iter().chain([&**then])),
            StatementKind::While { body, .. } | StatementKind::DoWhile { body, .. } => {
                pending.push(body)
            }
            StatementKind::For(parts) => pending.push(&parts.body),
            StatementKind::Try(parts) => {
                let Try {
                    body,
                    catches,
                    finally,
                } = &**parts;
                pending.extend(body.iter().chain(finally.iter().flatten()));
                pending.extend(catches.iter().flat_map(|catch| &catch.body));
            }
            _ => {}
        }
    }
    names
}

impl Generator<'_> {
    pub(super) fn break_statement(&mut self, label: Option<Identifier>, span: Span) {
        let wanted = label.map(|label| label.name);
        let left = self.leave(|control| match *control {
            Control::Loop { end, .. } | Control::Switch { end } if wanted.is_none() => Some(end),
            Control::Labeled { name, end } if wanted == Some(name) => Some(end),
            _ => None,
        });
        match wanted {
            _ if left => {}
            Some(name) => self.error(
                span,
                format!("this `break` is not inside a statement labeled `{name}`"),
            ),
            None => self.report(
                Diagnostic::error(span, "this `break` is not inside a loop or a `switch`")
                    .with_help("to leave a function or method early, use `return`"),
            ),
        }
    }

    pub(super) fn continue_statement(&mut self, label: Option<Identifier>, span: Span) {
        let wanted = label.map(|label| label.name);
        let left = self.leave(|control| match control {
            Control::Loop { names, next, .. }
                if wanted.is_none_or(|name| names.contains(&name)) =>
            {
                Some(*next)
            }
            _ => None,
        });
        if !left {
            let labeled = wanted
                .map(|name| format!(" labeled `{name}`"))
                .unwrap_or_default();
            self.error(
                span,
                format!("this `continue` is not inside a loop{labeled}"),
            );
        }
    }

    /// Jumps to the label that the innermost fitting statement offers, if there is one.
    fn leave(&mut self, exit: impl Fn(&Control) -> Option<Label>) -> bool {
        let mut controls = self.function.controls.iter().enumerate().rev();
        let Some((depth, target)) =
            controls.find_map(|(depth, control)| Some((depth, exit(control)?)))
        else {
            return false;
        };
        self.run_finally_blocks(depth);
        self.jump(Opcode::Jmp, target);
        true
    }

    /// Runs those of the controls from `depth` inward, innermost first.
    fn run_finally_blocks(&mut self, depth: usize) {
        for control in self.function.controls[depth..].iter().rev() {
            if let Control::Finally { subroutine, .. } = control {
                self.function.code.jump(Opcode::LJsr, *subroutine);
            }
        }
    }

    pub(super) fn go_to(&mut self, label: Identifier) {
        let stays_inside = |control: &Control| matches!(control, Control::Finally { labels, .. } if labels.contains(&label.name));
        self.run_finally_blocks(
            self.function
                .controls
                .iter()
                .rposition(stays_inside)
                .map_or(0, |depth| depth + 1),
        );
        self.function.gotos.push(label);
        let index = self.label_index(label);
        self.jump(Opcode::Jmp, self.function.labels[index].1);
    }

    pub(super) fn define_label(&mut self, label: Identifier) {
        let index = self.label_index(label);
        let (name, target, awaited) = &mut self.function.labels[index];
        self.function.code.place_entry(*target);
        if awaited.take().is_none() {
            let message = format!("this function already has a label named `{name}`");
            self.error(label.span, message);
        }
    }

    fn label_index(&mut self, label: Identifier) -> usize {
        let function = &mut self.function;
        function
            .labels
            .iter()
            .position(|known| known.0 == label.name)
            .unwrap_or_else(|| {
                function
                    .labels
                    .push((label.name, function.code.label(), Some(label.span)));
                function.labels.len() - 1
            })
    }

    pub(super) fn check_gotos(&mut self) {
        let blocks = std::mem::take(&mut self.function.finally_blocks);
        for (index, label) in std::mem::take(&mut self.function.gotos)
            .into_iter()
            .enumerate()
        {
            if blocks
                .iter()
                .any(|(labels, inside)| labels.contains(&label.name) && !inside.contains(&index))
            {
                self.error(
                    label.span,
                    format!(
                        "`goto` cannot jump into the `finally` block that holds `{}`",
                        label.name
                    ),
                );
            }
        }
        let labels = std::mem::take(&mut self.function.labels);
        for &(name, _, awaited) in &labels {
            if let Some(span) = awaited {
                let error =
                    Diagnostic::error(span, format!("this function has no label named `{name}`"));
                self.report(
                    error.with_suggestion(
                        name.as_str(),
                        labels.iter().map(|label| label.0.as_str()),
                    ),
                );
            }
        }
    }

    fn in_constructor(&self) -> bool {
        self.role.is_constructor && self.enclosing.is_empty()
    }

    pub(super) fn return_nothing(&mut self) {
        self.run_finally_blocks(0);
        if self.in_constructor() {
            // This is how `new` gets its result.
            self.op(Opcode::PushSelf);
            self.op(Opcode::RetVal);
        } else {
            self.op(Opcode::RetNil);
        }
    }

    pub(super) fn return_statement(&mut self, value: &Expression) {
        if self.in_constructor() {
            self.error(
                value.span,
                "`construct` cannot return a value, since `new` always gives the new object",
            );
        }
        self.return_with(value, Self::value);
    }

    /// Returns a value that may be a double-quoted string.
    pub(super) fn return_value(&mut self, value: &Expression) {
        self.return_with(value, |this, value| this.evaluate(value, true));
    }

    fn return_with(
        &mut self,
        value: &Expression,
        generate: impl Fn(&mut Self, &Expression) -> Outcome,
    ) {
        if self
            .function
            .controls
            .iter()
            .any(|control| matches!(control, Control::Finally { .. }))
        {
            let (outcome, result) = (generate(self, value), Storage::Local(self.new_local()));
            self.store_outcome(result, outcome);
            self.run_finally_blocks(0);
            self.load_variable(result);
            return self.op(Opcode::RetVal);
        }
        let opcode = match self.constant(value) {
            Some(Constant::Nil) => Opcode::RetNil,
            Some(Constant::True) => Opcode::RetTrue,
            _ => match generate(self, value) {
                Outcome::OnStack => Opcode::RetVal,
                Outcome::InRegister => Opcode::Ret,
                Outcome::Nothing => Opcode::RetNil,
            },
        };
        self.op(opcode);
    }
}
