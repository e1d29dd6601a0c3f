//! The calendars, time zones and written forms behind `Date` and `TimeZone`.

mod civil;
mod format;
mod locale;
mod parse;
mod templates;
#[cfg(test)]
mod tests;
mod zone;
mod zone_rules;

pub use civil::{Calendar, LocalTime};
pub use format::format;
pub use locale::Locale;
pub use parse::{Parsed, Parser};
pub use zone::{Period, Zone};
pub use zone_rules::{Rule, RuleDay};

use crate::decimal::Decimal;

pub const SECOND: i64 = 1000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// Days from 1 March of year 0, where an image counts from, to 1 January 1970.
const UNIX_EPOCH_DAY: i64 = 719_468;

/// Julian day 0 in Unix milliseconds.
pub const JULIAN_EPOCH: i64 = -2_440_587 * DAY - 12 * HOUR;

/// An instant within about 5.8 million years of year 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date {
    pub(crate) day: i32,
    pub(crate) millisecond: u32,
}

impl Date {
    /// `None` if out of range.
    pub fn from_unix_milliseconds(milliseconds: i64) -> Option<Self> {
        Some(Self {
            day: (milliseconds.div_euclid(DAY) + UNIX_EPOCH_DAY)
                .try_into()
                .ok()?,
            millisecond: milliseconds.rem_euclid(DAY) as u32,
        })
    }

    pub fn unix_milliseconds(self) -> i64 {
        (i64::from(self.day) - UNIX_EPOCH_DAY) * DAY + i64::from(self.millisecond)
    }

    pub fn plus(self, milliseconds: i64) -> Option<Self> {
        Self::from_unix_milliseconds(self.unix_milliseconds().checked_add(milliseconds)?)
    }

    pub fn julian_day(self) -> Decimal {
        in_days(self.unix_milliseconds() - JULIAN_EPOCH)
    }

    /// As in the reference, each date is rounded to a count of days first, so this has 26 places.
    pub fn days_since(self, earlier: Self) -> Decimal {
        let days = |date: Self| in_days(date.unix_milliseconds() + UNIX_EPOCH_DAY * DAY);
        days(self).sub(&days(earlier))
    }

    /// The result of `compareTo`: in days, or within one UTC day in milliseconds.
    pub fn difference(self, other: Self) -> i32 {
        match self.day.saturating_sub(other.day) {
            0 => self
                .millisecond
                .wrapping_sub(other.millisecond)
                .cast_signed(),
            days => days,
        }
    }

    /// From an image's count of days and time of day.
    pub fn from_parts(day: i32, millisecond: u32) -> Option<Self> {
        Self {
            day,
            millisecond: 0,
        }
        .plus(millisecond.into())
    }

    pub fn to_parts(self) -> (i32, u32) {
        (self.day, self.millisecond)
    }
}

fn in_days(milliseconds: i64) -> Decimal {
    let elapsed = Decimal::from_i64(milliseconds);
    elapsed.div(&Decimal::from_i64(DAY)).unwrap_or(elapsed)
}
