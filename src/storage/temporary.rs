//! Temporary files and directories, and the removal of those that a killed process has left.

use std::collections::BTreeSet;
use std::fs::{self, DirEntry, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use tempfile::{NamedTempFile, TempDir};

pub const TEMPORARY_FILE_PREFIX: &str = ".clew-draft-";
const TEMPORARY_DIRECTORY_PREFIX: &str = "clew-temporary-";
const LOCK_FILE_NAME: &str = ".clew-lock";

/// No write takes this long, so an older temporary file was left by a crash.
const MAX_TEMPORARY_FILE_AGE: Duration = Duration::from_secs(3600);

/// A file in `directory` that is to be renamed over another.
pub fn create_temporary_file(directory: &Path) -> io::Result<NamedTempFile> {
    remove_stale_entries(directory);
    NamedTempFile::with_prefix_in(TEMPORARY_FILE_PREFIX, directory)
}

/// A directory in the system's temporary directory, removed on drop. It can be in use for days, so
/// a lock shows that its process is alive.
pub struct TemporaryDirectory {
    /// Declared first, because Windows cannot remove the directory while this is open.
    _lock_file: File,
    directory: TempDir,
}

impl TemporaryDirectory {
    pub fn create() -> io::Result<Self> {
        remove_stale_entries(&std::env::temp_dir());
        let directory = TempDir::with_prefix(TEMPORARY_DIRECTORY_PREFIX)?;
        let mut lock_file = File::create_new(directory.path().join(LOCK_FILE_NAME))?;
        // An empty lock file is never stale, which covers the time before it is locked.
        if lock_file.lock().is_ok() {
            lock_file.write_all(b"\n")?;
        }
        Ok(Self {
            _lock_file: lock_file,
            directory,
        })
    }

    pub fn path(&self) -> &Path {
        self.directory.path()
    }
}

/// Removes the stale temporary files and directories in `directory`, once in each process.
pub fn remove_stale_entries(directory: &Path) {
    static SCANNED_DIRECTORIES: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !(SCANNED_DIRECTORIES.lock()).is_ok_and(|mut scanned| scanned.insert(directory.into())) {
        return;
    }
    // What cannot be removed now is tried again by the next process.
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let has_prefix = |prefix: &str| name.as_encoded_bytes().starts_with(prefix.as_bytes());
        if has_prefix(TEMPORARY_FILE_PREFIX) && get_age(&entry) > Some(MAX_TEMPORARY_FILE_AGE) {
            let _ = fs::remove_file(entry.path());
        } else if has_prefix(TEMPORARY_DIRECTORY_PREFIX) && is_orphaned(&entry) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn get_age(entry: &DirEntry) -> Option<Duration> {
    entry.metadata().ok()?.modified().ok()?.elapsed().ok()
}

fn is_orphaned(directory: &DirEntry) -> bool {
    let path = directory.path().join(LOCK_FILE_NAME);
    directory.file_type().is_ok_and(|kind| kind.is_dir())
        && fs::symlink_metadata(&path).is_ok_and(|file| file.is_file() && file.len() > 0)
        && File::open(path).is_ok_and(|file| file.try_lock().is_ok())
}
