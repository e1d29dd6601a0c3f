//! Reading the persistent file, and recovering a damaged one from its backup.

use std::io;

use crate::machine::Vm;
use crate::save::container::{File, FileKind, SaveError};

impl Vm {
    /// Returns the file, or the last good copy if the file is damaged.
    pub(super) fn read_persistent_file(&mut self) -> io::Result<Option<Vec<u8>>> {
        let Some(storage) = self.host.storage() else {
            return Ok(None);
        };
        let Some(bytes) = storage.read_persistent()? else {
            self.persistent.damaged = None;
            return Ok(None);
        };
        if let Some((damaged, good_copy)) = &self.persistent.damaged
            && *damaged == bytes
        {
            return Ok(Some(good_copy.clone()));
        }
        self.persistent.damaged = None;
        if self.persistent.file.as_ref() == Some(&bytes) {
            return Ok(Some(bytes));
        }
        let Err(cause) = self.check_container(&bytes) else {
            return Ok(Some(bytes));
        };
        let good_copy = (self.read_backup()).filter(|backup| self.check_container(backup).is_ok());
        let good_copy = good_copy.or_else(|| self.persistent.file.clone());
        let Some(good_copy) = good_copy.filter(|copy| is_damage(&cause, &bytes, copy)) else {
            return Ok(Some(bytes));
        };
        self.persistent.damaged = Some((bytes, good_copy.clone()));
        let location = match self.repair_persistent_file() {
            Ok(Some(name)) => format!("kept as {name}"),
            _ => "left as it is".to_owned(),
        };
        self.notices.push(format!(
            "The story's persistent data was recovered from its last good copy, because {cause}. \
             The damaged file is {location}."
        ));
        Ok(Some(good_copy))
    }

    /// If the file is damaged, keeps it under the name that is returned and writes the good copy.
    pub(super) fn repair_persistent_file(&mut self) -> io::Result<Option<String>> {
        let (Some((damaged, good_copy)), Some(storage)) =
            (&self.persistent.damaged, self.host.storage())
        else {
            return Ok(None);
        };
        let name = storage.keep_damaged_persistent(damaged)?;
        // This writes nothing if another game has repaired the file first.
        storage.replace_persistent(Some(damaged), good_copy)?;
        self.persistent.damaged = None;
        Ok(Some(name))
    }

    /// Renews a backup that is missing, out of date or damaged.
    pub(super) fn update_backup(&mut self) {
        if self.read_backup() != self.persistent.file
            && let (Some(bytes), Some(storage)) = (&self.persistent.file, self.host.storage())
        {
            // The file itself is intact, so a failure here loses nothing.
            let _ = storage.replace_persistent(Some(bytes), bytes);
        }
    }

    fn read_backup(&mut self) -> Option<Vec<u8>> {
        self.host.storage()?.read_persistent_backup().ok()?
    }

    fn check_container(&self, bytes: &[u8]) -> Result<(), SaveError> {
        let file = File::read(bytes)?;
        (file.expect(&[FileKind::Persistent], &self.options.story)).map(drop)
    }
}

/// A file from a newer Clew or from another story is not damaged, and must stay in place.
fn is_damage(cause: &SaveError, bytes: &[u8], good_copy: &[u8]) -> bool {
    match cause {
        SaveError::NotASave | SaveError::CutOff | SaveError::Damaged(_) => true,
        // No checksum covers the header.
        _ => bytes.get(FileKind::HEADER_LENGTH..) == good_copy.get(FileKind::HEADER_LENGTH..),
    }
}
