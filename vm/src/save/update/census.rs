//! Where each object of an image is at home, in terms that do not depend on its number.
//!
//! An object with no name of its own is one of a *group*: those that one step leads to from one
//! holder. The steps are:
//!
//! | Step | Leads to |
//! |---|---|
//! | `+` | the unnamed objects that the source puts in the holder, or in nothing |
//! | `.north` | what that property holds |
//! | `.items[]` | what is in the list that the property holds |
//! | `[]`, `['key']` | what a Vector or the like holds; a table's value for that key |
//! | `.desc<>` | the states of that method's `<<one of>>`s |
//! | `+label` | the objects with that label that nothing else leads to |

use std::collections::VecDeque;
use std::rc::Rc;

use clew_image::{DataHolder, Names, Owner};
use rustc_hash::FxHashMap;

use crate::code::mentions;
use crate::intrinsics::ClassId;
use crate::machine::Vm;
use crate::object::State;
use crate::value::{ObjectId, PropId, Unpacked, Value};

/// A holder, which may be `nil`, and a step from it.
pub type Home = (Value, String);

#[derive(Default)]
pub struct Census {
    /// As they are in the image.
    pub states: FxHashMap<ObjectId, State>,
    pub named: FxHashMap<String, ObjectId>,
    /// For each name in a `formerNames`, the object that claims it, unless several do.
    pub heirs: FxHashMap<String, Option<ObjectId>>,
    /// Of unnamed objects, and of properties that preinit allocated.
    pub homes: FxHashMap<Value, Home>,
    pub groups: FxHashMap<Home, Vec<Value>>,
    /// The texts that each `<<one of>>` chooses from.
    pub choices: FxHashMap<ObjectId, Vec<String>>,
}

impl Vm {
    pub(super) fn census(&mut self) -> Rc<Census> {
        let census = self.updates.census.take();
        let census = census.unwrap_or_else(|| Rc::new(Census::take(self)));
        self.updates.census.insert(census).clone()
    }

    /// The compiler's label, without the `#2` that only tells a position.
    pub(crate) fn label(&self, id: ObjectId) -> Option<&str> {
        let label = self.program.names()?.object(self.heap.image_id(id)?)?;
        Some(without_number(label, '#'))
    }

    pub(super) fn prop_name(&self, prop: PropId) -> Option<&str> {
        self.program.names()?.property(prop.0)
    }
}

/// Whether objects of this kind never change, so that a copy serves as well.
pub fn is_constant(state: &State) -> bool {
    use ClassId::*;
    matches!(
        state.class(),
        BigNumber | RexPattern | Date | TimeZone | CharacterSet | FileName | StringComparator
    )
}

pub fn without_layer(label: &str) -> &str {
    without_number(label, '~')
}

fn without_number(label: &str, mark: char) -> &str {
    match label.rsplit_once(mark) {
        Some((label, number)) if number.parse::<u32>().is_ok() => label,
        _ => label,
    }
}

/// Whether the step leads to the state of a `<<one of>>`.
pub fn is_choice(step: &str) -> bool {
    step.ends_with("<>")
}

impl Census {
    fn take(vm: &Vm) -> Census {
        let mut census = Census::default();
        let unfrozen: FxHashMap<_, _> = vm.heap.unfrozen().collect();
        let in_image = |id: &ObjectId| vm.heap.image_id(*id).is_some();
        let mut objects: Vec<_> = vm.heap.all_objects().filter(in_image).collect();
        objects.sort_unstable_by_key(|&id| vm.heap.serial(id));
        for &id in &objects {
            let earlier = vm.history.initial.get(&id).or(unfrozen.get(&id).copied());
            let state = earlier.unwrap_or(vm.heap.state(id));
            census.states.insert(id, state.clone());
        }
        objects.retain(|id| !is_constant(&census.states[id]));
        census.find_named(vm, &objects);
        objects.iter().for_each(|&id| census.place_inner(vm, id));
        if let Some(names) = vm.program.names() {
            census.place_choosers(vm, names);
        }
        census.follow_paths(vm, &objects);
        census
    }

    fn find_named(&mut self, vm: &Vm, objects: &[ObjectId]) {
        let mut repeated = Vec::new();
        for &id in objects {
            let Some(label) = vm.label(id).filter(|label| !label.contains(['+', '.'])) else {
                continue;
            };
            if !is_chooser(label) && self.named.insert(label.into(), id).is_some() {
                repeated.push(label);
            }
            let former = self.props(vm, id).find(|&(name, _)| name == "formerNames");
            let former = former.map_or_else(Vec::new, |(_, value)| within_lists(vm, value));
            for name in former.iter().filter_map(|&name| vm.heap.as_text(name)) {
                let heir = self.heirs.entry(name.to_string());
                heir.and_modify(|heir| *heir = None).or_insert(Some(id));
            }
        }
        for label in repeated {
            self.named.remove(label);
        }
    }

    pub fn name<'a>(&self, vm: &'a Vm, id: ObjectId) -> Option<&'a str> {
        vm.label(id)
            .filter(|&label| self.named.get(label) == Some(&id))
    }

    /// Own properties, by name.
    pub fn props<'a>(
        &'a self,
        vm: &'a Vm,
        id: ObjectId,
    ) -> impl Iterator<Item = (&'a str, Value)> + use<'a> {
        let plain = self.states.get(&id).and_then(State::as_plain);
        let props = plain.into_iter().flat_map(|plain| vm.heap.props_in(plain));
        props.filter_map(|(prop, value)| Some((vm.prop_name(prop)?, value)))
    }

    /// The object, then the definitions of it that `modify` has covered.
    pub fn layers<'a>(&'a self, vm: &'a Vm, id: ObjectId) -> impl Iterator<Item = ObjectId> {
        std::iter::successors(Some(id), move |&id| {
            let plain = self.states.get(&id)?.as_plain()?;
            let below = *vm.heap.shapes.parents(plain.shape).first()?;
            let name = |id| vm.label(id).map(without_layer);
            (name(below)? == name(id)?).then_some(below)
        })
        .take(self.states.len())
    }

    /// Places what the source nests in the object, and the object if it is unnamed and not nested.
    fn place_inner(&mut self, vm: &Vm, id: ObjectId) {
        let Some(label) = vm.label(id) else { return };
        let (mut nested, mut container) = (Vec::new(), None);
        for (name, value) in self.props(vm, id) {
            let Some(other) = value.as_object().and_then(|other| vm.label(other)) else {
                continue;
            };
            let inner = other.strip_prefix(without_layer(label));
            if inner.is_some_and(|rest| rest.strip_prefix('.') == Some(name)) {
                nested.push((value, format!(".{name}")));
            } else if label
                .strip_prefix(other)
                .is_some_and(|rest| rest.starts_with('+'))
                && container.is_none_or(|(_, length)| other.len() > length)
            {
                container = Some((value, other.len()));
            }
        }
        for (value, step) in nested {
            self.homes.insert(value, (id.into(), step));
        }
        let is_unnamed = label.contains('+') && !is_chooser(label);
        if is_unnamed && !self.homes.contains_key(&id.into()) {
            let container = container.map(|(value, _)| value).or_else(|| {
                let outer = label.split_once('+')?.0;
                self.named.get(outer).map(|&outer| outer.into())
            });
            self.settle(id.into(), (container.into(), "+".into()));
        }
    }

    fn settle(&mut self, value: Value, home: Home) {
        self.groups.entry(home.clone()).or_default().push(value);
        self.homes.insert(value, home);
    }

    fn place_choosers(&mut self, vm: &Vm, names: &Names) {
        let choosers = names
            .objects
            .iter()
            .filter(|(_, label)| label.contains('<'));
        let owners: rustc_hash::FxHashSet<_> = choosers
            .filter_map(|(_, label)| label.rsplit_once('<')?.0.rsplit('.').next())
            .collect();
        let (image, mut home) = (&vm.program.image, None);
        // Anonymous functions come right after the function that they are in.
        for (offset, owner) in &names.functions {
            home = match owner {
                Owner::Function(name) => Some((Value::NIL, name.as_str(), "")),
                &Owner::Method { object, property } => names
                    .property(property)
                    .map(|name| (vm.program.object(object), name, ".")),
                Owner::Anonymous { .. } => home,
            };
            let Some((holder, name, dot)) = home.filter(|(_, name, _)| owners.contains(name))
            else {
                continue;
            };
            let mut latest = None;
            for operand in mentions(image, *offset) {
                match (operand, latest) {
                    (DataHolder::Object(id), _) => {
                        let object = vm.program.object(id).as_object();
                        if let Some(id) = object.filter(|&id| vm.label(id).is_some_and(is_chooser))
                            && !self.homes.contains_key(&id.into())
                        {
                            self.settle(id.into(), (holder, format!("{dot}{name}<>")));
                            latest = Some(id);
                        }
                    }
                    (DataHolder::String(offset), Some(chooser)) => {
                        let text = image.constants.string(offset).unwrap_or_default();
                        self.choices.entry(chooser).or_default().push(text.into());
                    }
                    _ => {}
                }
            }
        }
    }

    /// Breadth first from what has a name or a home, and through lists only when all else fails.
    fn follow_paths(&mut self, vm: &Vm, objects: &[ObjectId]) {
        let is_placed = |census: &Census, id: ObjectId| {
            census.name(vm, id).is_some() || census.homes.contains_key(&id.into())
        };
        let placed = objects.iter().copied().filter(|&id| is_placed(self, id));
        let mut holders: VecDeque<ObjectId> = placed.collect();
        let mut listed: VecDeque<(Value, Home)> = VecDeque::new();
        let mut strays = objects.iter().copied();
        loop {
            let mut found = Vec::new();
            if let Some(holder) = holders.pop_front() {
                for (step, value) in self.steps(vm, holder) {
                    let home = (holder.into(), step);
                    self.groups.entry(home.clone()).or_default().push(value);
                    if home.1.ends_with("[]") {
                        listed.push_back((value, home));
                    } else {
                        found.push((value, home));
                    }
                }
            } else if let Some(entry) = listed.pop_front() {
                found.push(entry);
            } else if let Some((id, label)) =
                strays.find_map(|id| Some((id, vm.label(id).filter(|_| !is_placed(self, id))?)))
            {
                self.settle(id.into(), (Value::NIL, format!("+{label}")));
                holders.push_back(id);
            } else {
                return;
            }
            for (value, home) in found {
                self.homes.entry(value).or_insert_with(|| {
                    holders.extend(value.as_object());
                    home
                });
            }
        }
    }

    /// Each step from the holder to something that can only be found by a path.
    fn steps(&self, vm: &Vm, holder: ObjectId) -> Vec<(String, Value)> {
        let needs_path = |value: Value| match value.unpack() {
            Unpacked::Object(id) => {
                self.states
                    .get(&id)
                    .is_some_and(|state| !is_constant(state))
                    && self.name(vm, id).is_none()
                    && self.homes.get(&value).is_none_or(|(_, step)| step != "+")
            }
            Unpacked::Prop(prop) => vm.prop_name(prop).is_none(),
            _ => false,
        };
        let mut steps = Vec::new();
        let mut add = |step: &dyn Fn() -> String, value: Value| {
            if value.as_list().is_some() {
                let elements = within_lists(vm, value).into_iter();
                let step = || step().trim_end_matches("[]").to_owned() + "[]";
                steps.extend(elements.filter(|&e| needs_path(e)).map(|e| (step(), e)));
            } else if needs_path(value.inert()) {
                steps.push((step(), value.inert()));
            }
        };
        let anywhere = || String::from("[]");
        match &self.states[&holder] {
            State::Plain(_) => self
                .props(vm, holder)
                .for_each(|(name, value)| add(&|| format!(".{name}"), value)),
            State::Table(table) => {
                for (key, value) in table.iter() {
                    add(&anywhere, key);
                    let by_key = || self.spell(vm, key).map(|key| format!("[{key}]"));
                    add(&|| by_key().unwrap_or_else(anywhere), value);
                }
            }
            state => vm.heap.references(state, &State::Absent, &mut |values| {
                values.iter().for_each(|&value| add(&anywhere, value))
            }),
        }
        steps
    }

    /// A simple value as the source would give it, if it is the same in every build.
    pub fn spell(&self, vm: &Vm, value: Value) -> Option<String> {
        Some(match value.inert().unpack() {
            Unpacked::Nil => "nil".into(),
            Unpacked::True => "true".into(),
            Unpacked::Int(number) => number.to_string(),
            Unpacked::Text(text) => format!("'{}'", &**vm.heap.text(text)),
            Unpacked::Prop(prop) => format!("&{}", vm.prop_name(prop)?),
            Unpacked::Enum(number) => vm.program.names()?.enumerator(number)?.into(),
            Unpacked::Object(id) => match self.states.get(&id)? {
                state @ State::Other(other) if is_constant(state) => {
                    other.kind().to_text(&vm.heap)?
                }
                _ => self.name(vm, id)?.into(),
            },
            _ => return None,
        })
    }
}

fn is_chooser(label: &str) -> bool {
    let number = label
        .strip_suffix('>')
        .and_then(|rest| rest.rsplit_once('<'));
    number.is_some_and(|(_, number)| number.parse::<u32>().is_ok())
}

/// The value, or else the elements of the list and of the lists in it, in order.
pub fn within_lists(vm: &Vm, value: Value) -> Vec<Value> {
    let (mut pending, mut found) = (vec![value], Vec::new());
    let mut seen = rustc_hash::FxHashSet::default();
    while let Some(value) = pending.pop() {
        match vm.heap.as_list(value) {
            Some(list) if seen.insert(value) => pending.extend(list.iter().rev()),
            Some(_) => {}
            None => found.push(value),
        }
    }
    found
}
