//! Each target has `run`, which must survive any bytes, and `seeds`, made from Clew's own files.

pub mod builtins;
pub mod image;
pub mod markup;
pub mod pack;
pub mod project;
pub mod regex;
pub mod save;
pub mod source;

mod host;
mod sources;
mod stage;

pub use sources::{Seeds, repository};
