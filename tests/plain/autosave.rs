//! The journal and the slots under kills, failing writes and a second player.
#![cfg(unix)]

use std::fs;
use std::io::{Read, Write};
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, poll};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::{ADDER, Story, sums};

/// Only a failing test waits this many milliseconds.
const PATIENCE: u16 = 30_000;

/// A game that is being played through pipes.
pub struct Running {
    pub process: Child,
    pub text: String,
}

impl Running {
    /// `setup` is run by the shell first.
    pub fn start(story: &Story, setup: &str, options: &str) -> Self {
        let script = format!("{setup}\nexec \"$0\" play main.t3 --data-dir data {options}");
        let process = Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_clew")])
            .current_dir(story.0.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut running = Self {
            process,
            text: String::new(),
        };
        running.read_to(">");
        running
    }

    pub fn send(&mut self, lines: &str) {
        let input = self.process.stdin.as_mut().unwrap();
        input.write_all(lines.as_bytes()).unwrap();
    }

    pub fn enter(&mut self, line: &str) -> &str {
        self.send(&format!("{line}\n"));
        self.read_to(">")
    }

    pub fn read_to(&mut self, end: &str) -> &str {
        let (start, mut byte) = (self.text.len(), [0]);
        while !self.text[start..].ends_with(end) {
            let output = self.process.stdout.as_mut().unwrap();
            let ready = poll(
                &mut [PollFd::new(output.as_fd(), PollFlags::POLLIN)],
                PATIENCE,
            );
            assert!(
                ready == Ok(1) && output.read_exact(&mut byte).is_ok(),
                "{}",
                self.text
            );
            self.text.push(byte[0].into());
        }
        &self.text[start..]
    }

    /// Gives all that was shown.
    pub fn kill(mut self) -> String {
        self.process.kill().unwrap();
        let output = self.process.wait_with_output().unwrap();
        self.text + &String::from_utf8_lossy(&output.stdout)
    }
}

pub fn built_adder() -> Story {
    let story = Story::new(ADDER);
    assert_eq!(story.clew("build story/main.t -o main.t3", "").0, 0);
    story
}

pub fn data(story: &Story, entry: &str) -> PathBuf {
    story.0.path().join("data/main").join(entry)
}

#[test]
fn no_kill_loses_a_prompt_that_was_shown() {
    let story = built_adder();
    let (mut seed, mut shown) = (7_u64, 0);
    for _ in 0..25 {
        let mut game = Running::start(&story, "", "--continue");
        let resumed: u32 = sums(&game.text)[0].parse().unwrap();
        assert!(
            resumed == shown || resumed == shown + 1,
            "{shown}: {}",
            game.text
        );
        game.enter("1");
        game.send("1\n");
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
        std::thread::sleep(Duration::from_micros(seed >> 52));
        shown = sums(&game.kill()).last().unwrap().parse().unwrap();
    }
    let mut game = Running::start(&story, "", "--continue");
    assert_eq!(sums(game.enter("/undo 100")), ["0"]);
    game.kill();
}

#[test]
fn a_torn_record_is_left_out() {
    let story = Story::new(ADDER);
    story.play("--autosave", "1\n2\n");
    let journal = fs::read(data(&story, "autosave/1.t3v")).unwrap();
    // A turn ends with two copies of its index record. The first is cut short here.
    let mut markers = (0..journal.len()).filter(|&at| journal[at..].starts_with(b"CLWR"));
    let last_record = markers.next_back().unwrap();
    fs::write(data(&story, "autosave/1.t3v"), &journal[..last_record - 3]).unwrap();
    let text = story.play("--continue", "4\n");
    assert!(!text.contains("damaged"), "{text}");
    assert_eq!(sums(&text), ["1", "5"]);
    assert_eq!(sums(&story.play("--continue", "/undo\n")), ["5", "1"]);
    assert_eq!(sums(&story.play("--continue", "/redo\n")), ["1", "5"]);
}

#[test]
fn starting_anew_keeps_the_old_journal_even_if_it_is_damaged() {
    let story = Story::new(ADDER);
    story.play("--autosave", "1\n");
    assert_eq!(
        sums(&story.play("--autosave --new", "/restore autosave\n")),
        ["0", "1"]
    );
    fs::write(data(&story, "autosave/1.t3v"), "CLEWSAVE").unwrap();
    assert!(story.play("--continue", "").contains("cut off"));
    assert_eq!(
        fs::read(data(&story, "saves/autosave 2.t3v")).unwrap(),
        b"CLEWSAVE"
    );
}

#[test]
fn nothing_is_stored_off_a_terminal_unless_asked() {
    let story = Story::new(ADDER);
    story.play("", "1\n");
    assert!(!data(&story, "").exists());
}

#[test]
fn a_write_that_fails_harms_nothing() {
    let story = built_adder();
    let mut game = Running::start(&story, "", "--autosave");
    game.enter("1");
    game.enter("/save a");
    game.kill();

    let mut game = Running::start(&story, "ulimit -f 0", "--continue");
    game.read_to("prompt.]\n\n>");
    for line in ["2", "4", "/save a"] {
        game.enter(line);
    }
    assert!(game.enter("y").contains("Could not save \"a\""));
    let text = game.kill();
    assert!(
        text.matches("Autosave failed").count() == 1 && !text.contains("Saved"),
        "{text}"
    );

    assert_eq!(fs::read_dir(data(&story, "saves")).unwrap().count(), 1);
    let mut game = Running::start(&story, "", "--continue");
    game.enter("/restore a");
    assert_eq!(sums(&game.kill()), ["1", "1"]);
}

#[test]
fn autosave_catches_up_once_it_can() {
    let story = built_adder();
    let mut game = Running::start(&story, "", "--autosave");
    fs::rename(data(&story, "autosave"), data(&story, "away")).unwrap();
    game.send("1\n");
    game.read_to("prompt.]\n\n>");
    assert!(!game.enter("2").contains("Autosave"));
    fs::rename(data(&story, "away"), data(&story, "autosave")).unwrap();
    game.send("4\n");
    game.read_to("caught up.]\n\n>");
    game.kill();
    let mut game = Running::start(&story, "", "--continue");
    game.enter("/undo");
    assert_eq!(sums(&game.kill()), ["7", "3"]);
}

#[test]
fn two_players_keep_their_own_journals() {
    let story = built_adder();
    let mut games = [(); 2].map(|()| Running::start(&story, "", "--continue"));
    for _ in 0..3 {
        games[0].enter("1");
        games[1].enter("10");
    }
    drop(games.map(Running::kill));
    let mut game = Running::start(&story, "", "--continue");
    game.enter("/restore autosave");
    let text = game.kill();
    assert!(
        matches!(sums(&text)[..], ["30", "3"] | ["3", "30"]),
        "{text}"
    );
}

#[test]
fn an_interrupt_costs_one_turn_off_a_terminal_too() {
    let mut game = Running::start(&built_adder(), "", "");
    game.send("1\nspin\n");
    game.read_to("Spinning.");
    kill(Pid::from_raw(game.process.id() as i32), Signal::SIGINT).unwrap();
    game.read_to("taken back.]\n\n>");
    assert_eq!(sums(game.enter("2")), ["3"]);
    assert_eq!(game.process.wait().unwrap().code(), Some(130));
}

#[test]
fn a_game_that_was_quit_continues_before_the_question() {
    let story = Story::new(
        r#"for (local line = '', local sum = 0; line != nil; line = inputLine())
        {
            if (line is in ('Quit', 'bye', '3, bye') && ("Really quit? >", inputLine()) == 'y')
                return;
            if (line == 'q' && ("Sure? >", inputKey()) == 'j')
                return;
            "Sum <<sum += toInteger(line)>>.\n>";
        }"#,
    );
    for typed in ["4\nQuit\ny\n", "4\nbye\ny\n", "4\nq\nj"] {
        story.play("--autosave", typed);
        let text = story.play("--continue", "1\n");
        assert_eq!(sums(&text), ["4", "5"], "{text}");
    }
    story.play("--autosave", "4\n3, bye\ny\n");
    assert_eq!(sums(&story.play("--continue", "n\n")), ["7"]);
}

#[test]
fn players_at_once_lose_no_persistent_entry_and_no_slot() {
    const PLAYERS: usize = 3;
    const TURNS: usize = 30;
    let story = Story::new("");
    let source = r#"
        #include <tads.h>
        #include <clew.h>
        seen: Persistent words = [];
        main(args)
        {
            for (local line = ''; line != nil; line = inputLine())
            {
                if (line != '')
                    seen.words += line;
                "Sum <<seen.words.length()>>.\n>";
            }
        }"#;
    story.write("story/main.t", source);
    assert_eq!(story.clew("build story/main.t -o main.t3", "").0, 0);
    let mut games = [(); PLAYERS].map(|()| Running::start(&story, "", "--autosave"));
    for (player, game) in games.iter_mut().enumerate() {
        (0..TURNS).for_each(|turn| game.send(&format!("{player}-{turn}\n/save\n")));
    }
    for mut game in games {
        assert!(game.process.wait().unwrap().success());
    }
    let count = |folder| fs::read_dir(data(&story, folder)).unwrap().count();
    assert_eq!(count("saves"), PLAYERS * TURNS);
    assert_eq!(count("autosave"), PLAYERS * 2);
    let text = Running::start(&story, "", "").kill();
    assert_eq!(sums(&text), [(PLAYERS * TURNS).to_string()]);
}
