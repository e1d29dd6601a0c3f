//! What ByteArray, String and File share: `packBytes`, `unpackBytes` and digests.

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};

use md5::Md5;
use sha2::{Digest, Sha256};

use super::byte_array::{self, ByteArray, MAX_BYTES};
use super::list::check_length;
use super::text::new_string;
use crate::charset::Charset;
use crate::decimal::Decimal;
use crate::error::{Error, Result, Stop};
use crate::items::Items;
use crate::machine::Vm;
use crate::native::{ANY, Args, FromValue, Native, native};
use crate::pack::{self, Datum, PackError};
use crate::text::Text;
use crate::value::{Unpacked, Value};

pub const STRING_METHODS: &[Native] = &[
    native("packBytes", 1, ANY, string_pack_bytes),
    native("unpackBytes", 1, 1, string_unpack_bytes),
    native("mapToByteArray", 0, 1, string_map_to_byte_array),
    native("sha256", 0, 0, string_digest::<Sha256>),
    native("digestMD5", 0, 0, string_digest::<Md5>),
];

const MAX_NESTING: usize = 64;

impl From<PackError> for Stop {
    fn from(error: PackError) -> Stop {
        let at = |error: Error, position| error.saying(format!("{} {position}", error.message()));
        match error {
            PackError::Syntax(position) => at(Error::PackSyntax, position),
            PackError::WrongType(position) => at(Error::PackType, position),
            PackError::TooManyValues(position) => at(Error::PackCount, position),
            PackError::NotAnInteger => Error::NoIntegerConversion.into(),
            PackError::Overflow => Error::Overflow.into(),
            PackError::TooMuch => {
                Error::OutOfRange.saying("too much data to pack or unpack at once")
            }
            PackError::Read => Error::ReadFile.into(),
            PackError::Write => Error::WriteFile.into(),
        }
    }
}

/// A format and the values for it.
pub fn arguments(vm: &mut Vm, args: Args) -> Result<(Text, Vec<Datum>)> {
    let format = args.first(vm)?;
    let values = args.skip(1).to_vec(vm);
    Ok((format, to_data(vm, &values, 0, &mut 0)?))
}

/// `size` adds up the copies, since a list can hold one large value many times.
fn to_data(vm: &mut Vm, values: &[Value], depth: usize, size: &mut usize) -> Result<Vec<Datum>> {
    if depth > MAX_NESTING {
        return Err(Error::NestedTooDeep.into());
    }
    let datum = |&value: &Value| {
        let datum = match (value.unpack(), vm.list_like(value)?) {
            (_, Some(list)) => Datum::List(to_data(vm, &list, depth + 1, size)?),
            (Unpacked::Nil, _) => Datum::Nil,
            (Unpacked::True, _) => Datum::True,
            (Unpacked::Int(number), _) => Datum::Integer(number),
            _ => match (
                vm.heap.try_get::<Decimal>(value),
                vm.heap.try_get::<ByteArray>(value),
            ) {
                (Some(number), _) => Datum::Decimal(Decimal::clone(number)),
                (_, Some(array)) => Datum::Bytes(array.0.to_vec()),
                _ => Datum::Text(vm.text_of(value)?.to_string()),
            },
        };
        *size += match &datum {
            Datum::Text(text) => 16 + text.len(),
            Datum::Bytes(bytes) => 16 + bytes.len(),
            Datum::Decimal(number) => 16 + usize::from(number.precision()) / 2,
            _ => 16,
        };
        if *size > 2 * MAX_BYTES {
            return Err(PackError::TooMuch.into());
        }
        Ok(datum)
    };
    values.iter().map(datum).collect()
}

pub fn to_list(vm: &mut Vm, data: Vec<Datum>) -> Result<Value> {
    check_length(data.len())?;
    let value = |datum| {
        Ok(match datum {
            Datum::Nil => Value::NIL,
            Datum::True => Value::TRUE,
            Datum::Integer(number) => number.into(),
            Datum::Decimal(number) => vm.heap.add(number),
            Datum::Text(text) => new_string(vm, &text)?,
            Datum::Bytes(bytes) => vm.heap.add(ByteArray::from(&*bytes)),
            Datum::List(data) => to_list(vm, data)?,
        })
    };
    let values = data.into_iter().map(value).collect::<Result<Vec<_>>>()?;
    Ok(vm.heap.new_list(values))
}

pub fn to_bytes(vm: &mut Vm, args: Args) -> Result<Vec<u8>> {
    let (format, values) = arguments(vm, args)?;
    let mut bytes = Items::default();
    pack::pack(
        &format,
        &values,
        &mut ByteCursor {
            bytes: &mut bytes,
            position: 0,
            limit: MAX_BYTES,
        },
    )?;
    Ok(bytes.to_vec())
}

pub fn digest<Hash: Digest>(vm: &mut Vm, bytes: &[u8]) -> Value {
    vm.heap.new_text(&hex::encode_upper(Hash::digest(bytes)))
}

fn string_pack_bytes(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let text = Charset::LATIN_1.decode(&to_bytes(vm, args)?);
    new_string(vm, &text)
}

/// A character too large for a byte is an error only if the format reaches it.
fn string_unpack_bytes(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (text, format): (Text, Text) = (Text::from_value(vm, this)?, args.first(vm)?);
    let mut stream = Cursor::new(
        text.chars()
            .map(|character| character as u8)
            .collect::<Vec<_>>(),
    );
    let values = pack::unpack(&format, &mut stream)?;
    if text
        .chars()
        .take(stream.position() as usize)
        .any(|character| character > '\u{ff}')
    {
        return Err(Error::Overflow.into());
    }
    to_list(vm, values)
}

fn string_map_to_byte_array(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let text = Text::from_value(vm, this)?;
    byte_array::from_text(vm, &text, args.get(vm, 0))
}

fn string_digest<Hash: Digest>(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let text = Text::from_value(vm, this)?;
    Ok(digest::<Hash>(vm, text.as_bytes()))
}

/// A stream over an array's storage, which writing may lengthen up to `limit`.
pub struct ByteCursor<'a> {
    pub bytes: &'a mut Items<u8>,
    pub position: usize,
    pub limit: usize,
}

impl Read for ByteCursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let available = (self.position..).map_while(|index| self.bytes.get(index));
        let count = buffer
            .iter_mut()
            .zip(available)
            .map(|(slot, byte)| *slot = byte)
            .count();
        self.position += count;
        Ok(count)
    }
}

impl Write for ByteCursor<'_> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        let count = buffer.len().min(self.limit.saturating_sub(self.position));
        let (over, beyond) =
            buffer[..count].split_at(count.min(self.bytes.len().saturating_sub(self.position)));
        over.iter()
            .zip(self.position..)
            .for_each(|(&byte, index)| *self.bytes.at_mut(index) = byte);
        self.bytes.extend_from_slice(beyond);
        self.position += count;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for ByteCursor<'_> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        self.position = match target {
            SeekFrom::Start(position) => position as usize,
            SeekFrom::End(offset) => self.bytes.len().saturating_add_signed(offset as isize),
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset as isize),
        };
        Ok(self.position as u64)
    }
}
