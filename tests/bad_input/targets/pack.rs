//! Pack formats: a format, a line break, and the bytes to unpack.

use std::io::Cursor;

use clew_vm::decimal::Decimal;
use clew_vm::pack::{Datum, pack, unpack};

use super::sources::{Seeds, strings_near};

pub fn run(input: &[u8]) {
    let mut parts = input.splitn(2, |&byte| byte == b'\n');
    let format = String::from_utf8_lossy(parts.next().unwrap_or_default());
    let bytes = parts.next().unwrap_or_default();
    let made: Vec<Datum> = bytes.iter().take(8).map(|&byte| datum(byte)).collect();
    for values in [Ok(made), unpack(&format, &mut Cursor::new(bytes))]
        .into_iter()
        .flatten()
    {
        let _ = pack(&format, &values, &mut Cursor::new([0; 4096]));
    }
}

fn datum(choice: u8) -> Datum {
    let rest = choice / 8;
    match choice % 8 {
        0 => [Datum::Nil, Datum::True][usize::from(rest % 2)].clone(),
        1 => Datum::Integer(-1 << rest),
        2 => Datum::Decimal(Decimal::parse(&format!(
            "-1.5e{}",
            i32::from(rest).pow(3) - 400
        ))),
        3 => Datum::Text("1é€😀".chars().cycle().take(rest.into()).collect()),
        4 => Datum::Bytes(vec![choice; rest.into()]),
        5 => Datum::List((0..rest % 4).map(|index| datum(rest + index)).collect()),
        _ => Datum::Integer(i32::MAX >> rest),
    }
}

pub fn seeds(_: Seeds) -> Vec<Vec<u8>> {
    let own = [
        "s> k",
        "A2/w> u0",
        "C/[C a2]! x4!",
        "(l d f)* X2 @8 h4 H* b3 q~ Q% {41} \"a\" c?",
    ];
    let formats = strings_near(&["packBytes"])
        .into_iter()
        .chain(own.map(str::to_owned));
    formats
        .map(|format| {
            [
                format.as_bytes(),
                b"\n\x02\xfe\x1b\x0dabc\0\x01\x80\xff 12345678",
            ]
            .concat()
        })
        .collect()
}
