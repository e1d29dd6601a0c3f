//! What the benchmarks share.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const CLEW: &str = env!("CARGO_BIN_EXE_clew");

/// For a folder with a generated `story.t` and `script.txt`.
pub const BUILD: &[&str] = &[CLEW, "build", "story.t"];
pub const PLAY: &[&str] = &[
    CLEW,
    "play",
    "--data-dir",
    "data",
    "--replay",
    "script.txt",
    "story.t3",
];

/// The arguments after `--`, without the flag that Cargo adds.
pub fn arguments() -> Vec<String> {
    std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect()
}

/// Runs a command to its end. Gives its wall time and what it printed.
pub fn run(folder: &Path, command: &[&str]) -> (Duration, String) {
    let start = Instant::now();
    let output = Command::new(command[0])
        .args(&command[1..])
        .current_dir(folder)
        .stdin(Stdio::null())
        .output();
    let (time, output) = (
        start.elapsed(),
        output.unwrap_or_else(|error| panic!("{}: {error}", command[0])),
    );
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(
        output.status.success(),
        "{command:?} failed: {text}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    (time, text)
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
