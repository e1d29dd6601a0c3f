//! An open file's bytes, wherever they are kept, as a standard stream.

use std::cell::OnceCell;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::rc::Rc;

use super::{File, FileException};
use crate::error::{Result, Stop};
use crate::host::{Access, FileError, Place};
use crate::machine::Vm;
use crate::value::Value;

#[derive(Clone, Default, PartialEq)]
pub enum Source {
    #[default]
    Closed,
    LeftByPreinit,
    Host(Rc<Place>),
    Resource(Rc<Resource>),
}

pub struct Resource {
    pub name: String,
    /// Loaded on demand, since it is not stored.
    pub contents: OnceCell<Vec<u8>>,
}

impl PartialEq for Resource {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Position {
    pub offset: u64,
    /// The size of a writable file as the story last saw it. A write at that offset appends, so
    /// that after going back it does not overwrite what later turns wrote.
    pub end: Option<u64>,
}

impl Position {
    fn is_at_end(self) -> bool {
        self.end == Some(self.offset)
    }
}

/// Stores its position in the `File` when dropped.
pub struct Stream<'a> {
    pub vm: &'a mut Vm,
    object: Value,
    source: Source,
    is_writable: bool,
    pub position: Position,
}

impl<'a> Stream<'a> {
    pub fn new(vm: &'a mut Vm, object: Value) -> Result<Self> {
        let file = File::open(vm, object)?;
        Ok(Self {
            vm,
            object,
            source: file.source.clone(),
            is_writable: file.access != Access::Read,
            position: file.position,
        })
    }

    /// Stops short only at the end of the file.
    pub fn read_up_to(&mut self, size: usize) -> io::Result<Vec<u8>> {
        let offset = self.position.offset;
        let bytes = match &self.source {
            Source::Host(place) => self.vm.files()?.read(place, offset, size)?,
            Source::Resource(resource) => {
                let contents = resource.load_contents(self.vm)?;
                let rest = &contents[offset.min(contents.len() as u64) as usize..];
                rest[..size.min(rest.len())].to_vec()
            }
            Source::Closed | Source::LeftByPreinit => return Err(ErrorKind::Other.into()),
        };
        self.advance_to(offset.saturating_add(bytes.len() as u64), !bytes.is_empty());
        Ok(bytes)
    }

    /// The offset at which the next write would land.
    pub fn get_write_offset(&mut self) -> io::Result<u64> {
        match self.position.is_at_end() {
            true => self.seek(SeekFrom::End(0)),
            false => self.stream_position(),
        }
    }

    /// `has_data` says that the file is known to extend to `offset`.
    fn advance_to(&mut self, offset: u64, has_data: bool) {
        self.position.offset = offset;
        if has_data && self.is_writable {
            self.position.end = self.position.end.max(Some(offset));
        }
    }
}

impl Resource {
    fn load_contents(&self, vm: &mut Vm) -> io::Result<&[u8]> {
        if let Some(contents) = self.contents.get() {
            return Ok(contents);
        }
        let contents = vm.resource(&self.name).ok_or(ErrorKind::NotFound)?;
        Ok(self.contents.get_or_init(|| contents))
    }
}

impl Drop for Stream<'_> {
    fn drop(&mut self) {
        let stored = self.vm.heap.try_get::<File>(self.object);
        if stored.is_some_and(|file| file.position != self.position)
            && let Ok(file) = self.vm.heap.get_mut::<File>(self.object)
        {
            file.position = self.position;
        }
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read_up_to(buffer.len())?.as_slice().read(buffer)
    }
}

impl Write for Stream<'_> {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        let Source::Host(place) = &self.source else {
            return Err(ErrorKind::Other.into());
        };
        let offset = self.position.offset;
        let start = if self.position.is_at_end() {
            let start = self.vm.append_to_file(place, offset, buffer)?;
            self.position.end = Some(start);
            start
        } else {
            self.vm.files()?.write(place, Some(offset), buffer)?
        };
        let end = start.saturating_add(buffer.len() as u64);
        self.advance_to(end, !buffer.is_empty());
        Ok(buffer.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Stream<'_> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let target = match target {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(distance) => {
                let offset = self.position.offset.checked_add_signed(distance);
                Some(offset.ok_or(ErrorKind::InvalidInput)?)
            }
            SeekFrom::End(0) => None,
            SeekFrom::End(_) => return Err(ErrorKind::Unsupported.into()),
        };
        let offset = match (&self.source, target) {
            (Source::Host(place), _) => self.vm.resolve_seek(place, target)?,
            (_, Some(offset)) => offset,
            (Source::Resource(resource), None) => resource.load_contents(self.vm)?.len() as u64,
            (Source::Closed | Source::LeftByPreinit, None) => return Err(ErrorKind::Other.into()),
        };
        self.position.offset = offset;
        if target.is_none() && self.is_writable {
            self.position.end = Some(offset);
        }
        Ok(offset)
    }
}

impl From<FileError> for io::Error {
    fn from(error: FileError) -> io::Error {
        match error {
            FileError::Forbidden => ErrorKind::PermissionDenied.into(),
            FileError::NotFound | FileError::Failed => ErrorKind::Other.into(),
        }
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Stop {
        match error.kind() {
            ErrorKind::PermissionDenied => FileException::Safety.into(),
            _ => FileException::InputOutput.into(),
        }
    }
}
