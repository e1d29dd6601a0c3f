use std::borrow::Cow;

use super::*;
use crate::bytes::{Writer, masked};
use crate::grammar::write_alternative;

impl ObjectData {
    pub(crate) fn write<'w>(&self, out: &'w mut Writer) -> &'w mut Writer {
        match self {
            Self::TadsObject(object) | Self::IntrinsicClassModifier(object) => {
                tads_object(out, object)
            }
            Self::IntrinsicClass {
                metaclass,
                modifier,
                state,
            } => out.sized(2, "the size of a class", |out| {
                out.u16(*metaclass).u32(*modifier).values(state.as_slice())
            }),
            Self::String(text) => out.counted(2, text, "the length of a string"),
            Self::List(elements) => out
                .size(2, elements.len(), "the length of a list")
                .values(elements),
            Self::Vector(Vector { capacity, elements })
            | Self::AnonymousFunction(Vector { capacity, elements }) => {
                out.size(
                    2,
                    elements.len().max((*capacity).into()),
                    "the length of a vector",
                );
                out.size(2, elements.len(), "the length of a vector")
                    .values(elements)
            }
            Self::LookupTable(table) | Self::WeakRefLookupTable(table) => lookup_table(out, table),
            Self::Dictionary { comparator, words } => out.u32(*comparator).list(
                2,
                words,
                "the number of words in a dictionary",
                dictionary_word,
            ),
            Self::GrammarProduction(rules) => out.list(
                2,
                rules,
                "the number of rules in a production",
                write_alternative,
            ),
            Self::BigNumber(number) => big_number(out, number),
            Self::ByteArray(bytes) => out.counted(4, bytes, "the length of a byte array"),
            Self::CharacterSet(name) => {
                out.counted(2, name, "the length of a character set's name")
            }
            Self::RegexPattern(source) => out.value(*source),
            Self::StringComparator(comparator) => string_comparator(out, comparator),
            Self::StringBuffer {
                capacity,
                growth,
                characters,
            } => {
                out.u32(*capacity).u32(*growth);
                out.list(
                    4,
                    characters,
                    "the length of a string buffer",
                    |out, character| out.u16(*character),
                )
            }
            Self::IndexedIterator {
                collection,
                current,
                first,
                last,
            } => out
                .value(*collection)
                .u32(*current)
                .u32(*first)
                .u32(*last)
                .u32(0),
            Self::LookupTableIterator { table, slot } => out.value(*table).u16(*slot).u16(0),
            Self::Date { days, milliseconds } => out.i32(*days).u32(*milliseconds),
            Self::TimeZone {
                standard_offset,
                daylight_addition,
                name,
                abbreviation,
            } => {
                out.i32(*standard_offset).i32(*daylight_addition);
                out.counted(1, name, "the length of a time zone's name");
                out.counted(1, abbreviation, "the length of a time zone's abbreviation")
            }
            Self::FileName {
                special_id: 0,
                path,
            } => out.i32(0).counted(2, path, "the length of a path"),
            Self::FileName { special_id, .. } => out.i32(*special_id),
            Self::File {
                character_set,
                mode,
                access,
                flags,
            } => out.u32(*character_set).u8(*mode).u8(*access).u32(*flags),
            Self::DynamicFunction(function) => dynamic_function(out, function),
            Self::StackFrameDescriptor {
                frame,
                debug_frame,
                return_offset,
            } => out.u32(*frame).u16(*debug_frame).u16(*return_offset),
            Self::StackFrame(frame) => stack_frame(out, frame),
            Self::Other { bytes, .. } => out.raw(bytes),
        }
    }
}

fn tads_object<'w>(out: &'w mut Writer, object: &TadsObject) -> &'w mut Writer {
    let mut properties = Cow::from(&object.properties);
    if !properties.is_sorted_by_key(|(id, _)| id) {
        properties.to_mut().sort_by_key(|(id, _)| *id);
    }
    out.size(2, object.superclasses.len(), "the number of superclasses");
    out.size(2, properties.len(), "the number of properties")
        .u16(object.is_class.into());
    out.each(&object.superclasses, |out, id| out.u32(*id));
    out.each(&properties, |out, (id, value)| out.u16(*id).value(*value))
}

fn lookup_table<'w>(out: &'w mut Writer, table: &LookupTable) -> &'w mut Writer {
    out.size(
        2,
        table.buckets.len(),
        "the number of buckets in a lookup table",
    );
    out.size(2, table.slots.len(), "the size of a lookup table")
        .u16(table.first_free);
    out.each(&table.buckets, |out, slot| out.u16(*slot));
    out.each(&table.slots, |out, slot| {
        out.value(slot.key).value(slot.value).u16(slot.next)
    });
    out.value(table.default)
}

fn dictionary_word<'w>(out: &'w mut Writer, entry: &DictionaryWord) -> &'w mut Writer {
    out.counted(
        1,
        masked(entry.word.as_bytes(), DICTIONARY_MASK),
        "the length of a dictionary word",
    );
    out.list(
        2,
        &entry.associations,
        "the number of objects with one word",
        |out, (object, property)| out.u32(*object).u16(*property),
    )
}

fn big_number<'w>(out: &'w mut Writer, number: &BigNumber) -> &'w mut Writer {
    out.size(2, number.digits.len(), "the precision of a BigNumber")
        .i16(number.exponent)
        .u8(number.flags);
    for pair in number.digits.chunks(2) {
        out.u8(pair[0] << 4 | pair.get(1).unwrap_or(&0));
    }
    out
}

fn string_comparator<'w>(out: &'w mut Writer, comparator: &StringComparator) -> &'w mut Writer {
    const WHAT: &str = "the number of equivalent characters";
    let entries = &comparator.equivalences;
    out.u16(comparator.truncation_length)
        .u16(comparator.case_sensitive.into());
    out.size(2, entries.len(), WHAT);
    out.size(
        2,
        entries
            .iter()
            .map(|entry| entry.input_characters.len())
            .sum(),
        WHAT,
    );
    out.each(entries, |out, entry| {
        out.u16(entry.dictionary_character)
            .size(1, entry.input_characters.len(), WHAT);
        out.u32(entry.upper_case_flags).u32(entry.lower_case_flags);
        out.each(&entry.input_characters, |out, character| {
            out.u16(*character)
        })
    })
}

fn dynamic_function<'w>(out: &'w mut Writer, function: &DynamicFunction) -> &'w mut Writer {
    out.size(2, function.code.len(), "the size of a DynamicFunc");
    out.size(
        2,
        function.object_offsets.len(),
        "the number of objects in a DynamicFunc",
    );
    out.value(function.method_context)
        .value(function.source)
        .raw(&function.code);
    out.each(&function.object_offsets, |out, offset| out.u16(*offset))
}

fn stack_frame<'w>(out: &'w mut Writer, frame: &StackFrame) -> &'w mut Writer {
    out.size(2, frame.locals.len(), "the number of locals");
    out.size(2, frame.parameters.len(), "the number of parameters");
    out.value(frame.function).value(frame.self_value);
    out.u32(frame.defining_object)
        .u32(frame.target_object)
        .u16(frame.target_property);
    out.value(frame.invokee)
        .values(&frame.locals)
        .values(&frame.parameters)
}
