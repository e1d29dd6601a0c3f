//! The parts of an image that name things: for the VM, for debuggers and for Clew itself.

use std::collections::hash_map::Entry;

use clew_image::{
    DataHolder, Export, Image, ImageError, LineRow, LineTable, Metaclass, Names, Owner, SourceFile,
    SourceLine, SymbolKind,
};
use rustc_hash::FxHashMap;

use super::declare::FIRST_PROPERTIES;
use super::placement::{Holder, Placement};
use super::program::{Kind, Origin};
use crate::ast::Identifier;
use crate::codegen::FileIndex;
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::symbols::{ObjectKey, Symbol};

const OWN_EXPORTS: [(&str, &str); 5] = [
    ("Constructor", "construct"),
    ("Destructor", "finalize"),
    ("GrammarProd.grammarInfo", "grammarInfo"),
    ("GrammarProd.grammarTag", "grammarTag"),
    ("GrammarProd.miscVocab", "miscVocab"),
];

/// All but the names of the objects, some of which are still being made.
pub struct Tables {
    symbols: Vec<clew_image::Symbol>,
    names: Names,
    lines: LineTable,
}

impl Tables {
    /// `labels` are those of all objects, in order. Only a debug build lists its files.
    pub fn add_to<'l>(
        mut self,
        image: &mut Image,
        labels: impl Iterator<Item = &'l String>,
        debugged: Option<&FileIndex>,
    ) -> Result<(), ImageError> {
        let mut counts = FxHashMap::with_capacity_and_hasher(labels.size_hint().0, <_>::default());
        let unique = |label| match counts.entry(label) {
            Entry::Vacant(entry) => {
                entry.insert(1);
                String::clone(label)
            }
            Entry::Occupied(mut entry) => {
                *entry.get_mut() += 1;
                format!("{label}#{}", entry.get())
            }
        };
        self.names.objects = (1..).zip(labels.map(unique)).collect();
        if let Some(files) = debugged {
            image.method_headers = self
                .names
                .functions
                .iter()
                .map(|(offset, _)| *offset)
                .collect();
            image.source_files = source_files(files, &self.lines);
        }
        image.symbols = self.symbols;
        image.extra_blocks = vec![self.names.to_block()?, self.lines.to_block()?];
        Ok(())
    }
}

impl Placement<'_, '_> {
    pub fn add_linkage(&self, image: &mut Image) -> Result<(), Diagnostic> {
        let (program, numbers) = (self.program, self.numbers);
        image.function_sets = program
            .function_sets
            .iter()
            .map(|set| set.to_string())
            .collect();
        image
            .metaclasses
            .extend(program.metaclasses.iter().map(|class| {
                Metaclass {
                    name: class.identifier.to_string(),
                    properties: class
                        .methods
                        .iter()
                        .map(|&method| numbers.property(method))
                        .collect(),
                }
            }));

        let operators = FIRST_PROPERTIES
            .into_iter()
            .filter(|name| name.starts_with("operator "));
        let own = OWN_EXPORTS
            .into_iter()
            .chain(operators.map(|name| (name, name)));
        let own = own.map(|(external, name)| (external, numbers.property(Name::new(name))));
        for (name, id) in own.chain([("LastProp", numbers.properties.len() as u16 + 1)]) {
            image.exports.push(Export {
                name: name.into(),
                value: DataHolder::Property(id),
            });
        }
        for (symbol, external) in &program.exports {
            let value = self.exported_value(*symbol)?;
            match image.export(external) {
                None => image.exports.push(Export {
                    name: external.to_string(),
                    value,
                }),
                Some(earlier) if earlier == value => {}
                Some(_) => {
                    return Err(Diagnostic::error(
                        symbol.span,
                        format!("something else is already exported as '{external}'"),
                    ));
                }
            }
        }
        Ok(())
    }

    fn exported_value(&self, name: Identifier) -> Result<DataHolder, Diagnostic> {
        self.program
            .symbols
            .expect(
                name,
                "an object, a property or a function",
                |symbol| match symbol {
                    Symbol::Property { .. } => Some(symbol),
                    Symbol::Function(..) => Some(symbol),
                    _ => symbol.object().map(Symbol::Object),
                },
            )
            .map(|symbol| match symbol {
                Symbol::Object(key) => DataHolder::Object(self.numbers.object(key)),
                Symbol::Function(key, _) => DataHolder::Function(self.function(key)),
                _ => DataHolder::Property(self.numbers.property(name.name)),
            })
    }

    pub fn tables(&self, files: &FileIndex) -> Tables {
        let symbols = self.symbols();
        Tables {
            names: self.names(&symbols),
            lines: self.lines(files),
            symbols,
        }
    }

    fn symbols(&self) -> Vec<clew_image::Symbol> {
        let (program, numbers) = (self.program, self.numbers);
        let mut modifiers = FxHashMap::default();
        for (key, object) in program
            .keyed_objects()
            .filter(|(_, object)| object.kind == Kind::Ordinary)
        {
            modifiers.extend(object.older.map(|older| (older, numbers.object(key))));
        }
        let object = |key: ObjectKey| SymbolKind::Object {
            id: numbers.object(key),
            modified_by: modifiers.get(&key).copied().unwrap_or(0),
        };
        let mut symbols = Vec::with_capacity(program.declarations.len());
        for name in program
            .declarations
            .iter()
            .map(|declaration| declaration.identifier.name)
        {
            let kind = match program.symbols.get(name) {
                None | Some(Symbol::Property { .. }) => continue,
                Some(Symbol::Object(key) | Symbol::Dictionary(key) | Symbol::Production(key)) => {
                    object(key)
                }
                Some(Symbol::IntrinsicClass { object, metaclass }) => SymbolKind::IntrinsicClass {
                    metaclass,
                    object: numbers.object(object),
                },
                Some(Symbol::Enum { id, is_token }) => SymbolKind::Enum { id, is_token },
                Some(Symbol::Function(key, arity)) => SymbolKind::Function {
                    offset: self.function(key),
                    arguments: arity.required,
                    optional_arguments: arity.optional,
                    varargs: arity.unlimited,
                    returns_value: true,
                },
                Some(Symbol::Builtin { set, index, arity }) => SymbolKind::Builtin {
                    set,
                    index,
                    min_arguments: arity.required,
                    max_arguments: arity.most(),
                    varargs: arity.unlimited,
                    returns_value: true,
                },
            };
            symbols.push(clew_image::Symbol {
                name: name.to_string(),
                kind,
            });
        }
        for (id, &name) in (1..).zip(&numbers.properties) {
            let is_dictionary = program.symbols.get(name) == Some(Symbol::VOCABULARY);
            symbols.push(clew_image::Symbol {
                name: name.to_string(),
                kind: SymbolKind::Property { id, is_dictionary },
            });
        }
        for (key, _) in program
            .keyed_objects()
            .filter(|(_, layer)| matches!(layer.origin, Origin::Layer(..)))
        {
            symbols.push(clew_image::Symbol {
                name: format!(" {:x}", numbers.object(key)),
                kind: object(key),
            });
        }
        symbols
    }

    fn names(&self, symbols: &[clew_image::Symbol]) -> Names {
        let numbers = self.numbers;
        let mut names = Names {
            properties: (1..)
                .zip(numbers.properties.iter().map(Name::to_string))
                .collect(),
            ..Names::default()
        };
        for symbol in symbols {
            if let SymbolKind::Enum { id, .. } = symbol.kind {
                names.enums.push((id, symbol.name.clone()));
            }
        }
        for (job, holder) in self.holders.iter().enumerate() {
            let mut offsets = self.functions_of(job).map(|(offset, _)| offset);
            let (Some(outermost), Some(holder)) = (offsets.next(), *holder) else {
                continue;
            };
            names.functions.push((
                outermost,
                match holder {
                    Holder::Function(key) => Owner::Function(self.function_label(key)),
                    Holder::Property(key, name) => Owner::Method {
                        object: numbers.object(key),
                        property: numbers.property(name),
                    },
                },
            ));
            names.functions.extend(
                offsets
                    .zip(1..)
                    .map(|(offset, ordinal)| (offset, Owner::Anonymous { outermost, ordinal })),
            );
        }
        names
    }

    /// Files are named without their folders, which would tell players about the author's machine.
    fn lines(&self, files: &FileIndex) -> LineTable {
        let file_name = |path: &String| {
            path.rsplit(['/', '\\'])
                .next()
                .unwrap_or_default()
                .to_owned()
        };
        let mut table = LineTable {
            files: files.paths.iter().map(file_name).collect(),
            rows: Vec::new(),
        };
        for (start, code) in (0..self.compiled.len()).flat_map(|job| self.functions_of(job)) {
            let rows = code.lines.iter().map(|record| LineRow {
                offset: start + u32::from(record.offset),
                file: record.file,
                line: record.line,
            });
            table.rows.extend(rows);
        }
        table.rows.dedup_by_key(|row| (row.file, row.line));
        table
    }
}

fn source_files(files: &FileIndex, lines: &LineTable) -> Vec<SourceFile> {
    let file = |(master, path): (u16, &String)| SourceFile {
        name: path.clone(),
        master,
        lines: Vec::new(),
    };
    let mut files: Vec<SourceFile> = (0..=u16::MAX).zip(&files.paths).map(file).collect();
    for row in &lines.rows {
        files[usize::from(row.file)].lines.push(SourceLine {
            line: row.line,
            code_offset: row.offset,
        });
    }
    for file in &mut files {
        file.lines.sort_by_key(|line| line.line);
        file.lines.dedup_by_key(|line| line.line);
    }
    files
}
