//! Playing on in the build that made a save.

use std::fs;

use crate::{QUESTION, Workspace, check_text};

#[test]
fn old_version_continues_until_a_later_update_works() {
    let workspace = Workspace::create_updated(&["BROKEN"]);
    workspace.play_story("--continue", "3;unlock;/save later");

    let text = workspace.play_story("--continue", "/restore s;/restore later;/undo 9;/redo 9");
    let expected = ["old version", "score=100", "This is the start", "score=100"];
    check_text(&text, &expected, &[QUESTION]);

    let text = workspace.play_story("--continue", "/update;3;take key");
    check_text(&text, &[QUESTION, "goes on", "Taken. score=100"], &[]);

    workspace.build_story(&["REWORDED"]);
    let text = workspace.play_story("--continue", "look;/update");
    let expected = ["oak door. score=100", "already in the installed version"];
    check_text(&text, &expected, &[QUESTION]);
}

#[test]
fn update_command_carries_the_game_over() {
    let workspace = Workspace::create_updated(&["BROKEN", "REWORDED"]);
    let text = workspace.play_story("--continue", "old;/undo 4;look;/update;look");
    let expected = ["A door.", "kept as the slot", "Updated.", "oak door"];
    check_text(&text, &expected, &[]);
    let text = workspace.play_story("--continue", "take key");
    check_text(&text, &["Continuing.", "Which key?"], &["old version"]);
}

#[test]
fn new_games_and_new_saves_use_the_new_version() {
    let workspace = Workspace::create_updated(&["BROKEN"]);
    workspace.play_story("", "/rename s first;look;/save s;save");
    for command in ["/restart", "restart", "/restore s", "load", "restore"] {
        let text = workspace.play_story("", &format!("/restore first;3;{command};take key"));
        check_text(&text, &["/update", ">take key Which key?"], &["failed"]);
    }
}

#[test]
fn restart_that_is_part_of_the_game_stays_in_the_old_version() {
    let workspace = Workspace::create_updated(&["BROKEN"]);
    let text = workspace.play_story("", "/restore s;3;dream;take key");
    check_text(&text, &[">dream score=0 >take key Taken."], &[]);
}

#[test]
fn old_program_reads_the_new_resources() {
    let workspace = Workspace::create_updated(&[]);
    fs::write(workspace.get_path("note.txt"), "Second note.").unwrap();
    workspace.build_story(&["BROKEN"]);
    let text = workspace.play_story("", "/restore s;3;resource");
    check_text(&text, &["Second note. score=50"], &[]);
}
