//! The first pass: finds every global name that is not an ordinary property.

use std::cmp::Reverse;

use clew_image::split_version;

use super::functions::symbol_name;
use super::productions::rule_name;
use super::program::{Function, Kind, Metaclass, Object, Origin, Program, table_position};
use crate::ast::{
    FunctionDefinition, FunctionSet, Identifier, IntrinsicClass, Item, Mode, Module, ObjectBody,
    RuleItemKind,
};
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::rules::each_item;
use crate::span::Span;
use crate::symbols::{Arity, ObjectKey, Symbol};

/// Every image starts its list of intrinsic classes with these.
pub const FIRST_METACLASSES: [&str; 8] = [
    "tads-object",
    "list",
    "dictionary2",
    "grammar-production",
    "vector",
    "anon-func-ptr",
    "int-class-mod",
    "lookuptable",
];

/// The properties that every program has, from number 1.
pub const FIRST_PROPERTIES: [&str; 25] = [
    "construct",
    "finalize",
    "grammarInfo",
    "grammarTag",
    "miscVocab",
    "lexicalParent",
    "sourceTextOrder",
    "sourceTextGroup",
    "sourceTextGroupName",
    "sourceTextGroupOrder",
    "operator +",
    "operator -",
    "operator *",
    "operator /",
    "operator %",
    "operator ^",
    "operator <<",
    "operator >>",
    "operator >>>",
    "operator ~",
    "operator |",
    "operator &",
    "operator negate",
    "operator []",
    "operator []=",
];

impl Program<'_> {
    pub fn declare(&mut self, modules: &[Module]) {
        for name in FIRST_PROPERTIES {
            self.declare_property(Identifier {
                name: Name::new(name),
                span: Span::NOWHERE,
            });
        }
        for name in FIRST_METACLASSES {
            self.metaclass(&format!("{name}/000000"));
        }
        let mut enum_count = 0;
        for (index, module) in (0..).zip(modules) {
            self.module = index;
            self.declare_enums(module, &mut enum_count);
            for (position, item) in module.items.iter().enumerate() {
                self.item = position;
                self.declare_item(item);
            }
        }
    }

    pub fn check_rule_symbols(&mut self, modules: &[Module]) {
        for item in modules.iter().flat_map(|module| &module.items) {
            if let Item::Grammar(rule) = item {
                each_item(&rule.alternatives, &mut |item| {
                    if let RuleItemKind::Symbol(name) = item.kind {
                        self.check_rule_symbol(Identifier {
                            name,
                            span: item.span,
                        });
                    }
                });
            }
        }
    }

    fn declare_item(&mut self, item: &Item) {
        match item {
            Item::Object(object) => {
                if let Some(name) = object.name {
                    self.declare_object(name, object.mode, &object.body);
                }
            }
            Item::Grammar(rule) => {
                self.declare_repeatable(rule.production, Kind::Production, Symbol::Production);
                match rule_name(rule) {
                    Some(name) => self.declare_object(name, rule.mode, &rule.body),
                    None if rule.mode == Mode::Define => {}
                    None => self.diagnostics.push(
                        Diagnostic::error(
                            rule.production.span,
                            "only a grammar rule with a tag can be modified or replaced",
                        )
                        .with_help("put the rule's tag in parentheses after the production's name"),
                    ),
                }
            }
            Item::Production(name) => {
                self.declare_repeatable(*name, Kind::Production, Symbol::Production)
            }
            Item::Dictionary(name) => {
                self.declare_repeatable(*name, Kind::Dictionary, Symbol::Dictionary)
            }
            Item::DictionaryProperties(names) => {
                for &name in names {
                    self.declare_property(name);
                    if self.symbols.get(name.name) == Some(Symbol::PROPERTY) {
                        self.symbols.set(name.name, Symbol::VOCABULARY);
                    }
                }
            }
            Item::Function(function) => self.declare_function(function),
            Item::FunctionSet(set) => self.declare_function_set(set),
            Item::IntrinsicClass(class) => self.declare_intrinsic_class(class),
            _ => {}
        }
    }

    fn check_rule_symbol(&mut self, identifier: Identifier) {
        let name = identifier.name;
        if self.symbols.get(name).is_none() {
            let in_rules = |symbol| {
                matches!(
                    symbol,
                    Symbol::Production(_)
                        | Symbol::VOCABULARY
                        | Symbol::Enum { is_token: true, .. }
                )
            };
            let error =
                Diagnostic::error(identifier.span, format!("no grammar rule defines `{name}`"))
                    .with_help(format!(
                        "to match the word itself, put it in quotes: '{name}'"
                    ))
                    .with_suggestion(name.as_str(), self.symbols.names(in_rules));
            self.diagnostics.push(error);
            self.declare_repeatable(identifier, Kind::Production, Symbol::Production);
        }
    }

    fn named_object(&mut self, name: Identifier, kind: Kind) -> ObjectKey {
        self.add_object(Object {
            kind,
            origin: Origin::Named(name.name),
            label: name.name.to_string(),
            module: self.module,
            span: name.span,
            ..Object::default()
        })
    }

    fn declare_repeatable(
        &mut self,
        name: Identifier,
        kind: Kind,
        symbol: fn(ObjectKey) -> Symbol,
    ) {
        match self.symbols.get(name.name) {
            None => {
                let key = self.named_object(name, kind);
                self.introduce(name, symbol(key));
            }
            Some(known) if known.object().map(symbol) == Some(known) => {}
            Some(other) => self.conflict(name, symbol(ObjectKey(0)).description(), other),
        }
    }

    fn declare_object(&mut self, name: Identifier, mode: Mode, body: &ObjectBody) {
        match (self.symbols.get(name.name), mode) {
            (Some(Symbol::Object(_) | Symbol::IntrinsicClass { .. }), Mode::Modify) => return,
            (Some(Symbol::Object(_)), Mode::Replace) => {}
            (Some(Symbol::Object(_)), Mode::Define) => self.defined_twice(name, name.name),
            (Some(other), Mode::Define) => self.conflict(name, "an object or class", other),
            (Some(other), _) => {
                let message = format!(
                    "`{}` is {}, so it cannot be changed in this way",
                    name.name,
                    other.description()
                );
                self.diagnostics.push(Diagnostic::error(name.span, message));
            }
            (None, _) => {
                if mode != Mode::Define {
                    self.nothing_to_change(name, mode, |symbol| symbol.object().is_some());
                }
                let key = self.named_object(name, Kind::Absent);
                self.introduce(name, Symbol::Object(key));
            }
        }
        self.symbols.set_superclasses(name.name, &body.superclasses);
    }

    fn declare_function(&mut self, definition: &FunctionDefinition) {
        let name = Identifier {
            name: symbol_name(definition),
            ..definition.name
        };
        if name.name != definition.name.name {
            self.declare_dispatcher(definition.name);
        }
        let arity = Arity::of(&definition.function.parameters);
        match (self.symbols.get(name.name), definition.mode) {
            (Some(Symbol::Function(..)), Mode::Define) => {
                self.defined_twice(definition.name, name.name)
            }
            (Some(Symbol::Function(key, _)), _) => {
                self.symbols.set(name.name, Symbol::Function(key, arity))
            }
            (Some(other), _) => self.conflict(name, "a function", other),
            (None, mode) => {
                if mode != Mode::Define {
                    self.nothing_to_change(definition.name, mode, |symbol| {
                        matches!(symbol, Symbol::Function(..))
                    });
                }
                self.introduce_function(name, arity);
            }
        }
    }

    fn declare_dispatcher(&mut self, name: Identifier) {
        match self.symbols.get(name.name) {
            None => self.introduce_function(name, Arity::ANY),
            Some(Symbol::Function(..)) => {}
            Some(other) => self.conflict(name, "a multi-method", other),
        }
    }

    fn introduce_function(&mut self, name: Identifier, arity: Arity) {
        let key = self.add_function(Function {
            name: name.name,
            layer: 0,
            covers: 0,
            job: None,
        });
        self.introduce(name, Symbol::Function(key, arity));
    }

    pub fn defined_twice(&mut self, Identifier { name, span }: Identifier, symbol: Name) {
        self.diagnostics.push(
            Diagnostic::error(span, format!("`{name}` is defined twice"))
                .with_note(
                    self.declaration(symbol).identifier.span,
                    "it is first defined here",
                )
                .with_help("choose another name, or use `modify` or `replace` to change the first"),
        );
    }

    fn nothing_to_change(
        &mut self,
        Identifier { name, span }: Identifier,
        mode: Mode,
        similar: fn(Symbol) -> bool,
    ) {
        let verb = if mode == Mode::Modify {
            "modify"
        } else {
            "replace"
        };
        let error = Diagnostic::error(span, format!("there is no earlier `{name}` to {verb}"))
            .with_help("the original has to come first, in this file or in one listed before it")
            .with_suggestion(name.as_str(), self.symbols.names(similar));
        self.diagnostics.push(error);
    }

    fn declare_enums(&mut self, module: &Module, count: &mut u32) {
        let mut enums = Vec::new();
        for (position, item) in module.items.iter().enumerate() {
            if let Item::Enum { token, names } = item {
                enums.extend(names.iter().map(|&name| (name, *token, position)));
            }
        }
        let mut order: Vec<usize> = (0..enums.len()).collect();
        order.sort_by_cached_key(|&index| (table_position(enums[index].0.name), Reverse(index)));
        for (name, is_token, position) in order.into_iter().map(|index| enums[index]) {
            self.item = position;
            match self.symbols.get(name.name) {
                None => {
                    *count += 1;
                    self.introduce(
                        name,
                        Symbol::Enum {
                            id: *count,
                            is_token,
                        },
                    );
                }
                Some(Symbol::Enum {
                    id,
                    is_token: was_token,
                }) => {
                    self.symbols.set(
                        name.name,
                        Symbol::Enum {
                            id,
                            is_token: is_token || was_token,
                        },
                    );
                }
                Some(other) => self.conflict(name, "an enum", other),
            }
        }
    }

    fn declare_function_set(&mut self, declaration: &FunctionSet) {
        let (base, version) = split_version(&declaration.identifier);
        let sets = &mut self.function_sets;
        let set = sets
            .iter()
            .position(|known| split_version(known).0 == base)
            .unwrap_or_else(|| {
                sets.push(declaration.identifier.clone());
                sets.len() - 1
            });
        if split_version(&sets[set]).1 < version {
            sets[set] = declaration.identifier.clone();
        }
        for (index, function) in (0..=u16::MAX).zip(&declaration.functions) {
            let symbol = Symbol::Builtin {
                set: set as u16,
                index,
                arity: Arity::of(&function.parameters),
            };
            match self.symbols.get(function.name.name) {
                None => self.introduce(function.name, symbol),
                Some(Symbol::Builtin { .. }) => {}
                Some(other) => self.conflict(function.name, symbol.description(), other),
            }
        }
    }

    /// The index of an intrinsic class. The image asks for the highest version that is named.
    fn metaclass(&mut self, identifier: &str) -> usize {
        let (base, version) = split_version(identifier);
        let classes = &mut self.metaclasses;
        let Some(index) = classes
            .iter()
            .position(|known| split_version(&known.identifier).0 == base)
        else {
            classes.push(Metaclass {
                identifier: identifier.into(),
                methods: Vec::new(),
            });
            return classes.len() - 1;
        };
        if split_version(&classes[index].identifier).1 < version {
            classes[index].identifier = identifier.into();
        }
        index
    }

    fn declare_intrinsic_class(&mut self, class: &IntrinsicClass) {
        let index = self.metaclass(&class.identifier);
        let methods = &mut self.metaclasses[index].methods;
        methods.extend(
            class
                .methods
                .iter()
                .skip(methods.len())
                .map(|method| method.name.name),
        );
        class
            .methods
            .iter()
            .for_each(|method| self.declare_property(method.name));

        let metaclass = index as u16;
        match self.symbols.get(class.name.name) {
            None => {
                let object = self.named_object(class.name, Kind::IntrinsicClass { metaclass });
                self.introduce(class.name, Symbol::IntrinsicClass { object, metaclass });
            }
            Some(Symbol::IntrinsicClass {
                metaclass: known, ..
            }) if known == metaclass => {}
            Some(other) => self.conflict(class.name, "a built-in class", other),
        }
    }
}
