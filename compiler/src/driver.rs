//! Runs the phases of a build, with the modules side by side.

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;

use clew_image::Image;
use rustc_hash::FxHashSet;

use crate::ast::{Item, Module};
use crate::diagnostic::Diagnostic;
use crate::files::{Files, Remembered};
use crate::link::link;
use crate::parser::parse_module;
use crate::preprocessor::{Macros, Preprocessed, Session, macro_table};
use crate::project::{ModuleFile, Project};
use crate::source_map::SourceMap;
use crate::span::Span;
pub use crate::threads::Leftovers;
use crate::threads::{largest_first, with_deep_stack, with_leftovers};

/// What is said while a story is built.
#[derive(Debug, Default)]
pub struct Messages {
    pub diagnostics: Vec<Diagnostic>,
    /// From `#pragma message`.
    pub notices: Vec<String>,
}

impl Messages {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// A fault in a header is met by every module that includes it, and is worth saying once.
    fn drop_repeats(&mut self) {
        let mut seen = FxHashSet::default();
        self.diagnostics
            .retain(|diagnostic| seen.insert((diagnostic.span, diagnostic.message.clone())));
    }
}

/// Compiles and links a project. Static initialisers and preinit are left for the VM to run.
pub fn compile(
    project: &Project,
    files: &dyn Files,
    sources: &SourceMap,
    messages: &mut Messages,
) -> Option<(Image, Leftovers)> {
    let parsed = parse(project, files, sources, messages);
    if messages.has_errors() {
        with_deep_stack(|| drop(parsed));
        return None;
    }
    let (files, debug) = (sources.files(), project.options.debug);
    let macros = macro_table(&parsed.macros);
    let linked = with_leftovers(move |hand_over| link(&parsed.modules, files, debug, hand_over));
    let failed = |error: &std::io::Error| {
        let message = format!("the compiler could not start a thread: {error}");
        messages
            .diagnostics
            .push(Diagnostic::error(Span::NOWHERE, message));
    };
    let ((image, diagnostics), leftovers) = linked.inspect_err(failed).ok()?;
    messages.diagnostics.extend(diagnostics);
    Some((Image { macros, ..image? }, leftovers))
}

pub fn check_syntax(
    project: &Project,
    files: &dyn Files,
    sources: &SourceMap,
    messages: &mut Messages,
) {
    with_deep_stack(|| drop(parse(project, files, sources, messages)));
}

/// Every module in link order, and the macros that each ends with.
#[derive(Default)]
pub struct Parsed {
    pub modules: Vec<Module>,
    pub macros: Vec<Arc<Macros>>,
}

pub fn parse(
    project: &Project,
    files: &dyn Files,
    sources: &SourceMap,
    messages: &mut Messages,
) -> Parsed {
    let results = each_module(project, files, sources, messages, |file, preprocessed| {
        let mut module = Module {
            name: file.name.clone(),
            items: Vec::new(),
        };
        if !preprocessed.diagnostics.iter().any(Diagnostic::is_error) {
            let (items, diagnostics) = parse_module(preprocessed, sources);
            module.items = items;
            preprocessed.diagnostics.extend(diagnostics);
        }
        (
            module,
            preprocessed.prelude.take(),
            std::mem::take(&mut preprocessed.macros),
        )
    });
    let mut parsed = Parsed::default();
    let mut seen = FxHashSet::default();
    for (mut module, prelude, macros) in results {
        let prelude = prelude.filter(|prelude| matches!(prelude.parsed.get(), Some(Some(_))));
        let parts = prelude.iter().flat_map(|prelude| prelude.parts());
        let parts = parts.filter_map(|part| part.parsed.get()?.as_ref());
        let shared = parts.flat_map(|part| {
            let is_first = seen.insert(std::ptr::from_ref(part));
            part.items
                .iter()
                .filter(move |item| is_first || !declares_globally(item))
        });
        let setting = project
            .options
            .source_text_group
            .then_some(Item::SourceTextGroup(true));
        module.items.splice(
            ..0,
            Vec::from_iter(setting.into_iter().chain(shared.cloned())),
        );
        parsed.modules.push(module);
        parsed.macros.push(macros);
    }
    parsed
}

/// Whether an item says nothing new when a second module repeats it.
fn declares_globally(item: &Item) -> bool {
    matches!(
        item,
        Item::FunctionSet(_)
            | Item::IntrinsicClass(_)
            | Item::Properties(_)
            | Item::Enum { .. }
            | Item::Export { .. }
    )
}

/// One module, worked on.
struct Outcome<T> {
    result: T,
    messages: Messages,
    linked: Vec<PathBuf>,
}

/// Preprocesses every module, those that `#pragma link_module` adds too, and hands each to `work`.
/// The results are in link order, where an added module goes before the first that asks for it.
pub fn each_module<T: Send>(
    project: &Project,
    files: &dyn Files,
    sources: &SourceMap,
    messages: &mut Messages,
    work: impl Fn(&ModuleFile, &mut Preprocessed) -> T + Sync,
) -> Vec<T> {
    let files = &Remembered::new(files);
    let mut session = Session::new(project, files, sources);
    messages
        .diagnostics
        .extend(session.predefine("<options>", predefined_macros(project)));
    let mut modules = project.modules.clone();
    let mut known: FxHashSet<PathBuf> = modules
        .iter()
        .map(|module| module.identity.clone())
        .collect();
    let mut order: Vec<usize> = (0..modules.len()).collect();
    let mut outcomes: Vec<Option<Outcome<T>>> = Vec::new();
    while outcomes.len() < modules.len() {
        let size = |module: &ModuleFile| files.size(&module.path);
        let batch = largest_first(&modules[outcomes.len()..], size, |module| {
            let mut preprocessed = session.preprocess(&module.path);
            let result = work(module, &mut preprocessed);
            let Preprocessed {
                diagnostics,
                messages: notices,
                linked,
                ..
            } = preprocessed;
            Outcome {
                result,
                messages: Messages {
                    diagnostics,
                    notices,
                },
                linked,
            }
        });
        for outcome in batch {
            let asker = outcomes.len();
            for path in &outcome.linked {
                let identity = files.identity(path);
                if !known.insert(identity.clone()) {
                    continue;
                }
                // An added module may modify the system library, so it never goes before that.
                let is_system = |&index: &usize| {
                    modules[index]
                        .path
                        .starts_with(&project.installation.system_folder)
                };
                let from_asker = order.iter().skip_while(|&&index| index != asker);
                let later = from_asker.skip_while(|index| {
                    is_system(index) || **index >= project.modules.len() && **index > asker
                });
                order.insert(order.len() - later.count(), modules.len());
                let name = path
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into_owned();
                modules.push(ModuleFile {
                    name,
                    path: path.clone(),
                    identity,
                });
            }
            outcomes.push(Some(outcome));
        }
    }
    let mut results = Vec::with_capacity(order.len());
    for outcome in order.into_iter().filter_map(|index| outcomes[index].take()) {
        results.push(outcome.result);
        messages.diagnostics.extend(outcome.messages.diagnostics);
        messages.notices.extend(outcome.messages.notices);
    }
    messages.drop_repeats();
    results
}

fn predefined_macros(project: &Project) -> String {
    let debug = if project.options.debug {
        "#define __DEBUG 1"
    } else {
        ""
    };
    let (date, time) = (&project.installation.date, &project.installation.time);
    let mut directives = format!(
        "#define __CLEW__ 1\n#define __TADS3 1\n#define __TADS_MACRO_FORMAT_VERSION 1\n\
         #define __TADS_VERSION_MAJOR 3\n#define __TADS_VERSION_MINOR 1\n\
         #define __TADS_SYSTEM_NAME 'POSIX_UNIX_MSWINDOWS'\n#define __TADS_SYS_POSIX_UNIX_MSWINDOWS 1\n\
         #define __DATE__ '{date}'\n#define __TIME__ '{time}'\n{debug}\n"
    );
    for (name, value) in &project.options.macros {
        let _ = writeln!(directives, "#undef {name}");
        if let Some(value) = value {
            let _ = writeln!(directives, "#define {name} {value}");
        }
    }
    directives
}
