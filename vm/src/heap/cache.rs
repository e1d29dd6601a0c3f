//! What has been found out about properties, by the receiver's shape.
//!
//! Changes to the receiver give it another shape, so they need no care. An answer also depends on
//! the receiver's ancestors, and every change to one of those, whether by assignment, undo, restore
//! or `setSuperclassList`, reaches `parent_changed`, `parent_replaced` or `hierarchy_changed`. The
//! first two forget the answers for the properties concerned, and the last forgets all.

use std::rc::Rc;

use bytemuck::{Zeroable, zeroed_box};
use rustc_hash::FxHashMap;

use super::Found;
use super::shape::{LineageId, ShapeId, Shapes};
use crate::intrinsics::ClassId;
use crate::object::Plain;
use crate::value::{FunctionId, NativeId, ObjectId, PropId, Unpacked, Value};

/// A shape, scrambled one to one. Its upper half and a property's rank give a line, so a line that
/// has the right key is also about the right property.
#[derive(Clone, Copy, PartialEq, Eq, Zeroable)]
pub struct Key(u32);

impl Key {
    #[inline(always)]
    pub fn of(shape: ShapeId) -> Key {
        Key(shape.0.wrapping_mul(0x9e37_79b1))
    }

    #[inline(always)]
    fn place(self, rank: u16) -> u16 {
        (self.0 >> 16) as u16 ^ rank
    }
}

/// A cached answer. All zeros is none, so the table costs nothing until it is used.
#[derive(Clone, Copy, Zeroable)]
#[repr(align(16))]
pub struct Line {
    key: Key,
    /// A kind in the low bits, and above them what that kind says.
    detail: u32,
    pub value: Value,
}

const KIND_BITS: u32 = 3;
/// `value` is the result. The number leads to the holder; without one, the property is missing.
pub const DATA: u32 = 1;
/// The number is the receiver's slot.
pub const OWN: u32 = 2;
/// The number is the function, and `value` its definer.
pub const METHOD: u32 = 3;
/// The number is the native, and `value` its class.
pub const NATIVE: u32 = 4;
/// The number is a slot of the ancestor in `value`.
pub const VARIABLE: u32 = 5;
/// As `DATA`, but evaluating the property takes more than reading it.
const INVOLVED: u32 = 6;

impl Line {
    fn new(kind: u32, number: u32, value: Value) -> Line {
        Line {
            key: Key(0),
            detail: number << KIND_BITS | kind,
            value,
        }
    }

    pub fn own(slot: usize) -> Line {
        Line::new(OWN, slot as u32, Value::NIL)
    }

    #[inline(always)]
    pub fn kind(&self) -> u32 {
        self.detail & ((1 << KIND_BITS) - 1)
    }

    #[inline(always)]
    pub fn number(&self) -> u32 {
        self.detail >> KIND_BITS
    }

    /// For a receiver that has `propNotDefined`, to which a missing property is not simply `nil`.
    pub fn missing_with_fallback() -> Line {
        Line::new(INVOLVED, 0, Value::NIL)
    }

    pub fn is_missing(&self) -> bool {
        self.detail == DATA
    }
}

const LINES: usize = 1 << 16;
/// As many as fit before the map would double.
const MOST_INHERITED: usize = 7 << 11;
/// A chain of classes has as many ancestors, in all, as the square of its length.
const MOST_ANCESTORS: usize = 1 << 22;
const SMALL: usize = 1 << 11;
const RECENT_CLASSES: usize = 1 << 8;

/// The writing of a line, and the number of the one before it for the same property.
#[derive(Clone, Copy)]
struct Fill {
    place: u16,
    prop: PropId,
    previous: u16,
}

#[derive(Clone, Copy, Zeroable)]
struct Continuation {
    key: u64,
    definer: Value,
    line: Line,
}

#[derive(Clone, Copy, Zeroable)]
struct Addition {
    key: Key,
    prop: u16,
    slot: u16,
    shape: u32,
}

pub struct Caches {
    lines: Box<[Line; LINES]>,
    /// Properties are ranked from 1 as they are first used, which puts those that are used together
    /// side by side, in the same lines of the processor's cache.
    ranks: Box<[u16; LINES]>,
    last_rank: u16,
    /// Numbered from 1.
    fills: Vec<Fill>,
    latest_fills: Box<[u16; LINES]>,
    /// Numbered from 1.
    holders: Vec<ObjectId>,
    /// Inherited answers for each empty shape, which spare a new shape the search.
    inherited: FxHashMap<u64, Line>,
    /// What `inherited` reaches after a definer.
    continuations: Box<[Continuation; SMALL]>,
    /// Part of the keys of those two. Odd once the property has been assigned to in an ancestor.
    generations: Box<[u16; LINES]>,
    /// The shape after adding a property.
    additions: Box<[Addition; SMALL]>,
    /// Classes with the empty shapes of their instances.
    recent_classes: Box<[(Value, u32); RECENT_CLASSES]>,
    /// By lineage.
    pub ancestors: Vec<Option<Rc<[ObjectId]>>>,
    ancestor_count: usize,
    usual_sizes: Vec<u8>,
    /// `propNotDefined`.
    pub fallback: Option<PropId>,
}

impl Default for Caches {
    fn default() -> Caches {
        Caches {
            lines: zeroed_box(),
            ranks: zeroed_box(),
            last_rank: 0,
            fills: Vec::new(),
            latest_fills: zeroed_box(),
            holders: Vec::new(),
            inherited: FxHashMap::default(),
            continuations: zeroed_box(),
            generations: zeroed_box(),
            additions: zeroed_box(),
            recent_classes: zeroed_box(),
            ancestors: Vec::new(),
            ancestor_count: 0,
            usual_sizes: Vec::new(),
            fallback: None,
        }
    }
}

/// Answers.
impl Caches {
    /// A line of no kind is a miss too.
    #[inline(always)]
    pub fn line(&self, key: Key, prop: PropId) -> Option<&Line> {
        let place = key.place(self.ranks[usize::from(prop.0)]);
        Some(&self.lines[usize::from(place)]).filter(|line| line.key == key)
    }

    /// The slot of an own property, if that is cached.
    #[inline(always)]
    pub fn own_slot(&self, key: Key, prop: PropId) -> Option<usize> {
        let line = self.line(key, prop).filter(|line| line.kind() == OWN)?;
        Some(line.number() as usize)
    }

    /// `None` for a line of no kind.
    #[inline(always)]
    pub fn read(&self, line: &Line) -> Option<Found> {
        let (number, value) = (line.number(), line.value);
        Some(match line.kind() {
            OWN => Found::Own(number),
            DATA | INVOLVED => match self.holders.get((number as usize).wrapping_sub(1)) {
                Some(&holder) => Found::Shared { holder, value },
                None => Found::Missing,
            },
            METHOD => Found::Shared {
                holder: value.as_object()?,
                value: Value::from(Unpacked::Method(FunctionId(number))),
            },
            VARIABLE => Found::Variable {
                holder: value.as_object()?,
                slot: number,
            },
            NATIVE => Found::Native(
                NativeId(number as u16),
                *ClassId::ALL.get(value.as_int()? as usize)?,
            ),
            _ => return None,
        })
    }

    /// The line holds good until `make_room` is next called.
    pub fn line_for(&mut self, found: Found) -> Line {
        match found {
            Found::Own(slot) => Line::own(slot as usize),
            Found::Shared { holder, value } => match value.as_method() {
                Some(function) => Line::new(METHOD, function.0, holder.into()),
                None => {
                    self.holders.push(holder);
                    let kind = if value.is_executable() {
                        INVOLVED
                    } else {
                        DATA
                    };
                    Line::new(kind, self.holders.len() as u32, value)
                }
            },
            Found::Variable { holder, slot } => Line::new(VARIABLE, slot, holder.into()),
            Found::Native(native, class) => {
                Line::new(NATIVE, native.0.into(), Value::int(class as i32))
            }
            Found::Missing => Line::new(DATA, 0, Value::NIL),
        }
    }

    /// Call this before working out a line to keep.
    #[inline]
    pub fn make_room(&mut self) {
        if self.last_rank == u16::MAX {
            self.forget_answers();
            self.ranks.fill(0);
            self.last_rank = 0;
        }
        if self.fills.len().max(self.holders.len()) >= usize::from(u16::MAX) {
            self.forget_answers();
        }
    }

    pub fn keep(&mut self, key: Key, prop: PropId, line: Line) {
        let rank = &mut self.ranks[usize::from(prop.0)];
        if *rank == 0 {
            self.last_rank += 1;
            *rank = self.last_rank;
        }
        let (place, number) = (key.place(*rank), self.fills.len() as u16 + 1);
        self.lines[usize::from(place)] = Line { key, ..line };
        let previous = std::mem::replace(&mut self.latest_fills[usize::from(prop.0)], number);
        self.fills.push(Fill {
            place,
            prop,
            previous,
        });
    }

    pub fn keep_ancestors(&mut self, lineage: LineageId, ancestors: Rc<[ObjectId]>) {
        self.ancestor_count += ancestors.len();
        if self.ancestor_count > MOST_ANCESTORS {
            self.ancestors.clear();
            self.ancestor_count = ancestors.len();
        }
        let index = lineage.0 as usize;
        self.ancestors
            .resize(self.ancestors.len().max(index + 1), None);
        self.ancestors[index] = Some(ancestors);
    }

    /// Whether ancestors' values of the property must be read afresh each time.
    pub fn is_variable(&self, prop: PropId) -> bool {
        self.generations[usize::from(prop.0)] % 2 == 1
    }

    #[inline(always)]
    fn dated_key(&self, bare: ShapeId, prop: PropId) -> u64 {
        u64::from(bare.0) << 32
            | u64::from(prop.0) << 16
            | u64::from(self.generations[usize::from(prop.0)])
    }

    pub fn inherited(&self, bare: ShapeId, prop: PropId) -> Option<Line> {
        self.inherited.get(&self.dated_key(bare, prop)).copied()
    }

    pub fn keep_inherited(&mut self, bare: ShapeId, prop: PropId, line: Line) {
        if self.inherited.len() == MOST_INHERITED {
            self.inherited.clear();
        }
        self.inherited.insert(self.dated_key(bare, prop), line);
    }

    #[inline(always)]
    fn continuation_place(bare: ShapeId, definer: Value, prop: PropId) -> usize {
        (usize::from(Key::of(bare).place(prop.0)) ^ ((definer.bits() >> 32) as usize * 37)) % SMALL
    }

    #[inline(always)]
    pub fn continuation(&self, bare: ShapeId, definer: Value, prop: PropId) -> Option<&Line> {
        let entry = &self.continuations[Self::continuation_place(bare, definer, prop)];
        ((entry.key, entry.definer) == (self.dated_key(bare, prop), definer)).then_some(&entry.line)
    }

    pub fn keep_continuation(&mut self, bare: ShapeId, definer: Value, prop: PropId, line: Line) {
        let key = self.dated_key(bare, prop);
        self.continuations[Self::continuation_place(bare, definer, prop)] =
            Continuation { key, definer, line };
    }
}

/// Forgetting.
impl Caches {
    /// `moved` unless the ancestor had the property before and has it in the same slot now.
    pub fn parent_changed(&mut self, prop: PropId, moved: bool) {
        let generation = &mut self.generations[usize::from(prop.0)];
        if *generation % 2 == 1 && !moved {
            return;
        }
        let has_wrapped;
        (*generation, has_wrapped) = generation.overflowing_add(1 + *generation % 2);
        if has_wrapped || self.fallback == Some(prop) {
            return self.forget_answers();
        }
        let mut number = std::mem::take(&mut self.latest_fills[usize::from(prop.0)]);
        while let Some(fill) = self.fills.get(usize::from(number).wrapping_sub(1)) {
            self.lines[usize::from(fill.place)] = Line::zeroed();
            number = fill.previous;
        }
    }

    pub fn parent_replaced(&mut self, shapes: &Shapes, old: &Plain, new: &Plain) {
        let (old_props, new_props) = (shapes.props(old.shape), shapes.props(new.shape));
        let common = std::iter::zip(old_props, new_props)
            .take_while(|(old, new)| old == new)
            .count();
        for (slot, &prop) in old_props[..common].iter().enumerate() {
            if old.values[slot] != new.values[slot] {
                self.parent_changed(prop, false);
            }
        }
        for &prop in old_props[common..].iter().chain(&new_props[common..]) {
            self.parent_changed(prop, true);
        }
    }

    #[inline]
    pub fn hierarchy_changed(&mut self) {
        // Every search lists some ancestors, and own slots do not depend on any.
        if !self.ancestors.is_empty() {
            self.ancestors.clear();
            self.ancestor_count = 0;
            self.forget_answers();
        }
    }

    fn forget_answers(&mut self) {
        for fill in self.fills.drain(..) {
            self.lines[usize::from(fill.place)] = Line::zeroed();
            self.latest_fills[usize::from(fill.prop.0)] = 0;
        }
        self.continuations.fill(Continuation::zeroed());
        self.inherited.clear();
        self.holders.clear();
    }
}

/// Making and extending objects. Shapes last for ever, so none of this goes out of date.
impl Caches {
    /// The shape after adding the property, and its slot.
    #[inline(always)]
    pub fn addition(&self, key: Key, prop: PropId) -> Option<(ShapeId, usize)> {
        let entry = &self.additions[usize::from(key.place(prop.0)) % SMALL];
        (entry.key == key && entry.prop == prop.0)
            .then_some((ShapeId(entry.shape), entry.slot.into()))
    }

    pub fn keep_addition(&mut self, key: Key, prop: PropId, (shape, slot): (ShapeId, usize)) {
        self.additions[usize::from(key.place(prop.0)) % SMALL] = Addition {
            key,
            prop: prop.0,
            slot: slot as u16,
            shape: shape.0,
        };
    }

    #[inline(always)]
    pub fn instance_shape(&self, class: ObjectId) -> Option<ShapeId> {
        let (known, shape) = self.recent_classes[class.index() as usize % RECENT_CLASSES];
        (known == class.into()).then_some(ShapeId(shape))
    }

    pub fn keep_instance_shape(&mut self, class: ObjectId, shape: ShapeId) {
        self.recent_classes[class.index() as usize % RECENT_CLASSES] = (class.into(), shape.0);
    }

    /// How many slots to give a new instance, so that its constructor need not grow it.
    #[inline]
    pub fn usual_size(&self, lineage: LineageId) -> usize {
        self.usual_sizes
            .get(lineage.0 as usize)
            .map_or(0, |&size| size.into())
    }

    pub fn note_size(&mut self, lineage: LineageId, size: usize) {
        let index = lineage.0 as usize;
        self.usual_sizes
            .resize(self.usual_sizes.len().max(index + 1), 0);
        self.usual_sizes[index] = self.usual_sizes[index].max(size.min(12) as u8);
    }
}
