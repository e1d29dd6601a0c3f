//! Writes that outlast a crash, and locks between processes.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::temporary::create_temporary_file;

const LOCK_RETRY_INTERVAL: Duration = Duration::from_millis(1);

/// Replaces a file in one step. Once this returns, the new contents survive a power cut.
pub fn write_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = create_temporary_file(path.parent().ok_or(ErrorKind::IsADirectory)?)?;
    file.as_file_mut().write_all(bytes)?;
    allow_unsupported(file.as_file().sync_all())?;
    put_in_place(file, path)?;
    sync_entry(path);
    Ok(())
}

/// Accepts the result of a sync on a file system that does not implement it.
pub fn allow_unsupported(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| match error.kind() {
        ErrorKind::Unsupported | ErrorKind::InvalidInput => Ok(()),
        _ => Err(error),
    })
}

/// On Windows, `persist` takes no long path and cannot replace a file that is being read.
pub fn put_in_place(draft: tempfile::NamedTempFile, path: &Path) -> io::Result<()> {
    let draft = draft.into_temp_path().keep()?;
    fs::rename(&draft, path).inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// Directories whose names are not durable yet.
static UNSYNCED_DIRECTORIES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Creates `folder` and its parents, and makes every directory created so far durable.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    create_unsynced_directory(folder)?;
    if let Ok(mut directories) = UNSYNCED_DIRECTORIES.lock() {
        directories.drain(..).for_each(|path| sync_entry(&path));
    }
    Ok(())
}

/// Leaves the sync to the next [`create_folder`], so that a game that saves nothing never waits.
pub fn create_unsynced_directory(directory: &Path) -> io::Result<()> {
    let missing = directory.ancestors().take_while(|path| !path.exists());
    let missing = Vec::from_iter(missing.map(Path::to_owned));
    fs::create_dir_all(directory)?;
    if let Ok(mut directories) = UNSYNCED_DIRECTORIES.lock() {
        directories.extend(missing);
    }
    Ok(())
}

/// Syncs the directory that contains `path`, which makes the file's name durable. Errors are
/// ignored: file systems refuse this with many different codes, and the change has already been made.
pub fn sync_entry(path: &Path) {
    if let Some(directory) = path.parent().filter(|_| cfg!(unix)) {
        let _ = File::open(directory).and_then(|directory| directory.sync_all());
    }
}

pub enum Lock {
    /// Released when the file is closed.
    Acquired { _file: File },
    /// Another process holds it.
    Contended,
    /// The file system has no locks, or the lock file cannot be created.
    Unavailable,
}

impl Lock {
    /// Locks the file at `path`, which is created if necessary. Tries at least once.
    pub fn acquire(path: &Path, timeout: Duration) -> Lock {
        let mut options = File::options();
        options.write(true).create(true).truncate(false);
        // A read-only descriptor can be locked too.
        let Ok(file) = options.open(path).or_else(|_| File::open(path)) else {
            return Lock::Unavailable;
        };
        let start = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Lock::Acquired { _file: file },
                Err(TryLockError::Error(_)) => return Lock::Unavailable,
                Err(TryLockError::WouldBlock) if start.elapsed() >= timeout => {
                    return Lock::Contended;
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_RETRY_INTERVAL),
            }
        }
    }

    pub fn is_contended(&self) -> bool {
        matches!(self, Lock::Contended)
    }
}
