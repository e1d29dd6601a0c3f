//! Tells the author's source files, and the code from them, from a library's.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use clew_compiler::source_map::SourceFile;
use clew_image::{Image, LineTable, Names, Opcode, Owner};

use crate::build::is_built_in;
use crate::story::Story;

/// A folder that has one of these is a library's, with everything below it.
const LIBRARY_SIGNS: [&str; 5] = ["tads.h", "system.tl", "adv3.h", "advlite.h", "adv3Lite.tl"];

/// Empty for a ready-made image.
#[derive(Default)]
pub struct Authored {
    pub files: Vec<Arc<SourceFile>>,
    /// In ascending order of their code.
    pub statements: Vec<Statement>,
}

pub struct Statement {
    /// In the code pool.
    pub code: Range<u32>,
    /// An index into the files.
    pub file: usize,
    pub line: u32,
}

impl Authored {
    pub fn of(story: &Story) -> Self {
        // This is the order in which the line table numbers them.
        let mut all = story.sources.clone();
        all.sort_by(|a, b| a.path.cmp(&b.path));
        all.dedup_by(|a, b| a.path == b.path);
        let mut files = Vec::new();
        let mut number = |file: Arc<SourceFile>| {
            is_authors(Path::new(&file.path), &story.folder).then(|| {
                files.push(file);
                files.len() - 1
            })
        };
        let numbers: Vec<_> = all.into_iter().map(&mut number).collect();

        let table = LineTable::of(&story.image).ok().flatten();
        let rows = table.unwrap_or_default().rows;
        let ends = rows.iter().skip(1).map(|row| row.offset);
        let ends = ends.chain([story.image.code.bytes.len() as u32]);
        let supplied = supplied_methods(&story.image);
        let written = (rows.iter().zip(ends)).filter(|(row, _)| !supplied.contains(&row.offset));
        let statements = written.filter_map(|(row, end)| {
            Some(Statement {
                code: row.offset..end,
                file: (*numbers.get(usize::from(row.file))?)?,
                line: row.line,
            })
        });
        Self {
            statements: statements.collect(),
            files,
        }
    }

    /// For each file and line that has code, whether any of that has run.
    pub fn lines_run(&self, has_run: impl Fn(u32) -> bool) -> BTreeMap<(usize, u32), bool> {
        let mut lines = BTreeMap::new();
        for statement in &self.statements {
            *lines.entry((statement.file, statement.line)).or_default() |=
                statement.code.clone().any(&has_run);
        }
        lines
    }

    pub fn line_text(&self, file: usize, line: u32) -> &str {
        let file = &self.files[file];
        let mut lines = (file.line_of(file.base)..).zip(file.text.lines());
        lines
            .find(|&(number, _)| number == line)
            .map_or("", |(_, text)| text.trim())
    }

    pub fn file_name(&self, file: usize) -> &str {
        let path = &self.files[file].path;
        path.strip_prefix("./").unwrap_or(path)
    }
}

/// Where the methods begin that the compiler writes and puts on the first line of a definition: a
/// grammar rule's `grammarInfo`, and the constructor of an object with several superclasses.
fn supplied_methods(image: &Image) -> BTreeSet<u32> {
    // A written constructor that takes a list of arguments fetches it before anything else.
    const CONSTRUCTOR: [u8; 2] = [Opcode::Push0 as u8, Opcode::PushParLst as u8];
    let names = Names::of(image).ok().flatten().unwrap_or_default();
    let named = |wanted| Some(names.properties.iter().find(|(_, name)| name == wanted)?.0);
    let (construct, grammar_info) = (named("construct"), named("grammarInfo"));
    let supplied = names.functions.iter().filter_map(|(offset, owner)| {
        let &Owner::Method { property, .. } = owner else {
            return None;
        };
        let start = offset.checked_add(image.sizes.method_header.into())?;
        let code = image.code.bytes.get(start as usize..)?;
        (Some(property) == grammar_info
            || Some(property) == construct && code.starts_with(&CONSTRUCTOR))
        .then_some(start)
    });
    supplied.collect()
}

pub fn is_authors(path: &Path, story_folder: &Path) -> bool {
    let Some(path) = dunce::canonicalize(path)
        .ok()
        .filter(|_| !is_built_in(path))
    else {
        return false;
    };
    // A story may itself lie inside a library's folder, as the library's samples do.
    let mut folders = path.ancestors().skip(1);
    let is_library = |folder: &Path| LIBRARY_SIGNS.iter().any(|sign| folder.join(sign).exists());
    let library = folders.find(|folder| is_library(folder));
    library
        .is_none_or(|library| story_folder.starts_with(library) && path.starts_with(story_folder))
}
