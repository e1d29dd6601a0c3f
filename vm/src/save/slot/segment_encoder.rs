//! Encoding checkpoints as the bodies of a segment.
//!
//! The first version of a segment is stored as its difference from the image, and each later one as
//! its difference from its parent. A run-time object of the first version is stored only once
//! something refers to it, which leaves out garbage.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::history::{PromptId, Savepoints, SegmentId, Version};
use crate::machine::Vm;
use crate::object::State;
use crate::save::container::SaveError;
use crate::save::patch::Patch;
use crate::save::reader::Patches;
use crate::save::schema::history::{SegmentBody, StoredCheckpoint, StoredSavepoint};
use crate::save::writer::{Mention, Writer};
use crate::value::{ObjectId, Value};

/// These bound the time to decode a segment, and so to reach any prompt.
const MAX_BODY_COUNT: usize = 64;
const MAX_LATER_BODY_BYTES: usize = 2 << 20;
/// A version that is further from the segment's versions costs more than a new segment.
const MAX_STEP_COUNT: usize = 256;

/// Each map holds a reference to what it has numbered, so that no address in it is reused.
pub struct SegmentEncoder {
    pub bodies: Vec<Vec<u8>>,
    /// Includes prompts that are repeated from a sealed segment because the game resumes there.
    pub prompts: FxHashSet<PromptId>,
    writer: Writer,
    root: Rc<Version>,
    versions: FxHashMap<*const Version, (usize, Rc<Version>)>,
    savepoints: FxHashMap<*const (), (usize, Savepoints)>,
    /// Whether each run-time object that has been met is stored or is new since `root`.
    is_known: FxHashSet<ObjectId>,
}

/// The states of objects in one version, which need not be the current one. It is valid until the
/// heap changes.
#[derive(Default)]
pub struct VersionView(Option<(Rc<Version>, FxHashMap<ObjectId, State>)>);

impl VersionView {
    fn get_state(&mut self, vm: &Vm, version: &Rc<Version>, id: ObjectId) -> State {
        let (viewed, overlay) = self.0.get_or_insert_with(|| {
            let unfrozen = vm.heap.unfrozen().map(|(id, state)| (id, state.clone()));
            (vm.history.current.clone(), unfrozen.collect())
        });
        if !Rc::ptr_eq(viewed, version) {
            overlay.extend(viewed.difference(version, &vm.history.initial));
            *viewed = version.clone();
        }
        match overlay.get(&id) {
            Some(state) => state.clone(),
            None if vm.heap.is_pinned(id.into()) => vm.heap.state(id).clone(),
            None => State::Absent,
        }
    }
}

/// The state to resume with at the current prompt.
pub struct ResumeState {
    pub version: Rc<Version>,
    /// The serial number of the first object made after `version`.
    pub first_newer_serial: u64,
    /// The table that `persistSave` filled.
    pub extra: Value,
}

impl SegmentEncoder {
    /// `root` must be an ancestor of the first version to be added.
    pub fn new(vm: &Vm, root: Rc<Version>) -> SegmentEncoder {
        SegmentEncoder {
            bodies: Vec::new(),
            prompts: FxHashSet::default(),
            writer: Writer::new(vm),
            root,
            versions: FxHashMap::default(),
            savepoints: FxHashMap::default(),
            is_known: FxHashSet::default(),
        }
    }

    pub fn has_room_for(&self, version: &Rc<Version>) -> bool {
        let later_bytes: usize = self.bodies.iter().skip(1).map(Vec::len).sum();
        self.bodies.len() < MAX_BODY_COUNT
            && later_bytes < MAX_LATER_BODY_BYTES
            && (version.lineage().take(MAX_STEP_COUNT))
                .any(|ancestor| self.versions.contains_key(&Rc::as_ptr(&ancestor)))
    }

    /// Lets later segments, and the story's undo, find this segment's savepoints.
    pub fn publish_savepoints(&self, id: SegmentId) {
        for (number, savepoints) in self.savepoints.values() {
            if savepoints.get_location().is_none() {
                savepoints.set_location((id, *number));
            }
        }
    }

    /// Adds a body with the checkpoint of `prompt`, which must be resident, and with `resume`.
    /// After an error the encoder must not be given another.
    pub fn add_body(
        &mut self,
        vm: &mut Vm,
        view: &mut VersionView,
        prompt: Option<PromptId>,
        resume: Option<&ResumeState>,
    ) -> Result<(), SaveError> {
        let mut body = SegmentBody::default();
        let node = prompt.map(|id| &vm.timeline.nodes[&id]);
        if let Some((node, checkpoint)) = node.and_then(|node| Some((node, node.get_checkpoint()?)))
        {
            let stored = StoredCheckpoint {
                prompt: node.get_visit_key(),
                data: node.edge.data,
                version: self.add_version(vm, view, &checkpoint.version, &mut body),
                savepoints: self.add_savepoints(&checkpoint.savepoints, &mut body),
                machine: checkpoint.machine.clone(),
            };
            body.checkpoints.push(stored);
        }
        if let Some(resume) = resume {
            body.live = self.add_version(vm, view, &resume.version, &mut body);
            body.extra = (resume.extra, self.copy_newer_objects(vm, resume));
        }
        let first_new_value = self.writer.numbering.values.len();
        let encoded = self.writer.record(vm, &body, |vm, id| {
            if vm.heap.image_id(id).is_some() || !self.is_known.insert(id) {
                return Mention::Reference;
            }
            match view.get_state(vm, &self.root, id) {
                State::Absent => Mention::Reference,
                state => Mention::Copy(state),
            }
        })?;
        // The values in `extra` were never frozen, so their ids may be reused.
        (self.writer.numbering).forget(first_new_value, |value| !vm.heap.is_pinned(value));
        self.bodies.push(encoded);
        self.prompts.extend(prompt);
        Ok(())
    }

    fn copy_newer_objects(&mut self, vm: &Vm, resume: &ResumeState) -> Patches {
        let (mut patches, mut visited) = (Vec::new(), FxHashSet::default());
        vm.heap.walk([], [resume.extra], |id| {
            let is_newer = vm.heap.serial(id) >= resume.first_newer_serial && visited.insert(id);
            let state = is_newer.then(|| vm.heap.state(id))?;
            patches.push((
                id,
                Patch::between(&vm.heap, &State::Absent, state, &|_| false),
            ));
            Some(state.clone())
        });
        self.is_known.extend(visited);
        patches
    }

    /// Returns the version's number.
    fn add_version(
        &mut self,
        vm: &Vm,
        view: &mut VersionView,
        version: &Rc<Version>,
        body: &mut SegmentBody,
    ) -> usize {
        if self.versions.is_empty() {
            let root = self.root.clone();
            let image_objects = vm.history.initial.iter();
            let mut patches: Patches = image_objects
                .filter_map(|(&id, initial)| {
                    let state = view.get_state(vm, &root, id);
                    (state != *initial).then(|| (id, self.writer.patch(vm, id, initial, &state)))
                })
                .collect();
            patches.sort_unstable_by_key(|&(id, _)| id);
            body.versions.push((0, patches));
            self.versions.insert(Rc::as_ptr(&root), (1, root));
        }
        let (mut number, mut steps) = (0, Vec::new());
        for ancestor in version.lineage() {
            if let Some(&(known_number, _)) = self.versions.get(&Rc::as_ptr(&ancestor)) {
                number = known_number;
                break;
            }
            steps.push(ancestor);
        }
        if number == 0 {
            // The history budget has cut the lineage of a turn with very many savepoints.
            let oldest = steps.pop().unwrap_or_else(|| version.clone());
            let states = self.root.difference(&oldest, &vm.history.initial);
            let mut patches = Vec::new();
            for (id, after) in states {
                let before = view.get_state(vm, &self.root, id);
                patches.extend(self.encode_change(vm, id, &before, &after));
            }
            number = self.push_version(body, 1, patches, oldest);
        }
        for step in steps.into_iter().rev() {
            let mut patches = Vec::new();
            step.each_change(|id, before, after| {
                patches.extend(self.encode_change(vm, id, before, after));
            });
            number = self.push_version(body, number, patches, step);
        }
        number
    }

    fn push_version(
        &mut self,
        body: &mut SegmentBody,
        parent: usize,
        patches: Patches,
        version: Rc<Version>,
    ) -> usize {
        body.versions.push((parent, patches));
        let number = self.versions.len() + 1;
        self.versions
            .insert(Rc::as_ptr(&version), (number, version));
        number
    }

    /// `None` for the collection of an object that the segment does not hold.
    fn encode_change(
        &mut self,
        vm: &Vm,
        id: ObjectId,
        before: &State,
        after: &State,
    ) -> Option<(ObjectId, Patch)> {
        if before.is_absent() {
            self.is_known.insert(id);
        }
        let is_needed = !after.is_absent() || self.is_known.contains(&id);
        is_needed.then(|| (id, self.writer.patch(vm, id, before, after)))
    }

    /// Returns the number of the newest savepoint, or 0 for none.
    fn add_savepoints(&mut self, savepoints: &Savepoints, body: &mut SegmentBody) -> usize {
        let (mut number, mut unstored, mut rest) = (0, Vec::new(), savepoints.clone());
        loop {
            let stack = rest.clone();
            if let Some(&(known_number, _)) = self.savepoints.get(&stack.get_address()) {
                number = known_number;
                break;
            }
            let version = rest.pop();
            match version.and_then(|version| self.versions.get(&Rc::as_ptr(&version))) {
                Some(&(version_number, _)) => unstored.push((stack, version_number)),
                None => {
                    if let Some((segment, number_there)) = stack.get_location() {
                        let stored = StoredSavepoint::External(segment.into(), number_there);
                        number = self.push_savepoint(body, stored, stack);
                    }
                    break;
                }
            }
        }
        for (stack, version_number) in unstored.into_iter().rev() {
            number =
                self.push_savepoint(body, StoredSavepoint::Local(version_number, number), stack);
        }
        number
    }

    fn push_savepoint(
        &mut self,
        body: &mut SegmentBody,
        stored: StoredSavepoint,
        stack: Savepoints,
    ) -> usize {
        body.savepoints.push(stored);
        let number = self.savepoints.len() + 1;
        self.savepoints.insert(stack.get_address(), (number, stack));
        number
    }
}
