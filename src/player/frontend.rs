//! What the session needs from a way of showing a story.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clew_vm::console::{Answer, Console, Features, Sink};

/// Lets another thread end a wait for the player.
#[derive(Clone, Default)]
pub struct Alarm(Arc<AtomicBool>);

impl Alarm {
    /// How often a frontend looks at it.
    pub const CHECK: Duration = Duration::from_millis(10);

    pub fn ring(&self) {
        self.0.store(true, Ordering::Release);
    }

    pub fn is_ringing(&self) -> bool {
        self.0.load(Ordering::Acquire)
    }

    /// Says whether it was ringing.
    pub fn silence(&self) -> bool {
        self.0.swap(false, Ordering::AcqRel)
    }
}

/// A display with its keyboard. Each call that waits gets the console, to draw its banners from.
pub trait Frontend: Sink {
    fn features(&self) -> Features {
        Features::default()
    }

    /// Whether a person is there to answer.
    fn is_interactive(&self) -> bool;

    fn flush(&mut self);

    /// Gives a line, either kind of timeout, or the end of input.
    fn read_line(&mut self, console: &Console, timeout: Option<Duration>) -> Answer;

    /// Reads the reply to one of the player's own questions, which may be declined.
    fn read_reply(&mut self, console: &Console) -> Option<String> {
        match self.read_line(console, None) {
            Answer::Line(line) => Some(line),
            _ => None,
        }
    }

    /// Reads a line that starts with the slash that has just come as a key.
    fn read_command(&mut self, console: &Console) -> String;

    /// Gives a key, either kind of timeout, or the end of input.
    fn read_key(&mut self, console: &Console, timeout: Option<Duration>) -> Answer;

    /// Waits until the player is ready to read on.
    fn pause(&mut self, console: &Console);

    fn delay(&mut self, console: &Console, time: Duration);

    /// Shows a line as though it had been typed.
    fn echo(&mut self, line: &str);

    /// While the alarm rings, a wait for a line or a key gives `Answer::Cancelled`.
    fn set_alarm(&mut self, _alarm: Option<Alarm>) {}

    /// Ends a line that timed out. With `forget`, its text is not offered again.
    fn cancel_line(&mut self, _forget: bool) {}

    /// Brings the display up to date during a script, stopping at each screenful if `paging`.
    fn catch_up(&mut self, _console: &Console, _paging: bool) {}

    /// Shows what is left, and leaves the terminal as it was found.
    fn finish(&mut self, console: &Console);
}
