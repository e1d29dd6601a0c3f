//! The four operations and the square root. A result has the precision of the more precise operand.

use dashu_int::UBig;
use dashu_int::ops::{DivRem, SquareRootRem};

use super::digits::{Rounding, digit_count, shift_left};
use super::{Decimal, Kind};

impl Decimal {
    pub fn add(&self, other: &Self) -> Self {
        self.add_signed(other, other.negative)
    }

    pub fn sub(&self, other: &Self) -> Self {
        self.add_signed(other, !other.negative)
    }

    fn add_signed(&self, other: &Self, other_negative: bool) -> Self {
        let precision = self.precision.max(other.precision);
        if let Some(result) = self.not_finite(other) {
            return result;
        }
        if other.is_zero() {
            return self.with_precision(precision);
        }
        if self.is_zero() {
            return other.with_sign(other_negative).with_precision(precision);
        }
        let last_place = i64::from(self.scale().max(other.scale())) - i64::from(precision);
        let mut unit = i64::from(self.exponent.min(other.exponent));
        let (negative, magnitude) = if self.negative == other_negative {
            let units = |number: &Self| number.in_units_of(unit, Rounding::Down);
            (self.negative, units(self) + units(other))
        } else {
            // The reference rounds the smaller operand to the larger one's last place first.
            unit = unit.max(last_place);
            let left = self.in_units_of(unit, Rounding::HalfDown);
            let right = other.in_units_of(unit, Rounding::HalfDown);
            if left >= right {
                (self.negative, left - right)
            } else {
                (other_negative, right - left)
            }
        };
        Self::rounded(negative, magnitude, unit, precision, Rounding::HalfEven)
    }

    pub fn mul(&self, other: &Self) -> Self {
        self.not_finite(other).unwrap_or_else(|| {
            Self::rounded(
                self.negative != other.negative,
                &self.coefficient * &other.coefficient,
                i64::from(self.exponent) + i64::from(other.exponent),
                self.precision.max(other.precision),
                Rounding::HalfEven,
            )
        })
    }

    /// `None` if `other` is zero.
    pub fn div(&self, other: &Self) -> Option<Self> {
        self.quotient(other, Rounding::HalfEven)
    }

    fn quotient(&self, other: &Self, rounding: Rounding) -> Option<Self> {
        if other.is_zero() {
            return None;
        }
        if let Some(result) = self.not_finite(other) {
            return Some(result);
        }
        let precision = self.precision.max(other.precision);
        let shift = usize::from(precision) + 1 + digit_count(&other.coefficient)
            - digit_count(&self.coefficient);
        let dividend = shift_left(&self.coefficient, shift);
        let (quotient, remainder) = dividend.div_rem(&other.coefficient);
        Some(Self::rounded(
            self.negative != other.negative,
            with_sticky_digit(quotient, &remainder),
            i64::from(self.exponent) - i64::from(other.exponent) - shift as i64 - 1,
            precision,
            rounding,
        ))
    }

    /// The truncated whole quotient and what is left over; `None` if `other` is zero.
    pub fn div_rem(&self, other: &Self) -> Option<(Self, Self)> {
        let quotient = self.quotient(other, Rounding::Down)?.whole();
        let exact = quotient.precision.saturating_mul(2).saturating_add(1);
        let product = quotient.with_precision(exact).mul(other);
        let remainder = self.sub(&product).with_precision(quotient.precision);
        Some((quotient, remainder))
    }

    /// The square root of the magnitude.
    pub(super) fn root(&self) -> Self {
        let mut shift = 2 * usize::from(self.precision) + 1 - digit_count(&self.coefficient);
        shift += (i64::from(self.exponent) - shift as i64).rem_euclid(2) as usize;
        let (root, remainder) = shift_left(&self.coefficient, shift).sqrt_rem();
        let exponent = (i64::from(self.exponent) - shift as i64) / 2 - 1;
        let root = with_sticky_digit(root, &remainder);
        Self::rounded(false, root, exponent, self.precision, Rounding::HalfEven)
    }

    /// The result of any operation on an infinity or a NaN.
    fn not_finite(&self, other: &Self) -> Option<Self> {
        (!self.is_finite() || !other.is_finite())
            .then(|| Self::special(Kind::NotANumber, false, self.precision.max(other.precision)))
    }
}

/// Appends a digit that tells rounding whether anything was left over.
fn with_sticky_digit(value: UBig, remainder: &UBig) -> UBig {
    value * 10u8 + u8::from(!remainder.is_zero())
}
