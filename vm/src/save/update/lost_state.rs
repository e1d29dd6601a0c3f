//! Listing the state that a load by name loses.
//!
//! A normal read turns everything that this build lacks into `nil`. This module takes a second read
//! of the file, with a placeholder object for each, and finds the placeholders that play changed or
//! that are reachable from the saved state.

use std::collections::BTreeSet;

use clew_image::{DataHolder, Instruction};
use rustc_hash::{FxHashMap, FxHashSet};

use super::census::within_lists;
use super::migration::{SavedObjects, is_unchanged};
use super::{Matcher, is_declared};
use crate::code::{
    CodePlace, R0, Source, T3Place, list_integer_literals, list_operands_from, operands,
};
use crate::intrinsics::Intrinsic;
use crate::machine::{Suspended, Vm};
use crate::object::{Plain, State};
use crate::save::container::SaveError;
use crate::save::numbering::Numbering;
use crate::save::patch::Patch;
use crate::save::reader::{Patches, Reader};
use crate::value::{FunctionId, ObjectId, PropId, Unpacked, Value};

/// What a file holds besides the states of objects.
pub struct Roots {
    pub values: Vec<Value>,
    /// The story's own call stack. A `saveGame` file has none.
    pub stack: Option<Suspended>,
}

/// Returns sorted names. `reader` has read `patches` and `roots`, with placeholders.
pub fn list_lost_state(
    vm: &mut Vm,
    reader: Reader,
    patches: Patches,
    roots: Roots,
) -> Result<BTreeSet<String>, SaveError> {
    let numbering = reader.get_numbering();
    let (values, old_code) = (numbering.values.clone(), numbering.old_code.clone());
    let (matcher, mut bases) = reader.finish().ok_or(SaveError::OtherBuild)?;
    let placeholders: FxHashMap<_, _> = (matcher.missing.iter())
        .filter_map(|(&code, name)| {
            let placeholder = values.get(Numbering::number_of(code)?)?.as_object()?;
            Some((placeholder, name.as_str()))
        })
        .collect();
    // A file has no base for a TadsObject, so its patches are applied to an empty one.
    let with_base: FxHashSet<_> = bases.iter().map(|&(id, _)| id).collect();
    let without_base = placeholders.keys().filter(|id| !with_base.contains(id));
    bases.extend(without_base.map(|&id| (id, Patch::Instance(Vec::new(), Vec::new()))));
    let objects = SavedObjects::apply_patches(vm, &matcher.census, bases, patches)?;

    let mut scanner = Scanner {
        derived_props: list_derived_props(vm, &matcher),
        renumbered_functions: find_renumbered_functions(vm, &matcher, &values, &old_code),
        vm,
        matcher: &matcher,
        objects: &objects,
        placeholders: &placeholders,
        pending: roots.values,
        lost: BTreeSet::new(),
        referenced_props: FxHashSet::default(),
        assigned_props: FxHashSet::default(),
    };
    roots.stack.inspect(|stack| scanner.scan_stack(stack));
    scanner.scan_image_objects();
    Ok(scanner.finish())
}

/// The properties in any object's `derivedProperties`, which `afterUpdate` computes again.
fn list_derived_props(vm: &Vm, matcher: &Matcher) -> FxHashSet<PropId> {
    let Some(prop) = vm.program.exports.prop("Clew.derivedProperties") else {
        return FxHashSet::default();
    };
    let states = matcher.census.states.values();
    states
        .filter_map(|state| vm.heap.value_in(state.as_plain()?, prop))
        .flat_map(|list| within_lists(vm, list))
        .filter_map(|value| value.as_prop())
        .collect()
}

/// The names of the file's functions whose integer literals, such as a deadline, differ in this build.
fn find_renumbered_functions<'a>(
    vm: &Vm,
    matcher: &'a Matcher,
    values: &[Value],
    old_code: &FxHashMap<usize, FunctionId>,
) -> FxHashMap<FunctionId, &'a str> {
    let image = &vm.program.image;
    let list_literals = |function| {
        let source = &vm.program.code.function(function).source;
        list_integer_literals(source.bytes(&image.code.bytes), &image.sizes)
    };
    let pairs = old_code.iter().filter_map(|(&number, &old)| {
        let Unpacked::Function(new) = values[number].unpack() else {
            return None;
        };
        let name = matcher.paths.get(&Numbering::code_of(number))?;
        (list_literals(old) != list_literals(new)).then_some((old, name.as_str()))
    });
    pairs.collect()
}

struct Scanner<'a> {
    vm: &'a Vm,
    matcher: &'a Matcher,
    objects: &'a SavedObjects,
    placeholders: &'a FxHashMap<ObjectId, &'a str>,
    derived_props: FxHashSet<PropId>,
    renumbered_functions: FxHashMap<FunctionId, &'a str>,
    /// Reachable values that have not been scanned yet.
    pending: Vec<Value>,
    lost: BTreeSet<String>,
    /// Unknown properties that a pointer or old code refers to.
    referenced_props: FxHashSet<PropId>,
    /// Unknown properties that are already in `lost`, with the name of an object.
    assigned_props: FxHashSet<PropId>,
}

impl<'a> Scanner<'a> {
    fn scan_image_objects(&mut self) {
        for &id in &self.objects.with_changed_class {
            self.lost.insert(self.get_label(id, None));
        }
        for (&id, state) in &self.objects.states {
            if let Some(&name) = self.placeholders.get(&id) {
                if self.has_changes(id, state) {
                    self.lost.insert(name.into());
                }
            } else if self.matcher.census.states.contains_key(&id) {
                self.scan_state(id, state);
            }
        }
    }

    /// Whether play changed the object that the placeholder `id` stands for.
    fn has_changes(&self, id: ObjectId, state: &State) -> bool {
        let heap = &self.vm.heap;
        match (state, &self.objects.copies[&id]) {
            (State::Plain(plain), State::Plain(base)) => {
                plain.snapshot.is_some()
                    || heap.shapes.parents(plain.shape) != heap.shapes.parents(base.shape)
                    || heap.props_in(plain).any(|(prop, value)| {
                        self.is_state(prop, value) && heap.value_in(base, prop) != Some(value)
                    })
            }
            (_, base) => !is_unchanged(heap, base, state),
        }
    }

    fn is_state(&self, prop: PropId, value: Value) -> bool {
        value != Value::EMPTY && !self.derived_props.contains(&prop)
    }

    fn finish(mut self) -> BTreeSet<String> {
        let mut visited = FxHashSet::default();
        while let Some(value) = self.pending.pop() {
            if visited.insert(value) {
                self.scan_value(value.inert());
            }
        }
        let props = self.referenced_props.difference(&self.assigned_props);
        let names = props.filter_map(|prop| self.matcher.unknown_props.get(prop));
        self.lost.extend(names.cloned());
        self.lost
    }

    fn scan_value(&mut self, value: Value) {
        match value.unpack() {
            Unpacked::Object(id) if let Some(&name) = self.placeholders.get(&id) => {
                self.lost.insert(name.into());
            }
            Unpacked::Object(id) if !self.matcher.census.states.contains_key(&id) => {
                if let Some(state) = self.objects.states.get(&id) {
                    self.scan_state(id, state);
                }
            }
            Unpacked::List(list) => self.pending.extend(self.vm.heap.list(list).iter()),
            Unpacked::Prop(prop) => drop(self.referenced_props.insert(prop)),
            Unpacked::Function(function) => self.scan_code(function, None),
            _ => {}
        }
    }

    fn scan_state(&mut self, id: ObjectId, state: &State) {
        let heap = &self.vm.heap;
        match (state, self.objects.bases.get(&id)) {
            (State::Plain(plain), _) => {
                (plain.with_snapshots()).for_each(|layer| self.scan_properties(id, layer))
            }
            (State::Table(table), _) if table.is_weak() => {}
            (State::Table(table), Some(State::Table(base))) => {
                let base: FxHashSet<_> = base.iter().collect();
                let edits = table.iter().filter(|entry| !base.contains(entry));
                self.pending.extend(edits.flat_map(<[Value; 2]>::from));
            }
            (State::Other(Intrinsic::ThreadStack(stack)), _) => {
                let frames = stack.0.frames.iter();
                let names = frames.filter_map(|it| self.renumbered_functions.get(&it.function));
                (self.lost).extend(names.map(|name| format!("a thread in {name}()")));
                self.scan_stack(&stack.0);
            }
            // Only the entries that play added to a Dictionary or a grammar are carried over.
            (State::Other(_), Some(base)) => {
                let mut in_base = FxHashSet::<Value>::default();
                heap.references(base, &State::Absent, &mut |values| in_base.extend(values));
                heap.references(state, &State::Absent, &mut |values| {
                    let added = values.iter().filter(|value| !in_base.contains(value));
                    self.pending.extend(added);
                });
            }
            _ => heap.references(state, &State::Absent, &mut |values| {
                self.pending.extend(values)
            }),
        }
    }

    fn scan_properties(&mut self, id: ObjectId, plain: &Plain) {
        let heap = &self.vm.heap;
        let parents = heap.shapes.parents(plain.shape);
        (self.pending).extend(parents.iter().map(|&parent| Value::from(parent)));
        for (prop, value) in heap.props_in(plain) {
            if !self.is_state(prop, value) {
                continue;
            }
            if let Some(name) = self.get_removed_prop_name(id, prop) {
                let label = self.get_label(id, parents.first().copied());
                self.lost.insert(format!("{label}.{name}"));
                self.assigned_props.insert(prop);
            } else {
                self.pending.push(value);
            }
        }
    }

    /// Returns the name of `prop` if this build lacks it, or no longer declares it on object `id`.
    fn get_removed_prop_name(&self, id: ObjectId, prop: PropId) -> Option<&'a str> {
        if let Some(name) = self.matcher.unknown_props.get(&prop) {
            return Some(name);
        }
        let source = self.matcher.census.states.get(&id)?.as_plain()?;
        let undeclared_props = self.matcher.undeclared_props.as_ref()?;
        let was_declared = !undeclared_props.contains(&(id.into(), prop.into()));
        let is_removed = was_declared && !is_declared(&self.vm.heap, source, prop);
        self.vm.prop_name(prop).filter(|_| is_removed)
    }

    fn get_label(&self, id: ObjectId, class: Option<ObjectId>) -> String {
        let label = self.vm.label(id).or_else(|| self.vm.label(class?));
        label.unwrap_or("object").into()
    }

    fn scan_stack(&mut self, stack: &Suspended) {
        self.pending.extend(&stack.values);
        for running in &stack.tasks {
            running.trace(&mut |value| self.pending.push(value));
        }
        let callees = stack.frames.iter().skip(1);
        let resume_points = callees.map(|callee| (callee.return_pc, callee.dst));
        let resume_points = resume_points.chain([(stack.pc, R0)]);
        for (frame, (pc, dst)) in std::iter::zip(&stack.frames, resume_points) {
            let function = frame.function;
            self.scan_code(function, Some(CodePlace { function, pc, dst }));
        }
    }

    /// Scans the operands of old code that can still run: after `resume_point`, or else all of it.
    fn scan_code(&mut self, function: FunctionId, resume_point: Option<CodePlace>) {
        let (code, sizes) = (&self.vm.program.code, &self.vm.program.image.sizes);
        let Source::Own(own) = &code.function(function).source else {
            return;
        };
        let start = resume_point.and_then(|point| match code.t3_place(point) {
            T3Place::Within(offset) => {
                Some(offset + Instruction::decode(&own.bytes, offset).ok()?.length)
            }
            T3Place::Before(offset, _) => Some(offset),
            _ => None,
        });
        let reachable: FxHashSet<DataHolder> = FxHashSet::from_iter(match start {
            Some(start) => list_operands_from(&own.bytes, sizes, start),
            None => operands(&own.bytes, sizes),
        });
        let links = own.links.iter().filter(|link| reachable.contains(&link.0));
        self.pending.extend(links.map(|link| link.1));
    }
}
