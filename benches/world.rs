//! The cost of a turn with the world library, in a small world and a large one.

#[path = "support/rooms.rs"]
mod rooms;
mod support;

use std::fs;
use std::time::Duration;

use rooms::{ROUND, source};
use support::{BUILD, PLAY, median, run};

const ROUNDS: usize = 500;
const RUNS: usize = 5;

fn main() {
    let small = time_per_turn(10);
    let large = time_per_turn(1000);
    println!("   10 rooms,    100 things: {small:.1?} a turn");
    println!("1,000 rooms, 10,000 things: {large:.1?} a turn");
    println!("ratio: {:.2}", large.div_duration_f64(small));
}

fn time_per_turn(rooms: usize) -> Duration {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    fs::write(folder.join("story.t"), source(rooms)).unwrap();
    run(folder, BUILD);
    let play = |commands: &str| {
        fs::write(folder.join("script.txt"), commands).unwrap();
        median((0..RUNS).map(|_| run(folder, PLAY).0).collect())
    };
    let turns = play(&ROUND.repeat(ROUNDS)).saturating_sub(play(""));
    turns / (ROUNDS * ROUND.lines().count()) as u32
}
