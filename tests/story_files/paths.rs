//! Saves hold no absolute paths.
#![cfg(unix)]

use std::fs;
use std::path::Path;

use crate::{Fixture, SHELL};

const ZSTD_MAGIC: &[u8] = b"\x28\xb5\x2f\xfd";

/// The text of every `.t3v` file under `path`, with each compressed frame expanded.
fn read_saves(path: &Path) -> Vec<String> {
    if let Ok(entries) = fs::read_dir(path) {
        return Vec::from_iter(entries.flat_map(|entry| read_saves(&entry.unwrap().path())));
    }
    if path.extension().is_none_or(|extension| extension != "t3v") {
        return Vec::new();
    }
    let bytes = fs::read(path).unwrap();
    let mut expanded = bytes.clone();
    for start in (0..bytes.len()).filter(|&start| bytes[start..].starts_with(ZSTD_MAGIC)) {
        let mut frame = zstd::Decoder::new(&bytes[start..]).unwrap().single_frame();
        std::io::copy(&mut frame, &mut expanded).unwrap();
    }
    vec![String::from_utf8_lossy(&expanded).into_owned()]
}

#[test]
fn saves_do_not_disclose_directories() {
    let fixture = Fixture::new(SHELL);
    fixture.write_file("story/target", "linked");
    fixture.write_file("shared/keep", "");
    let target = fixture.get_path("story/target");
    std::os::unix::fs::symlink(target, fixture.get_path("story/link")).unwrap();
    fixture.check_results(
        "--autosave --allow shared",
        "absolute a;absolute settings;absolute ../shared/b;link link;temporary;throw x;\
         script;$ROOT/log.txt;save;$ROOT/sent.t3v;restore;$ROOT/sent.t3v;/save first",
        "true;true;true;linked;ok;ok;ok;ok;ok",
    );
    assert_eq!(fixture.read_file("shared/b"), "absolute");
    fixture.check_results(
        "--restore $ROOT/sent.t3v",
        "save again.t3v;/save second",
        "ok",
    );
    let text = fixture.play_on_terminal("save;own;restore;own;/save third;/restore own;/save last");
    assert_eq!(text.matches(">=ok").count(), 2, "{text}");

    let saves = read_saves(fixture.0.path());
    let count_matches = |text| saves.iter().filter(|save| save.contains(text)).count();
    assert!(count_matches("/clew/external/") >= 4 && count_matches("/clew/data/saves/") >= 3);
    for save in &saves {
        let context = save
            .split_once("private-name-")
            .map(|(_, rest)| rest.chars().take(60));
        assert_eq!(context.map(String::from_iter), None);
    }
}
