//! Decoding one instruction.

use crate::bytes::{Reader, Writer, text};
use crate::error::Result;
use crate::{DataHolder, ImageError, Opcode, Operand};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub opcode: Opcode,
    /// In the order of `Opcode::operands`, then zeros. A signed operand is sign-extended, and a
    /// branch is its target's index in the decoded slice.
    pub operands: [u32; 3],
    pub table: InstructionTable,
    /// In bytes, with the opcode and any table.
    pub length: u32,
}

/// The part of an instruction whose size varies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InstructionTable {
    None,
    /// The string of `PushStrI`.
    Text(String),
    Switch {
        cases: Vec<SwitchCase>,
        default: u32,
    },
    /// The names of `NamedArgTab`. The first belongs to the deepest value on the stack.
    Names(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SwitchCase {
    pub value: DataHolder,
    pub target: u32,
}

impl Instruction {
    /// Decodes the instruction that starts at `code[offset]`.
    pub fn decode(code: &[u8], offset: u32) -> Result<Self> {
        let mut reader = Reader::at(code, offset as usize)?;
        let byte = reader.u8()?;
        let Some(opcode) = Opcode::from_byte(byte) else {
            return Err(ImageError::damaged(format!(
                "{byte:#04X} at offset {offset} is not an instruction"
            )));
        };
        let mut operands = [0; 3];
        let mut table = InstructionTable::None;
        for (operand, kind) in operands.iter_mut().zip(opcode.operands()) {
            match kind {
                Operand::U8 => *operand = reader.u8()?.into(),
                Operand::I8 => *operand = i32::from(reader.u8()?.cast_signed()).cast_unsigned(),
                Operand::U16 | Operand::Property => *operand = reader.u16()?.into(),
                Operand::I32
                | Operand::Enum
                | Operand::Object
                | Operand::Constant
                | Operand::Function => {
                    *operand = reader.u32()?;
                }
                Operand::Branch => *operand = branch(code, &mut reader)?,
                Operand::Forward => *operand = position(code, &reader) + u32::from(reader.u16()?),
                Operand::Text => table = InstructionTable::Text(reader.text16()?),
                Operand::SwitchTable => table = switch_table(code, &mut reader)?,
                Operand::NameTable => table = InstructionTable::Names(names(reader.bytes16()?)?),
            }
        }
        Ok(Self {
            opcode,
            operands,
            table,
            length: position(code, &reader) - offset,
        })
    }

    pub fn signed(&self, operand: usize) -> i32 {
        self.operands[operand].cast_signed()
    }

    /// A whole `NamedArgTab` instruction. The first name belongs to the deepest value on the stack.
    pub fn name_table_to_bytes(names: &[impl AsRef<str>]) -> Result<Vec<u8>> {
        const WHAT: &str = "the size of a call's argument names";
        let mut table = Writer::default();
        let mut offset = 2 * (names.len() + 1);
        table.size(2, names.len(), WHAT).size(2, offset, WHAT);
        for name in names {
            offset += name.as_ref().len();
            table.size(2, offset, WHAT);
        }
        table.each(names, |table, name| table.raw(name.as_ref().as_bytes()));
        let mut out = Writer::default();
        out.u8(Opcode::NamedArgTab as u8)
            .counted(2, table.finish()?, WHAT);
        out.finish()
    }
}

fn position(code: &[u8], reader: &Reader) -> u32 {
    (code.len() - reader.rest().len()) as u32
}

fn branch(code: &[u8], reader: &mut Reader) -> Result<u32> {
    let target = position(code, reader).checked_add_signed(reader.i16()?.into());
    target.ok_or_else(|| ImageError::damaged("a jump leaves the code"))
}

fn switch_table(code: &[u8], reader: &mut Reader) -> Result<InstructionTable> {
    let cases = reader.list16(|reader| {
        Ok(SwitchCase {
            value: reader.value()?,
            target: branch(code, reader)?,
        })
    })?;
    Ok(InstructionTable::Switch {
        cases,
        default: branch(code, reader)?,
    })
}

fn names(table: &[u8]) -> Result<Vec<String>> {
    let mut reader = Reader::new(table);
    let count = usize::from(reader.u16()?);
    let index = reader.rest();
    let bounds = reader.repeat(count + 1, |reader| reader.u16().map(usize::from))?;
    let names = bounds
        .windows(2)
        .map(|pair| index.get(pair[0]..pair[1]).map(text));
    names
        .collect::<Option<_>>()
        .ok_or_else(|| ImageError::damaged("an argument name lies outside its table"))
}
