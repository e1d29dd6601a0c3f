//! One IFID under two titles, and saves of another story.

use crate::*;

/// Red has a slot `red`, a slot `both` and an ending. Blue has the same IFID.
fn create_red_and_blue() -> Workspace {
    let workspace = Workspace::new();
    workspace.play_story("format1/red.t3", &[], "win\n/save red\n/save both\n");
    workspace
}

const BLUE: &str = "format1/blue.t3";

#[test]
fn copied_template_gets_a_note_and_consumes_no_input() {
    let workspace = create_red_and_blue();
    let text = workspace.play_story(BLUE, &[], "/save blue\n");
    assert_contains(&text, "Blue endingCount=0");
    assert_contains(&text, "same IFID as \"Red\"");
    assert_contains(&text, "--same-story");
    assert_eq!(workspace.list_slots(BLUE), ["blue"]);
    assert!(!workspace.play_story(BLUE, &[], "").contains("--same-story"));
    assert_eq!(workspace.list_slots("format1/red.t3"), ["both", "red"]);
}

#[test]
fn same_story_option_merges_data_for_good() {
    let workspace = create_red_and_blue();
    workspace.play_story(
        BLUE,
        &["--autosave"],
        "win\nwin\n/save both\n/save old\n/delete old\n",
    );
    let text = workspace.play_story(BLUE, &["--same-story"], "/undelete\n");
    assert_contains(&text, "Blue endingCount=1");
    assert_contains(&text, "persistent 2.t3v");
    let expected = ["both", "both 2", "old", "red"];
    assert_eq!(workspace.list_slots("format1/red.t3"), expected);
    assert_contains(
        &workspace.play_story(BLUE, &["--continue"], ""),
        "Continuing",
    );
    workspace.build_story("update.t3", "New", &format_game_info(IFID, "Blue", "Ann"));
    let text = workspace.play_story("update.t3", &[], "/restore red\n/restore both 2\n");
    assert_contains(&text, "Restored \"red\"");
    assert_contains(&text, "Restored \"both 2\"");
    assert!(!workspace.get_path(&format!("data/{IFID}-2")).exists());
}

#[test]
fn foreign_slot_loads_after_a_question() {
    let workspace = create_red_and_blue();
    let path = format!("data/{IFID}/saves/red.t3v");
    let question = "another story, \"Red\". Load it anyway?";
    for (reply, is_loaded) in [("y\n", true), ("n\n", false), ("", false)] {
        let text = workspace.play_story(BLUE, &[], &format!("/restore {path}\n{reply}"));
        assert_contains(&text, question);
        assert_eq!(text.contains("Restored"), is_loaded, "{text}");

        let arguments = ["play", BLUE, "--data-dir", "data", "--restore", &path];
        let output = workspace
            .create_command(&arguments, reply)
            .output()
            .unwrap();
        let text = join_output(&output);
        assert_contains(&text, question);
        assert_eq!(text.contains("Restored"), is_loaded, "{text}");
        assert_eq!(output.status.success(), is_loaded, "{text}");
    }
    assert!(workspace.list_slots(BLUE).is_empty());
    let text = workspace.play_story("format1/red.t3", &[], &format!("/restore {path}\n"));
    assert!(
        text.contains("Restored") && !text.contains("(y/N)"),
        "{text}"
    );
}

#[test]
fn foreign_saved_game_loads_after_a_question() {
    let workspace = Workspace::new();
    let source = r#"#include <tads.h>
        state: object sum = 0;
        main(args) {
            for (local line = ''; line != nil; line = inputLine()) {
                if (line == 'save') saveGame('game.t3v');
                "<<TITLE>> <<state.sum += toInteger(line)>>\n>";
            }
        }"#;
    workspace.write_file("sum.t", source);
    workspace.build_source("sum", "a/one.t3", "One", "");
    workspace.build_source("sum", "b/two.t3", "Two", "");
    workspace.play_story("a/one.t3", &[], "5\nsave\n");
    let text = workspace.play_story("b/two.t3", &[], "/restore a/game.t3v\ny\n");
    assert_contains(&text, "Load it anyway?");
    assert_contains(&text, "Two 5");
}

#[cfg(unix)]
#[test]
fn terminal_asks_until_the_player_has_answered() {
    use std::io::Read;

    /// Types `input` on a pseudo-terminal, and returns all that is shown.
    fn play_on_terminal(workspace: &Workspace, input: &str) -> String {
        let (mut terminal, device) = pty_process::blocking::open().unwrap();
        let mut child = pty_process::blocking::Command::new(env!("CARGO_BIN_EXE_clew"))
            .args(["play", BLUE, "--plain", "--new", "--data-dir", "data"])
            .current_dir(workspace.0.path())
            .spawn(device)
            .unwrap();
        // Each Ctrl-D ends one read, so a wrong question cannot make the test hang.
        write!(terminal, "{input}/saves\n/quit\n\x04\x04\x04").unwrap();
        let mut output = Vec::new();
        // Linux reports the end of the output as an error.
        let _ = terminal.read_to_end(&mut output);
        assert!(child.wait().unwrap().success());
        String::from_utf8(output).unwrap()
    }

    for (reply, is_shared) in [("y\n", true), ("n\n", false)] {
        let workspace = create_red_and_blue();
        workspace.play_story(BLUE, &[], "/save blue\n");
        let first_text = play_on_terminal(&workspace, reply);
        assert_contains(&first_text, "Is it a version of that story");
        let second_text = play_on_terminal(&workspace, "");
        assert!(!second_text.contains("Is it a version"), "{second_text}");
        for text in [first_text, second_text] {
            assert_contains(&text, ". blue");
            assert_eq!(text.contains(". red"), is_shared, "{text}");
        }
    }
}
