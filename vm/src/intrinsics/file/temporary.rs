//! The `TemporaryFile` class. Its files outlast their objects, since history may refer to them.

use super::{FileException, add_transient};
use crate::error::Result;
use crate::host::Place;
use crate::machine::Vm;
use crate::native::{Args, Native, native};
use crate::object::Kind;
use crate::value::Value;

pub const METHODS: &[Native] = &[
    native("new", 0, 0, construct),
    native("getFilename", 0, 0, get_filename),
    native("deleteFile", 0, 0, delete_file),
];

#[derive(Clone, PartialEq)]
pub struct TemporaryFile(pub(crate) u32);

impl Kind for TemporaryFile {}

impl TemporaryFile {
    pub fn place(&self) -> Place {
        Place::Temporary(self.0)
    }
}

fn construct(vm: &mut Vm, _: Value, _: Args) -> Result<Value> {
    let number = vm
        .files()
        .and_then(|files| files.new_temporary())
        .or(Err(FileException::Creation))?;
    Ok(add_transient(vm, TemporaryFile(number)))
}

fn get_filename(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let place = vm.heap.get::<TemporaryFile>(this)?.place();
    let path = vm.files().and_then(|files| files.absolute_path(&place));
    Ok(path.ok().map(|path| vm.heap.new_text(&path)).into())
}

fn delete_file(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    vm.forbid_in_trial("changing a file")?;
    let place = vm.heap.get::<TemporaryFile>(this)?.place();
    // It is no error if there is nothing to delete.
    let _ = vm.files().and_then(|files| files.delete(&place));
    Ok(Value::NIL)
}
