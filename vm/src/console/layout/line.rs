//! The line being filled, and where it may break.

use unicode_width::UnicodeWidthChar;

use super::Page;
use crate::console::Style;

const SOFT_HYPHEN: char = '\u{AD}';
const ZERO_WIDTH_SPACE: char = '\u{200B}';
const GLUE: char = '\u{FEFF}';
const NO_BREAK_SPACE: char = '\u{A0}';

/// How columns are counted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Measure {
    /// One for each character, as text-only interpreters count.
    Characters,
    /// As a terminal draws them.
    Display,
}

impl Measure {
    fn character(self, character: char) -> usize {
        match character {
            SOFT_HYPHEN | ZERO_WIDTH_SPACE | GLUE => 0,
            _ if self == Self::Characters => 1,
            _ => character.width().unwrap_or(0),
        }
    }

    pub fn text(self, text: &str) -> usize {
        if text.is_ascii() {
            text.len()
        } else {
            text.chars().map(|c| self.character(c)).sum()
        }
    }
}

/// Holds the text that has not gone to the page yet.
#[derive(Default)]
pub(super) struct Line {
    pub text: String,
    /// Where each style starts in the text.
    styles: Vec<(usize, Style)>,
    /// The columns that earlier parts of this line fill on the page.
    pub shown: usize,
    /// The columns filled in all.
    pub used: usize,
}

/// A place to break a line: the end of what stays, and whether a hyphen is added to it.
pub(super) struct Break {
    pub end: usize,
    pub hyphen: bool,
}

impl Line {
    #[inline]
    pub fn push<P: Page>(&mut self, text: &str, columns: usize, style: Style) {
        if P::STYLED && self.styles.last().map(|last| last.1).unwrap_or_default() != style {
            self.styles.push((self.text.len(), style));
        }
        self.text.push_str(text);
        self.used += columns;
    }

    pub fn insert_spaces(&mut self, at: usize, count: usize) {
        self.text.insert_str(at, &" ".repeat(count));
        self.used += count;
        for (start, _) in self.styles.iter_mut().filter(|(start, _)| *start >= at) {
            *start += count;
        }
    }

    /// The last place at which the line can break so that it fits in `width`.
    pub fn find_break(&self, width: usize, measure: Measure, anywhere: bool) -> Break {
        let room = width.saturating_sub(self.shown);
        let overflow = self.first_beyond(room, measure);
        let mut next = self.text[overflow..].chars().next().unwrap_or(' ');
        for (at, previous) in self.text[..overflow].char_indices().rev() {
            let end = at + previous.len_utf8();
            let allowed = match (previous, next) {
                (GLUE, _) | (_, GLUE) => false,
                (SOFT_HYPHEN, _) => measure.text(&self.text[..end]) < room,
                (' ' | ZERO_WIDTH_SPACE, _) | (_, ' ') => true,
                ('-', _) => next != '-',
                _ if measure == Measure::Characters => anywhere,
                ('—', _) => next.is_alphanumeric(),
                _ => anywhere || measure.character(next) == 2 && next.is_alphabetic(),
            };
            if allowed {
                let end = self.text[..end].trim_end_matches(' ').len();
                let hyphen = previous == SOFT_HYPHEN;
                // Breaking inside an indentation would only leave an empty row.
                if end > 0 || self.shown > 0 {
                    return Break { end, hyphen };
                }
            }
            next = previous;
        }
        let fits_alone = self.shown > 0 && self.used - self.shown <= width;
        Break {
            end: if fits_alone {
                0
            } else {
                overflow.max(self.text.ceil_char_boundary(1))
            },
            hyphen: false,
        }
    }

    /// The offset of the first character that does not fit in `room` columns.
    fn first_beyond(&self, room: usize, measure: Measure) -> usize {
        let mut columns = self.used - self.shown;
        let mut end = self.text.len();
        for (at, character) in self.text.char_indices().rev() {
            if columns <= room {
                break;
            }
            columns -= measure.character(character);
            end = at;
        }
        end
    }

    /// Writes the first `end` bytes to the page.
    pub fn write(&self, end: usize, page: &mut impl Page) {
        let (mut start, mut style) = (0, Style::default());
        for &(next_start, next_style) in self.styles.iter().take_while(|(at, _)| *at < end) {
            write_visible(&self.text[start..next_start], style, page);
            (start, style) = (next_start, next_style);
        }
        write_visible(&self.text[start..end], style, page);
    }

    /// Forgets the first `end` bytes.
    pub fn remove(&mut self, end: usize) {
        self.text.drain(..end);
        let passed = self.styles.partition_point(|(start, _)| *start <= end);
        self.styles.drain(..passed.saturating_sub(1));
        for (start, _) in &mut self.styles {
            *start = start.saturating_sub(end);
        }
    }
}

fn write_visible(text: &str, style: Style, page: &mut impl Page) {
    // Each of the characters below contains one of these bytes.
    let suspect = |found: bool, byte: &u8| found | matches!(byte, 0xC2 | 0xEF | 0x8B);
    if text.as_bytes().iter().fold(false, suspect) {
        let visible = text.replace([SOFT_HYPHEN, ZERO_WIDTH_SPACE, GLUE], "");
        page.write(&visible.replace(NO_BREAK_SPACE, " "), style);
    } else if !text.is_empty() {
        page.write(text, style);
    }
}
