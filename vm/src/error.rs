//! Why an instruction or an intrinsic stopped short of a result.

use std::borrow::Cow;

use crate::console::Request;
use crate::intrinsics::Task;
use crate::machine::{Call, Move};
use crate::value::Value;

pub type Result<T, E = Stop> = std::result::Result<T, E>;

/// Boxed, so that a `Result<Value>` travels in two registers.
pub struct Stop(pub Box<Reason>);

pub enum Reason {
    /// Becomes a `RuntimeError` that the story can catch.
    Error {
        number: i32,
        message: Cow<'static, str>,
    },
    /// Throws a new instance of the class that the story exports under this name.
    Raise {
        class: &'static str,
        arguments: Vec<Value>,
        message: String,
    },
    Throw(Value),
    /// The intrinsic goes on as a task, which may call the story.
    Begin(Task),
    /// The intrinsic needs the result of a call, and is run again once that is known.
    Need(Call),
    /// The intrinsic needs the player's answer, and is run again once there is one.
    Wait(Request),
    /// The intrinsic has replaced the machine's stack; the player is to be told.
    Moved(Move),
    /// A broken image, a missing feature or a limit. No `catch` sees it.
    Fault(String),
    Interrupted,
}

impl From<Reason> for Stop {
    #[cold]
    fn from(reason: Reason) -> Stop {
        Stop(Box::new(reason))
    }
}

impl Stop {
    pub fn begin(task: impl Into<Task>) -> Stop {
        Stop(Box::new(Reason::Begin(task.into())))
    }

    pub fn wait(request: Request) -> Stop {
        Reason::Wait(request).into()
    }

    pub fn fault(message: impl Into<String>) -> Stop {
        Reason::Fault(message.into()).into()
    }

    /// `message` serves if the story exports no such class.
    pub fn raise(class: &'static str, arguments: Vec<Value>, message: impl Into<String>) -> Stop {
        Reason::Raise {
            class,
            arguments,
            message: message.into(),
        }
        .into()
    }

    /// The cause in words, where no story is running to catch it.
    pub fn describe(&self) -> String {
        match &*self.0 {
            Reason::Error { message, .. } => message.to_string(),
            Reason::Raise { message, .. } | Reason::Fault(message) => message.clone(),
            _ => "the story's code would have to run".into(),
        }
    }
}

macro_rules! errors {
    ($($name:ident = $number:literal $message:literal,)*) => {
        /// The numbered errors of T3. The wording reaches transcripts, so it is the standard one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Error {
            $($name = $number,)*
        }

        impl Error {
            pub fn message(self) -> &'static str {
                match self {
                    $(Error::$name => $message,)*
                }
            }
        }
    };
}

errors! {
    ReadFile = 101 "error reading file",
    WriteFile = 102 "error writing file",
    FileNotFound = 103 "file not found",
    CreateFile = 104 "error creating file",
    DeleteFile = 106 "error deleting file",
    PackSyntax = 107 "data packer format string parsing error at character index",
    PackType = 108 "data packer argument type mismatch at format string index",
    PackCount = 109 "wrong number of data packer arguments at format string index",
    RenameFile = 111 "error renaming file",
    CannotSetProperty = 1001 "property cannot be set for object",
    NotASave = 1201 "file is not a valid saved state file",
    ForeignSave = 1202 "saved state is for a different program or a different version of this program",
    DamagedSave = 1207 "saved state file is corrupted (incorrect checksum)",
    NoStringConversion = 2001 "cannot convert value to string",
    BadAdd = 2003 "invalid datatypes for addition operator",
    NumberRequired = 2004 "numeric value required",
    IntegerRequired = 2005 "integer value required",
    NoLogicalConversion = 2006 "cannot convert value to logical (true/nil)",
    BadSubtract = 2007 "invalid datatypes for subtraction operator",
    DivisionByZero = 2008 "division by zero",
    InvalidComparison = 2009 "invalid comparison",
    ObjectRequired = 2010 "object value required",
    PropertyRequired = 2011 "property pointer required",
    LogicalRequired = 2012 "logical value required",
    FunctionRequired = 2013 "function pointer required",
    CannotIndex = 2014 "invalid index operation - this type of value cannot be indexed",
    IndexOutOfRange = 2015 "index out of range",
    CannotCreate = 2017 "invalid dynamic object creation (intrinsic class does not support NEW)",
    SuperclassRequired = 2018 "object value required for base class",
    StringRequired = 2019 "string value required",
    ListRequired = 2020 "list value required",
    WrongObjectType = 2022 "invalid object type - cannot convert to required object type",
    Overflow = 2023 "numeric overflow",
    BadMultiply = 2024 "invalid datatypes for multiplication operator",
    BadDivide = 2025 "invalid datatypes for division operator",
    BadNegate = 2026 "invalid datatype for arithmetic negation operator",
    OutOfRange = 2027 "value is out of range",
    StringTooLong = 2028 "string is too long",
    ListTooLong = 2029 "list too long",
    NestedTooDeep = 2030 "maximum equality test/hash recursion depth exceeded",
    NoIntegerConversion = 2031 "cannot convert value to integer",
    BadModulo = 2032 "invalid datatype for modulo operator",
    BadAnd = 2033 "invalid datatype for bitwise AND operator",
    BadOr = 2034 "invalid datatype for bitwise OR operator",
    BadXor = 2035 "invalid datatype for XOR operator",
    BadShiftLeft = 2036 "invalid datatype for left-shift operator '<<'",
    BadShiftRight = 2037 "invalid datatype for arithmetic right-shift operator '>>'",
    BadComplement = 2038 "invalid datatype for bitwise NOT operator",
    NoNumberConversion = 2042 "cannot convert value to a numeric type",
    BadLogicalShiftRight = 2043 "invalid datatype for logical right-shift operator '>>>'",
    ArgumentCount = 2201 "wrong number of arguments",
    CallbackArgumentCount = 2202 "argument mismatch",
    NilReference = 2203 "nil object reference",
    MissingNamedArgument = 2204 "missing named argument",
    CannotInstantiate = 2271 "cannot create instance - class does not allow dynamic construction",
    StackOverflow = 2303 "stack overflow",
    BadArgumentType = 2304 "invalid type for intrinsic function argument",
    NoDisplayFunction = 2305 "default output function is not defined",
    BadArgumentValue = 2306 "invalid value for intrinsic function argument",
    Intrinsic = 2315 "intrinsic class exception",
}

impl Error {
    /// This error's number with a more particular message.
    #[cold]
    pub fn saying(self, message: impl Into<Cow<'static, str>>) -> Stop {
        Reason::Error {
            number: self as i32,
            message: message.into(),
        }
        .into()
    }
}

impl From<Error> for Stop {
    #[cold]
    fn from(error: Error) -> Stop {
        error.saying(error.message())
    }
}
