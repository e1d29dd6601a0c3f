//! The format 1 data directory in `fixtures/1/complete`. Its README says how it was written.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use ciborium::Value;
use clew_vm::console::Console;
use tempfile::TempDir;

fn get_fixture_directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/state/fixtures/1/complete")
}

fn list_files(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).unwrap();
    paths
        .map(|entry| entry.unwrap().path())
        .flat_map(|path| match path.is_dir() {
            true => list_files(&path),
            false => vec![path],
        })
        .collect()
}

/// Runs `clew play` in a copy of the fixture directory. Returns standard output and standard error.
fn play_in_copy(arguments: &str, input: &str) -> String {
    play_in_edited_copy(|_| {}, arguments, input)
}

fn play_in_edited_copy(edit_copy: impl FnOnce(&Path), arguments: &str, input: &str) -> String {
    let (source, copy) = (get_fixture_directory(), TempDir::new().unwrap());
    for path in list_files(&source) {
        let target = copy.path().join(path.strip_prefix(&source).unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::copy(path, target).unwrap();
    }
    edit_copy(copy.path());
    let input_path = copy.path().join("input");
    fs::write(&input_path, input).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_clew"))
        .args(["play", "--data-dir", "data", "--echo"])
        .args(arguments.split(' '))
        .current_dir(copy.path())
        .stdin(File::open(input_path).unwrap())
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{arguments}\n{text}");
    text
}

fn select_lines<'a>(text: &'a str, prefix: &str) -> Vec<&'a str> {
    let lines = text.lines();
    lines.filter_map(|line| line.strip_prefix(prefix)).collect()
}

/// Only the story's own lines are compared, so the player's messages are free to change.
fn check_sessions(file_name: &str, edit_copy: impl Fn(&Path)) {
    let path = get_fixture_directory().join("sessions").join(file_name);
    for session in fs::read_to_string(path).unwrap().split("\n\n") {
        let input = select_lines(session, "> ").join("\n") + "\n";
        let output = play_in_edited_copy(&edit_copy, select_lines(session, "$ ")[0], &input);
        let expected = select_lines(session, "= ");
        assert!(!expected.is_empty(), "{session}");
        assert_eq!(select_lines(&output, "= "), expected, "{session}\n{output}");
    }
}

#[test]
fn files_resume_in_the_same_build() {
    check_sessions("same_build.txt", |_| {});
}

#[test]
fn files_migrate_by_name() {
    // The stored image leaves `removedObject` in the dropped list, which would choose a replay.
    const HANDLER: &str = "#include <tads.h>\n#include <clew.h>\n\
        handler: StateObserver initPriority = 999 afterUpdate(info) { info['dropped'] = []; };";
    let build_directory = TempDir::new().unwrap();
    let project_path = build_directory.path().join("story.t3m");
    for path in list_files(&get_fixture_directory().join("source")) {
        fs::copy(
            &path,
            project_path.with_file_name(path.file_name().unwrap()),
        )
        .unwrap();
    }
    let project = fs::read_to_string(&project_path).unwrap();
    let project = format!("-D UPDATED\n-D BY_NAME\n-source handler\n{project}");
    fs::write(&project_path, project).unwrap();
    fs::write(project_path.with_file_name("handler.t"), HANDLER).unwrap();
    let image = crate::game::build(&project_path);
    check_sessions("by_name.txt", |directory| {
        fs::write(directory.join("story/by_name.t3"), &image).unwrap()
    });
}

#[test]
fn files_migrate_by_replay() {
    check_sessions("by_replay.txt", |_| {});
}

#[test]
fn a_waiting_finalizer_runs_after_the_migration() {
    let output = play_in_copy("story/by_name.t3", "/restore finalizer\na\nb\n");
    let expected = [
        "finalizer got a",
        "waiting in finalize",
        "finalizer got b",
        "finalized 2",
        "waiting in main",
    ];
    assert!(output.contains("afterUpdate"), "{output}");
    assert!(select_lines(&output, "= ").ends_with(&expected), "{output}");
}

fn decode_cbor_sequence(mut bytes: &[u8]) -> impl Iterator<Item = Value> {
    std::iter::from_fn(move || {
        (!bytes.is_empty()).then(|| ciborium::from_reader(&mut bytes).unwrap())
    })
}

/// The `SaveInfo` and the body's items of every record. This shares no code with the VM's reader.
fn decode_fixture_records() -> Vec<Value> {
    let mut items = Vec::new();
    for path in list_files(&get_fixture_directory()) {
        let file = fs::read(path).unwrap();
        let Some([_kind, records @ ..]) = file.strip_prefix(b"CLEWSAVE\x01\x00") else {
            continue;
        };
        let mut records = records;
        while let Some((length, rest)) = records.split_first_chunk() {
            let mut payload;
            (payload, records) = rest[4..].split_at(u32::from_le_bytes(*length) as usize);
            items.push(ciborium::from_reader(&mut payload).unwrap());
            items.extend(decode_cbor_sequence(&zstd::decode_all(payload).unwrap()));
        }
    }
    items
}

/// Calls `visit` with each item and the nearest map key above it. A key counts as an item too.
fn walk_cbor(parent_key: &str, item: &Value, visit: &mut impl FnMut(&str, &Value)) {
    visit(parent_key, item);
    match item {
        Value::Array(elements) => {
            for element in elements {
                walk_cbor(parent_key, element, visit);
            }
        }
        Value::Map(entries) => {
            for (key, value) in entries {
                visit(parent_key, key);
                walk_cbor(key.as_text().unwrap(), value, visit);
            }
        }
        // A logged host result is CBOR too, unless it holds the bytes of a read.
        Value::Bytes(bytes) if parent_key == "Reply" => {
            if let Ok(result) = ciborium::from_reader(&bytes[..]) {
                walk_cbor(parent_key, &result, visit);
            }
        }
        _ => {}
    }
}

#[test]
fn fixtures_contain_every_stored_name() {
    let mut found = BTreeSet::new();
    for item in decode_fixture_records() {
        walk_cbor("root", &item, &mut |parent_key, item| {
            found.extend(
                item.as_text()
                    .map(|name| (parent_key.to_owned(), name.to_owned())),
            );
        });
    }
    let table = fs::read_to_string(get_fixture_directory().join("names.txt")).unwrap();
    let mut mismatches = Vec::new();
    for row in table
        .lines()
        .filter(|row| !row.is_empty() && !row.starts_with('#'))
    {
        let (type_name, rest) = row.split_once(" in ").unwrap();
        let (parent_keys, names) = rest.split_once(": ").unwrap();
        for entry in names.split(' ') {
            let name = entry.trim_start_matches('!');
            let is_found =
                (parent_keys.split('|')).any(|key| found.contains(&(key.into(), name.into())));
            if is_found == entry.starts_with('!') {
                mismatches.push(format!("{type_name} {entry}"));
            }
        }
    }
    assert_eq!(mismatches, [""; 0]);
}

/// Whether `actual` has all the data of `expected`. It may have more fields.
fn contains_cbor(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Map(actual), Value::Map(expected)) => expected.iter().all(|(key, expected)| {
            let field = actual.iter().find(|(actual_key, _)| actual_key == key);
            field.is_some_and(|(_, actual)| contains_cbor(actual, expected))
        }),
        (Value::Array(actual), Value::Array(expected)) => {
            actual.len() == expected.len()
                && std::iter::zip(actual, expected).all(|(a, b)| contains_cbor(a, b))
        }
        _ => actual == expected,
    }
}

/// Plain text shows no styles or banners, and a console field that is not read takes its default.
#[test]
fn stored_consoles_decode_without_loss() {
    let mut console_count = 0;
    for item in decode_fixture_records() {
        walk_cbor("root", &item, &mut |parent_key, stored| {
            if parent_key == "console" && stored.is_map() {
                let console: Console = stored.deserialized().unwrap();
                let rewritten = Value::serialized(&console).unwrap();
                assert!(contains_cbor(&rewritten, stored), "{stored:?}");
                console_count += 1;
            }
        });
    }
    assert!(console_count > 100);
}

#[test]
fn a_slot_undoes_past_the_prompts_that_it_stores() {
    let name = "A long name. ".repeat(16) + "End";
    let input = format!("/restore {name}\n/undo 125\ncount\n/undo 1000\ncount\n");
    let output = play_in_copy("story/story.t3", &input);
    let counts = select_lines(&output, "= count ");
    assert_eq!(counts, ["130", "5", "6", "1"], "{output}");
}

#[test]
fn a_damaged_journal_is_reported_and_recovered_up_to_the_damage() {
    let damage_journal = |directory: &Path| {
        let path = directory.join("data/counter/autosave/1.t3v");
        let mut bytes = fs::read(&path).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        fs::write(path, bytes).unwrap();
    };
    let output = play_in_edited_copy(damage_journal, "story/counter.t3 --continue", "");
    for expected in ["is damaged at byte", "is kept as the slot", "Continuing."] {
        assert!(output.contains(expected), "{output}");
    }
}
