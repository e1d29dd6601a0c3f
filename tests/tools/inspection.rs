//! `/eval`, `/inspect` and `/changes`.

use crate::{COUNTER, Desk, TALE, assert_in_order};

#[test]
fn eval_knows_the_storys_names_and_macros() {
    let desk = Desk::with(&format!("{TALE}#define TWICE(x) (x) * 2\n"));
    let typed = "/eval [cup.location, TWICE(4), 'a\\'b', &sips, [1 -> 2.5]];\n/eval cup.desc\n";
    let values = "= [hall, 8, 'a\\'b', &sips, [1 -> 2.5]]\n";
    assert_in_order(&desk.play(typed), &[values, "Chipped.\n\n>"]);
}

#[test]
fn eval_takes_one_expression_with_no_self() {
    let text = Desk::with(TALE).play("/eval sips\n/eval {: self}\n/eval cup.sips = 1; cup\n");
    let errors = [
        "`sips` is a property",
        "`self` can only be used in a method",
        "expected nothing more, but found `cup`",
    ];
    assert_in_order(&text, &errors);
}

#[test]
fn only_an_eval_that_changes_the_game_joins_its_history() {
    let desk = Desk::with(COUNTER);
    let typed = "1\n/eval tally.count\n/eval (tally.count = 50, 1 / (tally.count - 50))\n\
                 /eval tallx\n/eval inputLine()\n/eval tally.count += 10\n1\n/history\n/undo 2\n1\n";
    let history = "2  1\n3  /eval tally.count += 10\n4  1  ← you are here";
    let failures = [
        "division by zero",
        "nothing is named `tallx`",
        "may not wait for input",
    ];
    let rest = ["= 11", "Count 12.", history, "Count 2."];
    assert_in_order(
        &desk.play(typed),
        &[&["= 1\n"][..], &failures, &rest].concat(),
    );
}

#[test]
fn an_eval_outlasts_a_save_a_replay_and_a_transcript() {
    let desk = Desk::with(COUNTER);
    desk.play("/eval tally.count = 40\n1\n/save it\n/transcript it.txt\n");
    assert_in_order(&desk.play("/restore it\n1\n"), &["Count 42."]);
    desk.clew(&["test", ".", "it.txt"], "");
    desk.write("tale.t", &COUNTER.replace("Count", "Total"));
    assert_in_order(&desk.play("/restore it\n1\n"), &["replayed", "Total 42."]);
}

#[test]
fn inspect_shows_every_layer_of_an_object() {
    let desk = Desk::with(&format!(
        "{TALE}modify cup sips = 3 drain() {{ sips = 0; }};"
    ));
    let text =
        desk.play("/inspect cup\n/inspect hall.contents\n/inspect cup.drain()\n/eval cup.sips\n");
    let cup = [
        "cup: Thing\n",
        "  desc = \"Chipped.\"\n",
        "  sips = 3\n",
        "  Methods: drain\n",
    ];
    assert_in_order(
        &text,
        &[&cup[..], &["List of 2\n  [1] = ", "= 3\n"]].concat(),
    );
}

#[test]
fn changes_lists_the_storys_objects_before_the_librarys() {
    let desk = Desk::with(TALE);
    let text = desk
        .play("/changes\ntake cup\n/changes\n/changes all\n/eval cup.notes['a'] = 1\n/changes\n");
    let taken = [
        "  cup.location: hall → you\n",
        "  hall.contents: -cup\n",
        "  you.contents: +cup\n",
    ];
    let rest = [
        "in the library",
        "  world.turnCount: 0 → 1\n",
        "  cup.notes['a']: nil → 1\n",
    ];
    assert_in_order(&text, &[&["no earlier turn"][..], &taken, &rest].concat());
    assert_eq!(text.matches("turnCount").count(), 1);
}

#[test]
fn a_release_image_has_none_of_them() {
    let desk = Desk::with(COUNTER);
    desk.clew(&["build"], "");
    let text = desk.clew(
        &["play", "tale.t3", "--data-dir", "data"],
        "/eval 1\n/help\n",
    );
    assert!(text.contains("played from its source") && !text.contains("/inspect"));
    assert!(desk.play("/help\n").contains("/inspect"));
}

#[test]
fn the_player_and_a_misspelt_name_are_found() {
    let typed =
        "/inspect player\n/eval cup.moveTo(player)\n/eval [cup.location, here]\n/inspect cupp\n";
    let replies = ["you: Person", "= [you, hall]", "Did you mean `cup`?"];
    assert_in_order(&Desk::with(TALE).play(typed), &replies);
}
