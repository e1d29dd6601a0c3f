//! The `%` codes of `formatDate`.

use std::fmt::Write;

use super::locale::Entry;
use super::{Calendar, Date, HOUR, LocalTime, Locale, MINUTE, Period, SECOND, Zone};
use crate::numerals::roman;

/// A locale's formats can refer to one another, and so to themselves.
const MAX_NESTING: usize = 3;
/// Nested formats multiply, so no more than this many codes are written.
const MAX_CODES: usize = 1 << 16;
/// Nor any once the text is this long.
const MAX_LENGTH: usize = 1 << 24;

pub fn format(
    date: Date,
    template: &str,
    zone: &Zone,
    calendar: Calendar,
    locale: &Locale,
) -> String {
    let period = zone.period_at(date);
    let time = period.local_time(date);
    let mut formatter = Formatter {
        date,
        time,
        period,
        calendar,
        locale,
        text: String::new(),
        code_count: 0,
    };
    formatter.template(template, 0);
    formatter.text
}

#[derive(Clone, Copy)]
struct Flags {
    padding: Option<char>,
    roman: bool,
    reversed: bool,
}

struct Formatter<'a> {
    date: Date,
    time: LocalTime,
    period: Period,
    calendar: Calendar,
    locale: &'a Locale,
    text: String,
    code_count: usize,
}

impl Formatter<'_> {
    fn template(&mut self, mut template: &str, depth: usize) {
        const QUOTED_SPACE: char = '\u{15}';
        while let Some((literal, rest)) = template.split_once('%') {
            self.code_count += 1;
            if self.code_count > MAX_CODES || self.text.len() > MAX_LENGTH {
                return;
            }
            self.text.push_str(literal);
            let mut after_flags = rest
                .trim_start_matches(['#', ' ', QUOTED_SPACE, '&', '-'])
                .chars();
            let flags = &rest[..rest.len() - after_flags.as_str().len()];
            let space = flags
                .chars()
                .find(|flag| [' ', QUOTED_SPACE].contains(flag));
            let flags = Flags {
                padding: (!flags.contains('#')).then_some(space.unwrap_or('0')),
                roman: flags.contains('&'),
                reversed: flags.contains('-'),
            };
            if after_flags
                .next()
                .is_some_and(|code| self.field(code, flags, depth))
            {
                template = after_flags.as_str();
            } else {
                self.text.push('%');
                template = rest;
            }
        }
        self.text.push_str(template);
    }

    /// Returns whether `code` is known.
    fn field(&mut self, code: char, flags: Flags, depth: usize) -> bool {
        if let Some((value, width)) = self.numeric_field(code) {
            self.number(value, width, flags);
        } else if let Some((entry, index)) = self.named_field(code) {
            self.text.push_str(self.locale.name(entry, index));
        } else if let Some(template) = composite(code, self.locale) {
            if depth < MAX_NESTING {
                self.template(template, depth + 1);
            }
        } else {
            return self.other_field(code, flags);
        }
        true
    }

    fn numeric_field(&self, code: char) -> Option<(i64, usize)> {
        let time = self.time;
        let [year, month, day] = time.date(self.calendar);
        let [hour, minute, second, millisecond] = time.clock();
        let week = |days_into_week: i64| (time.day_of_year(self.calendar) + 6 - days_into_week) / 7;
        Some(match code {
            'u' => (time.iso_weekday(), 1),
            'w' => (time.weekday(), 1),
            'd' => (day, 2),
            'j' => (time.day_of_year(self.calendar), 3),
            'U' => (week(time.weekday()), 2),
            'W' => (week(time.iso_weekday() - 1), 2),
            'V' => (time.iso_week()[1], 2),
            'm' => (month, 2),
            'y' => (year % 100, 2),
            'Y' => (year, 4),
            'C' => (year / 100, 2),
            // The manual promises two digits, but the reference gives the whole year.
            'g' => (time.iso_week()[0], 2),
            'G' => (time.iso_week()[0], 4),
            'H' => (hour, 2),
            'I' => ((hour + 11) % 12 + 1, 2),
            'M' => (minute, 2),
            'S' => (second, 2),
            'N' => (millisecond, 3),
            's' => (self.date.unix_milliseconds().div_euclid(SECOND), 1),
            _ => return None,
        })
    }

    fn named_field(&self, code: char) -> Option<(Entry, i64)> {
        let month = self.time.date(self.calendar)[1] - 1;
        let half = self.time.clock()[0] / 12;
        Some(match code {
            'a' => (Entry::ShortWeekdays, self.time.weekday()),
            'A' => (Entry::Weekdays, self.time.weekday()),
            'b' => (Entry::ShortMonths, month),
            'B' => (Entry::Months, month),
            'P' => (Entry::HalvesOfDay, half),
            'p' => (Entry::HalvesOfDay, half + 2),
            _ => return None,
        })
    }

    fn other_field(&mut self, code: char, flags: Flags) -> bool {
        let [year, _, day] = self.time.date(self.calendar);
        match code {
            't' => {
                self.number(day, 1, flags);
                self.text.push_str(self.locale.ordinal_suffix(day));
            }
            'e' | 'E' => {
                let era = self.locale.name(Entry::Eras, (year < 1).into());
                let era_first = (code == 'E' && year > 0) != flags.reversed;
                self.text.extend(era_first.then(|| format!("{era} ")));
                self.number(if year > 0 { year } else { 1 - year }, 1, flags);
                self.text.extend((!era_first).then(|| format!(" {era}")));
            }
            'J' => {
                let days = self.date.julian_day();
                let days = if flags.padding.is_some() {
                    days.round_to_places(10)
                } else {
                    days.floor()
                };
                self.text.push_str(&days.to_text());
            }
            'z' => self.text.push_str(&self.period.abbreviation),
            'Z' => {
                let offset = self.period.offset();
                self.text.push(if offset < 0 { '-' } else { '+' });
                self.number(
                    offset.abs() / HOUR,
                    2,
                    Flags {
                        roman: false,
                        ..flags
                    },
                );
                let _ = write!(self.text, "{:02}", offset.abs() / MINUTE % 60);
            }
            '%' => self.text.push('%'),
            _ => return false,
        }
        true
    }

    fn number(&mut self, value: i64, width: usize, flags: Flags) {
        if flags.roman && (1..5000).contains(&value) {
            return self.text.push_str(&roman(value as usize));
        }
        let digits = value.abs().to_string();
        self.text.extend((value < 0).then_some('-'));
        self.text
            .extend((digits.len()..width).filter_map(|_| flags.padding));
        self.text.push_str(&digits);
    }
}

fn composite(code: char, locale: &Locale) -> Option<&str> {
    Some(locale.get(match code {
        'F' => return Some("%Y-%m-%d"),
        'c' => Entry::Timestamp,
        'X' => Entry::Time,
        'x' => Entry::Date,
        'D' => Entry::ShortDate,
        'r' => Entry::TwelveHour,
        'R' => Entry::TwentyFourHour,
        'T' => Entry::TwentyFourHourWithSeconds,
        _ => return None,
    }))
}
