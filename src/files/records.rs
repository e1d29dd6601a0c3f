//! Small records that outlast the process, one file each, so that two games need no lock.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

pub struct RecordStore {
    directory: Option<PathBuf>,
    /// Records that `directory` did not accept. They last until the process exits.
    unstored: FxHashMap<String, Vec<u8>>,
}

impl RecordStore {
    /// `directory` is created by the first write.
    pub fn new(directory: Option<PathBuf>) -> Self {
        Self {
            directory,
            unstored: FxHashMap::default(),
        }
    }

    pub fn read_record(&self, key: &str) -> Option<Vec<u8>> {
        let read_file = || fs::read(self.directory.as_ref()?.join(key)).ok();
        self.unstored.get(key).cloned().or_else(read_file)
    }

    /// All values of one `key` must have the same length. The file is overwritten without
    /// truncation, so a killed process leaves either the old value or the new one.
    pub fn write_record(&mut self, key: &str, value: &[u8]) {
        let write_file = |directory: &PathBuf| -> io::Result<()> {
            fs::create_dir_all(directory)?;
            let mut options = File::options();
            options.write(true).create(true).truncate(false);
            options.open(directory.join(key))?.write_all(value)
        };
        match self.directory.as_ref().map(write_file) {
            Some(Ok(())) => self.unstored.remove(key),
            _ => self.unstored.insert(key.to_owned(), value.to_vec()),
        };
    }

    pub fn remove_record(&mut self, key: &str) {
        self.unstored.remove(key);
        if let Some(directory) = &self.directory {
            // A record that remains matches no later file.
            let _ = fs::remove_file(directory.join(key));
        }
    }
}

/// 16 hexadecimal digits.
pub fn hash_path(path: &Path) -> String {
    let hash = xxhash_rust::xxh3::xxh3_64(path.as_os_str().as_encoded_bytes());
    format!("{hash:016x}")
}
