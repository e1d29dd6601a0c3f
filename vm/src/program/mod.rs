//! A loaded image: what its numbers and offsets mean in this machine.

mod dump;
mod load;
mod snapshots;

use std::cell::OnceCell;
use std::rc::Rc;

use clew_image::{DataHolder, Image, LineTable, Names};
use rustc_hash::FxHashMap;

pub use dump::Dumper;
pub use load::{LoadError, Loader};

use crate::code::{Code, Operator, Source};
use crate::intrinsics::ClassId;
use crate::machine::Location;
use crate::value::{FunctionId, NativeId, ObjectId, PropId, Value};

pub struct Program {
    /// Without its objects, which have moved to the heap.
    pub image: Rc<Image>,
    pub code: Code,
    pub entry_point: FunctionId,
    pub exports: Exports,
    pub metaclasses: Vec<ClassId>,
    /// By function set and position.
    builtins: Vec<Vec<NativeId>>,
    objects: FxHashMap<u32, Value>,
    constants: FxHashMap<DataHolder, Value>,
    is_loading: bool,
    pub last_prop: u16,
    names: OnceCell<Option<Names>>,
    lines: OnceCell<Option<LineTable>>,
}

/// What the story tells the machine by name. Those on hot paths are looked up once.
#[derive(Default)]
pub struct Exports {
    by_name: FxHashMap<String, Value>,
    pub constructor: PropId,
    pub prop_not_defined: Option<PropId>,
    pub length: Option<PropId>,
    pub no_rollback: Option<ObjectId>,
    pub persistent: Option<ObjectId>,
    pub operators: [Option<PropId>; Operator::ALL.len()],
}

impl Exports {
    pub fn value(&self, name: &str) -> Option<Value> {
        self.by_name
            .get(name)
            .copied()
            .filter(|value| !value.is_nil())
    }

    pub fn prop(&self, name: &str) -> Option<PropId> {
        self.value(name)?.as_prop()
    }
}

impl Program {
    /// `nil` for an id that the image does not define.
    pub fn object(&self, image_id: u32) -> Value {
        self.objects.get(&image_id).copied().unwrap_or_default()
    }

    /// The function set that has this function, and its place there.
    pub fn builtin_position(&self, native: NativeId) -> Option<(u16, u16)> {
        (0..).zip(&self.builtins).find_map(|(set, natives)| {
            Some((
                set,
                natives.iter().position(|&other| other == native)? as u16,
            ))
        })
    }

    pub fn offset_of(&self, function: FunctionId) -> Option<u32> {
        match self.code.function(function).source {
            Source::Image(offset) => Some(offset),
            Source::Own(_) => None,
        }
    }

    pub fn debug_table(&self, function: FunctionId) -> clew_image::DebugTable {
        let function = self.code.function(function);
        let bytes = function.source.bytes(&self.image.code.bytes);
        function
            .header
            .debug_records(bytes, 0, &self.image.sizes)
            .unwrap_or_default()
    }

    /// Only an image that Clew built has them.
    pub fn names(&self) -> Option<&Names> {
        self.names
            .get_or_init(|| Names::of(&self.image).ok().flatten())
            .as_ref()
    }

    /// Whether the source gives the object a name of its own.
    pub fn is_named(&self, image_id: u32) -> bool {
        self.names()
            .and_then(|names| names.object(image_id))
            .is_some_and(|name| !name.contains(['.', '+', '<', '#', ' ']))
    }

    /// `offset` counts from the function's header.
    pub fn locate(&self, function: FunctionId, offset: u32) -> Location {
        let lines = self
            .lines
            .get_or_init(|| LineTable::of(&self.image).ok().flatten());
        let start = self.offset_of(function);
        let source = start
            .zip(lines.as_ref())
            .and_then(|(start, lines)| lines.locate(start.checked_add(offset)?));
        Location {
            offset: start.and_then(|start| start.checked_add(offset)),
            function: start
                .zip(self.names())
                .and_then(|(start, names)| names.function(start)),
            source: source
                .map(|(file, line)| (file.into(), line))
                .or_else(|| self.debug_line(function, offset)),
        }
    }

    /// The file and line, which only a debug build tells the story itself.
    pub fn debug_line(&self, function: FunctionId, offset: u32) -> Option<(String, u32)> {
        // Spares a stack trace the reading of each function's table.
        if self.image.source_files.is_empty() {
            return None;
        }
        let line = *self
            .debug_table(function)
            .line_at(offset.try_into().ok()?)?;
        Some((
            self.image
                .source_files
                .get(usize::from(line.file))?
                .name
                .clone(),
            line.line,
        ))
    }
}
