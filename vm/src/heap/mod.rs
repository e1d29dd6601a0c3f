//! Objects, strings and lists, behind one write barrier.

mod cache;
mod collect;
mod enumerate;
mod equality;
mod interner;
mod journal;
mod lookup;
mod pool;
mod references;
mod sequences;
mod shape;
mod write;

use std::cell::OnceCell;
use std::hash::{BuildHasher, RandomState};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use slotmap::SlotMap;

pub use collect::{Marker, Pace, Scope};
pub use enumerate::Selection;
pub use interner::Interner;
pub use journal::{Change, Trial};
pub use lookup::{ClassBinding, Found, Quick};
pub use shape::{LineageId, ShapeId};

use self::cache::{Caches, Key};
use self::enumerate::Roster;
use self::pool::{PERMANENT, Pool, YOUNG};
use self::shape::Shapes;
use crate::error::{Error, Result};
use crate::intrinsics::ClassId;
use crate::list::List;
use crate::object::{Plain, Role, State, Stored};
use crate::text::Text;
use crate::value::{ObjectId, PropId, SlotKey, Value};

/// The most bytes in a string, and the most elements in a list, Vector or table.
pub const MAX_TEXT_BYTES: usize = 1 << 28;
pub const MAX_ELEMENTS: usize = 1 << 24;
/// How deeply lists may nest when they are compared, hashed or made into text.
pub const DEEPEST_LIST: usize = 256;

/// Objects from the image have their ids as serial numbers, and all others come above.
const FIRST_RUN_TIME_SERIAL: u64 = 1 << 32;
/// The serial numbers of one heap are this far apart, and share random low bits. So a serial number
/// also identifies its object in the history that other processes have stored.
const SERIAL_STEP: u64 = 1 << 20;
const MAX_CREATION_RANK: u64 = 1 << 61;

pub struct Heap {
    objects: SlotMap<SlotKey, Slot>,
    texts: Pool<OnceCell<Text>>,
    unread: sequences::Unread,
    lists: Pool<List>,
    pub shapes: Shapes,
    pub classes: Vec<ClassBinding>,
    caches: Caches,
    roster: Roster,
    next_serial: u64,

    epoch: u32,
    journal_epoch: u32,
    remembered_epoch: u32,
    journal: Vec<(ObjectId, State)>,
    /// Where the outermost trial's entries start. They are roots, since they will be put back.
    trial_journal: Option<usize>,
    /// Each with the position of its journal entry, if the same write made one.
    remembered: Vec<(ObjectId, Option<usize>)>,
    young: Vec<ObjectId>,
    /// Survivors that were made since the last freeze.
    born: Vec<ObjectId>,
    frozen_values: Interner<Rc<[Value]>>,

    /// The number of the last full collection.
    cycle: u32,
    pub pace: Pace,
    /// Calls and loop turns until the interpreter next looks up. Allocation can bring that forward.
    pub fuel: i32,
    /// The `finalize` property, once any object has had it.
    finalizer: Option<PropId>,
    pub finalizer_prop: Option<PropId>,
    pub awaiting_finalizer: Vec<ObjectId>,
    absent: State,
}

struct Slot {
    state: State,
    /// Of the state's shape, whatever its kind.
    key: Key,
    serial: u64,
    /// The epoch of the last write.
    stamp: u32,
    mark: u32,
    transient: bool,
    /// Something may inherit from this object, so caches depend on it.
    is_parent: bool,
    /// A frozen version may refer to this object.
    pinned: bool,
    on_roster: bool,
}

impl Slot {
    /// Gives the old state.
    #[inline]
    fn put(&mut self, state: State) -> State {
        self.key = Key::of(state.shape());
        std::mem::replace(&mut self.state, state)
    }
}

impl Default for Heap {
    fn default() -> Heap {
        let mut lists = Pool::default();
        lists.add_permanent(List::default());
        Heap {
            // Untouched capacity costs nothing, and growing copies every slot.
            objects: SlotMap::with_capacity_and_key(1 << 18),
            texts: sequences::text_pool(),
            unread: Default::default(),
            lists,
            shapes: Shapes::default(),
            classes: vec![ClassBinding::default(); ClassId::COUNT],
            caches: Caches::default(),
            roster: Roster::default(),
            next_serial: FIRST_RUN_TIME_SERIAL + RandomState::new().hash_one(()) % SERIAL_STEP,
            epoch: 1,
            journal_epoch: 1,
            remembered_epoch: 1,
            journal: Vec::new(),
            trial_journal: None,
            remembered: Vec::new(),
            young: Vec::new(),
            born: Vec::new(),
            frozen_values: Interner::default(),
            cycle: 1,
            pace: Pace::default(),
            fuel: 0,
            finalizer: None,
            finalizer_prop: None,
            awaiting_finalizer: Vec::new(),
            absent: State::Absent,
        }
    }
}

/// Making objects.
impl Heap {
    #[inline(always)]
    pub fn create(&mut self, state: State) -> ObjectId {
        self.charge(state.bytes_since(&State::Absent));
        self.create_sharing(state)
    }

    /// For a state that shares its storage with another object's.
    #[inline(always)]
    pub fn create_sharing(&mut self, state: State) -> ObjectId {
        self.charge(size_of::<Slot>());
        let id = self.insert(state, self.next_serial, YOUNG, self.epoch);
        self.next_serial += SERIAL_STEP;
        self.young.push(id);
        id
    }

    pub fn add<T: Stored>(&mut self, contents: T) -> Value {
        self.create(contents.into_state()).into()
    }

    #[inline]
    pub fn create_instance(&mut self, parents: &[ObjectId]) -> ObjectId {
        let known = parents
            .first()
            .and_then(|&class| self.caches.instance_shape(class));
        let shape = known
            .filter(|_| parents.len() == 1)
            .unwrap_or_else(|| self.instance_shape(parents));
        let size = self.caches.usual_size(self.shapes.lineage(shape));
        let values = std::iter::repeat_n(Value::NIL, size).collect();
        self.create(State::Plain(Plain {
            shape,
            role: Role::Instance,
            finalized: false,
            values,
            snapshot: None,
        }))
    }

    #[inline(never)]
    fn instance_shape(&mut self, parents: &[ObjectId]) -> ShapeId {
        let lineage = self.lineage(parents);
        let shape = self.shapes.empty_shape(lineage);
        if let &[class] = parents {
            self.caches.keep_instance_shape(class, shape);
        }
        shape
    }

    /// Reserves an object of the image, to be filled by [`Heap::install`].
    pub fn reserve_permanent(&mut self, image_id: u32) -> ObjectId {
        self.insert(State::Absent, image_id.into(), PERMANENT, 0)
    }

    /// Reserves an object that history will refer to.
    pub fn reserve_pinned(&mut self) -> ObjectId {
        self.next_serial += SERIAL_STEP;
        self.insert(State::Absent, self.next_serial - SERIAL_STEP, self.cycle, 0)
    }

    /// Reserves an object of stored history. `None` if `creation_rank` is out of range.
    pub fn reserve_with_rank(&mut self, creation_rank: u64) -> Option<ObjectId> {
        let serial =
            (creation_rank < MAX_CREATION_RANK).then(|| FIRST_RUN_TIME_SERIAL + creation_rank)?;
        let gap = (serial + 1).saturating_sub(self.next_serial);
        self.next_serial += gap.next_multiple_of(SERIAL_STEP);
        Some(self.insert(State::Absent, serial, self.cycle, 0))
    }

    /// The run-time objects that history may refer to, by their creation rank.
    pub fn index_by_rank(&self) -> FxHashMap<u64, ObjectId> {
        let pinned = self.objects.iter().filter(|(_, slot)| slot.pinned);
        let ranked = pinned.filter_map(|(key, slot)| {
            let creation_rank = slot.serial.checked_sub(FIRST_RUN_TIME_SERIAL)?;
            Some((creation_rank, ObjectId::from_key(key)))
        });
        ranked.collect()
    }

    #[inline(always)]
    fn insert(&mut self, state: State, serial: u64, mark: u32, stamp: u32) -> ObjectId {
        let pinned = mark != YOUNG;
        let slot = Slot {
            key: Key::of(state.shape()),
            state,
            serial,
            stamp,
            mark,
            transient: false,
            is_parent: false,
            pinned,
            on_roster: false,
        };
        ObjectId::from_key(self.objects.insert(slot))
    }

    pub fn intern_shape(&mut self, parents: &[ObjectId], props: &[PropId]) -> ShapeId {
        if self.finalizer.is_none() {
            self.finalizer = self
                .finalizer_prop
                .filter(|finalize| props.contains(finalize));
        }
        let lineage = self.lineage(parents);
        self.shapes.intern(lineage, props)
    }

    pub fn extend_shape(&mut self, shape: ShapeId, prop: PropId) -> ShapeId {
        if self.finalizer_prop == Some(prop) {
            self.finalizer = Some(prop);
        }
        self.shapes.with_added(shape, prop)
    }

    #[inline]
    fn lineage(&mut self, parents: &[ObjectId]) -> LineageId {
        self.shapes.find_lineage(parents).unwrap_or_else(|| {
            parents
                .iter()
                .for_each(|&parent| self.mark_as_parent(parent));
            self.shapes.intern_lineage(parents)
        })
    }

    fn mark_as_parent(&mut self, id: ObjectId) {
        if let Some(slot) = self.objects.get_mut(id.key()) {
            slot.is_parent = true;
        }
    }

    /// Only for an object that has just been made.
    pub fn make_transient(&mut self, id: ObjectId) {
        if let Some(slot) = self.objects.get_mut(id.key()) {
            slot.transient = true;
        }
    }
}

/// Reading objects.
impl Heap {
    #[inline(always)]
    pub fn state(&self, id: ObjectId) -> &State {
        self.state_of(id.into())
    }

    /// `State::Absent` for a value that is not an object.
    #[inline(always)]
    pub fn state_of(&self, value: Value) -> &State {
        self.live_state(value).unwrap_or(&self.absent)
    }

    #[inline(always)]
    pub fn plain(&self, id: ObjectId) -> Option<&Plain> {
        self.state(id).as_plain()
    }

    #[inline(always)]
    pub fn plain_of(&self, value: Value) -> Option<&Plain> {
        self.live_state(value)?.as_plain()
    }

    #[inline(always)]
    fn live_state(&self, value: Value) -> Option<&State> {
        let Some(slot) = self.objects.get(value.as_object()?.key()) else {
            std::hint::cold_path();
            // Keeps this a branch. A conditional move would delay the read that follows.
            std::hint::black_box(());
            return None;
        };
        Some(&slot.state)
    }

    /// Of a list, a Vector or a closure.
    #[inline(always)]
    pub fn element(&self, sequence: Value, position: usize) -> Option<Value> {
        if let Some(list) = sequence.as_list() {
            return self.list(list).get(position).copied();
        }
        match self.live_state(sequence)? {
            State::Vector(items) | State::Closure(items) => items.get(position),
            _ => None,
        }
    }

    /// The contents of `value`, if it is an object of this kind.
    #[inline]
    pub fn try_get<T: Stored>(&self, value: Value) -> Option<&Rc<T>> {
        T::within(self.state_of(value))
    }

    /// Clone the result to read it while changing the heap; drop the clone before writing to it.
    #[inline]
    pub fn get<T: Stored>(&self, value: Value) -> Result<&Rc<T>> {
        self.try_get(value)
            .ok_or_else(|| Error::WrongObjectType.into())
    }

    pub fn is_transient(&self, id: ObjectId) -> bool {
        self.objects
            .get(id.key())
            .is_some_and(|slot| slot.transient)
    }

    /// The order of creation, which is the same on every branch of history.
    pub fn serial(&self, id: ObjectId) -> u64 {
        self.objects.get(id.key()).map_or(0, |slot| slot.serial)
    }

    pub fn next_serial(&self) -> u64 {
        self.next_serial
    }

    /// The image id, or else the number of objects made at run time before this one.
    pub fn get_display_number(&self, id: ObjectId) -> u64 {
        let image_id = self.image_id(id);
        image_id.map_or(self.creation_rank(id) / SERIAL_STEP, u64::from)
    }

    /// Orders and identifies the objects made at run time.
    pub fn creation_rank(&self, id: ObjectId) -> u64 {
        self.serial(id).saturating_sub(FIRST_RUN_TIME_SERIAL)
    }

    pub fn image_id(&self, id: ObjectId) -> Option<u32> {
        u32::try_from(self.objects.get(id.key())?.serial).ok()
    }

    pub fn own_value(&self, id: ObjectId, prop: PropId) -> Option<Value> {
        self.value_in(self.plain(id)?, prop)
    }

    pub fn value_in(&self, plain: &Plain, prop: PropId) -> Option<Value> {
        Some(plain.values[self.shapes.slot(plain.shape, prop)?])
    }

    pub fn props_in<'a>(&'a self, plain: &'a Plain) -> impl Iterator<Item = (PropId, Value)> {
        std::iter::zip(self.shapes.props(plain.shape), &*plain.values)
            .map(|(&prop, &value)| (prop, value))
    }

    /// The own properties whose values differ, each with what it holds in the two.
    pub fn differing_props(&self, old: &Plain, new: &Plain) -> Vec<(PropId, [Option<Value>; 2])> {
        if old.shape == new.shape {
            let pairs = self.props_in(old).zip(self.props_in(new));
            return pairs
                .filter(|(old, new)| old != new)
                .map(|((prop, old), (_, new))| (prop, [Some(old), Some(new)]))
                .collect();
        }
        let removed = self
            .props_in(old)
            .filter(|&(prop, _)| self.value_in(new, prop).is_none());
        self.props_in(new)
            .chain(removed)
            .map(|(prop, _)| (prop, [old, new].map(|side| self.value_in(side, prop))))
            .filter(|(_, [old, new])| old != new)
            .collect()
    }
}
