//! What a debug build says about its source: symbols (GSYM), macros (MACR) and files (SRCF).

use crate::bytes::{Reader, Writer, text};
use crate::error::Result;
use crate::{ObjectId, PropertyId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Function {
        offset: u32,
        arguments: u16,
        optional_arguments: u16,
        varargs: bool,
        returns_value: bool,
    },
    /// `modified_by` is the next `modify` layer, or zero.
    Object {
        id: ObjectId,
        modified_by: ObjectId,
    },
    Property {
        id: PropertyId,
        is_dictionary: bool,
    },
    Builtin {
        set: u16,
        index: u16,
        min_arguments: u16,
        max_arguments: u16,
        varargs: bool,
        returns_value: bool,
    },
    IntrinsicClass {
        metaclass: u16,
        object: ObjectId,
    },
    Enum {
        id: u32,
        is_token: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Macro {
    pub name: String,
    pub function_like: bool,
    /// The last parameter stands for any number of arguments.
    pub varargs: bool,
    pub parameters: Vec<String>,
    pub expansion: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceFile {
    pub name: String,
    /// Index of the first entry with this name, which holds all of the file's lines.
    pub master: u16,
    /// Ascending, with each line at most once.
    pub lines: Vec<SourceLine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceLine {
    pub line: u32,
    pub code_offset: u32,
}

/// Gives nothing for a kind of symbol that the specification does not define.
pub(crate) fn read_symbol(reader: &mut Reader) -> Result<Option<Symbol>> {
    let (name_length, data_length, kind) = (reader.u16()?, reader.u16()?, reader.u16()?);
    let name = text(reader.take(name_length.into())?);
    let mut data = reader.record(data_length)?;
    // Older compilers leave out the fields that have defaults here.
    let kind = match kind {
        1 => SymbolKind::Function {
            offset: data.u32()?,
            arguments: data.u16()?,
            varargs: data.flag()?,
            returns_value: data.flag()?,
            optional_arguments: data.u16().unwrap_or(0),
        },
        2 => SymbolKind::Object {
            id: data.u32()?,
            modified_by: data.u32().unwrap_or(0),
        },
        3 => SymbolKind::Property {
            id: data.u16()?,
            is_dictionary: data.u8().unwrap_or(0) & 1 != 0,
        },
        6 => SymbolKind::Builtin {
            index: data.u16()?,
            set: data.u16()?,
            returns_value: data.flag()?,
            min_arguments: data.u16()?,
            max_arguments: data.u16()?,
            varargs: data.flag()?,
        },
        9 => SymbolKind::IntrinsicClass {
            metaclass: data.u16()?,
            object: data.u32()?,
        },
        10 => SymbolKind::Enum {
            id: data.u32()?,
            is_token: data.u8().unwrap_or(0) & 1 != 0,
        },
        _ => return Ok(None),
    };
    Ok(Some(Symbol { name, kind }))
}

pub(crate) fn write_symbol<'w>(out: &'w mut Writer, symbol: &Symbol) -> &'w mut Writer {
    let mut start = |kind: u16, data_length: u16| {
        out.size(2, symbol.name.len(), "the length of a name")
            .u16(data_length)
            .u16(kind);
        out.raw(symbol.name.as_bytes());
    };
    match symbol.kind {
        SymbolKind::Function {
            offset,
            arguments,
            optional_arguments,
            varargs,
            returns_value,
        } => {
            start(1, 10);
            out.u32(offset)
                .u16(arguments)
                .u8(varargs.into())
                .u8(returns_value.into())
                .u16(optional_arguments)
        }
        SymbolKind::Object { id, modified_by } => {
            start(2, 8);
            out.u32(id).u32(modified_by)
        }
        SymbolKind::Property { id, is_dictionary } => {
            start(3, 3);
            out.u16(id).u8(is_dictionary.into())
        }
        SymbolKind::Builtin {
            set,
            index,
            min_arguments,
            max_arguments,
            varargs,
            returns_value,
        } => {
            start(6, 10);
            out.u16(index).u16(set).u8(returns_value.into());
            out.u16(min_arguments).u16(max_arguments).u8(varargs.into())
        }
        SymbolKind::IntrinsicClass { metaclass, object } => {
            start(9, 6);
            out.u16(metaclass).u32(object)
        }
        SymbolKind::Enum { id, is_token } => {
            start(10, 5);
            out.u32(id).u8(is_token.into())
        }
    }
}

pub(crate) fn read_macro(reader: &mut Reader) -> Result<Macro> {
    let (name, flags) = (reader.text16()?, reader.u16()?);
    Ok(Macro {
        name,
        function_like: flags & 1 != 0,
        varargs: flags & 2 != 0,
        parameters: reader.list16(Reader::text16)?,
        expansion: text(reader.bytes32()?),
    })
}

pub(crate) fn write_macro<'w>(out: &'w mut Writer, definition: &Macro) -> &'w mut Writer {
    out.counted(2, &definition.name, "the length of a macro's name");
    out.u16(u16::from(definition.function_like) | u16::from(definition.varargs) << 1);
    out.list(
        2,
        &definition.parameters,
        "the number of macro parameters",
        |out, name| out.counted(2, name, "the length of a macro parameter's name"),
    );
    out.counted(4, &definition.expansion, "the length of a macro")
}

pub(crate) fn read_source_files(reader: &mut Reader) -> Result<Vec<SourceFile>> {
    let (count, line_size) = (reader.u16()?, reader.u16()?);
    reader.repeat(count.into(), |reader| {
        let size = reader.u32()? as usize;
        let mut entry = reader.record(size.saturating_sub(4))?;
        Ok(SourceFile {
            master: entry.u16()?,
            name: entry.text16()?,
            lines: entry.list32(|entry| {
                let mut line = entry.record(line_size)?;
                Ok(SourceLine {
                    line: line.u32()?,
                    code_offset: line.u32()?,
                })
            })?,
        })
    })
}

pub(crate) fn write_source_files<'w>(out: &'w mut Writer, files: &[SourceFile]) -> &'w mut Writer {
    const LINE_SIZE: u16 = 8;
    out.size(2, files.len(), "the number of source files")
        .u16(LINE_SIZE);
    out.each(files, |out, file| {
        out.sized(4, "the size of a line table", |out| {
            out.u16(file.master)
                .counted(2, &file.name, "the length of a file name");
            out.list(4, &file.lines, "the number of lines", |out, line| {
                out.u32(line.line).u32(line.code_offset)
            })
        })
    })
}
