//! Defines functions, and writes the code that ties multi-methods together.

use std::borrow::Cow;

use super::define::Definer;
use super::program::{Function, Kind, Multimethod, Object, Program, Value};
use crate::ast::{FunctionDefinition, Identifier, Mode, Rest};
use crate::codegen::{Role, Source, Task, missing_from_library};
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::span::Span;
use crate::symbols::{FunctionKey, Symbol, multimethod_symbol};

/// The type of each positional parameter and whether more may follow, if this is a multi-method.
fn signature(definition: &FunctionDefinition) -> Option<(Vec<Option<Identifier>>, bool)> {
    let parameters = &definition.function.parameters;
    let types = parameters
        .list
        .iter()
        .filter(|parameter| !parameter.named)
        .map(|parameter| parameter.class);
    (definition.is_multimethod || types.clone().any(|class| class.is_some()))
        .then(|| (types.collect(), !matches!(parameters.rest, Rest::None)))
}

pub fn symbol_name(definition: &FunctionDefinition) -> Name {
    let name = definition.name.name;
    signature(definition).map_or(name, |(types, unlimited)| {
        multimethod_symbol(name, types, unlimited)
    })
}

impl<'a> Definer<'_, 'a> {
    pub fn function(&mut self, definition: &'a FunctionDefinition) {
        let key = self
            .program
            .function_named(symbol_name(definition))
            .expect("the first pass declared it");
        let mut role = Role {
            is_method: definition.is_method,
            ..Role::default()
        };
        if definition.mode == Mode::Modify {
            let current = &mut self.program.functions[key.0 as usize];
            current.covers += 1;
            let older = Function {
                layer: current.covers,
                ..*current
            };
            role.replaced = Some(self.program.add_function(older));
        }
        if let Some((types, unlimited)) = signature(definition) {
            role.multimethod = Some((definition.name.name, key));
            if definition.mode == Mode::Define {
                self.program.multimethods.push(Multimethod {
                    name: definition.name,
                    definition: key,
                    types,
                    unlimited,
                });
            }
        }
        let (function, span) = (&definition.function, definition.name.span);
        let job = self.job(
            Source::Function {
                function,
                parameters: Cow::Borrowed(&function.parameters),
                role,
            },
            span,
        );
        self.program.functions[key.0 as usize].job = Some(job);
    }
}

impl<'a> Program<'a> {
    pub fn function_named(&self, name: Name) -> Option<FunctionKey> {
        match self.symbols.get(name)? {
            Symbol::Function(key, _) => Some(key),
            _ => None,
        }
    }

    /// Adds a function for each bare name, and an initializer that registers every definition.
    pub fn complete_multimethods(&mut self) -> Option<()> {
        let multimethods = std::mem::take(&mut self.multimethods);
        let span = multimethods.first()?.name.span;
        let mut helper = |name| {
            self.checked(
                self.function_named(Name::new(name))
                    .ok_or_else(|| missing_from_library(name, span)),
            )
        };
        let (dispatch, register) = (helper("_multiMethodCall")?, helper("_multiMethodRegister")?);
        let build = helper("_multiMethodBuildBindings")?;

        let mut calls = Vec::new();
        for multimethod in &multimethods {
            let own = self.dispatcher(multimethod.name, dispatch)?;
            let mut types: Vec<Constant> = multimethod
                .types
                .iter()
                .map(|&class| self.parameter_type(class))
                .collect();
            if multimethod.unlimited {
                types.push(Constant::String("...".into()));
            }
            let arguments = [
                Constant::Function(own),
                Constant::Function(multimethod.definition),
                Constant::List(types.into()),
            ];
            calls.push((register, arguments.into()));
        }
        calls.push((build, Vec::new()));

        let job = self.generated_job(Source::Calls(calls), span);
        let mut initializer = Object {
            kind: Kind::Ordinary,
            label: "<multiMethodInit>".into(),
            module: self.module,
            ..Object::default()
        };
        initializer.supply(Name::new("construct"), Value::Job(job));
        self.add_object(initializer);
        self.initializers.insert(0, job);
        Some(())
    }

    fn generated_job(&mut self, source: Source<'a>, span: Span) -> usize {
        self.add_job(Task {
            source,
            span,
            templates: &[],
        })
    }

    fn dispatcher(&mut self, name: Identifier, dispatch: FunctionKey) -> Option<FunctionKey> {
        let own = self.function_named(name.name)?;
        match self.functions[own.0 as usize]
            .job
            .map(|job| &self.jobs[job].task)
        {
            None => {
                self.functions[own.0 as usize].job =
                    Some(self.generated_job(Source::Dispatcher { own, dispatch }, name.span))
            }
            Some(Task {
                source: Source::Dispatcher { .. },
                ..
            }) => {}
            Some(&Task { span, .. }) => {
                self.diagnostics.push(
                    Diagnostic::error(
                        span,
                        format!(
                            "`{}` is both an ordinary function and a multi-method",
                            name.name
                        ),
                    )
                    .with_note(name.span, "it is a multi-method here")
                    .with_help("write `multimethod` after this function's parameters"),
                );
                return None;
            }
        }
        Some(own)
    }

    fn parameter_type(&mut self, class: Option<Identifier>) -> Constant {
        let found = class
            .and_then(|class| self.checked(self.symbols.expect(class, "a class", Symbol::object)));
        // The library keeps its tables in the classes, and a built-in one needs a modifier for that.
        if let Some(key) = found.or_else(|| self.symbols.get(Name::new("Object"))?.object())
            && let Object {
                kind: Kind::IntrinsicClass { .. },
                older: None,
                ..
            } = self.object(key)
        {
            self.add_modifier(key);
        }
        found.map_or(Constant::Nil, Constant::Object)
    }
}
