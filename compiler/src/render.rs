//! Diagnostics as text.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use crate::diagnostic::Diagnostic;
use crate::source_map::SourceMap;
use crate::span::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// For a person at a terminal.
    Readable { colour: bool },
    /// Each message starts `file(line): error: text`, which editors look for.
    T3make { quote_file_names: bool },
}

/// One marked line of source.
struct Excerpt {
    path: String,
    line_number: u32,
    line: String,
    marked: Range<usize>,
}

impl Excerpt {
    fn of(span: Span, sources: &SourceMap) -> Option<Excerpt> {
        let file = sources.file_of(span)?;
        let (line, column) = file.line_around(span.start);
        let end = column + span.end.saturating_sub(span.start) as usize;
        Some(Excerpt {
            path: printable(&file.path),
            line_number: file.line_of(span.start),
            marked: line.floor_char_boundary(column)..line.ceil_char_boundary(end),
            line: line.to_owned(),
        })
    }

    fn snippet(&self) -> Snippet<'_, Annotation<'_>> {
        Snippet::source(&self.line).line_start(self.line_number as usize)
    }

    fn is_on_line_of(&self, other: &Excerpt) -> bool {
        self.path == other.path && self.line_number == other.line_number
    }
}

/// The message with its source lines, notes and help. It ends with a line break.
pub fn render(diagnostic: &Diagnostic, sources: &SourceMap, style: Style) -> String {
    let (level, severity) = if diagnostic.is_error() {
        (Level::ERROR, "error")
    } else {
        (Level::WARNING, "warning")
    };
    let main = Excerpt::of(diagnostic.span, sources);
    let notes: Vec<(Excerpt, &String)> = (diagnostic.notes.iter())
        .filter_map(|(span, note)| Some((Excerpt::of(*span, sources)?, note)))
        .collect();
    let mark = |excerpt: &Excerpt| AnnotationKind::Context.span(excerpt.marked.clone());
    let (beside, apart): (Vec<_>, Vec<_>) = notes
        .iter()
        .partition(|(note, _)| main.as_ref().is_some_and(|main| note.is_on_line_of(main)));

    let (heading, mut group, renderer) = match style {
        Style::Readable { colour } => {
            let renderer = if colour {
                Renderer::styled()
            } else {
                Renderer::plain()
            };
            (
                String::new(),
                Group::with_title(level.primary_title(&diagnostic.message)),
                renderer,
            )
        }
        Style::T3make { quote_file_names } => {
            let place = match &main {
                Some(main) if quote_file_names => format!(
                    "\"{}\"({}): ",
                    main.path.replace('"', "\"\""),
                    main.line_number
                ),
                Some(main) => format!("{}({}): ", main.path, main.line_number),
                None => String::new(),
            };
            let heading = printable(&format!("{place}{severity}: {}", diagnostic.message)) + "\n";
            (heading, Group::with_level(level), Renderer::plain())
        }
    };
    if let Some(main) = &main {
        let snippet = (main
            .snippet()
            .path(heading.is_empty().then_some(&main.path)))
        .annotation(AnnotationKind::Primary.span(main.marked.clone()))
        .annotations(
            beside
                .iter()
                .map(|(excerpt, note)| mark(excerpt).label(*note)),
        );
        group = group.element(snippet);
    }
    for (excerpt, note) in apart {
        group = group.element(
            excerpt
                .snippet()
                .path(&excerpt.path)
                .annotation(mark(excerpt).label(*note)),
        );
    }
    if let Some(help) = &diagnostic.help {
        group = group
            .element(Level::HELP.message(Vec::from_iter(help.lines().map(printable)).join("\n")));
    }
    if group.is_empty() && !heading.is_empty() {
        return heading;
    }
    // The renderer disarms only the control characters of ASCII.
    let is_upper_control = |character: char| character.is_control() && !character.is_ascii();
    heading
        + &renderer
            .render(&[group])
            .replace(is_upper_control, "\u{FFFD}")
        + "\n"
}

/// Text from a source file or a file name, made safe to write to a terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{FFFD}")
}
