//! What the grammar's rules do with what they have read.

use crate::ast::*;
use crate::lexer::{Kind, Token, Value};
use crate::span::Span;

/// Most lists have one or two entries, where `Vec` would make room for four.
pub fn push<T>(mut list: Vec<T>, last: T) -> Vec<T> {
    if list.len() < 2 {
        list.reserve_exact(1);
    }
    list.push(last);
    list
}

pub fn node(start: u32, end: u32, kind: ExpressionKind) -> Expression {
    Expression {
        kind,
        span: Span::new(start, end),
    }
}

pub fn statement(start: u32, end: u32, kind: StatementKind) -> Statement {
    Statement {
        kind,
        span: Span::new(start, end),
    }
}

pub fn statements_of(statement: Statement) -> Vec<Statement> {
    match statement.kind {
        StatementKind::Block(statements) => statements,
        _ => vec![statement],
    }
}

/// A loop whose body is still to be read.
pub fn for_head(
    clauses: Vec<ForClause>,
    condition: Option<Expression>,
    update: Option<Expression>,
) -> Box<For> {
    let body = statement(0, 0, StatementKind::Empty);
    Box::new(For {
        clauses,
        condition,
        update,
        body,
    })
}

pub fn parameter(
    name: Identifier,
    named: bool,
    optional: bool,
    default: Option<Expression>,
) -> Parameter {
    Parameter {
        name,
        class: None,
        named,
        optional,
        default,
    }
}

pub fn object(name: Option<Identifier>, mut body: ObjectBody) -> ObjectDefinition {
    if let Some(name) = name {
        body.span = name.span.to(body.span);
    }
    ObjectDefinition {
        mode: Mode::Define,
        depth: 0,
        is_class: false,
        is_transient: false,
        name,
        body,
    }
}

pub fn body(template: Option<Vec<TemplateValue>>, members: Vec<Member>, span: Span) -> ObjectBody {
    let template = template.unwrap_or_default();
    ObjectBody {
        superclasses: Vec::new(),
        template,
        members,
        span,
    }
}

pub fn name(token: &Token) -> Expression {
    Expression {
        kind: ExpressionKind::Name(token.identifier().name),
        span: token.span,
    }
}

pub fn keyword(token: &Token) -> Expression {
    let kind = match Kind::of_word(token.text()) {
        Kind::True => ExpressionKind::True,
        Kind::SelfObject => ExpressionKind::Context(ContextValue::SelfObject),
        Kind::Targetprop => ExpressionKind::Context(ContextValue::TargetProperty),
        Kind::Targetobj => ExpressionKind::Context(ContextValue::TargetObject),
        Kind::Definingobj => ExpressionKind::Context(ContextValue::DefiningObject),
        Kind::Argcount => ExpressionKind::Context(ContextValue::ArgumentCount),
        Kind::Invokee => ExpressionKind::Context(ContextValue::Invokee),
        Kind::Replaced => ExpressionKind::Context(ContextValue::Replaced),
        _ => ExpressionKind::Nil,
    };
    Expression {
        kind,
        span: token.span,
    }
}

pub fn string(token: &Token) -> Expression {
    Expression {
        kind: ExpressionKind::String(token.shared_text()),
        span: token.span,
    }
}

pub fn say(token: &Token) -> Expression {
    let parts = vec![StringPart::Text(token.shared_text())];
    Expression {
        kind: ExpressionKind::Say(parts),
        span: token.span,
    }
}

pub fn branch_condition(word: &Token, condition: Expression) -> Expression {
    if word.text() != "unless" {
        return condition;
    }
    let span = condition.span;
    Expression {
        kind: ExpressionKind::Unary(UnaryOperator::Not, Box::new(condition)),
        span,
    }
}

pub fn one_of(word: &Token, choices: Vec<Vec<StringPart>>, order: &Token) -> StringPart {
    let order = match order.value {
        Value::Mark(order) => order,
        _ => "rand",
    };
    StringPart::OneOf {
        choices,
        order,
        span: word.span,
    }
}

pub fn pair(
    make: impl FnOnce(Box<Expression>, Box<Expression>) -> ExpressionKind,
    left: Expression,
    right: Expression,
) -> Expression {
    let span = left.span.to(right.span);
    Expression {
        kind: make(Box::new(left), Box::new(right)),
        span,
    }
}

pub fn call(callee: Expression, arguments: Vec<Argument>, end: u32) -> Expression {
    let start = callee.span.start;
    let kind = symbol_test(&callee, &arguments)
        .unwrap_or_else(|| ExpressionKind::Call(Box::new(callee), arguments));
    node(start, end, kind)
}

/// `defined(x)` and `__objref(x)` look like calls, but `x` need not exist.
fn symbol_test(callee: &Expression, arguments: &[Argument]) -> Option<ExpressionKind> {
    let bare = |expression: &Expression| match expression.kind {
        ExpressionKind::Name(name) => Some(name),
        _ => None,
    };
    match (bare(callee)?.as_str(), arguments) {
        ("defined", [symbol]) => Some(ExpressionKind::Defined(bare(&symbol.value)?)),
        ("__objref", [symbol, mode @ ..]) if mode.len() < 2 => {
            Some(ExpressionKind::ObjectReference {
                name: bare(&symbol.value)?,
                mode: mode.first().and_then(|mode| bare(&mode.value)),
            })
        }
        _ => None,
    }
}

pub fn index(list: Expression, position: Expression, end: u32) -> Expression {
    let kind = match list.kind {
        // `delegated list[1].name` delegates to the element.
        ExpressionKind::Delegated(target) => {
            ExpressionKind::Delegated(Box::new(index(*target, position, end)))
        }
        kind => ExpressionKind::Index(
            Box::new(Expression {
                kind,
                span: list.span,
            }),
            Box::new(position),
        ),
    };
    node(list.span.start, end, kind)
}

pub fn inherited_multimethod(types: &[&Token]) -> ExpressionKind {
    let listed = types.iter().filter(|token| token.kind != Kind::Ellipsis);
    ExpressionKind::InheritedMultimethod {
        types: listed
            .map(|token| token.name().map(|_| token.identifier()))
            .collect(),
        ellipsis: types.iter().any(|token| token.kind == Kind::Ellipsis),
    }
}

pub fn short_function(
    span: Span,
    parameters: Parameters,
    locals: Vec<Local>,
    result: Expression,
) -> Expression {
    let mut body = Vec::with_capacity(1);
    if !locals.is_empty() {
        body.push(Statement {
            kind: StatementKind::Local(locals),
            span,
        });
    }
    body.push(Statement {
        span: result.span,
        kind: StatementKind::Result(result),
    });
    let function = Box::new(Function {
        parameters,
        body,
        span,
    });
    Expression {
        kind: ExpressionKind::Function {
            is_method: false,
            function,
        },
        span,
    }
}
