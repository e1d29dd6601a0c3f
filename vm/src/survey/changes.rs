//! How the image's objects have changed, in terms that hold for every machine running that image.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use super::Mark;
use crate::machine::Vm;
use crate::object::State;
use crate::value::{Unpacked, Value};

/// A larger collection is taken for a library's own table, and is not looked into.
const MOST_ELEMENTS: usize = 128;

/// Values are given as hashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    pub object: u32,
    /// Zero for the contents of a Vector or a table.
    pub property: u16,
    /// What has joined a collection or left it. Then the values are 1 for in and 0 for out.
    pub element: Option<u64>,
    pub before: u64,
    pub after: u64,
}

impl Change {
    /// Whether it is between `true` and `nil`.
    pub fn is_flag(&self) -> bool {
        let flags = [Value::NIL, Value::TRUE].map(Value::bits);
        self.element.is_none() && flags.contains(&self.before) && flags.contains(&self.after)
    }
}

impl Vm {
    /// Call this right after taking a newer mark. `is_wanted` gets an object and a property.
    pub fn changes_since(
        &mut self,
        mark: &Mark,
        is_wanted: impl Fn(u32, u16) -> bool,
    ) -> Vec<Change> {
        let mut changes = Vec::new();
        for (id, old) in self.history.difference_to(&mark.checkpoint.version) {
            let Some(object) = self.heap.image_id(id) else {
                continue;
            };
            let new = self.heap.state(id).clone();
            if self.heap.is_transient(id) {
                continue;
            }
            let (State::Plain(old), State::Plain(new)) = (&old, &new) else {
                if is_wanted(object, 0) {
                    let sides = [&old, &new].map(|state| self.element_hashes(state));
                    compare_elements(object, 0, sides, &mut changes);
                }
                continue;
            };
            for (prop, sides) in self.heap.differing_props(old, new) {
                if is_wanted(object, prop.0) {
                    let sides = sides
                        .map(|side| side.unwrap_or_else(|| self.heap.inherited_value(id, prop)));
                    self.compare_values(object, prop.0, sides, &mut changes);
                }
            }
        }
        changes
    }

    fn compare_values(&self, object: u32, property: u16, sides: [Value; 2], out: &mut Vec<Change>) {
        let lists = sides.map(|side| self.heap.as_list(side));
        if lists.iter().any(Option::is_some) {
            let hashes = lists.map(|list| {
                let elements = list.into_iter().flat_map(|list| list.iter());
                let hashes = elements.map(|&element| self.value_hash(element));
                hashes.take(MOST_ELEMENTS + 1).collect()
            });
            return compare_elements(object, property, hashes, out);
        }
        let [before, after] = sides.map(|side| self.value_hash(side));
        out.extend((before != after).then_some(Change {
            object,
            property,
            element: None,
            before,
            after,
        }));
    }

    fn element_hashes(&self, state: &State) -> Vec<u64> {
        match state {
            State::Vector(items) => {
                let items = items.iter().take(MOST_ELEMENTS + 1);
                items.map(|item| self.value_hash(item)).collect()
            }
            State::Table(table) => {
                let entries = table.iter().take(MOST_ELEMENTS + 1);
                entries
                    .map(|(key, value)| hash([key, value].map(|part| self.value_hash(part))))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    /// An object made in play is known only by its class.
    fn value_hash(&self, value: Value) -> u64 {
        match value.unpack() {
            Unpacked::Object(id) => {
                let plain = self.heap.plain(id);
                let class = plain.and_then(|plain| self.heap.shapes.parents(plain.shape).first());
                let class = class.and_then(|&class| self.heap.image_id(class));
                hash(self.heap.image_id(id).ok_or(class))
            }
            Unpacked::Text(id) | Unpacked::Say(id) => hash(&**self.heap.text(id)),
            Unpacked::Function(id) | Unpacked::Method(id) => hash(self.program.offset_of(id)),
            Unpacked::List(_) | Unpacked::Spread(_) | Unpacked::ObjectMethod(_) => u64::MAX,
            _ => value.bits(),
        }
    }
}

fn compare_elements(object: u32, property: u16, sides: [Vec<u64>; 2], out: &mut Vec<Change>) {
    if sides.iter().any(|side| side.len() > MOST_ELEMENTS) {
        return;
    }
    for (after, side) in sides.iter().enumerate() {
        let alone = side.iter().filter(|hash| !sides[1 - after].contains(hash));
        out.extend(alone.map(|&element| Change {
            object,
            property,
            element: Some(element),
            before: 1 - after as u64,
            after: after as u64,
        }));
    }
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}
