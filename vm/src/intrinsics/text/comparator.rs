//! `StringComparator`.

use clew_image::ObjectData;

use super::character;
use crate::error::{Error, Result};
use crate::lexicon::{Comparator, Equivalence};
use crate::machine::Vm;
use crate::native::{Args, Native, native};
use crate::object::Kind;
use crate::program::{Dumper, Loader};
use crate::text::Text;
use crate::value::Value;

pub const METHODS: &[Native] = &[
    native("new", 3, 3, new),
    native("calcHash", 1, 1, calc_hash),
    native("matchValues", 2, 2, match_values),
];

impl Kind for Comparator {
    fn from_record(record: &ObjectData, _: &mut Loader) -> Option<Result<Comparator>> {
        let ObjectData::StringComparator(record) = record else {
            return None;
        };
        let equivalences = record.equivalences.iter().map(|stored| Equivalence {
            character: character(stored.dictionary_character.into()),
            input: String::from_utf16_lossy(&stored.input_characters),
            upper_case_flags: stored.upper_case_flags,
            lower_case_flags: stored.lower_case_flags,
        });
        Some(Ok(Comparator::new(
            record.truncation_length.into(),
            record.case_sensitive,
            equivalences.collect(),
        )))
    }

    fn to_record(&self, _: &mut Dumper) -> Result<Option<ObjectData>> {
        let equivalences = self.equivalences().iter().map(|equivalence| {
            let beyond = |_| Error::BadArgumentValue.saying("a story file cannot hold a StringComparator mapping for a character beyond U+FFFF");
            Ok(clew_image::Equivalence {
                dictionary_character: u16::try_from(equivalence.character).map_err(beyond)?,
                input_characters: equivalence.input.encode_utf16().collect(),
                upper_case_flags: equivalence.upper_case_flags,
                lower_case_flags: equivalence.lower_case_flags,
            })
        });
        Ok(Some(ObjectData::StringComparator(
            clew_image::StringComparator {
                truncation_length: self.truncation.try_into().unwrap_or(0),
                case_sensitive: self.case_sensitive,
                equivalences: equivalences.collect::<Result<_>>()?,
            },
        )))
    }
}

fn new(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (truncation, case_sensitive, mappings): (Option<i32>, bool, Option<Value>) =
        args.parse(vm)?;
    let mut equivalences = Vec::new();
    if let Some(mappings) = mappings {
        for &mapping in vm
            .list_like(mappings)?
            .ok_or(Error::BadArgumentType)?
            .iter()
        {
            equivalences.push(equivalence(vm, mapping)?);
        }
    }
    let truncation = usize::try_from(truncation.unwrap_or(0)).unwrap_or(0);
    Ok(vm
        .heap
        .add(Comparator::new(truncation, case_sensitive, equivalences)))
}

fn equivalence(vm: &mut Vm, mapping: Value) -> Result<Equivalence> {
    let [reference, input, upper, lower, ..] =
        *vm.list_like(mapping)?.ok_or(Error::BadArgumentType)?
    else {
        return Err(Error::IndexOutOfRange.into());
    };
    let (reference, input) = (word(vm, reference)?, word(vm, input)?);
    Ok(Equivalence {
        character: reference
            .chars()
            .next()
            .filter(|_| !input.is_empty())
            .ok_or(Error::BadArgumentValue)?,
        input: input.to_string(),
        upper_case_flags: vm.heap.to_int(upper)?.cast_unsigned(),
        lower_case_flags: vm.heap.to_int(lower)?.cast_unsigned(),
    })
}

fn word(vm: &Vm, value: Value) -> Result<&Text> {
    Ok(vm.heap.as_text(value).ok_or(Error::BadArgumentType)?)
}

fn calc_hash(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    Ok(vm
        .heap
        .get::<Comparator>(this)?
        .filing(word(vm, args.get(vm, 0))?)
        .hash
        .cast_signed()
        .into())
}

fn match_values(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (input, known) = (word(vm, args.get(vm, 0))?, word(vm, args.get(vm, 1))?);
    Ok(vm
        .heap
        .get::<Comparator>(this)?
        .match_flags(input, known)
        .cast_signed()
        .into())
}
