//! Values, eight bytes each.
//!
//! The low byte is a tag and the high half a payload. An object keeps its slot's version in the
//! bits between, so a reference to a freed object never finds the slot's next tenant. `nil` is 0
//! and the integer zero is 1, which makes a truth test one comparison.

use std::fmt;

use bytemuck::Zeroable;
use slotmap::{Key, KeyData};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Zeroable)]
#[repr(transparent)]
pub struct Value(u64);

/// A [`Value`] taken apart for matching.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unpacked {
    Nil,
    True,
    Int(i32),
    Prop(PropId),
    Function(FunctionId),
    Enum(u32),
    Builtin(NativeId),
    Object(ObjectId),
    Text(TextId),
    List(ListId),
    /// A list on its way to becoming a call's arguments.
    Spread(ListId),
    /// No value at all. Stories never see it.
    Empty,
    /// The remaining kinds are held only by properties, and run when the property is evaluated.
    Method(FunctionId),
    Say(TextId),
    ObjectMethod(ObjectId),
    BuiltinMethod(NativeId),
}

const NIL: u8 = 0;
const INT: u8 = 1;
const TRUE: u8 = 2;
const PROP: u8 = 3;
const FUNCTION: u8 = 4;
const ENUM: u8 = 5;
const BUILTIN: u8 = 6;
const EMPTY: u8 = 7;
const OBJECT: u8 = 8;
const TEXT: u8 = 9;
const LIST: u8 = 10;
const SPREAD: u8 = 11;
const METHOD: u8 = 12;
const SAY: u8 = 13;
const OBJECT_METHOD: u8 = 14;
const BUILTIN_METHOD: u8 = 15;

impl Value {
    pub const NIL: Value = Value::pack(NIL, 0);
    pub const TRUE: Value = Value::pack(TRUE, 0);
    pub const EMPTY: Value = Value::pack(EMPTY, 0);
    /// Executable, yet nothing that can run: stands for a property that is still to be looked up.
    pub const UNRESOLVED: Value = Value::pack(u8::MAX, 0);

    const fn pack(tag: u8, payload: u32) -> Value {
        Value((payload as u64) << 32 | tag as u64)
    }

    #[inline(always)]
    fn tag(self) -> u8 {
        self.0 as u8
    }

    #[inline(always)]
    fn payload(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    fn retag(self, tag: u8) -> Value {
        Value(self.0 & !0xff | u64::from(tag))
    }

    #[inline(always)]
    pub const fn int(number: i32) -> Value {
        Value::pack(INT, number as u32)
    }

    /// A length or a position, which the limits on collections keep within range.
    #[inline]
    pub fn count(count: usize) -> Value {
        Value::int(count as i32)
    }

    #[inline(always)]
    pub fn unpack(self) -> Unpacked {
        let payload = self.payload();
        match self.tag() {
            NIL => Unpacked::Nil,
            INT => Unpacked::Int(payload as i32),
            TRUE => Unpacked::True,
            PROP => Unpacked::Prop(PropId(payload as u16)),
            FUNCTION => Unpacked::Function(FunctionId(payload)),
            ENUM => Unpacked::Enum(payload),
            BUILTIN => Unpacked::Builtin(NativeId(payload as u16)),
            OBJECT => Unpacked::Object(ObjectId(self)),
            TEXT => Unpacked::Text(TextId(payload)),
            LIST => Unpacked::List(ListId(payload)),
            SPREAD => Unpacked::Spread(ListId(payload)),
            METHOD => Unpacked::Method(FunctionId(payload)),
            SAY => Unpacked::Say(TextId(payload)),
            OBJECT_METHOD => Unpacked::ObjectMethod(ObjectId(self.retag(OBJECT))),
            BUILTIN_METHOD => Unpacked::BuiltinMethod(NativeId(payload as u16)),
            _ => Unpacked::Empty,
        }
    }

    #[inline(always)]
    pub fn is_nil(self) -> bool {
        self == Value::NIL
    }

    /// Only `nil` and the integer zero are false.
    #[inline(always)]
    pub fn is_true(self) -> bool {
        self.0 > 1
    }

    /// Whether the value refers to nothing in the heap, so that equal means identical.
    #[inline(always)]
    pub fn is_immediate(self) -> bool {
        self.tag() < OBJECT
    }

    /// Whether a property holding this runs something when evaluated.
    #[inline(always)]
    pub fn is_executable(self) -> bool {
        self.tag() >= METHOD
    }

    #[inline(always)]
    pub fn as_int(self) -> Option<i32> {
        (self.tag() == INT).then_some(self.payload() as i32)
    }

    #[inline(always)]
    pub fn as_object(self) -> Option<ObjectId> {
        (self.tag() == OBJECT).then_some(ObjectId(self))
    }

    #[inline(always)]
    pub fn as_text(self) -> Option<TextId> {
        (self.tag() == TEXT).then_some(TextId(self.payload()))
    }

    #[inline(always)]
    pub fn as_list(self) -> Option<ListId> {
        (self.tag() == LIST).then_some(ListId(self.payload()))
    }

    #[inline(always)]
    pub fn as_prop(self) -> Option<PropId> {
        (self.tag() == PROP).then_some(PropId(self.payload() as u16))
    }

    #[inline(always)]
    pub fn as_method(self) -> Option<FunctionId> {
        (self.tag() == METHOD).then_some(FunctionId(self.payload()))
    }

    /// The ordinary value behind an executable or spread one; any other value unchanged.
    pub fn inert(self) -> Value {
        match self.tag() {
            METHOD => self.retag(FUNCTION),
            SAY => self.retag(TEXT),
            OBJECT_METHOD => self.retag(OBJECT),
            BUILTIN_METHOD => self.retag(BUILTIN),
            SPREAD => self.retag(LIST),
            _ => self,
        }
    }

    /// The inverse of [`Value::inert`].
    pub fn active(self) -> Option<Value> {
        Some(self.retag(match self.tag() {
            FUNCTION => METHOD,
            TEXT => SAY,
            OBJECT => OBJECT_METHOD,
            BUILTIN => BUILTIN_METHOD,
            LIST => SPREAD,
            _ => return None,
        }))
    }

    pub fn bits(self) -> u64 {
        self.0
    }
}

impl From<Unpacked> for Value {
    #[inline(always)]
    fn from(unpacked: Unpacked) -> Value {
        match unpacked {
            Unpacked::Nil => Value::NIL,
            Unpacked::True => Value::TRUE,
            Unpacked::Empty => Value::EMPTY,
            Unpacked::Int(number) => Value::int(number),
            Unpacked::Prop(prop) => Value::pack(PROP, prop.0.into()),
            Unpacked::Function(function) => Value::pack(FUNCTION, function.0),
            Unpacked::Enum(number) => Value::pack(ENUM, number),
            Unpacked::Builtin(native) => Value::pack(BUILTIN, native.0.into()),
            Unpacked::Object(object) => object.0,
            Unpacked::Text(text) => Value::pack(TEXT, text.0),
            Unpacked::List(list) => Value::pack(LIST, list.0),
            Unpacked::Spread(list) => Value::pack(SPREAD, list.0),
            Unpacked::Method(function) => Value::pack(METHOD, function.0),
            Unpacked::Say(text) => Value::pack(SAY, text.0),
            Unpacked::ObjectMethod(object) => object.0.retag(OBJECT_METHOD),
            Unpacked::BuiltinMethod(native) => Value::pack(BUILTIN_METHOD, native.0.into()),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.unpack().fmt(formatter)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PropId(pub u16);

/// A position in the table of functions, not a code offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(pub u32);

/// A position in the catalogue of built-in functions and methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NativeId(pub u16);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ListId(pub u32);

/// A value known to be an object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ObjectId(Value);

slotmap::new_key_type! { pub struct SlotKey; }

impl ObjectId {
    /// The last version that fits in a value. A slot that reaches it is never reused.
    const LAST_VERSION: u32 = 0xff_ffff;

    #[inline(always)]
    pub fn from_key(key: SlotKey) -> ObjectId {
        let bits = key.data().as_ffi();
        ObjectId(Value(bits << 32 | (bits >> 32) << 8 | u64::from(OBJECT)))
    }

    #[inline(always)]
    pub fn key(self) -> SlotKey {
        KeyData::from_ffi(u64::from(self.version()) << 32 | u64::from(self.index())).into()
    }

    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0.payload()
    }

    #[inline(always)]
    fn version(self) -> u32 {
        self.0.0 as u32 >> 8
    }

    /// Stands for an object that a save refers to and that no longer exists.
    pub fn none() -> ObjectId {
        ObjectId::from_key(SlotKey::null())
    }

    pub fn is_last_version(self) -> bool {
        self.version() == Self::LAST_VERSION
    }
}

impl Ord for ObjectId {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.0.0.cmp(&other.0.0)
    }
}

impl PartialOrd for ObjectId {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "#{}v{}", self.index(), self.version())
    }
}

macro_rules! values_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            #[inline(always)]
            fn from(source: $source) -> Value {
                Value::from(Unpacked::$variant(source))
            }
        }
    )*};
}

values_from!(
    i32 => Int, PropId => Prop, FunctionId => Function, NativeId => Builtin,
    ObjectId => Object, TextId => Text, ListId => List
);

impl From<bool> for Value {
    #[inline(always)]
    fn from(truth: bool) -> Value {
        if truth { Value::TRUE } else { Value::NIL }
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline(always)]
    fn from(option: Option<T>) -> Value {
        match option {
            Some(inner) => inner.into(),
            None => Value::NIL,
        }
    }
}
