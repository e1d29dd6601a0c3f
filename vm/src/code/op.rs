//! The instructions that the interpreter runs: T3's stack code, turned into register code.
//!
//! A register is a position in the window of the stack that a frame sees. The arguments lie below
//! `SELF`, the first one highest; then come R0, the locals, and one register for each depth of the
//! T3 operand stack. A call's `shift` moves the window so that the caller's topmost registers
//! become the callee's arguments.

use crate::error::Error;
use crate::intrinsics::ClassId;
use crate::value::{FunctionId, NativeId, PropId, Value};

pub type Register = u16;

pub const SELF: Register = 512;
pub const R0: Register = SELF + 1;
pub const FIRST_LOCAL: Register = SELF + 2;

#[derive(Clone, Copy, Debug)]
pub enum Op {
    /// Stands at the entry of every function that has not been called yet.
    Translate,
    /// Continues the task that owns the frame, with R0 as its answer.
    Resume,
    Finished,
    /// The code is damaged from here on.
    Broken,
    /// Notes that a stretch of code has run.
    Reach {
        stretch: u32,
    },

    Const {
        dst: Register,
        value: Value,
    },
    Move {
        dst: Register,
        src: Register,
    },
    /// Two moves, to `dst` and the register after it.
    MovePair {
        dst: Register,
        first: Register,
        second: Register,
    },
    Swap {
        first: Register,
        second: Register,
    },
    Context {
        dst: Register,
        part: ContextPart,
    },
    /// Fetches the invokee into `closure`, and if it can, does the next instruction's `IndexInt`.
    Captured {
        dst: Register,
        closure: Register,
        index: i32,
    },
    LoadContext {
        src: Register,
    },
    /// The list of the arguments after the first `fixed`.
    Rest {
        dst: Register,
        fixed: u8,
    },
    /// Marks a list as arguments for a call with `Arguments::Spread`.
    Spread {
        dst: Register,
    },

    Add {
        dst: Register,
        left: Register,
        right: Register,
    },
    Subtract {
        dst: Register,
        left: Register,
        right: Register,
    },
    Multiply {
        dst: Register,
        left: Register,
        right: Register,
    },
    AddInt {
        dst: Register,
        left: Register,
        right: i32,
    },
    SubtractInt {
        dst: Register,
        left: Register,
        right: i32,
    },
    MultiplyInt {
        dst: Register,
        left: Register,
        right: i32,
    },
    /// The divisor of these two is positive.
    DivideInt {
        dst: Register,
        left: Register,
        right: i32,
    },
    ModuloInt {
        dst: Register,
        left: Register,
        right: i32,
    },
    AndInt {
        dst: Register,
        left: Register,
        right: i32,
    },
    ShiftRightInt {
        dst: Register,
        left: Register,
        right: i32,
    },
    /// Adds 1 or -1, and wraps where addition would promote.
    Step {
        dst: Register,
        src: Register,
        by: i32,
    },
    Binary {
        operator: Operator,
        dst: Register,
        left: Register,
        right: Register,
    },
    BinaryInt {
        operator: Operator,
        dst: Register,
        left: Register,
        right: i32,
    },
    Unary {
        operator: Operator,
        dst: Register,
        src: Register,
    },
    Not {
        dst: Register,
        src: Register,
    },
    Boolize {
        dst: Register,
        src: Register,
    },
    Equal {
        wanted: bool,
        dst: Register,
        left: Register,
        right: Register,
    },
    Compare {
        test: Test,
        dst: Register,
        left: Register,
        right: Register,
    },

    Index {
        dst: Register,
        container: Register,
        index: Register,
    },
    IndexInt {
        dst: Register,
        container: Register,
        index: i32,
    },
    /// `dst` gets the container, which is a new one for a list.
    SetIndex {
        dst: Register,
        container: Register,
        index: Register,
        value: Register,
    },
    SetIndexInt {
        dst: Register,
        container: Register,
        index: i32,
        value: Register,
    },
    Set {
        object: Register,
        prop: PropId,
        value: Register,
    },
    SetConst {
        object: Register,
        prop: PropId,
        value: Value,
    },
    SetOn {
        object: Value,
        prop: PropId,
        value: Register,
    },
    SetPointer {
        object: Register,
        prop: Register,
        value: Register,
    },

    Jump {
        to: u32,
    },
    /// A backward jump. `top` is the first register that is not in use.
    Loop {
        to: u32,
        top: Register,
    },
    /// A `Loop` to an `Iterate`, which also takes that step if there is another element.
    LoopThenIterate {
        to: u32,
        top: Register,
        iterator: Register,
        copy: Register,
        skip: u8,
    },
    /// Precedes a conditional backward jump.
    Poll {
        top: Register,
    },
    JumpIfTrue {
        src: Register,
        to: u32,
    },
    JumpIfFalse {
        src: Register,
        to: u32,
    },
    /// `||` as a value, which refuses anything but a logical value, an integer or an enum.
    JumpIfLogical {
        src: Register,
        to: u32,
    },
    /// These two take a constant that equals only itself.
    JumpIfIs {
        src: Register,
        value: Value,
        to: u32,
    },
    JumpUnlessIs {
        src: Register,
        value: Value,
        to: u32,
    },
    JumpIfEqual {
        wanted: bool,
        left: Register,
        right: Register,
        to: u32,
    },
    JumpIfEqualConst {
        wanted: bool,
        src: Register,
        value: Value,
        to: u32,
    },
    JumpIfOrdered {
        test: Test,
        left: Register,
        right: Register,
        to: u32,
    },
    JumpIfOrderedInt {
        test: Test,
        left: Register,
        right: i32,
        to: u32,
    },
    Switch {
        src: Register,
        table: u32,
    },
    /// Returns from a `finally` block to the T3 offset in `src`.
    LocalReturn {
        src: Register,
    },
    /// The next instruction tests a story's iterator for its end. A built-in one also writes to
    /// `copy`, and skips that many instructions.
    Iterate {
        dst: Register,
        iterator: Register,
        to: u32,
        copy: Register,
        skip: u8,
    },

    /// `Send` without arguments.
    Get {
        dst: Register,
        receiver: Register,
        prop: PropId,
        shift: u16,
    },
    /// For plain data, also makes the next instruction's jump: if `wanted` is whether the value's
    /// bits are above `highest_false`.
    GetThenJump {
        dst: Register,
        receiver: Register,
        prop: PropId,
        shift: u16,
        wanted: bool,
        highest_false: u8,
        to: u32,
    },
    GetOn {
        dst: Register,
        receiver: Value,
        prop: PropId,
        shift: u16,
    },
    Send {
        dst: Register,
        receiver: Register,
        prop: PropId,
        count: u8,
        shift: u16,
    },
    /// Puts `second` and `first` in place as arguments, and makes the next instruction's `Send`.
    MoveThenSend {
        second: Register,
        first: Register,
        dst: Register,
        receiver: Register,
        prop: PropId,
        count: u8,
        shift: u16,
    },
    SendTo {
        dst: Register,
        receiver: Value,
        prop: PropId,
        count: u8,
        shift: u16,
    },
    SendPointer {
        dst: Register,
        receiver: Register,
        prop: Register,
        count: u8,
        shift: u16,
    },
    /// Property 0 stands for the one that the function was called as.
    Inherit {
        dst: Register,
        prop: PropId,
        count: u8,
        shift: u16,
    },
    Call {
        dst: Register,
        function: FunctionId,
        count: u8,
        shift: u16,
    },
    CallValue {
        dst: Register,
        callee: Register,
        count: u8,
        shift: u16,
    },
    /// `new` for a `TadsObject`, whose class is the first argument.
    New {
        dst: Register,
        count: u8,
        shift: u16,
    },
    CallNative {
        dst: Register,
        native: NativeId,
        count: u8,
        shift: u16,
    },
    /// Every other form of call, by its position in `Code::calls`.
    General {
        dst: Register,
        call: u32,
    },
    Return {
        src: Register,
    },
    ReturnConst {
        value: Value,
    },
    Throw {
        src: Register,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum ContextPart {
    Prop,
    Target,
    Definer,
    Invokee,
    ArgumentCount,
    /// The list that `LoadContext` takes.
    Whole,
}

/// The orderings that pass, as bits: less, equal, greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Test {
    Less = 1,
    LessOrEqual = 3,
    Greater = 4,
    GreaterOrEqual = 6,
}

impl Test {
    #[inline(always)]
    pub fn passes(self, ordering: std::cmp::Ordering) -> bool {
        (self as u8 >> (ordering as i8 + 1)) & 1 != 0
    }
}

macro_rules! operators {
    ($($name:ident $symbol:literal $error:ident,)*) => {
        /// The operators that a class can define.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Operator {
            $($name,)*
        }

        impl Operator {
            pub const ALL: [Operator; [$($symbol),*].len()] = [$(Operator::$name),*];

            /// The name under which a story exports it and an intrinsic class defines it.
            pub fn name(self) -> &'static str {
                match self {
                    $(Operator::$name => concat!("operator ", $symbol),)*
                }
            }

            /// What is thrown for a value that does not have the operator.
            pub fn error(self) -> Error {
                match self {
                    $(Operator::$name => Error::$error,)*
                }
            }
        }
    };
}

operators! {
    Add "+" BadAdd,
    Subtract "-" BadSubtract,
    Multiply "*" BadMultiply,
    Divide "/" BadDivide,
    Modulo "%" BadModulo,
    Xor "^" BadXor,
    ShiftLeft "<<" BadShiftLeft,
    ShiftRight ">>" BadShiftRight,
    LogicalShiftRight ">>>" BadLogicalShiftRight,
    And "&" BadAnd,
    Or "|" BadOr,
    Complement "~" BadComplement,
    Negate "negate" BadNegate,
    Index "[]" CannotIndex,
    SetIndex "[]=" CannotIndex,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Register(Register),
    Const(Value),
}

#[derive(Clone, Copy, Debug)]
pub struct GeneralCall {
    pub callee: Callee,
    pub arguments: Arguments,
    /// The register just above the arguments.
    pub top: Register,
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Value(Operand),
    Method {
        receiver: Operand,
        prop: Operand,
    },
    Inherited {
        prop: Operand,
    },
    /// `delegated`, or `inherited` with a class: `self` stays.
    Delegated {
        target: Operand,
        prop: Operand,
    },
    New {
        class: ClassId,
        transient: bool,
    },
    Say,
}

#[derive(Clone, Copy, Debug)]
pub enum Arguments {
    Fixed(u16),
    /// This many registers, some of which may hold lists to spread.
    Spread(u16),
}

impl Op {
    pub fn target_mut(&mut self) -> Option<&mut u32> {
        use Op::*;
        match self {
            Jump { to }
            | Loop { to, .. }
            | JumpIfTrue { to, .. }
            | JumpIfFalse { to, .. }
            | JumpIfLogical { to, .. }
            | JumpIfIs { to, .. }
            | JumpUnlessIs { to, .. }
            | JumpIfEqual { to, .. }
            | JumpIfEqualConst { to, .. }
            | JumpIfOrdered { to, .. }
            | JumpIfOrderedInt { to, .. }
            | Iterate { to, .. } => Some(to),
            _ => None,
        }
    }

    /// Where the result goes, for an instruction that does nothing else with that register.
    pub fn destination_mut(&mut self) -> Option<&mut Register> {
        use Op::*;
        match self {
            Context { dst, .. }
            | Rest { dst, .. }
            | Add { dst, .. }
            | Subtract { dst, .. }
            | Multiply { dst, .. }
            | AddInt { dst, .. }
            | SubtractInt { dst, .. }
            | MultiplyInt { dst, .. }
            | DivideInt { dst, .. }
            | ModuloInt { dst, .. }
            | Step { dst, .. }
            | Binary { dst, .. }
            | BinaryInt { dst, .. }
            | Unary { dst, .. }
            | Not { dst, .. }
            | Boolize { dst, .. }
            | Compare { dst, .. }
            | Equal { dst, .. }
            | Index { dst, .. }
            | IndexInt { dst, .. }
            | SetIndex { dst, .. }
            | SetIndexInt { dst, .. }
            | Get { dst, .. }
            | GetOn { dst, .. }
            | GetThenJump { dst, .. }
            | AndInt { dst, .. }
            | ShiftRightInt { dst, .. }
            | Send { dst, .. }
            | SendTo { dst, .. }
            | SendPointer { dst, .. }
            | Inherit { dst, .. }
            | Call { dst, .. }
            | CallValue { dst, .. }
            | New { dst, .. }
            | CallNative { dst, .. }
            | General { dst, .. } => Some(dst),
            _ => None,
        }
    }
}
