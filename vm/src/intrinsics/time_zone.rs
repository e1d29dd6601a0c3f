//! The `TimeZone` class.

use clew_image::ObjectData;

use crate::calendar::{Date, Period, SECOND, Zone};
use crate::error::{Error, Result};
use crate::heap::Heap;
use crate::machine::Vm;
use crate::native::{Args, FromValue, Native, native};
use crate::object::Kind;
use crate::program::{Dumper, Loader};
use crate::value::Value;

pub const METHODS: &[Native] = &[
    native("new", 0, 1, construct),
    native("getNames", 0, 0, get_names),
    native("getHistory", 0, 1, get_history),
    native("getRules", 0, 0, get_rules),
    native("getLocation", 0, 0, get_location),
];

const LOCAL: &str = ":local";

/// Holds only the name, so that a save follows later corrections to the zone's rules.
#[derive(Clone, PartialEq)]
pub struct TimeZone {
    pub(crate) name: String,
}

impl From<&Zone> for TimeZone {
    fn from(zone: &Zone) -> Self {
        Self {
            name: zone.name().into(),
        }
    }
}

impl Kind for TimeZone {
    fn equals(&self, heap: &Heap, other: Value) -> bool {
        heap.try_get::<Self>(other)
            .is_some_and(|other| **other == *self)
    }

    fn hash_code(&self, _: &Heap) -> Option<u32> {
        Some(Heap::hash_text(&self.name))
    }

    fn from_record(record: &ObjectData, _: &mut Loader) -> Option<Result<Self>> {
        let ObjectData::TimeZone {
            name,
            standard_offset,
            ..
        } = record
        else {
            return None;
        };
        let zone = Zone::named(name).or_else(|| Zone::fixed((*standard_offset).into()));
        Some(Ok(zone
            .filter(|_| name != LOCAL)
            .map_or(Self { name: LOCAL.into() }, |zone| (&zone).into())))
    }

    fn to_record(&self, _: &mut Dumper) -> Result<Option<ObjectData>> {
        let period = Zone::named(&self.name)
            .unwrap_or_else(Zone::utc)
            .standard_period();
        Ok(Some(ObjectData::TimeZone {
            standard_offset: period.standard_offset as i32,
            daylight_addition: 0,
            name: self.name.clone(),
            abbreviation: period.abbreviation,
        }))
    }
}

impl Vm {
    pub(super) fn home_zone(&mut self) -> Zone {
        Zone::named(&self.ask_environment(|world| world.time_zone())).unwrap_or_else(Zone::utc)
    }
}

/// A TimeZone, a name, an offset in seconds, or `nil` for the player's zone.
impl FromValue for Zone {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let name = vm
            .heap
            .try_get::<TimeZone>(value)
            .map(|zone| zone.name.as_str().into());
        let zone = match name.or_else(|| vm.string_like(value)).as_deref() {
            None if value.is_nil() => Some(vm.home_zone()),
            Some(LOCAL) => Some(vm.home_zone()),
            Some(name) => {
                Zone::named(name).or_else(|| Some(Zone::for_abbreviation(name, &vm.home_zone())?.0))
            }
            None => Zone::fixed(i64::from(value.as_int().ok_or(Error::BadArgumentType)?) * SECOND),
        };
        Ok(zone.ok_or(Error::BadArgumentValue)?)
    }
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let zone = match args.first::<Option<Zone>>(vm)? {
        Some(zone) => TimeZone::from(&zone),
        None => TimeZone { name: LOCAL.into() },
    };
    Ok(vm.heap.add(zone))
}

fn get_names(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let names: Vec<_> = Zone::from_value(vm, this)?
        .names()
        .iter()
        .map(|name| vm.heap.new_text(name))
        .collect();
    Ok(vm.heap.new_list(names))
}

fn get_history(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (zone, date) = (Zone::from_value(vm, this)?, args.first::<Option<Date>>(vm)?);
    let mut describe = |period: Period| {
        let start = period.start.map(|start| vm.heap.add(start)).into();
        let [standard, saving] = offsets(&period);
        let fields = [
            start,
            standard,
            saving,
            vm.heap.new_text(&period.abbreviation),
        ];
        vm.heap.new_list(&fields[..])
    };
    if let Some(date) = date {
        return Ok(describe(zone.period_at(date)));
    }
    let periods: Vec<_> = zone.history().into_iter().map(describe).collect();
    Ok(vm.heap.new_list(periods))
}

fn offsets(period: &Period) -> [Value; 2] {
    [period.standard_offset, period.daylight_saving].map(|offset| Value::int(offset as i32))
}

fn get_rules(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let mut rules = Vec::new();
    for rule in Zone::from_value(vm, this)?.rules() {
        let mut fields = vec![vm.heap.new_text(&rule.period.abbreviation)];
        fields.extend(offsets(&rule.period));
        fields.push(vm.heap.new_text(&rule.description()));
        let numbers = [
            rule.month,
            rule.kind as i64,
            rule.day,
            rule.weekday + 1,
            rule.time_of_day,
        ];
        fields.extend(numbers.map(|number| Value::int(number as i32)));
        fields.push(vm.heap.new_text("w"));
        rules.push(vm.heap.new_list(fields));
    }
    Ok(vm.heap.new_list(rules))
}

fn get_location(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let texts = Zone::from_value(vm, this)?.location().unwrap_or_default();
    let [country, latitude, longitude] = texts.map(|text| vm.heap.new_text(&text));
    Ok(vm
        .heap
        .new_list(&[country, latitude, longitude, Value::NIL][..]))
}
