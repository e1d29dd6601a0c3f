//! Autosave files. Each has a lock, so that every player of a story writes to one of their own.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use clew_vm::JournalEntry;

use super::disk::{Lock, allow_unsupported, create_folder, write_durably};
use super::{DiskStorage, EXTENSION, file_names};

pub struct Journal {
    path: PathBuf,
    /// On a separate file, since the journal is replaced from time to time.
    lock: Lock,
    /// When this process opened the journal or, if it has no lock, last wrote it.
    stamp: Option<FileStamp>,
}

/// The modification time and the length.
pub(super) type FileStamp = (SystemTime, u64);

#[derive(Default)]
pub struct JournalScan {
    /// The journals that no running player holds, with the newest last.
    pub orphaned: Vec<Journal>,
    pub is_open_elsewhere: bool,
}

impl Journal {
    pub fn scan_directory(storage: &DiskStorage) -> io::Result<JournalScan> {
        let directory = storage.path("autosave")?;
        let mut scan = JournalScan::default();
        for name in file_names(&directory)? {
            if name.ends_with(EXTENSION) {
                match Self::try_open(directory.join(name)) {
                    Some(journal) if journal.stamp.is_some() => scan.orphaned.push(journal),
                    Some(_) => {}
                    None => scan.is_open_elsewhere = true,
                }
            }
        }
        scan.orphaned.sort_by_key(|journal| journal.stamp);
        Ok(scan)
    }

    pub fn create(storage: &DiskStorage) -> io::Result<Self> {
        let directory = storage.path("autosave")?;
        create_folder(&directory)?;
        let mut number = 0;
        loop {
            number += 1;
            match Self::try_open(directory.join(format!("{number}{EXTENSION}"))) {
                Some(journal) if journal.stamp.is_none() => return Ok(journal),
                _ => {}
            }
        }
    }

    /// `None` if another process holds the lock.
    fn try_open(path: PathBuf) -> Option<Self> {
        let lock = Lock::acquire(&path.with_extension("lock"), Duration::ZERO);
        let stamp = read_stamp(&path);
        (!lock.is_contended()).then_some(Self { path, lock, stamp })
    }

    /// Where there are no locks, a second player may have continued this journal or made it a slot.
    pub fn is_modified_externally(&self) -> bool {
        matches!(self.lock, Lock::Unavailable) && read_stamp(&self.path) != self.stamp
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        fs::read(&self.path)
    }

    pub fn write(&mut self, entry: &JournalEntry, storage: &DiskStorage) -> io::Result<()> {
        let result = match entry {
            JournalEntry::Replace(bytes) => {
                write_durably(&self.path, bytes).inspect(|()| storage.retain_program(&self.path))
            }
            JournalEntry::Append(bytes) => self.append_bytes(bytes),
        };
        if matches!(self.lock, Lock::Unavailable) {
            self.stamp = read_stamp(&self.path);
        }
        result
    }

    fn append_bytes(&self, bytes: &[u8]) -> io::Result<()> {
        let mut file = File::options().append(true).open(&self.path)?;
        file.write_all(bytes)?;
        allow_unsupported(file.sync_data())
    }

    /// Returns the slot's name. This needs no free space.
    pub fn convert_to_slot(self, storage: &DiskStorage) -> io::Result<String> {
        let _lock = storage.lock()?;
        let name = storage.unused_name("autosave");
        storage.move_to_slot(&self.path, &name)?;
        Ok(name)
    }
}

pub(super) fn read_stamp(path: &Path) -> Option<FileStamp> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}
