//! `StringBuffer`.

use std::cmp::Ordering;
use std::ops::Range;

use clew_image::ObjectData;
use smallvec::SmallVec;

use super::position::{checked_position, clamped_position, clamped_range};
use super::{character, check_size, fragment, int, new_string, optional_int};
use crate::error::{Error, Result};
use crate::heap::Heap;
use crate::intrinsics::list::write_fragment;
use crate::items::Items;
use crate::machine::Vm;
use crate::native::{Args, Native, native};
use crate::object::Kind;
use crate::program::{Dumper, Loader};
use crate::value::Value;

pub const METHODS: &[Native] = &[
    native("new", 0, 2, new),
    native("length", 0, 0, |vm, this, _| {
        Ok(Value::count(length(vm, this)?))
    }),
    native("charAt", 1, 1, |vm, this, args| {
        Ok(Value::int(
            character_at(vm, this, args.get(vm, 0))?.1 as i32,
        ))
    }),
    native("append", 1, 1, |vm, this, args| {
        edit(vm, this, i32::MAX, Some(0), args.get(vm, 0))
    }),
    native("insert", 2, 2, insert),
    native("copyChars", 2, 2, copy_chars),
    native("deleteChars", 1, 2, delete_chars),
    native("splice", 3, 3, splice),
    native("substr", 1, 2, substr),
    native("operator []", 1, 1, index),
    native("operator []=", 2, 2, set_index),
];

/// What an image says of a buffer's growth. Only other interpreters use it.
const GROWTH: u32 = 256;

#[derive(Clone, Default, PartialEq)]
pub struct Buffer(Items<char>);

impl From<String> for Buffer {
    fn from(text: String) -> Buffer {
        Buffer(text.chars().collect())
    }
}

impl Buffer {
    pub fn text(&self) -> String {
        let mut text = String::with_capacity(self.0.len());
        self.0.slices().for_each(|slice| text.extend(slice));
        text
    }
}

impl Kind for Buffer {
    fn size(&self) -> usize {
        64 + self.0.len() * size_of::<char>()
    }

    fn to_text(&self, _: &Heap) -> Option<String> {
        Some(self.text())
    }

    fn equals(&self, heap: &Heap, other: Value) -> bool {
        self.compare(heap, other) == Some(Ordering::Equal)
    }

    fn compare(&self, heap: &Heap, other: Value) -> Option<Ordering> {
        Some(match heap.as_text(other) {
            Some(text) => self.0.iter().cmp(text.chars()),
            None => self.0.iter().cmp(heap.try_get::<Buffer>(other)?.0.iter()),
        })
    }

    fn hash_code(&self, _: &Heap) -> Option<u32> {
        Some(Heap::hash_text(&self.text()))
    }

    fn from_record(record: &ObjectData, _: &mut Loader) -> Option<Result<Buffer>> {
        let ObjectData::StringBuffer { characters, .. } = record else {
            return None;
        };
        Some(Ok(String::from_utf16_lossy(characters).into()))
    }

    fn to_record(&self, _: &mut Dumper) -> Result<Option<ObjectData>> {
        let characters: Vec<u16> = self.text().encode_utf16().collect();
        Ok(Some(ObjectData::StringBuffer {
            capacity: characters.len() as u32 + GROWTH,
            growth: GROWTH,
            characters,
        }))
    }
}

/// The arguments are hints about size, which chunked storage has no use for.
fn new(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    optional_int(vm, args, 0)?;
    optional_int(vm, args, 1)?;
    Ok(vm.heap.add(Buffer::default()))
}

fn length(vm: &Vm, this: Value) -> Result<usize> {
    Ok(vm.heap.get::<Buffer>(this)?.0.len())
}

/// Also gives the character's position.
fn character_at(vm: &Vm, this: Value, index: Value) -> Result<(usize, char)> {
    let characters = &vm.heap.get::<Buffer>(this)?.0;
    let position = checked_position(
        index.as_int().ok_or(Error::NumberRequired)?,
        characters.len(),
    );
    Ok(position
        .and_then(|position| Some((position, characters.get(position)?)))
        .ok_or(Error::IndexOutOfRange)?)
}

fn index(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (_, found) = character_at(vm, this, args.get(vm, 0))?;
    Ok(vm.heap.new_text(found.encode_utf8(&mut [0; 4])))
}

fn set_index(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (position, _) = character_at(vm, this, args.get(vm, 0))?;
    let value = args.get(vm, 1);
    let replacement = match value.as_int() {
        Some(code) => character(
            u16::try_from(code)
                .map_err(|_| Error::BadArgumentValue)?
                .into(),
        ),
        None => vm
            .string_like(value)
            .ok_or(Error::BadArgumentType)?
            .chars()
            .next()
            .unwrap_or_default(),
    };
    *vm.heap.get_mut::<Buffer>(this)?.0.at_mut(position) = replacement;
    Ok(this)
}

fn insert(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    edit(vm, this, int(vm, args, 0)?, Some(0), args.get(vm, 1))
}

fn delete_chars(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (index, count) = (int(vm, args, 0)?, optional_int(vm, args, 1)?);
    edit(vm, this, index, count, Value::NIL)
}

fn splice(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (index, count) = (int(vm, args, 0)?, int(vm, args, 1)?);
    edit(vm, this, index, Some(count), args.get(vm, 2))
}

fn copy_chars(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (index, value) = (int(vm, args, 0)?, args.get(vm, 1));
    let (text, length) = (fragment(vm, value)?, length(vm, this)?);
    let start = clamped_position(index, length);
    replace(
        vm,
        this,
        start..length.min(start + text.char_count()),
        &text,
    )
}

#[inline]
fn edit(vm: &mut Vm, this: Value, index: i32, count: Option<i32>, value: Value) -> Result<Value> {
    let mut text = std::mem::take(&mut vm.buffer);
    text.clear();
    write_fragment(vm, value, &mut text)?;
    let result = replace(
        vm,
        this,
        clamped_range(index, count, length(vm, this)?),
        &text,
    );
    vm.buffer = text;
    result
}

fn replace(vm: &mut Vm, this: Value, range: Range<usize>, text: &str) -> Result<Value> {
    let replacement: SmallVec<char, 64> = text.chars().collect();
    vm.heap.charge(size_of_val(&replacement[..]));
    let characters = &mut vm.heap.get_mut::<Buffer>(this)?.0;
    check_size(characters.len() + replacement.len())?;
    if range.start == characters.len() {
        characters.extend_from_slice(&replacement);
    } else if range.len() == replacement.len() {
        range
            .zip(replacement)
            .for_each(|(position, new)| *characters.at_mut(position) = new);
    } else {
        characters.splice(range, &replacement);
    }
    Ok(this)
}

fn substr(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let range = clamped_range(
        int(vm, args, 0)?,
        optional_int(vm, args, 1)?,
        length(vm, this)?,
    );
    let text: String = vm
        .heap
        .get::<Buffer>(this)?
        .0
        .copy_range(range)
        .into_iter()
        .collect();
    new_string(vm, &text)
}
