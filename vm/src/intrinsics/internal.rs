//! The rare cases of instructions, written as intrinsics because they may have to ask the story.

use super::ClassId;
use crate::code::Operator;
use crate::error::{Error, Result, Stop};
use crate::machine::{Call, Gather, Vm};
use crate::native::{ANY, Args, Native, native};
use crate::value::{NativeId, Value};

/// In the order of `FUNCTIONS`.
#[derive(Clone, Copy)]
pub enum Internal {
    Operate,
    Spread,
    Iterate,
    Gather,
    NewTransient,
}

pub const FUNCTIONS: &[Native] = &[
    native("operate", 2, 4, operate),
    native("spread", 1, 1, spread),
    native("iterate", 1, 1, iterate),
    native("gather", 1, 1, |vm, _, args| {
        Err(Stop::begin(Gather::new(args.get(vm, 0))))
    }),
    native("newTransient", 1, ANY, new_transient),
];

impl Internal {
    pub fn id(self) -> NativeId {
        NativeId(self as u16)
    }

    pub fn includes(native: NativeId) -> bool {
        usize::from(native.0) < FUNCTIONS.len()
    }
}

fn operate(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (operator, left): (i32, Value) = args.parse(vm)?;
    let operator = *Operator::ALL
        .get(operator as usize)
        .ok_or(Error::BadArgumentValue)?;
    Ok(vm
        .built_in_operator(operator, left, &[args.get(vm, 2), args.get(vm, 3)])?
        .ok_or(operator.error())?)
}

fn spread(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let value = args.get(vm, 0);
    let Some(list) = vm.list_like(value)? else {
        return Ok(value);
    };
    Ok(vm.heap.new_list(list).active().unwrap_or_default())
}

/// The next value of an iterator that the story defines, or `Value::EMPTY`.
fn iterate(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let iterator = args.get(vm, 0);
    let [(get_next, _), (is_next_available, _), ..] =
        vm.heap.classes[ClassId::Iterator as usize].methods[..]
    else {
        return Ok(Value::EMPTY);
    };
    if iterator.as_object().is_none()
        || !vm
            .ask_story(Call::method(iterator, is_next_available, &[]))?
            .is_true()
    {
        return Ok(Value::EMPTY);
    }
    vm.ask_story(Call::method(iterator, get_next, &[]))
}

fn new_transient(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let object = vm.ask_story(Call::function(args.get(vm, 0), &args.skip(1).to_vec(vm)))?;
    if let Some(object) = object.as_object() {
        vm.heap.make_transient(object);
    }
    Ok(object)
}
