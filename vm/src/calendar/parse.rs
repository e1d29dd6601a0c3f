//! Reads a written date by matching templates against it, longest match first.

use super::locale::Entry;
use super::templates::BUILT_IN;
use super::zone::scan_offset;
use super::{Calendar, Date, HOUR, LocalTime, Locale, MINUTE, SECOND, Zone};
use crate::decimal::Decimal;
use crate::numerals::{leading_digits, roman};

pub struct Parser<'a> {
    pub calendar: Calendar,
    pub locale: &'a Locale,
    /// Supplies a missing date, year or century.
    pub reference: Date,
    /// Applies unless the text names a zone.
    pub zone: &'a Zone,
    /// The player's zone, which decides what an ambiguous abbreviation means.
    pub home: &'a Zone,
}

pub struct Parsed<'a> {
    pub date: Date,
    pub zone: Option<Zone>,
    /// In milliseconds, if the text fixes it.
    pub offset: Option<i64>,
    pub templates: Vec<&'a str>,
    /// The text of each field, in the order that `parseDate` lists them.
    pub sources: [Option<&'a str>; FIELD_COUNT],
}

const FIELD_COUNT: usize = 13;

#[derive(Clone, Copy)]
enum Field {
    Era,
    Year,
    Month,
    Day,
    DayOfYear,
    Week,
    HalfOfDay,
    Hour,
    Minute,
    Second,
    Millisecond,
    Unix,
    Zone,
}

/// Values of [`Field::Era`] after the locale's 0 for AD.
const BEFORE_CHRIST: i64 = 1;
const MINUS: i64 = 2;

/// What has been read so far, and the text that is left.
#[derive(Clone, Default)]
struct Reading<'a> {
    rest: &'a str,
    /// No separator came between the last template and this one.
    is_joined: bool,
    fields: [Option<(i64, &'a str)>; FIELD_COUNT],
    zone: Option<Zone>,
    offset: Option<i64>,
}

impl Parser<'_> {
    /// `None` among the `templates` stands for all the built-in ones.
    pub fn parse<'a>(&self, text: &'a str, templates: &[Option<&'a str>]) -> Option<Parsed<'a>> {
        let templates = templates.iter().flat_map(|template| match template {
            Some(template) => std::slice::from_ref(template),
            None => BUILT_IN,
        });
        let mut reading = Reading {
            rest: text,
            ..Reading::default()
        };
        let mut matched = Vec::new();
        loop {
            let is_separator = |c: char| c.is_whitespace() || ",;:".contains(c);
            reading.is_joined = !reading.rest.starts_with(is_separator);
            reading.rest = reading.rest.trim_start_matches(is_separator);
            if reading.rest.is_empty() {
                break;
            }
            let (template, next) = templates
                .clone()
                .filter_map(|&template| Some((template, self.apply(template, reading.clone())?)))
                .min_by_key(|(_, next)| next.rest.len())
                .filter(|(_, next)| next.rest.len() < reading.rest.len())?;
            matched.push(template);
            reading = next;
        }
        Some(Parsed {
            date: self.resolve(&reading)?,
            zone: reading.zone,
            offset: reading.offset,
            templates: matched,
            sources: reading.fields.map(|field| Some(field?.1)),
        })
    }

    fn apply<'a>(&self, template: &str, mut reading: Reading<'a>) -> Option<Reading<'a>> {
        let template = match template
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']'))
        {
            Some((filter, rest)) => {
                (filter == self.locale.get(Entry::ParseFilter)).then_some(rest)?
            }
            None => template,
        };
        for token in template.split(' ').filter(|token| !token.is_empty()) {
            self.token(token, &mut reading)?;
        }
        Some(reading)
    }

    fn token(&self, token: &str, reading: &mut Reading) -> Option<()> {
        let fewest = token.len().min(2);
        match token {
            "d" | "dd" => reading.number(Field::Day, fewest, 2, 31),
            "ddth" => self.ordinal_day(reading),
            "m" | "mm" => reading.number(Field::Month, fewest, 2, 12),
            "mon" => self.name(Entry::ShortMonths, Field::Month, reading),
            "month" => self.month(reading),
            "W" => reading.week(),
            "doy" if reading.rest.starts_with("000") => None,
            "doy" => reading.number(Field::DayOfYear, 3, 3, 366),
            "y" => reading.year(),
            "yy" | "yyyy" => reading.number(Field::Year, token.len(), token.len(), 9999),
            "ye" => self.year_and_era(reading),
            "era" => self.name(Entry::Eras, Field::Era, reading),
            "+-" => match reading.rest.chars().next()? {
                '+' => reading.take(Field::Era, 1, 0),
                '-' => reading.take(Field::Era, 1, MINUS),
                _ => None,
            },
            "h" => reading.number(Field::Hour, 1, 2, 12),
            "hh" => reading.number(Field::Hour, 2, 2, 24),
            "i" | "mi" => reading.number(Field::Minute, fewest, 2, 59),
            "s" | "ss" => reading.number(Field::Second, fewest, 2, 59),
            "ssfrac" => {
                let digits = leading_digits(reading.rest);
                let milliseconds = Decimal::parse(&format!(".{digits}e3")).to_i64()?;
                reading.take(Field::Millisecond, digits.len(), milliseconds)
            }
            "unix" => {
                let sign = usize::from(reading.rest.starts_with(['+', '-']));
                let length = sign + leading_digits(&reading.rest[sign..]).len();
                reading.offset = Some(0);
                reading.take(Field::Unix, length, reading.rest[..length].parse().ok()?)
            }
            "ampm" => self.name(Entry::HalvesOfDay, Field::HalfOfDay, reading),
            "tz" => reading
                .zone_offset()
                .or_else(|| reading.zone_name(self.home)),
            "gmtofs" => reading.zone_offset(),
            _ => reading.literal(token),
        }
    }

    fn name(&self, entry: Entry, field: Field, reading: &mut Reading) -> Option<()> {
        let (length, index) = self.locale.find(entry, reading.rest)?;
        // "AM" must not take the start of "America/Denver".
        if reading.rest[length..].starts_with(|next: char| next.is_ascii_alphabetic()) {
            return None;
        }
        reading.take(
            field,
            length,
            index + i64::from(matches!(field, Field::Month)),
        )
    }

    fn ordinal_day(&self, reading: &mut Reading) -> Option<()> {
        let start = reading.rest;
        reading.refuse_hour()?;
        reading.number(Field::Day, 1, 2, 31)?;
        let day = reading.value(Field::Day)?;
        let suffix = self.locale.find_ordinal_suffix(day, reading.rest);
        let length = start.len() - reading.rest.len() + suffix.unwrap_or(0);
        reading.rest = start;
        reading.take(Field::Day, length, day)
    }

    fn month(&self, reading: &mut Reading) -> Option<()> {
        let names =
            [Entry::Months, Entry::ShortMonths].map(|entry| self.locale.find(entry, reading.rest));
        let could_be_numeral = reading.rest.starts_with(['I', 'V', 'X']);
        let numerals = (0..12).filter(|_| could_be_numeral).filter_map(|index| {
            let numeral = roman(index + 1);
            reading
                .rest
                .starts_with(&numeral)
                .then_some((numeral.len(), index as i64))
        });
        let (length, index) = names.into_iter().flatten().chain(numerals).max()?;
        reading.take(Field::Month, length, index + 1)
    }

    fn year_and_era(&self, reading: &mut Reading) -> Option<()> {
        if self.name(Entry::Eras, Field::Era, reading).is_some() {
            reading.literal("_*")?;
            return reading.year();
        }
        reading.year()?;
        let after_year = reading.rest;
        reading.literal("_*")?;
        if self.name(Entry::Eras, Field::Era, reading).is_none() {
            reading.rest = after_year;
        }
        Some(())
    }

    fn resolve(&self, reading: &Reading) -> Option<Date> {
        let value = |field| reading.value(field);
        if let Some(seconds) = value(Field::Unix) {
            return Date::from_unix_milliseconds(seconds.checked_mul(SECOND)?);
        }
        let zone = reading.zone.as_ref().unwrap_or(self.zone);
        let today = zone.local_time(self.reference);
        let year = reading.full_year(today.date(self.calendar)[0]);
        let day = match [
            Field::Week,
            Field::DayOfYear,
            Field::Year,
            Field::Month,
            Field::Day,
        ]
        .map(value)
        {
            [None, None, None, None, None] => today.day_number(),
            [Some(week), ..] => LocalTime::from_iso_week(year, week / 10, week % 10).day_number(),
            [_, Some(day), ..] => self.calendar.day_number(year, 1, day),
            [.., month, day] => {
                self.calendar
                    .day_number(year, month.unwrap_or(1), day.unwrap_or(1))
            }
        };
        let [hour, minute, second, millisecond] = [
            Field::Hour,
            Field::Minute,
            Field::Second,
            Field::Millisecond,
        ]
        .map(|field| value(field).unwrap_or(0));
        let hour = value(Field::HalfOfDay).map_or(hour, |half| hour % 12 + half % 2 * 12);
        let time = LocalTime::new(
            day,
            hour * HOUR + minute * MINUTE + second * SECOND + millisecond,
        );
        match reading.offset {
            Some(offset) => Date::from_unix_milliseconds(time.0 - offset),
            None => zone.date_at(time),
        }
    }
}

impl Reading<'_> {
    fn value(&self, field: Field) -> Option<i64> {
        Some(self.fields[field as usize]?.0)
    }

    fn take(&mut self, field: Field, length: usize, value: i64) -> Option<()> {
        let (text, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.fields[field as usize] = Some((value, text));
        (length > 0).then_some(())
    }

    fn number(&mut self, field: Field, fewest: usize, most: usize, highest: i64) -> Option<()> {
        let length = leading_digits(self.rest).len().min(most);
        let value = self.rest[..length].parse().ok()?;
        (length >= fewest && value <= highest).then_some(())?;
        self.take(field, length, value)
    }

    /// Keeps the `10` of `March 5 10:20` from being taken for a year, or for a day.
    fn refuse_hour(&self) -> Option<()> {
        let is_digit = |byte: &u8| byte.is_ascii_digit();
        match self.rest.as_bytes() {
            [_, b':', tens, ones, ..] | [_, _, b':', tens, ones, ..]
                if is_digit(tens) && is_digit(ones) =>
            {
                None
            }
            _ => Some(()),
        }
    }

    /// A year of five digits or more may have its thousands marked.
    fn year(&mut self) -> Option<()> {
        self.refuse_hour()?;
        let mut digits = leading_digits(self.rest).to_owned();
        let mut length = digits.len();
        if (1..=3).contains(&length) {
            while let Some(group) = self.rest[length..]
                .strip_prefix([',', '.'])
                .map(leading_digits)
                && group.len() == 3
            {
                digits.push_str(group);
                length += 4;
            }
        }
        match digits.len() {
            5..=7 => self.take(Field::Year, length, digits.parse().ok()?),
            _ => self.number(Field::Year, 1, 7, i64::MAX),
        }
    }

    fn full_year(&self, reference: i64) -> i64 {
        let Some((year, text)) = self.fields[Field::Year as usize] else {
            return reference;
        };
        match self.value(Field::Era) {
            Some(BEFORE_CHRIST) => 1 - year,
            Some(MINUS) => -year,
            None if text.len() <= 2 => reference - 50 + (year - reference + 50).rem_euclid(100),
            _ => year,
        }
    }

    /// The field's value is ten times the week, plus the day.
    fn week(&mut self) -> Option<()> {
        let week: i64 = leading_digits(self.rest).get(..2)?.parse().ok()?;
        let (length, day) = match self.rest.as_bytes()[2..] {
            [day @ b'1'..=b'7', ..] => (3, day),
            [b'-', day @ b'1'..=b'7', ..] => (4, day),
            _ => (2, b'1'),
        };
        (1..=53).contains(&week).then_some(())?;
        self.take(Field::Week, length, week * 10 + i64::from(day - b'0'))
    }

    fn zone_offset(&mut self) -> Option<()> {
        // Otherwise the end of `2012-13` or `2012-13-01` would pass for a zone.
        let has = |field| self.value(field).is_some();
        let is_mid_date =
            self.is_joined && has(Field::Year) && !has(Field::Day) && !has(Field::Hour);
        if has(Field::Zone) || is_mid_date && self.rest.starts_with('-') {
            return None;
        }
        let signed = self.rest.strip_prefix("GMT").unwrap_or(self.rest);
        let (offset, rest) = scan_offset(signed).filter(|_| signed.starts_with(['+', '-']))?;
        (self.zone, self.offset) = (Some(Zone::fixed(offset)?), Some(offset));
        self.take(Field::Zone, self.rest.len() - rest.len(), 0)
    }

    fn zone_name(&mut self, home: &Zone) -> Option<()> {
        let in_name = |byte: &u8| byte.is_ascii_alphabetic() || b"/_".contains(byte);
        let name = &self.rest[..self.rest.bytes().take_while(in_name).count()];
        (self.zone, self.offset) = match Zone::for_abbreviation(name, home) {
            Some((zone, offset)) => (Some(zone), Some(offset)),
            None => (Some(Zone::named(name)?), None),
        };
        self.take(Field::Zone, name.len(), 0)
    }

    /// Any of the token's characters, as often as a final `*`, `+` or `?` allows.
    fn literal(&mut self, token: &str) -> Option<()> {
        let token = token
            .strip_prefix('\\')
            .filter(|rest| !rest.is_empty())
            .unwrap_or(token);
        let (set, fewest, most) = match token.split_at_checked(token.len() - 1) {
            Some((set, "*")) if !set.is_empty() => (set, 0, usize::MAX),
            Some((set, "+")) if !set.is_empty() => (set, 1, usize::MAX),
            Some((set, "?")) if !set.is_empty() => (set, 0, 1),
            _ => (token, 1, 1),
        };
        let wanted = |&found: &char| set.chars().any(|c| found == if c == '_' { ' ' } else { c });
        let length = self
            .rest
            .chars()
            .take_while(wanted)
            .take(most)
            .map(char::len_utf8)
            .sum();
        self.rest = &self.rest[length..];
        (length >= fewest).then_some(())
    }
}
