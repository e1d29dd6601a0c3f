//! The `Date` class, and `getTime`.

use std::cmp::Ordering;

use clew_image::ObjectData;

use super::ClassId;
use super::text::new_string;
use super::time_zone::TimeZone;
use crate::calendar::{
    self, Calendar, DAY, Date, HOUR, JULIAN_EPOCH, LocalTime, Locale, MINUTE, Parsed, Parser,
    SECOND, Zone,
};
use crate::decimal::Decimal;
use crate::error::{Error, Result, Stop};
use crate::heap::Heap;
use crate::list::List;
use crate::machine::Vm;
use crate::native::{ANY, Args, FromValue, Native, native};
use crate::object::{Kind, State};
use crate::program::{Dumper, Loader};
use crate::text::Text;
use crate::value::Value;

pub const FUNCTIONS: &[Native] = &[native("getTime", 0, 1, get_time)];

pub const METHODS: &[Native] = &[
    native("new", 0, 8, construct),
    native("operator +", 1, 1, |vm, this, args| {
        add_days(vm, this, args, DAY)
    }),
    native("operator -", 1, 1, subtract),
    native("parseDate", 1, 4, |vm, _, args| {
        parse_date(vm, args, Calendar::Gregorian)
    }),
    native("parseJulianDate", 1, 4, |vm, _, args| {
        parse_date(vm, args, Calendar::Julian)
    }),
    native("formatDate", 1, 2, |vm, this, args| {
        format_date(vm, this, args, Calendar::Gregorian)
    }),
    native("formatJulianDate", 1, 2, |vm, this, args| {
        format_date(vm, this, args, Calendar::Julian)
    }),
    native("compareTo", 1, 1, |vm, this, args| {
        Ok(Date::from_value(vm, this)?
            .difference(args.first(vm)?)
            .into())
    }),
    native("getDate", 0, 1, |vm, this, args| {
        read(vm, this, args, |time| day_fields(time, Calendar::Gregorian))
    }),
    native("getJulianDay", 0, 0, |vm, this, _| {
        let days = Date::from_value(vm, this)?.julian_day();
        Ok(vm.heap.add(days))
    }),
    native("getJulianDate", 0, 1, |vm, this, args| {
        read(vm, this, args, |time| day_fields(time, Calendar::Julian))
    }),
    native("getISOWeekDate", 0, 1, |vm, this, args| {
        read(vm, this, args, LocalTime::iso_week)
    }),
    native("getClockTime", 0, 1, |vm, this, args| {
        read(vm, this, args, LocalTime::clock)
    }),
    native("addInterval", 1, 1, add_interval),
    native("findWeekday", 2, 3, find_weekday),
    native("setLocaleInfo", 1, ANY, set_locale_info),
];

impl Kind for Date {
    fn equals(&self, heap: &Heap, other: Value) -> bool {
        self.compare(heap, other) == Some(Ordering::Equal)
    }

    fn compare(&self, heap: &Heap, other: Value) -> Option<Ordering> {
        Some(self.cmp(heap.try_get::<Date>(other)?))
    }

    fn hash_code(&self, _: &Heap) -> Option<u32> {
        Some(Heap::hash_bits(self.unix_milliseconds() as u64))
    }

    fn from_record(record: &ObjectData, _: &mut Loader) -> Option<Result<Self>> {
        let &ObjectData::Date { days, milliseconds } = record else {
            return None;
        };
        Some(
            Date::from_parts(days, milliseconds)
                .ok_or_else(|| Stop::fault("the story holds a damaged Date")),
        )
    }

    fn to_record(&self, _: &mut Dumper) -> Result<Option<ObjectData>> {
        let (days, milliseconds) = self.to_parts();
        Ok(Some(ObjectData::Date { days, milliseconds }))
    }
}

impl FromValue for Date {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        Ok(**vm
            .heap
            .try_get::<Date>(value)
            .ok_or(Error::BadArgumentType)?)
    }
}

impl Vm {
    /// The text of a Date or a TimeZone, which depends on where the player is.
    pub(crate) fn local_text(&mut self, value: Value) -> Result<Option<String>> {
        if self.heap.try_get::<TimeZone>(value).is_some() {
            return Ok(Some(Zone::from_value(self, value)?.name().into()));
        }
        let date = self.heap.try_get::<Date>(value).map(|date| **date);
        Ok(date.map(|date| {
            calendar::format(
                date,
                "%F %T",
                &self.home_zone(),
                Calendar::Gregorian,
                &Locale::default(),
            )
        }))
    }

    fn now(&mut self) -> Result<Date> {
        Ok(
            Date::from_unix_milliseconds(self.ask_environment(|world| world.now()))
                .ok_or(Error::OutOfRange)?,
        )
    }

    /// The locale's entries, which the class object holds as a Vector once any is set.
    fn locale_entries(&self) -> Vec<Value> {
        let entries = match self
            .heap
            .state_of(self.heap.classes[ClassId::Date as usize].object.into())
        {
            &State::Class(_, data) => self.heap.items(data),
            _ => None,
        };
        let mut entries = entries.map(|entries| entries.to_vec()).unwrap_or_default();
        entries.resize(Locale::SIZE, Value::NIL);
        entries
    }

    fn locale(&self) -> Locale {
        let entries = self.locale_entries();
        Locale(std::array::from_fn(|index| {
            self.heap
                .as_text(entries[index])
                .map(|text| text.to_string())
        }))
    }
}

fn get_time(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    const DATE_AND_TIME: i32 = 1;
    const TICKS: i32 = 2;
    match args
        .optional(vm, 0)
        .map_or(Some(DATE_AND_TIME), Value::as_int)
        .ok_or(Error::IntegerRequired)?
    {
        DATE_AND_TIME => {
            let now = vm.now()?;
            let time = vm.home_zone().local_time(now);
            let [hour, minute, second, _] = time.clock();
            let rest = [
                time.day_of_year(Calendar::Gregorian),
                hour,
                minute,
                second,
                now.unix_milliseconds() / SECOND,
            ];
            Ok(numbers(
                vm,
                &[&day_fields(time, Calendar::Gregorian)[..], &rest].concat(),
            ))
        }
        TICKS => Ok(Value::int(vm.read_ticks() as i32 & i32::MAX)),
        _ => Err(Error::BadArgumentValue.into()),
    }
}

fn numbers(vm: &mut Vm, numbers: &[i64]) -> Value {
    let values: Vec<_> = numbers
        .iter()
        .map(|&number| vm.heap.new_number(number))
        .collect();
    vm.heap.new_list(values)
}

fn new_date(vm: &mut Vm, date: Option<Date>) -> Result<Value> {
    Ok(vm.heap.add(date.ok_or(Error::OutOfRange)?))
}

/// The milliseconds in a count, perhaps fractional, of some unit.
fn duration(vm: &Vm, count: Value, unit: i64) -> Result<i64> {
    let count = vm.heap.as_decimal(count).ok_or(Error::NumberRequired)?;
    Ok(count
        .mul(&Decimal::from_i64(unit))
        .to_i64()
        .ok_or(Error::OutOfRange)?)
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (first, second) = args.parse(vm)?;
    let date = match (args.len(), vm.string_like(first), vm.string_like(second)) {
        (0, ..) => Some(vm.now()?),
        (1..=3, Some(text), _) => {
            let (_, zone, reference): (Value, _, _) = args.parse(vm)?;
            let parsed = parse(vm, &text, &[None], Calendar::Gregorian, reference, &zone)?;
            Some(parsed.ok_or(Error::BadArgumentValue)?.date)
        }
        (2, _, Some(scale)) => {
            let (epoch, unit) = match &*scale {
                "J" | "j" => (JULIAN_EPOCH, DAY),
                "U" | "u" => (0, SECOND),
                _ => return Err(Error::BadArgumentValue.into()),
            };
            Date::from_unix_milliseconds(duration(vm, first, unit)?.saturating_add(epoch))
        }
        (count @ (3 | 4 | 7 | 8), ..) => {
            let (mut fields, given) = ([0; 7], if count < 7 { 3 } else { 7 });
            for (index, field) in fields[..given].iter_mut().enumerate() {
                *field = vm.heap.to_int(args.get(vm, index))?.into();
            }
            let [year, month, day, hour, minute, second, millisecond] = fields;
            let time = hour * HOUR + minute * MINUTE + second * SECOND + millisecond;
            let zone: Zone = args.skip(given).first(vm)?;
            zone.date_at(LocalTime::new(
                Calendar::Gregorian.day_number(year, month, day),
                time,
            ))
        }
        _ => return Err(Error::BadArgumentType.into()),
    };
    new_date(vm, date)
}

fn parse<'a>(
    vm: &mut Vm,
    text: &'a str,
    templates: &[Option<&'a str>],
    calendar: Calendar,
    reference: Option<Date>,
    zone: &Zone,
) -> Result<Option<Parsed<'a>>> {
    let reference = reference.map_or_else(|| vm.now(), Ok)?;
    Ok(Parser {
        calendar,
        locale: &vm.locale(),
        reference,
        zone,
        home: &vm.home_zone(),
    }
    .parse(text, templates))
}

fn parse_date(vm: &mut Vm, args: Args, calendar: Calendar) -> Result<Value> {
    let (text, templates, reference, zone): (Text, Value, _, Zone) = args.parse(vm)?;
    let templates = vm
        .list_like(templates)?
        .map_or(vec![templates], |list| list.to_vec());
    let templates = templates
        .into_iter()
        .map(|template| FromValue::from_value(vm, template));
    let templates = templates.collect::<Result<Vec<Option<Text>>>>()?;
    let templates: Vec<_> = templates.iter().map(Option::as_deref).collect();
    let Some(parsed) = parse(vm, &text, &templates, calendar, reference, &zone)? else {
        return Ok(Value::NIL);
    };
    let heap = &mut vm.heap;
    let matched: Vec<_> = parsed
        .templates
        .iter()
        .map(|template| heap.new_text(template))
        .collect();
    let sources = parsed
        .sources
        .map(|source| Value::from(source.map(|source| heap.new_text(source))));
    let result = [
        heap.add(parsed.date),
        parsed
            .zone
            .map(|zone| heap.add(TimeZone::from(&zone)))
            .into(),
        parsed.offset.map(|offset| (offset / SECOND) as i32).into(),
        heap.new_list(matched),
        heap.new_list(&sources[..]),
    ];
    Ok(heap.new_list(&result[..]))
}

fn format_date(vm: &mut Vm, this: Value, args: Args, calendar: Calendar) -> Result<Value> {
    let (template, zone): (Text, Zone) = args.parse(vm)?;
    let text = calendar::format(
        Date::from_value(vm, this)?,
        &template,
        &zone,
        calendar,
        &vm.locale(),
    );
    new_string(vm, &text)
}

fn day_fields(time: LocalTime, calendar: Calendar) -> [i64; 4] {
    let [year, month, day] = time.date(calendar);
    [year, month, day, time.weekday() + 1]
}

fn read<const N: usize>(
    vm: &mut Vm,
    this: Value,
    args: Args,
    fields: fn(LocalTime) -> [i64; N],
) -> Result<Value> {
    let time = args
        .first::<Zone>(vm)?
        .local_time(Date::from_value(vm, this)?);
    Ok(numbers(vm, &fields(time)))
}

fn add_days(vm: &mut Vm, this: Value, args: Args, day: i64) -> Result<Value> {
    let date = Date::from_value(vm, this)?.plus(duration(vm, args.get(vm, 0), day)?);
    new_date(vm, date)
}

fn subtract(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let Ok(earlier) = args.first::<Date>(vm) else {
        return add_days(vm, this, args, -DAY);
    };
    let days = Date::from_value(vm, this)?.days_since(earlier);
    Ok(vm.heap.add(days))
}

/// Months and years are those of the UTC calendar.
fn add_interval(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let interval = vm
        .list_like(args.get(vm, 0))?
        .ok_or(Error::BadArgumentType)?;
    let or_zero = |&count: &Value| if count.is_nil() { 0.into() } else { count };
    let interval: Vec<Value> = interval.iter().take(6).map(or_zero).collect();
    let time = LocalTime(Date::from_value(vm, this)?.unix_milliseconds());
    let mut fields = time.date(Calendar::Gregorian);
    for (field, &count) in fields.iter_mut().zip(interval.iter()) {
        *field += i64::from(vm.heap.to_int(count)?);
    }
    let mut time_of_day = time.time_of_day();
    for (&count, unit) in interval.iter().skip(3).zip([HOUR, MINUTE, SECOND]) {
        time_of_day = time_of_day.saturating_add(duration(vm, count, unit)?);
    }
    let [year, month, day] = fields;
    let time = LocalTime::new(
        Calendar::Gregorian.day_number(year, month, day),
        time_of_day,
    );
    new_date(vm, Date::from_unix_milliseconds(time.0))
}

fn find_weekday(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (weekday @ 1..=7, nth, zone): (i32, i32, Zone) = args.parse(vm)? else {
        return Err(Error::BadArgumentValue.into());
    };
    let today = zone.local_time(Date::from_value(vm, this)?);
    new_date(
        vm,
        zone.date_at(today.find_weekday((weekday - 1).into(), nth.into())),
    )
}

fn set_locale_info(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let changes: Vec<[Value; 2]> = match args.len() {
        1 if args.get(vm, 0).as_int().is_none() => args
            .first::<List>(vm)?
            .iter()
            .zip(0..)
            .map(|(&entry, index)| [Value::int(index), entry])
            .collect(),
        count if count.is_multiple_of(2) => args.to_vec(vm).as_chunks().0.into(),
        _ => return Err(Error::ArgumentCount.into()),
    };
    let mut entries = vm.locale_entries();
    for [index, entry] in changes {
        let text = Option::<Text>::from_value(vm, entry)?;
        let slot = entries
            .get_mut(vm.heap.to_int(index)? as usize)
            .ok_or(Error::IndexOutOfRange)?;
        *slot = text.map(|text| vm.heap.add_text(text)).into();
    }
    let class = vm.heap.classes[ClassId::Date as usize]
        .object
        .ok_or(Error::ObjectRequired)?;
    let entries = vm.heap.create(State::Vector(entries.as_slice().into()));
    vm.heap
        .replace(class, State::Class(ClassId::Date, entries.into()));
    Ok(Value::NIL)
}
