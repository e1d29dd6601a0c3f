//! Compiles source text for a story that is running.
//!
//! A story's tables are large and cannot leave the VM's thread, so only the names that the text
//! mentions are looked up, and the phases that need a deep stack work on copies of those.

use std::borrow::Cow;
use std::fmt::Write;

use clew_image::{
    DataHolder, Fragment, Global, GrammarAlternative, Literal, Macro, PropertyId, RunTimeCompiler,
    RunTimeScope,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{ExpressionKind, Item};
use crate::codegen::{
    self, Callers, Code, Environment, FileIndex, Metaclasses, Product, Role, Source, Task,
};
use crate::constant::{Constant, parse_big_number};
use crate::diagnostic::Diagnostic;
use crate::files::MemoryFiles;
use crate::lexer::{Kind, Token, scan_fragment};
use crate::name::Name;
use crate::parser::{parse_expression, parse_module};
use crate::preprocessor::{Preprocessed, Session};
use crate::project::Project;
use crate::rules::Expander;
use crate::source_map::SourceMap;
use crate::span::Span;
use crate::symbols::{Arity, FunctionKey, ObjectKey, Symbol, Symbols};
use crate::threads::with_deep_stack;

/// What generated code may use although the source does not name it.
const IMPLIED_NAMES: [&str; 12] = [
    "construct",
    "createInstanceOf",
    "createIterator",
    "getNextIndex",
    "lexicalParent",
    "listAttrs",
    "numItems",
    "OneOfIndexGen",
    "setMethod",
    "sprintf",
    "t3GetNamedArg",
    "TadsObject",
];

type Outcome<T> = Result<T, Vec<Diagnostic>>;

/// The compiler that a host hands to the VM.
pub struct DynamicCompiler;

impl RunTimeCompiler for DynamicCompiler {
    fn function(
        &self,
        source: &str,
        scope: &mut dyn RunTimeScope,
    ) -> Result<Vec<Fragment>, String> {
        let unit = Unit::new(source, scope).map_err(describe)?;
        let first = unit.text.tokens.first().map(|token| token.kind);
        let frames = names_in(&unit.text.tokens)
            .filter_map(|name| Some((name, ObjectKey(scope.frame_with(name.as_str())?))));
        let callers = Callers {
            variables: frames.collect(),
            method_context: scope
                .method_context()
                .filter(|_| first != Some(Kind::Method))
                .map(ObjectKey),
        };
        let metaclasses = Metaclasses::find(|name| scope.metaclass(name))
            .ok_or("the story lacks an intrinsic class that compiled code needs")?;
        let is_method = scope.has_self();
        deep(unit.may_nest(), || {
            unit.function(&callers, metaclasses, is_method)
        })
        .map_err(describe)
    }

    fn rule(
        &self,
        source: &str,
        scope: &mut dyn RunTimeScope,
    ) -> Result<Vec<GrammarAlternative>, String> {
        let unit =
            Unit::new(&format!("grammar _: {source}\n: object;"), scope).map_err(describe)?;
        deep(unit.may_nest(), || unit.rule()).map_err(describe)
    }
}

/// A thread costs many times what compiling a short text does.
fn deep<T: Send>(may_nest: bool, work: impl FnOnce() -> Outcome<T> + Send) -> Outcome<T> {
    if !may_nest {
        return work();
    }
    with_deep_stack(work).unwrap_or_else(|| Err(error("the compiler could not be started")))
}

fn error(message: impl Into<String>) -> Vec<Diagnostic> {
    vec![Diagnostic::error(Span::NOWHERE, message)]
}

fn describe(diagnostics: Vec<Diagnostic>) -> String {
    let errors = diagnostics.into_iter().filter(Diagnostic::is_error);
    errors
        .map(|error| error.message)
        .collect::<Vec<_>>()
        .join("\n")
}

fn unless_failed(diagnostics: Vec<Diagnostic>) -> Outcome<()> {
    if diagnostics.iter().any(Diagnostic::is_error) {
        Err(diagnostics)
    } else {
        Ok(())
    }
}

fn names_in(tokens: &[Token]) -> impl Iterator<Item = Name> {
    tokens
        .iter()
        .filter(|token| token.kind == Kind::Name)
        .map(|token| Name::new(token.text()))
}

/// A preprocessed text, and the meanings of the names in it.
#[derive(Default)]
struct Unit {
    sources: SourceMap,
    text: Preprocessed,
    symbols: Symbols,
    properties: FxHashMap<Name, PropertyId>,
}

impl Unit {
    fn new(source: &str, scope: &mut dyn RunTimeScope) -> Outcome<Self> {
        let mut unit = Self::default();
        unit.preprocess(source, scope)?;
        for name in names_in(&unit.text.tokens).chain(IMPLIED_NAMES.map(Name::new)) {
            let Some(global) = scope.global(name.as_str()) else {
                continue;
            };
            unit.symbols.set(
                name,
                match global {
                    Global::Object(handle) => Symbol::Object(ObjectKey(handle)),
                    Global::Production(handle) => Symbol::Production(ObjectKey(handle)),
                    Global::IntrinsicClass { object, metaclass } => Symbol::IntrinsicClass {
                        object: ObjectKey(object),
                        metaclass,
                    },
                    Global::Function(handle) => Symbol::Function(FunctionKey(handle), Arity::ANY),
                    Global::Builtin { set, index } => Symbol::Builtin {
                        set,
                        index,
                        arity: Arity::ANY,
                    },
                    Global::Enum(id) => Symbol::Enum { id, is_token: true },
                    Global::Property(id) => {
                        unit.properties.insert(name, id);
                        Symbol::PROPERTY
                    }
                },
            );
        }
        Ok(unit)
    }

    /// Whether its tree could be too deep for any thread's stack.
    fn may_nest(&self) -> bool {
        self.text.tokens.len() > 64
    }

    /// Starts again whenever `##` has made the name of a macro that was not yet defined.
    fn preprocess(&mut self, source: &str, scope: &mut dyn RunTimeScope) -> Outcome<()> {
        let (mut directives, mut asked) = (String::new(), FxHashSet::default());
        let mut unseen: Vec<Name> = names_in(&scan_fragment(source, Span::NOWHERE)).collect();
        for round in 0.. {
            let known = directives.len();
            while let Some(name) = unseen.pop() {
                if let Some(definition) = asked
                    .insert(name)
                    .then(|| scope.macro_named(name.as_str()))
                    .flatten()
                {
                    unseen.extend(names_in(&scan_fragment(
                        &definition.expansion,
                        Span::NOWHERE,
                    )));
                    write_definition(&mut directives, &definition);
                }
            }
            if round > 0 && directives.len() == known {
                break;
            }
            let has_macros = !directives.is_empty() || source.contains('#');
            self.text = deep(has_macros, || {
                let (project, files) = (
                    Project::empty(<_>::default(), <_>::default()),
                    MemoryFiles::default(),
                );
                let mut session = Session::new(&project, &files, &self.sources);
                unless_failed(session.predefine("<macros>", directives.clone()))?;
                let mut text = session.preprocess_text("<source>", format!("{source}\n"));
                unless_failed(std::mem::take(&mut text.diagnostics)).map(|()| text)
            })?;
            unseen.extend(names_in(&self.text.tokens));
        }
        Ok(())
    }

    fn function(
        &self,
        callers: &Callers,
        metaclasses: Metaclasses,
        is_method: bool,
    ) -> Outcome<Vec<Fragment>> {
        let expression = parse_expression(&self.text.tokens, Span::NOWHERE, &self.sources)
            .map_err(|error| vec![error])?;
        let source = match &expression.kind {
            ExpressionKind::Function { function, .. }
                if matches!(self.text.tokens[0].kind, Kind::Function | Kind::Method) =>
            {
                Source::Function {
                    function,
                    parameters: Cow::Borrowed(&function.parameters),
                    role: Role {
                        is_method,
                        ..Role::default()
                    },
                }
            }
            _ => Source::Evaluation {
                value: &expression,
                is_method,
            },
        };
        let environment = Environment {
            symbols: &self.symbols,
            metaclasses,
            files: &FileIndex::default(),
            debug: false,
            run_time: Some(callers),
        };
        let compiled = codegen::compile(
            &Task {
                source,
                span: expression.span,
                templates: &[],
            },
            &environment,
        );
        unless_failed(compiled.remarks.unwrap_or_default().diagnostics)?;
        let Product::Code(functions) = compiled.product else {
            return Err(error("this is not a function"));
        };
        functions
            .into_iter()
            .map(|code| self.fragment(code))
            .collect()
    }

    fn fragment(&self, code: Code) -> Outcome<Fragment> {
        let operands = code
            .fixups
            .iter()
            .map(|fixup| Ok((fixup.gap(), self.literal(&fixup.value)?)));
        Ok(Fragment {
            operands: operands.collect::<Outcome<_>>()?,
            code: code.bytes,
        })
    }

    fn property(&self, name: Name) -> Outcome<PropertyId> {
        self.properties
            .get(&name)
            .copied()
            .ok_or_else(|| error(format!("no property is named `{name}`")))
    }

    fn literal(&self, value: &Constant) -> Outcome<Literal> {
        Ok(match value {
            Constant::Nil => Literal::Simple(DataHolder::Nil),
            Constant::True => Literal::Simple(DataHolder::True),
            Constant::Integer(number) => Literal::Simple(DataHolder::Int(*number)),
            Constant::Enum(id) => Literal::Simple(DataHolder::Enum(*id)),
            Constant::Property(name) => {
                Literal::Simple(DataHolder::Property(self.property(*name)?))
            }
            Constant::Object(ObjectKey(handle)) | Constant::Function(FunctionKey(handle)) => {
                Literal::Existing(*handle)
            }
            Constant::String(text) => Literal::String(text.to_string()),
            Constant::Regex(text) => Literal::Regex(text.to_string()),
            Constant::BigNumber(text) => {
                Literal::BigNumber(parse_big_number(text).unwrap_or_default())
            }
            Constant::List(items) => Literal::List(
                items
                    .iter()
                    .map(|item| self.literal(item))
                    .collect::<Outcome<_>>()?,
            ),
            Constant::Anonymous(index) => Literal::Fragment(*index),
            Constant::Chooser {
                class,
                count,
                order,
            } => {
                let properties = Constant::chooser_properties(*count, order).into_iter();
                let properties = properties
                    .map(|(name, value)| Ok((self.property(name)?, self.literal(&value)?)));
                Literal::Instance {
                    class: class.0,
                    properties: properties.collect::<Outcome<_>>()?,
                }
            }
        })
    }

    fn rule(&self) -> Outcome<Vec<GrammarAlternative>> {
        let (items, diagnostics) = parse_module(&self.text, &self.sources);
        unless_failed(diagnostics)?;
        let [Item::Grammar(rule)] = &items[..] else {
            return Err(error("this is not a grammar rule"));
        };
        let expander = Expander {
            symbols: &self.symbols,
            object_id: &|key| key.0,
            property_id: &|name| self.properties[&name],
            match_class: 0,
        };
        expander
            .expand(&rule.alternatives)
            .map_err(|error| vec![error])
    }
}

fn write_definition(directives: &mut String, definition: &Macro) {
    _ = write!(directives, "#define {}", definition.name);
    if definition.function_like {
        let ellipsis = if definition.varargs { "..." } else { "" };
        _ = write!(
            directives,
            "({}{ellipsis})",
            definition.parameters.join(", ")
        );
    }
    let lines: Vec<&str> = definition
        .expansion
        .lines()
        .map(|line| line.trim_end_matches('\\'))
        .collect();
    _ = writeln!(directives, " {}", lines.join("\\\n"));
}
