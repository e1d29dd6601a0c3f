//! Evicting the least recently used checkpoints, and freeing what only they referred to.

use std::rc::{Rc, Weak};

use rustc_hash::FxHashSet;

use super::{Checkpoint, Version};
use crate::heap::Marker;
use crate::machine::Vm;

/// Below this, looking for memory to free is not worth a pass over history.
const LEAST_WORTH_RECLAIMING: usize = 16 << 20;

impl Vm {
    /// What counts against `Options::history_budget`.
    pub fn history_bytes(&self) -> usize {
        self.history.current.total_bytes()
    }

    /// Keeps the values of a checkpoint outside the timeline for as long as the result exists.
    pub(crate) fn protect_checkpoint(&mut self, checkpoint: Checkpoint) -> Rc<Checkpoint> {
        let (checkpoint, marks) = (Rc::new(checkpoint), &mut self.history.marks);
        if marks.len() == marks.capacity() {
            marks.retain(|mark| mark.strong_count() > 0);
            marks.reserve(marks.len());
        }
        marks.push(Rc::downgrade(&checkpoint));
        checkpoint
    }

    /// Call this right after a freeze. The stack from `top` up is not in use.
    pub(super) fn keep_to_budget(&mut self, top: u32) {
        let budget = self.options.history_budget;
        let before = self.history.current.total_bytes();
        if before > budget {
            while self.history.current.total_bytes() > budget / 4 * 3
                && (self.evict_checkpoints() || self.drop_oldest_versions())
            {}
            self.history.savepoints.unlink_evicted();
        }
        let kept = self.history.current.total_bytes();
        // What dropped versions alone referred to is still in the heap.
        let unwanted = self.history.pinned.max(before).saturating_sub(kept);
        if unwanted > (kept / 4).max(LEAST_WORTH_RECLAIMING.min(budget / 4)) {
            self.reclaim(top);
            self.history.pinned = kept;
        }
    }

    /// Moves some checkpoints out of memory. False if only the current one is left.
    fn evict_checkpoints(&mut self) -> bool {
        let nodes = self.timeline.nodes.iter();
        let others = nodes.filter(|&(&id, _)| Some(id) != self.timeline.current);
        let mut candidates: Vec<_> = others
            .filter_map(|(&id, node)| Some((node.resident.as_ref()?.last_used, id)))
            .collect();
        if candidates.is_empty() {
            return false;
        }
        self.archive_checkpoints();
        candidates.sort_unstable();
        let nodes = &mut self.timeline.nodes;
        for (_, id) in &candidates[..candidates.len().div_ceil(8)] {
            if let Some(node) = nodes.get_mut(id) {
                (node.resident, node.edge.data) = (None, None);
            }
        }
        for node in nodes.values() {
            if let Some(checkpoint) = node.get_checkpoint()
                && (node.parent).is_none_or(|parent| nodes[&parent].resident.is_none())
            {
                checkpoint.version.make_root();
            }
        }
        true
    }

    /// For a turn whose own savepoints exceed the budget. False if no version is left to drop.
    fn drop_oldest_versions(&mut self) -> bool {
        let count = self.history.current.lineage().count();
        let new_root = self.history.current.lineage().nth((count - 1) / 4 * 3);
        count > 1 && new_root.inspect(Version::make_root).is_some()
    }

    pub(crate) fn reclaim(&mut self, top: u32) {
        self.release_archived_values();
        let (heap, roots) = self.heap_and_roots(top);
        heap.reclaim(|marker| {
            roots.trace(marker);
            roots
                .history
                .initial
                .values()
                .for_each(|state| marker.state(state));
            let mut seen = FxHashSet::default();
            trace_versions(&roots.history.current, &mut seen, marker);
            roots
                .timeline
                .live
                .iter()
                .for_each(|(version, _)| trace_versions(version, &mut seen, marker));
            for mark in roots.history.marks.iter().filter_map(Weak::upgrade) {
                mark.machine.trace(&mut |value| marker.value(value));
                trace_versions(&mark.version, &mut seen, marker);
            }
            for node in roots.timeline.nodes.values() {
                marker.value(node.edge.data.into());
                if let Some(checkpoint) = node.get_checkpoint() {
                    checkpoint.machine.trace(&mut |value| marker.value(value));
                    trace_versions(&checkpoint.version, &mut seen, marker);
                }
            }
        });
    }
}

fn trace_versions(newest: &Rc<Version>, seen: &mut FxHashSet<*const Version>, marker: &mut Marker) {
    for version in newest
        .lineage()
        .take_while(|version| seen.insert(Rc::as_ptr(version)))
    {
        version.each_change(|id, before, after| {
            marker.value(id.into());
            marker.state_since(after, before);
        });
        if version.parent().is_none() {
            for (&id, state) in version.map() {
                marker.value(id.into());
                marker.state(state);
            }
        }
    }
}
