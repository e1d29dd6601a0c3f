//! `List`, and what `Vector` has in common with it. An edit makes a new list, but changes a Vector.

use std::ops::Range;

use hashbrown::HashTable;

use super::text::check_size;
use crate::code::Operator;
use crate::error::{Error, Result};
use crate::heap::{DEEPEST_LIST, Heap, MAX_ELEMENTS};
use crate::items::Items;
use crate::list::List;
use crate::machine::Vm;
use crate::native::{ANY, Args, Native, native};
use crate::object::State;
use crate::text::Text;
use crate::value::Value;

pub const METHODS: &[Native] = &[
    native("new", 0, ANY, |vm, _, args| Ok(vm.list_of_arguments(args))),
    native("sublist", 1, 2, sublist),
    native("intersect", 1, 1, intersect),
    native("car", 0, 0, |vm, this, _| {
        Ok(elements(vm, this)?.first().copied().into())
    }),
    native("cdr", 0, 0, cdr),
];

pub const SHARED_METHODS: &[Native] = &[
    native("length", 0, 0, |vm, this, _| {
        Ok(Value::count(length(&vm.heap, this)?))
    }),
    native("indexOf", 1, 1, index_of),
    native("lastIndexOf", 1, 1, last_index_of),
    native("countOf", 1, 1, count_of),
    native("getUnique", 0, 0, get_unique),
    native("appendUnique", 1, 1, append_unique),
    native("append", 1, 1, append),
    native("prepend", 1, 1, |vm, this, args| {
        edit(vm, this, 0..0, &[args.get(vm, 0)])
    }),
    native("insertAt", 2, ANY, insert_at),
    native("removeElementAt", 1, 1, remove_range),
    native("removeRange", 2, 2, remove_range),
    native("splice", 2, ANY, splice),
    native("join", 0, 1, join),
];

#[inline]
pub fn length(heap: &Heap, sequence: Value) -> Result<usize> {
    match heap.state_of(sequence) {
        State::Vector(items) | State::Closure(items) => Ok(items.len()),
        _ => Ok(heap.as_list(sequence).ok_or(Error::ListRequired)?.len()),
    }
}

#[inline(always)]
pub fn elements(vm: &Vm, sequence: Value) -> Result<List> {
    match vm.heap.state_of(sequence) {
        State::Vector(items) | State::Closure(items) => Ok(items.to_shared().into()),
        _ => Ok(vm
            .heap
            .as_list(sequence)
            .ok_or(Error::ListRequired)?
            .clone()),
    }
}

#[inline]
pub fn vector_mut(heap: &mut Heap, vector: Value) -> Result<&mut Items<Value>> {
    match vector.as_object().map(|id| heap.state_mut(id)) {
        Some(State::Vector(items)) => Ok(items),
        _ => Err(Error::WrongObjectType.into()),
    }
}

#[inline]
pub fn check_length(length: usize) -> Result<usize> {
    if length > MAX_ELEMENTS {
        Err(Error::ListTooLong.into())
    } else {
        Ok(length)
    }
}

/// A new sequence of the same class as `model`.
pub fn like(vm: &mut Vm, model: Value, values: impl Into<List>) -> Value {
    match model.as_list() {
        Some(_) => vm.heap.new_list(values),
        None => vm
            .heap
            .create(State::Vector(values.into().into_shared().into()))
            .into(),
    }
}

/// Makes `values` the contents of a Vector, or of a new list.
pub fn replace_all(vm: &mut Vm, this: Value, values: Vec<Value>) -> Result<Value> {
    if this.as_list().is_some() {
        return Ok(vm.heap.new_list(values));
    }
    vm.heap.charge(size_of_val(&values[..]));
    *vector_mut(&mut vm.heap, this)? = values.as_slice().into();
    Ok(this)
}

pub fn edit(vm: &mut Vm, this: Value, range: Range<usize>, replacement: &[Value]) -> Result<Value> {
    check_length(length(&vm.heap, this)? + replacement.len())?;
    if let Some(list) = vm.heap.as_list(this) {
        let edited = joined(&[&list[..range.start], replacement, &list[range.end..]]);
        return Ok(vm.heap.new_list(edited));
    }
    vm.heap.charge(size_of_val(replacement));
    vector_mut(&mut vm.heap, this)?.splice(range, replacement);
    Ok(this)
}

#[inline]
fn joined(parts: &[&[Value]]) -> List {
    let length = parts.iter().map(|part| part.len()).sum();
    let mut whole: std::rc::Rc<[Value]> = std::iter::repeat_n(Value::NIL, length).collect();
    let mut rest = std::rc::Rc::make_mut(&mut whole);
    for part in parts {
        let (filled, unfilled) = rest.split_at_mut(part.len());
        filled.copy_from_slice(part);
        rest = unfilled;
    }
    whole.into()
}

/// A story's index, counted from 1 or back from -1, as a position that may be out of range.
#[inline]
pub fn from_either_end(index: i32, length: usize) -> i64 {
    if index < 0 {
        length as i64 + i64::from(index)
    } else {
        i64::from(index) - 1
    }
}

/// The position of an element, where `limit` is the first that will not do.
pub fn position_below(index: i32, length: usize, limit: usize) -> Result<usize> {
    let position = usize::try_from(from_either_end(index, length)).ok();
    Ok(position
        .filter(|&position| position < limit)
        .ok_or(Error::IndexOutOfRange)?)
}

/// As `from_either_end`, but anything before the start means the start.
pub fn position_from_start(index: i32, length: usize) -> usize {
    from_either_end(index, length).max(0) as usize
}

/// As `position_below`, but zero means the end.
fn insertion_point(index: i32, length: usize) -> Result<usize> {
    if index == 0 {
        Ok(length)
    } else {
        position_below(index, length, length + 1)
    }
}

/// The part that `sublist` and `toList` take. A negative count leaves that many off the end.
pub fn part(start: i32, count: Option<i32>, length: usize) -> Range<usize> {
    let start = from_either_end(start, length).clamp(0, length as i64);
    let end = count.map_or(length as i64, |count| {
        i64::from(count) + if count < 0 { length as i64 } else { start }
    });
    start as usize..end.clamp(start, length as i64) as usize
}

pub fn sequence_operator(
    vm: &mut Vm,
    operator: Operator,
    this: Value,
    rest: &[Value],
) -> Result<Option<Value>> {
    let operand = rest.first().copied().unwrap_or_default();
    let position =
        |vm: &Vm| -> Result<usize> { Ok((vm.heap.to_int(operand)? as usize).wrapping_sub(1)) };
    Ok(Some(match operator {
        Operator::Index => vm
            .heap
            .element(this, position(vm)?)
            .ok_or(Error::IndexOutOfRange)?,
        Operator::SetIndex => {
            let (position, length) = (position(vm)?, length(&vm.heap, this)?);
            if position < length {
                return edit(vm, this, position..position + 1, &rest[1..2]).map(Some);
            }
            if this.as_list().is_some() || position >= MAX_ELEMENTS {
                return Err(Error::IndexOutOfRange.into());
            }
            vm.heap.charge((position - length + 1) * size_of::<Value>());
            let items = vector_mut(&mut vm.heap, this)?;
            items.resize(position, Value::NIL);
            items.push(rest[1]);
            this
        }
        Operator::Add | Operator::Subtract => {
            let many = vm.list_like(operand)?;
            let (own, others) = (
                elements(vm, this)?,
                many.as_deref().unwrap_or(std::slice::from_ref(&operand)),
            );
            if operator == Operator::Add {
                check_length(own.len() + others.len())?;
                match (this.as_list(), operand.as_list()) {
                    (Some(_), _) if others.is_empty() => this,
                    (Some(_), Some(_)) if own.is_empty() => operand,
                    _ => like(vm, this, joined(&[&own, others])),
                }
            } else {
                let kept = filter_by_membership(&vm.heap, &own, others, false)?;
                if kept.len() == own.len() && this.as_list().is_some() {
                    this
                } else {
                    like(vm, this, kept)
                }
            }
        }
        _ => return Ok(None),
    }))
}

/// The position of the first of `values` that equals `wanted`.
#[inline]
fn position_in(heap: &Heap, values: &[Value], wanted: Value) -> Result<Option<usize>> {
    if heap.is_unique(wanted) {
        return Ok(values.iter().position(|&value| value == wanted));
    }
    for (position, &value) in values.iter().enumerate() {
        if heap.equal(value, wanted)? {
            return Ok(Some(position));
        }
    }
    Ok(None)
}

/// Below this many values, searching beats hashing.
const FEW: usize = 16;

struct ValueSet<'a> {
    heap: &'a Heap,
    members: HashTable<(u64, Value)>,
}

impl<'a> ValueSet<'a> {
    fn with_capacity(heap: &'a Heap, capacity: usize) -> Self {
        ValueSet {
            heap,
            members: HashTable::with_capacity(capacity),
        }
    }

    /// The value's hash, if it is not a member.
    #[inline]
    fn lacks(&self, value: Value) -> Result<Option<u64>> {
        let hash = u64::from(self.heap.hash(value)?) * 0x1_0000_0001;
        let is_same = |&(other, member): &(u64, Value)| {
            other == hash && self.heap.equal(member, value).unwrap_or(false)
        };
        Ok(self.members.find(hash, is_same).is_none().then_some(hash))
    }

    #[inline]
    fn insert(&mut self, value: Value) -> Result<bool> {
        let hash = self.lacks(value)?;
        Ok(hash
            .map(|hash| {
                self.members
                    .insert_unique(hash, (hash, value), |&(hash, _)| hash)
            })
            .is_some())
    }
}

pub fn filter_by_membership(
    heap: &Heap,
    values: &[Value],
    others: &[Value],
    wanted: bool,
) -> Result<Vec<Value>> {
    let mut set = None;
    if values.len().min(others.len()) > FEW {
        let set = set.insert(ValueSet::with_capacity(heap, others.len()));
        others
            .iter()
            .try_for_each(|&other| set.insert(other).map(drop))?;
    }
    let mut kept = Vec::with_capacity(values.len());
    for &value in values {
        let is_member = match &set {
            Some(set) => set.lacks(value)?.is_none(),
            None => position_in(heap, others, value)?.is_some(),
        };
        if is_member == wanted {
            kept.push(value);
        }
    }
    Ok(kept)
}

fn unique(heap: &Heap, parts: &[&[Value]]) -> Result<Vec<Value>> {
    let length = check_length(parts.iter().map(|part| part.len()).sum())?;
    let mut set = (length > 2 * FEW).then(|| ValueSet::with_capacity(heap, length));
    let mut kept = Vec::with_capacity(length);
    for &value in parts.iter().copied().flatten() {
        let is_new = match &mut set {
            Some(set) => set.insert(value)?,
            None => position_in(heap, &kept, value)?.is_none(),
        };
        if is_new {
            kept.push(value);
        }
    }
    Ok(kept)
}

fn sublist(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (start, count): (i32, Option<i32>) = args.parse(vm)?;
    let list = elements(vm, this)?;
    if from_either_end(start, list.len()) < 0 {
        return Ok(vm.heap.new_list([]));
    }
    Ok(vm.heap.new_list(&list[part(start, count, list.len())]))
}

fn intersect(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (other, own): (List, _) = (args.first(vm)?, elements(vm, this)?);
    let (shorter, longer) = if own.len() <= other.len() {
        (own, other)
    } else {
        (other, own)
    };
    Ok(vm
        .heap
        .new_list(filter_by_membership(&vm.heap, &shorter, &longer, true)?))
}

fn cdr(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    Ok(elements(vm, this)?
        .split_first()
        .map(|(_, rest)| vm.heap.new_list(rest))
        .into())
}

fn index_of(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (heap, wanted) = (&vm.heap, args.get(vm, 0));
    let State::Vector(items) = heap.state_of(this) else {
        let position = position_in(heap, heap.as_list(this).ok_or(Error::ListRequired)?, wanted)?;
        return Ok(position.map(|position| Value::count(position + 1)).into());
    };
    let mut passed = 0;
    for run in items.slices() {
        if let Some(position) = position_in(heap, run, wanted)? {
            return Ok(Value::count(passed + position + 1));
        }
        passed += run.len();
    }
    Ok(Value::NIL)
}

fn last_index_of(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    for position in (0..length(&vm.heap, this)?).rev() {
        if vm
            .heap
            .equal(vm.heap.element(this, position).into(), args.get(vm, 0))?
        {
            return Ok(Value::count(position + 1));
        }
    }
    Ok(Value::NIL)
}

fn count_of(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    Ok(Value::count(
        filter_by_membership(&vm.heap, &elements(vm, this)?, &[args.get(vm, 0)], true)?.len(),
    ))
}

fn get_unique(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let kept = unique(&vm.heap, &[&elements(vm, this)?])?;
    Ok(like(vm, this, kept))
}

fn append_unique(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let value = args.get(vm, 0);
    // A vector also takes a single value.
    if vm.heap.as_list(this).is_none() && vm.list_like(value)?.is_none() {
        let kept = unique(&vm.heap, &[&elements(vm, this)?, &[value]])?;
        return replace_all(vm, this, kept);
    }
    let other: List = args.first(vm)?;
    let kept = unique(&vm.heap, &[&elements(vm, this)?, &other])?;
    replace_all(vm, this, kept)
}

fn append(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let value = args.get(vm, 0);
    if let Some(list) = vm.heap.as_list(this) {
        return edit(vm, this, list.len()..list.len(), &[value]);
    }
    vm.heap.charge(size_of::<Value>());
    let items = vector_mut(&mut vm.heap, this)?;
    check_length(items.len() + 1)?;
    items.push(value);
    Ok(this)
}

fn insert_at(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let position = insertion_point(args.first(vm)?, length(&vm.heap, this)?)?;
    edit(vm, this, position..position, &args.skip(1).to_vec(vm))
}

fn remove_range(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let length = length(&vm.heap, this)?;
    let first = position_below(args.first(vm)?, length, length)?;
    let last = position_below(args.skip(args.len() - 1).first(vm)?, length, length)?;
    if last < first {
        return Err(Error::IndexOutOfRange.into());
    }
    edit(vm, this, first..last + 1, &[])
}

fn splice(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let ((index, count), length): ((i32, i32), _) = (args.parse(vm)?, length(&vm.heap, this)?);
    let start = match insertion_point(index, length) {
        Err(_) if this.as_list().is_some() => position_from_start(index, length).min(length),
        start => start?,
    };
    let count = count.max(0) as usize;
    edit(
        vm,
        this,
        start..length.min(start + count),
        &args.skip(2).to_vec(vm),
    )
}

fn join(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let separator: Option<Text> = args.first(vm).map_err(|_| Error::BadArgumentType)?;
    let values = elements(vm, this)?;
    joined_text(vm, &values, &separator.unwrap_or_default())
}

pub fn joined_text(vm: &mut Vm, values: &[Value], separator: &str) -> Result<Value> {
    let mut text = String::new();
    write_joined(vm, values, separator, DEEPEST_LIST, &mut text)?;
    Ok(vm.heap.new_text(&text))
}

/// Appends a value as `join` writes an element.
#[inline]
pub fn write_fragment(vm: &mut Vm, value: Value, text: &mut String) -> Result<()> {
    match vm.heap.as_text(value) {
        Some(piece) => text.push_str(piece),
        None => write_joined(vm, &[value], "", DEEPEST_LIST, text)?,
    }
    Ok(())
}

/// Unlike `toString`, this writes nothing for `nil`, however deep.
fn write_joined(
    vm: &mut Vm,
    values: &[Value],
    separator: &str,
    depth: usize,
    text: &mut String,
) -> Result<()> {
    let depth = depth.checked_sub(1).ok_or(Error::NestedTooDeep)?;
    for (index, &value) in values.iter().enumerate() {
        text.push_str(if index > 0 { separator } else { "" });
        if value.as_list().is_some() || matches!(vm.heap.state_of(value), State::Vector(_)) {
            let inner = elements(vm, value)?;
            write_joined(vm, &inner, ",", depth, text)?;
        } else if !value.is_nil() {
            vm.write_text(value, text)?;
        }
        check_size(text.len())?;
    }
    Ok(())
}
