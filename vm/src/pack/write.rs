//! Packing: values to bytes.

use std::borrow::Cow;
use std::io::{Seek, SeekFrom, Write};

use dashu_int::UBig;

use super::format::{self, Code, Encoding, Item, Number, Style};
use super::{Datum, Effort, Origins, PackError};
use crate::charset::Charset;
use crate::decimal::Decimal;
use crate::numerals::Numeral;

/// Packs `values` at the stream's position, and returns how far that moved.
pub fn pack(
    format: &str,
    mut values: &[Datum],
    stream: &mut (impl Write + Seek),
) -> Result<i64, PackError> {
    let items = format::parse(format)?;
    let mut packer = Packer {
        stream,
        effort: Effort::default(),
    };
    let start = packer.position()?;
    packer.items(&items, &mut values, Style::default(), start)?;
    if !values.is_empty() {
        return Err(PackError::TooManyValues(format.chars().count() + 1));
    }
    Ok(packer.position()? as i64 - start as i64)
}

/// Missing values count as nil.
fn next<'a>(values: &mut &'a [Datum]) -> &'a Datum {
    values.split_off_first().unwrap_or(&Datum::Nil)
}

fn elements(value: &Datum) -> &[Datum] {
    match value {
        Datum::List(elements) => elements,
        _ => std::slice::from_ref(value),
    }
}

struct Packer<'a, Stream> {
    stream: &'a mut Stream,
    effort: Effort,
}

impl<Stream: Write + Seek> Packer<'_, Stream> {
    fn position(&mut self) -> Result<u64, PackError> {
        self.stream.stream_position().or(Err(PackError::Write))
    }

    fn seek(&mut self, position: u64) -> Result<(), PackError> {
        self.stream
            .seek(SeekFrom::Start(position))
            .or(Err(PackError::Write))
            .map(drop)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), PackError> {
        self.effort.bytes(bytes.len() as u64)?;
        self.stream.write_all(bytes).or(Err(PackError::Write))
    }

    /// Writes `size` bytes of `pattern` over and over.
    fn fill(&mut self, pattern: &[u8], size: u64) -> Result<(), PackError> {
        const BLOCK: u64 = 4096;
        self.effort.bytes(size)?;
        let block = pattern.repeat(size.min(BLOCK).div_ceil(pattern.len().max(1) as u64) as usize);
        let (mut left, whole) = (size as usize, block.len());
        while left > 0 {
            let part = &block[..left.min(whole)];
            self.stream.write_all(part).or(Err(PackError::Write))?;
            left -= part.len();
        }
        Ok(())
    }

    fn items(
        &mut self,
        items: &[Item],
        values: &mut &[Datum],
        style: Style,
        format_start: u64,
    ) -> Result<(), PackError> {
        let origins = Origins {
            format: format_start,
            group: self.position()?,
        };
        for item in items {
            let takes_list = match item.code {
                Code::Group { as_list: true, .. } => !item.marked && !values.is_empty(),
                Code::Group { .. } if !item.open_ended && item.prefix.is_none() => false,
                Code::Literal(_) | Code::Skip | Code::Back | Code::Seek => false,
                _ => matches!(values.first(), Some(Datum::List(_))),
            };
            if takes_list {
                self.item(item, &mut elements(next(values)), style, origins)?;
            } else {
                self.item(item, values, style, origins)?;
                // As in the reference, `*` uses up even the values beyond its limit.
                if item.open_ended && matches!(item.code, Code::Number(_) | Code::Group { .. }) {
                    *values = &[];
                }
            }
        }
        Ok(())
    }

    fn item(
        &mut self,
        item: &Item,
        values: &mut &[Datum],
        outer: Style,
        origins: Origins,
    ) -> Result<(), PackError> {
        self.effort.step()?;
        let style = item.style.within(outer);
        let limit = item.limit().filter(|_| item.prefix.is_none());
        let exact = limit.filter(|_| !item.open_ended);
        let count_into_prefix = |packer: &mut Self, count: u64| match &item.prefix {
            Some(prefix) => {
                let count = [Datum::Decimal(Decimal::from_i64(count as i64))];
                packer.item(prefix, &mut &count[..], outer, origins)
            }
            None => Ok(()),
        };
        match &item.code {
            Code::Number(number) => {
                let count = exact.unwrap_or(limit.unwrap_or(u64::MAX).min(values.len() as u64));
                count_into_prefix(self, count)?;
                self.effort.foresee(count)?;
                (0..count).try_for_each(|_| {
                    self.effort.step()?;
                    self.write(&encode_number(*number, next(values), style)?)
                })
            }
            &Code::String { encoding, padding } => {
                let (mut bytes, length) = encode_string(encoding, next(values), style, item)?;
                count_into_prefix(
                    self,
                    if item.marked {
                        bytes.len() as u64
                    } else {
                        length
                    },
                )?;
                if let Some(limit) = limit {
                    truncate(
                        &mut bytes,
                        encoding,
                        encoding.size(limit, item.marked) as usize,
                    );
                }
                self.write(&bytes)?;
                let missing = exact.map_or(0, |length| {
                    encoding.size(length, item.marked) - bytes.len() as u64
                });
                let padding = encoding
                    .charset(style)
                    .encode(&char::from(padding).to_string());
                self.fill(&padding, missing)?;
                self.write(if item.terminated { &padding } else { &[] })
            }
            Code::Group { items, as_list } => {
                // The count is known only afterwards, so its place is kept and filled in later.
                let prefix_start = self.position()?;
                count_into_prefix(self, 0)?;
                let prefix_end = self.position()?;
                let mut passes = 0;
                self.effort.foresee(exact.unwrap_or(0))?;
                while limit != Some(passes) && (exact.is_some() || !values.is_empty()) {
                    let before = values.len();
                    if *as_list && item.marked {
                        self.items(items, &mut elements(next(values)), style, origins.format)?;
                    } else {
                        self.items(items, values, style, origins.format)?;
                    }
                    passes += 1;
                    self.effort.step()?;
                    if limit.is_none() && values.len() == before {
                        break;
                    }
                }
                let end = self.position()?;
                self.seek(prefix_start)?;
                count_into_prefix(self, passes)?;
                if self.position()? != prefix_end {
                    return Err(PackError::WrongType(item.position));
                }
                self.seek(end)
            }
            Code::Literal(bytes) => {
                count_into_prefix(self, 0)?;
                self.fill(bytes, limit.unwrap_or(0) * bytes.len() as u64)
            }
            Code::Skip | Code::Back | Code::Seek => {
                count_into_prefix(self, 0)?;
                let Some(count) = limit.filter(|_| !item.query) else {
                    return Ok(());
                };
                let here = self.position()?;
                match origins.destination(item, count, here) {
                    behind if behind < here => self.seek(behind),
                    ahead => self.fill(&[0], ahead - here),
                }
            }
        }
    }
}

fn encode_number(number: Number, value: &Datum, style: Style) -> Result<Vec<u8>, PackError> {
    let is_float = matches!(number, Number::Float | Number::Double);
    let value = match value {
        Datum::Nil => Decimal::from_i64(0),
        Datum::True => Decimal::from_i64(1),
        Datum::Integer(value) => Decimal::from_i64((*value).into()),
        Datum::Decimal(value) => value.clone(),
        Datum::Text(text) if is_float => Decimal::parse(text),
        Datum::Text(text) => Numeral::scan(text, 10).to_decimal(),
        Datum::Bytes(_) | Datum::List(_) => return Err(PackError::NotAnInteger),
    };
    let (mut bytes, fits) = match number {
        Number::Float => {
            let float: f32 = value.to_float();
            (
                float.to_le_bytes().to_vec(),
                float.is_finite() || !value.is_finite(),
            )
        }
        Number::Double => {
            let float: f64 = value.to_float();
            (
                float.to_le_bytes().to_vec(),
                float.is_finite() || !value.is_finite(),
            )
        }
        Number::Compressed => {
            let magnitude = value
                .to_magnitude()
                .filter(|size| size.is_zero() || !value.is_negative());
            return magnitude.map(compress).ok_or(PackError::Overflow);
        }
        Number::Integer { size, signed } => {
            let magnitude = value.to_magnitude().ok_or(PackError::Overflow)?;
            let low = i128::from(&magnitude & u64::MAX);
            let low = if value.is_negative() { -low } else { low };
            let values = 1i128 << (8 * size);
            let range = if signed {
                -values / 2..values / 2
            } else {
                0..values
            };
            let fits = u64::try_from(magnitude).is_ok() && range.contains(&low);
            (low.to_le_bytes()[..size].to_vec(), fits)
        }
    };
    if style.big_endian() {
        bytes.reverse();
    }
    (fits || style.truncate)
        .then_some(bytes)
        .ok_or(PackError::Overflow)
}

/// Seven bits a byte, most significant first, with the top bit set on all but the last.
fn compress(mut magnitude: UBig) -> Vec<u8> {
    let mut bytes = Vec::new();
    while bytes.is_empty() || !magnitude.is_zero() {
        bytes.push(&magnitude & 0x7Fu8 | if bytes.is_empty() { 0 } else { 0x80 });
        magnitude >>= 7;
    }
    bytes.reverse();
    bytes
}

/// The bytes, and the length in the units that the encoding counts in.
fn encode_string(
    encoding: Encoding,
    value: &Datum,
    style: Style,
    item: &Item,
) -> Result<(Vec<u8>, u64), PackError> {
    let text: Cow<str> = match value {
        Datum::Nil => "".into(),
        Datum::True => "true".into(),
        Datum::Integer(value) => value.to_string().into(),
        Datum::Decimal(value) => value.to_text().into(),
        Datum::Text(text) => text.into(),
        Datum::Bytes(bytes) => Charset::LATIN_1.decode(bytes).into(),
        Datum::List(_) => return Err(PackError::WrongType(item.position)),
    };
    let bytes: Vec<u8> = match encoding {
        Encoding::Utf8 | Encoding::Wide => encoding.charset(style).encode(&text),
        Encoding::Hex { high_first } => {
            let digits: Vec<u8> = text
                .chars()
                .map(|c| c.to_digit(16).unwrap_or(0) as u8)
                .collect();
            let bytes = digits
                .chunks(2)
                .map(|pair| pair[0] << 4 | pair.get(1).unwrap_or(&0));
            let bytes = bytes.map(|byte| {
                if high_first {
                    byte
                } else {
                    byte.rotate_left(4)
                }
            });
            return Ok((bytes.collect(), digits.len() as u64));
        }
        _ if style.truncate => text.chars().map(|character| character as u8).collect(),
        Encoding::Latin1 => text.chars().map(|c| c.try_into().unwrap_or(b'?')).collect(),
        Encoding::Bytes => super::narrow(&text).ok_or(PackError::Overflow)?,
    };
    let length = bytes.len() / encoding.character_size();
    Ok((bytes, length as u64))
}

/// Cuts to at most `size` bytes, between characters.
fn truncate(bytes: &mut Vec<u8>, encoding: Encoding, mut size: usize) {
    size -= size % encoding.character_size();
    while encoding == Encoding::Utf8 && bytes.get(size).is_some_and(|byte| byte & 0xC0 == 0x80) {
        size -= 1;
    }
    bytes.truncate(size);
}
