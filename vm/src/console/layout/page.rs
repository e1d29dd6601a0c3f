//! Where laid-out text goes.

use unicode_width::UnicodeWidthChar;

use crate::console::Style;

/// Receives wrapped text, row by row.
pub trait Page {
    /// Whether the page shows styles. If not, every run has the default one.
    const STYLED: bool = true;

    fn write(&mut self, text: &str, style: Style);
    fn end_row(&mut self);
}

impl Page for String {
    const STYLED: bool = false;

    fn write(&mut self, text: &str, _style: Style) {
        self.push_str(text);
    }

    fn end_row(&mut self) {
        self.push('\n');
    }
}

/// The number of terminal columns that `text` fills.
pub fn display_width(text: &str) -> usize {
    text.chars().filter_map(char::width).sum()
}

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub text: String,
    pub style: Style,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row(pub Vec<Run>);

impl Row {
    pub fn push(&mut self, text: &str, style: Style) {
        match self.0.last_mut() {
            Some(last) if last.style == style => last.text.push_str(text),
            _ if text.is_empty() => {}
            _ => self.0.push(Run {
                text: text.to_owned(),
                style,
            }),
        }
    }

    pub fn append(&mut self, other: &Self) {
        for run in &other.0 {
            self.push(&run.text, run.style);
        }
    }

    /// The row cut or padded to fill exactly `width` columns.
    pub fn fitted(&self, width: usize) -> Self {
        let (mut fitted, mut room) = (Self::default(), width);
        for run in &self.0 {
            let too_wide = |character: char| match room.checked_sub(character.width().unwrap_or(0))
            {
                Some(left) => {
                    room = left;
                    false
                }
                None => true,
            };
            let end = run.text.find(too_wide);
            fitted.push(&run.text[..end.unwrap_or(run.text.len())], run.style);
            if end.is_some() {
                break;
            }
        }
        fitted.push(&" ".repeat(room), Style::default());
        fitted
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|run| run.text.as_str()).collect()
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|run| display_width(&run.text)).sum()
    }
}

/// A page that keeps its rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    pub finished: Vec<Row>,
    pub open: Row,
}

impl Rows {
    /// All the rows, with the unfinished one unless it is empty.
    pub fn into_vec(mut self) -> Vec<Row> {
        if !self.open.0.is_empty() {
            self.finished.push(self.open);
        }
        self.finished
    }
}

impl Page for Rows {
    fn write(&mut self, text: &str, style: Style) {
        self.open.push(text, style);
    }

    fn end_row(&mut self) {
        self.finished.push(std::mem::take(&mut self.open));
    }
}
