//! Which builds share a data directory, and which are kept apart.

mod format1;
mod metadata;
mod questions;
mod versions;

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

const IFID: &str = "0A0A0A0A-0000-4000-8000-000000000001";
const OTHER_IFID: &str = "0A0A0A0A-0000-4000-8000-000000000002";

/// A temporary working directory with a copy of `fixtures`.
struct Workspace(TempDir);

impl Workspace {
    fn new() -> Self {
        let workspace = Self(TempDir::new().unwrap());
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/identity/fixtures");
        for path in list_files(&fixtures) {
            let name = path.strip_prefix(&fixtures).unwrap().to_str().unwrap();
            workspace.write_file(name, fs::read(&path).unwrap());
        }
        workspace
    }

    fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read_file(&self, name: &str) -> Vec<u8> {
        fs::read(self.get_path(name)).unwrap()
    }

    fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.get_path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    fn create_command(&self, arguments: &[&str], input: &str) -> Command {
        let mut input_file = tempfile::tempfile().unwrap();
        input_file.write_all(input.as_bytes()).unwrap();
        input_file.rewind().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_clew"));
        (command.args(arguments).current_dir(self.0.path())).stdin(input_file);
        command
    }

    /// Returns standard output followed by standard error, with each run of spaces as one.
    #[track_caller]
    fn run_clew(&self, arguments: &[&str], input: &str) -> String {
        let output = self.create_command(arguments, input).output().unwrap();
        let text = join_output(&output);
        assert!(output.status.success(), "{arguments:?}: {text}");
        text
    }

    /// Builds `shared_file_name.t`, which prints `label`. A nonempty `game_info` is bundled.
    fn build_story(&self, image: &str, label: &str, game_info: &str) {
        self.build_source("shared_file_name", image, label, game_info);
    }

    fn build_source(&self, source: &str, image: &str, label: &str, game_info: &str) {
        fs::create_dir_all(self.get_path(image).parent().unwrap()).unwrap();
        let title = format!("TITLE='{label}'");
        let mut arguments = vec!["t3make", "-o", image, "-D", &title, "-D", "IFID_TEXT=nil"];
        arguments.extend(["-lib", "system", source]);
        if !game_info.is_empty() {
            self.write_file("GameInfo.txt", game_info);
            arguments.extend(["-res", "GameInfo.txt"]);
        }
        self.run_clew(&arguments, "");
    }

    #[track_caller]
    fn play_story(&self, image: &str, options: &[&str], input: &str) -> String {
        let arguments = [&["play", image, "--data-dir", "data"], options].concat();
        self.run_clew(&arguments, input)
    }

    /// The sorted names that `/saves` shows.
    #[track_caller]
    fn list_slots(&self, image: &str) -> Vec<String> {
        let text = self.play_story(image, &[], "/saves\n");
        let rows = Vec::from_iter(text.split(" — "));
        let get_name = |row: &&str| row.rsplit_once(". ").unwrap().1.to_owned();
        let mut names = Vec::from_iter(rows[..rows.len() - 1].iter().map(get_name));
        names.sort();
        names
    }

    fn get_data_directory(&self, image: &str) -> PathBuf {
        let mut command = self.create_command(&["info", image, "--data-dir", "data"], "");
        let text = String::from_utf8(command.output().unwrap().stdout).unwrap();
        let line = text.lines().find_map(|it| it.strip_prefix("Data folder: "));
        line.unwrap().into()
    }
}

fn join_output(output: &Output) -> String {
    let text = String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap();
    Vec::from_iter(text.split_whitespace()).join(" ")
}

fn list_files(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap();
    entries
        .map(|entry| entry.unwrap().path())
        .flat_map(|path| match path.is_dir() {
            true => list_files(&path),
            false => vec![path],
        })
        .collect()
}

fn format_game_info(ifids: &str, title: &str, author: &str) -> String {
    format!("IFID: {ifids}\nName: {title}\nByline: by {author}\n")
}

fn wrap_in_blorb(image: &[u8], ifiction: &str) -> Vec<u8> {
    let mut body = b"IFRS".to_vec();
    for (id, data) in [(b"TAD3", image), (b"IFmd", ifiction.as_bytes())] {
        body.extend([id, &(data.len() as u32).to_be_bytes(), data].concat());
        body.resize(body.len().next_multiple_of(2), 0);
    }
    [b"FORM", &(body.len() as u32).to_be_bytes(), &body[..]].concat()
}

#[track_caller]
fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in: {text}");
}
