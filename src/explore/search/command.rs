//! A command as a form and what fills its slots.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use crate::explore::guide::{FormId, Guide, Part, ThingId};

#[derive(Clone, PartialEq, Hash)]
pub struct Command {
    /// Who is ordered to do it.
    pub addressee: Option<ThingId>,
    /// Without one, the command is its only filler.
    pub form: Option<FormId>,
    pub fillers: Vec<Filler>,
}

#[derive(Clone, PartialEq, Hash)]
pub enum Filler {
    /// It has to be at hand.
    Thing(ThingId),
    Words(Arc<str>),
}

impl Command {
    pub fn literal(line: impl Into<Arc<str>>) -> Self {
        Self {
            addressee: None,
            form: None,
            fillers: vec![Filler::Words(line.into())],
        }
    }

    pub fn things(&self) -> impl Iterator<Item = ThingId> {
        let named = self.fillers.iter().filter_map(|filler| match filler {
            Filler::Thing(thing) => Some(*thing),
            Filler::Words(_) => None,
        });
        self.addressee.into_iter().chain(named)
    }

    pub fn line(&self, guide: &Guide) -> String {
        let phrase = |thing: ThingId| &*guide.things.all[thing].phrase;
        let mut fillers = self.fillers.iter().map(|filler| match filler {
            Filler::Thing(thing) => phrase(*thing),
            Filler::Words(words) => words,
        });
        let words: Vec<_> = match self.form {
            None => fillers.collect(),
            Some(form) => (guide.verbs.forms[form].parts.iter())
                .filter_map(|part| match part {
                    Part::Word(word) => Some(&**word),
                    _ => fillers.next(),
                })
                .collect(),
        };
        let order = self.addressee.map(|thing| format!("{}, ", phrase(thing)));
        // A transcript could not hold a line break, and would give a slash to the player.
        let line = order.unwrap_or_default() + &words.join(" ");
        let line = line.replace(char::is_control, " ");
        line.trim_start_matches(['/', ' ']).trim_end().to_owned()
    }
}

pub fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
