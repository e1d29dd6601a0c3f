//! Which files a story may change: those that it created, and those that the player granted.

use std::io;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use xxhash_rust::xxh3::Xxh3;

use super::records::{RecordStore, hash_path};

/// How long a grant applies. The numbers are stored.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// No change is permitted.
    ReadOnly = 0,
    /// While the size and the modification time are those that the story left.
    Unmodified = 1,
    /// While it is the same file. For directories, and for files that are being written.
    SameFile = 2,
    /// Like `SameFile`, and includes a directory's contents. The player answered a question.
    Consented = 3,
}

#[derive(Clone, Copy)]
pub struct Grant {
    pub scope: Scope,
    /// Whether the player named the file, which makes it reachable in any directory.
    pub is_chosen: bool,
    /// Whether the file at the path is still the one that was granted.
    pub is_current: bool,
}

/// Keyed by absolute paths without links.
pub struct Grants(pub RecordStore);

impl Grants {
    pub fn get_grant(&self, path: &Path) -> Option<Grant> {
        let record = self.0.read_record(&make_key(path))?;
        let (&[scope, is_chosen], fingerprint) = record.split_first_chunk()?;
        let scope = [Scope::Unmodified, Scope::SameFile, Scope::Consented]
            .into_iter()
            .find(|&known| known as u8 == scope)
            .unwrap_or(Scope::ReadOnly);
        Some(Grant {
            scope,
            is_chosen: is_chosen == 1,
            is_current: scope != Scope::ReadOnly && fingerprint == compute_fingerprint(path, scope),
        })
    }

    /// The scope of the grant that applies to the file now at `path`.
    pub fn get_current_scope(&self, path: &Path) -> Option<Scope> {
        let grant = self.get_grant(path).filter(|grant| grant.is_current);
        grant.map(|grant| grant.scope)
    }

    pub fn is_chosen(&self, path: &Path) -> bool {
        self.get_grant(path).is_some_and(|grant| grant.is_chosen)
    }

    /// Grants the file that is now at `path`, or the creation of one.
    pub fn set_scope(&mut self, path: &Path, scope: Scope) {
        self.write_grant(path, scope, self.is_chosen(path));
    }

    pub fn write_grant(&mut self, path: &Path, scope: Scope, is_chosen: bool) {
        let mut record = vec![scope as u8, is_chosen.into()];
        record.extend(compute_fingerprint(path, scope));
        self.0.write_record(&make_key(path), &record);
    }

    pub fn remove_grant(&mut self, path: &Path) {
        self.0.remove_record(&make_key(path));
    }
}

fn make_key(path: &Path) -> String {
    hash_path(path) + ".grant"
}

/// All zeros if nothing is at `path`.
fn compute_fingerprint(path: &Path, scope: Scope) -> [u8; 8] {
    let Ok(metadata) = path.symlink_metadata() else {
        return [0; 8];
    };
    let encode_time = |time: io::Result<SystemTime>| {
        let elapsed = time
            .ok()
            .and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        elapsed.unwrap_or_default().as_nanos().to_le_bytes()
    };
    let mut hasher = Xxh3::new();
    if scope == Scope::Unmodified {
        hasher.update(&metadata.len().to_le_bytes());
        hasher.update(&encode_time(metadata.modified()));
    } else {
        hasher.update(&encode_time(metadata.created()));
        #[cfg(unix)]
        hasher.update(&std::os::unix::fs::MetadataExt::ino(&metadata).to_le_bytes());
    }
    hasher.digest().to_le_bytes()
}
