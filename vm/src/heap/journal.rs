//! Turning the record of writes into frozen changes, or taking it back after a trial.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Heap, collect};
use crate::object::{Plain, State};
use crate::table::Table;
use crate::value::ObjectId;

#[derive(Clone)]
pub struct Change {
    pub id: ObjectId,
    pub before: State,
    pub after: State,
}

impl Change {
    /// Roughly what keeping the new state costs, unless history will keep it as edits.
    pub fn bytes(&self) -> usize {
        let slot = if self.before.is_absent() {
            size_of::<super::Slot>()
        } else {
            0
        };
        slot + if self.after.as_plain().is_some_and(Plain::is_large) {
            0
        } else {
            self.after.bytes_since(&self.before)
        }
    }
}

/// The start of a stretch of writes that can be taken back without entering history.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Trial {
    journal_start: usize,
    remembered: (u32, usize),
    first_serial: u64,
    outermost: bool,
}

impl Heap {
    /// What differs from the last freeze, and the bytes that keeping it costs. Call this right
    /// after a collection, and outside any trial.
    pub fn freeze(&mut self) -> (Vec<Change>, usize) {
        debug_assert!(self.young.is_empty() && self.trial_journal.is_none());
        let (mut changes, mut shared_bytes) =
            (Vec::with_capacity(self.born.len() + self.journal.len()), 0);
        // A stamp of zero is older than every epoch, and here also marks an object as seen.
        let born = self.born.drain(..).map(|id| (id, State::Absent));
        for (id, before) in born.chain(self.journal.drain(..)) {
            let Some(slot) = self
                .objects
                .get_mut(id.key())
                .filter(|slot| slot.stamp != 0)
            else {
                continue;
            };
            slot.stamp = 0;
            slot.pinned = true;
            if slot.state == before {
                slot.state = before;
                continue;
            }
            match &mut slot.state {
                State::Plain(plain) if plain.is_large() => {}
                State::Plain(Plain { values, .. }) => {
                    let (shared, was_kept) = self.frozen_values.intern(
                        &**values,
                        |other| other == values,
                        || values.clone(),
                    );
                    *values = shared;
                    shared_bytes += if was_kept {
                        slot.state.bytes_since(&before)
                    } else {
                        0
                    };
                }
                State::Vector(items) => items.shrink_to_fit(),
                State::Table(table) => Rc::get_mut(table)
                    .into_iter()
                    .for_each(Table::shrink_to_fit),
                _ => {}
            }
            changes.push(Change {
                id,
                before,
                after: slot.state.clone(),
            });
        }
        self.start_journal();
        let pooled = self.texts.pin(collect::cell_size) + self.lists.pin(collect::list_size);
        let bytes = changes.iter().map(Change::bytes).sum::<usize>() - shared_bytes + pooled;
        (changes, bytes)
    }

    /// The states at the last freeze of the objects that have been written since.
    pub fn unfrozen(&self) -> impl Iterator<Item = (ObjectId, &State)> {
        let mut seen = FxHashSet::default();
        let pinned = |id: ObjectId| self.objects.get(id.key()).is_some_and(|slot| slot.pinned);
        self.journal
            .iter()
            .filter(move |(id, _)| pinned(*id) && seen.insert(*id))
            .map(|(id, state)| (*id, state))
    }

    pub fn begin_trial(&mut self) -> Trial {
        let (journal_start, outermost) = (self.journal.len(), self.trial_journal.is_none());
        self.trial_journal.get_or_insert(journal_start);
        self.start_journal();
        let remembered = (self.remembered_epoch, self.remembered.len());
        Trial {
            journal_start,
            remembered,
            first_serial: self.next_serial,
            outermost,
        }
    }

    pub fn in_trial(&self) -> bool {
        self.trial_journal.is_some()
    }

    /// The objects that existed when the trial began and were written in it, in order of first write.
    pub fn trial_changes(&self, trial: Trial) -> Vec<Change> {
        let mut seen = FxHashSet::default();
        let entries = self
            .journal
            .get(trial.journal_start..)
            .unwrap_or_default()
            .iter();
        entries
            .filter(|(id, _)| self.serial(*id) < trial.first_serial && seen.insert(*id))
            .map(|(id, before)| Change {
                id: *id,
                before: before.clone(),
                after: self.state(*id).clone(),
            })
            .collect()
    }

    /// Ends the trial, and gives each of `put_back` its state from before.
    pub fn end_trial(&mut self, trial: Trial, put_back: Vec<Change>) {
        let mut restored = FxHashSet::default();
        for Change { id, before, .. } in put_back {
            // An object that a collection found dead was garbage before the trial too.
            if !self.state(id).is_absent() {
                self.replace(id, before);
                restored.insert(id);
            }
        }
        let mut entries = self
            .journal
            .split_off(trial.journal_start.min(self.journal.len()));
        entries.retain(|(id, _)| !restored.contains(id) && self.serial(*id) < trial.first_serial);
        self.journal.append(&mut entries);
        let (epoch, start) = trial.remembered;
        let start = if epoch == self.remembered_epoch {
            start
        } else {
            0
        };
        self.remembered[start..]
            .iter_mut()
            .for_each(|(_, entry)| *entry = None);
        if trial.outermost {
            self.trial_journal = None;
        }
        self.start_journal();
    }

    fn start_journal(&mut self) {
        self.epoch += 1;
        self.journal_epoch = self.epoch;
    }
}
