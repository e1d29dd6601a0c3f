//! Conversions from text, and to and from integers, floats and the image's record.

use clew_image::BigNumber;
use dashu_int::UBig;

use super::digits::{Rounding, digit_count};
use super::{Decimal, Kind};
use crate::numerals::{split_digits, split_sign};

const SPECIAL_FLAGS: [(u8, Kind); 3] = [
    (BigNumber::NOT_A_NUMBER, Kind::NotANumber),
    (BigNumber::INFINITE, Kind::Infinite),
    (BigNumber::ZERO, Kind::Finite),
];

impl Decimal {
    /// Reads as much of `text` as is a number, at the precision of its significant digits.
    pub fn parse(text: &str) -> Self {
        Self::parse_with_precision(text, None)
    }

    /// Digits beyond a given precision are dropped, not rounded.
    pub fn parse_with_precision(text: &str, precision: Option<u16>) -> Self {
        let (negative, text) = split_sign(text.trim_start());
        let (whole, rest) = split_digits(text.trim_start());
        let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let power = rest.strip_prefix(['e', 'E']).map_or(0, |rest| {
            let (negative, rest) = split_sign(rest);
            let digits = split_digits(rest).0;
            let too_long = if digits.is_empty() { 0 } else { i32::MAX };
            let size = i64::from(digits.parse().unwrap_or(too_long));
            if negative { -size } else { size }
        });
        let digits = [whole, fraction].concat();
        let significant = match digits.trim_start_matches('0').len() {
            0 => digits.len(),
            count => count,
        };
        let unwanted = significant.saturating_sub(u16::MAX.into());
        Self::rounded(
            negative,
            digits[..digits.len() - unwanted]
                .parse()
                .unwrap_or_default(),
            power - fraction.len() as i64 + unwanted as i64,
            precision.unwrap_or(u16::try_from(significant).unwrap_or(u16::MAX)),
            Rounding::Down,
        )
    }

    /// A whole number, with at least `precision` digits and as many more as it needs.
    pub fn from_magnitude(negative: bool, magnitude: UBig, precision: u16) -> Self {
        let needed = u16::try_from(digit_count(&magnitude)).unwrap_or(u16::MAX);
        Self::rounded(
            negative,
            magnitude,
            0,
            precision.max(needed),
            Rounding::HalfEven,
        )
    }

    /// The size of the nearest whole number; `None` if not finite.
    pub fn to_magnitude(&self) -> Option<UBig> {
        self.is_finite()
            .then(|| self.in_units_of(0, Rounding::HalfEven))
    }

    /// The nearest integer, ties to even; `None` if it does not fit.
    pub fn to_i32(&self) -> Option<i32> {
        self.to_i64()?.try_into().ok()
    }

    pub fn to_i64(&self) -> Option<i64> {
        let size = i128::try_from(self.to_magnitude()?).ok()?;
        (if self.negative { -size } else { size }).try_into().ok()
    }

    /// The digits of the nearest whole number in `radix`, which must be from 2 to 36.
    pub fn to_text_in_radix(&self, radix: u32) -> String {
        match self.to_magnitude() {
            Some(size) if radix != 10 && self.is_whole() => {
                let sign = if self.negative { "-" } else { "" };
                format!("{sign}{}", size.in_radix(radix as _)).to_ascii_uppercase()
            }
            _ => self.to_text(),
        }
    }

    pub fn from_f64(value: f64, precision: u16) -> Self {
        let negative = value.is_sign_negative();
        match value {
            _ if value.is_nan() => Self::special(Kind::NotANumber, false, precision),
            _ if value.is_infinite() => Self::special(Kind::Infinite, negative, precision),
            0.0 => Self::special(Kind::Finite, negative, precision),
            _ => Self::parse(&format!("{value:.*e}", usize::from(precision.max(1)) - 1)),
        }
    }

    /// The nearest `f32` or `f64`.
    pub fn to_float<Float: std::str::FromStr + Default>(&self) -> Float {
        let sign = if self.negative { "-" } else { "" };
        let text = match self.kind {
            Kind::Finite => format!("{sign}{}e{}", self.coefficient, self.exponent),
            Kind::Infinite => format!("{sign}inf"),
            Kind::NotANumber => "nan".into(),
        };
        text.parse().unwrap_or_default()
    }

    /// `None` if the record is malformed.
    pub fn from_record(record: &BigNumber) -> Option<Self> {
        let precision = record.digits.len().try_into().ok()?;
        let has = |flag| record.flags & flag != 0;
        let negative = has(BigNumber::NEGATIVE);
        for (flag, kind) in SPECIAL_FLAGS {
            if has(flag) {
                return Some(Self::special(kind, negative, precision));
            }
        }
        let digits = record
            .digits
            .iter()
            .map(|&digit| char::from_digit(digit.into(), 10));
        let digits: String = digits.collect::<Option<_>>()?;
        let significant = digits.trim_end_matches('0');
        let exponent = i64::from(record.exponent) - significant.len() as i64;
        let coefficient = significant.parse().unwrap_or_default();
        Some(Self::rounded(
            negative,
            coefficient,
            exponent,
            precision,
            Rounding::Down,
        ))
    }

    pub fn to_record(&self) -> BigNumber {
        let special = SPECIAL_FLAGS
            .iter()
            .find(|&&(_, kind)| kind == self.kind && self.coefficient.is_zero());
        let sign = if self.negative {
            BigNumber::NEGATIVE
        } else {
            0
        };
        let mut digits: Vec<_> = self
            .coefficient
            .to_string()
            .bytes()
            .map(|digit| digit - b'0')
            .collect();
        digits.resize(self.precision.into(), 0);
        BigNumber {
            digits,
            exponent: self.scale() as i16,
            flags: special.map_or(0, |&(flag, _)| flag) | sign,
        }
    }
}
