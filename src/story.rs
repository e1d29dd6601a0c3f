//! A story as a player names it: its image, its location and its identity.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clew_compiler::diagnostic::Diagnostic;
use clew_compiler::source_map::SourceFile;
use clew_compiler::span::Span;
use clew_image::{Image, Metadata};
use clew_vm::Symbols;

use crate::authored::is_authors;
use crate::build::{self, Job};
use crate::memory::allow_huge_pages;
use crate::storage::Program;

const LARGE_IMAGE: u64 = 512 << 10;
/// A larger file is mostly resources, so only its program stays in memory.
const MAX_RETAINED_FILE_SIZE: usize = 16 << 20;
const MAX_LINKED_GAME_INFO_SIZE: u64 = 1 << 20;

pub struct Story {
    pub image: Image,
    /// `None` if the file's blocks cannot be listed.
    pub program: Option<Program>,
    /// What the story's file names are relative to.
    pub folder: PathBuf,
    /// The absolute path of the image, source file, project file or project directory.
    pub path: PathBuf,
    pub metadata: Metadata,
    pub identity: clew_vm::Story,
    /// The files that it was built from; none for an image.
    pub sources: Vec<Arc<SourceFile>>,
    /// Present if it was built just now, or is a debug build.
    pub symbols: Option<Arc<Symbols>>,
}

impl Story {
    /// Reads or builds a story. Says on standard error why it cannot.
    pub fn load(path: &Path) -> Option<Self> {
        let mut job = Job::default();
        let story = Self::load_quietly(path, &mut job);
        build::show_messages(&job);
        story
    }

    /// Leaves every message in `job`.
    pub fn load_quietly(path: &Path, job: &mut Job) -> Option<Self> {
        let blame = |cause: &dyn Display| {
            Diagnostic::error(Span::NOWHERE, format!("{}: {cause}", path.display()))
        };
        let absolute = job.check(dunce::canonicalize(path).map_err(|error| blame(&error)))?;
        let file = match build::is_source(path) {
            true => build::build_story(path, job)?,
            false => {
                allow_huge_pages(path.metadata().is_ok_and(|file| file.len() > LARGE_IMAGE));
                job.check(std::fs::read(path).map_err(|error| blame(&error)))?
            }
        };
        let image = Image::read(&file);
        allow_huge_pages(false);
        let image = job.check(image.map_err(|error| blame(&error)))?;

        let mut symbols = std::mem::take(&mut job.symbols);
        if symbols.globals.is_empty() {
            (symbols.globals, symbols.macros) = (image.symbols.clone(), image.macros.clone());
        }
        let directory = absolute.parent().filter(|_| !path.is_dir());
        // Most projects have a file of this name, so their directory names them.
        let is_generic = absolute
            .file_name()
            .is_some_and(|name| name.eq_ignore_ascii_case("Makefile.t3m"));
        let named_path = directory.filter(|_| is_generic).unwrap_or(&absolute);
        let name = named_path.file_stem().unwrap_or_default().to_string_lossy();
        // A source and the image that is built beside it count as one path.
        let image_path = match build::is_source(named_path) && !named_path.is_dir() {
            true => named_path.with_extension("t3"),
            false => named_path.to_owned(),
        };
        let directory = directory.unwrap_or(&absolute);
        let metadata = Metadata::read(&file, &image, |link| read_linked_file(directory, link));
        let identity = clew_vm::Story::new(&file, &metadata, &name, Some(&image_path));
        let file = Arc::new(match file.len() > MAX_RETAINED_FILE_SIZE {
            true => clew_image::extract_program(&file).unwrap_or(file),
            false => file,
        });
        Some(Self {
            program: identity.program_hash.map(|hash| Program { hash, file }),
            identity,
            metadata,
            image,
            folder: directory.to_owned(),
            path: absolute.clone(),
            sources: job.sources.files(),
            symbols: (!symbols.globals.is_empty()).then(|| Arc::new(symbols)),
        })
    }

    /// The source files that are not a library's.
    pub fn own_sources(&self) -> Vec<Arc<SourceFile>> {
        let is_own = |file: &&Arc<SourceFile>| is_authors(Path::new(&file.path), &self.folder);
        self.sources.iter().filter(is_own).cloned().collect()
    }
}

/// Reads the GameInfo file that a debug build in `directory` links to. `link` is relative to the
/// directory that the build ran in, which is unknown, so the file is also sought beside the image.
fn read_linked_file(directory: &Path, link: &str) -> Option<Vec<u8>> {
    let file_name = link.rsplit(['/', '\\']).next()?;
    let is_usable = |path: &PathBuf| {
        (path.metadata()).is_ok_and(|it| it.is_file() && it.len() <= MAX_LINKED_GAME_INFO_SIZE)
    };
    let paths = [link, file_name].map(|name| directory.join(name));
    std::fs::read(paths.into_iter().find(is_usable)?).ok()
}
