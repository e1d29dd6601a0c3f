//! Plays `story.t` through a pseudo-terminal and looks at the screen.
#![cfg(unix)]

mod player;
mod timeline;
mod tools;

use nix::sys::signal::Signal;
use player::Player;
use vt100::Color;

#[test]
fn the_status_line_stays_on_top() {
    let mut player = Player::start(40, &[]);
    player.enter("hello", "You said hello.");
    player.await_row(&format!("Shore{:>35}", 2));
    assert_eq!(
        player.rows()[1..6],
        [
            "A lighthouse keeper waves.",
            "",
            ">hello",
            "You said hello.",
            ""
        ]
    );
    assert!(player.cell("Shore").inverse());
}

#[test]
fn markup_shows_as_styles_and_structure() {
    let mut player = Player::start(60, &[]);
    player.enter("styles", "[2Jsafe");
    player.await_row("bold slanted red bird [x gull]");
    player.await_row("  • second");
    assert!(player.cell("bold").bold() && player.cell("slanted").italic());
    assert_eq!(player.cell("red").fgcolor(), Color::Idx(196));
}

#[test]
fn no_color_is_respected() {
    let mut player = Player::start(60, &[("NO_COLOR", "1")]);
    player.enter("styles", "[2Jsafe");
    assert!(player.cell("bold").bold());
    assert_eq!(player.cell("red").fgcolor(), Color::Default);
}

#[test]
fn text_follows_a_resize_and_keeps_the_half_typed_line() {
    let mut player = Player::start(60, &[]);
    player.enter("prose", &format!("{}end", "wave ".repeat(6)));
    player.enter_keys("ab", ">ab");
    player.resize(25);
    player.await_row("wave wave wave wave wave");
    player.enter("c", "You said abc.");
}

#[test]
fn long_output_is_paged_and_reaches_the_scrollback_once() {
    let mut player = Player::start(40, &[]);
    player.enter("long", "[More]");
    player.await_row("Step 1.");
    player.enter_keys(" ", "Step 30.");
    player.enter_keys(" ", "Step 40.");
    player.enter("/quit", ">/quit");
    let all = player.all_rows();
    let steps: Vec<_> = all
        .iter()
        .filter(|row| row.starts_with("Step"))
        .cloned()
        .collect();
    assert_eq!(
        steps[..20],
        (1..=20)
            .map(|step| format!("Step {step}."))
            .collect::<Vec<_>>()
    );
    assert_eq!(steps.len(), 40);
    assert!(
        !all.iter()
            .any(|row| row.contains("Shore") || row.contains("More"))
    );
}

#[test]
fn keys_have_their_portable_names_even_when_typed_ahead() {
    let mut player = Player::start(40, &[]);
    player.enter_keys("keys\r\x1b[Aé\x1b[6~next\r", "You said next.");
    ["[up]", "é", "[page down]"]
        .iter()
        .for_each(|key| player.await_row(key));
}

#[test]
fn a_grid_stands_beside_the_main_window() {
    let mut player = Player::start(40, &[]);
    player.enter("map", "        Beside the map.");
    player.await_row("  <@>");
    player.enter("on", "        You said on.");
}

#[test]
fn a_timeout_keeps_the_line_and_the_cursor() {
    let mut player = Player::start(40, &[]);
    player.enter("timed", "Now:");
    player.enter_keys("abd\x1b[Dc", "A gull cries.");
    player.enter("x", "Got abcxd.");
}

#[test]
fn a_pause_waits_before_the_screen_is_cleared() {
    let mut player = Player::start(40, &[]);
    player.enter("pause", "[More]");
    player.await_row("Before.");
    player.enter_keys(" ", "After.");
    assert_eq!(player.rows()[1], "After.");
}

#[test]
fn tab_completes_seen_words_and_history_outlasts_the_game() {
    let mut player = Player::start(40, &[]);
    player.enter("x ligh\t", "You said x lighthouse.");
    player.enter_keys("\x04", "Goodbye.");
    let mut player = player.play_again("--new", ">");
    player.enter("\x1b[A", "You said x lighthouse.");
}

#[test]
fn control_c_never_leaves_the_terminal_raw() {
    let mut player = Player::start(60, &[]);
    player.enter_keys("typo", ">typo");
    player.enter("\x03fixed", "You said fixed.");
    player.enter_keys("a", ">a");
    player.enter_keys("\x7f\x03", "[Press Ctrl-D to leave the story.]");
    player.enter("spin", "Spinning.");
    player.enter_keys("\x03", "[That turn was taken back.]");
    player.enter("on", "You said on.");
    player.press("\x04");
    assert_eq!(player.exit_code(), Some(0));
    assert!(player.terminal_is_sane());
}

#[test]
fn a_menu_covers_the_main_window_and_is_paged() {
    let mut player = Player::start(40, &[]);
    player.enter("topic", "[More]");
    assert_eq!(player.rows()[1..3], [">Hint 1", " Hint 2"]);
    player.enter_keys(" ", " Hint 25");
    player.enter_keys(" ", "Done.");
    assert_eq!(player.rows()[1], "A lighthouse keeper waves.");
}

#[test]
fn being_killed_leaves_the_terminal_sane() {
    let mut player = Player::start(40, &[]);
    player.enter_keys("a", ">a");
    player.signal(Signal::SIGTERM);
    assert_eq!(player.exit_code(), None);
    assert!(player.terminal_is_sane());
}
