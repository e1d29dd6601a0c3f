//! The bar that shows how far a long replay has come.

use std::time::{Duration, Instant};

use clew_vm::console::{Console, Piece, Style};

use super::frontend::Frontend;

/// A replay that takes less than this shows nothing.
const PATIENCE: Duration = Duration::from_millis(400);

const BAR: &str = "0%.......25%.......50%.......75%.......100%";

/// It only ever grows to the right, so that it suits plain text too.
#[derive(Default)]
pub struct Progress {
    started: Option<Instant>,
    drawn: usize,
}

impl Progress {
    pub fn show(&mut self, screen: &mut dyn Frontend, done: usize, total: usize) {
        let is_long = self.started.get_or_insert_with(Instant::now).elapsed() > PATIENCE;
        let length = BAR.len() * done / total.max(1);
        if is_long && length > self.drawn && screen.is_interactive() {
            if self.drawn == 0 {
                screen.put(&Piece::EndLine);
                screen.put_literal("Replaying: ", Style::default());
            }
            screen.put_literal(&BAR[self.drawn..length], Style::default());
            screen.catch_up(&Console::default(), false);
            screen.flush();
            self.drawn = length;
        }
        if done == total {
            *self = Progress::default();
        }
    }
}
