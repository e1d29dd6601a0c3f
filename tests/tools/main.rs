//! The author's tools, as an author uses them.

mod inspection;
mod map;
mod new;
mod slips;
mod watch;

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

const TALE: &str = r#"
#include <world.h>
story: Story 'Tale' "Once." startsIn = hall;
hall: Room 'Hall' "Bare." north = yard;
+ cup: Thing 'cup' "Chipped." sips = 0 notes = static new LookupTable();
yard: Room 'Yard' "Muddy.";
"#;

/// It has no library, so its games are carried over by replay.
const COUNTER: &str = r#"
#include <tads.h>
tally: object count = 0;
main(args)
{
    for (local line = ''; line not in (nil, 'end'); line = inputLine())
        "Count <<tally.count += toInteger(line)>>.\n>";
}
"#;

/// A folder to work in.
struct Desk(TempDir);

impl Desk {
    fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn with(source: &str) -> Self {
        let desk = Self::empty();
        desk.write("tale.t", source);
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_clew"));
        command.args(arguments).current_dir(self.0.path());
        command
    }

    /// Whether it succeeded, and all that it wrote.
    fn attempt(&self, arguments: &[&str], typed: &str) -> (bool, String) {
        self.write(".typed", typed);
        let input = File::open(self.path(".typed")).unwrap();
        let output = self.command(arguments).stdin(input).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.success(), text)
    }

    #[track_caller]
    fn clew(&self, arguments: &[&str], typed: &str) -> String {
        let (succeeded, text) = self.attempt(arguments, typed);
        assert!(succeeded, "{text}");
        text
    }

    #[track_caller]
    fn refusal(&self, arguments: &[&str]) -> String {
        let (succeeded, text) = self.attempt(arguments, "");
        assert!(!succeeded, "{text}");
        text
    }

    #[track_caller]
    fn play(&self, typed: &str) -> String {
        self.clew(&["play", "--echo", "--data-dir", "data"], typed)
    }
}

#[track_caller]
fn assert_in_order(text: &str, parts: &[&str]) {
    parts
        .iter()
        .fold(text, |rest, part| match rest.split_once(part) {
            Some((_, rest)) => rest,
            None => panic!("no {part:?} in its place in:\n{text}"),
        });
}

#[test]
fn completions_and_manual_pages_know_the_options() {
    let desk = Desk::empty();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(desk.clew(&["completions", shell], "").contains("data-dir"));
    }
    desk.clew(&["man", "man/man1"], "");
    assert!(desk.read("man/man1/clew.1").contains("clew\\-map(1)"));
    assert!(desk.read("man/man1/clew-play.1").contains("\\-\\-watch"));
}
