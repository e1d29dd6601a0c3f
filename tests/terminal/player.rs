//! The real binary on a pseudo-terminal, with an emulated screen.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::os::fd::AsFd;
use std::process::Child;
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::signal::{Signal, kill};
use nix::sys::termios::{LocalFlags, tcgetattr};
use nix::unistd::Pid;
use pty_process::Size;
use pty_process::blocking::{Command, Pty};
use tempfile::TempDir;

const PLAY: &str = r#"exec "$CLEW" play tests/terminal/story.t --data-dir "$DATA""#;

const ROWS: u16 = 20;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Player {
    terminal: Pty,
    process: Process,
    emulator: vt100::Parser,
    data: TempDir,
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Player {
    pub fn start(columns: u16, variables: &[(&str, &str)]) -> Self {
        let mut player = Self::launch(TempDir::new().unwrap(), columns, variables, PLAY);
        player.await_row(">");
        player
    }

    pub fn watching(source: &std::path::Path) -> Self {
        let command = r#"exec "$CLEW" play --watch "$SOURCE" --data-dir "$DATA""#;
        let variables = [("SOURCE", source.to_str().unwrap())];
        let mut player = Self::launch(TempDir::new().unwrap(), 60, &variables, command);
        player.await_row(">");
        player
    }

    /// Starts a shell with job control, and the game from that.
    pub fn shell() -> Self {
        let variables = [("PS1", "ready"), ("PLAY", PLAY.trim_start_matches("exec "))];
        let mut player = Self::launch(TempDir::new().unwrap(), 60, &variables, "exec sh -i");
        player.await_row("ready");
        player.enter("eval $PLAY", ">");
        player
    }

    /// Waits for this game to end, and starts another with the same data folder.
    pub fn play_again(mut self, options: &str, expected_row: &str) -> Self {
        self.exit_code();
        let columns = self.emulator.screen().size().1.get();
        let mut player = Self::launch(self.data, columns, &[], &format!("{PLAY} {options}"));
        player.await_row(expected_row);
        player
    }

    /// Closes the terminal under the game, and continues it on another.
    pub fn hang_up(mut self, expected_row: &str) -> Self {
        drop(self.terminal);
        self.process.0.wait().unwrap();
        let mut player = Self::launch(self.data, 60, &[], &format!("{PLAY} --continue"));
        player.await_row(expected_row);
        player
    }

    fn launch(data: TempDir, columns: u16, variables: &[(&str, &str)], command: &str) -> Self {
        let (terminal, other_end) = pty_process::blocking::open().unwrap();
        terminal.resize(Size::new(ROWS, columns)).unwrap();
        let process = Command::new("sh")
            .args(["-c", command])
            .env("CLEW", env!("CARGO_BIN_EXE_clew"))
            .env("DATA", data.path())
            .env_remove("NO_COLOR")
            .env_remove("COLORTERM")
            .env("TERM", "xterm")
            .envs(variables.iter().copied())
            .spawn(other_end)
            .unwrap();
        Self {
            terminal,
            process: Process(process),
            emulator: vt100::Parser::new(count(ROWS), count(columns), 1000),
            data,
        }
    }

    pub fn press(&mut self, keys: &str) {
        self.terminal.write_all(keys.as_bytes()).unwrap();
    }

    #[track_caller]
    pub fn enter(&mut self, line: &str, expected_row: &str) {
        self.enter_keys(&format!("{line}\r"), expected_row);
    }

    #[track_caller]
    pub fn enter_keys(&mut self, keys: &str, expected_row: &str) {
        self.press(keys);
        self.await_row(expected_row);
    }

    #[track_caller]
    pub fn await_row(&mut self, expected: &str) {
        self.await_that(expected, |player| {
            player.rows().iter().any(|row| row == expected)
        });
    }

    /// Waits until the line editor is reading on such a row. Before that, Ctrl-C is not a key.
    #[track_caller]
    pub fn await_editor(&mut self, row_start: &str) {
        self.await_that(row_start, |player| {
            let (row, _) = player.emulator.screen().cursor_position();
            let flags = tcgetattr(&player.terminal).unwrap().local_flags;
            !flags.contains(LocalFlags::ISIG)
                && player.rows()[usize::from(row)].starts_with(row_start)
        });
    }

    #[track_caller]
    fn await_that(&mut self, expected: &str, holds: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        // The cursor is hidden while the screen is being drawn.
        while self.emulator.screen().hide_cursor() || !holds(self) {
            let alive = self.receive() && start.elapsed() < PATIENCE;
            assert!(alive, "no row {expected:?} in {:#?}", self.rows());
        }
    }

    /// Takes in whatever output there is, and returns false once the process has gone.
    fn receive(&mut self) -> bool {
        let mut buffer = [0; 4096];
        if poll(
            &mut [PollFd::new(self.terminal.as_fd(), PollFlags::POLLIN)],
            100_u8,
        ) == Ok(0)
        {
            return true;
        }
        let count = self.terminal.read(&mut buffer).unwrap_or(0);
        self.emulator.process(&buffer[..count]);
        count > 0
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.process.0.id() as i32), signal).unwrap();
    }

    pub fn resize(&mut self, columns: u16) {
        self.emulator
            .screen_mut()
            .set_size(count(ROWS), count(columns));
        self.terminal.resize(Size::new(ROWS, columns)).unwrap();
    }

    pub fn rows(&self) -> Vec<String> {
        let rows = self.emulator.screen().rows(0, u16::MAX);
        rows.map(|row| row.trim_end().to_owned()).collect()
    }

    /// The scrollback and then the screen, once the game has ended.
    pub fn all_rows(&mut self) -> Vec<String> {
        self.exit_code();
        self.emulator.screen_mut().set_scrollback(usize::MAX);
        let mut all = Vec::new();
        for distance in (1..=self.emulator.screen().scrollback()).rev() {
            self.emulator.screen_mut().set_scrollback(distance);
            all.push(self.rows().swap_remove(0));
        }
        self.emulator.screen_mut().set_scrollback(0);
        all.extend(self.rows());
        all
    }

    /// The first cell of some text on the screen.
    pub fn cell(&self, text: &str) -> &vt100::Cell {
        let mut rows = self.rows().into_iter().zip(0..);
        let (column, row) = rows
            .find_map(|(row, at)| Some((row.find(text)?, at)))
            .unwrap();
        self.emulator.screen().cell(row, column as u16).unwrap()
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        let start = Instant::now();
        while self.receive() {
            assert!(
                start.elapsed() < PATIENCE,
                "still running: {:#?}",
                self.rows()
            );
        }
        self.process.0.wait().unwrap().code()
    }

    pub fn terminal_is_sane(&self) -> bool {
        let flags = tcgetattr(&self.terminal).unwrap().local_flags;
        flags.contains(LocalFlags::ECHO | LocalFlags::ICANON)
            && !self.emulator.screen().hide_cursor()
    }
}

fn count(number: u16) -> NonZeroU16 {
    NonZeroU16::new(number).unwrap()
}
