//! Reading and writing an open File in text, data and raw mode.

use std::io::{BufReader, BufWriter, Read, Seek, SeekFrom, Write};

use clew_image::BigNumber;
use sha2::Digest;

use super::stream::Stream;
use super::{File, FileException, Mode};
use crate::charset::Charset;
use crate::decimal::Decimal;
use crate::error::{Error, Result};
use crate::heap::MAX_TEXT_BYTES;
use crate::host::Access;
use crate::intrinsics::byte_array::{self, ByteArray, MAX_BYTES};
use crate::intrinsics::packing;
use crate::intrinsics::text::new_string;
use crate::machine::Vm;
use crate::native::{Args, FromValue};
use crate::pack;
use crate::text::Text;
use crate::value::{Unpacked, Value};

/// The byte before each value in a data file.
mod tag {
    pub const INTEGER: u8 = 0x01;
    pub const STRING: u8 = 0x03;
    pub const TRUE: u8 = 0x08;
    pub const ENUM: u8 = 0x20;
    pub const BIG_NUMBER: u8 = 0x21;
    pub const BYTE_ARRAY: u8 = 0x22;
}

/// The stream of a file in `mode`, unless it was opened for `wrong_access` alone.
fn checked(vm: &mut Vm, this: Value, mode: Mode, wrong_access: Access) -> Result<Stream<'_>> {
    let file = File::open(vm, this)?;
    if file.mode != mode || file.access == wrong_access {
        return Err(FileException::Mode.into());
    }
    Stream::new(vm, this)
}

fn reader(vm: &mut Vm, this: Value, mode: Mode) -> Result<Stream<'_>> {
    checked(vm, this, mode, Access::Write)
}

fn writer(vm: &mut Vm, this: Value, mode: Mode) -> Result<Stream<'_>> {
    vm.forbid_in_trial("writing a file")?;
    checked(vm, this, mode, Access::Read)
}

pub fn get_position(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let position = Stream::new(vm, this)?.get_write_offset()?;
    Ok(vm.heap.new_number(position as i64))
}

pub fn set_position(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let position = args.first::<Decimal>(vm)?.to_i64().ok_or(Error::Overflow)?;
    let mut stream = Stream::new(vm, this)?;
    if let Ok(position) = position.try_into() {
        stream.seek(SeekFrom::Start(position))?;
    }
    Ok(Value::NIL)
}

pub fn set_position_to_end(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    Stream::new(vm, this)?.seek(SeekFrom::End(0))?;
    Ok(Value::NIL)
}

pub fn get_size(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let mut stream = Stream::new(vm, this)?;
    let (offset, size) = (stream.get_write_offset()?, stream.seek(SeekFrom::End(0))?);
    stream.seek(SeekFrom::Start(offset))?;
    drop(stream);
    Ok(vm.heap.new_number(size as i64))
}

pub fn read_file(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let file = File::open(vm, this)?;
    if file.mode != Mode::Text {
        return read_datum(reader(vm, this, Mode::Data)?);
    }
    let charset = Charset::from_value(vm, file.charset)?;
    let line = read_line(reader(vm, this, Mode::Text)?, charset)?;
    line.map_or(Ok(Value::NIL), |line| new_string(vm, &line))
}

/// Passes over a byte order mark. Format 1 saves hold the answer to each seek and read for a
/// replay, so their order and sizes must stay as they are.
fn read_line(mut stream: Stream, charset: Charset) -> Result<Option<String>> {
    let (endings, step) = (charset.line_endings(), charset.unit_size());
    let start = stream.stream_position()?;
    let mut bytes = Vec::new();
    let mut length = 0;
    let mut exhausted = false;
    let ending_size = loop {
        // The longest ending takes four bytes.
        if length + 4 > bytes.len() && !exhausted {
            let wanted = bytes.len().max(128);
            let more = stream.read_up_to(wanted)?;
            exhausted = more.len() < wanted;
            if bytes.is_empty() {
                bytes = more;
            } else {
                bytes.extend(more);
            }
        }
        if step == 1
            && let Some(ahead) = bytes.get(length..bytes.len().saturating_sub(4))
        {
            length += memchr::memchr3(b'\n', b'\r', 0xE2, ahead).unwrap_or(ahead.len());
        }
        let first = bytes.get(length);
        match endings
            .iter()
            .find(|ending| ending.first() == first && bytes[length..].starts_with(ending))
        {
            Some(ending) => break ending.len(),
            None if length == bytes.len() => break 0,
            None if length > MAX_TEXT_BYTES => return Err(Error::StringTooLong.into()),
            None => length = bytes.len().min(length + step),
        }
    };
    stream.seek(SeekFrom::Start(start + (length + ending_size) as u64))?;
    let mut line = charset.decode(&bytes[..length]);
    if start == 0 && line.starts_with('\u{feff}') {
        line.remove(0);
    }
    line.extend((ending_size > 0).then_some('\n'));
    Ok((!line.is_empty()).then_some(line))
}

fn read_datum(mut stream: Stream) -> Result<Value> {
    fn array<const N: usize>(stream: &mut Stream) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        stream.read_exact(&mut bytes)?;
        Ok(bytes)
    }
    fn exactly(stream: &mut Stream, size: usize) -> Result<Vec<u8>> {
        let bytes = stream.read_up_to(size.min(MAX_BYTES))?;
        if bytes.len() == size {
            Ok(bytes)
        } else {
            Err(FileException::InputOutput.into())
        }
    }
    let stream = &mut stream;
    Ok(match stream.read_up_to(1)?.first().copied() {
        None => Value::NIL,
        Some(tag::TRUE) => Value::TRUE,
        Some(tag::INTEGER) => i32::from_le_bytes(array(stream)?).into(),
        Some(tag::ENUM) => Unpacked::Enum(u32::from_le_bytes(array(stream)?)).into(),
        Some(tag::STRING) => {
            let size = u16::from_le_bytes(array(stream)?).saturating_sub(2);
            let text = Charset::Utf8.decode(&exactly(stream, size.into())?);
            stream.vm.heap.new_text(&text)
        }
        Some(tag::BYTE_ARRAY) => {
            let size = u32::from_le_bytes(array(stream)?);
            let bytes = exactly(stream, size as usize)?;
            stream.vm.heap.add(ByteArray::from(&*bytes))
        }
        Some(tag::BIG_NUMBER) => {
            let precision = usize::from(u16::from_le_bytes(array(stream)?));
            // The precision is stored twice.
            let [_, _, low, high, flags] = array(stream)?;
            let packed = exactly(stream, precision.div_ceil(2))?;
            let digits = packed
                .iter()
                .flat_map(|pair| [pair >> 4, pair & 15])
                .take(precision)
                .collect();
            let record = BigNumber {
                digits,
                exponent: i16::from_le_bytes([low, high]),
                flags,
            };
            stream
                .vm
                .heap
                .add(Decimal::from_record(&record).ok_or(FileException::InputOutput)?)
        }
        Some(_) => return Err(FileException::InputOutput.into()),
    })
}

pub fn write_file(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (file, value) = (File::open(vm, this)?, args.get(vm, 0));
    let mode = if file.mode == Mode::Text {
        Mode::Text
    } else {
        Mode::Data
    };
    writer(vm, this, mode)?;
    let bytes = match mode {
        Mode::Text => Charset::from_value(vm, file.charset)?.encode(&vm.text_of(value)?),
        _ => encode_datum(vm, value)?,
    };
    Stream::new(vm, this)?.write_all(&bytes)?;
    Ok(Value::NIL)
}

fn encode_datum(vm: &mut Vm, value: Value) -> Result<Vec<u8>> {
    if let Some(number) = vm.heap.try_get::<Decimal>(value) {
        let (precision, record) = (number.precision().to_le_bytes(), number.to_record());
        let mut bytes = [
            &[tag::BIG_NUMBER][..],
            &precision,
            &precision,
            &record.exponent.to_le_bytes(),
            &[record.flags],
        ]
        .concat();
        bytes.extend(
            record
                .digits
                .chunks(2)
                .map(|pair| pair[0] << 4 | pair.get(1).unwrap_or(&0)),
        );
        return Ok(bytes);
    }
    if let Some(array) = vm.heap.try_get::<ByteArray>(value) {
        return Ok([
            &[tag::BYTE_ARRAY][..],
            &(array.0.len() as u32).to_le_bytes(),
            &array.0.to_vec(),
        ]
        .concat());
    }
    Ok(match value.unpack() {
        Unpacked::True => vec![tag::TRUE],
        Unpacked::Int(number) => [&[tag::INTEGER][..], &number.to_le_bytes()].concat(),
        Unpacked::Enum(number) => [&[tag::ENUM][..], &number.to_le_bytes()].concat(),
        Unpacked::Text(_) | Unpacked::Object(_) => {
            let text = vm.text_of(value)?;
            let size = u16::try_from(text.len() + 2).or(Err(Error::StringTooLong))?;
            [&[tag::STRING][..], &size.to_le_bytes(), text.as_bytes()].concat()
        }
        _ => return Err(Error::BadArgumentType.into()),
    })
}

pub fn read_bytes(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (target, start, length): (Value, _, _) = args.parse(vm)?;
    let range = vm
        .heap
        .try_get::<ByteArray>(target)
        .ok_or(Error::BadArgumentType)?
        .clip((start, length));
    let bytes = reader(vm, this, Mode::Raw)?.read_up_to(range.len())?;
    vm.heap
        .get_mut::<ByteArray>(target)?
        .store(range, bytes.iter().copied());
    Ok(Value::count(bytes.len()))
}

/// Up to `length` bytes, or the rest of the file.
fn read_raw(vm: &mut Vm, this: Value, length: Option<i32>) -> Result<Vec<u8>> {
    let size = length.map_or(usize::MAX, |length| length.max(0) as usize);
    let bytes = reader(vm, this, Mode::Raw)?.read_up_to(size.min(MAX_BYTES + 1))?;
    if bytes.len() > MAX_BYTES {
        return Err(Error::OutOfRange.saying("too much of a file to read at once"));
    }
    Ok(bytes)
}

pub fn write_bytes(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (source, start, length): (Value, Option<i32>, _) = args.parse(vm)?;
    writer(vm, this, Mode::Raw)?;
    let bytes = if vm.heap.try_get::<ByteArray>(source).is_some() {
        byte_array::selection(vm, source, args.skip(1))?
    } else {
        vm.heap
            .try_get::<File>(source)
            .ok_or(Error::BadArgumentType)?;
        if start.is_some() {
            set_position(vm, source, args.skip(1))?;
        }
        read_raw(vm, source, length)?
    };
    Stream::new(vm, this)?.write_all(&bytes)?;
    Ok(Value::NIL)
}

pub fn pack_bytes(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (format, values) = packing::arguments(vm, args)?;
    let mut stream = BufWriter::new(writer(vm, this, Mode::Raw)?);
    let moved = pack::pack(&format, &values, &mut stream)?;
    stream.flush()?;
    Ok(Value::int(moved as i32))
}

pub fn unpack_bytes(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let format: Text = args.first(vm)?;
    let mut stream = BufReader::with_capacity(256, reader(vm, this, Mode::Raw)?);
    let values = pack::unpack(&format, &mut stream);
    // Gives back what was read ahead.
    let position = stream.stream_position()?;
    stream.into_inner().seek(SeekFrom::Start(position))?;
    packing::to_list(vm, values?)
}

pub fn digest<Hash: Digest>(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let length = args.first(vm)?;
    let bytes = read_raw(vm, this, length)?;
    Ok(packing::digest::<Hash>(vm, &bytes))
}
