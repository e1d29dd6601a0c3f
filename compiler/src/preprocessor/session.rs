//! What the modules of one build share: lexed files, found headers and predefined macros.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::prelude::{Prelude, opening_lines};
use super::unit::Unit;
use super::{Macros, Preprocessed};
use crate::decode::decode;
use crate::diagnostic::Diagnostic;
use crate::files::{Files, folder_of, read_text_file, search};
use crate::memo::Memo;
use crate::project::Project;
use crate::source_map::SourceMap;
use crate::span::Span;

pub struct Session<'a> {
    pub project: &'a Project,
    pub files: &'a dyn Files,
    pub sources: &'a SourceMap,
    pub(super) predefined: Arc<Macros>,
    /// Headers, by the identity of the file. A module is read once anyway, and is not kept.
    units: Memo<PathBuf, Loaded>,
    /// By the name and the nearby folders that an `#include` gives.
    headers: Memo<(String, Vec<PathBuf>), Option<Loaded>>,
    /// By the folder of a module, and its opening lines.
    preludes: Memo<(PathBuf, Vec<String>), Option<Arc<Prelude>>>,
}

/// A lexed file, or why it cannot be read.
type Loaded = Result<Arc<Unit>, String>;

impl<'a> Session<'a> {
    pub fn new(project: &'a Project, files: &'a dyn Files, sources: &'a SourceMap) -> Session<'a> {
        Session {
            project,
            files,
            sources,
            predefined: Arc::default(),
            units: Memo::new(),
            headers: Memo::new(),
            preludes: Memo::new(),
        }
    }

    /// Carries out directives whose macros every module then starts with.
    pub fn predefine(&mut self, name: &str, directives: String) -> Vec<Diagnostic> {
        let result = self.preprocess_text(name, directives);
        self.predefined = result.macros;
        result.diagnostics
    }

    pub fn preprocess_text(&self, name: &str, text: String) -> Preprocessed {
        let unit = Unit::lex(
            PathBuf::new(),
            self.sources.add(name.to_owned(), text),
            false,
        );
        self.run(Arc::new(unit))
    }

    pub fn preprocess(&self, path: &Path) -> Preprocessed {
        match self.load(path) {
            Ok(unit) => self.run(unit),
            Err(message) => Preprocessed {
                diagnostics: vec![Diagnostic::error(Span::NOWHERE, message)],
                ..Preprocessed::default()
            },
        }
    }

    fn run(&self, unit: Arc<Unit>) -> Preprocessed {
        let (lines, up_to_first_header) = opening_lines(&unit);
        let (mut prelude, mut start) = (None, 0);
        for end in [up_to_first_header, lines.len()] {
            if end > start {
                let key = (folder_of(&unit.path).to_owned(), lines[..end].to_vec());
                let make = || Prelude::of(&unit, start..end, prelude.clone(), self);
                let Some(longer) = self.preludes.get(key, make) else {
                    break;
                };
                (prelude, start) = (Some(longer), end);
            }
        }
        let mut preprocessor = Prelude::resume(prelude, self);
        let end = unit.segments.len();
        preprocessor
            .output
            .tokens
            .reserve(unit.tokens.len() * 3 / 2);
        preprocessor.run(unit, start..end);
        preprocessor.finish()
    }

    fn load(&self, path: &Path) -> Loaded {
        let shown = path.display().to_string();
        let bytes = read_text_file(self.files, path)?;
        let decoded = decode(&bytes, self.project.character_set);
        if decoded
            .text
            .trim_end_matches('\0')
            .bytes()
            .take(100)
            .any(|byte| byte == 0)
        {
            return Err(format!(
                "`{shown}` is not source text, or is UTF-16 without a byte order mark"
            ));
        }
        let source = self.sources.add(shown, decoded.text);
        let unit = Unit::lex(path.to_owned(), source, decoded.damaged);
        unit.renumber(self.sources);
        Ok(Arc::new(unit))
    }

    /// Finds an included file, looking in the `nearby` folders first.
    pub(super) fn header(
        &self,
        name: &str,
        nearby: &[&Path],
        span: Span,
    ) -> Result<Arc<Unit>, Diagnostic> {
        let elsewhere = self.project.include_folders.iter().map(AsRef::as_ref);
        let folders = nearby.iter().copied().chain(elsewhere);
        let key = (name.to_owned(), nearby.iter().map(PathBuf::from).collect());
        let found = self.headers.get(key, || {
            let path = search(self.files, folders.clone(), name)?;
            Some(
                self.units
                    .get(self.files.identity(&path), || self.load(&path)),
            )
        });
        if let Some(unit) = found {
            return unit.map_err(|message| Diagnostic::error(span, message));
        }
        let within = folder_of(Path::new(name));
        let neighbours: Vec<String> = folders
            .flat_map(|folder| self.files.list(&folder.join(within)))
            .map(|neighbour| within.join(neighbour).display().to_string())
            .collect();
        Err(
            Diagnostic::error(span, format!("cannot find the file `{name}` to include"))
                .with_help(self.project.help_for_missing_header())
                .with_suggestion(name, neighbours.iter().map(String::as_str)),
        )
    }
}
