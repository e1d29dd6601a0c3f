//! Deduplicated storage for the large values in the replay log, such as file contents.
//!
//! A large value is split into chunks and replaced by the list of their hashes, repeatedly, until
//! that list is small. Reading an unchanged file again adds no chunk, and reading one that has
//! grown adds only the chunks at its ends.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

const MAX_INLINE_BYTES: usize = 128;
const CHUNK_BYTES: usize = 2048;
/// Enough levels of hash lists for any value that fits in memory.
const MAX_DEPTH: u8 = 5;
/// Bounds the expansion of a value from a file, whose lists can repeat a chunk any number of times.
const MAX_VALUE_BYTES: usize = 1 << 30;

#[derive(Default)]
pub struct Attachments {
    /// In order of insertion, so that a journal can append only the new ones.
    chunks: Vec<Box<[u8]>>,
    index_by_hash: FxHashMap<u64, usize>,
}

impl Attachments {
    pub fn get_chunks(&self) -> &[Box<[u8]>] {
        &self.chunks
    }

    /// Returns the chunk's hash.
    pub fn add_chunk(&mut self, chunk: &[u8]) -> u64 {
        let hash = xxh3_64(chunk);
        self.index_by_hash.entry(hash).or_insert_with(|| {
            self.chunks.push(chunk.into());
            self.chunks.len() - 1
        });
        hash
    }

    /// Returns the number of times that `bytes` was replaced by a hash list, and the last list.
    pub fn store_value(&mut self, mut bytes: Vec<u8>) -> (u8, Vec<u8>) {
        let mut depth = 0;
        while bytes.len() > MAX_INLINE_BYTES {
            let hashes = bytes.chunks(CHUNK_BYTES).map(|chunk| self.add_chunk(chunk));
            bytes = hashes.flat_map(u64::to_le_bytes).collect();
            depth += 1;
        }
        (depth, bytes)
    }

    /// The inverse of `store_value`. `None` if a chunk is missing or the value is too large.
    pub fn load_value(&self, depth: u8, mut bytes: Vec<u8>) -> Option<Vec<u8>> {
        if depth > MAX_DEPTH {
            return None;
        }
        for _ in 0..depth {
            let hashes = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes);
            let chunks = hashes.map(|hash| Some(&*self.chunks[*self.index_by_hash.get(&hash)?]));
            let chunks: Vec<&[u8]> = chunks.collect::<Option<_>>()?;
            if chunks.iter().map(|chunk| chunk.len()).sum::<usize>() > MAX_VALUE_BYTES {
                return None;
            }
            bytes = chunks.concat();
        }
        Some(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_round_trip_and_share_their_chunks() {
        let mut random = fastrand::Rng::with_seed(1);
        let contents: Vec<u8> = std::iter::repeat_with(|| random.u8(..))
            .take(1 << 20)
            .collect();
        let mut attachments = Attachments::default();
        for length in [0, 128, 129, 2048, 2049, 40_000, 1 << 20, 1 << 20] {
            let (depth, root) = attachments.store_value(contents[..length].to_vec());
            assert!(root.len() <= MAX_INLINE_BYTES);
            assert!(attachments.load_value(depth, root).unwrap() == contents[..length]);
        }
        let stored_bytes: usize = attachments.chunks.iter().map(|chunk| chunk.len()).sum();
        assert!(stored_bytes < contents.len() + 8192);
        assert_eq!(attachments.load_value(1, vec![0; 8]), None);
    }
}
