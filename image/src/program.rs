//! A story's program: its image without resources, wrapper or timestamp.

use xxhash_rust::xxh3::Xxh3;

use crate::bytes::Writer;
use crate::container::{self, Block};
use crate::error::Result;

/// Hashes the program in `file`, an image or a Blorb archive. Saves store the result, so the
/// algorithm is part of the save format: XXH3-64 of each block's id, size and data, in file order.
pub fn hash_program(file: &[u8]) -> Result<u64> {
    let mut hasher = Xxh3::new();
    for block in read_program_blocks(file)? {
        hasher.update(&block.id);
        hasher.update(&(block.data.len() as u32).to_le_bytes());
        hasher.update(block.data);
    }
    Ok(hasher.digest())
}

/// A bare image with the program of `file` and no resources. It has the same [`hash_program`].
pub fn extract_program(file: &[u8]) -> Result<Vec<u8>> {
    let mut out = Writer::image();
    for block in read_program_blocks(file)? {
        out.block(&block.id, block.mandatory, |out| out.raw(block.data));
    }
    out.finish_image()
}

fn read_program_blocks(file: &[u8]) -> Result<Vec<Block<'_>>> {
    let mut blocks = container::blocks(file)?;
    blocks.retain(|block| !block.holds_resources());
    Ok(blocks)
}
