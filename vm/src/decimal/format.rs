//! `BigNumber.formatString` and the default conversion to text.

use super::{Decimal, Kind};
use crate::numerals::push_grouped;

/// The bits of [`Layout::flags`], numbered as in `bignum.h`.
pub mod flag {
    pub const SIGN: u32 = 0x1;
    pub const EXPONENT: u32 = 0x2;
    pub const EXPONENT_SIGN: u32 = 0x4;
    pub const LEADING_ZERO: u32 = 0x8;
    pub const POINT: u32 = 0x10;
    pub const COMMAS: u32 = 0x20;
    pub const SPACE_FOR_PLUS: u32 = 0x40;
    pub const EUROPEAN: u32 = 0x80;
    pub const COMPACT: u32 = 0x100;
    pub const SIGNIFICANT_DIGITS: u32 = 0x200;
    pub const TRAILING_ZEROS: u32 = 0x400;
}

/// The arguments of `formatString`.
#[derive(Clone, Copy, Default)]
pub struct Layout<'a> {
    pub max_digits: Option<u16>,
    pub flags: u32,
    pub whole_places: Option<u16>,
    pub fraction_digits: Option<u16>,
    pub exponent_digits: Option<u16>,
    /// Repeated to fill the whole places; spaces if empty.
    pub filler: &'a str,
}

impl Decimal {
    /// The text that `toString` gives.
    pub fn to_text(&self) -> String {
        self.format(&Layout {
            max_digits: Some(100),
            ..Layout::default()
        })
    }

    pub fn format(&self, layout: &Layout) -> String {
        match self.kind {
            Kind::NotANumber => return "1.#NAN".into(),
            Kind::Infinite if self.negative => return "-1.#INF".into(),
            Kind::Infinite => return "1.#INF".into(),
            Kind::Finite => {}
        }
        let mut scientific = layout.is_scientific(self);
        let shown = layout.round(self, scientific);
        // Rounding up can add a digit that no longer fits.
        scientific |= layout
            .max_digits
            .is_some_and(|limit| !shown.is_zero() && shown.scale() > limit.into());
        let (mut whole, mut fraction) = shown.split_at_point(scientific);
        if self.scale() <= 0 && shown.is_zero() && !scientific {
            whole.clear();
        }
        let width = layout.fraction_width(self, whole.len());
        fraction.extend(std::iter::repeat_n(
            '0',
            width.saturating_sub(fraction.len()),
        ));
        if whole.is_empty() && (fraction.is_empty() || layout.has(flag::LEADING_ZERO)) {
            whole.push('0');
        }

        let (point, comma) = if layout.has(flag::EUROPEAN) {
            (',', '.')
        } else {
            ('.', ',')
        };
        let mut text = String::new();
        if !scientific {
            text.extend(layout.padding(whole.len()));
        }
        text.push_str(layout.sign(self.negative));
        push_grouped(&mut text, &whole, layout.has(flag::COMMAS).then_some(comma));
        let point_implied = layout
            .fraction_digits
            .map_or(layout.has(flag::TRAILING_ZEROS), |n| n > 0);
        if !fraction.is_empty() || layout.has(flag::POINT) || point_implied {
            text.push(point);
        }
        text.push_str(&fraction);
        if scientific {
            text.push_str(&layout.exponent(shown.scale() - 1));
        }
        text
    }

    /// The digits before the point and, without trailing zeros, those after it.
    fn split_at_point(&self, scientific: bool) -> (String, String) {
        let before = if scientific { 1 } else { self.scale() };
        let mut whole = "0".repeat((-before).max(0) as usize) + &self.coefficient.to_string();
        let before = before.max(0) as usize;
        whole.extend(std::iter::repeat_n('0', before.saturating_sub(whole.len())));
        let fraction = whole[before..].trim_end_matches('0').to_owned();
        whole.truncate(before);
        (whole, fraction)
    }
}

impl Layout<'_> {
    fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    fn is_scientific(&self, number: &Decimal) -> bool {
        let scale = number.scale();
        if self.has(flag::EXPONENT) || (self.has(flag::COMPACT) && scale < -3) {
            return true;
        }
        let Some(limit) = self.max_digits.map(i32::from) else {
            return false;
        };
        let fraction = self.fraction_digits.map(i32::from);
        let too_large = scale > 1 && scale + fraction.unwrap_or(0) > limit;
        too_large || -scale > limit.min(fraction.unwrap_or(limit))
    }

    fn round(&self, number: &Decimal, scientific: bool) -> Decimal {
        let before = if scientific { 1 } else { number.scale() };
        let mut leading_zeros = (-before).max(0);
        let mut spent = leading_zeros
            + i32::from(before <= 0 && self.has(flag::LEADING_ZERO) && self.max_digits > Some(1));
        if self.has(flag::SIGNIFICANT_DIGITS) {
            (leading_zeros, spent) = (0, 0);
        }
        let by_fraction = self
            .fraction_digits
            .map(|digits| before.max(0) + i32::from(digits) - leading_zeros);
        let significant = match (self.max_digits.map(i32::from), by_fraction) {
            (Some(limit), Some(by_fraction)) => by_fraction.min(limit - spent),
            (Some(limit), None) => limit - spent,
            (None, Some(by_fraction)) => by_fraction,
            // The reference would show such a number as zero.
            (None, None) if spent >= number.precision.into() => number.precision.into(),
            (None, None) => i32::from(number.precision) - spent,
        };
        number.round_to_places(significant - number.scale())
    }

    /// How many places after the point to fill with zeros.
    fn fraction_width(&self, number: &Decimal, whole_digits: usize) -> usize {
        let room = |limit: u16| usize::from(limit).saturating_sub(whole_digits);
        match (self.max_digits, self.fraction_digits) {
            (_, Some(0)) => 0,
            (None, Some(digits)) => digits.into(),
            (limit, _) if self.has(flag::TRAILING_ZEROS) => {
                let uncounted = self.has(flag::SIGNIFICANT_DIGITS) && whole_digits == 0;
                let zeros = if uncounted {
                    (-number.scale()).max(0)
                } else {
                    0
                };
                room(limit.unwrap_or(number.precision)) + zeros as usize
            }
            (Some(limit), Some(digits)) => room(limit).min(digits.into()),
            (_, None) => 0,
        }
    }

    fn padding(&self, whole_digits: usize) -> impl Iterator<Item = char> {
        let width = |digits: usize| {
            let commas = digits.saturating_sub(1) / 3;
            digits + if self.has(flag::COMMAS) { commas } else { 0 }
        };
        let wanted = width(self.whole_places.unwrap_or(0).into());
        let filler = if self.filler.is_empty() {
            " "
        } else {
            self.filler
        };
        filler
            .chars()
            .cycle()
            .take(wanted.saturating_sub(width(whole_digits)))
    }

    fn sign(&self, negative: bool) -> &'static str {
        match negative {
            true => "-",
            false if self.has(flag::SPACE_FOR_PLUS) => " ",
            false if self.has(flag::SIGN) => "+",
            false => "",
        }
    }

    fn exponent(&self, power: i32) -> String {
        // The reference capitalises the letter whenever commas are asked for.
        let letter = if self.has(flag::COMMAS) { 'E' } else { 'e' };
        let sign = match power {
            ..0 => "-",
            _ if self.has(flag::EXPONENT_SIGN) => "+",
            _ => "",
        };
        let width = self.exponent_digits.unwrap_or(0).into();
        format!("{letter}{sign}{:0width$}", power.abs())
    }
}
