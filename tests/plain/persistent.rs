//! Persistent data on disk: damage, other builds and concurrent games.
#![cfg(unix)]

use std::fs::{self, File};
use std::path::PathBuf;

use crate::Story;
use crate::autosave::Running;

const VERSIONS_SOURCE: &str = include_str!("persistent_versions.t");
const MERGE_SOURCE: &str = include_str!("persistent_merge.t");

fn build_story(source: &str) -> Story {
    let story = Story::new("");
    story.write("story/main.t", source);
    assert_eq!(story.clew("build story/main.t -o main.t3", "").0, 0);
    story
}

#[track_caller]
fn play_image(story: &Story, options: &str, input: &str) -> String {
    let (exit_code, text) = story.clew(&format!("play main.t3 --data-dir data {options}"), input);
    assert_eq!(exit_code, 0, "{text}");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn find_data_directory(story: &Story) -> PathBuf {
    let entries = fs::read_dir(story.0.path().join("data")).unwrap();
    let mut paths = entries.map(|entry| entry.unwrap().path());
    paths.find(|path| path.join("turn.lock").exists()).unwrap()
}

#[test]
fn older_build_preserves_unknown_objects_and_properties() {
    let story = build_story(VERSIONS_SOURCE);
    let play_build = |build_options: &str, options: &str| {
        let command = format!("build story/main.t -o main.t3 {build_options}");
        assert_eq!(story.clew(&command, "").0, 0);
        play_image(&story, options, "")
    };
    play_build("-D V2", "-- set");
    assert_eq!(play_build("", ""), "runCount=2");
    assert_eq!(
        play_build("-D V2", ""),
        "bestScore=90 unlockedCount=7 runCount=3"
    );
}

#[test]
fn concurrent_games_lose_no_equal_entry_and_no_increment() {
    let story = build_story(MERGE_SOURCE);
    let mut games = [(); 2].map(|()| Running::start(&story, "", ""));
    for game in &mut games {
        game.send(&"same\n".repeat(100));
    }
    for mut game in games {
        assert!(game.process.wait().unwrap().success());
    }
    assert_eq!(
        play_image(&story, "", "count\n"),
        ">entries=200 total=200 >"
    );
}

#[test]
fn concurrent_starts_lose_no_increment() {
    let story = build_story(&VERSIONS_SOURCE.replace("inputLine();", "\">\"; inputLine();"));
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| Running::start(&story, "", "").kill());
        }
    });
    assert_eq!(play_image(&story, "", ""), "runCount=7 >");
}

#[test]
fn change_before_a_dialog_is_stored_and_the_lock_is_released() {
    let dialog = "records.total++; if (line == 'ask') inputDialog(0, 'Sure?', InDlgYesNo, 1, 2);";
    let story = build_story(&MERGE_SOURCE.replace("records.total++;", dialog));
    let mut game = Running::start(&story, "", "");
    game.enter("ask");
    let lock_file = File::open(find_data_directory(&story).join("turn.lock")).unwrap();
    lock_file.try_lock().unwrap();
    drop(lock_file);
    play_image(&story, "", "other\n");
    game.enter("y");
    assert!(game.enter("count").contains("entries=2 total=2"));
    game.kill();
}

#[test]
fn turn_proceeds_when_a_suspended_game_holds_the_lock() {
    let story = build_story(MERGE_SOURCE);
    play_image(&story, "", "a\n");
    let lock_file = File::open(find_data_directory(&story).join("turn.lock")).unwrap();
    lock_file.lock().unwrap();
    let text = play_image(&story, "", "b\ncount\n");
    assert!(text.contains("entries=2 total=2"), "{text}");
}

#[test]
fn damaged_file_is_reported_kept_and_recovered() {
    let story = build_story(MERGE_SOURCE);
    play_image(&story, "", "a\n");
    let directory = find_data_directory(&story);
    let path = directory.join("persistent.t3v");
    // A directory from before there were backups gets one at the next start.
    fs::remove_file(directory.join("persistent-backup.t3v")).unwrap();
    play_image(&story, "", "");
    let corruptions: [fn(&mut Vec<u8>); 6] = [
        |bytes| bytes[0] ^= 1,
        |bytes| bytes[9] ^= 1,
        |bytes| bytes[10] = 1,
        |bytes| bytes[40] ^= 1,
        |bytes| bytes.truncate(30),
        Vec::clear,
    ];
    for (corrupt, count) in corruptions.into_iter().zip(1..) {
        let mut bytes = fs::read(&path).unwrap();
        corrupt(&mut bytes);
        fs::write(&path, &bytes).unwrap();
        let text = play_image(&story, "", "count\nb\n");
        assert!(text.contains(&format!("entries={count} ")), "{text}");
        assert_eq!(text.matches("recovered").count(), 1, "{text}");
        let name = text.split_once("kept as ").unwrap().1;
        let name = name.split_once(".]").unwrap().0;
        assert_eq!(fs::read(directory.join(name)).unwrap(), bytes);
    }
    assert_eq!(play_image(&story, "", "count\n"), ">entries=7 total=7 >");
}

#[test]
fn damaged_file_on_a_full_disk_is_read_from_the_backup_and_left_in_place() {
    let story = build_story(MERGE_SOURCE);
    play_image(&story, "", "a\n");
    let path = find_data_directory(&story).join("persistent.t3v");
    fs::write(&path, "damaged").unwrap();
    let mut game = Running::start(&story, "exec 2>&1; ulimit -f 0", "");
    game.send("b\ncount\n/quit\n");
    game.read_to("entries=2");
    game.read_to("persistent data is not saved");
    assert_eq!(game.process.wait().unwrap().code(), Some(1));
    assert_eq!(fs::read(&path).unwrap(), b"damaged");
}

#[test]
fn story_without_persistent_objects_takes_no_lock() {
    let story = build_story(&MERGE_SOURCE.replace(": Persistent", ": object"));
    play_image(&story, "", "a\n");
    assert!(!story.0.path().join("data/main").exists());
}
