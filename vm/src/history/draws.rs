//! Logging the results of `rand`, and giving each call in a replay that of the matching call.
//!
//! A call is identified by a hash of its innermost frames, each with its object and the code that
//! follows the call. So an edit elsewhere, even in the same function, leaves the hash alone.

use std::hash::Hasher;

use clew_image::{Instruction, Opcode, Operand};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::Xxh3Default;

use super::Turn;
use crate::code::{TASK, ends_block};
use crate::machine::{Activation, Vm};
use crate::random::{Algorithm, Random};

/// Later calls in a turn are not logged, and depend on the generator alone.
pub const MAX_DRAWS_PER_TURN: usize = 512;
const HASHED_FRAME_COUNT: usize = 5;
const HASHED_INSTRUCTION_COUNT: usize = 6;

#[derive(Clone, Copy)]
pub struct Draw {
    pub call_hash: u32,
    /// The number of possible results, or one of the constants below.
    pub range: u32,
    pub result: u32,
}

const FULL_RANGE: u32 = 0;
/// The call fills a template, and its result is the generator's position before that.
const TEMPLATE: u32 = 1;

/// The bits of `Draw::call_hash` that must be equal, from the strictest match to the loosest: the
/// whole call stack, the innermost call alone, and none. The looser two also need an equal range.
const MATCH_MASKS: [u32; 3] = [u32::MAX, 0xFFFF_0000, 0];

/// The draws of the turn that is being replayed.
#[derive(Clone)]
pub struct LoggedDraws {
    /// Each with the index of the mask by which a call has taken it.
    draws: Vec<(Draw, Option<usize>)>,
    final_position: Option<u32>,
    /// For new calls, which must not advance the story's generator.
    spare_generator: Random,
    /// The masked hashes of the calls that this build has made. No looser match takes their draws.
    pub known_calls: FxHashSet<u32>,
    /// A loose match took the draw of a later call, so the turn must be replayed again.
    pub has_conflict: bool,
}

impl LoggedDraws {
    pub fn new(turn: &Turn, seed: &[u8], known_calls: FxHashSet<u32>) -> LoggedDraws {
        LoggedDraws {
            draws: turn.draws.iter().map(|&draw| (draw, None)).collect(),
            final_position: turn.final_position,
            spare_generator: Random::seeded(seed),
            known_calls,
            has_conflict: false,
        }
    }

    fn take_result(&mut self, call_hash: u32, range: u32) -> Option<u32> {
        self.known_calls
            .extend(MATCH_MASKS[..2].iter().map(|mask| call_hash & mask));
        for (level, mask) in MATCH_MASKS.into_iter().enumerate() {
            for (draw, usage) in &mut self.draws {
                let is_match = (draw.call_hash ^ call_hash) & mask == 0
                    && match level {
                        0 => (draw.range == TEMPLATE) == (range == TEMPLATE),
                        _ => {
                            draw.range == range
                                && !self
                                    .known_calls
                                    .contains(&(draw.call_hash & MATCH_MASKS[level - 1]))
                        }
                    };
                if is_match && usage.is_none() {
                    *usage = Some(level);
                    return Some(draw.result);
                }
                self.has_conflict |= is_match && *usage > Some(level);
            }
        }
        None
    }

    fn is_past_limit(&self) -> bool {
        self.draws.len() >= MAX_DRAWS_PER_TURN
            && self.draws.iter().all(|(_, usage)| usage.is_some())
    }
}

impl Vm {
    /// A number below `count`, or any number if `count` is `None`.
    #[inline]
    pub(crate) fn draw_number(&mut self, count: Option<u32>) -> u32 {
        let draw = |random: &mut Random| match count {
            Some(count) => random.below(count),
            None => random.next_u32(),
        };
        if count.is_some_and(|count| count <= 1) || !self.logs_draws() {
            return draw(&mut self.globals.random);
        }
        self.make_logged_draw(count.unwrap_or(FULL_RANGE), &mut |random, logged| {
            let fresh = draw(random);
            logged.map_or(fresh, |logged| count.map_or(logged, |count| logged % count))
        })
    }

    /// `None` if the template is nested too deeply or makes too long a string.
    pub(crate) fn draw_text(&mut self, template: &str) -> Option<String> {
        if !self.logs_draws() {
            return self.globals.random.fill_template(template);
        }
        let mut text = None;
        self.make_logged_draw(TEMPLATE, &mut |random, logged_position| {
            logged_position.inspect(|&position| seek_generator(random, position));
            let (_, position) = random.position();
            text = random.fill_template(template);
            position
        });
        text
    }

    /// Logs the generator's position at a prompt. A replay first moves it to the logged one, so that
    /// the calls which this build has lost change no later result.
    pub(super) fn finish_draws(&mut self) {
        let random = &mut self.globals.random;
        let logged_position = self
            .updates
            .draws
            .as_ref()
            .and_then(|draws| draws.final_position);
        logged_position.inspect(|&position| seek_generator(random, position));
        let turn = &mut self.timeline.so_far.turn;
        let has_draws = !turn.draws.is_empty() || logged_position.is_some();
        turn.final_position = has_draws.then(|| random.position().1);
    }

    #[inline]
    fn logs_draws(&self) -> bool {
        let has_room = self.timeline.so_far.turn.draws.len() < MAX_DRAWS_PER_TURN;
        (has_room
            || self
                .updates
                .draws
                .as_ref()
                .is_some_and(|logged| !logged.is_past_limit()))
            && !self.timeline.standing
            && self.options.checkpoints
    }

    /// `draw` gets a generator and any logged result, and returns the result to log.
    #[inline(never)]
    fn make_logged_draw(
        &mut self,
        range: u32,
        draw: &mut dyn FnMut(&mut Random, Option<u32>) -> u32,
    ) -> u32 {
        let call_hash = self.hash_call();
        let result = match &mut self.updates.draws {
            Some(logged) if !logged.is_past_limit() => match logged.take_result(call_hash, range) {
                Some(result) => draw(&mut self.globals.random, Some(result)),
                None => draw(&mut logged.spare_generator, None),
            },
            _ => draw(&mut self.globals.random, None),
        };
        let draws = &mut self.timeline.so_far.turn.draws;
        draws.extend((draws.len() < MAX_DRAWS_PER_TURN).then_some(Draw {
            call_hash,
            range,
            result,
        }));
        result
    }

    fn hash_call(&mut self) -> u32 {
        let story_frames = self
            .activations()
            .filter(|activation| activation.frame.function != TASK);
        let frames: smallvec::SmallVec<_, HASHED_FRAME_COUNT> =
            story_frames.take(HASHED_FRAME_COUNT).collect();
        let site_hash = frames
            .first()
            .map_or(0, |&innermost| self.hash_call_site(innermost));
        let stack_hash = frames.into_iter().fold(0, |hash: u32, activation| {
            let object = activation.frame.context.target.as_object();
            let object = object.filter(|&id| self.heap.image_id(id).is_some());
            let object_hash = object.map_or(0, |id| self.fingerprint_object(id));
            (hash.rotate_left(5) ^ self.hash_call_site(activation) ^ object_hash)
                .wrapping_mul(0x9E37_79B1)
        });
        site_hash & MATCH_MASKS[1] | stack_hash >> 16
    }

    /// Hashes the instruction that `activation` is in and the rest of its statement, without ids.
    fn hash_call_site(&mut self, activation: Activation) -> u32 {
        if let Some(&hash) = self.history.call_site_hashes.get(&activation.pc) {
            return hash;
        }
        let (program, function) = (&self.program, activation.frame.function);
        let code = program
            .code
            .function(function)
            .source
            .bytes(&program.image.code.bytes);
        let (mut hasher, mut offset) = (
            Xxh3Default::new(),
            program.code.offset_before(function, activation.pc),
        );
        for _ in 0..HASHED_INSTRUCTION_COUNT {
            let Ok(instruction) = Instruction::decode(code, offset) else {
                break;
            };
            hasher.update(&[instruction.opcode as u8]);
            for (kind, operand) in instruction
                .opcode
                .operands()
                .iter()
                .zip(instruction.operands)
            {
                let property_name = || program.names()?.property(operand as u16);
                match kind {
                    Operand::U8 | Operand::I8 | Operand::U16 | Operand::I32 => {
                        hasher.update(&operand.to_le_bytes())
                    }
                    Operand::Property => {
                        hasher.update(property_name().unwrap_or_default().as_bytes())
                    }
                    Operand::Constant if instruction.opcode != Opcode::PushLst => {
                        hasher.update(
                            program
                                .image
                                .constants
                                .string_bytes(operand)
                                .unwrap_or_default(),
                        );
                    }
                    _ => {}
                }
            }
            if ends_block(instruction.opcode) || ends_statement(instruction.opcode) {
                break;
            }
            offset += instruction.length;
        }
        let hash = hasher.finish() as u32;
        self.history.call_site_hashes.insert(activation.pc, hash);
        hash
    }
}

/// The congruential generator has no position apart from its state.
fn seek_generator(random: &mut Random, position: u32) {
    let (seed, current_position) = random.position();
    if position != current_position && random.algorithm() != Algorithm::Congruential {
        random.resume(seed, position);
    }
}

fn ends_statement(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        SetLcl1 | SetLcl2 | SetLcl1R0 | SetProp | SetPropSelf | ObjSetProp | Disc | Say | SayVal
    )
}
