//! Iterators over lists, vectors and tables.

use super::list::length;
use crate::error::{Error, Result};
use crate::heap::Heap;
use crate::machine::Vm;
use crate::native::{Args, Native, native};
use crate::object::{Cursor, State};
use crate::table::Table;
use crate::value::Value;

pub const COLLECTION_METHODS: &[Native] = &[
    native("createIterator", 0, 0, create_iterator),
    native("createLiveIterator", 0, 0, create_live_iterator),
];

pub const METHODS: &[Native] = &[
    native("getNext", 0, 0, get_next),
    native("isNextAvailable", 0, 0, is_next_available),
    native("resetIterator", 0, 0, reset),
    native("getCurKey", 0, 0, |vm, this, _| Ok(current(vm, this)?.0)),
    native("getCurVal", 0, 0, |vm, this, _| Ok(current(vm, this)?.1)),
];

/// The first entry of a collection at or after `position`: its position, key and value.
#[inline(always)]
pub fn entry_from(
    heap: &Heap,
    collection: Value,
    position: usize,
) -> Option<(usize, Value, Value)> {
    match heap.element(collection, position) {
        Some(value) => Some((position, Value::count(position + 1), value)),
        None => heap.try_get::<Table>(collection)?.next_from(position),
    }
}

#[inline(always)]
fn next_entry(heap: &Heap, cursor: Cursor) -> Option<(usize, Value, Value)> {
    if cursor.position >= cursor.limit {
        return None;
    }
    entry_from(heap, cursor.source, cursor.position as usize)
}

/// The next value, `Value::EMPTY` at the end, or `None` if this is no built-in iterator.
#[inline(always)]
pub fn advance_cursor(heap: &mut Heap, iterator: Value) -> Option<Value> {
    let id = iterator.as_object()?;
    let &State::Cursor(cursor) = heap.state(id) else {
        return None;
    };
    let Some((position, _, value)) = next_entry(heap, cursor) else {
        return Some(Value::EMPTY);
    };
    if let State::Cursor(cursor) = heap.state_mut(id) {
        cursor.position = position as u32 + 1;
    }
    Some(value)
}

fn create_iterator(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let source = match vm.heap.state_of(this) {
        State::Absent => this,
        state => vm.heap.create_sharing(state.clone()).into(),
    };
    create_live_iterator(vm, source, args)
}

fn create_live_iterator(vm: &mut Vm, source: Value, _: Args) -> Result<Value> {
    let over_table = matches!(vm.heap.state_of(source), State::Table(_));
    Ok(vm
        .heap
        .create(State::Cursor(Cursor {
            source,
            position: 0,
            over_table,
            limit: if over_table {
                u32::MAX
            } else {
                length(&vm.heap, source)? as u32
            },
        }))
        .into())
}

fn cursor(vm: &Vm, this: Value) -> Result<Cursor> {
    match vm.heap.state_of(this) {
        State::Cursor(cursor) => Ok(*cursor),
        _ => Err(Error::WrongObjectType.into()),
    }
}

fn get_next(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    Ok(advance_cursor(&mut vm.heap, this)
        .filter(|&value| value != Value::EMPTY)
        .ok_or(Error::OutOfRange)?)
}

fn is_next_available(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let cursor = cursor(vm, this)?;
    Ok(next_entry(&vm.heap, cursor).is_some().into())
}

fn reset(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    if let Some(State::Cursor(cursor)) = this.as_object().map(|id| vm.heap.state_mut(id)) {
        cursor.position = 0;
    }
    Ok(Value::NIL)
}

fn current(vm: &Vm, this: Value) -> Result<(Value, Value)> {
    let cursor = cursor(vm, this)?;
    let position = (cursor.position as usize)
        .checked_sub(1)
        .ok_or(Error::OutOfRange)?;
    let entry =
        entry_from(&vm.heap, cursor.source, position).filter(|&(found, ..)| found == position);
    Ok(entry
        .map(|(_, key, value)| (key, value))
        .ok_or(Error::OutOfRange)?)
}
