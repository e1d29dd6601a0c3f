//! The `CharacterSet` class.

use clew_image::ObjectData;

use crate::charset::Charset;
use crate::error::{Error, Result, Stop};
use crate::heap::Heap;
use crate::machine::Vm;
use crate::native::{Args, FromValue, Native, native};
use crate::object::Kind;
use crate::program::{Dumper, Loader};
use crate::value::Value;

pub const METHODS: &[Native] = &[
    native("new", 1, 1, |vm, _, args| {
        let set: CharacterSet = args.first(vm)?;
        Ok(vm.heap.add(set))
    }),
    native("getName", 0, 0, |vm, this, _| {
        let set = vm.heap.get::<CharacterSet>(this)?.clone();
        Ok(vm.heap.new_text(&set.name))
    }),
    native("isMappingKnown", 0, 0, |vm, this, _| {
        Ok(vm.heap.get::<CharacterSet>(this)?.mapping().is_ok().into())
    }),
    native("isMappable", 1, 1, |vm, this, args| {
        every_character(vm, this, args, Charset::can_approximate)
    }),
    native("isRoundTripMappable", 1, 1, |vm, this, args| {
        every_character(vm, this, args, Charset::holds)
    }),
];

/// The name need not be a known one until it is used.
#[derive(Clone, PartialEq)]
pub struct CharacterSet {
    pub name: String,
}

impl CharacterSet {
    pub fn mapping(&self) -> Result<Charset> {
        Charset::named(&self.name).ok_or_else(|| {
            Stop::raise(
                "CharacterSet.UnknownCharSetException",
                Vec::new(),
                "unknown character set",
            )
        })
    }
}

impl Kind for CharacterSet {
    fn equals(&self, heap: &Heap, other: Value) -> bool {
        heap.try_get::<Self>(other)
            .is_some_and(|other| other.name.eq_ignore_ascii_case(&self.name))
    }

    fn hash_code(&self, _: &Heap) -> Option<u32> {
        Some(Heap::hash_text(&self.name.to_ascii_lowercase()))
    }

    fn from_record(record: &ObjectData, _: &mut Loader) -> Option<Result<Self>> {
        let ObjectData::CharacterSet(name) = record else {
            return None;
        };
        Some(Ok(Self { name: name.clone() }))
    }

    fn to_record(&self, _: &mut Dumper) -> Result<Option<ObjectData>> {
        Ok(Some(ObjectData::CharacterSet(self.name.clone())))
    }
}

/// An object or a name.
impl FromValue for CharacterSet {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        match vm.heap.try_get::<Self>(value) {
            Some(set) => Ok(Self::clone(set)),
            None => Ok(Self {
                name: vm
                    .string_like(value)
                    .ok_or(Error::BadArgumentType)?
                    .to_string(),
            }),
        }
    }
}

impl FromValue for Charset {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        match vm.heap.try_get::<CharacterSet>(value) {
            Some(set) => set.mapping(),
            None => CharacterSet::from_value(vm, value)?.mapping(),
        }
    }
}

fn every_character(
    vm: &mut Vm,
    this: Value,
    args: Args,
    test: fn(Charset, char) -> bool,
) -> Result<Value> {
    let (charset, value) = (
        vm.heap.get::<CharacterSet>(this)?.mapping()?,
        args.get(vm, 0),
    );
    let passes = |character| test(charset, character);
    Ok(Value::from(match value.as_int() {
        Some(code) => char::from_u32(code as u32).is_some_and(passes),
        None => vm
            .string_like(value)
            .is_some_and(|text| text.chars().all(passes)),
    }))
}
