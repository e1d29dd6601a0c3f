//! `clew new`.

use crate::{Desk, assert_in_order};

fn ifid(desk: &Desk, story: &str) -> String {
    let info = desk.clew(&["info", story], "");
    let line = info.lines().find_map(|line| line.strip_prefix("IFID: "));
    line.unwrap().to_owned()
}

#[test]
fn a_new_project_builds_plays_and_passes_its_transcript() {
    let desk = Desk::empty();
    let name = match cfg!(windows) {
        true => "o'brien's {{café}} $IFID",
        false => "o'brien's <<café>> $IFID",
    };
    desk.clew(&["new", name], "");
    assert_in_order(&desk.clew(&["test", name], ""), &["1 passed, 0 failed"]);
    let text = desk.clew(&["play", name, "--data-dir", "data"], "take lamp\n/save\n");
    assert_in_order(&text, &["O'brien's Café IFID", "You take the brass lamp."]);
    let own = ifid(&desk, name);
    assert!(desk.path(&format!("data/{own}/saves/turn-1.t3v")).is_file());
    for options in [&["-o", "renamed.t3"][..], &["-d", "-o", "renamed.t3"]] {
        desk.clew(&[&["build", name], options].concat(), "");
        assert_eq!(ifid(&desk, "renamed.t3"), own);
    }
    desk.clew(&["new", "other"], "");
    assert!(own.len() == 36 && ifid(&desk, "other") != own);
}

#[test]
fn nothing_is_replaced_and_a_failure_leaves_nothing() {
    let desk = Desk::empty();
    desk.write("tale/tale.t", "mine");
    assert!(desk.refusal(&["new", "tale"]).contains("already exists"));
    assert_eq!(desk.read("tale/tale.t"), "mine");

    let with_library = ["new", "next", "--library", "lib"];
    assert!(desk.refusal(&with_library).contains("does not exist"));
    desk.write("lib/notes.txt", "");
    assert!(desk.refusal(&with_library).contains("neither"));
    desk.write("lib/adv3/adv3.tl", "name: without its headers");
    assert_in_order(&desk.refusal(&with_library), &["adv3.h", "does not build"]);
    let by_file = desk.refusal(&["new", "next", "--library", "lib/adv3/adv3.tl"]);
    assert!(by_file.contains("adv3.h"));
    assert!(!desk.path("next").exists());

    desk.write("cloned/.git/HEAD", "kept");
    desk.refusal(&["new", "cloned", "--library", "lib"]);
    desk.clew(&["new", "cloned"], "");
    assert_eq!(desk.read("cloned/.git/HEAD"), "kept");
}

#[test]
fn a_roundabout_path_does_not_hide_what_is_there() {
    let desk = Desk::empty();
    desk.write("tale/tale.t", "mine");
    desk.refusal(&["new", "missing/../tale"]);
    assert_eq!(desk.read("tale/tale.t"), "mine");
}

#[test]
fn projects_without_an_ifid_keep_their_saves_apart() {
    let desk = Desk::empty();
    for name in ["north", "south"] {
        std::fs::create_dir(desk.path(name)).unwrap();
        desk.write(&format!("{name}/Makefile.t3m"), "-source tale");
        desk.write(
            &format!("{name}/tale.t"),
            &format!("#include <tads.h>\nmain(args) {{ \"{name}\"; inputLine(); }}"),
        );
    }
    let play = |story, typed| desk.clew(&["play", "--data-dir", "data", story], typed);
    play("north/Makefile.t3m", "/save halfway\n");
    assert!(play("north", "/saves\n").contains("halfway"));
    assert!(!play("south/Makefile.t3m", "/saves\n").contains("halfway"));
}
