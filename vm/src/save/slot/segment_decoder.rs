//! Decoding a segment into versions and checkpoints. The story's objects do not change.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::history::{Checkpoint, Log, Savepoints, SegmentId, Version};
use crate::machine::Vm;
use crate::object::State;
use crate::save::container::{SaveError, damaged};
use crate::save::reader::{Patches, Reader, apply_patches};
use crate::save::schema::history::{Format1Body, SegmentBody, StoredSavepoint};
use crate::value::{ObjectId, Value};

pub struct DecodedSegment {
    /// By `StoredCheckpoint::prompt`, each with the data of its edge. Their logs are empty.
    pub checkpoints: FxHashMap<u64, (Checkpoint, Option<Value>)>,
    /// By number. Savepoints do not keep their versions alive, so `versions` does.
    pub savepoints: Vec<Savepoints>,
    pub versions: Vec<Rc<Version>>,
    /// From the last body.
    pub live: Rc<Version>,
    pub extra: (Value, Patches),
}

/// Joins `bodies` into one, with the copied objects in its first version.
pub fn parse_bodies(
    vm: &mut Vm,
    reader: &mut Reader,
    bodies: &[Vec<u8>],
    is_format1: bool,
) -> Result<SegmentBody, SaveError> {
    let (mut joined, mut all_copies) = (SegmentBody::default(), Vec::new());
    for bytes in bodies {
        let (copies, body): (_, SegmentBody) = match is_format1 {
            true => (reader.record::<Format1Body>(vm, bytes))
                .map(|(copies, body)| (copies, body.into()))?,
            false => reader.record(vm, bytes)?,
        };
        all_copies.extend(copies);
        joined.versions.extend(body.versions);
        joined.savepoints.extend(body.savepoints);
        joined.checkpoints.extend(body.checkpoints);
        (joined.live, joined.extra) = (body.live, body.extra);
    }
    let (_, first_patches) = joined
        .versions
        .first_mut()
        .ok_or_else(|| damaged("it has no objects"))?;
    first_patches.extend(all_copies);
    Ok(joined)
}

/// `id` is `None` for bodies that will not be stored as a segment.
pub fn decode_segment(
    vm: &mut Vm,
    id: Option<SegmentId>,
    bodies: &[Vec<u8>],
    is_format1: bool,
) -> Result<DecodedSegment, SaveError> {
    vm.record_initial_states();
    let mut reader = match is_format1 {
        true => Reader::default(),
        false => Reader::for_segment(vm),
    };
    let body = parse_bodies(vm, &mut reader, bodies, is_format1)?;

    let mut builder = VersionBuilder {
        versions: vec![vm.history.origin.clone()],
        states: FxHashMap::default(),
        displaced_states: FxHashMap::default(),
        total_bytes: 0,
    };
    let mut stored_versions = body.versions.into_iter();
    let built = stored_versions.try_for_each(|(parent, patches)| builder.add(vm, parent, patches));
    for (id, state) in builder.displaced_states {
        vm.heap.stage(id, state);
    }
    built?;
    let versions = builder.versions;

    let mut savepoints = vec![Savepoints::default()];
    for stored in body.savepoints {
        let stack = match stored {
            StoredSavepoint::Local(version, older) => {
                let mut stack = get_numbered(&savepoints, older)?;
                stack.push(&get_numbered(&versions, version)?);
                id.inspect(|&id| stack.set_location((id, savepoints.len())));
                stack
            }
            StoredSavepoint::External(segment, number) => {
                Savepoints::from_location((*segment, number))
            }
        };
        savepoints.push(stack);
    }
    let mut checkpoints = FxHashMap::default();
    for stored in body.checkpoints {
        let checkpoint = Checkpoint {
            version: get_numbered(&versions, stored.version)?,
            savepoints: get_numbered(&savepoints, stored.savepoints)?,
            log: Log::default(),
            machine: stored.machine,
        };
        checkpoints.insert(stored.prompt, (checkpoint, stored.data));
    }
    Ok(DecodedSegment {
        checkpoints,
        savepoints,
        live: get_numbered(&versions, body.live)?,
        versions,
        extra: body.extra,
    })
}

pub fn get_numbered<T: Clone>(items: &[T], number: usize) -> Result<T, SaveError> {
    let item = items.get(number).cloned();
    item.ok_or_else(|| damaged("its history is inconsistent"))
}

struct VersionBuilder {
    versions: Vec<Rc<Version>>,
    /// The states in the last of `versions` that may differ from the image's.
    states: FxHashMap<ObjectId, State>,
    /// The heap's own states of the objects that were given a decoded state, so that the tables
    /// which have them as keys could be hashed.
    displaced_states: FxHashMap<ObjectId, State>,
    total_bytes: usize,
}

impl VersionBuilder {
    fn add(&mut self, vm: &mut Vm, parent: usize, patches: Patches) -> Result<(), SaveError> {
        let parent = get_numbered(&self.versions, parent)?;
        let previous = &self.versions[self.versions.len() - 1];
        self.states
            .extend(previous.difference(&parent, &vm.history.initial));
        let mut changes = apply_patches(vm, patches, |vm, id| {
            let state = self.states.get(&id).cloned();
            state.unwrap_or_else(|| vm.image_state(id))
        })?;
        for change in &changes {
            if vm.heap.image_id(change.id).is_some() {
                let initial = vm.history.initial.entry(change.id);
                initial.or_insert_with(|| change.before.clone());
            } else if matches!(change.after, State::Vector(_) | State::Other(_)) {
                let displaced = self.displaced_states.entry(change.id);
                displaced.or_insert_with(|| vm.heap.state(change.id).clone());
                vm.heap.stage(change.id, change.after.clone());
            }
        }
        let mut bytes = 0;
        for change in &mut changes {
            vm.heap.rehash(&mut change.after);
            bytes += change.bytes();
            self.states.insert(change.id, change.after.clone());
        }
        vm.history.pinned += bytes;
        self.total_bytes += bytes;
        if self.total_bytes
            > vm.options
                .memory_limit
                .saturating_add(vm.options.history_budget)
        {
            return Err(SaveError::TooLarge);
        }
        self.versions.push(parent.child(changes, bytes));
        Ok(())
    }
}

impl Vm {
    /// Makes `image_state` right for the objects that have been written since the last freeze.
    pub(in crate::save) fn record_initial_states(&mut self) {
        let unfrozen = self.heap.unfrozen();
        for (id, state) in unfrozen.filter(|&(id, _)| self.heap.image_id(id).is_some()) {
            self.history
                .initial
                .entry(id)
                .or_insert_with(|| state.clone());
        }
    }
}
