//! The files of `TemporaryFile` objects. They are in the data directory, since a slot or an
//! autosave may refer to them.
//!
//! Each process lists its files in a manifest, which it keeps locked. An unlocked manifest's files
//! are removed, unless a game has been stored since the manifest was created.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::storage::TemporaryDirectory;

const DIRECTORY: &str = "temporary";
const MANIFEST_SUFFIX: &str = ".manifest";

/// The subdirectories of the data directory that hold stored games.
const GAME_DIRECTORIES: [&str; 3] = ["autosave", "saves", "trash"];

pub struct TemporaryFiles {
    data_directory: Option<PathBuf>,
    /// Its first line is its creation time in nanoseconds, and each other line a file's number.
    manifest: Option<File>,
    /// Used if the data directory is missing or read-only.
    fallback: Option<TemporaryDirectory>,
}

impl TemporaryFiles {
    pub fn new(data_directory: Option<PathBuf>) -> Self {
        Self {
            data_directory,
            manifest: None,
            fallback: None,
        }
    }

    /// Random, so that the games of one story do not share files.
    pub fn allocate_number(&mut self) -> io::Result<u32> {
        self.prepare_directory()?;
        let number = getrandom::u32().map_err(|error| io::Error::other(error.to_string()))?;
        if let Some(manifest) = &mut self.manifest {
            manifest.write_all(format!("{number}\n").as_bytes())?;
        }
        Ok(number)
    }

    pub fn get_path(&mut self, number: u32) -> io::Result<PathBuf> {
        let name = number.to_string();
        match (self.data_directory.as_ref()).map(|data| data.join(DIRECTORY).join(&name)) {
            Some(path) if path.exists() => Ok(path),
            _ => Ok(self.prepare_directory()?.join(name)),
        }
    }

    fn prepare_directory(&mut self) -> io::Result<PathBuf> {
        if let Some(fallback) = &self.fallback {
            return Ok(fallback.path().to_owned());
        }
        if let Some(data_directory) = &self.data_directory {
            let directory = data_directory.join(DIRECTORY);
            if self.manifest.is_none() {
                remove_unused_files(data_directory);
                self.manifest = create_manifest(&directory).ok();
            }
            if self.manifest.is_some() {
                return Ok(directory);
            }
        }
        let fallback = self.fallback.insert(TemporaryDirectory::create()?);
        Ok(fallback.path().to_owned())
    }
}

impl Drop for TemporaryFiles {
    fn drop(&mut self) {
        let had_manifest = self.manifest.take().is_some();
        if let Some(data_directory) = self.data_directory.as_ref().filter(|_| had_manifest) {
            remove_unused_files(data_directory);
        }
    }
}

fn create_manifest(directory: &Path) -> io::Result<File> {
    fs::create_dir_all(directory)?;
    let (mut file, _) =
        tempfile::NamedTempFile::with_suffix_in(MANIFEST_SUFFIX, directory)?.keep()?;
    // Where locks are unsupported, `try_lock` fails too, and nothing is removed.
    let _ = file.lock();
    let creation_time = get_modification_time(file.metadata()).unwrap_or_default();
    file.write_all(format!("{creation_time}\n").as_bytes())?;
    Ok(file)
}

/// Failures are ignored, since they only leave files behind.
fn remove_unused_files(data_directory: &Path) {
    let list_entries = |name| {
        fs::read_dir(data_directory.join(name))
            .into_iter()
            .flatten()
            .flatten()
    };
    let process_manifest = |path: PathBuf| {
        path.to_str()?.strip_suffix(MANIFEST_SUFFIX)?;
        let manifest = File::open(&path).ok()?;
        manifest.try_lock().ok()?;
        let text = io::read_to_string(manifest).ok()?;
        let mut numbers = text.lines().filter_map(|line| line.parse::<u128>().ok());
        // An empty manifest has not been locked yet.
        let creation_time = numbers.next()?;
        let mut games = GAME_DIRECTORIES.into_iter().flat_map(list_entries);
        if !games.any(|game| get_modification_time(game.metadata()) >= Some(creation_time)) {
            for number in numbers {
                let _ = fs::remove_file(path.with_file_name(number.to_string()));
            }
        }
        fs::remove_file(path).ok()
    };
    for entry in list_entries(DIRECTORY) {
        process_manifest(entry.path());
    }
}

fn get_modification_time(metadata: io::Result<fs::Metadata>) -> Option<u128> {
    let time = metadata.ok()?.modified().ok()?;
    Some(time.duration_since(UNIX_EPOCH).ok()?.as_nanos())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_removed_only_after_their_process_has_ended() {
        let root = tempfile::TempDir::new().unwrap();
        let create_file = || {
            let mut files = TemporaryFiles::new(Some(root.path().to_owned()));
            let number = files.allocate_number().unwrap();
            let path = files.get_path(number).unwrap();
            fs::write(&path, "contents").unwrap();
            (files, path)
        };
        let (mut killed, path) = create_file();
        drop(create_file());
        assert!(path.exists());
        // A killed process releases its lock, and removes nothing.
        killed.manifest = None;
        let _next = create_file();
        assert!(!path.exists());
    }
}
