//! Reading records. Nothing that the story can see changes until the whole file has been read.

use std::collections::hash_map::Entry;

use clew_image::DataHolder;
use rustc_hash::FxHashMap;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::container::{SaveError, damaged, decode};
use super::numbering::{Definition, Numbering, PlaceDefinition};
use super::patch::Patch;
use super::persistent::{Keys, Placeholders};
use super::update::{Identity, Matcher, Portable};
use crate::code::{OwnCode, find_place};
use crate::list::List;
use crate::machine::Vm;
use crate::object::State;
use crate::value::{FunctionId, ObjectId, Value};

#[derive(Default)]
pub struct Reader {
    numbering: Numbering,
    /// Present for a file from another build.
    matcher: Option<Matcher>,
    /// Present if what the matcher cannot find is to get a placeholder, and not `nil`.
    pub placeholders: Option<Placeholders>,
    /// States in that build's image.
    bases: Patches,
    /// Present for persistent data, whose objects the game may have already.
    pub keys: Option<Keys>,
    /// Present for a segment, whose run-time objects are identified by their creation rank.
    objects_by_rank: Option<FxHashMap<u64, ObjectId>>,
}

pub type Patches = Vec<(ObjectId, Patch)>;

/// How a record starts. The numbers count the copied objects and the bases that follow it.
pub type Head = (
    Vec<Definition>,
    Vec<PlaceDefinition>,
    Option<Portable>,
    usize,
    usize,
);

/// A record's contents, as a type that leaves out every field with a value in it.
pub fn contents_without_values<T: DeserializeOwned>(mut body: &[u8]) -> Result<T, SaveError> {
    let (_, _, _, copies, bases): (IgnoredAny, IgnoredAny, IgnoredAny, usize, usize) =
        decode(&mut body)?;
    for _ in 0..copies.saturating_add(bases) {
        decode::<IgnoredAny>(&mut body)?;
    }
    decode(&mut body)
}

impl Reader {
    pub fn by_name(matcher: Matcher) -> Reader {
        Reader {
            matcher: Some(matcher),
            ..Reader::default()
        }
    }

    pub fn for_segment(vm: &Vm) -> Reader {
        Reader {
            objects_by_rank: Some(vm.heap.index_by_rank()),
            ..Reader::default()
        }
    }

    pub fn get_numbering(&self) -> &Numbering {
        &self.numbering
    }

    /// For a file from another build: its matcher and its bases.
    pub fn finish(self) -> Option<(Matcher, Patches)> {
        Some((self.matcher?, self.bases))
    }

    /// The objects that the record copies, and its contents.
    pub fn record<T: DeserializeOwned>(
        &mut self,
        vm: &mut Vm,
        mut body: &[u8],
    ) -> Result<(Patches, T), SaveError> {
        let (definitions, places, portable, copy_count, base_count): Head = decode(&mut body)?;
        let portable = match &self.matcher {
            Some(_) => portable.ok_or(SaveError::OtherBuild)?,
            None => Portable::default(),
        };
        vm.history.pinned += body.len();
        self.define(vm, definitions, portable)?;
        for (function, place, dst) in places {
            let function = self.numbering.running(function);
            let function = function.ok_or_else(|| damaged("its call stack has no code"))?;
            let place = find_place(&mut vm.loader(), function, place, dst)
                .ok_or_else(|| damaged("its call stack does not fit the code"))?;
            self.numbering.places.push(place);
        }
        self.numbering.apply(|| {
            let copies = (0..copy_count).map(|_| decode(&mut body));
            let copies = copies.collect::<Result<_, _>>()?;
            for _ in 0..base_count {
                self.bases.push(decode(&mut body)?);
            }
            Ok((copies, decode(&mut body)?))
        })
    }

    fn value(&self, code: i64) -> Result<Value, SaveError> {
        self.numbering
            .decode(code)
            .ok_or_else(|| damaged("a value is not defined"))
    }

    fn define(
        &mut self,
        vm: &mut Vm,
        definitions: Vec<Definition>,
        portable: Portable,
    ) -> Result<(), SaveError> {
        let first = self.numbering.values.len();
        let mut new = Vec::new();
        // Objects, lists and functions may refer to each other, so all get their ids first.
        for (index, definition) in definitions.iter().enumerate() {
            self.numbering.values.push(match definition {
                Definition::Text(text) => vm.heap.pinned_text(text).into(),
                Definition::List(_) => vm.heap.pinned_list().into(),
                Definition::New(step) => {
                    let previous: i64 = new.last().map_or(0, |&(order, _)| order);
                    new.push((previous.wrapping_add(*step), index));
                    Value::NIL
                }
                Definition::Builtin(owner, name) => vm
                    .catalog
                    .named(owner, name)
                    .ok_or_else(|| damaged(format_args!("it needs {name} of {owner}")))?
                    .into(),
                _ => match in_image(definition).filter(|_| self.matcher.is_none()) {
                    Some(holder) => {
                        (vm.loader().value(holder)).map_err(|stop| damaged(stop.describe()))?
                    }
                    None => Value::NIL,
                },
            });
        }
        self.match_names(vm, &definitions, portable.identities.into_iter().collect())?;
        new.sort_unstable();
        let mut key = -1_i64;
        for (order, index) in new {
            // Objects that were copied from the image may share a rank.
            key = (order >> 1).max(key + 1);
            let id = match (&mut self.keys, &mut self.objects_by_rank) {
                (Some(keys), _) => keys.object(key, &mut vm.heap),
                (_, Some(objects)) => match objects.entry((order >> 1) as u64) {
                    Entry::Occupied(entry) => *entry.get(),
                    Entry::Vacant(entry) => {
                        let id = vm.heap.reserve_with_rank(*entry.key());
                        *entry.insert(id.ok_or_else(|| damaged("an object's rank is invalid"))?)
                    }
                },
                (None, None) => vm.heap.reserve_pinned(),
            };
            if order % 2 == 1 {
                vm.heap.make_transient(id);
            }
            self.numbering.values[first + index] = id.into();
        }

        if let (Some(matcher), Some(pairs)) = (&mut self.matcher, portable.undeclared_props) {
            let decode = |code| self.numbering.decode(code);
            let pairs = pairs
                .into_iter()
                .filter_map(|(id, prop)| decode(id).zip(decode(prop)));
            matcher
                .undeclared_props
                .get_or_insert_default()
                .extend(pairs);
        }

        let mut contents: Vec<_> = (first..).zip(definitions).collect();
        for (function, code) in portable.code {
            let number = Numbering::number_of(function);
            let number = number.filter(|&number| number < self.numbering.values.len());
            contents.push((
                number.ok_or_else(|| damaged("its code is misplaced"))?,
                code,
            ));
        }
        let own_code = contents
            .iter()
            .filter(|(_, definition)| matches!(definition, Definition::Code(..)));
        for (function, &(number, _)) in (vm.program.code.functions.len() as u32..).zip(own_code) {
            self.give_code(number, FunctionId(function));
        }
        contents
            .into_iter()
            .try_for_each(|(number, definition)| self.fill(vm, definition, number))
    }

    /// Frames go on in this code, and so do calls if this build has no function of its name.
    fn give_code(&mut self, number: usize, function: FunctionId) {
        self.numbering.old_code.insert(number, function);
        let code = Numbering::code_of(number);
        let missing = (self.matcher.as_mut()).and_then(|matcher| matcher.missing.remove(&code));
        if missing.is_some() || self.numbering.values[number].is_nil() {
            self.numbering.values[number] = function.into();
            self.numbering.lost.remove(&number);
        }
    }

    /// The definitions are the newest in the numbering. Each is matched after its holder.
    fn match_names(
        &mut self,
        vm: &mut Vm,
        definitions: &[Definition],
        identities: FxHashMap<usize, Identity>,
    ) -> Result<(), SaveError> {
        let (Some(matcher), numbering) = (&mut self.matcher, &mut self.numbering) else {
            return Ok(());
        };
        let first = numbering.values.len() - definitions.len();
        let holder_of = |index: usize| match identities.get(&index)? {
            Identity::Within(holder, ..) | Identity::Method(holder, _) => {
                Numbering::number_of(*holder)
            }
            _ => None,
        };
        let mut unmatched: Vec<_> = definitions.iter().map(in_image).collect();
        for start in 0..definitions.len() {
            let chain =
                std::iter::successors(Some(start), |&index| holder_of(index)?.checked_sub(first));
            let chain: Vec<_> = chain
                .take_while(|&index| unmatched.get_mut(index).and_then(Option::take).is_some())
                .collect();
            for index in chain.into_iter().rev() {
                let holder = holder_of(index).filter(|number| !numbering.lost.contains(number));
                let holder = holder.and_then(|number| numbering.values.get(number).copied());
                let entry = (Numbering::code_of(first + index), &definitions[index]);
                let found = matcher.find(vm, entry, identities.get(&index), holder)?;
                numbering.values[first + index] = found;
                if found.is_nil() {
                    numbering.lost.insert(first + index);
                }
            }
        }
        if let Some(placeholders) = &mut self.placeholders {
            placeholders.replace_missing(&mut vm.heap, numbering, definitions, identities);
        }
        Ok(())
    }

    fn fill(
        &mut self,
        vm: &mut Vm,
        definition: Definition,
        number: usize,
    ) -> Result<(), SaveError> {
        match (definition, self.numbering.values[number].as_list()) {
            (Definition::List(codes), Some(list)) => {
                let elements = codes
                    .into_iter()
                    .map(|code| self.value(code).map(Value::inert))
                    .collect::<Result<Vec<_>, _>>()?;
                vm.heap.fill_list(list, List::from(elements));
            }
            (Definition::Code(bytes, links), _) => {
                let links = links.into_iter().map(|(holder, code)| {
                    Ok((
                        DataHolder::from_bytes(holder).map_err(damaged)?,
                        self.value(code)?,
                    ))
                });
                let links: Vec<_> = links.collect::<Result<_, SaveError>>()?;
                if let Some(matcher) = &mut self.matcher {
                    let props = links.iter().filter_map(|(_, value)| value.as_prop());
                    props.for_each(|prop| matcher.keep_prop(prop));
                }
                vm.program.code.add_own(OwnCode {
                    bytes: bytes.into_vec(),
                    links,
                });
            }
            _ => {}
        }
        Ok(())
    }
}

/// What the definition means in the image that the file was made with, if it refers to that.
pub fn in_image(definition: &Definition) -> Option<DataHolder> {
    Some(match *definition {
        Definition::Object(id) => DataHolder::Object(id),
        Definition::Prop(id) => DataHolder::Property(id),
        Definition::Enum(id) => DataHolder::Enum(id),
        Definition::Function(offset) => DataHolder::Function(offset),
        _ => return None,
    })
}

/// Applies this build's own patches to the states that `before` gives.
pub fn apply_patches(
    vm: &mut Vm,
    patches: Patches,
    before: impl Fn(&Vm, ObjectId) -> State,
) -> Result<Vec<crate::heap::Change>, SaveError> {
    let mut changes = Vec::with_capacity(patches.len());
    for (id, mut patch) in patches
        .into_iter()
        .filter(|&(id, _)| id != ObjectId::none())
    {
        let before = before(vm, id);
        patch.take_unchanged_from(&vm.heap, Some(&vm.image_state(id)), Value::NIL);
        let after = patch.apply(&mut vm.heap, &before)?;
        if after.is_absent() && vm.heap.image_id(id).is_some() {
            return Err(damaged("it removes an object of the story"));
        }
        changes.push(crate::heap::Change { id, before, after });
    }
    Ok(changes)
}
