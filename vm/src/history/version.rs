//! Frozen versions of the world's objects, as a tree.
//!
//! Each version lists what changed since its parent, which is how neighbours are reached. A few
//! also have a persistent map of everything that differs from the image, and far versions are
//! reached by comparing two such maps. Every root has a map.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use im::ordmap::DiffItem;
use im::shared_ptr::RcK;
use rustc_hash::{FxHashMap, FxHashSet};

use super::frozen::{Freezer, Frozen};
use crate::heap::Change;
use crate::object::{Plain, State};
use crate::value::ObjectId;

pub type Map = im::GenericOrdMap<ObjectId, State, RcK>;

/// The image's state of each of its objects that has ever changed.
pub type Initial = FxHashMap<ObjectId, State>;

/// The most steps that are taken one by one.
const NEAR: usize = 256;
/// Changes between maps. A map costs up to its whole size, so a larger one is made more seldom.
const LEAST_CHANGES_PER_MAP: usize = 1 << 17;

pub struct Version {
    step: RefCell<Option<Step>>,
    map: OnceCell<Map>,
    pub depth: u64,
    /// How many more changes may pass before a descendant gets a map.
    changes_left: Cell<usize>,
    bytes: Cell<usize>,
    family: Rc<Family>,
}

struct Step {
    parent: Rc<Version>,
    /// Each object with its state before and after.
    changes: Box<[(ObjectId, Frozen, Frozen)]>,
    /// Most changes only make or end a small object. These are kept apart, in half the space.
    births: Box<[(ObjectId, State)]>,
    deaths: Box<[(ObjectId, State)]>,
}

/// One side of a change.
enum Side<'a> {
    Whole(&'a State),
    Frozen(&'a Frozen),
}

impl Side<'_> {
    #[inline]
    fn thaw(&self) -> Cow<'_, State> {
        match self {
            Side::Whole(state) => Cow::Borrowed(state),
            Side::Frozen(frozen) => frozen.thaw(),
        }
    }
}

/// What the versions of one story have in common.
#[derive(Default)]
struct Family {
    /// The sum of every version's `bytes`.
    total: Cell<usize>,
    freezer: RefCell<Freezer>,
}

/// Bytes that count as history for as long as this lasts.
pub struct Charge(Rc<Family>, usize);

impl Drop for Charge {
    fn drop(&mut self) {
        self.0.total.set(self.0.total.get() - self.1);
    }
}

impl Version {
    /// The image itself.
    pub fn origin() -> Rc<Version> {
        Rc::new(Version {
            step: RefCell::new(None),
            map: Map::new().into(),
            depth: 0,
            changes_left: LEAST_CHANGES_PER_MAP.into(),
            bytes: 0.into(),
            family: Rc::default(),
        })
    }

    pub fn child(self: &Rc<Self>, changes: Vec<Change>, mut bytes: usize) -> Rc<Version> {
        let changes_left = self.changes_left.get().checked_sub(changes.len() + 1);
        let (mut frozen, mut births, mut deaths) = (Vec::new(), Vec::new(), Vec::new());
        let mut freezer = self.family.freezer.borrow_mut();
        let is_small = |state: &State| !state.as_plain().is_some_and(Plain::is_large);
        for Change { id, before, after } in changes {
            match (before, after) {
                (State::Absent, after) if is_small(&after) => births.push((id, after)),
                (before, State::Absent) if is_small(&before) => deaths.push((id, before)),
                (before, after) => frozen.push((
                    id,
                    freezer.freeze(id, before, &mut bytes),
                    freezer.freeze(id, after, &mut bytes),
                )),
            }
        }
        bytes += size_of_val(&*frozen) + size_of_val(&*births) + size_of_val(&*deaths);
        let child = Rc::new(Version {
            step: RefCell::new(Some(Step {
                parent: self.clone(),
                changes: exactly(frozen),
                births: exactly(births),
                deaths: exactly(deaths),
            })),
            map: OnceCell::new(),
            depth: self.depth + 1,
            changes_left: changes_left.unwrap_or(0).into(),
            bytes: 0.into(),
            family: self.family.clone(),
        });
        child.add_bytes(bytes + size_of::<Version>());
        if changes_left.is_none() {
            child.map();
        }
        child
    }

    pub fn parent(&self) -> Option<Rc<Version>> {
        self.step.borrow().as_ref().map(|step| step.parent.clone())
    }

    /// This version, then its ancestors.
    pub fn lineage(self: &Rc<Self>) -> impl Iterator<Item = Rc<Version>> + use<> {
        std::iter::successors(Some(self.clone()), |version| version.parent())
    }

    /// Visits each object that changed in this step, with its state before and after.
    #[inline]
    pub fn each_change(&self, mut visit: impl FnMut(ObjectId, &State, &State)) {
        self.each_frozen(|id, before, after| visit(id, &before.thaw(), &after.thaw()));
    }

    #[inline]
    fn each_frozen(&self, mut visit: impl FnMut(ObjectId, Side, Side)) {
        let Some(step) = &*self.step.borrow() else {
            return;
        };
        let absent = State::Absent;
        for (id, state) in &step.births {
            visit(*id, Side::Whole(&absent), Side::Whole(state));
        }
        for (id, before, after) in &step.changes {
            visit(*id, Side::Frozen(before), Side::Frozen(after));
        }
        for (id, state) in &step.deaths {
            visit(*id, Side::Whole(state), Side::Whole(&absent));
        }
    }

    /// Everything that has been written since the image and exists in this version.
    pub fn map(self: &Rc<Self>) -> &Map {
        self.map.get_or_init(|| {
            let (path, mapped) = self.path_to_map();
            let mut map = mapped.map.get().cloned().unwrap_or_default();
            let mut latest = Vec::new();
            let mut seen = FxHashSet::default();
            for version in &path {
                version.each_frozen(|id, _, after| {
                    latest.extend(seen.insert(id).then(|| (id, after.thaw().into_owned())))
                });
            }
            latest.sort_unstable_by_key(|&(id, _)| id);
            self.add_bytes((latest.len() * 4).min(map.len() + latest.len()) * 64);
            for (id, state) in latest {
                if state.is_absent() {
                    map.remove(&id)
                } else {
                    map.insert(id, state)
                };
            }
            self.changes_left
                .set(LEAST_CHANGES_PER_MAP.max(8 * map.len()));
            map
        })
    }

    /// Lets go of everything older.
    pub fn make_root(self: &Rc<Self>) {
        self.map();
        self.step.take();
    }

    pub fn total_bytes(&self) -> usize {
        self.family.total.get()
    }

    pub fn add_bytes(&self, bytes: usize) {
        self.bytes.set(self.bytes.get() + bytes);
        self.family.total.set(self.family.total.get() + bytes);
    }

    /// For memory that may be freed before the version is.
    pub fn charge(&self, bytes: usize) -> Charge {
        self.family.total.set(self.family.total.get() + bytes);
        Charge(self.family.clone(), bytes)
    }

    /// The state in `other` of each object that may differ between the two, once each.
    pub fn difference(
        self: &Rc<Self>,
        other: &Rc<Version>,
        initial: &Initial,
    ) -> Vec<(ObjectId, State)> {
        let (leaving, maps, entering) = self.route_to(other);
        let mut states = Vec::new();
        let mut seen = FxHashSet::default();
        let single_step = leaving.len() + entering.len() == 1 && maps.is_none();
        let mut is_first = |id: ObjectId| single_step || seen.insert(id);
        // The route is read from its far end, since what comes last on it decides.
        for version in &entering {
            version.each_frozen(|id, _, after| {
                states.extend(is_first(id).then(|| (id, after.thaw().into_owned())))
            });
        }
        if let Some([from, to]) = maps {
            for item in from.map().diff(to.map()) {
                let (&id, state) = match item {
                    DiffItem::Add(id, state)
                    | DiffItem::Update {
                        new: (id, state), ..
                    } => (id, Some(state)),
                    DiffItem::Remove(id, _) => (id, initial.get(id)),
                };
                states.extend(is_first(id).then(|| (id, state.cloned().unwrap_or_default())));
            }
        }
        for version in leaving.iter().rev() {
            version.each_frozen(|id, before, _| {
                states.extend(is_first(id).then(|| (id, before.thaw().into_owned())))
            });
        }
        states
    }

    /// The steps up from each end, and the two maps between them if they do not meet.
    fn route_to(self: &Rc<Self>, other: &Rc<Version>) -> (Path, Option<[Rc<Version>; 2]>, Path) {
        let (mut leaving, mut entering) = (Vec::new(), Vec::new());
        let (mut from, mut to) = (self.clone(), other.clone());
        while leaving.len() + entering.len() + from.depth.abs_diff(to.depth) as usize <= NEAR {
            if Rc::ptr_eq(&from, &to) {
                return (leaving, None, entering);
            }
            let (deeper, path) = if from.depth >= to.depth {
                (&mut from, &mut leaving)
            } else {
                (&mut to, &mut entering)
            };
            let Some(parent) = deeper.parent() else { break };
            path.push(std::mem::replace(deeper, parent));
        }
        let ((leaving, from), (entering, to)) = (self.path_to_map(), other.path_to_map());
        (leaving, Some([from, to]), entering)
    }

    fn path_to_map(self: &Rc<Self>) -> (Path, Rc<Version>) {
        let path: Path = self
            .lineage()
            .take_while(|version| version.map.get().is_none())
            .collect();
        let mapped = path
            .last()
            .and_then(|last| last.parent())
            .unwrap_or_else(|| self.clone());
        (path, mapped)
    }
}

type Path = Vec<Rc<Version>>;

/// Moves the items, since an allocator may shrink a block without giving any of it back.
fn exactly<T>(mut items: Vec<T>) -> Box<[T]> {
    let mut exact = Vec::with_capacity(items.len());
    exact.append(&mut items);
    exact.into()
}

impl Drop for Version {
    /// Unlinks a long chain in a loop, where the derived drop would recurse.
    fn drop(&mut self) {
        self.family
            .total
            .set(self.family.total.get() - self.bytes.get());
        let mut step = self.step.take();
        while let Some(parent) = step.and_then(|step| Rc::into_inner(step.parent)) {
            step = parent.step.take();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    type Numbers = im::GenericOrdMap<u32, u32, RcK>;

    /// Far jumps rest on `diff`, which some releases of the crate get wrong.
    #[test]
    fn the_difference_of_two_maps_leads_from_one_to_the_other() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut maps: Vec<Numbers> = vec![(0..3000u32).map(|key| (key * 2, 0u32)).collect()];
        let plain = |map: &Numbers| -> BTreeMap<u32, u32> {
            map.iter().map(|(&key, &value)| (key, value)).collect()
        };
        for _ in 0..200 {
            let mut map = maps[random.usize(..maps.len())].clone();
            let (start, spread) = (random.u32(..6000), 1 << random.u32(1..13));
            for _ in 0..1 << random.u32(..9) {
                let key = start + random.u32(..spread);
                if random.bool() {
                    map.remove(&key)
                } else {
                    map.insert(key, random.u32(..3))
                };
            }
            let other = &maps[random.usize(..maps.len())];
            let mut patched = plain(other);
            for item in other.diff(&map) {
                match item {
                    DiffItem::Add(&key, &value) => assert_eq!(patched.insert(key, value), None),
                    DiffItem::Update { old, new } => {
                        assert_eq!(patched.insert(*new.0, *new.1), Some(*old.1))
                    }
                    DiffItem::Remove(key, &value) => assert_eq!(patched.remove(key), Some(value)),
                }
            }
            assert!(patched == plain(&map));
            maps.push(map);
        }
    }
}
