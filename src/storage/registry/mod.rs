//! Gives each story its own directory under the data root, and sorts format 1 files into it.

mod plan;
mod record;
mod transfer;

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use clew_vm::KnownBuilds;

use super::LOCK_TIMEOUT;
use super::disk::{Lock, create_folder, create_unsynced_directory};
use crate::output::remark;
use crate::story::Story;
use plan::{Directory, Plan, make_plan};
use record::{Build, RECORD_NAME, Record, list_saves, to_milliseconds};

/// The player's answer to whether a similar story is the same one.
#[derive(Clone, Copy, PartialEq)]
pub enum Decision {
    SameStory,
    DifferentStory,
}

/// The build whose directory is sought.
struct Query {
    build: Build,
    first_ifid_entry: Option<String>,
    /// When the image file was put at its path. `None` for a source, whose image is new each time.
    install_time: Option<i64>,
    /// Whether the player can be asked for a [`Decision`].
    can_ask: bool,
}

/// A story that may be another version of the one being played.
pub struct SimilarStory {
    pub story: clew_vm::Story,
    pub path: Option<String>,
}

/// A story's data directory, in use for as long as this value lives.
pub struct DataDirectory {
    root: PathBuf,
    pub path: PathBuf,
    pub known_builds: Arc<KnownBuilds>,
    pub similar_story: Option<SimilarStory>,
    /// The open directory, with a shared lock that keeps other processes from removing it.
    handle: Option<File>,
    is_new: bool,
}

impl DataDirectory {
    /// `custom_root`, or else the user's data directory. `None` if the user has no home.
    pub fn find_root(custom_root: Option<&Path>) -> Option<PathBuf> {
        match custom_root {
            Some(root) => std::path::absolute(root).ok(),
            None => Some(
                directories::ProjectDirs::from("", "", "clew")?
                    .data_dir()
                    .into(),
            ),
        }
    }

    /// The path that [`Self::open`] would give. Writes nothing.
    pub fn find_path(root: &Path, story: &Story) -> PathBuf {
        make_plan(root, &Query::new(story, false), None).target.path
    }

    /// Fails only if `decision` cannot be carried out. Otherwise, where nothing can be written, the
    /// story's files are used where they are.
    pub fn open(
        root: &Path,
        story: &Story,
        decision: Option<Decision>,
        can_ask: bool,
    ) -> io::Result<Self> {
        let _ = create_unsynced_directory(root);
        let root_lock = lock_root(root);
        let plan = make_plan(root, &Query::new(story, can_ask), decision);
        let is_new = !plan.target.path.exists();
        let result = match root_lock.is_contended() && plan.is_record_changed {
            true => Err(io::Error::other("another game is holding the lock")),
            false => apply_plan(&plan),
        };
        let mut known_builds = KnownBuilds {
            own: Vec::from_iter(plan.target.record.list_builds().map(|it| it.story.clone())),
            foreign: Vec::new(),
        };
        let mut path = plan.target.path;
        match result {
            Err(error) if decision == Some(Decision::SameStory) => return Err(error),
            Err(error) if !plan.sources.is_empty() => {
                let Directory {
                    path: source,
                    record,
                } = &plan.sources[0].directory;
                if list_saves(&path).is_empty() {
                    known_builds
                        .foreign
                        .extend(record.list_builds().map(|it| it.story.clone()));
                    path = source.clone();
                } else {
                    let (source, path) = (source.display(), path.display());
                    remark(&format!(
                        "warning: cannot move this story's saves from {source} to {path}: {error}"
                    ));
                }
            }
            // The first save reports a directory that cannot be written.
            _ => {}
        }
        Ok(Self {
            root: root.to_owned(),
            handle: (File::open(&path).ok()).filter(|handle| handle.try_lock_shared().is_ok()),
            path,
            known_builds: Arc::new(known_builds),
            similar_story: (plan.similar_build)
                .map(|Build { story, path, .. }| SimilarStory { story, path }),
            is_new,
        })
    }

    /// Records a new build that the running game has been carried over to.
    pub fn add_version(&self, story: &Story) -> io::Result<()> {
        let _lock = lock_root(&self.root);
        let mut record = Record::read(&self.path).unwrap_or_else(|| Record::scan(&self.path));
        record.add_version(Query::new(story, false).build);
        record.write(&self.path)
    }
}

impl Drop for DataDirectory {
    /// A new directory is created at the start, to reserve its name. It stays only if it was used.
    fn drop(&mut self) {
        let Some(handle) = self.handle.as_ref().filter(|_| self.is_new) else {
            return;
        };
        let root_lock = lock_root(&self.root);
        if !root_lock.is_contended()
            && handle.unlock().is_ok()
            && handle.try_lock().is_ok()
            && fs::read_dir(&self.path).is_ok_and(|entries| entries.count() == 1)
            && fs::remove_file(self.path.join(RECORD_NAME)).is_ok()
        {
            let _ = fs::remove_dir(&self.path);
        }
        // The next holder of the root's lock must be able to lock the directory.
        self.handle = None;
    }
}

impl Query {
    fn new(story: &Story, can_ask: bool) -> Self {
        let identity = clew_vm::Story {
            known_builds: Arc::default(),
            ..story.identity.clone()
        };
        let is_image = !crate::build::is_source(&story.path);
        Self {
            build: Build::new(
                identity,
                Some(&story.path),
                to_milliseconds(SystemTime::now()),
            ),
            first_ifid_entry: story.metadata.first_ifid_entry.clone(),
            install_time: read_install_time(&story.path).filter(|_| is_image),
            can_ask,
        }
    }
}

/// The program hash of the recorded version in `directory` whose whole file has the hash `build`.
pub fn find_program_hash(directory: &Path, build: u64) -> Option<u64> {
    let mut versions = Record::read(directory)?.versions.into_iter();
    versions
        .find(|it| it.story.build == build)?
        .story
        .program_hash
}

/// Unpacking or moving a file keeps its modification time, so that alone would be too early.
fn read_install_time(path: &Path) -> Option<i64> {
    let file = path.metadata().ok()?;
    cfg_select! {
        unix => {
            use std::os::unix::fs::MetadataExt;
            Some(file.ctime().saturating_mul(1000).saturating_add(file.ctime_nsec() / 1_000_000))
        }
        _ => Some(to_milliseconds(file.created().ok()?.max(file.modified().ok()?))),
    }
}

/// Serializes the processes that start or end at the same time.
fn lock_root(root: &Path) -> Lock {
    match cfg!(unix) {
        true if !root.is_dir() => Lock::Unavailable,
        true => Lock::acquire(root, LOCK_TIMEOUT),
        false => Lock::acquire(&root.join("lock"), LOCK_TIMEOUT),
    }
}

fn apply_plan(plan: &Plan) -> io::Result<()> {
    let Directory { path, record } = &plan.target;
    for Directory { path, record } in &plan.scanned {
        // This only saves the next start from reading the saves again.
        let _ = record.write(path);
    }
    if !plan.is_record_changed {
        return Ok(());
    }
    if plan.sources.is_empty() && !path.exists() {
        create_unsynced_directory(path)?;
        // No sync delays the start, since a lost record is derived again from the saves.
        return fs::write(path.join(RECORD_NAME), record.encode()?);
    }
    let write_record = |directory: &Directory, is_moving| {
        let record = directory.record.clone();
        Record {
            is_moving,
            ..record
        }
        .write(&directory.path)
    };
    if !plan.sources.is_empty() {
        for source in &plan.sources {
            let is_merging = source.is_whole && source.directory.record.is_claimed();
            if is_merging && is_in_use(&source.directory.path) {
                return Err(io::Error::other("the story is open in another window"));
            }
            // This also fails early, before anything has changed, if the source is read-only.
            write_record(&source.directory, is_merging)?;
        }
        create_folder(path)?;
        write_record(&plan.target, true)?;
        for source in &plan.sources {
            transfer::move_source(source, path)?;
        }
    }
    write_record(&plan.target, false)
}

fn is_in_use(directory: &Path) -> bool {
    File::open(directory).is_ok_and(|it| matches!(it.try_lock(), Err(TryLockError::WouldBlock)))
}
