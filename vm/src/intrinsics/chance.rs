//! `rand` and `randomize`.

use super::byte_array::ByteArray;
use crate::error::{Error, Result};
use crate::machine::Vm;
use crate::native::{ANY, Args, Native, native};
use crate::random::{Algorithm, Seed};
use crate::value::Value;

pub const FUNCTIONS: &[Native] = &[
    native("rand", 0, ANY, rand),
    native("randomize", 0, 2, randomize),
];

fn rand(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let Some(first) = args.optional(vm, 0) else {
        return Ok(Value::int(vm.draw_number(None) as i32));
    };
    if args.len() == 1 {
        if let Some(count) = first.as_int() {
            return Ok(Value::int(vm.draw_number(Some(count as u32)) as i32));
        }
        if let Some(template) = vm.heap.as_text(first).cloned() {
            let text = vm.draw_text(&template).ok_or(Error::StringTooLong)?;
            return Ok(vm.heap.new_text(&text));
        }
        if let Some(choices) = vm.list_like(first)? {
            let index = vm.draw_number(Some(choices.len() as u32));
            return Ok(choices.get(index as usize).copied().into());
        }
    }
    let index = vm.draw_number(Some(args.count));
    Ok(args.get(vm, index as usize))
}

fn randomize(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let first = args.optional(vm, 0);
    if first == Some(Value::NIL) {
        return Ok(capture(vm));
    }
    if let Some(&[id, state]) = vm.list_like(first.into())?.as_deref() {
        let (algorithm, (seed, draws)) = (
            algorithm(id)?,
            position_in(vm, state).ok_or(Error::BadArgumentValue)?,
        );
        vm.globals.random.select(algorithm);
        vm.globals.random.resume(seed, draws);
        return Ok(Value::NIL);
    }
    let algorithm = first.map_or(Ok(Algorithm::Isaac), algorithm)?;
    let source = args.get(vm, 1);
    let seed = match (source.as_int(), vm.string_like(source)) {
        _ if args.len() == 1 => None,
        (Some(number), _) => Some(Seed::Integer(number)),
        (_, Some(text)) => Some(Seed::Bytes(text.as_bytes().into())),
        _ if source.is_nil() => Some(Seed::Bytes(
            vm.ask_environment(|world| world.entropy()).into(),
        )),
        _ => return Err(Error::BadArgumentType.into()),
    };
    vm.globals.random.select(algorithm);
    if let Some(seed) = seed {
        vm.globals.random.seed(seed);
    }
    Ok(Value::NIL)
}

fn algorithm(id: Value) -> Result<Algorithm> {
    let id = id.as_int().ok_or(Error::BadArgumentType)?;
    let mut all = [
        Algorithm::Isaac,
        Algorithm::Congruential,
        Algorithm::Twister,
    ]
    .into_iter();
    Ok(all
        .find(|&algorithm| algorithm as i32 == id)
        .ok_or(Error::BadArgumentValue)?)
}

/// The algorithm and its state: one integer, or else a list of the seed and the number of draws.
fn capture(vm: &mut Vm) -> Value {
    let algorithm = vm.globals.random.algorithm();
    let (seed, draws) = vm.globals.random.position();
    let mut state = match seed {
        Seed::None => Value::NIL,
        Seed::Integer(number) => number.into(),
        Seed::Bytes(bytes) => vm.heap.add(ByteArray::from(&*bytes)),
    };
    if algorithm != Algorithm::Congruential {
        state = vm.heap.new_list(&[state, Value::int(draws as i32)][..]);
    }
    vm.heap.new_list(&[Value::int(algorithm as i32), state][..])
}

fn position_in(vm: &Vm, state: Value) -> Option<(Seed, u32)> {
    let (seed, draws) = match vm.heap.as_list(state).map(|list| &list[..]) {
        Some(&[seed, draws]) => (seed, draws.as_int()? as u32),
        _ => (state, 0),
    };
    let seed = match seed.as_int() {
        Some(number) => Seed::Integer(number),
        None if seed.is_nil() => Seed::None,
        None => Seed::Bytes(vm.heap.try_get::<ByteArray>(seed)?.0.to_shared()),
    };
    Some((seed, draws))
}
