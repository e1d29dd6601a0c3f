//! The contents of a text grid banner.

use unicode_width::UnicodeWidthChar;

use super::{Color, Row, Style};

// What is written further out than any terminal reaches is dropped.
const MOST_ROWS: usize = 256;
const MOST_COLUMNS: usize = 512;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    pub(crate) cells: Vec<Vec<(char, Style)>>,
    pub(crate) row: usize,
    pub(crate) column: usize,
    pub(crate) style: Style,
}

impl Grid {
    /// Moves the output position. Both numbers count from 0.
    pub fn go_to(&mut self, row: usize, column: usize) {
        (self.row, self.column) = (row, column);
    }

    pub fn set_colors(&mut self, foreground: Color, background: Color) {
        self.style.foreground = foreground;
        self.style.background = background;
    }

    pub(super) fn bytes(&self) -> usize {
        self.cells
            .iter()
            .map(|row| size_of_val(row) + size_of_val(&row[..]))
            .sum()
    }

    pub(super) fn clear(&mut self) {
        self.cells.clear();
        self.go_to(0, 0);
    }

    pub(super) fn write(&mut self, text: &str) {
        for character in text.chars() {
            match character {
                '\n' => self.go_to(self.row.saturating_add(1), 0),
                '\u{0B}' => {
                    self.go_to(self.row.saturating_add(1 + usize::from(self.column > 0)), 0)
                }
                '\r' => self.column = 0,
                '\t' | '\u{15}' => self.set(' '),
                _ if character.width().unwrap_or(0) > 0 => self.set(character),
                _ => {}
            }
        }
    }

    fn set(&mut self, character: char) {
        if self.row < MOST_ROWS && self.column < MOST_COLUMNS {
            if self.cells.len() <= self.row {
                self.cells.resize(self.row + 1, Vec::new());
            }
            let row = &mut self.cells[self.row];
            if row.len() <= self.column {
                row.resize(self.column + 1, (' ', Style::default()));
            }
            row[self.column] = (character, self.style);
        }
        self.column = self.column.saturating_add(1);
    }

    pub(super) fn rows(&self) -> Vec<Row> {
        let as_row = |cells: &Vec<(char, Style)>| {
            let mut row = Row::default();
            // A grid may come from a file.
            for (character, style) in cells
                .iter()
                .filter(|(character, _)| !character.is_control())
            {
                row.push(character.encode_utf8(&mut [0; 4]), *style);
            }
            row
        };
        self.cells.iter().map(as_row).collect()
    }
}
