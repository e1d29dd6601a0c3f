//! What checkpoints, undo, saves and trials cost.
//!
//! `cargo bench --bench timeline -- [STORY.t3 SCRIPT]`; see `docs/performance.md`.

mod support;

use std::path::Path;
use std::time::{Duration, Instant};

use clew_image::Image;
use clew_vm::console::{Answer, Layout, Request, Screen};
use clew_vm::{Halt, Host, Options, Vm};
use support::{CLEW, arguments, median, run};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SLOT_TURNS: usize = 300;

struct Reader(Layout<String>);

impl Host for Reader {
    fn screen(&mut self) -> &mut dyn Screen {
        &mut self.0
    }
}

struct Game(Vm);

impl Game {
    fn start(image: &Image, options: Options) -> Game {
        let vm = Vm::new(
            image.clone(),
            Box::new(Reader(Layout::unwrapped(String::new()))),
            options,
        );
        let mut game = Game(vm.expect("a story that loads"));
        game.run_to_line();
        game
    }

    fn run_to_line(&mut self) {
        loop {
            let answer = match self.0.run() {
                Halt::Waiting(request) if request.is_line() => return,
                Halt::Waiting(Request::Key | Request::Event { .. }) => Answer::Key(" ".into()),
                Halt::Waiting(Request::More | Request::Delay(_)) => Answer::Done,
                Halt::Waiting(_) => Answer::Cancelled,
                halt => panic!("the story stopped: {halt:?}"),
            };
            self.0.answer(answer).expect("an open prompt");
        }
    }

    /// Gives what the turn printed.
    fn play(&mut self, line: &str) -> String {
        self.0
            .answer(Answer::Line(line.into()))
            .expect("an open prompt");
        self.run_to_line();
        self.0.console().turn().plain_text()
    }

    fn play_all(&mut self, lines: &[&str]) -> Vec<String> {
        lines.iter().map(|line| self.play(line)).collect()
    }

    fn undo(&mut self, count: usize) {
        assert_eq!(self.0.undo(count), Ok(count));
        self.run_to_line();
    }

    fn redo(&mut self, count: usize) {
        assert_eq!(self.0.redo(count), Ok(count));
        self.run_to_line();
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed(), result)
}

fn read_image(path: &Path) -> Image {
    Image::read(&std::fs::read(path).expect("a readable image")).expect("an image")
}

fn main() {
    let scratch = tempfile::tempdir().expect("a scratch folder");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/support/crowd.t");
    run(scratch.path(), &[CLEW, "build", source, "-o", "crowd.t3"]);
    for size in [1_000, 1_000_000] {
        world_size(&read_image(&scratch.path().join("crowd.t3")), size);
    }
    if let [story, script] = &arguments()[..] {
        let script = std::fs::read_to_string(script).expect("a readable script");
        let lines: Vec<_> = script
            .lines()
            .filter_map(|line| line.strip_prefix('>'))
            .collect();
        real_story(&read_image(Path::new(story)), &lines);
    }
}

/// The same few objects change each turn, whatever the size of the world.
fn world_size(image: &Image, size: usize) {
    let mut game = Game::start(
        image,
        Options {
            arguments: vec![String::new(), size.to_string()],
            ..Options::default()
        },
    );
    let mut typical =
        |act: fn(&mut Game)| median((0..1000).map(|_| timed(|| act(&mut game)).0).collect());
    let (trial, turn) = (
        typical(|game| drop(game.play("try"))),
        typical(|game| drop(game.play("move"))),
    );
    let undo = typical(|game| game.undo(1));
    println!(
        "{size:9} objects: a turn with its checkpoint {turn:.1?}, with a trial {trial:.1?}, one undo {undo:.1?}"
    );
}

fn real_story(image: &Image, lines: &[&str]) {
    let whole_run = |checkpoints| {
        let mut game = Game::start(
            image,
            Options {
                checkpoints,
                ..Options::default()
            },
        );
        timed(|| game.play_all(lines)).0
    };
    let (with, without): (Vec<_>, Vec<_>) =
        (0..5).map(|_| (whole_run(true), whole_run(false))).unzip();
    let (with, without, turns) = (median(with), median(without), lines.len());
    println!(
        "a turn takes {:.0?}; checkpoints add {:.1}%",
        with / turns as u32,
        (with.div_duration_f64(without) - 1.0) * 100.0
    );

    let mut game = Game::start(image, Options::default());
    let (early, late) = lines.split_at(SLOT_TURNS.min(turns));
    let mut texts = game.play_all(early);
    let (save_time, slot) = timed(|| game.0.save_slot(None).expect("a slot"));
    texts.extend(game.play_all(late));
    println!(
        "history costs {:.1} KB a turn",
        game.0.history_bytes() as f64 / turns as f64 / 1000.0
    );

    let undos: Vec<_> = (0..turns).map(|_| timed(|| game.undo(1)).0).collect();
    println!(
        "one undo takes {:.0?}, and at worst {:.0?}; {} took over 1 ms",
        median(undos.clone()),
        undos.iter().max().expect("a turn"),
        undos.iter().filter(|time| time.as_millis() >= 1).count()
    );
    let (redo_time, ()) = timed(|| game.redo(turns));
    let (undo_time, ()) = timed(|| game.undo(turns));
    println!("undoing all {turns} turns takes {undo_time:.1?}, and redoing them {redo_time:.1?}");
    let ending = &lines[..turns.min(20)];
    game.redo(turns);
    let after_redo = game.play_all(ending);
    game.undo(turns + ending.len());
    assert!(
        game.play_all(lines) == texts,
        "play differs after undoing everything"
    );
    assert!(
        game.play_all(ending) == after_redo,
        "play differs after redoing everything"
    );
    println!("play goes on the same from both ends");

    let loads = (0..5).map(|_| {
        let mut game = Game::start(image, Options::default());
        let (time, loaded) = timed(|| game.0.load_slot(&slot));
        loaded.expect("a slot that loads");
        game.run_to_line();
        assert!(
            game.play_all(late) == texts[early.len()..],
            "play differs after loading"
        );
        time
    });
    let load_time = median(loads.collect());
    println!(
        "a slot after {} turns has {} KB, saves in {save_time:.0?} and loads in {load_time:.0?}",
        early.len(),
        slot.len() / 1000
    );
}
