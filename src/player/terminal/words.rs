//! Completion of player commands, slot names and the words that the player has seen, which gives
//! nothing away.

use std::collections::BTreeSet;

use crate::player::commands::{AUTHOR_COMMANDS, COMMANDS};
use crate::storage::DiskStorage;

const LENGTHS: std::ops::RangeInclusive<usize> = 3..=40;
const MOST_WORDS: usize = 50_000;

pub struct Words {
    seen: BTreeSet<String>,
    storage: DiskStorage,
}

impl Words {
    pub fn new(storage: DiskStorage) -> Self {
        Self {
            seen: BTreeSet::new(),
            storage,
        }
    }

    pub fn learn(&mut self, text: &str) {
        for word in text.split(|c: char| !c.is_alphabetic()) {
            if LENGTHS.contains(&word.len()) && self.seen.len() < MOST_WORDS {
                self.seen.insert(word.to_lowercase());
            }
        }
    }

    /// Where the last part of `typed` starts, and what it could become.
    pub fn complete(&self, typed: &str) -> (usize, Vec<String>) {
        let Some(line) = typed
            .strip_prefix('/')
            .filter(|line| !line.starts_with('/'))
        else {
            return self.complete_word(typed);
        };
        let (stem, mut candidates) = match line.split_once(' ') {
            None => (
                line,
                COMMANDS
                    .iter()
                    .chain(AUTHOR_COMMANDS)
                    .map(|command| command.name.to_owned())
                    .collect(),
            ),
            Some(("save" | "restore" | "rename" | "delete", name)) => (
                name.trim_start(),
                self.storage.save_names().unwrap_or_default(),
            ),
            Some(("undelete", name)) => (
                name.trim_start(),
                self.storage.list_trashed_names().unwrap_or_default(),
            ),
            Some(_) => (line, Vec::new()),
        };
        // The editor would send a name's control characters to the terminal.
        candidates.retain(|name| name.starts_with(stem) && !name.contains(char::is_control));
        (typed.len() - stem.len(), candidates)
    }

    fn complete_word(&self, typed: &str) -> (usize, Vec<String>) {
        let start = typed.trim_end_matches(char::is_alphabetic).len();
        let stem = typed[start..].to_lowercase();
        let later = self.seen.range(stem.clone()..);
        let words = later.take_while(|word| !stem.is_empty() && word.starts_with(&stem));
        (
            start,
            words.filter(|word| **word != stem).cloned().collect(),
        )
    }
}
