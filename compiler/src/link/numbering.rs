//! Numbers objects and properties in the order that the reference compiler does.
//!
//! A name belongs to the first module that defines or mentions it. Within a module, names go by
//! their place in the symbol table, and unnamed objects follow as they were written. Names that tie
//! go by the module that defines them, latest first. A property that several modules define belongs
//! to the first module of all.

use std::cmp::Reverse;

use clew_image::{ObjectId, PropertyId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::declare::FIRST_PROPERTIES;
use super::program::{Kind, Origin, Program, Value, table_position};
use crate::ast::RuleItemKind;
use crate::codegen::{Compiled, Form, Product};
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::rules::each_item;
use crate::span::Span;
use crate::symbols::{ObjectKey, Symbol};

pub struct Numbers {
    /// By key.
    object_ids: Vec<ObjectId>,
    property_ids: FxHashMap<Name, PropertyId>,
    /// In the order of their numbers, from 1.
    pub objects: Vec<ObjectKey>,
    pub properties: Vec<Name>,
}

impl Numbers {
    pub fn object(&self, key: ObjectKey) -> ObjectId {
        self.object_ids[key.0 as usize]
    }

    pub fn property(&self, name: Name) -> PropertyId {
        self.property_ids[&name]
    }
}

struct Mentions {
    /// The first module for each object, by key.
    objects: Vec<u32>,
    properties: FxHashMap<Name, PropertyUse>,
}

struct PropertyUse {
    module: u32,
    first_definer: Option<u32>,
    sequence: usize,
    is_read: bool,
}

impl Mentions {
    fn object(&mut self, key: ObjectKey, module: u32) {
        let first = &mut self.objects[key.0 as usize];
        *first = module.min(*first);
    }

    fn property(&mut self, name: Name, module: u32, is_read: bool) -> &mut PropertyUse {
        let sequence = self.properties.len();
        let known = self.properties.entry(name).or_insert(PropertyUse {
            module,
            first_definer: None,
            sequence,
            is_read,
        });
        known.module = module.min(known.module);
        known.is_read |= is_read;
        known
    }

    fn definition(&mut self, name: Name, module: u32, is_read: bool) {
        let known = self.property(name, module, is_read);
        let earlier = known.first_definer.unwrap_or(module);
        if earlier != module {
            known.module = 0;
        }
        known.first_definer = Some(earlier.min(module));
    }

    fn constant(&mut self, value: &Constant, module: u32) {
        match value {
            Constant::Object(key) => self.object(*key, module),
            // `&name` is enough to make a property.
            Constant::Property(name) => self.definition(*name, module, true),
            Constant::List(items) => items.iter().for_each(|item| self.constant(item, module)),
            Constant::Chooser {
                class,
                count,
                order,
            } => {
                self.object(*class, module);
                for (name, _) in Constant::chooser_properties(*count, order) {
                    self.property(name, module, true);
                }
            }
            _ => {}
        }
    }
}

impl Program<'_> {
    /// Also returns the properties that something reads.
    pub fn number(&mut self, compiled: &[Compiled]) -> Option<(Numbers, FxHashSet<Name>)> {
        let mentions = self.mentions(compiled);
        if mentions.properties.len() >= PropertyId::MAX.into() {
            self.diagnostics.push(Diagnostic::error(
                Span::NOWHERE,
                "the story has more than 65,534 property names",
            ));
            return None;
        }
        let mut properties: Vec<(&Name, &PropertyUse)> = mentions.properties.iter().collect();
        let method_places = self.method_places();
        properties.sort_by_cached_key(|(name, usage)| {
            let place = (usage.sequence >= FIRST_PROPERTIES.len()).then(|| {
                let own = (usage.module, table_position(**name), 0);
                let place = method_places
                    .get(name)
                    .map_or(own, |&with_class| own.min(with_class));
                (place, Reverse(usage.first_definer))
            });
            (place, usage.sequence)
        });
        let read = properties
            .iter()
            .filter(|(_, usage)| usage.is_read)
            .map(|(name, _)| **name)
            .collect();
        let properties: Vec<Name> = properties.into_iter().map(|(name, _)| *name).collect();

        let place = |name| {
            (
                table_position(name),
                Reverse(self.declaration(name).module),
                self.declaration_index[&name],
            )
        };
        let mut objects: Vec<ObjectKey> = self.keyed_objects().map(|(key, _)| key).collect();
        objects.sort_by_cached_key(|&key| match self.object(key).origin {
            Origin::Layer(name, module) => (module, place(name), false),
            Origin::Named(name) => (mentions.objects[key.0 as usize], place(name), true),
            Origin::Unnamed => (self.object(key).module, (u32::MAX, Reverse(0), 0), false),
        });
        let mut object_ids = vec![0; self.objects.len()];
        for (id, key) in (1..).zip(&objects) {
            object_ids[key.0 as usize] = id;
        }
        let property_ids = properties.iter().copied().zip(1..).collect();
        Some((
            Numbers {
                object_ids,
                property_ids,
                objects,
                properties,
            },
            read,
        ))
    }

    /// Where each built-in method comes at the latest: with its class, in the order of declaration.
    fn method_places(&self) -> FxHashMap<Name, (u32, u32, usize)> {
        let mut places = FxHashMap::default();
        for (_, object) in self.keyed_objects() {
            if let (Kind::IntrinsicClass { metaclass }, Origin::Named(class)) =
                (object.kind, object.origin)
            {
                for (index, &method) in (1..).zip(&self.metaclasses[usize::from(metaclass)].methods)
                {
                    let place = (self.declaration(class).module, table_position(class), index);
                    let earliest = places.entry(method).or_insert(place);
                    *earliest = place.min(*earliest);
                }
            }
        }
        places
    }

    fn mentions(&self, compiled: &[Compiled]) -> Mentions {
        let mut mentions = Mentions {
            objects: vec![u32::MAX; self.objects.len()],
            properties: FxHashMap::with_capacity_and_hasher(
                self.declarations.len(),
                <_>::default(),
            ),
        };
        for (index, declaration) in self.declarations.iter().enumerate() {
            self.mention(
                declaration.identifier.name,
                declaration.module,
                index < FIRST_PROPERTIES.len(),
                &mut mentions,
            );
        }
        for &(name, module) in &self.property_definitions {
            mentions.definition(name, module, false);
        }

        for (symbol, _) in &self.exports {
            self.mention(symbol.name, u32::MAX, true, &mut mentions);
        }
        for (_, object) in self.keyed_objects() {
            object
                .superclasses
                .iter()
                .for_each(|&class| mentions.object(class, object.module));
            for property in &object.properties {
                if let Value::Constant(value) = &property.value {
                    mentions.property(property.name.name, u32::MAX, false);
                    mentions.constant(value, object.module);
                }
            }
        }
        for rule in &self.rules {
            each_item(rule.alternatives, &mut |item| {
                if let RuleItemKind::Symbol(name) = item.kind {
                    self.mention(name, self.object(rule.class).module, true, &mut mentions);
                }
            });
        }
        for (job, unit) in self.jobs.iter().zip(compiled) {
            match &unit.product {
                Product::Constant(value) => mentions.constant(value, job.module),
                Product::Display(_) => {}
                Product::Code(functions) => {
                    for fixup in functions.iter().flat_map(|function| &function.fixups) {
                        match (&fixup.value, fixup.form) {
                            (&Constant::Property(name), Form::Evaluated | Form::Assigned) => {
                                mentions.property(name, job.module, fixup.form == Form::Evaluated);
                            }
                            (value, _) => mentions.constant(value, job.module),
                        }
                    }
                }
            }
        }
        mentions
    }

    fn mention(&self, name: Name, module: u32, is_read: bool, mentions: &mut Mentions) {
        match self.symbols.get(name) {
            Some(Symbol::Property { .. }) => _ = mentions.property(name, module, is_read),
            symbol => symbol
                .and_then(Symbol::object)
                .into_iter()
                .for_each(|key| mentions.object(key, module)),
        }
    }
}
