//! The arguments and results of host calls, as the replay log stores them.

use serde::{Serialize, Serializer};

use crate::host::{Access, FileError, FileInfo, FileKind, Place, SpecialFile};

/// A call whose result is logged. The log stores the hash of its encoding, and a replay finds the
/// result by that hash.
#[derive(Clone, Copy)]
pub enum HostCall<'a> {
    Now,
    ElapsedTime,
    TimeZone,
    Entropy,
    Write,
    Seek,
    NewTemporary,
    /// With the offset at which the story expects the file to end.
    Append(&'a Place, u64),
    Size(&'a Place),
    Open(&'a Place, Access),
    ReadWhole(&'a Place),
    Replace(&'a Place),
    CreateLog(&'a Place),
    Delete(&'a Place),
    Rename(&'a Place, &'a Place),
    CreateDirectory(&'a Place),
    RemoveDirectory(&'a Place),
    List(&'a Place),
    Info(&'a Place),
    AbsolutePath(&'a Place),
}

impl Serialize for HostCall<'_> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        // A replay of a format 1 log gives temporary files new numbers, so they are left out.
        let key = |file| Some(file).filter(|file: &&Place| !matches!(file, Place::Temporary(_)));
        match *self {
            Self::Now => "now".serialize(output),
            Self::ElapsedTime => "lap".serialize(output),
            Self::TimeZone => "zone".serialize(output),
            Self::Entropy => "entropy".serialize(output),
            Self::Write => "write".serialize(output),
            Self::Seek => "seek".serialize(output),
            Self::NewTemporary => "temporary".serialize(output),
            Self::Append(file, offset) => ("append", key(file), offset).serialize(output),
            Self::Size(file) => ("size", key(file)).serialize(output),
            Self::Open(file, access) => ("open", key(file), access).serialize(output),
            Self::ReadWhole(file) => ("read", key(file)).serialize(output),
            Self::Replace(file) => ("replace", key(file)).serialize(output),
            Self::CreateLog(file) => ("log", key(file)).serialize(output),
            Self::Delete(file) => ("delete", key(file)).serialize(output),
            Self::Rename(from, to) => ("rename", key(from), key(to)).serialize(output),
            Self::CreateDirectory(file) => ("create folder", key(file)).serialize(output),
            Self::RemoveDirectory(file) => ("remove folder", key(file)).serialize(output),
            Self::List(file) => ("list", key(file)).serialize(output),
            Self::Info(file) => ("info", key(file)).serialize(output),
            Self::AbsolutePath(file) => ("path", key(file)).serialize(output),
        }
    }
}

mirror! {
    enum Place {
        "Path" => Path(String),
        "Special" => Special(SpecialFile),
        "Temporary" => Temporary(u32),
    }
}

mirror! {
    enum SpecialFile {
        "LibraryDefaults" => LibraryDefaults,
        "WebPreferences" => WebPreferences,
    }
}

mirror! {
    enum Access {
        "Read" => Read,
        "Write" => Write,
        "ReadWriteKeep" => ReadWriteKeep,
        "ReadWriteTruncate" => ReadWriteTruncate,
    }
}

mirror! {
    enum FileError {
        "Forbidden" => Forbidden,
        "NotFound" => NotFound,
        "Failed" => Failed,
    }
}

mirror! {
    enum FileKind {
        "File" => File,
        "Folder" => Folder,
        "Link" => Link,
        "Other" => Other,
    }
}

mirror! {
    struct FileInfo {
        "kind" => kind: FileKind,
        "size" => size: u64,
        "created" => created: Option<i64>,
        "modified" => modified: Option<i64>,
        "accessed" => accessed: Option<i64>,
        "link_target" => link_target: Option<String>,
        "writable" => writable: bool,
    }
}
