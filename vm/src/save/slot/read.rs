//! Loading slots and autosaves.

use rustc_hash::FxHashSet;

use super::archive::{encode_bodies, hash_segment};
use super::index_decoder::StoredHistory;
use super::segment_decoder::{DecodedSegment, decode_segment};
use crate::history::{Checkpoint, Keep, Location, SegmentId};
use crate::machine::Vm;
use crate::object::State;
use crate::save::Update;
use crate::save::container::{File, FileKind, SaveError, SaveInfo, damaged};
use crate::save::reader::apply_patches;
use crate::value::Value;

/// What the player should be told about a load.
#[derive(Debug)]
pub struct Loaded {
    pub info: SaveInfo,
    /// Set if the file is from another build. The notices say the same in words.
    pub update: Option<Update>,
    /// The file was recovered from damage, which the notices describe, and should be kept.
    pub is_damaged: bool,
}

impl Vm {
    /// Loads a slot or an autosave, whose prompts join the history. Then show `console().turn()`
    /// and call `run`. After an error the game is as it was.
    pub fn load_slot(&mut self, bytes: &[u8]) -> Result<Loaded, SaveError> {
        self.load_slot_during(bytes, self.top_while_waiting())
    }

    /// As `load_slot`, but recovers what it can from a slot that is damaged or truncated.
    pub fn salvage_slot(&mut self, bytes: &[u8]) -> Result<Loaded, SaveError> {
        self.load_file(File::salvage(bytes)?, self.top_while_waiting())
    }

    /// The stack from `top` up is not in use.
    pub(crate) fn load_slot_during(&mut self, bytes: &[u8], top: u32) -> Result<Loaded, SaveError> {
        self.load_file(File::read(bytes)?, top)
    }

    fn load_file(&mut self, file: File, top: u32) -> Result<Loaded, SaveError> {
        if self.updates.replies.is_some() {
            return Err(SaveError::Refused("a replay is under way".into()));
        }
        let file = file.expect(&[FileKind::Slot, FileKind::Autosave], &self.options.story)?;
        let loaded = match file.info.story.is_same_build(&self.options.story) {
            true => self.load_from_same_build(&file, top)?,
            false => self.load_from_other_build(&file, top)?,
        };
        if let Some(offset) = file.damage_offset {
            self.notices.push(format!(
                "The saved game is damaged at byte {offset}. It has been recovered up to turn {}.",
                file.info.turns
            ));
        }
        Ok(loaded)
    }

    fn load_from_same_build(&mut self, file: &File, top: u32) -> Result<Loaded, SaveError> {
        self.freeze(top);
        let history = StoredHistory::decode(self, file)?;
        let rollback_disabled = history.rollback_disabled;
        let rollback_hook = (history.rollback_hook.clone()).filter(|_| history.has_current_state);
        let extra = match history.has_current_state {
            true => self.resume_stored_state(history)?,
            false => self.or_as_it_was(top, |vm| vm.resume_recomputed_state(history, top))?,
        };
        let timeline = &mut self.timeline;
        timeline.disabled = rollback_disabled;
        (timeline.in_rollback, timeline.input_ended) = (false, false);
        self.archive.journal = None;
        self.log_rollback_hook(rollback_hook);
        self.notify_after_load(&file.info, extra);
        Ok(Loaded {
            info: file.info.clone(),
            update: None,
            is_damaged: file.damage_offset.is_some(),
        })
    }

    /// Returns the `persistSave` table.
    fn resume_stored_state(&mut self, history: StoredHistory) -> Result<Value, SaveError> {
        let (segment_id, mut segment) = self.decode_inline_segment(&history)?;
        let node = history.get_current_node();
        let key = history.get_checkpoint_key(node);
        let checkpoint = key.and_then(|key| segment.checkpoints.get(&key)).cloned();
        let (checkpoint, data) = checkpoint.ok_or_else(|| damaged("it has no current prompt"))?;
        let checkpoint = Checkpoint {
            log: node.log.clone(),
            ..checkpoint
        };
        let (live, (extra, patches)) = (segment.live.clone(), std::mem::take(&mut segment.extra));
        let newer_objects = apply_patches(self, patches, |_, _| State::Absent)?;
        if (newer_objects.iter()).any(|change| self.heap.image_id(change.id).is_some()) {
            return Err(damaged("its extra data replaces an object of the story"));
        }

        let current = self.merge_history(history, Some((segment_id, segment)))?;
        // The prompt may be known already, with the checkpoint of another visit.
        let node = &self.timeline.nodes[&current];
        match node.log.get_hash() == checkpoint.log.get_hash() && node.location != Location::Nowhere
        {
            true => self.timeline.make_resident(current, checkpoint.clone()),
            false => self
                .timeline
                .replace_checkpoint(current, checkpoint.clone()),
        }
        self.timeline
            .nodes
            .entry(current)
            .and_modify(|node| node.edge.data = data);
        self.return_to(
            &Checkpoint {
                version: live,
                ..checkpoint
            },
            Keep::Persistent,
        );
        let states = newer_objects
            .into_iter()
            .map(|change| (change.id, change.after));
        self.adopt(states, &FxHashSet::default());
        self.timeline.move_to(current);
        Ok(extra)
    }

    /// For a file whose last states are lost. Returns `true`, which stands for no `persistSave` table.
    fn resume_recomputed_state(
        &mut self,
        history: StoredHistory,
        top: u32,
    ) -> Result<Value, SaveError> {
        let segment = self.decode_inline_segment(&history).ok();
        let exempt_objects = history.exempt_objects.clone();
        let current = self.merge_history(history, segment)?;
        let checkpoint = match self.load_archived_checkpoint(current) {
            Some(checkpoint) => checkpoint,
            None => self.recompute_checkpoint(current, top, true)?,
        };
        self.return_to(&checkpoint, Keep::Persistent);
        self.timeline.move_to(current);
        self.restore_exempt_objects(exempt_objects.as_deref())?;
        Ok(Value::TRUE)
    }

    fn decode_inline_segment(
        &mut self,
        history: &StoredHistory,
    ) -> Result<(Option<SegmentId>, DecodedSegment), SaveError> {
        let is_format1 = history.format1_ids.is_some();
        // The bodies may only repeat a checkpoint that a sealed segment has.
        let is_needed = !is_format1
            && history
                .prompts
                .values()
                .any(|node| node.location == Location::Open);
        let id = is_needed.then(|| hash_segment(&encode_bodies(&history.bodies)));
        Ok((id, decode_segment(self, id, &history.bodies, is_format1)?))
    }
}
