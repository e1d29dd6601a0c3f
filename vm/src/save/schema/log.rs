//! The stored form of the replay log's turns.

use serde::{Deserialize, Serialize};
use serde_bytes::{ByteArray, ByteBuf};

use crate::console::Answer;
use crate::history::{
    Attachments, Digest, Draw, EFFECT_KIND_COUNT, Effects, Event, MAX_DRAWS_PER_TURN, Turn,
};
use crate::host::Reply;
use crate::random::Random;
use crate::save::container::{SaveError, damaged, decode, encode_to_vec};

/// The events, the hash of the text and the digest.
#[derive(Serialize, Deserialize)]
struct StoredTurn(Vec<StoredEvent>, Option<u32>, Option<StoredDigest>);

/// Whether the prompt takes a line, whether it follows a question, whether the screen had banners,
/// the hashes of the text's digits and of the status line's letters and digits, the counts of
/// effects, and their Bloom filter.
#[derive(Serialize, Deserialize)]
struct StoredDigest(
    bool,
    bool,
    bool,
    u16,
    u16,
    u16,
    ByteArray<EFFECT_KIND_COUNT>,
    ByteArray<16>,
);

/// The call's hash, the range and the result.
type StoredDraws = Vec<(u32, u32, u32)>;

impl From<Digest> for StoredDigest {
    fn from(digest: Digest) -> StoredDigest {
        let Digest {
            is_line,
            is_question,
            has_banners,
            text_numbers,
            status_words,
            status_numbers,
            effects,
        } = digest;
        let Effects { counts, objects } = effects.unwrap_or_default();
        let (counts, objects) = (counts.into(), objects.to_le_bytes().into());
        StoredDigest(
            is_line,
            is_question,
            has_banners,
            text_numbers,
            status_words,
            status_numbers,
            counts,
            objects,
        )
    }
}

impl From<StoredDigest> for Digest {
    fn from(stored: StoredDigest) -> Digest {
        let StoredDigest(
            is_line,
            is_question,
            has_banners,
            text_numbers,
            status_words,
            status_numbers,
            counts,
            objects,
        ) = stored;
        let effects = Some(Effects {
            counts: *counts,
            objects: u128::from_le_bytes(*objects),
        });
        Digest {
            is_line,
            is_question,
            has_banners,
            text_numbers,
            status_words,
            status_numbers,
            effects,
        }
    }
}

#[derive(Serialize, Deserialize)]
enum StoredEvent {
    #[serde(rename = "a")]
    Answer(Answer),
    #[serde(rename = "g")]
    Random(Box<Random>),
    /// A host call's hash, then its [`StoredResults`] as `Attachments::store_value` returned them.
    #[serde(rename = "h")]
    HostResults(u32, u8, ByteBuf),
    #[serde(rename = "s")]
    Splash,
    #[serde(rename = "e")]
    Evaluated(String),
    /// As `Attachments::store_value` returned them.
    #[serde(rename = "x")]
    ExemptObjects(u8, ByteBuf),
    #[serde(rename = "k")]
    RollbackHook(u8, ByteBuf),
    /// The turn's [`StoredDraws`], likewise, and the generator's final position.
    #[serde(rename = "r")]
    Draws(u8, ByteBuf, Option<u32>),
}

/// Each result with its repeat count. Grouping them by call keeps the clock's results, which differ
/// in every turn, out of the chunks that hold a file's contents.
type StoredResults = Vec<(ByteBuf, u32)>;

pub fn encode_turn(turn: Turn, attachments: &mut Attachments) -> Box<[u8]> {
    let (mut events, mut replies) = (Vec::new(), Vec::new());
    for event in turn.events {
        events.push(match event {
            Event::Answer(answer) => StoredEvent::Answer(answer),
            Event::Random(random) => StoredEvent::Random(random),
            Event::Splash => StoredEvent::Splash,
            Event::Evaluated(source) => StoredEvent::Evaluated(source),
            Event::ExemptObjects(record) => {
                let (depth, root) = attachments.store_value(record);
                StoredEvent::ExemptObjects(depth, root.into())
            }
            Event::RollbackHook(record) => {
                let (depth, root) = attachments.store_value(record);
                StoredEvent::RollbackHook(depth, root.into())
            }
            Event::Reply(reply) => {
                replies.push(reply);
                continue;
            }
        });
    }
    replies.sort_by_key(|reply| reply.0);
    for group in replies.chunk_by_mut(|left, right| left.0 == right.0) {
        let results = group.iter_mut();
        let results = results.map(|Reply(_, result, count)| (std::mem::take(result), *count));
        let results: StoredResults = results.collect();
        let (depth, root) = attachments.store_value(encode_to_vec(&results));
        events.push(StoredEvent::HostResults(group[0].0, depth, root.into()));
    }
    if !turn.draws.is_empty() || turn.final_position.is_some() {
        let draws = turn
            .draws
            .iter()
            .map(|draw| (draw.call_hash, draw.range, draw.result));
        let (depth, root) = attachments.store_value(encode_to_vec(&StoredDraws::from_iter(draws)));
        events.push(StoredEvent::Draws(depth, root.into(), turn.final_position));
    }
    encode_to_vec(&StoredTurn(events, turn.text, turn.digest.map(Into::into)))[..].into()
}

/// Without `attachments`, the events that may need them are omitted.
pub fn decode_turn(mut bytes: &[u8], attachments: Option<&Attachments>) -> Result<Turn, SaveError> {
    let StoredTurn(stored_events, text, digest) = decode(&mut bytes)?;
    let load_value = |attachments: &Attachments, depth, root: ByteBuf| {
        let value = attachments.load_value(depth, root.into_vec());
        value.ok_or_else(|| damaged("a part of its log is missing"))
    };
    let (mut events, mut draws, mut final_position) = (Vec::new(), Vec::new(), None);
    for event in stored_events {
        match (event, attachments) {
            (StoredEvent::Answer(answer), _) => events.push(Event::Answer(answer)),
            (StoredEvent::Random(random), _) => events.push(Event::Random(random)),
            (StoredEvent::Splash, _) => events.push(Event::Splash),
            (StoredEvent::Evaluated(source), _) => events.push(Event::Evaluated(source)),
            (StoredEvent::ExemptObjects(depth, root), Some(attachments)) => {
                events.push(Event::ExemptObjects(load_value(attachments, depth, root)?));
            }
            (StoredEvent::RollbackHook(depth, root), Some(attachments)) => {
                events.push(Event::RollbackHook(load_value(attachments, depth, root)?));
            }
            (StoredEvent::HostResults(call, depth, root), Some(attachments)) => {
                let results: StoredResults =
                    decode(&mut &load_value(attachments, depth, root)?[..])?;
                let replies = results
                    .into_iter()
                    .map(|(result, count)| Reply(call, result, count));
                events.extend(replies.map(Event::Reply));
            }
            (StoredEvent::Draws(depth, root, position), Some(attachments)) => {
                final_position = position;
                let stored: StoredDraws = decode(&mut &load_value(attachments, depth, root)?[..])?;
                let stored = stored.into_iter().take(MAX_DRAWS_PER_TURN);
                draws = stored
                    .map(|(call_hash, range, result)| Draw {
                        call_hash,
                        range,
                        result,
                    })
                    .collect();
            }
            (_, None) => {}
        }
    }
    Ok(Turn {
        events,
        text,
        digest: digest.map(Into::into),
        draws,
        final_position,
    })
}

#[derive(Deserialize)]
pub struct Format1Turn {
    events: Vec<Format1Event>,
    text: Option<u32>,
}

#[derive(Deserialize)]
enum Format1Event {
    Answer(Answer),
    Random(Box<Random>),
    Reply((u32, ByteBuf, u32)),
    Splash,
    Evaluated(String),
}

impl Format1Turn {
    /// Returns the turn as `encode_turn` stores it.
    pub fn upgrade(self, attachments: &mut Attachments) -> Box<[u8]> {
        let events = self.events.into_iter().map(|event| match event {
            Format1Event::Answer(answer) => Event::Answer(answer),
            Format1Event::Random(random) => Event::Random(random),
            Format1Event::Reply((call, result, count)) => Event::Reply(Reply(call, result, count)),
            Format1Event::Splash => Event::Splash,
            Format1Event::Evaluated(source) => Event::Evaluated(source),
        });
        let turn = Turn {
            events: events.collect(),
            text: self.text,
            ..Turn::default()
        };
        encode_turn(turn, attachments)
    }
}
