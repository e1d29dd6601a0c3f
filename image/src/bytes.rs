//! Little-endian fields, read with bounds checks and written with range checks.

use crate::error::Result;
use crate::{DataHolder, ImageError};

pub(crate) struct Reader<'a> {
    rest: &'a [u8],
}

#[cold]
fn overrun() -> ImageError {
    ImageError::damaged("a record runs past its end")
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes }
    }

    pub fn at(bytes: &'a [u8], offset: usize) -> Result<Self> {
        bytes.get(offset..).map(Self::new).ok_or_else(overrun)
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..length).ok_or_else(overrun)
    }

    /// Splits off a record of a stated size, of which later formats may use more than we read.
    pub fn record(&mut self, length: impl Into<usize>) -> Result<Self> {
        self.take(length.into()).map(Self::new)
    }

    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (head, rest) = self.rest.split_first_chunk().ok_or_else(overrun)?;
        self.rest = rest;
        Ok(*head)
    }

    #[inline]
    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    #[inline]
    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn i16(&mut self) -> Result<i16> {
        self.array().map(i16::from_le_bytes)
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn i32(&mut self) -> Result<i32> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.u8()? != 0)
    }

    #[inline]
    pub fn value(&mut self) -> Result<DataHolder> {
        DataHolder::from_bytes(self.array()?)
    }

    pub fn bytes8(&mut self) -> Result<&'a [u8]> {
        let length = self.u8()?;
        self.take(length.into())
    }

    pub fn bytes16(&mut self) -> Result<&'a [u8]> {
        let length = self.u16()?;
        self.take(length.into())
    }

    pub fn bytes32(&mut self) -> Result<&'a [u8]> {
        let length = self.u32()?;
        self.take(length as usize)
    }

    pub fn text8(&mut self) -> Result<String> {
        self.bytes8().map(text)
    }

    pub fn text16(&mut self) -> Result<String> {
        self.bytes16().map(text)
    }

    /// Reads `count` items. A count that the remaining bytes cannot hold allocates nothing.
    #[inline]
    pub fn repeat<T>(
        &mut self,
        count: usize,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        if count > self.rest.len() {
            return Err(overrun());
        }
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Splits off `count` records of one size, with one check of the length for them all.
    #[inline]
    pub fn table<const SIZE: usize>(&mut self, count: u16) -> Result<&'a [[u8; SIZE]]> {
        Ok(self.take(usize::from(count) * SIZE)?.as_chunks().0)
    }

    pub fn list16<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.u16()?;
        self.repeat(count.into(), item)
    }

    pub fn list32<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.u32()?;
        self.repeat(count as usize, item)
    }
}

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub(crate) fn masked(bytes: &[u8], mask: u8) -> Vec<u8> {
    bytes.iter().map(|byte| byte ^ mask).collect()
}

/// Appends fields. The first size that does not fit its field is reported by `finish`.
#[derive(Default)]
pub(crate) struct Writer {
    pub bytes: Vec<u8>,
    error: Option<ImageError>,
}

impl Writer {
    /// Starts empty, with the room that `bytes` has.
    pub fn reusing(mut bytes: Vec<u8>) -> Self {
        bytes.clear();
        Self { bytes, error: None }
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        self.error.map_or(Ok(self.bytes), Err)
    }

    pub fn position(&self) -> usize {
        self.bytes.len()
    }

    pub fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    pub fn u8(&mut self, number: u8) -> &mut Self {
        self.raw(&[number])
    }

    pub fn u16(&mut self, number: u16) -> &mut Self {
        self.raw(&number.to_le_bytes())
    }

    pub fn i16(&mut self, number: i16) -> &mut Self {
        self.raw(&number.to_le_bytes())
    }

    pub fn u32(&mut self, number: u32) -> &mut Self {
        self.raw(&number.to_le_bytes())
    }

    pub fn i32(&mut self, number: i32) -> &mut Self {
        self.raw(&number.to_le_bytes())
    }

    pub fn value(&mut self, value: DataHolder) -> &mut Self {
        self.raw(&value.to_bytes())
    }

    pub fn values(&mut self, values: &[DataHolder]) -> &mut Self {
        self.each(values, |out, value| out.value(*value))
    }

    pub fn each<T>(
        &mut self,
        items: &[T],
        item: impl for<'w> Fn(&'w mut Self, &T) -> &'w mut Self,
    ) -> &mut Self {
        items.iter().fold(self, item)
    }

    /// Writes a count or length in a field of `width` bytes.
    pub fn size(&mut self, width: usize, size: usize, what: &'static str) -> &mut Self {
        let at = self.position();
        self.bytes.resize(at + width, 0);
        self.patch_size(at, width, size, what)
    }

    pub fn patch_size(
        &mut self,
        at: usize,
        width: usize,
        size: usize,
        what: &'static str,
    ) -> &mut Self {
        let limit = (u32::MAX >> (32 - 8 * width)) as usize;
        if size > limit {
            self.error
                .get_or_insert(ImageError::TooLarge { what, size, limit });
        }
        self.bytes[at..at + width].copy_from_slice(&size.to_le_bytes()[..width]);
        self
    }

    /// Writes bytes after their length.
    pub fn counted(
        &mut self,
        width: usize,
        bytes: impl AsRef<[u8]>,
        what: &'static str,
    ) -> &mut Self {
        self.size(width, bytes.as_ref().len(), what)
            .raw(bytes.as_ref())
    }

    /// Writes items after their count.
    pub fn list<T>(
        &mut self,
        width: usize,
        items: &[T],
        what: &'static str,
        item: impl for<'w> Fn(&'w mut Self, &T) -> &'w mut Self,
    ) -> &mut Self {
        self.size(width, items.len(), what).each(items, item)
    }

    /// Writes a record that starts with its own size, that field included.
    pub fn sized(
        &mut self,
        width: usize,
        what: &'static str,
        body: impl FnOnce(&mut Self) -> &mut Self,
    ) -> &mut Self {
        let start = self.position();
        body(self.size(width, 0, what));
        self.patch_size(start, width, self.position() - start, what)
    }
}
