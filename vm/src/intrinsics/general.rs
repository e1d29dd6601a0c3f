//! The general-purpose functions of `tads-gen`.

use std::cmp::Ordering;

use super::list::{check_length, joined_text};
use crate::code::{Operator, TASK};
use crate::error::{Error, Result};
use crate::heap::DEEPEST_LIST;
use crate::heap::Selection;
use crate::list::List;
use crate::machine::{Radix, Vm};
use crate::native::{ANY, Args, Native, native};
use crate::value::{ObjectId, Unpacked, Value};

pub const FUNCTIONS: &[Native] = &[
    native("dataType", 1, 1, |vm, _, args| {
        Ok(type_code(args.get(vm, 0)).into())
    }),
    native("getArg", 1, 1, get_argument),
    native("firstObj", 0, 2, |vm, _, args| next_object(vm, None, args)),
    native("nextObj", 1, 3, |vm, _, args| {
        let previous = args.first(vm)?;
        next_object(vm, Some(previous), args.skip(1))
    }),
    native("toString", 1, 3, to_string),
    native("max", 1, ANY, |vm, _, args| {
        extreme(vm, args, Ordering::Greater)
    }),
    native("min", 1, ANY, |vm, _, args| {
        extreme(vm, args, Ordering::Less)
    }),
    native("getFuncParams", 1, 1, |vm, _, args| {
        vm.arity(args.get(vm, 0)).ok_or(Error::FunctionRequired)?;
        Ok(parameters(vm, args.get(vm, 0)))
    }),
    native("makeList", 1, 2, make_list),
    native("abs", 1, 1, absolute),
    native("sgn", 1, 1, |vm, _, args| {
        Ok(Value::int(sign(vm, args.get(vm, 0))? as i32))
    }),
    native("concat", 0, ANY, concatenate),
];

pub fn type_code(value: Value) -> i32 {
    match value.unpack() {
        Unpacked::Nil | Unpacked::Empty => 1,
        Unpacked::True => 2,
        Unpacked::Object(_) => 5,
        Unpacked::Prop(_) => 6,
        Unpacked::Int(_) => 7,
        Unpacked::Text(_) => 8,
        Unpacked::Say(_) => 9,
        Unpacked::List(_) | Unpacked::Spread(_) => 10,
        Unpacked::Method(_) | Unpacked::ObjectMethod(_) => 11,
        Unpacked::Function(_) => 12,
        Unpacked::BuiltinMethod(_) => 14,
        Unpacked::Enum(_) => 15,
        Unpacked::Builtin(_) => 16,
    }
}

/// The list of required arguments, optional ones, and whether any number may follow.
pub fn parameters(vm: &mut Vm, callee: Value) -> Value {
    let (least, most) = vm.arity(callee).unwrap_or_default();
    let declared = vm.entry_of(callee).map_or(0, |function| {
        vm.program
            .code
            .function(function)
            .header
            .optional_parameters
    });
    let optional = if most == ANY {
        declared.into()
    } else {
        most - least
    };
    vm.heap.new_list([
        Value::int(least.into()),
        Value::int(optional.into()),
        (most == ANY).into(),
    ])
}

fn get_argument(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let index = (args.first::<i32>(vm)? as usize).wrapping_sub(1);
    let caller = vm
        .activations()
        .find(|activation| activation.frame.function != TASK);
    Ok(caller
        .and_then(|caller| caller.args().optional(vm, index))
        .ok_or(Error::BadArgumentValue)?)
}

/// Reads `ObjInstances` and `ObjClasses`.
pub fn selection(class: Option<ObjectId>, flags: i32) -> Selection {
    Selection {
        class,
        instances: flags & 1 != 0,
        classes: flags & 2 != 0,
    }
}

fn next_object(vm: &mut Vm, previous: Option<ObjectId>, args: Args) -> Result<Value> {
    let (class, flags) = match args.get(vm, 0).as_int() {
        Some(flags) if args.len() == 1 => (None, Some(flags)),
        _ => args.parse(vm)?,
    };
    Ok(vm
        .heap
        .next_object(previous, selection(class, flags.unwrap_or(1)))
        .into())
}

fn to_string(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (value, base): (Value, Option<i32>) = args.parse(vm)?;
    let base = Some(base.unwrap_or(10))
        .filter(|base| (2..=36).contains(base))
        .ok_or(Error::BadArgumentValue)? as u32;
    if value.as_text().is_some() {
        return Ok(value);
    }
    let radix = Radix {
        base,
        signed: args.optional(vm, 2).map_or(base == 10, Value::is_true),
    };
    let mut text = String::new();
    vm.write_in_radix(value, radix, DEEPEST_LIST, &mut text)?;
    Ok(vm.heap.new_text(&text))
}

fn extreme(vm: &mut Vm, args: Args, better: Ordering) -> Result<Value> {
    let best = |vm: &Vm, values: &mut dyn Iterator<Item = Value>| {
        let mut best = values.next().ok_or(Error::BadArgumentValue)?;
        for value in values {
            if vm.heap.compare(value, best)? == better {
                best = value;
            }
        }
        Ok(best)
    };
    match if args.len() == 1 {
        vm.list_like(args.get(vm, 0))?
    } else {
        None
    } {
        Some(list) => best(vm, &mut list.iter().copied()),
        None => best(vm, &mut args.iter(vm)),
    }
}

fn make_list(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (value, count): (Value, Option<i32>) = args.parse(vm)?;
    let count = usize::try_from(count.unwrap_or(1)).map_err(|_| Error::BadArgumentValue)?;
    Ok(vm
        .heap
        .new_list(std::iter::repeat_n(value, check_length(count)?).collect::<List>()))
}

fn sign(vm: &Vm, number: Value) -> Result<Ordering> {
    vm.heap
        .compare(number, Value::int(0))
        .map_err(|_| Error::BadArgumentType.into())
}

fn absolute(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let number = args.get(vm, 0);
    if let Some(size) = number.as_int().and_then(i32::checked_abs) {
        return Ok(size.into());
    }
    if sign(vm, number)?.is_ge() {
        return Ok(number);
    }
    Ok(vm
        .built_in_operator(Operator::Negate, number, &[])?
        .ok_or(Error::BadArgumentType)?)
}

fn concatenate(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let values = args.to_vec(vm);
    joined_text(vm, &values, "")
}
