//! `LookupTable` and `WeakRefLookupTable`.

use crate::error::{Error, Result};
use crate::list::List;
use crate::machine::Vm;
use crate::native::{Args, Native, native};
use crate::table::Table;
use crate::value::Value;

pub const METHODS: &[Native] = &[
    native("new", 0, 2, |vm, _, args| new(vm, args, false)),
    native("isKeyPresent", 1, 1, |vm, this, args| {
        Ok(vm
            .heap
            .find_key(table(vm, this)?, args.get(vm, 0))?
            .is_some()
            .into())
    }),
    native("removeElement", 1, 1, remove_element),
    native("getBucketCount", 0, 0, |vm, this, _| {
        Ok(Value::int(table(vm, this)?.declared_buckets as i32))
    }),
    native("getEntryCount", 0, 0, |vm, this, _| {
        Ok(Value::count(table(vm, this)?.len()))
    }),
    native("keysToList", 0, 0, |vm, this, _| {
        to_list(vm, this, |(key, _)| key)
    }),
    native("valsToList", 0, 0, |vm, this, _| {
        to_list(vm, this, |(_, value)| value)
    }),
    native("getDefaultValue", 0, 0, |vm, this, _| {
        Ok(table(vm, this)?.default)
    }),
    native("setDefaultValue", 1, 1, set_default_value),
    native("nthKey", 1, 1, |vm, this, args| Ok(nth(vm, this, args)?.0)),
    native("nthVal", 1, 1, |vm, this, args| Ok(nth(vm, this, args)?.1)),
];

pub const WEAK_METHODS: &[Native] = &[native("new", 0, 2, |vm, _, args| new(vm, args, true))];

#[inline]
fn table(vm: &Vm, this: Value) -> Result<&Table> {
    Ok(vm.heap.get::<Table>(this)?)
}

fn new(vm: &mut Vm, args: Args, weak: bool) -> Result<Value> {
    let (pairs, buckets, capacity) = match args.len() {
        0 => (List::default(), 32, 64),
        1 => {
            let pairs = vm
                .list_like(args.get(vm, 0))?
                .ok_or(Error::BadArgumentValue)?;
            let size = (pairs.len() * 3 / 2) as i32;
            (pairs, size, size)
        }
        _ => {
            let (buckets, capacity) = args.parse(vm)?;
            (List::default(), buckets, capacity)
        }
    };
    if buckets <= 0 || capacity <= 0 {
        return Err(Error::BadArgumentValue.into());
    }
    let (pairs, default) = pairs.as_chunks();
    let mut contents = Table::new(buckets as u32, weak);
    contents.default = default.first().copied().unwrap_or_default();
    let table = vm.heap.add(contents);
    pairs
        .iter()
        .try_for_each(|&[key, value]| vm.heap.table_set(table, key, value))?;
    Ok(table)
}

fn remove_element(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    match vm.heap.find_key(table(vm, this)?, args.get(vm, 0))? {
        Some(slot) => Ok(vm.heap.get_mut::<Table>(this)?.remove_at(slot)),
        None => Ok(Value::NIL),
    }
}

fn to_list(vm: &mut Vm, this: Value, pick: fn((Value, Value)) -> Value) -> Result<Value> {
    let table = table(vm, this)?;
    let mut values = Vec::with_capacity(table.len());
    table.iter().for_each(|entry| values.push(pick(entry)));
    Ok(vm.heap.new_list(values))
}

fn set_default_value(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    vm.heap.get_mut::<Table>(this)?.default = args.get(vm, 0);
    Ok(this)
}

fn nth(vm: &mut Vm, this: Value, args: Args) -> Result<(Value, Value)> {
    let Some(position) = (args.first::<i32>(vm)? as usize).checked_sub(1) else {
        return Ok((Value::NIL, Value::NIL));
    };
    Ok(table(vm, this)?
        .nth(position)
        .ok_or(Error::IndexOutOfRange)?)
}
