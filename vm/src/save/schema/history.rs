//! The stored form of the timeline: the index of its prompts, and the segments with their states.

use serde::{Deserialize, Serialize};
use serde_bytes::{ByteArray, ByteBuf};

use super::container::StoredInfo;
use super::log::Format1Turn;
use crate::console::{Answer, Console, Request};
use crate::history::MachineState;
use crate::save::reader::Patches;
use crate::value::Value;

pub type StoredSegmentId = ByteArray<16>;

/// The uncompressed start of an index record.
#[derive(Serialize, Deserialize)]
pub struct IndexHeader {
    /// The segments that the record introduces or that its prompts are in.
    pub segments: Vec<StoredSegmentId>,
    pub position: Option<StoredPosition>,
}

/// Where the game resumes, if no later record has a position.
#[derive(Serialize, Deserialize)]
pub struct StoredPosition {
    pub info: StoredInfo,
    pub current: u32,
    pub rollback_disabled: bool,
    /// The number of bodies that the inline segment has at this position.
    pub body_count: usize,
    /// The exempt objects that a rollback has left different from the current prompt's checkpoint.
    pub exempt_objects: Option<ByteBuf>,
    /// The data of the next turn's `k` event, if `afterRollback` has run at the current prompt.
    pub rollback_hook: Option<ByteBuf>,
}

/// An entry of an index record, which replaces an earlier one with the same id: a [`StoredNode`],
/// the line that led to the prompt or else its [`StoredEdge`], the hash of a log or `None` for that
/// of the previous entry, and the turns after that log. Continuing a game decodes every entry, so
/// it has as few CBOR items as possible.
#[derive(Serialize, Deserialize)]
pub struct StoredPrompt(
    pub ByteArray<STORED_NODE_BYTES>,
    pub Option<String>,
    pub Option<Box<StoredEdge>>,
    pub Option<u64>,
    pub Vec<ByteBuf>,
);

const STORED_NODE_BYTES: usize = 32;

/// Stored as eight little-endian words: the key's low and high halves, the id, the distances to
/// the ids of the parent and of the child visited last or 0 for none, the turn, flags and location.
pub struct StoredNode {
    pub key: u64,
    pub id: u32,
    pub parent: Option<u32>,
    pub next: Option<u32>,
    pub turn: u32,
    pub is_fixed: bool,
    pub is_line: bool,
    pub location: u32,
}

pub const NO_LOCATION: u32 = 0;
pub const INLINE_LOCATION: u32 = 1;
/// Higher locations are this plus an index into [`IndexHeader::segments`].
pub const FIRST_SEGMENT_LOCATION: u32 = 2;

const FIXED_FLAG: u32 = 1;
const LINE_FLAG: u32 = 2;

impl From<StoredNode> for ByteArray<STORED_NODE_BYTES> {
    fn from(node: StoredNode) -> Self {
        let get_distance = |other: Option<u32>| other.map_or(0, |other| other.abs_diff(node.id));
        let words = [
            node.key as u32,
            (node.key >> 32) as u32,
            node.id,
            get_distance(node.parent),
            get_distance(node.next),
            node.turn,
            u32::from(node.is_fixed) * FIXED_FLAG + u32::from(node.is_line) * LINE_FLAG,
            node.location,
        ];
        ByteArray::new(bytemuck::cast(words.map(u32::to_le_bytes)))
    }
}

impl From<ByteArray<STORED_NODE_BYTES>> for StoredNode {
    fn from(bytes: ByteArray<STORED_NODE_BYTES>) -> Self {
        let words: [[u8; 4]; 8] = bytemuck::cast(*bytes);
        let [
            key_low,
            key_high,
            id,
            to_parent,
            to_next,
            turn,
            flags,
            location,
        ] = words.map(u32::from_le_bytes);
        StoredNode {
            key: u64::from(key_high) << 32 | u64::from(key_low),
            id,
            parent: id.checked_sub(to_parent).filter(|&parent| parent != id),
            next: id.checked_add(to_next).filter(|&next| next != id),
            turn,
            is_fixed: flags & FIXED_FLAG != 0,
            is_line: flags & LINE_FLAG != 0,
            location,
        }
    }
}

/// The answer that led to the prompt, and the label that `chooseFrom` took it for.
#[derive(Serialize, Deserialize)]
pub struct StoredEdge(pub Option<Answer>, pub Option<String>);

/// The contents of one body of a segment. It adds to the lists of the earlier bodies, and refers to
/// a version or a savepoint by its number in the segment, counted from 1.
#[derive(Default, Serialize, Deserialize)]
pub struct SegmentBody {
    /// Each with its parent, where 0 is the image. Copied objects belong to the segment's first.
    pub versions: Vec<(usize, Patches)>,
    pub savepoints: Vec<StoredSavepoint>,
    pub checkpoints: Vec<StoredCheckpoint>,
    /// The version to resume with, in place of the current prompt's own.
    pub live: usize,
    /// The table that `persistSave` filled, and the objects in it that are newer than `live`.
    pub extra: (Value, Patches),
}

#[derive(Serialize, Deserialize)]
pub enum StoredSavepoint {
    /// A version, and the savepoint below it.
    #[serde(rename = "l")]
    Local(usize, usize),
    /// Another segment, and a savepoint there.
    #[serde(rename = "x")]
    External(StoredSegmentId, usize),
}

#[derive(Serialize, Deserialize)]
pub struct StoredCheckpoint {
    /// The prompt's key XOR the hash of its log, or in format 1 its id. The last with a value counts.
    pub prompt: u64,
    /// What the story attached to the parent prompt with `checkpoint(data)`.
    pub data: Option<Value>,
    pub version: usize,
    pub savepoints: usize,
    pub machine: MachineState,
}

/// The fields of a format 1 record that hold values.
#[derive(Deserialize)]
pub struct Format1Body {
    versions: Vec<(usize, Patches)>,
    savepoints: Vec<(usize, usize)>,
    prompts: Vec<Format1Checkpoint>,
    live: usize,
    extra: (Value, Patches),
}

#[derive(Deserialize)]
struct Format1Checkpoint {
    id: u32,
    edge: Format1EdgeData,
    version: usize,
    savepoints: usize,
    machine: MachineState,
}

#[derive(Deserialize)]
struct Format1EdgeData {
    data: Option<Value>,
}

impl From<Format1Body> for SegmentBody {
    fn from(body: Format1Body) -> SegmentBody {
        let savepoints = body.savepoints.into_iter();
        let savepoints = savepoints.map(|(version, older)| StoredSavepoint::Local(version, older));
        let checkpoints = body.prompts.into_iter().map(|prompt| StoredCheckpoint {
            prompt: prompt.id.into(),
            data: prompt.edge.data,
            version: prompt.version,
            savepoints: prompt.savepoints,
            machine: prompt.machine,
        });
        SegmentBody {
            versions: body.versions,
            savepoints: savepoints.collect(),
            checkpoints: checkpoints.collect(),
            live: body.live,
            extra: body.extra,
        }
    }
}

/// The fields of a format 1 record that hold no values, and so mean the same in every build.
#[derive(Deserialize)]
pub struct Format1Index {
    /// Each turn with the number of the one before it, counted from 1 across the file's records.
    pub log: Vec<(usize, Format1Turn)>,
    pub prompts: Vec<Format1Prompt>,
    pub current: u32,
    pub rollback_disabled: bool,
}

#[derive(Deserialize)]
pub struct Format1Prompt {
    pub id: u32,
    pub parent: Option<u32>,
    pub fixed: bool,
    pub turn: u32,
    pub edge: Format1Edge,
    pub log: usize,
    pub machine: Format1Machine,
}

#[derive(Deserialize)]
pub struct Format1Edge {
    pub answer: Option<Answer>,
    pub choice: Option<String>,
}

#[derive(Deserialize)]
pub struct Format1Machine {
    pub request: Request,
    pub globals: Format1Globals,
}

#[derive(Deserialize)]
pub struct Format1Globals {
    pub console: Console,
}
