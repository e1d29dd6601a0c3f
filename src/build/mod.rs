//! `clew build`, and building a story for the other commands.

mod card;
mod disk;
mod folder;
mod job;
mod output;
mod preinit;
mod resources;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clew_compiler::diagnostic::Diagnostic;
use clew_compiler::files::{Entry, Files};
use clew_compiler::project::Project;
use clew_compiler::render::Style;

use crate::output::remark;
pub use disk::{Disk, is_built_in};
pub use job::Job;
pub use output::{check_not_source_or_image, is_source_or_image, replace_file};

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// A project file (.t3m), a project's folder, or source files and libraries (.t, .tl)
    /// [default: this folder]
    #[arg(value_name = "PROJECT or FILES")]
    inputs: Vec<PathBuf>,
    /// Where to write the image
    #[arg(short, long, value_name = "FILE")]
    output: Option<String>,
    /// Define a macro
    #[arg(short = 'D', long = "define", value_name = "NAME[=VALUE]")]
    macros: Vec<String>,
    /// Look for #include files in this folder too
    #[arg(short = 'I', long = "include", value_name = "FOLDER")]
    include_folders: Vec<String>,
    /// Look for libraries and source files in this folder too (t3make's -Fs)
    #[arg(short = 'L', long = "library", value_name = "FOLDER")]
    library_folders: Vec<String>,
    /// Build for debugging, with __DEBUG defined
    #[arg(short, long)]
    debug: bool,
    /// Let preinit read, change and delete any file in this directory
    #[arg(long, value_name = "DIR")]
    allow: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> ExitCode {
    let mut job = Job {
        allowed_directories: arguments.allow.clone(),
        ..Job::default()
    };
    let output = arguments
        .project(&mut job)
        .and_then(|project| job.build(&project).map(|()| project.output()));
    arguments.explain_failure(&mut job);
    show_messages(&job);
    let Some(output) = output else {
        return ExitCode::FAILURE;
    };
    remark(&format!("Built {}", output.display()));
    ExitCode::SUCCESS
}

/// Builds a source file, a project file or a project's folder, without writing the image anywhere.
pub fn build_story(story: &Path, job: &mut Job) -> Option<Vec<u8>> {
    let arguments = Arguments {
        inputs: vec![story.to_owned()],
        ..Arguments::default()
    };
    let image = arguments
        .project(job)
        .and_then(|project| job.image(&project));
    arguments.explain_failure(job);
    image
}

/// Whether a story by this name must be built first.
pub fn is_source(story: &Path) -> bool {
    story.is_dir() || has_extension(story, "t") || has_extension(story, "t3m")
}

pub fn show_messages(job: &Job) {
    let colour = io::stderr().is_terminal()
        && !anstyle_query::no_color()
        && anstyle_query::windows::enable_ansi_colors() != Some(false);
    let _ = io::stderr().write_all(job.report(Style::Readable { colour }).as_bytes());
}

impl Arguments {
    fn project(&self, job: &mut Job) -> Option<Project> {
        let command_line = job.check(self.t3make_command_line())?;
        let options = job.options(command_line)?;
        job.project(options)
    }

    fn explain_failure(&self, job: &mut Job) {
        if let [source] = &self.inputs[..]
            && has_extension(source, "t")
            && job.messages.has_errors()
        {
            job.messages
                .diagnostics
                .extend(folder::overlooked_project(source));
        }
    }

    fn t3make_command_line(&self) -> Result<Vec<String>, Diagnostic> {
        let inputs = match &self.inputs[..] {
            [] => folder::inputs(Path::new(""))?,
            [folder] if Disk.entry(folder) == Some(Entry::Folder) => folder::inputs(folder)?,
            inputs => inputs.to_vec(),
        };
        let mut words = Vec::new();
        let mut add =
            |option: &str, value: &str| words.extend([option.to_owned(), value.to_owned()]);
        let settings = [
            ("-o", self.output.as_slice()),
            ("-D", &self.macros),
            ("-I", &self.include_folders),
            ("-Fs", &self.library_folders),
        ];
        for (option, values) in settings {
            values.iter().for_each(|value| add(option, value));
        }
        if !inputs
            .iter()
            .any(|input| has_extension(input, "t3m") || input.ends_with("system.tl"))
        {
            add("-lib", "system");
        }
        for input in &inputs {
            let option = match () {
                () if has_extension(input, "t3m") => "-f",
                () if has_extension(input, "tl") => "-lib",
                () => "-source",
            };
            add(option, &input.to_string_lossy());
        }
        words.extend(self.debug.then(|| "-d".to_owned()));
        Ok(words)
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
