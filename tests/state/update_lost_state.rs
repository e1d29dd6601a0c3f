//! What a load by name lists as dropped, and how it matches identical unnamed objects.

use crate::game::Disk;
use crate::update_by_name::{OPT_IN, carry_over, play_and_save, start, story};

/// `old` defines `play()`, and `new` defines `show()`. Returns its output and the dropped names.
fn migrate(old: &str, new: &str) -> (String, Vec<String>) {
    let old = story(&format!("{old} turn(line) {{ play(); }}"));
    let new = story(&format!("{new} {OPT_IN} turn(line) {{ show(); }}"));
    carry_over(&new, &play_and_save(&old, &["play"]))
}

#[track_caller]
fn assert_dropped(old: &str, new: &str, expected: &[&str]) {
    assert_eq!(migrate(old, &format!("{new} show() {{ }}")).1, expected);
}

#[test]
fn identical_objects_match_by_order() {
    let old = "hall: object; + Thing 'coin' a = 1; + Thing 'coin' a = 1; + Thing 'coin' a = 1;
               play() { local n = 0; forEachInstance(Thing, {t: t.count = ++n}); }";
    let migrate_to = |coin: &str, count| {
        let show = r#"show() { forEachInstance(Thing, {t: "<<t.count>>"}); }"#;
        migrate(old, &format!("hall: object; {} {show}", coin.repeat(count)))
    };
    let coin = "+ Thing 'coin' a = 1;";
    assert_eq!(migrate_to(coin, 3), ("123".into(), vec![]));
    assert_eq!(migrate_to(coin, 4), ("1230".into(), vec![]));
    let dropped = vec!["hall+Thing 'coin'".to_owned()];
    assert_eq!(migrate_to(coin, 2), ("12".into(), dropped.clone()));
    assert_eq!(migrate_to("+ Thing 'coin' a = 2;", 3).0, "123");
    assert_eq!(
        migrate_to("+ Thing 'nail' a = 1;", 3),
        ("000".into(), dropped)
    );
}

#[test]
fn removed_definitions_that_play_did_not_change_are_not_listed() {
    assert_dropped(
        r#"enum red; helper() { } rug: Thing; reverted: Thing;
           box: object all = [rug, red, helper] table = static [rug -> 1, 'a' -> 2] temporary = nil
               say = "<<one of>>a<<or>>b<<cycling>>";
           play() {
               box.table['a'] = 3; box.say; helper();
               box.temporary = rug; savepoint(); box.temporary = nil;
           }"#,
        r#"box: object table = static ['a' -> 2] say = "<<one of>>x<<or>>y<<or>>z<<cycling>>";"#,
        &[],
    );
}

#[test]
fn changes_that_were_undone_are_not_listed() {
    let old = story("rug: Thing; turn(line) { rug.count++; }");
    let mut game = start(&old, Disk::default());
    game.enter("change");
    game.vm.undo(1).unwrap();
    game.run();
    let slot = game.vm.save_slot(None).unwrap();
    let mut game = start(
        &story(&format!("{OPT_IN} turn(line) {{ }}")),
        Disk::default(),
    );
    let update = game.vm.load_slot(&slot).unwrap().update.unwrap();
    assert!(update.to_string().ends_with("has been updated."));
}

#[test]
fn changed_objects_and_stored_references_are_listed() {
    assert_dropped(
        "enum red; helper() { } class Gem: object; rug: Thing; cat: Thing; dog: Thing;
         box: object held = nil;
         play() { rug.count = 1; dog.saveState(); box.held = [[cat], red, helper, new Gem()]; }",
        "box: object held = nil;",
        &["Gem", "cat", "dog", "helper", "red", "rug"],
    );
}

#[test]
fn a_renamed_property_is_listed_although_its_name_is_still_in_use() {
    assert_dropped(
        "lamp: object isBroken = nil; lens: object isBroken = nil; property note;
         play() { lamp.isBroken = lens.isBroken = lens.note = true; }",
        "lamp: object isSmashed = nil; lens: object isBroken = nil; property note;",
        &["lamp.isBroken"],
    );
}

#[test]
fn only_what_a_thread_can_still_execute_is_listed() {
    let old = "before() { } after() { } bell: object ring() { } volume = 0;
               run() { before(); sleepTurns(5); after(); bell.ring(); }
               play() { bell.volume = 3; spawnThread(run); advanceThreads(); }";
    assert_dropped(old, &old.replace("before", "first"), &[]);
    assert_dropped(old, &old.replace("run", "perform"), &[]);
    assert_dropped(old, &old.replace("after", "last"), &["after"]);
    assert_dropped(old, &old.replace("ring", "toll"), &["ring"]);
    assert_dropped(old, &old.replace('5', "9"), &["a thread in run()"]);
}

#[test]
fn an_observer_can_declare_derived_properties_and_edit_the_list() {
    let old =
        "rug: Thing; cat: Thing; box: object cache = []; play() { box.cache += rug; cat.count++; }";
    let new = "box: object cache = [];
               StateObserver derivedProperties = [&cache]
                   afterUpdate(info) { info['dropped'] = info['dropped'] - 'cat' + 'the quest'; };";
    assert_dropped(old, new, &["the quest"]);
}
