//! The virtual paths that a story is given in place of absolute ones, which saves would disclose.

use std::io;
use std::path::{Component, Path, PathBuf};

use clew_vm::host::{FileError, FileResult};

use super::records::{RecordStore, hash_path};

const MAX_LINKS: usize = 40;

/// Stands for the parent of the story's directory, apart from the four entries below.
const ROOT: &str = "/clew";
const STORY: &str = "story";
const DATA: &str = "data";
const TEMPORARY: &str = "temporary";
/// Has an entry for each other directory, named by a hash of its path.
const EXTERNAL: &str = "external";

pub struct VirtualPaths {
    pub story_directory: PathBuf,
    pub data_directory: Option<PathBuf>,
    /// The real paths of the entries of `EXTERNAL`.
    pub aliases: RecordStore,
}

impl VirtualPaths {
    /// The absolute path that a story's `name` stands for. Links are not resolved.
    pub fn to_real_path(&self, name: &str) -> FileResult<PathBuf> {
        let Ok(relative) = Path::new(name).strip_prefix(ROOT) else {
            return Ok(self.story_directory.join(name));
        };
        let mut components = relative.iter();
        let base = match components.next().and_then(|first| first.to_str()) {
            Some(STORY) => Some(self.story_directory.clone()),
            Some(DATA) => self.data_directory.clone(),
            Some(EXTERNAL) => components.next().and_then(|alias| {
                let hash = u64::from_str_radix(alias.to_str()?, 16).ok()?;
                let record = self.aliases.read_record(&format!("{hash:016x}.path"))?;
                Some(String::from_utf8(record).ok()?.into())
            }),
            _ => return Ok(self.story_directory.join("..").join(relative)),
        };
        Ok(base.ok_or(FileError::NotFound)?.join(components.as_path()))
    }

    /// The virtual path of the absolute `path`. It is the same in every run.
    pub fn make_virtual_path(&mut self, path: &Path) -> io::Result<String> {
        let path = resolve_links(path, false)?;
        let roots = [
            (DATA, self.data_directory.as_ref()),
            (STORY, Some(&self.story_directory)),
        ];
        let innermost = roots
            .into_iter()
            .filter_map(|(name, root)| Some((name.to_owned(), path.strip_prefix(root?).ok()?)))
            .min_by_key(|(_, relative)| relative.as_os_str().len());
        let (base, relative) = innermost.unwrap_or_else(|| {
            let directory = path.parent().filter(|_| !path.is_dir()).unwrap_or(&path);
            let hash = hash_path(directory);
            let real_path = directory.to_string_lossy();
            self.aliases
                .write_record(&format!("{hash}.path"), real_path.as_bytes());
            let relative = path.strip_prefix(directory).unwrap_or(Path::new(""));
            (format!("{EXTERNAL}/{hash}"), relative)
        });
        let names = relative.iter().map(|name| name.to_string_lossy());
        Ok(names.fold(format!("{ROOT}/{base}"), |path, name| path + "/" + &name))
    }
}

pub fn format_temporary_path(number: u32) -> String {
    format!("{ROOT}/{TEMPORARY}/{number}")
}

pub fn parse_temporary_path(name: &str) -> Option<u32> {
    let relative = Path::new(name).strip_prefix(ROOT).ok()?;
    relative
        .strip_prefix(TEMPORARY)
        .ok()?
        .to_str()?
        .parse()
        .ok()
}

/// Like `canonicalize`, but `directory` need not exist, and may be empty for the working directory.
pub fn resolve_directory(directory: &Path) -> io::Result<PathBuf> {
    resolve_links(&std::path::absolute(Path::new(".").join(directory))?, true)
}

/// Like `canonicalize`, but neither the absolute `path` nor a link's target need exist.
pub fn resolve_links(path: &Path, follow_last: bool) -> io::Result<PathBuf> {
    resolve_components(path, follow_last, &mut 0)
}

fn resolve_components(
    path: &Path,
    follow_last: bool,
    link_count: &mut usize,
) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    let mut components = path.components().peekable();
    while let Some(component) = components.next() {
        if component == Component::ParentDir {
            real.pop();
            continue;
        }
        real.push(component);
        if (follow_last || components.peek().is_some()) && real.is_symlink() {
            *link_count += 1;
            if *link_count > MAX_LINKS {
                return Err(io::Error::other("too many symbolic links"));
            }
            let target = real.read_link()?;
            real.pop();
            real = resolve_components(&real.join(target), true, link_count)?;
        }
    }
    Ok(real)
}
