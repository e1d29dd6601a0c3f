//! An object's state, stored as its difference from an earlier one.

use std::rc::Rc;

use super::container::{SaveError, damaged};
use super::numbering::Key;
use crate::heap::Heap;
use crate::intrinsics::Intrinsic;
use crate::items::Items;
use crate::object::{Cursor, Plain, Role, Snapshot, State, Stored};
use crate::table::{Parts, Table};
use crate::value::{ObjectId, PropId, Value};

type Props = Vec<(PropId, Value)>;

pub enum Patch {
    Gone,
    /// Properties to set, and nothing else.
    Props(Props),
    /// A new instance: its superclasses and its properties.
    Instance(Vec<ObjectId>, Props),
    /// How many of the oldest snapshots stay; then the other snapshots from the oldest, and the
    /// object itself, each as a difference from the earlier state.
    Plain(usize, Vec<Layer>),
    /// How many elements stay at the start and at the end, and what comes between.
    Vector(usize, usize, Vec<Value>),
    Closure(Items<Value>),
    Table(Parts),
    /// The number of slots, those that differ, the free ones and the default.
    Slots(usize, Vec<(usize, Key, Value)>, Vec<u32>, Value),
    Cursor(Cursor),
    ClassData(Value),
    Other(Intrinsic),
}

pub struct Layer {
    pub(crate) parents: Option<Vec<ObjectId>>,
    pub(crate) removed: Vec<PropId>,
    pub(crate) set: Props,
    pub(crate) role: Role,
    pub(crate) finalized: bool,
}

impl Patch {
    /// A property that `always` picks is stored even if it has not changed.
    pub fn between(
        heap: &Heap,
        before: &State,
        after: &State,
        always: &dyn Fn(Value) -> bool,
    ) -> Patch {
        match (before, after) {
            (_, State::Absent) => Patch::Gone,
            (_, State::Plain(after)) => plain_patch(heap, before.as_plain(), after, always),
            (_, State::Vector(after)) => {
                let (before, after) = (
                    if let State::Vector(before) = before {
                        before.to_shared()
                    } else {
                        Rc::default()
                    },
                    after.to_shared(),
                );
                let same = |(before, after): &(&Value, &Value)| before == after;
                let start = before.iter().zip(after.iter()).take_while(same).count();
                let end = before[start..]
                    .iter()
                    .rev()
                    .zip(after[start..].iter().rev())
                    .take_while(same)
                    .count();
                Patch::Vector(start, end, after[start..after.len() - end].to_vec())
            }
            (State::Table(before), State::Table(after)) => {
                let (before, after) = (
                    Parts::from(Table::clone(before)),
                    Parts::from(Table::clone(after)),
                );
                let slots = after
                    .slots
                    .iter()
                    .enumerate()
                    .filter(|&(slot, entry)| before.slots.get(slot) != Some(entry));
                Patch::Slots(
                    after.slots.len(),
                    slots
                        .map(|(slot, &(key, value))| (slot, Key(key), value))
                        .collect(),
                    after.free,
                    after.default,
                )
            }
            (_, State::Table(table)) => Patch::Table(Table::clone(table).into()),
            (_, State::Closure(items)) => Patch::Closure(items.clone()),
            (_, State::Cursor(cursor)) => Patch::Cursor(*cursor),
            (_, State::Class(_, data)) => Patch::ClassData(*data),
            (_, State::Other(other)) => Patch::Other(other.clone()),
        }
    }

    /// Stores a property that is back at its value in the image as `Value::EMPTY`, so that another
    /// build gives it the value in its own.
    pub fn mark_unchanged(&mut self, heap: &Heap, source: &Plain) {
        self.for_each_prop(|prop, value| {
            let original = heap.value_in(source, prop);
            if original.is_some_and(|original| heap.is_identical(original, *value)) {
                *value = Value::EMPTY;
            }
        });
    }

    /// The inverse of [`Patch::mark_unchanged`]. `missing` serves where `source` lacks the property.
    pub fn take_unchanged_from(&mut self, heap: &Heap, source: Option<&State>, missing: Value) {
        let source = source.and_then(State::as_plain);
        self.for_each_prop(|prop, value| {
            if *value == Value::EMPTY {
                let own = source.and_then(|source| heap.value_in(source, prop));
                *value = own.unwrap_or(missing);
            }
        });
    }

    pub fn for_each_prop(&mut self, mut visit: impl FnMut(PropId, &mut Value)) {
        let mut visit_all =
            |set: &mut Props| set.iter_mut().for_each(|(prop, value)| visit(*prop, value));
        match self {
            Patch::Props(set) => visit_all(set),
            Patch::Plain(_, layers) => layers
                .iter_mut()
                .for_each(|layer| visit_all(&mut layer.set)),
            _ => {}
        }
    }

    /// A table still needs rehashing. Properties and superclasses that no longer exist are dropped.
    pub fn apply(self, heap: &mut Heap, before: &State) -> Result<State, SaveError> {
        let mismatch = || damaged("an object's changes do not fit it");
        let simple = |parents, set, role, finalized| Layer {
            parents,
            removed: Vec::new(),
            set,
            role,
            finalized,
        };
        let after = match (self, before) {
            (Patch::Gone, _) => return Ok(State::Absent),
            (Patch::Props(set), State::Plain(before)) => {
                let plain =
                    simple(None, set, before.role, before.finalized).apply(heap, Some(before));
                State::Plain(Plain {
                    snapshot: before.snapshot.clone(),
                    ..plain
                })
            }
            (Patch::Instance(parents, set), _) => {
                State::Plain(simple(Some(parents), set, Role::Instance, false).apply(heap, None))
            }
            (Patch::Plain(staying, layers), _) => {
                let before = before.as_plain();
                let older: Vec<_> = before
                    .iter()
                    .flat_map(|plain| plain.with_snapshots())
                    .filter_map(|plain| plain.snapshot.as_ref())
                    .collect();
                let mut snapshot = older
                    .get(older.len().checked_sub(staying).ok_or_else(mismatch)?)
                    .map(|&kept| kept.clone());
                for layer in layers {
                    snapshot = Some(Snapshot(Rc::new(Plain {
                        snapshot,
                        ..layer.apply(heap, before)
                    })));
                }
                State::Plain(Plain::clone(&snapshot.ok_or_else(mismatch)?.0))
            }
            (Patch::Vector(0, 0, values), _) => State::Vector(values.as_slice().into()),
            (Patch::Vector(start, end, values), State::Vector(before))
                if start.saturating_add(end) <= before.len() =>
            {
                let mut items = before.clone();
                items.splice(start..before.len() - end, &values);
                State::Vector(items)
            }
            (Patch::Slots(count, changed, free, default), State::Table(before)) => {
                let mut parts = Parts {
                    free,
                    default,
                    ..Table::clone(before).into()
                };
                parts.slots.resize(
                    count.min(parts.slots.len() + changed.len()),
                    (Value::EMPTY, Value::NIL),
                );
                for (slot, Key(key), value) in changed {
                    *parts.slots.get_mut(slot).ok_or_else(mismatch)? = (key, value);
                }
                Table::from(parts).into_state()
            }
            (Patch::Table(parts), _) => Table::from(parts).into_state(),
            (Patch::Closure(items), _) => State::Closure(items),
            (Patch::Cursor(cursor), _) => State::Cursor(cursor),
            (Patch::ClassData(data), State::Class(class, _)) => State::Class(*class, data),
            (Patch::Other(other), _) => State::Other(other),
            _ => return Err(mismatch()),
        };
        if before.is_absent() || before.class() == after.class() {
            Ok(after)
        } else {
            Err(mismatch())
        }
    }
}

fn plain_patch(
    heap: &Heap,
    before: Option<&Plain>,
    after: &Plain,
    always: &dyn Fn(Value) -> bool,
) -> Patch {
    let snapshot = |plain: &Plain| plain.snapshot.as_ref().map(|older| Rc::as_ptr(&older.0));
    let layer = Layer::between(heap, before, after, always);
    let traits = before.map_or((Role::Instance, false, None), |plain| {
        (plain.role, plain.finalized, snapshot(plain))
    });
    let is_simple =
        layer.removed.is_empty() && traits == (after.role, after.finalized, snapshot(after));
    match (before, &layer.parents) {
        (Some(_), None) if is_simple => return Patch::Props(layer.set),
        (None, _) if is_simple => {
            return Patch::Instance(layer.parents.unwrap_or_default(), layer.set);
        }
        _ => {}
    }
    let oldest_first = |plain: &'_ Plain| {
        plain
            .with_snapshots()
            .skip(1)
            .map(std::ptr::from_ref)
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
    };
    let staying = before.map_or(0, |before| {
        oldest_first(before)
            .zip(oldest_first(after))
            .take_while(|(old, new)| old == new)
            .count()
    });
    let mut layers: Vec<_> = after.with_snapshots().collect();
    layers.truncate(layers.len() - staying);
    Patch::Plain(
        staying,
        layers
            .into_iter()
            .rev()
            .map(|plain| Layer::between(heap, before, plain, always))
            .collect(),
    )
}

impl Layer {
    fn between(
        heap: &Heap,
        before: Option<&Plain>,
        after: &Plain,
        always: &dyn Fn(Value) -> bool,
    ) -> Layer {
        let old_props = before.map_or(&[][..], |plain| heap.shapes.props(plain.shape));
        let common = old_props
            .iter()
            .zip(heap.shapes.props(after.shape))
            .take_while(|(old, new)| old == new)
            .count();
        let is_same = |slot: usize, value| {
            slot < common
                && before.is_some_and(|plain| plain.values[slot] == value)
                && !always(value)
        };
        let same_parents = before.is_some_and(|plain| {
            heap.shapes.lineage(plain.shape) == heap.shapes.lineage(after.shape)
        });
        Layer {
            parents: (!same_parents).then(|| heap.shapes.parents(after.shape).to_vec()),
            removed: old_props[common..].to_vec(),
            set: heap
                .props_in(after)
                .enumerate()
                .filter(|&(slot, (_, value))| !is_same(slot, value))
                .map(|(_, entry)| entry)
                .collect(),
            role: after.role,
            finalized: after.finalized,
        }
    }

    fn apply(self, heap: &mut Heap, before: Option<&Plain>) -> Plain {
        let (mut shape, mut values) = match (before, self.parents) {
            (Some(plain), None) if self.removed.is_empty() => (
                plain.shape,
                plain.values[..heap.shapes.props(plain.shape).len()].to_vec(),
            ),
            (_, parents) => {
                let mut parents = parents
                    .or_else(|| Some(heap.shapes.parents(before?.shape).to_vec()))
                    .unwrap_or_default();
                parents.retain(|&parent| parent != ObjectId::none());
                let staying = before
                    .into_iter()
                    .flat_map(|plain| heap.props_in(plain))
                    .filter(|(prop, _)| !self.removed.contains(prop));
                let (props, values): (Vec<_>, Vec<_>) = staying.unzip();
                (heap.intern_shape(&parents, &props), values)
            }
        };
        for (prop, value) in self.set.into_iter().filter(|(prop, _)| prop.0 != 0) {
            match heap.shapes.slot(shape, prop) {
                Some(slot) => values[slot] = value,
                None => {
                    shape = heap.extend_shape(shape, prop);
                    values.push(value);
                }
            }
        }
        Plain {
            shape,
            role: self.role,
            finalized: self.finalized,
            values: values.into(),
            snapshot: None,
        }
    }
}
