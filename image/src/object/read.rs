use super::*;
use crate::bytes::{Reader, masked, text};
use crate::error::Result;
use crate::grammar::read_alternative;

impl ObjectData {
    pub(crate) fn read(metaclass: &str, record: &[u8]) -> Result<Self> {
        let reader = &mut Reader::new(record);
        let other = || Self::Other {
            metaclass: metaclass.into(),
            bytes: record.to_vec(),
        };
        Ok(match metaclass {
            "tads-object" => Self::TadsObject(tads_object(reader)?),
            "int-class-mod" => Self::IntrinsicClassModifier(tads_object(reader)?),
            "intrinsic-class" => {
                let _record_size = reader.u16()?;
                Self::IntrinsicClass {
                    metaclass: reader.u16()?,
                    modifier: reader.u32()?,
                    state: reader.value().ok(),
                }
            }
            "string" => Self::String(reader.text16()?),
            "list" => Self::List(reader.list16(Reader::value)?),
            "vector" => Self::Vector(vector(reader)?),
            "anon-func-ptr" => Self::AnonymousFunction(vector(reader)?),
            "lookuptable" => Self::LookupTable(lookup_table(reader)?),
            "weakreflookuptable" => Self::WeakRefLookupTable(lookup_table(reader)?),
            "dictionary2" => Self::Dictionary {
                comparator: reader.u32()?,
                words: reader.list16(dictionary_word)?,
            },
            "grammar-production" => Self::GrammarProduction(reader.list16(read_alternative)?),
            "bignumber" => Self::BigNumber(big_number(reader)?),
            "bytearray" => Self::ByteArray(reader.bytes32()?.to_vec()),
            "character-set" => Self::CharacterSet(reader.text16()?),
            "regex-pattern" => Self::RegexPattern(reader.value()?),
            "string-comparator" => Self::StringComparator(string_comparator(reader)?),
            "stringbuffer" => Self::StringBuffer {
                capacity: reader.u32()?,
                growth: reader.u32()?,
                characters: reader.list32(Reader::u16)?,
            },
            "indexed-iterator" => Self::IndexedIterator {
                collection: reader.value()?,
                current: reader.u32()?,
                first: reader.u32()?,
                last: reader.u32()?,
            },
            "lookuptable-iterator" => Self::LookupTableIterator {
                table: reader.value()?,
                slot: reader.u16()?,
            },
            "date" => Self::Date {
                days: reader.i32()?,
                milliseconds: reader.u32()?,
            },
            "timezone" => Self::TimeZone {
                standard_offset: reader.i32()?,
                daylight_addition: reader.i32()?,
                name: reader.text8()?,
                abbreviation: reader.text8()?,
            },
            "filename" => {
                let special_id = reader.i32()?;
                let path = if special_id == 0 {
                    reader.text16()?
                } else {
                    String::new()
                };
                Self::FileName { special_id, path }
            }
            "file" => Self::File {
                character_set: reader.u32()?,
                mode: reader.u8()?,
                access: reader.u8()?,
                flags: reader.u32()?,
            },
            // The reference compiler garbles these records; a story that never calls one still plays.
            "dynamic-func" => match dynamic_function(reader) {
                Ok(function) if reader.rest().is_empty() => Self::DynamicFunction(function),
                _ => other(),
            },
            "stack-frame-desc" => Self::StackFrameDescriptor {
                frame: reader.u32()?,
                debug_frame: reader.u16()?,
                return_offset: reader.u16()?,
            },
            "stack-frame-ref" => Self::StackFrame(Box::new(stack_frame(reader)?)),
            _ => other(),
        })
    }
}

fn tads_object(reader: &mut Reader) -> Result<TadsObject> {
    let (superclasses, properties, flags) = (reader.u16()?, reader.u16()?, reader.u16()?);
    let (superclasses, records) = (reader.table(superclasses)?, reader.table::<7>(properties)?);
    let mut properties = Vec::with_capacity(records.len());
    for &[low, high, value @ ..] in records {
        properties.push((
            u16::from_le_bytes([low, high]),
            DataHolder::from_bytes(value)?,
        ));
    }
    Ok(TadsObject {
        is_class: flags & 1 != 0,
        superclasses: superclasses
            .iter()
            .copied()
            .map(u32::from_le_bytes)
            .collect(),
        properties,
    })
}

fn vector(reader: &mut Reader) -> Result<Vector> {
    Ok(Vector {
        capacity: reader.u16()?,
        elements: reader.list16(Reader::value)?,
    })
}

fn lookup_table(reader: &mut Reader) -> Result<LookupTable> {
    let (buckets, slots, first_free) = (reader.u16()?, reader.u16()?, reader.u16()?);
    Ok(LookupTable {
        first_free,
        buckets: Vec::from_iter(
            reader
                .table(buckets)?
                .iter()
                .copied()
                .map(u16::from_le_bytes),
        ),
        slots: reader.repeat(slots.into(), lookup_slot)?,
        // Absent before TADS 3.1.
        default: reader.value().unwrap_or_default(),
    })
}

#[inline(always)]
fn lookup_slot(reader: &mut Reader) -> Result<LookupSlot> {
    let (key, value, next) = (reader.value()?, reader.array()?, reader.u16()?);
    // A free slot's value may be any bytes.
    let value = if key == DataHolder::Empty {
        key
    } else {
        DataHolder::from_bytes(value)?
    };
    Ok(LookupSlot { key, value, next })
}

fn dictionary_word(reader: &mut Reader) -> Result<DictionaryWord> {
    Ok(DictionaryWord {
        word: text(&masked(reader.bytes8()?, DICTIONARY_MASK)),
        associations: reader.list16(|reader| Ok((reader.u32()?, reader.u16()?)))?,
    })
}

fn big_number(reader: &mut Reader) -> Result<BigNumber> {
    let (precision, exponent, flags) = (usize::from(reader.u16()?), reader.i16()?, reader.u8()?);
    let pairs = reader.take(precision.div_ceil(2))?.iter();
    let digits = pairs
        .flat_map(|pair| [pair >> 4, pair & 15])
        .take(precision);
    // The upper flag bits may be any bits.
    Ok(BigNumber {
        digits: digits.map(|digit| digit.min(9)).collect(),
        exponent,
        flags: flags & 15,
    })
}

fn string_comparator(reader: &mut Reader) -> Result<StringComparator> {
    let (truncation_length, flags) = (reader.u16()?, reader.u16()?);
    let (count, _total_input_characters) = (reader.u16()?, reader.u16()?);
    let equivalences = reader.repeat(count.into(), |reader| {
        let (dictionary_character, length) = (reader.u16()?, reader.u8()?);
        Ok(Equivalence {
            dictionary_character,
            upper_case_flags: reader.u32()?,
            lower_case_flags: reader.u32()?,
            input_characters: reader.repeat(length.into(), Reader::u16)?,
        })
    })?;
    Ok(StringComparator {
        truncation_length,
        case_sensitive: flags & 1 != 0,
        equivalences,
    })
}

fn dynamic_function(reader: &mut Reader) -> Result<DynamicFunction> {
    let (code_length, references) = (reader.u16()?, reader.u16()?);
    Ok(DynamicFunction {
        method_context: reader.value()?,
        source: reader.value()?,
        code: reader.take(code_length.into())?.to_vec(),
        object_offsets: reader.repeat(references.into(), Reader::u16)?,
    })
}

fn stack_frame(reader: &mut Reader) -> Result<StackFrame> {
    let (locals, parameters) = (usize::from(reader.u16()?), usize::from(reader.u16()?));
    Ok(StackFrame {
        function: reader.value()?,
        self_value: reader.value()?,
        defining_object: reader.u32()?,
        target_object: reader.u32()?,
        target_property: reader.u16()?,
        // The reference interpreter expects this field, but its compiler leaves it out.
        invokee: if reader.rest().len() > (locals + parameters) * DataHolder::SIZE {
            reader.value()?
        } else {
            DataHolder::Nil
        },
        locals: reader.repeat(locals, Reader::value)?,
        parameters: reader.repeat(parameters, Reader::value)?,
    })
}
