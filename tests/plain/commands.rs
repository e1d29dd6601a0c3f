//! The lines that start with a slash.

use std::fs;

use crate::{ADDER, Story, sums};

#[track_caller]
fn check(typed: &str, expected_sums: &str, expected_text: &str) {
    let text = Story::new(ADDER).play("--echo", &typed.replace(';', "\n"));
    assert_eq!(sums(&text).join(" "), expected_sums, "{text}");
    assert!(text.contains(expected_text), "{text}");
}

#[test]
fn undo_and_redo_go_as_far_as_they_can() {
    check(
        "1;2!;/undo;4",
        "0 1 3! 1 5",
        "[Back 1 turn. This is turn 1, after \"1\".]",
    );
    check(
        "1;2!;/undo 99999999999999999999999;/REDO 9;4",
        "0 1 3! 0 3! 7!",
        "Forward 2 turns",
    );
    check(
        "/undo;/redo;1",
        "0 1",
        "[There is nothing to undo.]\n\n>/redo",
    );
    check(
        "1;/undo -1;/undo 0",
        "0 1",
        "\"-1\" is not a number from 1 up",
    );
}

#[test]
fn a_branch_stays_within_reach() {
    let tree = "1  (start)\n2  1\n3  ├ 2\n4  5  ← you are here\n";
    check("1;2;/undo;5;/history;/goto 3;1", "0 1 3 1 6 3 4", tree);
    check("1;/restart;2;/goto 2", "0 1 0 2 1", "Went to 2");
    check("/goto 7;/goto", "0", "Type it as /goto N.");
}

#[test]
fn the_story_sees_only_a_doubled_slash() {
    check("//undo", "0 0", "Heard /undo.");
    check("/udno;1", "0 1", "Did you mean /undo?");
    check("1; /undo", "0 1 0", "Back 1 turn");
    check("/quit;1", "0", ">/quit\n");
}

#[test]
fn commands_work_at_keys_and_dialogs() {
    check("1;key;/undo;2", "0 1 1 3", "Back 1 turn");
    check("key;//;", "0 0", "/ pressed.");
    check("1;dialog;/undo;2", "0 1 1 3", "Back 1 turn");
    check("dialog;/help;n", "0 0", ">n\n2.");
}

#[test]
fn a_slot_brings_its_history_and_leaves_the_other_game_reachable() {
    check(
        "1;2!;/save;4;/restore;;/undo;/goto 4",
        "0 1 3! 7! 3! 3! 1 7!",
        "Restored \"turn-2\"",
    );
    check("/save a;1;/restore;0;2", "0 1 0 3", "Nothing was restored.");
    check("/restore b;1", "0 1", "There is no slot \"b\".");
}

#[test]
fn no_slot_is_replaced_without_a_yes() {
    check(
        "/save a;1;/save a;look;/restore a",
        "0 1 0",
        "\"a\" is as it was.",
    );
    check(
        "/save a;1;/save a;y;/restore a",
        "0 1 1",
        "Replace it? (y/N) >y",
    );
    check(
        "/save a b;1;/save c;/rename a b c;n;/restore c",
        "0 1 1",
        "as it was",
    );
    check(
        "/save a b;1;/save c;/rename a b c;y;/restore c;/delete c;/saves",
        "0 1 0",
        "no saves",
    );
}

#[test]
fn a_bad_slot_is_named_for_what_it_is() {
    let story = Story::new(ADDER);
    story.play("", "1\n/save good\n");
    let folder = story.0.path().join("data/main/saves");
    let good = fs::read(folder.join("good.t3v")).unwrap();
    let with_byte = |at: usize| [&good[..at], &[!good[at]], &good[at + 1..]].concat();
    for (bytes, cause) in [
        (good[..good.len() / 2].to_vec(), "cut off"),
        (with_byte(good.len() - 9), "damaged"),
        (with_byte(9), "newer Clew"),
        (b"A note.".to_vec(), "not a Clew save"),
    ] {
        fs::write(folder.join("bad.t3v"), bytes).unwrap();
        let text = story.play("", "5\n/restore bad\n1\n/restore\n\n");
        assert_eq!(text.matches(cause).count(), 2, "{text}");
        assert_eq!(sums(&text), ["0", "5", "6", "1", "1"]);
    }
}

#[test]
fn a_failure_costs_one_turn_and_the_exit_status() {
    let (status, text) =
        Story::new(ADDER).clew("play story/main.t --data-dir data", "1\n2 fail\n4\n");
    assert_eq!((status, sums(&text)), (1, vec!["0", "1", "5"]));
    assert!(text.contains("main.t("), "{text}");
}

#[test]
fn a_failure_that_needs_no_input_does_not_repeat_for_ever() {
    let story = Story::new("if (inputLineTimeout(1)[1] != InEvtEof) throw new Exception('Oh.');");
    assert_eq!(story.clew("play story/main.t --data-dir data", "").0, 1);
}

#[test]
fn a_transcript_is_the_path_that_led_here() {
    let story = Story::new(ADDER);
    story.write("script", ">1\n>2\n>/undo\n>5\n>/transcript path.txt\n");
    story.play("--replay script", "");
    let written = fs::read_to_string(story.0.path().join("path.txt")).unwrap();
    assert_eq!(written, "Sum 0.\n>1\nSum 1.\n>5\nSum 6.\n");
}

#[test]
fn a_transcript_passes_as_a_test() {
    let story = Story::new(&format!("\"&gt;No command.\\n\"; {ADDER}"));
    story.play("", "1\n2\n/undo\n3\n/transcript path.txt\n");
    let (status, text) = story.clew("test story/main.t path.txt", "");
    assert_eq!(status, 0, "{text}");
}

#[test]
fn a_transcript_keeps_commands_from_before_a_slots_history() {
    let story = Story::new(ADDER);
    story.play("", &format!("{}/save a\n", "1\n".repeat(120)));
    story.play("", "/restore a\n/transcript path.txt\n");
    let text = story.play("--replay path.txt", "");
    assert_eq!(sums(&text).last(), Some(&"120"));
}

#[test]
fn a_storys_own_script_cannot_write_a_transcript() {
    let story = Story::new(&format!("setScriptFile('own', 0); {ADDER}"));
    story.write("story/own", ">/transcript outside\n");
    story.play("", "");
    assert!(!story.0.path().join("outside").exists());
}

#[test]
fn persistent_objects_outlast_the_process() {
    let story = Story::new("");
    let source = "#include <tads.h>\n#include <clew.h>\nvisits: Persistent count = 0;\n\
        main(args) { \"Visit <<++visits.count>>.\"; }\n";
    story.write("story/main.t", source);
    assert_eq!(
        [story.play("", ""), story.play("", "")],
        ["Visit 1.", "Visit 2."]
    );
}

#[test]
fn restore_loads_a_file_from_the_storys_own_save() {
    let source = r#"
        #include <tads.h>
        state: object sum = 0;
        main(args) { play(); }
        mainRestore(args, file) { restoreGame(file); play(); }
        play()
        {
            for (local line = ''; line != nil; line = inputLine())
            {
                if (line == 'save')
                    saveGame(inputFile('File?', InFileSave, FileTypeT3Save, 0)[2]);
                "Sum <<state.sum += toInteger(line)>>.\n>";
            }
        }
    "#;
    let story = Story::new("");
    story.write("story/main.t", source);
    story.play("", "/save slot\n5\nsave\n../data/main/saves/game.t3v\n");
    let text = story.play("", "1\n/restore game\n2\n/restart\n");
    assert_eq!(sums(&text), ["0", "1", "5", "7", "0"]);
    story.write("story/main.t", source.replace("sum = 0", "sum = 10"));
    let text = story.play("", "/restore game\nanyway\n2\n");
    assert_eq!(sums(&text).last(), Some(&"17"), "{text}");
}

#[test]
fn a_story_that_gains_an_ifid_keeps_its_data_and_takes_no_other_storys() {
    let story = Story::new("");
    let play = |title: &str, ifid: &str| {
        let source = format!(
            "#include <tads.h>\n#include <world.h>\n\
            story: Story title = '{title}' {ifid} startsIn = hall;\nhall: Room 'Hall';\n"
        );
        story.write("story/main.t", source);
        story.play("", "/saves\n/save\n")
    };
    let [one, other] = [1, 2].map(|n| format!("ifid = '0000000{n}-0000-4000-8000-000000000000'"));
    play("Tide", "");
    assert!(!play("Another", &other).contains("1. turn-0"));
    assert!(play("Tide", &one).contains("1. turn-0"));

    // A folder that two stories share stays where both can find it.
    play("Ebb", "");
    play("Flood", "");
    play("Ebb", "ifid = '00000003-0000-4000-8000-000000000000'");
    assert!(play("Flood", "").contains("turn-0"));
}
