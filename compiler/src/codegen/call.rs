//! Works out what a call refers to, and checks it.

use super::Generator;
use super::expression::{Meaning, Outcome};
use super::invoke::{Receiver, Selector, Target};
use super::scope::Need;
use crate::ast::{Argument, ContextValue, Expression, ExpressionKind, Identifier};
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::span::Span;
use crate::symbols::{Arity, FunctionKey, Symbol, multimethod_symbol};

const MOST_ARGUMENTS: usize = 127;

impl Expression {
    /// Whether `.name` after this calls a method for `self` without being a property of a value.
    pub(super) fn is_redirection(&self) -> bool {
        matches!(
            self.kind,
            ExpressionKind::Inherited(_) | ExpressionKind::Delegated(_)
        )
    }
}

impl Generator<'_> {
    pub(super) fn call(
        &mut self,
        callee: &Expression,
        arguments: &[Argument],
        span: Span,
        wanted: bool,
    ) -> Outcome {
        if arguments.len() > MOST_ARGUMENTS {
            self.error(span, "a call cannot have more than 127 arguments");
            return Outcome::Nothing;
        }
        let target = match &callee.kind {
            ExpressionKind::Member(object, property) => {
                Target::Method(self.receiver(object), self.selector(property))
            }
            ExpressionKind::Inherited(None)
                if !self.has_self()
                    && let Some((_, own)) = self.role.multimethod =>
            {
                return self.inherited_multimethod(own, arguments, span);
            }
            ExpressionKind::Inherited(_) | ExpressionKind::Delegated(_) => {
                Target::Method(self.receiver(callee), Selector::Current)
            }
            ExpressionKind::InheritedMultimethod { types, ellipsis } => {
                match self.multimethod_with(types, *ellipsis, callee.span) {
                    Some(function) => Target::Function(function),
                    None => return Outcome::Nothing,
                }
            }
            &ExpressionKind::New { class, transient } => {
                return self.new_object(class, transient, arguments);
            }
            ExpressionKind::Context(ContextValue::Replaced)
                if let Some(function) = self.role.replaced =>
            {
                Target::Function(function)
            }
            _ => match callee.without_parentheses().kind {
                ExpressionKind::Name(name) => {
                    let identifier = Identifier {
                        name,
                        span: callee.span,
                    };
                    match self.meaning(identifier) {
                        Meaning::Property => {
                            Target::Method(Receiver::SelfObject, Selector::Named(name))
                        }
                        Meaning::Global(Symbol::Object(_))
                            if self.environment.run_time.is_some() =>
                        {
                            Target::Pointer(callee)
                        }
                        Meaning::Global(symbol) => {
                            return self.call_symbol(symbol, identifier, arguments, wanted);
                        }
                        Meaning::Variable(_) | Meaning::Unknown => Target::Pointer(callee),
                    }
                }
                _ => {
                    self.refuse_plain_value(
                        callee,
                        "this is not a function, so it cannot be called",
                        |value| matches!(value, Constant::Function(_) | Constant::Property(_)),
                    );
                    Target::Pointer(callee)
                }
            },
        };
        self.call_with(target, None, arguments)
    }

    pub(super) fn call_symbol(
        &mut self,
        symbol: Symbol,
        callee: Identifier,
        arguments: &[Argument],
        wanted: bool,
    ) -> Outcome {
        let Identifier { name, span } = callee;
        let (target, arity) = match symbol {
            Symbol::Function(key, arity) => (Target::Function(key), arity),
            Symbol::Builtin { set, index, arity } => (Target::Builtin { set, index }, arity),
            _ => {
                self.error(
                    span,
                    format!(
                        "`{name}` is {}, so it cannot be called",
                        symbol.description()
                    ),
                );
                return Outcome::Nothing;
            }
        };
        let is_plain = |argument: &Argument| argument.name.is_none() && !argument.spread;
        let count = arguments
            .iter()
            .filter(|argument| is_plain(argument))
            .count();
        if !arguments.iter().any(|argument| argument.spread) && !arity.accepts(count) {
            self.error(
                span,
                format!("`{name}` takes {}, but is given {count}", describe(arity)),
            );
        }
        if matches!(target, Target::Builtin { .. })
            && name.as_str() == "rand"
            && count > 1
            && count == arguments.len()
        {
            return self.random_choice(target, arguments, wanted);
        }
        self.call_with(target, None, arguments)
    }

    /// `rand(a, b, c)` evaluates only the argument that it picks.
    fn random_choice(&mut self, rand: Target, arguments: &[Argument], wanted: bool) -> Outcome {
        let wanted = wanted
            && !arguments
                .iter()
                .all(|argument| argument.value.only_displays());
        self.push_integer(arguments.len() as i32);
        self.invoke(rand, 1);
        self.choose(arguments, 0, |this, argument| match wanted {
            true => this.push_any(&argument.value),
            false => this.discard(&argument.value),
        });
        if wanted {
            Outcome::OnStack
        } else {
            Outcome::Nothing
        }
    }

    /// Calls a built-in function that the language relies on. Its arguments are on the stack.
    pub(super) fn call_builtin(&mut self, name: &str, count: usize, span: Span) {
        match self.symbols.get(Name::new(name)) {
            Some(Symbol::Builtin { set, index, .. }) => {
                self.invoke(Target::Builtin { set, index }, count)
            }
            _ => self.report(missing_from_library(name, span)),
        }
    }

    fn receiver<'e>(&mut self, object: &'e Expression) -> Receiver<'e> {
        match &object.kind {
            ExpressionKind::Context(ContextValue::SelfObject) => {
                self.require_self(Need::SelfObject, "self", object.span);
                Receiver::SelfObject
            }
            ExpressionKind::Inherited(class) => {
                self.require_self(Need::MethodContext, "inherited", object.span);
                let class =
                    class.map(|class| self.symbols.expect(class, "a class", Symbol::object));
                Receiver::Inherited(class.and_then(|class| self.checked(class)))
            }
            ExpressionKind::Delegated(delegate) => {
                self.require_self(Need::MethodContext, "delegated", object.span);
                Receiver::Delegate(delegate)
            }
            _ => {
                if matches!(object.kind, ExpressionKind::Nil | ExpressionKind::True) {
                    self.error(
                        object.span,
                        "this is not an object, so it has no properties",
                    );
                }
                Receiver::Value(object)
            }
        }
    }

    fn selector<'e>(&mut self, property: &'e Expression) -> Selector<'e> {
        let ExpressionKind::Name(name) = property.kind else {
            return Selector::Computed(property);
        };
        self.check_property(Identifier {
            name,
            span: property.span,
        });
        Selector::Named(name)
    }

    /// Checks the name after a `.`.
    pub(super) fn check_property(&mut self, identifier: Identifier) {
        match self.symbols.get(identifier.name) {
            Some(Symbol::Property { .. }) => {}
            None if self.environment.run_time.is_none() => self.remarks.assumed.push(identifier),
            _ => {
                let property = self.symbols.expect(identifier, "a property", |symbol| {
                    symbol.is_property().then_some(())
                });
                self.checked(property);
            }
        }
    }

    fn new_object(
        &mut self,
        class: Identifier,
        transient: bool,
        arguments: &[Argument],
    ) -> Outcome {
        self.note_global();
        let metaclasses = self.environment.metaclasses;
        let found = self
            .symbols
            .expect(class, "a class", |symbol| match symbol {
                Symbol::Object(key) => Some((metaclasses.tads_object, Some(Constant::Object(key)))),
                Symbol::IntrinsicClass { metaclass, .. } => Some((metaclass, None)),
                _ => None,
            });
        let (metaclass, superclass) = self.checked(found).unwrap_or_default();
        self.call_with(
            Target::New {
                metaclass,
                transient,
            },
            superclass,
            arguments,
        )
    }

    /// Makes an instance of an intrinsic class from the values on the stack.
    pub(super) fn create(&mut self, metaclass: u16, count: usize) -> Outcome {
        self.invoke(
            Target::New {
                metaclass,
                transient: false,
            },
            count,
        );
        Outcome::InRegister
    }

    fn inherited_multimethod(
        &mut self,
        own: FunctionKey,
        arguments: &[Argument],
        span: Span,
    ) -> Outcome {
        const HELPER: &str = "_multiMethodCallInherited";
        let Some(Symbol::Function(helper, _)) = self.symbols.get(Name::new(HELPER)) else {
            self.report(missing_from_library(HELPER, span));
            return Outcome::Nothing;
        };
        self.call_with(
            Target::Function(helper),
            Some(Constant::Function(own)),
            arguments,
        )
    }

    fn multimethod_with(
        &mut self,
        types: &[Option<Identifier>],
        ellipsis: bool,
        span: Span,
    ) -> Option<FunctionKey> {
        let Some((name, _)) = self.role.multimethod else {
            self.error(
                span,
                "`inherited` with a list of types can only be used in a multi-method",
            );
            return None;
        };
        match self
            .symbols
            .get(multimethod_symbol(name, types.iter().copied(), ellipsis))
        {
            Some(Symbol::Function(key, _)) => Some(key),
            _ => {
                self.error(
                    span,
                    format!("no definition of `{name}` has exactly these types"),
                );
                None
            }
        }
    }
}

pub fn missing_from_library(name: &str, span: Span) -> Diagnostic {
    Diagnostic::error(
        span,
        format!("this needs `{name}` from the system library, which is not in the build"),
    )
    .with_help("add `#include <tads.h>` to the file, and `-lib system` to the project")
}

fn describe(arity: Arity) -> String {
    let noun = if arity.most() == 1 {
        "argument"
    } else {
        "arguments"
    };
    match arity {
        Arity {
            unlimited: true,
            required,
            ..
        } => format!("{required} or more arguments"),
        Arity {
            optional: 0,
            required,
            ..
        } => format!("{required} {noun}"),
        Arity { required, .. } => format!("{required} to {} arguments", arity.most()),
    }
}
