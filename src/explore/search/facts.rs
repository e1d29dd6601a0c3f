//! The state of a story as facts, with what each is worth.
//!
//! Most of what a turn changes is bookkeeping: counters, pronouns and caches. That is known by
//! changing all the time, or by taking many values. What is left is worth more if the story's own
//! code uses it, if it is a switch, and the fewer objects it applies to. So a story's flag or a lit
//! lamp outweighs the library's note that a thing was seen.

use std::sync::Arc;

use clew_vm::survey::Change;
use rustc_hash::{FxHashMap, FxHashSet};

use super::WEIGHTY;
use super::compose::Motive;
use super::novelty::Circumstances;
use crate::explore::guide::Guide;

/// Stands for a property that says whether the player carries the object.
pub const CARRIED: u16 = u16::MAX;

const MOST_VALUES: usize = 8;

/// A property is bookkeeping if more than one in so many blind commands changes it.
const NOISE_ODDS: u32 = 6;
const LEAST_SAMPLE: u32 = 30;

pub type FactId = u32;

/// A fact with a value.
pub type Finding = (FactId, u64);

/// The facts that differ from the first prompt, in order.
pub type State = Arc<Vec<Finding>>;

/// A property, or else the one collection that an object is.
pub type Family = (u32, u16);

pub fn family(object: u32, property: u16) -> Family {
    (if property == 0 { object } else { 0 }, property)
}

#[derive(Default)]
pub struct Facts {
    location: Option<u16>,
    /// The properties that the story's own code uses.
    used: FxHashSet<u16>,
    ids: FxHashMap<(u32, u16, Option<u64>), FactId>,
    facts: Vec<Fact>,
    family_ids: FxHashMap<Family, usize>,
    families: Vec<Kin>,
    pub noisy: Arc<FxHashSet<Family>>,
    samples: u32,
}

struct Fact {
    family: usize,
    initial: u64,
    values: Vec<u64>,
    /// The value that it took as new code of the story's ran.
    plot_value: Option<u64>,
    /// It has changed while the player only waited.
    is_ambient: bool,
    changes: u32,
}

struct Kin {
    key: Family,
    members: u32,
    changes: u32,
    last_sample: u32,
    is_noisy: bool,
    is_used: bool,
    /// It has held something other than `true` and `nil`.
    has_values: bool,
    /// Play has put it back as it was, as it can a door or a lamp.
    is_reversible: bool,
}

#[derive(Default)]
pub struct Effect {
    /// Without bookkeeping, or what changes by itself.
    pub set: Vec<Finding>,
    /// What no turn had set before.
    pub new: Vec<Finding>,
}

impl Facts {
    pub fn new(guide: &Guide) -> Self {
        Self {
            location: guide.world.as_ref().map(|world| world.location),
            used: guide.plot.properties.clone(),
            ..Self::default()
        }
    }

    /// `is_plot` says that the turn ran new code of the story's.
    pub fn apply(
        &mut self,
        state: &mut State,
        changes: &[Change],
        motive: Motive,
        is_plot: bool,
    ) -> Effect {
        let is_blind = motive == Motive::Blind;
        self.samples += u32::from(is_blind);
        let mut effect = Effect::default();
        for change in changes {
            let id = self.identify(change);
            if is_blind {
                self.count_change(id);
            }
            if self.is_noise(id) {
                continue;
            }
            let (fact, finding) = (&mut self.facts[id as usize], (id, change.after));
            if change.after != fact.initial && !fact.values.contains(&change.after) {
                fact.values.push(change.after);
                fact.plot_value = fact.plot_value.or(is_plot.then_some(change.after));
                effect.new.push(finding);
            }
            let kin = &mut self.families[fact.family];
            kin.has_values |= !change.is_flag();
            kin.is_reversible |= change.after == fact.initial;
            fact.is_ambient |= motive == Motive::Wait && change.property != CARRIED;
            effect.set.extend((!fact.is_ambient).then_some(finding));
            let state = Arc::make_mut(state);
            match state.binary_search_by_key(&id, |&(id, _)| id) {
                Ok(index) if change.after == fact.initial => drop(state.remove(index)),
                Ok(index) => state[index] = finding,
                Err(_) if change.after == fact.initial => {}
                Err(index) => state.insert(index, finding),
            }
        }
        effect
    }

    fn identify(&mut self, change: &Change) -> FactId {
        let key = (change.object, change.property, change.element);
        *self.ids.entry(key).or_insert_with(|| {
            let key = family(change.object, change.property);
            let family = *self.family_ids.entry(key).or_insert_with(|| {
                self.families.push(Kin {
                    key,
                    members: 0,
                    changes: 0,
                    last_sample: 0,
                    is_noisy: false,
                    is_used: self.used.contains(&change.property),
                    has_values: false,
                    is_reversible: false,
                });
                self.families.len() - 1
            });
            self.families[family].members += 1;
            self.facts.push(Fact {
                family,
                initial: change.before,
                values: Vec::new(),
                plot_value: None,
                is_ambient: false,
                changes: 0,
            });
            self.facts.len() as FactId - 1
        })
    }

    fn count_change(&mut self, id: FactId) {
        let fact = &mut self.facts[id as usize];
        fact.changes += 1;
        let kin = &mut self.families[fact.family];
        kin.changes += u32::from(kin.last_sample != self.samples);
        kin.last_sample = self.samples;
        let always_matters = kin.key.1 == CARRIED || Some(kin.key.1) == self.location;
        if !always_matters && kin.changes * NOISE_ODDS > self.samples.max(LEAST_SAMPLE) {
            kin.is_noisy = true;
            Arc::make_mut(&mut self.noisy).insert(kin.key);
        }
    }

    fn is_noise(&self, id: FactId) -> bool {
        let fact = &self.facts[id as usize];
        self.families[fact.family].is_noisy
            || fact.values.len() > MOST_VALUES
            || fact.changes * NOISE_ODDS > self.samples.max(LEAST_SAMPLE)
    }

    /// How much progress it is to have a fact so, from about -1 to 1.
    pub fn worth(&self, (id, value): Finding) -> f32 {
        let fact = &self.facts[id as usize];
        let kin = &self.families[fact.family];
        let is_plot = fact.plot_value == Some(value);
        match kin.key.1 {
            _ if value == fact.initial => 0.0,
            CARRIED if value == 0 => -1.0,
            CARRIED => 1.0,
            _ if self.is_noise(id) || fact.is_ambient && fact.values.len() > 1 => 0.0,
            property if Some(property) == self.location => 0.5 * f32::from(is_plot),
            _ => {
                let share = 1.0 / (kin.members as f32).sqrt();
                match () {
                    () if kin.is_used && is_plot => (2.0 * share).min(1.0),
                    () if !kin.has_values && (kin.is_used && share > 0.4 || kin.is_reversible) => {
                        share.clamp(0.3, 0.8)
                    }
                    () if kin.is_used => (0.4 * share).max(WEIGHTY),
                    () if !kin.has_values => 0.4 * share,
                    () if is_plot => 0.25 * share,
                    () => 0.1 * share,
                }
            }
        }
    }

    /// How much the first state with this fact deserves to be played on from.
    pub fn interest(&self, finding: Finding) -> f32 {
        match self.is_noise(finding.0) {
            true => 0.0,
            false => self.worth(finding).max(0.1),
        }
    }

    /// Nothing, if the fact comes about by itself.
    pub fn credit(&self, finding: Finding) -> f32 {
        match self.facts[finding.0 as usize].is_ambient {
            true => 0.0,
            false => self.worth(finding),
        }
    }

    /// The progress that the player's own doing has made.
    pub fn gain(&self, before: &State, effect: &Effect) -> f32 {
        let replaced = |id| {
            before
                .binary_search_by_key(&id, |&(id, _)| id)
                .map_or(0.0, |at| self.worth(before[at]))
        };
        effect
            .set
            .iter()
            .map(|&it| self.worth(it) - replaced(it.0))
            .sum()
    }

    pub fn circumstances(&self, state: &State, least_worth: f32) -> Circumstances {
        let mut circumstances = Circumstances::default();
        let weighty = state
            .iter()
            .filter(|&&it| self.worth(it).abs() >= least_worth);
        weighty.for_each(|finding| circumstances.add(finding));
        circumstances
    }

    pub fn progress(&self, state: &State) -> f32 {
        state.iter().map(|&finding| self.worth(finding)).sum()
    }
}

pub fn holds(state: &State, finding: Finding) -> bool {
    state.binary_search(&finding).is_ok()
}
