//! `while`, `do` and every form of `for`.

use clew_image::Opcode;

use super::Generator;
use super::assembler::Label;
use super::assignment::Place;
use super::expression::Outcome;
use super::scope::Storage;
use super::transfer::Control;
use crate::ast::{Expression, For, ForClause, LoopVariable, Statement};
use crate::constant::Constant;
use crate::name::Name;
use crate::span::Span;

#[derive(Clone, Copy)]
enum Counter<'a> {
    Declared(Storage),
    Existing(&'a Expression),
}

/// A range's limit or step, which is evaluated once.
#[derive(Clone, Copy)]
enum Bound {
    Known(i32),
    Saved(Storage),
}

/// An `in` clause, once it has been set up.
#[derive(Clone, Copy)]
enum Progress<'a> {
    Each {
        counter: Counter<'a>,
        iterator: u16,
    },
    Range {
        counter: Counter<'a>,
        limit: Bound,
        step: Bound,
    },
}

impl Generator<'_> {
    pub(super) fn while_loop(
        &mut self,
        condition: &Expression,
        body: &Statement,
        names: Vec<Name>,
    ) {
        let (top, end) = (self.loop_top(), self.label());
        self.branch(condition, false, end);
        self.loop_body(body, names, top, end);
        self.jump(Opcode::Jmp, top);
        self.place(end);
    }

    pub(super) fn do_loop(&mut self, body: &Statement, condition: &Expression, names: Vec<Name>) {
        let (top, next, end) = (self.loop_top(), self.label(), self.label());
        self.loop_body(body, names, next, end);
        self.place(next);
        self.mark_line(condition.span);
        self.branch(condition, true, top);
        self.place(end);
    }

    pub(super) fn for_loop(&mut self, parts: &For, names: Vec<Name>, span: Span) {
        self.open_scope();
        let clauses: Vec<_> = parts
            .clauses
            .iter()
            .filter_map(|clause| self.start_clause(clause))
            .collect();
        let (top, next, end) = (self.loop_top(), self.label(), self.label());
        clauses
            .iter()
            .for_each(|&clause| self.test_clause(clause, end));
        if let Some(condition) = &parts.condition {
            self.branch(condition, false, end);
        }
        self.loop_body(&parts.body, names, next, end);
        self.place(next);
        self.mark_line(span);
        if let Some(update) = &parts.update {
            self.discard(update);
        }
        for clause in clauses {
            if let Progress::Range { counter, step, .. } = clause {
                self.advance(counter, step);
            }
        }
        self.jump(Opcode::Jmp, top);
        self.place(end);
        self.close_scope();
    }

    fn loop_top(&mut self) -> Label {
        let top = self.label();
        self.function.code.place_entry(top);
        top
    }

    fn loop_body(&mut self, body: &Statement, names: Vec<Name>, next: Label, end: Label) {
        self.function
            .controls
            .push(Control::Loop { names, next, end });
        self.function.code.set_height(0);
        self.statement(body);
        self.function.controls.pop();
    }

    fn start_clause<'e>(&mut self, clause: &'e ForClause) -> Option<Progress<'e>> {
        match clause {
            ForClause::Expression(expression) => self.discard(expression),
            ForClause::Local(local) => self.local(local),
            ForClause::Each {
                variable,
                collection,
            } => {
                let (counter, iterator) = (self.counter(variable), self.new_local());
                self.push(collection);
                self.function.code.op_on(
                    Opcode::GetProp,
                    Constant::Property(Name::new("createIterator")),
                );
                self.store_outcome(Storage::Local(iterator), Outcome::InRegister);
                return Some(Progress::Each { counter, iterator });
            }
            ForClause::Range {
                variable,
                from,
                to,
                step,
            } => {
                let counter = self.counter(variable);
                self.push(from);
                self.set_counter(counter);
                let limit = self.bound(to);
                let step = step
                    .as_ref()
                    .map_or(Bound::Known(1), |step| self.bound(step));
                return Some(Progress::Range {
                    counter,
                    limit,
                    step,
                });
            }
        }
        None
    }

    fn counter<'e>(&mut self, variable: &'e LoopVariable) -> Counter<'e> {
        match variable {
            LoopVariable::Local(name) => Counter::Declared(self.declare(*name)),
            LoopVariable::Existing(target) => Counter::Existing(target),
        }
    }

    fn set_counter(&mut self, counter: Counter) {
        match counter {
            Counter::Declared(storage) => self.store_variable(storage),
            Counter::Existing(target) => self.assign_top(target),
        }
    }

    fn bound(&mut self, value: &Expression) -> Bound {
        if let Some(Constant::Integer(number)) = self.constant(value) {
            return Bound::Known(number);
        }
        let storage = Storage::Local(self.new_local());
        self.initialize(storage, value);
        Bound::Saved(storage)
    }

    fn push_bound(&mut self, bound: Bound) {
        match bound {
            Bound::Known(number) => self.push_integer(number),
            Bound::Saved(storage) => self.load_variable(storage),
        }
    }

    fn test_clause(&mut self, clause: Progress, end: Label) {
        match clause {
            Progress::Each { counter, iterator } => {
                self.function
                    .code
                    .jump_with(Opcode::IterNext, &[iterator.into()], end);
                self.set_counter(counter);
            }
            Progress::Range {
                counter,
                limit,
                step,
            } => {
                match counter {
                    Counter::Declared(storage) => self.load_variable(storage),
                    Counter::Existing(target) => self.push(target),
                }
                self.push_bound(limit);
                self.leave_if_beyond(step, end);
            }
        }
    }

    /// Compares the counter and the limit on the stack, in the direction of the step.
    fn leave_if_beyond(&mut self, step: Bound, end: Label) {
        if let Bound::Known(step) = step {
            return self.jump(if step < 0 { Opcode::Jlt } else { Opcode::Jgt }, end);
        }
        let (downward, within) = (self.label(), self.label());
        self.push_bound(step);
        self.op(Opcode::Push0);
        self.jump(Opcode::Jlt, downward);
        self.jump(Opcode::Jgt, end);
        self.jump(Opcode::Jmp, within);
        self.place(downward);
        self.jump(Opcode::Jlt, end);
        self.place(within);
    }

    fn advance(&mut self, counter: Counter, step: Bound) {
        let place = match counter {
            Counter::Declared(storage) => Some(Place::Variable(storage)),
            Counter::Existing(target) => self.locate(target),
        };
        match (place, step) {
            (Some(Place::Variable(Storage::Local(number))), Bound::Known(step)) => {
                self.add_to_local(number, step)
            }
            (Some(place), _) => {
                self.load(&place);
                self.push_bound(step);
                self.op(Opcode::Add);
                self.store(&place);
            }
            (None, _) => {}
        }
    }
}
