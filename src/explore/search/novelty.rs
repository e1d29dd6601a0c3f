//! Whether a command has been tried in circumstances like these.
//!
//! Nearly every state is new as a whole. So a command is worth another try only if some one thing
//! is true that never was when it was tried: a fact, a place, or a thing being at hand.

use std::hash::Hash;

use super::command::hash;

const WORDS: usize = 32;

/// A set of hashes, which errs towards "has it".
#[derive(Clone, Default)]
pub struct Circumstances([u64; WORDS]);

impl Circumstances {
    pub fn add(&mut self, item: impl Hash) {
        let bit = hash(item) as usize % (WORDS * 64);
        self.0[bit / 64] |= 1 << (bit % 64);
    }

    pub fn signature(&self) -> u64 {
        hash(self.0)
    }
}

#[derive(Default)]
pub struct Tries {
    pub count: u32,
    met: Circumstances,
}

impl Tries {
    pub fn note(&mut self, now: &Circumstances) {
        self.count += 1;
        std::iter::zip(&mut self.met.0, now.0).for_each(|(met, now)| *met |= now);
    }

    pub fn news(&self, now: &Circumstances) -> u32 {
        let new = std::iter::zip(self.met.0, now.0).map(|(met, now)| (now & !met).count_ones());
        new.sum()
    }

    /// From 0 to 1.
    pub fn novelty(&self, now: &Circumstances) -> f32 {
        let new = self.news(now).min(2) as f32;
        (0.02 + new.sqrt()) / (1.5 * (self.count.max(1) as f32).sqrt())
    }
}
