//! Clew's table from code to source lines, which release builds have too.

use crate::bytes::{Reader, Writer};
use crate::error::Result;
use crate::{ExtraBlock, Image, ImageError};

const BLOCK_ID: [u8; 4] = *b"LIN1";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LineTable {
    pub files: Vec<String>,
    /// In ascending order of offset. Each reaches up to the next.
    pub rows: Vec<LineRow>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LineRow {
    /// In the code pool.
    pub offset: u32,
    /// Index into `LineTable::files`.
    pub file: u16,
    pub line: u32,
}

impl LineTable {
    /// The file and line of the instruction that has a byte at this code pool offset.
    pub fn locate(&self, offset: u32) -> Option<(&str, u32)> {
        let row = self.rows[..self.rows.partition_point(|row| row.offset <= offset)].last()?;
        Some((self.files.get(usize::from(row.file))?, row.line))
    }

    /// Gives nothing for an image from another compiler.
    pub fn of(image: &Image) -> Result<Option<Self>> {
        image.extra_block(&BLOCK_ID).map(Self::read).transpose()
    }

    fn read(block: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(block);
        let files = reader.list16(Reader::text16)?;
        let mut row = LineRow::default();
        let rows = reader.list32(|reader| {
            let (advance, step) = (read_number(reader)?, read_number(reader)?);
            row.offset = row.offset.wrapping_add(advance);
            if step == 0 {
                (row.file, row.line) = (reader.u16()?, read_number(reader)?);
            } else {
                row.line = row.line.wrapping_add(step);
            }
            Ok(row)
        })?;
        Ok(Self { files, rows })
    }

    /// A row is its distance from the last in bytes and in lines. No lines means that a file and a
    /// line follow.
    pub fn to_block(&self) -> Result<ExtraBlock> {
        let mut out = Writer::default();
        out.list(2, &self.files, "the number of source files", |out, file| {
            out.counted(2, file, "the length of a file name")
        });
        out.size(4, self.rows.len(), "the number of lines");
        let mut last = LineRow::default();
        for &row in &self.rows {
            write_number(&mut out, row.offset.wrapping_sub(last.offset));
            if row.file == last.file && row.line > last.line {
                write_number(&mut out, row.line - last.line);
            } else {
                write_number(out.u8(0).u16(row.file), row.line);
            }
            last = row;
        }
        Ok(ExtraBlock {
            id: BLOCK_ID,
            data: out.finish()?,
        })
    }
}

/// Seven bits to a byte, lowest first. A set top bit means that more follow.
fn write_number(out: &mut Writer, mut number: u32) {
    while number >= 0x80 {
        out.u8(number as u8 | 0x80);
        number >>= 7;
    }
    out.u8(number as u8);
}

fn read_number(reader: &mut Reader) -> Result<u32> {
    let mut number = 0;
    for shift in (0..u32::BITS).step_by(7) {
        let byte = reader.u8()?;
        number |= u32::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Ok(number);
        }
    }
    Err(ImageError::damaged(
        "a number in the line table is too long",
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_survive_a_block_and_cover_the_code_after_them() {
        let rows = [(10, 0, 3), (14, 0, 300), (70_000, 0, 2), (70_001, 1, 9)];
        let table = LineTable {
            files: vec!["a.t".into(), "b.t".into()],
            rows: rows
                .map(|(offset, file, line)| LineRow { offset, file, line })
                .into(),
        };
        assert_eq!(
            LineTable::read(&table.to_block().unwrap().data).unwrap(),
            table
        );
        assert_eq!(table.locate(9), None);
        assert_eq!(table.locate(69_999), Some(("a.t", 300)));
        assert_eq!(table.locate(70_001), Some(("b.t", 9)));
    }
}
