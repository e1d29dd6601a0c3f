//! What the player and `clew test` do with a save from another build.

mod kept_saves;
mod methods;
mod old_version;
mod programs;
mod question;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// Reaches `score=50` in `door.t`.
const SOLUTION: &str = "look;take key;unlock";
const QUESTION: &str = "Which? Type the number or the word.";

/// A temporary directory in which one source of `fixtures` is built as `story.t3`.
struct Workspace(TempDir);

impl Workspace {
    fn new(source_name: &str, macros: &[&str]) -> Self {
        let workspace = Self(TempDir::new().unwrap());
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/updates/fixtures");
        fs::copy(fixtures.join(source_name), workspace.get_path("story.t")).unwrap();
        fs::write(workspace.get_path("note.txt"), "First note.").unwrap();
        workspace.build_story(macros);
        workspace
    }

    /// Plays `door.t` to a slot `s`, a saved game and a journal, and then builds with `macros`.
    fn create_updated(macros: &[&str]) -> Self {
        let workspace = Self::new("door.t", &[]);
        workspace.play_story("--autosave", &format!("{SOLUTION};ring;/save s;save"));
        workspace.build_story(macros);
        workspace
    }

    fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn get_data_path(&self, name: &str) -> PathBuf {
        let entries = fs::read_dir(self.get_path("data")).unwrap();
        let mut paths = entries.map(|entry| entry.unwrap().path());
        paths.find(|path| path.is_dir()).unwrap().join(name)
    }

    fn build_story(&self, macros: &[&str]) {
        let mut arguments = vec!["build", "-o", "story.t3"];
        arguments.extend(macros.iter().flat_map(|name| ["-D", name]));
        fs::write(
            self.get_path("story.t3m"),
            "-source story\n-res\nnote.txt\n",
        )
        .unwrap();
        arguments.push("story.t3m");
        let (status, text) = self.run_clew(&arguments, "");
        assert_eq!(status, 0, "{text}");
    }

    /// `commands` are separated by `;`. Returns the exit status and both outputs, on one line.
    fn run_clew(&self, arguments: &[&str], commands: &str) -> (i32, String) {
        let lines = commands
            .split_terminator(';')
            .map(|line| format!("{line}\n"));
        fs::write(self.get_path("input"), String::from_iter(lines)).unwrap();
        let output = Command::new(env!("CARGO_BIN_EXE_clew"))
            .args(arguments)
            .current_dir(self.0.path())
            .stdin(File::open(self.get_path("input")).unwrap())
            .output()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let text = Vec::from_iter(text.split_whitespace()).join(" ");
        (output.status.code().unwrap(), text)
    }

    fn try_playing(&self, options: &str, commands: &str) -> (i32, String) {
        let mut arguments = vec!["play", "story.t3", "--data-dir", "data", "--echo"];
        arguments.extend(options.split_whitespace());
        self.run_clew(&arguments, commands)
    }

    #[track_caller]
    fn play_story(&self, options: &str, commands: &str) -> String {
        let (status, text) = self.try_playing(options, commands);
        assert_eq!(status, 0, "{text}");
        text
    }
}

/// Checks that `text` has all of `expected` in that order, and none of `unexpected`.
#[track_caller]
fn check_text(text: &str, expected: &[&str], unexpected: &[&str]) {
    let mut rest = text;
    for part in expected {
        let split = rest.split_once(part);
        rest = split
            .unwrap_or_else(|| panic!("no {part:?} in order in: {text}"))
            .1;
    }
    for part in unexpected {
        assert!(!text.contains(part), "unexpected {part:?} in: {text}");
    }
}
