//! Past states of the story.

mod attachments;
mod budget;
mod digest;
mod draws;
mod frozen;
mod kept;
mod log;
mod savepoints;
mod timeline;
mod travel;
mod version;

use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;

pub use attachments::Attachments;
pub use digest::{Digest, EFFECT_KIND_COUNT, Effects, find_final_question};
pub use draws::{Draw, LoggedDraws, MAX_DRAWS_PER_TURN};
pub use kept::Keep;
pub use log::{Event, Log, LogHash, Turn};
pub use savepoints::Savepoints;
pub use timeline::{Checkpoint, Edge, Location, MachineState, Node, PromptId, SegmentId, Timeline};
pub use travel::{Prompt, PromptSummary, Refusal};
pub use version::Version;

use self::version::Initial;
use crate::heap::{Marker, Scope};
use crate::machine::Vm;
use crate::object::State;
use crate::value::ObjectId;

pub struct History {
    pub origin: Rc<Version>,
    pub initial: Initial,
    /// Roughly the bytes that the collector has left to history, whether or not it still has them.
    pub pinned: usize,
    /// The heap differs from this by what its journal records.
    pub current: Rc<Version>,
    pub savepoints: Savepoints,
    /// Checkpoints that a tool holds, outside the timeline.
    pub marks: Vec<Weak<Checkpoint>>,
    pub attachments: Attachments,
    /// Set while the timeline is set aside, since its values would then not be traced.
    pub is_budget_suspended: bool,
    /// Caches for `Vm::fingerprint_object`, and by program counter for `Vm::hash_call_site`.
    fingerprints: FxHashMap<ObjectId, u32>,
    call_site_hashes: FxHashMap<u32, u32>,
}

impl Default for History {
    fn default() -> History {
        let origin = Version::origin();
        History {
            current: origin.clone(),
            origin,
            initial: Initial::default(),
            pinned: 0,
            savepoints: Savepoints::default(),
            marks: Vec::new(),
            attachments: Attachments::default(),
            is_budget_suspended: false,
            fingerprints: FxHashMap::default(),
            call_site_hashes: FxHashMap::default(),
        }
    }
}

impl History {
    /// The state in `version` of each object that may differ from the current version.
    pub fn difference_to(&self, version: &Rc<Version>) -> Vec<(ObjectId, State)> {
        self.current.difference(version, &self.initial)
    }

    /// Marks what `undo()` could bring back.
    pub fn trace_savepoints(&self, marker: &mut Marker) {
        let heap = marker.heap();
        let mut hold = |id: ObjectId, state: &State| {
            if !heap.is_transient(id) && !heap.state(id).is_absent() {
                marker.state_since(state, &State::Absent);
            }
        };
        let mut newer = self.current.clone();
        for (index, (_, version)) in self.savepoints.iter().enumerate() {
            if index == 0 {
                heap.unfrozen().for_each(|(id, state)| hold(id, state));
            }
            newer
                .difference(&version, &self.initial)
                .iter()
                .for_each(|(id, state)| hold(*id, state));
            newer = version;
        }
    }
}

impl Vm {
    /// Makes the heap's present state the current version. The stack from `top` up is not in use.
    pub(crate) fn freeze(&mut self, top: u32) {
        self.freeze_after(self.heap.pace.scope(), top);
        if !self.history.is_budget_suspended {
            self.keep_to_budget(top);
        }
    }

    fn freeze_after(&mut self, scope: Scope, top: u32) {
        self.collect(scope, top);
        let (changes, bytes) = self.heap.freeze();
        self.history.pinned += bytes;
        let history = &mut self.history;
        if changes.is_empty() {
            return history.current.add_bytes(bytes);
        }
        for change in changes
            .iter()
            .filter(|change| self.heap.image_id(change.id).is_some())
        {
            history
                .initial
                .entry(change.id)
                .or_insert_with(|| change.before.clone());
        }
        if !self.timeline.standing && self.options.checkpoints {
            self.count_effects(&changes);
        }
        self.history.current = self.history.current.child(changes, bytes);
    }
}
