//! Counting and shifting the decimal digits of a binary big integer.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::LazyLock;

use dashu_int::UBig;
use dashu_int::ops::{BitTest, DivRem};

/// What becomes of a magnitude when digits are dropped.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rounding {
    Down,
    Up,
    HalfDown,
    HalfEven,
}

impl Rounding {
    pub(super) fn away_from_zero_if(away: bool) -> Self {
        if away { Self::Up } else { Self::Down }
    }
}

static POWERS_OF_TEN: LazyLock<Vec<UBig>> = LazyLock::new(|| {
    std::iter::successors(Some(UBig::ONE), |power| Some(power * 10u8))
        .take(160)
        .collect()
});

fn power_of_ten(exponent: usize) -> Cow<'static, UBig> {
    match POWERS_OF_TEN.get(exponent) {
        Some(power) => Cow::Borrowed(power),
        None => Cow::Owned(UBig::from(10u8).pow(exponent)),
    }
}

/// Zero has no digits.
pub(super) fn digit_count(value: &UBig) -> usize {
    const LOG10_OF_2_TIMES_2_TO_32: u64 = 1_292_913_986;
    let at_least = ((value.bit_len() as u64 * LOG10_OF_2_TIMES_2_TO_32) >> 32) as usize;
    at_least + usize::from(*value >= *power_of_ten(at_least))
}

pub(super) fn shift_left(value: &UBig, places: usize) -> UBig {
    if places == 0 || value.is_zero() {
        return value.clone();
    }
    value * &*power_of_ten(places)
}

pub(super) fn shift_right(value: &UBig, places: usize, rounding: Rounding) -> UBig {
    // Any longer shift rounds the same way, and its divisor could be enormous.
    let divisor = power_of_ten(places.min(value.bit_len() + 1));
    let (quotient, remainder) = value.div_rem(&*divisor);
    if remainder.is_zero() {
        return quotient;
    }
    let up = match rounding {
        Rounding::Down => false,
        Rounding::Up => true,
        Rounding::HalfDown | Rounding::HalfEven => match (remainder << 1).cmp(&divisor) {
            Ordering::Equal => rounding == Rounding::HalfEven && quotient.bit(0),
            order => order.is_gt(),
        },
    };
    if up { quotient + UBig::ONE } else { quotient }
}
