//! A story's slots, persistent data and autosaves in its data folder.

mod disk;
mod journal;
mod persistent;
mod programs;
mod registry;
mod segments;
mod temporary;
mod trash;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::Duration;

use clew_vm::host::Storage;
use clew_vm::{FileKind, SegmentId};
use percent_encoding::{
    AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode_byte, utf8_percent_encode,
};

use disk::{Lock, create_folder, sync_entry};
pub use disk::{put_in_place, write_durably};
pub use journal::Journal;
pub use persistent::TurnLock;
pub use programs::Program;
pub use registry::{DataDirectory, Decision, SimilarStory};
pub use temporary::{TEMPORARY_FILE_PREFIX, TemporaryDirectory, remove_stale_entries};
pub use trash::TrashCause;

const EXTENSION: &str = ".t3v";
const PERSISTENT: &str = "persistent.t3v";

/// A player that holds the folder's lock for longer than this has been suspended in mid-write.
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

/// File systems stop at 255 bytes.
const LONGEST_STEM: usize = 200;

/// Capitals are escaped too, since some file systems take them for small letters.
const ESCAPED: &AsciiSet = &{
    let mut set = NON_ALPHANUMERIC.remove(b' ').remove(b'-').remove(b'_');
    let mut capital = b'A';
    while capital <= b'Z' {
        set = set.add(capital);
        capital += 1;
    }
    set
};

#[derive(Clone)]
pub struct DiskStorage {
    /// Made when first written to. `None` if the user has no home.
    folder: Option<PathBuf>,
    /// Of the running build. It is stored when a save is.
    pub program: Option<Program>,
}

impl DiskStorage {
    pub fn new(folder: Option<&Path>) -> Self {
        Self {
            folder: folder.and_then(|folder| std::path::absolute(folder).ok()),
            program: None,
        }
    }

    fn path(&self, entry: &str) -> io::Result<PathBuf> {
        let homeless = || io::Error::other("there is no data folder; name one with --data-dir");
        Ok(self.folder.as_ref().ok_or_else(homeless)?.join(entry))
    }

    /// Keeps other players out between a look at the folder and a write that depends on it.
    fn lock(&self) -> io::Result<Lock> {
        create_folder(&self.path("")?)?;
        match Lock::acquire(&self.path("lock")?, LOCK_TIMEOUT) {
            Lock::Contended => Err(io::Error::other(
                "another game is holding the data directory's lock",
            )),
            lock => Ok(lock),
        }
    }

    pub fn slot_path(&self, name: &str) -> io::Result<PathBuf> {
        Ok(self.path("saves")?.join(file_stem(name) + EXTENSION))
    }

    /// The path of a slot, with everything in place for writing it.
    pub fn prepare_slot(&self, name: &str) -> io::Result<PathBuf> {
        let path = self.slot_path(name)?;
        create_folder(&self.path("saves")?)?;
        write_long_name(&path, name)?;
        Ok(path)
    }

    pub fn has_slot(&self, name: &str) -> bool {
        self.slot_path(name).is_ok_and(|path| path.exists())
    }

    /// `wanted`, with a number after it if that is taken.
    pub fn unused_name(&self, wanted: &str) -> String {
        let (mut name, mut number) = (wanted.to_owned(), 1);
        while self.has_slot(&name) {
            number += 1;
            name = format!("{wanted} {number}");
        }
        name
    }

    /// Writes a slot under the name that [`Self::unused_name`] gives, and says which that was.
    pub fn write_unused_slot(&mut self, wanted: &str, bytes: &[u8]) -> io::Result<String> {
        let _lock = self.lock()?;
        let name = self.unused_name(wanted);
        self.write_slot_file(&name, bytes).map(|()| name)
    }

    /// Fails with `ErrorKind::AlreadyExists` where it would replace a slot.
    pub fn write_new_slot(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let _lock = self.reserve(name)?;
        self.write_slot_file(name, bytes)
    }

    /// Writes a slot, and keeps any version that it replaces in the trash.
    pub fn overwrite_slot(&self, name: &str, bytes: &[u8], cause: TrashCause) -> io::Result<()> {
        self.replace_with_backup(name, cause, || self.write_slot_file(name, bytes))
    }

    /// Writes a file from `saveGame` to any `path`. One in `saves/` is overwritten as a slot is.
    pub fn write_saved_game(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let stem = path.file_stem().and_then(|stem| stem.to_str());
        let is_stored_at_path = |name: &String| {
            let slot_path = self.slot_path(name).and_then(fs::canonicalize);
            slot_path.is_ok_and(|slot_path| path.canonicalize().is_ok_and(|path| path == slot_path))
        };
        match (stem.and_then(|stem| decode_slot_name(stem, path))).filter(is_stored_at_path) {
            Some(name) => self.overwrite_slot(&name, bytes, TrashCause::SaveGame),
            None => write_durably(path, bytes).inspect(|()| self.retain_program(path)),
        }
    }

    /// The caller holds the lock.
    fn write_slot_file(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let path = self.prepare_slot(name)?;
        write_durably(&path, bytes).inspect(|()| self.retain_program_under_lock(&path))
    }

    /// The folder's lock, if no slot has this name.
    fn reserve(&self, name: &str) -> io::Result<Lock> {
        let lock = self.lock()?;
        match self.has_slot(name) {
            true => Err(ErrorKind::AlreadyExists.into()),
            false => Ok(lock),
        }
    }

    /// The slots and the story's own saves, sorted.
    pub fn save_names(&self) -> io::Result<Vec<String>> {
        let folder = self.path("saves")?;
        let name_of =
            |file: &String| decode_slot_name(file.strip_suffix(EXTENSION)?, &folder.join(file));
        let mut names: Vec<_> = file_names(&folder)?.iter().filter_map(name_of).collect();
        names.sort();
        Ok(names)
    }

    /// Renames a slot, even over another, which is kept in the trash.
    pub fn replace_slot(&self, old: &str, new: &str) -> io::Result<()> {
        let path = self.slot_path(old)?;
        self.replace_with_backup(new, TrashCause::Player, || self.move_to_slot(&path, new))
    }

    /// Makes a file the slot `name`, replacing what was there.
    fn move_to_slot(&self, file: &Path, name: &str) -> io::Result<()> {
        let path = self.prepare_slot(name)?;
        fs::rename(file, &path)?;
        forget_long_name(file);
        sync_entry(&path);
        Ok(())
    }

    /// Removes stale temporary files from every directory that a game writes to. It uses a thread
    /// because `story_directory` and the system's temporary directory can be large.
    pub fn spawn_cleanup(&self, story_directory: &Path) -> io::Result<JoinHandle<()>> {
        let mut directories = vec![story_directory.to_owned(), std::env::temp_dir()];
        let (data_directory, storage) = (self.path(""), self.clone());
        std::thread::Builder::new().spawn(move || {
            let _ = storage.remove_unused_segments();
            let _ = storage.remove_unused_programs();
            if let Ok(data_directory) = data_directory {
                let entries = fs::read_dir(&data_directory)
                    .into_iter()
                    .flatten()
                    .flatten();
                directories.extend(entries.map(|entry| entry.path()));
                directories.push(data_directory);
            }
            for directory in directories {
                remove_stale_entries(&directory);
            }
        })
    }
}

impl Storage for DiskStorage {
    fn slot_names(&mut self) -> io::Result<Vec<String>> {
        let mut names = self.save_names()?;
        names.retain(|name| {
            let mut header = [0; FileKind::HEADER_LENGTH];
            let file = self.slot_path(name).and_then(File::open);
            let read = file.and_then(|mut file| file.read_exact(&mut header));
            !(read.is_ok() && FileKind::Game.starts(&header))
        });
        Ok(names)
    }

    fn read_slot(&mut self, name: &str) -> io::Result<Vec<u8>> {
        fs::read(self.slot_path(name)?)
    }

    fn write_slot(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.overwrite_slot(name, bytes, TrashCause::SaveSlot)
    }

    fn rename_slot(&mut self, old: &str, new: &str) -> io::Result<()> {
        let _lock = self.reserve(new)?;
        self.move_to_slot(&self.slot_path(old)?, new)
    }

    fn delete_slot(&mut self, name: &str) -> io::Result<()> {
        self.move_to_trash(name, TrashCause::DeleteSlot)
    }

    fn read_segment(&mut self, id: &SegmentId) -> io::Result<Vec<u8>> {
        fs::read(self.get_segment_path(id)?)
    }

    fn write_segment(&mut self, id: &SegmentId, bytes: &[u8]) -> io::Result<()> {
        self.write_segment_file(id, bytes)
    }

    fn read_persistent(&mut self) -> io::Result<Option<Vec<u8>>> {
        self.read_optional_file(PERSISTENT)
    }

    fn replace_persistent(&mut self, known: Option<&[u8]>, bytes: &[u8]) -> io::Result<bool> {
        self.write_persistent_files(known, bytes)
    }

    fn read_persistent_backup(&mut self) -> io::Result<Option<Vec<u8>>> {
        self.read_optional_file(persistent::PERSISTENT_BACKUP)
    }

    fn keep_damaged_persistent(&mut self, bytes: &[u8]) -> io::Result<String> {
        self.write_damaged_persistent(bytes)
    }
}

/// A name that is too long ends in `~` and a hash, and is kept whole in a `.name` file.
fn file_stem(name: &str) -> String {
    let escaped = utf8_percent_encode(name, ESCAPED).to_string();
    if is_device_name(&escaped) {
        return percent_encode_byte(escaped.as_bytes()[0]).to_owned() + &escaped[1..];
    }
    if escaped.len() <= LONGEST_STEM {
        return escaped;
    }
    let hash = xxhash_rust::xxh3::xxh3_128(name.as_bytes());
    format!("{}~{hash:032x}", &escaped[..LONGEST_STEM / 2])
}

/// The inverse of [`file_stem`], for the file at `path`.
fn decode_slot_name(stem: &str, path: &Path) -> Option<String> {
    let name = match stem.contains('~') {
        true => fs::read_to_string(path.with_extension("name")).ok()?,
        false => percent_decode_str(stem).decode_utf8().ok()?.into_owned(),
    };
    (file_stem(&name) == stem).then_some(name)
}

fn write_long_name(path: &Path, name: &str) -> io::Result<()> {
    match file_stem(name).contains('~') {
        true => write_durably(&path.with_extension("name"), name.as_bytes()),
        false => Ok(()),
    }
}

/// Windows takes a file with such a name for a device, whatever its extension.
pub fn is_device_name(stem: &str) -> bool {
    cfg!(windows)
        && matches!(
            stem.trim_end().to_ascii_lowercase().as_bytes(),
            b"con"
                | b"prn"
                | b"aux"
                | b"nul"
                | [b'c', b'o', b'm', b'0'..=b'9']
                | [b'l', b'p', b't', b'0'..=b'9']
        )
}

fn forget_long_name(slot: &Path) {
    // Only a long name has this file.
    let _ = fs::remove_file(slot.with_extension("name"));
}

/// A folder that has not been made yet is empty.
fn file_names(folder: &Path) -> io::Result<Vec<String>> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries?
            .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
            .collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_names_a_slot_inside_the_folder() {
        let root = tempfile::TempDir::new().unwrap();
        let mut storage = DiskStorage::new(Some(&root.path().join("story")));
        let long = ["é".repeat(300), "é".repeat(301)];
        let mut names = vec!["", ".", "../up", "/top", "a", "A", "%41", "~", "a\0\n"];
        names.extend(["nul", "con ", "com1"]);
        names.extend(long.iter().map(String::as_str));
        names.sort();
        for name in &names {
            storage.write_slot(name, name.as_bytes()).unwrap();
        }
        assert_eq!(storage.slot_names().unwrap(), names);
        assert!(storage.rename_slot("a", "A").is_err());
        for name in &names {
            assert_eq!(storage.read_slot(name).unwrap(), name.as_bytes());
            storage.delete_slot(name).unwrap();
        }
        assert_eq!(file_names(root.path()).unwrap(), ["story"]);
        assert!(
            file_names(&root.path().join("story/saves"))
                .unwrap()
                .is_empty()
        );
        for name in &names {
            storage.undelete_slot(Some(name)).unwrap();
            assert_eq!(storage.read_slot(name).unwrap(), name.as_bytes());
        }
        let trash_files = file_names(&root.path().join("story/trash")).unwrap();
        assert_eq!(trash_files, [""; 0]);
    }
}
