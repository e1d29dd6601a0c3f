//! A story on the bench: it takes a line at a time as it would under `clew test`, and can be put
//! back exactly as it was.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use clew_compiler::run_time::DynamicCompiler;
use clew_vm::console::{Answer, Button, Logs, Piece, Request, Screen, Sink};
use clew_vm::host::{Environment, Files, MemoryStorage, RunTimeCompiler, Storage};
use clew_vm::{Failure, Halt, Host, Options, Vm, survey};

use crate::environment::SystemEnvironment;
use crate::files::DiskFiles;
use crate::player::unattended::{MOST_KEYS, Scratch, printed_error, test_options};
use crate::story::Story;

/// More of a turn's text than this is dropped.
const MOST_TEXT: usize = 1 << 18;

const WATCH_INTERVAL: Duration = Duration::from_millis(100);

/// When a turn counts as endless. The time is for loops whose few steps each take long.
#[derive(Clone, Copy, PartialEq)]
pub struct Patience {
    pub steps: u64,
    pub time: Duration,
}

impl Patience {
    pub fn of(steps: u64) -> Self {
        const LEAST_STEPS_PER_SECOND: u64 = 20_000_000;
        let time = Duration::from_secs((steps / LEAST_STEPS_PER_SECOND).max(10));
        Self { steps, time }
    }
}

pub struct Rig {
    pub vm: Vm,
    request: Request,
    watch: Arc<Watch>,
    _scratch: Scratch,
}

#[derive(Clone)]
pub struct Mark {
    pub machine: survey::Mark,
    request: Request,
    environment: SystemEnvironment,
}

pub struct Turn {
    pub text: String,
    pub outcome: Outcome,
    /// The story moved along its timeline, of which a mark keeps nothing.
    pub has_travelled: bool,
}

pub enum Outcome {
    Prompt,
    Finished,
    /// The story wants what a transcript cannot give: a file, or keys for a menu.
    Stuck,
    /// A run-time error, even if the story printed it and went on.
    Failed(Failure),
    Endless(Failure),
}

impl Rig {
    /// Call [`Rig::run`] next, for the opening.
    pub fn new(story: &Story, patience: Patience) -> io::Result<Self> {
        let scratch = Scratch::beside(story)?;
        let bench = Bench {
            text: String::new(),
            logs: Logs::default(),
            files: scratch.files()?,
            storage: MemoryStorage::default(),
            environment: SystemEnvironment::repeatable(),
        };
        let options = Options {
            coverage: true,
            history_budget: usize::MAX,
            ..test_options(story)
        };
        let vm = Vm::new(story.image.clone(), Box::new(bench), options)
            .map_err(|error| io::Error::other(error.to_string()))?;
        let watch = Arc::default();
        let (watched, interrupt) = (Arc::downgrade(&watch), vm.interrupt_flag());
        std::thread::spawn(move || keep_watch(&watched, &interrupt));
        let mut rig = Self {
            vm,
            request: Request::Line,
            watch,
            _scratch: scratch,
        };
        rig.set_patience(patience);
        Ok(rig)
    }

    pub fn set_patience(&mut self, patience: Patience) {
        self.vm.set_step_limit(Some(patience.steps));
        let checks = patience.time.div_duration_f32(WATCH_INTERVAL) as u64;
        self.watch.most_checks.store(checks, Ordering::Relaxed);
    }

    /// The story must be at a prompt.
    pub fn mark(&mut self) -> Mark {
        Mark {
            machine: self.vm.mark(&self.request),
            request: self.request.clone(),
            environment: self.bench().environment.clone(),
        }
    }

    pub fn return_to(&mut self, mark: &Mark) {
        self.vm.return_to_mark(&mark.machine);
        self.request = mark.request.clone();
        self.bench().environment = mark.environment.clone();
    }

    pub fn enter(&mut self, line: &str) -> Turn {
        let answer = match &self.request {
            Request::Dialog(dialog) => {
                let (line, mut buttons) = (line.to_lowercase(), self.buttons().into_iter());
                let is_shortcut = |it: &Button| {
                    it.shortcut()
                        .is_some_and(|it| it.to_lowercase().eq(line.chars()))
                };
                let index = (dialog.buttons.iter().position(is_shortcut)).or(buttons
                    .position(|label| !line.is_empty() && label.to_lowercase().starts_with(&line)));
                index.map(|index| Answer::Button(index as u32 + 1))
            }
            _ => Some(Answer::Line(line.strip_prefix('/').unwrap_or(line).into())),
        };
        match answer.map(|answer| self.vm.answer(answer)) {
            Some(Ok(())) => self.run(),
            _ => Turn {
                text: String::new(),
                outcome: Outcome::Stuck,
                has_travelled: false,
            },
        }
    }

    /// The only lines that will do, if the story is showing a dialog.
    pub fn buttons(&self) -> Vec<String> {
        let Request::Dialog(dialog) = &self.request else {
            return Vec::new();
        };
        let buttons = dialog.buttons.iter();
        buttons.map(|button| button.0.replace('&', "")).collect()
    }

    /// Runs up to the next line of input.
    pub fn run(&mut self) -> Turn {
        self.vm.forget_reached();
        self.vm.interrupt_flag().store(false, Ordering::Relaxed);
        self.watch.turn.fetch_add(1, Ordering::Relaxed);
        let (outcome, has_travelled) = self.run_past_pauses();
        self.watch.turn.fetch_add(1, Ordering::Relaxed);
        let text = std::mem::take(&mut self.bench().text);
        let outcome = match (outcome, printed_error(self.vm.take_errors(), &text)) {
            (Outcome::Failed(failure), _) | (_, Some(failure)) => Outcome::Failed(failure),
            (outcome, None) => outcome,
        };
        Turn {
            text,
            outcome,
            has_travelled,
        }
    }

    fn run_past_pauses(&mut self) -> (Outcome, bool) {
        let mut has_travelled = false;
        for _ in 0..MOST_KEYS {
            let request = match self.vm.run() {
                Halt::Waiting(request) => request,
                Halt::Moved(_) => {
                    has_travelled = true;
                    continue;
                }
                Halt::Finished => return (Outcome::Finished, has_travelled),
                Halt::Failed(failure) if failure.interrupted => {
                    return (Outcome::Endless(failure), has_travelled);
                }
                Halt::Failed(failure) => return (Outcome::Failed(failure), has_travelled),
            };
            let answer = match request {
                Request::TimedLine { timeout: Some(_) } => Answer::NoTimeout,
                Request::Key | Request::Event { .. } => Answer::Key(" ".into()),
                Request::More | Request::Delay(_) => Answer::Done,
                Request::File(_) => break,
                Request::Line | Request::TimedLine { .. } | Request::Dialog(_) => {
                    self.request = request;
                    return (Outcome::Prompt, has_travelled);
                }
            };
            if self.vm.answer(answer).is_err() {
                break;
            }
        }
        (Outcome::Stuck, has_travelled)
    }

    fn bench(&mut self) -> &mut Bench {
        let bench = self.vm.host_mut();
        bench.expect("a rig's machine is made with a bench")
    }
}

#[derive(Default)]
struct Watch {
    /// Odd while a turn runs.
    turn: AtomicU64,
    most_checks: AtomicU64,
}

/// Interrupts a turn that takes too long, until the rig is dropped.
fn keep_watch(watched: &Weak<Watch>, interrupt: &AtomicBool) {
    let (mut last_turn, mut checks) = (0, 0);
    while let Some(watch) = watched.upgrade() {
        let turn = watch.turn.load(Ordering::Relaxed);
        checks = if turn == last_turn { checks + 1 } else { 0 };
        last_turn = turn;
        if turn % 2 == 1 && checks >= watch.most_checks.load(Ordering::Relaxed) {
            interrupt.store(true, Ordering::Relaxed);
        }
        std::thread::sleep(WATCH_INTERVAL);
    }
}

struct Bench {
    text: String,
    logs: Logs,
    files: DiskFiles,
    storage: MemoryStorage,
    environment: SystemEnvironment,
}

impl Sink for Bench {
    fn put(&mut self, piece: &Piece<'_>) {
        if self.text.len() < MOST_TEXT {
            self.text += match piece {
                Piece::Text(text, _) => text,
                Piece::Space(_) | Piece::Tab(_) => " ",
                Piece::EndLine | Piece::BlankLine | Piece::Newlines(_) | Piece::Clear => "\n",
                _ => "",
            };
        }
    }
}

impl Screen for Bench {
    fn logs(&mut self) -> Option<&mut Logs> {
        Some(&mut self.logs)
    }
}

impl Host for Bench {
    fn compiler(&self) -> Option<&'static dyn RunTimeCompiler> {
        Some(&DynamicCompiler)
    }

    fn screen(&mut self) -> &mut dyn Screen {
        self
    }

    fn files(&mut self) -> Option<&mut dyn Files> {
        Some(&mut self.files)
    }

    fn storage(&mut self) -> Option<&mut dyn Storage> {
        Some(&mut self.storage)
    }

    fn environment(&mut self) -> Option<&mut dyn Environment> {
        Some(&mut self.environment)
    }
}
