//! Slots, autosaves and the history that they share.
//!
//! The *index* lists every prompt with its log, and holds no story values. Checkpoints are stored
//! in *segments*, each of which can be decoded on its own. A file holds the whole index and the
//! open segment, which has the current prompt. Sealed segments are immutable, and live in the
//! host's storage. A checkpoint whose segment is unavailable is recomputed from the log.

mod archive;
mod format1;
mod index_decoder;
mod index_encoder;
mod merge;
mod read;
mod segment_decoder;
mod segment_encoder;
mod write;

pub use archive::Archive;
pub use index_decoder::{StoredHistory, list_segments};
pub use read::Loaded;
pub use segment_decoder::parse_bodies;
pub use write::JournalEntry;
