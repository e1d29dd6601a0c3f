//! Errors and warnings, kept as data until they are shown.

use crate::span::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// One message for a story's author.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// The place to mark, or [`Span::NOWHERE`] for a fault of the whole build.
    pub span: Span,
    /// The cause in plain words: one line, in lower case, with no full stop.
    pub message: String,
    /// Other places that explain it, such as where an unclosed thing opened.
    pub notes: Vec<(Span, String)>,
    /// A likely fix.
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity: Severity::Error,
            span,
            message: message.into(),
            notes: Vec::new(),
            help: None,
        }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity: Severity::Warning,
            ..Diagnostic::error(span, message)
        }
    }

    #[must_use]
    pub fn with_note(mut self, span: Span, note: impl Into<String>) -> Diagnostic {
        self.notes.push((span, note.into()));
        self
    }

    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Diagnostic {
        self.help = Some(help.into());
        self
    }

    /// Adds "did you mean ...?" if one of the candidates is near the misspelt name.
    #[must_use]
    pub fn with_suggestion<'a>(
        self,
        misspelt: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Diagnostic {
        match nearest(misspelt, candidates) {
            Some(name) => self.with_help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The candidate fewest slips away from `misspelt`, if any is close. Their order plays no part.
pub fn nearest<'a>(
    misspelt: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let most_slips = (misspelt.len() / 3).clamp(1, 3);
    let folded = misspelt.to_lowercase();
    candidates
        .into_iter()
        .filter(|name| *name != misspelt && name.len().abs_diff(misspelt.len()) <= most_slips)
        .map(|name| (strsim::osa_distance(&folded, &name.to_lowercase()), name))
        .filter(|&(slips, _)| slips <= most_slips)
        .min()
        .map(|(_, name)| name)
}
