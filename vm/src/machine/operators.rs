//! Operators on anything but two small integers.

use super::Vm;
use crate::code::{Operator, Register};
use crate::decimal::INTEGER_PRECISION;
use crate::error::{Error, Reason, Result};
use crate::heap::MAX_TEXT_BYTES;
use crate::intrinsics::{Internal, sequence_operator, vector_mut};
use crate::object::State;
use crate::text::Text;
use crate::value::{Unpacked, Value};

impl Operator {
    /// `None` where the result is not an integer.
    #[inline(always)]
    pub fn on_integers(self, left: i32, right: i32) -> Option<i32> {
        match self {
            Operator::Add => left.checked_add(right),
            Operator::Subtract => left.checked_sub(right),
            Operator::Multiply => left.checked_mul(right),
            Operator::Divide => left.checked_div(right),
            Operator::Modulo => (right != 0).then(|| left.wrapping_rem(right)),
            Operator::Xor => Some(left ^ right),
            Operator::ShiftLeft => Some(left.wrapping_shl(right as u32)),
            Operator::ShiftRight => Some(left.wrapping_shr(right as u32)),
            Operator::LogicalShiftRight => Some((left as u32).wrapping_shr(right as u32) as i32),
            Operator::And => Some(left & right),
            Operator::Or => Some(left | right),
            Operator::Complement => Some(!left),
            Operator::Negate => left.checked_neg(),
            Operator::Index | Operator::SetIndex => None,
        }
    }
}

/// `^` is logical if either operand is.
fn exclusive_or(left: Value, right: Value) -> Result<Option<Value>> {
    let is_logical = |value: Value| value.is_nil() || value == Value::TRUE;
    if !is_logical(left) && !is_logical(right) {
        return Ok(left
            .as_int()
            .zip(right.as_int())
            .map(|(left, right)| (left ^ right).into()));
    }
    if [left, right]
        .iter()
        .all(|&value| is_logical(value) || value.as_int().is_some())
    {
        Ok(Some((left.is_true() != right.is_true()).into()))
    } else {
        Err(Error::NoLogicalConversion.into())
    }
}

impl Vm {
    /// Applies the built-in meaning of an operator, or else an overload.
    #[inline(never)]
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        dst: Register,
        left: Value,
        rest: &[Value],
    ) -> Result<()> {
        match self.built_in_operator(operator, left, rest) {
            Ok(Some(value)) => {
                self.register(dst).set(value);
                return self.after_intrinsic();
            }
            Ok(None) => {}
            Err(stop) if matches!(*stop.0, Reason::Need(_)) => {
                self.asked_next = 0;
                let site =
                    self.scratch_site(dst, &[&[Value::int(operator as i32), left], rest].concat())?;
                return self.call_native(Internal::Operate.id(), Value::NIL, site);
            }
            Err(stop) => return Err(stop),
        }
        let site = self.scratch_site(dst, rest)?;
        if let Some(native) = self
            .catalog
            .operator(self.heap.state_of(left).class(), operator)
        {
            return self.call_native(native, left, site);
        }
        let overload = self.program.exports.operators[operator as usize]
            .filter(|&prop| self.heap.defines(left, prop));
        self.send(left, overload.ok_or(operator.error())?, site)
    }

    /// What `quick_index` has left.
    #[inline(never)]
    pub(super) fn index(&mut self, dst: Register, container: Value, index: Value) -> Result<()> {
        let State::Table(table) = self.heap.state_of(container) else {
            return self.operate(Operator::Index, dst, container, &[index]);
        };
        self.register(dst).set(self.heap.table_get(table, index)?);
        Ok(())
    }

    /// What `quick_set_index` has left.
    #[inline(never)]
    pub(super) fn set_index(
        &mut self,
        dst: Register,
        container: Value,
        index: Value,
        value: Value,
    ) -> Result<()> {
        let position = index.as_int().map(|index| (index as usize).wrapping_sub(1));
        match (self.heap.state_of(container), position) {
            (State::Table(_), _) => self.heap.table_set(container, index, value)?,
            (State::Vector(items), Some(position)) if position < items.len() => {
                *vector_mut(&mut self.heap, container)?.at_mut(position) = value;
            }
            _ => return self.operate(Operator::SetIndex, dst, container, &[index, value]),
        }
        self.register(dst).set(container);
        Ok(())
    }

    #[inline]
    pub(crate) fn built_in_operator(
        &mut self,
        operator: Operator,
        left: Value,
        rest: &[Value],
    ) -> Result<Option<Value>> {
        let right = rest.first().copied().unwrap_or_default();
        if operator == Operator::Xor {
            return exclusive_or(left, right);
        }
        match left.unpack() {
            Unpacked::Text(_) if operator == Operator::Add => {
                self.concatenate(left, right).map(Some)
            }
            Unpacked::List(_) => sequence_operator(self, operator, left, rest),
            Unpacked::Object(id)
                if matches!(self.heap.state(id), State::Vector(_) | State::Closure(_)) =>
            {
                sequence_operator(self, operator, left, rest)
            }
            _ => self.on_numbers(operator, left, right),
        }
    }

    fn on_numbers(
        &mut self,
        operator: Operator,
        left: Value,
        right: Value,
    ) -> Result<Option<Value>> {
        if let (Some(left), Some(right)) = (left.as_int(), right.as_int())
            && let Some(result) = operator.on_integers(left, right)
        {
            return Ok(Some(result.into()));
        }
        // An integer counts as ten digits on the left, and as many as it needs in an overflow.
        let (left_digits, right_digits) = match (left.as_int().and(right.as_int()), operator) {
            (Some(_), Operator::Multiply) => (20, 20),
            (Some(_), _) => (10, 10),
            (None, _) => (10, INTEGER_PRECISION),
        };
        let Some(left_number) = self.heap.decimal_with(left, left_digits) else {
            return Ok(None);
        };
        let mismatch = match (left.as_int(), operator) {
            (Some(_), _) => Error::NumberRequired,
            (None, Operator::Subtract) => Error::BadSubtract,
            (None, _) => Error::BadAdd,
        };
        let right_number = || self.heap.decimal_with(right, right_digits).ok_or(mismatch);
        let result = match operator {
            Operator::Add => left_number.add(&*right_number()?),
            Operator::Subtract => left_number.sub(&*right_number()?),
            Operator::Multiply => left_number.mul(&*right_number()?),
            Operator::Divide => left_number
                .div(&*right_number()?)
                .ok_or(Error::DivisionByZero)?,
            Operator::Modulo if left.as_int().is_some() && right == Value::int(0) => {
                return Err(Error::DivisionByZero.into());
            }
            Operator::Negate => left_number.neg(),
            _ => return Ok(None),
        };
        self.heap.new_decimal(result).map(Some)
    }

    fn concatenate(&mut self, left: Value, right: Value) -> Result<Value> {
        let mut joined = std::mem::take(&mut self.buffer);
        joined.clear();
        let head = self.heap.as_text(left).ok_or(Error::StringRequired)?;
        let characters = head.char_count();
        joined.push_str(head);
        let added = match self.heap.as_text(right) {
            Some(tail) => {
                joined.push_str(tail);
                tail.char_count()
            }
            None if right.is_nil() => 0,
            None => {
                let start = joined.len();
                self.write_text(right, &mut joined)?;
                joined[start..].chars().count()
            }
        };
        let result = match (characters, added) {
            _ if joined.len() > MAX_TEXT_BYTES => return Err(Error::StringTooLong.into()),
            (_, 0) => left,
            (0, _) if right.as_text().is_some() => right,
            _ => self
                .heap
                .add_text(Text::with_count(&joined, characters + added)),
        };
        self.buffer = joined;
        Ok(result)
    }

    #[inline(always)]
    pub(super) fn quick_index(&self, container: Value, index: Value) -> Option<Value> {
        self.heap
            .element(container, (index.as_int()? as usize).wrapping_sub(1))
    }

    /// `None` unless that was an existing element of a Vector, and needed no copying.
    #[inline(always)]
    pub(super) fn quick_set_index(
        &mut self,
        container: Value,
        index: Value,
        value: Value,
    ) -> Option<()> {
        let position = (index.as_int()? as usize).wrapping_sub(1);
        let State::Vector(items) = self.heap.already_written(container.as_object()?)? else {
            return None;
        };
        *items.unshared(position)? = value;
        Some(())
    }
}
