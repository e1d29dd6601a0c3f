//! Full disks, read-only directories, limited file systems, second windows and stale files.
#![cfg(unix)]

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::autosave::{Running, built_adder, data};
use crate::{Story, sums};

const FULL_DISK: &str = "exec 2>&1; ulimit -f 0";
const UNSAVED_ERROR: &str = "turns are not saved";
const UNPRIVILEGED_USER_ID: u32 = 65534;

fn run_shell(story: &Story, script: &str) {
    let mut command = Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_clew")]);
    assert!(command.current_dir(&story.0).status().unwrap().success());
}

/// Closes standard input, and returns the exit code and all the output.
fn wait_for_exit(game: Running) -> (Option<i32>, String) {
    let output = game.process.wait_with_output().unwrap();
    let text = game.text + &String::from_utf8_lossy(&output.stdout);
    (output.status.code(), text)
}

#[test]
fn quitting_with_unsaved_turns_reports_it_and_fails() {
    let story = built_adder();
    for input in ["1\n/quit\n", "1\nend\n", "1\n"] {
        let mut game = Running::start(&story, FULL_DISK, "--autosave");
        game.send(input);
        let (exit_code, text) = wait_for_exit(game);
        assert_eq!(exit_code, Some(1), "{text}");
        assert_eq!(text.matches(UNSAVED_ERROR).count(), 1, "{text}");
    }
}

#[test]
fn signal_with_unsaved_turns_reports_it() {
    let story = built_adder();
    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let mut game = Running::start(&story, FULL_DISK, "--autosave");
        game.send("1\n");
        game.read_to("Sum 1.\n>");
        kill(Pid::from_raw(game.process.id() as i32), signal).unwrap();
        game.read_to(UNSAVED_ERROR);
        // The end of input would race with the signal.
        let _input = game.process.stdin.take();
        assert_eq!(wait_for_exit(game).0, None);
    }
}

#[test]
fn failed_write_is_retried_when_the_story_ends() {
    let story = built_adder();
    let mut game = Running::start(&story, "", "--autosave");
    let (journals, moved) = (data(&story, "autosave"), data(&story, "moved"));
    fs::rename(&journals, &moved).unwrap();
    game.send("7\n");
    game.read_to("prompt.]\n\n>");
    fs::rename(&moved, &journals).unwrap();
    game.send("end\n");
    assert_eq!(wait_for_exit(game).0, Some(0));
    assert_eq!(
        sums(&Running::start(&story, "", "--continue").kill()),
        ["7"]
    );
}

#[test]
fn timed_prompt_is_stored_when_the_story_ends() {
    let story = Story::new(
        r#"local count = 0;
        for (; count < 3; count++)
            inputLineTimeout(10);
        "Sum <<count>>.";"#,
    );
    let timeouts = "<eventscript>\n<timeout>\n<timeout>\n<timeout>\n";
    story.write("script", timeouts);
    story.play("--autosave --replay script", "");
    // One timeout remains, and the others would be answered with the end of input.
    story.write("script", "<eventscript>\n<timeout>\n<line>/help\n");
    let text = story.play("--continue --replay script", "");
    assert!(sums(&text) == ["3"] && !text.contains("/undo"), "{text}");
}

#[test]
fn read_only_data_directory_is_continued_from() {
    let story = built_adder();
    let mut game = Running::start(&story, "", "--autosave");
    game.enter("1");
    game.enter("/save a");
    game.enter("2");
    game.kill();
    // Root ignores permissions, so the game runs as another user, who needs access to the binary.
    let is_root = story.0.path().metadata().unwrap().uid() == 0;
    run_shell(&story, "cp \"$0\" clew && chmod -R a+rX .");
    let play_read_only = |input: &str| {
        story.write("typed", input);
        run_shell(&story, "chmod -R a-w data");
        let mut command = Command::new(story.0.path().join("clew"));
        command.args(["play", "main.t3", "--data-dir", "data", "--continue"]);
        command.stdin(File::open(story.0.path().join("typed")).unwrap());
        if is_root {
            command.uid(UNPRIVILEGED_USER_ID).gid(UNPRIVILEGED_USER_ID);
        }
        let output = command.current_dir(&story.0).output().unwrap();
        run_shell(&story, "chmod -R u+w data");
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code(), text)
    };
    let (exit_code, text) = play_read_only("");
    assert_eq!((exit_code, sums(&text)), (Some(0), vec!["3"]), "{text}");

    fs::remove_file(data(&story, "autosave/1.lock")).unwrap();
    let (exit_code, text) = play_read_only("/undo\n/restore a\n4\n");
    assert_eq!(sums(&text), ["3", "1", "1", "5"], "{text}");
    assert!(
        exit_code == Some(1) && text.contains(UNSAVED_ERROR),
        "{text}"
    );
}

#[test]
fn second_window_and_longer_game_are_announced() {
    let story = built_adder();
    let mut long_game = Running::start(&story, "", "--autosave");
    for _ in 0..5 {
        long_game.enter("1");
    }
    let mut short_game = Running::start(&story, "", "--continue");
    assert!(short_game.text.contains("open in another window"));
    assert!(!long_game.kill().contains("another window"));
    short_game.enter("10");
    short_game.kill();
    set_file_age(&data(&story, "autosave/1.t3v"), Duration::from_secs(60));

    let mut game = Running::start(&story, "", "--continue");
    game.enter("/restore autosave");
    let text = game.kill();
    assert!(
        text.contains("longer, at 5 turns. /restore autosave"),
        "{text}"
    );
    assert_eq!(sums(&text), ["10", "5"]);
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn file_system_without_locks_links_or_directory_sync_stores_games() {
    const PRELOAD: &str = "export LD_PRELOAD=\"$PWD/limited.so\"";
    let story = built_adder();
    story.write("limited.c", include_str!("limited_file_system.c"));
    run_shell(&story, "cc -shared -fPIC -o limited.so limited.c");
    let mut first = Running::start(&story, PRELOAD, "--autosave");
    for line in ["1", "/save a", "2", "/save a", "y"] {
        first.enter(line);
    }
    // Without locks, the second window continues the journal that the first is using.
    let mut second = Running::start(&story, PRELOAD, "--continue");
    second.enter("10");
    first.enter("100");
    assert_eq!(sums(&second.kill()), ["3", "13"]);
    let text = first.kill();
    assert!(
        text.matches("Saved").count() == 2 && !text.contains("failed"),
        "{text}"
    );
    set_file_age(&data(&story, "autosave/1.t3v"), Duration::from_secs(60));

    let mut game = Running::start(&story, PRELOAD, "--continue");
    for line in ["/restore autosave", "/undelete", "/restore a"] {
        game.enter(line);
    }
    assert_eq!(sums(&game.kill()), ["103", "13", "1"]);
}

fn set_file_age(path: &Path, age: Duration) {
    let file = File::options().append(true).create(true).open(path);
    file.unwrap().set_modified(SystemTime::now() - age).unwrap();
}

#[test]
fn stale_temporary_files_are_removed_without_autosave() {
    let story = Story::new(crate::ADDER);
    story.play("", "/save a\n/delete a\n");
    let mut directories = ["", "saves", "trash"]
        .map(|name| data(&story, name))
        .to_vec();
    directories.push(story.0.path().join("story"));
    for directory in &directories {
        set_file_age(
            &directory.join(".clew-draft-old"),
            Duration::from_secs(7200),
        );
        set_file_age(&directory.join(".clew-draft-new"), Duration::ZERO);
        set_file_age(&directory.join(".unrelated"), Duration::from_secs(7200));
    }
    story.play("", "");
    for directory in &directories {
        let names = [".clew-draft-old", ".clew-draft-new", ".unrelated"];
        assert_eq!(
            names.map(|name| directory.join(name).exists()),
            [false, true, true]
        );
    }
}

#[test]
fn temporary_directory_is_removed_only_after_its_process_ends() {
    const SETUP: &str = "export TMPDIR=\"$PWD/temporary\"";
    let story = Story::new("");
    let source = r#"#include <tads.h>
        #include <file.h>
        main(args)
        {
            local file = new TemporaryFile();
            saveGame(file);
            ">";
            inputLine();
        }"#;
    story.write("story/main.t", source);
    assert_eq!(story.clew("build story/main.t -o main.t3", "").0, 0);
    // The system's directory is used only if the data directory does not accept the files.
    wait_for_exit(Running::start(&story, "true", ""));
    fs::remove_dir(story.0.path().join("data/main/temporary")).unwrap();
    story.write("data/main/temporary", "");
    let directory = story.0.path().join("temporary");
    fs::create_dir_all(directory.join("clew-temporary-unrelated")).unwrap();
    let count_entries = || fs::read_dir(&directory).unwrap().count();
    let game = Running::start(&story, SETUP, "");
    wait_for_exit(Running::start(&story, SETUP, ""));
    game.kill();
    assert_eq!(count_entries(), 2);
    wait_for_exit(Running::start(&story, SETUP, ""));
    assert_eq!(count_entries(), 1);
}
