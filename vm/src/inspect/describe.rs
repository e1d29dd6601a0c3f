//! Values in the words of the story's source.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::machine::Vm;
use crate::object::{Plain, Role, State};
use crate::value::{FunctionId, ObjectId, PropId, Unpacked, Value};

/// Collections are spelled out this deep, which also ends one that holds itself.
const DEEPEST: usize = 3;
const MOST_ELEMENTS: usize = 30;

#[derive(Default)]
pub struct Description {
    pub heading: String,
    /// An object's own properties or a collection's entries, each with its value.
    pub entries: Vec<(String, String)>,
    /// The names of its own methods.
    pub methods: Vec<String>,
}

pub struct Describer<'a> {
    vm: &'a Vm,
    /// Stand in for the heap's, to describe another version.
    states: FxHashMap<ObjectId, State>,
}

impl<'a> Describer<'a> {
    pub fn new(vm: &'a Vm) -> Self {
        Self::with_states(vm, FxHashMap::default())
    }

    pub fn with_states(vm: &'a Vm, states: FxHashMap<ObjectId, State>) -> Self {
        Self { vm, states }
    }

    pub fn state(&self, id: ObjectId) -> &State {
        self.states.get(&id).unwrap_or(self.vm.heap.state(id))
    }

    pub fn parents(&self, plain: &Plain) -> &'a [ObjectId] {
        self.vm.heap.shapes.parents(plain.shape)
    }

    /// The object and its superclasses, in the order in which they are searched for a property.
    pub fn ancestry(&self, id: ObjectId) -> Rc<[ObjectId]> {
        let plain_of = |id| self.state(id).as_plain();
        self.vm.heap.search_order(&[id], plain_of)
    }

    /// The compiler's name for the object.
    pub fn label(&self, id: ObjectId) -> Option<&'a str> {
        let names = self.vm.program.names()?;
        names.object(self.vm.heap.image_id(id)?)
    }

    pub fn prop(&self, prop: PropId) -> String {
        let names = self.vm.program.names();
        let name = names.and_then(|names| names.property(prop.0));
        name.map_or_else(|| format!("#{}", prop.0), str::to_owned)
    }

    pub fn value(&self, value: Value) -> String {
        self.value_at(value, 0)
    }

    fn value_at(&self, value: Value, depth: usize) -> String {
        let (heap, names) = (&self.vm.heap, self.vm.program.names());
        match value.unpack() {
            Unpacked::Nil | Unpacked::Empty => "nil".into(),
            Unpacked::True => "true".into(),
            Unpacked::Int(number) => number.to_string(),
            Unpacked::Text(text) => quoted(heap.text(text), '\''),
            Unpacked::Say(text) => quoted(heap.text(text), '"'),
            Unpacked::Prop(prop) => format!("&{}", self.prop(prop)),
            Unpacked::Enum(number) => names
                .and_then(|names| names.enumerator(number))
                .map_or_else(|| format!("enum #{number}"), str::to_owned),
            Unpacked::Function(function) => self.function(function),
            Unpacked::Method(_) => "(method)".into(),
            Unpacked::Builtin(native) | Unpacked::BuiltinMethod(native) => {
                format!("&{}", self.vm.catalog.name(native).1)
            }
            Unpacked::List(list) | Unpacked::Spread(list) => {
                self.elements(heap.list(list).iter().copied(), depth)
            }
            Unpacked::Object(id) | Unpacked::ObjectMethod(id) => self.object(id, depth),
        }
    }

    fn function(&self, function: FunctionId) -> String {
        let program = &self.vm.program;
        let name = || program.names()?.function(program.offset_of(function)?);
        name().unwrap_or_else(|| "function".into())
    }

    fn object(&self, id: ObjectId, depth: usize) -> String {
        if let Some(label) = self.label(id) {
            return label.to_owned();
        }
        match self.state(id) {
            State::Plain(plain) => {
                let parent = self.parents(plain).first();
                let class = parent.and_then(|&parent| self.label(parent));
                let class = class.unwrap_or("object");
                match self.vm.heap.image_id(id) {
                    Some(number) => format!("{class}#{number}"),
                    None => format!("{class}@{}", self.vm.heap.get_display_number(id)),
                }
            }
            State::Vector(items) => format!("Vector {}", self.elements(items.iter(), depth)),
            State::Table(table) => {
                let inner = |value| self.value_at(value, depth + 1);
                let entry = |(key, value)| format!("{} -> {}", inner(key), inner(value));
                bracketed(table.iter(), entry, depth)
            }
            State::Closure(items) => self.value_at(items.get(0).into(), DEEPEST.max(depth + 1)),
            State::Class(class, _) => format!("{class:?}"),
            State::Other(other) => (other.kind().to_text(&self.vm.heap))
                .unwrap_or_else(|| format!("{:?}", other.class())),
            state => format!("{:?}", state.class()),
        }
    }

    fn elements(&self, values: impl Iterator<Item = Value>, depth: usize) -> String {
        bracketed(values, |value| self.value_at(value, depth + 1), depth)
    }

    /// The elements of a list or a Vector.
    pub fn sequence(&self, value: Value) -> Option<Vec<Value>> {
        match value.as_object().map(|id| self.state(id)) {
            Some(State::Vector(items)) => Some(items.to_vec()),
            _ => self.vm.heap.as_list(value).map(|list| list.to_vec()),
        }
    }

    pub fn in_detail(&self, value: Value) -> Description {
        let listing = |heading: &str, entries: Vec<(Value, Value)>| Description {
            heading: format!("{heading} of {}", entries.len()),
            entries: (entries.into_iter())
                .map(|(key, value)| (format!("[{}]", self.value(key)), self.value(value)))
                .collect(),
            methods: Vec::new(),
        };
        if let Some(elements) = self.sequence(value) {
            let kind = value.as_list().map_or("Vector", |_| "List");
            return listing(kind, (1..).map(Value::int).zip(elements).collect());
        }
        match value.as_object().map(|id| self.state(id)) {
            Some(State::Plain(plain)) => self.definition(&self.value(value), plain),
            Some(State::Table(table)) => listing("LookupTable", table.iter().collect()),
            _ => Description {
                heading: self.value(value),
                ..Description::default()
            },
        }
    }

    /// The layers that `modify` has made count as one object.
    fn definition(&self, name: &str, top: &Plain) -> Description {
        let covered = |plain: &&Plain| {
            let below = *self.parents(plain).first()?;
            let (base, _) = self.label(below)?.rsplit_once('~')?;
            self.state(below).as_plain().filter(|_| base == name)
        };
        let layers: Vec<_> = std::iter::successors(Some(top), covered).collect();
        let mut properties = std::collections::BTreeMap::new();
        for layer in layers.iter().rev() {
            let own = self.vm.heap.props_in(layer);
            properties.extend(own.map(|(prop, value)| (self.prop(prop), value)));
        }
        let parents = self.parents(layers[layers.len() - 1]).iter();
        let parents: Vec<_> = parents.map(|&parent| self.value(parent.into())).collect();
        let mut description = Description {
            heading: format!(
                "{}{name}: {}",
                if top.role == Role::Class {
                    "class "
                } else {
                    ""
                },
                if parents.is_empty() {
                    "object".into()
                } else {
                    parents.join(", ")
                }
            ),
            ..Description::default()
        };
        for (name, value) in properties {
            match value.unpack() {
                Unpacked::Method(_) | Unpacked::ObjectMethod(_) | Unpacked::BuiltinMethod(_) => {
                    description.methods.push(name)
                }
                _ => description.entries.push((name, self.value(value))),
            }
        }
        description
    }
}

fn bracketed<T>(
    mut items: impl Iterator<Item = T>,
    spell: impl Fn(T) -> String,
    depth: usize,
) -> String {
    let room = if depth < DEEPEST { MOST_ELEMENTS } else { 0 };
    let mut parts: Vec<_> = items.by_ref().take(room).map(spell).collect();
    match items.count() {
        0 => {}
        more => parts.push(format!("… {more} more")),
    }
    format!("[{}]", parts.join(", "))
}

fn quoted(text: &str, quote: char) -> String {
    let mut spelled = String::from(quote);
    for character in text.chars() {
        match character {
            '\n' => spelled += "\\n",
            '\t' => spelled += "\\t",
            '\u{b}' => spelled += "\\b",
            '\u{e}' => spelled += "\\v",
            '\u{f}' => spelled += "\\^",
            '\u{15}' => spelled += "\\ ",
            _ if character == quote || character == '\\' => spelled.extend(['\\', character]),
            _ if character.is_control() => spelled += &format!("\\u{:04x}", u32::from(character)),
            _ => spelled.push(character),
        }
    }
    spelled + &quote.to_string()
}
