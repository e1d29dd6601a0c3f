//! Logging the `NoRollback` and `Persistent` objects, whose values the logged turns alone do not
//! determine, so that a replay sees them as each turn did.

use rustc_hash::FxHashSet;

use super::Matcher;
use crate::history::{Event, Keep};
use crate::machine::Vm;
use crate::save::container::SaveError;
use crate::save::reader::{Patches, Reader};
use crate::save::writer::{Mention, Writer};
use crate::value::ObjectId;

impl Vm {
    /// Logs the named exempt objects that differ from how the previous turn of this log left them.
    /// Call this before a turn runs; only the first call in a turn does anything.
    pub(crate) fn log_exempt_objects(&mut self) {
        let so_far = &mut self.timeline.so_far;
        if std::mem::replace(&mut so_far.has_logged_exempt_objects, true)
            || !self.options.checkpoints
        {
            return;
        }
        let is_new_game = self.timeline.so_far.log.get_hash() == 0;
        let record = self.encode_changed_exempt_objects(is_new_game);
        let events = &mut self.timeline.so_far.turn.events;
        events.extend(record.map(Event::ExemptObjects));
    }

    /// Compares with the image in a new game, and otherwise with the current prompt's checkpoint.
    pub(crate) fn encode_changed_exempt_objects(&mut self, is_new_game: bool) -> Option<Vec<u8>> {
        self.kept_classes(Keep::Both).next()?;
        let previous = match self.timeline.get_current_checkpoint() {
            Some(checkpoint) if !is_new_game => &checkpoint.version,
            _ => &self.history.origin,
        };
        let frozen_changes = self.history.difference_to(previous).into_iter();
        let mut changed: FxHashSet<_> = frozen_changes.map(|(id, _)| id).collect();
        changed.extend(self.heap.unfrozen().map(|(id, _)| id));
        if changed.is_empty() && !is_new_game {
            return None;
        }
        let (roots, mut objects) = (self.list_named_exempt_objects(), Vec::new());
        for &root in &roots {
            let group = self.list_exempt_group(root);
            if group.iter().any(|id| changed.contains(id)) {
                objects.extend(group);
            }
        }
        if !is_new_game {
            let exempt = self.kept_among(objects.iter().copied(), Keep::Both);
            objects.retain(|id| exempt.contains(id));
        }
        // In a new game, even an empty record says that the other objects are as in the image.
        let is_needed = !objects.is_empty() || is_new_game && !roots.is_empty();
        is_needed.then(|| self.encode_exempt_objects(objects).ok())?
    }

    /// After a load by name: the named exempt objects that it changed and dropped nothing of.
    pub(super) fn encode_intact_exempt_objects(&mut self, dropped: &[String]) -> Option<Vec<u8>> {
        let changes = self.history.difference_to(&self.history.origin).into_iter();
        let changed = FxHashSet::from_iter(changes.map(|(id, _)| id));
        let mut objects = Vec::new();
        for root in self.list_named_exempt_objects() {
            let group = self.list_exempt_group(root);
            let is_dropped = |name: &String| name.split('.').next() == self.label(root);
            if group.iter().any(|id| changed.contains(id)) && !dropped.iter().any(is_dropped) {
                objects.extend(group);
            }
        }
        let exempt = self.kept_among(objects.iter().copied(), Keep::Both);
        objects.retain(|id| exempt.contains(id));
        self.encode_exempt_objects(objects).ok()
    }

    /// Gives the `NoRollback` objects the states in `record`, after a load that replayed its log.
    pub(in crate::save) fn restore_exempt_objects(
        &mut self,
        record: Option<&[u8]>,
    ) -> Result<(), SaveError> {
        record.map_or(Ok(()), |record| {
            self.run_replay(|vm| vm.apply_exempt_objects(record, false))
        })
    }

    fn encode_exempt_objects(&mut self, mut objects: Vec<ObjectId>) -> Result<Vec<u8>, SaveError> {
        if objects.is_empty() {
            return Ok(Vec::new());
        }
        self.record_initial_states();
        objects.retain(|&id| self.heap.image_id(id).is_some());
        objects.sort_unstable();
        objects.dedup();
        let mut writer = Writer::new(self);
        let create_patch = |id| {
            let initial = self.image_state(id);
            self.history.initial.entry(id).or_insert(initial.clone());
            (id, writer.patch(self, id, &initial, self.heap.state(id)))
        };
        let patches: Patches = objects.into_iter().map(create_patch).collect();
        writer.record(self, &patches, |vm, id| match vm.heap.state(id) {
            _ if vm.heap.image_id(id).is_some() => Mention::Reference,
            state if state.is_absent() => Mention::LeftOut,
            state => Mention::Copy(state.clone()),
        })
    }

    /// `record` may be from any build, so it is read by name.
    pub(super) fn apply_exempt_objects(
        &mut self,
        record: &[u8],
        is_new_game: bool,
    ) -> Result<(), SaveError> {
        self.record_initial_states();
        let mut objects = Vec::new();
        if is_new_game {
            for root in self.list_named_exempt_objects() {
                objects.extend(self.list_exempt_group(root));
            }
        }
        let mut states = Default::default();
        if !record.is_empty() {
            let mut reader = Reader::by_name(Matcher::new(self, self.globals.last_prop));
            let (mut patches, named): (_, Patches) = reader.record(self, record)?;
            objects.extend(named.iter().map(|&(id, _)| id));
            patches.extend(named);
            states =
                self.migrate_persistent(reader.finish().ok_or(SaveError::OtherBuild)?, patches)?;
        }
        // A record omits what is as in the image, including objects that a reset one holds again.
        let mut visited = FxHashSet::default();
        while let Some(id) = objects.pop() {
            if self.heap.image_id(id).is_some() && visited.insert(id) {
                self.heap.replace(id, self.image_state(id));
                self.record_initial_states();
                objects.extend(
                    is_new_game
                        .then(|| self.held_by(&[id]))
                        .into_iter()
                        .flatten(),
                );
            }
        }
        self.adopt(states.into_iter(), &FxHashSet::default());
        Ok(())
    }

    fn list_named_exempt_objects(&mut self) -> Vec<ObjectId> {
        let mut objects = self.keepers(Keep::Both);
        objects.retain(|&id| self.is_named(id));
        objects
    }

    /// `root` and the unnamed objects that it holds.
    fn list_exempt_group(&self, root: ObjectId) -> Vec<ObjectId> {
        self.held_by(&[root]).into_iter().chain([root]).collect()
    }
}
