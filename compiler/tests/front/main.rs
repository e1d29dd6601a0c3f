//! Tests of everything from project files to the syntax tree, on files held in memory.

mod grammar;
mod messages;
mod preprocessor;
mod projects;
mod robustness;
mod saved_files;

use clew_compiler::ast::Module;
use clew_compiler::driver::{self, Messages};
use clew_compiler::files::MemoryFiles;
use clew_compiler::lexer::spell;
use clew_compiler::project::{Installation, Options, Project};
use clew_compiler::source_map::SourceMap;

#[derive(Default)]
struct Workspace {
    files: MemoryFiles,
    sources: SourceMap,
    messages: Messages,
}

impl Workspace {
    fn with(files: &[(&str, &str)]) -> Workspace {
        let mut workspace = Workspace::default();
        for (path, text) in files {
            workspace.files.add(path, *text);
        }
        workspace
    }

    fn project(&mut self, command_line: &str) -> Option<Project> {
        let words = command_line.split_whitespace().map(str::to_owned);
        let diagnostics = &mut self.messages.diagnostics;
        let options = Options::parse(words, &self.files, &self.sources)
            .map_err(|error| diagnostics.push(error))
            .ok()?;
        let installation = Installation {
            system_folder: "system".into(),
            library_folders: vec!["installed".into()],
            ..Installation::default()
        };
        Some(Project::resolve(
            options,
            installation,
            &self.files,
            &self.sources,
            diagnostics,
        ))
    }

    /// The tokens of each module, as text.
    fn preprocess(&mut self, command_line: &str) -> Vec<String> {
        let project = self.project(command_line).unwrap();
        driver::each_module(
            &project,
            &self.files,
            &self.sources,
            &mut self.messages,
            |_, module| spell(&Vec::from_iter(module.all_tokens().cloned())),
        )
    }

    fn parse(&mut self, command_line: &str) -> Vec<Module> {
        let project = self.project(command_line).unwrap();
        driver::parse(&project, &self.files, &self.sources, &mut self.messages).modules
    }

    /// Each message as `file(line): text`.
    fn said(&self) -> Vec<String> {
        let lines = self.messages.diagnostics.iter().map(|diagnostic| {
            match self.sources.file_of(diagnostic.span) {
                Some(file) => format!(
                    "{}({}): {}",
                    file.path,
                    file.line_of(diagnostic.span.start),
                    diagnostic.message
                ),
                None => diagnostic.message.clone(),
            }
        });
        lines.collect()
    }

    fn help(&self) -> &str {
        self.messages.diagnostics[0].help.as_deref().unwrap()
    }
}

/// Parses one file on its own.
fn parse(source: impl AsRef<[u8]>) -> (Module, Workspace) {
    let mut workspace = Workspace::default();
    workspace.files.add("story.t", source.as_ref());
    (workspace.parse("-nodef story.t").remove(0), workspace)
}
