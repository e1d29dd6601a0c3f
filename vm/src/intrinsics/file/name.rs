//! The `FileName` class.

use clew_image::ObjectData;

use super::{FileException, path};
use crate::calendar::Date;
use crate::error::{Error, Result, Stop};
use crate::heap::Heap;
use crate::host::{FileError, FileInfo, FileKind, FileResult, Files, Place, SpecialFile};
use crate::intrinsics::tads_object::Construct;
use crate::machine::{Call, Resume, Step, Vm};
use crate::native::{Args, FromValue, Native, native};
use crate::object::Kind;
use crate::program::{Dumper, Loader};
use crate::value::Value;

pub const METHODS: &[Native] = &[
    native("new", 0, 2, construct),
    native("operator +", 1, 1, |vm, this, args| {
        add_to_path(vm, this, args).or(Err(Error::BadAdd.into()))
    }),
    native("getName", 0, 0, |vm, this, _| {
        spell(vm, this, |path| Some(path.into()))
    }),
    native("getBaseName", 0, 0, |vm, this, _| {
        spell(vm, this, |path| non_empty(path::split(path).1))
    }),
    native("getPath", 0, 0, get_path),
    native("fromUniversal", 1, 1, construct),
    native("toUniversal", 0, 0, |vm, this, _| {
        spell(vm, this, |path| Some(path::to_universal(path)))
    }),
    native("addToPath", 1, 1, add_to_path),
    native("isAbsolute", 0, 0, |vm, this, _| {
        Ok(path::is_absolute(vm.heap.get::<FileName>(this)?.path()).into())
    }),
    native("getAbsolutePath", 0, 0, get_absolute_path),
    native("getRootDirs", 0, 0, |vm, _, _| {
        let root = vm.heap.add(FileName::Path("/".into()));
        Ok(vm.heap.new_list(&[root][..]))
    }),
    native("getFileType", 0, 1, |vm, this, args| {
        Ok(inspect(vm, this, args)?.map(|(_, flags)| flags).into())
    }),
    native("getFileInfo", 0, 1, get_file_info),
    native("deleteFile", 0, 0, delete_file),
    native("renameFile", 1, 1, |vm, this, args| {
        let target: Place = args.first(vm)?;
        change(vm, this, Error::RenameFile, |files, place| {
            files.rename(place, &target)
        })
    }),
    native("listDir", 0, 0, list_directory),
    native("forEachFile", 1, 2, for_each_file),
    native("createDirectory", 0, 1, |vm, this, args| {
        let with_parents = args.first(vm)?;
        change(vm, this, Error::CreateFile, |files, place| {
            files.create_folder(place, with_parents)
        })
    }),
    native("removeDirectory", 0, 1, |vm, this, args| {
        let with_contents = args.first(vm)?;
        change(vm, this, Error::DeleteFile, |files, place| {
            files.remove_folder(place, with_contents)
        })
    }),
];

#[derive(Clone, PartialEq)]
pub enum FileName {
    Path(String),
    Special(SpecialFile),
}

impl FileName {
    pub fn path(&self) -> &str {
        match self {
            Self::Path(path) => path,
            Self::Special(file) => file.name(),
        }
    }

    pub fn place(&self) -> Place {
        match self {
            Self::Path(path) => Place::Path(path.clone()),
            Self::Special(file) => Place::Special(*file),
        }
    }
}

impl Kind for FileName {
    fn to_text(&self, _: &Heap) -> Option<String> {
        Some(self.path().into())
    }

    fn equals(&self, heap: &Heap, other: Value) -> bool {
        let other = heap
            .try_get::<Self>(other)
            .map(|name| name.path())
            .or(heap.as_text(other).map(|text| &**text));
        other.is_some_and(|other| path::simplify(other) == path::simplify(self.path()))
    }

    fn hash_code(&self, _: &Heap) -> Option<u32> {
        Some(Heap::hash_text(&path::simplify(self.path())))
    }

    fn from_record(record: &ObjectData, _: &mut Loader) -> Option<Result<Self>> {
        let ObjectData::FileName { special_id, path } = record else {
            return None;
        };
        Some(Ok(SpecialFile::from_id(*special_id)
            .map_or_else(|| Self::Path(path.clone()), Self::Special)))
    }

    fn to_record(&self, _: &mut Dumper) -> Result<Option<ObjectData>> {
        Ok(Some(match self {
            Self::Path(path) => ObjectData::FileName {
                special_id: 0,
                path: path::to_universal(path),
            },
            Self::Special(file) => ObjectData::FileName {
                special_id: *file as i32,
                path: String::new(),
            },
        }))
    }
}

/// A FileName or a string.
impl FromValue for FileName {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        match vm.heap.try_get::<Self>(value) {
            Some(name) => Ok(Self::clone(name)),
            None => Ok(Self::Path(
                vm.string_like(value)
                    .ok_or(Error::BadArgumentType)?
                    .to_string(),
            )),
        }
    }
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let first = args.get(vm, 0);
    let name = match (args.len(), first.as_int()) {
        (0, _) => FileName::Path(".".into()),
        (1, Some(id)) => {
            FileName::Special(SpecialFile::from_id(id).ok_or(Error::BadArgumentValue)?)
        }
        (1, None) => args.first(vm)?,
        _ => return add_to_path(vm, first, args.skip(1)),
    };
    Ok(vm.heap.add(name))
}

fn non_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.into())
}

fn spell(vm: &mut Vm, this: Value, part: fn(&str) -> Option<String>) -> Result<Value> {
    Ok(part(vm.heap.get::<FileName>(this)?.path())
        .map(|text| vm.heap.new_text(&text))
        .into())
}

fn get_path(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let folder =
        non_empty(path::split(&path::to_universal(vm.heap.get::<FileName>(this)?.path())).0);
    Ok(folder
        .map(|folder| vm.heap.add(FileName::Path(folder)))
        .into())
}

fn add_to_path(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let joined = path::join(
        FileName::from_value(vm, this)?.path(),
        args.first::<FileName>(vm)?.path(),
    );
    Ok(vm.heap.add(FileName::Path(joined)))
}

fn get_absolute_path(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let place = Place::from_value(vm, this)?;
    let absolute = vm
        .files()
        .and_then(|files| files.absolute_path(&place))
        .ok();
    Ok(absolute
        .map(|absolute| vm.heap.add(FileName::Path(path::simplify(&absolute))))
        .into())
}

fn change(
    vm: &mut Vm,
    name: Value,
    failure: Error,
    act: impl FnOnce(&mut dyn Files, &Place) -> FileResult<()>,
) -> Result<Value> {
    vm.forbid_in_trial("changing a file")?;
    let place = Place::from_value(vm, name)?;
    vm.files()
        .and_then(|files| act(files, &place))
        .map_err(|error| error.or(failure))?;
    Ok(Value::NIL)
}

pub(super) fn delete_file(vm: &mut Vm, name: Value, _: Args) -> Result<Value> {
    change(vm, name, Error::DeleteFile, |files, place| {
        files.delete(place)
    })
}

/// What the host knows of the file, with its `FileType…` flags; `None` if there is no such file.
fn inspect(vm: &mut Vm, this: Value, args: Args) -> Result<Option<(FileInfo, i32)>> {
    let (name, as_link) = (FileName::from_value(vm, this)?, args.first::<bool>(vm)?);
    let info = match vm
        .files()
        .and_then(|files| files.info(&name.place(), !as_link))
    {
        Ok(info) => info,
        Err(FileError::Forbidden) => return Err(FileException::Safety.into()),
        Err(_) => return Ok(None),
    };
    let kind = match info.kind {
        FileKind::File => 0x1,
        FileKind::Folder => 0x2,
        FileKind::Link => 0x40,
        FileKind::Other => 0,
    };
    let special_link = match path::split(name.path()).1 {
        "." => 0x80,
        ".." => 0x100,
        _ => 0,
    };
    Ok(Some((info, kind | special_link)))
}

fn get_file_info(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    const HIDDEN: i32 = 0x1;
    const READABLE: i32 = 0x4;
    const WRITABLE: i32 = 0x8;
    let Some((info, flags)) = inspect(vm, this, args)? else {
        return Ok(Value::NIL);
    };
    let base_name = path::split(vm.heap.get::<FileName>(this)?.path()).1;
    let hidden = base_name.starts_with('.') && !matches!(base_name, "." | "..");
    let attributes =
        READABLE | if hidden { HIDDEN } else { 0 } | if info.writable { WRITABLE } else { 0 };
    let mut fields = vec![flags.into(), vm.heap.new_number(info.size as i64)];
    for time in [info.created, info.modified, info.accessed] {
        fields.push(
            time.and_then(Date::from_unix_milliseconds)
                .map(|date| vm.heap.add(date))
                .into(),
        );
    }
    fields.extend([
        info.link_target
            .map(|target| vm.heap.new_text(&target))
            .into(),
        Value::int(attributes),
    ]);
    let class = vm.program.exports.value("File.FileInfo");
    let class = class
        .ok_or_else(|| Error::Intrinsic.saying("getFileInfo needs file.t in the story's build"))?;
    let object = vm.bare_instance(class, false)?;
    Err(Stop::begin(Construct {
        object,
        pending: vec![(class, fields)],
    }))
}

/// The paths of a folder's entries, starting with `.` and `..`.
fn entries(vm: &mut Vm, folder: &str) -> Result<Vec<String>> {
    let names = vm
        .files()
        .and_then(|files| files.list(&Place::Path(folder.into())));
    let names = names.map_err(|error| error.or(FileException::Open))?;
    let names = [".", ".."]
        .into_iter()
        .chain(names.iter().map(String::as_str));
    Ok(names.map(|name| path::append(folder, name)).collect())
}

fn list_directory(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let folder = FileName::from_value(vm, this)?;
    let names: Vec<_> = entries(vm, folder.path())?
        .into_iter()
        .map(|path| vm.heap.add(FileName::Path(path)))
        .collect();
    Ok(vm.heap.new_list(names))
}

fn for_each_file(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (folder, (callback, recursive)) = (FileName::from_value(vm, this)?, args.parse(vm)?);
    let mut walk = FileWalk {
        callback,
        recursive,
        pending: entries(vm, folder.path())?,
        visited: None,
    };
    walk.pending.reverse();
    Err(Stop::begin(walk))
}

#[derive(Clone)]
pub struct FileWalk {
    pub(crate) callback: Value,
    pub(crate) recursive: bool,
    /// The next is last.
    pub(crate) pending: Vec<String>,
    pub(crate) visited: Option<String>,
}

impl Resume for FileWalk {
    fn resume(&mut self, vm: &mut Vm, _: Value) -> Result<Step> {
        if let Some(visited) = self.visited.take().filter(|_| self.recursive)
            && !matches!(path::split(&visited).1, "." | "..")
            && let Ok(info) = vm
                .files()
                .and_then(|files| files.info(&Place::Path(visited.clone()), false))
            && info.kind == FileKind::Folder
        {
            self.pending
                .extend(entries(vm, &visited)?.into_iter().rev());
        }
        self.visited = self.pending.pop();
        Ok(match &self.visited {
            Some(path) => Step::Call(Call::function(
                self.callback,
                &[vm.heap.add(FileName::Path(path.clone()))],
            )),
            None => Step::Done(Value::NIL),
        })
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.callback);
    }
}
