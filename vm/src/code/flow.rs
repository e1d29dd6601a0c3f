//! Control flow in T3 code.

use clew_image::{Instruction, InstructionTable, Opcode, Operand};
use rustc_hash::FxHashSet;

/// Visits the reachable instructions once each, and returns the offsets that are jumped to.
pub fn walk(
    code: &[u8],
    entries: &[u32],
    mut visit: impl FnMut(u32, &Instruction),
) -> FxHashSet<u32> {
    let mut labels: FxHashSet<u32> = entries.iter().copied().collect();
    let mut pending = entries.to_vec();
    let mut seen = Vec::new();
    while let Some(mut offset) = pending.pop() {
        while let Ok(instruction) = Instruction::decode(code, offset) {
            seen.resize(seen.len().max(offset as usize + 1), false);
            if std::mem::replace(&mut seen[offset as usize], true) {
                labels.insert(offset);
                break;
            }
            visit(offset, &instruction);
            offset += instruction.length;
            let returns_here = (instruction.opcode == Opcode::LJsr).then_some(offset);
            pending.extend(
                targets(&instruction)
                    .chain(returns_here)
                    .filter(|&target| labels.insert(target)),
            );
            if ends_block(instruction.opcode) {
                break;
            }
        }
    }
    labels
}

/// Whether anything from `offset` on may read R0 before a call overwrites it.
pub fn needs_r0(code: &[u8], offset: u32) -> bool {
    use Opcode::*;
    const FARTHEST: usize = 32;
    let mut pending = smallvec::SmallVec::<u32, 8>::from([offset]);
    let mut seen = smallvec::SmallVec::<u32, FARTHEST>::new();
    while let Some(offset) = pending.pop() {
        if seen.contains(&offset) {
            continue;
        }
        let Ok(instruction) = Instruction::decode(code, offset) else {
            continue;
        };
        seen.push(offset);
        match instruction.opcode {
            GetR0 | DupR0 | JR0T | JR0F | GetPropR0 | CallPropR0 | SetLcl1R0 | GetSetLcl1R0
            | Ret => return true,
            opcode if is_call(opcode) => {}
            _ if seen.len() == FARTHEST => return true,
            opcode => {
                pending.extend(targets(&instruction));
                if !ends_block(opcode) {
                    pending.push(offset + instruction.length);
                }
            }
        }
    }
    false
}

pub fn is_call(opcode: Opcode) -> bool {
    use Opcode::*;
    let within = |first: Opcode, last: Opcode| (first as u8..=last as u8).contains(&(opcode as u8));
    within(Call, PtrDelegate) && opcode != VarArgc
        || within(Say, Builtin2)
        || within(New1, TrNew2)
        || opcode == SayVal
}

pub fn ends_block(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        RetVal | RetNil | RetTrue | Ret | Jmp | Switch | LJsr | LRet | Throw
    )
}

pub fn targets(instruction: &Instruction) -> impl Iterator<Item = u32> {
    let branch = instruction
        .opcode
        .operands()
        .iter()
        .position(|&kind| kind == Operand::Branch);
    let (cases, default) = match &instruction.table {
        InstructionTable::Switch { cases, default } => (cases.as_slice(), Some(*default)),
        _ => (&[][..], None),
    };
    cases
        .iter()
        .map(|case| case.target)
        .chain(default)
        .chain(branch.map(|index| instruction.operands[index]))
}
