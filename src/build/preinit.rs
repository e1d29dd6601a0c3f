//! Runs a story's static initialisers and preinit as the last step of its build.

use std::cell::RefCell;
use std::io;
use std::path::Path;
use std::rc::Rc;

use clew_compiler::diagnostic::Diagnostic;
use clew_compiler::files::folder_of;
use clew_compiler::project::Project;
use clew_compiler::run_time::DynamicCompiler;
use clew_compiler::source_map::SourceMap;
use clew_compiler::span::Span;
use clew_image::Image;
use clew_vm::console::{Console, Layout, Piece, Screen, Sink, Style};
use clew_vm::host::RunTimeCompiler;
use clew_vm::host::{Environment, Files};
use clew_vm::{Failure, Host};

use super::Job;
use crate::environment::SystemEnvironment;
use crate::files::DiskFiles;

struct Builder {
    /// Shared, because the VM keeps its host.
    text: Rc<RefCell<Layout<String>>>,
    files: Option<DiskFiles>,
    environment: SystemEnvironment,
}

impl Sink for Builder {
    fn put(&mut self, piece: &Piece<'_>) {
        self.text.borrow_mut().put(piece);
    }
}

impl Screen for Builder {}

impl Host for Builder {
    fn compiler(&self) -> Option<&'static dyn RunTimeCompiler> {
        Some(&DynamicCompiler)
    }

    fn screen(&mut self) -> &mut dyn Screen {
        self
    }

    fn files(&mut self) -> Option<&mut dyn Files> {
        Some(self.files.as_mut()?)
    }

    /// A build asks no questions, so this only explains the exception that follows.
    fn request_file_consent(&mut self, _: &Console) -> bool {
        let request = self
            .files
            .as_mut()
            .and_then(DiskFiles::take_consent_request);
        if let Some(request) = request {
            let notice = format!(
                "preinit may not {request}; if it should, build with `clew build --allow DIR`"
            );
            self.put(&Piece::EndLine);
            self.put_literal(&notice, Style::default());
            self.put(&Piece::EndLine);
        }
        false
    }

    fn environment(&mut self) -> Option<&mut dyn Environment> {
        Some(&mut self.environment)
    }
}

/// What the story prints is added to the job's notices, line by line.
pub fn run(image: Image, project: &Project, job: &mut Job) -> Result<Image, Diagnostic> {
    let blank = || Layout::plain(String::new(), 79);
    let text = Rc::new(RefCell::new(blank()));
    let host = Builder {
        text: Rc::clone(&text),
        files: open_files(project, job).ok(),
        // Chance must not make one build differ from the next.
        environment: SystemEnvironment::new(Some(0)),
    };
    let options = clew_vm::Options {
        step_limit: job.step_limit,
        ..Default::default()
    };
    let outcome = clew_vm::preinit(image, Box::new(host), options);
    job.messages.notices.extend(
        text.replace(blank())
            .finish()
            .trim()
            .lines()
            .map(str::to_owned),
    );
    outcome.map_err(|failure| explain(&failure, &job.sources))
}

/// File names start from the image's directory, and may also lead into the project's.
fn open_files(project: &Project, job: &Job) -> io::Result<DiskFiles> {
    let (output, project_directory) = (project.output(), &project.options.folder);
    let image_directory = match folder_of(&output) {
        directory if Path::new(".").join(directory).is_dir() => directory,
        _ => project_directory,
    };
    let resource_files = project.resources.iter().flat_map(|resource| {
        let name = resource.name.text.replace('\\', "/");
        let file = name.split('=').next().unwrap_or_default();
        [resource.name.folder.join(file), image_directory.join(file)]
    });
    let record_directory = directories::ProjectDirs::from("", "", "clew")
        .map(|directories| directories.cache_dir().join("preinit-files"));
    let mut files = DiskFiles::for_build(
        image_directory,
        project_directory,
        resource_files,
        record_directory,
    )?;
    for directory in &job.allowed_directories {
        files.allow_folder(directory)?;
    }
    Ok(files)
}

/// Points at the innermost line that is the author's and not the built-in library's.
fn explain(failure: &Failure, sources: &SourceMap) -> Diagnostic {
    let mut lines = failure
        .stack
        .iter()
        .filter_map(|location| location.source.as_ref());
    let own = lines.find(|(file, _)| !super::disk::is_built_in(Path::new(file)));
    let span = own.and_then(|(file, line)| sources.span_of_line(file, *line));
    let described = failure.to_string();
    let (cause, calls) = described.split_once('\n').unwrap_or((&described, ""));
    let error = Diagnostic::error(
        span.unwrap_or(Span::NOWHERE),
        format!("the story failed during preinit: {cause}"),
    );
    if calls.is_empty() {
        error
    } else {
        error.with_help(format!("it was running\n{calls}"))
    }
}
