//! Open files and logs follow the story's state.

use std::fs;

use crate::{Fixture, SHELL};

#[test]
fn a_file_stays_open_after_continuing() {
    let fixture = Fixture::new(include_str!("open_file.t"));
    fixture.play_story("--autosave", "one");
    assert!(
        fixture
            .play_story("--continue", "two")
            .ends_with(">Recorded.\n>")
    );
    assert_eq!(fixture.read_file("story/journal.txt"), "one\ntwo\n");
}

#[test]
fn going_back_overwrites_nothing_that_was_written_later() {
    for access in 2..=4 {
        let fixture = Fixture::new(SHELL);
        let input = format!("open f {access};write a;/save s;write b;/undo;write c");
        fixture.play_story("", &input);
        fixture.check_results("", "/restore s;tell;write d;seek 0;write A", "6;ok;ok;ok");
        assert_eq!(fixture.read_file("story/f"), "A\nb\nc\nd\n");
    }
}

#[test]
fn reading_resumes_at_the_offset_of_the_prompt() {
    for open in ["open lines 1", "resource lines"] {
        let fixture = Fixture::new(SHELL);
        fixture.write_file("story/lines", "a\nb\nc\n");
        fixture.check_results("--autosave", &format!("{open};read;read;/undo;read"), "b");
        fixture.check_results("--continue", "read;read", "c;end");
    }
}

#[test]
fn a_temporary_file_lasts_only_if_a_game_is_stored() {
    let fixture = Fixture::new(SHELL);
    fixture.play_story("", "temporary;write a");
    let data_directory = fs::read_dir(fixture.get_path("data")).unwrap().flatten();
    let listings =
        data_directory.filter_map(|entry| fs::read_dir(entry.path().join("temporary")).ok());
    assert_eq!(Vec::from_iter(listings.map(Iterator::count)), [0]);
    fixture.play_story("--autosave", "temporary;write a");
    fixture.check_results("--continue", "write b;seek 0;read;read", "a;b");
}

#[test]
fn files_and_logs_work_after_a_replay_on_an_updated_story() {
    let cases = [
        ("open f 2;write a", "write b;open f 1;read;read"),
        ("temporary;write a", "write b;seek 0;read;read"),
        ("open lines 1;read", "a;read"),
        ("resource lines;read", "a;read"),
        ("console f;log a", "log b;open f 1;read;read"),
    ];
    for (before, after) in cases {
        let fixture = Fixture::new(SHELL);
        fixture.write_file("story/lines", "a\nb\n");
        fixture.play_story("", &format!("{before};/save s"));
        fixture.write_file("story/main.t", &format!("#define V2\n{SHELL}"));
        assert!(fixture.play_story("", "/restore s").contains("replayed"));
        fixture.check_results("", &format!("/restore s;{after}"), "a;b");
    }
}

#[test]
fn a_save_from_a_stranger_gains_no_access() {
    let (stranger, player) = (Fixture::new(SHELL), Fixture::new(SHELL));
    player.write_file("story/notes", "mine");
    player.write_file("story/diary", "mine");
    let outside = player.get_path("outside");
    let input = format!(
        "open notes 2;console diary;script;{};/save s",
        outside.display()
    );
    stranger.play_story("", &input);
    fs::remove_file(&outside).unwrap();
    let directories = fs::read_dir(stranger.get_path("data")).unwrap().flatten();
    let mut slots = directories.map(|entry| entry.path().join("saves/s.t3v"));
    let slot = slots.find(|path| path.exists()).unwrap();
    fs::copy(slot, player.get_path("s.t3v")).unwrap();
    let text = player.play_story("--restore s.t3v", "write x;log x");
    assert!(
        text.contains("=refused") && text.contains("cannot continue"),
        "{text}"
    );
    assert_eq!(
        ["story/notes", "story/diary"].map(|name| player.read_file(name)),
        ["mine"; 2]
    );
    assert!(!outside.exists());
}

#[test]
fn logs_go_on_after_continuing() {
    let fixture = Fixture::new(SHELL);
    fixture.play_story(
        "--autosave",
        "console c;log one;record r 3;script;$ROOT/log.txt;/quit",
    );
    fixture.play_story("--continue", "look;log two;unscript;hidden;/quit");
    assert_eq!(
        fixture.read_file("log.txt"),
        "=ok\n>\n[The game resumes at turn 4.]\n\n>look\n=look\n>log two\n=ok\n>unscript\n"
    );
    assert_eq!(fixture.read_file("story/c"), "one\ntwo\n");
    let events = fixture.read_file("story/r");
    assert_eq!(events.matches("<eventscript>").count(), 1);
    assert!(events.contains("<line>script\n") && events.ends_with("<line>hidden\n"));
}

#[test]
fn recording_follows_undo_and_redo() {
    let fixture = Fixture::new(SHELL);
    fixture.check_results(
        "",
        "script;log.txt;a;/undo;b;/undo 2;unscript;c",
        "not recording;c",
    );
    assert_eq!(
        fixture.read_file("story/log.txt"),
        "=ok\n>a\n=a\n>\n[The game jumps to turn 1.]\n\n>b\n=b\n>\n\
         [The game jumps to a point where this transcript is not recorded.]\n\n"
    );
    fixture.play_story(
        "",
        "script;log.txt;/undo;/redo;a;unscript;/undo;b;/restart;c",
    );
    let transcript = fixture.read_file("story/log.txt");
    assert_eq!(
        transcript.matches("resumes at turn").count(),
        2,
        "{transcript}"
    );
    assert!(transcript.contains("=a") && transcript.contains("=b") && !transcript.contains("=c"));
}

#[test]
fn the_storys_own_restore_leaves_files_and_logs_open() {
    let fixture = Fixture::new(SHELL);
    fixture.play_story(
        "",
        "save s;open f 2;script;log.txt;write a;restore s;write b",
    );
    assert_eq!(fixture.read_file("story/f"), "a\nb\n");
    let transcript = fixture.read_file("story/log.txt");
    assert!(
        transcript.contains(">write b") && !transcript.contains('['),
        "{transcript}"
    );
}
