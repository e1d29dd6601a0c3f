//! A function's source lines and the names of its variables.

use std::borrow::Cow;

use crate::bytes::{Reader, Writer};
use crate::error::Result;
use crate::{Pool, RecordSizes};

const PARAMETER: u16 = 1;
const IN_CONTEXT: u16 = 2;
const NAME_IN_POOL: u16 = 4;

/// Code offsets count from the method header. Frames are numbered from 1, and 0 means none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DebugTable {
    /// In ascending order of offset.
    pub lines: Vec<LineRecord>,
    pub frames: Vec<DebugFrame>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineRecord {
    pub offset: u16,
    /// Index into `Image::source_files`.
    pub file: u16,
    pub line: u32,
    pub frame: u16,
}

/// A scope and its variables.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DebugFrame {
    pub parent: u16,
    /// The code that the scope covers. Both are zero in images from before TADS 3.1.
    pub start: u16,
    pub end: u16,
    pub symbols: Vec<LocalSymbol>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalSymbol {
    pub name: LocalName,
    pub storage: LocalStorage,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LocalName {
    Inline(String),
    /// By constant pool offset.
    Pooled(u32),
}

impl LocalName {
    pub fn text<'a>(&'a self, constants: &'a Pool) -> Result<Cow<'a, str>> {
        match self {
            Self::Inline(name) => Ok(name.into()),
            Self::Pooled(offset) => constants.string(*offset),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalStorage {
    Local(u16),
    Parameter(u16),
    /// A variable that a closure captures: element `index` of the vector in local `local`.
    Context {
        local: u16,
        index: u16,
        is_parameter: bool,
    },
}

impl DebugTable {
    /// The statement that the instruction at `offset` belongs to.
    pub fn line_at(&self, offset: u16) -> Option<&LineRecord> {
        self.lines[..self.lines.partition_point(|line| line.offset <= offset)].last()
    }

    pub(crate) fn read(code: &[u8], table: usize, sizes: &RecordSizes) -> Result<Self> {
        let mut reader = Reader::at(code, table + usize::from(sizes.debug_table_header))?;
        let lines = reader.list16(|reader| {
            let mut line = reader.record(sizes.line_record)?;
            Ok(LineRecord {
                offset: line.u16()?,
                file: line.u16()?,
                line: line.u32()?,
                frame: line.u16()?,
            })
        })?;
        let _end_of_frames = reader.u16()?;
        let frames = reader.list16(|reader| {
            let from_here = reader.rest();
            read_frame(&mut Reader::at(from_here, reader.u16()?.into())?, sizes)
        })?;
        Ok(Self { lines, frames })
    }

    /// The table in the layout of `RecordSizes::default()`.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        const WHAT: &str = "the size of a function's debug records";
        let mut out = Writer::default();
        out.list(2, &self.lines, WHAT, |out, line| {
            out.u16(line.offset)
                .u16(line.file)
                .u32(line.line)
                .u16(line.frame)
        });
        out.sized(2, WHAT, |out| {
            let index = out.size(2, self.frames.len(), WHAT).position();
            out.each(&self.frames, |out, _| out.u16(0));
            for (entry, frame) in (index..).step_by(2).zip(&self.frames) {
                out.patch_size(entry, 2, out.position() - entry, WHAT);
                out.u16(frame.parent)
                    .size(2, frame.symbols.len(), WHAT)
                    .u16(frame.start)
                    .u16(frame.end);
                out.each(&frame.symbols, write_symbol);
            }
            out
        });
        out.u32(0);
        out.finish()
    }
}

fn read_frame(reader: &mut Reader, sizes: &RecordSizes) -> Result<DebugFrame> {
    let mut header = reader.record(sizes.frame_header)?;
    let (parent, count) = (header.u16()?, header.u16()?);
    Ok(DebugFrame {
        parent,
        start: header.u16().unwrap_or(0),
        end: header.u16().unwrap_or(0),
        symbols: reader.repeat(count.into(), |reader| read_symbol(reader, sizes))?,
    })
}

fn read_symbol(reader: &mut Reader, sizes: &RecordSizes) -> Result<LocalSymbol> {
    let mut header = reader.record(sizes.local_symbol_header)?;
    let (number, flags) = (header.u16()?, header.u16()?);
    let is_parameter = flags & PARAMETER != 0;
    let storage = if flags & IN_CONTEXT != 0 {
        LocalStorage::Context {
            local: number,
            index: header.u16()?,
            is_parameter,
        }
    } else if is_parameter {
        LocalStorage::Parameter(number)
    } else {
        LocalStorage::Local(number)
    };
    let name = match flags & NAME_IN_POOL {
        0 => LocalName::Inline(reader.text16()?),
        _ => LocalName::Pooled(reader.u32()?),
    };
    Ok(LocalSymbol { name, storage })
}

fn write_symbol<'w>(out: &'w mut Writer, symbol: &LocalSymbol) -> &'w mut Writer {
    let (number, flags, index) = match symbol.storage {
        LocalStorage::Local(number) => (number, 0, 0),
        LocalStorage::Parameter(number) => (number, PARAMETER, 0),
        LocalStorage::Context {
            local,
            index,
            is_parameter,
        } => (
            local,
            IN_CONTEXT | if is_parameter { PARAMETER } else { 0 },
            index,
        ),
    };
    out.u16(number);
    match &symbol.name {
        LocalName::Inline(name) => {
            out.u16(flags)
                .u16(index)
                .counted(2, name, "the length of a variable's name")
        }
        LocalName::Pooled(offset) => out.u16(flags | NAME_IN_POOL).u16(index).u32(*offset),
    }
}
