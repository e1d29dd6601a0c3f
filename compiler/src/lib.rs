//! TADS 3 source to `.t3` image.
//!
//! [`project`] finds the modules, and [`driver`] takes each through the [`lexer`], the
//! [`preprocessor`] and the [`parser`]. Files are reached only through [`files::Files`].

pub mod ast;
mod codegen;
mod constant;
pub mod decode;
pub mod diagnostic;
pub mod driver;
pub mod files;
pub mod lexer;
mod link;
mod members;
mod memo;
pub mod name;
pub mod parser;
pub mod preprocessor;
pub mod project;
pub mod render;
mod rules;
pub mod run_time;
pub mod source_map;
pub mod span;
mod symbols;
mod template;
mod threads;
