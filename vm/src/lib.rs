//! The T3 virtual machine. It has no terminal and no disk: a [`Host`] supplies both.
//!
//! - `value`, `text`, `list`, `items`, `table` and `object` say what a story's data is.
//! - `heap` holds it behind one write barrier, and `history` keeps its past versions.
//! - `program` maps an image onto the heap, and `code` translates its functions.
//! - `machine` runs them, and `native` and `intrinsics` supply what is built in.
//! - `save` turns states into files and back, and carries them to a new build of the story.
//! - `console` formats what the story says, and `host` is everything outside the machine.
//! - `inspect` and `survey` answer the author's tools: by name for a person, by number for a search.
//! - The rest are the algorithms behind the intrinsics, such as `rex`, `lexicon` and `decimal`.

mod code;
mod error;
mod heap;
mod history;
mod inspect;
mod intrinsics;
mod items;
mod lexicon;
mod list;
mod machine;
mod markup;
mod native;
mod object;
mod program;
mod rex;
mod save;
mod specials;
mod sprintf;
mod table;
mod text;
mod unicode;
mod value;

pub mod calendar;
pub mod charset;
pub mod console;
pub mod decimal;
pub mod host;
pub mod numerals;
pub mod pack;
pub mod random;
pub mod survey;

pub use history::{Prompt, PromptId, PromptSummary, Refusal, SegmentId};
pub use host::Host;
pub use inspect::{Change, Description, EVAL_COMMAND, Evaluation, Symbols};
pub use machine::{Failure, Halt, Location, Move, Options, Vm, preinit};
pub use program::LoadError;
pub use save::{
    Divergence, FailedLoad, FileKind, JournalEntry, KnownBuilds, Loaded, Relation, Revision,
    SaveError, SaveInfo, Story, Update, UpdatePolicy, format_dropped_list, list_segments,
};
