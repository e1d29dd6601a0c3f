//! Whole numbers as text: in any radix, with their thousands marked, and in Roman numerals.

use dashu_int::UBig;

use crate::decimal::Decimal;

/// The whole number at the start of a text.
pub struct Numeral<'a> {
    negative: bool,
    digits: &'a str,
    radix: u32,
    /// The text after the last digit.
    pub rest: &'a str,
}

impl<'a> Numeral<'a> {
    /// Spaces may stand on either side of the sign. With no digits, the value is zero.
    pub fn scan(text: &'a str, radix: u32) -> Self {
        let (negative, unsigned) = split_sign(text.trim_start());
        let unsigned = unsigned.trim_start();
        let rest = unsigned.trim_start_matches(|character: char| character.is_digit(radix));
        let digits = unsigned[..unsigned.len() - rest.len()].trim_start_matches('0');
        Self {
            negative,
            digits,
            radix,
            rest,
        }
    }

    /// In binary, octal and hexadecimal, all 32 bits may be given without a sign.
    pub fn to_i32(&self) -> Option<i32> {
        let size = match self.digits {
            "" => 0,
            digits => u32::from_str_radix(digits, self.radix).ok()?,
        };
        match (self.negative, self.radix) {
            (true, _) => 0i32.checked_sub_unsigned(size),
            (false, 2 | 8 | 16) => Some(size as i32),
            (false, _) => size.try_into().ok(),
        }
    }

    /// The precision is enough for any numeral of this length.
    pub fn to_decimal(&self) -> Decimal {
        let magnitude = UBig::from_str_radix(self.digits, self.radix).unwrap_or_default();
        let precision = (self.digits.len() as f64 * f64::from(self.radix).log10()).ceil();
        Decimal::from_magnitude(self.negative, magnitude, precision as u16)
    }
}

/// Whether `text` starts with a minus, and what follows any sign.
pub fn split_sign(text: &str) -> (bool, &str) {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    (text.starts_with('-'), unsigned)
}

#[inline]
pub fn leading_digits(text: &str) -> &str {
    split_digits(text).0
}

#[inline]
pub fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// Appends `digits`, with any `separator` between their thousands.
#[inline]
pub fn push_grouped(out: &mut String, digits: &str, separator: Option<char>) {
    let Some(separator) = separator else {
        return out.push_str(digits);
    };
    for (index, digit) in digits.char_indices() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            out.push(separator);
        }
        out.push(digit);
    }
}

/// Upper-case Roman numerals.
pub fn roman(value: usize) -> String {
    const DIGITS: [[&str; 10]; 3] = [
        ["", "C", "CC", "CCC", "CD", "D", "DC", "DCC", "DCCC", "CM"],
        ["", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"],
        ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"],
    ];
    let [hundreds, tens, ones] = DIGITS;
    "M".repeat(value / 1000) + hundreds[value / 100 % 10] + tens[value / 10 % 10] + ones[value % 10]
}
