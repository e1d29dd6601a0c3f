//! Bob Jenkins's 32-bit ISAAC generator. The one crate that offers it is no longer maintained.

pub const BLOCK_SIZE: usize = 256;

#[derive(Clone, Debug)]
pub struct Isaac {
    memory: [u32; BLOCK_SIZE],
    accumulator: u32,
    previous: u32,
    counter: u32,
}

impl Isaac {
    pub fn unseeded() -> Self {
        Self::mixed([0; BLOCK_SIZE], 1)
    }

    pub fn seeded(key: impl Iterator<Item = u32>) -> Self {
        let mut memory = [0; BLOCK_SIZE];
        memory
            .iter_mut()
            .zip(key)
            .for_each(|(slot, word)| *slot = word);
        Self::mixed(memory, 2)
    }

    fn mixed(mut memory: [u32; BLOCK_SIZE], passes: usize) -> Self {
        const GOLDEN_RATIO: u32 = 0x9E37_79B9;
        let mut state = [GOLDEN_RATIO; 8];
        (0..4).for_each(|_| mix(&mut state));
        for _ in 0..passes {
            for chunk in memory.chunks_mut(8) {
                for (word, added) in state.iter_mut().zip(&*chunk) {
                    *word = word.wrapping_add(*added);
                }
                mix(&mut state);
                chunk.copy_from_slice(&state);
            }
        }
        Self {
            memory,
            accumulator: 0,
            previous: 0,
            counter: 0,
        }
    }

    /// Computes the next block, in the order of use: last result first.
    pub fn fill(&mut self, results: &mut [u32; BLOCK_SIZE]) {
        self.counter = self.counter.wrapping_add(1);
        self.previous = self.previous.wrapping_add(self.counter);
        for (index, result) in results.iter_mut().rev().enumerate() {
            let old = self.memory[index];
            let scrambled = self.accumulator ^ shift(self.accumulator, [13, -6, 2, -16][index % 4]);
            self.accumulator = scrambled.wrapping_add(self.word(index as u32 + 128));
            let new = self
                .word(old >> 2)
                .wrapping_add(self.accumulator)
                .wrapping_add(self.previous);
            self.memory[index] = new;
            self.previous = self.word(new >> 10).wrapping_add(old);
            *result = self.previous;
        }
    }

    fn word(&self, index: u32) -> u32 {
        self.memory[index as usize % BLOCK_SIZE]
    }
}

fn mix(state: &mut [u32; 8]) {
    for (index, bits) in [11, -2, 8, -16, 10, -4, 8, -9].into_iter().enumerate() {
        let at = |offset: usize| (index + offset) % 8;
        state[index] ^= shift(state[at(1)], bits);
        state[at(3)] = state[at(3)].wrapping_add(state[index]);
        state[at(1)] = state[at(1)].wrapping_add(state[at(2)]);
    }
}

/// Shifts left, or right for a negative count.
fn shift(word: u32, bits: i32) -> u32 {
    if bits < 0 {
        word >> -bits
    } else {
        word << bits
    }
}
