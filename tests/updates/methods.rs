//! The choice between a load by name and a replay.

use crate::{QUESTION, Workspace, check_text};

const LOAD_COMMANDS: [&str; 4] = ["/restore s", "/restore game.t3v", "load", "restore"];

#[test]
fn renamed_object_keeps_its_state() {
    let workspace = Workspace::new("renamed_object.t", &[]);
    workspace.play_story("", "take lamp;light lamp;d;/save s");
    workspace.build_story(&["V2"]);
    let text = workspace.play_story("", "/restore s;i;look");
    check_text(
        &text,
        &["carrying a lamp", "A cave."],
        &[QUESTION, "Dropped"],
    );
}

#[test]
fn rejected_load_by_name_leaves_no_trace() {
    let write_file = "AFTER_UPDATE=File.openTextFile('out.txt', FileAccessWrite).closeFile()";
    let workspace = Workspace::create_updated(&["BY_NAME", "RENAMED", write_file]);
    for command in LOAD_COMMANDS {
        let text = workspace.play_story("", &format!("{command};totals"));
        let expected = ["replayed", "updateCount=0 score=50"];
        check_text(&text, &expected, &["Migrated", "Dropped", QUESTION]);
    }
    assert!(!workspace.get_path("out.txt").exists());
}

#[test]
fn lossless_load_by_name_takes_effect_once() {
    let workspace = Workspace::create_updated(&["BY_NAME", "BROKEN"]);
    for (command, count) in LOAD_COMMANDS.iter().zip(1..) {
        let text = workspace.play_story("", &format!("{command};totals"));
        check_text(
            &text,
            &[&format!("updateCount={count} score=50")],
            &[QUESTION],
        );
        assert_eq!(text.matches("Migrated.").count(), 1, "{text}");
    }
}

#[test]
fn drop_that_the_story_handles_needs_no_question() {
    let handler = "AFTER_UPDATE=info['dropped'] -= ['bell']";
    let workspace = Workspace::create_updated(&["BY_NAME", "BROKEN", "REMOVED", handler]);
    for command in LOAD_COMMANDS {
        let text = workspace.play_story("", &format!("{command};look"));
        check_text(&text, &["Migrated.", "A door. score=50"], &[QUESTION]);
    }
}

#[test]
fn refused_save_goes_on_in_the_old_version() {
    let handler = "AFTER_UPDATE=throw new Exception('Too old.')";
    let workspace = Workspace::create_updated(&["BY_NAME", "RENAMED", handler]);
    for command in LOAD_COMMANDS {
        let text = workspace.play_story("", &format!("{command};3;totals"));
        let expected = ["Too old", QUESTION, "updateCount=0 score=50"];
        check_text(&text, &expected, &["anyway", "before", "failed"]);
    }
}

#[test]
fn transcript_has_every_command_after_a_load_that_no_replay_matches() {
    let workspace = Workspace::create_updated(&["BY_NAME", "BROKEN"]);
    workspace.play_story("", "/restore s;totals;/transcript path.txt");
    let transcript = std::fs::read_to_string(workspace.get_path("path.txt")).unwrap();
    let commands = transcript.lines().filter_map(|line| line.strip_prefix('>'));
    let expected = format!("{};ring;totals", crate::SOLUTION);
    assert_eq!(Vec::from_iter(commands).join(";"), expected);
}
