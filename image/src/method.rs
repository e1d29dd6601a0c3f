//! A function in the code pool: its header, then instructions, an exception table and a debug table.

use crate::bytes::{Reader, Writer};
use crate::error::Result;
use crate::{DebugTable, ObjectId, RecordSizes};

const VARARGS: u8 = 0x80;

/// Instructions start `RecordSizes::method_header` bytes after the header's first byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MethodHeader {
    /// Required parameters, at most 127.
    pub parameters: u8,
    pub optional_parameters: u8,
    pub varargs: bool,
    pub locals: u16,
    /// Stack slots that the function needs, its locals included.
    pub max_stack: u16,
    /// Offset from the header, or zero for none.
    pub exception_table: u16,
    /// Offset from the header, or zero for none.
    pub debug_table: u16,
}

impl MethodHeader {
    pub const SIZE: usize = 10;

    pub fn read(code: &[u8], function: u32) -> Result<Self> {
        let mut reader = Reader::at(code, function as usize)?;
        let parameters = reader.u8()?;
        Ok(Self {
            parameters: parameters & !VARARGS,
            varargs: parameters & VARARGS != 0,
            optional_parameters: reader.u8()?,
            locals: reader.u16()?,
            max_stack: reader.u16()?,
            exception_table: reader.u16()?,
            debug_table: reader.u16()?,
        })
    }

    pub fn to_bytes(self) -> [u8; Self::SIZE] {
        let first = self.parameters | if self.varargs { VARARGS } else { 0 };
        let mut bytes = [first, self.optional_parameters, 0, 0, 0, 0, 0, 0, 0, 0];
        let fields = [
            self.locals,
            self.max_stack,
            self.exception_table,
            self.debug_table,
        ];
        bytes[2..].copy_from_slice(fields.map(u16::to_le_bytes).as_flattened());
        bytes
    }

    /// The handlers of the function with this header, in the order in which they are tried.
    pub fn handlers(
        &self,
        code: &[u8],
        function: u32,
        sizes: &RecordSizes,
    ) -> Result<Vec<ExceptionHandler>> {
        if self.exception_table == 0 {
            return Ok(Vec::new());
        }
        Reader::at(code, function as usize + usize::from(self.exception_table))?.list16(|reader| {
            let mut entry = reader.record(sizes.exception_entry)?;
            Ok(ExceptionHandler {
                start: entry.u16()?,
                end: entry.u16()?,
                class: entry.u32()?,
                handler: entry.u16()?,
            })
        })
    }

    /// The debug records of the function with this header; empty if it has none.
    pub fn debug_records(
        &self,
        code: &[u8],
        function: u32,
        sizes: &RecordSizes,
    ) -> Result<DebugTable> {
        match self.debug_table {
            0 => Ok(DebugTable::default()),
            offset => DebugTable::read(code, function as usize + usize::from(offset), sizes),
        }
    }
}

/// One `catch` or `finally`. Offsets count from the method header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExceptionHandler {
    pub start: u16,
    /// The last offset that is protected.
    pub end: u16,
    /// Zero catches everything.
    pub class: ObjectId,
    pub handler: u16,
}

impl ExceptionHandler {
    pub fn table_to_bytes(handlers: &[Self]) -> Result<Vec<u8>> {
        let mut out = Writer::default();
        out.list(
            2,
            handlers,
            "the number of exception handlers",
            |out, entry| {
                out.u16(entry.start)
                    .u16(entry.end)
                    .u32(entry.class)
                    .u16(entry.handler)
            },
        );
        out.finish()
    }
}
