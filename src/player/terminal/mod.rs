//! The full-screen player.
//!
//! It draws the whole screen afresh at each prompt, banners included, on the terminal's ordinary
//! buffer. Rows that leave the main window are scrolled into the terminal's own scrollback.

mod device;
mod frame;
mod keyboard;
mod keys;
mod main_window;
mod paint;
mod words;

use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use clew_vm::console::{
    Answer, Banner, BannerId, Console, Features, Piece, Row, Sink, Style, display_width,
};

use super::frontend::{Alarm, Frontend};
use device::Device;
use frame::Frame;
use keyboard::{Input, Keyboard, Wanted};
use main_window::{MainWindow, more_row};
use paint::Painter;

/// With more unread rows than this, the story is not waiting for a reader.
const LONGEST_BACKLOG: usize = 5000;

/// A main window lower than this is covered by a menu, and waits until it is back.
const LOWEST_WINDOW: usize = 3;

pub struct Terminal {
    device: Device,
    keyboard: Keyboard,
    painter: Painter,
    window: MainWindow,
    /// The banners as they were at the latest prompt.
    console: Console,
    /// The earlier rows that a banner is showing while it is paged.
    banner_page: Option<(BannerId, Vec<Row>)>,
    /// Whether a line has timed out, and is still on offer in the same place.
    editing: bool,
}

impl Terminal {
    pub fn open(data_folder: Option<&Path>) -> io::Result<Self> {
        let keyboard = Keyboard::new(data_folder)?;
        let device = Device::open()?;
        Ok(Self {
            painter: Painter::start(device::size()),
            window: MainWindow::new(device::size().width),
            device,
            keyboard,
            console: Console::default(),
            banner_page: None,
            editing: false,
        })
    }

    /// Draws the banners, and the main window as far as its unread rows fit. If some do not, the
    /// last row says so and the result is false.
    fn draw(&mut self, paging: bool) -> bool {
        let size = device::size();
        let mut frame = Frame::new(size, &self.console, self.banner_page.as_ref());
        let area = frame.main_area();
        self.window.set_width(area.width);
        self.window.flush();
        let covered = area.height < LOWEST_WINDOW;
        let view = self.window.view(area.height, paging && !covered);
        let scrolled = if covered {
            Vec::new()
        } else {
            self.window.scroll_to(view.top)
        };
        frame.fill_main(&view.rows);
        self.painter.paint(size, &scrolled, frame);
        if view.complete && !covered {
            self.window.forget_old_text();
        }
        view.complete
    }

    /// Shows everything that is unread, a screenful at a time.
    fn page(&mut self, console: &Console) {
        let seen = std::mem::replace(&mut self.console, console.clone());
        for (id, banner) in console.banners().iter() {
            if banner.flags & Banner::MORE_MODE != 0 {
                self.page_banner(id, banner, seen.banners().get(id));
            }
        }
        while !self.draw(true) {
            match self.read_on() {
                Some(true) => self.window.turn_page(),
                Some(false) => self.window.mark_read(),
                None => {}
            }
        }
    }

    /// Shows the new rows that would otherwise scroll out of a banner unseen.
    fn page_banner(&mut self, id: BannerId, banner: &Banner, seen: Option<&Banner>) {
        let screen = Frame::banner_area(device::size(), &self.console);
        let area = self.console.banners().arrange(screen).area(id);
        let rows = banner.rows(area.width);
        let seen = seen.map(|seen| seen.rows(area.width)).unwrap_or_default();
        let mut top = rows
            .iter()
            .zip(&seen)
            .take_while(|(new, old)| new == old)
            .count();
        while area.height >= LOWEST_WINDOW && top + area.height < rows.len() {
            let page = [&rows[top..top + area.height - 1], &[more_row()]].concat();
            self.banner_page = Some((id, page));
            self.draw(true);
            match self.read_on() {
                Some(true) => top += area.height - 1,
                Some(false) => break,
                None => {}
            }
        }
        self.banner_page = None;
    }

    /// Waits at a page's end. False means that the rest is to be skipped, and `None` that the
    /// page must be drawn again.
    fn read_on(&mut self) -> Option<bool> {
        match self.read(Wanted::Key, None) {
            Input::Key(key) => Some(key != "q" && key != "[esc]"),
            Input::Redraw => None,
            _ => Some(false),
        }
    }

    fn read(&mut self, wanted: Wanted, deadline: Option<Instant>) -> Input {
        let prompt = self.painter.prompt();
        let input = self.keyboard.read(&prompt, wanted, deadline);
        let typed = match &input {
            Input::Line(line) => line.clone(),
            _ => self.keyboard.draft(),
        };
        self.painter.forget_from_cursor(display_width(&typed));
        if input == Input::Redraw {
            self.painter.forget_all();
        }
        if input == Input::Suspend {
            self.painter.leave();
            self.device.suspend();
            self.painter = Painter::start(device::size());
            return Input::Redraw;
        }
        input
    }

    fn ask(&mut self, console: &Console, wanted: Wanted, timeout: Option<Duration>) -> Answer {
        self.window.flush_for_input();
        self.page(console);
        let deadline = timeout.map(|timeout| Instant::now() + timeout);
        loop {
            let answer = match self.read(wanted, deadline) {
                Input::Line(line) => Answer::Line(line),
                Input::Key(key) => Answer::Key(key),
                Input::TimedOut if wanted == Wanted::Key => return Answer::Timeout(String::new()),
                Input::TimedOut => return Answer::Timeout(self.keyboard.draft()),
                Input::Ended => {
                    self.window.put(&Piece::EndLine);
                    Answer::EndOfInput
                }
                Input::Alarmed => Answer::Cancelled,
                Input::Interrupted if wanted == Wanted::Reply => {
                    self.keyboard.forget_draft();
                    Answer::Cancelled
                }
                Input::Interrupted => {
                    self.remind_how_to_leave();
                    continue;
                }
                Input::Redraw | Input::Suspend => {
                    self.draw(false);
                    continue;
                }
            };
            self.window.mark_read();
            return answer;
        }
    }

    /// Ctrl-C is easily pressed by habit, so it does not end the game.
    fn remind_how_to_leave(&mut self) {
        let prompt = self.window.open_row().clone();
        self.window.put(&Piece::EndLine);
        (self.window).put_literal(
            "[Press Ctrl-D to leave the story.]\n",
            Style::with(Style::DIM),
        );
        self.put_row(&prompt);
        self.draw(false);
    }

    fn put_row(&mut self, row: &Row) {
        for run in &row.0 {
            let effects = run.style.effects | Style::PREFORMATTED;
            (self.window).put_literal(
                &run.text,
                Style {
                    effects,
                    ..run.style
                },
            );
        }
    }
}

impl Sink for Terminal {
    fn put(&mut self, piece: &Piece<'_>) {
        if let Piece::Text(text, _) = piece {
            self.keyboard.learn_words(text);
        }
        self.window.put(piece);
        if self.window.backlog() > LONGEST_BACKLOG {
            self.window.mark_read();
            self.draw(false);
        }
    }
}

impl Frontend for Terminal {
    fn features(&self) -> Features {
        let area = Frame::banner_area(device::size(), &self.console);
        Features {
            banners: true,
            columns: area.width,
            rows: area.height,
        }
    }

    fn is_interactive(&self) -> bool {
        true
    }

    fn flush(&mut self) {
        self.draw(true);
    }

    fn read_line(&mut self, console: &Console, timeout: Option<Duration>) -> Answer {
        let answer = self.ask(console, Wanted::Line, timeout);
        self.editing = matches!(answer, Answer::Timeout(_));
        if let Answer::Line(line) = &answer {
            self.echo(line);
        }
        answer
    }

    fn read_reply(&mut self, console: &Console) -> Option<String> {
        let Answer::Line(line) = self.ask(console, Wanted::Reply, None) else {
            return None;
        };
        self.echo(&line);
        Some(line)
    }

    fn read_command(&mut self, console: &Console) -> String {
        self.window.put(&Piece::EndLine);
        self.keyboard.offer("/");
        self.read_reply(console).unwrap_or_default()
    }

    fn read_key(&mut self, console: &Console, timeout: Option<Duration>) -> Answer {
        self.ask(console, Wanted::Key, timeout)
    }

    fn pause(&mut self, console: &Console) {
        self.window.flush_for_input();
        self.page(console);
        self.window.hold();
        self.page(console);
    }

    fn delay(&mut self, console: &Console, time: Duration) {
        self.page(console);
        std::thread::sleep(time);
    }

    fn echo(&mut self, line: &str) {
        self.window.put_literal(line, Style::with(Style::BOLD));
        self.window.put(&Piece::Newlines(1));
    }

    fn set_alarm(&mut self, alarm: Option<Alarm>) {
        self.keyboard.alarm = alarm;
    }

    fn cancel_line(&mut self, forget: bool) {
        if std::mem::take(&mut self.editing) {
            self.window.mark_read();
            self.echo(&self.keyboard.draft());
        }
        if forget {
            self.keyboard.forget_draft();
        }
    }

    fn catch_up(&mut self, console: &Console, paging: bool) {
        if !paging {
            self.window.mark_read();
        }
        self.page(console);
    }

    fn finish(&mut self, console: &Console) {
        self.window.flush_for_input();
        self.window.put(&Piece::EndLine);
        self.page(console);
        self.console = Console::default();
        self.window.hide_scrolled();
        self.draw(false);
    }
}
