//! Turns pieces into rows of a given width: spacing, wrapping, tabs and blocks.

mod blocks;
mod line;
mod page;
mod table;
mod tabs;

pub use page::{Page, Row, Rows, Run, display_width};

use super::{Align, Piece, Sink, Style};
use blocks::Blocks;
use line::{Line, Measure};
use tabs::Tabs;

/// The width of rules and of aligned text where lines are not wrapped.
const CLASSIC_WIDTH: usize = 79;

/// Text is added to a line at most so many bytes at a time, so that wrapping stays linear.
const LONGEST_STEP: usize = 128;

pub struct Layout<P> {
    pub page: P,
    width: usize,
    measure: Measure,
    line: Line,
    gap: Gap,
    wrap_anywhere: bool,
    tabs: Tabs,
    /// Absent in plain text, which ignores blocks.
    blocks: Option<Blocks>,
    /// How many blank rows have just been written.
    blank_rows: usize,
}

/// The space that will precede the next text, if that is on the same row.
#[derive(Clone, Copy, Default)]
enum Gap {
    #[default]
    None,
    Ordinary(Style),
    /// So many columns. Even at zero, it absorbs ordinary spaces.
    Fixed(usize),
}

impl<P: Page> Layout<P> {
    /// Lays text out as text-only interpreters do, in rows of at most `width` characters.
    pub fn plain(page: P, width: usize) -> Self {
        Self {
            page,
            width: width.max(1),
            measure: Measure::Characters,
            line: Line::default(),
            gap: Gap::None,
            wrap_anywhere: false,
            tabs: Tabs::default(),
            blocks: None,
            blank_rows: 1,
        }
    }

    /// Plain text that breaks only where the story says so.
    pub fn unwrapped(page: P) -> Self {
        Self::plain(page, usize::MAX)
    }

    /// Lays text out for a terminal, with headings, lists, tables and link targets.
    pub fn rich(page: P, width: usize) -> Self {
        Self {
            measure: Measure::Display,
            blocks: Some(Blocks::default()),
            ..Self::plain(page, width)
        }
    }

    pub fn at_line_start(&self) -> bool {
        self.line.used == 0
    }

    /// Writes the unfinished line to the page, except for trailing space.
    pub fn flush(&mut self) {
        self.settle_tab();
        if !self.line.text.is_empty() {
            self.write_margin(self.line.text.len());
        }
        self.line.write(self.line.text.len(), &mut self.page);
        self.line.remove(self.line.text.len());
        self.line.shown = self.line.used;
    }

    /// Writes everything to the page, up to where the cursor belongs.
    pub fn flush_for_input(&mut self) {
        self.finish_table();
        if !matches!(self.gap, Gap::None) {
            self.close_gap();
            self.gap = Gap::Fixed(0);
        }
        self.flush();
    }

    /// Carries on at the start of a row that something else began, such as the player's Enter.
    pub fn restart_line(&mut self) {
        self.flush();
        self.line = Line::default();
        self.gap = Gap::None;
        self.blank_rows = 0;
    }

    pub fn finish(mut self) -> P {
        self.finish_table();
        self.flush();
        self.page
    }

    fn text(&mut self, mut text: &str, style: Style) {
        if style.has(Style::PREFORMATTED) {
            return self.add_long(text, style);
        }
        while !text.is_empty() {
            let spaces = text.bytes().take_while(|&byte| byte == b' ').count();
            if spaces > 0 && matches!(self.gap, Gap::None) && self.line.used > 0 {
                self.gap = Gap::Ordinary(style);
            }
            let (phrase, rest) = text[spaces..].split_at(phrase_length(&text[spaces..]));
            self.add_long(phrase, style);
            text = rest;
        }
    }

    fn add_long(&mut self, mut text: &str, style: Style) {
        while !text.is_empty() {
            let (step, rest) = text.split_at(text.ceil_char_boundary(LONGEST_STEP));
            self.close_gap();
            self.line.push::<P>(step, self.measure.text(step), style);
            self.fit();
            text = rest;
        }
    }

    fn close_gap(&mut self) {
        match std::mem::take(&mut self.gap) {
            Gap::None => {}
            Gap::Ordinary(style) => self.line.push::<P>(" ", 1, style),
            Gap::Fixed(columns) => {
                (0..columns).for_each(|_| self.line.push::<P>(" ", 1, Style::default()));
            }
        }
    }

    fn add_space(&mut self, columns: usize) {
        let earlier = if let Gap::Fixed(earlier) = self.gap {
            earlier
        } else {
            0
        };
        self.gap = Gap::Fixed(
            (earlier + columns)
                .min(self.width)
                .min(usize::from(u16::MAX)),
        );
    }

    /// The columns that a row's text may fill.
    #[inline]
    fn room(&self) -> usize {
        match &self.blocks {
            Some(blocks) => self.width - blocks.margins(self.width),
            None => self.width,
        }
    }

    /// The width to align text in and to draw rules across.
    fn full_width(&self) -> usize {
        if self.width == usize::MAX {
            CLASSIC_WIDTH
        } else {
            self.room()
        }
    }

    fn fit(&mut self) {
        while self.line.used > self.room() && !self.line.text.is_empty() {
            self.wrap();
        }
    }

    fn wrap(&mut self) {
        let at = self.break_before_tab().unwrap_or_else(|| {
            (self.line).find_break(self.room(), self.measure, self.wrap_anywhere)
        });
        let rest = self.line.text[at.end..].trim_start_matches(' ');
        let (next, left) = (self.line.text.len() - rest.len(), self.measure.text(rest));
        self.write_row(at.end, at.hyphen);
        self.line.remove(next);
        self.line.used = left;
    }

    fn write_row(&mut self, end: usize, hyphen: bool) {
        let blank = end == 0 && self.line.shown == 0;
        self.blank_rows = if blank { self.blank_rows + 1 } else { 0 };
        if !blank {
            self.write_margin(end);
        }
        self.line.write(end, &mut self.page);
        if hyphen {
            self.page.write("-", Style::default());
        }
        self.page.end_row();
        self.line.shown = 0;
    }

    fn newline(&mut self) {
        self.settle_tab();
        let end = self.line.text.len();
        self.write_row(end, false);
        self.line.remove(end);
        self.line.used = 0;
        self.gap = Gap::None;
    }

    fn end_line(&mut self) {
        if self.line.used > 0 {
            self.newline();
        }
        self.tabs.cancel();
        self.gap = Gap::None;
    }

    fn rule(&mut self) {
        self.end_line();
        let (stroke, style) = match self.blocks {
            Some(_) => ("─", Style::with(Style::DIM)),
            None => ("-", Style::default()),
        };
        self.add_long(&stroke.repeat(self.full_width()), style);
        self.newline();
        self.newline();
    }
}

impl<P: Page> Sink for Layout<P> {
    fn put(&mut self, piece: &Piece<'_>) {
        if self.blocks.is_some() && self.put_structure(piece) {
            return;
        }
        match piece {
            Piece::Text(text, style) => self.text(text, *style),
            Piece::Space(columns) => self.add_space(usize::from(*columns)),
            Piece::EndLine => self.end_line(),
            Piece::BlankLine => {
                self.end_line();
                self.newline();
            }
            Piece::Newlines(count) => (0..*count).for_each(|_| self.newline()),
            Piece::Tab(tab) => self.tab(tab),
            Piece::Rule => self.rule(),
            Piece::WrapAnywhere(anywhere) => self.wrap_anywhere = *anywhere,
            Piece::Clear => self.restart_line(),
            Piece::Open(_) | Piece::Close(_) | Piece::LinkTarget(_) | Piece::WindowColors(..) => {}
        }
    }
}

/// The length of the words that `text` starts with, as far as single spaces join them.
fn phrase_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    // `contains` is vectorised, and most text has no double space.
    if text.contains("  ") {
        bytes.windows(2).take_while(|pair| pair != b"  ").count()
    } else {
        bytes.len() - usize::from(bytes.ends_with(b" "))
    }
}

/// How far to move something that leaves `spare` columns over.
fn shift(align: Align, spare: usize) -> usize {
    match align {
        Align::Left => 0,
        Align::Center => spare.div_ceil(2),
        Align::Right | Align::Decimal => spare,
    }
}
