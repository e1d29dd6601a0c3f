//! The replay log: every input that the story has received since its game began.

use std::rc::Rc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Digest, Draw};
use crate::console::Answer;
use crate::host::Reply;
use crate::random::Random;

#[derive(Clone)]
pub enum Event {
    Answer(Answer),
    /// The generator's state at the start of a game, or at the end of a turn that restored one.
    Random(Box<Random>),
    /// The result of a file, clock or entropy call.
    Reply(Reply),
    /// The game was the first of its process, and so began with the `SplashObject`s.
    Splash,
    /// The source of an expression with which the author changed the game. It is a turn of its own.
    Evaluated(String),
    /// The `NoRollback` and `Persistent` objects that have changed outside this log, encoded.
    ExemptObjects(Vec<u8>),
    /// `afterRollback` ran before the turn's answer. Holds an `ExemptObjects` record for it.
    RollbackHook(Vec<u8>),
}

/// The events between two prompts.
#[derive(Clone, Default)]
pub struct Turn {
    pub events: Vec<Event>,
    /// A hash of the text, unless the turn is spliced from two.
    pub text: Option<u32>,
    /// Format 1 has none of these.
    pub digest: Option<Digest>,
    pub draws: Vec<Draw>,
    /// The random generator's position at the end of the turn, if that has moved.
    pub final_position: Option<u32>,
}

impl Turn {
    pub fn iter_answers(&self) -> impl Iterator<Item = &Answer> {
        self.events.iter().filter_map(|event| match event {
            Event::Answer(answer) => Some(answer),
            _ => None,
        })
    }

    pub fn get_rollback_hook_record(&self) -> Option<&[u8]> {
        self.events.iter().find_map(|event| match event {
            Event::RollbackHook(record) => Some(&record[..]),
            _ => None,
        })
    }

    /// The answers to dialogs and file prompts, which have no checkpoints.
    pub fn iter_dialog_answers(&self) -> impl Iterator<Item = &Answer> {
        self.iter_answers().filter(|answer| {
            matches!(
                answer,
                Answer::Button(_) | Answer::File(_) | Answer::Cancelled
            )
        })
    }
}

/// A hash of all the turns of a log, and zero for the empty log.
pub type LogHash = u64;

/// A linked list of turns, newest first. Branches share their older part.
#[derive(Clone, Default)]
pub struct Log(Option<Rc<Entry>>);

struct Entry {
    /// Turns stay encoded, so that saves and loads only copy them.
    encoded_turn: Box<[u8]>,
    hash: LogHash,
    earlier: Log,
}

impl Log {
    pub fn push(&mut self, encoded_turn: Box<[u8]>) {
        self.0 = Some(Rc::new(Entry {
            hash: self.hash_with(&encoded_turn),
            encoded_turn,
            earlier: std::mem::take(self),
        }));
    }

    pub fn get_hash(&self) -> LogHash {
        self.0.as_ref().map_or(0, |entry| entry.hash)
    }

    /// The hash that the log would have after `push(encoded_turn)`.
    pub fn hash_with(&self, encoded_turn: &[u8]) -> LogHash {
        xxh3_64_with_seed(encoded_turn, self.get_hash())
    }

    /// Empty for the empty log.
    pub fn get_last_turn(&self) -> &[u8] {
        self.0.as_ref().map_or(&[], |entry| &entry.encoded_turn)
    }

    /// This log, then each shorter one that is not empty.
    pub fn iter_prefixes(&self) -> impl Iterator<Item = &Log> {
        let prefixes = std::iter::successors(Some(self), |log| Some(&log.0.as_ref()?.earlier));
        prefixes.take_while(|log| log.0.is_some())
    }

    /// The encoded turns, oldest first.
    pub fn list_turns(&self) -> Vec<&[u8]> {
        let mut turns: Vec<_> = self.iter_prefixes().map(Log::get_last_turn).collect();
        turns.reverse();
        turns
    }

    /// Builds a log that shares its common prefix with `self`, so that a game which restores its
    /// own saves holds each turn once.
    pub fn build_sharing(&self, turns: impl IntoIterator<Item = Box<[u8]>>) -> Log {
        let mut prefixes: Vec<_> = self.iter_prefixes().collect();
        let mut log = Log::default();
        for turn in turns {
            match prefixes.pop_if(|prefix| prefix.get_hash() == log.hash_with(&turn)) {
                Some(prefix) => log = prefix.clone(),
                None => log.push(turn),
            }
        }
        log
    }
}

impl Drop for Entry {
    /// Unlinks a long chain in a loop, where the derived drop would recurse.
    fn drop(&mut self) {
        let mut earlier = self.earlier.0.take();
        while let Some(mut entry) = earlier.and_then(Rc::into_inner) {
            earlier = entry.earlier.0.take();
        }
    }
}
