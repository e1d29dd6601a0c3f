//! Gregorian and Julian dates. `jiff` has only the former, and only for four-digit years.

use super::{DAY, HOUR, MINUTE, SECOND, UNIX_EPOCH_DAY};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Calendar {
    Gregorian,
    Julian,
}

impl Calendar {
    /// Days since 1970 began. A month or day out of range carries over.
    pub fn day_number(self, year: i64, month: i64, day: i64) -> i64 {
        // Years start in March here, which puts the leap day last.
        let months = year * 12 + month - 3;
        let (year, month) = (months.div_euclid(12), months.rem_euclid(12));
        let correction = match self {
            Self::Gregorian => year.div_euclid(400) - year.div_euclid(100),
            Self::Julian => -2,
        };
        let march_first = year * 365 + year.div_euclid(4) + correction;
        march_first + (153 * month + 2) / 5 + day - 1 - UNIX_EPOCH_DAY
    }

    /// Year, month and day.
    pub fn date(self, day_number: i64) -> [i64; 3] {
        let days_in_400_years = self.day_number(400, 1, 1) - self.day_number(0, 1, 1);
        let mut year = 1971 + (day_number * 400).div_euclid(days_in_400_years);
        while self.day_number(year, 1, 1) > day_number {
            year -= 1;
        }
        let month = (2..=12)
            .rfind(|&month| self.day_number(year, month, 1) <= day_number)
            .unwrap_or(1);
        [year, month, day_number - self.day_number(year, month, 0)]
    }
}

/// A reading of a wall clock, in milliseconds since it showed the start of 1970.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LocalTime(pub i64);

impl LocalTime {
    /// Saturates far beyond the range of dates.
    pub fn new(day_number: i64, milliseconds: i64) -> Self {
        Self(day_number.saturating_mul(DAY).saturating_add(milliseconds))
    }

    /// Midnight of an ISO 8601 week date.
    pub fn from_iso_week(year: i64, week: i64, weekday: i64) -> Self {
        let in_first_week = Self::new(Calendar::Gregorian.day_number(year, 1, 4), 0);
        let days = (week - 1) * 7 + weekday - in_first_week.iso_weekday();
        Self::new(in_first_week.day_number() + days, 0)
    }

    pub fn day_number(self) -> i64 {
        self.0.div_euclid(DAY)
    }

    pub fn time_of_day(self) -> i64 {
        self.0.rem_euclid(DAY)
    }

    pub fn date(self, calendar: Calendar) -> [i64; 3] {
        calendar.date(self.day_number())
    }

    /// Hour, minute, second and millisecond.
    pub fn clock(self) -> [i64; 4] {
        let time = self.time_of_day();
        [
            time / HOUR,
            time / MINUTE % 60,
            time / SECOND % 60,
            time % SECOND,
        ]
    }

    /// Sunday is 0.
    pub fn weekday(self) -> i64 {
        (self.day_number() + 4).rem_euclid(7)
    }

    /// Monday is 1.
    pub fn iso_weekday(self) -> i64 {
        (self.weekday() + 6) % 7 + 1
    }

    /// 1 January is 1.
    pub fn day_of_year(self, calendar: Calendar) -> i64 {
        self.day_number() - calendar.day_number(self.date(calendar)[0], 1, 0)
    }

    /// ISO 8601 year, week and weekday.
    pub fn iso_week(self) -> [i64; 3] {
        let thursday = Self::new(self.day_number() + 4 - self.iso_weekday(), 0);
        let week = (thursday.day_of_year(Calendar::Gregorian) + 6) / 7;
        [
            thursday.date(Calendar::Gregorian)[0],
            week,
            self.iso_weekday(),
        ]
    }

    /// Midnight of the nth such weekday from this day on, or from this day back if `nth` is not positive.
    pub fn find_weekday(self, weekday: i64, nth: i64) -> Self {
        let days = if nth > 0 {
            (weekday - self.weekday()).rem_euclid(7) + 7 * (nth - 1)
        } else {
            7 * (nth + 1).min(0) - (self.weekday() - weekday).rem_euclid(7)
        };
        Self::new(self.day_number() + days, 0)
    }
}
