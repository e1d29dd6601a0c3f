//! What the machine needs from the world outside it.

mod files;
mod storage;
mod witness;

use std::any::Any;

pub use clew_image::RunTimeCompiler;
pub use files::*;
pub use storage::{MemoryStorage, Storage};
pub(crate) use witness::{Replies, Reply};

use crate::console::{Console, Screen};

/// The machine has no terminal, disk or clock of its own.
pub trait Host: Any {
    fn screen(&mut self) -> &mut dyn Screen;

    /// Without these, every file is out of bounds.
    fn files(&mut self) -> Option<&mut dyn Files> {
        None
    }

    /// Called when a change to a file is forbidden. Returns whether the player has now consented,
    /// so that the change is to be tried again.
    fn request_file_consent(&mut self, _console: &Console) -> bool {
        false
    }

    /// Without this, it is always the start of 1970 in UTC, and every seed is the same.
    fn environment(&mut self) -> Option<&mut dyn Environment> {
        None
    }

    /// Without this, there are no slots, and persistent objects last only as long as the machine.
    fn storage(&mut self) -> Option<&mut dyn Storage> {
        None
    }

    /// Without this, `new DynamicFunc` and `GrammarProd.addAlt` throw.
    fn compiler(&self) -> Option<&'static dyn RunTimeCompiler> {
        None
    }

    /// Without these, [`crate::Vm::evaluate_source`] and its kin refuse.
    fn symbols(&self) -> Option<std::sync::Arc<crate::Symbols>> {
        None
    }

    /// Called before each turn of a replay, and at its end with `done` equal to `total`.
    fn replay_progress(&mut self, _done: usize, _total: usize) {}
}

/// The clock and the source of chance.
pub trait Environment {
    /// Milliseconds since 1970 began.
    fn now(&mut self) -> i64;

    /// Milliseconds since the previous call, or zero for the first.
    fn lap(&mut self) -> u32;

    /// The player's zone, as `new TimeZone` would take it.
    fn time_zone(&mut self) -> String;

    fn entropy(&mut self) -> [u8; 32];
}
