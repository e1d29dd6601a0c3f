//! History through restarts, damage and files that travel alone.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{ADDER, Story, sums};

fn list_data_files(story: &Story, subdirectory: &str) -> Vec<PathBuf> {
    let stories = fs::read_dir(story.0.path().join("data")).unwrap();
    let directories = stories.map(|entry| entry.unwrap().path().join(subdirectory));
    let entries = directories.filter_map(|directory| fs::read_dir(directory).ok());
    let mut paths = Vec::from_iter(entries.flatten().map(|entry| entry.unwrap().path()));
    paths.retain(|path| {
        path.extension()
            .is_some_and(|it| it == "t3v" || it == "t3h")
    });
    paths.sort();
    paths
}

fn flip_byte(path: &Path, offset: usize) -> Vec<u8> {
    let mut bytes = fs::read(path).unwrap();
    bytes[offset] ^= 0x10;
    fs::write(path, &bytes).unwrap();
    bytes
}

#[test]
fn a_branch_that_was_left_by_restore_outlasts_restarts() {
    let story = Story::new(ADDER);
    story.play(
        "--autosave",
        &format!("/save early\n{}/restore early\n", "1\n".repeat(50)),
    );
    story.play("--continue", "");
    let text = story.play("--continue", "/history all\n/goto 51\n/goto 26\n");
    assert_eq!(
        text.lines().filter(|line| line.ends_with("  1")).count(),
        50,
        "{text}"
    );
    assert_eq!(sums(&text), ["0", "50", "25"]);
}

#[test]
fn a_slot_undoes_to_the_start_with_or_without_its_segments() {
    let story = Story::new(ADDER);
    story.play("", &format!("{}/save long\n", "1\n".repeat(300)));
    assert!(list_data_files(&story, "history").len() >= 4);
    let commands = "/undo 100\n/undo 1000\n/redo 7\n2\n";
    let expected = ["300", "200", "0", "7", "9"];
    assert_eq!(
        sums(&story.play("", &format!("/restore long\n{commands}")))[1..],
        expected
    );

    fs::copy(
        &list_data_files(&story, "saves")[0],
        story.0.path().join("sent.t3v"),
    )
    .unwrap();
    fs::remove_dir_all(story.0.path().join("data")).unwrap();
    let text = story.play("--restore sent.t3v", commands);
    assert_eq!(sums(&text), expected);
    assert!(!text.contains("differently"), "{text}");
}

#[test]
fn the_storys_own_undo_reaches_across_restarts() {
    let story = Story::new(
        r#"
        local sum = new TadsObject();
        sum.value = new Vector();
        for (;;)
        {
            "Sum <<sum.value.length()>>.\n>";
            local line = inputLine();
            if (line == nil)
                return;
            if (line == 'undo')
                undo();
            else
            {
                savepoint();
                sum.value = sum.value + 1;
                t3RunGC();
            }
        }
        "#,
    );
    story.play("--autosave", &"add\n".repeat(70));
    story.play("--continue", &"add\n".repeat(70));
    story.play("--continue", &"undo\n".repeat(100));
    let expected = Vec::from_iter((0..=40).rev().map(|count| count.to_string()));
    assert_eq!(
        sums(&story.play("--continue", &"undo\n".repeat(40))),
        expected
    );
}

#[test]
fn a_damaged_journal_is_reported_recovered_and_kept() {
    let story = Story::new(ADDER);
    story.play("--autosave", &"1\n".repeat(200));
    let path = list_data_files(&story, "autosave").remove(0);
    let intact = fs::read(&path).unwrap();
    let offsets = [0, 8, 10]
        .into_iter()
        .chain((11..intact.len() - 400).step_by(997));
    // Byte 8 is the format version, which reads as that of a newer Clew.
    for offset in offsets.filter(|&offset| offset != 8).chain([8000]) {
        fs::write(&path, &intact).unwrap();
        let damaged = flip_byte(&path, offset);
        let text = story.play("--continue", "/undo\n/undo 1000\n");
        assert!(text.contains("is damaged at byte"), "{offset}: {text}");
        assert_eq!(sums(&text), ["200", "199", "0"], "{offset}");
        let kept = list_data_files(&story, "saves").remove(0);
        assert!(fs::read(&kept).unwrap() == damaged);
        fs::remove_file(kept).unwrap();
        for journal in list_data_files(&story, "autosave") {
            fs::remove_file(journal).unwrap();
        }
    }
}

#[test]
fn a_damaged_segment_is_reported_and_its_turns_are_replayed() {
    let story = Story::new(ADDER);
    story.play("--autosave", &"1\n".repeat(200));
    for path in list_data_files(&story, "history") {
        flip_byte(&path, 100);
    }
    let text = story.play("--continue", "/goto 100\n1\n");
    assert!(
        text.contains("of the stored history cannot be read"),
        "{text}"
    );
    assert_eq!(sums(&text), ["200", "99", "100"]);
}

#[test]
fn a_damaged_slot_is_refused_and_can_be_recovered() {
    let story = Story::new(ADDER);
    story.play("", "1\n2\n/save a\n");
    let path = list_data_files(&story, "saves").remove(0);
    flip_byte(&path, fs::read(&path).unwrap().len() / 2);
    let text = story.play("", "/restore a\n10\n/recover a\n/undo\n");
    assert!(
        text.contains("damaged") && text.contains("/recover a"),
        "{text}"
    );
    assert_eq!(sums(&text), ["0", "10", "3", "1"]);
}

#[test]
fn repeated_file_reads_do_not_grow_a_save() {
    let story = Story::new(
        r#"
        for (local sum = 0; ; )
        {
            "Sum <<sum>>.\n>";
            if (inputLine() == nil)
                return;
            local file = File.openRawFile('table.bin', FileAccessRead), bytes = new ByteArray(1000000);
            file.readBytes(bytes);
            file.closeFile();
            sum += bytes[1];
            bytes.fillValue(0);
        }
        "#,
    );
    let source = fs::read_to_string(story.0.path().join("story/main.t")).unwrap();
    story.write(
        "story/main.t",
        source.replace("<tads.h>", "<tads.h>\n#include <file.h>"),
    );
    let mut random = fastrand::Rng::with_seed(1);
    let contents = std::iter::once(1).chain(std::iter::repeat_with(|| random.u8(..)));
    story.write("story/table.bin", Vec::from_iter(contents.take(1_000_000)));
    story.play("", &format!("\n/save a\n{}/save b\n", "\n".repeat(40)));
    let saves = list_data_files(&story, "saves");
    let [first, second] = [0, 1].map(|index| fs::metadata(&saves[index]).unwrap().len());
    assert!(second < first + 20_000, "{first} {second}");

    // The log, and not the file, supplies the contents to a replay.
    story.write("story/table.bin", [7]);
    story.write(
        "story/main.t",
        source.replace("<tads.h>", "<tads.h>\n#include <file.h>\nadded: object;"),
    );
    assert_eq!(sums(&story.play("", "/restore b\n")), ["0", "41"]);
}

#[test]
fn only_old_segments_that_no_save_refers_to_are_removed() {
    let story = Story::new(ADDER);
    story.play("", &format!("{}/save a\n", "1\n".repeat(70)));
    let used = list_data_files(&story, "history");
    story.play("", &format!("{}/save b\n", "2\n".repeat(70)));
    story.play("", "/delete a\n");
    fs::remove_file(&list_data_files(&story, "saves")[0]).unwrap();
    let all = list_data_files(&story, "history");
    assert!(all.len() > used.len());
    let marker = used[0].with_file_name("swept");
    fs::remove_file(&marker).unwrap();
    story.play("", "");
    assert_eq!(list_data_files(&story, "history"), all);

    for path in all.iter().chain([&marker]) {
        let file = fs::File::options().write(true).open(path).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    story.play("", "");
    assert_eq!(list_data_files(&story, "history"), used);
}
