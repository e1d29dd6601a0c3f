//! What the console needs from its host.

use super::{Layout, Logs, Piece, Sink};

/// The main window, with what goes with it. Only [`Sink::put`] is required.
///
/// The status line and banners are not sent here: a host that shows them reads them from the
/// console whenever the story waits.
pub trait Screen: Sink {
    fn features(&self) -> Features {
        Features::default()
    }

    /// Shows buffered text now.
    fn flush(&mut self) {}

    /// Ends a line of input that timed out. With `forget`, its text is not offered again.
    fn cancel_line(&mut self, _forget: bool) {}

    /// The open log files. Without them, logs are accepted and discarded.
    fn logs(&mut self) -> Option<&mut Logs> {
        None
    }

    /// Takes input from a command or event script until it ends. False if scripts are unsupported.
    fn start_script(&mut self, _file: &[u8], _mode: ScriptMode) -> bool {
        false
    }

    /// Abandons the innermost script.
    fn stop_script(&mut self) {}

    /// How the innermost script is being read, if there is one.
    fn script_mode(&self) -> Option<ScriptMode> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features {
    pub banners: bool,
    /// The room that the main window and the banners share.
    pub columns: usize,
    pub rows: usize,
}

impl Default for Features {
    fn default() -> Self {
        Self {
            banners: false,
            columns: 80,
            rows: 24,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScriptMode {
    /// Nothing is displayed while the script runs.
    pub quiet: bool,
    /// Output is not paged.
    pub nonstop: bool,
    /// The script holds events of every kind, and not only lines. The reader works this out.
    pub events: bool,
}

/// Collects the main window as plain text.
impl Screen for Layout<String> {}

/// Discards everything.
impl Screen for () {}

impl Sink for () {
    fn put(&mut self, _piece: &Piece<'_>) {}
}
