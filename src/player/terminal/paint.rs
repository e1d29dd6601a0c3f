//! Turns rows into escape sequences. Nothing else here writes to the terminal, bar the editor.

use std::io::{self, Write};

use anstyle::{Effects, RgbColor};
use clew_vm::console::{Area, Color, Row, Style, display_width};
use crossterm::Command;
use crossterm::cursor::{Hide, MoveTo, Show};
use crossterm::terminal::{BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate};

use super::frame::Frame;

pub struct Painter {
    palette: Palette,
    size: Area,
    /// The rows at the top of the screen whose contents are known.
    known: Vec<Row>,
    cursor: (usize, usize),
    /// What stands left of the cursor.
    prompt: Row,
}

#[derive(Clone, Copy, PartialEq)]
enum Palette {
    None,
    Indexed,
    Exact,
}

impl Painter {
    /// Takes the screen over, after scrolling away what was on it.
    pub fn start(size: Area) -> Self {
        send(&"\n".repeat(size.height));
        let palette = if anstyle_query::no_color() {
            Palette::None
        } else if anstyle_query::truecolor() {
            Palette::Exact
        } else {
            Palette::Indexed
        };
        Self {
            palette,
            size,
            known: Vec::new(),
            cursor: (0, 0),
            prompt: Row::default(),
        }
    }

    /// Adds `scrolled` to the scrollback, and then shows `frame`.
    pub fn paint(&mut self, size: Area, scrolled: &[Row], frame: Frame) {
        let mut output = escape(BeginSynchronizedUpdate) + &escape(Hide);
        if size != self.size || !scrolled.is_empty() {
            self.size = size;
            self.known.clear();
        }
        for batch in scrolled.chunks(size.height) {
            for (index, row) in batch.iter().enumerate() {
                output += &self.replace_row(index, &row.fitted(size.width));
            }
            output += &move_to((size.height - 1, 0));
            output += &"\n".repeat(batch.len());
        }
        self.cursor = frame.cursor;
        let rows = frame.into_rows();
        for (index, row) in rows.iter().enumerate() {
            if self.known.get(index) != Some(row) {
                output += &self.replace_row(index, row);
            }
        }
        self.prompt = rows[self.cursor.0].fitted(self.cursor.1);
        self.known = rows;
        send(&(output + &move_to(self.cursor) + &escape(Show) + &escape(EndSynchronizedUpdate)));
    }

    /// The cursor's row up to the cursor, as plain and as styled text.
    pub fn prompt(&self) -> (String, String) {
        (self.prompt.text(), self.styled(&self.prompt))
    }

    /// The line editor writes from the cursor's row down, and scrolls if the line is long.
    pub fn forget_from_cursor(&mut self, typed_columns: usize) {
        let overflows = self.cursor.1 + typed_columns >= self.size.width;
        self.known
            .truncate(if overflows { 0 } else { self.cursor.0 });
    }

    pub fn forget_all(&mut self) {
        self.known.clear();
    }

    /// Moves below everything that was drawn.
    pub fn leave(&self) {
        send(&move_to((self.size.height - 1, 0)));
    }

    fn replace_row(&self, index: usize, row: &Row) -> String {
        let mut row = row.clone();
        // Trailing spaces would be copied with a selection.
        if let Some(last) = row
            .0
            .last_mut()
            .filter(|last| last.style == Style::default())
        {
            last.text.truncate(last.text.trim_end_matches(' ').len());
        }
        move_to((index, 0)) + &escape(Clear(ClearType::CurrentLine)) + &self.styled(&row)
    }

    fn styled(&self, row: &Row) -> String {
        let mut output = String::new();
        for run in &row.0 {
            // Banners can come from a saved file, so the formatter is not relied on here.
            let mut text = run.text.replace(char::is_control, "");
            if is_invisible(run.style) {
                text = " ".repeat(display_width(&text));
            }
            let look = self.look(run.style);
            output += &format!("{look}{text}{look:#}");
        }
        output
    }

    fn look(&self, style: Style) -> anstyle::Style {
        let effects = [
            (Style::BOLD, Effects::BOLD),
            (Style::DIM, Effects::DIMMED),
            (Style::ITALIC, Effects::ITALIC),
            (Style::UNDERLINE | Style::LINK, Effects::UNDERLINE),
            (Style::STRIKE, Effects::STRIKETHROUGH),
        ];
        let effects = effects.into_iter().filter(|(effect, _)| style.has(*effect));
        let look = effects.fold(anstyle::Style::new(), |look, (_, effect)| look | effect);
        match (style.foreground, style.background) {
            (_, Color::StatusBackground | Color::Text) => look.invert(),
            (foreground, Color::Rgb(red, green, blue)) => {
                let background = [red, green, blue];
                let foreground = match foreground {
                    Color::Rgb(red, green, blue) => [red, green, blue],
                    _ if brightness(background) < 128 => [255; 3],
                    _ => [0; 3],
                };
                look.fg_color(self.color(foreground))
                    .bg_color(self.color(background))
            }
            // Near black or white would vanish on a background that only the terminal knows.
            (Color::Rgb(red, green, blue), _) => {
                let color = [red, green, blue];
                let shows =
                    color.iter().any(|&part| part > 0x50) && color.iter().any(|&part| part < 0xD0);
                look.fg_color(self.color(color).filter(|_| shows))
            }
            _ => look,
        }
    }

    fn color(&self, [red, green, blue]: [u8; 3]) -> Option<anstyle::Color> {
        let exact = RgbColor(red, green, blue);
        match self.palette {
            Palette::None => None,
            Palette::Indexed => Some(anstyle_lossy::rgb_to_xterm(exact).into()),
            Palette::Exact => Some(exact.into()),
        }
    }
}

/// Menus hide the markers of unselected items by drawing them in the background's colour.
fn is_invisible(style: Style) -> bool {
    style.foreground == style.background.or(Color::Background)
}

fn brightness(color: [u8; 3]) -> u32 {
    let [red, green, blue] = color.map(u32::from);
    (3 * red + 6 * green + blue) / 10
}

fn move_to((row, column): (usize, usize)) -> String {
    escape(MoveTo(column as u16, row as u16))
}

fn escape(command: impl Command) -> String {
    std::fmt::from_fn(|text| command.write_ansi(text)).to_string()
}

fn send(output: &str) {
    let mut terminal = io::stdout().lock();
    // This fails only when the terminal has gone, which the next read reports.
    let _ = terminal
        .write_all(output.as_bytes())
        .and_then(|()| terminal.flush());
}
