//! Terminal modes, job control and signals.

use std::io;

use nix::sys::pthread::{Pthread, pthread_kill, pthread_self};
use nix::sys::signal::{self, Signal};
use nix::sys::termios::{self, InputFlags, LocalFlags, SetArg, SpecialCharacterIndices, Termios};
use signal_hook::consts::{SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// Interrupts the line editor, from another thread.
pub struct Waker(Pthread);

impl Waker {
    /// The thread must outlive the waker.
    pub fn for_this_thread() -> Self {
        Self(pthread_self())
    }

    /// The editor misses this unless it is blocked on the keyboard.
    pub fn wake(&self) {
        let _ = pthread_kill(self.0, Signal::SIGINT);
    }
}

/// While this lives, keys typed ahead wait unechoed for the next prompt.
pub struct Device {
    original: Termios,
    quiet: Termios,
}

impl Device {
    pub const CAN_SUSPEND: bool = true;

    pub fn open() -> io::Result<Self> {
        let original = termios::tcgetattr(io::stdin())?;
        let mut quiet = original.clone();
        quiet.local_flags -= LocalFlags::ECHO | LocalFlags::ICANON;
        quiet.input_flags -= InputFlags::ICRNL;
        // Ctrl-Z then waits for the next prompt too, where the screen can be handed over tidily.
        quiet.control_chars[SpecialCharacterIndices::VSUSP as usize] = termios::_POSIX_VDISABLE;
        restore_when_killed(original.clone())?;
        set_mode(&quiet);
        Ok(Self { original, quiet })
    }

    /// Returns when the shell resumes the process.
    pub fn suspend(&self) {
        set_mode(&self.original);
        // Without job control there is nothing to suspend to, and play simply goes on.
        let _ = signal::killpg(nix::unistd::getpgrp(), Signal::SIGTSTP);
        set_mode(&self.quiet);
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        set_mode(&self.original);
    }
}

fn restore_when_killed(original: Termios) -> io::Result<()> {
    let mut signals = Signals::new([SIGTERM, SIGQUIT])?;
    std::thread::Builder::new().spawn(move || {
        for signal in &mut signals {
            set_mode(&original);
            crate::player::interrupt::report_exit_error();
            let _ = emulate_default_handler(signal);
        }
    })?;
    Ok(())
}

fn set_mode(mode: &Termios) {
    // This fails only when the terminal has gone, which the next read reports.
    let _ = termios::tcsetattr(io::stdin(), SetArg::TCSADRAIN, mode);
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    const INNER_RUN: &str = "CLEW_TEST_PANICS";

    /// Runs itself again on a pseudo-terminal, since no story can make the player panic.
    #[test]
    fn a_panic_leaves_the_terminal_sane() {
        if std::env::var_os(INNER_RUN).is_some() {
            let _terminal = crate::player::terminal::Terminal::open(None).unwrap();
            let mode = termios::tcgetattr(io::stdin()).unwrap().local_flags;
            panic!("echoing: {}", mode.contains(LocalFlags::ECHO));
        }
        let (mut terminal, other_end) = pty_process::blocking::open().unwrap();
        let mut process = pty_process::blocking::Command::new(std::env::current_exe().unwrap())
            .args(["--nocapture", "a_panic_leaves_the_terminal_sane"])
            .env(INNER_RUN, "1")
            .spawn(other_end)
            .unwrap();
        let mut output = Vec::new();
        // A pseudo-terminal may report its end as an error.
        let _ = terminal.read_to_end(&mut output);
        assert!(!process.wait().unwrap().success());
        assert!(String::from_utf8_lossy(&output).contains("echoing: false"));
        let mode = termios::tcgetattr(&terminal).unwrap().local_flags;
        assert!(mode.contains(LocalFlags::ECHO | LocalFlags::ICANON));
    }
}
