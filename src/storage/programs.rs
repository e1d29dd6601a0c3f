//! The programs of the builds that saves refer to, as `programs/HASH.t3z`, so that a game can go on
//! in its own build after an update. Every change is made under the data directory's lock.

use std::collections::HashSet;
use std::error::Error;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clew_vm::{SaveError, SaveInfo, Story};
use serde::{Deserialize, Serialize};

use super::disk::{create_folder, write_durably};
use super::journal::{FileStamp, read_stamp};
use super::{DiskStorage, EXTENSION, file_names, registry};

const PROGRAM_EXTENSION: &str = "t3z";
/// Holds the hash of the build that the player declined to update this program's game to.
const DECLINED_EXTENSION: &str = "declined";
const REFERENCES: &str = "programs/references.cbor";
const COMPRESSION_LEVEL: i32 = 3;
const MAX_PROGRAM_SIZE: u64 = 1 << 30;

#[derive(Clone)]
pub struct Program {
    /// From `clew_image::hash_program`.
    pub hash: u64,
    /// An image or a Blorb archive, with or without resources.
    pub file: Arc<Vec<u8>>,
}

/// A save that was seen to refer to a program. It is not read again while its stamp is unchanged.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Reference {
    /// Relative to the data directory, or absolute for a save outside it.
    #[serde(rename = "path")]
    path: OsString,
    #[serde(rename = "stamp")]
    stamp: FileStamp,
    #[serde(rename = "program")]
    program_hash: Option<u64>,
}

impl DiskStorage {
    /// The program of the build `saved_by`, if it is stored and intact.
    pub fn read_program(&self, saved_by: &Story) -> Option<Program> {
        let hash = self.find_program_hash(saved_by)?;
        let compressed = File::open(self.get_program_path(hash).ok()?).ok()?;
        let mut decoder = zstd::Decoder::new(compressed).ok()?.take(MAX_PROGRAM_SIZE);
        let mut file = Vec::new();
        decoder.read_to_end(&mut file).ok()?;
        let file = Arc::new(file);
        (clew_image::hash_program(&file).ok()? == hash).then_some(Program { hash, file })
    }

    /// Records that the player chose the program `old_hash` over `new_hash`.
    pub fn record_declined_update(&self, old_hash: u64, new_hash: u64) -> io::Result<()> {
        let path = self.get_program_path(old_hash)?;
        fs::write(
            path.with_extension(DECLINED_EXTENSION),
            new_hash.to_le_bytes(),
        )
    }

    pub fn is_update_declined(&self, old_hash: u64, new_hash: u64) -> bool {
        let path = self.get_program_path(old_hash);
        let record = path.and_then(|path| fs::read(path.with_extension(DECLINED_EXTENSION)));
        record.is_ok_and(|record| record == new_hash.to_le_bytes())
    }

    /// Stores `self.program` for the save just written at `save_path`. A failure is not the save's:
    /// the next save tries again.
    pub(super) fn retain_program(&self, save_path: &Path) {
        if self.program.is_some()
            && let Ok(_lock) = self.lock()
        {
            self.retain_program_under_lock(save_path);
        }
    }

    /// As [`Self::retain_program`], for a caller that holds the lock.
    pub(super) fn retain_program_under_lock(&self, save_path: &Path) {
        if let Some(program) = &self.program {
            let _ = self.register_external_save(save_path, program.hash);
            let _ = self.sweep_programs(Some(program.hash));
            let _ = self.write_program(program);
        }
    }

    pub(super) fn remove_unused_programs(&self) -> Result<(), Box<dyn Error>> {
        if self.list_program_files()?.is_empty() {
            return Ok(());
        }
        let _lock = self.lock()?;
        self.sweep_programs(None)
    }

    fn write_program(&self, program: &Program) -> Result<(), Box<dyn Error>> {
        let path = self.get_program_path(program.hash)?;
        if !path.exists() {
            let image = clew_image::extract_program(&program.file)?;
            create_folder(&self.path("programs")?)?;
            write_durably(&path, &zstd::bulk::compress(&image, COMPRESSION_LEVEL)?)?;
        }
        Ok(())
    }

    /// A save outside the directories that the sweep lists is known only from this record.
    fn register_external_save(&self, path: &Path, hash: u64) -> Result<(), Box<dyn Error>> {
        let directories = self.list_save_directories()?;
        if directories.iter().any(|it| path.parent() == Some(it)) {
            return Ok(());
        }
        let mut references = self.read_references();
        references.retain(|it| it.path != path && self.path_exists(&it.path));
        references.push(Reference {
            path: path.into(),
            stamp: read_stamp(path).ok_or("the save is missing")?,
            program_hash: Some(hash),
        });
        self.write_references(&references)
    }

    /// Removes each program that no save refers to. It stops reading saves as soon as every program
    /// is known to be used, as `used_hash` is.
    fn sweep_programs(&self, used_hash: Option<u64>) -> Result<(), Box<dyn Error>> {
        let files = self.list_program_files()?;
        let mut unused = HashSet::<u64>::from_iter(files.iter().map(|&(hash, _)| hash));
        unused.retain(|&hash| Some(hash) != used_hash);
        if unused.is_empty() {
            return Ok(());
        }
        let directory = self.path("")?;
        let stored = self.read_references();
        let (mut references, stale): (Vec<_>, Vec<_>) = (stored.iter().cloned())
            .partition(|it| read_stamp(&directory.join(&it.path)) == Some(it.stamp));
        unused.retain(|&hash| !references.iter().any(|it| it.program_hash == Some(hash)));
        if unused.is_empty() {
            return Ok(());
        }

        let mut paths = HashSet::<_>::from_iter(stale.iter().map(|it| directory.join(&it.path)));
        paths.extend(self.list_saves()?);
        for reference in &references {
            paths.remove(&directory.join(&reference.path));
        }
        let add_stamp = |path: PathBuf| Some((read_stamp(&path)?, path));
        let mut unread = Vec::from_iter(paths.into_iter().filter_map(add_stamp));
        unread.sort_by_key(|&((_, length), _)| length);
        for (stamp, path) in unread {
            let relative_path = path.strip_prefix(&directory);
            if unused.is_empty() && relative_path.is_ok() {
                continue;
            }
            let program_hash = self.read_program_hash(&path)?;
            unused.retain(|&hash| Some(hash) != program_hash);
            references.push(Reference {
                path: relative_path.unwrap_or(&path).into(),
                stamp,
                program_hash,
            });
        }
        for (_, path) in files.iter().filter(|(hash, _)| unused.contains(hash)) {
            fs::remove_file(path)?;
        }
        match references == stored {
            true => Ok(()),
            false => self.write_references(&references),
        }
    }

    /// Fails for a save that may refer to any program: an unreadable one, or one in a newer format.
    fn read_program_hash(&self, path: &Path) -> Result<Option<u64>, Box<dyn Error>> {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::IsADirectory => return Ok(None),
            bytes => bytes?,
        };
        match SaveInfo::salvage(&bytes) {
            Ok(info) => Ok(self.find_program_hash(&info.story)),
            Err(error @ SaveError::NewerFormat(_)) => Err(error.into()),
            Err(_) => Ok(None),
        }
    }

    /// A format 1 save has only the hash of the whole file, which may have been played since.
    fn find_program_hash(&self, saved_by: &Story) -> Option<u64> {
        (saved_by.program_hash)
            .or_else(|| registry::find_program_hash(&self.path("").ok()?, saved_by.build))
    }

    fn get_program_path(&self, hash: u64) -> io::Result<PathBuf> {
        self.path(&format!("programs/{hash:016x}.{PROGRAM_EXTENSION}"))
    }

    /// Every file that belongs to a program, with that program's hash.
    fn list_program_files(&self) -> io::Result<Vec<(u64, PathBuf)>> {
        let directory = self.path("programs")?;
        let parse_name = |name: &String| {
            let hash = u64::from_str_radix(name.get(..16)?, 16).ok()?;
            Some((hash, directory.join(name)))
        };
        Ok(Vec::from_iter(
            file_names(&directory)?.iter().filter_map(parse_name),
        ))
    }

    fn list_save_directories(&self) -> io::Result<Vec<PathBuf>> {
        let names = ["autosave", "saves", "trash"];
        names.into_iter().map(|name| self.path(name)).collect()
    }

    /// The paths of the journals, the slots and the trashed slots. The caller holds the lock.
    pub(super) fn list_saves(&self) -> io::Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for directory in self.list_save_directories()? {
            let names = file_names(&directory)?.into_iter();
            let names = names.filter(|name| name.ends_with(EXTENSION));
            paths.extend(names.map(|name| directory.join(name)));
        }
        Ok(paths)
    }

    fn path_exists(&self, path: &OsString) -> bool {
        (self.path("")).is_ok_and(|directory| directory.join(path).exists())
    }

    fn read_references(&self) -> Vec<Reference> {
        let bytes = self.path(REFERENCES).and_then(fs::read).unwrap_or_default();
        ciborium::from_reader(&bytes[..]).unwrap_or_default()
    }

    fn write_references(&self, references: &[Reference]) -> Result<(), Box<dyn Error>> {
        let mut bytes = Vec::new();
        ciborium::into_writer(references, &mut bytes)?;
        create_folder(&self.path("programs")?)?;
        Ok(write_durably(&self.path(REFERENCES)?, &bytes)?)
    }
}
