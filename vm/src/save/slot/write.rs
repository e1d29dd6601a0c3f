//! Writing slots and autosaves.

use std::rc::Rc;

use super::archive::encode_bodies;
use super::index_encoder::{IndexEncoder, IndexTail};
use super::segment_encoder::ResumeState;
use crate::history::{PromptId, Version};
use crate::machine::Vm;
use crate::save::container::{FileKind, SaveError, SaveInfo, append_compressed, file_header};
use crate::save::framing::{RecordKind, append_frame};
use crate::save::schema::history::StoredPosition;
use crate::value::Value;

/// A journal is rewritten, which compresses its turns together, once it has grown by this much and
/// by half of its size.
const MIN_GROWTH_BYTES: usize = 96 << 10;

/// What the autosave file needs next.
pub enum JournalEntry {
    Append(Vec<u8>),
    /// The whole file.
    Replace(Vec<u8>),
}

/// What a file holds so far.
pub struct JournalProgress {
    index_tail: IndexTail,
    body_count: usize,
    attachment_bytes: usize,
    position: Option<(PromptId, Rc<Version>)>,
    remaining_growth_bytes: usize,
}

impl Vm {
    /// The contents of a slot for the latest prompt. The segments that it refers to are in the
    /// host's storage once this returns.
    pub fn save_slot(&mut self, description: Option<String>) -> Result<Vec<u8>, SaveError> {
        let (info, extra) = self.describe_for_player(description)?;
        self.encode_slot(&info, extra)
    }

    pub(crate) fn encode_slot(
        &mut self,
        info: &SaveInfo,
        extra: Value,
    ) -> Result<Vec<u8>, SaveError> {
        self.update_archive(extra)?;
        let (mut file, _) = self.encode_whole_file(FileKind::Slot, info)?;
        append_frame(&mut file, RecordKind::End, 0, &[]);
        Ok(file)
    }

    /// What must be written for the autosave to resume where the story now waits, if anything.
    /// If writing it fails, call [`Vm::autosave_failed`].
    pub fn autosave(&mut self) -> Result<Option<JournalEntry>, SaveError> {
        let timeline = &self.timeline;
        let (Some(current), Some((live, _)), true) =
            (timeline.current, timeline.live.clone(), timeline.standing)
        else {
            return Ok(None);
        };
        let is_saved = self.archive.journal.as_ref().is_some_and(|journal| {
            journal.index_tail.pending_prompts.is_empty()
                && (journal.position.as_ref())
                    .is_some_and(|(id, version)| *id == current && Rc::ptr_eq(version, &live))
        });
        if is_saved && timeline.changed.as_ref().is_some_and(Vec::is_empty) {
            return Ok(None);
        }
        (self.archive.journal).take_if(|journal| journal.remaining_growth_bytes == 0);
        let (info, extra) = self.describe_for_player(None)?;
        self.update_archive(extra)?;
        let (entry, mut journal) = match self.archive.journal.take() {
            Some(mut journal) => {
                let [attachments, state, index] = self.encode_increment(&info, &mut journal)?;
                let parts = [&attachments, &state, &attachments, &index, &index];
                let bytes = parts.map(Vec::as_slice).concat();
                journal.remaining_growth_bytes =
                    journal.remaining_growth_bytes.saturating_sub(bytes.len());
                (JournalEntry::Append(bytes), journal)
            }
            None => {
                let (file, mut journal) = self.encode_whole_file(FileKind::Autosave, &info)?;
                journal.remaining_growth_bytes = MIN_GROWTH_BYTES.max(file.len() / 2);
                (JournalEntry::Replace(file), journal)
            }
        };
        journal.position = Some((current, live));
        self.archive.journal = Some(journal);
        Ok(Some(entry))
    }

    /// Makes the next entry a whole file.
    pub fn autosave_failed(&mut self) {
        self.archive.journal = None;
    }

    /// Encodes all that has changed since the last save of either kind.
    fn update_archive(&mut self, extra: Value) -> Result<(), SaveError> {
        let live = self
            .timeline
            .live
            .clone()
            .filter(|_| self.timeline.current.is_some());
        let (version, first_newer_serial) = live
            .ok_or_else(|| SaveError::Refused("the story has not reached a prompt yet".into()))?;
        self.encode_checkpoints(Some(&ResumeState {
            version,
            first_newer_serial,
            extra,
        }))?;
        self.write_segments();

        let (archive, timeline) = (&mut self.archive, &mut self.timeline);
        let changed = timeline.changed.replace(Vec::new()).unwrap_or_else(|| {
            (archive.index, archive.journal) = (IndexEncoder::default(), None);
            timeline.nodes.keys().copied().collect()
        });
        if let Some(journal) = &mut archive.journal {
            journal.index_tail.pending_prompts.extend(&changed);
        }
        archive.index.tail.pending_prompts.extend(changed);
        // A journal that is being appended to depends on the records that it started with.
        if archive.journal.is_none() {
            archive.index.flush_tail(timeline)?;
        }
        archive.index.add_attachments(&self.history.attachments)
    }

    /// The index and the attachments are stored twice, since the states can be recomputed from them.
    fn encode_whole_file(
        &mut self,
        kind: FileKind,
        info: &SaveInfo,
    ) -> Result<(Vec<u8>, JournalProgress), SaveError> {
        let mut progress = JournalProgress {
            index_tail: self.archive.index.tail.clone(),
            body_count: 0,
            attachment_bytes: 0,
            position: None,
            remaining_growth_bytes: 0,
        };
        let [attachments, state, index] = self.encode_increment(info, &mut progress)?;
        let (header, earlier_index) = (file_header(kind), &self.archive.index.index_records);
        let redundant = [&attachments[..], earlier_index, &index];
        let parts = [&[&header[..]][..], &redundant, &[&state], &redundant].concat();
        Ok((parts.concat(), progress))
    }

    /// Returns the attachment, state and index records that follow `progress`.
    fn encode_increment(
        &mut self,
        info: &SaveInfo,
        progress: &mut JournalProgress,
    ) -> Result<[Vec<u8>; 3], SaveError> {
        let is_at_prompt = self.timeline.standing;
        let exempt_objects = is_at_prompt.then(|| self.encode_changed_exempt_objects(false));
        let (index, open_segment) = (&self.archive.index, self.archive.open_segment.as_ref());
        let bodies = open_segment.map_or(&[][..], |segment| &segment.bodies);
        let attachments = index.attachment_records[progress.attachment_bytes..].to_vec();
        let (mut payload, mut state) = (Vec::new(), Vec::new());
        append_compressed(&mut payload, &encode_bodies(&bodies[progress.body_count..]))?;
        append_frame(
            &mut state,
            RecordKind::State,
            progress.body_count as u32,
            &payload,
        );
        (progress.body_count, progress.attachment_bytes) =
            (bodies.len(), index.attachment_records.len());
        let position = StoredPosition {
            info: info.clone().into(),
            current: self.timeline.current.unwrap_or_default(),
            rollback_disabled: self.timeline.disabled,
            body_count: bodies.len(),
            exempt_objects: exempt_objects.flatten().map(Into::into),
            rollback_hook: (self.timeline.so_far.turn.get_rollback_hook_record())
                .filter(|_| is_at_prompt)
                .map(|record| record.to_vec().into()),
        };
        let index_record =
            index.encode_record(&self.timeline, &mut progress.index_tail, Some(position))?;
        Ok([attachments, state, index_record])
    }
}
