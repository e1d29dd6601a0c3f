//! The generators behind `rand`, draw for draw the same as the reference's.
//!
//! A generator is saved as its seed and the number of draws since, and is rebuilt by drawing
//! again. In memory, copies share a block of results that were drawn ahead.

mod isaac;
mod template;

use std::rc::Rc;

use rand_mt::Mt;

use isaac::{BLOCK_SIZE, Isaac};

/// After this many draws a generator seeds itself afresh, which bounds the time to rebuild one.
const MAX_DRAWS: u32 = 1 << 26;

#[derive(Clone, Debug, PartialEq)]
pub struct Random {
    pub(crate) algorithm: Algorithm,
    pub(crate) isaac: Stream,
    pub(crate) congruential: u32,
    pub(crate) twister: Stream,
}

/// Numbered as the `RNG_…` constants are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Algorithm {
    Isaac = 1,
    Congruential = 2,
    Twister = 3,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Seed {
    None,
    Integer(i32),
    Bytes(Rc<[u8]>),
}

impl Random {
    /// The state in which `frob -S` starts a story.
    pub fn unseeded() -> Self {
        Self {
            algorithm: Algorithm::Isaac,
            isaac: Stream::new(Seed::None),
            congruential: 0,
            twister: Stream::new(Seed::None),
        }
    }

    /// The default algorithm, seeded from `bytes`.
    pub fn seeded(bytes: &[u8]) -> Self {
        let mut random = Self::unseeded();
        random.seed(Seed::Bytes(bytes.into()));
        random
    }

    pub fn algorithm(&self) -> Algorithm {
        self.algorithm
    }

    /// Switches algorithm. Each carries on from where it last stopped.
    pub fn select(&mut self, algorithm: Algorithm) {
        self.algorithm = algorithm;
    }

    /// Restarts the selected algorithm.
    pub fn seed(&mut self, seed: Seed) {
        self.resume(seed, 0);
    }

    /// Puts the selected algorithm where [`Random::position`] found it.
    pub fn resume(&mut self, seed: Seed, draws: u32) {
        match self.algorithm {
            Algorithm::Isaac => {
                self.isaac = Stream {
                    draws,
                    ..Stream::new(seed)
                }
            }
            Algorithm::Twister => {
                self.twister = Stream {
                    draws,
                    ..Stream::new(seed)
                }
            }
            Algorithm::Congruential => {
                self.congruential = match seed {
                    Seed::None => 0,
                    Seed::Integer(value) => value as u32,
                    Seed::Bytes(bytes) => {
                        let mut checksum = crc32fast::Hasher::new_with_initial(!0);
                        checksum.update(&bytes);
                        !checksum.finalize()
                    }
                }
            }
        }
    }

    /// The selected algorithm's seed, and the number of draws since.
    pub fn position(&self) -> (Seed, u32) {
        match self.algorithm {
            Algorithm::Isaac => (self.isaac.seed.clone(), self.isaac.draws),
            Algorithm::Twister => (self.twister.seed.clone(), self.twister.draws),
            Algorithm::Congruential => (Seed::Integer(self.congruential as i32), 0),
        }
    }

    pub fn next_u32(&mut self) -> u32 {
        match self.algorithm {
            Algorithm::Isaac => self.isaac.next(Engine::isaac),
            Algorithm::Twister => self.twister.next(Engine::twister),
            Algorithm::Congruential => {
                self.congruential = self.congruential.wrapping_mul(1_664_525).wrapping_add(1);
                self.congruential
            }
        }
    }

    /// A number from 0 to `count - 1`. It uses up a draw even if `count` is 0 or 1.
    pub fn below(&mut self, count: u32) -> u32 {
        ((u64::from(self.next_u32()) * u64::from(count)) >> 32) as u32
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Stream {
    pub(crate) seed: Seed,
    pub(crate) draws: u32,
    /// The block that holds the latest draw.
    pub(crate) block: Option<Rc<Block>>,
}

impl PartialEq for Stream {
    fn eq(&self, other: &Self) -> bool {
        self.draws == other.draws && self.seed == other.seed
    }
}

impl Stream {
    fn new(seed: Seed) -> Self {
        Self {
            seed,
            draws: 0,
            block: None,
        }
    }

    fn next(&mut self, start: fn(&Seed) -> Engine) -> u32 {
        self.draws %= MAX_DRAWS;
        let index = self.draws as usize % BLOCK_SIZE;
        let block = self.block.get_or_insert_with(|| {
            let mut block = Block {
                engine: start(&self.seed),
                results: [0; BLOCK_SIZE],
            };
            (0..self.draws.div_ceil(BLOCK_SIZE as u32)).for_each(|_| block.refill());
            Rc::new(block)
        });
        if index == 0 {
            Rc::make_mut(block).refill();
        }
        let result = block.results[index];
        self.draws += 1;
        if self.draws == MAX_DRAWS {
            let bytes = block.results[..8]
                .iter()
                .flat_map(|word| word.to_le_bytes());
            *self = Self::new(Seed::Bytes(bytes.collect()));
        }
        result
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Block {
    engine: Engine,
    results: [u32; BLOCK_SIZE],
}

impl Block {
    fn refill(&mut self) {
        match &mut self.engine {
            Engine::Isaac(engine) => engine.fill(&mut self.results),
            Engine::Twister(engine) => self.results.fill_with(|| engine.next_u32()),
        }
    }
}

#[derive(Clone, Debug)]
enum Engine {
    Isaac(Box<Isaac>),
    Twister(Box<Mt>),
}

impl Engine {
    fn isaac(seed: &Seed) -> Self {
        Self::Isaac(Box::new(match seed {
            Seed::None => Isaac::unseeded(),
            Seed::Bytes(bytes) => Isaac::seeded(words(bytes)),
            Seed::Integer(value) => {
                let key = [&value.to_le_bytes(), value.to_string().as_bytes()].concat();
                Isaac::seeded(words(&key))
            }
        }))
    }

    fn twister(seed: &Seed) -> Self {
        // The reference passes over the first few results.
        let (mut engine, skipped) = match seed {
            Seed::None => (Mt::new_unseeded(), 0),
            Seed::Integer(value) => (Mt::new(*value as u32), 37),
            Seed::Bytes(bytes) if bytes.is_empty() => (Mt::new_with_key([0]), 1),
            Seed::Bytes(bytes) => (Mt::new_with_key(words(bytes)), 1),
        };
        for _ in 0..skipped {
            engine.next_u32();
        }
        Self::Twister(Box::new(engine))
    }
}

/// Little-endian words, the last padded with zeros.
fn words(bytes: &[u8]) -> impl Iterator<Item = u32> + Clone {
    bytes.chunks(4).map(|chunk| {
        chunk
            .iter()
            .rfold(0, |word, &byte| word << 8 | u32::from(byte))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn first_draws_match_the_reference() {
        let text = || Seed::Bytes(b"abc".as_slice().into());
        for (algorithm, seed, expected) in [
            (Algorithm::Isaac, Seed::None, 0x71D7_1FD2),
            (Algorithm::Isaac, text(), 144_938_764),
            (Algorithm::Isaac, Seed::Integer(42), 1_698_001_819),
            (Algorithm::Congruential, Seed::Integer(42), 69_910_051),
            (Algorithm::Congruential, text(), -1_369_726_319),
            (Algorithm::Twister, Seed::Integer(42), 99_052_376),
            (Algorithm::Twister, text(), 839_068_221),
        ] {
            let mut random = Random::unseeded();
            random.select(algorithm);
            random.seed(seed);
            assert_eq!(random.next_u32() as i32, expected);
        }
    }

    #[test]
    fn later_blocks_match_the_reference() {
        let mut random = Random::unseeded();
        let draw = std::iter::repeat_with(|| random.next_u32()).nth(999);
        assert_eq!(draw.unwrap() as i32, 915_054_878);
    }

    #[test]
    fn a_generator_resumes_from_any_position() {
        let mut random = Random::seeded(b"key");
        for _ in 0..2 * BLOCK_SIZE + 2 {
            let (seed, draws) = random.position();
            let mut resumed = Random::unseeded();
            resumed.resume(seed, draws);
            assert_eq!(resumed.next_u32(), random.next_u32());
        }
    }
}
