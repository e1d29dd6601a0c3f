//! Finding a property through inheritance.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::Heap;
use super::cache::{DATA, Key, Line, METHOD, NATIVE, OWN, VARIABLE};
use super::shape::{LineageId, ShapeId};
use crate::error::{Error, Result};
use crate::intrinsics::ClassId;
use crate::object::{Plain, Role, State};
use crate::value::{FunctionId, NativeId, ObjectId, PropId, Unpacked, Value};

#[derive(Clone, Copy, Debug)]
pub enum Found {
    /// In this slot of the receiver.
    Own(u32),
    /// In an ancestor, where it has never been assigned to.
    Shared {
        holder: ObjectId,
        value: Value,
    },
    /// In this slot of an ancestor.
    Variable {
        holder: ObjectId,
        slot: u32,
    },
    Native(NativeId, ClassId),
    Missing,
}

/// How a story uses one intrinsic class.
#[derive(Clone, Default)]
pub struct ClassBinding {
    pub object: Option<ObjectId>,
    /// The newest layer of `modify`.
    pub modifier: Option<ObjectId>,
    pub methods: Vec<(PropId, NativeId)>,
}

/// What the interpreter can do about a property without a search.
pub enum Quick {
    Data(Value),
    /// With its definer.
    Method(FunctionId, Value),
    Native(NativeId),
    Unknown,
}

impl Quick {
    #[inline(always)]
    fn in_slot(holder: Value, state: &State, slot: u32) -> Quick {
        match state
            .as_plain()
            .and_then(|plain| plain.values.get(slot as usize))
        {
            Some(&value) if !value.is_executable() => Quick::Data(value),
            Some(&value) if let Some(function) = value.as_method() => {
                Quick::Method(function, holder)
            }
            _ => Quick::Unknown,
        }
    }
}

impl Heap {
    /// The shape under which lookups on `receiver` are cached.
    #[inline(always)]
    pub fn shape_of(&self, receiver: Value) -> Result<ShapeId> {
        if let Some(id) = receiver.as_object() {
            return Ok(self.state(id).shape());
        }
        match receiver.unpack() {
            Unpacked::Text(_) => Ok(ShapeId::of_instance(ClassId::String)),
            Unpacked::List(_) => Ok(ShapeId::of_instance(ClassId::List)),
            Unpacked::Nil => Err(Error::NilReference.into()),
            _ => Err(Error::ObjectRequired.into()),
        }
    }

    #[inline(always)]
    pub fn quick(&self, receiver: Value, prop: PropId) -> Quick {
        let Some(id) = receiver.as_object() else {
            return self.quick_on_value(receiver, prop);
        };
        let found = self.objects.get(id.key());
        let Some((slot, line)) =
            found.and_then(|slot| Some((slot, self.caches.line(slot.key, prop)?)))
        else {
            return Quick::Unknown;
        };
        // Separate tests, in order of likelihood, are predicted better than a jump table.
        let kind = line.kind();
        if kind == DATA {
            return Quick::Data(line.value);
        }
        if kind <= METHOD {
            return match kind {
                OWN => Quick::in_slot(receiver, &slot.state, line.number()),
                METHOD => Quick::Method(FunctionId(line.number()), line.value),
                _ => Quick::Unknown,
            };
        }
        std::hint::black_box(());
        match kind {
            NATIVE => Quick::Native(NativeId(line.number() as u16)),
            VARIABLE => Quick::in_slot(line.value, self.state_of(line.value), line.number()),
            _ => Quick::Unknown,
        }
    }

    /// What evaluating the property gives, if that runs nothing.
    #[inline(always)]
    pub fn plain_data(&mut self, receiver: Value, prop: PropId) -> Option<Value> {
        if let Quick::Data(value) = self.quick(receiver, prop) {
            return Some(value);
        }
        self.data(receiver, prop)
    }

    #[inline(always)]
    fn quick_on_value(&self, receiver: Value, prop: PropId) -> Quick {
        let class = match (receiver.as_list(), receiver.as_text()) {
            (Some(_), _) => ClassId::List,
            (_, Some(_)) => ClassId::String,
            _ => return Quick::Unknown,
        };
        match self.caches.line(Key::of(ShapeId::of_instance(class)), prop) {
            Some(line) if line.kind() == NATIVE => Quick::Native(NativeId(line.number() as u16)),
            _ => Quick::Unknown,
        }
    }

    /// The method that `inherited` reaches and its definer, if the cache has one.
    #[inline(always)]
    pub fn quick_after(
        &self,
        target: Value,
        definer: Value,
        prop: PropId,
    ) -> Option<(FunctionId, Value)> {
        let bare = self.shapes.without_props(self.plain_of(target)?.shape);
        let line = if definer == target {
            self.caches.line(Key::of(bare), prop)
        } else {
            self.caches.continuation(bare, definer, prop)
        };
        line.filter(|line| line.kind() == METHOD)
            .map(|line| (FunctionId(line.number()), line.value))
    }

    #[inline(always)]
    pub fn find(&mut self, shape: ShapeId, prop: PropId) -> Found {
        loop {
            let line = self.caches.line(Key::of(shape), prop);
            match line.and_then(|line| self.caches.read(line)) {
                Some(found) => return found,
                None => self.fill_line(shape, prop),
            }
        }
    }

    /// `Found::Missing` for a value that can have no properties.
    #[inline(always)]
    pub fn find_on(&mut self, receiver: Value, prop: PropId) -> Found {
        if receiver.is_immediate() {
            return Found::Missing;
        }
        match self.shape_of(receiver) {
            Ok(shape) => self.find(shape, prop),
            Err(_) => Found::Missing,
        }
    }

    /// What `inherited` reaches from a method of `definer` that was invoked on `target`.
    pub fn find_after(&mut self, target: Value, definer: Value, prop: PropId) -> Result<Found> {
        let bare = self.shapes.without_props(self.shape_of(target)?);
        if definer == target {
            return Ok(self.find(bare, prop));
        }
        let line = self.caches.continuation(bare, definer, prop);
        if let Some(found) = line.and_then(|line| self.caches.read(line)) {
            return Ok(found);
        }
        self.caches.make_room();
        let found = self.search(bare, prop, Some(definer));
        let line = self.caches.line_for(found);
        self.caches.keep_continuation(bare, definer, prop, line);
        Ok(found)
    }

    /// The object that defines what was found, and the property's contents.
    #[inline(always)]
    pub fn contents(&self, receiver: Value, found: Found) -> Option<(Value, Value)> {
        let slot_of = |holder, slot: u32| {
            self.state_of(holder)
                .as_plain()?
                .values
                .get(slot as usize)
                .copied()
        };
        match found {
            Found::Own(slot) => Some((receiver, slot_of(receiver, slot)?)),
            Found::Shared { holder, value } => Some((holder.into(), value)),
            Found::Variable { holder, slot } => {
                Some((holder.into(), slot_of(holder.into(), slot)?))
            }
            Found::Native(native, class) => Some((
                self.classes[class as usize].object.into(),
                Value::from(Unpacked::BuiltinMethod(native)),
            )),
            Found::Missing => None,
        }
    }

    /// The property's value if it is plain data, whether own or inherited. Runs nothing.
    pub fn data(&mut self, receiver: Value, prop: PropId) -> Option<Value> {
        let found = self.find_on(receiver, prop);
        self.contents(receiver, found)
            .map(|(_, value)| value)
            .filter(|value| !value.is_executable())
    }

    /// What the property would hold if the object did not have it itself, or else `nil`.
    pub fn inherited_value(&mut self, id: ObjectId, prop: PropId) -> Value {
        let found = self.find_after(id.into(), id.into(), prop).ok();
        let contents = found.and_then(|found| self.contents(id.into(), found));
        contents.map(|(_, value)| value).into()
    }

    pub fn defines(&mut self, receiver: Value, prop: PropId) -> bool {
        !matches!(self.find_on(receiver, prop), Found::Missing)
    }

    #[inline]
    pub fn is_kind_of(&mut self, value: Value, class: ObjectId) -> bool {
        if value == class.into() {
            return true;
        }
        let own_class = match self.state_of(value) {
            State::Plain(plain) => {
                let lineage = self.shapes.lineage(plain.shape);
                if self.ancestors(lineage).contains(&class) {
                    return true;
                }
                ClassId::TadsObject
            }
            State::Class(own, _) => *own,
            State::Absent if value.as_text().is_some() => ClassId::String,
            State::Absent if value.as_list().is_some() => ClassId::List,
            other => other.class(),
        };
        matches!(self.state(class), State::Class(wanted, _) if own_class.ancestry().any(|class| class == *wanted))
    }

    /// In the order in which they are searched.
    #[inline]
    pub fn ancestors(&mut self, lineage: LineageId) -> &Rc<[ObjectId]> {
        let index = lineage.0 as usize;
        if !matches!(self.caches.ancestors.get(index), Some(Some(_))) {
            self.linearize(lineage);
        }
        self.caches.ancestors[index].get_or_insert_default()
    }

    #[inline(never)]
    fn linearize(&mut self, lineage: LineageId) {
        let parents = self.shapes.parents_of(lineage);
        let order = self.search_order(parents, |id| self.plain(id));
        self.caches.keep_ancestors(lineage, order);
    }

    /// The objects and their superclasses, depth first and left to right, keeping the last
    /// occurrence of each. Reversed, that is a right-to-left postorder that keeps the first.
    /// A listed superclass counts for nothing if one before it in the same list inherits from it.
    pub fn search_order<'a>(
        &self,
        objects: &[ObjectId],
        plain_of: impl Fn(ObjectId) -> Option<&'a Plain>,
    ) -> Rc<[ObjectId]> {
        let parents_of =
            |id| plain_of(id).map_or(&[][..], |plain| self.shapes.parents(plain.shape));
        let (mut inherited, mut unvisited) = (FxHashSet::default(), Vec::new());
        let mut add_list = |pending: &mut Vec<_>, list: &[ObjectId]| {
            inherited.clear();
            for (index, &id) in list.iter().enumerate() {
                if inherited.contains(&id) {
                    continue;
                }
                pending.push((id, false));
                if index + 1 < list.len() {
                    unvisited.extend_from_slice(parents_of(id));
                }
                while let Some(ancestor) = unvisited.pop() {
                    if inherited.insert(ancestor) {
                        unvisited.extend_from_slice(parents_of(ancestor));
                    }
                }
            }
        };
        let (mut order, mut pending) = (Vec::new(), Vec::new());
        let mut seen = FxHashSet::default();
        add_list(&mut pending, objects);
        while let Some((id, expanded)) = pending.pop() {
            if expanded {
                order.push(id);
            } else if seen.insert(id) {
                pending.push((id, true));
                add_list(&mut pending, parents_of(id));
            }
        }
        order.into_iter().rev().collect()
    }

    /// The shape that has the property, and its slot there.
    pub(super) fn slot_for_writing(&mut self, shape: ShapeId, prop: PropId) -> (ShapeId, usize) {
        if let Some(known) = self.caches.addition(Key::of(shape), prop) {
            return known;
        }
        if let Found::Own(slot) = self.find(shape, prop) {
            return (shape, slot as usize);
        }
        let added = (
            self.extend_shape(shape, prop),
            self.shapes.props(shape).len(),
        );
        self.caches.keep_addition(Key::of(shape), prop, added);
        added
    }

    #[inline(never)]
    fn fill_line(&mut self, shape: ShapeId, prop: PropId) {
        self.caches.make_room();
        let mut line = self.work_out_line(shape, prop);
        if let Some(fallback) = self.caches.fallback.filter(|_| line.is_missing())
            && !self.work_out_line(shape, fallback).is_missing()
        {
            line = Line::missing_with_fallback();
        }
        self.caches.keep(Key::of(shape), prop, line);
    }

    fn work_out_line(&mut self, shape: ShapeId, prop: PropId) -> Line {
        if let Some(slot) = self.shapes.slot(shape, prop) {
            return Line::own(slot);
        }
        let bare = self.shapes.without_props(shape);
        self.caches.inherited(bare, prop).unwrap_or_else(|| {
            let found = self.search(bare, prop, None);
            let line = self.caches.line_for(found);
            self.caches.keep_inherited(bare, prop, line);
            line
        })
    }

    /// Names `propNotDefined`, before anything is looked up.
    pub fn set_fallback(&mut self, prop: Option<PropId>) {
        self.caches.fallback = prop;
    }

    /// Searches the ancestors, then the built-in methods, then the modifiers of the intrinsic
    /// classes, passing over everything up to and including `after`.
    #[inline(never)]
    fn search(&mut self, shape: ShapeId, prop: PropId, mut after: Option<Value>) -> Found {
        let ancestors = self.ancestors(self.shapes.lineage(shape)).clone();
        if let Some(found) = self.search_among(&ancestors, prop, &mut after) {
            return found;
        }
        let (class, is_class_object) = shape.intrinsic_class();
        let from_modifier = after.and_then(|definer| self.state_of(definer).as_plain());
        if from_modifier.is_none_or(|plain| plain.role != Role::Modifier) {
            after = None;
            let of_classes = is_class_object.then_some(ClassId::IntrinsicClass);
            for class in class.ancestry().chain(of_classes) {
                let methods = &self.classes[class as usize].methods;
                if let Some(&(_, native)) = methods.iter().find(|(other, _)| *other == prop)
                    && (!is_class_object || class.object_answers(native))
                {
                    return Found::Native(native, class);
                }
            }
        }
        for class in class.ancestry() {
            let Some(newest) = self.classes[class as usize].modifier else {
                continue;
            };
            let lineage = self.lineage(&[newest]);
            let layers = self.ancestors(lineage).clone();
            if let Some(found) = self.search_among(&layers, prop, &mut after) {
                return found;
            }
        }
        Found::Missing
    }

    fn search_among(
        &self,
        holders: &[ObjectId],
        prop: PropId,
        after: &mut Option<Value>,
    ) -> Option<Found> {
        holders.iter().find_map(|&holder| {
            if after.is_some() {
                after.take_if(|definer| *definer == holder.into());
                return None;
            }
            let plain = self.plain(holder)?;
            let slot = self.shapes.slot(plain.shape, prop)?;
            Some(if self.caches.is_variable(prop) {
                Found::Variable {
                    holder,
                    slot: slot as u32,
                }
            } else {
                Found::Shared {
                    holder,
                    value: plain.values[slot],
                }
            })
        })
    }
}
