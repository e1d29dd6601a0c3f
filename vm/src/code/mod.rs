//! The story's functions, each checked and translated on its first call.

mod coverage;
mod emit;
mod flow;
mod formula;
mod fuse;
mod links;
mod op;
mod place;
mod translate;

use std::rc::Rc;

use clew_image::{DataHolder, MethodHeader};
use rustc_hash::FxHashMap;

pub use coverage::Coverage;
pub use flow::{ends_block, targets};
pub use formula::Formula;
pub use links::{linked_class, list_integer_literals, list_operands_from, mentions, operands};
pub use op::*;
pub use place::{CodePlace, T3Place, find_place};
pub use translate::translate;

use crate::value::{FunctionId, Value};

/// Where the instructions with no function of their own stand.
pub const TRANSLATE_PC: u32 = 0;
pub const RESUME_PC: u32 = 1;
pub const FINISHED_PC: u32 = 2;
/// The function of a frame that belongs to a task.
pub const TASK: FunctionId = FunctionId(0);

/// All translated code, in one array, so that a return address is one number.
pub struct Code {
    pub ops: Rc<Vec<Op>>,
    /// For each instruction, its T3 offset from the function's header.
    pub origins: Vec<u32>,
    pub entries: Vec<Entry>,
    pub functions: Vec<Function>,
    by_offset: FxHashMap<u32, FunctionId>,
    pub calls: Vec<GeneralCall>,
    pub switches: Vec<Switch>,
    /// By the address that the call returns to.
    pub named_arguments: FxHashMap<u32, NamedArguments>,
    /// The values that code from outside the image refers to.
    pub roots: Vec<Value>,
    /// Roughly the bytes that such code takes, which are never freed.
    pub own_size: usize,
    /// Must be set before anything is translated.
    pub coverage: Option<Coverage>,
}

/// What a call needs to know.
#[derive(Clone, Copy)]
pub struct Entry {
    pub pc: u32,
    pub locals: u16,
    pub least_arguments: u16,
    pub most_arguments: u16,
    /// The first register that the function never uses.
    pub scratch: Register,
    /// What the function returns, if it does nothing else; otherwise `Value::UNRESOLVED`.
    pub constant: Value,
}

impl Entry {
    #[inline(always)]
    pub fn takes(&self, count: u16) -> bool {
        count == self.least_arguments
            || (self.least_arguments..=self.most_arguments).contains(&count)
    }
}

pub struct Function {
    pub source: Source,
    pub header: MethodHeader,
    pub ops: std::ops::Range<u32>,
    /// Few functions have any.
    pub extras: Option<Box<Extras>>,
}

pub struct Extras {
    pub handlers: Box<[Handler]>,
    /// Where each `finally` block may return to: a T3 offset and its instruction.
    pub local_returns: Box<[(u32, u32)]>,
    pub formula: Option<Formula>,
}

#[derive(Clone)]
pub enum Source {
    /// At this offset of the code pool.
    Image(u32),
    Own(Rc<OwnCode>),
}

/// A function from outside the image, starting with its header.
#[derive(Default)]
pub struct OwnCode {
    pub bytes: Vec<u8>,
    /// What its operands stand for. Any that is not listed means what it does in the image.
    pub links: Vec<(DataHolder, Value)>,
}

#[derive(Clone, Copy)]
pub struct Handler {
    pub covers: (u32, u32),
    /// `nil` catches everything.
    pub class: Value,
    pub pc: u32,
}

pub struct Switch {
    pub cases: Vec<(Value, u32)>,
    pub default: u32,
}

pub struct NamedArguments {
    pub names: Vec<String>,
    /// The register of the first name's value.
    pub first: Register,
}

impl Default for Code {
    fn default() -> Code {
        let mut code = Code {
            ops: Rc::new(vec![Op::Translate, Op::Resume, Op::Finished]),
            origins: vec![0; 3],
            entries: Vec::new(),
            functions: Vec::new(),
            by_offset: FxHashMap::default(),
            calls: Vec::new(),
            switches: Vec::new(),
            named_arguments: FxHashMap::default(),
            roots: Vec::new(),
            own_size: 0,
            coverage: None,
        };
        code.add(Source::Own(Rc::default()), None);
        code.entries[0].pc = RESUME_PC;
        code
    }
}

impl Code {
    /// Growing by doubling would leave the smaller tables behind as waste.
    pub fn expect_functions(&mut self, code_bytes: usize) {
        let count = code_bytes / 48;
        self.entries.reserve(count);
        self.functions.reserve(count);
        self.by_offset.reserve(count / 2);
    }

    /// Real images hold offsets past the end of their code, so a bad one fails only when called.
    pub fn function_at(&mut self, pool: &[u8], offset: u32) -> FunctionId {
        let next = FunctionId(self.functions.len() as u32);
        let function = *self.by_offset.entry(offset).or_insert(next);
        if function == next {
            self.add(Source::Image(offset), MethodHeader::read(pool, offset).ok());
        }
        function
    }

    /// Adds code that was compiled at run time or came in a save. It stays for good.
    pub fn add_own(&mut self, own: OwnCode) -> FunctionId {
        self.roots.extend(
            own.links
                .iter()
                .map(|&(_, value)| value)
                .filter(|value| !value.is_immediate()),
        );
        // A byte of code becomes up to one instruction when it is translated.
        self.own_size += size_of::<Function>()
            + size_of::<Entry>()
            + size_of_val(&own.links[..])
            + own.bytes.len() * size_of::<Op>();
        let header = MethodHeader::read(&own.bytes, 0).ok();
        self.add(Source::Own(Rc::new(own)), header)
    }

    #[inline(always)]
    pub fn entry(&self, function: FunctionId) -> &Entry {
        &self.entries[function.0 as usize]
    }

    pub fn function(&self, function: FunctionId) -> &Function {
        &self.functions[function.0 as usize]
    }

    /// The T3 offset of the instruction that a frame is in, given where it will go on.
    pub fn offset_before(&self, function: FunctionId, pc: u32) -> u32 {
        let ops = &self.function(function).ops;
        if pc > ops.start && pc <= ops.end {
            self.origins[pc as usize - 1]
        } else {
            0
        }
    }

    fn add(&mut self, source: Source, header: Option<MethodHeader>) -> FunctionId {
        let usable = header.filter(|header| header.locals < Register::MAX / 2);
        let header = usable.unwrap_or(MethodHeader {
            varargs: true,
            ..MethodHeader::default()
        });
        let least_arguments = u16::from(header.parameters);
        self.entries.push(Entry {
            pc: TRANSLATE_PC,
            locals: header.locals,
            least_arguments,
            most_arguments: if header.varargs {
                u16::MAX
            } else {
                least_arguments + u16::from(header.optional_parameters)
            },
            scratch: FIRST_LOCAL + header.locals,
            constant: Value::UNRESOLVED,
        });
        self.functions.push(Function {
            source,
            header,
            ops: 0..0,
            extras: None,
        });
        FunctionId(self.functions.len() as u32 - 1)
    }
}

impl Source {
    /// The bytes from the function's header on.
    pub fn bytes<'a>(&'a self, pool: &'a [u8]) -> &'a [u8] {
        match self {
            Source::Image(offset) => pool.get(*offset as usize..).unwrap_or_default(),
            Source::Own(own) => &own.bytes,
        }
    }
}
