//! The author's tools on a terminal.

use std::fs;

use tempfile::TempDir;

use crate::player::Player;

#[test]
fn a_rebuild_keeps_the_half_typed_line_and_reaches_a_story_that_has_ended() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("echo.t");
    let save = |word: &str| {
        let main = format!(
            r#"for (local line = ''; line != 'end'; "{word} <<line>>.\n") {{ ">"; line = inputLine(); }}"#
        );
        fs::write(&path, format!("#include <tads.h>\nmain(args) {{ {main} }}")).unwrap();
    };
    save("Heard");
    let mut player = Player::watching(&path);
    player.enter("one", "Heard one.");
    player.enter_keys("tw", ">tw");
    save("Got");
    player.await_row("Got one.");
    player.enter("o", "Got two.");
    player.enter("/eval 6 * 7", "= 42");
    player.enter("end", "Got end.");
    save("Read");
    player.await_row("Read end.");
    save("\"");
    player.await_row("[The build failed, so play goes on in the old one.]");
}
