//! Conditions, and the operators that may skip an operand.

use clew_image::Opcode;

use super::Generator;
use super::assembler::Label;
use super::expression::Outcome;
use crate::ast::{BinaryOperator, Expression, ExpressionKind, UnaryOperator};
use crate::constant::Constant;

impl Generator<'_> {
    /// Jumps to `target` if the condition's truth is `when`, and otherwise goes on.
    pub(super) fn branch(&mut self, condition: &Expression, when: bool, target: Label) {
        let height = self.function.code.height;
        match self.constant(condition) {
            Some(value) if value.is_true() == when => self.jump(Opcode::Jmp, target),
            Some(_) => {}
            None => self.nested(condition.span, |this| this.test(condition, when, target)),
        }
        self.function.code.set_height(height);
    }

    fn test(&mut self, condition: &Expression, when: bool, target: Label) {
        let pick = |if_true, if_false| if when { if_true } else { if_false };
        match &condition.kind {
            ExpressionKind::Parenthesized(inner) => self.branch(inner, when, target),
            ExpressionKind::Unary(UnaryOperator::Not, operand) => {
                self.branch(operand, !when, target)
            }
            ExpressionKind::And(left, right) => {
                self.short_circuit(left, right, false, when, target)
            }
            ExpressionKind::Or(left, right) => self.short_circuit(left, right, true, when, target),
            ExpressionKind::In {
                negated,
                subject,
                set,
            } => self.membership(subject, set, when != *negated, target),
            ExpressionKind::Binary(operator, left, right)
                if let Some((holds, fails)) = jumps_for(*operator) =>
            {
                self.push(left);
                let opcode = match (pick(holds, fails), &right.kind) {
                    (Opcode::Je, ExpressionKind::Nil) => Opcode::JNil,
                    (Opcode::Jne, ExpressionKind::Nil) => Opcode::JNotNil,
                    (opcode, _) => {
                        self.push(right);
                        opcode
                    }
                };
                self.jump(opcode, target);
            }
            _ => match self.value(condition) {
                Outcome::InRegister => self.jump(pick(Opcode::JR0T, Opcode::JR0F), target),
                outcome => {
                    self.push_outcome(outcome);
                    self.jump(pick(Opcode::Jt, Opcode::Jf), target);
                }
            },
        }
    }

    /// `decisive` is the truth of the left side that makes the right side needless.
    fn short_circuit(
        &mut self,
        left: &Expression,
        right: &Expression,
        decisive: bool,
        when: bool,
        target: Label,
    ) {
        let past = self.label();
        self.branch(left, decisive, if when == decisive { target } else { past });
        // After `defined(x) &&`, the right side may name things that do not exist.
        if self.function.code.is_reachable() {
            self.branch(right, when, target);
        }
        self.place(past);
    }

    fn membership(
        &mut self,
        subject: &Expression,
        set: &[Expression],
        when_found: bool,
        target: Label,
    ) {
        let (found, past) = (self.label(), self.label());
        self.push(subject);
        for candidate in set {
            self.op(Opcode::Dup);
            self.push(candidate);
            self.jump(Opcode::Je, found);
        }
        self.op(Opcode::Disc);
        self.jump(Opcode::Jmp, if when_found { past } else { target });
        self.place(found);
        self.op(Opcode::Disc);
        if when_found {
            self.jump(Opcode::Jmp, target);
        }
        self.place(past);
    }

    pub(super) fn push_truth(&mut self, condition: &Expression) {
        let (fails, done) = (self.label(), self.label());
        self.branch(condition, false, fails);
        self.op(Opcode::PushTrue);
        self.jump(Opcode::Jmp, done);
        self.place(fails);
        self.op(Opcode::PushNil);
        self.place(done);
    }

    /// `&&`, `||`, `is in` or `not in`, outside a condition.
    pub(super) fn logical(&mut self, expression: &Expression, wanted: bool) -> Outcome {
        if !wanted {
            let done = self.label();
            match &expression.kind {
                ExpressionKind::And(left, right) | ExpressionKind::Or(left, right) => {
                    let decisive = matches!(expression.kind, ExpressionKind::Or(..));
                    self.branch(left, decisive, done);
                    if self.function.code.is_reachable() {
                        self.discard(right);
                    }
                }
                _ => self.branch(expression, true, done),
            }
            self.place(done);
            return Outcome::Nothing;
        }
        if matches!(expression.kind, ExpressionKind::In { .. }) {
            self.push_truth(expression);
        } else {
            self.push_deciding_operand(expression);
            self.op(Opcode::Boolize);
        }
        Outcome::OnStack
    }

    fn push_deciding_operand(&mut self, expression: &Expression) {
        let (left, right, decisive) = match &expression.without_parentheses().kind {
            ExpressionKind::And(left, right) => (left, right, false),
            ExpressionKind::Or(left, right) => (left, right, true),
            _ => return self.push(expression),
        };
        self.nested(expression.span, |this| match this.constant(left) {
            Some(value) if value.is_true() == decisive => this.push_constant(decisive.into()),
            Some(_) => this.push_deciding_operand(right),
            None => {
                let (done, height) = (this.label(), this.function.code.height);
                this.push_deciding_operand(left);
                this.jump(if decisive { Opcode::Jst } else { Opcode::Jsf }, done);
                this.function.code.set_height(height);
                this.push_deciding_operand(right);
                this.place(done);
            }
        });
    }

    pub(super) fn if_nil(
        &mut self,
        left: &Expression,
        right: &Expression,
        wanted: bool,
    ) -> Outcome {
        if self.constant(left) == Some(Constant::Nil) {
            return self.evaluate(right, wanted);
        }
        let done = self.label();
        self.push(left);
        if !wanted {
            self.jump(Opcode::JNotNil, done);
            self.discard(right);
            self.place(done);
            return Outcome::Nothing;
        }
        self.op(Opcode::Dup);
        self.jump(Opcode::JNotNil, done);
        self.op(Opcode::Disc);
        self.push(right);
        self.place(done);
        Outcome::OnStack
    }

    pub(super) fn conditional(&mut self, parts: &[Expression; 3], wanted: bool) -> Outcome {
        let [condition, then, otherwise] = parts;
        if let Some(value) = self.constant(condition) {
            return self.evaluate(if value.is_true() { then } else { otherwise }, wanted);
        }
        let wanted = wanted && !(then.only_displays() && otherwise.only_displays());
        let arm = if wanted {
            Self::push_any
        } else {
            Self::discard
        };
        let (fails, done, height) = (self.label(), self.label(), self.function.code.height);
        self.branch(condition, false, fails);
        arm(self, then);
        self.jump(Opcode::Jmp, done);
        self.place(fails);
        self.function.code.set_height(height);
        arm(self, otherwise);
        self.place(done);
        if wanted {
            Outcome::OnStack
        } else {
            Outcome::Nothing
        }
    }
}

/// The jumps that are taken if a comparison holds, and if it does not.
fn jumps_for(operator: BinaryOperator) -> Option<(Opcode, Opcode)> {
    Some(match operator {
        BinaryOperator::Equal => (Opcode::Je, Opcode::Jne),
        BinaryOperator::NotEqual => (Opcode::Jne, Opcode::Je),
        BinaryOperator::Less => (Opcode::Jlt, Opcode::Jge),
        BinaryOperator::LessOrEqual => (Opcode::Jle, Opcode::Jgt),
        BinaryOperator::Greater => (Opcode::Jgt, Opcode::Jle),
        BinaryOperator::GreaterOrEqual => (Opcode::Jge, Opcode::Jlt),
        _ => return None,
    })
}
