//! What a long game's history costs, through the `clew` command and on disk.
//!
//! `cargo bench --bench history -- STORY.t3 SCRIPT`; see `docs/performance.md`.

mod support;

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use support::{CLEW, arguments, median};

const TURN_COUNTS: [usize; 2] = [300, 10_000];
const SAMPLE_COUNT: usize = 21;
const JUMP_COUNT: usize = 200;
/// A long game takes back this many turns and plays them differently, so that it never ends.
const BRANCH_LENGTH: usize = 30;

struct Game {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Game {
    fn start(story: &str, data_directory: &Path, option: &str) -> Game {
        let mut command = Command::new(CLEW);
        command.args(["play", story, "--seed", "0", option, "--data-dir"]);
        command
            .arg(data_directory)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut process = command.spawn().expect("a clew process");
        let output = BufReader::new(process.stdout.take().expect("a pipe"));
        Game { process, output }
    }

    /// Returns once the player has dealt with `input` and stored the prompt after it.
    fn send_input(&mut self, input: &str) -> Duration {
        let start = Instant::now();
        let mut stdin = self.process.stdin.as_ref().expect("a pipe");
        std::thread::scope(|scope| {
            scope.spawn(move || writeln!(stdin, "{input}/marker").expect("a running game"));
            let is_found = self.output.by_ref().lines().any(|line| {
                let line = line.expect("text");
                let errors = [
                    "[Could not",
                    "no such number",
                    "cannot be loaded",
                    "Autosave failed",
                ];
                assert!(!errors.iter().any(|error| line.contains(error)), "{line}");
                line.contains("no command /marker")
            });
            assert!(is_found, "the game ended");
        });
        start.elapsed()
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// The bytes in the autosave and the segments of the one story under `data_directory`.
fn measure_history(data_directory: &Path) -> u64 {
    let list_entries = |path| fs::read_dir(path).into_iter().flatten().flatten();
    let stories = list_entries(data_directory.to_owned());
    let directories =
        stories.flat_map(|story| ["autosave", "history"].map(|name| story.path().join(name)));
    let files = directories.flat_map(list_entries);
    files
        .map(|file| file.metadata().expect("a file").len())
        .sum()
}

/// The script's first `TURN_COUNTS[0]` commands, and then random ones among them.
fn build_input(commands: &[&str], turn_count: usize) -> String {
    let opening = &commands[..TURN_COUNTS[0].min(commands.len())];
    let (mut random, mut input) = (fastrand::Rng::with_seed(1), String::new());
    for turn in 0..turn_count {
        let command = opening.get(turn).or_else(|| random.choice(opening));
        input.extend([command.expect("a command"), "\n"]);
        if turn >= opening.len() && turn % (10 * BRANCH_LENGTH) == 0 {
            input += &format!("/undo {BRANCH_LENGTH}\n");
        }
    }
    input
}

fn main() {
    let [story, script] = &arguments()[..] else {
        return println!("usage: cargo bench --bench history -- STORY.t3 SCRIPT");
    };
    let script = fs::read_to_string(script).expect("a readable script");
    let commands = Vec::from_iter(script.lines().filter_map(|line| line.strip_prefix('>')));
    let directories = TURN_COUNTS.map(|_| tempfile::tempdir().expect("a temporary directory"));

    let turn_time = {
        let directory = tempfile::tempdir().expect("a temporary directory");
        let mut game = Game::start(story, directory.path(), "--new");
        game.send_input("\n");
        game.send_input(&build_input(&commands, TURN_COUNTS[0])) / TURN_COUNTS[0] as u32
    };
    println!("a turn without autosave: {turn_time:.2?}");
    for (turn_count, directory) in TURN_COUNTS.into_iter().zip(&directories) {
        let mut game = Game::start(story, directory.path(), "--autosave");
        game.send_input("\n");
        let time = game.send_input(&build_input(&commands, turn_count)) / turn_count as u32;
        let size = measure_history(directory.path()) / turn_count as u64;
        let jumps = measure_jumps(&mut game, turn_count);
        println!(
            "{turn_count} turns: {time:.2?} and {size} bytes a turn; in that process, {jumps}"
        );
    }

    // The two lengths alternate, so that both see the same load on the machine.
    let mut times = TURN_COUNTS.map(|_| (Vec::new(), Vec::new()));
    for sample in 0..SAMPLE_COUNT {
        for (directory, (continues, saves)) in directories.iter().zip(&mut times) {
            let start = Instant::now();
            let mut game = Game::start(story, directory.path(), "--continue");
            game.send_input("");
            continues.push(start.elapsed());
            game.send_input(&"look\n".repeat(3));
            saves.push(game.send_input(&format!("/save sample{sample}\n")));
        }
    }
    for ((turn_count, directory), (continues, saves)) in
        TURN_COUNTS.into_iter().zip(&directories).zip(times)
    {
        let jumps = measure_jumps(
            &mut Game::start(story, directory.path(), "--continue"),
            turn_count,
        );
        let (continue_time, save_time) = (median(continues), median(saves));
        println!(
            "{turn_count} turns: continuing {continue_time:.1?}, /save {save_time:.1?}; after that, {jumps}"
        );
    }
}

/// Ends at the prompt after the last turn.
fn measure_jumps(game: &mut Game, turn_count: usize) -> String {
    game.send_input("");
    let mut random = fastrand::Rng::with_seed(2);
    let targets = std::iter::repeat_with(|| random.usize(1..turn_count * 9 / 10)).take(JUMP_COUNT);
    let times = Vec::from_iter(targets.map(|id| game.send_input(&format!("/goto {id}\n"))));
    game.send_input(&format!(
        "/goto {}\n/redo {turn_count}\n",
        turn_count - BRANCH_LENGTH
    ));
    let max_time = *times.iter().max().expect("a jump");
    format!("/goto {:.1?}, at worst {max_time:.1?}", median(times))
}
