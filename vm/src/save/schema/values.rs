//! Values, code locations, and the definitions and identities that a record's head gives them.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

use crate::code::{CodePlace, T3Place};
use crate::items::Items;
use crate::save::numbering::{ACTIVE, Definition, Key, Numbering};
use crate::save::update::{Identity, Likeness, Portable};
use crate::value::{FunctionId, NativeId, ObjectId, PropId, Unpacked, Value};

mirror! {
    enum T3Place {
        "Within" => Within(u32),
        "Before" => Before(u32, u32),
        "Start" => Start,
        "Task" => Task,
        "Outside" => Outside,
    }
}

mirror! {
    enum Definition {
        "t" => Text(String),
        "l" => List(Vec<i64>),
        "o" => Object(u32),
        "n" => New(i64),
        "p" => Prop(u16),
        "e" => Enum(u32),
        "f" => Function(u32),
        "c" => Code(ByteBuf, Vec<([u8; 5], i64)>),
        "b" => Builtin(String, String),
        "x" => Gone,
    }
}

mirror! {
    enum Identity {
        "n" => Named(String),
        "r" => Reused(String),
        "k" => Class(String),
        "w" => Within(i64, String, Likeness, Option<String>),
        "m" => Method(i64, String),
        "c" => Copied,
    }
}

mirror! {
    struct Portable {
        "identities" => identities: Vec<(usize, Identity)>,
        "code" => code: Vec<(i64, Definition)>,
        #[serde(default)]
        "undeclared" => undeclared_props: Option<Vec<(i64, i64)>>,
    }
}

mirror! {
    struct Likeness {
        "class" => class: String,
        "traits" => traits: Vec<u32>,
        "rival" => rival: Option<u32>,
        "twins" => twins: (usize, usize),
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_i64(ACTIVE.with_borrow_mut(|numbering| numbering.encode(*self)))
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
        let code = i64::deserialize(deserializer)?;
        ACTIVE
            .with_borrow(|numbering| numbering.decode(code))
            .ok_or_else(|| D::Error::custom("a value is not defined"))
    }
}

macro_rules! as_values {
    ($($name:ty: $variant:ident, $gone:expr;)*) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Value::from(*self).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                match Value::deserialize(deserializer)?.unpack() {
                    Unpacked::$variant(id) => Some(id),
                    Unpacked::Nil => $gone,
                    _ => None,
                }
                .ok_or_else(|| D::Error::custom("a value is of the wrong type"))
            }
        }
    )*};
}

as_values! {
    ObjectId: Object, Some(ObjectId::none());
    PropId: Prop, Some(PropId(0));
    NativeId: Builtin, None;
}

impl Serialize for FunctionId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Value::from(*self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for FunctionId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<FunctionId, D::Error> {
        let code = i64::deserialize(deserializer)?;
        ACTIVE
            .with_borrow(|numbering| numbering.running(code))
            .ok_or_else(|| D::Error::custom("a function is not defined"))
    }
}

impl Serialize for Key {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Key, D::Error> {
        let code = i64::deserialize(deserializer)?;
        let key = ACTIVE.with_borrow(|numbering| match Numbering::number_of(code) {
            Some(number) if numbering.lost.contains(&number) => Some(Value::EMPTY),
            _ => numbering.decode(code),
        });
        key.map(Key)
            .ok_or_else(|| D::Error::custom("a key is not defined"))
    }
}

impl Serialize for CodePlace {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer
            .serialize_u32(ACTIVE.with_borrow_mut(|numbering| numbering.intern_location(*self)))
    }
}

impl<'de> Deserialize<'de> for CodePlace {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<CodePlace, D::Error> {
        let number = usize::deserialize(deserializer)?;
        ACTIVE
            .with_borrow(|numbering| numbering.places.get(number).copied())
            .ok_or_else(|| D::Error::custom("a code location is not defined"))
    }
}

impl<T: Copy + Default + Serialize> Serialize for Items<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_shared().serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Items<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Vec::deserialize(deserializer)?.into_iter().collect())
    }
}
