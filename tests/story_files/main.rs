//! What a story may do to files, what it learns of their paths, and how its open files resume.

mod outputs;
mod paths;
mod resume;
mod sandbox;

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

const CLEW: &str = env!("CARGO_BIN_EXE_clew");
const SHELL: &str = include_str!("shell.t");

/// A temporary directory with `story/main.t`. Commands run in it, and keep all their data in it.
struct Fixture(TempDir);

impl Fixture {
    fn new(source: &str) -> Self {
        let fixture = Self(TempDir::with_prefix("private-name-").unwrap());
        fixture.write_file("story/main.t", source);
        fixture
    }

    fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write_file(&self, name: &str, contents: &str) {
        let path = self.get_path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[track_caller]
    fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.get_path(name)).unwrap()
    }

    /// Replaces each `$ROOT` in `text` with the directory's absolute path.
    fn expand_root(&self, text: &str) -> String {
        text.replace("$ROOT", self.0.path().to_str().unwrap())
    }

    fn run_clew(&self, arguments: &str, input: &str) -> Output {
        self.write_file("input", &self.expand_root(input).replace(';', "\n"));
        Command::new(CLEW)
            .args(arguments.split_whitespace().map(|it| self.expand_root(it)))
            .current_dir(self.0.path())
            .env("HOME", self.0.path())
            .env_remove("XDG_CACHE_HOME")
            .stdin(File::open(self.get_path("input")).unwrap())
            .output()
            .unwrap()
    }

    /// Returns standard output. `input` has `;` between its lines.
    #[track_caller]
    fn play_story(&self, options: &str, input: &str) -> String {
        let arguments = format!("play $ROOT/story/main.t --data-dir $ROOT/data {options}");
        let output = self.run_clew(&arguments, input);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// The last results that `shell.t` prints must be `expected`, which has `;` between them.
    #[track_caller]
    fn check_results(&self, options: &str, input: &str, expected: &str) {
        let text = self.play_story(options, input);
        let results = Vec::from_iter(
            text.lines()
                .filter_map(|line| Some(line.split_once('=')?.1)),
        );
        let expected = Vec::from_iter(expected.split(';'));
        assert!(results.ends_with(&expected), "{expected:?}\n{text}");
    }

    /// Plays on a pseudo-terminal, where each line of `input` is typed ahead.
    #[cfg(unix)]
    fn play_on_terminal(&self, input: &str) -> String {
        use std::io::{Read, Write};
        let (mut terminal, child_end) = pty_process::blocking::open().unwrap();
        let mut child = pty_process::blocking::Command::new(CLEW)
            .args(["play", "story/main.t", "--plain", "--new", "--data-dir"])
            .arg(self.get_path("data"))
            .current_dir(self.0.path())
            .spawn(child_end)
            .unwrap();
        // The ends of input stop a run that has asked an unexpected question.
        let input = format!("{input};/quit;{}", "\x04".repeat(20)).replace(';', "\n");
        terminal.write_all(input.as_bytes()).unwrap();
        let mut output = Vec::new();
        // Linux reports the closing of the other end as an error.
        let _ = terminal.read_to_end(&mut output);
        assert!(child.wait().unwrap().success());
        String::from_utf8_lossy(&output).into_owned()
    }
}
