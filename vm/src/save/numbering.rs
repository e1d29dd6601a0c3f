//! How values appear in a file.
//!
//! An integer stands for itself. Anything else is given a number when it is first written, and the
//! file has a [`Definition`] for each number. So nothing stored depends on this process's slots,
//! and a build with other ids can be matched to the definitions alone.
//!
//! Serde passes no context, so the numbering is in a thread-local for the span of one call.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::code::{CodePlace, T3Place};
use crate::value::{FunctionId, Unpacked, Value};

pub enum Definition {
    Text(String),
    List(Vec<i64>),
    /// An object of the image, by its id.
    Object(u32),
    /// An object made at run time: twice its place in the order of creation, plus one if transient.
    /// It is stored as its difference from the one before, which compresses far better.
    New(i64),
    Prop(u16),
    Enum(u32),
    /// A function of the image, by its offset.
    Function(u32),
    /// A function with its code, and what each of its operands stands for.
    Code(serde_bytes::ByteBuf, Vec<([u8; 5], i64)>),
    /// The class or function set, and the name.
    Builtin(String, String),
    /// Left out, and read as `nil`.
    Gone,
}

/// The function, the place in it and the register that awaits a result.
pub type PlaceDefinition = (i64, T3Place, u16);

/// These have the first numbers, and need no definitions.
const CONSTANTS: [Unpacked; 4] = [
    Unpacked::Nil,
    Unpacked::True,
    Unpacked::Empty,
    Unpacked::Function(crate::code::TASK),
];

pub struct Numbering {
    numbers: FxHashMap<Value, u32>,
    pub values: Vec<Value>,
    place_numbers: FxHashMap<CodePlace, u32>,
    pub places: Vec<CodePlace>,
    /// By number, the code that came in the file. Frames go on in it, whatever calls would run.
    pub old_code: FxHashMap<usize, FunctionId>,
    /// The numbers of what another build had and this one has not.
    pub lost: FxHashSet<usize>,
}

impl Default for Numbering {
    fn default() -> Numbering {
        let values: Vec<Value> = CONSTANTS.map(Value::from).into();
        Numbering {
            numbers: values.iter().copied().zip(0..).collect(),
            values,
            place_numbers: FxHashMap::default(),
            places: Vec::new(),
            old_code: FxHashMap::default(),
            lost: FxHashSet::default(),
        }
    }
}

thread_local! {
    pub(super) static ACTIVE: RefCell<Numbering> = RefCell::default();
}

impl Numbering {
    /// Makes this the numbering of whatever `work` serialises or deserialises.
    pub fn apply<T>(&mut self, work: impl FnOnce() -> T) -> T {
        ACTIVE.with_borrow_mut(|active| std::mem::swap(active, self));
        let result = work();
        ACTIVE.with_borrow_mut(|active| std::mem::swap(active, self));
        result
    }

    /// Makes the picked values, among those from number `first` on, new again if they are met again.
    pub fn forget(&mut self, first: usize, pick: impl Fn(Value) -> bool) {
        for value in self.values[first..].iter().filter(|&&value| pick(value)) {
            self.numbers.remove(value);
        }
    }

    /// Integers are zigzagged into the non-negative codes. The lowest bit of a negative code tells
    /// a value that runs when evaluated from the ordinary one.
    pub fn encode(&mut self, value: Value) -> i64 {
        if let Some(number) = value.as_int() {
            return i64::from(((number << 1) ^ (number >> 31)) as u32);
        }
        let inert = value.inert();
        let number = *self.numbers.entry(inert).or_insert_with(|| {
            self.values.push(inert);
            self.values.len() as u32 - 1
        });
        !(i64::from(number) << 1 | i64::from(inert != value))
    }

    /// Returns the index of `location` in `places`, and appends it if it is new.
    pub fn intern_location(&mut self, location: CodePlace) -> u32 {
        *self.place_numbers.entry(location).or_insert_with(|| {
            self.places.push(location);
            self.places.len() as u32 - 1
        })
    }

    pub fn number_of(code: i64) -> Option<usize> {
        usize::try_from(!code >> 1).ok()
    }

    pub fn code_of(number: usize) -> i64 {
        !((number as i64) << 1)
    }

    /// The code that a frame in this function is running.
    pub fn running(&self, code: i64) -> Option<FunctionId> {
        let old = self.old_code.get(&Numbering::number_of(code)?);
        match (old, self.decode(code)?.unpack()) {
            (Some(&function), _) | (None, Unpacked::Function(function)) => Some(function),
            _ => None,
        }
    }

    pub fn decode(&self, code: i64) -> Option<Value> {
        if code >= 0 {
            let zigzag = u32::try_from(code).ok()?;
            return Some(Value::int((zigzag >> 1) as i32 ^ -((zigzag & 1) as i32)));
        }
        let value = *self.values.get(Numbering::number_of(code)?)?;
        Some(if !code & 1 == 0 {
            value
        } else {
            value.active().unwrap_or_default()
        })
    }
}

/// A table's key. One that this build lacks leaves its slot empty, and does not become `nil`.
pub struct Key(pub Value);
