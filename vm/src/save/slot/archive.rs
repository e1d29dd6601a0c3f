//! Moving checkpoints into segments, and loading them back on demand.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_bytes::{ByteBuf, Bytes};

use super::index_encoder::IndexEncoder;
use super::segment_decoder::{DecodedSegment, decode_segment};
use super::segment_encoder::{ResumeState, SegmentEncoder, VersionView};
use super::write::JournalProgress;
use crate::history::{Checkpoint, Location, PromptId, Savepoints, SegmentId, Timeline, Version};
use crate::machine::Vm;
use crate::save::container::{
    SaveError, THOROUGH_COMPRESSION, append_compressed_at_level, damaged, decode,
    decompress_frames, encode_to_vec,
};

const SEGMENT_HEADER: &[u8] = b"CLEWHIST\x02\x00";

#[derive(Default)]
pub struct Archive {
    pub(super) open_segment: Option<SegmentEncoder>,
    pub(super) index: IndexEncoder,
    /// `None` if the next autosave must be a whole file.
    pub(super) journal: Option<JournalProgress>,
    /// Sealed segments that no save has needed in the host's storage yet.
    unwritten_segments: FxHashMap<SegmentId, Vec<u8>>,
    unreadable_segments: FxHashSet<SegmentId>,
    /// The savepoints of the segment decoded last, with their versions, for a series of undos.
    cached_savepoints: Option<(SegmentId, Vec<Savepoints>, Vec<Rc<Version>>)>,
    /// Counts the changes to `open_segment`.
    revision: u64,
}

impl Archive {
    pub fn get_revision(&self) -> u64 {
        self.revision
    }
}

pub fn encode_bodies(bodies: &[Vec<u8>]) -> Vec<u8> {
    encode_to_vec(&Vec::from_iter(bodies.iter().map(|body| Bytes::new(body))))
}

pub fn decode_bodies(mut bytes: &[u8]) -> Result<Vec<Vec<u8>>, SaveError> {
    let bodies: Vec<ByteBuf> = decode(&mut bytes)?;
    Ok(bodies.into_iter().map(ByteBuf::into_vec).collect())
}

pub fn hash_segment(encoded_bodies: &[u8]) -> SegmentId {
    xxhash_rust::xxh3::xxh3_128(encoded_bodies).to_be_bytes()
}

/// Writing.
impl Vm {
    /// Puts every checkpoint in a sealed segment, so that any of them can be evicted.
    pub(crate) fn archive_checkpoints(&mut self) {
        // A checkpoint that is too large to store is recomputed from the log when it is needed.
        let _ = self.encode_checkpoints(None);
        self.release_archived_values();
    }

    /// Drops the archive's references to values and versions, which history is about to free.
    pub(crate) fn release_archived_values(&mut self) {
        self.seal_segment();
        self.archive.cached_savepoints = None;
    }

    /// Adds the unarchived checkpoints to segments. With `resume`, the open segment ends with that
    /// and has the current prompt.
    pub(super) fn encode_checkpoints(
        &mut self,
        resume: Option<&ResumeState>,
    ) -> Result<(), SaveError> {
        let mut prompts = std::mem::take(&mut self.timeline.unarchived);
        prompts.sort_unstable();
        prompts.dedup();
        let resumed_prompt = self.timeline.current.filter(|_| resume.is_some());
        prompts.retain(|id| {
            let node = self.timeline.nodes.get(id);
            node.is_some_and(|node| node.location == Location::Nowhere)
                && Some(*id) != resumed_prompt
        });
        let mut view = VersionView::default();
        for id in prompts {
            let _ = self.encode_checkpoint(&mut view, id, None);
        }
        resumed_prompt.map_or(Ok(()), |id| self.encode_checkpoint(&mut view, id, resume))
    }

    fn encode_checkpoint(
        &mut self,
        view: &mut VersionView,
        id: PromptId,
        resume: Option<&ResumeState>,
    ) -> Result<(), SaveError> {
        let node = &self.timeline.nodes[&id];
        let Some(checkpoint) = node.get_checkpoint() else {
            return Ok(());
        };
        let (version, savepoints) = (checkpoint.version.clone(), checkpoint.savepoints.clone());
        let is_archived = node.location != Location::Nowhere;
        if (self.archive.open_segment.as_ref()).is_some_and(|open| !open.has_room_for(&version)) {
            self.seal_segment();
        }
        let mut encoder = self.archive.open_segment.take().unwrap_or_else(|| {
            // The savepoints of the prompt's own turn precede its version.
            let unstored = savepoints
                .iter()
                .take_while(|(stack, _)| stack.get_location().is_none());
            let ancestor = unstored.last().and_then(|(_, oldest)| {
                let mut lineage = version.lineage().take_while(|it| it.depth >= oldest.depth);
                lineage.find(|ancestor| Rc::ptr_eq(ancestor, &oldest))
            });
            SegmentEncoder::new(self, ancestor.unwrap_or(version))
        });
        let prompt = (!is_archived || !encoder.prompts.contains(&id)).then_some(id);
        let added = encoder.add_body(self, view, prompt, resume);
        self.archive.revision += 1;
        if added.is_err() {
            self.discard_segment(&encoder);
            return added;
        }
        self.archive.open_segment = Some(encoder);
        if !is_archived && let Some(node) = self.timeline.edit_node(id) {
            node.location = Location::Open;
        }
        Ok(())
    }

    /// A segment that only repeats archived checkpoints is dropped.
    fn seal_segment(&mut self) {
        let Some(encoder) = self.archive.open_segment.take() else {
            return;
        };
        let prompts = self.list_open_prompts(&encoder);
        let sealed = (!prompts.is_empty())
            .then(|| self.add_segment(&encode_bodies(&encoder.bodies), THOROUGH_COMPRESSION));
        let Some(Ok(id)) = sealed else {
            return self.discard_segment(&encoder);
        };
        encoder.publish_savepoints(id);
        self.relocate_prompts(&prompts, Location::Sealed(id));
    }

    fn discard_segment(&mut self, encoder: &SegmentEncoder) {
        let prompts = self.list_open_prompts(encoder);
        self.relocate_prompts(&prompts, Location::Nowhere);
        self.timeline.unarchived.extend(prompts);
    }

    fn list_open_prompts(&self, encoder: &SegmentEncoder) -> Vec<PromptId> {
        let is_open = |id: &PromptId| {
            (self.timeline.nodes.get(id)).is_some_and(|node| node.location == Location::Open)
        };
        encoder.prompts.iter().copied().filter(is_open).collect()
    }

    fn relocate_prompts(&mut self, prompts: &[PromptId], location: Location) {
        for &id in prompts {
            if let Some(node) = self.timeline.edit_node(id) {
                node.location = location;
            }
        }
        self.archive.revision += 1;
        self.archive.journal = None;
    }

    pub(super) fn add_segment(
        &mut self,
        encoded_bodies: &[u8],
        compression_level: i32,
    ) -> Result<SegmentId, SaveError> {
        let (id, mut bytes) = (hash_segment(encoded_bodies), SEGMENT_HEADER.to_vec());
        append_compressed_at_level(&mut bytes, encoded_bodies, compression_level)?;
        self.archive.unwritten_segments.insert(id, bytes);
        self.archive.unreadable_segments.remove(&id);
        self.timeline.segments.insert(id);
        Ok(id)
    }

    /// Must precede the writing of a file that refers to the segments. After a failure that file is
    /// still worth writing, since it has the log, and the next save tries again.
    pub(super) fn write_segments(&mut self) {
        if let Some(storage) = self.host.storage() {
            self.archive.unwritten_segments.retain(|id, bytes| {
                self.timeline.segments.contains(id) && storage.write_segment(id, bytes).is_err()
            });
        }
    }

    /// Follows the replacement of `abandoned` by a timeline from when the archive was at `revision`.
    pub(crate) fn reconcile_archive(&mut self, abandoned: Timeline, revision: u64) {
        if self.archive.revision == revision {
            return;
        }
        (self.archive.open_segment, self.archive.journal) = (None, None);
        let timeline = &mut self.timeline;
        timeline.segments.extend(abandoned.segments);
        timeline.changed = None;
        for (&id, node) in &mut timeline.nodes {
            if node.location == Location::Open {
                node.location = Location::Nowhere;
                timeline.unarchived.push(id);
            }
        }
    }
}

/// Loading.
impl Vm {
    /// The checkpoint of prompt `id`: from memory, from its segment or by replay. The stack from
    /// `top` up is not in use. Use the result before the next freeze, or protect it.
    pub(crate) fn load_checkpoint(
        &mut self,
        id: PromptId,
        top: u32,
    ) -> Result<Checkpoint, SaveError> {
        let node = self.timeline.nodes.get(&id);
        let node =
            node.ok_or_else(|| SaveError::Refused("the history has no such prompt".into()))?;
        if let Some(checkpoint) = node.get_checkpoint() {
            return Ok(checkpoint.clone());
        }
        // A series of loads must keep to the history budget too.
        self.freeze(top);
        match self.load_archived_checkpoint(id) {
            Some(checkpoint) => Ok(checkpoint),
            None => self.recompute_checkpoint(id, top, false),
        }
    }

    /// `None` if the checkpoint is neither in memory nor in a segment that can be read.
    pub(crate) fn load_archived_checkpoint(&mut self, id: PromptId) -> Option<Checkpoint> {
        let node = self.timeline.nodes.get(&id)?;
        if let (None, Location::Sealed(segment)) = (&node.resident, node.location) {
            self.load_segment(segment);
        }
        self.timeline.nodes[&id].get_checkpoint().cloned()
    }

    /// Removes the story's newest savepoint, and returns its version.
    pub(crate) fn pop_savepoint(&mut self) -> Option<Rc<Version>> {
        let location = self.history.savepoints.get_location();
        if let Some(version) = self.history.savepoints.pop() {
            return Some(version);
        }
        let (segment, number) = location?;
        if (self.archive.cached_savepoints.as_ref()).is_none_or(|cached| cached.0 != segment) {
            self.load_segment(segment);
        }
        let cached = self.archive.cached_savepoints.as_ref();
        let (_, savepoints, _) = cached.filter(|cached| cached.0 == segment)?;
        self.history.savepoints = savepoints.get(number)?.clone();
        self.history.savepoints.pop()
    }

    fn load_segment(&mut self, id: SegmentId) {
        if self.archive.unreadable_segments.contains(&id) {
            return;
        }
        match self
            .read_segment(id)
            .and_then(|bodies| decode_segment(self, Some(id), &bodies, false))
        {
            Ok(segment) => self.attach_segment(id, segment),
            Err(cause) => {
                self.archive.unreadable_segments.insert(id);
                // A save that was copied from elsewhere has no segments here, which is no fault.
                if !matches!(cause, SaveError::Refused(_)) {
                    self.notices.push(format!(
                        "Part {} of the stored history cannot be read: {cause}. \
                         The file is left as it is, and its turns are replayed.",
                        hex::encode(id)
                    ));
                }
            }
        }
    }

    fn read_segment(&mut self, id: SegmentId) -> Result<Vec<Vec<u8>>, SaveError> {
        let bytes = match self.archive.unwritten_segments.get(&id) {
            Some(bytes) => Some(bytes.clone()),
            None => self
                .host
                .storage()
                .and_then(|storage| storage.read_segment(&id).ok()),
        };
        let bytes = bytes.ok_or_else(|| SaveError::Refused("the segment is missing".into()))?;
        let frame = bytes.strip_prefix(SEGMENT_HEADER);
        let frame = frame.ok_or_else(|| damaged("its header is wrong"))?;
        let encoded_bodies = decompress_frames(&[frame])?.concat();
        match hash_segment(&encoded_bodies) == id {
            true => decode_bodies(&encoded_bodies),
            false => Err(damaged("its checksum is wrong")),
        }
    }

    /// Gives the segment's checkpoints to the prompts that are stored in it and are not in memory.
    pub(super) fn attach_segment(&mut self, id: SegmentId, mut segment: DecodedSegment) {
        let mut checkpoints = Vec::new();
        for (&prompt, node) in &mut self.timeline.nodes {
            if node.location == Location::Sealed(id)
                && node.resident.is_none()
                && let Some((checkpoint, data)) = segment.checkpoints.remove(&node.get_visit_key())
            {
                node.edge.data = data;
                let log = node.log.clone();
                checkpoints.push((prompt, Checkpoint { log, ..checkpoint }));
            }
        }
        for (prompt, checkpoint) in checkpoints {
            self.timeline.make_resident(prompt, checkpoint);
        }
        self.archive.cached_savepoints = Some((id, segment.savepoints, segment.versions));
    }
}
