//! Carrying a save over to another build of its story. `docs/updating.md` has the author's view.
//! `method` chooses between two methods.
//!
//! By name: `census` says where each object of an image is at home, `likeness` tells unnamed
//! neighbours apart, `identity` writes both into a file, `matcher` finds them in the new image, and
//! `migration` builds the game from the result, and `lost_state` lists what it could not keep.
//! Otherwise `replay` plays the save's log again.

mod adaptation;
mod builds;
mod census;
mod code_signature;
mod comparison;
mod course;
mod exempt;
mod failed_load;
mod identity;
mod likeness;
mod lost_state;
mod matcher;
mod method;
mod migrate;
mod migration;
mod playback;
mod quiet;
mod recompute;
mod replay;

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

pub use failed_load::FailedLoad;
pub use identity::{Identifier, Identity, Portable, carried_code, is_declared};
pub use likeness::Likeness;
pub use matcher::Matcher;
pub use replay::{Divergence, UpdatePolicy};

use self::census::Census;
use super::SaveError;
use crate::history::{LoggedDraws, PromptId};
use crate::host::Replies;

/// How many dropped things a message names.
const MAX_LISTED_ENTRIES: usize = 12;

#[derive(Default)]
pub struct Updates {
    census: Option<Rc<Census>>,
    /// The names of the image's intrinsic classes as strings, by their index.
    class_names: rustc_hash::FxHashMap<usize, crate::value::Value>,
    /// Present during a replay.
    pub replies: Option<Replies>,
    /// Present during the replay of a turn whose draws are logged.
    pub draws: Option<LoggedDraws>,
    /// During a replay, whether the logged turn had banners, if the log says.
    logged_banner_support: Rc<Cell<Option<bool>>>,
    /// See [`Vm::disable_updates`](crate::Vm::disable_updates).
    is_disabled: bool,
    is_restarting: bool,
    failed_load: Option<FailedLoad>,
    pub(super) deferred_error: Option<SaveError>,
    /// The hash of a `saveGame` file that the next `restoreGame` loads by name, whatever it drops.
    pub(super) accepted_game_hash: Option<u64>,
}

/// How a save from another build was carried over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Update {
    ByName {
        /// State that the load lost, and changes in this build that could not take effect.
        dropped: Vec<String>,
    },
    Replayed {
        turns: u32,
        /// The first turn whose text differs, and the prompt after it.
        difference: Option<(u32, PromptId)>,
        differing_turn_count: u32,
        /// Set if the policy let the load go on, although the course changed.
        divergence: Option<Box<Divergence>>,
    },
}

impl fmt::Display for Update {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("This game was saved by another version of the story")?;
        match self {
            Update::ByName { dropped } if dropped.is_empty() => {
                formatter.write_str(", and has been updated.")
            }
            Update::ByName { dropped } => {
                let dropped = format_dropped_list(dropped);
                write!(formatter, ", and has been updated. Dropped: {dropped}.")
            }
            Update::Replayed {
                turns,
                difference,
                differing_turn_count,
                divergence,
            } => {
                let noun = if *turns == 1 {
                    "turn was"
                } else {
                    "turns were"
                };
                match divergence.as_ref().map(|divergence| divergence.turn) {
                    Some(turn) if turn > *turns => write!(
                        formatter,
                        ", and has been replayed up to just before turn {turn}. "
                    ),
                    Some(turn) => write!(
                        formatter,
                        ", so its {turns} {noun} replayed. It takes another course at turn {turn}. "
                    ),
                    None => write!(formatter, ", so its {turns} {noun} replayed. "),
                }?;
                let Some((turn, prompt)) = difference else {
                    return formatter.write_str("The text is the same.");
                };
                match differing_turn_count {
                    1 => formatter.write_str("1 turn reads differently. "),
                    count => write!(formatter, "{count} turns read differently. "),
                }?;
                write!(
                    formatter,
                    "The text first differs at turn {turn}; /goto {prompt} goes there."
                )
            }
        }
    }
}

/// The first few entries, and a count of the rest.
pub fn format_dropped_list(dropped: &[String]) -> String {
    let listed = dropped[..dropped.len().min(MAX_LISTED_ENTRIES)].join(", ");
    match dropped.len().saturating_sub(MAX_LISTED_ENTRIES) {
        0 => listed,
        count => format!("{listed} and {count} more"),
    }
}
