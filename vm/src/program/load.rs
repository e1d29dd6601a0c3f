//! From an image's records to objects in the heap.

use std::borrow::Cow;
use std::fmt;
use std::rc::Rc;

use clew_image::{DataHolder, Image, LookupTable, ObjectData, TadsObject};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Exports, Program, snapshots};
use crate::code::{Code, Operator};
use crate::error::{Result, Stop};
use crate::heap::Heap;
use crate::intrinsics::{ClassId, Intrinsic, catalog};
use crate::object::{Cursor, Plain, Role, State, Stored};
use crate::table::{Parts, Table};
use crate::value::{ObjectId, PropId, Unpacked, Value};

/// Why a story cannot be started.
#[derive(Debug)]
pub struct LoadError(String);

impl fmt::Display for LoadError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for LoadError {}

impl From<Stop> for LoadError {
    fn from(stop: Stop) -> LoadError {
        LoadError(stop.describe())
    }
}

pub struct Loader<'a> {
    pub heap: &'a mut Heap,
    pub program: &'a mut Program,
}

fn damaged(what: impl fmt::Display) -> Stop {
    Stop::fault(format!("the story file is damaged: {what}"))
}

impl Program {
    pub fn load(mut image: Image, heap: &mut Heap) -> Result<Program> {
        let mut records = std::mem::take(&mut image.objects);
        let snapshots = snapshots::extract(&mut image, &mut records);
        let mut code = Code::default();
        code.expect_functions(image.code.bytes.len());
        let mut program = Program {
            entry_point: code.function_at(&image.code.bytes, image.entry_point),
            code,
            exports: Exports::default(),
            metaclasses: Vec::new(),
            builtins: image
                .function_sets
                .iter()
                .map(|name| catalog().function_set(name))
                .collect::<Result<_>>()?,
            objects: FxHashMap::with_capacity_and_hasher(records.len(), Default::default()),
            constants: FxHashMap::with_capacity_and_hasher(records.len(), Default::default()),
            is_loading: true,
            last_prop: 0,
            names: Default::default(),
            lines: Default::default(),
            image: Rc::new(image),
        };
        heap.take_texts_from(program.image.clone());
        let mut loader = Loader {
            heap,
            program: &mut program,
        };
        loader.bind_classes()?;
        loader.reserve_objects(&records)?;
        loader.bind_exports()?;
        loader.fill_objects(records)?;
        loader.attach_snapshots(snapshots)?;
        program.is_loading = false;
        Ok(program)
    }
}

impl Loader<'_> {
    /// A reference to an object that the image lacks becomes `nil`.
    #[inline(always)]
    pub fn value(&mut self, holder: DataHolder) -> Result<Value> {
        match holder {
            DataHolder::Nil => Ok(Value::NIL),
            DataHolder::Int(number) => Ok(number.into()),
            DataHolder::Object(id) => Ok(self.program.object(id)),
            _ => self.any_value(holder),
        }
    }

    fn any_value(&mut self, holder: DataHolder) -> Result<Value> {
        let program = &mut *self.program;
        let active = |value: Value| value.active().unwrap_or_default();
        Ok(match holder {
            DataHolder::Nil => Value::NIL,
            DataHolder::True => Value::TRUE,
            DataHolder::Empty => Value::EMPTY,
            DataHolder::Int(number) => number.into(),
            DataHolder::Enum(number) => Unpacked::Enum(number).into(),
            DataHolder::Property(prop) => PropId(prop).into(),
            DataHolder::Object(id) => program.object(id),
            DataHolder::Function(offset) => program
                .code
                .function_at(&program.image.code.bytes, offset)
                .into(),
            DataHolder::Builtin { set, index } => {
                let native = program
                    .builtins
                    .get(usize::from(set))
                    .and_then(|set| set.get(usize::from(index)));
                (*native
                    .ok_or_else(|| damaged("it uses a built-in function that does not exist"))?)
                .into()
            }
            // Objects seldom share a string, so looking for one would cost more than it saves.
            DataHolder::String(offset) if program.is_loading => self.heap.image_text(offset).into(),
            DataHolder::String(offset) => {
                let known = program.constants.entry(holder);
                *known.or_insert_with(|| self.heap.image_text(offset).into())
            }
            DataHolder::List(offset) => self.constant_list(offset)?,
            DataHolder::DisplayString(offset) => active(self.value(DataHolder::String(offset))?),
            DataHolder::Code(offset) => active(
                program
                    .code
                    .function_at(&program.image.code.bytes, offset)
                    .into(),
            ),
            DataHolder::ObjectMethod(id) => active(program.object(id)),
            DataHolder::BuiltinMethod { set, index } => {
                active(self.value(DataHolder::Builtin { set, index })?)
            }
        })
    }

    /// For anything but a property, which alone may hold code.
    pub fn data(&mut self, holder: DataHolder) -> Result<Value> {
        Ok(self.value(holder)?.inert())
    }

    /// `nil` for zero.
    pub fn object(&self, image_id: u32) -> Value {
        self.program.object(image_id)
    }

    fn values(&mut self, holders: &[DataHolder]) -> Result<Rc<[Value]>> {
        let mut values: Rc<[Value]> = std::iter::repeat_n(Value::NIL, holders.len()).collect();
        for (slot, &holder) in std::iter::zip(Rc::make_mut(&mut values), holders) {
            *slot = self.data(holder)?;
        }
        Ok(values)
    }

    #[inline(never)]
    fn constant_list(&mut self, offset: u32) -> Result<Value> {
        let holder = DataHolder::List(offset);
        if let Some(&list) = self.program.constants.get(&holder) {
            return Ok(list);
        }
        let image = Rc::clone(&self.program.image);
        let elements = image.constants.elements(offset).map_err(damaged)?;
        let mut values: Rc<[Value]> = std::iter::repeat_n(Value::NIL, elements.len()).collect();
        for (slot, element) in std::iter::zip(Rc::make_mut(&mut values), elements) {
            *slot = match element.map_err(damaged)? {
                DataHolder::List(_) => return self.list(holder, &FxHashMap::default()),
                element => self.data(element)?,
            };
        }
        let list = self.heap.constant_list(values.into()).into();
        self.program.constants.insert(holder, list);
        Ok(list)
    }

    /// Loads the innermost lists first, without recursing. `unloaded` has the lists that are objects.
    fn list(
        &mut self,
        wanted: DataHolder,
        unloaded: &FxHashMap<u32, &[DataHolder]>,
    ) -> Result<Value> {
        let is_loaded = |program: &Program, holder| match holder {
            DataHolder::List(_) => program.constants.contains_key(&holder),
            DataHolder::Object(id) => {
                !unloaded.contains_key(&id) || program.objects.contains_key(&id)
            }
            _ => true,
        };
        let mut pending = SmallVec::<DataHolder, 8>::from([wanted]);
        let mut open = FxHashSet::default();
        while let Some(&holder) = pending.last() {
            let elements = match holder {
                _ if is_loaded(self.program, holder) => {
                    pending.pop();
                    continue;
                }
                DataHolder::List(offset) => {
                    self.program.image.constants.list(offset).map_err(damaged)?
                }
                DataHolder::Object(id) => unloaded[&id].to_vec(),
                _ => Vec::new(),
            };
            pending.extend(
                elements
                    .iter()
                    .copied()
                    .filter(|&inner| !is_loaded(self.program, inner)),
            );
            if pending.last() != Some(&holder) || elements.contains(&holder) {
                if !open.insert(holder) {
                    return Err(damaged("a list contains itself"));
                }
                continue;
            }
            let values = elements
                .iter()
                .map(|&inner| self.loaded(inner))
                .collect::<Result<_>>()?;
            let list = self.heap.constant_list(values).into();
            match holder {
                DataHolder::Object(id) => self.program.objects.insert(id, list),
                _ => self.program.constants.insert(holder, list),
            };
        }
        self.loaded(wanted)
    }

    fn loaded(&mut self, holder: DataHolder) -> Result<Value> {
        match holder {
            DataHolder::List(_) => Ok(self.program.constants[&holder]),
            _ => self.data(holder),
        }
    }

    fn bind_classes(&mut self) -> Result<()> {
        for metaclass in &self.program.image.metaclasses {
            let class = ClassId::named(&metaclass.name)?;
            self.program.metaclasses.push(class);
            let methods = std::iter::zip(&metaclass.properties, catalog().methods(class));
            let methods = methods
                .filter(|(prop, _)| **prop != 0)
                .map(|(&prop, &native)| (PropId(prop), native));
            self.heap.classes[class as usize].methods = methods.collect();
        }
        Ok(())
    }

    fn reserve_objects(&mut self, records: &[clew_image::Object]) -> Result<()> {
        let mut lists = FxHashMap::default();
        for record in records {
            let value = match &record.data {
                ObjectData::String(text) => self.heap.constant_text(text).into(),
                ObjectData::List(elements) => {
                    lists.insert(record.id, elements.as_slice());
                    continue;
                }
                _ => {
                    let id = self.heap.reserve_permanent(record.id);
                    if record.transient {
                        self.heap.make_transient(id);
                    }
                    id.into()
                }
            };
            if self.program.objects.insert(record.id, value).is_some() {
                return Err(damaged(format_args!(
                    "object {} is defined twice",
                    record.id
                )));
            }
        }
        lists
            .keys()
            .try_for_each(|&id| self.list(DataHolder::Object(id), &lists).map(drop))
    }

    fn bind_exports(&mut self) -> Result<()> {
        let image = Rc::clone(&self.program.image);
        let mut exports = Exports::default();
        for export in &image.exports {
            exports
                .by_name
                .insert(export.name.clone(), self.data(export.value)?);
        }
        exports.constructor = exports.prop("Constructor").unwrap_or_default();
        exports.prop_not_defined = exports.prop("propNotDefined");
        self.heap.set_fallback(exports.prop_not_defined);
        exports.no_rollback = exports.value("Clew.NoRollback").and_then(Value::as_object);
        exports.persistent = exports.value("Clew.Persistent").and_then(Value::as_object);
        exports.length = exports.prop("length");
        exports.operators = Operator::ALL.map(|operator| exports.prop(operator.name()));
        self.heap.finalizer_prop = exports.prop("Destructor");
        self.program.last_prop = exports.prop("LastProp").map_or(u16::MAX, |prop| prop.0);
        self.program.exports = exports;
        Ok(())
    }

    fn fill_objects(&mut self, mut records: Vec<clew_image::Object>) -> Result<()> {
        // Classes come first because superclass lists are checked against them, and tables last
        // because their keys are hashed by content.
        let stage = |data: &ObjectData| match data {
            ObjectData::IntrinsicClass { .. } => 0,
            ObjectData::LookupTable(_) | ObjectData::WeakRefLookupTable(_) => 2,
            // Its words are filed by its comparator.
            ObjectData::Dictionary { .. } => 2,
            _ => 1,
        };
        let mut next_id = records.iter().map(|record| record.id).max().unwrap_or(0);
        for wanted in 0..3 {
            // Each record's memory is used again for the next object.
            for record in records.extract_if(.., |record| stage(&record.data) == wanted) {
                if let Some(id) = self.object(record.id).as_object() {
                    let mut state = self.state(id, &record.data)?;
                    self.heap.rehash(&mut state);
                    self.heap.install(id, state);
                }
            }
        }
        // An image need not have an object for each class that it uses.
        for class in self.program.metaclasses.clone() {
            if self.heap.classes[class as usize].object.is_none() {
                next_id = next_id
                    .checked_add(1)
                    .ok_or_else(|| damaged("its object numbers are too high"))?;
                let id = self.heap.reserve_permanent(next_id);
                self.heap.install(id, State::Class(class, Value::NIL));
                self.heap.classes[class as usize].object = Some(id);
                self.program.objects.insert(next_id, id.into());
            }
        }
        Ok(())
    }

    fn state(&mut self, id: ObjectId, record: &ObjectData) -> Result<State> {
        let cursor = |source, position, over_table| {
            State::Cursor(Cursor {
                source,
                position,
                over_table,
                limit: u32::MAX,
            })
        };
        Ok(match record {
            ObjectData::TadsObject(object) => State::Plain(self.plain(
                object,
                if object.is_class {
                    Role::Class
                } else {
                    Role::Instance
                },
            )?),
            ObjectData::IntrinsicClassModifier(object) => {
                State::Plain(self.plain(object, Role::Modifier)?)
            }
            ObjectData::IntrinsicClass {
                metaclass,
                modifier,
                state,
            } => {
                let class = *self
                    .program
                    .metaclasses
                    .get(usize::from(*metaclass))
                    .ok_or_else(|| damaged("an intrinsic class is missing"))?;
                let binding = &mut self.heap.classes[class as usize];
                (binding.object, binding.modifier) =
                    (Some(id), self.program.object(*modifier).as_object());
                State::Class(class, self.data(state.unwrap_or_default())?)
            }
            ObjectData::Vector(vector) => State::Vector(self.values(&vector.elements)?.into()),
            ObjectData::AnonymousFunction(vector) => {
                State::Closure(self.values(&vector.elements)?.into())
            }
            ObjectData::LookupTable(table) => self.table(table, false)?,
            ObjectData::WeakRefLookupTable(table) => self.table(table, true)?,
            ObjectData::IndexedIterator {
                collection,
                current,
                ..
            } => cursor(self.data(*collection)?, *current, false),
            ObjectData::LookupTableIterator { table, slot } => {
                cursor(self.data(*table)?, (*slot).into(), true)
            }
            _ => State::Other(Intrinsic::from_record(record, self).unwrap_or_else(|| {
                Err(Stop::fault(format!(
                    "the story holds an object of the intrinsic class {}, which Clew cannot load",
                    record.metaclass_name()
                )))
            })?),
        })
    }

    pub fn plain(&mut self, object: &TadsObject, role: Role) -> Result<Plain> {
        let parents = object
            .superclasses
            .iter()
            .filter_map(|&id| self.object(id).as_object());
        let parents: SmallVec<_, 4> = parents
            .filter(|&id| !matches!(self.heap.state(id), State::Class(..)))
            .collect();
        let mut properties = Cow::Borrowed(&object.properties[..]);
        if !properties.is_sorted_by(|(before, _), (after, _)| before < after) {
            properties.to_mut().sort_by_key(|&(prop, _)| prop);
            properties.to_mut().dedup_by_key(|&mut (prop, _)| prop);
        }
        let props: Vec<_> = properties.iter().map(|&(prop, _)| PropId(prop)).collect();
        let mut values: Rc<[Value]> = std::iter::repeat_n(Value::NIL, props.len()).collect();
        for (slot, &(_, holder)) in std::iter::zip(Rc::make_mut(&mut values), &*properties) {
            *slot = self.value(holder)?;
        }
        Ok(Plain {
            shape: self.heap.intern_shape(&parents, &props),
            role,
            finalized: false,
            values,
            snapshot: None,
        })
    }

    fn table(&mut self, table: &LookupTable, weak: bool) -> Result<State> {
        let follow = |link: u16| u32::from(link).checked_sub(1);
        let free = std::iter::successors(follow(table.first_free), |&slot| {
            follow(table.slots.get(slot as usize)?.next)
        });
        let mut free: Vec<u32> = free.take(table.slots.len()).collect();
        // Slots that were never used would be taken in the same order without being stored.
        let unused = free.iter().rev().zip(table.slots.iter().enumerate().rev());
        let unused = unused
            .take_while(|&(&free, (number, slot))| {
                free as usize == number && slot.key == DataHolder::Empty
            })
            .count();
        free.truncate(free.len() - unused);
        let mut slots = Vec::with_capacity(table.slots.len() - unused);
        for slot in &table.slots[..table.slots.len() - unused] {
            slots.push(match self.data(slot.key)? {
                Value::EMPTY => (Value::EMPTY, Value::NIL),
                key => (key, self.data(slot.value)?),
            });
        }
        let declared_buckets = table.buckets.len() as u32;
        Ok(Table::from(Parts {
            slots,
            free,
            default: self.data(table.default)?,
            declared_buckets,
            weak,
        })
        .into_state())
    }
}
