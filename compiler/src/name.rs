//! Interned identifiers.

use std::cell::Cell;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

/// An identifier that copies, compares and hashes as one word.
///
/// Names are interned for the life of the process and hashed by their address, so the order of a
/// hash map keyed by names must not reach the output. `Ord` goes by the text.
#[derive(Clone, Copy)]
pub struct Name(&'static &'static str);

const SHARD_COUNT: usize = 32;
static SHARDS: [Mutex<FxHashMap<&str, Name>>; SHARD_COUNT] =
    [const { Mutex::new(FxHashMap::with_hasher(FxBuildHasher)) }; SHARD_COUNT];

const RECENT_COUNT: usize = 4096;
thread_local! {
    /// Spares most names the lock, which the other threads would be fighting over.
    static RECENT: [Cell<Option<Name>>; RECENT_COUNT] =
        const { [const { Cell::new(None) }; RECENT_COUNT] };
}

impl Name {
    pub fn new(text: &str) -> Name {
        let hash = (FxBuildHasher.hash_one(text) >> 32) as usize;
        RECENT.with(|recent| {
            let slot = &recent[hash % RECENT_COUNT];
            let known = slot.get().filter(|name| name.as_str() == text);
            let name = known.unwrap_or_else(|| Name::intern(text, hash % SHARD_COUNT));
            slot.set(Some(name));
            name
        })
    }

    fn intern(text: &str, shard: usize) -> Name {
        let mut names = SHARDS[shard].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&name) = names.get(text) {
            return name;
        }
        let text = &*Box::leak(Box::from(text));
        let name = Name(Box::leak(Box::new(text)));
        names.insert(text, name);
        name
    }

    pub fn as_str(self) -> &'static str {
        self.0
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Name) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Name) -> std::cmp::Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Name) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}
