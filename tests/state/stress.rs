//! The cases and transcripts once more, under conditions that must make no difference.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use clew_vm::Options;
use clew_vm::console::{Answer, Request};

use crate::game::{Disk, Game, build, repository};
use crate::update_by_name::{start, story};

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            files.extend(files_in(&path, extension));
        } else if path.extension().is_some_and(|own| own == extension) {
            files.push(path);
        }
    }
    files.sort();
    files
}

fn typed_lines(source: &Path) -> Vec<String> {
    let typed = fs::read_to_string(source.with_extension("in")).unwrap_or_default();
    for_the_story(typed.lines())
}

/// Without the player's own commands.
fn for_the_story<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    lines
        .filter(|line| !line.starts_with('/'))
        .map(String::from)
        .collect()
}

/// What each turn prints. `meddle` is called at each prompt.
fn play(mut game: Game, lines: &[String], mut meddle: impl FnMut(&mut Game)) -> Vec<String> {
    let (mut turns, mut lines) = (vec![game.run()], lines.iter().peekable());
    while let (Some(request), Some(_)) = (game.request.clone(), lines.peek()) {
        if request.is_line() || request.is_key() {
            meddle(&mut game);
        }
        let mut next_line = || lines.next().cloned().unwrap_or_default();
        turns.push(game.answer(match request {
            _ if request.timeout().is_some() => Answer::NoTimeout,
            _ if request.is_line() => Answer::Line(next_line()),
            _ if request.is_key() => Answer::Key(" ".into()),
            Request::File(_) => Answer::File(next_line()),
            _ => Answer::Button(1),
        }));
        if turns.len() > 2000 {
            break;
        }
    }
    turns
}

fn assert_same_turns(expected: &[String], actual: &[String], name: &Path, condition: &str) {
    for (turn, (expected, actual)) in expected.iter().zip(actual).enumerate() {
        assert_eq!(
            expected,
            actual,
            "turn {turn} of {} with {condition}",
            name.display()
        );
    }
    assert_eq!(expected.len(), actual.len());
}

#[test]
fn collecting_at_every_chance_changes_no_case() {
    let stressed = Options {
        collect_always: true,
        ..Options::default()
    };
    let sources =
        ["language", "state"].map(|folder| files_in(&repository("tests/cases").join(folder), "t"));
    assert!(sources.iter().all(|sources| !sources.is_empty()));
    for source in sources.concat() {
        let (image, lines) = (build(&source), typed_lines(&source));
        let [calm, stressed] = [&Options::default(), &stressed]
            .map(|options| play(Game::new(&image, Disk::default(), options), &lines, |_| {}));
        assert_same_turns(&calm, &stressed, &source, "constant collection");
    }
}

fn check_detours(name: &Path, image: &[u8], lines: &[String]) {
    let options = Options::default();
    let fresh = |disk| Game::new(image, disk, &options);
    let straight = play(fresh(Disk::default()), lines, |_| {});
    let reloaded = play(fresh(Disk::default()), lines, |game| {
        let slot = game.vm.save_slot(None).unwrap();
        *game = fresh(game.disk().clone());
        game.load(&slot);
    });
    assert_same_turns(&straight, &reloaded, name, "reloads");
    let retraced = play(fresh(Disk::default()), lines, |game| {
        let here = game.vm.latest_prompt().unwrap().id;
        if game.vm.undo(1).is_ok() {
            game.run();
            // A step passes over key prompts.
            game.vm.redo(1).unwrap();
            if game.vm.latest_prompt().unwrap().id != here {
                game.vm.go_to(here).unwrap();
            }
            game.run();
        }
    });
    assert_same_turns(&straight, &retraced, name, "undo and redo");
}

#[test]
fn a_reload_or_an_undo_and_redo_at_each_prompt_changes_no_case() {
    // A story that asks about its own history can tell.
    let asks = [
        "rollBack",
        "inRollback",
        "blockRollback",
        "fixRollback",
        "chooseFrom",
        "Slot(",
    ];
    let mut checked = 0;
    for input in files_in(&repository("tests/cases"), "in") {
        let source = input.with_extension("t");
        let text = fs::read_to_string(&source).unwrap();
        if !asks.iter().any(|call| text.contains(call)) {
            check_detours(&source, &build(&source), &typed_lines(&source));
            checked += 1;
        }
    }
    assert!(checked > 0);
}

#[test]
fn nor_any_transcript_of_a_story() {
    let mut images = HashMap::new();
    let transcripts = ["stories", "tests/world"].map(|folder| files_in(&repository(folder), "txt"));
    for transcript in transcripts.concat() {
        let Some(project) = transcript
            .parent()
            .filter(|folder| folder.ends_with("transcripts"))
        else {
            continue;
        };
        let image = images
            .entry(project.to_owned())
            .or_insert_with(|| build(project.parent().unwrap()));
        let text = fs::read_to_string(&transcript).unwrap();
        let commands = text.lines().filter_map(|line| line.strip_prefix('>'));
        // A slot has only the history that led to it.
        let commands = commands.filter(|&command| command != "redo");
        check_detours(&transcript, image, &for_the_story(commands));
    }
    assert!(!images.is_empty());
}

#[test]
fn trials_keep_only_so_much_output_between_them() {
    let image = story(
        r#"flood() { for (local i in 1..20) "<<makeString('x', 1048576)>>"; }
        turn(line) {
            local outer = tentatively(function() { flood(); return tentatively(flood).output; });
            "<<outer.output.length() / 1048576>> <<outer.value.length()>>";
        }"#,
    );
    let mut game = start(&image, Disk::default());
    assert_eq!(game.enter("go"), "16 0");
}
