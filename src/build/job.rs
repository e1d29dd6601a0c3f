//! One build, from a `t3make` command line to an image, with all that is said on the way.

use std::io;
use std::path::{Path, PathBuf};

use clew_compiler::diagnostic::Diagnostic;
use clew_compiler::driver::{self, Messages};
use clew_compiler::files::Files;
use clew_compiler::preprocessor::{Preprocessed, string_listing};
use clew_compiler::project::{Options, Project};
use clew_compiler::render::{Style, printable, render};
use clew_compiler::source_map::SourceMap;
use clew_compiler::span::Span;
use clew_vm::Symbols;

use super::disk::{Disk, installation};
use super::output::{replace_file, replace_image};
use super::{card, preinit, resources};

/// More would only bury the first, which is the one to trust.
const MOST_MESSAGES: usize = 50;

/// Each step gives `None` if it fails, and leaves the reason in the messages.
#[derive(Default)]
pub struct Job {
    pub sources: SourceMap,
    pub messages: Messages,
    /// Those of the image that was built last.
    pub symbols: Symbols,
    /// Stops a preinit that does not end.
    pub step_limit: Option<u64>,
    /// Leaves preinit to the start of play, as a debug build does.
    pub skips_preinit: bool,
    /// Where preinit may change any file.
    pub allowed_directories: Vec<PathBuf>,
}

impl Job {
    pub fn options(&mut self, command_line: Vec<String>) -> Option<Options> {
        let options = Options::parse(command_line, &Disk, &self.sources);
        self.check(options)
    }

    pub fn project(&mut self, options: Options) -> Option<Project> {
        crate::memory::keep_freed_pages();
        let project = Project::resolve(
            options,
            installation(),
            &Disk,
            &self.sources,
            &mut self.messages.diagnostics,
        );
        self.apply_warning_options(&project.options)?;
        Some(project)
    }

    /// The modules in link order, each made into text by `list`.
    pub fn listing(
        &mut self,
        project: &Project,
        list: impl Fn(&Preprocessed, &SourceMap) -> String + Sync,
    ) -> String {
        let sources = &self.sources;
        driver::each_module(project, &Disk, sources, &mut self.messages, |_, module| {
            list(module, sources)
        })
        .concat()
    }

    /// Parses the modules without linking them.
    pub fn check_syntax(&mut self, project: &Project) -> Option<()> {
        driver::check_syntax(project, &Disk, &self.sources, &mut self.messages);
        self.apply_warning_options(&project.options)
    }

    pub fn image(&mut self, project: &Project) -> Option<Vec<u8>> {
        let image = driver::compile(project, &Disk, &self.sources, &mut self.messages);
        self.apply_warning_options(&project.options)?;
        // Freeing them now would slow preinit down.
        let (mut image, _leftovers) = image?;
        if project.options.runs_preinit() && !self.skips_preinit {
            let prepared = preinit::run(image, project, self);
            image = self.check(prepared)?;
        }
        self.symbols = Symbols {
            globals: std::mem::take(&mut image.symbols),
            macros: std::mem::take(&mut image.macros),
        };
        if project.options.debug {
            image.symbols.clone_from(&self.symbols.globals);
            image.macros.clone_from(&self.symbols.macros);
        }
        self.check(resources::bundle(project, &mut image))?;
        card::add(&mut image);
        let bytes = image
            .to_bytes()
            .map_err(|error| Diagnostic::error(Span::NOWHERE, error.to_string()));
        self.check(bytes)
    }

    /// Builds the project, and writes what its options ask for.
    pub fn build(&mut self, project: &Project) -> Option<()> {
        let image = self.image(project)?;
        self.write(&project.output(), &image, replace_image)?;
        if let Some(path) = &project.options.strings_file {
            let strings = Job::default().listing(project, |module, _| string_listing(module));
            self.write(path, strings.as_bytes(), replace_file)?;
        }
        Some(())
    }

    fn write(
        &mut self,
        path: &Path,
        contents: &[u8],
        replace: fn(&Path, &[u8]) -> io::Result<()>,
    ) -> Option<()> {
        let target = Disk.identity(path);
        let is_target = |source: &Path| {
            source.extension() == path.extension() && Disk.identity(source) == target
        };
        let written = if self
            .sources
            .files()
            .iter()
            .any(|file| is_target(file.path.as_ref()))
        {
            Err("it is one of the story's own source files".to_owned())
        } else {
            replace(path, contents).map_err(|error| error.to_string())
        };
        self.check(written.map_err(|reason| {
            Diagnostic::error(
                Span::NOWHERE,
                format!("cannot write `{}`: {reason}", path.display()),
            )
        }))
    }

    pub fn check<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result
            .map_err(|error| self.messages.diagnostics.push(error))
            .ok()
    }

    /// Gives `None` if the build cannot go on.
    pub fn apply_warning_options(&mut self, options: &Options) -> Option<()> {
        let diagnostics = &mut self.messages.diagnostics;
        if options.no_warnings {
            diagnostics.retain(Diagnostic::is_error);
        }
        if options.warnings_are_errors
            && !diagnostics.is_empty()
            && !diagnostics.iter().any(Diagnostic::is_error)
        {
            diagnostics.push(Diagnostic::error(
                Span::NOWHERE,
                "the build stops at warnings, because of `-we`",
            ));
        }
        (!self.messages.has_errors()).then_some(())
    }

    /// Every message, errors first.
    pub fn report(&self, style: Style) -> String {
        let Messages {
            diagnostics,
            notices,
        } = &self.messages;
        let mut ordered: Vec<&Diagnostic> = diagnostics.iter().collect();
        ordered.sort_by_key(|diagnostic| !diagnostic.is_error());
        let mut report: String = notices
            .iter()
            .map(|notice| printable(notice) + "\n")
            .collect();
        for diagnostic in ordered.iter().take(MOST_MESSAGES) {
            report += &render(diagnostic, &self.sources, style);
            if matches!(style, Style::Readable { .. }) {
                report.push('\n');
            }
        }
        if ordered.len() > MOST_MESSAGES {
            report += &format!("... and {} more\n", ordered.len() - MOST_MESSAGES);
        }
        report
    }
}
