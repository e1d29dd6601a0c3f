//! Lines and single keys, both read through the line editor so that none typed ahead is lost.
//!
//! The editor cannot time out and does not report resizes, so a watcher thread interrupts it for
//! either. The half-typed line is noted at each keystroke and offered again.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::Validator;
use rustyline::{
    Cmd, ColorMode, ConditionalEventHandler, Config, Context, Editor, Event, EventContext,
    EventHandler, Helper, KeyEvent, RepeatCount,
};

use super::device::{Device, WAKING_KEY, Waker};
use super::words::Words;
use super::{device, keys};
use crate::player::frontend::Alarm;
use crate::player::interrupt;
use crate::storage::DiskStorage;

const HISTORY_LENGTH: usize = 1000;

/// How long to wait for the rest of an escape sequence, in milliseconds.
const ESCAPE_TIME: u16 = 50;

const RESIZE_CHECK: Duration = Duration::from_millis(100);

/// The editor misses a signal that comes while it is not blocked on the keyboard.
const SIGNAL_REPEAT: Duration = Duration::from_millis(5);

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Wanted {
    #[default]
    Line,
    /// A line for the player itself, which Ctrl-C declines.
    Reply,
    Key,
}

#[derive(PartialEq)]
pub enum Input {
    Line(String),
    Key(String),
    TimedOut,
    Alarmed,
    /// Ctrl-C with nothing typed.
    Interrupted,
    Redraw,
    Suspend,
    Ended,
}

pub struct Keyboard {
    editor: Editor<Assistant, FileHistory>,
    state: Shared,
    history_file: Option<PathBuf>,
    pub alarm: Option<Alarm>,
}

#[derive(Default)]
struct State {
    wanted: Wanted,
    /// The line being typed, left and right of the cursor.
    draft: (String, String),
    /// What a key that ended the editor stands for.
    caught: Option<Input>,
    /// Whether the watcher is interrupting the editor.
    signalled: bool,
}

impl State {
    fn draft(&self) -> String {
        format!("{}{}", self.draft.0, self.draft.1)
    }
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<State>>);

impl Shared {
    fn get(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Keyboard {
    pub fn new(data_folder: Option<&Path>) -> io::Result<Self> {
        let history_file = data_folder.map(|folder| folder.join("command-history.txt"));
        let config = Config::builder()
            .keyseq_timeout(Some(ESCAPE_TIME))
            .bracketed_paste(false)
            .color_mode(ColorMode::Forced);
        let config = config
            .max_history_size(HISTORY_LENGTH)
            .map_err(io::Error::other)?;
        let mut editor = Editor::with_config(config.build()).map_err(io::Error::other)?;
        let state = Shared::default();
        editor.bind_sequence(
            Event::Any,
            EventHandler::Conditional(Box::new(state.clone())),
        );
        editor.set_helper(Some(Assistant {
            words: Words::new(DiskStorage::new(data_folder)),
            state: state.clone(),
        }));
        if let Some(file) = &history_file {
            // A story that has not been played has no history.
            let _ = editor.load_history(file);
        }
        Ok(Self {
            editor,
            state,
            history_file,
            alarm: None,
        })
    }

    pub fn learn_words(&mut self, text: &str) {
        if let Some(assistant) = self.editor.helper_mut() {
            assistant.words.learn(text);
        }
    }

    pub fn draft(&self) -> String {
        self.state.get().draft()
    }

    pub fn offer(&mut self, text: &str) {
        self.state.get().draft = (text.to_owned(), String::new());
    }

    pub fn forget_draft(&mut self) {
        self.state.get().draft = Default::default();
    }

    pub fn read(
        &mut self,
        prompt: &(String, String),
        wanted: Wanted,
        deadline: Option<Instant>,
    ) -> Input {
        if self.alarm.as_ref().is_some_and(Alarm::is_ringing) {
            return Input::Alarmed;
        }
        self.state.get().wanted = wanted;
        let (left, right) = match wanted {
            Wanted::Line | Wanted::Reply => self.state.get().draft.clone(),
            Wanted::Key => Default::default(),
        };
        let (result, reason) = watched(&self.state, deadline, self.alarm.as_ref(), || {
            self.editor.readline_with_initial(prompt, (&left, &right))
        });
        let caught = self.state.get().caught.take();
        match (caught, result) {
            (Some(Input::Interrupted), _) if wanted == Wanted::Line && !self.draft().is_empty() => {
                self.forget_draft();
                Input::Redraw
            }
            (Some(input), _) => input,
            (None, Ok(line)) => {
                self.forget_draft();
                if wanted == Wanted::Line {
                    self.remember(&line);
                }
                Input::Line(line)
            }
            (None, Err(ReadlineError::Interrupted)) => reason.unwrap_or(Input::Interrupted),
            (None, Err(ReadlineError::Io(error))) if error.kind() == io::ErrorKind::InvalidData => {
                Input::Redraw
            }
            (None, Err(_)) => Input::Ended,
        }
    }

    fn remember(&mut self, line: &str) {
        if let Ok(true) = self.editor.add_history_entry(line)
            && let Some(file) = &self.history_file
            && file
                .parent()
                .is_some_and(|folder| std::fs::create_dir_all(folder).is_ok())
        {
            // Play goes on without a history file.
            let _ = self.editor.append_history(file);
        }
    }
}

/// Runs the editor, and interrupts it at the deadline, on a resize or at the alarm. Also says which.
fn watched<T>(
    state: &Shared,
    deadline: Option<Instant>,
    alarm: Option<&Alarm>,
    edit: impl FnOnce() -> T,
) -> (T, Option<Input>) {
    let (waker, size) = (Waker::for_this_thread(), device::size());
    let (finished, finish) = mpsc::channel::<()>();
    let check = alarm.map_or(RESIZE_CHECK, |_| Alarm::CHECK);
    let watch = move || {
        let mut reason = None;
        loop {
            let left = deadline.map(|at| at.saturating_duration_since(Instant::now()));
            let pause = match reason {
                Some(_) => SIGNAL_REPEAT,
                None => left.unwrap_or(check).clamp(SIGNAL_REPEAT, check),
            };
            if finish.recv_timeout(pause) != Err(RecvTimeoutError::Timeout) {
                return reason;
            }
            if deadline.is_some_and(|at| at <= Instant::now()) {
                reason = Some(Input::TimedOut);
            } else if alarm.is_some_and(Alarm::is_ringing) {
                reason = Some(Input::Alarmed);
            } else if device::size() != size {
                reason = Some(Input::Redraw);
            }
            if reason.is_some() {
                state.get().signalled = true;
                waker.wake();
            }
        }
    };
    let outcome = std::thread::scope(|scope| {
        let watcher = scope.spawn(watch);
        let result = edit();
        drop(finished);
        (result, watcher.join().ok().flatten())
    });
    state.get().signalled = false;
    interrupt::clear();
    outcome
}

impl ConditionalEventHandler for Shared {
    fn handle(&self, event: &Event, _: RepeatCount, _: bool, _: &EventContext) -> Option<Cmd> {
        let key = *event.get(0)?;
        let mut state = self.get();
        state.caught = Some(match key {
            WAKING_KEY if state.signalled => return Some(Cmd::Interrupt),
            // It was meant for a wait that had ended already.
            WAKING_KEY => return Some(Cmd::Noop),
            _ if key == KeyEvent::ctrl('C') => Input::Interrupted,
            _ if key == KeyEvent::ctrl('Z') && Device::CAN_SUSPEND => Input::Suspend,
            _ if key == KeyEvent::ctrl('L') => Input::Redraw,
            _ if state.wanted != Wanted::Key => return None,
            _ if key == KeyEvent::ctrl('D') => Input::Ended,
            _ => Input::Key(keys::name(key)),
        });
        // Any other way out of the editor drops what was typed ahead.
        Some(Cmd::AcceptLine)
    }
}

struct Assistant {
    words: Words,
    state: Shared,
}

impl Completer for Assistant {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok(self.words.complete(&line[..cursor]))
    }
}

impl Highlighter for Assistant {
    /// The editor calls this after every change and every move, which nothing else is told of.
    fn highlight_char(&self, line: &str, cursor: usize, _: CmdKind) -> bool {
        let mut state = self.state.get();
        // On its way out, the editor moves to the end of the line.
        let leaving = state.caught.is_some() || state.signalled && state.draft() == line;
        if state.wanted != Wanted::Key && !leaving {
            state.draft = (line[..cursor].to_owned(), line[cursor..].to_owned());
        }
        false
    }
}

impl Hinter for Assistant {
    type Hint = String;
}

impl Validator for Assistant {}

impl Helper for Assistant {}
