//! Quick, seeded runs of the fuzz targets. `docs/limits.md` says how to run them at length.

mod targets;

use std::fs;

use fastrand::Rng;
use targets::*;

/// Changes, inserts, removes or repeats a few bytes.
fn damage(input: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let mut bytes = input.to_vec();
    for _ in 0..random.usize(1..5) {
        let start = random.usize(..=bytes.len());
        let end = bytes.len().min(start + random.usize(..12));
        let any = random.u8(..);
        let byte = random.choice([0, 1, 0x7f, 0xff, b'9', any, any, any])?;
        let copied = input.iter().skip(random.usize(..=input.len()));
        match random.u8(..6) {
            0 => drop(bytes.drain(start..end)),
            1 => drop(bytes.splice(start..start, copied.take(12).copied())),
            2 => bytes[start..end].fill(byte),
            _ => bytes[start..end]
                .iter_mut()
                .take(1)
                .for_each(|old| *old = byte),
        }
    }
    Some(bytes)
}

type Mutation = fn(&[u8], &mut Rng) -> Option<Vec<u8>>;

fn survive(run: fn(&[u8]), seeds: &[Vec<u8>], count: u64, mutate: Mutation) {
    for round in 0..count {
        let mut random = Rng::with_seed(round);
        let input = mutate(random.choice(seeds).unwrap(), &mut random).unwrap();
        let outcome = std::panic::catch_unwind(|| run(&input));
        assert!(outcome.is_ok(), "round {round}");
    }
}

/// A search that waits for input keeps offsets into its text, which must be checked when it goes on.
#[test]
fn saved_offsets_that_do_not_fit() {
    const INSIDE_A_CHARACTER: u8 = 1;
    const PAST_THE_END: u8 = 23;
    let find = |seed: &[u8], field: &[u8]| -> Vec<usize> {
        (0..seed.len())
            .filter(|&end| seed[..end].ends_with(field))
            .collect()
    };
    let seeds = save::seeds(Seeds::Few);
    let seed = seeds
        .iter()
        .find(|seed| !find(seed, b"FindAll").is_empty())
        .unwrap();
    let offsets = [find(seed, b"\x62at"), find(seed, b"\x66copied")].concat();
    assert_eq!(offsets.len(), 3);
    for position in offsets {
        for offset in [INSIDE_A_CHARACTER, PAST_THE_END] {
            let mut input = seed.clone();
            input[position] = offset;
            save::run(&input);
        }
    }
}

#[test]
#[ignore = "takes minutes, even when optimised"]
fn every_field_of_a_save_at_its_extremes() {
    let (seeds, mut count) = (save::seeds(Seeds::All), 0);
    let inputs = seeds.iter().flat_map(|seed| save::extremes(seed));
    let failed = inputs
        .inspect(|_| count += 1)
        .filter(|input| std::panic::catch_unwind(|| save::run(input)).is_err());
    assert_eq!(failed.count(), 0);
    println!("{count} inputs");
}

macro_rules! targets {
    ($($name:ident: $count:literal with $mutate:expr,)*) => {
        $(#[test]
        fn $name() {
            survive($name::run, &$name::seeds(Seeds::Few), $count, $mutate);
        })*

        #[test]
        #[ignore = "writes the seeds for `cargo fuzz`"]
        fn write_corpus() {
            $(let folder = repository().join("fuzz/corpus").join(stringify!($name));
            fs::create_dir_all(&folder).unwrap();
            for (number, seed) in $name::seeds(Seeds::All).iter().enumerate() {
                fs::write(folder.join(format!("seed-{number}")), seed).unwrap();
            })*
        }
    };
}

targets! {
    source: 40 with damage,
    project: 300 with damage,
    image: 60 with damage,
    save: 40 with save::reshape,
    regex: 500 with damage,
    pack: 3000 with damage,
    markup: 300 with damage,
    builtins: 300 with damage,
}
