//! `clew play --watch`, through pipes.

use std::fs;
use std::io::{Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::{COUNTER, Desk, TALE};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

struct Watching {
    desk: Desk,
    process: Child,
    output: Receiver<u8>,
}

impl Watching {
    fn start(desk: Desk) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        let process = (desk.command(&["play", "--watch", "--autosave", "--data-dir", "data"]))
            .stdin(Stdio::piped())
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .spawn()
            .unwrap();
        let (sender, output) = mpsc::channel();
        let bytes = std::io::BufReader::new(reader)
            .bytes()
            .map_while(Result::ok);
        std::thread::spawn(move || bytes.for_each(|byte| sender.send(byte).unwrap_or(())));
        Self {
            desk,
            process,
            output,
        }
    }

    /// Gives what came on the way.
    #[track_caller]
    fn expect(&self, end: &str) -> String {
        let mut bytes = Vec::new();
        while !bytes.ends_with(end.as_bytes()) {
            match self.output.recv_timeout(PATIENCE) {
                Ok(byte) => bytes.push(byte),
                Err(_) => panic!("no {end:?} in:\n{}", String::from_utf8_lossy(&bytes)),
            }
        }
        String::from_utf8(bytes).unwrap()
    }

    #[track_caller]
    fn enter(&mut self, lines: &str, end: &str) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{lines}").unwrap();
        self.expect(end);
    }

    fn edit(&self, name: &str, old: &str, new: &str) {
        self.desk
            .write(name, &self.desk.read(name).replace(old, new));
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
fn each_way_of_saving_repeats_the_last_command_in_the_same_game() {
    let mut game = Watching::start(Desk::with(TALE));
    game.expect("Once.");
    game.edit("tale.t", "Once.", "Twice.");
    game.expect("Twice.");
    game.enter("take cup\nnorth", "Muddy.");
    game.edit("tale.t", "Muddy.", "Dusty.");
    game.expect("[Rebuilt.]\n\n>north\nYard\nDusty.");

    let (source, draft) = (game.desk.path("tale.t"), game.desk.path("draft"));
    let text = game.desk.read("tale.t");
    fs::write(&draft, text.replace("Dusty.", "Frozen.")).unwrap();
    fs::rename(&draft, &source).unwrap();
    game.expect(">north\nYard\nFrozen.");
    fs::rename(&source, game.desk.path("tale.t~")).unwrap();
    fs::write(&source, text.replace("Dusty.", "Flooded.")).unwrap();
    game.expect(">north\nYard\nFlooded.");
    game.enter("i\n/eval world.turnCount", "carrying a cup.\n\n>= 3");
}

#[test]
fn a_build_that_fails_is_shown_and_play_goes_on() {
    let mut game = Watching::start(Desk::with(&TALE.replace("= yard", "= ) yard")));
    game.expect("Waiting for a source file");
    game.edit("tale.t", "= ) yard", "= yard");
    game.expect("Bare.");
    game.edit("tale.t", "\"Chipped.\"", "\"Whole.");
    assert!(game.expect("goes on in the old one.]").contains("tale.t:5"));
    game.enter("x cup", "Chipped.");
    game.edit("tale.t", "\"Whole.", "\"Whole.\"");
    game.expect(">x cup\nWhole.");
}

#[test]
fn a_turn_that_failed_is_the_one_to_repeat() {
    let mut game = Watching::start(Desk::with(
        &COUNTER.replace("(line)>>", "(line) * 3 / (3 - line.length())>>"),
    ));
    game.enter("/eval tally.count = 1000\n100", "taken back.]");
    game.desk.write("tale.t", COUNTER);
    game.expect(">100\nCount 1100.");
}

#[test]
fn a_game_that_cannot_be_carried_over_leaves_the_build_to_restart() {
    let mut game = Watching::start(Desk::with(COUNTER));
    game.enter("1\n2\n3", "Count 6.");
    game.desk.write(
        "tale.t",
        &COUNTER.replace("'end'", "'1'").replace("Count", "Total"),
    );
    game.expect("cannot be carried over");
    game.enter("4", "Count 10.");
    game.enter("/restart", "kept as the slot \"autosave\"");
    game.expect("Total 0.");
}

#[test]
fn included_files_in_other_folders_are_watched() {
    let desk = Desk::with(&format!(
        "#include \"parts/words.h\"{}",
        COUNTER.replace("Count", "<<WORD>>")
    ));
    desk.write("parts/words.h", "#define WORD 'Sum'\n");
    let mut game = Watching::start(desk);
    game.enter("2\n3", "Sum 5.");
    game.edit("parts/words.h", "Sum", "Total");
    assert!(game.expect(">3\nTotal 5.").contains("first differs"));
}

#[test]
fn rebuilds_keep_only_the_latest_program() {
    let mut game = Watching::start(Desk::with(COUNTER));
    game.enter("2\n3", "Count 5.");
    for (old, new) in [("Count", "Total"), ("Total", "Sum")] {
        game.edit("tale.t", old, new);
        game.expect(&format!(">3\n{new} 5."));
    }
    game.enter("/save a", "Saved");
    let directories = fs::read_dir(game.desk.path("data")).unwrap();
    let files = directories.flat_map(|it| fs::read_dir(it.unwrap().path().join("programs")));
    let paths = files.flatten().map(|entry| entry.unwrap().path());
    assert_eq!(
        paths.filter(|it| it.extension().unwrap() == "t3z").count(),
        1
    );
}
