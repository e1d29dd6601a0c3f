//! Joining what two games have done to the same persistent data.

use rustc_hash::FxHashSet;

use super::States;
use crate::error::Result;
use crate::heap::Heap;
use crate::machine::Vm;
use crate::object::State;
use crate::table::Table;
use crate::value::{ObjectId, Value};

/// Does to this game's objects what turned `base` into `theirs`. `changed` are those that this game
/// has changed or added since `base`. Where both have replaced one value, this game's stands.
pub fn merge(
    vm: &mut Vm,
    changed: &FxHashSet<ObjectId>,
    base: &States,
    theirs: &States,
) -> Result<()> {
    // A collection that this game has added to may be one that the other has replaced.
    let is_contested = |id: &ObjectId| {
        let mut found = changed.contains(id);
        vm.heap.walk([vm.heap.state(*id)], [], |held| {
            found |= changed.contains(&held) && is_collection(vm.heap.state(held));
            None
        });
        found
    };
    let contested: FxHashSet<_> = theirs.keys().copied().filter(is_contested).collect();
    vm.adopt(theirs.clone().into_iter(), &contested);

    let mut merger = Merger {
        heap: &mut vm.heap,
        changed,
        pending: contested.iter().map(|&id| (Some(id), id, id)).collect(),
    };
    let mut done = FxHashSet::default();
    while let Some((before, ours, other)) = merger.pending.pop() {
        if let Some(state) = theirs.get(&other).filter(|_| done.insert((ours, other))) {
            let before = before.and_then(|id| base.get(&id));
            merger.object(before.cloned().unwrap_or_default(), ours, state.clone())?;
        }
    }
    Ok(())
}

struct Merger<'a> {
    heap: &'a mut Heap,
    changed: &'a FxHashSet<ObjectId>,
    /// Objects that stand for one another: in the base, in this game and in the other.
    pending: Vec<(Option<ObjectId>, ObjectId, ObjectId)>,
}

impl Merger<'_> {
    fn object(&mut self, mut base: State, id: ObjectId, mut theirs: State) -> Result<()> {
        self.heap.rehash(&mut base);
        self.heap.rehash(&mut theirs);
        match (self.heap.state(id).clone(), &theirs) {
            (State::Plain(ours), State::Plain(theirs)) => {
                for (prop, other) in self.heap.props_in(theirs).collect::<Vec<_>>() {
                    let before = base.as_plain();
                    let before = before.and_then(|base| self.heap.value_in(base, prop));
                    if let Some(value) = self.entry(before, self.heap.value_in(&ours, prop), other)
                    {
                        self.heap.set_prop(id, prop, value)?;
                    }
                }
            }
            (State::Vector(ours), State::Vector(theirs)) => {
                let base = match &base {
                    State::Vector(base) => base.to_vec(),
                    _ => Vec::new(),
                };
                let merged = self.sequence(&base, &ours.to_vec(), &theirs.to_vec());
                (self.heap).replace(id, State::Vector(merged.as_slice().into()));
            }
            (State::Table(ours), State::Table(theirs)) => match &base {
                State::Table(base) => self.table(base, (id.into(), &ours), theirs)?,
                _ => self.table(&Table::new(1, false), (id.into(), &ours), theirs)?,
            },
            _ => {}
        }
        Ok(())
    }

    fn table(&mut self, base: &Table, (id, ours): (Value, &Table), theirs: &Table) -> Result<()> {
        for (key, before) in base.iter() {
            if self.heap.find_key(theirs, key)?.is_none()
                && let Some(slot) = self.heap.find_key(ours, key)?
                && !self.heap.differs(before, ours.value_at(slot))
            {
                self.heap.get_mut::<Table>(id)?.remove_at(slot);
            }
        }
        for (key, other) in theirs.iter() {
            let within = |table: &Table| -> Result<_> {
                let slot = self.heap.find_key(table, key)?;
                Ok(slot.map(|slot| table.value_at(slot)))
            };
            if let Some(value) = self.entry(within(base)?, within(ours)?, other) {
                self.heap.table_set(id, key, value)?;
            }
        }
        Ok(())
    }

    /// What a property or a key is to hold. `None` where this game has removed it for good.
    fn entry(&mut self, base: Option<Value>, ours: Option<Value>, theirs: Value) -> Option<Value> {
        match ours {
            Some(ours) => Some(self.value(base, ours, theirs, true)),
            None => (!self.is_unchanged(base, theirs)).then_some(theirs),
        }
    }

    /// Lists within lists count as single values, which bounds the recursion.
    fn value(&mut self, base: Option<Value>, ours: Value, theirs: Value, outer: bool) -> Value {
        if let Some((own, other)) = ours.as_object().zip(theirs.as_object())
            && own != other
            && self.changed.contains(&own)
            && is_collection(self.heap.state(own))
            && self.heap.state(own).class() == self.heap.state(other).class()
        {
            (self.pending).push((base.and_then(Value::as_object), own, other));
            return ours;
        }
        if self.is_unchanged(base, theirs) {
            return ours;
        }
        if self.is_unchanged(base, ours) {
            return theirs;
        }
        let elements = |value| Some(self.heap.as_list(value)?.to_vec());
        match elements(ours).zip(elements(theirs)).filter(|_| outer) {
            Some((ours, theirs)) => {
                let base = base.and_then(elements).unwrap_or_default();
                let merged = self.sequence(&base, &ours, &theirs);
                self.heap.new_list(merged)
            }
            None => ours,
        }
    }

    /// One that keeps its length goes by position. Any other has what each game added, even if the
    /// values are equal, and lacks what either removed.
    fn sequence(&mut self, base: &[Value], ours: &[Value], theirs: &[Value]) -> Vec<Value> {
        if base.len() == ours.len() && base.len() == theirs.len() {
            let element = |at: usize| self.value(Some(base[at]), ours[at], theirs[at], false);
            return (0..base.len()).map(element).collect();
        }
        let added = self.without(ours, base);
        let mut merged = self.without(theirs, &self.without(base, ours));
        merged.extend(added);
        merged
    }

    /// Each of `unwanted` takes away one element.
    fn without(&self, elements: &[Value], unwanted: &[Value]) -> Vec<Value> {
        let mut unwanted: std::collections::VecDeque<_> = unwanted.iter().collect();
        let mut stays = |element: Value| {
            let same = |&&other: &&Value| !self.heap.differs(element, other);
            let found = unwanted.iter().position(same);
            found.and_then(|at| unwanted.remove(at)).is_none()
        };
        elements.iter().copied().filter(|&it| stays(it)).collect()
    }

    fn is_unchanged(&self, base: Option<Value>, value: Value) -> bool {
        base.is_some_and(|base| !self.heap.differs(base, value))
    }
}

fn is_collection(state: &State) -> bool {
    matches!(state, State::Vector(_) | State::Table(_))
}
