//! A zone's yearly rules, worked out from the changes that they cause, since `jiff` keeps them private.

use super::locale::Entry;
use super::zone::{END_OF_HISTORY, within_range};
use super::{Calendar, DAY, LocalTime, Locale, Period, Zone};

/// Within this many years, each date falls on each weekday.
const YEARS_OBSERVED: usize = 28;

/// By now the database has run out of changes that it lists one by one.
const OBSERVATION_START: i64 = END_OF_HISTORY + 70 * 365 * DAY;

pub struct Rule {
    pub period: Period,
    pub month: i64,
    pub kind: RuleDay,
    pub day: i64,
    /// Sunday is 0.
    pub weekday: i64,
    /// On the wall clock before the change.
    pub time_of_day: i64,
}

/// Numbered as `getRules` reports them.
#[derive(Clone, Copy)]
pub enum RuleDay {
    Fixed,
    LastWeekday,
    WeekdayOnOrAfter,
}

impl Zone {
    pub fn rules(&self) -> Vec<Rule> {
        let changes = self.clock.following(within_range(OBSERVATION_START).0);
        let changes: Vec<_> = changes
            .map(|change| change.timestamp().as_millisecond())
            .take(2 * YEARS_OBSERVED)
            .collect();
        (0..2)
            .filter_map(|first| self.rule(changes.get(first..)?))
            .collect()
    }

    /// The rule behind every other one of `changes`.
    fn rule(&self, changes: &[i64]) -> Option<Rule> {
        let times = changes
            .iter()
            .step_by(2)
            .map(|&change| LocalTime(change + self.offset(change - 1)));
        let month_and_day = |time: &LocalTime| {
            let [_, month, day] = time.date(Calendar::Gregorian);
            (month, day)
        };
        let earliest = times.clone().min_by_key(month_and_day)?;
        let (month, day) = month_and_day(&earliest);
        let kind = if times
            .clone()
            .any(|time| time.weekday() != earliest.weekday())
        {
            RuleDay::Fixed
        } else if times
            .clone()
            .all(|time| month_and_day(&LocalTime(time.0 + 7 * DAY)).1 <= 7)
        {
            RuleDay::LastWeekday
        } else {
            RuleDay::WeekdayOnOrAfter
        };
        Some(Rule {
            period: self.period(changes[0]),
            month,
            kind,
            day,
            weekday: earliest.weekday(),
            time_of_day: earliest.time_of_day(),
        })
    }
}

impl Rule {
    pub fn description(&self) -> String {
        let english = Locale::default();
        let month = english.name(Entry::ShortMonths, self.month - 1);
        let weekday = english.name(Entry::ShortWeekdays, self.weekday);
        match self.kind {
            RuleDay::Fixed => format!("{month} {}", self.day),
            RuleDay::LastWeekday => format!("{month} last {weekday}"),
            RuleDay::WeekdayOnOrAfter => format!("{month} {weekday}>={}", self.day),
        }
    }
}
