//! The tree of prompts.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;

use super::log::{Log, Turn};
use super::version::Charge;
use super::{Effects, Savepoints, Version};
use crate::console::{Answer, Request};
use crate::heap::Pace;
use crate::machine::{Globals, Suspended};
use crate::random::Random;
use crate::save::decode_turn;
use crate::value::{ObjectId, Value};

/// The number by which `/history` shows a prompt.
pub type PromptId = u32;

/// The hash of a segment, which is the stored form of a group of checkpoints.
pub type SegmentId = [u8; 16];

/// The whole machine, as it waited for a line or a key.
#[derive(Clone)]
pub struct Checkpoint {
    pub version: Rc<Version>,
    pub savepoints: Savepoints,
    pub log: Log,
    pub machine: MachineState,
}

#[derive(Clone)]
pub struct MachineState {
    pub globals: Globals,
    pub stack: Suspended,
    pub pace: Pace,
    pub awaiting_finalizer: Vec<ObjectId>,
    pub request: Request,
}

impl MachineState {
    pub fn trace(&self, visit: &mut dyn FnMut(Value)) {
        self.globals.trace(visit);
        self.stack.trace(visit);
        self.awaiting_finalizer
            .iter()
            .for_each(|&object| visit(object.into()));
    }
}

/// A checkpoint that is in memory.
#[derive(Clone)]
pub struct Resident {
    pub checkpoint: Checkpoint,
    /// The value of `Timeline::use_count` when it was last visited or loaded.
    pub last_used: u64,
    _charge: Rc<Charge>,
}

/// Where a prompt's checkpoint is stored, apart from memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Location {
    /// If the checkpoint is not resident either, it must be recomputed from the log.
    Nowhere,
    /// The segment that is being written, or the one inside a file that is being read.
    Open,
    Sealed(SegmentId),
}

#[derive(Clone)]
pub struct Node {
    /// Identifies the prompt in every process and file, where its id may differ.
    pub key: u64,
    pub parent: Option<PromptId>,
    pub children: Vec<PromptId>,
    /// The child that was visited last.
    pub next: Option<PromptId>,
    /// The only answer allowed here is the one that was given before.
    pub fixed: bool,
    pub is_line: bool,
    /// Line prompts answered on the way here.
    pub turn: u32,
    pub edge: Edge,
    pub log: Log,
    pub location: Location,
    /// Always present for the current prompt.
    pub resident: Option<Box<Resident>>,
}

impl Node {
    /// Identifies the checkpoint in a segment, which may also have those of earlier visits.
    pub fn get_visit_key(&self) -> u64 {
        self.key ^ self.log.get_hash()
    }

    pub fn get_checkpoint(&self) -> Option<&Checkpoint> {
        Some(&self.resident.as_ref()?.checkpoint)
    }
}

/// How a prompt was reached from its parent.
#[derive(Clone, Default)]
pub struct Edge {
    /// `None` for the first prompt of a game.
    pub answer: Option<Answer>,
    /// What the story attached to the parent with `checkpoint(data)`. Evicted with the checkpoint.
    pub data: Option<Value>,
    /// The label that `chooseFrom` took the answer for.
    pub choice: Option<String>,
}

/// What has happened since the latest prompt.
#[derive(Clone, Default)]
pub struct TurnSoFar {
    pub edge: Edge,
    pub log: Log,
    pub turn: Turn,
    /// The turn's log continues one from a save.
    pub spliced: bool,
    /// The next prompt is the latest one over again.
    pub resumes: bool,
    pub blocks: bool,
    pub fixes: bool,
    /// What `retainAfterLoad` has asked slots to store.
    pub retains: bool,
    pub has_logged_exempt_objects: bool,
    pub effects: Effects,
    /// The hashes of the files that `saveGame` has written in this turn.
    pub saved_game_hashes: Vec<u64>,
    /// In a replay, the generator's state at the prompt that ends a turn which restored a game.
    pub final_random: Option<Box<Random>>,
}

#[derive(Clone, Default)]
pub struct Timeline {
    /// Boxed, because a tree that only grows at its end is half empty.
    pub nodes: BTreeMap<PromptId, Box<Node>>,
    last_id: PromptId,
    /// The latest prompt.
    pub current: Option<PromptId>,
    /// The story is waiting at that prompt.
    pub standing: bool,
    /// The objects as they are at that prompt, and the serial number of the first one made since.
    /// After a rollback this is not the checkpoint's version, since some objects were kept.
    pub live: Option<(Rc<Version>, u64)>,
    pub so_far: TurnSoFar,
    pub disabled: bool,
    pub in_rollback: bool,
    /// For `rollForwardInfo`.
    pub forward: Value,
    pub input_ended: bool,
    /// The labels that were chosen in turns that reached no prompt.
    pub dead_ends: BTreeSet<String>,
    /// When the latest save was made. No two get the same time, so that one of them is the newest.
    pub saved_at: i64,
    /// The prompts whose index entries have changed since the last save; `None` for all of them.
    pub changed: Option<Vec<PromptId>>,
    /// The prompts whose checkpoints may be in no segment.
    pub unarchived: Vec<PromptId>,
    /// The sealed segments that prompts or savepoints may refer to.
    pub segments: BTreeSet<SegmentId>,
    use_count: u64,
    key_hasher: RandomState,
}

/// How many recent prompts decide whether a story is played by keys.
const SAMPLE: usize = 50;

impl Timeline {
    pub fn current_node(&self) -> Option<&Node> {
        Some(self.nodes.get(&self.current?)?)
    }

    pub fn get_current_checkpoint(&self) -> Option<&Checkpoint> {
        self.current_node()?.get_checkpoint()
    }

    /// This prompt, then the ones before it.
    pub fn path_from(&self, id: Option<PromptId>) -> impl Iterator<Item = PromptId> {
        std::iter::successors(id, |id| self.nodes[id].parent)
    }

    /// The prompts that `/redo` would visit.
    pub fn path_ahead(&self) -> impl Iterator<Item = PromptId> {
        std::iter::successors(self.current, |id| self.nodes[id].next).skip(1)
    }

    /// Where the prompt's only answer leads, if it is fixed. A restart is no answer.
    fn fixed_child(&self, id: PromptId) -> Option<PromptId> {
        let node = Some(&self.nodes[&id]).filter(|node| node.fixed)?;
        let mut children = node.children.iter().copied();
        children.find(|child| self.nodes[child].edge.answer.is_some())
    }

    /// The only way on from the latest prompt, if it is fixed.
    pub fn fixed_edge(&self) -> Option<&Edge> {
        Some(&self.nodes[&self.fixed_child(self.current?)?].edge)
    }

    pub fn is_line(&self, id: PromptId) -> bool {
        self.nodes[&id].is_line
    }

    /// The prompt `count` steps along `path`, or as far as it goes, and the steps taken.
    pub fn step_along(
        &self,
        path: impl Iterator<Item = PromptId>,
        count: usize,
    ) -> Option<(PromptId, usize)> {
        let recent = self
            .path_from(self.current)
            .take(SAMPLE)
            .chain(self.path_ahead().take(SAMPLE));
        let (lines, all) = recent.fold((0, 0), |(lines, all), id| {
            (lines + usize::from(self.is_line(id)), all + 1)
        });
        let by_keys = lines * 5 < all && !self.is_line(self.current?) || lines == 0;
        let (mut reached, mut steps, mut last_key) = (None, 0, None);
        for id in path {
            if steps == count {
                break;
            }
            if by_keys || self.is_line(id) {
                (reached, steps) = (Some(id), steps + 1);
            } else {
                last_key.get_or_insert(id);
            }
        }
        reached.map(|id| (id, steps)).or(last_key.map(|id| (id, 1)))
    }

    /// Adds a prompt whose checkpoint is new.
    pub fn add(
        &mut self,
        parent: Option<PromptId>,
        turn: u32,
        edge: Edge,
        checkpoint: Checkpoint,
    ) -> PromptId {
        let node = Node {
            key: self.key_hasher.hash_one(self.last_id),
            parent,
            children: Vec::new(),
            next: None,
            fixed: false,
            is_line: false,
            turn,
            edge,
            log: Log::default(),
            location: Location::Nowhere,
            resident: None,
        };
        let id = self.insert(0, Box::new(node));
        self.replace_checkpoint(id, checkpoint);
        id
    }

    /// Links `node` to its parent, and returns its id, which is `minimum_id` if that is above all others.
    pub fn insert(&mut self, minimum_id: PromptId, node: Box<Node>) -> PromptId {
        self.last_id = minimum_id.max(self.last_id + 1);
        let id = self.last_id;
        if let Some(parent) = node.parent.and_then(|parent| self.edit_node(parent)) {
            parent.children.push(id);
            parent.next = Some(id);
        }
        self.changed.iter_mut().for_each(|changed| changed.push(id));
        self.nodes.insert(id, node);
        id
    }

    /// For a change that the stored index must repeat.
    pub fn edit_node(&mut self, id: PromptId) -> Option<&mut Node> {
        let node = self.nodes.get_mut(&id)?;
        self.changed.iter_mut().for_each(|changed| changed.push(id));
        Some(node)
    }

    /// Gives the prompt a checkpoint that is in no segment.
    pub fn replace_checkpoint(&mut self, id: PromptId, checkpoint: Checkpoint) {
        let Some(node) = self.edit_node(id) else {
            return;
        };
        node.is_line = checkpoint.machine.request.is_line();
        (node.log, node.location) = (checkpoint.log.clone(), Location::Nowhere);
        self.unarchived.push(id);
        self.make_resident(id, checkpoint);
    }

    /// Keeps the prompt's checkpoint in memory, and counts it against the history budget.
    pub fn make_resident(&mut self, id: PromptId, checkpoint: Checkpoint) {
        let MachineState { stack, globals, .. } = &checkpoint.machine;
        let bytes = size_of::<Resident>() + stack.bytes() + globals.console.unshared_bytes();
        self.use_count += 1;
        if let Some(node) = self.nodes.get_mut(&id) {
            node.resident = Some(Box::new(Resident {
                _charge: Rc::new(checkpoint.version.charge(bytes)),
                checkpoint,
                last_used: self.use_count,
            }));
        }
    }

    /// Files the checkpoint that the turn so far has led to.
    pub fn arrive(&mut self, checkpoint: Checkpoint) {
        let so_far = std::mem::take(&mut self.so_far);
        self.so_far.log = checkpoint.log.clone();
        let id = match self.revisited(&so_far, &checkpoint) {
            Some(id) => {
                self.replace_checkpoint(id, checkpoint);
                if let Some(node) = self.nodes.get_mut(&id).filter(|_| !so_far.resumes) {
                    node.edge = so_far.edge;
                }
                id
            }
            None => {
                self.in_rollback = false;
                let turn = match (&so_far.edge.answer, self.current_node()) {
                    (Some(answer), Some(node)) => {
                        (node.turn).saturating_add(matches!(answer, Answer::Line(_)).into())
                    }
                    _ => 0,
                };
                self.add(self.current, turn, so_far.edge, checkpoint)
            }
        };
        self.move_to(id);
        if so_far.blocks {
            self.retain(|other| other == id);
            self.segments.clear();
        } else if so_far.fixes {
            self.fix_path();
        }
    }

    /// The prompt that a turn has led back to: the same one, or where the same answers led before.
    /// The text may differ, as it does in a story that knows it has been rolled back.
    fn revisited(&self, so_far: &TurnSoFar, checkpoint: &Checkpoint) -> Option<PromptId> {
        let node = self.current_node()?;
        if so_far.resumes {
            return self.current;
        }
        let is_same_turn = |old: &Node| {
            let [old_turn, new_turn] = [&old.log, &checkpoint.log]
                .map(|log| decode_turn(log.get_last_turn(), None).unwrap_or_default());
            !so_far.spliced
                && old.is_line == checkpoint.machine.request.is_line()
                && (old_turn.iter_dialog_answers()).eq(new_turn.iter_dialog_answers())
        };
        node.children.iter().copied().find(|child| {
            let child = &self.nodes[child];
            child.edge.answer.is_some()
                && child.edge.answer == so_far.edge.answer
                && (node.fixed || is_same_turn(child))
        })
    }

    pub fn move_to(&mut self, id: PromptId) {
        // The links above the prompt that is being left already lead to it, so the walk ends where
        // the two paths meet. A parent has a lower number than its children.
        let (mut child, mut left) = (id, self.current);
        while let Some(parent) = self.nodes[&child].parent {
            while let Some(later) = left.filter(|&left| left > child) {
                left = self.nodes.get(&later).and_then(|node| node.parent);
            }
            if left == Some(child) {
                break;
            }
            if self.nodes[&parent].next != Some(child)
                && let Some(node) = self.edit_node(parent)
            {
                node.next = Some(child);
            }
            child = parent;
        }
        self.use_count += 1;
        if let Some(resident) = self
            .nodes
            .get_mut(&id)
            .and_then(|node| node.resident.as_mut())
        {
            resident.last_used = self.use_count;
        }
        (self.current, self.standing) = (Some(id), true);
    }

    /// Other branches go, since reaching them would be answering differently.
    pub(super) fn fix_path(&mut self) {
        let mut child = self.current;
        while let Some(id) = child.and_then(|id| self.nodes[&id].parent) {
            let Some(node) = self.nodes.get_mut(&id).filter(|node| !node.fixed) else {
                break;
            };
            node.fixed = true;
            let mut others = node.children.clone();
            others.retain(|&other| Some(other) != child);
            while let Some(other) = others.pop() {
                others.extend(
                    self.remove(other)
                        .into_iter()
                        .flat_map(|node| node.children),
                );
            }
            self.changed.iter_mut().for_each(|changed| changed.push(id));
            child = Some(id);
        }
    }

    /// Removes the prompts with an id above `last_id`, and leaves none current.
    pub fn remove_prompts_after(&mut self, last_id: Option<PromptId>) {
        while let Some(id) = self
            .nodes
            .keys()
            .next_back()
            .copied()
            .filter(|&id| Some(id) > last_id)
        {
            self.remove(id);
        }
        self.current = None;
    }

    /// Removes every prompt.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.unarchived.clear();
        (self.current, self.changed) = (None, None);
    }

    pub fn retain(&mut self, keep: impl Fn(PromptId) -> bool) {
        for id in self
            .nodes
            .keys()
            .copied()
            .filter(|&id| !keep(id))
            .collect::<Vec<_>>()
        {
            self.remove(id);
        }
    }

    fn remove(&mut self, id: PromptId) -> Option<Box<Node>> {
        let node = self.nodes.remove(&id)?;
        for child in &node.children {
            self.nodes
                .entry(*child)
                .and_modify(|child| child.parent = None);
        }
        if let Some(parent) = node.parent.and_then(|parent| self.nodes.get_mut(&parent)) {
            parent.children.retain(|&child| child != id);
            parent.next = parent
                .next
                .filter(|&next| next != id)
                .or(parent.children.last().copied());
            parent.fixed &= parent.next.is_some();
        }
        self.changed = None;
        Some(node)
    }

    pub fn trace(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.forward);
        visit(self.so_far.edge.data.into());
    }
}
