use std::io::Cursor;

use super::*;

fn packed(format: &str, values: &[Datum]) -> Result<Vec<u8>, PackError> {
    let mut stream = Cursor::new(Vec::new());
    pack(format, values, &mut stream).map(|_| stream.into_inner())
}

#[test]
fn values_survive_a_round_trip() {
    let text = |text: &str| Datum::Text(text.into());
    let pair = |number, name| Datum::List(vec![Datum::Integer(number), text(name)]);
    let large = Datum::Decimal(Decimal::parse("18446744073709551615"));
    for (format, values, bytes) in [
        (
            "s> k",
            vec![Datum::Integer(-2), Datum::Integer(128)],
            "FFFE8100",
        ),
        ("Q", vec![large], "FFFFFFFFFFFFFFFF"),
        ("A2/w> u0", vec![text("€"), text("é")], "312020ACC3A900"),
        (
            "C/[C a2]! x4!",
            vec![pair(1, "a"), pair(2, "bc")],
            "0201610002626300",
        ),
    ] {
        let result = packed(format, &values).unwrap();
        assert_eq!(hex::encode_upper(&result), bytes);
        assert_eq!(unpack(format, &mut Cursor::new(result)), Ok(values));
    }
}

#[test]
fn mistakes_are_told_apart() {
    let values = [Datum::Integer(128)];
    assert_eq!(packed("c", &values), Err(PackError::Overflow));
    assert_eq!(packed("x", &values), Err(PackError::TooManyValues(2)));
    assert_eq!(packed("(C", &values), Err(PackError::Syntax(3)));
    assert_eq!(
        packed(&"(".repeat(100_000), &values),
        Err(PackError::Syntax(65))
    );
    assert_eq!(
        unpack("l/a", &mut Cursor::new([255, 255, 255, 127])),
        Err(PackError::Read)
    );
}

#[test]
fn an_endless_repeat_of_nothing_ends() {
    assert_eq!(packed("(x)*", &[Datum::True]), Ok(vec![0]));
    assert_eq!(unpack("(x X)*", &mut Cursor::new([1])), Ok(vec![]));
}
