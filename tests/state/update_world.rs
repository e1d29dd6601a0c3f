//! The world library's timers, threads and locations after a load by name.

use std::fs;

use clew_vm::{Update, UpdatePolicy};

use crate::game::{Disk, Game, build, repository};
use crate::update_by_name::start;

fn build_source(source: &str) -> Vec<u8> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("story.t");
    fs::write(&path, source).unwrap();
    build(&path)
}

fn format_story(begin: &str) -> String {
    format!(
        r#"#include <world.h>
        story: Story 'Yard' startsIn = yard timer = nil begin() {{ {begin} }};
        yard: Room 'Yard' "Cobbles." north = shed;
        pail: Thing 'pail' @yard after(Take) {{ if (story.timer) story.timer.cancel(); }};
        shed: Room 'Shed' "Dusty.";
        ann: Person 'Ann' @yard;
        + Choice 'Greet her' "She waves.";
        "#
    )
}

fn load_by_name(source: &str, slot: &[u8]) -> (Game, Vec<String>) {
    let mut game = start(&build_source(source), Disk::default());
    game.vm.set_update_policy(UpdatePolicy::AcceptDivergence);
    let update = game.vm.load_slot(slot).unwrap().update;
    let Some(Update::ByName { dropped }) = update else {
        panic!("not by name: {update:?}");
    };
    game.run();
    (game, dropped)
}

fn save_after(source: &str, commands: &[&str]) -> Vec<u8> {
    let mut game = start(&build_source(source), Disk::default());
    for command in commands {
        game.enter(command);
    }
    game.vm.save_slot(None).unwrap()
}

/// Waits from `turn_count` until turn 12. Returns each upper-case event with its turn.
fn list_events(game: &mut Game, turn_count: usize) -> String {
    let mut events = Vec::new();
    for turn in turn_count + 1..=12 {
        let text = game.enter("wait");
        let names = ["BELL", "HORN"].iter().filter(|&name| text.contains(name));
        events.extend(names.map(|name| format!("{name}@{turn}")));
    }
    events.join(" ")
}

#[track_caller]
fn check_timers(old: &str, commands: &[&str], new: &str, events: &str, dropped: &[&str]) {
    let slot = save_after(&format_story(old), commands);
    let mut loaded = load_by_name(&format_story(new), &slot);
    assert_eq!(loaded.1, dropped);
    assert_eq!(list_events(&mut loaded.0, commands.len()), events);
}

const FOUR_TURNS: &[&str] = &["wait"; 4];

fn format_bell(count: u32) -> String {
    format!(r#"afterTurns({count}, {{: "BELL" }});"#)
}

#[test]
fn a_changed_deadline_takes_effect() {
    let old = format_bell(6);
    check_timers(&old, FOUR_TURNS, &format_bell(9), "BELL@10", &[]);
    check_timers(&old, FOUR_TURNS, &format_bell(4), "BELL@5", &[]);
    check_timers(&old, &[], &format_bell(2), "BELL@3", &[]);
}

#[test]
fn a_cancelled_timer_stays_cancelled() {
    let [old, new] = [6, 9].map(|count| format!("timer = {}", format_bell(count)));
    check_timers(&old, &["take pail"], &new, "", &[]);
}

#[test]
fn added_and_removed_timers_take_effect() {
    let old = format_bell(6);
    let horn = r#"afterTurns(8, {: "HORN" });"#;
    let both = format!("{horn} {old}");
    check_timers(&old, FOUR_TURNS, &both, "BELL@7 HORN@9", &[]);
    check_timers(&both, FOUR_TURNS, horn, "HORN@9", &[]);
    let periodic = r#"everyTurns(5, {: "HORN" });"#;
    check_timers("", FOUR_TURNS, periodic, "HORN@6 HORN@11", &[]);
}

#[test]
fn changes_that_cannot_take_effect_are_listed() {
    let (early, late) = (format_bell(2), format_bell(9));
    let listed = |count| format!("afterTurns({count}) in begin()");
    check_timers(&late, FOUR_TURNS, &early, "BELL@10", &[&listed(2)]);
    check_timers(&early, FOUR_TURNS, &late, "", &[&listed(9)]);
    check_timers("", FOUR_TURNS, &early, "", &[&listed(2)]);
    check_timers(
        "",
        FOUR_TURNS,
        &format!("timer = {late}"),
        "",
        &[&listed(9)],
    );
    let [old, new] = [6, 9]
        .map(|count| format!(r#"spawnThread(function() {{ sleepTurns({count}); "BELL"; }});"#));
    check_timers(&old, FOUR_TURNS, &new, "BELL@7", &["a thread in begin()"]);
}

#[test]
fn a_random_deadline_is_kept_unless_its_code_changes() {
    let old = "afterTurns(20 + rand(50), {: 0 });";
    let slot = save_after(&format_story(old), FOUR_TURNS);
    let reworded = format_story(old).replace("Dusty", "Clean");
    assert_eq!(load_by_name(&reworded, &slot).1, [""; 0]);
    let changed = format_story(&old.replace("20", "30"));
    assert_eq!(load_by_name(&changed, &slot).1, ["changes to begin()"]);
}

#[test]
fn changed_assignments_in_begin_are_listed() {
    let old = r#""<<one of>>Hi<<or>>Hello<<at random>>."; pail.capacity = rand(1000);
                 pail.moveTo(shed); pail.name = 'old pail';"#;
    let listed = ["assignments in begin()"];
    let reworded = old.replace("Hi<<or>>", "").replace("old", "rusty");
    check_timers(old, FOUR_TURNS, &reworded, "", &[]);
    check_timers(old, FOUR_TURNS, &old.replace("shed", "ann"), "", &listed);
    check_timers(old, FOUR_TURNS, "", "", &listed);
    check_timers("", FOUR_TURNS, "shed.isDark = true;", "", &listed);
}

#[test]
fn a_thing_that_play_put_back_stays_there() {
    let old = format_story("");
    let slot = save_after(&old, &["take pail", "n", "s", "drop pail"]);
    let new = old.replace("'pail' @yard", "'pail' @shed");
    let new = new.replace("startsIn = yard", "startsIn = shed");
    let (mut game, dropped) = load_by_name(&new, &slot);
    assert_eq!(dropped, [""; 0]);
    let text = game.enter("look");
    assert!(text.contains("Cobbles") && text.contains("pail"), "{text}");

    let slot = save_after(&old, &["wait"]);
    assert_eq!(load_by_name(&new, &slot).1, ["the player's location"]);
}

#[test]
fn an_open_conversation_menu_survives() {
    let old = format_story("");
    let slot = save_after(&old, &["talk to ann"]);
    let (mut game, _) = load_by_name(&old.replace("Dusty", "Clean"), &slot);
    assert!(game.enter("1").contains("She waves."));
}

#[test]
fn a_format_1_slot_keeps_identical_objects_and_takes_a_changed_deadline() {
    let directory = repository("tests/state/fixtures/1/world");
    let source = fs::read_to_string(directory.join("story.t")).unwrap();
    let slot = fs::read(directory.join("turn4.t3v")).unwrap();
    let (mut game, dropped) = load_by_name(&source.replace("afterTurns(6", "afterTurns(9"), &slot);
    assert_eq!(dropped, [""; 0]);
    assert_eq!(list_events(&mut game, 4), "HORN@6 BELL@10 HORN@11");
    assert!(game.enter("i").contains("three coins"));

    let added = source.replace("afterTurns(6", "afterTurns(8, {: nil }); afterTurns(6");
    assert_eq!(load_by_name(&added, &slot).1, ["afterTurns(8) in begin()"]);
}
