//! The sealed history segments that a story's slots and autosaves share.

use std::collections::HashSet;
use std::error::Error;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clew_vm::{SegmentId, list_segments};

use super::disk::{create_folder, write_durably};
use super::{DiskStorage, file_names};

const SEGMENT_EXTENSION: &str = ".t3h";
/// Its modification time is that of the last search for unused segments, which reads every save.
const SWEEP_MARKER: &str = "history/swept";
const SWEEP_INTERVAL: Duration = Duration::from_hours(24);
/// A running game may have written a segment that no file refers to yet.
const MIN_UNUSED_SEGMENT_AGE: Duration = Duration::from_hours(30 * 24);

impl DiskStorage {
    pub(super) fn get_segment_path(&self, id: &SegmentId) -> io::Result<PathBuf> {
        Ok(self.path("history")?.join(format_segment_name(id)))
    }

    pub(super) fn write_segment_file(&self, id: &SegmentId, bytes: &[u8]) -> io::Result<()> {
        create_folder(&self.path("history")?)?;
        write_durably(&self.get_segment_path(id)?, bytes)
    }

    /// Removes nothing if any save cannot be read, since that one may refer to any segment.
    pub(super) fn remove_unused_segments(&self) -> Result<(), Box<dyn Error>> {
        let (directory, marker) = (self.path("history")?, self.path(SWEEP_MARKER)?);
        if !directory.exists() || get_age(&marker).is_some_and(|age| age < SWEEP_INTERVAL) {
            return Ok(());
        }
        fs::write(marker, "\n")?;
        let mut unused = HashSet::<String>::from_iter(file_names(&directory)?);
        unused.retain(|name| {
            name.ends_with(SEGMENT_EXTENSION)
                && get_age(&directory.join(name)) > Some(MIN_UNUSED_SEGMENT_AGE)
        });
        if unused.is_empty() {
            return Ok(());
        }
        let _lock = self.lock()?;
        for path in self.list_saves()? {
            for id in list_segments(&fs::read(path)?)? {
                unused.remove(&format_segment_name(&id));
            }
        }
        Ok((unused.iter()).try_for_each(|name| fs::remove_file(directory.join(name)))?)
    }
}

fn format_segment_name(id: &SegmentId) -> String {
    format!("{:032x}{SEGMENT_EXTENSION}", u128::from_be_bytes(*id))
}

fn get_age(path: &Path) -> Option<Duration> {
    path.metadata().ok()?.modified().ok()?.elapsed().ok()
}
