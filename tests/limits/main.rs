//! Each limit in `docs/limits.md`, from both sides, and the soak.
#![cfg(unix)]

mod building;
mod files;
mod long_game;
mod running;

#[allow(dead_code)]
#[path = "../state/game.rs"]
mod game;

use std::process::Command;
use std::{env, thread};

/// Runs the calling test again in a process that has 3 GB of memory and a minute of processor time.
fn capped(test: impl FnOnce()) {
    const MARK: &str = "CLEW_TEST_IS_CAPPED";
    if env::var_os(MARK).is_some() {
        return test();
    }
    let output = Command::new("sh")
        .args([
            "-c",
            "ulimit -d 3000000 && ulimit -t 60 && exec \"$0\" --exact \"$1\"",
        ])
        .arg(env::current_exe().unwrap())
        .arg(thread::current().name().unwrap())
        .env(MARK, "1")
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(
        printed.contains("ok. 1 passed"),
        "{}\n{printed}",
        output.status
    );
}
