//! Writes register code while tracking what each slot of the T3 operand stack holds.
//!
//! A slot may be only a note that it equals a constant or a variable. It is *settled* into its own
//! register before any jump or call, so a suspended frame is laid out as T3's stack would be.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::op::{ContextPart, Op, Operand, R0, Register, SELF};
use crate::value::Value;

/// The code does something that no compiler's output does.
pub struct Malformed;

pub type Emitted<T = ()> = Result<T, Malformed>;

#[derive(Clone, Copy)]
pub struct Slot {
    pub operand: Operand,
    /// The value of an integer known in advance. In a call with spread lists, the argument count
    /// on the stack is tracked here, counting each list as one.
    pub known: Option<i32>,
}

pub struct Emitter {
    pub ops: Vec<Op>,
    pub origins: Vec<u32>,
    pub origin: u32,
    stack: Vec<Slot>,
    first_temporary: Register,
    pub deepest: usize,
    /// Instructions before this one can be reached by a jump, so they must not be rewritten.
    fence: usize,
    /// T3 offsets that have been translated: the instruction, and the depth of the stack.
    pub placed: FxHashMap<u32, (u32, usize)>,
    /// T3 offsets that are jumped to and not yet translated, with the stack on arrival.
    pending: BTreeMap<u32, Vec<Option<i32>>>,
}

const DEEPEST: usize = Register::MAX as usize / 2 - 2 * SELF as usize;

impl Emitter {
    pub fn new(first_temporary: Register) -> Emitter {
        Emitter {
            ops: Vec::with_capacity(64),
            origins: Vec::with_capacity(64),
            origin: 0,
            stack: Vec::new(),
            first_temporary,
            deepest: 1,
            fence: 0,
            placed: FxHashMap::default(),
            pending: BTreeMap::new(),
        }
    }

    pub fn emit(&mut self, op: Op) {
        self.ops.push(op);
        self.origins.push(self.origin);
    }

    /// The register of the next slot to be pushed.
    pub fn top(&self) -> Register {
        self.home(self.stack.len())
    }

    fn home(&self, depth: usize) -> Register {
        self.first_temporary + depth as Register
    }

    pub fn push_slot(&mut self, slot: Slot) -> Emitted {
        self.stack.push(slot);
        self.deepest = self.deepest.max(self.stack.len());
        if self.deepest > DEEPEST {
            Err(Malformed)
        } else {
            Ok(())
        }
    }

    pub fn push_const(&mut self, value: Value) -> Emitted {
        self.push_slot(Slot {
            operand: Operand::Const(value),
            known: value.as_int(),
        })
    }

    pub fn push_register(&mut self, register: Register) -> Emitted {
        self.push_slot(Slot {
            operand: Operand::Register(register),
            known: None,
        })
    }

    /// Emits an instruction that computes the next slot.
    pub fn push_result(&mut self, op: impl FnOnce(Register) -> Op) -> Emitted {
        let dst = self.top();
        self.emit(op(dst));
        self.push_register(dst)
    }

    pub fn peek(&self, from_top: usize) -> Emitted<Slot> {
        self.stack
            .iter()
            .nth_back(from_top)
            .copied()
            .ok_or(Malformed)
    }

    pub fn set_known(&mut self, known: Option<i32>) {
        if let Some(slot) = self.stack.last_mut() {
            slot.known = known;
        }
    }

    pub fn pop(&mut self) -> Emitted<Operand> {
        Ok(self.stack.pop().ok_or(Malformed)?.operand)
    }

    pub fn pop_register(&mut self) -> Emitted<Register> {
        Ok(match self.pop()? {
            Operand::Register(register) => register,
            Operand::Const(value) => {
                self.emit(Op::Const {
                    dst: self.top(),
                    value,
                });
                self.top()
            }
        })
    }

    /// Pops the top slot if it is a constant that `accept` takes.
    pub fn pop_const<T>(&mut self, accept: impl FnOnce(Value) -> Option<T>) -> Option<T> {
        let Operand::Const(value) = self.stack.last()?.operand else {
            return None;
        };
        accept(value).inspect(|_| self.stack.truncate(self.stack.len() - 1))
    }

    pub fn discard(&mut self, count: usize) -> Emitted {
        self.stack
            .truncate(self.stack.len().checked_sub(count).ok_or(Malformed)?);
        Ok(())
    }

    pub fn swap(&mut self, first: usize, second: usize) -> Emitted {
        let index = |from_top: usize| self.stack.len().checked_sub(from_top + 1).ok_or(Malformed);
        let (first, second) = (index(first)?, index(second)?);
        let is_temporary = |slot: &Slot| matches!(slot.operand, Operand::Register(register) if register >= self.first_temporary);
        if is_temporary(&self.stack[first]) || is_temporary(&self.stack[second]) {
            self.settle_all();
            self.emit(Op::Swap {
                first: self.home(first),
                second: self.home(second),
            });
            let known = self.stack[first].known;
            self.stack[first].known = std::mem::replace(&mut self.stack[second].known, known);
        } else {
            self.stack.swap(first, second);
        }
        Ok(())
    }

    pub fn settle_all(&mut self) {
        self.settle_where(|_| true);
    }

    /// Call before writing to a variable that slots may stand for.
    pub fn settle_copies_of(&mut self, register: Register) {
        self.settle_where(|operand| operand == Operand::Register(register));
    }

    fn settle_where(&mut self, wanted: impl Fn(Operand) -> bool) {
        for depth in 0..self.stack.len() {
            let (operand, dst) = (self.stack[depth].operand, self.home(depth));
            if operand != Operand::Register(dst) && wanted(operand) {
                self.copy(dst, operand);
                self.stack[depth].operand = Operand::Register(dst);
            }
        }
    }

    fn copy(&mut self, dst: Register, operand: Operand) {
        match (operand, self.last_op()) {
            (Operand::Register(second), Some(last)) if matches!(*last, Op::Move { dst: before, .. } if before + 1 == dst) => {
                if let Op::Move { dst, src: first } = *last {
                    *last = Op::MovePair { dst, first, second };
                }
            }
            (Operand::Register(src), _) => self.emit(Op::Move { dst, src }),
            (Operand::Const(value), _) => self.emit(Op::Const { dst, value }),
        }
    }

    fn last_op(&mut self) -> Option<&mut Op> {
        self.ops[self.fence..].last_mut()
    }

    /// Pops the top slot into a variable.
    pub fn store(&mut self, variable: Register) -> Emitted {
        let operand = self.pop()?;
        self.settle_copies_of(variable);
        if operand != Operand::Register(self.top()) || !self.redirect(self.top(), variable) {
            self.copy(variable, operand);
        }
        Ok(())
    }

    /// Pushes R0. If nothing else needs it there, the call before writes straight to the slot.
    pub fn push_r0(&mut self, is_last_use: bool) -> Emitted {
        let alone = is_last_use
            && self
                .stack
                .iter()
                .all(|slot| slot.operand != Operand::Register(R0));
        let register = if alone && self.redirect(R0, self.top()) {
            self.top()
        } else {
            R0
        };
        self.push_register(register)
    }

    /// Pops the top slot and its instruction, if that has just fetched `targetprop`.
    pub fn take_back_target_prop(&mut self) -> bool {
        let home = self.top() - 1;
        let is_top = self
            .stack
            .last()
            .is_some_and(|slot| slot.operand == Operand::Register(home));
        let fetched = is_top
            && matches!(self.last_op(), Some(Op::Context { dst, part: ContextPart::Prop }) if *dst == home);
        if fetched {
            self.stack.pop();
            self.ops.pop();
            self.origins.pop();
        }
        fetched
    }

    /// Makes the last instruction write to `new`, if it wrote to `old`.
    fn redirect(&mut self, old: Register, new: Register) -> bool {
        let destination = self
            .last_op()
            .and_then(Op::destination_mut)
            .filter(|dst| **dst == old);
        destination.map(|dst| *dst = new).is_some()
    }

    /// Emits a conditional jump to a T3 offset.
    pub fn branch(&mut self, to: u32, op: Op) -> Emitted {
        if self.arrive_at(to)? {
            // The jump's operands have been popped, and lie just above the stack.
            self.emit(Op::Poll {
                top: self.top() + 2,
            });
        }
        self.emit(op);
        Ok(())
    }

    pub fn jump(&mut self, to: u32) -> Emitted {
        let op = if self.arrive_at(to)? {
            Op::Loop {
                to,
                top: self.top(),
            }
        } else {
            Op::Jump { to }
        };
        self.emit(op);
        Ok(())
    }

    /// Settles the stack for a jump, and returns whether the jump goes backward.
    pub fn arrive_at(&mut self, to: u32) -> Emitted<bool> {
        self.settle_all();
        let placed = self.placed.get(&to).map(|&(_, depth)| depth);
        let depth = placed.unwrap_or_else(|| {
            self.pending
                .entry(to)
                .or_insert_with(|| self.stack.iter().map(|slot| slot.known).collect())
                .len()
        });
        // A deeper stack is a value that the compiler forgot to discard.
        if self.stack.len() < depth {
            Err(Malformed)
        } else {
            Ok(placed.is_some())
        }
    }

    /// Queues code that is entered from outside, with `depth` values on the stack.
    pub fn add_entry(&mut self, offset: u32, depth: usize) {
        self.pending
            .entry(offset)
            .or_insert_with(|| vec![None; depth]);
    }

    /// Starts on the first pending offset, or on `wanted` if that is given.
    pub fn place(&mut self, wanted: Option<u32>) -> Option<u32> {
        let (offset, known) = match wanted {
            Some(offset) => self.pending.remove_entry(&offset)?,
            None => self.pending.pop_first()?,
        };
        let slot = |(depth, known)| Slot {
            operand: Operand::Register(self.home(depth)),
            known,
        };
        self.stack = known.into_iter().enumerate().map(slot).collect();
        self.fence = self.ops.len();
        self.placed
            .insert(offset, (self.ops.len() as u32, self.stack.len()));
        Some(offset)
    }
}
