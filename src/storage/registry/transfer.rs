//! Moves a story's files between directories. Each move is one rename, and replaces nothing.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::plan::Source;
use super::record::{RECORD_NAME, read_saves};
use crate::output::remark;
use crate::storage::disk::{create_folder, sync_entry};
use crate::storage::{PERSISTENT, write_durably};

/// Format 1 files that do not say which story wrote them. Each story that shared them gets a copy.
const SHARED_FILE_NAMES: [&str; 3] = ["settings.txt", "webprefs.txt", "command-history.txt"];

pub fn move_source(source: &Source, target: &Path) -> io::Result<()> {
    let directory = &source.directory.path;
    if source.is_whole {
        move_contents(directory, target)?;
        // The record goes last, since it is what lets an interrupted move resume.
        let _ = fs::remove_file(directory.join(RECORD_NAME));
        let _ = fs::remove_dir(directory);
        return Ok(());
    }
    let is_moving = |story: &_| source.builds.iter().any(|build| build.story == *story);
    if !source.directory.record.is_claimed() {
        for name in SHARED_FILE_NAMES {
            if let Ok(bytes) = fs::read(directory.join(name))
                && !target.join(name).exists()
            {
                write_durably(&target.join(name), &bytes)?;
            }
        }
    }
    for (path, info) in read_saves(directory) {
        if is_moving(&info.story) {
            let relative_path = path.strip_prefix(directory).map_err(io::Error::other)?;
            move_file(&path, &target.join(relative_path))?;
        }
    }
    let mut record = source.directory.record.clone();
    (record.format_1_builds).retain(|build| !is_moving(&build.story));
    record.write(directory)
}

fn move_contents(directory: &Path, target: &Path) -> io::Result<()> {
    for entry in fs::read_dir(directory)?.collect::<io::Result<Vec<_>>>()? {
        let (path, name) = (entry.path(), entry.file_name());
        let extension = path.extension().unwrap_or_default();
        if entry.file_type()?.is_dir() {
            move_contents(&path, &target.join(name))?;
            let _ = fs::remove_dir(&path);
        } else if (name == "lock" || extension == "lock") && entry.metadata()?.len() == 0 {
            fs::remove_file(&path)?;
        } else if name != RECORD_NAME && extension != "name" {
            move_file(&path, &target.join(name))?;
        }
    }
    Ok(())
}

/// A slot with a long name takes its `.name` file along.
fn move_file(path: &Path, preferred_path: &Path) -> io::Result<()> {
    let destination = find_unused_path(preferred_path);
    create_folder(destination.parent().unwrap_or(&destination))?;
    let long_name = fs::read(path.with_extension("name")).ok();
    if let Some(long_name) = long_name.as_ref().filter(|_| destination == preferred_path) {
        write_durably(&destination.with_extension("name"), long_name)?;
    }
    fs::rename(path, &destination)?;
    sync_entry(&destination);
    sync_entry(path);
    if long_name.is_some() {
        fs::remove_file(path.with_extension("name"))?;
    }
    if preferred_path.ends_with(PERSISTENT) && destination != preferred_path {
        remark(&format!(
            "note: this story had two files of persistent data; the unused one is kept as {}",
            destination.display()
        ));
    }
    Ok(())
}

/// Appends a number to the stem if `path` is taken, in such a way that a slot's name stays valid.
fn find_unused_path(path: &Path) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    // The stem of a long name ends in a hash of that name, so it cannot be extended.
    let stem = match stem.contains('~') {
        true => {
            stem.rfind('.')
                .map_or("", |index| &stem[..=index])
                .to_owned()
                + "merged"
        }
        false => stem.into_owned(),
    };
    let (mut candidate, mut number) = (path.to_owned(), 1);
    while candidate.symlink_metadata().is_ok() {
        number += 1;
        candidate = (path.with_file_name(format!("{stem} {number}")))
            .with_added_extension(path.extension().unwrap_or_default());
    }
    candidate
}
