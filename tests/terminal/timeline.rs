//! Player commands, autosave and the ways of leaving, as they look on a terminal.

use nix::sys::signal::Signal;

use crate::player::Player;

fn status(turn: u32) -> String {
    format!("Shore{turn:>55}")
}

#[test]
fn banners_come_back_after_an_undo_a_load_and_a_resume() {
    let mut player = Player::start(60, &[]);
    player.enter("map", "  <@>");
    player.enter("/save here", "        [Saved \"here\".]");
    player.enter("/undo", "[Back 1 turn. This is the start.]");
    assert_eq!(player.rows()[0], status(1));
    assert!(!player.rows().concat().contains("<@>"));
    player.enter("/restore here", &status(2));
    assert!(player.rows()[2].starts_with("  <@>"));

    player.signal(Signal::SIGKILL);
    let mut player = player.play_again("", "Continue it? (Y/n) >");
    player.enter("", &status(2));
    assert!(player.rows()[2].starts_with("  <@>"));
    player.enter("/undo", &status(1));
}

#[test]
fn tab_completes_commands_and_slot_names() {
    let mut player = Player::start(60, &[]);
    player.enter("/save At the lamp", "[Saved \"At the lamp\".]");
    player.enter("/del\t At\t", "[Deleted \"At the lamp\".]");
}

#[test]
fn a_slash_opens_the_commands_over_a_menu() {
    let mut player = Player::start(60, &[]);
    player.enter("topic", "[More]");
    player.enter_keys(" ", " Hint 25");
    player.enter_keys("/", "/");
    player.enter("undo", "[Back 1 turn. This is the start.]");
    player.enter("keys", "Press three keys.");
    player.await_editor("");
    player.enter_keys("/\x03a//\rb", "b");
    assert!(
        player.rows().concat().contains("a///b"),
        "{:#?}",
        player.rows()
    );
}

#[test]
fn the_story_saves_to_the_same_list() {
    let mut player = Player::start(60, &[]);
    player.enter("one", "You said one.");
    player.enter("/save slot", "[Saved \"slot\".]");
    player.enter("two", "You said two.");
    player.enter("save\r../own", "Stored.");
    player.enter(
        "save\r../own",
        "\"../own\" already exists. Replace it? (y/N) >",
    );
    player.enter("", "Not stored.");
    player.enter("three", "You said three.");
    player.enter("restore", "Restore which? (Enter for 1, 0 cancels) >");
    player.enter("", "The last word was two.");
    player.enter(
        "restore\r2",
        "[Restored \"slot\". This is turn 1, after \"one\".]",
    );
    player.press("/restore\r");
    player.await_editor("Restore which?");
    assert!(player.rows().concat().contains("1 turn, Shore"));
    player.enter_keys("\x03", "[Nothing was restored.]");
}

#[test]
fn neither_a_failure_nor_the_end_is_final() {
    let mut player = Player::start(60, &[]);
    player.enter("fail", "[That turn was taken back.]");
    assert_eq!(player.rows().concat().matches("The lamp broke.").count(), 1);
    player.enter("quit", "Goodbye.");
    player.enter("/undo", "[Back 1 turn. This is the start.]");
    player.enter("again", "You said again.");
    player.press("quit\r\r");
    assert_eq!(player.exit_code(), Some(0));
    assert!(player.terminal_is_sane());
}

#[test]
fn declining_to_continue_keeps_the_old_game() {
    let mut player = Player::start(60, &[]);
    player.enter("one", "You said one.");
    player.press("\x04");
    let mut player = player.play_again("", "Continue it? (Y/n) >");
    player.enter("n", "[An earlier game is kept as the slot \"autosave\".]");
    player.enter("/restore autosave", &status(2));
}

#[test]
fn a_hang_up_loses_nothing() {
    let mut player = Player::start(60, &[]);
    player.enter("one", "You said one.");
    let mut player = player.hang_up("[Continuing. This is turn 1, after \"one\".]");
    player.enter("two", &status(3));
}

#[test]
fn control_z_hands_the_terminal_back_and_keeps_the_line() {
    let mut player = Player::shell();
    player.enter_keys("ab", ">ab");
    player.enter_keys("\x1a", "ready");
    player.enter("echo $((6 * 7))", "42");
    player.await_row("readyecho $((6 * 7))");
    player.press("fg\r");
    player.enter("c", "You said abc.");
}
