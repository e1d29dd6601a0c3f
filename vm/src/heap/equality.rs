//! Equality, hashing and ordering of values, and the table operations that rest on them.

use std::cmp::Ordering;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{DEEPEST_LIST, Heap, MAX_ELEMENTS};
use crate::decimal::Decimal;
use crate::error::{Error, Result};
use crate::items::Items;
use crate::object::State;
use crate::table::Table;
use crate::value::{Unpacked, Value};

/// A list that holds the same list twice, which does likewise, soon has more parts than this.
const MOST_PARTS: usize = 16 * MAX_ELEMENTS;

/// The depth within a collection of `length` elements, which are taken from `parts`.
fn descend(depth: usize, parts: &mut usize, length: usize) -> Result<usize> {
    *parts = parts.checked_sub(length + 32).ok_or(Error::NestedTooDeep)?;
    Ok(depth.checked_sub(1).ok_or(Error::NestedTooDeep)?)
}

impl Heap {
    #[inline(always)]
    pub fn equal(&self, left: Value, right: Value) -> Result<bool> {
        match self.quick_equal(left, right) {
            Some(is_equal) => Ok(is_equal),
            None => self.equal_contents(left, right),
        }
    }

    /// `None` if that depends on their contents.
    #[inline(always)]
    pub fn quick_equal(&self, left: Value, right: Value) -> Option<bool> {
        if left == right {
            return Some(true);
        }
        // In a search the right one stays the same, so it is the quicker to look at.
        let cannot_be = left.is_immediate() && right.is_immediate()
            || right.is_nil()
            || left.is_nil()
            || self.plain_of(right).is_some();
        cannot_be.then_some(false)
    }

    #[inline(never)]
    pub fn equal_contents(&self, left: Value, right: Value) -> Result<bool> {
        match self.as_text(left).zip(self.as_text(right)) {
            Some((left, right)) => Ok(left.len() == right.len()
                && left.as_bytes().first() == right.as_bytes().first()
                && **left == **right),
            None => self.equal_within(left, right, DEEPEST_LIST, &mut { MOST_PARTS }),
        }
    }

    /// Whether a property that held one and holds the other has changed. Two Vectors always differ.
    pub fn differs(&self, before: Value, after: Value) -> bool {
        let is_vector = |value| matches!(self.state_of(value), State::Vector(_));
        before != after
            && (is_vector(before)
                || is_vector(after)
                || !self.equal(before, after).unwrap_or(false))
    }

    /// Whether no story could tell the two apart. One string of the image can have several ids.
    pub fn is_identical(&self, left: Value, right: Value) -> bool {
        let texts = self.as_text(left).zip(self.as_text(right));
        left == right || texts.is_some_and(|(left, right)| **left == **right)
    }

    /// Whether `value` equals only itself, so that a search for it can compare bits.
    #[inline]
    pub fn is_unique(&self, value: Value) -> bool {
        match value.unpack() {
            Unpacked::Object(id) => self.plain(id).is_some(),
            Unpacked::Int(_) => false,
            _ => value.is_immediate(),
        }
    }

    fn equal_within(
        &self,
        left: Value,
        right: Value,
        depth: usize,
        parts: &mut usize,
    ) -> Result<bool> {
        if left == right {
            return Ok(true);
        }
        match (left.unpack(), right.unpack()) {
            (Unpacked::Text(left), Unpacked::Text(right)) => {
                return Ok(**self.text(left) == **self.text(right));
            }
            (Unpacked::List(left), Unpacked::List(right)) => {
                let (left, right) = (self.list(left), self.list(right));
                return Ok(left.len() == right.len()
                    && self.all_equal(
                        left.iter().copied(),
                        right.iter().copied(),
                        descend(depth, parts, left.len())?,
                        parts,
                    )?);
            }
            (Unpacked::Object(_), _) | (_, Unpacked::Object(_)) => {}
            _ => return Ok(false),
        }
        match (self.state_of(left), self.state_of(right)) {
            (State::Other(other), _) => Ok(other.kind().equals(self, right)),
            (_, State::Other(other)) => Ok(other.kind().equals(self, left)),
            (State::Vector(_), _) | (_, State::Vector(_)) => {
                match (self.items(left), self.items(right)) {
                    (Some(left), Some(right)) if left.len() == right.len() => self.all_equal(
                        left.iter(),
                        right.iter(),
                        descend(depth, parts, left.len())?,
                        parts,
                    ),
                    _ => Ok(false),
                }
            }
            _ => Ok(false),
        }
    }

    fn all_equal(
        &self,
        left: impl Iterator<Item = Value>,
        right: impl Iterator<Item = Value>,
        depth: usize,
        parts: &mut usize,
    ) -> Result<bool> {
        for (left, right) in left.zip(right) {
            if !self.equal_within(left, right, depth, parts)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The elements of a list or a Vector, sharing their storage.
    #[inline]
    pub fn items(&self, value: Value) -> Option<Items<Value>> {
        match self.state_of(value) {
            State::Vector(items) => Some(items.clone()),
            _ => Some(self.as_list(value)?.clone().into_shared().into()),
        }
    }

    #[inline]
    pub fn hash(&self, value: Value) -> Result<u32> {
        if value.is_immediate() || self.plain_of(value).is_some() {
            return Ok(Heap::hash_bits(value.bits()));
        }
        self.hash_within(value, DEEPEST_LIST, &mut { MOST_PARTS })
    }

    #[inline]
    pub fn hash_bits(bits: u64) -> u32 {
        ((bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
    }

    #[inline]
    pub fn hash_text(text: &str) -> u32 {
        FxBuildHasher.hash_one(text.as_bytes()) as u32
    }

    fn hash_within(&self, value: Value, depth: usize, parts: &mut usize) -> Result<u32> {
        let identity = Heap::hash_bits(value.bits());
        if let Some(text) = value.as_text() {
            return Ok(Heap::hash_text(&self.peek_text(text)));
        }
        match self.state_of(value) {
            State::Plain(_) => return Ok(identity),
            State::Other(other) => return Ok(other.kind().hash_code(self).unwrap_or(identity)),
            _ => {}
        }
        let Some(items) = self.items(value) else {
            return Ok(identity);
        };
        let depth = descend(depth, parts, items.len())?;
        items.iter().try_fold(1, |hash: u32, item| {
            Ok(Heap::hash_bits(
                u64::from(hash) * 31 + u64::from(self.hash_within(item, depth, parts)?),
            ))
        })
    }

    #[inline]
    pub fn compare(&self, left: Value, right: Value) -> Result<Ordering> {
        let ordering = match (left.unpack(), right.unpack()) {
            (Unpacked::Int(left), Unpacked::Int(right)) => Some(left.cmp(&right)),
            (Unpacked::Text(left), Unpacked::Text(right)) => {
                Some(self.text(left).cmp(self.text(right)))
            }
            _ => match (self.state_of(left), self.state_of(right)) {
                (State::Other(other), _) => other.kind().compare(self, right),
                (_, State::Other(other)) => other.kind().compare(self, left).map(Ordering::reverse),
                _ => None,
            },
        };
        ordering.ok_or_else(|| Error::InvalidComparison.into())
    }

    /// An integer, or a BigNumber rounded to one.
    #[inline]
    pub fn to_int(&self, value: Value) -> Result<i32> {
        if let Some(number) = value.as_int() {
            return Ok(number);
        }
        let number = self
            .try_get::<Decimal>(value)
            .ok_or(Error::NumberRequired)?;
        Ok(number.to_i32().ok_or(Error::Overflow)?)
    }

    #[inline]
    pub fn find_key(&self, table: &Table, key: Value) -> Result<Option<usize>> {
        table.find(self.hash(key)?, |other| self.equal(key, other))
    }

    #[inline]
    pub fn table_get(&self, table: &Table, key: Value) -> Result<Value> {
        Ok(self
            .find_key(table, key)?
            .map_or(table.default, |slot| table.value_at(slot)))
    }

    pub fn table_set(&mut self, table: Value, key: Value, value: Value) -> Result<()> {
        let (contents, hash) = (self.get::<Table>(table)?, self.hash(key)?);
        match contents.find(hash, |other| self.equal(key, other))? {
            Some(slot) if contents.value_at(slot) == value => {}
            Some(slot) => self.get_mut::<Table>(table)?.set_value_at(slot, value),
            None if contents.len() >= MAX_ELEMENTS => return Err(Error::ListTooLong.into()),
            None => {
                self.charge(32);
                self.get_mut::<Table>(table)?.insert_new(hash, key, value);
            }
        }
        Ok(())
    }

    pub fn new_table(&mut self, pairs: impl IntoIterator<Item = (Value, Value)>) -> Result<Value> {
        let table = self.add(Table::new(32, false));
        pairs
            .into_iter()
            .try_for_each(|(key, value)| self.table_set(table, key, value))?;
        Ok(table)
    }

    /// Makes a table that came from a file searchable.
    pub fn rehash(&self, state: &mut State) {
        if let State::Table(table) = state {
            std::rc::Rc::make_mut(table).rehash(|key| self.hash(key).unwrap_or(0));
        }
    }
}
