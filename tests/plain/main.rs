//! `clew play` and `clew info` as a pipeline uses them.

mod autosave;
mod commands;
mod history;
mod persistent;
mod storage_faults;
mod trash;
mod world_update;

use std::fs::{self, File};
use std::process::Command;

use tempfile::TempDir;

const PARROT: &str = r#"
    for (local line = ''; line != nil; line = inputLine())
        "Said <<line.htmlify()>>.\n>";
"#;

/// Its state is a local and a property, and every prompt shows both.
const ADDER: &str = r#"
    local sum = new TadsObject(), trail = '';
    sum.value = 0;
    for (;;)
    {
        "Sum <<sum.value>><<trail>>.\n>";
        local line = inputLine();
        if (line is in (nil, 'end'))
            return;
        sum.value += toInteger(line);
        trail = line.endsWith('!') ? trail + '!' : trail;
        if (line.endsWith('fail'))
            line.noSuchProperty.length();
        if (line == 'key')
            "Key? <<inputKey()>> pressed.\n";
        if (line == 'dialog')
            "Button <<inputDialog(0, 'Sure?', InDlgYesNo, 1, 2)>>.\n";
        if (line == 'spin')
            for ("Spinning.\n", flushOutput();;) ;
        if (line.startsWith('/'))
            "Heard <<line>>.\n";
    }
"#;

const WRITE_CHOSEN_FILE: &str = r#"
    local choice = inputFile('File?', InFileSave, FileTypeLog, 0);
    try { setLogFile(choice[2]); "written"; } catch (Exception refusal) { "refused"; }
"#;

/// A folder whose `story` folder holds a story with the given `main`.
struct Story(TempDir);

impl Story {
    fn new(main: &str) -> Self {
        let story = Self(TempDir::new().unwrap());
        fs::create_dir(story.0.path().join("story")).unwrap();
        story.write(
            "story/main.t",
            format!(
                "#include <tads.h>\nmain(args) {{ {main} }}\nproperty value, noSuchProperty;\n"
            ),
        );
        story
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    /// Gives the exit status, and standard output followed by standard error.
    fn clew(&self, arguments: &str, typed: &str) -> (i32, String) {
        self.write("typed", typed);
        let output = Command::new(env!("CARGO_BIN_EXE_clew"))
            .args(arguments.split_whitespace())
            .current_dir(self.0.path())
            .stdin(File::open(self.0.path().join("typed")).unwrap())
            .output()
            .unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), text)
    }

    #[track_caller]
    fn play(&self, options: &str, typed: &str) -> String {
        let (status, text) = self.clew(
            &format!("play story/main.t --data-dir data {options}"),
            typed,
        );
        assert_eq!(status, 0, "{text}");
        text
    }
}

#[test]
fn input_is_echoed_only_on_request() {
    let story = Story::new(PARROT);
    assert_eq!(
        story.play("", "\u{FEFF}a <b>\r\nc"),
        "Said .\n>Said a <b>.\n>Said c.\n>"
    );
    assert_eq!(
        story.play("--echo", "a\x1b <b>\n"),
        "Said .\n>a <b>\nSaid a <b>.\n>"
    );
}

#[test]
fn a_script_is_echoed_and_then_gives_way_to_input() {
    let story = Story::new(&format!("inputKey(); {PARROT}"));
    let script = "\u{FEFF}>é\r\nA note.\r\n".encode_utf16();
    story.write(
        "script",
        script.flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    assert_eq!(story.play("--replay script", ""), "Said .\n>é\nSaid é.\n>");
    assert_eq!(
        story.play("--replay script", " b\n"),
        "Said .\n>é\nSaid é.\n>Said b.\n>"
    );
}

#[test]
fn a_story_that_ignores_the_end_of_input_is_stopped() {
    let story = Story::new(r#""<<inputKey()>>"; for (;;) inputLine();"#);
    assert_eq!(story.play("", ""), "[eof]");
}

#[test]
fn a_seed_fixes_even_a_story_that_reseeds() {
    let story = Story::new(r#"randomize(); "<<rand(1000000)>> <<args.sublist(2)>>";"#);
    let first = story.play("--seed 7 -- a -b", "");
    assert!(first.ends_with(" a,-b"));
    assert_eq!(story.play("--seed 7 -- a -b", ""), first);
    assert_ne!(story.play("--seed 8 -- a -b", ""), first);
}

#[test]
fn only_the_player_can_pick_a_file_outside_the_story_folder() {
    assert_eq!(
        Story::new(WRITE_CHOSEN_FILE).play("", "../outside\n"),
        "File? >written"
    );

    let story = Story::new(&format!("setScriptFile('own', 0); {WRITE_CHOSEN_FILE}"));
    story.write("story/own", "<eventscript>\n<file>../outside\n");
    assert_eq!(story.play("", ""), "refused");
    assert!(!story.0.path().join("outside").exists());
    assert_eq!(story.play("--allow .", ""), "written");
}

#[test]
fn bad_files_are_named() {
    let story = Story::new("");
    story.write("notes.t3", "Not an image.");
    for (arguments, named) in [
        ("play missing.t3", "missing.t3"),
        ("play notes.t3", "notes.t3"),
        (
            "play story/main.t --data-dir data --replay absent",
            "absent",
        ),
    ] {
        let (status, text) = story.clew(arguments, "");
        assert!(status == 1 && text.contains(named), "{status} {text}");
    }
}

#[test]
fn info_shows_what_the_story_says_of_itself() {
    let story = Story::new("");
    story.write(
        "story/GameInfo.txt",
        "Name: The Gull\r\nByline: by A. Keeper\r\nIFID: abcd-1234\r\n",
    );
    story.write("story/gull.t3m", "-source main\n-res\nGameInfo.txt\n");
    let (status, text) = story.clew("info story/gull.t3m", "");
    assert_eq!(status, 0, "{text}");
    assert!(
        text.starts_with("Title: The Gull\nAuthor: by A. Keeper\nIFID: ABCD-1234\n"),
        "{text}"
    );
    assert!(text.contains("tads-io/030007"), "{text}");
}

#[test]
fn a_failure_shows_its_place_unless_the_end_of_input_caused_it() {
    let story = Story::new("local line = inputLine(); throw new RuntimeError(line.length());");
    let (status, text) = story.clew("play story/main.t --data-dir data", "go\n");
    assert!(status == 1 && text.contains("main.t(2)"), "{status} {text}");
    story.play("", "");
}

/// The sum at each prompt that was shown.
fn sums(text: &str) -> Vec<&str> {
    let parts = text.split("Sum ").skip(1);
    parts
        .filter_map(|part| Some(part.split_once('.')?.0))
        .collect()
}

#[test]
fn a_story_starts_from_a_saved_game() {
    let story = Story::new(
        r#"state.score = 7; saveGame('game.t3v'); }
        state: object score = 0;
        mainRestore(args, file) { restoreGame(file); "Score <<state.score>>.";"#,
    );
    story.play("", "");
    fs::rename(
        story.0.path().join("story/game.t3v"),
        story.0.path().join("moved.t3v"),
    )
    .unwrap();
    assert_eq!(story.play("--restore moved.t3v", "").trim(), "Score 7.");
    let (status, said) = story.clew("play story/main.t --data-dir data --restore none.t3v", "");
    assert_eq!(status, 1);
    assert!(
        said.contains("cannot read the saved game none.t3v"),
        "{said}"
    );
}

#[test]
fn a_story_is_stopped_only_when_it_uses_the_network() {
    let story = Story::new("");
    story.write(
        "story/main.t",
        "#include <tads.h>\n#include <tadsnet.h>\nmain(args) { \"Begun.\"; getHostName(); }",
    );
    let (status, said) = story.clew("play story/main.t --data-dir data", "");
    assert_eq!(status, 1);
    assert!(said.starts_with("Begun."), "{said}");
    assert!(
        said.contains("needs networking or the Web UI (getHostName)"),
        "{said}"
    );
}
