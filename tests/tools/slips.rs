//! Naming the wrong file or folder.

use crate::{COUNTER, Desk, TALE, assert_in_order};

#[test]
fn a_folder_with_no_story_points_to_those_nearby() {
    let desk = Desk::empty();
    assert_in_order(
        &desk.refusal(&["play"]),
        &["this folder has no", "clew new"],
    );
    desk.write("tale/Makefile.t3m", "");
    desk.write("tale/transcripts/a.txt", "");
    desk.write("other.t3", "");
    let with_slashes = |arguments| desk.refusal(arguments).replace('\\', "/");
    assert!(with_slashes(&["play"]).contains("`other.t3`, `tale/Makefile.t3m`"));
    let below = with_slashes(&["test", "tale/transcripts"]);
    assert_in_order(
        &below,
        &["`tale/transcripts` has no", "`tale/Makefile.t3m`"],
    );
    assert!(
        desk.refusal(&["play", "--watch", "tail"])
            .contains("os error")
    );
}

#[test]
fn a_source_file_that_needs_its_project_says_so() {
    let desk = Desk::with("#include <extra.h>\n");
    assert!(!desk.refusal(&["play", "tale.t"]).contains("by itself"));
    desk.write("Makefile.t3m", "-I headers -source tale");
    for command in ["play", "build"] {
        assert!(
            desk.refusal(&[command, "tale.t"])
                .contains("name `Makefile.t3m`")
        );
    }
}

#[test]
fn a_script_without_prompts_is_not_passed_over_in_silence() {
    let desk = Desk::with(COUNTER);
    desk.write("script", "1\n2\n");
    let text = desk.clew(&["play", "--data-dir", "data", "--replay", "script"], "");
    assert!(text.contains("script has no commands"), "{text}");
}

#[test]
fn restore_takes_a_slots_file_and_refuses_what_is_no_save() {
    let desk = Desk::with(&format!("{TALE}modify story ifid = 'AAAA-1111';"));
    let listed = desk.play("take cup\n/save it\n/saves\n");
    assert_eq!(
        listed
            .split_once("1. it")
            .unwrap()
            .1
            .matches("Hall")
            .count(),
        1
    );
    let restoring = |file| {
        [
            "play",
            "--data-dir",
            "data",
            "--autosave",
            "--restore",
            file,
        ]
    };
    let text = desk.clew(&restoring("data/AAAA-1111/saves/it.t3v"), "i\n");
    assert_in_order(&text, &["Restored", "carrying a cup"]);
    let text = desk.clew(
        &["play", "--data-dir", "data", "--continue"],
        "/undo 2\ni\n",
    );
    assert_in_order(&text, &["carrying a cup", "This is the start"]);
    assert!(
        desk.refusal(&restoring("tale.t"))
            .contains("saved game tale.t")
    );
    desk.write("tale.t", &format!("{TALE}modify story ifid = 'BBBB-2222';"));
    let refusal = desk.refusal(&restoring("data/AAAA-1111/saves/it.t3v"));
    assert!(refusal.contains("saved game data") && !refusal.contains("Once"));
}

#[test]
fn a_transcript_is_an_ordinary_file_in_any_folder() {
    let desk = Desk::with(COUNTER);
    desk.play("1\n/transcript transcripts/one.txt\n");
    let permissions = |name| desk.path(name).metadata().unwrap().permissions();
    assert_eq!(permissions("transcripts/one.txt"), permissions("tale.t"));
}

#[test]
fn restore_takes_a_number_from_the_list_unless_a_slot_has_that_name() {
    let typed = "5\n/save five\n1\n/restore 1\n/save 2\n/restore 2\n";
    let restored = ["Restored \"five\"", "Restored \"2\""];
    assert_in_order(&Desk::with(COUNTER).play(typed), &restored);
}
