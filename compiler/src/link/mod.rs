//! From parsed modules to an image: resolves names, generates code, and numbers and places it all.

mod declare;
mod define;
mod functions;
mod hierarchy;
mod layout;
mod numbering;
mod placement;
mod productions;
mod program;
mod spelling;
mod tables;
mod vocabulary;

use std::sync::Arc;

use clew_image::Image;
use rustc_hash::FxHashSet;

use crate::ast::{Item, Module, Template};
use crate::codegen::{self, Compiled, Environment, FileIndex, Metaclasses};
use crate::diagnostic::Diagnostic;
use crate::source_map::SourceFile;
use crate::symbols::UNKNOWN;
use crate::threads::in_parallel;
use program::Program;

/// How many jobs a thread takes at a time. Most are tiny.
const BATCH_SIZE: usize = 64;

/// Builds an image from modules in link order, or nothing if there is an error, and hands it over
/// with the messages before freeing anything. It recurses over the modules, so it needs a deep stack.
///
/// The image has not been through preinit. It always has its `symbols`, because preinit reads
/// them. `debug` adds line records, and the lists of files and functions that debuggers read.
pub fn link(
    modules: &[Module],
    files: Vec<Arc<SourceFile>>,
    debug: bool,
    hand_over: impl FnOnce((Option<Image>, Vec<Diagnostic>)),
) {
    let templates: Vec<Vec<&Template>> = modules.iter().map(templates_of).collect();
    let (mut program, mut compiled) = (Program::default(), Vec::new());
    let files = FileIndex::new(files);
    let image = build(
        &mut program,
        &mut compiled,
        modules,
        &templates,
        &files,
        debug,
    );
    // One missing definition is one fault, however often its name is used.
    let mut diagnostics = std::mem::take(&mut program.diagnostics);
    let mut unknown = FxHashSet::default();
    diagnostics.retain(|diagnostic| {
        diagnostic
            .message
            .split_once(UNKNOWN)
            .is_none_or(|(_, name)| unknown.insert(name.to_owned()))
    });
    hand_over((image, diagnostics));
}

fn templates_of(module: &Module) -> Vec<&Template> {
    let templates = module.items.iter().filter_map(|item| match item {
        Item::Template(template) => Some(&**template),
        _ => None,
    });
    templates.collect()
}

/// Each stage runs only if the last found no error, so that one fault is not reported many times.
fn build<'a>(
    program: &mut Program<'a>,
    compiled: &mut Vec<Compiled>,
    modules: &'a [Module],
    templates: &'a [Vec<&'a Template>],
    files: &FileIndex,
    debug: bool,
) -> Option<Image> {
    program.declare(modules);
    program.unless_failed()?;
    program.define(modules, templates);
    program.unless_failed()?;

    program.complete_hierarchy();
    program.complete_multimethods();
    program.unless_failed()?;

    let environment = Environment {
        symbols: &program.symbols,
        metaclasses: Metaclasses::find(|name| {
            Some(
                declare::FIRST_METACLASSES
                    .iter()
                    .position(|&first| first == name)? as u16,
            )
        })?,
        files,
        debug,
        run_time: None,
    };
    let batches: Vec<_> = program.jobs.chunks(BATCH_SIZE).collect();
    let batches = in_parallel(&batches, |jobs| {
        Vec::from_iter(
            jobs.iter()
                .map(|job| codegen::compile(&job.task, &environment)),
        )
    });
    compiled.reserve_exact(program.jobs.len());
    compiled.extend(batches.into_iter().flatten());
    program.heed_remarks(
        compiled
            .iter_mut()
            .filter_map(|unit| Some(*unit.remarks.take()?))
            .collect(),
    );
    program.check_rule_symbols(modules);
    program.unless_failed()?;

    let (numbers, read) = program.number(compiled)?;
    program.warn_of_unread_properties(&read);
    let image = layout::lay_out(program, compiled, &numbers, files, debug);
    image.map_err(|error| program.diagnostics.push(error)).ok()
}
