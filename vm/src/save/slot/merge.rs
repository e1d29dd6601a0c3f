//! Adding the prompts of a file to the timeline.

use rustc_hash::FxHashMap;

use super::archive::encode_bodies;
use super::index_decoder::StoredHistory;
use super::segment_decoder::DecodedSegment;
use crate::history::{Checkpoint, Location, LogHash, Node, PromptId, SegmentId, Timeline};
use crate::machine::Vm;
use crate::save::container::{FAST_COMPRESSION, SaveError};

impl Vm {
    /// Adds the prompts that the timeline lacks, and returns the id of the file's current one. In a
    /// new timeline they keep their ids. `inline_segment` has no id if it is not to be stored.
    pub(super) fn merge_history(
        &mut self,
        mut history: StoredHistory,
        inline_segment: Option<(Option<SegmentId>, DecodedSegment)>,
    ) -> Result<PromptId, SaveError> {
        if let Some((Some(_), _)) = inline_segment {
            self.add_segment(&encode_bodies(&history.bodies), FAST_COMPRESSION)?;
        }
        let timeline = &mut self.timeline;
        timeline.segments.append(&mut history.segments);
        let (new_ids, inline_prompts) = insert_prompts(timeline, &mut history);
        if let Some((encoder, changed)) = history.resumed_index.take()
            && new_ids.iter().all(|(stored_id, id)| stored_id == id)
        {
            (self.archive.index, timeline.changed) = (encoder, Some(changed));
        }
        for id in inline_prompts {
            let Some(node) = timeline.edit_node(id) else {
                continue;
            };
            node.location = Location::Nowhere;
            let key = history.get_checkpoint_key(node);
            let Some(((segment_id, segment), key)) = inline_segment.as_ref().zip(key) else {
                continue;
            };
            match (segment_id, segment.checkpoints.get(&key)) {
                (Some(segment_id), Some(_)) => node.location = Location::Sealed(*segment_id),
                (None, Some((checkpoint, data))) => {
                    node.edge.data = *data;
                    let log = node.log.clone();
                    timeline.replace_checkpoint(
                        id,
                        Checkpoint {
                            log,
                            ..checkpoint.clone()
                        },
                    );
                }
                (_, None) => {}
            }
        }
        // The links above the current prompt no longer all lead to it.
        timeline.current = None;
        if let Some((Some(id), segment)) = inline_segment {
            self.attach_segment(id, segment);
        }
        Ok(new_ids[&history.current])
    }

    /// Adds the prompts of another build's file without their states, which a replay recomputes on
    /// demand. Returns the id of its current prompt.
    pub(in crate::save) fn import_prompts(&mut self, mut history: StoredHistory) -> PromptId {
        for node in history.prompts.values_mut() {
            self.detach_from_old_build(node);
        }
        let (new_ids, _) = insert_prompts(&mut self.timeline, &mut history);
        self.timeline.current = None;
        new_ids[&history.current]
    }

    /// As `import_prompts`, after a replay has made the path to the current prompt. `replayed` has
    /// the prompt, if any, that each of the file's logs led to.
    pub(in crate::save) fn import_other_branches(
        &mut self,
        mut history: StoredHistory,
        replayed: &FxHashMap<LogHash, Option<PromptId>>,
    ) {
        let Some(current) = self
            .timeline
            .current
            .filter(|_| !history.prompts.is_empty())
        else {
            return;
        };
        let path =
            std::iter::successors(Some(history.current), |id| history.prompts.get(id)?.parent);
        let mut path = Vec::from_iter(path);
        let mut counterpart = None;
        // A prompt with the key of its counterpart, or of its parent's, merges with that.
        let mut keys = FxHashMap::default();
        while let Some(id) = path.pop() {
            let log_hash = history.prompts.get(&id).map(|node| node.log.get_hash());
            let replayed_id = log_hash.and_then(|hash| *replayed.get(&hash)?);
            counterpart = replayed_id
                .and_then(|id| self.timeline.nodes.get(&id))
                .or(counterpart);
            keys.insert(id, counterpart.map(|node| (node.key, node.fixed)));
        }
        history.prompts.retain(|id, node| match keys.get(id) {
            Some(counterpart) => counterpart.map(|it| (node.key, node.fixed) = it).is_some(),
            None => {
                self.detach_from_old_build(node);
                true
            }
        });
        insert_prompts(&mut self.timeline, &mut history);
        self.timeline.current = None;
        self.timeline.move_to(current);
    }

    /// The new key keeps the prompt apart from its namesake in a file of yet another build.
    fn detach_from_old_build(&self, node: &mut Node) {
        let story = &self.options.story;
        node.key = node.key.rotate_left(1) ^ story.program_hash.unwrap_or(story.build);
        node.location = Location::Nowhere;
    }
}

/// Returns the id for each stored id, and the new prompts that are in the inline segment.
fn insert_prompts(
    timeline: &mut Timeline,
    history: &mut StoredHistory,
) -> (FxHashMap<PromptId, PromptId>, Vec<PromptId>) {
    let mut ids_by_key =
        FxHashMap::from_iter(timeline.nodes.iter().map(|(&id, node)| (node.key, id)));
    let is_new_timeline = ids_by_key.is_empty();
    let (mut new_ids, mut inline_prompts, mut last_visits) =
        (FxHashMap::default(), Vec::new(), FxHashMap::default());
    let prompts = std::mem::take(&mut history.prompts);
    ids_by_key.reserve(prompts.len());
    new_ids.reserve(prompts.len());
    last_visits.reserve(prompts.len());
    for (stored_id, mut node) in prompts {
        let (key, stored_next) = (node.key, node.next.take());
        let id = match ids_by_key.get(&key) {
            Some(&id) => {
                // A slot from before a `fixRollback` can be played differently.
                if timeline.nodes[&id].fixed
                    && !node.fixed
                    && let Some(known) = timeline.edit_node(id)
                {
                    known.fixed = false;
                }
                id
            }
            None => {
                node.parent = node.parent.and_then(|parent| new_ids.get(&parent).copied());
                let is_inline = node.location == Location::Open;
                let id = timeline.insert(if is_new_timeline { stored_id } else { 0 }, node);
                inline_prompts.extend(is_inline.then_some(id));
                ids_by_key.insert(key, id);
                id
            }
        };
        new_ids.insert(stored_id, id);
        last_visits.extend(stored_next.map(|next| (id, next)));
    }
    // Insertion has made each newest child the one visited last.
    let forks = timeline
        .nodes
        .iter()
        .filter(|(_, node)| node.children.len() > 1);
    let corrections = Vec::from_iter(forks.filter_map(|(id, node)| {
        let next = *new_ids.get(last_visits.get(id)?)?;
        (node.next != Some(next) && node.children.contains(&next)).then_some((*id, next))
    }));
    for (id, next) in corrections {
        timeline
            .edit_node(id)
            .into_iter()
            .for_each(|node| node.next = Some(next));
    }
    (new_ids, inline_prompts)
}
