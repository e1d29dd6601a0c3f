//! The `ByteArray` class.

use std::ops::Range;
use std::rc::Rc;

use clew_image::ObjectData;
use md5::Md5;
use sha2::{Digest, Sha256};

use super::packing::{self, ByteCursor};
use super::text::new_string;
use crate::charset::Charset;
use crate::error::{Error, Result};
use crate::heap::Heap;
use crate::items::Items;
use crate::machine::Vm;
use crate::native::{ANY, Args, FromValue, Native, native};
use crate::object::Kind;
use crate::pack::narrow;
use crate::program::{Dumper, Loader};
use crate::value::{ObjectId, Value};

pub const MAX_BYTES: usize = 1 << 28;

pub const METHODS: &[Native] = &[
    native("new", 1, 3, construct),
    native("operator []", 1, 1, index),
    native("operator []=", 2, 2, set_index),
    native("length", 0, 0, |vm, this, _| {
        Ok(Value::count(vm.heap.get::<ByteArray>(this)?.0.len()))
    }),
    native("subarray", 1, 2, subarray),
    native("copyFrom", 4, 4, copy_from),
    native("fillValue", 1, 3, fill_value),
    native("mapToString", 0, 3, map_to_string),
    native("readInt", 2, 2, read_integer),
    native("writeInt", 3, 3, write_integer),
    native("packBytes", 1, ANY, pack_bytes),
    native("unpackBytes", 2, 2, unpack_bytes),
    native("sha256", 0, 2, digest::<Sha256>),
    native("digestMD5", 0, 2, digest::<Md5>),
];

#[derive(Clone, PartialEq)]
pub struct ByteArray(pub Items<u8>);

impl From<&[u8]> for ByteArray {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }
}

impl ByteArray {
    /// As much of a range as lies in the array. Both numbers are optional, and `start` counts from 1.
    pub fn clip(&self, (start, length): (Option<i32>, Option<i32>)) -> Range<usize> {
        let start = start
            .map_or(0, |start| (start.max(1) - 1) as usize)
            .min(self.0.len());
        let length = length.map_or(usize::MAX, |length| length.max(0) as usize);
        start..start + length.min(self.0.len() - start)
    }

    /// The `size` bytes from `index`, all of which must exist.
    fn span(&self, index: i32, size: usize) -> Result<Range<usize>> {
        let range = self.clip((Some(index), Some(size as i32)));
        if index >= 1 && range.len() == size {
            Ok(range)
        } else {
            Err(Error::IndexOutOfRange.into())
        }
    }

    /// Stores as many of `bytes` as `range` has room for.
    pub fn store(&mut self, range: Range<usize>, bytes: impl IntoIterator<Item = u8>) {
        range
            .zip(bytes)
            .for_each(|(index, byte)| *self.0.at_mut(index) = byte);
    }
}

impl Kind for ByteArray {
    fn size(&self) -> usize {
        64 + self.0.len()
    }

    fn to_text(&self, _: &Heap) -> Option<String> {
        Some(self.0.iter().map(char::from).collect())
    }

    fn equals(&self, heap: &Heap, other: Value) -> bool {
        heap.try_get::<Self>(other)
            .is_some_and(|other| **other == *self)
    }

    fn hash_code(&self, _: &Heap) -> Option<u32> {
        Some(crc32fast::hash(&self.0.to_shared()))
    }

    fn from_record(record: &ObjectData, _: &mut Loader) -> Option<Result<Self>> {
        let ObjectData::ByteArray(bytes) = record else {
            return None;
        };
        Some(Ok(bytes.as_slice().into()))
    }

    fn to_record(&self, _: &mut Dumper) -> Result<Option<ObjectData>> {
        Ok(Some(ObjectData::ByteArray(self.0.to_vec())))
    }
}

struct Byte(u8);

impl FromValue for Byte {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        Ok(Self(
            vm.heap
                .to_int(value)?
                .try_into()
                .or(Err(Error::OutOfRange))?,
        ))
    }
}

/// The bytes picked by an optional start and length.
pub fn selection(vm: &mut Vm, array: Value, args: Args) -> Result<Vec<u8>> {
    let bounds = args.parse(vm)?;
    let array = vm.heap.get::<ByteArray>(array)?;
    Ok(array.0.copy_range(array.clip(bounds)))
}

/// Without a character set, each character is one byte.
pub fn from_text(vm: &mut Vm, text: &str, charset: Value) -> Result<Value> {
    let bytes = match Option::<Charset>::from_value(vm, charset)? {
        Some(charset) => charset.encode(text),
        None => narrow(text).ok_or(Error::Overflow)?,
    };
    if bytes.len() > MAX_BYTES {
        return Err(Error::StringTooLong.into());
    }
    Ok(vm.heap.add(ByteArray::from(&*bytes)))
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let source = args.get(vm, 0);
    let (mut bytes, length) = match (
        vm.string_like(source),
        vm.heap.as_decimal(source).is_some(),
        args.len(),
    ) {
        (Some(text), _, 1 | 2) => return from_text(vm, &text, args.get(vm, 1)),
        (_, true, 1) => (Vec::new(), args.first(vm)?),
        (Some(_), ..) | (_, true, _) => return Err(Error::ArgumentCount.into()),
        _ if vm.heap.try_get::<ByteArray>(source).is_none() => {
            return Err(Error::BadArgumentType.into());
        }
        _ => (
            selection(vm, source, args.skip(1))?,
            args.skip(2).first::<Option<i32>>(vm)?,
        ),
    };
    if let Some(length) = length {
        let length = usize::try_from(length)
            .ok()
            .filter(|&length| length <= MAX_BYTES);
        bytes.resize(length.ok_or(Error::BadArgumentValue)?, 0);
    }
    Ok(vm.heap.add(ByteArray::from(&*bytes)))
}

fn index(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let index = args.first(vm)?;
    let array = vm.heap.get::<ByteArray>(this)?;
    Ok(array
        .0
        .get(array.span(index, 1)?.start)
        .map(i32::from)
        .into())
}

fn set_index(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (index, Byte(byte)) = args.parse(vm)?;
    let array = vm.heap.get_mut::<ByteArray>(this)?;
    array.store(array.span(index, 1)?, [byte]);
    Ok(this)
}

fn subarray(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let bytes = selection(vm, this, args)?;
    Ok(vm.heap.add(ByteArray::from(&*bytes)))
}

fn copy_from(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (source, from, to, length): (ObjectId, i32, i32, i32) = args.parse(vm)?;
    let source = vm.heap.get::<ByteArray>(source.into())?;
    let bytes = source.0.copy_range(source.clip((Some(from), Some(length))));
    let array = vm.heap.get_mut::<ByteArray>(this)?;
    array.store(
        array.clip((Some(to), Some(length))),
        bytes.into_iter().chain(std::iter::repeat(0)),
    );
    Ok(this)
}

fn fill_value(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (Byte(byte), start, length) = args.parse(vm)?;
    let array = vm.heap.get_mut::<ByteArray>(this)?;
    array.store(array.clip((start, length)), std::iter::repeat(byte));
    Ok(this)
}

fn map_to_string(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let charset = args
        .first::<Option<Charset>>(vm)?
        .unwrap_or(Charset::LATIN_1);
    let text = charset.decode(&selection(vm, this, args.skip(1))?);
    new_string(vm, &text)
}

/// The `Fmt…` flags.
struct IntegerFormat {
    size: usize,
    big_endian: bool,
    signed: bool,
}

impl FromValue for IntegerFormat {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        let flags = vm.heap.to_int(value)?;
        Ok(Self {
            size: 1 << (flags & 0xF).min(2),
            big_endian: flags & 0xF0 != 0,
            signed: flags & 0xF00 == 0,
        })
    }
}

fn read_integer(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (index, format): (i32, IntegerFormat) = args.parse(vm)?;
    let array = vm.heap.get::<ByteArray>(this)?;
    let mut bytes = array.0.copy_range(array.span(index, format.size)?);
    if !format.big_endian {
        bytes.reverse();
    }
    let sign = if format.signed && bytes[0] >= 0x80 {
        -1
    } else {
        0
    };
    Ok(Value::int(
        bytes
            .into_iter()
            .fold(sign, |number, byte| number << 8 | i32::from(byte)),
    ))
}

fn write_integer(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (index, format, number): (i32, IntegerFormat, i32) = args.parse(vm)?;
    let bytes = &mut number.to_le_bytes()[..format.size];
    if format.big_endian {
        bytes.reverse();
    }
    let array = vm.heap.get_mut::<ByteArray>(this)?;
    array.store(array.span(index, format.size)?, bytes.iter().copied());
    Ok(Value::NIL)
}

/// Called on the class, this makes a new array.
fn pack_bytes(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    if vm.heap.try_get::<ByteArray>(this).is_none() {
        let bytes = packing::to_bytes(vm, args)?;
        return Ok(vm.heap.add(ByteArray::from(&*bytes)));
    }
    let (start, (format, values)) = (args.first(vm)?, packing::arguments(vm, args.skip(1))?);
    let array = vm.heap.get_mut::<ByteArray>(this)?;
    let (position, limit) = (array.clip((start, None)).start, array.0.len());
    let moved = crate::pack::pack(
        &format,
        &values,
        &mut ByteCursor {
            bytes: &mut array.0,
            position,
            limit,
        },
    )?;
    Ok(Value::int(moved as i32))
}

fn unpack_bytes(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (start, format): (_, crate::text::Text) = args.parse(vm)?;
    let array = Rc::<ByteArray>::from_value(vm, this)?;
    let mut cursor = ByteCursor {
        bytes: &mut array.0.clone(),
        position: array.clip((start, None)).start,
        limit: 0,
    };
    let values = crate::pack::unpack(&format, &mut cursor)?;
    packing::to_list(vm, values)
}

fn digest<Hash: Digest>(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let bytes = selection(vm, this, args)?;
    Ok(packing::digest::<Hash>(vm, &bytes))
}
