//! Adding the unknown parts of the stored states to the story's states, for a write.
//!
//! In this file, a *stored* value has placeholders where the *live* one has `nil` or nothing.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::States;
use super::unknown::Placeholders;
use crate::error::Result;
use crate::heap::{DEEPEST_LIST, Heap};
use crate::object::{Plain, State, Stored};
use crate::table::Table;
use crate::value::{ObjectId, Value};

/// Returns the states to write, which include the stored objects that only unknown parts refer to.
/// `previously_padded` and the returned set have the objects in which a stored sequence is longer
/// than the live one, because the story has removed a `nil` that stood for an unknown element.
pub fn reinsert_unknown(
    heap: &mut Heap,
    placeholders: &Placeholders,
    (stored, live): (&States, &States),
    previously_padded: &FxHashSet<ObjectId>,
) -> Result<(States, FxHashSet<ObjectId>)> {
    let shared_ids = live.keys().filter(|id| stored.contains_key(id));
    let mut reinserter = Reinserter {
        heap,
        placeholders,
        stored,
        pending: shared_ids.map(|&id| (id, id)).collect(),
        was_padded: false,
        is_padded: false,
    };
    let (mut states, mut padded) = (stored.clone(), FxHashSet::default());
    states.extend(live.clone());
    let mut visited = FxHashSet::default();
    while let Some((stored_id, live_id)) = reinserter.pending.pop() {
        if let Some(live_state) = live.get(&live_id).filter(|_| visited.insert(live_id)) {
            reinserter.was_padded = previously_padded.contains(&stored_id);
            let state = reinserter.combine_states(&stored[&stored_id], live_state)?;
            states.insert(live_id, state);
            padded.extend(std::mem::take(&mut reinserter.is_padded).then_some(live_id));
        }
    }
    Ok((states, padded))
}

struct Reinserter<'a> {
    heap: &'a mut Heap,
    placeholders: &'a Placeholders,
    stored: &'a States,
    /// Pairs of a stored object and the live object that continues it.
    pending: Vec<(ObjectId, ObjectId)>,
    /// Of the current object, at the previous write and at this one.
    was_padded: bool,
    is_padded: bool,
}

impl Reinserter<'_> {
    fn combine_states(&mut self, stored: &State, live: &State) -> Result<State> {
        Ok(match (stored, live) {
            (State::Plain(stored), State::Plain(live)) => {
                State::Plain(self.combine_plain_objects(stored, live))
            }
            (State::Vector(stored), State::Vector(live)) => {
                let elements = self.combine_sequences(&stored.to_vec(), live.to_vec(), 0);
                State::Vector(elements.as_slice().into())
            }
            (State::Table(stored), State::Table(live)) => self
                .combine_tables(stored, Table::clone(live))?
                .into_state(),
            _ => live.clone(),
        })
    }

    fn combine_plain_objects(&mut self, stored: &Plain, live: &Plain) -> Plain {
        let (mut props, mut values): (Vec<_>, Vec<_>) = self.heap.props_in(live).unzip();
        for (prop, value) in self.heap.props_in(stored).collect::<Vec<_>>() {
            match self.heap.shapes.slot(live.shape, prop) {
                Some(slot) => values[slot] = self.combine_values(value, values[slot], 0),
                None if self.placeholders.contains_value(prop.into()) => {
                    props.push(prop);
                    values.push(value);
                }
                None => {}
            }
        }
        let [stored_parents, live_parents] =
            [stored, live].map(|plain| self.heap.shapes.parents(plain.shape).to_vec());
        let is_known = |id: &&ObjectId| !self.placeholders.contains_value((**id).into());
        let parents = match stored_parents.iter().filter(is_known).eq(&live_parents) {
            true => stored_parents,
            false => live_parents,
        };
        Plain {
            shape: self.heap.intern_shape(&parents, &props),
            values: Rc::from(values),
            ..live.clone()
        }
    }

    fn combine_tables(&mut self, stored: &Table, mut live: Table) -> Result<Table> {
        live.default = self.combine_values(stored.default, live.default, 0);
        let mut unknown_entries = Vec::new();
        for (key, value) in stored.iter() {
            if self.has_placeholder(key) {
                unknown_entries.push((key, value));
            } else if let Some(slot) = self.heap.find_key(&live, key)? {
                let value = self.combine_values(value, live.value_at(slot), 0);
                live.set_value_at(slot, value);
            }
        }
        for (key, value) in unknown_entries {
            // The story sees a key that is a list with unknown elements.
            if key.as_list().is_some() {
                let visible_key = self.project_value(key, 0);
                if let Some(slot) = self.heap.find_key(&live, visible_key)? {
                    live.remove_at(slot);
                }
            }
            live.insert_new(self.heap.hash(key)?, key, value);
        }
        Ok(live)
    }

    fn combine_values(&mut self, stored: Value, live: Value, depth: usize) -> Value {
        if live.is_nil() && self.is_hidden(stored) {
            return stored;
        }
        // An operator such as `+=` replaces a Vector with a new one.
        if let Some((stored_id, live_id)) = stored.as_object().zip(live.as_object())
            && !self.stored.contains_key(&live_id)
            && let Some(State::Vector(_) | State::Table(_)) = self.stored.get(&stored_id)
        {
            self.pending.push((stored_id, live_id));
        }
        let get_elements = |value| Some(self.heap.as_list(value)?.to_vec());
        if depth < DEEPEST_LIST
            && self.has_placeholder(stored)
            && let Some((stored, live)) = get_elements(stored).zip(get_elements(live))
        {
            let elements = self.combine_sequences(&stored, live, depth + 1);
            return self.heap.new_list(elements);
        }
        live
    }

    /// An unknown element follows its `nil`. If that has gone, the element moves to the end, unless
    /// the story has assigned another value at its index.
    fn combine_sequences(
        &mut self,
        stored: &[Value],
        live: Vec<Value>,
        depth: usize,
    ) -> Vec<Value> {
        if !stored.iter().any(|&value| self.has_placeholder(value)) {
            return live;
        }
        let is_positional = stored.len() == live.len() && !self.was_padded;
        let (mut elements, mut is_matched) = (live.clone(), vec![false; live.len()]);
        let mut moved = Vec::new();
        for (index, &value) in stored.iter().enumerate() {
            let visible = self.project_value(value, depth);
            if is_positional && !self.heap.differs(visible, live[index]) {
                (elements[index], is_matched[index]) = (value, true);
            } else if self.has_placeholder(value) || value.is_nil() && !is_positional {
                moved.push((index, value, visible));
            }
        }
        for (old_index, value, visible) in moved {
            let new_index = (0..live.len())
                .find(|&index| !is_matched[index] && !self.heap.differs(visible, live[index]));
            match new_index {
                Some(index) => (elements[index], is_matched[index]) = (value, true),
                None if is_positional && !is_matched[old_index] => {
                    elements[old_index] = self.combine_values(value, live[old_index], depth);
                }
                None if value.is_nil() => {}
                None => {
                    elements.push(value);
                    self.is_padded = true;
                }
            }
        }
        elements
    }

    /// Returns `value` as the story sees it.
    fn project_value(&mut self, value: Value, depth: usize) -> Value {
        match self.heap.as_list(value) {
            Some(list) if depth < DEEPEST_LIST && self.has_placeholder(value) => {
                let mut elements = list.to_vec();
                for element in &mut elements {
                    *element = self.project_value(*element, depth + 1);
                }
                self.heap.new_list(elements)
            }
            _ if self.is_hidden(value) => Value::NIL,
            _ => value,
        }
    }

    /// The story does see a pointer to an unknown property.
    fn is_hidden(&self, value: Value) -> bool {
        value.as_object().is_some() && self.placeholders.contains_value(value)
    }

    /// Whether `value` is hidden, or is a list that contains a hidden value at any depth.
    fn has_placeholder(&self, value: Value) -> bool {
        let mut is_found = false;
        self.heap.walk([], [value], |id| {
            is_found |= self.is_hidden(id.into());
            None
        });
        is_found
    }
}
