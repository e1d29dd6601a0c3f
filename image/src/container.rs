//! The outside of an image: its header and its sequence of blocks.

use crate::ImageError;
use crate::bytes::{Reader, Writer};
use crate::error::Result;

const SIGNATURE: &[u8] = b"T3-image\r\n\x1a";
const TIMESTAMP: std::ops::Range<usize> = 45..69;
const END: &[u8; 4] = b"EOF ";

pub(crate) const CODE_POOL: u16 = 1;
pub(crate) const CONSTANT_POOL: u16 = 2;
pub(crate) const LARGE_OBJECTS: u16 = 1;
pub(crate) const TRANSIENT_OBJECTS: u16 = 2;

pub(crate) struct Block<'a> {
    pub id: [u8; 4],
    pub mandatory: bool,
    pub data: &'a [u8],
}

impl Block<'_> {
    pub fn holds_resources(&self) -> bool {
        matches!(&self.id, b"MRES" | b"MREL")
    }
}

/// Every block before the end marker.
pub(crate) fn blocks(file: &[u8]) -> Result<Vec<Block<'_>>> {
    let image = crate::blorb::unwrap_story(file)?;
    check_signature(image)?;
    let header = image.get(..TIMESTAMP.end).ok_or(ImageError::Truncated)?;
    let version = Reader::at(header, SIGNATURE.len())?.u16()?;
    if version > 2 {
        return Err(ImageError::UnsupportedVersion(version));
    }
    let mut reader = Reader::at(image, header.len())?;
    let mut blocks = Vec::new();
    loop {
        let block = next_block(&mut reader).map_err(|_| ImageError::Truncated)?;
        if block.id == *END {
            return Ok(blocks);
        }
        blocks.push(block);
    }
}

fn check_signature(image: &[u8]) -> Result<()> {
    if image.starts_with(SIGNATURE) {
        Ok(())
    } else if image.starts_with(b"TADS2 bin") {
        Err(ImageError::Tads2Game)
    } else if image.starts_with(b"T3-state") {
        Err(ImageError::SavedGame)
    } else if image.starts_with(b"T3-image") {
        Err(ImageError::damaged(
            "its first line was changed, as when a file is copied as text",
        ))
    } else {
        Err(ImageError::NotAnImage)
    }
}

fn next_block<'a>(reader: &mut Reader<'a>) -> Result<Block<'a>> {
    let (id, size, flags) = (reader.array()?, reader.u32()?, reader.u16()?);
    Ok(Block {
        id,
        mandatory: flags & 1 != 0,
        data: reader.take(size as usize)?,
    })
}

impl Writer {
    pub fn image() -> Self {
        let mut out = Self::default();
        // Version 1, because the reference interpreter refuses 2 although it has all of its features.
        out.raw(SIGNATURE).u16(1);
        out.bytes.resize(TIMESTAMP.end, 0);
        out
    }

    pub fn block(
        &mut self,
        id: &[u8; 4],
        mandatory: bool,
        body: impl FnOnce(&mut Self) -> &mut Self,
    ) {
        let size_field = self.raw(id).position();
        let start = self.u32(0).u16(mandatory.into()).position();
        let size = body(self).position() - start;
        self.patch_size(size_field, 4, size, "the size of a block");
    }

    pub fn finish_image(mut self) -> Result<Vec<u8>> {
        self.block(END, true, |out| out);
        let mut image = self.finish()?;
        let stamp = timestamp(xxhash_rust::xxh64::xxh64(&image, 0));
        image[TIMESTAMP].copy_from_slice(stamp.as_bytes());
        Ok(image)
    }
}

/// Spells a hash as a date. Other interpreters match saved games to a story by this field, so
/// different builds must differ in it, while the same source must give the same bytes.
fn timestamp(mut hash: u64) -> String {
    let mut digit = |base: u64| {
        let digit = hash % base;
        hash /= base;
        digit as usize
    };
    let weekday = &"SunMonTueWedThuFriSat"[3 * digit(7)..][..3];
    let month = &"JanFebMarAprMayJunJulAugSepOctNovDec"[3 * digit(12)..][..3];
    let (day, year) = (1 + digit(28), 2000 + digit(8000));
    let (hour, minute, second) = (digit(24), digit(60), digit(60));
    format!("{weekday} {month} {day:02} {hour:02}:{minute:02}:{second:02} {year}")
}
