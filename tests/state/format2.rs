//! A stored history of format 2 with sealed segments, which every later version must read.

use std::fs;
use std::path::Path;

use clew_vm::console::Answer;

use crate::game::{Disk, Game, repository};
use crate::update_by_name::{start, story};

const TURN_COUNT: u32 = 140;
/// Each turn logs a call of `rand`, and one follows a logged `afterRollback`.
const SOURCE: &str = r#"
    state: Thing total = 0;
    memory: NoRollback turnCount = 0;
    StateObserver afterRollback() { state.rolledBackAt = memory.turnCount; };
    turn(line) {
        ++memory.turnCount;
        state.roll = rand(6);
        "<<state.total += toInteger(line)>>";
    }"#;

fn write_fixture(directory: &Path) {
    let image = story(SOURCE);
    let mut game = start(&image, Disk::default());
    for number in 1..=TURN_COUNT {
        if number == TURN_COUNT / 2 {
            game.enter("0");
            game.vm.undo(1).unwrap();
            game.run();
        }
        game.enter(&number.to_string());
        game.autosave();
    }
    fs::create_dir_all(directory.join("history")).unwrap();
    fs::write(directory.join("story.t3"), image).unwrap();
    fs::write(directory.join("autosave"), &game.disk().journal).unwrap();
    for (id, bytes) in &game.disk().storage.segments {
        fs::write(directory.join("history").join(hex::encode(id)), bytes).unwrap();
    }
}

#[test]
fn every_prompt_of_a_format_2_history_opens() {
    let directory = repository("tests/state/fixtures/2/long");
    if !directory.exists() {
        write_fixture(&directory);
        panic!("commit the new files in {}", directory.display());
    }
    let mut disk = Disk::default();
    for entry in fs::read_dir(directory.join("history")).unwrap().flatten() {
        let id = hex::decode(entry.file_name().as_encoded_bytes()).unwrap();
        let bytes = fs::read(entry.path()).unwrap();
        disk.storage.segments.insert(id.try_into().unwrap(), bytes);
    }
    assert_eq!(disk.storage.segments.len(), 2);
    let image = fs::read(directory.join("story.t3")).unwrap();
    let mut game = Game::new(&image, disk, &Default::default());
    game.load(&fs::read(directory.join("autosave")).unwrap());

    let prompts = game.vm.prompts().filter_map(|prompt| match prompt.answer? {
        Answer::Line(line) => Some((prompt.id, line.parse().unwrap())),
        _ => None,
    });
    let prompts: Vec<(_, u32)> = prompts.collect();
    assert_eq!(prompts.len() as u32, TURN_COUNT + 1);
    for (id, number) in prompts {
        game.vm.go_to(id).unwrap();
        game.run();
        let last_number = if number == 0 {
            TURN_COUNT / 2 - 1
        } else {
            number
        };
        let expected: u32 = (1..=last_number).sum();
        assert_eq!(game.enter("0"), expected.to_string());
    }
    // An unreadable segment would be replayed, with a notice.
    assert_eq!(game.vm.take_notices(), [""; 0]);
}
