//! Assignment in all its forms.
//!
//! Lists are immutable, so assigning to an element makes a new list, which then has to be assigned
//! to wherever the old one came from.

use clew_image::Opcode;

use super::Generator;
use super::expression::{Meaning, Outcome, opcode_for};
use super::scope::{Need, Storage};
use crate::ast::{BinaryOperator, ContextValue, Expression, ExpressionKind, Identifier};
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::symbols::{ObjectKey, Symbol};

/// Something that can be assigned to. The values that locate it wait on the stack.
pub enum Place {
    Variable(Storage),
    OwnProperty(Name),
    ObjectProperty(ObjectKey, Name),
    /// The object is on the stack.
    Property(Name),
    /// The object and the property are on the stack.
    ComputedProperty,
    /// The container and the index are on the stack, above whatever locates the container's place.
    Element(Option<Box<Place>>),
}

impl Place {
    fn operand_count(&self) -> u32 {
        match self {
            Self::Variable(_) | Self::OwnProperty(_) | Self::ObjectProperty(..) => 0,
            Self::Property(_) => 1,
            Self::ComputedProperty => 2,
            Self::Element(container) => {
                2 + container.as_ref().map_or(0, |place| place.operand_count())
            }
        }
    }
}

impl Generator<'_> {
    pub(super) fn assign(
        &mut self,
        target: &Expression,
        value: &Expression,
        wanted: bool,
    ) -> Outcome {
        if !wanted
            && let ExpressionKind::Name(name) = target.kind
            && let Some(storage) = self.variable(name)
        {
            self.initialize(storage, value);
            return Outcome::Nothing;
        }
        self.push(value);
        if wanted {
            self.op(Opcode::Dup);
        }
        self.assign_top(target);
        if wanted {
            Outcome::OnStack
        } else {
            Outcome::Nothing
        }
    }

    pub(super) fn initialize(&mut self, storage: Storage, value: &Expression) {
        if let Storage::Local(number) = storage {
            match value.kind {
                ExpressionKind::Nil => {
                    return self.op_by_size(Opcode::NilLcl1, Opcode::NilLcl2, number);
                }
                ExpressionKind::Integer(0) => {
                    return self.op_by_size(Opcode::ZeroLcl1, Opcode::ZeroLcl2, number);
                }
                ExpressionKind::Integer(1) => {
                    return self.op_by_size(Opcode::OneLcl1, Opcode::OneLcl2, number);
                }
                _ => {}
            }
        }
        let outcome = self.value(value);
        self.store_outcome(storage, outcome);
    }

    /// Pops a value that was pushed before anything in `target` is evaluated.
    pub(super) fn assign_top(&mut self, target: &Expression) {
        let Some(place) = self.locate(target) else {
            return;
        };
        match &place {
            Place::Element(Some(container)) if container.operand_count() > 0 => {
                let Ok(depth) = u8::try_from(place.operand_count()) else {
                    return self.error(target.span, "this has too many indexes in a row");
                };
                self.function.code.op_with(Opcode::GetSpN, depth);
                self.store(&place);
                self.op(Opcode::Disc);
            }
            _ => self.store_from_below(&place),
        }
    }

    pub(super) fn compound_assign(
        &mut self,
        operator: BinaryOperator,
        target: &Expression,
        value: &Expression,
        wanted: bool,
    ) -> Outcome {
        let Some(place) = self.locate(target) else {
            return Outcome::Nothing;
        };
        if let (
            &Place::Variable(Storage::Local(number)),
            BinaryOperator::Add,
            Some(Constant::Integer(amount)),
        ) = (&place, operator, self.constant(value))
        {
            self.add_to_local(number, amount);
            return self.reload(&place, wanted);
        }
        let in_place = match operator {
            BinaryOperator::Add => Some(Opcode::AddToLcl),
            BinaryOperator::Subtract => Some(Opcode::SubFromLcl),
            _ => None,
        };
        if let (&Place::Variable(Storage::Local(number)), Some(opcode)) = (&place, in_place) {
            self.push(value);
            self.function.code.op_with(opcode, number);
            return self.reload(&place, wanted);
        }
        self.load(&place);
        self.push(value);
        self.op(opcode_for(operator));
        let copy = wanted.then(|| self.keep_copy(&place));
        self.store(&place);
        self.recover_copy(copy)
    }

    pub(super) fn add_to_local(&mut self, number: u16, amount: i32) {
        let operands = [number.into(), amount.cast_unsigned()];
        match (number, amount) {
            (_, 1) => self.function.code.op_with(Opcode::IncLcl, number),
            (0..256, -128..128) => self.function.code.emit(Opcode::AddILcl1, &operands, []),
            _ => self.function.code.emit(Opcode::AddILcl4, &operands, []),
        }
    }

    pub(super) fn step(
        &mut self,
        target: &Expression,
        increase: bool,
        postfix: bool,
        wanted: bool,
    ) -> Outcome {
        let Some(place) = self.locate(target) else {
            return Outcome::Nothing;
        };
        if let Place::Variable(Storage::Local(number)) = place {
            let before = self.reload(&place, wanted && postfix);
            self.function.code.op_with(
                if increase {
                    Opcode::IncLcl
                } else {
                    Opcode::DecLcl
                },
                number,
            );
            return if postfix {
                before
            } else {
                self.reload(&place, wanted)
            };
        }
        self.load(&place);
        let before = (wanted && postfix).then(|| self.keep_copy(&place));
        self.op(if increase { Opcode::Inc } else { Opcode::Dec });
        let after = (wanted && !postfix).then(|| self.keep_copy(&place));
        self.store(&place);
        self.recover_copy(before.or(after))
    }

    fn reload(&mut self, place: &Place, wanted: bool) -> Outcome {
        if !wanted {
            return Outcome::Nothing;
        }
        self.load(place);
        Outcome::OnStack
    }

    /// Copies the top value to where it will outlast a store: below it, or else in a new local.
    fn keep_copy(&mut self, place: &Place) -> Option<Storage> {
        self.op(Opcode::Dup);
        let spare = (place.operand_count() > 0).then(|| Storage::Local(self.new_local()))?;
        self.store_variable(spare);
        Some(spare)
    }

    fn recover_copy(&mut self, copy: Option<Option<Storage>>) -> Outcome {
        let Some(spare) = copy else {
            return Outcome::Nothing;
        };
        if let Some(spare) = spare {
            self.load_variable(spare);
        }
        Outcome::OnStack
    }

    /// Evaluates the parts of a target.
    pub(super) fn locate(&mut self, target: &Expression) -> Option<Place> {
        let span = target.span;
        match &target.without_parentheses().kind {
            &ExpressionKind::Name(name) => match self.meaning(Identifier { name, span }) {
                Meaning::Variable(storage) => Some(Place::Variable(storage)),
                Meaning::Property => Some(Place::OwnProperty(name)),
                Meaning::Global(symbol) => {
                    let kind = symbol.description();
                    self.error(
                        span,
                        format!("`{name}` is {kind}, so it cannot be given a new value"),
                    );
                    None
                }
                Meaning::Unknown => None,
            },
            ExpressionKind::Member(object, property) if !object.is_redirection() => {
                self.locate_property(object, property)
            }
            ExpressionKind::Index(container, index) => self.nested(span, |this| {
                let place = if this.is_assignable(container) {
                    let place = this.locate(container)?;
                    this.load(&place);
                    Some(Box::new(place))
                } else {
                    this.push(container);
                    None
                };
                this.push(index);
                Some(Place::Element(place))
            }),
            _ => {
                self.report(
                    Diagnostic::error(span, "only a variable, a property or an element of a list can be given a new value")
                        .with_help("to compare two values, write `==`"),
                );
                None
            }
        }
    }

    fn locate_property(&mut self, object: &Expression, property: &Expression) -> Option<Place> {
        let ExpressionKind::Name(name) = property.kind else {
            self.push(object);
            self.push(property);
            return Some(Place::ComputedProperty);
        };
        self.check_property(Identifier {
            name,
            span: property.span,
        });
        if matches!(
            object.kind,
            ExpressionKind::Context(ContextValue::SelfObject)
        ) {
            self.require_self(Need::SelfObject, "self", object.span);
            return Some(Place::OwnProperty(name));
        }
        if let Some(Constant::Object(key)) = self.constant(object) {
            return Some(Place::ObjectProperty(key, name));
        }
        self.push(object);
        Some(Place::Property(name))
    }

    fn is_assignable(&mut self, expression: &Expression) -> bool {
        match &expression.without_parentheses().kind {
            &ExpressionKind::Name(name) => {
                self.variable(name).is_some()
                    || self.symbols.get(name).is_none_or(Symbol::is_property)
            }
            ExpressionKind::Member(object, _) => !object.is_redirection(),
            ExpressionKind::Index(..) => true,
            _ => false,
        }
    }

    /// Pushes the value in a place, and keeps what locates it.
    pub(super) fn load(&mut self, place: &Place) {
        let code = &mut self.function.code;
        match *place {
            Place::Variable(storage) => return self.load_variable(storage),
            Place::Element(_) => {
                code.op(Opcode::Dup2);
                return code.op(Opcode::Index);
            }
            Place::OwnProperty(name) => code.op_on(Opcode::GetPropSelf, Constant::Property(name)),
            Place::ObjectProperty(object, name) => {
                code.emit(
                    Opcode::ObjGetProp,
                    &[],
                    [Constant::Object(object), Constant::Property(name)],
                );
            }
            Place::Property(name) => {
                code.op(Opcode::Dup);
                code.op_on(Opcode::GetProp, Constant::Property(name));
            }
            Place::ComputedProperty => {
                code.op(Opcode::Dup2);
                code.op_with(Opcode::PtrCallProp, 0u8);
            }
        }
        code.op(Opcode::GetR0);
    }

    /// Pops a value, and then what locates the place.
    pub(super) fn store(&mut self, place: &Place) {
        if matches!(place, Place::ComputedProperty | Place::Element(_)) {
            self.function.code.emit(Opcode::SwapN, &[0, 2], []);
        }
        if place.operand_count() > 0 {
            self.op(Opcode::Swap);
        }
        self.store_from_below(place);
    }

    /// Pops the place's own operands, and then a value.
    fn store_from_below(&mut self, place: &Place) {
        let code = &mut self.function.code;
        match place {
            Place::Variable(storage) => self.store_variable(*storage),
            Place::OwnProperty(name) => code.op_on(Opcode::SetPropSelf, Constant::Property(*name)),
            Place::ObjectProperty(object, name) => {
                code.emit(
                    Opcode::ObjSetProp,
                    &[],
                    [Constant::Object(*object), Constant::Property(*name)],
                );
            }
            Place::Property(name) => code.op_on(Opcode::SetProp, Constant::Property(*name)),
            Place::ComputedProperty => code.op(Opcode::PtrSetProp),
            Place::Element(container) => {
                code.op(Opcode::SetInd);
                match container {
                    Some(container) => self.store(container),
                    None => code.op(Opcode::Disc),
                }
            }
        }
    }
}
