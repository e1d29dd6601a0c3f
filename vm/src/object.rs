//! What an object holds. Every kind of state is cheap to clone and is copied on write, so history
//! keeps a state simply by keeping a clone.

use std::cmp::Ordering;
use std::rc::Rc;

use clew_image::ObjectData;

use crate::error::Result;
use crate::heap::{Heap, ShapeId};
use crate::intrinsics::{ClassId, Intrinsic};
use crate::items::Items;
use crate::program::{Dumper, Loader};
use crate::table::Table;
use crate::value::{FunctionId, Value};

#[derive(Clone, Default, PartialEq)]
pub enum State {
    /// The object does not exist in this version of the world.
    #[default]
    Absent,
    Plain(Plain),
    Vector(Items<Value>),
    /// A function pointer followed by the contexts that it captured.
    Closure(Items<Value>),
    Table(Rc<Table>),
    Cursor(Cursor),
    /// The object that stands for an intrinsic class, with that class's own data.
    Class(ClassId, Value),
    Other(Intrinsic),
}

/// A `TadsObject`.
#[derive(Clone)]
pub struct Plain {
    pub shape: ShapeId,
    pub role: Role,
    pub finalized: bool,
    /// In the shape's order. Spare slots at the end hold `nil`.
    pub values: Rc<[Value]>,
    /// The newest `saveState()` clone, which holds the one before it in the same way.
    pub snapshot: Option<Snapshot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Instance,
    Class,
    /// A layer of `modify` on an intrinsic class.
    Modifier,
}

#[derive(Clone)]
pub struct Snapshot(pub Rc<Plain>);

/// An iterator. It always reads `source` as it is now; one over a snapshot has a private copy.
#[derive(Clone, Copy, PartialEq)]
pub struct Cursor {
    pub source: Value,
    /// How many positions have been passed.
    pub position: u32,
    pub over_table: bool,
    /// How many positions it may pass. Elements that a Vector gains meanwhile are not visited.
    pub limit: u32,
}

impl Plain {
    /// History keeps a large object as edits, and shares the values of a small one.
    pub fn is_large(&self) -> bool {
        self.values.len() >= 12
    }

    pub fn differs_only_in_values(&self, other: &Plain) -> bool {
        let traits = |plain: &Plain| {
            (
                plain.shape,
                plain.role,
                plain.finalized,
                plain.snapshot.as_ref().map(|older| Rc::as_ptr(&older.0)),
            )
        };
        traits(self) == traits(other)
    }

    /// Visits each slot whose value differs from `earlier`'s, unless more than values differs.
    #[inline]
    pub fn edits_since(&self, earlier: &Plain, mut visit: impl FnMut(usize, Value)) -> bool {
        if self.values.len() != earlier.values.len() || !self.differs_only_in_values(earlier) {
            return false;
        }
        const GROUP: usize = 8;
        let mut compare = |start: usize, new: &[Value], old: &[Value]| {
            for (slot, (&new, &old)) in (start..).zip(std::iter::zip(new, old)) {
                if new != old {
                    visit(slot, new);
                }
            }
        };
        let ((new, new_rest), (old, old_rest)) = (
            self.values.as_chunks::<GROUP>(),
            earlier.values.as_chunks::<GROUP>(),
        );
        for (index, (new, old)) in std::iter::zip(new, old).enumerate() {
            // Testing a whole group without stopping lets the compiler use vector instructions.
            if std::iter::zip(new, old).fold(0, |bits, (new, old)| bits | new.bits() ^ old.bits())
                != 0
            {
                compare(index * GROUP, new, old);
            }
        }
        compare(new.len() * GROUP, new_rest, old_rest);
        true
    }

    /// This state, then its snapshots from the newest.
    pub fn with_snapshots(&self) -> impl Iterator<Item = &Plain> {
        std::iter::successors(Some(self), |plain| {
            plain.snapshot.as_ref().map(|older| &*older.0)
        })
    }
}

impl PartialEq for Plain {
    fn eq(&self, other: &Plain) -> bool {
        let shared = self.values.len().min(other.values.len());
        self.differs_only_in_values(other)
            && (Rc::ptr_eq(&self.values, &other.values)
                || self.values[..shared] == other.values[..shared])
    }
}

impl Drop for Snapshot {
    /// Unlinks a deep stack in a loop, where the derived drop would recurse.
    #[inline]
    fn drop(&mut self) {
        let mut next = Rc::get_mut(&mut self.0).and_then(|plain| plain.snapshot.take());
        while let Some(mut snapshot) = next {
            next = Rc::get_mut(&mut snapshot.0).and_then(|plain| plain.snapshot.take());
        }
    }
}

impl State {
    #[inline]
    pub fn is_absent(&self) -> bool {
        matches!(self, State::Absent)
    }

    #[inline(always)]
    pub fn as_plain(&self) -> Option<&Plain> {
        match self {
            State::Plain(plain) => Some(plain),
            _ => None,
        }
    }

    #[inline]
    pub fn class(&self) -> ClassId {
        match self {
            State::Absent => ClassId::Object,
            State::Plain(_) => ClassId::TadsObject,
            State::Vector(_) => ClassId::Vector,
            State::Closure(_) => ClassId::AnonFuncPtr,
            State::Table(table) if table.is_weak() => ClassId::WeakRefLookupTable,
            State::Table(_) => ClassId::LookupTable,
            State::Cursor(cursor) if cursor.over_table => ClassId::LookupTableIterator,
            State::Cursor(_) => ClassId::IndexedIterator,
            State::Class(..) => ClassId::IntrinsicClass,
            State::Other(other) => other.class(),
        }
    }

    /// The shape under which lookups are cached.
    #[inline(always)]
    pub fn shape(&self) -> ShapeId {
        match self {
            State::Plain(plain) => plain.shape,
            State::Class(class, _) => ShapeId::of_class_object(*class),
            other => ShapeId::of_instance(other.class()),
        }
    }

    /// Roughly the memory that this state holds and `earlier` does not.
    #[inline]
    pub fn bytes_since(&self, earlier: &State) -> usize {
        match (self, earlier) {
            (State::Plain(plain), _) => 16 + size_of_val(&*plain.values),
            (State::Vector(items), State::Vector(old)) => items.bytes_since(Some(old)),
            (State::Vector(items) | State::Closure(items), _) => items.bytes_since(None),
            (State::Table(table), State::Table(old)) => table.bytes_since(Some(old)),
            (State::Table(table), _) => table.bytes_since(None),
            (State::Other(other), State::Absent) => other.kind().size(),
            // Large kinds share most of their storage from one version to the next.
            (State::Other(other), _) => other.kind().size().min(4096),
            (State::Absent | State::Cursor(_) | State::Class(..), _) => 0,
        }
    }

    /// Removes the weak references that `is_dead` picks.
    pub fn drop_weak(&mut self, is_dead: &dyn Fn(Value) -> bool) {
        match self {
            State::Table(table) => Rc::make_mut(table).drop_weak(is_dead),
            State::Other(other) => other.kind_mut().drop_weak(is_dead),
            _ => {}
        }
    }

    pub fn trace_weak(&self, visit: &mut dyn FnMut(Value)) {
        match self {
            State::Table(table) if table.is_weak() => {
                table.iter().for_each(|(_, value)| visit(value))
            }
            State::Other(other) => other.kind().trace_weak(visit),
            _ => {}
        }
    }
}

/// The state of an intrinsic class that the interpreter does not handle itself.
///
/// A kind is also `Clone + PartialEq`, and has a row in `Intrinsic` and in `save::schema`.
/// Saves translate `Value`, `ObjectId`, `PropId` and `FunctionId` fields, so a kind never keeps
/// their raw numbers, nor anything ordered or hashed by them, in a field that is saved.
pub trait Kind {
    /// Visits each value that the state keeps alive.
    fn trace(&self, _visit: &mut dyn FnMut(Value)) {}

    /// Visits each object that the state refers to without keeping it alive.
    fn trace_weak(&self, _visit: &mut dyn FnMut(Value)) {}

    fn drop_weak(&mut self, _is_dead: &dyn Fn(Value) -> bool) {}

    /// Roughly the bytes held, to pace collection and to budget history.
    fn size(&self) -> usize {
        64
    }

    /// The result of `toString`, for a kind that has its own.
    fn to_text(&self, _heap: &Heap) -> Option<String> {
        None
    }

    /// Whether this equals `other`, which is not this very object.
    fn equals(&self, _heap: &Heap, _other: Value) -> bool {
        false
    }

    fn compare(&self, _heap: &Heap, _other: Value) -> Option<Ordering> {
        None
    }

    /// A kind that defines `equals` must give the `Heap::hash` of the values that it equals.
    fn hash_code(&self, _heap: &Heap) -> Option<u32> {
        None
    }

    /// The code to run, for a kind that can be called like a function.
    fn entry(&self) -> Option<FunctionId> {
        None
    }

    /// Builds the state from an image's record, if the record is of this kind. Other objects have
    /// their ids by now but perhaps not their states.
    fn from_record(_record: &ObjectData, _loader: &mut Loader) -> Option<Result<Self>>
    where
        Self: Sized,
    {
        None
    }

    /// The record that preinit writes. `None` leaves the object out, and references become `nil`.
    fn to_record(&self, _dumper: &mut Dumper) -> Result<Option<ObjectData>> {
        Ok(None)
    }
}

/// Picks one kind out of a [`State`].
pub trait Stored: Clone + Sized {
    fn within(state: &State) -> Option<&Rc<Self>>;
    fn within_mut(state: &mut State) -> Option<&mut Rc<Self>>;
    fn into_state(self) -> State;
}

impl Stored for Table {
    #[inline]
    fn within(state: &State) -> Option<&Rc<Self>> {
        if let State::Table(table) = state {
            Some(table)
        } else {
            None
        }
    }

    #[inline]
    fn within_mut(state: &mut State) -> Option<&mut Rc<Self>> {
        if let State::Table(table) = state {
            Some(table)
        } else {
            None
        }
    }

    fn into_state(self) -> State {
        State::Table(Rc::new(self))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_sizes_that_speed_depends_on() {
        assert_eq!(size_of::<crate::value::Value>(), 8);
        assert_eq!(size_of::<super::State>(), 32);
        assert_eq!(size_of::<crate::code::Op>(), 16);
    }
}
