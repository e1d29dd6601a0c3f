//! `clew test` on saves from an earlier build.

use std::fs;

use crate::{Workspace, check_text};

#[track_caller]
fn check_kept_saves(macros: &[&str], expected_status: i32, expected: &[&str]) {
    let workspace = Workspace::create_updated(macros);
    fs::copy(
        workspace.get_data_path("saves/s.t3v"),
        workspace.get_path("slot.t3v"),
    )
    .unwrap();
    for name in ["slot.t3v", "game.t3v"] {
        let (status, text) = workspace.run_clew(&["test", "story.t3", name], "");
        assert_eq!(status, expected_status, "{text}");
        check_text(&text, expected, &[]);
    }
}

#[test]
fn changed_wording_passes() {
    check_kept_saves(&["REWORDED"], 0, &["1 passed"]);
}

#[test]
fn rename_that_a_replay_bridges_passes() {
    check_kept_saves(&["BY_NAME", "RENAMED"], 0, &["replayed", "1 passed"]);
}

#[test]
fn changed_course_fails() {
    check_kept_saves(&["BROKEN"], 1, &["at turn 2", ">take key", "Which key?"]);
}

#[test]
fn dropped_state_fails() {
    check_kept_saves(
        &["BY_NAME", "RENAMED", "BROKEN"],
        1,
        &["drops game", "at turn 2"],
    );
}
