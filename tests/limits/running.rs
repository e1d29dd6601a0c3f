use std::sync::LazyLock;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Duration;

use clew_image::Image;
use clew_vm::console::{Answer, Features, Piece, Screen, Sink};
use clew_vm::{Halt, Host, Options, Vm};

use crate::capped;
use crate::game::{Disk, Game, build, repository};

static STORY: LazyLock<Vec<u8>> = LazyLock::new(|| build(&repository("tests/limits/running.t")));

fn start(options: &Options) -> Game {
    let mut game = Game::new(&STORY, Disk::default(), options);
    game.run();
    game
}

/// The story does the named thing at each size, and must still be able to go on after the refusal.
fn check(game: &mut Game, name: &str, within: usize, beyond: usize, refusal: &str) {
    let said = game.enter(&format!("{name} {beyond}"));
    assert!(
        said.contains("failed") && said.contains(refusal),
        "{name}: {said}"
    );
    assert!(game.vm.recover());
    game.run();
    let said = game.enter(&format!("{name} {within}"));
    assert!(said.ends_with("done"), "{name}: {said}");
}

fn check_each(cases: &[(&str, usize, usize, &str)]) {
    capped(|| {
        let mut game = start(&Options::default());
        for &(name, within, beyond, refusal) in cases {
            check(&mut game, name, within, beyond, refusal);
        }
    });
}

#[test]
fn stack() {
    check_each(&[
        ("calls", 20_000, 300_000, "stack overflow"),
        ("callbacks", 5_000, 300_000, "stack overflow"),
    ]);
}

#[test]
fn heap() {
    capped(|| {
        let mut game = start(&Options {
            memory_limit: 32 << 20,
            ..Options::default()
        });
        check(
            &mut game,
            "megabytes",
            30,
            100_000,
            "more than 32 MiB of memory",
        );
    });
}

#[test]
fn compiled_code() {
    capped(|| {
        let mut game = start(&Options {
            memory_limit: 8 << 20,
            ..Options::default()
        });
        assert!(game.enter("compiled 15").ends_with("done"));
        check(&mut game, "compiled", 0, 2, "compiled too much code");
        assert!(game.enter("calls 1").ends_with("done"));
    });
}

#[test]
fn sizes_of_values() {
    check_each(&[
        ("string", 1 << 20, (1 << 28) + 1, "string is too long"),
        ("bytes", 1 << 20, (1 << 28) + 1, "invalid value"),
        ("list", 1 << 20, (1 << 24) + 1, "list too long"),
        ("joined", 10, 100_000, "string is too long"),
        ("shown", 0, 256, "string is too long"),
    ]);
}

#[test]
fn lists_within_lists() {
    check_each(&[
        ("compared", 256, 257, "recursion depth exceeded"),
        ("hashed", 256, 257, "recursion depth exceeded"),
        ("written", 256, 257, "recursion depth exceeded"),
        ("doubled", 10, 100, "recursion depth exceeded"),
    ]);
}

#[test]
fn regular_expressions() {
    check_each(&[
        ("repeats", 10_000, 200_000, "repeats its groups too often"),
        (
            "choices",
            100_000,
            5_000_000,
            "too long for this regular expression",
        ),
        (
            "boundaries",
            100_000,
            1_000_000,
            "too long for this regular expression",
        ),
    ]);
}

#[test]
fn spellings() {
    check_each(&[("spelling", 12, 60_000, "too many spellings")]);
}

#[test]
fn banners() {
    struct Windows;

    impl Host for Windows {
        fn screen(&mut self) -> &mut dyn Screen {
            self
        }
    }

    impl Sink for Windows {
        fn put(&mut self, _: &Piece<'_>) {}
    }

    impl Screen for Windows {
        fn features(&self) -> Features {
            Features {
                banners: true,
                ..Features::default()
            }
        }
    }

    for asked in [128, 129] {
        let image = Image::read(&STORY).unwrap();
        let mut vm = Vm::new(image, Box::new(Windows), Options::default()).unwrap();
        vm.run();
        vm.answer(Answer::Line(format!("banners {asked}"))).unwrap();
        assert!(matches!(vm.run(), Halt::Waiting(_)));
        assert_eq!(vm.console().banners().iter().count(), 128);
    }
}

#[test]
fn pack_formats() {
    check_each(&[
        ("groups", 64, 65, "format string parsing error"),
        ("idle", 1000, 2_000_000_000, "too much data"),
        ("reread", 10, 10_000, "too much data"),
        ("copies", 10, 10_000, "too much data"),
    ]);
}

#[test]
fn date_formats() {
    let mut game = start(&Options::default());
    for codes in [65_536, 70_000] {
        assert_eq!(game.enter(&format!("date {codes}")), "131072 done");
    }
}

fn interrupt_soon(game: &Game) {
    let flag = game.vm.interrupt_flag();
    thread::spawn(move || {
        thread::sleep(Duration::from_millis(300));
        flag.store(true, Ordering::Relaxed);
    });
}

#[test]
fn errors_that_only_raise_more_can_be_interrupted() {
    capped(|| {
        let mut image = Image::read(&build(&repository("tests/limits/raising.t"))).unwrap();
        image.exports.retain(|export| export.name != "RuntimeError");
        let mut game = Game::new(
            &image.to_bytes().unwrap(),
            Disk::default(),
            &Options::default(),
        );
        game.run();
        interrupt_soon(&game);
        let said = game.enter("");
        assert!(said.contains("interrupted"), "{said}");
    });
}

#[test]
fn what_would_take_hours_can_be_interrupted() {
    capped(|| {
        let mut game = start(&Options::default());
        for name in ["loop", "backtracking", "search", "spelling", "digits", "pi"] {
            interrupt_soon(&game);
            check(&mut game, name, 1, 60_000, "interrupted");
        }
    });
}

#[test]
fn depth_alone_is_no_trouble() {
    capped(|| {
        let mut game = start(&Options::default());
        for name in ["saved", "tables"] {
            assert!(game.enter(&format!("{name} 30000")).ends_with("done"));
        }
    });
}
