//! Memory and the cost of a turn over 100,000 turns. It reads `/proc`, so it needs Linux.
//!
//! `cargo bench --bench soak -- [STORY.t3 SCRIPT]`; see `docs/limits.md`.

#[path = "support/soak.rs"]
mod soak;
mod support;

use std::fs;

use clew_vm::Options;
use soak::{Act, Soak};
use support::{CLEW, arguments, median, run};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const TURNS_IN_A_ROW: u32 = 10_000;
const ROWS: u32 = 10;
const ACTS: [Act; 6] = [
    Act::Turn,
    Act::Autosave,
    Act::Undo,
    Act::Jump,
    Act::Save,
    Act::Load,
];

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let [story, script] = match &arguments()[..] {
        [story, script] => [story.into(), script.into()],
        _ => {
            let own = concat!(env!("CARGO_MANIFEST_DIR"), "/stories/teatime");
            run(scratch.path(), &[CLEW, "build", own, "-o", "story.t3"]);
            [
                scratch.path().join("story.t3"),
                format!("{own}/transcripts/winning.txt").into(),
            ]
        }
    };
    let image = fs::read(story).expect("a readable image");
    let script = fs::read_to_string(script).expect("a readable script");
    let mut soak = Soak::new(&image, &script, Options::default().history_budget);

    let medians: String = ACTS
        .map(|act| format!("{:>9}", format!("{act:?}")))
        .concat();
    println!("  Turns  Length Prompts History Resident  Peak{medians}  CPU a turn");
    for row in 1..=ROWS {
        let start = processor_nanoseconds();
        (0..TURNS_IN_A_ROW).for_each(|_| soak.step());
        let all_in = (processor_nanoseconds() - start) / u64::from(TURNS_IN_A_ROW) / 1000;
        let acts = std::mem::take(&mut soak.acts);
        let medians = ACTS.map(|wanted| {
            let times = acts.iter().filter(|(act, _)| *act == wanted);
            format!("{:9.0?}", median(times.map(|&(_, time)| time).collect()))
        });
        println!(
            "{:7} {:7} {:7} {:4} MB {:5} MB {:5} {} {all_in:6} µs",
            row * TURNS_IN_A_ROW,
            soak.vm.latest_prompt().map_or(0, |prompt| prompt.turn),
            soak.vm.prompts().count(),
            soak.vm.history_bytes() >> 20,
            megabytes("VmRSS:"),
            megabytes("VmHWM:"),
            medians.concat(),
        );
    }
}

fn first_number(text: &str) -> Option<u64> {
    text.split_whitespace().next()?.parse().ok()
}

fn megabytes(field: &str) -> u64 {
    let status = fs::read_to_string("/proc/self/status").expect("Linux");
    let line = status.lines().find_map(|line| line.strip_prefix(field));
    line.and_then(first_number).expect("a size in kB") >> 10
}

fn processor_nanoseconds() -> u64 {
    let statistics = fs::read_to_string("/proc/self/schedstat").expect("Linux");
    first_number(&statistics).expect("a time")
}
