//! Encoding the index incrementally, so that a save encodes only the prompts that have changed.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_bytes::{ByteBuf, Bytes};

use crate::console::Answer;
use crate::history::{Attachments, Location, LogHash, PromptId, SegmentId, Timeline};
use crate::save::container::{SaveError, append_compressed, encode_to_vec};
use crate::save::framing::{RecordKind, append_frame};
use crate::save::schema::history::{
    FIRST_SEGMENT_LOCATION, INLINE_LOCATION, IndexHeader, NO_LOCATION, StoredEdge, StoredNode,
    StoredPosition, StoredPrompt,
};

/// With more pending prompts than this, they get a record that later saves reuse.
const MAX_PENDING_PROMPTS: usize = 48;

/// The records that every later file starts with.
#[derive(Default)]
pub struct IndexEncoder {
    pub attachment_records: Vec<u8>,
    attachment_count: usize,
    pub index_records: Vec<u8>,
    /// What a file needs after those records.
    pub tail: IndexTail,
    written_logs: FxHashSet<LogHash>,
    written_segments: FxHashSet<SegmentId>,
}

/// The state of the index at the end of one file.
#[derive(Clone, Default)]
pub struct IndexTail {
    pub pending_prompts: BTreeSet<PromptId>,
    next_sequence: u32,
    /// In addition to those of the `IndexEncoder`.
    written_logs: FxHashSet<LogHash>,
    written_segments: FxHashSet<SegmentId>,
}

impl IndexEncoder {
    /// Continues the index of a file that has been read. `records` are its first index records,
    /// which hold `logs` and `segments`.
    pub fn resume<'a>(
        records: impl Iterator<Item = &'a [u8]>,
        logs: FxHashSet<LogHash>,
        segments: FxHashSet<SegmentId>,
    ) -> IndexEncoder {
        let mut encoder = IndexEncoder {
            written_logs: logs,
            written_segments: segments,
            ..IndexEncoder::default()
        };
        for payload in records {
            append_frame(
                &mut encoder.index_records,
                RecordKind::Index,
                encoder.tail.next_sequence,
                payload,
            );
            encoder.tail.next_sequence += 1;
        }
        encoder
    }

    pub fn add_attachments(&mut self, attachments: &Attachments) -> Result<(), SaveError> {
        let chunks = &attachments.get_chunks()[self.attachment_count..];
        if !chunks.is_empty() {
            let mut payload = Vec::new();
            let body = encode_to_vec(&Vec::from_iter(
                chunks.iter().map(|chunk| Bytes::new(chunk)),
            ));
            append_compressed(&mut payload, &body)?;
            let sequence = self.attachment_count as u32;
            append_frame(
                &mut self.attachment_records,
                RecordKind::Attachments,
                sequence,
                &payload,
            );
            self.attachment_count += chunks.len();
        }
        Ok(())
    }

    /// Moves the pending prompts to `index_records`, if there are enough of them.
    pub fn flush_tail(&mut self, timeline: &Timeline) -> Result<(), SaveError> {
        if self.tail.pending_prompts.len() > MAX_PENDING_PROMPTS {
            let mut tail = self.tail.clone();
            let record = self.encode_record(timeline, &mut tail, None)?;
            self.index_records.extend(record);
            self.written_logs.extend(tail.written_logs.drain());
            self.written_segments.extend(tail.written_segments.drain());
            self.tail = tail;
        }
        Ok(())
    }

    /// Returns the record that must follow `tail`, and advances `tail` past it.
    pub fn encode_record(
        &self,
        timeline: &Timeline,
        tail: &mut IndexTail,
        position: Option<StoredPosition>,
    ) -> Result<Vec<u8>, SaveError> {
        let mut segments = Vec::from_iter(timeline.segments.iter().copied());
        segments
            .retain(|id| !self.written_segments.contains(id) && tail.written_segments.insert(*id));
        let mut segment_indices: FxHashMap<_, _> = segments.iter().copied().zip(0..).collect();
        let (mut prompts, mut previous_log) = (Vec::new(), 0);
        for id in std::mem::take(&mut tail.pending_prompts) {
            let Some(node) = timeline.nodes.get(&id) else {
                continue;
            };
            let location = match node.location {
                Location::Nowhere => NO_LOCATION,
                Location::Open => INLINE_LOCATION,
                Location::Sealed(segment) => {
                    let index = segment_indices.entry(segment).or_insert_with(|| {
                        segments.push(segment);
                        segments.len() - 1
                    });
                    FIRST_SEGMENT_LOCATION + *index as u32
                }
            };
            let (mut base_log, mut turns) = (0, Vec::new());
            for log in node.log.iter_prefixes() {
                let hash = log.get_hash();
                if self.written_logs.contains(&hash) || !tail.written_logs.insert(hash) {
                    base_log = hash;
                    break;
                }
                turns.push(ByteBuf::from(log.get_last_turn()));
            }
            turns.reverse();
            let stored_node = StoredNode {
                key: node.key,
                id,
                parent: node.parent,
                next: node.next,
                turn: node.turn,
                is_fixed: node.fixed,
                is_line: node.is_line,
                location,
            };
            let (line, edge) = match (node.edge.answer.clone(), node.edge.choice.clone()) {
                (Some(Answer::Line(line)), None) => (Some(line), None),
                (answer, choice) => (None, Some(Box::new(StoredEdge(answer, choice)))),
            };
            let base_log = (base_log != previous_log).then_some(base_log);
            prompts.push(StoredPrompt(
                stored_node.into(),
                line,
                edge,
                base_log,
                turns,
            ));
            previous_log = node.log.get_hash();
        }
        let segments = segments.into_iter().map(Into::into).collect();
        let mut payload = encode_to_vec(&IndexHeader { segments, position });
        append_compressed(&mut payload, &encode_to_vec(&prompts))?;
        let mut record = Vec::new();
        append_frame(&mut record, RecordKind::Index, tail.next_sequence, &payload);
        tail.next_sequence += 1;
        Ok(record)
    }
}
