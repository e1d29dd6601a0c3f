//! Sharing equal storage between frozen states.
//!
//! A library's scratch properties go round a few values, and the objects that it makes each turn
//! are much like last turn's. So most of what a freeze would keep has been kept before.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

const ENTRIES: usize = 1 << 12;

/// Remembers one recent item for each hash, so it never grows.
pub struct Interner<T>(Vec<Option<T>>);

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Interner(Vec::new())
    }
}

impl<T: Clone> Interner<T> {
    /// The remembered item that `is_same` accepts, and whether there was one; or else a new one.
    #[inline]
    pub fn intern(
        &mut self,
        key: impl Hash,
        is_same: impl Fn(&T) -> bool,
        make: impl FnOnce() -> T,
    ) -> (T, bool) {
        self.0.resize(ENTRIES, None);
        let entry = &mut self.0[(FxBuildHasher.hash_one(key) >> 20) as usize % ENTRIES];
        match entry.as_ref().filter(|item| is_same(item)) {
            Some(item) => (item.clone(), true),
            None => (entry.insert(make()).clone(), false),
        }
    }
}
