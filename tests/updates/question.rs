//! The question about a changed course, by every way of loading.

use std::fs;

use crate::{QUESTION, Workspace, check_text};

/// The options and the first command of each way to load the game of `create_updated`.
const ENTRY_POINTS: [(&str, &str); 7] = [
    ("", "/restore s;"),
    ("", "/restore game.t3v;"),
    ("", "load;"),
    ("", "restore;"),
    ("--restore slot.t3v", ""),
    ("--restore game.t3v", ""),
    ("--continue", ""),
];

fn check_entry_points(macros: &[&str], commands: &str, expected: &[&str], unexpected: &[&str]) {
    let workspace = Workspace::create_updated(macros);
    let slot_path = workspace.get_data_path("saves/s.t3v");
    fs::copy(&slot_path, workspace.get_path("slot.t3v")).unwrap();
    let read_saves =
        || [&slot_path, &workspace.get_path("game.t3v")].map(|it| fs::read(it).unwrap());
    let saves = read_saves();
    for (options, first_command) in ENTRY_POINTS {
        let text = workspace.play_story(options, &format!("{first_command}{commands}"));
        check_text(&text, expected, &[unexpected, &["failed"]].concat());
    }
    assert!(read_saves() == saves);
}

#[test]
fn shared_noun_gives_a_question_that_names_its_turn() {
    let workspace = Workspace::new("replay_vocabulary.t", &[]);
    workspace.play_story("", "take key;unlock;/save s");
    workspace.build_story(&["V2"]);
    let expected = [
        "at turn 1, \"take key\"",
        "Old result: score=0 New result: Which key?",
        QUESTION,
        "Nothing was restored.",
    ];
    check_text(
        &workspace.play_story("", "/restore s"),
        &expected,
        &["Restored"],
    );
}

#[test]
fn changed_wording_loads_without_a_question() {
    let expected = ["replayed", "score=50", "oak door. score=50"];
    check_entry_points(&["REWORDED"], "look", &expected, &[QUESTION]);
}

#[test]
fn game_continues_from_before_the_divergence() {
    let expected = [
        "at turn 2, \"take key\"",
        "Old result: Taken.",
        "New result: Which key?",
        "This is turn 1, after \"look\"",
    ];
    check_entry_points(&["BROKEN"], "1", &expected, &[]);
}

#[test]
fn changed_result_can_be_accepted() {
    let expected = [QUESTION, "This is turn", "Which key? score=0"];
    check_entry_points(
        &["BROKEN"],
        "Anyway;take key",
        &expected,
        &["turn 1, after"],
    );
}

#[test]
fn game_can_stay_in_the_old_version() {
    let expected = [QUESTION, "old version", "Taken. score=50", "Back 3 turns"];
    check_entry_points(&["BROKEN"], "old;take key;/undo 3", &expected, &[]);
}

#[test]
fn dropped_state_can_be_accepted() {
    let expected = ["would drop: game", QUESTION, "Migrated.", "updateCount="];
    check_entry_points(
        &["BY_NAME", "RENAMED", "BROKEN"],
        "2;totals",
        &expected,
        &[],
    );
}

#[test]
fn cancelling_keeps_the_game_in_progress() {
    let workspace = Workspace::create_updated(&["BROKEN"]);
    for command in ["/restore s", "/restore game.t3v", "load", "restore"] {
        for reply in ["0", "cancel", "look", ""] {
            let text = workspace.play_story("", &format!("ring;{command};{reply};/history"));
            let expected = [QUESTION, "Nothing was restored.", "2 ring"];
            check_text(&text, &expected, &["score=50", "unlock", "Restored"]);
        }
    }
    let text = workspace.play_story("", "restore;0;load;0");
    check_text(&text, &["Story failed.", "Story failed."], &[]);
}

#[test]
fn cancelling_at_the_start_keeps_the_journal() {
    let workspace = Workspace::create_updated(&["BROKEN"]);
    let read_journal = || fs::read(workspace.get_data_path("autosave/1.t3v")).unwrap();
    let journal = read_journal();
    for _ in 0..2 {
        let text = workspace.play_story("--continue", "");
        check_text(&text, &[QUESTION, "still the one to continue"], &["slot"]);
    }
    let (status, text) = workspace.try_playing("--autosave --restore game.t3v", "");
    assert_eq!(status, 1, "{text}");
    assert!(read_journal() == journal);
}

#[test]
fn only_possible_choices_are_offered() {
    let workspace = Workspace::create_updated(&["ENDING"]);
    let text = workspace.play_story("", "/restore s;2");
    let expected = ["the story ended", "1. Continue", "3. Stay", "Nothing was"];
    check_text(&text, &expected, &["anyway"]);

    fs::remove_dir_all(workspace.get_data_path("programs")).unwrap();
    let text = workspace.play_story("", "/restore s;before");
    check_text(&text, &["1. Continue", "after \"take key\""], &["Stay"]);
}

#[test]
fn watch_mode_goes_on_without_a_question() {
    let workspace = Workspace::create_updated(&[]);
    fs::write(
        workspace.get_path("story.t3m"),
        "-D BROKEN\n-source story\n",
    )
    .unwrap();
    let arguments = ["play", "story.t3m", "--data-dir", "data", "--watch"];
    let (_, text) = workspace.run_clew(&arguments, "/restore s");
    check_text(&text, &["Restored \"s\". This is turn 4"], &[QUESTION]);
}
