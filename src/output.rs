//! What the commands write outside play, with a story's text made safe to show.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clew_vm::console::Console;

/// Text that a story had a hand in, without anything that a terminal would obey.
pub fn harmless(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

/// A name or a title as one line, as the player would see it.
pub fn without_markup(markup: &str) -> String {
    let mut console = Console::default();
    console.say(markup, &mut ());
    let text = console.turn().plain_text();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn complain(cause: &dyn Display) {
    remark(&format!("error: {cause}"));
}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if nobody is reading.
pub fn remark(line: &str) {
    let _ = writeln!(io::stderr(), "{}", harmless(line));
}

/// Writes a command's result to standard output. A reader that has stopped reading is no error.
pub fn print_whole(result: &[u8]) -> ExitCode {
    match io::stdout().write_all(result) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            complain(&format!("cannot write to standard output: {error}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
