//! Decides what a story may do with a path. Every path here is absolute and free of links.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use clew_vm::host::{FileError, FileResult, SpecialFile};

use super::grants::{Grants, Scope};
use crate::build::is_source_or_image;

/// Clew's own entries in a data directory, each up to the first dot or hyphen of its name.
const RESERVED_STEMS: [&str; 12] = [
    "autosave",
    "command",
    "file",
    "history",
    "identity",
    "lock",
    "persistent",
    "programs",
    "saves",
    "temporary",
    "trash",
    "turn",
];

/// adv3 and adv3Lite write this file at every preinit, which a debug build runs at every start.
const GAME_INFO: &str = "GameInfo.txt";

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Write,
    Delete,
    Rename,
}

/// A change that is permitted only if the player consents.
pub struct ConsentRequest {
    path: PathBuf,
    /// Such as `delete the file "notes.txt"`.
    description: String,
}

impl fmt::Display for ConsentRequest {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.description)
    }
}

enum Zone<'a> {
    Unrestricted,
    /// Under this directory, where the story may create files and read those that are not hidden.
    Shared(&'a Path),
    /// One of Clew's own files.
    Reserved {
        is_readable: bool,
    },
    Outside,
}

pub struct Sandbox {
    pub grants: Grants,
    /// The story's own comes first.
    pub shared_directories: Vec<PathBuf>,
    pub allowed_directories: Vec<PathBuf>,
    /// Files that the story may overwrite, whoever created them.
    pub generated_files: Vec<PathBuf>,
    data_directory: Option<PathBuf>,
    consent_request: Option<ConsentRequest>,
    /// Paths for which consent has been denied in this process.
    denied_paths: Vec<PathBuf>,
}

impl Sandbox {
    pub fn new(story_directory: PathBuf, data_directory: Option<PathBuf>, grants: Grants) -> Self {
        Self {
            grants,
            shared_directories: vec![story_directory],
            allowed_directories: Vec::new(),
            generated_files: Vec::new(),
            data_directory,
            consent_request: None,
            denied_paths: Vec::new(),
        }
    }

    pub fn check_read(&self, path: &Path) -> FileResult<()> {
        match self.get_zone(path) {
            Zone::Unrestricted | Zone::Reserved { is_readable: true } => Ok(()),
            Zone::Shared(root) if !self.is_hidden(path, root) => Ok(()),
            _ if self.grants.is_chosen(path) && !path.is_dir() => Ok(()),
            // Stories probe for a file before they create it, and expect this error.
            Zone::Shared(_) if !has_entry(path) => Err(FileError::NotFound),
            _ => Err(FileError::Forbidden),
        }
    }

    pub fn check_inspect(&self, path: &Path) -> FileResult<()> {
        match self.contains_root(path) {
            true => Ok(()),
            false => self.check_read(path),
        }
    }

    /// Gives the scope of the grant that covers the change, if one does. If the player's consent
    /// would permit a forbidden change, `take_consent_request` then returns the question.
    pub fn check_change(
        &mut self,
        path: &Path,
        change: Change,
        is_replaceable: impl FnOnce() -> bool,
    ) -> FileResult<Option<Scope>> {
        self.consent_request = None;
        if self.contains_root(path) {
            return Err(FileError::Forbidden);
        }
        let (zone, grant) = (self.get_zone(path), self.grants.get_grant(path));
        let is_chosen = grant.is_some_and(|grant| grant.is_chosen) && !path.is_dir();
        let is_writable = grant.is_some_and(|grant| grant.scope != Scope::ReadOnly);
        let is_visible = match zone {
            Zone::Unrestricted => true,
            Zone::Shared(root) => !self.is_hidden(path, root),
            _ if is_chosen && is_writable => true,
            _ => return Err(FileError::Forbidden),
        };
        let scope = grant
            .filter(|grant| grant.is_current)
            .map(|grant| grant.scope);
        let exists = has_entry(path);
        let is_permitted = match scope {
            None if !exists && change != Change::Write => return Err(FileError::NotFound),
            _ if matches!(zone, Zone::Unrestricted) => true,
            Some(Scope::Consented) => true,
            Some(_) => self.are_contents_granted(path),
            None if !exists => is_visible || is_writable,
            None if change == Change::Write && is_visible => {
                self.is_generated(path) || is_replaceable()
            }
            None => false,
        };
        if is_permitted {
            let needs_grant = !exists && !self.is_game_info(path);
            return Ok(scope.or(needs_grant.then_some(Scope::Unmodified)));
        }
        let is_reserved = matches!(zone, Zone::Reserved { .. });
        if !is_reserved && !self.denied_paths.iter().any(|denied| denied == path) {
            self.consent_request = Some(self.make_consent_request(path, change));
        }
        Err(FileError::Forbidden)
    }

    pub fn take_consent_request(&mut self) -> Option<ConsentRequest> {
        self.consent_request.take()
    }

    pub fn record_consent(&mut self, request: ConsentRequest, is_given: bool) {
        match is_given {
            true => self.grants.set_scope(&request.path, Scope::Consented),
            false => self.denied_paths.push(request.path),
        }
    }

    /// Keeps the grant of a path that the player has already answered for.
    pub fn record_removal(&mut self, path: &Path) {
        let is_answered = match self.get_zone(path) {
            Zone::Shared(_) => has_hidden_name(path),
            _ => self.grants.is_chosen(path),
        };
        if !is_answered {
            self.grants.remove_grant(path);
        }
    }

    pub fn is_unrestricted(&self, path: &Path) -> bool {
        matches!(self.get_zone(path), Zone::Unrestricted)
    }

    fn get_zone(&self, path: &Path) -> Zone<'_> {
        let data_directory = self.data_directory.as_deref();
        let data_entry = data_directory.and_then(|data| path.strip_prefix(data).ok());
        let story_directory = &self.shared_directories[0];
        if let Some(name) = data_entry.and_then(|entry| entry.iter().next()) {
            let name = name.to_string_lossy().to_lowercase();
            let stem = name.split(['.', '-']).next().unwrap_or_default();
            if RESERVED_STEMS.contains(&stem) {
                let is_readable = stem == "saves";
                return Zone::Reserved { is_readable };
            }
            let special_files = [SpecialFile::LibraryDefaults, SpecialFile::WebPreferences];
            if special_files.iter().any(|file| file.name() == name) {
                return Zone::Unrestricted;
            }
        }
        let is_inside = |directory: &&PathBuf| path.starts_with(directory);
        if self.allowed_directories.iter().any(|root| is_inside(&root)) {
            return Zone::Unrestricted;
        }
        if let Some(data_directory) = data_directory.filter(|_| data_entry.is_some()) {
            return Zone::Shared(data_directory);
        }
        // The data of other stories, which may be under this story's directory.
        let data_root = data_directory.and_then(Path::parent);
        if data_root
            .is_some_and(|root| path.starts_with(root) && !story_directory.starts_with(root))
        {
            return Zone::Outside;
        }
        let root = self.shared_directories.iter().find(is_inside);
        root.map_or(Zone::Outside, |root| Zone::Shared(root))
    }

    /// Whether `path` is, or is above, one of the directories that define the sandbox.
    fn contains_root(&self, path: &Path) -> bool {
        let roots = self.shared_directories.iter();
        let mut roots = roots
            .chain(&self.allowed_directories)
            .chain(&self.data_directory);
        roots.any(|root| root.starts_with(path))
    }

    /// Whether `path`, or a directory between it and `root`, is hidden and not granted.
    fn is_hidden(&self, path: &Path, root: &Path) -> bool {
        let mut entries = path.ancestors().take_while(|&entry| entry != root);
        let is_granted = |entry| self.grants.get_current_scope(entry).is_some();
        entries.any(|entry| has_hidden_name(entry) && !is_granted(entry)) && !is_granted(path)
    }

    fn is_generated(&self, path: &Path) -> bool {
        self.is_game_info(path)
            || self.generated_files.iter().any(|file| file == path) && !is_source_or_image(path)
    }

    fn is_game_info(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default();
        let is_parent = |root: &PathBuf| path.parent() == Some(root);
        name.eq_ignore_ascii_case(GAME_INFO) && self.shared_directories.iter().any(is_parent)
    }

    fn are_contents_granted(&self, directory: &Path) -> bool {
        let is_granted = |path: &PathBuf| self.grants.get_current_scope(path).is_some();
        list_descendants(directory).is_ok_and(|paths| paths.iter().all(is_granted))
    }

    fn make_consent_request(&self, path: &Path, change: Change) -> ConsentRequest {
        let is_directory = is_directory(path);
        let action = match change {
            Change::Write if !has_entry(path) => "create the hidden file",
            Change::Write => "overwrite the file",
            Change::Delete if is_directory => "delete, with all its contents, the directory",
            Change::Delete => "delete the file",
            Change::Rename if is_directory => "rename the directory",
            Change::Rename => "rename the file",
        };
        let name = path.strip_prefix(&self.shared_directories[0]);
        ConsentRequest {
            // The quoting escapes control characters, with which a name could forge the question.
            description: format!("{action} {:?}", name.unwrap_or(path)),
            path: path.to_owned(),
        }
    }
}

/// Every entry under `path`, without following links. Empty unless `path` is a directory.
pub fn list_descendants(path: &Path) -> std::io::Result<Vec<PathBuf>> {
    let (mut descendants, mut pending) = (Vec::new(), vec![path.to_owned()]);
    while let Some(directory) = pending.pop() {
        if is_directory(&directory) {
            for entry in fs::read_dir(directory)? {
                let path = entry?.path();
                descendants.push(path.clone());
                pending.push(path);
            }
        }
    }
    Ok(descendants)
}

/// Unlike `Path::exists`, true for a dangling link.
pub fn has_entry(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Unlike `Path::is_dir`, false for a link.
fn is_directory(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|entry| entry.is_dir())
}

pub fn has_hidden_name(path: &Path) -> bool {
    #[cfg(windows)]
    {
        use std::os::windows::fs::MetadataExt;
        const FILE_ATTRIBUTE_HIDDEN: u32 = 2;
        let metadata = path.symlink_metadata();
        if metadata.is_ok_and(|entry| entry.file_attributes() & FILE_ATTRIBUTE_HIDDEN != 0) {
            return true;
        }
    }
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".")
}
