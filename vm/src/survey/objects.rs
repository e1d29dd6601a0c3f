//! The present state of objects, by the image's own numbers. Those made since get very high ones.

use crate::intrinsics::Dictionary;
use crate::machine::Vm;
use crate::object::{Role, State};
use crate::value::{ObjectId, PropId, Unpacked, Value};

/// Collections can hold themselves.
const DEEPEST: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Nil,
    True,
    Object(u32),
    Property(u16),
    Text(String),
    /// A double-quoted string.
    Display(String),
    /// A method or a function, by its offset in the code pool.
    Code(u32),
    /// A list or a Vector.
    List(Vec<Datum>),
    Other,
}

/// A `TadsObject`.
pub struct Object {
    pub id: u32,
    pub is_class: bool,
    pub superclasses: Vec<u32>,
    pub properties: Vec<(u16, Datum)>,
}

impl Vm {
    /// In order of their numbers.
    pub fn plain_objects(&self) -> Vec<Object> {
        let describe = |id| {
            let plain = self.heap.plain(id)?;
            let parents = self.heap.shapes.parents(plain.shape).iter();
            let properties = self.heap.props_in(plain);
            Some(Object {
                id: self.number_of(id),
                is_class: plain.role != Role::Instance,
                superclasses: parents.map(|&id| self.number_of(id)).collect(),
                properties: properties
                    .map(|(prop, value)| (prop.0, self.datum(value, DEEPEST)))
                    .collect(),
            })
        };
        let mut objects: Vec<_> = self.heap.all_objects().filter_map(describe).collect();
        objects.sort_by_key(|object| object.id);
        objects.dedup_by_key(|object| object.id);
        objects
    }

    /// What an object of the image holds or inherits, if that is plain data.
    pub fn image_property(&mut self, object: u32, property: u16) -> Datum {
        let value = self
            .heap
            .data(self.program.object(object), PropId(property));
        value.map_or(Datum::Other, |value| self.datum(value, DEEPEST))
    }

    /// Each word of each dictionary, with an object that it names and its part of speech.
    pub fn dictionary_words(&self) -> Vec<(String, u32, u16)> {
        let objects = self.heap.all_objects();
        let dictionaries = objects.filter_map(|id| self.heap.try_get::<Dictionary>(id.into()));
        let mut found = Vec::new();
        for word in dictionaries.flat_map(|dictionary| dictionary.words().iter()) {
            found.extend(word.associations.iter().filter_map(|&(object, prop)| {
                Some((word.text.to_string(), self.heap.image_id(object)?, prop.0))
            }));
        }
        found.sort();
        found
    }

    /// A debug build makes at its start what a release build has in its image.
    fn number_of(&self, id: ObjectId) -> u32 {
        self.heap.image_id(id).unwrap_or(u32::MAX - id.index())
    }

    fn datum(&self, value: Value, depth: usize) -> Datum {
        match value.unpack() {
            Unpacked::Nil => Datum::Nil,
            Unpacked::True => Datum::True,
            Unpacked::Prop(prop) => Datum::Property(prop.0),
            Unpacked::Text(id) => Datum::Text(self.heap.text(id).to_string()),
            Unpacked::Say(id) => Datum::Display(self.heap.text(id).to_string()),
            Unpacked::Function(id) | Unpacked::Method(id) => {
                self.program.offset_of(id).map_or(Datum::Other, Datum::Code)
            }
            Unpacked::List(id) if depth > 0 => self.list(self.heap.list(id).iter().copied(), depth),
            Unpacked::Object(id) => self.object_datum(id, depth),
            _ => Datum::Other,
        }
    }

    fn object_datum(&self, id: ObjectId, depth: usize) -> Datum {
        match self.heap.state(id) {
            State::Plain(_) => Datum::Object(self.number_of(id)),
            State::Vector(items) if depth > 0 => self.list(items.iter(), depth),
            State::Closure(items) if depth > 0 => self.datum(items.get(0).into(), 0),
            _ => Datum::Other,
        }
    }

    fn list(&self, values: impl Iterator<Item = Value>, depth: usize) -> Datum {
        Datum::List(values.map(|value| self.datum(value, depth - 1)).collect())
    }
}
