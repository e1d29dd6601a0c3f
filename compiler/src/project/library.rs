//! Library files (`.tl`): lists of sources, resources and further libraries.

use std::path::Path;

use super::{Argument, Resolver, ResourceRequest, read_list_file};
use crate::diagnostic::Diagnostic;
use crate::files::folder_of;
use crate::span::Span;

const KEYWORDS: [&str; 6] = [
    "name",
    "source",
    "library",
    "resource",
    "needmacro",
    "nodef",
];

/// Libraries that each name the next twice would never finish.
const MOST_LIBRARIES: usize = 1000;

impl Resolver<'_> {
    /// An `excluded` name is one of the `prefixes`, followed by a source as this library lists it.
    pub(super) fn add_library(
        &mut self,
        path: &Path,
        span: Span,
        prefixes: &[String],
        excluded: &[String],
    ) {
        let identity = self.files.identity(path);
        if self.open_libraries.contains(&identity) {
            let message = format!("the library `{}` includes itself", path.display());
            return self.diagnostics.push(Diagnostic::error(span, message));
        }
        self.library_count += 1;
        if self.library_count > MOST_LIBRARIES {
            let message = format!("a project may name libraries {MOST_LIBRARIES} times at most");
            let is_first = self.library_count == MOST_LIBRARIES + 1;
            return self
                .diagnostics
                .extend(is_first.then(|| Diagnostic::error(span, message)));
        }
        let file = match read_list_file(path, span, self.files, self.sources) {
            Ok(file) => file,
            Err(error) => return self.diagnostics.push(error),
        };
        let folder = folder_of(path);
        self.add_include_folder(folder);
        self.open_libraries.push(identity);
        let mut offset = file.base;
        for line in file.text.split_inclusive('\n') {
            let span = Span::new(offset, offset + line.trim_end().len() as u32);
            offset += line.len() as u32;
            let line = Argument {
                text: line.trim().to_owned(),
                span,
                folder: folder.to_owned(),
            };
            if let Err(error) = self.library_line(line, prefixes, excluded) {
                self.diagnostics.push(error);
                break;
            }
        }
        self.open_libraries.pop();
    }

    /// A library's folder is searched for headers after those of `-I`, and before the system's.
    fn add_include_folder(&mut self, folder: &Path) {
        let project = &mut self.project;
        if !project.include_folders.iter().any(|known| known == folder) {
            let system_count = usize::from(project.options.system_includes.is_some()) + 1;
            let place = project.include_folders.len()
                - system_count
                - project.installation.library_folders.len();
            project.include_folders.insert(place, folder.to_owned());
        }
    }

    fn library_line(
        &mut self,
        line: Argument,
        prefixes: &[String],
        excluded: &[String],
    ) -> Result<(), Diagnostic> {
        if line.text.is_empty() || line.text.starts_with('#') {
            return Ok(());
        }
        let text = self.substitute_macros(&line)?;
        let (keyword, value) = text.split_once(':').unwrap_or((&text, ""));
        let name = Argument {
            text: value.trim().to_owned(),
            ..line
        };
        match keyword.trim().to_ascii_lowercase().as_str() {
            "name" => {}
            "nodef" => self.project.options.no_default_modules = true,
            "resource" => self.project.resources.push(ResourceRequest {
                name,
                recurse: true,
            }),
            "needmacro" => {
                let (wanted, purpose) = name.text.split_once(' ').unwrap_or((&name.text, ""));
                self.macro_value(wanted, name.span)
                    .map_err(|error| match purpose {
                        "" => error,
                        _ => error
                            .with_help(format!("add `-D {wanted}=...` to the project: {purpose}")),
                    })?;
            }
            "source" => {
                let is_named = |full: String| {
                    excluded
                        .iter()
                        .any(|other| other.eq_ignore_ascii_case(&full))
                };
                if !prefixes
                    .iter()
                    .any(|prefix| is_named(format!("{prefix}{}", name.text)))
                    && let Some(path) = self.locate(&name, false)
                {
                    self.add_module(&name, path);
                }
            }
            "library" => {
                // Projects name a member of `en_us/en_us` by that whole name, or by its folder.
                let folder = &name.text[..name.text.rfind('/').map_or(0, |slash| slash + 1)];
                let inner = |prefix| {
                    [
                        format!("{prefix}{}/", name.text),
                        format!("{prefix}{folder}"),
                    ]
                };
                let prefixes: Vec<String> = prefixes.iter().take(8).flat_map(inner).collect();
                if let Some(path) = self.locate(&name, true) {
                    self.add_library(&path, name.span, &prefixes, excluded);
                }
            }
            other => {
                let message = format!("`{other}` means nothing in a library file, and is ignored");
                self.diagnostics
                    .push(Diagnostic::warning(name.span, message).with_suggestion(other, KEYWORDS));
            }
        }
        Ok(())
    }

    /// Replaces each `$(NAME)` by its `-D` value, and `$$` by `$`.
    fn substitute_macros(&self, line: &Argument) -> Result<String, Diagnostic> {
        let mut text = String::new();
        let mut rest = line.text.as_str();
        while let Some((before, after)) = rest.split_once('$') {
            text.push_str(before);
            if let Some((name, after)) = after
                .strip_prefix('(')
                .and_then(|after| after.split_once(')'))
            {
                text.push_str(self.macro_value(name, line.span)?);
                rest = after;
            } else {
                text.push('$');
                rest = after.strip_prefix('$').unwrap_or(after);
            }
        }
        Ok(text + rest)
    }

    fn macro_value(&self, name: &str, span: Span) -> Result<&str, Diagnostic> {
        let latest = self
            .project
            .options
            .macros
            .iter()
            .rfind(|(other, _)| other == name);
        latest
            .and_then(|(_, value)| value.as_deref())
            .ok_or_else(|| {
                Diagnostic::error(span, format!("this library needs the macro `{name}`"))
                    .with_help(format!("add `-D {name}=...` to the project"))
            })
    }
}
