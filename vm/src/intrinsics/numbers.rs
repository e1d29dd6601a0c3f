//! `toInteger` and `toNumber`.

use crate::decimal::Decimal;
use crate::error::{Error, Result};
use crate::machine::Vm;
use crate::native::{Args, Native, native};
use crate::numerals::{Numeral, split_sign};
use crate::value::{Unpacked, Value};

pub const FUNCTIONS: &[Native] = &[
    native("toInteger", 1, 2, to_integer),
    native("toNumber", 1, 2, to_number),
];

fn to_integer(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (value, radix) = arguments(vm, args)?;
    match vm.heap.as_text(value) {
        Some(text) => Ok(Numeral::scan(text, radix)
            .to_i32()
            .ok_or(Error::Overflow)?
            .into()),
        None => Ok(vm.heap.to_int(value)?.into()),
    }
}

fn to_number(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (value, radix) = arguments(vm, args)?;
    let Some(text) = vm.heap.as_text(value) else {
        return Ok(value);
    };
    let numeral = Numeral::scan(text, radix);
    let exponent = numeral
        .rest
        .strip_prefix(['e', 'E'])
        .map(|rest| split_sign(rest).1);
    let has_exponent =
        exponent.is_some_and(|digits| digits.starts_with(|digit: char| digit.is_ascii_digit()));
    let number = match numeral.to_i32() {
        _ if radix == 10 && (has_exponent || numeral.rest.starts_with('.')) => Decimal::parse(text),
        Some(integer) => return Ok(integer.into()),
        None => numeral.to_decimal(),
    };
    vm.heap.new_decimal(number)
}

/// The radix, and a value that is a number or else a string to read one from.
fn arguments(vm: &Vm, args: Args) -> Result<(Value, u32)> {
    let value = args.get(vm, 0);
    let value = match (
        value.unpack(),
        vm.heap.as_text(value).map(|text| text.trim()),
    ) {
        (Unpacked::Nil, _) | (_, Some("nil")) => Value::int(0),
        (Unpacked::True, _) | (_, Some("true")) => Value::int(1),
        (Unpacked::Int(_) | Unpacked::Text(_), _) => value,
        _ if vm.heap.try_get::<Decimal>(value).is_some() => value,
        _ => return Err(Error::StringRequired.into()),
    };
    let radix = match args.get(vm, 1) {
        radix if radix.is_nil() || value.as_text().is_none() => 10,
        radix => vm.heap.to_int(radix)?,
    };
    if !(2..=36).contains(&radix) {
        return Err(Error::BadArgumentValue.into());
    }
    Ok((value, radix as u32))
}
