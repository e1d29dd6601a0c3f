//! Stored states of the story. `docs/formats.md` describes the files.

mod allowance;
mod container;
mod framing;
mod game;
mod numbering;
mod patch;
mod persistent;
mod reader;
mod schema;
mod slot;
mod story;
mod update;
mod writer;

pub use container::{FileKind, Revision, SaveError, SaveInfo};
pub use game::RestoredGame;
pub use persistent::PersistentData;
pub use schema::HostCall;
pub use schema::log::{decode_turn, encode_turn};
pub use slot::{Archive, JournalEntry, Loaded, list_segments};
pub use story::{KnownBuilds, Relation, Story};
pub use update::{Divergence, FailedLoad, Update, UpdatePolicy, Updates, format_dropped_list};
