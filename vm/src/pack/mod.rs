//! The format language of `packBytes` and `unpackBytes`, over any seekable stream of bytes.

mod format;
mod read;
#[cfg(test)]
mod tests;
mod write;

use crate::decimal::Decimal;
pub use read::unpack;
pub use write::pack;

/// A value on its way to or from bytes.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Nil,
    True,
    Integer(i32),
    Decimal(Decimal),
    Text(String),
    Bytes(Vec<u8>),
    List(Vec<Datum>),
}

/// Positions count characters of the format, from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PackError {
    Syntax(usize),
    WrongType(usize),
    TooManyValues(usize),
    NotAnInteger,
    Overflow,
    TooMuch,
    Read,
    Write,
}

/// Each character as one byte, or `None` if one is beyond 255.
pub fn narrow(text: &str) -> Option<Vec<u8>> {
    text.chars()
        .map(|character| character.try_into().ok())
        .collect()
}

/// Bounds the time and the memory of one call, since a format can go over the same bytes again.
#[derive(Default)]
struct Effort(u64);

impl Effort {
    const MOST_BYTES: u64 = 1 << 29;
    /// This leaves room for the longest list.
    const BYTES_PER_STEP: u64 = 24;

    /// For a code, a value or a pass through a group.
    fn step(&mut self) -> Result<(), PackError> {
        self.bytes(Self::BYTES_PER_STEP)
    }

    fn bytes(&mut self, count: u64) -> Result<(), PackError> {
        self.0 = self.0.saturating_add(count);
        (self.0 <= Self::MOST_BYTES)
            .then_some(())
            .ok_or(PackError::TooMuch)
    }

    /// Refuses at once a count of steps that could only end in refusal.
    fn foresee(&self, count: u64) -> Result<(), PackError> {
        Effort(self.0).bytes(count.saturating_mul(Self::BYTES_PER_STEP))
    }
}

/// Where the format and the current pass through the innermost group began in the stream.
#[derive(Clone, Copy)]
struct Origins {
    format: u64,
    group: u64,
}

impl Origins {
    /// Where one of the codes `x`, `X` and `@` leads from `here`.
    fn destination(self, item: &format::Item, count: u64, here: u64) -> u64 {
        let past_boundary = here.saturating_sub(self.format) % count.max(1);
        match (&item.code, item.marked) {
            (format::Code::Skip, false) => here + count,
            (format::Code::Skip, true) => here + (count.max(1) - past_boundary) % count.max(1),
            (format::Code::Back, false) => here.saturating_sub(count),
            (format::Code::Back, true) => here - past_boundary,
            (_, false) => self.group + count,
            (_, true) => self.format + count,
        }
    }
}
