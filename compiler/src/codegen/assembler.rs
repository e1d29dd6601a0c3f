//! Collects one function's instructions, and notes what the linker has to fill in.

use clew_image::{DataHolder, ExceptionHandler, Gap, Instruction, MethodHeader, Opcode, Operand};

use crate::constant::Constant;
use crate::symbols::ObjectKey;

/// A place in the code that is to hold the number or address of a constant.
#[derive(Clone, Debug)]
pub struct Fixup {
    /// From the method header.
    pub offset: u32,
    pub form: Form,
    pub value: Constant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Operand,
    /// The property that an instruction reads or calls.
    Evaluated,
    /// The property that an instruction assigns to.
    Assigned,
    /// A whole data holder, with its type.
    Holder,
}

impl Fixup {
    pub fn gap(&self) -> Gap {
        Gap {
            offset: self.offset,
            has_type: self.form == Form::Holder,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Label(usize);

#[derive(Clone, Copy, Default)]
struct Target {
    offset: usize,
    is_used: bool,
}

/// Instructions that control cannot reach are left out.
pub struct Assembler {
    pub bytes: Vec<u8>,
    pub fixups: Vec<Fixup>,
    /// The height of the operand stack. It may be too high, but is not left too low.
    pub height: u32,
    pub greatest_height: u32,
    is_reachable: bool,
    targets: Vec<Target>,
    branches: Vec<(usize, Label)>,
    handlers: Vec<(ExceptionHandler, Option<ObjectKey>, Label)>,
    name_tables: Vec<(Label, Vec<&'static str>)>,
}

impl Default for Assembler {
    fn default() -> Self {
        let mut bytes = Vec::with_capacity(128);
        bytes.resize(MethodHeader::SIZE, 0);
        Self {
            bytes,
            fixups: Vec::new(),
            height: 0,
            greatest_height: 0,
            is_reachable: true,
            targets: Vec::new(),
            branches: Vec::new(),
            handlers: Vec::new(),
            name_tables: Vec::new(),
        }
    }
}

impl Assembler {
    /// Too long a function wraps here, and is refused by `finish`.
    pub fn offset(&self) -> u16 {
        self.bytes.len() as u16
    }

    pub fn is_reachable(&self) -> bool {
        self.is_reachable
    }

    pub fn op(&mut self, opcode: Opcode) {
        self.emit(opcode, &[], []);
    }

    pub fn op_with(&mut self, opcode: Opcode, number: impl Into<u32>) {
        self.emit(opcode, &[number.into()], []);
    }

    pub fn op_on(&mut self, opcode: Opcode, value: Constant) {
        self.emit(opcode, &[], [value]);
    }

    /// Operands that name something come from `constants`, and the rest from `numbers`. The caller
    /// adds any branch or table.
    pub fn emit<const N: usize>(
        &mut self,
        opcode: Opcode,
        numbers: &[u32],
        constants: [Constant; N],
    ) {
        use Opcode::*;
        if !self.is_reachable {
            return;
        }
        self.bytes.push(opcode as u8);
        let (mut numbers, mut constants) = (numbers.iter(), constants.into_iter());
        for &operand in opcode.operands() {
            let size = operand.size().unwrap_or(0);
            if matches!(
                operand,
                Operand::Property | Operand::Object | Operand::Constant | Operand::Function
            ) {
                let form = match (operand, opcode) {
                    (Operand::Property, SetProp | SetPropSelf | ObjSetProp) => Form::Assigned,
                    (Operand::Property, _) if opcode != PushPropId => Form::Evaluated,
                    _ => Form::Operand,
                };
                self.reserve(
                    size,
                    form,
                    constants.next().expect("a constant for each operand"),
                );
            } else if let Some(number) = numbers.next() {
                self.bytes.extend_from_slice(&number.to_le_bytes()[..size]);
            }
        }
        self.set_height(self.height.saturating_add_signed(stack_effect(opcode)));
        self.is_reachable = !matches!(opcode, Jmp | Ret | RetVal | RetNil | RetTrue | Throw | LRet);
    }

    pub fn set_height(&mut self, height: u32) {
        self.height = height;
        self.greatest_height = self.greatest_height.max(height);
    }

    fn reserve(&mut self, size: usize, form: Form, value: Constant) {
        let offset = self.bytes.len();
        self.fixups.push(Fixup {
            offset: offset as u32,
            form,
            value,
        });
        self.bytes.resize(offset + size, 0);
    }

    pub fn label(&mut self) -> Label {
        self.targets.push(Target::default());
        Label(self.targets.len() - 1)
    }

    /// Places a label that only earlier code jumps to.
    pub fn place(&mut self, label: Label) {
        let target = &mut self.targets[label.0];
        target.offset = self.bytes.len();
        self.is_reachable |= target.is_used;
    }

    /// Places a label that later code, or an exception, may also reach.
    pub fn place_entry(&mut self, label: Label) {
        self.place(label);
        self.is_reachable = true;
    }

    pub fn jump(&mut self, opcode: Opcode, label: Label) {
        self.jump_with(opcode, &[], label);
    }

    pub fn jump_with(&mut self, opcode: Opcode, numbers: &[u32], label: Label) {
        if self.is_reachable {
            self.emit(opcode, numbers, []);
            self.branch(label);
        }
    }

    fn branch(&mut self, label: Label) {
        self.targets[label.0].is_used = true;
        self.branches.push((self.bytes.len(), label));
        self.bytes.extend([0, 0]);
    }

    pub fn switch(&mut self, cases: Vec<(Constant, Label)>, default: Label) {
        if !self.is_reachable {
            return;
        }
        self.op(Opcode::Switch);
        self.bytes.extend((cases.len() as u16).to_le_bytes());
        for (value, label) in cases {
            self.reserve(DataHolder::SIZE, Form::Holder, value);
            self.branch(label);
        }
        self.branch(default);
        self.is_reachable = false;
    }

    /// Follows a call that passes named arguments. The first name is of the first value pushed.
    pub fn argument_names(&mut self, names: Vec<&'static str>) {
        let table = self.label();
        self.jump_with(Opcode::NamedArgPtr, &[names.len() as u32], table);
        self.name_tables.push((table, names));
    }

    /// Sends exceptions of a class, or all, from `start` up to here to `handler`.
    pub fn protect(&mut self, start: u16, class: Option<ObjectKey>, handler: Label) {
        let end = self.offset().wrapping_sub(1);
        self.handlers.push((
            ExceptionHandler {
                start,
                end,
                class: 0,
                handler: 0,
            },
            class,
            handler,
        ));
    }

    /// Keeps a call's return address, by which the VM looks for handlers, on this side of the edge
    /// of a protected range.
    pub fn pad(&mut self) {
        self.bytes.push(Opcode::Nop as u8);
    }

    /// Resolves branches, and appends the tables and the header. Fails if the function is too long.
    pub fn finish(&mut self, mut header: MethodHeader, debug_table: Option<&[u8]>) -> Option<()> {
        for (label, names) in std::mem::take(&mut self.name_tables) {
            self.place(label);
            self.bytes
                .extend(Instruction::name_table_to_bytes(&names).ok()?);
        }
        for &(offset, label) in &self.branches {
            let distance = i16::try_from(self.targets[label.0].offset.checked_signed_diff(offset)?);
            self.bytes[offset..offset + 2].copy_from_slice(&distance.ok()?.to_le_bytes());
        }
        if !self.handlers.is_empty() {
            header.exception_table = self.offset();
            self.append_handlers()?;
        }
        if let Some(table) = debug_table {
            header.debug_table = self.offset();
            self.bytes.extend_from_slice(table);
        }
        self.bytes[..MethodHeader::SIZE].copy_from_slice(&header.to_bytes());
        (self.bytes.len() <= u16::MAX.into()).then_some(())
    }

    fn append_handlers(&mut self) -> Option<()> {
        const FIRST_CLASS: usize = 6;
        const ENTRY_SIZE: usize = 10;
        let mut entries = Vec::new();
        let class_offsets = (self.bytes.len() + FIRST_CLASS..).step_by(ENTRY_SIZE);
        for (&(entry, class, label), offset) in self.handlers.iter().zip(class_offsets) {
            entries.push(ExceptionHandler {
                handler: self.targets[label.0].offset as u16,
                ..entry
            });
            self.fixups.extend(class.map(|class| Fixup {
                offset: offset as u32,
                form: Form::Operand,
                value: Constant::Object(class),
            }));
        }
        self.bytes
            .extend(ExceptionHandler::table_to_bytes(&entries).ok()?);
        Some(())
    }
}

/// Calls count as nothing, since the generator resets the height after each expression.
fn stack_effect(opcode: Opcode) -> i32 {
    use Opcode::*;
    match opcode {
        Dup2 | DupR0 => 2,
        Push0 | Push1 | PushInt8 | PushInt | PushStr | PushLst | PushObj | PushNil | PushTrue
        | PushPropId | PushFnPtr | PushParLst | PushEnum | PushBifPtr | GetArgN0 | GetArgN1
        | GetArgN2 | GetArgN3 | GetArg1 | GetArg2 | GetLcl1 | GetLcl2 | GetLclN0 | GetLclN1
        | GetLclN2 | GetLclN3 | GetLclN4 | GetLclN5 | PushSelf | GetArgc | Dup | GetR0
        | PushCtxEle | GetSpN | IdxLcl1Int8 | StoreCtx | IterNext => 1,
        Add | Disc | Index | SayVal | Jt | Jf | JNil | JNotNil | Switch | SetLcl1 | SetLcl2
        | SetIndLcl1I8 | SetPropSelf => -1,
        Je | Jne | Jgt | Jge | Jlt | Jle | SetInd | SetProp => -2,
        _ => 0,
    }
}
