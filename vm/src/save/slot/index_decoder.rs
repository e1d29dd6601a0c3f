//! Reading the parts of a slot or an autosave that mean the same in every build.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde_bytes::ByteBuf;

use super::archive::decode_bodies;
use super::format1::decode_format1;
use super::index_encoder::IndexEncoder;
use crate::console::{Answer, Recording};
use crate::history::{Digest, Edge, Location, Log, LogHash, Node, PromptId, SegmentId};
use crate::machine::Vm;
use crate::save::container::{File, SaveError, damaged, decode, decompress_frames};
use crate::save::framing::RecordKind;
use crate::save::schema::history::{
    FIRST_SEGMENT_LOCATION, INLINE_LOCATION, IndexHeader, NO_LOCATION, StoredEdge, StoredNode,
    StoredPrompt,
};

/// Leaves room for the prompts of any amount of further play.
const MAX_PROMPT_ID: PromptId = 1 << 30;

/// The links between its nodes are ids in the file, and none has children or a checkpoint.
#[derive(Default)]
pub struct StoredHistory {
    pub prompts: BTreeMap<PromptId, Box<Node>>,
    /// In format 1, the id by which `bodies` know the prompt with each key.
    pub format1_ids: Option<FxHashMap<u64, u64>>,
    /// In format 1, the digest and the text of each stored prompt, by its log.
    pub format1_results: FxHashMap<LogHash, (Digest, Recording)>,
    pub segments: BTreeSet<SegmentId>,
    pub current: PromptId,
    pub rollback_disabled: bool,
    pub exempt_objects: Option<Vec<u8>>,
    pub rollback_hook: Option<Vec<u8>>,
    /// The inline segment, up to its first damaged record.
    pub bodies: Vec<Vec<u8>>,
    /// Whether `bodies` reach the file's position.
    pub has_current_state: bool,
    /// For a new timeline: an encoder with the file's reusable index records, and the prompts
    /// that later records have changed.
    pub resumed_index: Option<(IndexEncoder, Vec<PromptId>)>,
}

/// Every log in memory or read so far, so that each turn is held once.
pub struct LogTable(FxHashMap<LogHash, Log>);

impl LogTable {
    pub fn extend_log(&mut self, mut log: Log, turn: Box<[u8]>) -> Log {
        let entry = self.0.entry(log.hash_with(&turn));
        let extended = entry.or_insert_with(|| {
            log.push(turn);
            log
        });
        extended.clone()
    }
}

impl StoredHistory {
    /// Also adds the file's attachments to the machine's.
    pub fn decode(vm: &mut Vm, file: &File) -> Result<StoredHistory, SaveError> {
        let mut logs = FxHashMap::default();
        for node in vm.timeline.nodes.values() {
            let mut prefixes = node.log.iter_prefixes();
            prefixes.any(|log| logs.insert(log.get_hash(), log.clone()).is_some());
        }
        let history = match file.version {
            1 => decode_format1(vm, file, LogTable(logs))?,
            _ => decode_records(vm, file, LogTable(logs))?,
        };
        if !history.prompts.contains_key(&history.current) {
            return Err(damaged("it has no current prompt"));
        }
        match history.prompts.last_key_value() {
            Some((&id, _)) if id > MAX_PROMPT_ID => Err(damaged("a prompt's number is too large")),
            _ => Ok(history),
        }
    }

    pub fn get_current_node(&self) -> &Node {
        &self.prompts[&self.current]
    }

    /// The `StoredCheckpoint::prompt` of `node`.
    pub fn get_checkpoint_key(&self, node: &Node) -> Option<u64> {
        match &self.format1_ids {
            Some(ids) => ids.get(&node.key).copied(),
            None => Some(node.get_visit_key()),
        }
    }
}

fn decode_records(
    vm: &mut Vm,
    file: &File,
    mut logs: LogTable,
) -> Result<StoredHistory, SaveError> {
    let (mut headers, mut frames) = (Vec::new(), Vec::new());
    for (_, mut payload) in file.frames.iter(RecordKind::Index) {
        headers.push(decode::<IndexHeader>(&mut payload)?);
        frames.push(payload);
    }
    let states = Vec::from_iter(file.frames.iter(RecordKind::State));
    frames.extend(states.iter().map(|&(_, payload)| payload));
    frames.extend(
        file.frames
            .iter(RecordKind::Attachments)
            .map(|(_, payload)| payload),
    );
    let mut contents = decompress_frames(&frames)?.into_iter();

    let (mut history, mut body_count) = (StoredHistory::default(), 0);
    let reusable_count = headers
        .iter()
        .take_while(|header| header.position.is_none())
        .count();
    let can_resume = vm.timeline.nodes.is_empty() && file.damage_offset.is_none();
    for (index, (header, bytes)) in headers.into_iter().zip(&mut contents).enumerate() {
        if index == reusable_count && can_resume {
            let (logs, segments) = (logs.0.keys().copied(), history.segments.iter().copied());
            let records = file.frames.iter(RecordKind::Index).take(index);
            let encoder = IndexEncoder::resume(
                records.map(|(_, payload)| payload),
                logs.collect(),
                segments.collect(),
            );
            history.resumed_index = Some((encoder, Vec::new()));
        }
        let segments = Vec::from_iter(header.segments.iter().map(|id| **id));
        history.add_prompts(decode(&mut &bytes[..])?, &segments, &mut logs)?;
        history.segments.extend(segments);
        if let Some(position) = header.position {
            (history.current, history.rollback_disabled) =
                (position.current, position.rollback_disabled);
            history.exempt_objects = position.exempt_objects.map(ByteBuf::into_vec);
            history.rollback_hook = position.rollback_hook.map(ByteBuf::into_vec);
            body_count = position.body_count;
        }
    }
    for ((first_body, _), bytes) in states.into_iter().zip(&mut contents) {
        if first_body as usize == history.bodies.len() {
            history.bodies.extend(decode_bodies(&bytes)?);
        }
    }
    history.has_current_state = history.bodies.len() >= body_count;
    history.bodies.truncate(body_count);
    for bytes in contents {
        for chunk in decode::<Vec<ByteBuf>>(&mut &bytes[..])? {
            vm.history.attachments.add_chunk(&chunk);
        }
    }
    Ok(history)
}

impl StoredHistory {
    fn add_prompts(
        &mut self,
        prompts: Vec<StoredPrompt>,
        segments: &[SegmentId],
        logs: &mut LogTable,
    ) -> Result<(), SaveError> {
        let mut log = Log::default();
        for StoredPrompt(node, line, edge, base_log, turns) in prompts {
            let StoredNode {
                key,
                id,
                parent,
                next,
                turn,
                is_fixed,
                is_line,
                location,
            } = node.into();
            let StoredEdge(answer, choice) =
                edge.map_or(StoredEdge(line.map(Answer::Line), None), |edge| *edge);
            if let Some(hash) = base_log {
                // A log whose start was in a lost record is one that a replay refuses.
                log = logs.0.get(&hash).cloned().unwrap_or_default();
            }
            for turn in turns {
                log = logs.extend_log(log, turn.into_vec().into());
            }
            let location = match location {
                NO_LOCATION => Location::Nowhere,
                INLINE_LOCATION => Location::Open,
                _ => {
                    let segment = segments.get((location - FIRST_SEGMENT_LOCATION) as usize);
                    Location::Sealed(*segment.ok_or_else(|| damaged("a segment is not listed"))?)
                }
            };
            let node = Node {
                key,
                parent,
                children: Vec::new(),
                next,
                fixed: is_fixed,
                is_line,
                turn,
                edge: Edge {
                    answer,
                    data: None,
                    choice,
                },
                log: log.clone(),
                location,
                resident: None,
            };
            self.prompts.insert(id, Box::new(node));
            if let Some((_, changed)) = &mut self.resumed_index {
                changed.push(id);
            }
        }
        Ok(())
    }
}

/// The segments that a stored file refers to, as far as it can be read.
pub fn list_segments(bytes: &[u8]) -> Result<Vec<SegmentId>, SaveError> {
    let mut segments = Vec::new();
    for (_, mut payload) in File::salvage(bytes)?.frames.iter(RecordKind::Index) {
        segments.extend(
            decode::<IndexHeader>(&mut payload)?
                .segments
                .iter()
                .map(|id| **id),
        );
    }
    Ok(segments)
}
