//! What differs between two versions of the world, by name.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::describe::Describer;
use crate::history::{PromptId, Version};
use crate::machine::Vm;
use crate::object::{Plain, Role, State};
use crate::value::{ObjectId, Value};

pub struct Change {
    /// The name of the object that changed, or of the one that holds an unnamed collection.
    pub owner: String,
    /// The names of the owner's classes, at any distance, if it is an instance.
    pub classes: Vec<String>,
    /// What follows the owner's name in an expression: `.isOpen`, `.table['key']` or nothing.
    pub path: String,
    /// Such as `nil → true`, or `+lamp -key` for the elements of a list.
    pub account: String,
}

/// One difference within one object.
pub(super) struct Difference {
    id: ObjectId,
    path: String,
    account: String,
}

impl Vm {
    /// In order of owner. An object that exists at only one of the prompts appears only as a value.
    pub fn changes(&mut self, from: PromptId, to: PromptId) -> Vec<Change> {
        let top = self.top_while_waiting();
        // The second load may evict the first checkpoint.
        let Ok(from) = self
            .load_checkpoint(from, top)
            .map(|from| self.protect_checkpoint(from))
        else {
            return Vec::new();
        };
        let Ok(to) = self.load_checkpoint(to, top) else {
            return Vec::new();
        };
        let (from, to) = (&from.version, &to.version);
        let describer = self.describer_of(to);
        let differences = self.changes_between(from, to);
        let holders = self.holders_of(&describer, &differences);
        let change = |Difference { id, path, account }| {
            let (owner, step) = holders.get(&id).cloned().unwrap_or((id, String::new()));
            let owner_name = match describer.state(owner) {
                State::Vector(_) | State::Table(_) | State::Closure(_) => "(unnamed)".into(),
                _ => describer.value(owner.into()),
            };
            Change {
                owner: owner_name,
                classes: classes(&describer, owner),
                path: step + &path,
                account,
            }
        };
        let mut changes: Vec<_> = differences.into_iter().map(change).collect();
        changes.sort_by(|a, b| (&a.owner, &a.path).cmp(&(&b.owner, &b.path)));
        changes
    }

    fn describer_of(&self, version: &Rc<Version>) -> Describer<'_> {
        let unfrozen = self.heap.unfrozen().map(|(id, state)| (id, state.clone()));
        let states = unfrozen.chain(self.history.difference_to(version));
        Describer::with_states(self, states.collect())
    }

    pub(super) fn changes_between(&self, from: &Rc<Version>, to: &Rc<Version>) -> Vec<Difference> {
        let sides = Sides {
            vm: self,
            old: self.describer_of(from),
            new: self.describer_of(to),
        };
        let mut differences = Vec::new();
        for (id, _) in from.difference(to, &self.history.initial) {
            let within = sides.within(id).into_iter();
            differences.extend(within.map(|(path, account)| Difference { id, path, account }));
        }
        differences
    }

    /// For each changed object that has no name, an object with a property that holds it.
    fn holders_of(
        &self,
        describer: &Describer,
        differences: &[Difference],
    ) -> FxHashMap<ObjectId, (ObjectId, String)> {
        let ids = differences.iter().map(|difference| difference.id);
        let wanted: FxHashSet<_> = ids.filter(|&id| describer.label(id).is_none()).collect();
        let mut holders = FxHashMap::default();
        for holder in self.heap.all_objects() {
            let plain = describer.state(holder).as_plain();
            for (prop, value) in plain
                .into_iter()
                .flat_map(|plain| self.heap.props_in(plain))
            {
                if let Some(id) = value.as_object().filter(|id| wanted.contains(id))
                    && describer.state(id).as_plain().is_none()
                {
                    let step = || (holder, format!(".{}", describer.prop(prop)));
                    holders.entry(id).or_insert_with(step);
                }
            }
        }
        holders
    }
}

fn classes(describer: &Describer, id: ObjectId) -> Vec<String> {
    let plain = describer.state(id).as_plain();
    if plain.is_none_or(|plain| plain.role != Role::Instance) {
        return Vec::new();
    }
    let ancestry = describer.ancestry(id);
    let labels = ancestry[1..].iter().filter_map(|&id| describer.label(id));
    labels.map(str::to_owned).collect()
}

struct Sides<'a> {
    vm: &'a Vm,
    old: Describer<'a>,
    new: Describer<'a>,
}

impl Sides<'_> {
    /// Paths and accounts.
    fn within(&self, id: ObjectId) -> Vec<(String, String)> {
        let whole = |account: String| vec![(String::new(), account)];
        match (self.old.state(id), self.new.state(id)) {
            (State::Absent, _) | (_, State::Absent) => Vec::new(),
            (old, new) if old == new => Vec::new(),
            (State::Plain(old), State::Plain(new)) => self.properties(id, old, new),
            (State::Vector(_), State::Vector(_)) => {
                self.account(id.into(), id.into()).map_or(Vec::new(), whole)
            }
            (State::Table(old), State::Table(new)) => {
                let mut entries = std::collections::BTreeMap::<_, [Value; 2]>::new();
                for (side, describer, table) in [(0, &self.old, old), (1, &self.new, new)] {
                    for (key, value) in table.iter() {
                        let path = format!("[{}]", describer.value(key));
                        entries.entry(path).or_default()[side] = value;
                    }
                }
                let changed = entries.into_iter().filter(|(_, [old, new])| old != new);
                changed
                    .filter_map(|(path, [old, new])| Some((path, self.account(old, new)?)))
                    .collect()
            }
            _ => whole("changed".into()),
        }
    }

    fn properties(&self, id: ObjectId, old: &Plain, new: &Plain) -> Vec<(String, String)> {
        let heap = &self.vm.heap;
        // What an object inherits counts as the value of a property that it lacks.
        let value = |side: &Describer, prop| {
            let own_value = |&id| heap.value_in(side.state(id).as_plain()?, prop);
            Value::from(side.ancestry(id).iter().find_map(own_value))
        };
        let mut found = Vec::new();
        for (prop, _) in heap.differing_props(old, new) {
            let (old, new) = (value(&self.old, prop), value(&self.new, prop));
            let account = self.account(old, new).filter(|_| old != new);
            found.extend(account.map(|account| (format!(".{}", self.new.prop(prop)), account)));
        }
        let parents = |side: &Describer, plain| {
            let names = side.parents(plain).iter().map(|&id| side.value(id.into()));
            names.collect::<Vec<_>>().join(", ")
        };
        if self.old.parents(old) != self.new.parents(new) {
            let account = format!("{} → {}", parents(&self.old, old), parents(&self.new, new));
            found.push((".getSuperclassList()".into(), account));
        }
        let snapshots = |plain: &Plain| plain.with_snapshots().count() - 1;
        if snapshots(old) != snapshots(new) {
            let account = format!("{} → {} snapshots", snapshots(old), snapshots(new));
            found.push((String::new(), account));
        }
        found
    }

    /// `None` if the two are equal.
    fn account(&self, old: Value, new: Value) -> Option<String> {
        let (before, after) = (self.old.value(old), self.new.value(new));
        let spell = |side: &Describer, values: Vec<Value>| -> Vec<String> {
            values.into_iter().map(|value| side.value(value)).collect()
        };
        let Some((old, new)) = self.old.sequence(old).zip(self.new.sequence(new)) else {
            let is_whole = !before.contains('…');
            let is_same = before == after && (is_whole || !self.vm.heap.differs(old, new));
            return (!is_same).then(|| format!("{before} → {after}"));
        };
        let (old, new) = (spell(&self.old, old), spell(&self.new, new));
        let mut surplus = FxHashMap::<&str, i32>::default();
        new.iter()
            .for_each(|item| *surplus.entry(item).or_default() += 1);
        old.iter()
            .for_each(|item| *surplus.entry(item).or_default() -= 1);
        let mut edits = Vec::new();
        for (items, sign, mark) in [(&new, 1, '+'), (&old, -1, '-')] {
            for item in items {
                if let Some(count) = surplus.get_mut(&**item).filter(|count| **count * sign > 0) {
                    *count -= sign;
                    edits.push(format!("{mark}{item}"));
                }
            }
        }
        match edits.is_empty() {
            true => (old != new).then(|| format!("{before} → {after}")),
            false => Some(edits.join(" ")),
        }
    }
}
