//! Taking back deleted and overwritten slots.

use std::fs;

use crate::{ADDER, Story, sums};

/// Each number is added to the sum and followed by `statement`. `load NAME` restores a saved game.
fn create_story(statement: &str) -> Story {
    let story = Story::new("");
    let source = format!(
        r#"#include <tads.h>
        #include <clew.h>
        state: object sum = 0;
        main(args)
        {{
            for (;;)
            {{
                "Sum <<state.sum>>.\n>";
                local line = inputLine();
                if (line == nil)
                    return;
                if (line.startsWith('load '))
                    restoreGame(line.substr(6));
                else
                {{
                    state.sum += toInteger(line);
                    {statement};
                }}
            }}
        }}"#
    );
    story.write("story/main.t", source);
    story
}

fn count_trash_files(story: &Story) -> usize {
    let data_directory = fs::read_dir(story.0.path().join("data")).unwrap().flatten();
    let trash = data_directory.filter_map(|entry| fs::read_dir(entry.path().join("trash")).ok());
    trash.flatten().count()
}

#[test]
fn deleted_slot_is_restored_in_a_later_run() {
    let story = Story::new(ADDER);
    assert!(story.play("", "/undelete\n").contains("trash is empty"));
    let text = story.play("", "1\n/save a\n2\n/save b\n/delete a\n/delete b\n");
    assert!(text.contains("/undelete"), "{text}");
    let text = story.play("", "/undelete c\n/undelete a\n/restore a\n");
    assert!(text.contains(r#"It has "b", "a"."#), "{text}");
    assert_eq!(sums(&text), ["0", "1"]);
    assert_eq!(sums(&story.play("", "/undelete\n/restore b\n")), ["0", "3"]);
    assert_eq!(count_trash_files(&story), 0);
}

#[test]
fn undelete_restores_each_overwritten_version_and_keeps_the_current_one() {
    let story = Story::new(ADDER);
    let text = story.play(
        "",
        "1\n/save a\n1\n/save a\ny\n1\n/save b\n/rename b a\ny\n",
    );
    assert_eq!(text.matches("/undelete").count(), 2, "{text}");
    let text = story.play(
        "",
        "/undelete a\n/undelete a\n/restore a\n/restore a 2\n/restore a 3\n",
    );
    assert_eq!(sums(&text), ["0", "1", "3", "2"]);
}

#[test]
fn slot_deleted_by_the_story_is_restored() {
    let story = create_story("deleteSlot('a')");
    let text = story.play("", "/save a\n5\n/saves\n/undelete\n/restore a\n");
    assert!(text.contains("no saves"), "{text}");
    assert_eq!(sums(&text), ["0", "5", "0"]);
}

#[test]
fn saved_game_overwritten_by_the_story_is_restored() {
    let story = create_story("saveGame(inputFile('File?', InFileSave, FileTypeT3Save, 0)[2])");
    story.play("", "/save a\n");
    let data_directory = fs::read_dir(story.0.path().join("data")).unwrap().flatten();
    let mut directories = data_directory.map(|entry| entry.path().join("saves"));
    let path = directories
        .find(|path| path.exists())
        .unwrap()
        .join("own.t3v");
    let path = path.to_str().unwrap();
    story.play("", &format!("1\n{path}\n2\n{path}\n"));
    let text = story.play("", &format!("/undelete\nload {path}\n"));
    assert_eq!(sums(&text), ["0", "1"]);
}

#[test]
fn overwriting_every_turn_is_bounded_and_evicts_no_deleted_slot() {
    let story = create_story("saveSlot('auto')");
    let turns = "1\n".repeat(30);
    story.play("", &format!("/save mine\n/delete mine\n{turns}"));
    assert_eq!(count_trash_files(&story), 1 + 11);
    let text = story.play(
        "",
        "/undelete\n/undelete auto\n/restore auto\n/restore mine\n",
    );
    assert_eq!(sums(&text), ["0", "28", "0"]);
}

#[test]
fn deleting_a_new_slot_every_turn_is_bounded() {
    let story = create_story(
        "for (local i = 0; i < 210; i++) { saveSlot('s<<i>>'); deleteSlot('s<<i>>'); }",
    );
    let text = story.play("", "/save mine\n/delete mine\n1\n/undelete mine\n");
    assert!(text.contains("Undeleted \"mine\""), "{text}");
    assert_eq!(count_trash_files(&story), 200);
}
