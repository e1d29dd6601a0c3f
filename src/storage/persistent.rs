//! The files of persistent data, and the lock that keeps the turns of two games from overlapping.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::time::Duration;

use super::disk::{Lock, create_folder, put_in_place, write_durably};
use super::temporary::create_temporary_file;
use super::{DiskStorage, PERSISTENT};

pub(super) const PERSISTENT_BACKUP: &str = "persistent-backup.t3v";

/// A game whose turn takes longer than this is suspended or stuck, so merging takes over.
const TURN_LOCK_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct TurnLock {
    lock: Option<Lock>,
    /// After a timeout, turns do not wait until the lock has been acquired again.
    has_timed_out: bool,
}

impl TurnLock {
    /// Does nothing if it has been called since the last [`Self::release_lock`].
    pub fn acquire_lock(&mut self, storage: &DiskStorage) {
        let (None, Ok(directory)) = (&self.lock, storage.path("")) else {
            return;
        };
        // If this fails, the locks are unavailable and the write reports the cause.
        let _ = create_folder(&directory);
        let timeout = match self.has_timed_out {
            true => Duration::ZERO,
            false => TURN_LOCK_TIMEOUT,
        };
        // A waiting game holds the queue's lock, so that one with piped input cannot starve it.
        let queue_lock = Lock::acquire(&directory.join("turn-queue.lock"), timeout);
        let lock = Lock::acquire(&directory.join("turn.lock"), timeout);
        self.has_timed_out = queue_lock.is_contended() || lock.is_contended();
        self.lock = Some(lock);
    }

    pub fn release_lock(&mut self) {
        self.lock = None;
    }
}

impl DiskStorage {
    pub(super) fn read_optional_file(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        match fs::read(self.path(name)?) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            result => result.map(Some),
        }
    }

    pub(super) fn write_persistent_files(
        &self,
        expected: Option<&[u8]>,
        bytes: &[u8],
    ) -> io::Result<bool> {
        let _lock = self.lock()?;
        if self.read_optional_file(PERSISTENT)?.as_deref() != expected {
            return Ok(false);
        }
        if expected != Some(bytes) {
            write_durably(&self.path(PERSISTENT)?, bytes)?;
        }
        // A failure leaves the previous backup, and the next start tries again.
        let _ = self.write_persistent_backup(bytes);
        Ok(true)
    }

    /// It is not synced, since the main file already is.
    fn write_persistent_backup(&self, bytes: &[u8]) -> io::Result<()> {
        let mut file = create_temporary_file(&self.path("")?)?;
        file.write_all(bytes)?;
        put_in_place(file, &self.path(PERSISTENT_BACKUP)?)
    }

    pub(super) fn write_damaged_persistent(&self, bytes: &[u8]) -> io::Result<String> {
        let hash = xxhash_rust::xxh3::xxh3_64(bytes);
        let name = format!("persistent.{hash:016x}.damaged");
        write_durably(&self.path(&name)?, bytes).map(|()| name)
    }
}
