//! Saves that are well formed, and made to do harm.

use std::fs;
use std::io::{self, Read};

use clew_vm::{Options, SaveError};

use crate::capped;
use crate::game::{Disk, Game, repository};

const HEADER: usize = 11;

/// A game, and a slot of it as its start, its details and its body.
fn stored_slot() -> (Game, Vec<u8>, Vec<u8>, Vec<u8>) {
    let fixture = |name| fs::read(repository("tests/state/fixtures/1").join(name)).unwrap();
    let mut game = Game::new(&fixture("story.t3"), Disk::default(), &Options::default());
    game.run();
    let slot = fixture("slot");
    let payload = &slot[HEADER + 8..];
    let mut frame = payload;
    ciborium::from_reader::<ciborium::Value, _>(&mut frame).unwrap();
    let info = payload[..payload.len() - frame.len()].to_vec();
    (
        game,
        slot[..HEADER].to_vec(),
        info,
        zstd::decode_all(frame).unwrap(),
    )
}

/// A record whose body is `start`, and then zeros up to `size`.
fn record(info: &[u8], start: &[u8], size: usize) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(info.to_vec(), 1).unwrap();
    encoder.set_pledged_src_size(Some(size as u64)).unwrap();
    io::copy(
        &mut start.chain(io::repeat(0)).take(size as u64),
        &mut encoder,
    )
    .unwrap();
    let payload = encoder.finish().unwrap();
    let length = payload.len() as u32;
    [
        &length.to_le_bytes(),
        &crc32fast::hash(&payload).to_le_bytes(),
        &payload[..],
    ]
    .concat()
}

#[test]
fn a_small_save_cannot_fill_memory() {
    capped(|| {
        let (mut game, header, info, body) = stored_slot();
        let mut load = |records: &[u8]| game.vm.load_slot(&[&header, records].concat()).map(drop);
        assert_eq!(load(&record(&info, &body, 50 << 20)), Ok(()));
        let records = record(&info, &body, 16 << 20).repeat(65);
        assert_eq!(load(&records), Err(SaveError::TooLarge));
        let list_of_zeros = b"\x85\x81\xa1\x61l\x9a\x11\0\0\0";
        assert_eq!(
            load(&record(&info, list_of_zeros, 0x1100_1000)),
            Err(SaveError::TooLarge)
        );
    });
}

#[test]
fn a_save_cannot_steer_the_terminal() {
    let (mut game, header, info, mut body) = stored_slot();
    let shown = body.windows(4).rposition(|part| part == b"-,- ").unwrap();
    body[shown..][..4].copy_from_slice(b"\x1b[2J");
    let file = [header, record(&info, &body, body.len())].concat();
    game.vm.load_slot(&file).unwrap();
    let shown = game.vm.console().turn().plain_text();
    assert!(
        shown.contains(" [2J") && !shown.contains('\x1b'),
        "{shown:?}"
    );
}
