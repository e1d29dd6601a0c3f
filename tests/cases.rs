//! Builds and plays each `NAME.t` under `tests/cases`, and compares its words with `NAME.out`.
//!
//! `NAME.in`, if there is one, is typed in. A `// modules:` line names system modules to link.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const CLEW: &str = env!("CARGO_BIN_EXE_clew");

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
}

fn fault(source: &Path) -> Option<String> {
    let scratch = tempfile::tempdir().unwrap();
    let text = fs::read_to_string(source).unwrap();
    let modules = text
        .lines()
        .find_map(|line| line.strip_prefix("// modules:"));
    let built = Command::new(CLEW)
        .args(["t3make", "-q", "-o", "story.t3"])
        .arg(source)
        .args(modules.unwrap_or_default().split_whitespace())
        .current_dir(&scratch)
        .output()
        .unwrap();
    if !built.status.success() {
        return Some(String::from_utf8_lossy(&built.stdout).into_owned());
    }
    let played = Command::new(CLEW)
        .args([
            "play",
            "--plain",
            "--seed",
            "0",
            "--data-dir",
            "data",
            "story.t3",
        ])
        .current_dir(&scratch)
        .stdin(File::open(source.with_extension("in")).map_or(Stdio::null(), Stdio::from))
        .output()
        .unwrap();
    let wanted = fs::read_to_string(source.with_extension("out")).unwrap();
    let got = String::from_utf8_lossy(&played.stdout);
    let is_right = played.status.success() && got.split_whitespace().eq(wanted.split_whitespace());
    (!is_right).then(|| format!("{got}{}", String::from_utf8_lossy(&played.stderr)))
}

#[test]
fn every_case_prints_its_words() {
    let folders = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"));
    let files = folders.flat_map(|folder| entries(&folder));
    let sources: Vec<PathBuf> = files
        .filter(|path| path.extension().is_some_and(|ending| ending == "t"))
        .collect();
    assert!(!sources.is_empty());
    let faults = sources
        .iter()
        .filter_map(|source| Some(format!("{} gave:\n{}", source.display(), fault(source)?)));
    let faults: Vec<String> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
