//! What the author's tools ask of a story that is waiting at a prompt.

mod changes;
mod describe;
mod evaluate;
mod tabulate;

use clew_image::{Macro, Symbol};

pub use changes::Change;
pub use describe::Description;
pub use evaluate::{EVAL_COMMAND, Evaluate, Evaluation};

/// The names that source text may use. A release build leaves them out of its image.
#[derive(Default)]
pub struct Symbols {
    pub globals: Vec<Symbol>,
    pub macros: Vec<Macro>,
}
