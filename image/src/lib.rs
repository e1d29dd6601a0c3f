//! The `.t3` image format: what the compiler writes and the VM loads.
//!
//! An [`Image`] is plain data. This crate checks that records are well formed, not that they make
//! sense together: real stories hold dangling code offsets and object ids, so users of an image
//! check each one when they follow it.

mod blorb;
mod bytes;
mod container;
mod debug;
mod error;
mod fragment;
mod grammar;
mod instruction;
mod lines;
mod metadata;
mod method;
mod names;
mod object;
mod opcode;
mod pool;
mod program;
mod read;
mod resource;
mod symbols;
mod value;
mod write;

pub use debug::{DebugFrame, DebugTable, LineRecord, LocalName, LocalStorage, LocalSymbol};
pub use error::ImageError;
pub use fragment::{Fragment, Gap, Global, Handle, Literal, RunTimeCompiler, RunTimeScope};
pub use grammar::{GrammarAlternative, GrammarItem, GrammarMatcher};
pub use instruction::{Instruction, InstructionTable, SwitchCase};
pub use lines::{LineRow, LineTable};
pub use metadata::{GAME_INFO_NAME, Metadata, is_placeholder, parse_ifid};
pub use method::{ExceptionHandler, MethodHeader};
pub use names::{Names, Owner};
pub use object::*;
pub use opcode::{Opcode, Operand};
pub use pool::{Pool, PoolBuilder};
pub use program::{extract_program, hash_program};
pub use read::read_resources;
pub use resource::{Resource, ResourceLink};
pub use symbols::{Macro, SourceFile, SourceLine, Symbol, SymbolKind};
pub use value::DataHolder;

/// An object's number. Zero means no object.
pub type ObjectId = u32;
/// A property's number. Zero means no property.
pub type PropertyId = u16;

/// A whole story file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Image {
    /// Code pool offset of the function that starts the story.
    pub entry_point: u32,
    pub sizes: RecordSizes,
    pub code: Pool,
    pub constants: Pool,
    /// Code refers to intrinsic classes by their index here.
    pub metaclasses: Vec<Metaclass>,
    /// Names with versions, such as `t3vm/010006`. Code refers to them by index.
    pub function_sets: Vec<String>,
    pub exports: Vec<Export>,
    /// Properties to evaluate, in order, before the entry point runs.
    pub static_initializers: Vec<StaticInitializer>,
    /// Code from this offset up serves only the static initializers.
    pub static_code_offset: u32,
    /// In ascending order of id when read; any order will do for writing.
    pub objects: Vec<Object>,
    pub resources: Vec<Resource>,
    pub resource_links: Vec<ResourceLink>,
    /// The global symbol table, which only debug builds have.
    pub symbols: Vec<Symbol>,
    pub macros: Vec<Macro>,
    pub source_files: Vec<SourceFile>,
    /// Code pool offsets of all functions, ascending. Only debug builds have them.
    pub method_headers: Vec<u32>,
    /// Optional blocks that the T3 specification does not define.
    pub extra_blocks: Vec<ExtraBlock>,
}

impl Image {
    /// Finds an intrinsic class by its name without the version, such as `list`.
    pub fn metaclass_index(&self, name: &str) -> Option<usize> {
        self.metaclasses
            .iter()
            .position(|class| class.base_name() == name)
    }

    pub fn export(&self, name: &str) -> Option<DataHolder> {
        let export = self.exports.iter().find(|export| export.name == name)?;
        Some(export.value)
    }

    pub fn extra_block(&self, id: &[u8; 4]) -> Option<&[u8]> {
        let block = self.extra_blocks.iter().find(|block| block.id == *id)?;
        Some(&block.data)
    }
}

/// Sizes of the records in the code pool. The default is what this crate's writers produce.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecordSizes {
    pub method_header: u16,
    pub exception_entry: u16,
    pub line_record: u16,
    pub debug_table_header: u16,
    pub local_symbol_header: u16,
    pub debug_version: u16,
    pub frame_header: u16,
}

impl Default for RecordSizes {
    fn default() -> Self {
        Self {
            method_header: 10,
            exception_entry: 10,
            line_record: 10,
            debug_table_header: 0,
            local_symbol_header: 6,
            debug_version: 2,
            frame_header: 8,
        }
    }
}

/// An intrinsic class that the story needs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Metaclass {
    /// The name with its version, such as `list/030008`.
    pub name: String,
    /// The property that calls each of the class's methods, by position.
    pub properties: Vec<PropertyId>,
}

impl Metaclass {
    pub fn base_name(&self) -> &str {
        split_version(&self.name).0
    }
}

/// Splits `list/030008` into `list` and 30008. A missing version counts as zero.
pub fn split_version(name: &str) -> (&str, u32) {
    match name.split_once('/') {
        Some((base, version)) => (base, version.parse().unwrap_or(0)),
        None => (name, 0),
    }
}

/// A value that the VM looks up by name, such as `RuntimeError`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    pub name: String,
    pub value: DataHolder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StaticInitializer {
    pub object: ObjectId,
    pub property: PropertyId,
}

/// A block that is not marked mandatory, so that other interpreters skip it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExtraBlock {
    pub id: [u8; 4],
    pub data: Vec<u8>,
}
