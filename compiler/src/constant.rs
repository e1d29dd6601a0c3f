//! Values that are known before a story runs.

use std::sync::Arc;

use clew_image::BigNumber;

use crate::ast::Text;
use crate::name::Name;
use crate::symbols::{FunctionKey, ObjectKey};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Constant {
    Nil,
    True,
    Integer(i32),
    /// In decimal, as in the source, with a `-` in front if negative.
    BigNumber(Text),
    String(Text),
    Regex(Text),
    List(Arc<[Constant]>),
    Object(ObjectKey),
    Property(Name),
    Enum(u32),
    Function(FunctionKey),
    /// An anonymous function, by its place among the functions compiled with it.
    Anonymous(usize),
    /// A new instance of `class` that picks the choices of one `<<one of>>`.
    Chooser {
        class: ObjectKey,
        count: u16,
        order: &'static str,
    },
}

impl Constant {
    pub fn is_true(&self) -> bool {
        match self {
            Self::Nil | Self::Integer(0) => false,
            Self::BigNumber(text) => {
                parse_big_number(text).is_none_or(|number| number.flags != BigNumber::ZERO)
            }
            _ => true,
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::BigNumber(_))
    }

    /// An integer, or a whole number that was promoted for its size.
    pub fn as_whole_number(&self) -> Option<i128> {
        match self {
            Self::Integer(number) => Some((*number).into()),
            Self::BigNumber(text) => text.parse().ok(),
            _ => None,
        }
    }

    /// An integer, promoted if it does not fit in 32 bits.
    pub fn whole_number(number: i128) -> Self {
        i32::try_from(number).map_or_else(
            |_| Self::BigNumber(number.to_string().into()),
            Self::Integer,
        )
    }

    /// The properties of a `Chooser` object.
    pub fn chooser_properties(count: u16, order: &str) -> [(Name, Constant); 2] {
        [
            (Name::new("numItems"), Self::Integer(count.into())),
            (Name::new("listAttrs"), Self::String(order.into())),
        ]
    }
}

impl From<bool> for Constant {
    fn from(value: bool) -> Self {
        if value { Self::True } else { Self::Nil }
    }
}

/// Reads a `Constant::BigNumber`. Its precision is the number of digits written, less any
/// leading zeros. Gives nothing if the format cannot hold it.
pub fn parse_big_number(text: &str) -> Option<BigNumber> {
    let unsigned = text.trim_start_matches('-');
    let (mantissa, power) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let whole_digits = mantissa.find('.').unwrap_or(mantissa.len());
    let digits = mantissa.bytes().filter(u8::is_ascii_digit);
    let mut digits: Vec<u8> = digits.map(|digit| digit - b'0').collect();
    u16::try_from(digits.len()).ok()?;
    let Some(leading_zeros) = digits.iter().position(|&digit| digit != 0) else {
        return Some(BigNumber {
            digits,
            exponent: 1,
            flags: BigNumber::ZERO,
        });
    };
    digits.drain(..leading_zeros);
    let exponent =
        i64::from(power.parse::<i32>().ok()?) + whole_digits as i64 - leading_zeros as i64;
    Some(BigNumber {
        digits,
        exponent: exponent.try_into().ok()?,
        flags: if text.starts_with('-') {
            BigNumber::NEGATIVE
        } else {
            0
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn precision_counts_trailing_zeros_but_not_leading_ones() {
        let parts = |text| parse_big_number(text).map(|n| (n.digits, n.exponent, n.flags));
        assert_eq!(parts("12.345"), Some((vec![1, 2, 3, 4, 5], 2, 0)));
        assert_eq!(parts("-0.050"), Some((vec![5, 0], -1, BigNumber::NEGATIVE)));
        assert_eq!(parts("1e3"), Some((vec![1], 4, 0)));
        assert_eq!(parts("0.00"), Some((vec![0, 0, 0], 1, BigNumber::ZERO)));
        assert_eq!(parts("1e99999"), None);
    }
}
