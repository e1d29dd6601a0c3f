//! Writing one record: its contents, and the definitions of the values in them.

use clew_image::DataHolder;
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::container::{SaveError, encode};
use super::numbering::{Definition, Numbering};
use super::patch::Patch;
use super::persistent::Placeholders;
use super::reader::{Head, in_image};
use super::update::{Identifier, Portable, carried_code, is_declared};
use crate::code::Source;
use crate::machine::Vm;
use crate::object::State;
use crate::value::{FunctionId, ObjectId, PropId, Unpacked, Value};

/// Later records of a file go on with the numbering of the earlier ones.
pub struct Writer {
    pub numbering: Numbering,
    defined: usize,
    places_defined: usize,
    /// Present if another build should be able to read the file by name.
    identifier: Option<Identifier>,
    /// The objects and functions whose state or code in the image the file has, or is about to.
    carried: FxHashSet<Value>,
    bases: Vec<(ObjectId, State)>,
    /// For the next record's `Portable::undeclared_props`.
    undeclared_props: Vec<(ObjectId, PropId)>,
    /// For persistent data. Each is removed when it is written.
    pub placeholders: Placeholders,
}

/// What to store of an object that the contents refer to.
pub enum Mention {
    /// Only which object it is.
    Reference,
    /// Its whole state too, as that of an object made at run time.
    Copy(State),
    /// The same, with a key in place of its rank in the order of creation.
    Keyed(State, i64),
    LeftOut,
}

impl Writer {
    pub fn new(vm: &Vm) -> Writer {
        let numbering = Numbering::default();
        let has_library = vm.program.exports.value("Clew.afterLoad").is_some();
        Writer {
            defined: numbering.values.len(),
            numbering,
            places_defined: 0,
            identifier: has_library.then(Identifier::default),
            carried: FxHashSet::default(),
            bases: Vec::new(),
            undeclared_props: Vec::new(),
            placeholders: Placeholders::default(),
        }
    }

    /// The change, with what another build needs in order to tell it from the source.
    pub fn patch(&mut self, vm: &Vm, id: ObjectId, before: &State, after: &State) -> Patch {
        let mut patch = Patch::between(&vm.heap, before, after, &|_| false);
        let source = self.identifier.as_ref().and(vm.history.initial.get(&id));
        match source {
            Some(State::Plain(source)) => {
                patch.mark_unchanged(&vm.heap, source);
                patch.for_each_prop(|prop, _| {
                    if !is_declared(&vm.heap, source, prop) {
                        self.undeclared_props.push((id, prop));
                    }
                });
            }
            Some(State::Class(..)) | None => {}
            Some(source) => self.add_base(id, source.clone()),
        }
        patch
    }

    fn add_base(&mut self, id: ObjectId, state: State) {
        if self.carried.insert(id.into()) {
            self.bases.push((id, state));
        }
    }

    /// The body of a record: its [`Head`], each copied object and each base with its patch, and then
    /// the contents. `mention` is asked once about each object.
    pub fn record(
        &mut self,
        vm: &mut Vm,
        contents: &impl Serialize,
        mut mention: impl FnMut(&Vm, ObjectId) -> Mention,
    ) -> Result<Vec<u8>, SaveError> {
        let (mut main, mut copies, mut bases) = (Vec::new(), Vec::new(), Vec::new());
        self.numbering.apply(|| encode(contents, &mut main))?;
        let (mut definitions, mut places, _, mut copy_count, mut base_count) = Head::default();
        let mut portable = Portable::default();
        self.undeclared_props
            .sort_unstable_by_key(|&(id, prop)| (id, prop.0));
        self.undeclared_props.dedup();
        let mut encode_value = |value: Value| self.numbering.encode(value);
        let undeclared = self.undeclared_props.drain(..);
        let undeclared =
            undeclared.map(|(id, prop)| (encode_value(id.into()), encode_value(prop.into())));
        portable.undeclared_props = Some(undeclared.collect());
        loop {
            if let Some(&place) = self.numbering.places.get(self.places_defined) {
                self.places_defined += 1;
                let function = self.numbering.encode(place.function.into());
                places.push((function, vm.program.code.t3_place(place), place.dst));
                self.carry(vm, place.function, &mut portable);
            } else if let Some((id, state)) = self.bases.pop() {
                self.write_whole(vm, id, &state, &mut bases)?;
                base_count += 1;
            } else if let Some(&value) = self.numbering.values.get(self.defined) {
                if let Some((definition, identity)) =
                    (self.placeholders).take_definition(value, &mut self.numbering)
                {
                    portable.identities.push((definitions.len(), identity));
                    definitions.push(definition);
                    self.defined += 1;
                    continue;
                }
                let object = value.as_object().filter(|_| vm.heap.exists(value));
                let mut copy = |state: &State, id, rank| {
                    copy_count += 1;
                    let written = self.write_whole(vm, id, state, &mut copies);
                    written.map(|()| new_object(vm, id, rank))
                };
                let definition = match object.map(|id| (id, mention(vm, id))) {
                    Some((_, Mention::LeftOut)) => Definition::Gone,
                    Some((id, Mention::Copy(state))) => copy(&state, id, None)?,
                    Some((id, Mention::Keyed(state, key))) => copy(&state, id, Some(key))?,
                    _ => self.define(vm, value),
                };
                if in_image(&definition).is_some() {
                    self.identify(vm, value, definitions.len(), &mut portable);
                }
                definitions.push(definition);
                self.defined += 1;
            } else {
                break;
            }
        }
        let portable = self.identifier.as_ref().map(|_| portable);
        let mut previous = 0;
        for definition in &mut definitions {
            if let Definition::New(order) = definition {
                *order = order.wrapping_sub(std::mem::replace(&mut previous, *order));
            }
        }
        let head: Head = (definitions, places, portable, copy_count, base_count);
        let mut body = Vec::new();
        encode(&head, &mut body)?;
        Ok([body, copies, bases, main].concat())
    }

    fn write_whole(
        &mut self,
        vm: &Vm,
        id: ObjectId,
        state: &State,
        out: &mut Vec<u8>,
    ) -> Result<(), SaveError> {
        let patch = Patch::between(&vm.heap, &State::Absent, state, &|_| false);
        self.numbering.apply(|| encode(&(id, patch), out))
    }

    fn identify(&mut self, vm: &mut Vm, value: Value, index: usize, portable: &mut Portable) {
        let Some(identifier) = &mut self.identifier else {
            return;
        };
        match (
            identifier.identify(vm, value, &mut self.numbering),
            value.unpack(),
        ) {
            (Some((identity, state)), _) => {
                portable.identities.push((index, identity));
                if let Some((id, state)) = value.as_object().zip(state) {
                    self.add_base(id, state);
                }
            }
            // An anonymous function has nothing but its position to be found by.
            (None, Unpacked::Function(function)) => self.carry(vm, function, portable),
            (None, _) => {}
        }
    }

    fn carry(&mut self, vm: &mut Vm, function: FunctionId, portable: &mut Portable) {
        let is_needed = self.identifier.is_some() && vm.program.offset_of(function).is_some();
        if is_needed && self.carried.insert(function.into()) {
            let code = carried_code(vm, function, &mut self.numbering);
            let function = self.numbering.encode(function.into());
            portable.code.push((function, code));
        }
    }

    fn define(&mut self, vm: &mut Vm, value: Value) -> Definition {
        match value.unpack() {
            // A dead slot of the stack can hold what has been freed.
            _ if !vm.heap.exists(value) => Definition::Gone,
            Unpacked::Text(text) => Definition::Text(vm.heap.text(text).to_string()),
            Unpacked::List(list) => Definition::List(
                vm.heap
                    .list(list)
                    .iter()
                    .map(|&element| self.numbering.encode(element))
                    .collect(),
            ),
            Unpacked::Object(id) => vm
                .heap
                .image_id(id)
                .map_or_else(|| new_object(vm, id, None), Definition::Object),
            Unpacked::Prop(prop) => Definition::Prop(prop.0),
            Unpacked::Enum(number) => Definition::Enum(number),
            Unpacked::Function(function) => match &vm.program.code.function(function).source {
                Source::Image(offset) => Definition::Function(*offset),
                Source::Own(_) if self.identifier.is_some() => {
                    carried_code(vm, function, &mut self.numbering)
                }
                Source::Own(own) => {
                    let links = own.links.iter().map(|&(holder, value)| {
                        (DataHolder::to_bytes(holder), self.numbering.encode(value))
                    });
                    Definition::Code(own.bytes.clone().into(), links.collect())
                }
            },
            Unpacked::Builtin(native) => {
                let (owner, name) = vm.catalog.name(native);
                Definition::Builtin(owner.into(), name.into())
            }
            _ => Definition::Gone,
        }
    }
}

fn new_object(vm: &Vm, id: ObjectId, key: Option<i64>) -> Definition {
    let rank = key.unwrap_or(vm.heap.creation_rank(id) as i64);
    Definition::New(rank << 1 | i64::from(vm.heap.is_transient(id)))
}
