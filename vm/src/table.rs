//! The contents of a `LookupTable`.
//!
//! Stories see entries in slot order. A new key takes the slot most recently freed, or else the
//! next unused one.

use std::rc::Rc;

use crate::error::Result;
use crate::items::Items;
use crate::value::Value;

/// Slots are numbered from 1 in chains, and 0 ends one.
#[derive(Clone, PartialEq)]
pub struct Table {
    entries: Items<Entry>,
    buckets: Items<u32>,
    first_free: u32,
    count: u32,
    pub default: Value,
    /// What the story asked for, which it can read back. The real buckets grow as needed.
    pub declared_buckets: u32,
    weak: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Entry {
    /// `Value::EMPTY` in a free slot, whose `next` continues the free list.
    key: Value,
    value: Value,
    hash: u32,
    next: u32,
}

/// A table without its hashes, which depend on the process.
pub struct Parts {
    pub slots: Vec<(Value, Value)>,
    /// The empty slots, counted from 0, in the order of their reuse.
    pub free: Vec<u32>,
    pub default: Value,
    pub declared_buckets: u32,
    pub weak: bool,
}

impl Table {
    pub fn new(declared_buckets: u32, weak: bool) -> Table {
        Table {
            entries: Items::with_capacity(4),
            buckets: Items::filled(16, 0),
            first_free: 0,
            count: 0,
            default: Value::NIL,
            declared_buckets,
            weak,
        }
    }

    pub fn is_weak(&self) -> bool {
        self.weak
    }

    pub fn len(&self) -> usize {
        self.count as usize
    }

    #[inline]
    pub fn find(
        &self,
        hash: u32,
        mut is_key: impl FnMut(Value) -> Result<bool>,
    ) -> Result<Option<usize>> {
        let mut link = self.buckets.get(self.bucket(hash)).unwrap_or(0) as usize;
        while let Some(entry) = self.entries.get(link.wrapping_sub(1)) {
            if entry.hash == hash && is_key(entry.key)? {
                return Ok(Some(link - 1));
            }
            link = entry.next as usize;
        }
        Ok(None)
    }

    #[inline]
    pub fn value_at(&self, slot: usize) -> Value {
        self.entries
            .get(slot)
            .map_or(self.default, |entry| entry.value)
    }

    pub fn set_value_at(&mut self, slot: usize, value: Value) {
        self.entries.at_mut(slot).value = value;
    }

    /// The first entry at or after `slot`: its slot, key and value.
    #[inline]
    pub fn next_from(&self, slot: usize) -> Option<(usize, Value, Value)> {
        (slot..self.entries.len()).find_map(|slot| {
            let entry = self.entries.get(slot)?;
            (entry.key != Value::EMPTY).then_some((slot, entry.key, entry.value))
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = (Value, Value)> {
        let used = self
            .entries
            .iter()
            .filter(|entry| entry.key != Value::EMPTY);
        used.map(|entry| (entry.key, entry.value))
    }

    pub fn nth(&self, position: usize) -> Option<(Value, Value)> {
        if self.len() == self.entries.len() {
            return self
                .entries
                .get(position)
                .map(|entry| (entry.key, entry.value));
        }
        self.iter().nth(position)
    }

    /// The key must not be in the table.
    pub fn insert_new(&mut self, hash: u32, key: Value, value: Value) {
        self.count += 1;
        let bucket = self.bucket(hash);
        let head = self.buckets.at_mut(bucket);
        let entry = Entry {
            key,
            value,
            hash,
            next: *head,
        };
        if self.first_free == 0 {
            self.entries.push(entry);
            *head = self.entries.len() as u32;
        } else {
            *head = self.first_free;
            self.first_free =
                std::mem::replace(self.entries.at_mut(*head as usize - 1), entry).next;
        }
        if self.len() > self.buckets.len() {
            self.relink(self.buckets.len() * 2, |entry| entry.hash);
        }
    }

    pub fn remove_at(&mut self, slot: usize) -> Value {
        let freed = Entry {
            key: Value::EMPTY,
            next: self.first_free,
            ..Entry::default()
        };
        let removed = std::mem::replace(self.entries.at_mut(slot), freed);
        self.first_free = slot as u32 + 1;
        self.count -= 1;
        let bucket = self.bucket(removed.hash);
        let mut link = self.buckets.at_mut(bucket);
        while *link != self.first_free {
            let next = *link as usize - 1;
            link = &mut self.entries.at_mut(next).next;
        }
        *link = removed.next;
        removed.value
    }

    pub fn drop_weak(&mut self, is_dead: &dyn Fn(Value) -> bool) {
        let mut next = 0;
        while let Some((slot, _, value)) = self.next_from(next) {
            if self.weak && is_dead(value) {
                self.remove_at(slot);
            }
            next = slot + 1;
        }
    }

    /// Needed after building from [`Parts`], once the keys can be read.
    pub fn rehash(&mut self, hash: impl Fn(Value) -> u32) {
        self.relink(self.len().next_power_of_two().max(8), |entry| {
            hash(entry.key)
        });
    }

    /// Visits what the table keeps alive, except in storage that it shares with `earlier`.
    pub fn trace(&self, earlier: Option<&Table>, mut visit: impl FnMut(Value)) {
        visit(self.default);
        for entry in self
            .entries
            .slices_since(earlier.map(|table| &table.entries))
            .flatten()
        {
            visit(entry.key);
            // Only objects can be weak here: whether a string or list is shared is not observable.
            if !self.weak || entry.value.as_object().is_none() {
                visit(entry.value);
            }
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.entries.shrink_to_fit();
    }

    pub fn bytes_since(&self, earlier: Option<&Table>) -> usize {
        size_of::<Table>()
            + self
                .entries
                .bytes_since(earlier.map(|table| &table.entries))
            + self
                .buckets
                .bytes_since(earlier.map(|table| &table.buckets))
    }

    #[inline]
    fn bucket(&self, hash: u32) -> usize {
        hash as usize & (self.buckets.len() - 1)
    }

    fn relink(&mut self, bucket_count: usize, hash: impl Fn(&Entry) -> u32) {
        let mut shared: Rc<[u32]> = std::iter::repeat_n(0, bucket_count).collect();
        let buckets = Rc::make_mut(&mut shared);
        self.entries.for_each_mut(|slot, entry| {
            if entry.key != Value::EMPTY {
                entry.hash = hash(entry);
                let head = &mut buckets[entry.hash as usize & (bucket_count - 1)];
                entry.next = std::mem::replace(head, slot as u32 + 1);
            }
        });
        self.buckets = shared.into();
    }
}

impl From<Table> for Parts {
    fn from(table: Table) -> Parts {
        let follow = |link: u32| link.checked_sub(1);
        let free = std::iter::successors(follow(table.first_free), |&slot| {
            follow(table.entries.get(slot as usize)?.next)
        });
        Parts {
            free: free.collect(),
            slots: table
                .entries
                .iter()
                .map(|entry| (entry.key, entry.value))
                .collect(),
            default: table.default,
            declared_buckets: table.declared_buckets,
            weak: table.weak,
        }
    }
}

impl From<Parts> for Table {
    /// The table finds nothing until it is rehashed.
    fn from(parts: Parts) -> Table {
        let entry = |&(key, value)| Entry {
            key,
            value,
            hash: 0,
            next: 0,
        };
        let mut shared: Rc<[Entry]> = parts.slots.iter().map(entry).collect();
        let entries = Rc::make_mut(&mut shared);
        let mut table = Table::new(parts.declared_buckets, parts.weak);
        for &slot in parts.free.iter().rev() {
            // The hash marks a slot as listed, since a damaged file may name one twice.
            if let Some(
                entry @ Entry {
                    key: Value::EMPTY,
                    hash: 0,
                    ..
                },
            ) = entries.get_mut(slot as usize)
            {
                entry.hash = 1;
                entry.next = std::mem::replace(&mut table.first_free, slot + 1);
            }
        }
        table.count = entries
            .iter()
            .filter(|entry| entry.key != Value::EMPTY)
            .count() as u32;
        table.entries = shared.into();
        table.default = parts.default;
        table
    }
}
