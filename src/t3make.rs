//! `clew t3make`: the command line and the output that Makefiles and editors expect of `t3make`.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use clew_compiler::diagnostic::Diagnostic;
use clew_compiler::preprocessor::{include_listing, source_listing};
use clew_compiler::project::{Action, Options};
use clew_compiler::render::{Style, printable};
use clew_compiler::span::Span;

use crate::build::Job;

const HELP: &str = include_str!("t3make-help.txt");

/// The arguments, if the binary was started under the name `t3make`.
pub fn arguments_if_so_named() -> Option<Vec<String>> {
    let mut arguments = env::args_os();
    let is_t3make = Path::new(&arguments.next()?)
        .file_stem()?
        .eq_ignore_ascii_case("t3make");
    is_t3make.then(|| {
        arguments
            .map(|argument| argument.to_string_lossy().into_owned())
            .collect()
    })
}

pub fn run(arguments: Vec<String>) -> ExitCode {
    let mut job = Job::default();
    let options = job.options(arguments);
    let quote_file_names = options
        .as_ref()
        .is_some_and(|options| options.quote_file_names);
    let outcome = options.and_then(|options| carry_out(&mut job, options));
    say(&job.report(Style::T3make { quote_file_names }));
    let diagnostics = &job.messages.diagnostics;
    if !diagnostics.is_empty() {
        let errors = diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.is_error())
            .count();
        say(&format!(
            "Errors:   {errors}\nWarnings: {}\n",
            diagnostics.len() - errors
        ));
    }
    outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Everything goes to standard output, whose reader may have seen enough and gone.
fn say(text: &str) {
    let _ = io::stdout().write_all(text.as_bytes());
}

fn carry_out(job: &mut Job, options: Options) -> Option<()> {
    if options.action == Action::Help {
        say(HELP);
        return Some(());
    }
    if !options.quiet && !options.no_banner {
        say(concat!(
            "Clew TADS 3 compiler ",
            env!("CARGO_PKG_VERSION"),
            "\n"
        ));
    }
    let project = job.project(options)?;
    let options = &project.options;
    match options.action {
        Action::Build | Action::Help => {
            job.build(&project)?;
            if !options.quiet {
                let prefix = options.status_prefix.as_deref().unwrap_or("\t");
                say(&format!(
                    "{prefix}link -> {}\n",
                    printable(&project.output().display().to_string())
                ));
            }
        }
        Action::Check => job.check_syntax(&project)?,
        Action::Clean => job.check(remove_image(&project.output()))?,
        Action::Preprocess => say(&job.listing(&project, source_listing)),
        Action::ListIncludes => say(&job.listing(&project, |module, _| include_listing(module))),
    }
    job.apply_warning_options(options)
}

/// Leaves alone a file that is not an image, in case `-o` is mistaken.
fn remove_image(path: &Path) -> Result<(), Diagnostic> {
    if !fs::read(path).is_ok_and(|contents| contents.starts_with(b"T3-image")) {
        return Ok(());
    }
    fs::remove_file(path).map_err(|error| {
        Diagnostic::error(
            Span::NOWHERE,
            format!("cannot delete `{}`: {error}", path.display()),
        )
    })
}
