use crate::error::Result;
use crate::{ImageError, ObjectId, PropertyId};

/// A value as an image stores it: a type byte and four bytes of data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum DataHolder {
    #[default]
    Nil,
    True,
    Object(ObjectId),
    Property(PropertyId),
    Int(i32),
    /// A single-quoted string, by constant pool offset.
    String(u32),
    /// A double-quoted string, displayed when evaluated, by constant pool offset.
    DisplayString(u32),
    /// By constant pool offset.
    List(u32),
    /// A method, run when evaluated, by code pool offset.
    Code(u32),
    /// A function pointer, by code pool offset.
    Function(u32),
    /// No value: an unused slot.
    Empty,
    Enum(u32),
    Builtin {
        set: u16,
        index: u16,
    },
    /// An object installed by `setMethod`: called, or displayed, when evaluated.
    ObjectMethod(ObjectId),
    /// A built-in function installed by `setMethod`.
    BuiltinMethod {
        set: u16,
        index: u16,
    },
}

impl DataHolder {
    pub const SIZE: usize = 5;

    #[inline(always)]
    pub fn from_bytes([kind, data @ ..]: [u8; 5]) -> Result<Self> {
        let data = u32::from_le_bytes(data);
        let (high, low) = ((data >> 16) as u16, data as u16);
        Ok(match kind {
            1 => Self::Nil,
            2 => Self::True,
            5 => Self::Object(data),
            6 => Self::Property(low),
            7 => Self::Int(data.cast_signed()),
            8 => Self::String(data),
            9 => Self::DisplayString(data),
            10 => Self::List(data),
            11 => Self::Code(data),
            12 => Self::Function(data),
            13 => Self::Empty,
            15 => Self::Enum(data),
            16 => Self::Builtin {
                set: high,
                index: low,
            },
            17 => Self::ObjectMethod(data),
            18 => Self::BuiltinMethod {
                set: high,
                index: low,
            },
            _ => return Err(unknown_type(kind)),
        })
    }

    pub fn to_bytes(self) -> [u8; 5] {
        let pair = |high: u16, low: u16| u32::from(high) << 16 | u32::from(low);
        let (kind, data) = match self {
            Self::Nil => (1, 0),
            Self::True => (2, 0),
            Self::Object(id) => (5, id),
            Self::Property(id) => (6, id.into()),
            Self::Int(number) => (7, number.cast_unsigned()),
            Self::String(offset) => (8, offset),
            Self::DisplayString(offset) => (9, offset),
            Self::List(offset) => (10, offset),
            Self::Code(offset) => (11, offset),
            Self::Function(offset) => (12, offset),
            Self::Empty => (13, 0),
            Self::Enum(id) => (15, id),
            Self::Builtin { set, index } => (16, pair(set, index)),
            Self::ObjectMethod(id) => (17, id),
            Self::BuiltinMethod { set, index } => (18, pair(set, index)),
        };
        let [a, b, c, d] = data.to_le_bytes();
        [kind, a, b, c, d]
    }
}

#[cold]
fn unknown_type(kind: u8) -> ImageError {
    ImageError::damaged(format!("a value has the unknown type {kind}"))
}
