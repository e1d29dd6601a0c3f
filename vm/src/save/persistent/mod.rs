//! A story's named `Persistent` objects, which all its games share through one file.
//!
//! Several games may be under way at once. Each takes in the others' changes before a turn, and
//! replaces the file only if it is still the one that it last saw.

mod backup;
mod file;
mod merge;
mod reinsert;
mod unknown;

use std::error::Error;

use rustc_hash::{FxHashMap, FxHashSet};

use super::container::{SaveError, damaged};
use crate::history::Keep;
use crate::machine::Vm;
use crate::object::State;
use crate::value::ObjectId;
pub use file::Keys;
use merge::merge;
pub use unknown::{Placeholders, UnknownProps};

type States = FxHashMap<ObjectId, State>;

#[derive(Default)]
pub struct PersistentData {
    /// The file as this game last read or wrote it.
    file: Option<Vec<u8>>,
    /// A damaged file that is still in place, and the good copy that stands in for it.
    damaged: Option<(Vec<u8>, Vec<u8>)>,
    keys: Keys,
    pub(in crate::save) unknown_props: UnknownProps,
    /// See [`reinsert::reinsert_unknown`].
    padded: FxHashSet<ObjectId>,
    /// The states that are known to be in that file.
    stored: States,
    /// The file could not be read, so it must not be replaced.
    unreadable: bool,
    /// Why the latest write failed, if it did.
    write_error: Option<String>,
}

impl Vm {
    pub(crate) fn load_persistent(&mut self) {
        if !self.has_persistent() || self.options.preinit {
            return;
        }
        self.persistent.stored = self.persistent_states();
        match self.changed_file() {
            Ok(Some(bytes)) => {
                self.take_in(bytes);
                self.update_backup();
            }
            Ok(None) => self.key_image_objects(),
            Err(cause) => self.give_up_persistent(&cause),
        }
    }

    /// Whether the story has `Persistent` objects that it shares with other games.
    pub fn has_persistent_objects(&self) -> bool {
        self.has_persistent() && !self.persistent.stored.is_empty()
    }

    /// Why the latest changes to `Persistent` objects are not stored, if they are not.
    pub fn get_persistent_error(&self) -> Option<&str> {
        self.persistent.write_error.as_deref()
    }

    /// Stores changes without waiting for the next prompt. Call this while the story is waiting.
    pub fn flush_persistent(&mut self) {
        if self.has_persistent() && self.persistent_states() != self.persistent.stored {
            self.freeze(self.top_while_waiting());
            self.store_persistent();
        }
    }

    /// Takes in what other games of the story have stored. Call this while the story is waiting,
    /// or before it first runs.
    pub fn refresh_persistent(&mut self) {
        // A file that cannot be opened just now is reported if it stands in the way of a write.
        if self.has_persistent()
            && let Ok(Some(bytes)) = self.changed_file()
        {
            if self.has_started {
                self.freeze(self.top_while_waiting());
            }
            self.take_in(bytes);
        }
    }

    /// Writes the file if anything in it has changed. Call this right after a freeze.
    pub(crate) fn store_persistent(&mut self) {
        let written = self.write_changes();
        if let (Err(cause), None) = (&written, &self.persistent.write_error) {
            self.notices.push(format!(
                "The story's persistent data could not be written: {cause}."
            ));
        }
        self.persistent.write_error = written.err().map(|cause| cause.to_string());
    }

    /// What [`Vm::put_persistent_back`] needs. Call this right after a freeze.
    pub(super) fn set_persistent_aside(&mut self) -> (States, PersistentData) {
        let quiet = PersistentData {
            unreadable: true,
            ..PersistentData::default()
        };
        let states = self.persistent_states();
        (states, std::mem::replace(&mut self.persistent, quiet))
    }

    pub(super) fn put_persistent_back(&mut self, (states, data): (States, PersistentData)) {
        for (id, state) in states {
            self.heap.replace(id, state);
        }
        self.persistent = data;
    }

    fn has_persistent(&self) -> bool {
        self.program.exports.persistent.is_some() && !self.persistent.unreadable
    }

    fn give_up_persistent(&mut self, cause: &dyn Error) {
        self.persistent.unreadable = true;
        self.notices.push(format!(
            "The story's persistent data cannot be read, and is left as it is: {cause}."
        ));
    }

    fn changed_file(&mut self) -> std::io::Result<Option<Vec<u8>>> {
        let found = self.read_persistent_file()?;
        Ok(found.filter(|bytes| Some(bytes) != self.persistent.file.as_ref()))
    }

    fn write_changes(&mut self) -> Result<(), Box<dyn Error>> {
        while self.has_persistent() {
            let states = self.persistent_states();
            if states == self.persistent.stored {
                break;
            }
            self.repair_persistent_file()?;
            let (bytes, padded) = self.encode_persistent(&states)?;
            let known = self.persistent.file.as_deref();
            let is_stored = match self.host.storage() {
                Some(storage) if known != Some(&bytes) => {
                    storage.replace_persistent(known, &bytes)?
                }
                _ => true,
            };
            if is_stored {
                self.persistent.keys.commit();
                self.persistent.padded = padded;
                (self.persistent.file, self.persistent.stored) = (Some(bytes), states);
                break;
            }
            match self.read_persistent_file()? {
                Some(theirs) => {
                    self.take_in(theirs);
                    self.freeze(self.top_while_waiting());
                }
                None => self.persistent.file = None,
            }
        }
        Ok(())
    }

    /// Joins a file that this game has not written to its own changes. Call this right after a freeze.
    fn take_in(&mut self, bytes: Vec<u8>) {
        let mut changed = self.persistent_states();
        changed.retain(|id, state| self.persistent.stored.get(id) != Some(state));
        if let Err(cause) = self.join(&bytes, &changed.keys().copied().collect()) {
            return self.give_up_persistent(&cause);
        }
        let mut stored = self.persistent_states();
        stored.retain(|id, _| !changed.contains_key(id));
        self.persistent.padded.retain(|id| changed.contains_key(id));
        (self.persistent.file, self.persistent.stored) = (Some(bytes), stored);
    }

    fn join(&mut self, bytes: &[u8], changed: &FxHashSet<ObjectId>) -> Result<(), SaveError> {
        let mut base = States::default();
        if !changed.is_empty() {
            // The last file may be from a build that lacks some of the objects.
            let image_objects = self.heap.all_objects();
            let image_objects = image_objects.filter(|&id| self.heap.image_id(id).is_some());
            base.extend(image_objects.map(|id| (id, self.image_state(id))));
            if let Some(known) = self.persistent.file.clone() {
                base.extend(self.decode_persistent(&known)?);
            }
        }
        let theirs = self.decode_persistent(bytes)?;
        merge(self, changed, &base, &theirs).map_err(|stop| damaged(stop.describe()))
    }

    /// Those of the named objects, and of the objects that they hold.
    fn persistent_states(&mut self) -> States {
        let mut named = self.keepers(Keep::Persistent);
        named.retain(|&id| self.is_named(id));
        let all = self.held_by(&named).into_iter().chain(named);
        all.map(|id| (id, self.heap.state(id).clone())).collect()
    }
}
