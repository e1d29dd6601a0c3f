//! Stored files: those that must be refused, and those that must open for good.

use std::fs;

use clew_vm::{FileKind, Options, SaveError};

use crate::game::{Disk, Game, build, repository};

struct Played {
    image: Vec<u8>,
    game: Game,
    slot: Vec<u8>,
}

/// Leaves a file of each kind.
fn play(image: Vec<u8>) -> Played {
    let mut game = Game::new(&image, Disk::default(), &Options::default());
    game.run();
    for line in [
        "1 cell 0 0 0 1 add 0 0 0 4 cell 0 0 1 2 add 0 0 1 3 cell 0 0 2 3 add 0 0 2 2 tick",
        "2 mark push 0 0 0 cell 0 1 0 4 add 0 1 0 1 alias 0 1 1 0 0 text 1 0 0 7 tick",
        "3 cell 2 0 0 0 add 2 0 0 5 cell 3 0 0 1 add 3 0 0 6 save",
        "4 set 0 0 2 9",
    ] {
        game.enter(line);
        game.autosave();
    }
    let slot = game.vm.save_slot(Some("kept".into())).unwrap();
    Played { image, game, slot }
}

fn play_the_model() -> Played {
    play(build(&repository("tests/state/model.t")))
}

/// Each way to spoil a file, with the error that it must get.
fn spoiled(file: &[u8]) -> Vec<(Vec<u8>, SaveError)> {
    let with = |position: usize, byte: u8| {
        let mut changed = file.to_vec();
        changed[position] = byte;
        changed
    };
    let last = file.len() - 1;
    let mut files = vec![
        (Vec::new(), SaveError::NotASave),
        (b"Dear diary,".to_vec(), SaveError::NotASave),
        (with(8, 200), SaveError::NewerFormat(200)),
        (
            with(last, !file[last]),
            SaveError::Damaged("its checksum is wrong".into()),
        ),
    ];
    files.extend(
        (1..file.len())
            .step_by(7)
            .map(|length| (file[..length].to_vec(), SaveError::CutOff)),
    );
    files
}

#[test]
fn a_bad_slot_is_refused_with_its_cause_and_the_game_goes_on() {
    let (
        Played {
            image,
            mut game,
            slot,
        },
        mut untouched,
    ) = (play_the_model(), play_the_model().game);
    for (file, error) in spoiled(&slot) {
        assert_eq!(game.vm.load_slot(&file).unwrap_err(), error);
    }
    for position in 0..slot.len() {
        let mut file = slot.clone();
        file[position] ^= 0x40;
        assert!(game.vm.load_slot(&file).is_err(), "byte {position}");
    }
    let saved_game = game.disk().files["game"].clone();
    assert_eq!(
        game.vm.load_slot(&saved_game).unwrap_err(),
        SaveError::WrongKind(FileKind::Game)
    );

    let other = build(&repository("tests/cases/state/menus.t"));
    assert_ne!(other, image);
    let mut other = Game::named("Another", &other, Disk::default(), &Options::default());
    other.run();
    let foreign = other.vm.save_slot(None).unwrap();
    assert_eq!(
        game.vm.load_slot(&foreign).unwrap_err(),
        SaveError::Foreign("Another".into())
    );

    assert_eq!(game.enter("5 undo"), untouched.enter("5 undo"));
}

#[test]
fn a_bad_saved_game_is_refused_and_the_game_goes_on() {
    let (mut game, mut untouched) = (play_the_model().game, play_the_model().game);
    let good = game.disk().files["game"].clone();
    for (file, error) in spoiled(&good).into_iter().take(12) {
        game.disk().files.insert("game".into(), file);
        let cause = match error {
            SaveError::NotASave => "not a valid saved state".into(),
            error => error.to_string(),
        };
        let printed = game.enter("5 restore");
        assert!(printed.contains(&cause), "{printed}");
        assert!(game.vm.recover());
        game.run();
    }
    assert_eq!(game.enter("5 undo"), untouched.enter("5 undo"));
}

#[test]
fn a_torn_journal_resumes_at_its_last_whole_record() {
    let Played {
        image, mut game, ..
    } = play_the_model();
    let whole = game.disk().journal.len();
    let expected = game.enter("5 tick");
    game.autosave();
    let disk = game.disk().clone();
    assert!(disk.journal.len() > whole);
    // The second copy of the turn's index record is not needed.
    let mut offsets = 0..disk.journal.len();
    let last_record = offsets.rfind(|&at| disk.journal[at..].starts_with(b"CLWR"));
    for length in (whole..last_record.unwrap()).step_by(41) {
        let mut resumed = Game::new(&image, disk.clone(), &Options::default());
        resumed.load(&disk.journal[..length]);
        assert_eq!(resumed.enter("5 tick"), expected);
    }
}

#[test]
fn unreadable_persistent_data_is_reported_and_never_replaced() {
    let Played {
        image, mut game, ..
    } = play_the_model();
    let good = game.disk().storage.persistent.clone().unwrap();
    for (file, error) in spoiled(&good).into_iter().take(6) {
        let mut disk = Disk::default();
        disk.storage.persistent = Some(file.clone());
        let mut game = Game::new(&image, disk, &Options::default());
        game.run();
        game.enter("1 set 3 0 0 1");
        let notices = game.vm.take_notices();
        assert!(
            notices.len() == 1 && notices[0].contains(&error.to_string()),
            "{notices:?}"
        );
        assert_eq!(game.disk().storage.persistent, Some(file));
    }
}

const FIXTURES: [&str; 5] = ["story.t3", "game", "slot", "autosave", "persistent"];

/// What the story says after each kind of file has been read by a new process.
fn read_back([image, saved_game, slot, autosave, persistent]: &[Vec<u8>; 5]) -> String {
    let mut disk = Disk::default();
    disk.files.insert("game".into(), saved_game.clone());
    disk.storage.persistent = Some(persistent.clone());
    let mut turns = Vec::new();
    for file in [None, Some(slot), Some(autosave)] {
        let mut game = Game::new(image, disk.clone(), &Options::default());
        match file {
            Some(file) => game.load(file),
            None => game.run(),
        };
        for line in ["5 tick undo", "6 restore", "7 tick pop 0 0 0 add 0 1 1 8"] {
            turns.push(game.enter(line));
        }
        game.vm.undo(5).unwrap();
        game.run();
        turns.push(game.enter("8 tick"));
        assert_eq!(game.vm.take_notices(), [""; 0]);
    }
    turns.join("\n") + "\n"
}

/// The files of a format version are written the first time that this runs, and never again.
#[test]
fn the_files_of_every_format_version_open() {
    let Played {
        image,
        mut game,
        slot,
    } = play_the_model();
    let version = u16::from_le_bytes([slot[8], slot[9]]);
    let disk = game.disk().clone();
    let fresh = [
        image,
        disk.files["game"].clone(),
        slot,
        disk.journal,
        disk.storage.persistent.unwrap(),
    ];
    let folder = |version: u16| repository("tests/state/fixtures").join(version.to_string());
    if !folder(version).exists() {
        fs::create_dir_all(folder(version)).unwrap();
        for (name, bytes) in FIXTURES.iter().zip(&fresh) {
            fs::write(folder(version).join(name), bytes).unwrap();
        }
        fs::write(folder(version).join("expected.txt"), read_back(&fresh)).unwrap();
        panic!("commit the new files in {}", folder(version).display());
    }
    for folder in (1..=version).map(folder) {
        let stored = FIXTURES.map(|name| fs::read(folder.join(name)).unwrap());
        let expected = fs::read_to_string(folder.join("expected.txt")).unwrap();
        assert_eq!(read_back(&stored), expected.replace("\r\n", "\n"));
    }
}
