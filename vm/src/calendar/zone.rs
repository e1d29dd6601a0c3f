//! Time zones: fixed offsets, rules in the POSIX manner, and the built-in IANA database.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone, TimeZoneDatabase};

use super::{DAY, Date, HOUR, LocalTime, MINUTE, SECOND};
use crate::numerals::{leading_digits, split_sign};

/// The copy inside the binary, so that a story gives the same times on every machine.
static DATABASE: LazyLock<TimeZoneDatabase> = LazyLock::new(TimeZoneDatabase::bundled);

/// The Gregorian calendar, weekdays included, repeats after this long.
const CYCLE: i64 = 146_097 * DAY;

/// The start of 2038. Changes of the clock up to here count as history, and later ones as rules.
pub(super) const END_OF_HISTORY: i64 = 24_837 * DAY;

#[derive(Clone, Debug)]
pub struct Zone {
    name: String,
    pub(super) clock: TimeZone,
    /// Set for a zone whose offset never changes.
    abbreviation: Option<String>,
}

/// A stretch of time with one setting of the clock. Offsets are in milliseconds east of UTC.
#[derive(Clone, Debug, PartialEq)]
pub struct Period {
    pub start: Option<Date>,
    pub standard_offset: i64,
    pub daylight_saving: i64,
    pub abbreviation: String,
}

impl Period {
    pub fn offset(&self) -> i64 {
        self.standard_offset + self.daylight_saving
    }

    pub(super) fn local_time(&self, date: Date) -> LocalTime {
        LocalTime(date.unix_milliseconds() + self.offset())
    }
}

impl Zone {
    pub fn utc() -> Self {
        Self {
            name: "UTC".into(),
            clock: TimeZone::UTC,
            abbreviation: Some("UTC".into()),
        }
    }

    /// `None` if the offset is more than about a day.
    pub fn fixed(offset: i64) -> Option<Self> {
        let sign = if offset < 0 { '-' } else { '+' };
        let name = match offset {
            0 => "UTC".into(),
            _ => format!("UTC{sign}{}", write_offset(offset.abs())),
        };
        Self::constant(&name, &name, offset)
    }

    fn constant(name: &str, abbreviation: &str, offset: i64) -> Option<Self> {
        let offset = Offset::from_seconds((offset / SECOND).try_into().ok()?).ok()?;
        Some(Self {
            name: name.into(),
            clock: TimeZone::fixed(offset),
            abbreviation: Some(abbreviation.into()),
        })
    }

    /// Takes any text that `new TimeZone` does, other than a bare abbreviation.
    pub fn named(name: &str) -> Option<Self> {
        let (letters, rest) = split_letters(name);
        let universal =
            |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(letters));
        match scan_offset(rest) {
            None if rest.is_empty() && universal(&["UTC", "GMT", "Z"]) => Some(Self::utc()),
            Some((offset, "")) if universal(&["UTC", "Z", ""]) => Self::fixed(offset),
            Some((offset, rest)) => Self::custom(name, letters, offset, rest),
            None => Self::from_database(name),
        }
    }

    fn from_database(name: &str) -> Option<Self> {
        let clock = DATABASE.get(name).ok()?;
        Some(Self {
            name: clock.primary_iana_name()?.into(),
            clock,
            abbreviation: None,
        })
    }

    fn custom(name: &str, standard: &str, offset: i64, rest: &str) -> Option<Self> {
        let (daylight, rest) = split_letters(rest);
        let (daylight_offset, rules) = scan_offset(rest).unwrap_or((offset + HOUR, rest));
        if rules.is_empty() {
            return Self::constant(name, standard, offset);
        }
        // POSIX counts offsets westward.
        let west = |east: i64| {
            format!(
                "{}{}",
                if east > 0 { "-" } else { "" },
                write_offset(east.abs())
            )
        };
        let posix = format!(
            "{standard}{}{daylight}{}{rules}",
            west(offset),
            west(daylight_offset)
        );
        Some(Self {
            name: name.into(),
            clock: TimeZone::posix(&posix).ok()?,
            abbreviation: None,
        })
    }

    /// The likeliest zone that uses an abbreviation today, and the offset that it stands for there.
    pub fn for_abbreviation(abbreviation: &str, home: &Self) -> Option<(Self, i64)> {
        static USES: LazyLock<Vec<(Zone, Period)>> = LazyLock::new(|| {
            let zones = DATABASE
                .available()
                .filter_map(|name| Zone::from_database(name.as_str()));
            let seasons = |zone: Zone| {
                [END_OF_HISTORY, END_OF_HISTORY + 180 * DAY]
                    .map(|time| (zone.clone(), zone.period(time)))
            };
            zones.flat_map(seasons).collect()
        });
        if !(3..=4).contains(&abbreviation.len()) || ["UTC", "GMT"].contains(&abbreviation) {
            return None;
        }
        let home_offset = home.period(END_OF_HISTORY).offset();
        let uses = USES
            .iter()
            .filter(|(_, period)| period.abbreviation.eq_ignore_ascii_case(abbreviation));
        let (zone, period) = uses.min_by_key(|(zone, period)| {
            let country = |zone: &Self| {
                zone.clock
                    .location()
                    .map(|place| place.country().to_owned())
            };
            let far = (period.offset() - home_offset).abs() > 3 * HOUR;
            (
                zone.name != home.name,
                country(zone) != country(home),
                far,
                period.offset(),
            )
        })?;
        Some((zone.clone(), period.offset()))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The zone's own name, then its aliases.
    pub fn names(&self) -> Vec<String> {
        let mut names = vec![self.name.clone()];
        if self.abbreviation.is_none() {
            let all = DATABASE.available().map(|name| name.as_str().to_owned());
            names.extend(all.filter(|name| {
                *name != self.name
                    && Self::from_database(name).is_some_and(|zone| zone.name == self.name)
            }));
            names[1..].sort();
        }
        names
    }

    pub fn local_time(&self, date: Date) -> LocalTime {
        let milliseconds = date.unix_milliseconds();
        LocalTime(milliseconds + self.offset(milliseconds))
    }

    /// A time that the clocks skip or repeat is read by the setting before the change.
    pub fn date_at(&self, time: LocalTime) -> Option<Date> {
        let (reading, _) = within_range(time.0);
        let instant = self
            .clock
            .to_timestamp(Offset::UTC.to_datetime(reading))
            .ok()?;
        Date::from_unix_milliseconds(
            time.0
                .checked_add(instant.as_millisecond() - reading.as_millisecond())?,
        )
    }

    pub fn period_at(&self, date: Date) -> Period {
        self.period(date.unix_milliseconds())
    }

    pub(super) fn offset(&self, milliseconds: i64) -> i64 {
        in_milliseconds(self.clock.to_offset(within_range(milliseconds).0))
    }

    pub(super) fn period(&self, milliseconds: i64) -> Period {
        let (instant, shift) = within_range(milliseconds);
        let setting = self.clock.to_offset_info(instant);
        let changes = || {
            self.clock
                .preceding(within_range(instant.as_millisecond() + 1).0)
        };
        let offset = in_milliseconds(setting.offset());
        // The database marks daylight time without saying how much of the offset it is.
        let standard_offset = match setting.dst().is_dst() {
            true => changes()
                .take(8)
                .find(|change| change.dst().is_std())
                .map_or(offset - HOUR, |change| in_milliseconds(change.offset())),
            false => offset,
        };
        Period {
            start: changes().next().and_then(|change| {
                Date::from_unix_milliseconds(change.timestamp().as_millisecond() + shift)
            }),
            standard_offset,
            daylight_saving: offset - standard_offset,
            abbreviation: self
                .abbreviation
                .as_deref()
                .unwrap_or(setting.abbreviation())
                .into(),
        }
    }

    /// The setting outside daylight time, under the latest rules.
    pub fn standard_period(&self) -> Period {
        let january = self.period(END_OF_HISTORY);
        let standard = if january.daylight_saving == 0 {
            january
        } else {
            self.period(END_OF_HISTORY + 180 * DAY)
        };
        Period {
            start: None,
            ..standard
        }
    }

    /// The country code, then latitude and longitude in the manner of ISO 6709.
    pub fn location(&self) -> Option<[String; 3]> {
        let angle = |degrees: f64, width: usize| {
            let seconds = (degrees.abs() * 3600.0).round() as u32;
            let sign = if degrees < 0.0 { '-' } else { '+' };
            let text = format!(
                "{sign}{:0width$}{:02}{:02}",
                seconds / 3600,
                seconds / 60 % 60,
                seconds % 60
            );
            text.strip_suffix("00").unwrap_or(&text).to_owned()
        };
        let place = self.clock.location()?;
        Some([
            place.country().into(),
            angle(place.latitude(), 2),
            angle(place.longitude(), 3),
        ])
    }

    pub fn history(&self) -> Vec<Period> {
        if self.clock.iana_name().is_none() {
            return vec![self.standard_period()];
        }
        let changes = self
            .clock
            .following(Timestamp::MIN)
            .map(|change| change.timestamp().as_millisecond());
        let starts = [i64::MIN]
            .into_iter()
            .chain(changes.take_while(|&start| start < END_OF_HISTORY));
        starts.map(|start| self.period(start)).collect()
    }
}

/// Moves an instant into the years that `jiff` covers, and says how far back it was moved.
pub(super) fn within_range(milliseconds: i64) -> (Timestamp, i64) {
    let shift = (milliseconds / CYCLE - 10).max(0) * CYCLE;
    let moved = (milliseconds - shift).max(-10 * CYCLE);
    (
        Timestamp::from_millisecond(moved).unwrap_or_default(),
        shift,
    )
}

fn in_milliseconds(offset: Offset) -> i64 {
    i64::from(offset.seconds()) * SECOND
}

fn split_letters(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count())
}

/// Hours, then minutes and seconds as far as they are needed.
fn write_offset(size: i64) -> String {
    match LocalTime(size).clock() {
        [_, 0, 0, _] => format!("{}", size / HOUR),
        [_, minutes, 0, _] => format!("{}:{minutes:02}", size / HOUR),
        [_, minutes, seconds, _] => format!("{}:{minutes:02}:{seconds:02}", size / HOUR),
    }
}

/// Reads an offset such as `8`, `-0830` or `+8:30:15`, and returns the text after it too.
pub(super) fn scan_offset(text: &str) -> Option<(i64, &str)> {
    let (negative, unsigned) = split_sign(text);
    let digit_count = leading_digits(unsigned).len();
    (1..=6).contains(&digit_count).then_some(())?;
    let (hours, mut rest) = unsigned.split_at(2 - digit_count % 2);
    let mut size = hours.parse::<i64>().ok()? * HOUR;
    for unit in [MINUTE, SECOND] {
        let part = rest.strip_prefix(':').unwrap_or(rest);
        if let Some(digits) = leading_digits(part).get(..2) {
            size += digits.parse().ok().filter(|&count: &i64| count < 60)? * unit;
            rest = &part[2..];
        }
    }
    Some((if negative { -size } else { size }, rest))
}
