//! Real-time threads, with the player's timeouts as the only clock.

use clew_vm::Options;
use clew_vm::console::{Answer, Request};

use crate::game::{Disk, Game, build, repository};

fn start() -> Game {
    let image = build(&repository("tests/state/clock.t"));
    let mut game = Game::new(&image, Disk::default(), &Options::default());
    assert_eq!(game.run(), ">");
    game
}

/// Lets the wait run out, which must take this long.
fn wait(game: &mut Game, milliseconds: u32) -> String {
    assert_eq!(game.request.as_ref().unwrap().timeout(), Some(milliseconds));
    game.answer(Answer::Timeout(String::new()))
}

#[test]
fn threads_run_within_one_prompt_and_come_back_with_it() {
    let mut game = start();
    assert_eq!(wait(&mut game, 1000), "Bell 1. >");
    assert_eq!(wait(&mut game, 1000), "Bell 2. >");
    assert_eq!(wait(&mut game, 500), "Drip 1. >");
    assert_eq!(game.vm.prompts().count(), 1);

    assert_eq!(game.enter("stop"), "Drip is alive. >");
    assert_eq!(wait(&mut game, 2500), "Drip 2. >");
    assert_eq!(game.vm.undo(1), Ok(1));
    game.run();
    assert_eq!(wait(&mut game, 500), "Bell 3. >");
}

#[test]
fn the_story_gets_its_own_timeouts_and_keys() {
    let mut game = start();
    game.enter("hurry");
    assert_eq!(wait(&mut game, 1000), "Bell 1.");
    assert_eq!(wait(&mut game, 500), "Too late. Drip is alive. >");
    game.enter("key");
    assert_eq!(wait(&mut game, 500), "Bell 2. Key");
    assert_eq!(game.answer(Answer::Link("ignored".into())), "");
    assert_eq!(game.answer(Answer::Key("x".into())), "x. Drip is alive. >");
}

#[test]
fn a_player_without_timeouts_gets_the_plain_request() {
    let mut game = start();
    assert_eq!(game.answer(Answer::NoTimeout), "");
    assert_eq!(game.request, Some(Request::Line));
    assert_eq!(game.enter("look"), "Drip is alive. >");
    assert_eq!(game.vm.prompts().count(), 2);
}

#[test]
fn only_a_thread_that_asks_is_saved() {
    let mut game = start();
    wait(&mut game, 1000);
    let slot = game.vm.save_slot(None).unwrap();
    let mut game = start();
    game.load(&slot);
    assert_eq!(wait(&mut game, 1000), "Bell 2. >");
    assert_eq!(wait(&mut game, 1000), "Bell 3. >");
    assert_eq!(game.enter("stop"), "Drip is gone. >");
    assert_eq!(game.request, Some(Request::Line));
}
