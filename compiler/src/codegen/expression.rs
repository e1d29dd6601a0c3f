//! Expressions that yield a value.

use clew_image::Opcode;

use super::Generator;
use super::assembler::Label;
use super::fold::{Folder, certain_fault};
use super::scope::{INVOKEE, Need, Storage};
use crate::ast::{
    BinaryOperator, ContextValue, Expression, ExpressionKind, Identifier, StringPart, UnaryOperator,
};
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::span::Span;
use crate::symbols::{Symbol, UNKNOWN};

pub const TARGET_PROPERTY: u8 = 1;
const TARGET_OBJECT: u8 = 2;
const DEFINING_OBJECT: u8 = 3;

/// Where an expression has left its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    OnStack,
    InRegister,
    /// Stands for nil, if a value is needed after all.
    #[default]
    Nothing,
}

/// What a bare name refers to.
pub enum Meaning {
    Variable(Storage),
    /// A property of `self`.
    Property,
    Global(Symbol),
    /// The error has been reported.
    Unknown,
}

impl Expression {
    pub(super) fn without_parentheses(&self) -> &Expression {
        let mut expression = self;
        while let ExpressionKind::Parenthesized(inner) = &expression.kind {
            expression = inner;
        }
        expression
    }
}

impl Generator<'_> {
    pub(super) fn op(&mut self, opcode: Opcode) {
        self.function.code.op(opcode);
    }

    pub(super) fn label(&mut self) -> Label {
        self.function.code.label()
    }

    pub(super) fn place(&mut self, label: Label) {
        self.function.code.place(label);
    }

    pub(super) fn jump(&mut self, opcode: Opcode, label: Label) {
        self.function.code.jump(opcode, label);
    }

    pub(super) fn constant(&mut self, expression: &Expression) -> Option<Constant> {
        let is_variable = |name| self.variable_names().any(|variable| variable == name);
        let value = Folder::new(self.symbols, &is_variable).constant(expression)?;
        self.note_names(&value);
        Some(value)
    }

    fn note_names(&mut self, value: &Constant) {
        match value {
            Constant::Property(name) if self.symbols.get(*name).is_none() => {
                self.remarks.introduced.push(*name)
            }
            Constant::Object(_) | Constant::Function(_) | Constant::Enum(_) => self.note_global(),
            Constant::List(items) => items.iter().for_each(|item| self.note_names(item)),
            _ => {}
        }
    }

    /// Generates an expression. If its value is not `wanted`, it may still leave one.
    pub(super) fn evaluate(&mut self, expression: &Expression, wanted: bool) -> Outcome {
        let height = self.function.code.height;
        let outcome = match self.constant(expression) {
            Some(value) if wanted => {
                self.push_constant(value);
                Outcome::OnStack
            }
            Some(_) => Outcome::Nothing,
            None => self.nested(expression.span, |this| this.compute(expression, wanted)),
        };
        self.function
            .code
            .set_height(height + u32::from(outcome == Outcome::OnStack));
        outcome
    }

    /// Generates an expression in a place that makes no sense without a value.
    pub(super) fn value(&mut self, expression: &Expression) -> Outcome {
        if let ExpressionKind::Say(parts) = &expression.without_parentheses().kind {
            // `t3make` lets a string that ends in an embedding pass, so working stories hold some.
            let complain = match &parts[..] {
                [] | [StringPart::Text(_)] => Diagnostic::error,
                [.., StringPart::Text(last)] if !last.is_empty() => Diagnostic::error,
                _ => Diagnostic::warning,
            };
            self.report(
                complain(
                    expression.span,
                    "text in double quotes is displayed at once, so it cannot be used as a value",
                )
                .with_help("use single quotes for text to store or pass on"),
            );
        }
        self.evaluate(expression, true)
    }

    pub(super) fn push(&mut self, expression: &Expression) {
        let outcome = self.value(expression);
        self.push_outcome(outcome);
    }

    /// Like `push`, but a double-quoted string counts as nil.
    pub(super) fn push_any(&mut self, expression: &Expression) {
        let outcome = self.evaluate(expression, true);
        self.push_outcome(outcome);
    }

    pub(super) fn push_outcome(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::OnStack => {}
            Outcome::InRegister => self.op(Opcode::GetR0),
            Outcome::Nothing => self.op(Opcode::PushNil),
        }
    }

    pub(super) fn discard(&mut self, expression: &Expression) {
        if self.evaluate(expression, false) == Outcome::OnStack {
            self.op(Opcode::Disc);
        }
    }

    pub(super) fn push_integer(&mut self, number: i32) {
        match number {
            0 => self.op(Opcode::Push0),
            1 => self.op(Opcode::Push1),
            -128..128 => self
                .function
                .code
                .op_with(Opcode::PushInt8, number.cast_unsigned()),
            _ => self
                .function
                .code
                .op_with(Opcode::PushInt, number.cast_unsigned()),
        }
    }

    pub(super) fn push_constant(&mut self, value: Constant) {
        let opcode = match value {
            Constant::Nil => return self.op(Opcode::PushNil),
            Constant::True => return self.op(Opcode::PushTrue),
            Constant::Integer(number) => return self.push_integer(number),
            Constant::Enum(id) => return self.function.code.op_with(Opcode::PushEnum, id),
            Constant::Property(_) => Opcode::PushPropId,
            Constant::Function(_) => Opcode::PushFnPtr,
            // At run time it is a `DynamicFunc`, because it has no place in the code pool.
            Constant::Anonymous(_) if self.environment.run_time.is_none() => Opcode::PushFnPtr,
            Constant::String(_) => Opcode::PushStr,
            Constant::List(_) => Opcode::PushLst,
            _ => Opcode::PushObj,
        };
        self.function.code.op_on(opcode, value);
    }

    fn compute(&mut self, expression: &Expression, wanted: bool) -> Outcome {
        use ExpressionKind as Kind;
        let span = expression.span;
        match &expression.kind {
            Kind::Parenthesized(inner) => return self.evaluate(inner, wanted),
            &Kind::Name(name) => return self.name(Identifier { name, span }),
            Kind::Say(parts) => return self.say(parts),
            Kind::Interpolation(parts) => self.interpolate(parts),
            Kind::List(items) => return self.list(&items.iter().collect::<Vec<_>>()),
            Kind::Table { entries, default } => {
                let entries = entries.iter().flat_map(|(key, value)| [key, value]);
                let list = self.list(&entries.chain(default.as_deref()).collect::<Vec<_>>());
                self.push_outcome(list);
                return self.create(self.environment.metaclasses.lookup_table, 1);
            }
            &Kind::Address(name) => self.address(Identifier { name, span }),
            &Kind::Context(value) => self.context_value(value, span),
            &Kind::ObjectReference { name, mode } => return self.missing_object(name, mode, span),
            // An operator whose result is not used is not applied, so it cannot fail.
            Kind::Unary(_, operand) if !wanted => return self.evaluate(operand, false),
            Kind::Binary(_, left, right) | Kind::Index(left, right) if !wanted => {
                self.discard(left);
                return self.evaluate(right, false);
            }
            Kind::Unary(operator, operand) => self.unary(*operator, operand, expression),
            Kind::Binary(operator, left, right) => self.binary(*operator, left, right),
            Kind::And(..) | Kind::Or(..) | Kind::In { .. } => {
                return self.logical(expression, wanted);
            }
            Kind::IfNil(left, right) => return self.if_nil(left, right, wanted),
            Kind::Conditional(parts) => return self.conditional(parts, wanted),
            Kind::Comma(first, second) => {
                self.discard(first);
                return self.evaluate(second, wanted);
            }
            Kind::Assign {
                operator: None,
                target,
                value,
            } => return self.assign(target, value, wanted),
            Kind::Assign {
                operator: Some(operator),
                target,
                value,
            } => {
                return self.compound_assign(*operator, target, value, wanted);
            }
            Kind::Step {
                increase,
                postfix,
                target,
            } => return self.step(target, *increase, *postfix, wanted),
            Kind::Index(container, index) => self.index(container, index),
            Kind::Call(callee, arguments) => return self.call(callee, arguments, span, wanted),
            Kind::Member(..)
            | Kind::New { .. }
            | Kind::Inherited(_)
            | Kind::InheritedMultimethod { .. }
            | Kind::Delegated(_) => {
                return self.call(expression, &[], span, wanted);
            }
            Kind::Function {
                is_method,
                function,
            } => {
                let number = self.written_function(function, &function.parameters, *is_method);
                return self.closure(number);
            }
            Kind::Object(body) => self.inline_object(body, false),
            // The other literals are always constant.
            _ => {
                self.error(
                    span,
                    "this number is too large or too small for a story file",
                );
                return Outcome::Nothing;
            }
        }
        Outcome::OnStack
    }

    pub(super) fn meaning(&mut self, identifier: Identifier) -> Meaning {
        let Identifier { name, span } = identifier;
        if let Some(storage) = self.variable(name) {
            return Meaning::Variable(storage);
        }
        match self.symbols.get(name) {
            Some(Symbol::Property { .. }) if self.has_self() => {}
            Some(Symbol::Property { .. }) => {
                self.report(
                    Diagnostic::error(
                        span,
                        format!(
                            "`{name}` is a property, but a function has no object to take it from"
                        ),
                    )
                    .with_help(format!(
                        "name the object, as in `someObject.{name}`, or declare `local {name}`"
                    )),
                );
                return Meaning::Unknown;
            }
            Some(symbol) => {
                self.note_global();
                return Meaning::Global(symbol);
            }
            None if self.has_self() && self.environment.run_time.is_none() => {
                self.remarks.assumed.push(identifier)
            }
            None => {
                self.report(self.unknown_name(identifier));
                return Meaning::Unknown;
            }
        }
        self.borrow_self(Need::SelfObject);
        Meaning::Property
    }

    fn unknown_name(&self, Identifier { name, span }: Identifier) -> Diagnostic {
        let error = Diagnostic::error(span, format!("{UNKNOWN} `{name}`"));
        if name.as_str() == "main" {
            let help =
                "a story starts at a function `main(args)`: define one, or add a library that does";
            return error.with_help(help);
        }
        let variables = self.variable_names().map(Name::as_str);
        let globals = self.symbols.names(|symbol| !symbol.is_property());
        error.with_suggestion(name.as_str(), variables.chain(globals))
    }

    fn name(&mut self, identifier: Identifier) -> Outcome {
        match self.meaning(identifier) {
            Meaning::Variable(storage) => self.load_variable(storage),
            Meaning::Property => {
                self.function
                    .code
                    .op_on(Opcode::GetPropSelf, Constant::Property(identifier.name));
                return Outcome::InRegister;
            }
            Meaning::Global(Symbol::IntrinsicClass { object, .. }) => {
                self.push_constant(Constant::Object(object))
            }
            Meaning::Global(symbol) => return self.call_symbol(symbol, identifier, &[], true),
            Meaning::Unknown => return Outcome::Nothing,
        }
        Outcome::OnStack
    }

    fn address(&mut self, Identifier { name, span }: Identifier) {
        match self.symbols.get(name) {
            Some(Symbol::Function(key, _)) => self.push_constant(Constant::Function(key)),
            Some(Symbol::Builtin { set, index, .. }) => {
                self.function
                    .code
                    .emit(Opcode::PushBifPtr, &[index.into(), set.into()], []);
            }
            symbol => match symbol.and_then(Symbol::object) {
                Some(object) => self.push_constant(Constant::Object(object)),
                None => self.error(
                    span,
                    format!("`&` needs a property or a function, and `{name}` is neither"),
                ),
            },
        }
    }

    fn context_value(&mut self, value: ContextValue, span: Span) {
        let (word, element) = match value {
            ContextValue::SelfObject => {
                self.require_self(Need::SelfObject, "self", span);
                return self.op(Opcode::PushSelf);
            }
            ContextValue::ArgumentCount => return self.op(Opcode::GetArgc),
            ContextValue::Invokee => {
                return self.function.code.op_with(Opcode::PushCtxEle, INVOKEE);
            }
            ContextValue::Replaced => {
                return match self.role.replaced {
                    Some(function) => self.push_constant(Constant::Function(function)),
                    None => self.error(
                        span,
                        "`replaced` can only be used in a function that is defined with `modify`",
                    ),
                };
            }
            ContextValue::TargetProperty => ("targetprop", TARGET_PROPERTY),
            ContextValue::TargetObject => ("targetobj", TARGET_OBJECT),
            ContextValue::DefiningObject => ("definingobj", DEFINING_OBJECT),
        };
        self.require_self(Need::MethodContext, word, span);
        self.function.code.op_with(Opcode::PushCtxEle, element);
    }

    fn missing_object(&mut self, name: Name, mode: Option<Name>, span: Span) -> Outcome {
        let message = format!("there is no object named `{name}`");
        self.report(match mode.map(Name::as_str) {
            Some("warn") => Diagnostic::warning(span, message),
            _ => Diagnostic::error(span, message),
        });
        Outcome::Nothing
    }

    pub(super) fn list(&mut self, items: &[&Expression]) -> Outcome {
        let constants: Option<Vec<_>> = items.iter().map(|item| self.constant(item)).collect();
        if let Some(constants) = constants {
            self.push_constant(Constant::List(constants.into()));
            return Outcome::OnStack;
        }
        items.iter().rev().for_each(|item| self.push(item));
        self.create(self.environment.metaclasses.list, items.len())
    }

    fn unary(&mut self, operator: UnaryOperator, operand: &Expression, whole: &Expression) {
        let is_logical = matches!(
            operand.without_parentheses().kind,
            ExpressionKind::And(..) | ExpressionKind::Or(..)
        );
        if operator == UnaryOperator::Not && is_logical {
            return self.push_truth(whole);
        }
        self.refuse_plain_value(operand, "this sign needs a number", |value| {
            value.is_number()
        });
        self.push(operand);
        match operator {
            UnaryOperator::Not => self.op(Opcode::Not),
            UnaryOperator::Complement => self.op(Opcode::BNot),
            UnaryOperator::Negate => self.op(Opcode::Neg),
            UnaryOperator::Plus => {}
        }
    }

    fn binary(&mut self, operator: BinaryOperator, left: &Expression, right: &Expression) {
        let second = self.constant(right);
        if let Some(fault) = second
            .as_ref()
            .and_then(|second| certain_fault(operator, &self.constant(left)?, second))
        {
            self.error(left.span.to(right.span), fault);
        }
        self.push(left);
        match (operator, second) {
            (BinaryOperator::Add, Some(Constant::Integer(1))) => self.op(Opcode::Inc),
            (BinaryOperator::Subtract, Some(Constant::Integer(1))) => self.op(Opcode::Dec),
            _ => {
                self.push(right);
                self.op(opcode_for(operator));
            }
        }
    }

    /// Reports a constant that cannot be used in this way, unless it is `allowed`. Objects can be
    /// used in any way.
    pub(super) fn refuse_plain_value(
        &mut self,
        expression: &Expression,
        message: &str,
        allowed: fn(&Constant) -> bool,
    ) {
        if self
            .constant(expression)
            .is_some_and(|value| !matches!(value, Constant::Object(_)) && !allowed(&value))
        {
            self.error(expression.span, message);
        }
    }

    fn index(&mut self, container: &Expression, index: &Expression) {
        self.refuse_plain_value(
            container,
            "this is not a list, so `[ ]` cannot follow it",
            |value| matches!(value, Constant::List(_) | Constant::String(_)),
        );
        self.push(container);
        if let Some(Constant::Integer(number)) = self.constant(index) {
            if let Some(Constant::List(items)) = self.constant(container) {
                self.error(
                    index.span,
                    format!(
                        "this list has no element {number}: they count from 1, and it has {}",
                        items.len()
                    ),
                );
            }
            return self.index_by(number);
        }
        self.push(index);
        self.op(Opcode::Index);
    }

    pub(super) fn index_by(&mut self, index: i32) {
        if let Ok(index) = u8::try_from(index) {
            return self.function.code.op_with(Opcode::IdxInt8, index);
        }
        self.push_integer(index);
        self.op(Opcode::Index);
    }
}

pub fn opcode_for(operator: BinaryOperator) -> Opcode {
    match operator {
        BinaryOperator::Add => Opcode::Add,
        BinaryOperator::Subtract => Opcode::Sub,
        BinaryOperator::Multiply => Opcode::Mul,
        BinaryOperator::Divide => Opcode::Div,
        BinaryOperator::Remainder => Opcode::Mod,
        BinaryOperator::ShiftLeft => Opcode::Shl,
        BinaryOperator::ShiftRight => Opcode::AShr,
        BinaryOperator::ShiftRightLogical => Opcode::LShr,
        BinaryOperator::BitAnd => Opcode::BAnd,
        BinaryOperator::BitOr => Opcode::BOr,
        BinaryOperator::BitXor => Opcode::Xor,
        BinaryOperator::Equal => Opcode::Eq,
        BinaryOperator::NotEqual => Opcode::Ne,
        BinaryOperator::Less => Opcode::Lt,
        BinaryOperator::LessOrEqual => Opcode::Le,
        BinaryOperator::Greater => Opcode::Gt,
        BinaryOperator::GreaterOrEqual => Opcode::Ge,
    }
}
