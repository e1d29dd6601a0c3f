//! What a folder stands for, when it is named as a story.

use std::path::{Path, PathBuf};

use clew_compiler::diagnostic::Diagnostic;
use clew_compiler::files::{Files, folder_of};
use clew_compiler::span::Span;

use super::{Disk, has_extension};

const MOST_SUGGESTIONS: usize = 5;

/// A folder's `Makefile.t3m`, else its only project file, else all its source files.
pub fn inputs(folder: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let (mut projects, sources) = (files_in(folder, "t3m"), files_in(folder, "t"));
    let is_usual = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default();
        name.eq_ignore_ascii_case("Makefile.t3m")
    };
    if let Some(usual) = projects.iter().position(is_usual) {
        return Ok(vec![projects.swap_remove(usual)]);
    }
    let (lack, advice, choices) = match projects.len() {
        1 => return Ok(projects),
        0 if !sources.is_empty() => return Ok(sources),
        0 => (
            "no project file (.t3m) and no source files (.t)",
            "name a story, such as",
            stories_near(folder),
        ),
        _ => ("several project files", "name the one to build:", projects),
    };
    let shown = match without_dot(folder) {
        folder if folder.as_os_str().is_empty() => "this folder".to_owned(),
        folder => format!("`{}`", folder.display()),
    };
    let choices: Vec<_> = (choices.iter())
        .map(|choice| format!("`{}`", without_dot(choice).display()))
        .collect();
    let error = Diagnostic::error(Span::NOWHERE, format!("{shown} has {lack}"));
    Err(error.with_help(match choices.is_empty() {
        true => "name a story, or start one with `clew new NAME`".to_owned(),
        false => format!("{advice} {}", choices.join(", ")),
    }))
}

/// For a source file that did not build alone, though a project file beside it mentions it.
pub fn overlooked_project(source: &Path) -> Option<Diagnostic> {
    let stem = source.file_stem()?.to_str()?;
    let mentions = |project: &PathBuf| {
        let text = Disk.read(project).unwrap_or_default();
        String::from_utf8_lossy(&text).contains(stem)
    };
    let project = files_in(folder_of(source), "t3m")
        .into_iter()
        .find(mentions)?;
    let (source, project) = (source.display(), project.display());
    let warning = Diagnostic::warning(Span::NOWHERE, format!("`{source}` was built by itself"));
    Some(warning.with_help(format!("to build its project, name `{project}` instead")))
}

/// The folder's images, and the projects just above and below it.
fn stories_near(folder: &Path) -> Vec<PathBuf> {
    let above = match folder.file_name() {
        Some(_) => Path::new(".").join(folder_of(folder)),
        None => folder.join(".."),
    };
    let below = Disk.list(folder).into_iter().map(|name| folder.join(name));
    let projects = [above].into_iter().chain(below);
    let projects = projects.flat_map(|other| files_in(&other, "t3m"));
    let stories = files_in(folder, "t3").into_iter().chain(projects);
    stories.take(MOST_SUGGESTIONS).collect()
}

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let names = Disk.list(folder).into_iter();
    names
        .filter(|name| has_extension(Path::new(name), extension) && !name.starts_with('.'))
        .map(|name| folder.join(name))
        .collect()
}

fn without_dot(path: &Path) -> &Path {
    path.strip_prefix(".").unwrap_or(path)
}
