//! The format codes of `sprintf`.

use std::fmt::Write;

use crate::decimal::Decimal;
use crate::numerals::{push_grouped, roman, split_digits};

/// Wider fields and more digits than this are cut down to it.
const MAX_FIELD: usize = 1 << 24;
const DEFAULT_PRECISION: usize = 6;

pub enum Piece<'a> {
    Plain(&'a str),
    Code(Code),
}

#[derive(Default)]
pub struct Code {
    /// Counted from zero.
    pub argument: usize,
    letter: char,
    left: bool,
    plus: &'static str,
    separator: Option<char>,
    alternate: bool,
    padding: Option<char>,
    width: usize,
    precision: Option<usize>,
}

/// What a code needs its argument converted to.
pub enum Wants {
    Number,
    Character,
    Text,
}

pub enum Number {
    Int(i32),
    Big(Decimal),
}

pub fn pieces(mut format: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut next_argument = 0;
    std::iter::from_fn(move || {
        let Some(mut rest) = format.strip_prefix('%') else {
            let plain;
            (plain, format) =
                format.split_at(format.bytes().take_while(|&byte| byte != b'%').count());
            return (!plain.is_empty()).then_some(Piece::Plain(plain));
        };
        let (mut code, chosen) = Code::read(&mut rest);
        let written = &format[..format.len() - rest.len()];
        format = rest;
        Some(match code.letter {
            '%' => Piece::Plain("%"),
            'b'..='g' | 'E' | 'G' | 'o' | 'r' | 'R' | 's' | 'u' | 'x' | 'X' => {
                code.argument = chosen.unwrap_or(next_argument);
                next_argument += usize::from(chosen.is_none());
                Piece::Code(code)
            }
            _ => Piece::Plain(written),
        })
    })
}

fn take_character(rest: &mut &str) -> Option<char> {
    let c = rest.chars().next()?;
    *rest = &rest[c.len_utf8()..];
    Some(c)
}

fn take_number(rest: &mut &str) -> usize {
    let digits;
    (digits, *rest) = split_digits(rest);
    digits.bytes().fold(0, |number, digit| {
        (number * 10 + usize::from(digit - b'0')).min(MAX_FIELD)
    })
}

impl Code {
    /// Also gives the argument that `[n]` chooses.
    fn read(rest: &mut &str) -> (Self, Option<usize>) {
        let (mut code, mut chosen) = (Self::default(), None);
        while rest.starts_with(['[', '-', '+', ' ', ',', '_', '#']) {
            match take_character(rest) {
                Some('[') => {
                    chosen = Some(take_number(rest).saturating_sub(1));
                    *rest = rest.strip_prefix(']').unwrap_or(rest);
                }
                Some('-') => code.left = true,
                Some('+') => code.plus = "+",
                Some(' ') => code.plus = " ",
                Some(',') => code.separator = Some(','),
                Some('_') => code.padding = take_character(rest),
                _ => code.alternate = true,
            }
        }
        if rest.starts_with('0') && !code.left {
            code.padding = Some('0');
        }
        code.width = take_number(rest);
        if let Some(after) = rest.strip_prefix('.') {
            *rest = after;
            code.precision = Some(take_number(rest));
        }
        code.letter = take_character(rest).unwrap_or_default();
        (code, chosen)
    }

    pub fn wants(&self) -> Wants {
        match self.letter {
            'c' => Wants::Character,
            's' => Wants::Text,
            _ => Wants::Number,
        }
    }

    pub fn write_text(&self, out: &mut String, text: &str) {
        let end = self
            .precision
            .and_then(|most| text.char_indices().nth(most));
        let start = out.len();
        out.push_str(end.map_or(text, |(end, _)| &text[..end]));
        self.pad(out, start);
    }

    pub fn write_number(&self, out: &mut String, number: Number) {
        let start = out.len();
        let small = match &number {
            Number::Int(small) => Some(*small),
            Number::Big(big) => big.to_i32().filter(|_| matches!(self.letter, 'r' | 'R')),
        };
        match (self.letter, number, small) {
            (_, Number::Big(big), _) if !big.is_finite() => out.push_str(&big.to_text()),
            ('r' | 'R', _, Some(small @ 1..5000)) => {
                out.push_str(&roman(small as usize).to_ascii_lowercase())
            }
            ('e' | 'E' | 'f' | 'g' | 'G', Number::Big(big), _) => self.write_real(out, &big),
            ('e' | 'E' | 'f' | 'g' | 'G', Number::Int(small), _) => {
                self.write_real(out, &Decimal::from_i64(small.into()));
            }
            (_, number, _) => self.write_integer(out, &number),
        }
        if self.letter.is_ascii_uppercase() {
            out[start..].make_ascii_uppercase();
        }
        // The reference gives Roman numerals no field.
        if !matches!((self.letter, small), ('r' | 'R', Some(1..5000))) {
            self.pad(out, start);
        }
    }

    /// Padding goes outside the sign, even if it is zeros.
    fn pad(&self, out: &mut String, start: usize) {
        if self.width == 0 {
            return;
        }
        let missing = self.width.saturating_sub(out[start..].chars().count());
        let value = if self.left || missing == 0 {
            String::new()
        } else {
            out.split_off(start)
        };
        out.extend(std::iter::repeat_n(self.padding.unwrap_or(' '), missing));
        out.push_str(&value);
    }

    fn write_integer(&self, out: &mut String, number: &Number) {
        let (radix, prefix) = match self.letter {
            'b' => (2, ""),
            'o' => (8, "0"),
            'x' | 'X' => (16, "0x"),
            _ => (10, ""),
        };
        let mut small_digits = [0; 32];
        let (negative, digits) = match *number {
            Number::Big(ref big) => {
                let size = big.to_magnitude().unwrap_or_default();
                (big.is_negative(), &*size.in_radix(radix).to_string())
            }
            Number::Int(small) => {
                let negative = small < 0 && matches!(self.letter, 'd' | 'r' | 'R');
                let size = if negative {
                    small.unsigned_abs()
                } else {
                    small.cast_unsigned()
                };
                (negative, digits_of(size, radix.into(), &mut small_digits))
            }
        };
        out.push_str(if negative { "-" } else { self.plus });
        if self.alternate && digits != "0" {
            out.push_str(prefix);
        }
        out.extend(std::iter::repeat_n(
            '0',
            self.precision.unwrap_or(0).saturating_sub(digits.len()),
        ));
        push_grouped(out, digits, self.separator);
    }

    fn write_real(&self, out: &mut String, number: &Decimal) {
        out.push_str(if number.is_negative() { "-" } else { self.plus });
        let precision = self.precision.unwrap_or(DEFAULT_PRECISION);
        let compact = matches!(self.letter, 'g' | 'G');
        let (digits, places, exponent) = if self.letter == 'f' {
            (digits_to(number, precision as i32), precision, None)
        } else {
            let count = if compact {
                precision.max(1)
            } else {
                precision + 1
            };
            let mut digits = digits_to(number, count as i32 - number.scale());
            // Rounding up can add a digit.
            let exponent = number.scale() - 1 + i32::from(digits.len() > count);
            digits.truncate(count);
            match compact && (-4..count as i32).contains(&exponent) {
                true => (digits, (count as i32 - 1 - exponent) as usize, None),
                false => (digits, count - 1, Some(exponent)),
            }
        };
        let digits = "0".repeat((places + 1).saturating_sub(digits.len())) + &digits;
        let (whole, mut fraction) = digits.split_at(digits.len() - places);
        if compact && !self.alternate {
            fraction = fraction.trim_end_matches('0');
        }
        push_grouped(out, whole, self.separator);
        if self.alternate || !fraction.is_empty() {
            out.extend([".", fraction]);
        }
        if let Some(exponent) = exponent {
            _ = write!(out, "e{exponent:+04}");
        }
    }
}

fn digits_of(mut number: u32, radix: u32, space: &mut [u8; 32]) -> &str {
    let mut start = space.len();
    while number > 0 || start == space.len() {
        start -= 1;
        space[start] = b"0123456789abcdef"[(number % radix) as usize];
        number /= radix;
    }
    str::from_utf8(&space[start..]).unwrap_or_default()
}

/// The digits of `number` down to `places` after the point, without leading zeros.
fn digits_to(number: &Decimal, places: i32) -> String {
    let exact = places.min(i32::from(number.precision()) - number.scale());
    let magnitude = number.scale_ten(exact).to_magnitude().unwrap_or_default();
    match magnitude.is_zero() {
        true => String::new(),
        false => magnitude.to_string() + &"0".repeat((places - exact) as usize),
    }
}
