//! Finding in this build what another build's file refers to.

use std::rc::Rc;

use clew_image::{DataHolder, Owner};
use rustc_hash::{FxHashMap, FxHashSet};

use super::census::{Census, is_choice, without_layer};
use super::identity::Identity;
use super::likeness::Portraits;
use crate::intrinsics::ClassId;
use crate::machine::Vm;
use crate::object::{Plain, Snapshot, State};
use crate::save::container::SaveError;
use crate::save::numbering::Definition;
use crate::value::{ObjectId, PropId, Value};

pub struct Matcher {
    pub census: Rc<Census>,
    portraits: Portraits,
    /// Properties, enums and functions, which share one name space.
    symbols: FxHashMap<String, DataHolder>,
    /// Unnamed objects that something in the file has been matched to.
    taken: FxHashSet<Value>,
    /// The highest property in use, counting those that the file has needed.
    pub last_prop: u16,
    /// Properties that this build lacks. They get new numbers, for old code that still uses them.
    retired: FxHashMap<PropId, String>,
    /// The names of all the properties that this build lacks, whether or not old code uses them.
    pub unknown_props: FxHashMap<PropId, String>,
    /// The file's `Portable::undeclared_props`.
    pub undeclared_props: Option<FxHashSet<(Value, Value)>>,
    /// What to call each definition, by its number in the file.
    pub paths: FxHashMap<i64, String>,
    /// What the file has and this build has not, by its number in the file.
    pub missing: FxHashMap<i64, String>,
    /// Makes the ids of properties that this build lacks the same in every read.
    pub is_for_persistent_data: bool,
}

impl Matcher {
    pub fn new(vm: &mut Vm, last_prop: u16) -> Matcher {
        let mut symbols = FxHashMap::default();
        if let Some(names) = vm.program.names() {
            let props = names.properties.iter();
            symbols.extend(props.map(|(id, name)| (name.clone(), DataHolder::Property(*id))));
            let enums = names.enums.iter();
            symbols.extend(enums.map(|(id, name)| (name.clone(), DataHolder::Enum(*id))));
            for (offset, owner) in &names.functions {
                if let Owner::Function(name) = owner {
                    symbols.insert(name.clone(), DataHolder::Function(*offset));
                }
            }
        }
        Matcher {
            census: vm.census(),
            portraits: Portraits::default(),
            symbols,
            taken: FxHashSet::default(),
            last_prop,
            retired: FxHashMap::default(),
            paths: FxHashMap::default(),
            missing: FxHashMap::default(),
            unknown_props: FxHashMap::default(),
            undeclared_props: None,
            is_for_persistent_data: false,
        }
    }

    /// `code` is the definition's own, and `holder` is what its identity's holder has been matched
    /// to, or `None` if that is missing. Gives `nil` for what cannot be found.
    pub fn find(
        &mut self,
        vm: &mut Vm,
        (code, definition): (i64, &Definition),
        identity: Option<&Identity>,
        holder: Option<Value>,
    ) -> Result<Value, SaveError> {
        let (found, name) = match identity {
            Some(Identity::Named(name) | Identity::Reused(name)) => {
                let inherits = matches!(identity, Some(Identity::Named(_)));
                (self.by_name(vm, definition, name, inherits), name.clone())
            }
            Some(Identity::Class(name)) => {
                let class = ClassId::named(name).ok();
                let object = class.and_then(|class| vm.heap.classes[class as usize].object);
                (object.map(Value::from), name.clone())
            }
            Some(Identity::Within(outer, step, likeness, label)) => {
                let found = self.holders(vm, holder).into_iter().find_map(|holder| {
                    let home = (holder, step.clone());
                    self.portraits.find(vm, &self.census, &home, likeness)
                });
                let name = label.clone().unwrap_or_else(|| self.path(*outer, step));
                let found = found.filter(|&found| self.taken.insert(found));
                let copy = || is_choice(step).then(|| vm.heap.reserve_pinned().into());
                (found.or_else(copy), name)
            }
            Some(Identity::Method(outer, name)) => {
                let layers = self.holders(vm, holder).into_iter();
                let found = layers
                    .filter_map(Value::as_object)
                    .find_map(|layer| self.census.props(vm, layer).find(|own| own.0 == name))
                    .and_then(|(_, value)| value.as_method());
                (
                    found.map(Value::from),
                    self.path(*outer, &format!(".{name}")),
                )
            }
            Some(Identity::Copied) => return Ok(vm.heap.reserve_pinned().into()),
            None => (None, String::new()),
        };
        self.paths.insert(code, name.clone());
        Ok(match (found, definition) {
            (Some(found), _) => found,
            (None, Definition::Prop(_))
                if self.is_for_persistent_data
                    && let Some(Identity::Named(_)) = identity
                    && let Some(prop) =
                        (vm.persistent.unknown_props).intern_name(&name, self.last_prop) =>
            {
                self.retired.insert(prop, name);
                prop.into()
            }
            (None, Definition::Prop(_)) => {
                self.last_prop = self.last_prop.checked_add(1).ok_or_else(|| {
                    SaveError::Refused("it needs more properties than a story can have".into())
                })?;
                if identity.is_some() {
                    self.unknown_props
                        .insert(PropId(self.last_prop), name.clone());
                }
                if let Some(Identity::Named(_)) = identity {
                    self.retired.insert(PropId(self.last_prop), name);
                }
                PropId(self.last_prop).into()
            }
            (None, _) => {
                self.missing.insert(code, name);
                Value::NIL
            }
        })
    }

    fn path(&self, holder: i64, step: &str) -> String {
        const LONGEST: usize = 200;
        let outer = self.paths.get(&holder).map_or("", String::as_str);
        format!("{outer:.LONGEST$}{step}")
    }

    /// The holder's layers. A `modify` that is new in this build may have covered what it held.
    fn holders(&self, vm: &Vm, holder: Option<Value>) -> Vec<Value> {
        match holder.and_then(Value::as_object) {
            Some(id) => self.census.layers(vm, id).map(Value::from).collect(),
            None => holder.into_iter().collect(),
        }
    }

    fn by_name(
        &self,
        vm: &mut Vm,
        definition: &Definition,
        name: &str,
        inherits: bool,
    ) -> Option<Value> {
        let (top, layer) = name.split_at(without_layer(name).len());
        if let Definition::Object(_) = definition {
            let top = match self.census.heirs.get(top).filter(|_| inherits) {
                Some(heir) => vm.label((*heir)?).map(without_layer)?,
                None => top,
            };
            let named = |name: &str| self.census.named.get(name).map(|&id| id.into());
            return named(&format!("{top}{layer}")).or_else(|| named(top));
        }
        let holder = *self.symbols.get(name).or_else(|| self.symbols.get(top))?;
        match (definition, holder) {
            (Definition::Prop(_), DataHolder::Property(_))
            | (Definition::Enum(_), DataHolder::Enum(_))
            | (Definition::Function(_), DataHolder::Function(_)) => vm.loader().value(holder).ok(),
            _ => None,
        }
    }

    /// Keeps a property that this build lacks, because code from the file uses it.
    pub fn keep_prop(&mut self, prop: PropId) {
        self.retired.remove(&prop);
    }

    /// Takes out of a state what this build has no place for, and gives it what this build has added.
    pub fn settle(&mut self, vm: &mut Vm, id: ObjectId, state: &mut State) {
        let State::Plain(plain) = state else {
            if let State::Other(_) = state {
                state.drop_weak(&|value| value == ObjectId::none().into());
            }
            return;
        };
        let layers: Vec<Plain> = plain.with_snapshots().cloned().collect();
        let mut snapshot = None;
        for layer in layers.into_iter().rev() {
            let settled = self.settle_layer(vm, id, layer);
            snapshot = Some(Snapshot(Rc::new(Plain {
                snapshot,
                ..settled
            })));
        }
        if let Some(newest) = snapshot {
            *plain = Plain::clone(&newest.0);
        }
    }

    fn settle_layer(&mut self, vm: &mut Vm, id: ObjectId, layer: Plain) -> Plain {
        let source = self.census.states.get(&id).and_then(State::as_plain);
        let source_props = source.into_iter().flat_map(|plain| vm.heap.props_in(plain));
        let mut props: Vec<_> = source_props.collect();
        for (prop, value) in vm.heap.props_in(&layer) {
            let slot = source.and_then(|plain| vm.heap.shapes.slot(plain.shape, prop));
            match (self.retired.get(&prop), slot) {
                _ if value == Value::EMPTY => {}
                (Some(_), _) => {}
                (None, Some(slot)) => props[slot].1 = value,
                (None, None) => props.push((prop, value)),
            }
        }
        let (props, values): (Vec<_>, Vec<_>) = props.into_iter().unzip();
        let parents = vm.heap.shapes.parents(layer.shape).clone();
        Plain {
            shape: vm.heap.intern_shape(&parents, &props),
            values: values.into(),
            ..layer
        }
    }
}
