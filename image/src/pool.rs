//! The code and constant pools.

use std::borrow::Cow;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;

use crate::DataHolder;
use crate::bytes::{Reader, Writer};
use crate::error::Result;

/// All of a pool's pages end to end and unmasked, so that a pool offset is an index into `bytes`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pool {
    /// A power of two. No function or constant crosses a multiple of it.
    pub page_size: u32,
    pub bytes: Vec<u8>,
}

impl Default for Pool {
    fn default() -> Self {
        Self {
            page_size: 4096,
            bytes: Vec::new(),
        }
    }
}

impl Pool {
    /// The UTF-8 of the string constant at `offset`.
    pub fn string_bytes(&self, offset: u32) -> Result<&[u8]> {
        Reader::at(&self.bytes, offset as usize)?.bytes16()
    }

    /// The string constant at `offset`, with U+FFFD for any bytes that are not UTF-8.
    pub fn string(&self, offset: u32) -> Result<Cow<'_, str>> {
        let bytes = self.string_bytes(offset)?;
        // Validating alone is several times quicker than the lossy conversion.
        Ok(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed))
    }

    pub fn list(&self, offset: u32) -> Result<Vec<DataHolder>> {
        self.elements(offset)?.collect()
    }

    /// Those of the list constant at `offset`.
    #[inline]
    pub fn elements(
        &self,
        offset: u32,
    ) -> Result<impl ExactSizeIterator<Item = Result<DataHolder>>> {
        let mut reader = Reader::at(&self.bytes, offset as usize)?;
        let count = reader.u16()?;
        Ok(reader
            .table(count)?
            .iter()
            .copied()
            .map(DataHolder::from_bytes))
    }

    /// Adds `item` within one page and returns its offset.
    pub fn append(&mut self, item: &[u8]) -> u32 {
        let offset = self.reserve(item.len());
        self.bytes[offset as usize..].copy_from_slice(item);
        offset
    }

    /// Adds `length` zero bytes within one page and returns their offset.
    ///
    /// Pages grow to fit a large item. That moves nothing, because each boundary between the
    /// larger pages was a boundary before.
    pub fn reserve(&mut self, length: usize) -> u32 {
        let page_size = (self.page_size as usize).max(length.next_power_of_two());
        let mut offset = self.bytes.len();
        if offset % page_size + length > page_size {
            offset = offset.next_multiple_of(page_size);
        }
        self.page_size = page_size as u32;
        self.bytes.resize(offset + length, 0);
        offset as u32
    }
}

/// Fills a constant pool, storing equal constants once.
#[derive(Debug, Default)]
pub struct PoolBuilder {
    pool: Pool,
    /// Strings and lists are kept apart so that an offset names one constant, even `''` and `[]`.
    strings: HashTable<Stored>,
    lists: HashTable<Stored>,
    /// Where each record is put together.
    scratch: Vec<u8>,
}

#[derive(Debug)]
struct Stored {
    hash: u32,
    offset: u32,
}

impl PoolBuilder {
    pub fn new() -> Self {
        Self::default()
    }

    /// Continues a pool. Constants that it already holds keep their offsets and are not shared.
    pub fn extending(pool: Pool) -> Self {
        Self {
            pool,
            ..Self::default()
        }
    }

    /// Fails for more than 65,535 bytes.
    pub fn string(&mut self, text: &str) -> Result<u32> {
        let mut record = Writer::reusing(std::mem::take(&mut self.scratch));
        record.counted(2, text, "the length of a string");
        self.scratch = record.finish()?;
        Ok(store(&mut self.pool, &mut self.strings, &self.scratch))
    }

    /// Fails for more than 65,535 elements.
    pub fn list(&mut self, elements: &[DataHolder]) -> Result<u32> {
        let mut record = Writer::reusing(std::mem::take(&mut self.scratch));
        record
            .size(2, elements.len(), "the length of a list")
            .values(elements);
        self.scratch = record.finish()?;
        Ok(store(&mut self.pool, &mut self.lists, &self.scratch))
    }

    pub fn finish(self) -> Pool {
        self.pool
    }
}

/// A record starts with its length, so no other of its kind can start with the same bytes.
fn store(pool: &mut Pool, known: &mut HashTable<Stored>, record: &[u8]) -> u32 {
    let hash = FxBuildHasher.hash_one(record) as u32;
    let widened = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
    let is_same = |stored: &Stored| {
        stored.hash == hash && pool.bytes[stored.offset as usize..].starts_with(record)
    };
    match known.entry(widened(hash), is_same, |stored| widened(stored.hash)) {
        Entry::Occupied(entry) => entry.get().offset,
        Entry::Vacant(entry) => {
            let offset = pool.append(record);
            entry.insert(Stored { hash, offset });
            offset
        }
    }
}
