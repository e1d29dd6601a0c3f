//! Where a story's slots and persistent data are kept.

use std::collections::BTreeMap;
use std::io;

use crate::history::SegmentId;

/// A slot's name is any text. A write is durable once it returns, and one that fails leaves what
/// was there. A slot that is not there is `ErrorKind::NotFound`.
pub trait Storage {
    fn slot_names(&mut self) -> io::Result<Vec<String>>;

    fn read_slot(&mut self, name: &str) -> io::Result<Vec<u8>>;

    fn write_slot(&mut self, name: &str, bytes: &[u8]) -> io::Result<()>;

    /// Fails with `ErrorKind::AlreadyExists` where it would replace a slot.
    fn rename_slot(&mut self, old: &str, new: &str) -> io::Result<()>;

    fn delete_slot(&mut self, name: &str) -> io::Result<()>;

    fn read_persistent(&mut self) -> io::Result<Option<Vec<u8>>>;

    /// Writes nothing and gives false unless the data is still `known`. No other game's write can
    /// come between the look and the write. The backup gets the same bytes afterwards.
    fn replace_persistent(&mut self, known: Option<&[u8]>, bytes: &[u8]) -> io::Result<bool>;

    fn read_persistent_backup(&mut self) -> io::Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// Stores a copy of a damaged persistent file, and returns the name to tell the player.
    fn keep_damaged_persistent(&mut self, _bytes: &[u8]) -> io::Result<String> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn read_segment(&mut self, id: &SegmentId) -> io::Result<Vec<u8>>;

    /// Slots and autosaves share these immutable parts of history, and refer to them by `id`.
    fn write_segment(&mut self, id: &SegmentId, bytes: &[u8]) -> io::Result<()>;
}

/// For a game that must leave no trace.
#[derive(Clone, Default)]
pub struct MemoryStorage {
    pub slots: BTreeMap<String, Vec<u8>>,
    pub persistent: Option<Vec<u8>>,
    pub segments: BTreeMap<SegmentId, Vec<u8>>,
}

impl Storage for MemoryStorage {
    fn slot_names(&mut self) -> io::Result<Vec<String>> {
        Ok(self.slots.keys().cloned().collect())
    }

    fn read_slot(&mut self, name: &str) -> io::Result<Vec<u8>> {
        Ok(self.slots.get(name).ok_or(io::ErrorKind::NotFound)?.clone())
    }

    fn write_slot(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.slots.insert(name.into(), bytes.into());
        Ok(())
    }

    fn rename_slot(&mut self, old: &str, new: &str) -> io::Result<()> {
        if self.slots.contains_key(new) {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        let bytes = self.slots.remove(old).ok_or(io::ErrorKind::NotFound)?;
        self.write_slot(new, &bytes)
    }

    fn delete_slot(&mut self, name: &str) -> io::Result<()> {
        Ok(self
            .slots
            .remove(name)
            .map(drop)
            .ok_or(io::ErrorKind::NotFound)?)
    }

    fn read_persistent(&mut self) -> io::Result<Option<Vec<u8>>> {
        Ok(self.persistent.clone())
    }

    fn replace_persistent(&mut self, known: Option<&[u8]>, bytes: &[u8]) -> io::Result<bool> {
        let is_known = self.persistent.as_deref() == known;
        if is_known {
            self.persistent = Some(bytes.into());
        }
        Ok(is_known)
    }

    fn read_segment(&mut self, id: &SegmentId) -> io::Result<Vec<u8>> {
        Ok(self
            .segments
            .get(id)
            .ok_or(io::ErrorKind::NotFound)?
            .clone())
    }

    fn write_segment(&mut self, id: &SegmentId, bytes: &[u8]) -> io::Result<()> {
        self.segments.insert(*id, bytes.into());
        Ok(())
    }
}
