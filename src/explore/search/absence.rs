//! Notices when the parser does not find a thing, as in the dark or inside a shut box.
//!
//! What the parser says then is learnt by naming things that are far away.

use rustc_hash::FxHashMap;

use super::command::hash;
use crate::explore::guide::{Guide, ThingId};
use crate::explore::passages::words;

#[derive(Default)]
pub struct Absence {
    /// Each reply to a far thing, with the first such thing and whether another has had it too.
    refusals: FxHashMap<u64, (ThingId, bool)>,
    /// How often each thing has been missed since it was last found or shown.
    misses: FxHashMap<ThingId, u32>,
}

impl Absence {
    pub fn note_refusal(&mut self, far_thing: ThingId, line: &str, reply: &str) {
        let entry = self.refusals.entry(wording(line, reply));
        let (first, is_general) = entry.or_insert((far_thing, false));
        *is_general |= *first != far_thing;
    }

    /// Says whether the parser missed any of the things.
    pub fn note_reply(
        &mut self,
        guide: &Guide,
        things: &[ThingId],
        line: &str,
        reply: &str,
    ) -> bool {
        let refusal = self.refusals.get(&wording(line, reply));
        let is_missed = !things.is_empty() && refusal.is_some_and(|&(_, is_general)| is_general);
        let is_blamed = |thing: ThingId| reply.contains(&*guide.things.all[thing].phrase);
        let blames_none = !things.iter().any(|&thing| is_blamed(thing));
        for &thing in things {
            if !is_missed {
                self.forget(thing);
            } else if blames_none || is_blamed(thing) {
                *self.misses.entry(thing).or_default() += 1;
            }
        }
        is_missed
    }

    pub fn forget(&mut self, thing: ThingId) {
        self.misses.remove(&thing);
    }

    pub fn chance_of_finding(&self, thing: ThingId) -> f32 {
        let misses = self.misses.get(&thing).map_or(0.0, |&count| count as f32);
        (1.0 / (1.0 + misses * misses)).max(0.01)
    }
}

/// The first sentence of a reply, without the words that it repeats from the command.
fn wording(line: &str, reply: &str) -> u64 {
    let sentence = reply
        .trim_start()
        .split(['.', '\n'])
        .next()
        .unwrap_or_default();
    let own = words(sentence).filter(|&word| word.len() > 2 && !line.contains(word));
    own.fold(0, |sum, word| hash((sum, word)))
}
