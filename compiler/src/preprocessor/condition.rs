//! The constant expressions of `#if` and `#elif`.

use super::Preprocessor;
use super::unit::Directive;
use crate::ast::{BinaryOperator, Expression, ExpressionKind, StringPart, UnaryOperator};
use crate::diagnostic::Diagnostic;
use crate::lexer::{Kind, Token, Value};
use crate::name::Name;
use crate::parser::parse_expression;
use crate::span::Span;

/// `nil` and `true` count as 0 and 1.
#[derive(PartialEq, PartialOrd)]
enum Constant {
    Integer(i32),
    Fraction(f64),
    Text(String),
}

impl Constant {
    fn holds(&self) -> bool {
        self.as_number() != Some(0.0)
    }

    fn as_number(&self) -> Option<f64> {
        match *self {
            Constant::Integer(number) => Some(number.into()),
            Constant::Fraction(number) => Some(number),
            Constant::Text(_) => None,
        }
    }

    fn of(truth: bool) -> Constant {
        Constant::Integer(truth.into())
    }
}

impl Preprocessor<'_> {
    pub(super) fn is_defined(&self, name: Name) -> bool {
        self.macros.contains_key(&name) || matches!(name.as_str(), "__LINE__" | "__FILE__")
    }

    pub(super) fn evaluate(&mut self, directive: &Directive) -> Result<bool, Diagnostic> {
        Ok(self.constant(&directive.operands, directive.span)?.holds())
    }

    pub(super) fn integer(&mut self, tokens: &[Token], span: Span) -> Option<i32> {
        match self.constant(tokens, span) {
            Ok(Constant::Integer(number)) => Some(number),
            _ => None,
        }
    }

    fn constant(&mut self, written: &[Token], span: Span) -> Result<Constant, Diagnostic> {
        self.isolate(written);
        let mut tokens = Vec::new();
        while let Some(token) = self
            .next_expanded()
            .filter(|token| token.kind != Kind::EndOfArgument)
        {
            tokens.push(if token.is_word("defined") {
                self.defined(token.span)
            } else {
                token
            });
        }
        value_of(&parse_expression(&tokens, span, self.session.sources)?)
    }

    /// Reads the `NAME` or `(NAME)` after `defined`, and gives 1 or 0.
    fn defined(&mut self, span: Span) -> Token {
        let parenthesized = self
            .take_if(|token| token.kind == Kind::OpenParenthesis)
            .is_some();
        let name = self
            .take_if(|token| token.name().is_some())
            .and_then(|token| token.name());
        let closed = !parenthesized
            || self
                .take_if(|token| token.kind == Kind::CloseParenthesis)
                .is_some();
        match name.filter(|_| closed) {
            Some(name) => {
                let digit = if self.is_defined(name) { "1" } else { "0" };
                Token::new(Kind::Integer, span, Value::Text(digit.into()))
            }
            None => Token::fault(Diagnostic::error(
                span,
                "`defined` needs the name of a macro",
            )),
        }
    }
}

fn value_of(expression: &Expression) -> Result<Constant, Diagnostic> {
    use ExpressionKind as Kind;
    let unknown = || Diagnostic::error(expression.span, "the preprocessor cannot work this out");
    Ok(match &expression.kind {
        Kind::Nil => Constant::of(false),
        Kind::True => Constant::of(true),
        Kind::Integer(number) => Constant::Integer(*number),
        Kind::BigNumber(text) => Constant::Fraction(text.parse().map_err(|_| unknown())?),
        Kind::String(text) => Constant::Text(text.to_string()),
        Kind::Say(parts) => match &parts[..] {
            [] => Constant::Text(String::new()),
            [StringPart::Text(text)] => Constant::Text(text.to_string()),
            _ => return Err(unknown()),
        },
        Kind::Parenthesized(inner) | Kind::Comma(_, inner) => value_of(inner)?,
        Kind::And(left, right) => Constant::of(value_of(left)?.holds() && value_of(right)?.holds()),
        Kind::Or(left, right) => Constant::of(value_of(left)?.holds() || value_of(right)?.holds()),
        Kind::Conditional(parts) => {
            value_of(&parts[if value_of(&parts[0])?.holds() { 1 } else { 2 }])?
        }
        Kind::In {
            negated,
            subject,
            set,
        } => {
            let set = set.iter().map(value_of).collect::<Result<Vec<_>, _>>()?;
            Constant::of(set.contains(&value_of(subject)?) != *negated)
        }
        Kind::Unary(operator, operand) => match (operator, value_of(operand)?) {
            (UnaryOperator::Not, value) => Constant::of(!value.holds()),
            (UnaryOperator::Plus, value) => value,
            (UnaryOperator::Negate, Constant::Integer(number)) => {
                Constant::Integer(number.wrapping_neg())
            }
            (UnaryOperator::Negate, Constant::Fraction(number)) => Constant::Fraction(-number),
            (UnaryOperator::Complement, Constant::Integer(number)) => Constant::Integer(!number),
            _ => return Err(unknown()),
        },
        Kind::Binary(operator, left, right) => {
            combine(*operator, value_of(left)?, value_of(right)?).ok_or_else(unknown)?
        }
        Kind::Name(name) => {
            return Err(
                Diagnostic::error(expression.span, format!("`{name}` is not a macro"))
                    .with_help(format!("to ask whether it is one, write `defined({name})`")),
            );
        }
        _ => return Err(unknown()),
    })
}

fn combine(operator: BinaryOperator, left: Constant, right: Constant) -> Option<Constant> {
    use BinaryOperator::*;
    let (left, right) = match (&left, &right, left.as_number().zip(right.as_number())) {
        (Constant::Fraction(_), _, Some((left, right)))
        | (_, Constant::Fraction(_), Some((left, right))) => {
            (Constant::Fraction(left), Constant::Fraction(right))
        }
        _ => (left, right),
    };
    Some(match (operator, left, right) {
        (Equal, left, right) => Constant::of(left == right),
        (NotEqual, left, right) => Constant::of(left != right),
        (Less, left, right) => Constant::of(left < right),
        (LessOrEqual, left, right) => Constant::of(left <= right),
        (Greater, left, right) => Constant::of(left > right),
        (GreaterOrEqual, left, right) => Constant::of(left >= right),
        (Add, Constant::Text(left), Constant::Text(right)) => Constant::Text(left + &right),
        (Add, Constant::Text(left), Constant::Integer(right)) => {
            Constant::Text(format!("{left}{right}"))
        }
        (_, Constant::Fraction(left), Constant::Fraction(right)) => {
            Constant::Fraction(match operator {
                Add => left + right,
                Subtract => left - right,
                Multiply => left * right,
                Divide if right != 0.0 => left / right,
                _ => return None,
            })
        }
        (_, Constant::Integer(left), Constant::Integer(right)) => {
            Constant::Integer(match operator {
                Add => left.wrapping_add(right),
                Subtract => left.wrapping_sub(right),
                Multiply => left.wrapping_mul(right),
                Divide => left.checked_div(right)?,
                Remainder => left.checked_rem(right)?,
                ShiftLeft => left.wrapping_shl(right as u32),
                ShiftRight => left.wrapping_shr(right as u32),
                ShiftRightLogical => (left as u32).wrapping_shr(right as u32) as i32,
                BitAnd => left & right,
                BitOr => left | right,
                _ => left ^ right,
            })
        }
        _ => return None,
    })
}
