//! What a file says about its definitions, so that another build of the story can find them again.

use clew_image::{DataHolder, MethodHeader, Owner};
use rustc_hash::FxHashSet;

use super::census::{is_choice, is_constant};
use super::likeness::{Likeness, Portraits};
use crate::code::{Source, linked_class, operands};
use crate::heap::Heap;
use crate::machine::Vm;
use crate::object::{Plain, State};
use crate::save::numbering::{Definition, Numbering};
use crate::value::{FunctionId, PropId, Unpacked, Value};

/// Numbers are values, as [`Numbering`] encodes them.
pub enum Identity {
    Named(String),
    /// An object whose name was already among another's `formerNames`.
    Reused(String),
    /// The object that stands for an intrinsic class.
    Class(String),
    /// The holder and the step from it, what tells it from the rest there, and what to call it.
    Within(i64, String, Likeness, Option<String>),
    /// The object and the property.
    Method(i64, String),
    /// An object that the file holds a copy of.
    Copied,
}

/// The part of a record that only another build reads.
#[derive(Default)]
pub struct Portable {
    /// Each with the position of its definition in the record.
    pub identities: Vec<(usize, Identity)>,
    /// Functions of the image that may still have to run, each with a [`Definition::Code`].
    pub code: Vec<(i64, Definition)>,
    /// Each object of the image and property that play set although the object neither defined nor
    /// inherited it. Every other changed property was declared. Format 1 has `None`.
    pub undeclared_props: Option<Vec<(i64, i64)>>,
}

/// Whether `source` defines or inherits `prop`.
pub fn is_declared(heap: &Heap, source: &Plain, prop: PropId) -> bool {
    let (mut pending, mut visited) = (vec![source], FxHashSet::default());
    while let Some(plain) = pending.pop() {
        if heap.shapes.slot(plain.shape, prop).is_some() {
            return true;
        }
        let parents = heap.shapes.parents(plain.shape).iter();
        pending.extend(
            parents
                .filter(|&&id| visited.insert(id))
                .filter_map(|&id| heap.plain(id)),
        );
    }
    false
}

/// Works out identities for one file.
#[derive(Default)]
pub struct Identifier(Portraits);

impl Identifier {
    /// For an object, also gives the state that the file must hold a copy of.
    pub fn identify(
        &mut self,
        vm: &mut Vm,
        value: Value,
        numbering: &mut Numbering,
    ) -> Option<(Identity, Option<State>)> {
        let census = vm.census();
        let names = vm.program.names()?;
        let mut within = |numbering: &mut Numbering, label: Option<&str>| {
            let (holder, step) = census.homes.get(&value)?;
            let likeness = self.0.describe(vm, &census, value)?;
            let (holder, label) = (numbering.encode(*holder), label.map(String::from));
            Some(Identity::Within(holder, step.clone(), likeness, label))
        };
        let named = |name: &str| Identity::Named(name.into());
        let identity = match value.unpack() {
            Unpacked::Prop(prop) => match names.property(prop.0) {
                Some(name) => named(name),
                None => within(numbering, None)?,
            },
            Unpacked::Enum(number) => named(names.enumerator(number)?),
            Unpacked::Function(function) => match owner_of(vm, function)? {
                Owner::Function(name) => named(name),
                &Owner::Method { object, property } => Identity::Method(
                    numbering.encode(vm.program.object(object)),
                    names.property(property)?.into(),
                ),
                Owner::Anonymous { .. } => return None,
            },
            Unpacked::Object(id) => match (census.states.get(&id)?, census.name(vm, id)) {
                (State::Class(class, _), _) => Identity::Class(class.name().into()),
                (_, Some(name)) if census.heirs.contains_key(name) => Identity::Reused(name.into()),
                (_, Some(name)) => named(name),
                (state, None) => match within(numbering, vm.label(id)) {
                    // Old code needs its `<<one of>>` even if the new build has none like it.
                    Some(identity)
                        if census
                            .homes
                            .get(&value)
                            .is_some_and(|home| is_choice(&home.1)) =>
                    {
                        return Some((identity, Some(state.clone())));
                    }
                    Some(identity) if !is_constant(state) => identity,
                    _ => return Some((Identity::Copied, Some(state.clone()))),
                },
            },
            _ => return None,
        };
        Some((identity, None))
    }
}

pub fn owner_of(vm: &Vm, function: FunctionId) -> Option<&Owner> {
    let (offset, functions) = (
        vm.program.offset_of(function)?,
        &vm.program.names()?.functions,
    );
    let index = functions
        .binary_search_by_key(&offset, |entry| entry.0)
        .ok()?;
    Some(&functions[index].1)
}

/// The function's code, with a link for each operand that means something only in this image.
pub fn carried_code(vm: &mut Vm, function: FunctionId, numbering: &mut Numbering) -> Definition {
    let image = vm.program.image.clone();
    let source = vm.program.code.function(function).source.clone();
    let mut bytes = source.bytes(&image.code.bytes);
    let mut links = Vec::new();
    match &source {
        Source::Own(own) => links.clone_from(&own.links),
        Source::Image(offset) => {
            let functions = vm.program.names().map_or(&[][..], |names| &names.functions);
            let next = functions.get(functions.partition_point(|entry| entry.0 <= *offset));
            let length = next.map_or(u32::MAX, |next| next.0 - offset);
            bytes = &bytes[..bytes.len().min(length as usize)];
        }
    }
    let mut bytes = bytes.to_vec();
    // Debug records refer to the image's constants.
    if let (Source::Image(_), Ok(mut header)) = (&source, MethodHeader::read(&bytes, 0)) {
        if header.debug_table > header.exception_table {
            bytes.truncate(header.debug_table.into());
        }
        header.debug_table = 0;
        bytes.splice(..MethodHeader::SIZE.min(bytes.len()), header.to_bytes());
    }
    let mut linked: FxHashSet<DataHolder> = links.iter().map(|&(holder, _)| holder).collect();
    for holder in operands(&bytes, &image.sizes) {
        if !linked.insert(holder) {
            continue;
        }
        let value = match linked_class(holder) {
            Some(index) => vm.class_name(index),
            None => vm.loader().value(holder).ok(),
        };
        links.extend(value.map(|value| (holder, value)));
    }
    let links = links
        .into_iter()
        .map(|(holder, value)| (holder.to_bytes(), numbering.encode(value)));
    Definition::Code(bytes.into(), links.collect())
}

impl Vm {
    fn class_name(&mut self, index: usize) -> Option<Value> {
        let name = self.program.metaclasses.get(index)?.name();
        let names = &mut self.updates.class_names;
        let text = || self.heap.constant_text(name).into();
        Some(*names.entry(index).or_insert_with(text))
    }
}
