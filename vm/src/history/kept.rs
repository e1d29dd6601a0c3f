//! The objects that an operation leaves as they are: those of class `NoRollback` or `Persistent`,
//! and the unnamed objects that only they hold.

use rustc_hash::FxHashSet;

use crate::heap::Selection;
use crate::machine::Vm;
use crate::value::{ObjectId, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Persistent,
    NoRollback,
    Both,
    Nothing,
}

impl Vm {
    pub(crate) fn kept_classes(&self, keep: Keep) -> impl Iterator<Item = ObjectId> + use<> {
        let exports = &self.program.exports;
        exports
            .persistent
            .filter(|_| matches!(keep, Keep::Persistent | Keep::Both))
            .into_iter()
            .chain(
                exports
                    .no_rollback
                    .filter(|_| matches!(keep, Keep::NoRollback | Keep::Both)),
            )
    }

    /// The objects of the kept classes, and their subclasses.
    pub(crate) fn keepers(&mut self, keep: Keep) -> Vec<ObjectId> {
        let mut keepers = Vec::new();
        for class in self.kept_classes(keep) {
            let selection = Selection {
                class: Some(class),
                instances: true,
                classes: true,
            };
            let mut last = None;
            while let Some(next) = self.heap.next_object(last, selection) {
                keepers.push(next);
                last = Some(next);
            }
        }
        keepers
    }

    /// The unnamed objects that `holders` reach without passing through a named one.
    pub(crate) fn held_by(&self, holders: &[ObjectId]) -> FxHashSet<ObjectId> {
        let mut held = FxHashSet::default();
        let roots = holders.iter().map(|&id| self.heap.state(id));
        self.heap.walk(roots, [], |id| {
            (!self.is_named(id) && held.insert(id)).then(|| self.heap.state(id).clone())
        });
        held
    }

    /// Which of the objects that are about to be put back must stay as they are.
    pub(crate) fn kept_among(
        &mut self,
        changed: impl Iterator<Item = ObjectId>,
        keep: Keep,
    ) -> FxHashSet<ObjectId> {
        let keepers = self.keepers(keep);
        if keepers.is_empty() {
            return FxHashSet::default();
        }
        let mut held = self.held_by(&keepers);
        let keepers: FxHashSet<_> = keepers.into_iter().collect();
        held.retain(|id| !keepers.contains(id));
        let mut kept: FxHashSet<_> = changed
            .filter(|id| keepers.contains(id) || held.contains(id))
            .collect();
        if kept.iter().any(|id| held.contains(id)) {
            let is_ordinary = |id: &ObjectId| {
                self.heap.image_id(*id).is_some() && !keepers.contains(id) && !held.contains(id)
            };
            let mut seen = FxHashSet::default();
            let ordinary = self
                .heap
                .all_objects()
                .filter(is_ordinary)
                .map(|id| self.heap.state(id));
            self.heap.walk(ordinary, [], |id| {
                (!is_ordinary(&id) && !keepers.contains(&id) && seen.insert(id))
                    .then(|| self.heap.state(id).clone())
            });
            kept.retain(|id| !seen.contains(id));
        }
        kept
    }

    pub(crate) fn is_named(&self, id: ObjectId) -> bool {
        let is_class_object = matches!(self.heap.state(id), crate::object::State::Class(..));
        is_class_object
            || self
                .heap
                .image_id(id)
                .is_some_and(|image_id| self.program.is_named(image_id))
    }

    /// Brings back the objects that `values` reach and that do not exist, with the states that
    /// `source` has for them.
    pub(crate) fn revive(
        &mut self,
        values: Vec<Value>,
        source: impl Fn(ObjectId) -> Option<crate::object::State>,
    ) {
        let mut revived = rustc_hash::FxHashMap::default();
        self.heap.walk([], values, |id| {
            let is_missing = self.heap.state(id).is_absent() && !revived.contains_key(&id);
            is_missing
                .then(|| source(id))
                .flatten()
                .inspect(|state| drop(revived.insert(id, state.clone())))
        });
        revived
            .into_iter()
            .for_each(|(id, state)| self.heap.replace(id, state));
    }
}
