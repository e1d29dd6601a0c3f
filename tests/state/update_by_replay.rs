//! Saves that another build replays.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use clew_image::Image;
use clew_vm::{SaveError, Story, Update};

use crate::game::Disk;
use crate::update_by_name::{OPT_IN, play_and_save, start, story};

const COUNTER: &str = r#"
    state: Thing; endings: Persistent seen = 0;
    turn(line) {
        if (line == 'undo') { undo(); return; }
        savepoint();
        state.count = state.count * 7 % 1000 + rand(100);
        if (line == 'win') { "WIN "; ++endings.seen; saveSlot('won'); }
        if (line == 'show') "<<state.count>> <<endings.seen>>";
    }"#;

#[test]
fn a_replay_reaches_the_same_state_and_writes_nothing() {
    let lines = ["a", "save", "b", "restore", "c", "d", "undo", "win", "e"];
    let old = story(COUNTER);
    let mut disk = play_and_save(&old, &lines);
    let slot = disk.storage.slots.remove("slot").unwrap();
    disk.storage.slots.clear();
    disk.files.clear();
    let mut original = start(&old, disk.clone());
    original.load(&slot);
    let expected = original.enter("show");

    let new = story(&COUNTER.replace("WIN", "Victory"));
    for file in [&slot, &disk.journal] {
        let mut game = start(&new, disk.clone());
        let update = game.vm.load_slot(file).unwrap().update;
        let Some(Update::Replayed {
            turns: 8,
            difference: Some((6, prompt)),
            differing_turn_count: 1,
            divergence: None,
        }) = update
        else {
            panic!("{update:?}");
        };
        assert_eq!(game.run(), "");
        let again = game.vm.save_slot(None).unwrap();
        assert_eq!(game.enter("show"), expected);
        assert!(game.disk().files.is_empty() && game.disk().storage.slots.is_empty());
        assert_eq!(game.disk().storage.persistent, disk.storage.persistent);
        game.vm.go_to(prompt).unwrap();
        assert_eq!(game.vm.console().turn().plain_text().trim(), "Victory");

        let mut game = start(&old, disk.clone());
        game.load(&again);
        assert_eq!(game.enter("show"), expected, "a replay of the replay");
    }
}

#[test]
fn a_replay_that_fails_leaves_the_game_as_it_was() {
    let disk = play_and_save(&story(COUNTER), &["a", "win"]);
    let new = story(&COUNTER.replace(
        r#""WIN ";"#,
        "blockRollback(); throw new Exception('Oops');",
    ));
    let mut game = start(&new, Disk::default());
    let shown = game.enter("show");
    let Err(SaveError::Diverged(divergence)) = game.vm.load_slot(&disk.journal) else {
        panic!("it was not refused");
    };
    let reason = divergence.failure.unwrap();
    assert!(reason.contains("at turn 2"), "{reason}");
    assert_eq!(game.run(), "");
    assert_eq!(game.vm.undo(1), Ok(1));
    game.run();
    assert_eq!(game.enter("show"), shown);
}

#[test]
fn a_running_game_moves_to_a_new_build() {
    let source = r#"state: Thing; turn(line) { "old <<++state.count>>"; }"#;
    for extra in ["", OPT_IN] {
        let mut game = start(&story(source), Disk::default());
        game.enter("one");
        let bytes = story(&(source.replace("old", "new") + extra));
        let image = Image::read(&bytes).unwrap();
        let identity = Story::identify(&bytes, &image, "story");
        game.vm.switch_build(image, identity).unwrap();
        game.run();
        assert_eq!(game.enter("two"), "new 2");
    }
}

#[test]
fn files_the_clock_and_seeds_are_replayed_for_a_saved_game() {
    let source = r#"
        #include <tads.h>
        #include <file.h>
        state: object told = '';
        main(args) {
            randomize();
            for (local line = nil; (line = inputLine()) != nil; ) {
                if (line == 'ask') {
                    local file = File.openTextFile('data.txt', FileAccessRead, 'utf-8');
                    for (local text = nil; (text = file.readFile()) != nil; )
                        state.told += text.substr(1, 1);
                    file.closeFile();
                    state.told += '<<rand(1000000)>>/<<getTime(GetTimeTicks)>>';
                    File.openTextFile('out.txt', FileAccessWrite, 'utf-8').writeFile('x');
                }
                if (line == 'save') saveGame('game');
                if (line == 'restore')
                    try { restoreGame('game'); } catch (RuntimeError e) { "error <<e.errno_>>\n"; }
                if (line == 'show') "OLD <<state.told>>\n";
            }
        }"#;
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    let play = |source: &str, typed: &str| {
        fs::write(path("story.t"), source).unwrap();
        let mut child = Command::new(env!("CARGO_BIN_EXE_clew"))
            .args(["play", "story.t", "--data-dir", "data"])
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(typed.as_bytes())
            .unwrap();
        String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
    };
    fs::write(path("data.txt"), "apple\nberry\n").unwrap();
    let before = play(source, "ask\nask\nsave\nshow\n");
    assert!(before.contains("OLD ab"), "{before}");
    fs::remove_file(path("data.txt")).unwrap();
    fs::remove_file(path("out.txt")).unwrap();
    let saved = fs::read(path("game")).unwrap();

    let after = play(&source.replace("OLD", "NEW"), "restore\nshow\n");
    assert!(!after.contains("error 1202"), "{after}");
    assert!(
        after.contains(before.trim().replace("OLD", "NEW").as_str()),
        "{before}{after}"
    );
    assert!(!path("out.txt").exists());
    assert_eq!(fs::read(path("game")).unwrap(), saved);
}
