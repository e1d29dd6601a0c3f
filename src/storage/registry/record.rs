//! `identity.cbor`, which says whose data a directory holds, so that its saves need not be read.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clew_vm::{SaveInfo, Story};
use serde::{Deserialize, Serialize};

use crate::storage::persistent::PERSISTENT_BACKUP;
use crate::storage::{EXTENSION, PERSISTENT, write_durably};

pub const RECORD_NAME: &str = "identity.cbor";
pub const SAVE_DIRECTORIES: [&str; 2] = ["saves", "autosave"];

/// Limits the builds that differ only in their hashes, since an author makes thousands.
const MAX_SIMILAR_VERSIONS: usize = 64;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The builds of the story that owns the directory. Empty if no story has claimed it.
    #[serde(rename = "versions")]
    pub versions: Vec<Build>,
    /// The builds that wrote the directory's format 1 files.
    #[serde(rename = "format1")]
    pub format_1_builds: Vec<Build>,
    /// Whether the player has yet to say if a similar story is the same one.
    #[serde(rename = "undecided")]
    pub is_undecided: bool,
    /// Whether files are being moved. If a crash interrupts that, the next start finishes it.
    #[serde(rename = "moving")]
    pub is_moving: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Build {
    #[serde(rename = "story")]
    pub story: Story,
    /// Unknown for a build that is known only from its saves.
    #[serde(rename = "path")]
    pub path: Option<String>,
    /// The earliest and the latest time at which it is known to have run, in Unix milliseconds.
    #[serde(rename = "first")]
    pub first_time: i64,
    #[serde(rename = "last")]
    pub last_time: i64,
}

impl Record {
    /// `None` if the record is missing or damaged.
    pub fn read(directory: &Path) -> Option<Self> {
        let bytes = fs::read(directory.join(RECORD_NAME)).ok()?;
        ciborium::from_reader(&bytes[..]).ok()
    }

    /// Like [`Self::read`], but `None` too if an older Clew has written to the directory since.
    pub fn read_if_current(directory: &Path) -> Option<Self> {
        let get_time = |name: &str| directory.join(name).metadata().ok()?.modified().ok();
        let mut names = SAVE_DIRECTORIES.into_iter().chain([PERSISTENT]);
        Self::read(directory).filter(|record| {
            record.is_claimed() || names.all(|name| get_time(name) < get_time(RECORD_NAME))
        })
    }

    /// Derives the record from what each save says of itself. Only format 1 mixes stories, so any
    /// later file is the owner's.
    pub fn scan(directory: &Path) -> Self {
        let mut saves = read_saves(directory);
        // A file's own time is more reliable than its modification time, which copying changes.
        saves.sort_by_key(|(_, info)| info.time == 0);
        let mut builds: Vec<Build> = Vec::new();
        for (path, SaveInfo { story, time, .. }) in saves {
            match builds.iter_mut().find(|build| build.story == story) {
                Some(_) if time == 0 => {}
                Some(build) => {
                    build.first_time = build.first_time.min(time);
                    build.last_time = build.last_time.max(time);
                }
                None => {
                    let modified = path.metadata().and_then(|file| file.modified());
                    let time = match time {
                        0 => modified.map_or(0, to_milliseconds),
                        _ => time,
                    };
                    builds.push(Build::new(story, None, time));
                }
            }
        }
        let (format_1_builds, versions) =
            (builds.into_iter()).partition(|build| build.story.is_format_1());
        Self {
            versions,
            format_1_builds,
            ..Self::default()
        }
    }

    pub fn encode(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        ciborium::into_writer(self, &mut bytes).map_err(io::Error::other)?;
        Ok(bytes)
    }

    pub fn write(&self, directory: &Path) -> io::Result<()> {
        write_durably(&directory.join(RECORD_NAME), &self.encode()?)
    }

    pub fn is_claimed(&self) -> bool {
        !self.versions.is_empty()
    }

    pub fn list_builds(&self) -> impl Iterator<Item = &Build> {
        self.versions.iter().chain(&self.format_1_builds)
    }

    pub fn has_version(&self, story: &Story) -> bool {
        self.versions.iter().any(|version| version.story == *story)
    }

    pub fn add_version(&mut self, build: Build) {
        self.versions.retain(|version| version.story != build.story);
        let is_similar = |Build { story, .. }: &Build| {
            (story.path_hash, &story.title, &story.ifids)
                == (
                    build.story.path_hash,
                    &build.story.title,
                    &build.story.ifids,
                )
        };
        if self.versions.iter().filter(|it| is_similar(it)).count() >= MAX_SIMILAR_VERSIONS
            && let Some(oldest_index) = self.versions.iter().position(is_similar)
        {
            self.versions.remove(oldest_index);
        }
        self.versions.push(build);
    }
}

impl Build {
    pub fn new(story: Story, path: Option<&Path>, time: i64) -> Self {
        Self {
            story,
            path: path.map(|path| path.to_string_lossy().into_owned()),
            first_time: time,
            last_time: time,
        }
    }
}

/// The slots, saved games, journals and persistent data in `directory`.
pub fn list_saves(directory: &Path) -> Vec<PathBuf> {
    let listings = SAVE_DIRECTORIES.map(|name| fs::read_dir(directory.join(name)));
    let entries = listings.into_iter().flatten().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.extend([PERSISTENT, PERSISTENT_BACKUP].map(|name| directory.join(name)));
    paths.retain(|path| path.to_string_lossy().ends_with(EXTENSION) && path.is_file());
    paths.sort();
    paths
}

/// Omits the files that are too damaged to say which story they belong to.
pub fn read_saves(directory: &Path) -> Vec<(PathBuf, SaveInfo)> {
    let read_info = |path: PathBuf| {
        let (_, info) = SaveInfo::read(&fs::read(&path).ok()?).ok()?;
        Some((path, info))
    };
    (list_saves(directory).into_iter().filter_map(read_info)).collect()
}

pub fn to_milliseconds(time: SystemTime) -> i64 {
    jiff::Timestamp::try_from(time).map_or(0, |time| time.as_millisecond())
}
