//! Turns one function or property, with the anonymous functions inside it, into byte code.
//!
//! A variable that a closure captures lives in a context vector, which has to be known before the
//! variable's first use. So code with closures is generated twice: the first run finds the
//! captures, and the second makes use of them.

mod assembler;
mod assignment;
mod call;
mod condition;
mod decimal;
mod expression;
mod fold;
mod function;
mod inline_object;
mod invoke;
mod loops;
mod scope;
mod statement;
mod string;
mod transfer;

use std::borrow::Cow;
use std::sync::Arc;

pub use assembler::{Fixup, Form};
pub use call::missing_from_library;
pub use fold::Folder;

use crate::ast::{Expression, Function, Identifier, Parameters, Template, Text};
use crate::constant::Constant;
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::source_map::SourceFile;
use crate::span::Span;
use crate::symbols::{FunctionKey, ObjectKey, Symbols};
use function::FunctionState;
use scope::Captures;

/// How deeply statements and expressions may nest, which bounds the compiler's own stack.
const NESTING_LIMIT: u32 = 10_000;

/// The intrinsic classes that generated code creates without naming them.
#[derive(Clone, Copy, Debug)]
pub struct Metaclasses {
    pub tads_object: u16,
    pub list: u16,
    pub vector: u16,
    pub closure: u16,
    pub lookup_table: u16,
}

impl Metaclasses {
    /// `index_of` takes a name without its version.
    pub fn find(index_of: impl Fn(&str) -> Option<u16>) -> Option<Self> {
        Some(Self {
            tads_object: index_of("tads-object")?,
            list: index_of("list")?,
            vector: index_of("vector")?,
            closure: index_of("anon-func-ptr")?,
            lookup_table: index_of("lookuptable")?,
        })
    }
}

/// What all code of one build shares.
pub struct Environment<'a> {
    pub symbols: &'a Symbols,
    pub metaclasses: Metaclasses,
    pub files: &'a FileIndex,
    /// Whether functions carry line records.
    pub debug: bool,
    /// Present for code that is compiled while the story runs.
    pub run_time: Option<&'a Callers>,
}

/// What code compiled at run time can see of its callers.
#[derive(Debug, Default)]
pub struct Callers {
    /// Each with the stack frame object that holds it.
    pub variables: Vec<(Name, ObjectKey)>,
    /// A stored method context to run in.
    pub method_context: Option<ObjectKey>,
}

/// The source files of a build, numbered in an order that does not depend on threads.
#[derive(Debug, Default)]
pub struct FileIndex {
    pub paths: Vec<String>,
    /// In the order of their spans.
    files: Vec<(Arc<SourceFile>, u16)>,
    /// Where each starts, side by side for the search.
    bases: Vec<u32>,
}

impl FileIndex {
    pub fn new(files: Vec<Arc<SourceFile>>) -> Self {
        let mut paths: Vec<String> = files.iter().map(|file| file.path.clone()).collect();
        paths.sort();
        paths.dedup();
        let numbered = |file: Arc<SourceFile>| {
            let number = paths.partition_point(|path| *path < file.path);
            (file, number as u16)
        };
        Self {
            bases: files.iter().map(|file| file.base).collect(),
            files: files.into_iter().map(numbered).collect(),
            paths,
        }
    }

    /// The number of the file in which a span starts, and the line.
    fn locate(&self, span: Span) -> Option<(u16, u32)> {
        let after = self.bases.partition_point(|&base| base <= span.start);
        let (file, number) = &self.files[after.checked_sub(1)?];
        Some((*number, file.line_of(span.start)))
    }
}

/// Something to compile.
pub struct Task<'a> {
    pub source: Source<'a>,
    pub span: Span,
    /// Those in force for inline objects.
    pub templates: &'a [&'a Template],
}

pub enum Source<'a> {
    Function {
        function: &'a Function,
        parameters: Cow<'a, Parameters>,
        role: Role,
    },
    /// `name = value`
    Property(&'a Expression),
    /// An expression that is to be code, even if it is constant.
    Evaluation {
        value: &'a Expression,
        is_method: bool,
    },
    /// `name = static value`
    Static(Name, &'a Expression),
    /// Passes its arguments to each superclass's constructor.
    Constructor(Vec<ObjectKey>),
    /// Lists a grammar rule's name and the values of its `->` properties.
    GrammarInfo(Text, Vec<Name>),
    /// What the bare name of a multi-method calls.
    Dispatcher {
        own: FunctionKey,
        dispatch: FunctionKey,
    },
    /// Calls with constant arguments.
    Calls(Vec<(FunctionKey, Vec<Constant>)>),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Role {
    pub is_method: bool,
    pub is_constructor: bool,
    /// The function that this one modifies.
    pub replaced: Option<FunctionKey>,
    /// The multi-method's bare name, and this definition.
    pub multimethod: Option<(Name, FunctionKey)>,
}

#[derive(Debug)]
pub struct Compiled {
    pub product: Product,
    /// Whether an anonymous function in it keeps hold of `self`.
    pub shares_self: bool,
    /// Most code has none.
    pub remarks: Option<Box<Remarks>>,
}

#[derive(Debug, Default)]
pub struct Remarks {
    pub diagnostics: Vec<Diagnostic>,
    /// Names that nothing defines, and that were taken to be properties.
    pub assumed: Vec<Identifier>,
    /// Names that the code makes properties: by `&name`, or in an inline object.
    pub introduced: Vec<Name>,
}

#[derive(Debug)]
pub enum Product {
    Constant(Constant),
    /// A double-quoted string without embeddings.
    Display(Text),
    /// The function, then the anonymous functions in it.
    Code(Vec<Code>),
}

#[derive(Debug, Default)]
pub struct Code {
    /// From the method header to the end of the tables.
    pub bytes: Vec<u8>,
    pub fixups: Vec<Fixup>,
    pub lines: Vec<clew_image::LineRecord>,
}

pub fn compile(task: &Task, environment: &Environment) -> Compiled {
    let mut captures = Vec::new();
    loop {
        let mut generator = Generator {
            environment,
            symbols: environment.symbols,
            templates: task.templates,
            role: Role::default(),
            function: FunctionState::default(),
            enclosing: Vec::new(),
            captures,
            found_captures: false,
            finished: Vec::new(),
            nesting: 0,
            remarks: Remarks::default(),
        };
        let product = generator.task(task);
        if !generator.found_captures {
            let shares_self = generator
                .captures
                .first()
                .is_some_and(Captures::shares_self);
            let remarks = generator.remarks;
            let is_quiet = remarks.diagnostics.is_empty()
                && remarks.assumed.is_empty()
                && remarks.introduced.is_empty();
            return Compiled {
                product,
                shares_self,
                remarks: (!is_quiet).then(|| Box::new(remarks)),
            };
        }
        captures = generator.captures;
    }
}

struct Generator<'a> {
    environment: &'a Environment<'a>,
    symbols: &'a Symbols,
    templates: &'a [&'a Template],
    /// Of the outermost function.
    role: Role,
    function: FunctionState,
    /// The functions around the current one, outermost first.
    enclosing: Vec<FunctionState>,
    /// For each function, in the order in which they start.
    captures: Vec<Captures>,
    /// Whether `captures` has grown, which makes this run's code useless.
    found_captures: bool,
    finished: Vec<Code>,
    nesting: u32,
    remarks: Remarks,
}

impl Generator<'_> {
    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    /// A fault that recurs in one function, such as an unknown name, is reported once.
    fn report(&mut self, diagnostic: Diagnostic) {
        if self.remarks.diagnostics.iter().all(|earlier| {
            earlier.message != diagnostic.message || earlier.is_error() != diagnostic.is_error()
        }) {
            self.remarks.diagnostics.push(diagnostic);
        }
    }

    fn checked<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_err(|diagnostic| self.report(diagnostic)).ok()
    }

    /// Runs one level of the walk over the tree, unless it is too deep.
    fn nested<T: Default>(&mut self, span: Span, generate: impl FnOnce(&mut Self) -> T) -> T {
        if self.nesting == NESTING_LIMIT {
            self.error(span, "this code is nested too deeply to compile");
            return T::default();
        }
        self.nesting += 1;
        let result = generate(self);
        self.nesting -= 1;
        result
    }
}
