//! A Windows console. It echoes nothing between reads, so it needs no mode of its own.

use std::io;

use win32console::console::WinConsole;
use win32console::input::{ControlKeyState, InputRecord, KeyEventRecord};

/// Interrupts the line editor, from another thread.
pub struct Waker(());

impl Waker {
    pub fn for_this_thread() -> Self {
        Self(())
    }

    /// Presses [`super::WAKING_KEY`].
    pub fn wake(&self) {
        const VIRTUAL_F12: u16 = 0x7B;
        let modifiers = ControlKeyState::LEFT_CTRL_PRESSED
            | ControlKeyState::LEFT_ALT_PRESSED
            | ControlKeyState::SHIFT_PRESSED;
        let key = KeyEventRecord {
            key_down: true,
            repeat_count: 1,
            virtual_key_code: VIRTUAL_F12,
            virtual_scan_code: 0,
            u_char: '\0',
            control_key_state: ControlKeyState::new(modifiers),
        };
        let _ = WinConsole::input().write_input(&[InputRecord::KeyEvent(key)]);
    }
}

pub struct Device(());

impl Device {
    pub const CAN_SUSPEND: bool = false;

    pub fn open() -> io::Result<Self> {
        match crossterm::ansi_support::supports_ansi() {
            true => Ok(Self(())),
            false => Err(io::Error::other("the console takes no escape sequences")),
        }
    }

    pub fn suspend(&self) {}
}
