//! The stored form of every type in a save file. `docs/formats.md` describes the files.
//!
//! Run-time types derive nothing from serde: their implementations are here. Every stored name is
//! a string literal and every stored type is spelled out, so renaming a run-time field or variant
//! cannot change a file, and adding, removing or retyping one is a compile error in this module.
//!
//! Released files must stay readable. Never change a literal, and give each new field
//! `#[serde(default)]`. When a run-time type no longer has the stored shape, replace its `mirror!`
//! with a separate type and `convert!`. Constants that are stored as bare numbers are asserted at
//! compile time; changing one needs such a conversion too.

#[macro_use]
mod macros;

mod console;
pub mod container;
mod files;
pub mod history;
mod host;
pub mod log;
mod machine;
mod objects;
mod stack;
mod story;
mod tasks;
mod values;

pub use host::HostCall;
