//! What has come of each command, and the commands that have done something out of the ordinary.

use std::ops::Range;

use clew_image::Image;
use clew_vm::survey::successors;
use rustc_hash::{FxHashMap, FxHashSet};

use super::command::{Command, hash};
use super::facts::Finding;
use super::novelty::Tries;
use super::position::{Place, Position};
use crate::explore::guide::{FormId, ThingId};

/// How many leads are kept for one stretch of code, or one fact.
const LEADS_EACH: u32 = 3;

/// Code that has run in more turns than this owes nothing to a particular command.
const RARE: u32 = 12;

const MOST_REMEMBERED: usize = 1 << 23;

#[derive(Default)]
pub struct Playbook {
    /// For each byte of the code pool.
    pub is_reached: Vec<bool>,
    stretches: FxHashMap<u32, Stretch>,
    pub leads: Vec<Lead>,
    by_anchor: FxHashMap<Anchor, Vec<usize>>,
    lead_index: FxHashMap<u64, usize>,
    leads_per_fact: FxHashMap<Finding, u32>,
    tries: FxHashMap<u64, u32>,
    /// By the keys in [`Motive::Hook`](super::compose::Motive::Hook).
    pub hook_tries: FxHashMap<u64, Tries>,
    pub mentions: FxHashMap<ThingId, u32>,
    /// Each command with a situation in which it did nothing.
    futile: FxHashSet<u64>,
    /// The commands that hang or lead nowhere that a transcript can go.
    banned: FxHashSet<u64>,
    /// For each form, how often it was tried blindly and how often that paid.
    yields: Vec<(f32, f32)>,
}

/// Of the story's own code.
struct Stretch {
    runs: u32,
    leads: u32,
    /// It has run while the player only waited.
    is_ambient: bool,
    successors: Vec<u32>,
}

/// Where a lead applies.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Anchor {
    Thing(ThingId),
    Place(Place),
}

pub struct Lead {
    pub command: Command,
    pub place: Place,
    /// The rare code that it has run.
    code: Vec<u32>,
    /// What it has achieved.
    pub gains: Vec<Finding>,
    tries: Tries,
    /// How often it was used for its gains, and how often it then made progress.
    pub uses: u32,
    pub successes: u32,
}

impl Playbook {
    pub fn new(image: &Image, forms: usize) -> Self {
        Self {
            is_reached: vec![false; image.code.bytes.len()],
            yields: vec![(0.0, 0.0); forms],
            ..Self::default()
        }
    }

    /// Says whether the code is new.
    pub fn reach(&mut self, code: &Range<u32>) -> bool {
        let bytes = self
            .is_reached
            .get_mut(code.start as usize..code.end as usize);
        let bytes = bytes.filter(|bytes| bytes.first() == Some(&false));
        bytes.map(|bytes| bytes.fill(true)).is_some()
    }

    /// Counts a run of the story's own code, and says whether that is still rare and the player's doing.
    pub fn count_run(&mut self, image: &Image, code: &Range<u32>, has_waited: bool) -> bool {
        let stretch = self.stretches.entry(code.start).or_insert_with(|| Stretch {
            runs: 0,
            leads: 0,
            is_ambient: false,
            successors: successors(image, code.clone()),
        });
        stretch.runs += 1;
        stretch.is_ambient |= has_waited;
        stretch.runs <= RARE && !stretch.is_ambient
    }

    /// Keeps the command as a lead, unless others already do as much. Says whether it did.
    pub fn note_lead(
        &mut self,
        command: &Command,
        from: &Position,
        mut code: Vec<u32>,
        mut gains: Vec<Finding>,
        has_new_text: bool,
    ) -> bool {
        let (anchor, place) = (anchor(command, from), from.scene.place);
        let key = hash((command, anchor));
        if let Some(lead) = self.lead_index.get(&key).map(|&at| &mut self.leads[at]) {
            lead.tries.note(&from.circumstances);

            code.retain(|offset| !lead.code.contains(offset));
            gains.retain(|gain| !lead.gains.contains(gain));
        }
        let has_room = |count: &mut u32| {
            *count += 1;
            *count <= LEADS_EACH
        };
        code.retain(|offset| {
            (self.stretches.get_mut(offset)).is_some_and(|it| has_room(&mut it.leads))
        });
        gains.retain(|&gain| has_room(self.leads_per_fact.entry(gain).or_default()));
        if code.is_empty() && gains.is_empty() && !has_new_text {
            return false;
        }
        let index = *self.lead_index.entry(key).or_insert_with(|| {
            self.by_anchor
                .entry(anchor)
                .or_default()
                .push(self.leads.len());
            let mut tries = Tries::default();
            tries.note(&from.circumstances);
            self.leads.push(Lead {
                tries,
                command: command.clone(),
                place,
                code: Vec::new(),
                gains: Vec::new(),
                uses: 1,
                successes: 1,
            });
            self.leads.len() - 1
        });
        let lead = &mut self.leads[index];
        if !gains.is_empty() {
            (lead.place, lead.uses, lead.successes) = (place, 1, 1);
        }
        lead.code.append(&mut code);
        lead.gains.append(&mut gains);
        true
    }

    pub fn note_errand(&mut self, command: &Command, from: &Position, has_succeeded: bool) {
        if let Some(&index) = self.lead_index.get(&hash((command, anchor(command, from)))) {
            self.leads[index].uses += 1;
            self.leads[index].successes += u32::from(has_succeeded);
        }
    }

    pub fn leads_at<'a>(&'a self, position: &'a Position) -> impl Iterator<Item = &'a Lead> {
        let at_hand = &position.scene.at_hand;
        let anchors = at_hand.iter().map(|&thing| Anchor::Thing(thing));
        let anchors = anchors.chain([Anchor::Place(position.scene.place)]);
        let indices = anchors.filter_map(|anchor| self.by_anchor.get(&anchor));
        let leads = indices.flatten().map(|&index| &self.leads[index]);
        leads.filter(|lead| {
            lead.command
                .things()
                .skip(1)
                .all(|it| at_hand.contains(&it))
        })
    }

    /// High if the lead runs rare code that has a branch which nothing has taken yet.
    pub fn curiosity(&self, lead: &Lead, position: &Position) -> f32 {
        let is_open = |stretch: &&Stretch| {
            let mut next = stretch.successors.iter();
            !stretch.is_ambient
                && next.any(|&offset| self.is_reached.get(offset as usize) == Some(&false))
        };
        let stretches = lead.code.iter().map(|offset| &self.stretches[offset]);
        // Code that many other commands run as well is hardly waiting for this one.
        let share = |it: &Stretch| (4.0 * lead.tries.count as f32 / it.runs as f32).min(1.0);
        let openness = stretches.filter(is_open).map(share).fold(0.08, f32::max);
        openness * lead.tries.novelty(&position.circumstances)
    }

    pub fn note_try(
        &mut self,
        command: &Command,
        from: &Position,
        was_futile: bool,
        was_missed: bool,
    ) {
        if self.futile.len().max(self.tries.len()) > MOST_REMEMBERED {
            self.futile.clear();
            self.tries.retain(|_, tries| *tries > 2);
        }
        command
            .things()
            .for_each(|thing| *self.mentions.entry(thing).or_default() += 1);
        let key = key(command, from);
        *self.tries.entry(key).or_default() += u32::from(!was_missed);
        if was_futile {
            self.futile.insert(hash((key, from.signature)));
        }
    }

    pub fn ban(&mut self, command: &Command, from: &Position) {
        self.banned
            .insert(hash((key(command, from), from.scene.place)));
    }

    pub fn is_banned(&self, command: &Command, position: &Position) -> bool {
        self.banned
            .contains(&hash((key(command, position), position.scene.place)))
    }

    /// How often the command has been tried; `None` if it would be no use here.
    pub fn tries(&self, command: &Command, position: &Position) -> Option<u32> {
        let key = key(command, position);
        let is_useless = self.futile.contains(&hash((key, position.signature)))
            || self.is_banned(command, position);
        (!is_useless).then(|| self.tries.get(&key).copied().unwrap_or(0))
    }

    pub fn note_yield(&mut self, form: FormId, reward: f32) {
        let (tries, rewards) = &mut self.yields[form];
        (*tries, *rewards) = (*tries + 1.0, *rewards + reward);
    }

    /// From 0.05 to about 1.
    pub fn yield_of(&self, form: FormId) -> f32 {
        let (tries, rewards) = self.yields[form];
        0.05 + (4.0 * (rewards + 0.5) / (tries + 8.0)).min(1.0)
    }
}

/// A command that names nothing is another command in each place.
fn key(command: &Command, position: &Position) -> u64 {
    let names_nothing = command.things().next().is_none();
    hash((command, names_nothing.then_some(position.scene.place)))
}

fn anchor(command: &Command, position: &Position) -> Anchor {
    let thing = command.things().next();
    thing.map_or(Anchor::Place(position.scene.place), Anchor::Thing)
}
