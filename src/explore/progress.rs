//! Tells on standard error how the search is going.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use super::guide::Guide;
use super::report::counted;
use super::search::Search;
use crate::output::remark;

/// Off a terminal, where each report is a line of its own.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

const CLEAR_LINE: &str = "\r\x1b[K";

pub struct Progress {
    started: Instant,
    next_log: Duration,
    is_terminal: bool,
}

impl Progress {
    pub fn new(started: Instant) -> Self {
        Self {
            started,
            next_log: LOG_INTERVAL,
            is_terminal: io::stderr().is_terminal(),
        }
    }

    pub fn show(&mut self, search: &mut Search, guide: &Guide) {
        let time = self.started.elapsed();
        self.clear();
        for news in search.findings.news.drain(..) {
            let headline = news.headline(guide);
            remark(&format!("{:5.1} s  {headline}", time.as_secs_f32()));
        }
        let status = format!(
            "{:5.1} s  {}, {}, {} shown",
            time.as_secs_f32(),
            counted(search.commands as usize, "command"),
            counted(search.room_count(), "room"),
            counted(search.passage_count(), "passage"),
        );
        if self.is_terminal {
            let _ = write!(io::stderr(), "{status}");
        } else if time >= self.next_log {
            remark(&status);
            self.next_log += LOG_INTERVAL;
        }
    }

    pub fn clear(&self) {
        if self.is_terminal {
            let _ = write!(io::stderr(), "{CLEAR_LINE}");
        }
    }
}
