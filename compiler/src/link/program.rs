//! A whole program, as the linker's stages build it up.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::ast::{Alternative, Identifier, Text};
use crate::codegen::Task;
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::span::Span;
use crate::symbols::{FunctionKey, ObjectKey, Symbol, Symbols};

#[derive(Default)]
pub struct Program<'a> {
    pub symbols: Symbols,
    /// In the order in which the names were first declared.
    pub declarations: Vec<Declaration>,
    pub declaration_index: FxHashMap<Name, usize>,
    /// Each with the module that it is in, for the numbering.
    pub property_definitions: Vec<(Name, u32)>,

    /// By key.
    pub objects: Vec<Object>,
    /// By key.
    pub functions: Vec<Function>,
    pub jobs: Vec<Job<'a>>,
    pub metaclasses: Vec<Metaclass>,
    pub function_sets: Vec<Text>,
    pub exports: Vec<(Identifier, Text)>,
    pub rules: Vec<Rule<'a>>,
    pub multimethods: Vec<Multimethod>,
    /// The jobs of `static` properties, in the order in which they are to run.
    pub initializers: Vec<usize>,
    /// The module that is being worked on, and the item in it.
    pub module: u32,
    pub item: usize,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
pub struct Declaration {
    pub identifier: Identifier,
    pub module: u32,
    item: usize,
}

/// A piece of source to generate code for.
pub struct Job<'a> {
    pub task: Task<'a>,
    pub module: u32,
}

#[derive(Clone, Default)]
pub struct Object {
    pub kind: Kind,
    pub origin: Origin,
    /// Its name in the image's table of names, before that is made unique.
    pub label: String,
    pub module: u32,
    pub span: Span,
    pub is_class: bool,
    pub is_transient: bool,
    pub superclasses: Vec<ObjectKey>,
    /// The layer that `modify` has covered, which is also the only superclass.
    pub older: Option<ObjectKey>,
    pub properties: Vec<Property>,
    pub vocabulary: Vec<(Name, Vec<Text>)>,
    pub dictionary: Option<ObjectKey>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    /// Named by a definition that is yet to come, or dropped by `replace`.
    #[default]
    Absent,
    Ordinary,
    Dictionary,
    Production,
    IntrinsicClass {
        metaclass: u16,
    },
    Modifier,
}

/// Decides where an object comes in the numbering.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Origin {
    Named(Name),
    /// An earlier definition of this name, covered by a `modify` in this module.
    Layer(Name, u32),
    #[default]
    Unnamed,
}

#[derive(Clone)]
pub struct Property {
    pub name: Identifier,
    pub value: Value,
}

#[derive(Clone)]
pub enum Value {
    Constant(Constant),
    /// The product of this job.
    Job(usize),
}

pub struct Function {
    pub name: Name,
    /// Counts from 1 for definitions that `modify` has covered, and is 0 for the one in force.
    pub layer: u32,
    /// The number of definitions that it covers.
    pub covers: u32,
    pub job: Option<usize>,
}

pub struct Metaclass {
    pub identifier: Text,
    pub methods: Vec<Name>,
}

pub struct Rule<'a> {
    pub production: ObjectKey,
    pub class: ObjectKey,
    pub alternatives: &'a [Alternative],
    pub dictionary: Option<ObjectKey>,
}

/// One definition of a multi-method.
pub struct Multimethod {
    pub name: Identifier,
    pub definition: FunctionKey,
    pub types: Vec<Option<Identifier>>,
    pub unlimited: bool,
}

impl Object {
    pub fn defines(&self, name: Name) -> bool {
        self.properties
            .iter()
            .any(|property| property.name.name == name)
    }

    /// Gives a property that the compiler supplies its value, unless the author has.
    pub fn supply(&mut self, name: Name, value: Value) {
        if !self.defines(name) {
            let name = Identifier {
                name,
                span: Span::NOWHERE,
            };
            self.properties.push(Property { name, value });
        }
    }
}

impl<'a> Program<'a> {
    pub fn object(&self, key: ObjectKey) -> &Object {
        &self.objects[key.0 as usize]
    }

    pub fn object_mut(&mut self, key: ObjectKey) -> &mut Object {
        &mut self.objects[key.0 as usize]
    }

    pub fn keyed_objects(&self) -> impl Iterator<Item = (ObjectKey, &Object)> {
        (0..)
            .map(ObjectKey)
            .zip(&self.objects)
            .filter(|(_, object)| object.kind != Kind::Absent)
    }

    pub fn add_object(&mut self, object: Object) -> ObjectKey {
        self.objects.push(object);
        ObjectKey(self.objects.len() as u32 - 1)
    }

    pub fn add_function(&mut self, function: Function) -> FunctionKey {
        self.functions.push(function);
        FunctionKey(self.functions.len() as u32 - 1)
    }

    pub fn add_job(&mut self, task: Task<'a>) -> usize {
        self.jobs.push(Job {
            task,
            module: self.module,
        });
        self.jobs.len() - 1
    }

    pub fn checked<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|error| self.diagnostics.push(error)).ok()
    }

    pub fn unless_failed(&self) -> Option<()> {
        (!self.diagnostics.iter().any(Diagnostic::is_error)).then_some(())
    }

    /// Gives a new name its meaning.
    pub fn introduce(&mut self, identifier: Identifier, symbol: Symbol) {
        self.symbols.set(identifier.name, symbol);
        self.declaration_index
            .insert(identifier.name, self.declarations.len());
        self.declarations.push(Declaration {
            identifier,
            module: self.module,
            item: self.item,
        });
    }

    pub fn declaration(&self, name: Name) -> Declaration {
        self.declarations[self.declaration_index[&name]]
    }

    /// Sorts named objects as the reference's linker walks its symbol table, after all others.
    pub fn table_order(&self, key: ObjectKey) -> Option<(u32, Reverse<usize>)> {
        match self.object(key).origin {
            Origin::Named(name) => {
                Some((table_position(name), Reverse(self.declaration_index[&name])))
            }
            _ => None,
        }
    }

    pub fn declare_property(&mut self, identifier: Identifier) {
        self.property_definitions
            .push((identifier.name, self.module));
        match self.symbols.get(identifier.name) {
            None => self.introduce(identifier, Symbol::PROPERTY),
            Some(Symbol::Property { .. }) => {}
            Some(other) => self.conflict(identifier, Symbol::PROPERTY.description(), other),
        }
    }

    /// Reports a name with two meanings, once, and at the later of the two.
    pub fn conflict(&mut self, identifier: Identifier, kind: &str, other: Symbol) {
        let declared = self.declaration(identifier.name);
        let mut uses = [
            (declared.identifier.span, other.description()),
            (identifier.span, kind),
        ];
        if (declared.module, declared.item) > (self.module, self.item) {
            uses.reverse();
        }
        let [(earlier_span, earlier), (span, later)] = uses;
        let name = identifier.name;
        let message =
            format!("`{name}` cannot be the name of {later}, because it already names {earlier}");
        if self
            .diagnostics
            .iter()
            .all(|diagnostic| diagnostic.message != message)
        {
            let mut error = Diagnostic::error(span, message).with_help("choose another name");
            if earlier_span != Span::NOWHERE {
                error = error.with_note(earlier_span, "the name is first used here");
            }
            self.diagnostics.push(error);
        }
    }
}

/// The place of a name in the reference compiler's symbol table. Numbers are given out in that
/// order, and stories inherit it whenever they enumerate objects or properties.
pub fn table_position(name: Name) -> u32 {
    name.as_str()
        .bytes()
        .fold(0, |sum, byte| (sum + u32::from(byte)) % 512)
}
