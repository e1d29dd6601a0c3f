//! Giving this build's objects the states that another build saved.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::census::Census;
use super::lost_state::{Roots, list_lost_state};
use super::{Matcher, Update};
use crate::console::{Answer, Piece, Request};
use crate::heap::{Heap, Scope};
use crate::history::Keep;
use crate::intrinsics::Intrinsic;
use crate::lexicon::Production;
use crate::machine::{Halt, Vm};
use crate::object::{State, Stored};
use crate::save::container::{SaveError, SaveInfo, damaged};
use crate::save::persistent::Placeholders;
use crate::save::reader::{Patches, Reader};
use crate::table::Table;
use crate::value::{ObjectId, Value};

pub struct Migration {
    /// The highest property in use, including those that only the file has.
    pub last_prop: u16,
    objects: SavedObjects,
    dropped: BTreeSet<String>,
}

/// The saved objects, in this build's terms.
#[derive(Default)]
pub struct SavedObjects {
    pub states: FxHashMap<ObjectId, State>,
    /// How the old image had the objects whose changes cannot be told by property.
    pub bases: FxHashMap<ObjectId, State>,
    /// How the old image had the objects that this one lacks.
    pub copies: FxHashMap<ObjectId, State>,
    /// Objects that are of another intrinsic class in this build. They keep their new state.
    pub with_changed_class: FxHashSet<ObjectId>,
}

impl Migration {
    /// `parse` reads the file with the given reader, and is called twice. It returns the patches
    /// from the oldest, the file's roots, and whatever else the caller needs.
    pub fn read<T>(
        vm: &mut Vm,
        last_prop: u16,
        parse: impl Fn(&mut Vm, &mut Reader) -> Result<(Patches, Roots, T), SaveError>,
    ) -> Result<(Migration, T), SaveError> {
        let mut reader = vm.migrating_reader(last_prop)?;
        let (patches, _, contents) = parse(vm, &mut reader)?;
        let (mut matcher, bases) = reader.finish().ok_or(SaveError::OtherBuild)?;
        let objects = SavedObjects::build(vm, &mut matcher, bases, patches)?;

        let mut reader = vm.migrating_reader(last_prop)?;
        reader.placeholders = Some(Placeholders::default());
        let (patches, roots, _) = parse(vm, &mut reader)?;
        let migration = Migration {
            last_prop: matcher.last_prop,
            objects,
            dropped: list_lost_state(vm, reader, patches, roots)?,
        };
        Ok((migration, contents))
    }

    /// Gives the objects their states, which are now the image's, and tells the story. Also gives
    /// what stands for the `persistSave` table from then on: `true`, since it has been read.
    pub fn complete(
        self,
        vm: &mut Vm,
        info: &SaveInfo,
        extra: Value,
        top: u32,
    ) -> Result<(Update, Value), SaveError> {
        let (mut states, bases) = (self.objects.states, self.objects.bases);
        let kept = vm.kept_among(states.keys().copied(), Keep::Persistent);
        let mut edited = Vec::new();
        for (id, base) in bases {
            if let (State::Table(_) | State::Other(_), false) = (&base, kept.contains(&id)) {
                edited.extend(states.remove(&id).map(|saved| (id, base, saved)));
            }
        }
        vm.adopt(states.into_iter(), &kept);
        for (id, base, saved) in edited {
            repeat_edits(vm, id, base, saved).map_err(|stop| damaged(stop.describe()))?;
        }
        let names: Vec<_> = (self.dropped.iter())
            .map(|name| vm.heap.new_text(name))
            .collect();
        let details = vm.info_table(info).unwrap_or(Value::NIL);
        let arguments = vec![details, extra, vm.heap.new_list(names)];
        vm.call_after_update(arguments, top)?;
        let dropped = read_dropped_list(&vm.heap, details).unwrap_or(self.dropped);
        let dropped = dropped.into_iter().collect();
        Ok((Update::ByName { dropped }, Value::TRUE))
    }
}

/// Returns `info['dropped']`, which `afterUpdate` may have changed, if it is still a list.
fn read_dropped_list(heap: &Heap, info: Value) -> Option<BTreeSet<String>> {
    let is_key = |key| heap.as_text(key).is_some_and(|key| &**key == "dropped");
    let mut entries = heap.try_get::<Table>(info)?.iter();
    let names = heap.as_list(entries.find(|&(key, _)| is_key(key))?.1)?;
    let names = names.iter().filter_map(|&name| heap.as_text(name));
    Some(names.map(|name| name.to_string()).collect())
}

impl SavedObjects {
    /// Applies the patches, and gives each state the properties of this build.
    pub fn build(
        vm: &mut Vm,
        matcher: &mut Matcher,
        bases: Patches,
        patches: Patches,
    ) -> Result<SavedObjects, SaveError> {
        let mut objects = SavedObjects::apply_patches(vm, &matcher.census, bases, patches)?;
        let mut states: Vec<_> = objects.states.iter_mut().collect();
        states.sort_unstable_by_key(|&(&id, _)| id);
        for (&id, state) in states {
            matcher.settle(vm, id, state);
        }
        Ok(objects)
    }

    pub fn apply_patches(
        vm: &mut Vm,
        census: &Census,
        base_patches: Patches,
        patches: Patches,
    ) -> Result<SavedObjects, SaveError> {
        let exists = |(id, _): &(ObjectId, _)| *id != ObjectId::none();
        let mut objects = SavedObjects::default();
        let SavedObjects {
            states,
            bases,
            copies,
            with_changed_class,
        } = &mut objects;
        for (id, patch) in base_patches.into_iter().filter(exists) {
            let base = patch.apply(&mut vm.heap, &State::Absent)?;
            match census.states.get(&id) {
                Some(source) if source.class() != base.class() => {
                    with_changed_class.insert(id);
                }
                Some(State::Plain(_)) => {}
                Some(_) => drop(bases.insert(id, base)),
                None => drop(copies.insert(id, base)),
            }
        }
        states.clone_from(copies);
        for (id, mut patch) in patches.into_iter().filter(exists) {
            let source = census.states.get(&id).or(copies.get(&id));
            let before = states.get(&id).or(bases.get(&id)).or(source);
            patch.take_unchanged_from(&vm.heap, source, Value::EMPTY);
            match patch.apply(&mut vm.heap, before.unwrap_or(&State::Absent)) {
                _ if with_changed_class.contains(&id) => {}
                Ok(after) if !census.states.contains_key(&id) || !after.is_absent() => {
                    states.insert(id, after);
                }
                Err(error) if source.is_none() => return Err(error),
                _ => drop(with_changed_class.insert(id)),
            }
        }
        states.retain(|id, state| {
            let equals_base = |base| is_unchanged(&vm.heap, base, state);
            !state.is_absent()
                && !with_changed_class.contains(id)
                && !bases.get(id).is_some_and(equals_base)
        });
        Ok(objects)
    }
}

impl Vm {
    /// Gives every object of the image its state in the image. The caller's trial reverts this.
    pub(crate) fn reset_objects_in_trial(&mut self) {
        for (&id, state) in &self.census().states {
            if self.heap.state(id) != state {
                self.heap.replace(id, state.clone());
            }
        }
    }

    /// Runs the observers' `afterUpdate` to its end, on a stack of its own. What it prints is the
    /// reason if it refuses, and is otherwise shown at the end.
    fn call_after_update(&mut self, mut arguments: Vec<Value>, top: u32) -> Result<(), SaveError> {
        let (stack, console) = (self.suspend(top), self.globals.console.clone());
        let watchers = std::mem::take(&mut self.globals.watchers);
        let mut held: Vec<_> = watchers.iter().map(|&(_, registers)| registers).collect();
        stack.trace(&mut |value| held.push(value.inert()));
        // They may ask for input, so they wait until the story resumes.
        let awaiting_finalizer = std::mem::take(&mut self.heap.awaiting_finalizer);
        held.extend(awaiting_finalizer.iter().map(|&id| Value::from(id)));
        held.retain(|&value| self.heap.exists(value));
        arguments.push(self.heap.new_list(held));
        self.clear_stack();
        self.notify("Clew.updateHook", arguments);
        // What the save has replaced must not turn up among the story's objects.
        self.collect(Scope::Full, self.top_while_waiting());
        self.globals.console.begin_aside();
        let halt = self.quietly(|vm| {
            loop {
                match vm.run_until_halt() {
                    Halt::Waiting(Request::More | Request::Delay(_)) => {
                        vm.answer = Some(Answer::Done)
                    }
                    halt => return halt,
                }
            }
        });
        let printed = self.globals.console.turn().clone();
        let said = printed.plain_text();
        let said = said.trim();
        (self.globals.console, self.globals.watchers) = (console, watchers);
        self.resume(&stack);
        (self.heap.awaiting_finalizer).extend(awaiting_finalizer);
        let reason = match &halt {
            Halt::Finished => {
                if !said.is_empty() {
                    printed.replay(self.host.screen());
                    self.host.screen().put(&Piece::EndLine);
                }
                return Ok(());
            }
            Halt::Failed(failure) if said.is_empty() => &failure.message,
            Halt::Failed(_) => said.trim_end_matches('.'),
            _ => "afterUpdate() may not ask for input or move along the timeline",
        };
        Err(SaveError::Refused(format!(
            "this version of the story refuses it: {reason}"
        )))
    }
}

pub fn is_unchanged(heap: &Heap, base: &State, saved: &State) -> bool {
    match (base, saved) {
        (State::Vector(base), State::Vector(saved)) => {
            let mut pairs = base.iter().zip(saved.iter());
            base.len() == saved.len() && pairs.all(|(old, new)| heap.is_identical(old, new))
        }
        _ => base == saved,
    }
}

/// Does to this build's table, dictionary or grammar what play did to the old build's.
fn repeat_edits(
    vm: &mut Vm,
    id: ObjectId,
    mut base: State,
    mut saved: State,
) -> crate::error::Result<()> {
    vm.heap.rehash(&mut base);
    vm.heap.rehash(&mut saved);
    let merged = match (vm.heap.state(id), &base, &saved) {
        (State::Table(_), State::Table(base), State::Table(saved)) => {
            return repeat_table_edits(vm, id.into(), base, saved);
        }
        (
            State::Other(Intrinsic::Dictionary(source)),
            State::Other(Intrinsic::Dictionary(base)),
            State::Other(Intrinsic::Dictionary(saved)),
        ) => source.with_edits(base, saved).into_state(),
        (
            State::Other(Intrinsic::GrammarProd(source)),
            State::Other(Intrinsic::GrammarProd(base)),
            State::Other(Intrinsic::GrammarProd(saved)),
        ) => {
            let (base, saved) = (base.alternatives(), saved.alternatives());
            let staying = source.alternatives().iter();
            let staying = staying.filter(|each| saved.contains(each) || !base.contains(each));
            let added = saved.iter().filter(|each| !base.contains(each));
            let added = added.filter(|each| each.class != ObjectId::none());
            Production::new(staying.chain(added).cloned().collect()).into_state()
        }
        _ => saved,
    };
    vm.heap.replace(id, merged);
    Ok(())
}

fn repeat_table_edits(
    vm: &mut Vm,
    table: Value,
    base: &Table,
    saved: &Table,
) -> crate::error::Result<()> {
    let heap = &mut vm.heap;
    for (key, _) in base.iter() {
        let source = Rc::clone(heap.get::<Table>(table)?);
        if let (None, Some(slot)) = (heap.find_key(saved, key)?, heap.find_key(&source, key)?) {
            drop(source);
            heap.get_mut::<Table>(table)?.remove_at(slot);
        }
    }
    for (key, value) in saved.iter() {
        let before = heap.find_key(base, key)?.map(|slot| base.value_at(slot));
        if before.is_none_or(|before| heap.differs(before, value)) {
            heap.table_set(table, key, value)?;
        }
    }
    if heap.differs(base.default, saved.default) {
        heap.get_mut::<Table>(table)?.default = saved.default;
    }
    Ok(())
}
