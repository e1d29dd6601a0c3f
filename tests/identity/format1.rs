//! Sorting out the mixed directories in `fixtures/format1`.

use std::process::Stdio;

use crate::*;

const STORIES: [(&str, &str); 6] = [
    ("format1/alpha/game.t3", "alpha"),
    ("format1/beta/game.t3", "beta"),
    ("format1/first.t3", "first"),
    ("format1/second.t3", "second"),
    ("format1/red.t3", "red"),
    ("format1/blue.t3", "blue"),
];

fn create_workspace() -> Workspace {
    let workspace = Workspace::new();
    fs::rename(
        workspace.get_path("format1/data"),
        workspace.get_path("data"),
    )
    .unwrap();
    workspace
}

/// The contents of every save under the data root, sorted.
fn read_all_saves(workspace: &Workspace) -> Vec<Vec<u8>> {
    let mut paths = list_files(&workspace.get_path("data"));
    paths.retain(|path| path.extension().is_some_and(|it| it == "t3v"));
    paths.retain(|path| !path.ends_with("persistent-backup.t3v"));
    let mut contents = Vec::from_iter(paths.iter().map(|path| fs::read(path).unwrap()));
    contents.sort();
    contents
}

#[track_caller]
fn assert_sorted(workspace: &Workspace) {
    for (image, slot) in STORIES {
        let mut slots = workspace.list_slots(image);
        slots.retain(|name| !name.starts_with("xxx"));
        assert_eq!(slots, [slot]);
        let directory = workspace.get_data_directory(image);
        assert!(directory.join(format!("saves/{slot}.t3v")).exists());
    }
}

#[test]
fn each_story_gets_its_own_files_in_either_order() {
    for is_reversed in [false, true] {
        let workspace = create_workspace();
        let saves = read_all_saves(&workspace);
        let mut stories = STORIES;
        if is_reversed {
            stories.reverse();
        }
        for (image, slot) in stories {
            let expected_directory = workspace.get_data_directory(image);
            let text = workspace.play_story(image, &[], &format!("/restore {slot}\n"));
            assert!(
                text.contains("Restored") && !text.contains("another version"),
                "{text}"
            );
            assert_eq!(workspace.get_data_directory(image), expected_directory);
        }
        assert_sorted(&workspace);
        assert!(read_all_saves(&workspace) == saves);
        for ((image, _), ending_count) in STORIES.into_iter().zip([1, 0, 0, 2]) {
            let text = workspace.play_story(image, &["--continue"], "");
            assert_contains(&text, &format!("endingCount={ending_count}"));
            assert_eq!(text.contains("Continuing"), ending_count > 0, "{text}");
        }
        let input = format!("/restore {}\n", "x".repeat(210));
        assert_contains(
            &workspace.play_story("format1/first.t3", &[], &input),
            "Restored",
        );
        assert_eq!(workspace.list_slots("format1/first.t3").len(), 2);
        for image in ["format1/first.t3", "format1/second.t3"] {
            assert!(
                workspace
                    .get_data_directory(image)
                    .join("settings.txt")
                    .exists()
            );
        }
    }
}

#[test]
fn build_that_ran_later_is_not_an_older_version() {
    let workspace = create_workspace();
    assert_eq!(workspace.list_slots("format1/alpha/game.t3"), ["alpha"]);
    workspace.play_story("format1/alpha/game.t3", &["--same-story"], "");
    assert_eq!(
        workspace.list_slots("format1/alpha/game.t3"),
        ["alpha", "beta"]
    );
}

#[test]
fn update_finds_the_saves_of_its_earlier_version() {
    let workspace = create_workspace();
    let updates = [
        ("format1/alpha/game.t3", String::new(), "alpha"),
        (
            "renamed.t3",
            format_game_info("$IFID$", "Second", "Ann"),
            "second",
        ),
        (
            "first.t3",
            format_game_info(OTHER_IFID, "First", "Ann"),
            "first",
        ),
        ("red-2.t3", format_game_info(IFID, "Red", "Ann"), "red"),
    ];
    for (image, game_info, slot) in updates {
        for label in ["Two", "Three"] {
            workspace.build_story(image, &format!("{label} {slot}"), &game_info);
            let text = workspace.play_story(image, &[], &format!("/restore {slot}\nanyway\n"));
            assert_contains(&text, &format!("Restored \"{slot}\""));
        }
    }
    assert_eq!(workspace.list_slots("renamed.t3"), ["second"]);
    assert_eq!(workspace.list_slots("format1/beta/game.t3"), ["beta"]);
    assert_eq!(workspace.list_slots("format1/alpha/game.t3"), ["alpha"]);
}

#[test]
fn renamed_and_wrapped_image_loads_its_format_1_save_as_the_same_build() {
    let workspace = create_workspace();
    let image = workspace.read_file("format1/alpha/game.t3");
    workspace.write_file("game (1).t3", &image);
    workspace.write_file("other.blorb", wrap_in_blorb(&image, ""));
    for image in ["game (1).t3", "other.blorb"] {
        let text = workspace.play_story(image, &[], "/restore alpha\n");
        assert!(
            text.contains("Restored") && !text.contains("another version"),
            "{text}"
        );
    }
}

#[test]
fn concurrent_starts_lose_nothing() {
    let workspace = create_workspace();
    let saves = read_all_saves(&workspace);
    let children = [STORIES, STORIES].concat().into_iter().map(|(image, _)| {
        let mut command = workspace.create_command(&["play", image, "--data-dir", "data"], "");
        (command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()).unwrap()
    });
    for mut child in Vec::from_iter(children) {
        assert!(child.wait().unwrap().success());
    }
    assert_sorted(&workspace);
    assert!(read_all_saves(&workspace) == saves);
}

#[test]
fn interrupted_move_is_finished_at_the_next_start() {
    let workspace = create_workspace();
    workspace.build_story(
        "format1/second.t3",
        "Two",
        &format_game_info("$IFID$", "Second", "Ann"),
    );
    // A file in the place of `saves/` stops the move after the journal and the persistent data.
    workspace.write_file("data/second/saves", "");
    assert_contains(
        &workspace.play_story("format1/second.t3", &[], ""),
        "cannot move",
    );
    assert!(workspace.get_path("data/second/autosave/1.t3v").exists());
    fs::remove_file(workspace.get_path("data/second/saves")).unwrap();
    assert_eq!(workspace.list_slots("format1/second.t3"), ["second"]);
    let text = workspace.play_story("format1/second.t3", &["--continue"], "anyway\n");
    assert_contains(&text, "Continuing. This is turn 2");
}

#[test]
fn unwritable_directory_is_read_in_place() {
    let workspace = create_workspace();
    // Permissions do not stop the superuser, but nobody can replace a directory with a file.
    fs::create_dir(workspace.get_path("data/game/identity.cbor")).unwrap();
    let input = "/restore alpha\n/restore beta\n";
    let text = workspace.play_story("format1/alpha/game.t3", &[], input);
    assert_contains(&text, "Restored \"alpha\"");
    assert_contains(&text, "endingCount=1");
    assert_contains(&text, "Load it anyway?");
    assert!(!workspace.get_path("data/game-2").exists());
    let (beta_slot, journal) = ("data/game/saves/beta.t3v", "data/game/autosave/1.t3v");
    workspace.write_file(journal, workspace.read_file(beta_slot));
    let text = workspace.play_story("format1/alpha/game.t3", &["--continue"], "");
    assert!(!text.contains("Continuing"), "{text}");
}

#[test]
fn unwritable_directory_continues_the_newest_journal_of_this_story() {
    let workspace = create_workspace();
    fs::create_dir(workspace.get_path("data/game/identity.cbor")).unwrap();
    for (number, name) in [(1, "alpha"), (2, "beta")] {
        let slot = workspace.read_file(&format!("data/game/saves/{name}.t3v"));
        workspace.write_file(&format!("data/game/autosave/{number}.t3v"), slot);
    }
    let journal = fs::File::options()
        .write(true)
        .open(workspace.get_path("data/game/autosave/1.t3v"));
    journal
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    let text = workspace.play_story("format1/alpha/game.t3", &["--continue"], "");
    assert_contains(&text, "Continuing.");
    assert!(workspace.get_path("data/game/autosave/2.t3v").exists());
}

#[test]
fn program_that_was_played_since_is_kept_for_its_format_1_saves() {
    let workspace = create_workspace();
    let image = "format1/second.t3";
    workspace.play_story(image, &[], "/save new\n");
    let directory = workspace.get_data_directory(image);
    fs::remove_file(directory.join("saves/new.t3v")).unwrap();
    workspace.build_story(image, "Two", &format_game_info("$IFID$", "Second", "Ann"));
    workspace.play_story(image, &[], "");
    let text = workspace.play_story(image, &[], "/restore second\nold\n");
    assert_contains(&text, "is in the old version");
    assert_contains(&text, "Restored \"second\"");
}
