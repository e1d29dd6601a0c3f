//! The write barrier, and every change to an object.
//!
//! An object's first write in each *epoch* takes the slow path of the barrier. That path puts the
//! old state in the *journal* if this is the first write since the last freeze or the start of a
//! trial, and *remembers* the object if it is the first since the last collection. The journal
//! feeds undo, rollback, trials and saves; the remembered objects are roots of a young collection.

use std::rc::Rc;

use super::cache::Key;
use super::pool::YOUNG;
use super::{Heap, Slot};
use crate::error::{Error, Result};
use crate::object::{State, Stored};
use crate::value::{ObjectId, PropId, Value};

impl Heap {
    /// The write barrier. A `TadsObject`'s properties and superclasses change only through
    /// [`Heap::set_prop`] and [`Heap::replace`], which keep the caches right.
    #[inline(always)]
    pub fn state_mut(&mut self, id: ObjectId) -> &mut State {
        let Some(slot) = self.objects.get_mut(id.key()) else {
            self.absent = State::Absent;
            return &mut self.absent;
        };
        if slot.stamp != self.epoch {
            std::hint::cold_path();
            let epochs = (self.journal_epoch, self.remembered_epoch);
            record_write(id, slot, epochs, &mut self.journal, &mut self.remembered);
            slot.stamp = self.epoch;
        }
        &mut slot.state
    }

    /// As `state_mut`, for an object that the barrier has nothing more to record about.
    #[inline(always)]
    pub fn already_written(&mut self, id: ObjectId) -> Option<&mut State> {
        let slot = self.objects.get_mut(id.key())?;
        (slot.stamp == self.epoch).then_some(&mut slot.state)
    }

    /// Advances an iterator over a list or a Vector, and gives `Value::EMPTY` at the end.
    #[inline(always)]
    pub fn quick_next(&mut self, iterator: Value) -> Option<Value> {
        let id = iterator.as_object()?;
        let &mut State::Cursor(cursor) = self.already_written(id)? else {
            return None;
        };
        if cursor.position >= cursor.limit {
            return Some(Value::EMPTY);
        }
        let element = self.element(cursor.source, cursor.position as usize)?;
        if let State::Cursor(cursor) = self.already_written(id)? {
            cursor.position += 1;
        }
        Some(element)
    }

    #[inline(always)]
    pub fn get_mut<T: Stored>(&mut self, value: Value) -> Result<&mut T> {
        let id = value.as_object().ok_or(Error::WrongObjectType)?;
        Ok(Rc::make_mut(
            T::within_mut(self.state_mut(id)).ok_or(Error::WrongObjectType)?,
        ))
    }

    #[inline(always)]
    pub fn set_prop(&mut self, id: ObjectId, prop: PropId, value: Value) -> Result<()> {
        if self.quick_set_prop(id, prop, value) {
            return Ok(());
        }
        self.add_prop(id, prop, value)
    }

    /// If this gives false, `add_prop` must do it.
    #[inline(always)]
    pub fn quick_set_prop(&mut self, id: ObjectId, prop: PropId, value: Value) -> bool {
        if let Some(slot) = self.objects.get_mut(id.key())
            && let Some(index) = self.caches.own_slot(slot.key, prop)
            && let State::Plain(plain) = &mut slot.state
            && let Some(&old) = plain.values.get(index)
        {
            // Stories often store what is already there, and that need not enter history.
            if old == value {
                return true;
            }
            if slot.stamp == self.epoch
                && !slot.is_parent
                && let Some(values) = Rc::get_mut(&mut plain.values)
            {
                values[index] = value;
                return true;
            }
        }
        false
    }

    /// The usual case is a constructor that fills in a new object.
    #[inline(never)]
    pub fn add_prop(&mut self, id: ObjectId, prop: PropId, value: Value) -> Result<()> {
        if let Some(slot) = self.objects.get_mut(id.key())
            && let Some((shape, index)) = self.caches.addition(slot.key, prop)
            && slot.stamp == self.epoch
            && !slot.is_parent
            && let State::Plain(plain) = &mut slot.state
            && let Some(spare) =
                Rc::get_mut(&mut plain.values).and_then(|values| values.get_mut(index))
        {
            (*spare, plain.shape, slot.key) = (value, shape, Key::of(shape));
            return Ok(());
        }
        self.set_prop_slowly(id, prop, value)
    }

    #[inline(never)]
    fn set_prop_slowly(&mut self, id: ObjectId, prop: PropId, value: Value) -> Result<()> {
        let (shape, is_parent) = match self.objects.get(id.key()) {
            Some(Slot {
                state: State::Plain(plain),
                is_parent,
                ..
            }) => (plain.shape, *is_parent),
            Some(Slot {
                state: State::Class(class, _),
                ..
            }) => {
                let modifier = self.classes[*class as usize]
                    .modifier
                    .ok_or(Error::CannotSetProperty)?;
                return self.set_prop(modifier, prop, value);
            }
            _ => return Err(Error::CannotSetProperty.into()),
        };
        let (new_shape, index) = self.slot_for_writing(shape, prop);
        if is_parent {
            self.caches.parent_changed(prop, new_shape != shape);
        }
        self.state_mut(id);
        let Some(Slot {
            state: State::Plain(plain),
            key,
            ..
        }) = self.objects.get_mut(id.key())
        else {
            return Ok(());
        };
        (plain.shape, *key) = (new_shape, Key::of(new_shape));
        if index < plain.values.len() {
            Rc::make_mut(&mut plain.values)[index] = value;
            return Ok(());
        }
        let mut grown: Rc<[Value]> =
            std::iter::repeat_n(Value::NIL, index + 3 + index / 4).collect();
        let values = Rc::make_mut(&mut grown);
        values[..plain.values.len()].copy_from_slice(&plain.values);
        values[index] = value;
        plain.values = grown;
        self.caches.note_size(self.shapes.lineage(shape), index + 3);
        Ok(())
    }

    /// Gives the object a new state, as a change that history records.
    pub fn replace(&mut self, id: ObjectId, state: State) {
        self.state_mut(id);
        self.install(id, state);
    }

    /// Gives the object a state from history, which therefore refers to nothing young.
    pub fn install(&mut self, id: ObjectId, state: State) {
        let Some(slot) = self.objects.get_mut(id.key()) else {
            return;
        };
        let old = slot.put(state);
        if slot.state.is_absent() {
            return;
        }
        if slot.mark != YOUNG && !slot.on_roster {
            slot.on_roster = true;
            self.roster.add(slot.serial, id);
        }
        let lineage = |state: &State| {
            state
                .as_plain()
                .map(|plain| self.shapes.lineage(plain.shape))
        };
        let same_parents = lineage(&old) == lineage(&slot.state);
        match (&old, &slot.state) {
            (State::Plain(old), State::Plain(new)) if same_parents && slot.is_parent => {
                self.caches.parent_replaced(&self.shapes, old, new)
            }
            (State::Plain(_), State::Plain(_)) if same_parents => {}
            (_, State::Plain(_)) if slot.is_parent => {
                self.roster.forget_classes();
                self.caches.hierarchy_changed();
            }
            (State::Absent, _) if slot.is_parent => self.roster.forget_classes(),
            (State::Absent, _) | (_, State::Plain(_)) if slot.on_roster => {
                self.roster.doubt(slot.serial, id)
            }
            _ => {}
        }
    }

    /// Lends a state to a reserved object that the story cannot reach yet.
    pub fn stage(&mut self, id: ObjectId, state: State) {
        if let Some(slot) = self.objects.get_mut(id.key()) {
            slot.put(state);
        }
    }

    /// Counts `bytes` of new memory towards the next collection.
    #[inline(always)]
    pub fn charge(&mut self, bytes: usize) {
        self.pace.allocated += bytes;
        if self.pace.allocated > self.pace.nursery {
            self.fuel = 0;
        }
    }
}

#[inline(never)]
fn record_write(
    id: ObjectId,
    slot: &Slot,
    (journal_epoch, remembered_epoch): (u32, u32),
    journal: &mut Vec<(ObjectId, State)>,
    remembered: &mut Vec<(ObjectId, Option<usize>)>,
) {
    if slot.stamp < remembered_epoch {
        remembered.push((id, (slot.stamp < journal_epoch).then_some(journal.len())));
    }
    if slot.stamp < journal_epoch {
        journal.push((id, slot.state.clone()));
    }
}
