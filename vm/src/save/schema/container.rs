//! The stored form of a file's summary, and the contents of a saved game.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::log::Format1Turn;
use crate::history::Attachments;
use crate::save::reader::Patches;
use crate::save::{Revision, SaveInfo, Story};
use crate::value::Value;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StoredInfo {
    story: Story,
    time: i64,
    turns: u32,
    description: Option<String>,
    #[serde(rename = "screen")]
    last_output: String,
    #[serde(rename = "place")]
    status_line: String,
    revision: Option<StoredRevision>,
    metadata: Vec<(String, String)>,
    next_key: i64,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredRevision {
    Number(i32),
    Text(String),
}

impl From<SaveInfo> for StoredInfo {
    fn from(info: SaveInfo) -> StoredInfo {
        StoredInfo {
            story: info.story,
            time: info.time,
            turns: info.turns,
            description: info.description,
            last_output: info.screen,
            status_line: info.place,
            revision: info.revision.map(|revision| match revision {
                Revision::Number(number) => StoredRevision::Number(number),
                Revision::Text(text) => StoredRevision::Text(text),
            }),
            metadata: info.metadata,
            next_key: info.next_key,
        }
    }
}

impl From<StoredInfo> for SaveInfo {
    fn from(stored: StoredInfo) -> SaveInfo {
        SaveInfo {
            story: stored.story,
            time: stored.time,
            turns: stored.turns,
            description: stored.description,
            screen: stored.last_output,
            place: stored.status_line,
            revision: stored.revision.map(|revision| match revision {
                StoredRevision::Number(number) => Revision::Number(number),
                StoredRevision::Text(text) => Revision::Text(text),
            }),
            metadata: stored.metadata,
            next_key: stored.next_key,
        }
    }
}

/// The contents of a saved game.
#[derive(Serialize, Deserialize)]
pub struct StoredGame {
    /// For the objects of the image that differ from it.
    pub changes: Patches,
    pub last_prop: u16,
    /// The table that `persistSave` filled.
    pub extra: Value,
    #[serde(default)]
    pub replay_log: StoredReplayLog,
    #[serde(default, rename = "log", skip_serializing)]
    pub format1_turns: Vec<Format1Turn>,
}

/// The fields of [`StoredGame`] that hold no values, and so mean the same in every build.
#[derive(Deserialize)]
pub struct StoredGameLog {
    #[serde(default)]
    pub replay_log: StoredReplayLog,
    #[serde(default, rename = "log")]
    pub format1_turns: Vec<Format1Turn>,
}

/// The last turn is the one that saved, and is unfinished.
#[derive(Default, Serialize, Deserialize)]
pub struct StoredReplayLog {
    pub turns: Vec<ByteBuf>,
    pub attachments: Vec<ByteBuf>,
}

impl StoredGameLog {
    /// Returns the encoded turns, after adding the chunks that they refer to.
    pub fn into_turns(self, attachments: &mut Attachments) -> Vec<Box<[u8]>> {
        for chunk in &self.replay_log.attachments {
            attachments.add_chunk(chunk);
        }
        let upgraded = self.format1_turns.into_iter();
        let upgraded = upgraded.map(|turn| turn.upgrade(attachments));
        let turns = self.replay_log.turns.into_iter();
        turns
            .map(|turn| turn.into_vec().into())
            .chain(upgraded)
            .collect()
    }
}
