//! `clew test --coverage`, and the saves that a project keeps.

use std::fs;
use std::process::Command;

use crate::Project;

const BRANCHES: &str = r#"#include <tads.h>
PreinitObject execute() { sign.count = 1; };
sign: object
    count = 0
    front = "The front of the sign is blank. "
    back = "The back of the sign is rusty. "
;
fail() { throw new Exception(); }
main(args)
{
    for (local line = inputLine(); line != nil; line = inputLine())
    {
        if (line == 'front')
            sign.front;
        else
            sign.back;
        try
        {
            fail();
            ++sign.count;
        }
        catch (Exception expected)
        {
            --sign.count;
        }
    }
}
"#;

#[test]
fn coverage_lists_what_no_transcript_reaches() {
    let project = Project::with(BRANCHES);
    let gaps = || -> Vec<String> {
        let (passed, report, messages) = project.clew("test --bless --coverage", "tale", "");
        assert!(passed, "{report}{messages}");
        let gaps = report.lines().filter_map(|line| line.split_once("tale.t:"));
        gaps.map(|(_, gap)| gap.into()).collect()
    };
    project.write("tale/transcripts/a.txt", ">front\n");
    let rusty = "6: The back of the sign is rusty.";
    assert_eq!(gaps(), ["16: sign.back;", "20: ++sign.count;", rusty]);
    project.write("tale/transcripts/b.txt", ">back\n");
    assert_eq!(gaps(), ["20: ++sign.count;"]);
}

#[test]
fn coverage_counts_only_written_code_and_any_part_of_a_line() {
    let project = Project::with(
        "#include <tads.h>
        #include <gramprod.h>
        class A: object;
        class B: object;
        both: A, B;
        class Written: A, B
            construct([args]) { inherited A(args...); }
        ;
        grammar word(one): 'one' : object;
        pair: object unused() { return inputKey(); } used() { return inputLine(); };
        main(args) { pair.used(); }",
    );
    project.write("tale/transcripts/a.txt", ">go\n");
    let (_, report, messages) = project.clew("test --bless --coverage", "tale", "");
    assert!(
        report.contains("tale.t:7: construct") && report.contains("2 of 3 lines"),
        "{report}{messages}"
    );
}

const TALLY: &str = r#"#include <tads.h>
main(args)
{
    for (local line = inputLine(); line != nil; line = inputLine())
    {
        if (line == 'save')
            saveGame('game.t3v');
        "Got <<line>>.\n";
    }
}
"#;

#[test]
fn a_kept_save_fails_once_a_change_stops_it_from_loading() {
    let project = Project::with(TALLY);
    project.write("typed", ">one\n>two\n>/save early\n>save\n>three\n");
    assert!(
        project
            .clew("play --data-dir data --replay typed", "tale", "")
            .0
    );
    let slot = fs::read(project.path("data/tale/saves/early.t3v")).unwrap();
    let game = fs::read(project.path("tale/game.t3v")).unwrap();
    project.write("tale/saves/early.t3v", &slot);
    project.write("tale/saves/game.t3v", game);
    project.write("tale/saves/frob.t3v", "T3-state-v000A");
    project.write("tale/saves/README", "From version 1.");
    let check = |expected: &[&str]| {
        let (passed, report, _) = project.clew("test", "tale", "");
        assert!(expected.iter().all(|it| report.contains(it)), "{report}");
        passed
    };
    assert!(check(&["skipped", "0 failed"]));

    project.write("tale/tale.t", TALLY.replace("Got", "Had"));
    assert!(check(&["first differs at turn 1", "0 failed"]));
    project.write("tale/tale.t", TALLY.replace("line != nil", "line == 'one'"));
    assert!(!check(&["early.t3v:", "game.t3v:", "2 failed"]));

    project.write("tale/tale.t", TALLY);
    project.write("tale/saves/early.t3v", &slot[..slot.len() / 2]);
    assert!(!check(&["early.t3v:", "1 failed"]));
}

#[test]
fn a_kept_save_fails_if_its_replay_meets_an_error_that_the_story_prints() {
    let project = Project::with(TALLY);
    project.write("typed", ">one\n>two\n>/save early\n");
    project.clew("play --data-dir data --replay typed", "tale", "");
    let slot = fs::read(project.path("data/tale/saves/early.t3v")).unwrap();
    project.write("tale/saves/early.t3v", slot);
    for (handler, passes) in [("", true), ("e.displayException();", false)] {
        let fault = format!(
            "try {{ if (line == 'one') line /= 0; }} catch (RuntimeError e) {{ {handler} }} \"Got"
        );
        project.write("tale/tale.t", TALLY.replace("\"Got", &fault));
        let (passed, report, _) = project.clew("test", "tale", "");
        assert_eq!(passed, passes, "{report}");
        assert_eq!(report.contains("tale.t(8)"), !passes, "{report}");
    }
}

#[test]
fn a_transcript_in_another_encoding_is_not_blessed_away() {
    let (project, name) = (Project::with(TALLY), "tale/transcripts/a.txt");
    project.write(name, b">caf\xE9\n");
    let (passed, report, _) = project.clew("test --bless", name, "");
    assert!(!passed && report.contains("not UTF-8"), "{report}");
    assert_eq!(fs::read(project.path(name)).unwrap(), b">caf\xE9\n");
}

#[test]
fn a_transcript_finds_its_story_from_inside_its_folder() {
    let project = Project::with(TALLY);
    project.write("tale/transcripts/a.txt", ">one\nGot one.\n");
    let mut command = Command::new(env!("CARGO_BIN_EXE_clew"));
    command.current_dir(project.path("tale/transcripts"));
    assert!(
        command
            .args(["test", "a.txt"])
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn a_reader_that_has_gone_does_not_change_the_exit_status() {
    let project = Project::with(TALLY);
    project.write("tale/transcripts/a.txt", ">one\nGot one.\n");
    for words in ["test", "explore --commands 5 -o found"] {
        let (_, unread) = std::io::pipe().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_clew"));
        command
            .current_dir(project.path("tale"))
            .args(words.split(' '));
        command.stdout(unread.try_clone().unwrap()).stderr(unread);
        assert!(command.status().unwrap().success(), "{words}");
    }
}

#[test]
fn commands_that_lack_their_mark_are_not_blessed_away() {
    let (project, name) = (Project::with(TALLY), "tale/transcripts/a.txt");
    project.write(name, "north\ntake cup\n");
    let (passed, report, _) = project.clew("test --bless", name, "");
    assert!(
        !passed && report.contains("start each with `>`"),
        "{report}"
    );
    assert_eq!(fs::read(project.path(name)).unwrap(), b"north\ntake cup\n");
}
