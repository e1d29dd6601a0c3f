//! Objects that are defined inside an expression, and so are built each time it runs.

use clew_image::Opcode;

use super::expression::Outcome;
use super::{Generator, Product, missing_from_library};
use crate::ast::{Identifier, ObjectBody};
use crate::constant::Constant;
use crate::members::{self, Value};
use crate::name::Name;
use crate::symbols::Symbol;

impl Generator<'_> {
    /// Pushes the new object. If it is nested, the object around it is on top of the stack.
    pub(super) fn inline_object(&mut self, body: &ObjectBody, is_nested: bool) {
        const ROOT: &str = "TadsObject";
        let Some(root) = self.symbols.get(Name::new(ROOT)).and_then(Symbol::object) else {
            return self.report(missing_from_library(ROOT, body.span));
        };
        let height = self.function.code.height;
        for &superclass in body.superclasses.iter().rev() {
            let class = self.checked(self.symbols.class(superclass));
            self.push_constant(class.map_or(Constant::Nil, Constant::Object));
        }
        let create = [
            Constant::Object(root),
            Constant::Property(Name::new("createInstanceOf")),
        ];
        self.function.code.emit(
            Opcode::ObjCallProp,
            &[body.superclasses.len() as u32],
            create,
        );
        self.op(Opcode::GetR0);
        if is_nested {
            self.op(Opcode::Dup2);
            self.function.code.op_on(
                Opcode::SetProp,
                Constant::Property(Name::new("lexicalParent")),
            );
        }

        let construct = Name::new("construct");
        let definitions = members::flatten(
            body,
            &body.superclasses,
            self.templates,
            self.symbols,
            &mut self.remarks.diagnostics,
        );
        for definition in &definitions {
            self.function.code.set_height(height + 1);
            self.inline_property(definition.name, &definition.value);
        }
        if definitions
            .iter()
            .any(|definition| definition.name.name == construct)
        {
            self.op(Opcode::Dup);
            self.function
                .code
                .op_on(Opcode::GetProp, Constant::Property(construct));
        }
    }

    fn inline_property(&mut self, name: Identifier, value: &Value) {
        if self.symbols.get(name.name).is_none() && self.environment.run_time.is_none() {
            self.remarks.introduced.push(name.name);
        } else {
            self.check_property(name);
        }
        let property = Constant::Property(name.name);
        let method = match value {
            Value::Static(value) => {
                self.push(value);
                None
            }
            Value::Words(words) => {
                let list = self.list(&words.iter().collect::<Vec<_>>());
                self.push_outcome(list);
                None
            }
            Value::Object(body) => {
                self.nested(body.span, |this| this.inline_object(body, true));
                None
            }
            Value::Method(function, parameters) => {
                let number = self.written_function(function, parameters, true);
                Some(self.closure(number))
            }
            Value::Expression(value) => match self.fixed_value(value) {
                Some(Product::Constant(value)) => {
                    self.push_constant(value);
                    None
                }
                Some(Product::Display(text)) => {
                    self.push_constant(Constant::String(text));
                    Some(Outcome::OnStack)
                }
                _ => {
                    let number = self.expression_method(value);
                    Some(self.closure(number))
                }
            },
        };
        if let Some(method) = method {
            self.push_outcome(method);
            self.push_constant(property);
            self.function.code.op_with(Opcode::GetSpN, 2u8);
            self.function.code.emit(
                Opcode::CallProp,
                &[2],
                [Constant::Property(Name::new("setMethod"))],
            );
        } else {
            self.function.code.op_with(Opcode::GetSpN, 1u8);
            self.function.code.op_on(Opcode::SetProp, property);
        }
    }
}
