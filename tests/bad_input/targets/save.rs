//! Saved games, slots, autosaves and persistent data, inside their checksums and compression.
//!
//! An input is a sequence of CBOR items: a number for the kind of file and the build that reads it,
//! then each record's header and body after the text `record`. In a slot or an autosave, the header
//! follows the record's kind and sequence number, and a state record has one body of the segment.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use ciborium::Value;
use clew_vm::{JournalEntry, SaveInfo};
use fastrand::Rng;

use super::host::World;
use super::sources::{Seeds, story};
use super::stage::{Stage, interrupt_if_slow};

const RECORD: &[u8] = b"\x66record";
const GAME: u8 = 1;
const PERSISTENT: u8 = 4;
const INDEX_RECORD: u8 = 1;
const STATE_RECORD: u8 = 2;

/// The build that wrote the seeds, one that reads them by name and one that replays them.
static BUILDS: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    ["-D BY_NAME", "-D BY_NAME -D UPDATED", "-D UPDATED"]
        .map(|options| story(include_bytes!("save.t"), options))
});

pub fn run(input: &[u8]) {
    let Some((&choice, records)) = input.split_first() else {
        return;
    };
    let kind = choice % 4 + 1;
    let file = seal(kind, records);
    let _ = SaveInfo::read(&file);
    let mut world = World::default();
    match kind {
        GAME => drop(world.files.insert("game".into(), file.clone())),
        PERSISTENT => world.storage.persistent = Some(file.clone()),
        _ => {}
    }
    let mut stage = Stage::new(&BUILDS[usize::from(choice / 4 % 3)], world).unwrap();
    stage.run();
    if kind == GAME {
        stage.enter("restore");
    }
    interrupt_if_slow(&stage.vm);
    let loaded = match kind {
        GAME => stage.vm.replay_saved_game(&file).is_ok(),
        PERSISTENT => false,
        _ => stage.vm.load_slot(&file).is_ok(),
    };
    if loaded {
        stage.run();
    }
    for line in ["1", "use", "undo"] {
        stage.enter(line);
    }
    if loaded {
        stage.wander();
    }
}

/// Makes a file of the records, as `docs/formats.md` describes.
fn seal(kind: u8, mut records: &[u8]) -> Vec<u8> {
    let mut file = [b"CLEWSAVE\x02\0", &[kind][..]].concat();
    while let Some(rest) = records.strip_prefix(RECORD) {
        let end = rest.windows(RECORD.len()).position(|part| part == RECORD);
        let (record, later) = rest.split_at(end.unwrap_or(rest.len()));
        match kind {
            GAME | PERSISTENT => {
                let payload = compress_after_header(record);
                file.extend((payload.len() as u32).to_le_bytes());
                file.extend(crc32fast::hash(&payload).to_le_bytes());
                file.extend(payload);
            }
            _ => file.extend(seal_frame(record)),
        }
        records = later;
    }
    file
}

fn compress_after_header(record: &[u8]) -> Vec<u8> {
    let (header, body) = split_item(record);
    [header, &zstd::bulk::compress(body, -5).unwrap()].concat()
}

fn seal_frame(mut record: &[u8]) -> Vec<u8> {
    let (kind, sequence): (u8, u32) = ciborium::from_reader(&mut record).unwrap_or_default();
    let payload = match kind {
        INDEX_RECORD => compress_after_header(record),
        STATE_RECORD => {
            zstd::bulk::compress(&encode_item(vec![Value::from(record)].into()), -5).unwrap()
        }
        _ => zstd::bulk::compress(record, -5).unwrap(),
    };
    let fields = [sequence, payload.len() as u32, crc32fast::hash(&payload)];
    let header = [
        b"CLWR",
        &[kind][..],
        fields.map(u32::to_le_bytes).as_flattened(),
    ]
    .concat();
    [
        &header[..],
        &crc32fast::hash(&header).to_le_bytes(),
        &payload,
    ]
    .concat()
}

fn unseal(file: &[u8]) -> Vec<u8> {
    let read_number = |bytes: &[u8]| u32::from_le_bytes(*bytes.first_chunk().unwrap());
    let decompress = |frame: &[u8]| zstd::decode_all(frame).unwrap_or_default();
    let decompress_after_header = |payload| {
        let (header, body) = split_item(payload);
        [header, &decompress(body)].concat()
    };
    let (mut frames, mut rest) = (BTreeMap::new(), &file[11..]);
    if let GAME | PERSISTENT = file[10] {
        return [RECORD, &decompress_after_header(&rest[8..])].concat();
    }
    while !rest.is_empty() {
        let (kind, sequence) = (rest[4], read_number(&rest[5..]));
        let payload;
        (payload, rest) = rest[21..].split_at(read_number(&rest[9..]) as usize);
        match kind {
            INDEX_RECORD => drop(frames.insert((kind, sequence), decompress_after_header(payload))),
            STATE_RECORD => {
                let bodies: Vec<Value> = ciborium::from_reader(&decompress(payload)[..]).unwrap();
                let bodies = bodies.into_iter().map(|body| body.into_bytes().unwrap());
                frames.extend((sequence..).map(|number| (kind, number)).zip(bodies));
            }
            _ => drop(frames.insert((kind, sequence), decompress(payload))),
        }
    }
    let records = frames.into_iter().map(|((kind, sequence), contents)| {
        let label = encode_item(vec![Value::from(kind), sequence.into()].into());
        [RECORD, &label, &contents].concat()
    });
    records.flatten().collect()
}

fn encode_item(item: Value) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(&item, &mut bytes).unwrap();
    bytes
}

fn split_item(bytes: &[u8]) -> (&[u8], &[u8]) {
    let mut rest = bytes;
    let _ = ciborium::from_reader::<Value, _>(&mut rest);
    bytes.split_at(bytes.len() - rest.len())
}

pub fn seeds(_: Seeds) -> Vec<Vec<u8>> {
    let mut stage = Stage::new(&BUILDS[0], World::default()).unwrap();
    let (mut files, mut journal) = (Vec::new(), Vec::new());
    stage.run();
    for line in ["use", "save", "nest"] {
        stage.enter(line);
        assert!(
            stage.request.is_some(),
            "{}",
            stage.vm.console().turn().plain_text()
        );
        match stage.vm.autosave().unwrap().unwrap() {
            JournalEntry::Append(bytes) => journal.extend(bytes),
            JournalEntry::Replace(bytes) => journal = bytes,
        }
        files.push(stage.vm.save_slot(Some(line.into())).unwrap());
    }
    let world = stage.world();
    files.extend([
        journal,
        world.files["game"].clone(),
        world.storage.persistent.clone().unwrap(),
    ]);
    let for_each_build =
        |file: &Vec<u8>| [0, 4, 8].map(|build| [vec![build + file[10] - 1], unseal(file)].concat());
    files.iter().flat_map(for_each_build).collect()
}

/// Changes a few values and keeps the CBOR well formed, which changing bytes seldom does.
pub fn reshape(input: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let mut whole = parse(input)?;
    for _ in 0..random.usize(1..4) {
        let mut numbers = Vec::new();
        let mut counts = BTreeMap::new();
        visit(&mut whole, 0, &mut |value, role| {
            numbers.extend(value.as_integer());
            *counts.entry(role).or_insert(0) += 1;
        });
        let other = random.choice(numbers)?;
        // Each role is as likely as any other, or the long lists would get nearly every change.
        let (chosen, count) = random.choice(counts)?;
        let mut countdown = random.usize(..count) + 1;
        visit(&mut whole, 0, &mut |value, role| {
            if role == chosen && countdown > 0 {
                countdown -= 1;
                if countdown == 0 {
                    change(value, other.into(), random);
                }
            }
        });
    }
    unparse(&whole)
}

/// The input with one value at an extreme, for the first and the last value of every role.
pub fn extremes(input: &[u8]) -> impl Iterator<Item = Vec<u8>> + use<> {
    let mut whole = parse(input).unwrap();
    let (mut ends, mut count) = (BTreeMap::new(), 0);
    visit(&mut whole, 0, &mut |value, role| {
        let end = (count, extremes_of(value));
        ends.entry(role)
            .and_modify(|ends: &mut Vec<_>| drop(ends.splice(1.., [end.clone()])))
            .or_insert(vec![end]);
        count += 1;
    });
    let changes = ends.into_values().flatten();
    let changes =
        changes.flat_map(|(place, values)| values.into_iter().map(move |new| (place, new)));
    changes.filter_map(move |(place, new)| {
        let (mut changed, mut count) = (whole.clone(), 0);
        visit(&mut changed, 0, &mut |value, _| {
            if count == place {
                *value = new.clone();
            }
            count += 1;
        });
        unparse(&changed)
    })
}

fn extremes_of(value: &Value) -> Vec<Value> {
    const NIL: i64 = -1;
    const EMPTY_SLOT: i64 = -5;
    match value {
        Value::Integer(number) => match i64::try_from(*number) {
            Ok(code @ ..0) => [NIL, EMPTY_SLOT, code - 2, code ^ 1]
                .map(Value::from)
                .into(),
            _ => [0, 1, u16::MAX.into(), u32::MAX.into(), u64::MAX]
                .map(Value::from)
                .into(),
        },
        Value::Array(items) => [Vec::new(), [&items[..], items].concat()]
            .map(Value::Array)
            .into(),
        Value::Text(text) => vec!["".into(), format!("\x1b{text}").into()],
        Value::Bool(flag) => vec![(!flag).into()],
        _ => vec![u16::MAX.into()],
    }
}

fn parse(mut input: &[u8]) -> Option<Value> {
    let mut items = Vec::new();
    while !input.is_empty() {
        items.push(ciborium::from_reader(&mut input).ok()?);
    }
    Some(Value::Array(items))
}

fn unparse(whole: &Value) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for item in whole.as_array()? {
        ciborium::into_writer(item, &mut bytes).ok()?;
    }
    Some(bytes)
}

/// A value's role is a hash of the nearest field's name and of the places in tuples since then.
fn visit(value: &mut Value, role: u32, action: &mut impl FnMut(&mut Value, u32)) {
    const LONGEST_TUPLE: usize = 4;
    let then = |step: &[u8]| {
        step.iter()
            .fold(role, |hash, &byte| hash.wrapping_mul(257) ^ u32::from(byte))
    };
    action(value, role);
    match value {
        Value::Array(items) => {
            let is_tuple = items.len() <= LONGEST_TUPLE;
            for (index, item) in items.iter_mut().enumerate() {
                visit(
                    item,
                    then(&[if is_tuple { index as u8 } else { u8::MAX }]),
                    action,
                );
            }
        }
        Value::Map(fields) => {
            for (name, field) in fields {
                let name = name.as_text().unwrap_or_default();
                visit(field, crc32fast::hash(name.as_bytes()), action);
            }
        }
        _ => {}
    }
}

fn change(value: &mut Value, other: Value, random: &mut Rng) {
    match value {
        Value::Integer(number) => {
            let near = (i128::from(*number) as i64).wrapping_add(random.i64(-4..5));
            let all_ones = u64::MAX >> random.choice([0, 1, 32, 33, 48, 56, 63]).unwrap();
            let choices = [
                near.into(),
                near.into(),
                0.into(),
                all_ones.into(),
                other.clone(),
                other,
            ];
            *value = random.choice(choices).unwrap();
        }
        Value::Array(items) if !items.is_empty() => {
            let (first, second) = (random.usize(..items.len()), random.usize(..items.len()));
            match random.u8(..4) {
                0 => items.truncate(first),
                1 => drop(items.remove(first)),
                2 => items.insert(first, items[second].clone()),
                _ => items.swap(first, second),
            }
        }
        Value::Bytes(bytes) if !bytes.is_empty() => {
            let position = random.usize(..bytes.len());
            bytes[position] = random.u8(..);
        }
        Value::Text(text) if random.bool() => text.insert(0, random.choice(['é', '\x1b']).unwrap()),
        Value::Text(text) => text.clear(),
        Value::Bool(flag) => *flag = !*flag,
        Value::Null => *value = other,
        _ => *value = Value::Null,
    }
}
