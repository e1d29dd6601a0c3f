//! The garbage collector: marking with sticky marks, in two generations.
//!
//! What a story can observe (finalizers, weak entries, enumeration) depends only on the current
//! state and the roots that it is given, never on history. So a dead object that a frozen version
//! may refer to only becomes `State::Absent`, which is a change like any other. Its memory is freed
//! by [`Heap::reclaim`], once history has let go of it.

use super::pool::{PERMANENT, YOUNG};
use super::{Found, Heap};
use crate::list::List;
use crate::object::State;
use crate::text::Text;
use crate::value::{ObjectId, Unpacked, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Only what was made since the last collection.
    Young,
    Full,
}

/// When to collect. Checkpoints include it, so that a replayed turn collects at the same points.
#[derive(Clone, Copy, PartialEq)]
pub struct Pace {
    pub allocated: usize,
    pub nursery: usize,
    pub(crate) promoted: usize,
    /// The size of what the last full collection found alive.
    pub live: usize,
}

/// Small enough to stay in the processor's cache.
const NURSERY: usize = 512 << 10;
const LEAST_GROWTH: usize = 4 << 20;

impl Default for Pace {
    fn default() -> Pace {
        Pace {
            allocated: 0,
            nursery: NURSERY,
            promoted: 0,
            live: 0,
        }
    }
}

impl Pace {
    pub fn due(&self) -> Option<Scope> {
        (self.allocated > self.nursery).then(|| self.scope())
    }

    pub fn scope(&self) -> Scope {
        if self.promoted > self.live.max(LEAST_GROWTH) {
            Scope::Full
        } else {
            Scope::Young
        }
    }
}

#[inline(always)]
pub fn text_size(text: &Text) -> usize {
    48 + text.len()
}

pub fn cell_size(cell: &std::cell::OnceCell<Text>) -> usize {
    cell.get().map_or(0, text_size)
}

#[inline(always)]
pub fn list_size(list: &List) -> usize {
    40 + size_of_val(&**list)
}

/// Gathers the values that are still to be marked.
pub struct Marker<'a> {
    heap: &'a Heap,
    work: &'a mut Work,
}

#[derive(Default)]
struct Work {
    pending: Vec<Value>,
    /// A value with a lower mark has not been reached yet.
    threshold: u32,
    visited: usize,
    weak_is_strong: bool,
}

impl<'a> Marker<'a> {
    #[inline(always)]
    pub fn value(&mut self, value: Value) {
        if !value.is_immediate() && self.heap.mark_of(value) < self.work.threshold {
            self.work.pending.push(value);
        }
    }

    #[inline]
    pub fn values(&mut self, values: &[Value]) {
        self.work.visited += values.len();
        values.iter().for_each(|&value| self.value(value));
    }

    pub fn state(&mut self, state: &State) {
        self.state_since(state, &State::Absent);
    }

    pub fn heap(&self) -> &'a Heap {
        self.heap
    }

    /// Skips the storage that `state` shares with `earlier`.
    pub fn state_since(&mut self, state: &State, earlier: &State) {
        self.heap
            .references(state, earlier, &mut |values| self.values(values));
        if self.work.weak_is_strong {
            state.trace_weak(&mut |value| self.value(value));
        }
    }
}

impl Heap {
    /// Everything that the machine holds must be given to the marker by `roots`.
    pub fn collect(&mut self, scope: Scope, roots: impl FnOnce(&mut Marker)) {
        let full = scope == Scope::Full;
        self.cycle += u32::from(full);
        let threshold = if full { self.cycle } else { YOUNG + 1 };
        let mut work = Work {
            threshold,
            weak_is_strong: !full,
            ..Work::default()
        };
        let mut marker = Marker {
            heap: self,
            work: &mut work,
        };
        roots(&mut marker);
        self.own_roots(scope, &mut marker);
        let mut live = self.mark(&mut work);

        let dying = self.find_finalizable(scope, threshold);
        work.pending.extend(dying.iter().map(|&id| Value::from(id)));
        live += self.mark(&mut work);
        self.awaiting_finalizer.extend(dying);

        self.sweep_young();
        if full {
            self.sweep_old();
            (self.pace.promoted, self.pace.live) = (0, live + work.visited * size_of::<Value>());
        }
        self.remembered.clear();
        self.epoch += 1;
        self.remembered_epoch = self.epoch;
        self.pace.allocated = 0;
        // A large stack or Vector is scanned every time, so it earns a longer interval.
        self.pace.nursery = NURSERY + if full { 0 } else { work.visited * 16 };
    }

    /// Frees what neither the current state nor any state given by `roots` refers to. Stories
    /// cannot tell. Call this right after a freeze.
    pub fn reclaim(&mut self, roots: impl FnOnce(&mut Marker)) {
        self.cycle += 1;
        let mut work = Work {
            threshold: self.cycle,
            weak_is_strong: true,
            ..Work::default()
        };
        let mut marker = Marker {
            heap: self,
            work: &mut work,
        };
        roots(&mut marker);
        for (key, slot) in &self.objects {
            if !slot.state.is_absent() {
                marker.value(ObjectId::from_key(key).into());
                marker.state(&slot.state);
            }
        }
        let cycle = self.cycle;
        self.mark(&mut work);
        self.objects
            .retain(|key, slot| slot.mark >= cycle || ObjectId::from_key(key).is_last_version());
        self.texts.sweep_all(cycle);
        self.lists.sweep_all(cycle);
        self.prune_roster();
    }

    fn own_roots(&self, scope: Scope, marker: &mut Marker) {
        self.awaiting_finalizer
            .iter()
            .for_each(|&id| marker.value(id.into()));
        for (id, before) in &self.journal[self.trial_journal.unwrap_or(self.journal.len())..] {
            marker.value((*id).into());
            marker.state(before);
        }
        if scope == Scope::Full {
            return self
                .roster
                .image_objects()
                .for_each(|id| marker.state(self.state(id)));
        }
        for &(id, entry) in &self.remembered {
            // The state before the first write since the last collection holds nothing young.
            let earlier = entry.and_then(|entry| self.journal.get(entry));
            marker.state_since(
                self.state(id),
                earlier.map_or(&self.absent, |(_, state)| state),
            );
        }
    }

    #[inline(always)]
    fn mark_of(&self, value: Value) -> u32 {
        match value.unpack() {
            Unpacked::Text(id) | Unpacked::Say(id) => self.texts.mark_of(id.0),
            Unpacked::List(id) | Unpacked::Spread(id) => self.lists.mark_of(id.0),
            Unpacked::Object(id) | Unpacked::ObjectMethod(id) => self
                .objects
                .get(id.key())
                .map_or(PERMANENT, |slot| slot.mark),
            _ => PERMANENT,
        }
    }

    /// Returns the size of the strings and objects that it marked.
    fn mark(&mut self, work: &mut Work) -> usize {
        let (threshold, cycle, mut bytes) = (work.threshold, self.cycle, 0);
        while let Some(value) = work.pending.pop() {
            match value.unpack() {
                Unpacked::Text(id) | Unpacked::Say(id)
                    if self.texts.mark(id.0, threshold, cycle) =>
                {
                    bytes += text_size(self.text(id))
                }
                Unpacked::List(id) | Unpacked::Spread(id)
                    if self.lists.mark(id.0, threshold, cycle) =>
                {
                    bytes += 40;
                    Marker { heap: self, work }.values(self.list(id));
                }
                Unpacked::Object(id) | Unpacked::ObjectMethod(id) => {
                    if let Some(slot) = self
                        .objects
                        .get_mut(id.key())
                        .filter(|slot| slot.mark < threshold)
                    {
                        slot.mark = cycle;
                        bytes += size_of_val(slot);
                        if let State::Other(other) = &slot.state {
                            bytes += other.kind().size();
                        }
                        Marker { heap: self, work }.state(self.state(id));
                    }
                }
                _ => {}
            }
        }
        bytes
    }

    fn find_finalizable(&mut self, scope: Scope, threshold: u32) -> Vec<ObjectId> {
        let Some(finalize) = self.finalizer else {
            return Vec::new();
        };
        let old = self
            .roster
            .run_time_objects()
            .filter(|_| scope == Scope::Full);
        let mut dying: Vec<ObjectId> = old
            .chain(self.young.iter().copied())
            .filter(|&id| {
                self.objects
                    .get(id.key())
                    .is_some_and(|slot| slot.mark < threshold)
            })
            .collect();
        dying.retain(|&id| {
            let Some(shape) = self
                .plain(id)
                .filter(|plain| !plain.finalized)
                .map(|plain| plain.shape)
            else {
                return false;
            };
            if matches!(self.find(shape, finalize), Found::Missing) {
                return false;
            }
            if let State::Plain(plain) = self.state_mut(id) {
                plain.finalized = true;
            }
            true
        });
        dying
    }

    fn sweep_young(&mut self) {
        let mut young = std::mem::take(&mut self.young);
        for id in young.drain(..) {
            let slot = &mut self.objects[id.key()];
            if slot.mark == YOUNG {
                self.free(id);
                continue;
            }
            self.pace.promoted += size_of_val(slot) + slot.state.bytes_since(&State::Absent);
            slot.on_roster = true;
            self.roster.add(slot.serial, id);
            self.born.push(id);
        }
        self.young = young;
        self.pace.promoted += self.texts.sweep_young(cell_size) + self.lists.sweep_young(list_size);
    }

    fn sweep_old(&mut self) {
        for id in self.roster.run_time_objects().collect::<Vec<_>>() {
            match self.objects.get(id.key()) {
                Some(slot) if slot.mark >= self.cycle || slot.state.is_absent() => {}
                Some(slot) if slot.pinned => self.replace(id, State::Absent),
                _ => self.free(id),
            }
        }
        self.prune_roster();
        self.born.retain(|id| self.objects.contains_key(id.key()));
        for id in self
            .roster
            .image_objects()
            .chain(self.roster.run_time_objects())
            .collect::<Vec<_>>()
        {
            self.drop_dead_weak(id);
        }
        self.texts.sweep_unpinned(self.cycle);
        self.lists.sweep_unpinned(self.cycle);
    }

    /// Removes the object's weak references to objects that no longer exist.
    pub fn drop_dead_weak(&mut self, id: ObjectId) {
        let is_dead = |value: Value| {
            value
                .as_object()
                .is_some_and(|id| self.state(id).is_absent())
        };
        let mut any_dead = false;
        self.state(id)
            .trace_weak(&mut |value| any_dead |= is_dead(value));
        if any_dead {
            let mut state = self.state(id).clone();
            state.drop_weak(&is_dead);
            self.replace(id, state);
        }
    }

    #[inline]
    fn free(&mut self, id: ObjectId) {
        if !id.is_last_version() {
            self.objects.remove(id.key());
        } else if let Some(slot) = self.objects.get_mut(id.key()) {
            slot.put(State::Absent);
            slot.mark = PERMANENT;
        }
    }
}
