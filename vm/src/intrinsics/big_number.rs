//! The `BigNumber` class.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::atomic;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use clew_image::ObjectData;

use crate::decimal::{self, Decimal, Function, INTEGER_PRECISION, Layout, MathError};
use crate::error::{Error, Reason, Result, Stop};
use crate::heap::Heap;
use crate::machine::Vm;
use crate::native::{Args, FromValue, Native, native};
use crate::object::Kind;
use crate::program::{Dumper, Loader};
use crate::text::Text;
use crate::value::Value;

macro_rules! function {
    ($name:literal, $function:ident) => {
        native($name, 0, 0, |vm, this, _| {
            let number = Decimal::clone(vm.heap.get(this)?);
            compute(vm, number.precision(), move || {
                number.apply(Function::$function)
            })
        })
    };
}

pub const METHODS: &[Native] = &[
    native("new", 1, 2, construct),
    native("formatString", 0, 6, format_string),
    native("equalRound", 1, 1, equal_round),
    native("getPrecision", 0, 0, |vm, this, _| {
        Ok(Value::int(vm.heap.get::<Decimal>(this)?.precision().into()))
    }),
    native("setPrecision", 1, 1, |vm, this, args| {
        with(vm, this, args, |x, Precision(digits)| {
            x.with_precision(digits)
        })
    }),
    native("getFraction", 0, 0, |vm, this, _| {
        map(vm, this, Decimal::fraction)
    }),
    native("getWhole", 0, 0, |vm, this, _| {
        map(vm, this, Decimal::whole)
    }),
    native("roundToDecimal", 1, 1, |vm, this, args| {
        with(vm, this, args, Decimal::round_to_places)
    }),
    native("getAbs", 0, 0, |vm, this, _| {
        map(vm, this, |x| x.with_sign(false))
    }),
    native("getCeil", 0, 0, |vm, this, _| {
        map(vm, this, Decimal::ceiling)
    }),
    native("getFloor", 0, 0, |vm, this, _| {
        map(vm, this, Decimal::floor)
    }),
    native("getScale", 0, 0, |vm, this, _| {
        Ok(vm.heap.get::<Decimal>(this)?.scale().into())
    }),
    native("scaleTen", 1, 1, |vm, this, args| {
        with(vm, this, args, Decimal::scale_ten)
    }),
    native("negate", 0, 0, |vm, this, _| map(vm, this, Decimal::neg)),
    native("copySignFrom", 1, 1, |vm, this, args| {
        with(vm, this, args, |x, y: Decimal| x.with_sign(y.is_negative()))
    }),
    native("isNegative", 0, 0, |vm, this, _| {
        Ok(vm.heap.get::<Decimal>(this)?.is_negative().into())
    }),
    native("divideBy", 1, 1, divide_by),
    function!("sine", Sine),
    function!("cosine", Cosine),
    function!("tangent", Tangent),
    function!("degreesToRadians", DegreesToRadians),
    function!("radiansToDegrees", RadiansToDegrees),
    function!("arcsine", Arcsine),
    function!("arccosine", Arccosine),
    function!("arctangent", Arctangent),
    function!("sqrt", SquareRoot),
    function!("logE", Log),
    function!("expE", Exp),
    function!("log10", Log10),
    native("raiseToPower", 1, 1, raise_to_power),
    function!("sinh", Sinh),
    function!("cosh", Cosh),
    function!("tanh", Tanh),
    native("getPi", 1, 1, |vm, _, args| constant(vm, args, Decimal::pi)),
    native("getE", 1, 1, |vm, _, args| constant(vm, args, Decimal::e)),
    native("numType", 0, 0, number_type),
];

impl Kind for Decimal {
    fn size(&self) -> usize {
        64 + usize::from(self.precision()) / 2
    }

    fn to_text(&self, _: &Heap) -> Option<String> {
        Some(self.to_text())
    }

    fn equals(&self, heap: &Heap, other: Value) -> bool {
        Kind::compare(self, heap, other) == Some(Ordering::Equal)
    }

    fn compare(&self, heap: &Heap, other: Value) -> Option<Ordering> {
        Some(self.compare(&*heap.as_decimal(other)?))
    }

    fn hash_code(&self, heap: &Heap) -> Option<u32> {
        match self.to_i32().filter(|_| self.is_whole()) {
            Some(integer) => heap.hash(integer.into()).ok(),
            None => Some(self.hash_code()),
        }
    }

    fn from_record(record: &ObjectData, _: &mut Loader) -> Option<Result<Self>> {
        let ObjectData::BigNumber(record) = record else {
            return None;
        };
        Some(
            Decimal::from_record(record)
                .ok_or_else(|| Stop::fault("the story holds a damaged BigNumber")),
        )
    }

    fn to_record(&self, _: &mut Dumper) -> Result<Option<ObjectData>> {
        Ok(Some(ObjectData::BigNumber(self.to_record())))
    }
}

impl Heap {
    /// An integer or a BigNumber.
    pub fn as_decimal(&self, value: Value) -> Option<Cow<'_, Decimal>> {
        self.decimal_with(value, INTEGER_PRECISION)
    }

    pub fn decimal_with(&self, value: Value, integer_precision: u16) -> Option<Cow<'_, Decimal>> {
        match value.as_int() {
            Some(integer) => Some(Cow::Owned(Decimal::from_i64_with_precision(
                integer.into(),
                integer_precision,
            ))),
            None => self
                .try_get::<Decimal>(value)
                .map(|number| Cow::Borrowed(&**number)),
        }
    }

    /// Stores the result of a calculation, unless it overflowed.
    pub fn new_decimal(&mut self, number: Decimal) -> Result<Value> {
        match number.kind() {
            decimal::Kind::Infinite => Err(Error::Overflow.into()),
            _ => Ok(self.add(number)),
        }
    }

    /// An integer if it fits, and otherwise a BigNumber.
    pub fn new_number(&mut self, number: i64) -> Value {
        i32::try_from(number).map_or_else(|_| self.add(Decimal::from_i64(number)), Value::int)
    }
}

impl From<MathError> for Stop {
    fn from(error: MathError) -> Stop {
        Stop::from(match error {
            MathError::OutOfRange => Error::OutOfRange,
            MathError::Overflow => Error::Overflow,
            MathError::DivisionByZero => Error::DivisionByZero,
        })
    }
}

impl FromValue for Decimal {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        Ok(vm
            .heap
            .as_decimal(value)
            .ok_or(Error::BadArgumentType)?
            .into_owned())
    }
}

struct Precision(u16);

impl FromValue for Precision {
    fn from_value(vm: &mut Vm, value: Value) -> Result<Self> {
        Ok(Self(
            vm.heap
                .to_int(value)?
                .try_into()
                .or(Err(Error::BadArgumentValue))?,
        ))
    }
}

/// A count of places to format. `nil` or a negative number asks for the default.
struct Places(Option<u16>);

impl FromValue for Places {
    fn from_value(_: &mut Vm, value: Value) -> Result<Self> {
        let count = if value.is_nil() {
            -1
        } else {
            value.as_int().ok_or(Error::IntegerRequired)?
        };
        Ok(Self(
            (count >= 0).then(|| count.try_into().unwrap_or(u16::MAX)),
        ))
    }
}

fn map(vm: &mut Vm, this: Value, compute: impl FnOnce(&Decimal) -> Decimal) -> Result<Value> {
    let number = vm.heap.get::<Decimal>(this)?;
    let (finite, result) = (number.is_finite(), compute(number));
    if finite {
        vm.heap.new_decimal(result)
    } else {
        Ok(vm.heap.add(result))
    }
}

fn with<T: FromValue>(
    vm: &mut Vm,
    this: Value,
    args: Args,
    compute: fn(&Decimal, T) -> Decimal,
) -> Result<Value> {
    let argument = args.first(vm)?;
    map(vm, this, |number| compute(number, argument))
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (source, precision): (Value, Option<Precision>) = args.parse(vm)?;
    let precision = precision.map(|Precision(digits)| digits);
    let number = if let Some(integer) = source.as_int() {
        Decimal::from_i64_with_precision(integer.into(), precision.unwrap_or(INTEGER_PRECISION))
    } else if let Some(text) = vm.string_like(source) {
        Decimal::parse_with_precision(&text, precision)
    } else {
        let number = vm
            .heap
            .try_get::<Decimal>(source)
            .ok_or(Error::NumberRequired)?;
        number.with_precision(precision.unwrap_or(number.precision()))
    };
    vm.heap.new_decimal(number)
}

fn constant(vm: &mut Vm, args: Args, value: fn(u16) -> Decimal) -> Result<Value> {
    let Precision(digits) = args.first(vm)?;
    compute(vm, digits, move || Ok(value(digits)))
}

fn format_string(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (max_digits, flags, whole, fraction, exponent, filler): (
        Places,
        Option<i32>,
        Places,
        Places,
        Places,
        Option<Text>,
    ) = args.parse(vm)?;
    let text = vm.heap.get::<Decimal>(this)?.format(&Layout {
        max_digits: max_digits.0,
        flags: flags.unwrap_or(0) as u32,
        whole_places: whole.0,
        fraction_digits: fraction.0,
        exponent_digits: exponent.0,
        filler: filler.as_deref().unwrap_or(""),
    });
    Ok(vm.heap.new_text(&text))
}

fn equal_round(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (number, other) = (
        vm.heap.get::<Decimal>(this)?,
        vm.heap.as_decimal(args.get(vm, 0)),
    );
    Ok(other
        .is_some_and(|other| number.equals_rounded(&other))
        .into())
}

fn divide_by(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let divisor: Decimal = args.first(vm)?;
    let (quotient, remainder) = vm
        .heap
        .get::<Decimal>(this)?
        .div_rem(&divisor)
        .ok_or(Error::DivisionByZero)?;
    let pair = [
        vm.heap.new_decimal(quotient)?,
        vm.heap.new_decimal(remainder)?,
    ];
    Ok(vm.heap.new_list(&pair[..]))
}

fn raise_to_power(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let exponent: Decimal = args.first(vm)?;
    let base = Decimal::clone(vm.heap.get(this)?);
    let precision = base.precision().max(exponent.precision());
    compute(vm, precision, move || base.power(&exponent))
}

/// Thousands of digits can take minutes, and the library cannot be stopped. So such work gets a
/// thread, which an interrupt leaves behind.
fn compute(
    vm: &mut Vm,
    precision: u16,
    work: impl FnOnce() -> Result<Decimal, MathError> + Send + 'static,
) -> Result<Value> {
    const QUICK_PRECISION: u16 = 1000;
    if precision <= QUICK_PRECISION {
        return vm.heap.new_decimal(work()?);
    }
    let (sender, receiver) = mpsc::channel();
    // If no thread can be had, the sender is dropped.
    let _ = thread::Builder::new().spawn(move || sender.send(work()));
    loop {
        match receiver.recv_timeout(Duration::from_millis(20)) {
            Ok(result) => return vm.heap.new_decimal(result?),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(Stop::fault("a BigNumber could not be computed"));
            }
            Err(RecvTimeoutError::Timeout) if vm.interrupt.load(atomic::Ordering::Relaxed) => {
                return Err(Reason::Interrupted.into());
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
}

/// The `NumType…` flags, where each negative one is twice its positive counterpart.
fn number_type(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    const NUMBER: i32 = 0x1;
    const NOT_A_NUMBER: i32 = 0x2;
    const INFINITY: i32 = 0x4;
    const ZERO: i32 = 0x10;
    let number = vm.heap.get::<Decimal>(this)?;
    let signed = |flag: i32| flag << u8::from(number.is_negative());
    Ok(Value::int(match number.kind() {
        decimal::Kind::NotANumber => NOT_A_NUMBER,
        decimal::Kind::Infinite => signed(INFINITY),
        decimal::Kind::Finite if number.is_zero() => NUMBER | signed(ZERO),
        decimal::Kind::Finite => NUMBER,
    }))
}
