//! What a function's operands refer to.

use clew_image::{
    DataHolder, Image, Instruction, InstructionTable, MethodHeader, Opcode, Operand, RecordSizes,
};

use super::flow;

const CLASS_SET: u16 = u16::MAX;

/// Stands in a link for the intrinsic class that `new` gives by its index. It is linked to a name.
pub fn class_link(index: u16) -> DataHolder {
    DataHolder::BuiltinMethod {
        set: CLASS_SET,
        index,
    }
}

pub fn linked_class(holder: DataHolder) -> Option<usize> {
    match holder {
        DataHolder::BuiltinMethod {
            set: CLASS_SET,
            index,
        } => Some(index.into()),
        _ => None,
    }
}

/// Each operand that means something only in its own image, in the order of the code.
pub fn operands(code: &[u8], sizes: &RecordSizes) -> Vec<DataHolder> {
    list_operands_from(code, sizes, sizes.method_header.into())
}

/// Like `operands`, for the instructions that are reachable from the offset `start`.
pub fn list_operands_from(code: &[u8], sizes: &RecordSizes, start: u32) -> Vec<DataHolder> {
    let header = MethodHeader::read(code, 0).unwrap_or_default();
    let handlers = header.handlers(code, 0, sizes).unwrap_or_default();
    let classes = handlers.iter().filter(|entry| entry.class != 0);
    let mut found = collect_from_instructions(code, sizes, start, |instruction, emit| {
        visit_operands(instruction, emit)
    });
    found.extend(classes.map(|entry| DataHolder::Object(entry.class)));
    found
}

/// The function's integer literals, in the order of the code.
pub fn list_integer_literals(code: &[u8], sizes: &RecordSizes) -> Vec<i32> {
    let start = sizes.method_header.into();
    collect_from_instructions(code, sizes, start, |instruction, emit| {
        match instruction.opcode {
            Opcode::Push0 => emit(0),
            Opcode::Push1 => emit(1),
            Opcode::PushInt8 | Opcode::PushInt => emit(instruction.operands[0] as i32),
            _ => {}
        }
    })
}

/// What `visit` emits for the instructions that are reachable from `start` or from an exception
/// handler, in the order of the code.
fn collect_from_instructions<T>(
    code: &[u8],
    sizes: &RecordSizes,
    start: u32,
    visit: impl Fn(&Instruction, &mut dyn FnMut(T)),
) -> Vec<T> {
    let header = MethodHeader::read(code, 0).unwrap_or_default();
    let handlers = header.handlers(code, 0, sizes).unwrap_or_default();
    let mut entries = vec![start];
    entries.extend(handlers.iter().map(|entry| u32::from(entry.handler)));
    let mut found = Vec::new();
    flow::walk(code, &entries, |offset, instruction| {
        visit(instruction, &mut |item| found.push((offset, item)))
    });
    found.sort_by_key(|&(offset, _)| offset);
    found.into_iter().map(|(_, item)| item).collect()
}

fn visit_operands(instruction: &Instruction, mut visit: impl FnMut(DataHolder)) {
    use Opcode::*;
    let opcode = instruction.opcode;
    let [first, second, third] = instruction.operands.map(|operand| operand as u16);
    let builtin = |set, index| DataHolder::Builtin { set, index };
    match opcode {
        PushBifPtr => visit(builtin(second, first)),
        Builtin1 | Builtin2 => visit(builtin(third, second)),
        BuiltinA | BuiltinB | BuiltinC | BuiltinD => {
            visit(builtin((opcode as u8 - BuiltinA as u8).into(), second))
        }
        New1 | New2 | TrNew1 | TrNew2 => visit(class_link(second)),
        _ => {}
    }
    for (kind, &operand) in opcode.operands().iter().zip(&instruction.operands) {
        visit(match kind {
            Operand::Property => DataHolder::Property(operand as u16),
            Operand::Enum => DataHolder::Enum(operand),
            Operand::Object => DataHolder::Object(operand),
            Operand::Function => DataHolder::Function(operand),
            Operand::Constant if opcode == PushLst => DataHolder::List(operand),
            Operand::Constant => DataHolder::String(operand),
            _ => continue,
        });
    }
    if let InstructionTable::Switch { cases, .. } = &instruction.table {
        cases.iter().for_each(|case| visit(case.value));
    }
}

/// The objects, properties, constants and functions that the function at this offset names.
pub fn mentions(image: &Image, function: u32) -> Vec<DataHolder> {
    let code = image.code.bytes.get(function as usize..);
    operands(code.unwrap_or_default(), &image.sizes)
}
