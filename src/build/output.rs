//! Writing a command's output without overwriting a source file or an image by mistake.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use clew_compiler::files::{Files, folder_of};

use super::disk::{Disk, or_current};
use super::has_extension;
use crate::storage::{TEMPORARY_FILE_PREFIX, put_in_place, remove_stale_entries};

const SOURCE_EXTENSIONS: [&str; 4] = ["t", "h", "tl", "t3m"];
const IMAGE_SIGNATURE: &[u8] = b"T3-image";

/// Writes any output other than an image.
pub fn replace_file(path: &Path, contents: &[u8]) -> io::Result<()> {
    check_not_source_or_image(path)?;
    write_atomically(path, contents)
}

/// Replaces only an image, an empty file, or a file named `.t3`, which may be a damaged image.
pub fn replace_image(path: &Path, contents: &[u8]) -> io::Result<()> {
    let header = read_header(path);
    let is_replaceable = header.is_empty()
        || header.starts_with(IMAGE_SIGNATURE)
        || has_extension(&Disk.identity(path), "t3");
    if is_source_file(path) {
        return Err(io::Error::other("it is a source file"));
    } else if !is_replaceable {
        return Err(io::Error::other(
            "it exists and is not a story image; delete it or name another output",
        ));
    }
    write_atomically(path, contents)
}

pub fn check_not_source_or_image(path: &Path) -> io::Result<()> {
    match is_source_or_image(path) {
        true => Err(io::Error::other("it is a source file or a story image")),
        false => Ok(()),
    }
}

/// Follows links. A Blorb counts as an image.
pub fn is_source_or_image(path: &Path) -> bool {
    let header = read_header(path);
    let is_blorb = header.starts_with(b"FORM") && header.ends_with(b"IFRS");
    is_source_file(path) || header.starts_with(IMAGE_SIGNATURE) || is_blorb
}

fn is_source_file(path: &Path) -> bool {
    let target = Disk.identity(path);
    let matches = |extension: &&str| has_extension(&target, extension);
    target.is_file() && SOURCE_EXTENSIONS.iter().any(matches)
}

/// The first 12 bytes. Empty unless `path` is a readable regular file.
fn read_header(path: &Path) -> Vec<u8> {
    let header = path.is_file().then(|| Disk.read_up_to(path, 12).ok());
    header.flatten().unwrap_or_default().into_owned()
}

/// Replaces a file all at once, so that a build that is cut short leaves the last one whole.
fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    // A link or a device is written through, not replaced.
    if fs::symlink_metadata(path).is_ok_and(|found| !found.is_file()) {
        return fs::write(path, contents);
    }
    let folder = or_current(folder_of(path));
    fs::create_dir_all(folder)?;
    let create = |path: &Path| fs::File::create_new(path);
    remove_stale_entries(folder);
    let mut file = tempfile::Builder::new()
        .prefix(TEMPORARY_FILE_PREFIX)
        .make_in(folder, create)?;
    file.write_all(contents)?;
    put_in_place(file, path)
}
