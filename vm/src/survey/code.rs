//! What an image's code refers to, and where it can go.

use std::ops::Range;

use clew_image::{Image, Instruction};

use crate::code::{ends_block, targets};

/// The offsets at which a stretch from [`Vm::take_reached`](crate::Vm::take_reached) can go on.
pub fn successors(image: &Image, stretch: Range<u32>) -> Vec<u32> {
    let (mut offset, mut found) = (stretch.start, Vec::new());
    while offset < stretch.end
        && let Ok(instruction) = Instruction::decode(&image.code.bytes, offset)
    {
        found.extend(targets(&instruction));
        offset += instruction.length;
        found.extend((offset >= stretch.end && !ends_block(instruction.opcode)).then_some(offset));
    }
    found
}
