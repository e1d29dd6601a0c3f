//! Blorb archives, which wrap a story with its pictures, sounds and metadata.

use crate::ImageError;
use crate::error::Result;

/// The story in a Blorb archive, or the whole of `file` if it is not one.
pub(crate) fn unwrap_story(file: &[u8]) -> Result<&[u8]> {
    match read_chunks(file) {
        Some(chunks) => find_chunk(chunks, &[b"TAD2", b"TAD3"])?.ok_or(ImageError::ForeignBlorb),
        None => Ok(file),
    }
}

/// The XML of the archive's iFiction record.
pub(crate) fn find_ifiction(file: &[u8]) -> Option<&[u8]> {
    find_chunk(read_chunks(file)?, &[b"IFmd"]).ok()?
}

/// The bytes after the header, or `None` if `file` is not a Blorb archive.
fn read_chunks(file: &[u8]) -> Option<&[u8]> {
    file.strip_prefix(b"FORM")?.get(4..)?.strip_prefix(b"IFRS")
}

fn find_chunk<'a>(mut chunks: &'a [u8], ids: &[&[u8; 4]]) -> Result<Option<&'a [u8]>> {
    while let Some((id, rest)) = chunks.split_first_chunk()
        && let Some((size, rest)) = rest.split_first_chunk()
    {
        let (data, rest) = rest
            .split_at_checked(u32::from_be_bytes(*size) as usize)
            .ok_or(ImageError::Truncated)?;
        if ids.contains(&id) {
            return Ok(Some(data));
        }
        // Chunks start at even offsets.
        chunks = rest.get(data.len() % 2..).unwrap_or_default();
    }
    Ok(None)
}
