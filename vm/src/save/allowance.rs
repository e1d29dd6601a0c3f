//! How large a file may turn out to be. Compression makes gigabytes from a small file, and decoding
//! makes many bytes from each of those.

use ciborium_ll::{Decoder, Header};

const MOST_DECOMPRESSED: usize = 1 << 30;
/// As much as a story itself may use.
const MOST_DECODED: usize = 2 << 30;
/// Roughly what a CBOR item takes once it is decoded: a number, or anything else.
const NUMBER_BYTES: usize = 8;
const ITEM_BYTES: usize = 24;

/// The memory that is left for a file's records, or `None` where they cannot use it up.
pub struct Allowance(Option<usize>);

impl Allowance {
    /// For records of this size in all, once they are decompressed. `None` if that is too much.
    pub fn for_contents(size: usize) -> Option<Allowance> {
        let needs_counting = size > MOST_DECODED / ITEM_BYTES;
        (size <= MOST_DECOMPRESSED).then_some(Allowance(needs_counting.then_some(MOST_DECODED)))
    }

    /// `None` if decoding the body would take more than is left.
    pub fn take(&mut self, mut body: &[u8]) -> Option<()> {
        let Some(left) = &mut self.0 else {
            return Some(());
        };
        while let Ok(header) = Decoder::from(&mut body).pull() {
            let (own, items_to_come) = match header {
                Header::Bytes(Some(length)) | Header::Text(Some(length)) => {
                    body = body.get(length..).unwrap_or_default();
                    (length.saturating_add(ITEM_BYTES), 0)
                }
                Header::Array(length) | Header::Map(length) => (ITEM_BYTES, length.unwrap_or(0)),
                _ => (NUMBER_BYTES, 0),
            };
            *left = left.checked_sub(own)?;
            left.checked_sub(items_to_come.saturating_mul(NUMBER_BYTES))?;
        }
        Some(())
    }
}
