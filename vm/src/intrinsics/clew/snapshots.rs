//! Each object's stack of shallow clones. A clone shares the object's storage until either changes.

use std::rc::Rc;

use crate::error::{Error, Result};
use crate::heap::Heap;
use crate::history::Keep;
use crate::intrinsics::general::selection;
use crate::intrinsics::tads_object::plain;
use crate::list::List;
use crate::machine::Vm;
use crate::native::{Args, Native, native};
use crate::object::{Plain, Snapshot, State};
use crate::value::{ObjectId, PropId, Value};

pub const FUNCTIONS: &[Native] = &[
    native("saveState", 1, 1, |vm, _, args| {
        each(vm, args, push).map(|_| Value::NIL)
    }),
    native("restoreState", 1, 1, |vm, _, args| each(vm, args, restore)),
    native("discardState", 1, 1, |vm, _, args| each(vm, args, discard)),
    native("saveStateAll", 3, 3, |vm, _, args| all(vm, args, push)),
    native("restoreStateAll", 3, 3, |vm, _, args| {
        all(vm, args, restore)
    }),
    native("snapshotCount", 1, 1, |vm, _, args| {
        Ok(Value::count(
            plain(vm, args.get(vm, 0))?.1.with_snapshots().count() - 1,
        ))
    }),
    native("changedProps", 1, 1, changed_props),
    native("savedValue", 2, 2, saved_value),
];

fn each(vm: &mut Vm, args: Args, act: fn(&mut Heap, ObjectId) -> bool) -> Result<Value> {
    let (id, _) = plain(vm, args.get(vm, 0))?;
    Ok(act(&mut vm.heap, id).into())
}

fn all(vm: &mut Vm, args: Args, act: impl Fn(&mut Heap, ObjectId) -> bool) -> Result<Value> {
    let (issuer, flags, bypass): (ObjectId, i32, List) = args.parse(vm)?;
    let mut left_alone = vec![issuer];
    for &argument in bypass.iter() {
        let objects = vm.list_like(argument)?;
        for object in objects
            .as_deref()
            .unwrap_or(&[argument])
            .iter()
            .filter(|object| !object.is_nil())
        {
            left_alone.push(object.as_object().ok_or(Error::ObjectRequired)?);
        }
    }
    let objects: Vec<_> = vm.heap.all_objects().collect();
    left_alone.extend(vm.kept_among(objects.iter().copied(), Keep::Both));
    left_alone.extend(vm.kept_classes(Keep::Both));
    left_alone.sort_unstable();
    let selection = selection(None, flags);
    for id in objects {
        let is_selected = vm
            .heap
            .plain(id)
            .is_some_and(|plain| selection.takes(plain.role));
        if is_selected && !vm.heap.is_transient(id) && left_alone.binary_search(&id).is_err() {
            act(&mut vm.heap, id);
        }
    }
    Ok(Value::NIL)
}

#[inline]
fn push(heap: &mut Heap, id: ObjectId) -> bool {
    heap.charge(size_of::<Plain>());
    if let State::Plain(plain) = heap.state_mut(id) {
        let older = plain.snapshot.take();
        plain.snapshot = Some(Snapshot(Rc::new(Plain {
            snapshot: older,
            ..plain.clone()
        })));
    }
    true
}

#[inline]
fn restore(heap: &mut Heap, id: ObjectId) -> bool {
    let Some((plain, Snapshot(clone))) = heap
        .plain(id)
        .and_then(|plain| Some((plain, plain.snapshot.as_ref()?)))
    else {
        return false;
    };
    if plain.shape == clone.shape && Rc::ptr_eq(&plain.values, &clone.values) {
        return discard(heap, id);
    }
    heap.replace(
        id,
        State::Plain(Plain {
            finalized: plain.finalized,
            ..Plain::clone(clone)
        }),
    );
    true
}

#[inline]
fn discard(heap: &mut Heap, id: ObjectId) -> bool {
    let State::Plain(plain) = heap.state_mut(id) else {
        return false;
    };
    let Some(newest) = plain.snapshot.take() else {
        return false;
    };
    plain.snapshot.clone_from(&newest.0.snapshot);
    true
}

fn changed_props(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (heap, (_, plain)) = (&vm.heap, plain(vm, args.get(vm, 0))?);
    let changed = plain.snapshot.iter().flat_map(|clone| {
        heap.props_in(plain).filter(|&(prop, value)| {
            heap.value_in(&clone.0, prop)
                .is_none_or(|saved| heap.differs(saved, value))
        })
    });
    let changed: Vec<Value> = changed.map(|(prop, _)| prop.into()).collect();
    Ok(vm.heap.new_list(changed))
}

fn saved_value(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (object, prop): (Value, PropId) = args.parse(vm)?;
    let clone = plain(vm, object)?.1.snapshot.as_ref();
    Ok(clone
        .and_then(|clone| vm.heap.value_in(&clone.0, prop))
        .map(Value::inert)
        .into())
}
