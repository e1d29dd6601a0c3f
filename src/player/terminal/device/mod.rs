//! The terminal's size, and the two things that each system does in a way of its own.
//!
//! One is ending a wait for a line, which rustyline has no call for. The other is the mode between
//! prompts: crossterm's raw mode shows Ctrl-C only to its own reader, and the keys that this reads on
//! the way never reach rustyline.

use clew_vm::console::Area;
use rustyline::{KeyCode, KeyEvent, Modifiers};

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::{Device, Waker};

/// What a [`Waker`] presses where there are no signals.
pub const WAKING_KEY: KeyEvent = KeyEvent(KeyCode::F(12), Modifiers::CTRL_ALT_SHIFT);

pub fn size() -> Area {
    // A serial line has a size of zero.
    let known = crossterm::terminal::size().ok();
    let known = known.filter(|&(width, height)| width > 0 && height > 0);
    let (width, height) = known.unwrap_or((80, 24));
    Area::new(usize::from(width).max(2), usize::from(height).max(2))
}
