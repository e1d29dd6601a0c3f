//! Slots that were deleted or overwritten, as `trash/SEQUENCE.CAUSE.STEM.t3v`.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::disk::{create_folder, sync_entry, write_durably};
use super::{
    DiskStorage, EXTENSION, decode_slot_name, file_names, file_stem, forget_long_name,
    write_long_name,
};

/// A story can replace or delete a slot on every turn, so each of its causes has these limits.
const MAX_RECENT_VERSIONS_PER_SLOT: usize = 10;
const MAX_ENTRIES_PER_CAUSE: usize = 200;

/// What moved a slot to the trash. An entry only ever evicts entries with the same cause.
#[derive(Clone, Copy, PartialEq)]
pub enum TrashCause {
    /// `/delete`, `/save` or `/rename`. These entries are never evicted.
    Player,
    DeleteSlot,
    SaveSlot,
    SaveGame,
}

impl TrashCause {
    const ALL: [Self; 4] = [
        Self::Player,
        Self::DeleteSlot,
        Self::SaveSlot,
        Self::SaveGame,
    ];

    fn get_label(self) -> &'static str {
        match self {
            Self::Player => "player",
            Self::DeleteSlot => "delete-slot",
            Self::SaveSlot => "save-slot",
            Self::SaveGame => "save-game",
        }
    }
}

struct TrashEntry {
    path: PathBuf,
    sequence_number: u64,
    cause: TrashCause,
    slot_name: String,
}

impl TrashEntry {
    fn parse_path(path: PathBuf) -> Option<Self> {
        let file_name = path.file_name()?.to_str()?.strip_suffix(EXTENSION)?;
        let (sequence_number, rest) = file_name.split_once('.')?;
        let (label, stem) = rest.split_once('.')?;
        Some(Self {
            sequence_number: sequence_number.parse().ok()?,
            cause: (TrashCause::ALL.into_iter()).find(|cause| cause.get_label() == label)?,
            slot_name: decode_slot_name(stem, &path)?,
            path,
        })
    }
}

pub struct UndeletedSlot {
    pub name: String,
    /// The new name of the slot that had `name` until now.
    pub displaced_to: Option<String>,
}

impl DiskStorage {
    /// The distinct slot names in the trash, newest first.
    pub fn list_trashed_names(&self) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.list_trash()?.into_iter().rev() {
            if !names.contains(&entry.slot_name) {
                names.push(entry.slot_name);
            }
        }
        Ok(names)
    }

    /// Restores the newest version of the slot `name`, or else of any slot. Fails with
    /// `ErrorKind::NotFound` if the trash has none.
    pub fn undelete_slot(&self, name: Option<&str>) -> io::Result<UndeletedSlot> {
        let _lock = self.lock()?;
        let entries = self.list_trash()?.into_iter();
        let entry = match name {
            Some(name) => entries.rev().find(|entry| entry.slot_name == name),
            // A story's automatic saves must not hide what the player has just deleted.
            None => entries.max_by_key(|entry| entry.cause != TrashCause::SaveSlot),
        };
        let TrashEntry {
            path,
            slot_name: name,
            ..
        } = entry.ok_or(ErrorKind::NotFound)?;
        let displaced_to = self.has_slot(&name).then(|| self.unused_name(&name));
        if let Some(new_name) = &displaced_to {
            self.move_to_slot(&self.slot_path(&name)?, new_name)?;
        }
        self.move_to_slot(&path, &name)?;
        Ok(UndeletedSlot { name, displaced_to })
    }

    pub fn move_to_trash(&self, name: &str, cause: TrashCause) -> io::Result<()> {
        let slot_path = self.slot_path(name)?;
        // A missing slot is reported before the lock creates any directory.
        slot_path.symlink_metadata()?;
        let _lock = self.lock()?;
        let trash_path = self.prepare_trash_entry(name, cause)?;
        fs::rename(&slot_path, &trash_path)?;
        forget_long_name(&slot_path);
        sync_entry(&trash_path);
        sync_entry(&slot_path);
        self.prune_trash(cause);
        Ok(())
    }

    /// Calls `write` to replace the slot `name` atomically, and keeps the old version in the trash.
    pub(super) fn replace_with_backup(
        &self,
        name: &str,
        cause: TrashCause,
        write: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<()> {
        let _lock = self.lock()?;
        if !self.has_slot(name) {
            return write();
        }
        let slot_path = self.slot_path(name)?;
        let trash_path = self.prepare_trash_entry(name, cause)?;
        // The slot stays in place until it is replaced. Not every file system has hard links.
        match fs::hard_link(&slot_path, &trash_path) {
            Ok(()) => sync_entry(&trash_path),
            Err(_) => write_durably(&trash_path, &fs::read(&slot_path)?)?,
        }
        write().inspect_err(|_| remove_entry(&trash_path))?;
        self.prune_trash(cause);
        Ok(())
    }

    /// Oldest first.
    fn list_trash(&self) -> io::Result<Vec<TrashEntry>> {
        let directory = self.path("trash")?;
        let paths = (file_names(&directory)?.into_iter()).map(|name| directory.join(name));
        let mut entries: Vec<_> = paths.filter_map(TrashEntry::parse_path).collect();
        entries.sort_by_key(|entry| entry.sequence_number);
        Ok(entries)
    }

    /// Returns the path for a new entry. The caller holds the directory's lock.
    fn prepare_trash_entry(&self, name: &str, cause: TrashCause) -> io::Result<PathBuf> {
        let directory = self.path("trash")?;
        create_folder(&directory)?;
        let newest = self.list_trash()?.pop();
        let number = newest.map_or(1, |entry| entry.sequence_number.saturating_add(1));
        let (label, stem) = (cause.get_label(), file_stem(name));
        let path = directory.join(format!("{number}.{label}.{stem}{EXTENSION}"));
        write_long_name(&path, name)?;
        Ok(path)
    }

    /// A slot's oldest version stays, since it may predate the story's use of that name.
    fn prune_trash(&self, cause: TrashCause) {
        if cause == TrashCause::Player {
            return;
        }
        let mut entries = self.list_trash().unwrap_or_default();
        entries.retain(|entry| entry.cause == cause);
        let mut versions_by_slot = BTreeMap::<_, Vec<_>>::new();
        for entry in &entries {
            let versions = versions_by_slot.entry(&entry.slot_name).or_default();
            versions.push(entry);
            if versions.len() > 1 + MAX_RECENT_VERSIONS_PER_SLOT {
                remove_entry(&versions.remove(1).path);
            }
        }
        let mut remaining: Vec<_> = versions_by_slot.into_values().flatten().collect();
        remaining.sort_by_key(|entry| entry.sequence_number);
        for entry in remaining.iter().rev().skip(MAX_ENTRIES_PER_CAUSE) {
            remove_entry(&entry.path);
        }
    }
}

fn remove_entry(path: &Path) {
    // An entry that cannot be removed only takes up space.
    if fs::remove_file(path).is_ok() {
        forget_long_name(path);
    }
}
