//! Arithmetic on constants with a fraction, as far as it can be done in 38 digits.

use std::cmp::Ordering;

use clew_image::BigNumber;

use crate::ast::BinaryOperator;
use crate::constant::{Constant, parse_big_number};

/// `mantissa` × 10^`exponent`.
#[derive(Clone, Copy)]
pub struct Decimal {
    mantissa: i128,
    exponent: i32,
    /// An integer has none: it is exact.
    precision: Option<u32>,
}

impl Decimal {
    pub fn of(value: &Constant) -> Option<Self> {
        if let Some(mantissa) = value.as_whole_number() {
            return Some(Self {
                mantissa,
                exponent: 0,
                precision: matches!(value, Constant::BigNumber(_)).then(|| length(mantissa)),
            });
        }
        let Constant::BigNumber(text) = value else {
            return None;
        };
        let BigNumber {
            digits,
            exponent,
            flags,
        } = parse_big_number(text)?;
        let size = digits.iter().try_fold(0i128, |size, &digit| {
            size.checked_mul(10)?.checked_add(digit.into())
        })?;
        Some(Self {
            mantissa: if flags & BigNumber::NEGATIVE == 0 {
                size
            } else {
                -size
            },
            exponent: i32::from(exponent) - digits.len() as i32,
            precision: Some(digits.len() as u32),
        })
    }

    /// Both mantissas at the smaller exponent, and that exponent.
    fn aligned(self, other: Self) -> Option<(i128, i128, i32)> {
        let exponent = self.exponent.min(other.exponent);
        let scaled = |number: Self| {
            number
                .mantissa
                .checked_mul(10i128.checked_pow(number.exponent.abs_diff(exponent))?)
        };
        Some((scaled(self)?, scaled(other)?, exponent))
    }

    pub fn compare(self, other: Self) -> Option<Ordering> {
        self.aligned(other).map(|(left, right, _)| left.cmp(&right))
    }

    /// A quotient that is not whole is left to the VM, which knows how far to carry it.
    pub fn apply(self, operator: BinaryOperator, other: Self) -> Option<Constant> {
        let (left, right, common) = self.aligned(other)?;
        let (mantissa, exponent) = match operator {
            BinaryOperator::Add => (left.checked_add(right)?, common),
            BinaryOperator::Subtract => (left.checked_sub(right)?, common),
            BinaryOperator::Multiply => (
                self.mantissa.checked_mul(other.mantissa)?,
                self.exponent + other.exponent,
            ),
            BinaryOperator::Divide if left.checked_rem(right)? == 0 => (left / right, 0),
            BinaryOperator::Remainder => (left.checked_rem(right)?, common),
            _ => return None,
        };
        let precision = self
            .precision
            .zip(other.precision)
            .map(|(left, right)| left.max(right));
        let text = Self {
            mantissa,
            exponent,
            precision,
        }
        .rounded()
        .trimmed()
        .written_out();
        parse_big_number(&text).map(|_| Constant::BigNumber(text.into()))
    }

    /// To its precision, with halves going to the even neighbour.
    fn rounded(self) -> Self {
        let excess = self.precision.map_or(0, |precision| {
            length(self.mantissa).saturating_sub(precision)
        });
        let unit = 10i128.pow(excess);
        let (kept, lost) = (self.mantissa / unit, (self.mantissa % unit).abs());
        let goes_up = (lost, kept % 2 != 0) > (unit - lost, false);
        let mantissa = kept + if goes_up { self.mantissa.signum() } else { 0 };
        Self {
            mantissa,
            exponent: self.exponent + excess as i32,
            ..self
        }
    }

    fn trimmed(mut self) -> Self {
        while self.mantissa != 0 && self.mantissa % 10 == 0 {
            (self.mantissa, self.exponent) = (self.mantissa / 10, self.exponent + 1);
        }
        self
    }

    /// With a point and no exponent, so that every digit before the point counts as precision.
    fn written_out(self) -> String {
        let sign = if self.mantissa < 0 { "-" } else { "" };
        let (size, places) = (
            self.mantissa.unsigned_abs(),
            self.exponent.unsigned_abs() as usize,
        );
        if size == 0 {
            return "0.".into();
        }
        if self.exponent >= 0 {
            return format!("{sign}{size}{}.", "0".repeat(places));
        }
        let digits =
            "0".repeat(places.saturating_sub(length(self.mantissa) as usize)) + &size.to_string();
        let (whole, fraction) = digits.split_at(digits.len() - places);
        format!("{sign}{whole}.{fraction}")
    }
}

fn length(mantissa: i128) -> u32 {
    mantissa
        .unsigned_abs()
        .checked_ilog10()
        .map_or(0, |log| log + 1)
}
