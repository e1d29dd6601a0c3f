//! `sprintf` and `makeString`.

use super::{character, check_size, fragment, new_string, optional_int};
use crate::decimal::Decimal;
use crate::error::{Error, Result};
use crate::machine::Vm;
use crate::native::{ANY, Args, Native, native};
use crate::sprintf::{Number, Piece, Wants, pieces};
use crate::text::Text;
use crate::value::{Unpacked, Value};

pub const FUNCTIONS: &[Native] = &[
    native("sprintf", 1, ANY, sprintf),
    native("makeString", 1, 2, make_string),
];

fn sprintf(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let format: Text = args.first(vm)?;
    let mut out = String::with_capacity(format.len() + 32);
    for piece in pieces(&format) {
        match piece {
            Piece::Plain(text) => out.push_str(text),
            Piece::Code(code) => {
                let value = args.get(vm, code.argument + 1);
                match code.wants() {
                    Wants::Text => code.write_text(&mut out, &fragment(vm, value)?),
                    Wants::Number => code.write_number(&mut out, number(vm, value)?),
                    Wants::Character => out.push(first_character(vm, value)?),
                }
            }
        }
        check_size(out.len())?;
    }
    new_string(vm, &out)
}

fn number(vm: &Vm, value: Value) -> Result<Number> {
    Ok(match value.unpack() {
        Unpacked::Nil | Unpacked::True => Number::Int(value.is_true().into()),
        Unpacked::Int(number) => Number::Int(number),
        _ if let Some(big) = vm.heap.try_get::<Decimal>(value) => Number::Big(Decimal::clone(big)),
        _ => {
            let text = vm.string_like(value).ok_or(Error::NoNumberConversion)?;
            text.parse()
                .map_or_else(|_| Number::Big(Decimal::parse(&text)), Number::Int)
        }
    })
}

fn first_character(vm: &Vm, value: Value) -> Result<char> {
    if let Some(text) = vm.string_like(value) {
        return Ok(text.chars().next().unwrap_or_default());
    }
    let code = match number(vm, value)? {
        Number::Int(code) => Some(code),
        Number::Big(code) => code.to_i32(),
    };
    Ok(character(
        code.and_then(|code| u16::try_from(code).ok())
            .ok_or(Error::Overflow)?
            .into(),
    ))
}

fn make_string(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let value = args.get(vm, 0);
    let count = usize::try_from(optional_int(vm, args, 1)?.unwrap_or(1))
        .map_err(|_| Error::BadArgumentValue)?;
    let from_code = |code: Value| {
        code.as_int()
            .map(|code| character(code.cast_unsigned()))
            .ok_or(Error::IntegerRequired)
    };
    let mut encoded = [0; 4];
    let unit: &str = match (from_code(value), vm.heap.as_text(value)) {
        (Ok(only), _) => only.encode_utf8(&mut encoded),
        (_, Some(text)) => &text.clone(),
        _ => &vm
            .list_like(value)?
            .ok_or(Error::BadArgumentType)?
            .iter()
            .copied()
            .map(from_code)
            .collect::<Result<String, _>>()?,
    };
    check_size(unit.len().saturating_mul(count))?;
    Ok(if count == 1 {
        vm.heap.new_text(unit)
    } else {
        vm.heap.new_text(&unit.repeat(count))
    })
}
