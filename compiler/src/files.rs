//! The compiler's only way to files, and the search for a file as an author named it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::memo::Memo;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    File,
    Folder,
}

/// The most bytes in a source, project or library file.
const LARGEST_FILE: usize = 64 << 20;

pub trait Files: Sync {
    fn read(&self, path: &Path) -> io::Result<Cow<'_, [u8]>>;

    /// As `read`, but it may stop after `limit` bytes.
    fn read_up_to(&self, path: &Path, _limit: usize) -> io::Result<Cow<'_, [u8]>> {
        self.read(path)
    }

    /// What is at `path`, if anything.
    fn entry(&self, path: &Path) -> Option<Entry>;

    /// Roughly how many bytes a file has. It only decides which is compiled first.
    fn size(&self, _path: &Path) -> u64 {
        0
    }

    /// The names in a folder, sorted. The empty path is the current folder.
    fn list(&self, folder: &Path) -> Vec<String>;

    /// One path for all the ways to name the same file.
    fn identity(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }
}

/// A file's bytes, or why they cannot be had.
pub fn read_text_file<'a>(files: &'a dyn Files, path: &Path) -> Result<Cow<'a, [u8]>, String> {
    let cause = match files.read_up_to(path, LARGEST_FILE + 1) {
        Ok(bytes) if bytes.len() <= LARGEST_FILE => return Ok(bytes),
        Ok(_) => format!("it is larger than {} MiB", LARGEST_FILE >> 20),
        Err(error) => error.to_string(),
    };
    Err(format!("cannot read `{}`: {cause}", path.display()))
}

/// Finds `name` from `folder`, though it be written with backslashes or in the wrong letter case.
pub fn find(files: &dyn Files, folder: &Path, name: &str) -> Option<PathBuf> {
    let literal = name.contains('\\').then(|| folder.join(name));
    let literal = literal.map(|path| steps(&path).collect::<PathBuf>());
    if let Some(path) = literal.filter(|path| files.entry(path).is_some()) {
        return Some(path);
    }
    let name = name.replace('\\', "/");
    let exact: PathBuf = steps(&folder.join(&name)).collect();
    if files.entry(&exact).is_some() {
        return Some(exact);
    }
    let mut path = PathBuf::new();
    for step in steps(&exact) {
        path.push(step);
        if files.entry(&path).is_none() {
            path.pop();
            let wanted = step.as_os_str().to_string_lossy().to_lowercase();
            let names = files.list(&path);
            path.push(names.iter().find(|name| name.to_lowercase() == wanted)?);
        }
    }
    Some(path)
}

/// The first file called `name` in any of the folders.
pub fn search<'a>(
    files: &dyn Files,
    folders: impl IntoIterator<Item = &'a Path>,
    name: &str,
) -> Option<PathBuf> {
    folders
        .into_iter()
        .filter_map(|folder| find(files, folder, name))
        .find(|path| files.entry(path) == Some(Entry::File))
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

pub(crate) fn is_same_path(first: &Path, second: &Path) -> bool {
    steps(first).eq(steps(second))
}

fn steps(path: &Path) -> impl Iterator<Item = Component<'_>> {
    path.components().filter(|step| *step != Component::CurDir)
}

/// Asks only once what is in a folder or at a path, since each header is looked for in many.
pub(crate) struct Remembered<'a> {
    files: &'a dyn Files,
    entries: Memo<PathBuf, Option<Entry>>,
    lists: Memo<PathBuf, Vec<String>>,
    identities: Memo<PathBuf, PathBuf>,
}

impl<'a> Remembered<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Remembered {
            files,
            entries: Memo::new(),
            lists: Memo::new(),
            identities: Memo::new(),
        }
    }
}

impl Files for Remembered<'_> {
    fn read(&self, path: &Path) -> io::Result<Cow<'_, [u8]>> {
        self.files.read(path)
    }

    fn read_up_to(&self, path: &Path, limit: usize) -> io::Result<Cow<'_, [u8]>> {
        self.files.read_up_to(path, limit)
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        self.entries.get(path.to_owned(), || self.files.entry(path))
    }

    fn size(&self, path: &Path) -> u64 {
        self.files.size(path)
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        self.lists
            .get(folder.to_owned(), || self.files.list(folder))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.identities
            .get(path.to_owned(), || self.files.identity(path))
    }
}

/// Files held in memory.
#[derive(Debug, Default)]
pub struct MemoryFiles(BTreeMap<PathBuf, Vec<u8>>);

impl MemoryFiles {
    pub fn add(&mut self, path: impl Into<PathBuf>, contents: impl Into<Vec<u8>>) {
        self.0.insert(path.into(), contents.into());
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &Path) -> io::Result<Cow<'_, [u8]>> {
        let contents = self.0.get(path).ok_or(io::ErrorKind::NotFound)?;
        Ok(Cow::Borrowed(contents))
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        if self.0.contains_key(path) {
            return Some(Entry::File);
        }
        let has_files = self.0.keys().any(|file| file.starts_with(path));
        has_files.then_some(Entry::Folder)
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let mut names: Vec<String> = (self.0.keys())
            .filter_map(|file| file.strip_prefix(folder).ok()?.iter().next())
            .map(|name| name.to_string_lossy().into_owned())
            .collect();
        names.dedup();
        names
    }
}
