//! Builds that are judged with no question.

use std::fs;

use crate::*;

/// Plays `first`, and checks that `second` reaches none of its data and leaves it whole.
#[track_caller]
fn assert_separate(workspace: &Workspace, first: &str, second: &str) {
    workspace.play_story(first, &["--autosave"], "win\n/save mine\n");
    let text = workspace.play_story(second, &["--continue"], "/saves\nclear\n/delete mine\n");
    assert_contains(&text, "There is no game to continue");
    assert_contains(&text, "There are no saves yet");
    assert!(!text.contains("endingCount=1"), "{text}");
    assert_contains(
        &workspace.play_story(first, &["--continue"], ""),
        "Continuing",
    );
    assert_eq!(workspace.list_slots(first), ["mine"]);
}

/// `first` and `second` are each an image path and a GameInfo.
#[track_caller]
fn assert_update(first: (&str, &str), second: (&str, &str)) {
    let workspace = Workspace::new();
    workspace.build_story(first.0, "Old", first.1);
    workspace.play_story(first.0, &[], "win\n/save mine\n");
    workspace.build_story(second.0, "New", second.1);
    let text = workspace.play_story(second.0, &[], "/restore mine\n");
    assert_contains(&text, "Restored \"mine\"");
    assert_contains(&text, "New endingCount=1");
    assert!(
        !text.contains("--same-story") && !text.contains("(y/N)"),
        "{text}"
    );
}

#[test]
fn shared_file_name_does_not_join_stories() {
    let workspace = Workspace::new();
    workspace.build_story("alpha/game.t3", "Alpha", "");
    workspace.build_story("beta/game.t3", "Beta", "");
    assert_separate(&workspace, "alpha/game.t3", "beta/game.t3");
}

#[test]
fn template_placeholders_do_not_join_stories() {
    for titles in [["Alpha", "Beta"], ["$TITLE$", "$TITLE$"]] {
        let workspace = Workspace::new();
        for (name, title) in ["a/game.t3", "b/game.t3"].into_iter().zip(titles) {
            workspace.build_story(name, name, &format_game_info("$IFID$", title, "$AUTHOR$"));
        }
        assert_separate(&workspace, "a/game.t3", "b/game.t3");
    }
}

#[test]
fn shared_ifid_does_not_join_untitled_programs_at_two_paths() {
    for images in [["alpha.t3", "beta.t3"], ["a/game.t3", "b/game.t3"]] {
        let workspace = Workspace::new();
        for image in images {
            workspace.build_source("shared_slot", image, image, "");
        }
        assert_separate(&workspace, images[0], images[1]);
    }
}

#[test]
fn title_does_not_join_stories_with_different_authors_or_ifids() {
    for (ifids, authors) in [
        (["", ""], ["Ann", "Bo"]),
        ([IFID, OTHER_IFID], ["Ann", "Ann"]),
    ] {
        let workspace = Workspace::new();
        workspace.build_story("a.t3", "A", &format_game_info(ifids[0], "Tide", authors[0]));
        workspace.build_story("b.t3", "B", &format_game_info(ifids[1], "Tide", authors[1]));
        assert_separate(&workspace, "a.t3", "b.t3");
    }
}

#[test]
fn unrelated_download_over_an_image_is_separate() {
    let workspace = Workspace::new();
    workspace.build_story("game.t3", "A", &format_game_info("", "Ebb", "Ann"));
    workspace.play_story("game.t3", &[], "/save mine\n");
    workspace.build_story("game.t3", "B", &format_game_info("", "Flood", "Bo"));
    assert!(workspace.list_slots("game.t3").is_empty());
}

#[test]
fn same_program_is_the_same_build_in_any_packaging() {
    let workspace = Workspace::new();
    workspace.build_story("game.t3", "Alpha", "");
    workspace.play_story("game.t3", &[], "win\n/save a\n");
    let mut image = workspace.read_file("game.t3");
    workspace.write_file("game (1).t3", &image);
    workspace.write_file("wrapped.blorb", wrap_in_blorb(&image, ""));
    image[45..69].copy_from_slice(b"Mon Jan 01 00:00:00 2001");
    workspace.write_file("restamped.t3", &image);
    workspace.build_story(
        "bundled.t3",
        "Alpha",
        &format_game_info(IFID, "Tide", "Ann"),
    );
    for image in ["game (1).t3", "wrapped.blorb", "restamped.t3", "bundled.t3"] {
        let text = workspace.play_story(image, &[], "/restore a\n");
        assert_contains(&text, "Restored \"a\"");
        assert!(!text.contains("another version"), "{text}");
    }
}

#[test]
fn update_at_the_same_path_keeps_data() {
    let untitled = format!("IFID: {IFID}");
    let [ebb, flood] = ["Ebb", "Flood"].map(|title| format_game_info("", title, "Ann"));
    for (old, new) in [
        ("", ""),
        (&untitled, &untitled),
        ("", &untitled),
        (&ebb, &flood),
    ] {
        assert_update(("game.t3", old), ("game.t3", new));
    }
}

#[test]
fn update_with_the_same_title_keeps_data() {
    let list = format!("{OTHER_IFID}, {}", IFID.to_lowercase());
    for ifids in [
        [IFID, IFID],
        ["", ""],
        ["", IFID],
        [IFID, &list],
        [&list, IFID],
    ] {
        let [old, new] = ifids.map(|ifids| format_game_info(ifids, "Tide", "Ann"));
        assert_update(("old.t3", &old), ("new.t3", &new));
    }
}

#[test]
fn untitled_update_that_replaces_a_moved_image_keeps_data() {
    let workspace = Workspace::new();
    workspace.build_source("shared_slot", "1/game.t3", "Old", "");
    workspace.play_story("1/game.t3", &[], "quicksave\n");
    fs::remove_dir_all(workspace.get_path("1")).unwrap();
    workspace.build_source("shared_slot", "2/game.t3", "New", "");
    assert_eq!(workspace.list_slots("2/game.t3"), ["quick"]);
}

#[test]
fn lost_record_is_derived_from_the_saves() {
    let workspace = Workspace::new();
    for image in ["a/game.t3", "b/game.t3"] {
        workspace.build_story(image, image, "");
        workspace.play_story(image, &[], &format!("/save {}\n", &image[..1]));
    }
    fs::remove_file(workspace.get_path("data/game/identity.cbor")).unwrap();
    workspace.write_file("data/game-2/identity.cbor", "damaged");
    workspace.build_story("b/game.t3", "Updated", "");
    assert_eq!(workspace.list_slots("b/game.t3"), ["b"]);
    assert_eq!(workspace.list_slots("a/game.t3"), ["a"]);
}

#[cfg(unix)]
#[test]
fn game_that_stores_nothing_leaves_no_directory() {
    let workspace = Workspace::new();
    workspace.build_source("shared_slot", "game.t3", "Alpha", "");
    workspace.play_story("game.t3", &[], "look\n");
    assert_eq!(fs::read_dir(workspace.get_path("data")).unwrap().count(), 0);
}

#[test]
fn save_holds_no_absolute_path() {
    let workspace = Workspace::new();
    workspace.play_story("format1/red.t3", &[], "/save a\n");
    let save = workspace.read_file(&format!("data/{IFID}/saves/a.t3v"));
    let (_, info) = clew_vm::SaveInfo::read(&save).unwrap();
    assert!(info.story.path_hash.is_some());
    let directory_name = workspace.0.path().file_name().unwrap().to_str().unwrap();
    assert!(!String::from_utf8_lossy(&save).contains(directory_name));
}
