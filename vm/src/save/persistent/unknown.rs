//! What another build's persistent file names and this build lacks.
//!
//! The story never sees an unknown object, enumerator or function: it reads as `nil`, and a table
//! has no entry with such a key. Before each write, the file is decoded again with a placeholder
//! for each, and the writer gives every placeholder the identity that it had in that file.

use rustc_hash::FxHashMap;

use crate::heap::Heap;
use crate::save::numbering::{Definition, Numbering};
use crate::save::update::Identity;
use crate::value::{PropId, Value};

/// The ids of unknown properties, which last as long as the process: the story can hold a pointer
/// to one. They count down, since the ids that a story allocates count up and can be rolled back.
#[derive(Default)]
pub struct UnknownProps(FxHashMap<String, PropId>);

impl UnknownProps {
    /// `None` if no id above `last_prop` is free.
    pub fn intern_name(&mut self, name: &str, last_prop: u16) -> Option<PropId> {
        let next_id = (u16::MAX - 1).saturating_sub(self.0.len().try_into().ok()?);
        let prop = self.0.get(name).copied().unwrap_or(PropId(next_id));
        (prop.0 > last_prop).then(|| *self.0.entry(name.into()).or_insert(prop))
    }

    pub fn iter_ids(&self) -> impl Iterator<Item = PropId> {
        self.0.values().copied()
    }
}

/// The values that stand for something unknown, with what a file says about each.
#[derive(Default)]
pub struct Placeholders(FxHashMap<Value, Placeholder>);

struct Placeholder {
    definition: Definition,
    identity: Identity,
    /// The value that `identity` refers to by its code in the old file.
    holder: Option<Value>,
}

impl Placeholders {
    /// Gives a placeholder to each definition that a matcher has not found. `definitions` are the
    /// newest in `numbering`, and `identities` has their indices as keys.
    pub fn replace_missing(
        &mut self,
        heap: &mut Heap,
        numbering: &mut Numbering,
        definitions: &[Definition],
        identities: FxHashMap<usize, Identity>,
    ) {
        let first_number = numbering.values.len() - definitions.len();
        let mut missing = Vec::new();
        for (index, identity) in identities {
            // The ids are those of another image, and only the kind is read.
            let definition = match definitions.get(index) {
                Some(Definition::Object(_)) => Definition::Object(0),
                Some(Definition::Enum(_)) => Definition::Enum(0),
                Some(Definition::Function(_)) => Definition::Function(0),
                _ => continue,
            };
            if numbering.lost.remove(&(first_number + index)) {
                let value = heap.reserve_pinned().into();
                numbering.values[first_number + index] = value;
                missing.push((value, definition, identity));
            }
        }
        for (value, definition, mut identity) in missing {
            let holder = get_holder_code(&mut identity).and_then(|code| numbering.decode(*code));
            let placeholder = Placeholder {
                definition,
                identity,
                holder,
            };
            self.0.insert(value, placeholder);
        }
    }

    pub fn add_props(&mut self, props: &UnknownProps) {
        for (name, &prop) in &props.0 {
            let placeholder = Placeholder {
                definition: Definition::Prop(0),
                identity: Identity::Named(name.clone()),
                holder: None,
            };
            self.0.insert(prop.into(), placeholder);
        }
    }

    pub fn contains_value(&self, value: Value) -> bool {
        self.0.contains_key(&value)
    }

    pub fn count_values(&self) -> usize {
        self.0.len()
    }

    /// Removes the placeholder `value`, and returns what to write for it in terms of `numbering`.
    pub fn take_definition(
        &mut self,
        value: Value,
        numbering: &mut Numbering,
    ) -> Option<(Definition, Identity)> {
        let mut placeholder = self.0.remove(&value)?;
        if let Some(code) = get_holder_code(&mut placeholder.identity) {
            *code = numbering.encode(placeholder.holder.unwrap_or_default());
        }
        Some((placeholder.definition, placeholder.identity))
    }
}

fn get_holder_code(identity: &mut Identity) -> Option<&mut i64> {
    match identity {
        Identity::Within(code, ..) | Identity::Method(code, _) => Some(code),
        _ => None,
    }
}
