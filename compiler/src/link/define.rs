//! The second pass: builds each object from its definition, and queues its code.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::program::{Kind, Object, Origin, Program, Property, Value};
use crate::ast::{
    Expression, ExpressionKind, Identifier, Item, Mode, Module, ObjectBody, ObjectDefinition,
    Template, TemplateItem, Text,
};
use crate::codegen::{Folder, Role, Source, Task};
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::members::{self, Definition};
use crate::name::Name;
use crate::span::Span;
use crate::symbols::{ObjectKey, Symbol};

/// How much of an unnamed object's text goes into its label.
const LABEL_TEXT_LENGTH: usize = 40;
/// A generous guess, since room that is not used costs nothing and growing costs a copy.
const JOBS_PER_ITEM: usize = 6;

/// What earlier statements of a module have put in force.
pub struct Definer<'p, 'a> {
    pub program: &'p mut Program<'a>,
    /// Where each tagged rule is in `Program::rules`.
    pub tagged_rules: &'p mut FxHashMap<ObjectKey, usize>,
    pub templates: &'a [&'a Template],
    pub dictionary: Option<ObjectKey>,
    module_name: &'a str,
    plus_property: Option<Name>,
    /// The latest object at each depth of `+`.
    containers: Vec<ObjectKey>,
    object_count: i32,
    init_offset: i32,
    wants_group: bool,
    group: Option<ObjectKey>,
}

impl<'a> Program<'a> {
    pub fn define(&mut self, modules: &'a [Module], templates: &'a [Vec<&'a Template>]) {
        let item_count: usize = modules.iter().map(|module| module.items.len()).sum();
        self.jobs.reserve(item_count * JOBS_PER_ITEM);
        let mut tagged_rules = FxHashMap::default();
        for (index, (module, templates)) in (0..).zip(modules.iter().zip(templates)) {
            self.module = index;
            let mut definer = Definer {
                program: self,
                tagged_rules: &mut tagged_rules,
                templates: &[],
                dictionary: None,
                module_name: &module.name,
                plus_property: None,
                containers: Vec::new(),
                object_count: 0,
                init_offset: 0,
                wants_group: false,
                group: None,
            };
            for (position, item) in module.items.iter().enumerate() {
                definer.program.item = position;
                definer.item(item, templates);
            }
        }
    }

    /// Covers an intrinsic class's modifiers with a new, empty one.
    pub fn add_modifier(&mut self, class: ObjectKey) -> ObjectKey {
        let Object {
            older,
            origin,
            label,
            span,
            ..
        } = self.object(class);
        let layer = Object {
            kind: Kind::Modifier,
            origin: self.layer_origin(*origin),
            label: format!("{label}~{}", self.layers_below(class).count() + 1),
            module: self.module,
            span: *span,
            superclasses: older.iter().copied().collect(),
            older: *older,
            ..Object::default()
        };
        let key = self.add_object(layer);
        self.object_mut(class).older = Some(key);
        key
    }

    fn layer_origin(&self, named: Origin) -> Origin {
        match named {
            Origin::Named(name) => Origin::Layer(name, self.module),
            other => other,
        }
    }

    /// Newest first.
    pub fn layers_below(&self, key: ObjectKey) -> impl Iterator<Item = ObjectKey> {
        std::iter::successors(self.object(key).older, |&layer| self.object(layer).older)
    }
}

impl<'a> Definer<'_, 'a> {
    fn item(&mut self, item: &'a Item, all_templates: &'a [&'a Template]) {
        match item {
            Item::Object(definition) => self.top_level_object(definition),
            Item::Grammar(rule) => self.rule(rule),
            Item::Function(function) => self.function(function),
            Item::Properties(names) => names
                .iter()
                .for_each(|&name| self.program.declare_property(name)),
            Item::PlusProperty(name) => {
                self.program.declare_property(*name);
                self.plus_property = Some(name.name);
            }
            Item::Dictionary(name) => {
                self.dictionary = self.program.symbols.get(name.name).and_then(Symbol::object)
            }
            Item::Export { symbol, external } => {
                if self.program.symbols.get(symbol.name).is_none() {
                    self.program.declare_property(*symbol);
                }
                let external = external
                    .clone()
                    .unwrap_or_else(|| symbol.name.as_str().into());
                self.program.exports.push((*symbol, external));
            }
            Item::Template(template) => {
                self.templates = &all_templates[..=self.templates.len()];

                for item in &template.items {
                    if let TemplateItem::Slot { choices, .. } = item {
                        choices
                            .iter()
                            .for_each(|&(_, name)| self.program.declare_property(name));
                    }
                }
            }
            Item::InitOffset(offset) => self.init_offset = *offset,
            Item::SourceTextGroup(on) => self.wants_group = *on,
            _ => {}
        }
    }

    pub fn job(&mut self, source: Source<'a>, span: Span) -> usize {
        self.program.add_job(Task {
            source,
            span,
            templates: self.templates,
        })
    }

    fn top_level_object(&mut self, definition: &'a ObjectDefinition) {
        let body = &definition.body;
        let container = self.container(definition);
        let key = match definition.name {
            Some(name) => self.named(name.name, definition.mode),
            None => self.unnamed(self.label_for(body, container)),
        };
        let object = self.program.object_mut(key);
        if definition.mode != Mode::Modify {
            (object.is_class, object.is_transient) = (definition.is_class, definition.is_transient);
        }
        let is_instance = !object.is_class && object.kind == Kind::Ordinary;
        if is_instance || definition.depth > 0 {
            // Deeper entries stay, so a topic defined among `++` objects does not end their run.
            let depth = definition.depth as usize;
            self.containers
                .resize(self.containers.len().max(depth + 1), key);
            self.containers[depth] = key;
        }
        let modified = definition.name.filter(|_| definition.mode == Mode::Modify);
        self.fill(key, body, modified);
        if let (Some(container), Some(property)) = (container, self.plus_property) {
            self.supply(key, property, Constant::Object(container));
        }
    }

    fn container(&mut self, definition: &ObjectDefinition) -> Option<ObjectKey> {
        let depth = definition.depth.checked_sub(1)? as usize;
        let span = definition
            .name
            .map_or(definition.body.span, |name| name.span);
        if self.plus_property.is_none() {
            self.program.diagnostics.push(
                Diagnostic::error(
                    span,
                    "`+` puts an object in a container, but no property has been chosen for that",
                )
                .with_help("include the library's header, or write `+ property location;` first"),
            );
            self.plus_property = Some(Name::new("location"));
        }
        if depth >= self.containers.len() {
            let help = match self.containers.len() {
                0 => "define its container above it in this file, or remove the `+`".to_owned(),
                most => format!("the most that it can have here is `{}`", "+".repeat(most)),
            };
            let message = "this object has too many `+` signs, so there is nothing for it to be in";
            self.program
                .diagnostics
                .push(Diagnostic::error(span, message).with_help(help));
        }
        self.containers.get(depth).copied()
    }

    /// Makes way for a new definition of a name, and returns the empty object to fill.
    pub fn named(&mut self, name: Name, mode: Mode) -> ObjectKey {
        let program = &mut *self.program;
        let key = program
            .symbols
            .get(name)
            .and_then(Symbol::object)
            .expect("the first pass declared it");
        if let Kind::IntrinsicClass { .. } = program.object(key).kind {
            if program.object(key).older.is_none() {
                program.add_modifier(key);
            }
            return program.add_modifier(key);
        }
        let covered: Vec<ObjectKey> = program.layers_below(key).collect();
        let fresh = Object {
            kind: Kind::Ordinary,
            origin: Origin::Named(name),
            label: name.to_string(),
            module: program.module,
            ..Object::default()
        };
        let previous = std::mem::replace(program.object_mut(key), fresh);
        if mode == Mode::Modify {
            let (is_class, is_transient) = (previous.is_class, previous.is_transient);
            let origin = program.layer_origin(previous.origin);
            let label = format!("{name}~{}", covered.len() + 1);
            let layer = program.add_object(Object {
                origin,
                label,
                is_class: true,
                ..previous
            });
            let object = program.object_mut(key);
            (object.is_class, object.is_transient) = (is_class, is_transient);
            (object.older, object.superclasses) = (Some(layer), vec![layer]);
        } else {
            covered
                .into_iter()
                .for_each(|layer| *program.object_mut(layer) = Object::default());
        }
        key
    }

    pub fn unnamed(&mut self, label: String) -> ObjectKey {
        let module = self.program.module;
        self.program.add_object(Object {
            kind: Kind::Ordinary,
            label,
            module,
            ..Object::default()
        })
    }

    /// A label that edits elsewhere in the story are unlikely to change.
    fn label_for(&self, body: &ObjectBody, container: Option<ObjectKey>) -> String {
        let mut label = container
            .map(|key| self.program.object(key).label.clone())
            .unwrap_or_default();
        label.push('+');
        label.push_str(
            body.superclasses
                .first()
                .map_or("object", |class| class.name.as_str()),
        );
        let folder = Folder::global(&self.program.symbols);
        let detail = body.template.iter().find_map(|item| {
            match (&item.value.kind, folder.constant(&item.value)) {
                (_, Some(Constant::String(text))) => Some(format!("'{text:.LABEL_TEXT_LENGTH$}'")),
                (ExpressionKind::Name(name), _) => Some(name.to_string()),
                _ => None,
            }
        });
        if let Some(detail) = detail {
            _ = write!(label, " {detail}");
        }
        label
    }

    /// `modified` is the object's name if this is a `modify`.
    pub fn fill(&mut self, key: ObjectKey, body: &'a ObjectBody, modified: Option<Identifier>) {
        for &superclass in &body.superclasses {
            let class = self.program.checked(self.program.symbols.class(superclass));
            self.program.object_mut(key).superclasses.extend(class);
        }
        let object = self.program.object_mut(key);
        (object.span, object.dictionary) = (body.span, self.dictionary);
        let has_superclasses = object.superclasses.len() >= body.superclasses.len();
        let order = (modified.is_none() && !object.is_class).then(|| {
            self.object_count += 1;
            self.object_count
        });

        let classes = if modified.is_some() {
            modified.as_slice()
        } else {
            &body.superclasses
        };
        let mut errors = Vec::new();
        let definitions = members::flatten(
            body,
            classes,
            self.templates,
            &self.program.symbols,
            &mut errors,
        );
        // Without its class, an object would not fit a template either.
        if has_superclasses {
            self.program.diagnostics.append(&mut errors);
        }
        self.program
            .object_mut(key)
            .properties
            .reserve(definitions.len() + 2);
        for definition in definitions {
            self.property(key, definition);
        }

        if let Some(order) = order {
            self.supply(key, Name::new("sourceTextOrder"), Constant::Integer(order));
            if self.init_offset != 0 {
                // The start-up code adds this to `initPriority`, which may be inherited or computed.
                let name = Name::new("initPriorityOffset");
                self.program.declare_property(Identifier {
                    name,
                    span: body.span,
                });
                self.supply(key, name, Constant::Integer(self.init_offset));
            }
            if self.wants_group {
                let group = self.source_text_group();
                self.supply(key, Name::new("sourceTextGroup"), Constant::Object(group));
            }
        }
        let (object, construct) = (self.program.object(key), Name::new("construct"));
        if object.superclasses.len() > 1 && !object.defines(construct) {
            let job = self.job(Source::Constructor(object.superclasses.clone()), body.span);
            self.program
                .object_mut(key)
                .supply(construct, Value::Job(job));
        }
    }

    pub fn supply(&mut self, key: ObjectKey, name: Name, value: Constant) {
        self.program
            .object_mut(key)
            .supply(name, Value::Constant(value));
    }

    fn source_text_group(&mut self) -> ObjectKey {
        if let Some(group) = self.group {
            return group;
        }
        let file_name = self
            .module_name
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default();
        let group = self.unnamed(format!("<module {file_name}>"));
        self.supply(
            group,
            Name::new("sourceTextGroupName"),
            Constant::String(self.module_name.into()),
        );
        self.supply(
            group,
            Name::new("sourceTextGroupOrder"),
            Constant::Integer(self.program.module as i32 + 1),
        );
        *self.group.insert(group)
    }

    fn property(
        &mut self,
        key: ObjectKey,
        Definition {
            name,
            replace,
            value,
        }: Definition<'a>,
    ) {
        self.program.declare_property(name);
        if replace && self.program.object(key).older.is_none() {
            let error = Diagnostic::error(
                name.span,
                "`replace` can only be put before a property inside `modify`",
            );
            self.program
                .diagnostics
                .push(error.with_help("remove it: a property overrides an inherited one anyway"));
        }
        if replace {
            for layer in self.program.layers_below(key).collect::<Vec<_>>() {
                let layer = self.program.object_mut(layer);
                layer
                    .properties
                    .retain(|property| property.name.name != name.name);
                layer
                    .vocabulary
                    .retain(|(property, _)| *property != name.name);
            }
        }
        let is_vocabulary = self.program.symbols.get(name.name) == Some(Symbol::VOCABULARY);
        let value = match value {
            members::Value::Words(words) if is_vocabulary => {
                return self.vocabulary(key, name, words);
            }
            members::Value::Expression(word) if is_vocabulary => {
                return self.vocabulary(key, name, std::slice::from_ref(word));
            }
            _ if is_vocabulary => {
                let message = format!(
                    "`{}` is a dictionary property, so it takes only words in single quotes",
                    name.name
                );
                return self
                    .program
                    .diagnostics
                    .push(Diagnostic::error(name.span, message));
            }
            members::Value::Words(words) => {
                let message = format!(
                    "`{}` is not a dictionary property, so it takes only one string",
                    name.name
                );
                let error =
                    Diagnostic::error(words.get(1).map_or(name.span, |word| word.span), message);
                let help =
                    "write an apostrophe inside single quotes as \\', and a list as ['a', 'b']";
                return self.program.diagnostics.push(error.with_help(help));
            }
            members::Value::Expression(value) => {
                Value::Job(self.job(Source::Property(value), value.span))
            }
            members::Value::Static(value) => {
                let job = self.job(Source::Static(name.name, value), value.span);
                self.program.initializers.push(job);
                Value::Job(job)
            }
            members::Value::Method(function, parameters) => {
                let role = Role {
                    is_method: true,
                    is_constructor: name.name.as_str() == "construct",
                    ..Role::default()
                };
                Value::Job(self.job(
                    Source::Function {
                        function,
                        parameters,
                        role,
                    },
                    name.span,
                ))
            }
            members::Value::Object(body) => {
                let nested =
                    self.unnamed(format!("{}.{}", self.program.object(key).label, name.name));
                self.fill(nested, body, None);
                self.supply(nested, Name::new("lexicalParent"), Constant::Object(key));
                Value::Constant(Constant::Object(nested))
            }
        };
        self.program
            .object_mut(key)
            .properties
            .push(Property { name, value });
    }

    fn vocabulary(&mut self, key: ObjectKey, name: Identifier, words: &[Expression]) {
        let text = |word: &Expression| match &word.kind {
            ExpressionKind::String(text) => Ok(text.clone()),
            _ => Err(Diagnostic::error(
                word.span,
                "a dictionary word must be plain text in single quotes",
            )),
        };
        let words = self
            .program
            .checked(words.iter().map(text).collect::<Result<Vec<Text>, _>>());
        self.program
            .object_mut(key)
            .vocabulary
            .extend(words.map(|words| (name.name, words)));
    }
}
