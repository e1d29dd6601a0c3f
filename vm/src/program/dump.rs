//! From the heap back to an image, after preinit.

use std::rc::Rc;

use clew_image::{
    DataHolder, Image, LookupSlot, LookupTable, Object, ObjectData, PoolBuilder, TadsObject,
};
use rustc_hash::FxHashMap;

use super::Program;
use crate::error::{Result, Stop};
use crate::heap::{DEEPEST_LIST, Heap};
use crate::machine::Vm;
use crate::object::{Plain, Role, State};
use crate::table::{Parts, Table};
use crate::value::{ObjectId, Unpacked, Value};

pub struct Dumper<'a> {
    pub heap: &'a Heap,
    pub program: &'a Program,
    constants: PoolBuilder,
    pub(super) ids: FxHashMap<ObjectId, u32>,
    /// Strings and lists that are in the pool.
    placed: FxHashMap<Value, DataHolder>,
    depth: usize,
}

fn too_large(what: &str) -> Stop {
    Stop::fault(format!(
        "preinit made {what} that is too large for a story file"
    ))
}

impl Vm {
    /// The story with its objects as they are now. Garbage should have been collected.
    pub(crate) fn into_image(self) -> Result<Image> {
        let mut made = Image::default();
        let mut dumper = Dumper {
            heap: &self.heap,
            program: &self.program,
            constants: PoolBuilder::extending(self.program.image.constants.clone()),
            ids: FxHashMap::default(),
            placed: self
                .program
                .constants
                .iter()
                .map(|(&holder, &value)| (value, holder))
                .collect(),
            depth: 0,
        };
        dumper.number_objects();
        let mut objects: Vec<_> = dumper
            .ids
            .iter()
            .map(|(&object, &id)| (id, object))
            .collect();
        objects.sort_unstable();
        for (id, object) in objects {
            if let Some(data) = dumper.record(object)? {
                made.objects.push(Object {
                    id,
                    transient: self.heap.is_transient(object),
                    data,
                });
            }
        }
        dumper.add_snapshots(&mut made)?;
        let (constants, last_prop) = (dumper.constants.finish(), self.globals.last_prop);
        // Without the machine, the rest of the image need not be copied.
        let loaded = Rc::clone(&self.program.image);
        drop(self);
        let mut image = Rc::unwrap_or_clone(loaded);
        (image.objects, image.constants) = (made.objects, constants);
        image.extra_blocks.extend(made.extra_blocks);
        image.static_initializers.clear();
        if let Some(last) = image
            .exports
            .iter_mut()
            .find(|export| export.name == "LastProp")
        {
            last.value = DataHolder::Property(last_prop);
        }
        Ok(image)
    }
}

impl Dumper<'_> {
    /// New objects are enumerated newest first, and must still be once they are in the image.
    fn number_objects(&mut self) {
        let mut fresh = Vec::new();
        for object in self
            .heap
            .all_objects()
            .filter(|&object| !self.heap.state(object).class().is_temporary())
        {
            match self.heap.image_id(object) {
                Some(id) => drop(self.ids.insert(object, id)),
                None => fresh.push(object),
            }
        }
        fresh.sort_by_key(|&object| std::cmp::Reverse(self.heap.serial(object)));
        let last = self.program.objects.keys().copied().max().unwrap_or(0);
        self.ids.extend(fresh.into_iter().zip(last + 1..));
    }

    /// Zero for anything that is not an object of the new image.
    pub fn object(&self, value: Value) -> u32 {
        value
            .as_object()
            .and_then(|object| self.ids.get(&object).copied())
            .unwrap_or(0)
    }

    pub fn text(&mut self, text: &str) -> Result<DataHolder> {
        self.constants
            .string(text)
            .map(DataHolder::String)
            .map_err(|_| too_large("a string"))
    }

    pub fn value(&mut self, value: Value) -> Result<DataHolder> {
        Ok(match value.unpack() {
            Unpacked::Nil | Unpacked::Spread(_) => DataHolder::Nil,
            Unpacked::True => DataHolder::True,
            Unpacked::Empty => DataHolder::Empty,
            Unpacked::Int(number) => DataHolder::Int(number),
            Unpacked::Prop(prop) => DataHolder::Property(prop.0),
            Unpacked::Enum(number) => DataHolder::Enum(number),
            Unpacked::Object(object) => self
                .ids
                .get(&object)
                .map_or(DataHolder::Nil, |&id| DataHolder::Object(id)),
            Unpacked::Function(function) => self
                .program
                .offset_of(function)
                .map_or(DataHolder::Nil, DataHolder::Function),
            Unpacked::Builtin(native) => {
                self.program
                    .builtin_position(native)
                    .map_or(DataHolder::Nil, |(set, index)| DataHolder::Builtin {
                        set,
                        index,
                    })
            }
            Unpacked::Text(_) | Unpacked::List(_) => self.constant(value)?,
            _ => match self.value(value.inert())? {
                DataHolder::Function(offset) => DataHolder::Code(offset),
                DataHolder::String(offset) => DataHolder::DisplayString(offset),
                DataHolder::Object(id) => DataHolder::ObjectMethod(id),
                DataHolder::Builtin { set, index } => DataHolder::BuiltinMethod { set, index },
                other => other,
            },
        })
    }

    fn constant(&mut self, value: Value) -> Result<DataHolder> {
        if let Some(offset) = value
            .as_text()
            .and_then(|text| self.heap.offset_of_text(text))
        {
            return Ok(DataHolder::String(offset));
        }
        if let Some(&holder) = self.placed.get(&value) {
            return Ok(holder);
        }
        let heap = self.heap;
        let holder = match heap.as_list(value) {
            Some(_) if self.depth > 1000 => return Err(too_large("a nest of lists")),
            Some(list) => {
                self.depth += 1;
                let elements = self.values(list.iter().copied())?;
                self.depth -= 1;
                DataHolder::List(
                    self.constants
                        .list(&elements)
                        .map_err(|_| too_large("a list"))?,
                )
            }
            None => self.text(heap.as_text(value).map_or("", |text| text))?,
        };
        self.placed.insert(value, holder);
        Ok(holder)
    }

    fn values(&mut self, values: impl Iterator<Item = Value>) -> Result<Vec<DataHolder>> {
        values.map(|value| self.value(value)).collect()
    }

    fn record(&mut self, object: ObjectId) -> Result<Option<ObjectData>> {
        let heap = self.heap;
        let mut vector = |items: &crate::items::Items<Value>| -> Result<_> {
            let capacity = items
                .len()
                .max(1)
                .try_into()
                .map_err(|_| too_large("a Vector"))?;
            Ok(clew_image::Vector {
                capacity,
                elements: self.values(items.iter())?,
            })
        };
        Ok(Some(match heap.state(object) {
            State::Absent => return Ok(None),
            State::Vector(items) => ObjectData::Vector(vector(items)?),
            State::Closure(items) => ObjectData::AnonymousFunction(vector(items)?),
            State::Plain(plain) if plain.role == Role::Modifier => {
                ObjectData::IntrinsicClassModifier(self.plain(plain)?)
            }
            State::Plain(plain) => ObjectData::TadsObject(self.plain(plain)?),
            State::Table(table) if table.is_weak() => {
                ObjectData::WeakRefLookupTable(self.table(table)?)
            }
            State::Table(table) => ObjectData::LookupTable(self.table(table)?),
            State::Cursor(cursor) if cursor.over_table => ObjectData::LookupTableIterator {
                table: self.value(cursor.source)?,
                slot: cursor.position as u16,
            },
            State::Cursor(cursor) => ObjectData::IndexedIterator {
                collection: self.value(cursor.source)?,
                current: cursor.position,
                first: 1,
                last: heap
                    .items(cursor.source)
                    .map_or(0, |items| items.len() as u32),
            },
            State::Class(class, data) => ObjectData::IntrinsicClass {
                metaclass: self
                    .program
                    .metaclasses
                    .iter()
                    .position(|other| other == class)
                    .unwrap_or(0) as u16,
                modifier: self.object(heap.classes[*class as usize].modifier.into()),
                state: Some(self.value(*data)?),
            },
            State::Other(other) => return other.kind().to_record(self),
        }))
    }

    pub fn plain(&mut self, plain: &Plain) -> Result<TadsObject> {
        let heap = self.heap;
        Ok(TadsObject {
            is_class: plain.role == Role::Class,
            superclasses: heap
                .shapes
                .parents(plain.shape)
                .iter()
                .map(|&parent| self.object(parent.into()))
                .collect(),
            properties: heap
                .props_in(plain)
                .map(|(prop, value)| Ok((prop.0, self.value(value)?)))
                .collect::<Result<_>>()?,
        })
    }

    fn table(&mut self, table: &Rc<Table>) -> Result<LookupTable> {
        let Parts {
            mut slots,
            mut free,
            default,
            declared_buckets,
            ..
        } = Table::clone(table).into();
        // Other interpreters grow a table by a share of its size, so it must have some.
        free.push(slots.len() as u32);
        slots.push((Value::EMPTY, Value::NIL));
        u16::try_from(slots.len()).map_err(|_| too_large("a LookupTable"))?;
        let mut record = LookupTable {
            buckets: vec![0; declared_buckets.clamp(1, u16::MAX.into()) as usize],
            default: self.value(default)?,
            ..LookupTable::default()
        };
        for (link, &(key, value)) in (1..).zip(&slots) {
            let bucket = self.portable_hash(key, DEEPEST_LIST)? as usize % record.buckets.len();
            let next = if key == Value::EMPTY {
                0
            } else {
                std::mem::replace(&mut record.buckets[bucket], link)
            };
            record.slots.push(LookupSlot {
                key: self.value(key)?,
                value: self.value(value)?,
                next,
            });
        }
        for &slot in free.iter().rev() {
            record.slots[slot as usize].next =
                std::mem::replace(&mut record.first_free, slot as u16 + 1);
        }
        Ok(record)
    }

    /// The hash that other interpreters expect a stored table to be chained by.
    fn portable_hash(&mut self, key: Value, depth: usize) -> Result<u32> {
        let heap = self.heap;
        let sum_of_text = |text: &str| {
            text.chars()
                .fold(0, |sum: u32, character| sum.wrapping_add(character.into()))
        };
        if let Some(text) = heap.as_text(key) {
            return Ok(sum_of_text(text));
        }
        if let Some(items) = heap.items(key) {
            let depth = depth
                .checked_sub(1)
                .ok_or_else(|| too_large("a table key"))?;
            return items.iter().try_fold(0, |sum: u32, item| {
                Ok(sum.wrapping_add(self.portable_hash(item, depth)?))
            });
        }
        if let State::Other(other) = heap.state_of(key) {
            match other.kind().to_record(self)? {
                Some(ObjectData::BigNumber(number)) => {
                    let digits: u32 = number.digits.iter().map(|&digit| u32::from(digit)).sum();
                    return Ok(digits.wrapping_add_signed(number.exponent.into()));
                }
                Some(ObjectData::ByteArray(bytes)) => {
                    return Ok(bytes
                        .iter()
                        .fold(0, |sum, &byte| sum.wrapping_add(byte.into())));
                }
                Some(ObjectData::StringBuffer { characters, .. }) => {
                    return Ok(sum_of_text(&String::from_utf16_lossy(&characters)));
                }
                _ => {}
            }
        }
        let product = |number: u32| ((number & 0xffff) * (number >> 16)) & 0xffff;
        Ok(match self.value(key)? {
            DataHolder::True => 1,
            DataHolder::Property(prop) => prop.into(),
            DataHolder::Object(number)
            | DataHolder::Enum(number)
            | DataHolder::Function(number) => number & 0xffff ^ number >> 16,
            DataHolder::Int(number) => product(number as u32),
            DataHolder::Builtin { set, index } => product(u32::from(set) << 16 | u32::from(index)),
            _ => 0,
        })
    }
}
