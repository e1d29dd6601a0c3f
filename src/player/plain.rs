//! Linear text on standard input and output, for pipes, tests and screen readers.

use std::io::{self, BufRead, BufReader, ErrorKind, IsTerminal, Stdin, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use clew_vm::console::{Answer, Console, Layout, Piece, Sink, Style};

use super::frontend::{Alarm, Frontend};
use super::interrupt;
use crate::output::complain;

pub const WIDTH: usize = 79;
const BUFFER_SIZE: usize = 64 * 1024;

/// The status of a process that a closed pipe has ended.
const BROKEN_PIPE_STATUS: i32 = 141;

pub struct Plain {
    layout: Layout<String>,
    input: Input,
    alarm: Option<Alarm>,
    /// The part of a line of input that has been read and not yet used, with its newline.
    unread: String,
    interactive: bool,
    echoes: bool,
}

enum Input {
    Direct(BufReader<Stdin>),
    /// A read cannot be given up, so with an alarm another thread makes it.
    Relayed(Receiver<Vec<u8>>),
}

impl Input {
    fn has_line(&self) -> bool {
        matches!(self, Input::Direct(reader) if reader.buffer().contains(&b'\n'))
    }

    /// The error is the answer to give in place of a line.
    fn read(&mut self, alarm: Option<&Alarm>) -> Result<Vec<u8>, Answer> {
        if alarm.is_some() && matches!(self, Input::Direct(_)) {
            let (sender, lines) = mpsc::sync_channel(0);
            let mut direct = std::mem::replace(self, Input::Relayed(lines));
            std::thread::spawn(move || {
                while direct
                    .read(None)
                    .is_ok_and(|line| sender.send(line).is_ok())
                {}
            });
        }
        match self {
            Input::Direct(reader) => {
                let mut line = Vec::new();
                match reader.read_until(b'\n', &mut line) {
                    Ok(1..) => Ok(line),
                    _ => Err(Answer::EndOfInput),
                }
            }
            Input::Relayed(lines) => loop {
                if alarm.is_some_and(Alarm::is_ringing) {
                    return Err(Answer::Cancelled);
                }
                match lines.recv_timeout(Alarm::CHECK) {
                    Ok(line) => return Ok(line),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return Err(Answer::EndOfInput),
                }
            },
        }
    }
}

impl Plain {
    pub fn new(echoes: bool) -> Self {
        Self {
            layout: Layout::plain(String::new(), WIDTH),
            input: Input::Direct(BufReader::new(io::stdin())),
            alarm: None,
            unread: String::new(),
            interactive: io::stdin().is_terminal(),
            echoes,
        }
    }

    fn write_out(&mut self) {
        let mut output = io::stdout().lock();
        let written = output.write_all(self.layout.page.as_bytes());
        self.layout.page.clear();
        // The story may never ask for input again, so this is the only chance to stop it.
        let written = written.and_then(|()| output.flush());
        match written.inspect_err(|_| interrupt::report_exit_error()) {
            Ok(()) => {}
            Err(error) if error.kind() == ErrorKind::BrokenPipe => {
                std::process::exit(BROKEN_PIPE_STATUS)
            }
            Err(error) => {
                complain(&format!("cannot write the story's text: {error}"));
                std::process::exit(1)
            }
        }
    }

    /// Makes sure that there is unread input. The error is the answer to give in its place.
    fn await_input(&mut self) -> Result<(), Answer> {
        self.layout.flush_for_input();
        if self.unread.is_empty() {
            let bytes = interrupt::fatal_during(|| {
                if !self.input.has_line() {
                    self.write_out();
                }
                self.input.read(self.alarm.as_ref())
            })?;
            let line = String::from_utf8_lossy(&bytes);
            let line = line.trim_start_matches('\u{FEFF}');
            self.unread = format!("{}\n", line.trim_end_matches(['\r', '\n']));
        }
        Ok(())
    }
}

impl Sink for Plain {
    fn put(&mut self, piece: &Piece<'_>) {
        if self.interactive && matches!(piece, Piece::Clear) {
            self.layout.put(&Piece::EndLine);
        }
        self.layout.put(piece);
        if self.layout.page.len() >= BUFFER_SIZE {
            self.write_out();
        }
    }
}

impl Frontend for Plain {
    fn is_interactive(&self) -> bool {
        self.interactive
    }

    fn flush(&mut self) {
        self.layout.flush();
        self.write_out();
    }

    fn read_line(&mut self, _console: &Console, timeout: Option<Duration>) -> Answer {
        if timeout.is_some() {
            return Answer::NoTimeout;
        }
        if let Err(answer) = self.await_input() {
            return answer;
        }
        let mut line = std::mem::take(&mut self.unread);
        line.pop();
        if self.echoes {
            self.echo(&line);
        } else {
            self.layout.restart_line();
        }
        Answer::Line(line)
    }

    fn read_command(&mut self, console: &Console) -> String {
        self.unread.insert(0, '/');
        self.read_reply(console).unwrap_or_default()
    }

    fn read_key(&mut self, _console: &Console, _timeout: Option<Duration>) -> Answer {
        if let Err(answer) = self.await_input() {
            return answer;
        }
        let key = self.unread.remove(0);
        if self.interactive && key != '/' {
            // A terminal sends nothing before Enter, which is not meant as a second key.
            self.unread.clear();
            self.layout.restart_line();
        }
        Answer::Key(key.to_string())
    }

    fn pause(&mut self, _console: &Console) {
        self.layout.put(&Piece::EndLine);
        if self.interactive {
            self.put_literal("[Press Enter to go on]", Style::default());
        }
        // A command that arrives here is meant for the story.
        if self.await_input().is_ok() && self.unread.trim().is_empty() {
            self.unread.clear();
        }
        self.layout.restart_line();
    }

    fn delay(&mut self, _console: &Console, time: Duration) {
        if self.interactive {
            self.flush();
            std::thread::sleep(time);
        }
    }

    fn echo(&mut self, line: &str) {
        self.put_literal(line, Style::default());
        self.put(&Piece::Newlines(1));
    }

    fn set_alarm(&mut self, alarm: Option<Alarm>) {
        self.alarm = alarm;
    }

    fn finish(&mut self, _console: &Console) {
        if self.interactive {
            self.layout.put(&Piece::EndLine);
        }
        self.flush();
    }
}
