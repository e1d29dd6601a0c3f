//! The project's own TADS files, held in memory, and building from them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clew_compiler::driver::{self, Messages};
use clew_compiler::files::MemoryFiles;
use clew_compiler::project::{Installation, Options, Project};
use clew_compiler::render::{Style, render};
use clew_compiler::source_map::SourceMap;
use clew_image::Image;

use super::host::World;

#[derive(Clone, Copy, PartialEq)]
pub enum Seeds {
    /// For the quick tests, which have no time to build every story.
    Few,
    All,
}

pub fn repository() -> &'static Path {
    let mut folders = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors();
    folders.find(|path| path.join("stdlib").is_dir()).unwrap()
}

/// Every file below a folder of the repository whose name ends so, in order of path.
pub fn files_in(folder: impl AsRef<Path>, ending: &str) -> Vec<(PathBuf, Vec<u8>)> {
    let entries = fs::read_dir(repository().join(folder)).unwrap();
    let paths: BTreeSet<_> = entries.map(|entry| entry.unwrap().path()).collect();
    let mut files = Vec::new();
    for path in paths {
        if path.is_dir() {
            files.extend(files_in(&path, ending));
        } else if path.to_string_lossy().ends_with(ending) {
            let contents = fs::read(&path).unwrap();
            files.push((path, contents));
        }
    }
    files
}

/// The single-quoted strings of the cases whose text has one of the words.
pub fn strings_near(words: &[&str]) -> Vec<String> {
    let mut strings = BTreeSet::new();
    for (_, source) in files_in("tests/cases", ".t") {
        let source = String::from_utf8_lossy(&source);
        if words.iter().any(|word| source.contains(word)) {
            let quoted = source
                .lines()
                .flat_map(|line| line.split('\'').skip(1).step_by(2));
            strings.extend(quoted.map(str::to_owned));
        }
    }
    strings.into_iter().collect()
}

/// The standard library and the cases' headers, with `own` files added.
pub fn workspace(own: &[(&str, &[u8])]) -> MemoryFiles {
    static SHARED: LazyLock<Vec<(PathBuf, Vec<u8>)>> = LazyLock::new(|| {
        let folders = ["stdlib/system", "stdlib/state", "tests/cases/support"];
        folders
            .iter()
            .flat_map(|folder| files_in(folder, ""))
            .collect()
    });
    let mut files = MemoryFiles::default();
    for (path, contents) in &*SHARED {
        let home = if path.parent().unwrap().ends_with("support") {
            "../support"
        } else {
            "system"
        };
        files.add(Path::new(home).join(path.file_name().unwrap()), &**contents);
    }
    for &(path, contents) in own {
        files.add(path, contents);
    }
    files
}

#[derive(Default)]
pub struct Build {
    sources: SourceMap,
    messages: Messages,
}

impl Build {
    pub fn project(&mut self, files: &MemoryFiles, command_line: &str) -> Option<Project> {
        let words = command_line.split_whitespace().map(str::to_owned);
        let errors = &mut self.messages.diagnostics;
        let options = Options::parse(words, files, &self.sources);
        let options = options.map_err(|error| errors.push(error)).ok()?;
        let installation = Installation {
            system_folder: "system".into(),
            ..Installation::default()
        };
        Some(Project::resolve(
            options,
            installation,
            files,
            &self.sources,
            errors,
        ))
    }

    pub fn image(&mut self, files: &MemoryFiles, command_line: &str) -> Option<Image> {
        let project = self.project(files, command_line)?;
        let image = driver::compile(&project, files, &self.sources, &mut self.messages)
            .map(|(image, _)| image);
        image.filter(|_| !self.messages.has_errors())
    }

    /// The first messages in each style, none of which may hold a terminal's escape character.
    pub fn report(&self) -> String {
        let styles = [
            Style::Readable { colour: false },
            Style::T3make {
                quote_file_names: true,
            },
        ];
        let first = self.messages.diagnostics.iter().take(5);
        let report: String = first
            .flat_map(|message| styles.map(|style| render(message, &self.sources, style)))
            .collect();
        assert!(!report.contains(['\x1b', '\u{9b}']), "{report:?}");
        report
    }
}

/// The image of a story that is known to be right. A `// modules:` line names system modules.
pub fn story(source: &[u8], options: &str) -> Vec<u8> {
    let text = String::from_utf8_lossy(source);
    let modules = text
        .lines()
        .find_map(|line| line.strip_prefix("// modules:"));
    let command_line = format!("{options} story.t {}", modules.unwrap_or_default());
    let mut build = Build::default();
    let files = workspace(&[
        ("story.t", source),
        ("specimens.h", include_bytes!("specimens.h")),
    ]);
    let image = build.image(&files, &command_line);
    let image = image.unwrap_or_else(|| panic!("{}", build.report()));
    let mut image = clew_vm::preinit(image, Box::<World>::default(), Default::default()).unwrap();
    if !options.contains("-d") {
        (image.symbols, image.macros) = Default::default();
    }
    image.to_bytes().unwrap()
}
