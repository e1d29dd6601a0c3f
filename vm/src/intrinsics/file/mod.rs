//! The `File` class: opening, closing and settings.

mod contents;
pub mod name;
mod path;
mod stream;
pub mod temporary;

use std::rc::Rc;

use clew_image::ObjectData;
use md5::Md5;
use sha2::Sha256;

use super::character_set::CharacterSet;
use crate::error::{Error, Result, Stop};
use crate::host::{Access, FileError, FileKind, Place, SpecialFile};
use crate::machine::{Call, Vm};
use crate::native::{ANY, Args, FromValue, Native, native};
use crate::object::{Kind, Stored};
use crate::program::{Dumper, Loader};
use crate::text::Text;
use crate::value::Value;
use name::FileName;
pub use stream::{Position, Resource, Source};
use temporary::TemporaryFile;

pub const METHODS: &[Native] = &[
    native("openTextFile", 2, 3, |vm, _, args| {
        open_file(vm, args, Mode::Text)
    }),
    native("openDataFile", 2, 2, |vm, _, args| {
        open_file(vm, args, Mode::Data)
    }),
    native("openRawFile", 2, 2, |vm, _, args| {
        open_file(vm, args, Mode::Raw)
    }),
    native("getCharacterSet", 0, 0, |vm, this, _| {
        Ok(vm.heap.get::<File>(this)?.charset)
    }),
    native("setCharacterSet", 1, 1, set_character_set),
    native("closeFile", 0, 0, close_file),
    native("readFile", 0, 0, contents::read_file),
    native("writeFile", 1, 1, contents::write_file),
    native("readBytes", 1, 3, contents::read_bytes),
    native("writeBytes", 1, 3, contents::write_bytes),
    native("getPos", 0, 0, contents::get_position),
    native("setPos", 1, 1, contents::set_position),
    native("setPosEnd", 0, 0, contents::set_position_to_end),
    native("openTextResource", 1, 2, |vm, _, args| {
        open_resource(vm, args, Mode::Text)
    }),
    native("openRawResource", 1, 1, |vm, _, args| {
        open_resource(vm, args, Mode::Raw)
    }),
    native("getFileSize", 0, 0, contents::get_size),
    native("getFileMode", 0, 0, |vm, this, _| {
        Ok(Value::int(File::open(vm, this)?.mode as i32))
    }),
    native("getRootName", 1, 1, |vm, _, args| {
        let name: FileName = args.first(vm)?;
        Ok(vm.heap.new_text(path::split(name.path()).1))
    }),
    native("deleteFile", 1, 1, |vm, _, args| {
        name::delete_file(vm, args.get(vm, 0), args)
    }),
    native("setFileMode", 1, 2, set_file_mode),
    native("packBytes", 1, ANY, contents::pack_bytes),
    native("unpackBytes", 1, 1, contents::unpack_bytes),
    native("sha256", 0, 1, contents::digest::<Sha256>),
    native("digestMD5", 0, 1, contents::digest::<Md5>),
];

#[derive(Clone, PartialEq)]
pub struct File {
    pub(crate) source: Source,
    pub(crate) position: Position,
    pub(crate) mode: Mode,
    pub(crate) access: Access,
    /// A CharacterSet, in text mode.
    pub(crate) charset: Value,
    /// What the file was opened by, which may want to know when it closes.
    pub(crate) name: Value,
}

/// Numbered as the `FileMode…` constants are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Text = 1,
    Data = 2,
    Raw = 3,
}

impl Mode {
    fn from_id(id: i32) -> Option<Self> {
        [Self::Text, Self::Data, Self::Raw]
            .into_iter()
            .find(|&mode| mode as i32 == id)
    }
}

impl Kind for File {
    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.charset);
        visit(self.name);
    }

    fn from_record(record: &ObjectData, loader: &mut Loader) -> Option<Result<Self>> {
        let &ObjectData::File {
            character_set,
            mode,
            access,
            ..
        } = record
        else {
            return None;
        };
        Some(Ok(Self {
            source: Source::LeftByPreinit,
            position: Position::default(),
            mode: Mode::from_id(mode.into()).unwrap_or(Mode::Raw),
            access: Access::from_id(access.into()).unwrap_or(Access::Read),
            charset: loader.object(character_set),
            name: Value::NIL,
        }))
    }

    fn to_record(&self, dumper: &mut Dumper) -> Result<Option<ObjectData>> {
        let (mode, access) = (self.mode as u8, self.access as u8);
        Ok(Some(ObjectData::File {
            character_set: dumper.object(self.charset),
            mode,
            access,
            flags: 0,
        }))
    }
}

impl File {
    /// The state of a File that is still open.
    fn open(vm: &Vm, this: Value) -> Result<Rc<Self>> {
        let file = vm.heap.get::<Self>(this)?;
        match file.source {
            Source::Closed => Err(FileException::Closed.into()),
            Source::LeftByPreinit => Err(FileException::Sync.into()),
            _ => Ok(file.clone()),
        }
    }
}

/// The exception classes that the library defines for files.
#[derive(Clone, Copy)]
pub enum FileException {
    NotFound,
    Creation,
    Open,
    InputOutput,
    Sync,
    Closed,
    Mode,
    Safety,
}

impl From<FileException> for Stop {
    fn from(exception: FileException) -> Stop {
        let (class, message) = match exception {
            FileException::NotFound => ("File.FileNotFoundException", "file not found"),
            FileException::Creation => ("File.FileCreationException", "error creating file"),
            FileException::Open => ("File.FileOpenException", "error opening file"),
            FileException::InputOutput => ("File.FileIOException", "file I/O error"),
            FileException::Sync => ("File.FileSyncException", "file out of sync"),
            FileException::Closed => ("File.FileClosedException", "file is closed"),
            FileException::Mode => ("File.FileModeException", "wrong file mode"),
            FileException::Safety => ("File.FileSafetyException", "prohibited file access"),
        };
        Stop::raise(class, Vec::new(), message)
    }
}

impl FileError {
    /// A safety exception if the sandbox refused, and `otherwise` for any other failure.
    pub(crate) fn or(self, otherwise: impl Into<Stop>) -> Stop {
        if self == Self::Forbidden {
            FileException::Safety.into()
        } else {
            otherwise.into()
        }
    }
}

/// A string, a FileName, a TemporaryFile, a special file's number, or an object whose
/// `getFilename` gives one of those. The last runs story code.
impl FromValue for Place {
    fn from_value(vm: &mut Vm, mut value: Value) -> Result<Self> {
        if let Some(call) = file_spec_call(vm, value, "FileSpec.getFilename") {
            value = vm.ask_story(call)?;
        }
        match (vm.heap.try_get::<TemporaryFile>(value), value.as_int()) {
            (Some(temporary), _) => Ok(temporary.place()),
            (_, Some(id)) => Ok(Place::Special(
                SpecialFile::from_id(id).ok_or(Error::BadArgumentValue)?,
            )),
            _ => Ok(FileName::from_value(vm, value)
                .or(Err(Error::BadArgumentValue))?
                .place()),
        }
    }
}

/// The call of an exported method, if `name` is a story's own object that defines it.
pub fn file_spec_call(vm: &mut Vm, name: Value, export: &str) -> Option<Call> {
    let prop = vm.program.exports.prop(export)?;
    let defined = vm.heap.state_of(name).as_plain().is_some() && vm.heap.defines(name, prop);
    defined.then(|| Call::method(name, prop, &[]))
}

fn add_transient(vm: &mut Vm, contents: impl Stored) -> Value {
    let id = vm.heap.create(contents.into_state());
    vm.heap.make_transient(id);
    id.into()
}

/// The CharacterSet object for an argument, if the mode has a use for one.
fn charset_object(vm: &mut Vm, mode: Mode, value: Value) -> Result<Value> {
    match Option::<CharacterSet>::from_value(vm, value)? {
        _ if mode != Mode::Text => Ok(Value::NIL),
        _ if vm.heap.try_get::<CharacterSet>(value).is_some() => Ok(value),
        set => Ok(vm.heap.add(set.unwrap_or(CharacterSet {
            name: "utf-8".into(),
        }))),
    }
}

fn open_file(vm: &mut Vm, args: Args, mode: Mode) -> Result<Value> {
    let (place, access, charset): (Place, i32, Value) = args.parse(vm)?;
    let access = Access::from_id(access).ok_or(Error::BadArgumentValue)?;
    if access != Access::Read {
        vm.forbid_in_trial("writing a file")?;
    }
    let charset = charset_object(vm, mode, charset)?;
    let end = vm
        .files()
        .and_then(|files| {
            files.open(&place, access)?;
            match access {
                Access::Read => Ok(None),
                Access::ReadWriteKeep => files.get_size(&place).map(Some),
                Access::Write | Access::ReadWriteTruncate => Ok(Some(0)),
            }
        })
        .map_err(|error| {
            error.or(match access {
                Access::Read => FileException::NotFound,
                Access::Write => FileException::Creation,
                Access::ReadWriteKeep | Access::ReadWriteTruncate => FileException::Open,
            })
        })?;
    let name = args.get(vm, 0);
    Ok(add_transient(
        vm,
        File {
            source: Source::Host(Rc::new(place)),
            position: Position { offset: 0, end },
            mode,
            access,
            charset,
            name,
        },
    ))
}

impl Vm {
    /// A resource in the image, or else the file in the story's folder that would stand for it.
    fn locate_resource(&self, name: &str) -> Result<&[u8], Place> {
        let image = &self.program.image;
        let is_wanted = |other: &str| other.eq_ignore_ascii_case(name);
        if let Some(resource) = image.resources.iter().rfind(|each| is_wanted(&each.name)) {
            return Ok(&resource.data);
        }
        let link = image
            .resource_links
            .iter()
            .find(|each| is_wanted(&each.name));
        Err(Place::Path(link.map_or(name, |link| &link.path).into()))
    }

    fn resource(&mut self, name: &str) -> Option<Vec<u8>> {
        match self.locate_resource(name) {
            Ok(bytes) => Some(bytes.into()),
            Err(place) => self.files().and_then(|files| files.read_whole(&place)).ok(),
        }
    }

    /// Reads nothing, since whatever is read goes into every later save.
    pub(super) fn has_resource(&mut self, name: &str) -> bool {
        let Err(place) = self.locate_resource(name) else {
            return true;
        };
        let info = self.files().and_then(|files| files.info(&place, true));
        info.is_ok_and(|info| info.kind == FileKind::File)
    }
}

fn open_resource(vm: &mut Vm, args: Args, mode: Mode) -> Result<Value> {
    let (name, charset): (Text, Value) = args.parse(vm)?;
    let charset = charset_object(vm, mode, charset)?;
    let bytes = vm.resource(&name).ok_or(FileException::NotFound)?;
    let source = Source::Resource(Rc::new(Resource {
        name: name.to_string(),
        contents: bytes.into(),
    }));
    Ok(add_transient(
        vm,
        File {
            source,
            position: Position::default(),
            mode,
            access: Access::Read,
            charset,
            name: Value::NIL,
        },
    ))
}

fn set_character_set(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let charset = charset_object(vm, Mode::Text, args.get(vm, 0))?;
    vm.heap.get_mut::<File>(this)?.charset = charset;
    Ok(Value::NIL)
}

fn set_file_mode(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    File::open(vm, this)?;
    let (mode, charset) = args.parse(vm)?;
    let mode = Mode::from_id(mode).ok_or(Error::BadArgumentValue)?;
    let charset = charset_object(vm, mode, charset)?;
    let file = vm.heap.get_mut::<File>(this)?;
    (file.mode, file.charset) = (mode, charset);
    Ok(Value::NIL)
}

fn close_file(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let file = File::open(vm, this)?;
    if let (Source::Host(place), Ok(files)) = (&file.source, vm.files()) {
        files.close(place);
    }
    // Nothing is buffered, so the story can be told before the object is marked.
    if let Some(call) = file_spec_call(vm, file.name, "FileSpec.closeFile") {
        vm.ask_story(call)?;
    }
    vm.heap.get_mut::<File>(this)?.source = Source::Closed;
    Ok(Value::NIL)
}
