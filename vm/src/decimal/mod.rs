//! The numbers behind `BigNumber`: decimal floating point, each value with its own precision.

mod arithmetic;
mod convert;
mod digits;
mod format;
mod functions;
#[cfg(test)]
mod tests;

use std::cmp::Ordering;

use dashu_int::UBig;

use digits::{Rounding, digit_count, shift_left, shift_right};
pub use format::{Layout, flag};
pub use functions::{Function, MathError};

/// The precision of a number made from an integer.
pub const INTEGER_PRECISION: u16 = 32;

/// An image stores the scale in sixteen bits.
const MAX_SCALE: i64 = i16::MAX as i64;

/// A number worth `coefficient × 10^exponent`.
///
/// The coefficient has at most `precision` digits. `==` compares representations; use
/// [`Decimal::compare`] for values.
#[derive(Clone, Debug, PartialEq)]
pub struct Decimal {
    coefficient: UBig,
    exponent: i32,
    precision: u16,
    negative: bool,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Finite,
    Infinite,
    NotANumber,
}

impl Decimal {
    pub fn from_i64(value: i64) -> Self {
        Self::from_i64_with_precision(value, INTEGER_PRECISION)
    }

    /// Drops the digits that do not fit, as `new BigNumber(value, precision)` does.
    pub fn from_i64_with_precision(value: i64, precision: u16) -> Self {
        let magnitude = value.unsigned_abs().into();
        Self::rounded(value < 0, magnitude, 0, precision, Rounding::Down)
    }

    /// An infinity or a NaN.
    pub fn special(kind: Kind, negative: bool, precision: u16) -> Self {
        Self {
            kind,
            negative,
            ..Self::zero(precision)
        }
    }

    fn zero(precision: u16) -> Self {
        Self {
            coefficient: UBig::ZERO,
            exponent: 0,
            precision: precision.max(1),
            negative: false,
            kind: Kind::Finite,
        }
    }

    /// Fits an exact value into `precision` digits. Beyond the range of scales it is infinite or zero.
    fn rounded(
        negative: bool,
        mut coefficient: UBig,
        mut exponent: i64,
        precision: u16,
        rounding: Rounding,
    ) -> Self {
        let precision = precision.max(1);
        let mut count = digit_count(&coefficient);
        if count > precision.into() {
            let excess = count - usize::from(precision);
            coefficient = shift_right(&coefficient, excess, rounding);
            exponent += excess as i64;
            count = precision.into();
            if digit_count(&coefficient) > count {
                coefficient /= 10u8;
                exponent += 1;
            }
        }
        let scale = exponent + count as i64;
        if count == 0 || scale < -MAX_SCALE {
            return Self::zero(precision);
        }
        if scale > MAX_SCALE {
            return Self::special(Kind::Infinite, negative, precision);
        }
        Self {
            coefficient,
            exponent: exponent as i32,
            precision,
            negative,
            kind: Kind::Finite,
        }
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn is_finite(&self) -> bool {
        self.kind == Kind::Finite
    }

    pub fn is_zero(&self) -> bool {
        self.is_finite() && self.coefficient.is_zero()
    }

    /// Whether the sign is minus, which it can be for a zero that was unpacked from a float.
    pub fn is_negative(&self) -> bool {
        self.negative
    }

    pub fn is_whole(&self) -> bool {
        self.is_finite() && self.fraction().is_zero()
    }

    pub fn precision(&self) -> u16 {
        self.precision
    }

    /// The power of ten that multiplies `0.d₁d₂…`; 1 for zero.
    pub fn scale(&self) -> i32 {
        self.exponent + digit_count(&self.coefficient).max(1) as i32
    }

    pub fn with_precision(&self, precision: u16) -> Self {
        self.refit(0, precision, Rounding::HalfEven)
    }

    /// Multiplies by `10^power`.
    pub fn scale_ten(&self, power: i32) -> Self {
        self.refit(power, self.precision, Rounding::Down)
    }

    fn refit(&self, shift: i32, precision: u16, rounding: Rounding) -> Self {
        if self.coefficient.is_zero() {
            return Self::special(self.kind, self.negative, precision);
        }
        let exponent = i64::from(self.exponent) + i64::from(shift);
        let coefficient = self.coefficient.clone();
        Self::rounded(self.negative, coefficient, exponent, precision, rounding)
    }

    pub fn with_sign(&self, negative: bool) -> Self {
        Self {
            negative: negative && !self.is_zero(),
            ..self.clone()
        }
    }

    pub fn neg(&self) -> Self {
        self.with_sign(!self.negative)
    }

    /// Rounds to `places` digits after the point, ties to even.
    pub fn round_to_places(&self, places: i32) -> Self {
        self.cut(places, Rounding::HalfEven)
    }

    pub fn whole(&self) -> Self {
        self.cut(0, Rounding::Down)
    }

    pub fn ceiling(&self) -> Self {
        self.cut(0, Rounding::away_from_zero_if(!self.negative))
    }

    pub fn floor(&self) -> Self {
        self.cut(0, Rounding::away_from_zero_if(self.negative))
    }

    pub fn fraction(&self) -> Self {
        self.sub(&self.whole())
    }

    fn cut(&self, places: i32, rounding: Rounding) -> Self {
        let unit = -i64::from(places);
        if self.coefficient.is_zero() || i64::from(self.exponent) >= unit {
            return self.clone();
        }
        let coefficient = self.in_units_of(unit, rounding);
        Self::rounded(self.negative, coefficient, unit, self.precision, rounding)
    }

    /// The magnitude as a count of `10^unit`.
    fn in_units_of(&self, unit: i64, rounding: Rounding) -> UBig {
        let shift = i64::from(self.exponent) - unit;
        if shift >= 0 {
            shift_left(&self.coefficient, shift as usize)
        } else {
            shift_right(&self.coefficient, -shift as usize, rounding)
        }
    }

    /// Orders by value, whatever the precisions. A NaN sorts beyond the infinity of its sign.
    pub fn compare(&self, other: &Self) -> Ordering {
        let sign = |number: &Self| match (number.is_zero(), number.negative) {
            (true, _) => 0,
            (false, true) => -1,
            (false, false) => 1,
        };
        sign(self).cmp(&sign(other)).then_with(|| {
            let order = self.compare_magnitude(other);
            if self.negative {
                order.reverse()
            } else {
                order
            }
        })
    }

    fn compare_magnitude(&self, other: &Self) -> Ordering {
        let size = |number: &Self| (number.kind as u8, !number.is_zero(), number.scale());
        size(self).cmp(&size(other)).then_with(|| {
            let unit = self.exponent.min(other.exponent).into();
            let units = |number: &Self| number.in_units_of(unit, Rounding::Down);
            units(self).cmp(&units(other))
        })
    }

    /// Compares after rounding the more precise number to the precision of the other.
    pub fn equals_rounded(&self, other: &Self) -> bool {
        let precision = self.precision.min(other.precision);
        let (left, right) = (
            self.with_precision(precision),
            other.with_precision(precision),
        );
        left.compare(&right).is_eq()
    }

    /// The same for equal values, whatever their precisions.
    pub fn hash_code(&self) -> u32 {
        let digits = self.coefficient.to_string();
        let sum: u32 = digits.bytes().map(|digit| u32::from(digit - b'0')).sum();
        sum.wrapping_add_signed(self.scale())
    }
}
