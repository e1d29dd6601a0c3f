//! The files that a build sees: the disk, and the standard library within the binary.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{env, fs};

use clew_compiler::files::{Entry, Files};
use clew_compiler::project::Installation;
use include_dir::{Dir, DirEntry, include_dir};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

static STANDARD_LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/stdlib");
/// Where the standard library seems to be, in paths and messages.
const BUILT_IN: &str = "<clew>";

pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Cow<'_, [u8]>> {
        let Some(within) = built_in(path) else {
            return fs::read(path).map(Cow::Owned);
        };
        let file = STANDARD_LIBRARY
            .get_file(within)
            .ok_or(io::ErrorKind::NotFound)?;
        Ok(Cow::Borrowed(file.contents()))
    }

    fn read_up_to(&self, path: &Path, limit: usize) -> io::Result<Cow<'_, [u8]>> {
        if is_built_in(path) {
            return self.read(path);
        }
        let file = fs::File::open(path)?;
        let mut bytes = Vec::with_capacity(limit.min(file.metadata()?.len() as usize));
        file.take(limit as u64).read_to_end(&mut bytes)?;
        Ok(Cow::Owned(bytes))
    }

    fn entry(&self, path: &Path) -> Option<Entry> {
        let is_folder = match built_in(path) {
            Some(within) if within.as_os_str().is_empty() => true,
            Some(within) => matches!(STANDARD_LIBRARY.get_entry(within)?, DirEntry::Dir(_)),
            None => fs::metadata(or_current(path)).ok()?.is_dir(),
        };
        Some(if is_folder {
            Entry::Folder
        } else {
            Entry::File
        })
    }

    fn size(&self, path: &Path) -> u64 {
        fs::metadata(path).map_or(0, |found| found.len())
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let name = |path: &Path| Some(path.file_name()?.to_str()?.to_owned());
        let mut names: Vec<String> = match built_in(folder) {
            Some(within) => {
                let entries = STANDARD_LIBRARY
                    .get_dir(within)
                    .map(Dir::entries)
                    .unwrap_or_default();
                entries
                    .iter()
                    .filter_map(|entry| name(entry.path()))
                    .collect()
            }
            None => {
                let entries = fs::read_dir(or_current(folder))
                    .into_iter()
                    .flatten()
                    .flatten();
                entries.filter_map(|entry| name(&entry.path())).collect()
            }
        };
        names.sort_unstable();
        names
    }

    fn identity(&self, path: &Path) -> PathBuf {
        match built_in(path) {
            Some(within) => Path::new(BUILT_IN).join(within),
            None => fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()),
        }
    }
}

pub fn is_built_in(path: &Path) -> bool {
    path.starts_with(BUILT_IN)
}

/// The path within the standard library, if that is where `path` leads.
fn built_in(path: &Path) -> Option<PathBuf> {
    let mut within = PathBuf::new();
    for step in path.strip_prefix(BUILT_IN).ok()? {
        if step != ".." || !within.pop() {
            within.push(step);
        }
    }
    Some(within)
}

pub fn or_current(path: &Path) -> &Path {
    if path.as_os_str().is_empty() {
        Path::new(".")
    } else {
        path
    }
}

pub fn installation() -> Installation {
    let built_in = |name| Path::new(BUILT_IN).join(name);
    let lists = ["T3_LIBDIR", "TADSLIB"].map(|variable| env::var_os(variable).unwrap_or_default());
    let installed = lists
        .iter()
        .flat_map(env::split_paths)
        .filter(|folder| !folder.as_os_str().is_empty());
    let moment = moment_of_build();
    Installation {
        system_folder: built_in("system"),
        library_folders: installed.chain(["state", "world"].map(built_in)).collect(),
        date: moment.strftime("%b %e %Y").to_string(),
        time: moment.strftime("%H:%M:%S").to_string(),
    }
}

/// `SOURCE_DATE_EPOCH` makes a story that uses `__DATE__` build the same every time.
fn moment_of_build() -> DateTime {
    let fixed = env::var("SOURCE_DATE_EPOCH")
        .ok()
        .and_then(|seconds| Timestamp::from_second(seconds.parse().ok()?).ok());
    match fixed {
        Some(moment) => TimeZone::UTC.to_datetime(moment),
        None => TimeZone::system().to_datetime(Timestamp::now()),
    }
}
