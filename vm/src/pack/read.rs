//! Unpacking: bytes to values.

use std::io::{Read, Seek, SeekFrom};

use dashu_int::UBig;

use super::format::{self, Code, Encoding, Item, Number, Style};
use super::{Datum, Effort, Origins, PackError};
use crate::decimal::Decimal;

/// The longest compressed integer, in bytes: about the largest `BigNumber`.
const MAX_COMPRESSED_SIZE: usize = 15_000;

pub fn unpack(format: &str, stream: &mut (impl Read + Seek)) -> Result<Vec<Datum>, PackError> {
    let items = format::parse(format)?;
    let start = stream.stream_position().or(Err(PackError::Read))?;
    let end = stream.seek(SeekFrom::End(0)).or(Err(PackError::Read))?;
    let mut unpacker = Unpacker {
        stream,
        position: end,
        end,
        effort: Effort::default(),
    };
    unpacker.seek(start)?;
    let mut values = Vec::new();
    unpacker.items(&items, &mut values, Style::default(), start)?;
    Ok(values)
}

struct Unpacker<'a, Stream> {
    stream: &'a mut Stream,
    position: u64,
    end: u64,
    effort: Effort,
}

impl<Stream: Read + Seek> Unpacker<'_, Stream> {
    fn remaining(&self) -> u64 {
        self.end.saturating_sub(self.position)
    }

    fn seek(&mut self, position: u64) -> Result<(), PackError> {
        self.position = self
            .stream
            .seek(SeekFrom::Start(position))
            .or(Err(PackError::Read))?;
        Ok(())
    }

    fn read(&mut self, size: u64) -> Result<Vec<u8>, PackError> {
        if size > self.remaining() {
            return Err(PackError::Read);
        }
        self.effort.bytes(size)?;
        let mut bytes = vec![0; size as usize];
        self.stream
            .read_exact(&mut bytes)
            .or(Err(PackError::Read))?;
        self.position += size;
        Ok(bytes)
    }

    fn items(
        &mut self,
        items: &[Item],
        values: &mut Vec<Datum>,
        style: Style,
        format_start: u64,
    ) -> Result<(), PackError> {
        let origins = Origins {
            format: format_start,
            group: self.position,
        };
        items
            .iter()
            .try_for_each(|item| self.item(item, values, style, origins))
    }

    fn item(
        &mut self,
        item: &Item,
        values: &mut Vec<Datum>,
        outer: Style,
        origins: Origins,
    ) -> Result<(), PackError> {
        self.effort.step()?;
        let style = item.style.within(outer);
        let (limit, open_ended) = match &item.prefix {
            Some(prefix) => (Some(self.count(prefix, outer, origins)?), false),
            None => (item.limit(), item.open_ended),
        };
        match &item.code {
            Code::Number(number) => self.repeat(limit, open_ended, |unpacker| {
                values.push(unpacker.number(*number, style)?);
                Ok(())
            })?,
            &Code::String { encoding, padding } => {
                let bytes = self.string_bytes(item, encoding, limit, open_ended)?;
                let length = limit.filter(|_| !item.marked);
                values.push(decode_string(bytes, encoding, style, length, padding));
            }
            Code::Group { items, as_list } => {
                self.effort.foresee(
                    limit
                        .filter(|_| !open_ended && item.prefix.is_none())
                        .unwrap_or(0),
                )?;
                let first = values.len();
                let gather = |values: &mut Vec<Datum>, first| {
                    let list = values.split_off(first);
                    values.push(Datum::List(list));
                };
                self.repeat(limit, open_ended, |unpacker| {
                    let first = values.len();
                    unpacker.items(items, values, style, origins.format)?;
                    if *as_list && item.marked {
                        gather(values, first);
                    }
                    Ok(())
                })?;
                if *as_list && !item.marked {
                    gather(values, first);
                }
            }
            Code::Literal(bytes) => {
                self.seek(self.position + limit.unwrap_or(0) * bytes.len() as u64)?
            }
            Code::Seek if item.query => {
                let origin = if item.marked {
                    origins.format
                } else {
                    origins.group
                };
                values.push(Datum::Integer(
                    (self.position as i64 - origin as i64) as i32,
                ));
            }
            code => self.seek(match (limit, code) {
                (Some(count), _) => origins.destination(item, count, self.position),
                (None, Code::Skip) => self.end,
                (None, _) => self.position,
            })?,
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        limit: Option<u64>,
        open_ended: bool,
        mut step: impl FnMut(&mut Self) -> Result<(), PackError>,
    ) -> Result<(), PackError> {
        for _ in 0..limit.unwrap_or(u64::MAX) {
            let before = self.position;
            if open_ended && self.remaining() == 0 {
                break;
            }
            self.effort.step()?;
            step(self)?;
            if limit.is_none() && self.position <= before {
                break;
            }
        }
        Ok(())
    }

    fn count(&mut self, prefix: &Item, style: Style, origins: Origins) -> Result<u64, PackError> {
        let mut values = Vec::new();
        self.item(prefix, &mut values, style, origins)?;
        let count = match values.pop() {
            Some(Datum::Integer(count)) => Some(count),
            Some(Datum::Decimal(count)) => count.to_i32(),
            Some(Datum::Text(count)) => Decimal::parse(&count).to_i32(),
            _ => return Err(PackError::WrongType(prefix.position)),
        };
        count
            .and_then(|count| count.try_into().ok())
            .ok_or(PackError::Overflow)
    }

    fn unsigned(&mut self, size: usize, style: Style) -> Result<u64, PackError> {
        let mut bytes = self.read(size as u64)?;
        if !style.big_endian() {
            bytes.reverse();
        }
        Ok(bytes
            .into_iter()
            .fold(0, |bits, byte| bits << 8 | u64::from(byte)))
    }

    fn number(&mut self, number: Number, style: Style) -> Result<Datum, PackError> {
        let (value, prefer_integer) = match number {
            Number::Float => {
                let float = f32::from_bits(self.unsigned(4, style)? as u32);
                (Decimal::from_f64(float.into(), 8), false)
            }
            Number::Double => (
                Decimal::from_f64(f64::from_bits(self.unsigned(8, style)?), 17),
                false,
            ),
            Number::Compressed => (self.compressed()?, true),
            Number::Integer { size, signed } => {
                let mut value = i128::from(self.unsigned(size, style)?);
                if signed && value >> (8 * size - 1) == 1 {
                    value -= 1 << (8 * size);
                }
                if size < 4 || (size == 4 && signed) {
                    return Ok(Datum::Integer(value as i32));
                }
                let precision = if size == 4 { 10 } else { 20 };
                let value =
                    Decimal::from_magnitude(value < 0, value.unsigned_abs().into(), precision);
                (value, style.prefer_integers)
            }
        };
        let integer = prefer_integer.then(|| value.to_i32()).flatten();
        Ok(integer.map_or(Datum::Decimal(value), Datum::Integer))
    }

    fn compressed(&mut self) -> Result<Decimal, PackError> {
        let mut magnitude = UBig::ZERO;
        for _ in 0..MAX_COMPRESSED_SIZE {
            let byte = self.read(1)?[0];
            magnitude = magnitude << 7 | UBig::from(byte & 0x7F);
            if byte < 0x80 {
                return Ok(Decimal::from_magnitude(false, magnitude, 1));
            }
        }
        Err(PackError::Overflow)
    }

    fn string_bytes(
        &mut self,
        item: &Item,
        encoding: Encoding,
        limit: Option<u64>,
        open_ended: bool,
    ) -> Result<Vec<u8>, PackError> {
        let unit = encoding.character_size();
        let size = limit.map(|length| encoding.size(length, item.marked));
        let mut bytes = match size {
            Some(size) if !open_ended => self.read(size)?,
            None if item.terminated => {
                let mut bytes = Vec::new();
                loop {
                    match self.read(unit as u64)? {
                        character if character.iter().all(|&byte| byte == 0) => return Ok(bytes),
                        character => bytes.extend(character),
                    }
                }
            }
            _ => self.read(self.remaining().min(size.unwrap_or(u64::MAX)))?,
        };
        if open_ended && !item.marked && !bytes.len().is_multiple_of(unit) {
            return Err(PackError::Read);
        }
        if item.terminated {
            self.read(unit as u64)?;
            let text = bytes
                .chunks(unit)
                .take_while(|character| character.iter().any(|&byte| byte != 0));
            bytes.truncate(text.count() * unit);
        }
        Ok(bytes)
    }
}

fn decode_string(
    bytes: Vec<u8>,
    encoding: Encoding,
    style: Style,
    length: Option<u64>,
    padding: u8,
) -> Datum {
    match encoding {
        Encoding::Bytes => Datum::Bytes(bytes),
        Encoding::Hex { high_first } => {
            let ordered = |byte: u8| {
                if high_first {
                    byte
                } else {
                    byte.rotate_left(4)
                }
            };
            let mut digits = hex::encode_upper(bytes.into_iter().map(ordered).collect::<Vec<_>>());
            digits.truncate(length.map_or(usize::MAX, |length| length as usize));
            Datum::Text(digits)
        }
        _ => {
            let text = encoding.charset(style).decode(&bytes);
            Datum::Text(text.trim_end_matches(char::from(padding)).to_owned())
        }
    }
}
