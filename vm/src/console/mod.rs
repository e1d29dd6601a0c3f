//! Everything between a story's output calls and the player's screen.
//!
//! A [`Console`] turns markup into [`Piece`]s for the host's [`Screen`], and retains what must
//! come back after an undo: the status line, the banners and the text of the latest turn. It is
//! part of every checkpoint. So are the [`LogSettings`], whose writers the host keeps in [`Logs`].

mod arrangement;
pub(crate) mod banner;
mod entity;
pub(crate) mod formatter;
mod grid;
mod input;
mod layout;
mod logs;
mod piece;
pub(crate) mod recording;
mod screen;
pub(crate) mod tag;
#[cfg(test)]
mod tests;

use std::rc::Rc;

pub use arrangement::{Area, Arrangement};
pub use banner::{Banner, BannerId, Banners, Contents, Edge, Position, Size};
pub use grid::Grid;
pub use input::{Answer, Button, Dialog, FileKind, FileRequest, Request};
pub use layout::{Layout, Page, Row, Rows, Run, display_width};
pub use logs::{LogFile, LogFormat, LogSettings, LogTarget, Logs};
pub use piece::{Align, Block, Color, Piece, Sink, Style, Tab};
pub use recording::Recording;
pub use screen::{Features, Screen, ScriptMode};

use crate::markup::htmlify;
use formatter::Formatter;

/// The story's side of the display. Cloning it copies a few words and shares the rest.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Console {
    pub(crate) formatter: Formatter,
    /// Present while output is diverted to the status line.
    pub(crate) status_formatter: Option<Formatter>,
    pub(crate) status: Rc<StatusLine>,
    pub(crate) banners: Banners,
    pub(crate) turn: Rc<Recording>,
    /// The player may be typing, so any text must first end that line.
    pub(crate) at_prompt: bool,
}

/// The one-line status display of stories that do not use banners.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StatusLine {
    pub(crate) left: Recording,
    pub(crate) right: Recording,
}

impl StatusLine {
    /// The left and right halves, each as one line of text.
    pub fn halves(&self) -> (String, String) {
        let first_line = |half: &Recording| {
            let text = half.plain_text();
            text.trim().lines().next().unwrap_or_default().to_owned()
        };
        (first_line(&self.left), first_line(&self.right))
    }
}

/// The size of a part that at most the console and one copy of it hold.
fn if_unshared<T>(part: &Rc<T>, bytes: impl Fn(&T) -> usize) -> usize {
    match Rc::strong_count(part) {
        ..=2 => size_of::<T>() + bytes(part),
        _ => 0,
    }
}

impl Console {
    /// Displays story text, which may hold escapes, tags and entities.
    pub fn say(&mut self, text: &str, screen: &mut dyn Screen) {
        if let Some(formatter) = &mut self.status_formatter {
            return formatter.write_to(text, &mut Rc::make_mut(&mut self.status).left);
        }
        if self.at_prompt && !text.is_empty() {
            self.at_prompt = false;
            screen.cancel_line(false);
            self.say("\n", screen);
        }
        let turn = Rc::make_mut(&mut self.turn);
        let logging = screen.logs().is_some_and(|logs| logs.has_transcript());
        self.formatter.write(text, &mut |piece, audience| {
            if audience.screen {
                turn.put(piece);
                screen.put(piece);
            }
            if logging
                && audience.log
                && let Some(logs) = screen.logs()
            {
                logs.transcribe(piece);
            }
        });
    }

    /// For code that runs while the player is typing. Gives the prompt, for `release_prompt`.
    pub fn hold_prompt(&mut self) -> String {
        self.at_prompt = true;
        self.prompt()
    }

    /// The last line of the turn's text.
    pub fn prompt(&self) -> String {
        let text = self.turn.plain_text();
        text.rsplit('\n').next().unwrap_or_default().to_owned()
    }

    /// Shows the prompt again, if anything was displayed since `hold_prompt`.
    pub fn release_prompt(&mut self, prompt: &str, screen: &mut dyn Screen) {
        if !std::mem::take(&mut self.at_prompt) {
            self.say(&format!("\n{}", htmlify(prompt, 0)), screen);
        }
    }

    /// For output that will be thrown away with this console: it need not copy the turn's text.
    pub fn begin_aside(&mut self) {
        self.at_prompt = false;
        self.turn = Rc::default();
    }

    /// Clears the main window.
    pub fn clear(&mut self, screen: &mut dyn Screen) {
        self.turn = Rc::default();
        screen.put(&Piece::Clear);
    }

    /// Notes the player's answer: logs it, and starts a new turn's text if it ends the turn.
    pub fn answered(&mut self, answer: &Answer, screen: &mut dyn Screen) {
        if let Some(logs) = screen.logs() {
            logs.record(answer);
        }
        if matches!(answer, Answer::Line(_)) {
            self.turn = Rc::default();
        }
    }

    /// Diverts output to the left half of the status line, replacing it, or ends the diversion.
    pub fn set_status_mode(&mut self, diverted: bool) {
        if diverted && self.status_formatter.is_none() {
            Rc::make_mut(&mut self.status).left = Recording::default();
            self.status_formatter = Some(Formatter::default());
        } else if !diverted {
            self.status_formatter = None;
        }
    }

    pub fn set_status_right(&mut self, text: &str) {
        let right = &mut Rc::make_mut(&mut self.status).right;
        *right = Recording::default();
        Formatter::default().write_to(text, right);
    }

    pub fn status_line(&self) -> &StatusLine {
        &self.status
    }

    /// The left part of the status line, which stories with banners keep in the first at the top.
    pub fn place(&self) -> String {
        const WIDE_ENOUGH: usize = 200;
        let (left, _) = self.status.halves();
        let mut banners = self.banners.children(None);
        match banners.find(|(_, banner)| banner.edge == Edge::Top) {
            Some((_, banner)) if left.is_empty() => {
                let row = banner.rows(WIDE_ENOUGH).first().map(Row::text);
                let row = row.unwrap_or_default();
                row.trim().split("  ").next().unwrap_or_default().to_owned()
            }
            _ => left,
        }
    }

    /// Roughly what a copy that has just been made holds, and no earlier copy does.
    pub fn unshared_bytes(&self) -> usize {
        let status = |status: &StatusLine| status.left.bytes() + status.right.bytes();
        self.turn.bytes() + if_unshared(&self.status, status) + self.banners.unshared_bytes()
    }

    pub fn banners(&self) -> &Banners {
        &self.banners
    }

    pub fn banners_mut(&mut self) -> &mut Banners {
        &mut self.banners
    }

    /// What the main window has shown since the last line of input (its end, if that was long).
    pub fn turn(&self) -> &Recording {
        &self.turn
    }
}
