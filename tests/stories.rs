//! `clew test`, on the stories that come with Clew and on small ones of its own.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Whether it succeeded, and all that it wrote.
fn clew_test(project: &Path, options: &[&str]) -> (bool, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_clew"))
        .current_dir(project)
        .arg("test")
        .args(options)
        .output()
        .unwrap();
    let text = [output.stdout, output.stderr].concat();
    (output.status.success(), String::from_utf8(text).unwrap())
}

#[test]
fn every_story_matches_its_transcripts() {
    let stories = fs::read_dir(Path::new(ROOT).join("stories")).unwrap();
    let mut projects: Vec<_> = stories.map(|entry| entry.unwrap().path()).collect();
    projects.extend(["tests/world", "tests/world/corners"].map(|it| Path::new(ROOT).join(it)));
    for project in projects.iter().filter(|path| path.is_dir()) {
        let (passed, report) = clew_test(project, &[]);
        assert!(passed && !report.contains("warning"), "{report}");
    }
}

fn parrot_with(transcript: &str) -> TempDir {
    let project = TempDir::new().unwrap();
    let source = r#"
        #include <tads.h>
        main(args)
        {
            "Ready.\n>";
            for (local line = inputLine(); line not in (nil, 'quit'); line = inputLine())
                "&gt; <<line>> <<10 / (line.length() - 1)>>\n>";
        }
    "#;
    fs::write(project.path().join("parrot.t"), source).unwrap();
    fs::create_dir(project.path().join("transcripts")).unwrap();
    fs::write(project.path().join("transcripts/a.txt"), transcript).unwrap();
    project
}

fn transcript_of(project: &TempDir) -> String {
    fs::read_to_string(project.path().join("transcripts/a.txt")).unwrap()
}

#[test]
fn a_difference_fails_until_it_is_blessed() {
    let project = parrot_with("\u{FEFF}Ready.\r\n>one\r\n > won 5\r\n");
    let (passed, report) = clew_test(project.path(), &[]);
    assert!(!passed);
    assert!(
        report.contains("a.txt:2: >one\n    >\n  - won\n  + one\n"),
        "{report}"
    );
    assert!(clew_test(project.path(), &["--bless"]).0);
    assert_eq!(transcript_of(&project), "Ready.\n>one\n > one 5\n");
    assert!(clew_test(project.path(), &[]).0);
}

#[test]
fn blessing_neither_hides_an_error_nor_drops_commands() {
    for (transcript, cause) in [
        (">x\n", "the story failed"),
        (">quit\n>more\n", "ended before"),
    ] {
        let project = parrot_with(transcript);
        let (passed, report) = clew_test(project.path(), &["--bless"]);
        assert!(!passed && report.contains(cause), "{report}");
        assert_eq!(transcript_of(&project), transcript);
    }
}

#[test]
fn each_step_of_the_tutorial_builds_and_the_last_is_teatime() {
    let tutorial = fs::read_to_string(Path::new(ROOT).join("docs/tutorial.md")).unwrap();
    let fenced = tutorial.split("```").skip(1).step_by(2);
    let steps: Vec<_> = fenced
        .filter_map(|block| block.strip_prefix("tads\n"))
        .collect();
    assert_eq!(
        steps.join("\n"),
        include_str!("../stories/teatime/teatime.t")
    );
    for count in 2..steps.len() {
        let project = TempDir::new().unwrap();
        fs::write(project.path().join("step.t"), steps[..count].join("\n")).unwrap();
        fs::write(project.path().join("look.txt"), ">look\n").unwrap();
        let (passed, report) = clew_test(project.path(), &["--bless", ".", "look.txt"]);
        assert!(passed && !report.contains("warning"), "{report}");
    }
}

#[test]
fn a_save_from_before_an_update_gets_the_new_map_and_things() {
    let project = TempDir::new().unwrap();
    let play = |source: &str, typed: &str| {
        fs::write(project.path().join("tale.t"), source).unwrap();
        fs::write(project.path().join("typed"), typed).unwrap();
        let output = Command::new(env!("CARGO_BIN_EXE_clew"))
            .current_dir(project.path())
            .args(["play", "--data-dir", "data", "tale.t"])
            .stdin(fs::File::open(project.path().join("typed")).unwrap())
            .output()
            .unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let first = "#include <world.h>\nstory: Story 'Tale' startsIn = hall;\n\
                 hall: Room 'Hall';\n+ cup: Thing 'cup';\n";
    play(first, "take cup\nsave\n");
    let second = format!("{first}+ Thing 'jug';\nattic: Room 'Attic' down = hall;\n");
    let text = play(&second, "restore\ntake jug\nup\ni\n");
    assert!(
        text.contains("Attic") && text.contains("carrying a cup and a jug"),
        "{text}"
    );
}
