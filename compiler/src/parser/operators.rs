//! Builds the trees of operators, by their precedence.

use super::build::{node, pair};
use crate::ast::{BinaryOperator, Expression, ExpressionKind, UnaryOperator};
use crate::lexer::{Kind, Token};

pub fn prefix(sign: &Token, operand: Expression) -> Expression {
    let span = sign.span.to(operand.span);
    let operator = match sign.kind {
        Kind::Bang => UnaryOperator::Not,
        Kind::Tilde => UnaryOperator::Complement,
        Kind::Plus => UnaryOperator::Plus,
        _ => UnaryOperator::Negate,
    };
    let kind = match &operand.kind {
        // The one integer whose magnitude is not an integer.
        ExpressionKind::BigNumber(digits)
            if sign.kind == Kind::Minus && &**digits == "2147483648" =>
        {
            ExpressionKind::Integer(i32::MIN)
        }
        _ => ExpressionKind::Unary(operator, Box::new(operand)),
    };
    Expression { kind, span }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fixity {
    Prefix,
    Postfix,
}

pub fn step(sign: &Token, fixity: Fixity, target: Expression) -> Expression {
    let postfix = fixity == Fixity::Postfix;
    let span = if postfix {
        target.span.to(sign.span)
    } else {
        sign.span.to(target.span)
    };
    let increase = sign.kind == Kind::Increment;
    Expression {
        kind: ExpressionKind::Step {
            increase,
            postfix,
            target: Box::new(target),
        },
        span,
    }
}

pub fn assign(target: Expression, sign: Option<&Token>, value: Expression) -> Expression {
    let operator = sign.and_then(|sign| binary_operator(sign.sign()));
    pair(
        |target, value| ExpressionKind::Assign {
            operator,
            target,
            value,
        },
        target,
        value,
    )
}

fn binary_operator(sign: Kind) -> Option<BinaryOperator> {
    Some(match sign {
        Kind::Plus | Kind::PlusAssign => BinaryOperator::Add,
        Kind::Minus | Kind::MinusAssign => BinaryOperator::Subtract,
        Kind::Star | Kind::StarAssign => BinaryOperator::Multiply,
        Kind::Slash | Kind::SlashAssign => BinaryOperator::Divide,
        Kind::Percent | Kind::PercentAssign => BinaryOperator::Remainder,
        Kind::Ampersand | Kind::AmpersandAssign => BinaryOperator::BitAnd,
        Kind::Bar | Kind::BarAssign => BinaryOperator::BitOr,
        Kind::Caret | Kind::CaretAssign => BinaryOperator::BitXor,
        Kind::ShiftLeft | Kind::ShiftLeftAssign => BinaryOperator::ShiftLeft,
        Kind::ShiftRight | Kind::ShiftRightAssign => BinaryOperator::ShiftRight,
        Kind::ShiftRightLogical | Kind::ShiftRightLogicalAssign => {
            BinaryOperator::ShiftRightLogical
        }
        Kind::Equal => BinaryOperator::Equal,
        Kind::NotEqual => BinaryOperator::NotEqual,
        Kind::Less => BinaryOperator::Less,
        Kind::LessOrEqual => BinaryOperator::LessOrEqual,
        Kind::Greater => BinaryOperator::Greater,
        Kind::GreaterOrEqual => BinaryOperator::GreaterOrEqual,
        _ => return None,
    })
}

/// Loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Comparison,
    Shift,
    Sum,
    Product,
}

fn precedence(operator: BinaryOperator) -> Precedence {
    use BinaryOperator::*;
    match operator {
        BitOr => Precedence::BitOr,
        BitXor => Precedence::BitXor,
        BitAnd => Precedence::BitAnd,
        Equal | NotEqual => Precedence::Equality,
        Less | LessOrEqual | Greater | GreaterOrEqual => Precedence::Comparison,
        ShiftLeft | ShiftRight | ShiftRightLogical => Precedence::Shift,
        Add | Subtract => Precedence::Sum,
        Multiply | Divide | Remainder => Precedence::Product,
    }
}

/// An infix operator with its right operand.
pub enum Sign {
    Infix(Kind, Expression),
    /// Whether it is `not in`, the set, and where the set ends.
    In(bool, Vec<Expression>, u32),
}

impl Sign {
    fn precedence(&self) -> Precedence {
        match *self {
            Sign::Infix(Kind::And, _) => Precedence::And,
            Sign::Infix(sign, _) => binary_operator(sign).map_or(Precedence::Or, precedence),
            Sign::In(..) => Precedence::Equality,
        }
    }

    fn apply(self, left: Expression) -> Expression {
        match self {
            Sign::In(negated, set, end) => node(
                left.span.start,
                end,
                ExpressionKind::In {
                    negated,
                    subject: Box::new(left),
                    set,
                },
            ),
            Sign::Infix(Kind::And, right) => pair(ExpressionKind::And, left, right),
            Sign::Infix(sign, right) => match binary_operator(sign) {
                Some(operator) => pair(
                    |left, right| ExpressionKind::Binary(operator, left, right),
                    left,
                    right,
                ),
                None => pair(ExpressionKind::Or, left, right),
            },
        }
    }
}

/// Extends a run of operations by one. An operator that binds more tightly than the root of the
/// tree so far takes its left operand from the tree's right side.
pub fn operation(mut left: Expression, sign: Sign) -> Expression {
    let (root, right) = match &mut left.kind {
        ExpressionKind::Binary(operator, _, right) => (precedence(*operator), right),
        ExpressionKind::And(_, right) => (Precedence::And, right),
        ExpressionKind::Or(_, right) => (Precedence::Or, right),
        _ => return sign.apply(left),
    };
    if sign.precedence() <= root {
        return sign.apply(left);
    }
    let operand = std::mem::replace(&mut **right, node(0, 0, ExpressionKind::Nil));
    **right = operation(operand, sign);
    left.span.end = right.span.end;
    left
}
