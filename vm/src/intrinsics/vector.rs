//! What only a `Vector` does, and closures, which are vectors that can be called.

use super::list::{
    check_length, edit, elements, filter_by_membership, length, part, position_from_start,
    replace_all, vector_mut,
};
use crate::error::{Error, Result};
use crate::items::Items;
use crate::machine::Vm;
use crate::native::{ANY, Args, Native, native};
use crate::object::State;
use crate::value::Value;

pub const METHODS: &[Native] = &[
    native("new", 0, 2, new),
    native("toList", 0, 2, to_list),
    native("copyFrom", 4, 4, copy_from),
    native("fillValue", 1, 3, fill_value),
    native("setLength", 1, 1, set_length),
    native("appendAll", 1, 1, append_all),
    native("removeElement", 1, 1, remove_element),
];

pub const CLOSURE_METHODS: &[Native] = &[native("new", 1, ANY, |vm, _, args| {
    let items = args.iter(vm).collect();
    Ok(vm.heap.create(State::Closure(items)).into())
})];

fn size(number: i32, if_negative: Error) -> Result<usize> {
    check_length(usize::try_from(number).map_err(|_| if_negative)?)
}

fn new(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let capacity = args.get(vm, 0).as_int();
    let room = size(capacity.unwrap_or(0), Error::OutOfRange)?;
    let items = match args.optional(vm, usize::from(capacity.is_some())) {
        // Stories ask for far more room than they use.
        None => Items::with_capacity(room.min(8)),
        Some(source) => match source.as_int() {
            Some(count) => Items::filled(size(count, Error::OutOfRange)?, Value::NIL),
            None => match vm.heap.items(source) {
                Some(items) => items,
                None => vm
                    .list_like(source)?
                    .ok_or(Error::BadArgumentType)?
                    .into_shared()
                    .into(),
            },
        },
    };
    Ok(vm.heap.create(State::Vector(items)).into())
}

fn to_list(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    if args.is_empty() {
        return Ok(vm.heap.new_list(elements(vm, this)?));
    }
    let (start, count): (Option<i32>, Option<i32>) = args.parse(vm)?;
    let items = vm.heap.items(this).ok_or(Error::WrongObjectType)?;
    Ok(vm
        .heap
        .new_list(items.copy_range(part(start.unwrap_or(1), count, items.len()))))
}

/// Writes `values` from `start` on, extending the Vector as far as that needs.
fn overwrite(
    vm: &mut Vm,
    this: Value,
    start: usize,
    values: impl ExactSizeIterator<Item = Value>,
) -> Result<Value> {
    let end = check_length(start + values.len())?;
    vm.heap.charge(values.len() * size_of::<Value>());
    let items = vector_mut(&mut vm.heap, this)?;
    items.resize(items.len().max(end), Value::NIL);
    (start..)
        .zip(values)
        .for_each(|(position, value)| *items.at_mut(position) = value);
    Ok(this)
}

fn copy_from(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (source, from, to, count): (Value, i32, i32, i32) = args.parse(vm)?;
    let source = vm.list_like(source)?.ok_or(Error::BadArgumentType)?;
    let from = position_from_start(from, source.len()).min(source.len());
    let to = position_from_start(to, length(&vm.heap, this)?);
    overwrite(
        vm,
        this,
        to,
        source[from..].iter().copied().take(count.max(0) as usize),
    )
}

fn fill_value(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (value, start, count): (Value, Option<i32>, Option<i32>) = args.parse(vm)?;
    let length = length(&vm.heap, this)?;
    let start = position_from_start(start.unwrap_or(1), length);
    match count.map(|count| count.max(0) as usize) {
        None if start >= length => Ok(this),
        count => {
            let count = count.unwrap_or_else(|| length - start);
            overwrite(vm, this, start, std::iter::repeat_n(value, count))
        }
    }
}

fn set_length(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let new_length = size(args.first(vm)?, Error::BadArgumentValue)?;
    vm.heap
        .charge(new_length.saturating_sub(length(&vm.heap, this)?) * size_of::<Value>());
    vector_mut(&mut vm.heap, this)?.resize(new_length, Value::NIL);
    Ok(this)
}

fn append_all(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let value = args.get(vm, 0);
    let (many, end) = (vm.list_like(value)?, length(&vm.heap, this)?);
    edit(vm, this, end..end, many.as_deref().unwrap_or(&[value]))
}

fn remove_element(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let all = elements(vm, this)?;
    let kept = filter_by_membership(&vm.heap, &all, &[args.get(vm, 0)], false)?;
    if kept.len() == all.len() {
        Ok(this)
    } else {
        replace_all(vm, this, kept)
    }
}
