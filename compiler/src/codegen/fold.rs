//! Works out the value of an expression whose parts are all constant.
//!
//! Whatever would fail is left to the VM.

use std::cmp::Ordering;

use crate::ast::{BinaryOperator, Expression, ExpressionKind, StringPart, UnaryOperator};
use crate::constant::{Constant, parse_big_number};
use crate::name::Name;
use crate::symbols::{Symbol, Symbols};

use super::NESTING_LIMIT;
use super::decimal::Decimal;

#[derive(Clone, Copy)]
pub struct Folder<'a> {
    symbols: &'a Symbols,
    is_variable: &'a dyn Fn(Name) -> bool,
    depth: u32,
}

impl<'a> Folder<'a> {
    pub fn new(symbols: &'a Symbols, is_variable: &'a dyn Fn(Name) -> bool) -> Self {
        Self {
            symbols,
            is_variable,
            depth: 0,
        }
    }

    /// For an expression outside any function.
    pub fn global(symbols: &'a Symbols) -> Self {
        Self::new(symbols, &|_| false)
    }

    #[inline]
    pub fn constant(&self, expression: &Expression) -> Option<Constant> {
        use ExpressionKind::{Assign, Call, Context, Member};
        // Most expressions are one of these, and every one is asked about.
        if matches!(
            expression.kind,
            Call(..) | Member(..) | Assign { .. } | Context(_)
        ) {
            return None;
        }
        let inner = Self {
            depth: self.depth + 1,
            ..*self
        };
        (self.depth < NESTING_LIMIT).then(|| inner.fold(expression))?
    }

    fn fold(&self, expression: &Expression) -> Option<Constant> {
        use ExpressionKind as Kind;
        Some(match &expression.kind {
            Kind::Nil => Constant::Nil,
            Kind::True => Constant::True,
            Kind::Integer(number) => Constant::Integer(*number),
            Kind::BigNumber(text) => {
                parse_big_number(text).map(|_| Constant::BigNumber(text.clone()))?
            }
            Kind::String(text) => Constant::String(text.clone()),
            Kind::Regex(text) => Constant::Regex(text.clone()),
            Kind::Interpolation(parts) => self.interpolation(parts)?,
            Kind::List(items) => Constant::List(self.all(items)?.into()),
            Kind::Name(name) => self.name(*name)?,
            Kind::Address(name) => match self.symbols.get(*name) {
                Some(Symbol::Property { .. }) | None => Constant::Property(*name),
                _ => return None,
            },
            Kind::Defined(name) => self.symbols.get(*name).is_some().into(),
            Kind::ObjectReference { name, mode } => {
                match self.symbols.get(*name).and_then(Symbol::object) {
                    Some(key) => Constant::Object(key),
                    None if mode.is_none() => Constant::Nil,
                    None => return None,
                }
            }
            Kind::Parenthesized(inner) => self.constant(inner)?,
            Kind::Comma(first, last) => {
                let last = self.constant(last)?;
                self.constant(first).and(Some(last))?
            }
            Kind::Unary(operator, operand) => unary(*operator, self.constant(operand)?)?,
            Kind::Binary(operator, left, right) => {
                // Chains lean to the left, so the right side is the quicker to rule out.
                let right = self.constant(right)?;
                binary(*operator, &self.constant(left)?, &right)?
            }
            Kind::And(left, right) => (self.truth(left)? && self.truth(right)?).into(),
            Kind::Or(left, right) => (self.truth(left)? || self.truth(right)?).into(),
            Kind::IfNil(left, right) => match self.constant(left)? {
                Constant::Nil => self.constant(right)?,
                value => value,
            },
            Kind::Conditional(parts) => {
                let [condition, then, otherwise] = &**parts;
                self.constant(if self.truth(condition)? {
                    then
                } else {
                    otherwise
                })?
            }
            Kind::In {
                negated,
                subject,
                set,
            } => {
                let subject = self.constant(subject)?;
                (contains(&self.all(set)?, &subject)? != *negated).into()
            }
            Kind::Index(list, index) => match (self.constant(list)?, self.constant(index)?) {
                (Constant::List(items), Constant::Integer(index)) => items
                    .get(usize::try_from(index).ok()?.checked_sub(1)?)?
                    .clone(),
                _ => return None,
            },
            _ => return None,
        })
    }

    pub fn truth(&self, expression: &Expression) -> Option<bool> {
        Some(self.constant(expression)?.is_true())
    }

    fn all(&self, items: &[Expression]) -> Option<Vec<Constant>> {
        items.iter().map(|item| self.constant(item)).collect()
    }

    fn name(&self, name: Name) -> Option<Constant> {
        let value = match self.symbols.get(name)? {
            Symbol::Object(key) | Symbol::Dictionary(key) | Symbol::Production(key) => {
                Constant::Object(key)
            }
            Symbol::Function(key, _) => Constant::Function(key),
            Symbol::Enum { id, .. } => Constant::Enum(id),
            _ => return None,
        };
        (!(self.is_variable)(name)).then_some(value)
    }

    fn interpolation(&self, parts: &[StringPart]) -> Option<Constant> {
        let mut text = String::new();
        for part in parts {
            match part {
                StringPart::Text(piece) => text.push_str(piece),
                StringPart::Expression(value) => append(&mut text, &self.constant(value)?)?,
                _ => return None,
            }
        }
        Some(Constant::String(text.into()))
    }
}

/// Why an operation on two constants, which could not be folded, is bound to fail.
pub fn certain_fault(
    operator: BinaryOperator,
    left: &Constant,
    right: &Constant,
) -> Option<&'static str> {
    use BinaryOperator::*;
    let both_numbers = left.is_number() && right.is_number();
    match (operator, left) {
        (_, Constant::Object(_) | Constant::List(_)) | (Add, Constant::String(_)) => None,
        (Divide | Remainder, _) if both_numbers && !right.is_true() => Some("this divides by zero"),
        (ShiftLeft | ShiftRight | ShiftRightLogical | BitAnd | BitOr | BitXor, _)
            if both_numbers =>
        {
            Some("shifts and bitwise operators need an integer on each side")
        }
        _ if both_numbers => None,
        (Add | Subtract | Multiply | Divide | Remainder, _) => {
            Some("this arithmetic needs a number on each side")
        }
        (Less | LessOrEqual | Greater | GreaterOrEqual, _) => {
            Some("only two numbers or two strings can be put in order")
        }
        _ => None,
    }
}

fn append(text: &mut String, value: &Constant) -> Option<()> {
    match value {
        Constant::Nil => {}
        Constant::True => text.push_str("true"),
        Constant::Integer(number) => text.push_str(&number.to_string()),
        // A fraction appears as it was written.
        Constant::String(piece) | Constant::BigNumber(piece) => text.push_str(piece),
        _ => return None,
    }
    Some(())
}

fn unary(operator: UnaryOperator, value: Constant) -> Option<Constant> {
    Some(match (operator, &value) {
        (UnaryOperator::Not, _) => (!value.is_true()).into(),
        (UnaryOperator::Complement, Constant::Integer(number)) => Constant::Integer(!number),
        (UnaryOperator::Plus, Constant::Integer(_) | Constant::BigNumber(_)) => value,
        (UnaryOperator::Negate, Constant::BigNumber(text)) if value.as_whole_number().is_none() => {
            let negated = text
                .strip_prefix('-')
                .map_or_else(|| format!("-{text}"), str::to_owned);
            Constant::BigNumber(negated.into())
        }
        (UnaryOperator::Negate, _) => {
            Constant::whole_number(value.as_whole_number()?.checked_neg()?)
        }
        _ => return None,
    })
}

fn binary(operator: BinaryOperator, left: &Constant, right: &Constant) -> Option<Constant> {
    use BinaryOperator::*;
    Some(match (operator, left) {
        (Equal, _) => equal(left, right)?.into(),
        (NotEqual, _) => (!equal(left, right)?).into(),
        (Less, _) => compare(left, right)?.is_lt().into(),
        (LessOrEqual, _) => compare(left, right)?.is_le().into(),
        (Greater, _) => compare(left, right)?.is_gt().into(),
        (GreaterOrEqual, _) => compare(left, right)?.is_ge().into(),
        (Add, Constant::List(items)) => Constant::List([items, elements(right)].concat().into()),
        // Only among constants may the string come second.
        (Add, _)
            if [left, right]
                .iter()
                .any(|side| matches!(side, Constant::String(_))) =>
        {
            let mut text = String::new();
            append(&mut text, left)?;
            append(&mut text, right)?;
            Constant::String(text.into())
        }
        (Subtract, Constant::List(items)) => {
            let mut kept = Vec::new();
            for item in items.iter() {
                if !contains(elements(right), item)? {
                    kept.push(item.clone());
                }
            }
            Constant::List(kept.into())
        }
        (Add | Subtract | Multiply | Divide | Remainder, _) => arithmetic(operator, left, right)?,
        _ => Constant::Integer(bitwise(operator, left, right)?),
    })
}

fn arithmetic(operator: BinaryOperator, left: &Constant, right: &Constant) -> Option<Constant> {
    let (Some(first), Some(second)) = (left.as_whole_number(), right.as_whole_number()) else {
        return Decimal::of(left)?.apply(operator, Decimal::of(right)?);
    };
    let result = match operator {
        BinaryOperator::Add => first.checked_add(second),
        BinaryOperator::Subtract => first.checked_sub(second),
        BinaryOperator::Multiply => first.checked_mul(second),
        BinaryOperator::Divide => first.checked_div(second),
        _ => first.checked_rem(second),
    };
    result.map(Constant::whole_number)
}

fn bitwise(operator: BinaryOperator, left: &Constant, right: &Constant) -> Option<i32> {
    let (&Constant::Integer(left), &Constant::Integer(right)) = (left, right) else {
        return None;
    };
    let places = right.cast_unsigned();
    Some(match operator {
        BinaryOperator::BitAnd => left & right,
        BinaryOperator::BitOr => left | right,
        BinaryOperator::BitXor => left ^ right,
        BinaryOperator::ShiftLeft => left.unbounded_shl(places),
        BinaryOperator::ShiftRight => left.unbounded_shr(places),
        _ => left.cast_unsigned().unbounded_shr(places).cast_signed(),
    })
}

/// What adding a value to a list, or subtracting it, applies to.
fn elements(value: &Constant) -> &[Constant] {
    match value {
        Constant::List(items) => items,
        _ => std::slice::from_ref(value),
    }
}

fn contains(items: &[Constant], wanted: &Constant) -> Option<bool> {
    items
        .iter()
        .try_fold(false, |found, item| Some(found | equal(item, wanted)?))
}

fn equal(left: &Constant, right: &Constant) -> Option<bool> {
    fn is_plain(value: &Constant) -> bool {
        match value {
            Constant::BigNumber(_) | Constant::Regex(_) => false,
            Constant::List(items) => items.iter().all(is_plain),
            _ => true,
        }
    }
    if is_plain(left) && is_plain(right) {
        Some(left == right)
    } else {
        compare(left, right).map(Ordering::is_eq)
    }
}

fn compare(left: &Constant, right: &Constant) -> Option<Ordering> {
    match (left, right) {
        (Constant::String(left), Constant::String(right)) => Some(left.cmp(right)),
        _ => Decimal::of(left)?.compare(Decimal::of(right)?),
    }
}
