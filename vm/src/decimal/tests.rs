use super::*;

fn number(text: &str) -> Decimal {
    Decimal::parse(text)
}

#[test]
fn arithmetic_rounds_as_the_reference_does() {
    for (left, operator, right, expected) in [
        ("1.7", '*', "0.25", ".42"),
        ("1.9", '*', "0.25", ".48"),
        ("3.0", '/', "8.0", ".38"),
        ("1.2", '+', "0.05", "1.2"),
        ("1.3", '+', "0.05", "1.4"),
        ("999", '+', "6.01", "1010"),
        ("100", '-', "99.9", "0"),
        ("100", '-', "9.55", "90"),
        ("500.0", '-', "5.55", "494.5"),
        ("-95.5", '+', "158", "63"),
        ("1e30000", '+', "1e-30000", "1e30000"),
    ] {
        let (left, right) = (number(left), number(right));
        let result = match operator {
            '+' => left.add(&right),
            '-' => left.sub(&right),
            '*' => left.mul(&right),
            _ => left.div(&right).unwrap(),
        };
        assert_eq!(result.to_text(), expected);
    }
    assert_eq!(number("1").div(&number("0.0")), None);
}

#[test]
fn digits_are_counted_on_both_sides_of_each_power_of_ten() {
    for count in 0..700 {
        let power = UBig::from(10u8).pow(count);
        assert_eq!(digit_count(&power), count + 1);
        assert_eq!(digit_count(&(power - 1u8)), count);
    }
}

#[test]
fn equal_values_compare_and_hash_alike() {
    for (left, right) in [("1.5", "1.5000"), ("0", "-0.00"), ("12e2", "1200")] {
        assert!(number(left).compare(&number(right)).is_eq());
        assert_eq!(number(left).hash_code(), number(right).hash_code());
    }
    let ascending = ["-1e9", "-2", "-.001", "0", ".0009", ".001", "1.25", "1.3"].map(number);
    assert!(ascending.is_sorted_by(|left, right| left.compare(right).is_lt()));
}

#[test]
fn integers_round_to_even_and_report_overflow() {
    let converted = ["2.5", "3.5", "-2147483648", "2147483647.5"].map(|text| number(text).to_i32());
    assert_eq!(converted, [Some(2), Some(4), Some(i32::MIN), None]);
}

#[test]
fn records_hold_every_digit_of_the_precision() {
    let mut record = number("-12.50").to_record();
    assert_eq!(
        (&record.digits[..], record.exponent, record.flags),
        (&[1, 2, 5, 0][..], 2, 1)
    );
    assert_eq!(
        Decimal::from_record(&record),
        Some(number("-12.5").with_precision(4))
    );
    record.digits[0] = 10;
    assert_eq!(Decimal::from_record(&record), None);
}

#[test]
fn functions_keep_the_precision_and_stay_in_range() {
    let apply = |text, function| number(text).apply(function).map(|result| result.to_text());
    assert_eq!(apply("7.00", Function::SquareRoot).unwrap(), "2.65");
    assert_eq!(apply("0", Function::SquareRoot).unwrap(), "0");
    assert_eq!(
        apply("5.00000000000", Function::Log).unwrap(),
        "1.60943791243"
    );
    assert_eq!(apply("1.00000e22", Function::Sine).unwrap(), "-.852201");
    assert_eq!(apply("1.00e-30000", Function::Arccosine).unwrap(), "1.57");
    assert_eq!(apply("1.01", Function::Arcsine), Err(MathError::OutOfRange));
    assert_eq!(apply("99999", Function::Exp), Err(MathError::Overflow));
    assert_eq!(
        number("-1.500").power(&number("3")).unwrap().to_text(),
        "-3.375"
    );
    assert_eq!(
        number("9").power(&number("1e400")),
        Err(MathError::Overflow)
    );
}

#[test]
fn default_formatting_never_hides_a_small_number() {
    let format = |text, flags| {
        number(text).format(&Layout {
            flags,
            ..Layout::default()
        })
    };
    assert_eq!(format(".0596339", 0), ".059634");
    assert_eq!(format(".007", 0), ".007");
    assert_eq!(format(".4", flag::LEADING_ZERO), "0.4");
}
