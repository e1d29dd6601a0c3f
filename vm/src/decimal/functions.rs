//! Transcendental functions, correctly rounded to the precision of their argument.

use dashu_float::round::mode::HalfEven;
use dashu_float::{Context, FBig, FpError, FpResult, Repr};
use dashu_int::{IBig, Sign};

use super::digits::Rounding;
use super::{Decimal, MAX_SCALE};

type Float = FBig<HalfEven, 10>;

/// Extra digits for a result that takes two steps.
const GUARD_DIGITS: u16 = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Function {
    SquareRoot,
    Sine,
    Cosine,
    Tangent,
    Arcsine,
    Arccosine,
    Arctangent,
    Sinh,
    Cosh,
    Tanh,
    Exp,
    Log,
    Log10,
    DegreesToRadians,
    RadiansToDegrees,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MathError {
    OutOfRange,
    Overflow,
    DivisionByZero,
}

impl Decimal {
    pub fn pi(precision: u16) -> Self {
        Self::from_float(Float::pi(precision.max(1).into()), precision)
    }

    pub fn e(precision: u16) -> Self {
        Self::from_float(Float::e(precision.max(1).into()), precision)
    }

    pub fn apply(&self, function: Function) -> Result<Self, MathError> {
        use Function::*;
        if !self.is_finite() {
            return Ok(self.clone());
        }
        // e^100000 is far beyond the largest scale.
        let huge = self.scale() > 5;
        // The series are very slow for extreme arguments, whose results are simple.
        let precision = i32::from(self.precision);
        let (tiny, vast) = (self.scale() < -precision - 2, self.scale() > precision + 2);
        let half_pi = || {
            Self::pi(self.precision.saturating_add(GUARD_DIGITS))
                .mul(&Self::parse(".5"))
                .with_precision(self.precision)
        };
        let one = || Self::from_i64_with_precision(1, self.precision);
        let compute = match function {
            SquareRoot | Log | Log10 if self.negative => return Err(MathError::OutOfRange),
            Log | Log10 if self.is_zero() => return Err(MathError::OutOfRange),
            SquareRoot => return Ok(self.root()),
            DegreesToRadians | RadiansToDegrees => return self.convert_angle(function),
            Exp if huge && self.negative => return Ok(Self::zero(self.precision)),
            Exp | Sinh | Cosh if huge => return Err(MathError::Overflow),
            Tanh if huge => return Ok(one().with_sign(self.negative)),
            Sine | Tangent | Arcsine | Arctangent | Sinh | Tanh if tiny => return Ok(self.clone()),
            Cosine | Cosh | Exp if tiny => return Ok(one()),
            Arccosine if tiny => return Ok(half_pi()),
            Arctangent if vast => return Ok(half_pi().with_sign(self.negative)),
            Sine | Cosine | Tangent if vast => return self.apply_within_one_turn(function),
            Sine => Context::sin,
            Cosine => Context::cos,
            Tangent => Context::tan,
            Arcsine => Context::asin,
            Arccosine => Context::acos,
            Arctangent => Context::atan,
            Sinh => Context::sinh,
            Cosh => Context::cosh,
            Tanh => Context::tanh,
            Exp => Context::exp,
            Log => Context::ln,
            Log10 => Context::log10,
        };
        let context = Context::new(self.precision.into());
        Self::from_result(compute(&context, &self.to_repr(), None), self.precision)
    }

    fn apply_within_one_turn(&self, function: Function) -> Result<Self, MathError> {
        let kept = self.precision.saturating_add(4 * GUARD_DIGITS);
        let pi = Self::pi(kept.saturating_add(self.scale() as u16));
        let (_, angle) = self
            .div_rem(&pi.add(&pi))
            .ok_or(MathError::DivisionByZero)?;
        Ok(angle
            .with_precision(kept)
            .apply(function)?
            .with_precision(self.precision))
    }

    fn convert_angle(&self, function: Function) -> Result<Self, MathError> {
        let working = self.precision.saturating_add(GUARD_DIGITS);
        let (pi, half_turn) = (
            Self::pi(working),
            Self::from_i64_with_precision(180, working),
        );
        let converted = match function {
            Function::DegreesToRadians => self.mul(&pi).div(&half_turn),
            _ => self.mul(&half_turn).div(&pi),
        };
        Ok(converted
            .ok_or(MathError::DivisionByZero)?
            .with_precision(self.precision))
    }

    pub fn power(&self, exponent: &Self) -> Result<Self, MathError> {
        let precision = self.precision.max(exponent.precision);
        if !self.is_finite() || !exponent.is_finite() {
            return Ok(self.mul(exponent));
        }
        if self.is_zero() {
            return match exponent {
                _ if exponent.is_zero() => Err(MathError::OutOfRange),
                _ if exponent.negative => Err(MathError::DivisionByZero),
                _ => Ok(Self::zero(precision)),
            };
        }
        if self.negative && !exponent.is_whole() {
            return Err(MathError::OutOfRange);
        }
        let size = self.with_sign(false);
        let leading: f64 = size.scale_ten(-size.scale()).to_float();
        let scale = (leading.log10() + f64::from(size.scale())) * exponent.to_float::<f64>();
        if scale.abs() > 2.0 * MAX_SCALE as f64 {
            return if scale > 0.0 {
                Err(MathError::Overflow)
            } else {
                Ok(Self::zero(precision))
            };
        }
        let odd = self.negative
            && exponent
                .to_magnitude()
                .is_some_and(|count| count % 2u8 == 1);
        let one = Self::from_i64_with_precision(1, precision);
        if size.compare(&one).is_eq() || exponent.scale() < -i32::from(precision) - 8 {
            return Ok(one.with_sign(odd));
        }
        let context = Context::new(precision.into());
        let result = match exponent.to_i64().filter(|_| exponent.is_whole()) {
            Some(count) => context.powi(&size.to_repr(), count.into()),
            None => context.powf(&size.to_repr(), &exponent.to_repr(), None),
        };
        Ok(Self::from_result(result, precision)?.with_sign(odd))
    }

    fn to_repr(&self) -> Repr<10> {
        let significand = IBig::from_parts(self.negative.into(), self.coefficient.clone());
        Repr::new(significand, self.exponent as isize)
    }

    fn from_float(float: Float, precision: u16) -> Self {
        let (significand, exponent) = float.into_repr().into_parts();
        let (sign, magnitude) = significand.into_parts();
        let negative = sign == Sign::Negative;
        Self::rounded(
            negative,
            magnitude,
            exponent as i64,
            precision,
            Rounding::HalfEven,
        )
    }

    fn from_result(result: FpResult<Float>, precision: u16) -> Result<Self, MathError> {
        let float = result.map_err(|error| match error {
            FpError::OutOfDomain | FpError::Indeterminate => MathError::OutOfRange,
            _ => MathError::Overflow,
        })?;
        Some(float.value())
            .filter(|float| !float.repr().is_infinite())
            .map(|float| Self::from_float(float, precision))
            .filter(Self::is_finite)
            .ok_or(MathError::Overflow)
    }
}
