//! The file system, as a host offers it to a story.

/// What a story means by a file name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// Relative to the story's folder, unless absolute. Only these are subject to the sandbox.
    Path(String),
    Special(SpecialFile),
    /// A number from [`Files::new_temporary`].
    Temporary(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpecialFile {
    LibraryDefaults = 1,
    WebPreferences = 2,
}

impl SpecialFile {
    pub fn from_id(id: i32) -> Option<Self> {
        [Self::LibraryDefaults, Self::WebPreferences]
            .into_iter()
            .find(|&file| file as i32 == id)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::LibraryDefaults => "settings.txt",
            Self::WebPreferences => "webprefs.txt",
        }
    }
}

/// Numbered as the `FileAccess…` constants are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read = 1,
    Write = 2,
    ReadWriteKeep = 3,
    ReadWriteTruncate = 4,
}

impl Access {
    pub fn from_id(id: i32) -> Option<Self> {
        [
            Self::Read,
            Self::Write,
            Self::ReadWriteKeep,
            Self::ReadWriteTruncate,
        ]
        .into_iter()
        .find(|&access| access as i32 == id)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileError {
    /// The place is outside the sandbox.
    Forbidden,
    NotFound,
    Failed,
}

impl From<std::io::Error> for FileError {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::NotFound => Self::NotFound,
            _ => Self::Failed,
        }
    }
}

/// Appends to a file, which closes when this is dropped.
pub type Appender = Box<dyn FnMut(&[u8])>;

pub type FileResult<T> = Result<T, FileError>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    Link,
    Other,
}

/// Times are in Unix milliseconds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileInfo {
    pub kind: FileKind,
    pub size: u64,
    pub created: Option<i64>,
    pub modified: Option<i64>,
    pub accessed: Option<i64>,
    pub link_target: Option<String>,
    pub writable: bool,
}

/// What is open, and at which offset, is part of the story's state. So `read`, `write` and
/// `get_size` may name a file that this host has never opened, and must check access again.
pub trait Files {
    /// Checks access to the file, and creates or truncates it as `access` requires.
    fn open(&mut self, place: &Place, access: Access) -> FileResult<()>;

    /// Returns fewer bytes than `size` only at the end of the file.
    fn read(&mut self, place: &Place, offset: u64, size: usize) -> FileResult<Vec<u8>>;

    /// Appends if `offset` is `None`. Returns the offset of the first byte written.
    fn write(&mut self, place: &Place, offset: Option<u64>, bytes: &[u8]) -> FileResult<u64>;

    fn get_size(&mut self, place: &Place) -> FileResult<u64>;

    /// Releases whatever the host has cached for the file.
    fn close(&mut self, place: &Place);

    fn read_whole(&mut self, place: &Place) -> FileResult<Vec<u8>>;

    /// Either succeeds or leaves the old file as it was.
    fn replace(&mut self, place: &Place, contents: &[u8]) -> FileResult<()>;

    /// Creates the file if it is missing.
    fn open_log(&mut self, place: &Place, truncates: bool) -> FileResult<Appender>;

    fn delete(&mut self, place: &Place) -> FileResult<()>;

    /// Fails if something is already there.
    fn rename(&mut self, from: &Place, to: &Place) -> FileResult<()>;

    fn create_folder(&mut self, place: &Place, with_parents: bool) -> FileResult<()>;

    fn remove_folder(&mut self, place: &Place, with_contents: bool) -> FileResult<()>;

    /// The names in a folder, sorted.
    fn list(&mut self, place: &Place) -> FileResult<Vec<String>>;

    fn info(&mut self, place: &Place, follow_link: bool) -> FileResult<FileInfo>;

    /// The result ends up in saves, so it must not disclose a real path.
    fn absolute_path(&mut self, place: &Place) -> FileResult<String>;

    /// Reserves a name for a file that lasts as long as a stored game may refer to it.
    fn new_temporary(&mut self) -> FileResult<u32>;
}
