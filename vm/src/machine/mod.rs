//! The machine: its state, and the loop that the player drives.

mod branch;
mod call;
mod convert;
pub(crate) mod frame;
mod interpret;
mod memory;
mod operators;
mod start;
mod suspended;
mod task;
mod throw;
mod trace;

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clew_image::Image;

pub use call::Call;
pub use convert::{Gather, Radix};
pub use frame::{Activation, Frame, WATCHED};
pub use memory::Finalize;
pub use start::{Start, preinit};
pub use suspended::Suspended;
pub use task::{Callback, Rerun, Resume, Running, Step};
pub use throw::Raise;
pub use trace::{Failure, Location};

use self::frame::{STACK_LIMIT, Stack};
use self::interpret::Exit;
use crate::code::{Coverage, FINISHED_PC, SELF, translate};
use crate::console::{Answer, Console, Request};
use crate::error::{Reason, Result, Stop};
use crate::heap::Heap;
use crate::history::{History, Timeline};
use crate::host::Host;
use crate::intrinsics::{Catalog, Idle, LastMatch, Task, Tentatively, TextCaches, catalog};
use crate::program::{LoadError, Loader, Program};
use crate::random::Random;
use crate::save::{Archive, Loaded, PersistentData, Story, UpdatePolicy, Updates};
use crate::value::{FunctionId, PropId, Value};

pub struct Vm {
    pub(crate) heap: Heap,
    pub(crate) program: Program,
    pub(crate) catalog: &'static Catalog,
    pub(crate) history: History,
    pub(crate) timeline: Timeline,
    pub(crate) globals: Globals,
    pub(crate) host: Box<dyn Host>,
    pub(crate) options: Options,

    pub(crate) stack: Stack,
    pub(crate) frames: Vec<Frame>,
    /// One for each frame that belongs to a task. Boxed, because each step takes one out and back.
    #[allow(clippy::vec_box)]
    pub(crate) tasks: Vec<Box<Running>>,
    /// The start of the innermost frame's window, and its next instruction.
    pub(crate) origin: u32,
    pub(crate) pc: u32,
    stack_limit: u32,

    /// The player's answer, for the intrinsic that waited for it.
    pub(crate) answer: Option<Answer>,
    asked: Vec<Value>,
    asked_next: usize,
    /// For building strings without allocating.
    pub(crate) buffer: String,
    pub(crate) text_caches: TextCaches,
    pub(crate) interrupt: Arc<AtomicBool>,
    /// How many more times the interpreter may look up before the turn counts as endless.
    polls_left: u64,
    /// The latest exception, and where it was first thrown.
    last_throw: (Value, Vec<(FunctionId, u32)>),
    /// An error that has reached the story's last handler, which is about to end the story.
    pub(crate) pending_failure: Option<Failure>,

    pub(crate) archive: Archive,
    pub(crate) persistent: PersistentData,
    pub(crate) updates: Updates,
    pub(crate) notices: Vec<String>,
    pub(crate) errors: Vec<Failure>,
    /// `SplashObject`s have had their turn.
    pub(crate) has_started: bool,
}

/// The state that is neither in objects nor on the stack. A checkpoint clones it.
#[derive(Clone)]
pub(crate) struct Globals {
    pub console: Console,
    pub logs: std::rc::Rc<crate::console::LogSettings>,
    pub random: Random,
    /// The tick clock as it was last read, in milliseconds.
    pub ticks: u32,
    pub display_function: Value,
    pub display_method: Option<PropId>,
    /// The highest property that the image or `t3AllocProp` has used.
    pub last_prop: u16,
    /// The depth of each frame that a `StackFrameDesc` describes, and the Vector for its registers.
    pub watchers: Vec<(usize, Value)>,
    /// What `t3GetGlobalSymbols` has made: the symbols and the macros.
    pub symbol_tables: [Value; 2],
    pub last_match: Option<LastMatch>,
}

impl Globals {
    pub fn new(program: &Program, random: Random) -> Globals {
        Globals {
            console: Console::default(),
            logs: Default::default(),
            random,
            ticks: 0,
            display_function: Value::NIL,
            display_method: None,
            last_prop: program.last_prop,
            watchers: Vec::new(),
            symbol_tables: [Value::NIL; 2],
            last_match: None,
        }
    }

    pub fn trace(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.display_function);
        visit(self.last_match.map(|last| last.subject).into());
        self.symbol_tables.into_iter().for_each(&mut *visit);
        self.watchers
            .iter()
            .for_each(|&(_, registers)| visit(registers));
    }
}

#[derive(Clone)]
pub struct Options {
    /// The image's name as the player gave it, then the story's arguments.
    pub arguments: Vec<String>,
    /// A saved game to start from, by the name that the story is to restore.
    pub saved_game: Option<String>,
    /// What saves are marked with, and checked against.
    pub story: Story,
    pub update_policy: UpdatePolicy,
    pub random: Random,
    /// What `t3GetVMPreinitMode` reports.
    pub preinit: bool,
    /// Whether each prompt joins the timeline. Only benchmarks have a reason to turn this off.
    pub checkpoints: bool,
    /// Bytes that the story's objects may take.
    pub memory_limit: usize,
    /// Bytes that checkpoints may take in memory before the least recently used are archived.
    pub history_budget: usize,
    /// Collects garbage at every chance, to test the collector.
    pub collect_always: bool,
    /// Roughly how many calls and loop turns one run may take before it is interrupted.
    pub step_limit: Option<u64>,
    /// Notes which code runs, for [`Vm::take_reached`].
    pub coverage: bool,
    /// Notes each `RuntimeError` that is thrown, for [`Vm::take_errors`].
    pub note_errors: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            arguments: vec!["story.t3".into()],
            saved_game: None,
            story: Story::default(),
            update_policy: UpdatePolicy::Strict,
            random: Random::unseeded(),
            preinit: false,
            checkpoints: true,
            memory_limit: 2 << 30,
            history_budget: 256 << 20,
            collect_always: false,
            step_limit: None,
            coverage: false,
            note_errors: false,
        }
    }
}

/// Why [`Vm::run`] returned.
#[derive(Debug)]
pub enum Halt {
    /// Call [`Vm::answer`], then run again.
    Waiting(Request),
    /// The story has moved along the timeline. Show `console().turn()`, then run again.
    Moved(Move),
    Finished,
    /// Call [`Vm::recover`] before running again.
    Failed(Failure),
}

#[derive(Debug)]
pub enum Move {
    Back(usize),
    Forward(usize),
    /// With the slot's name.
    Loaded(String, Box<Loaded>),
}

impl Vm {
    pub fn new(image: Image, host: Box<dyn Host>, options: Options) -> Result<Vm, LoadError> {
        // Made before loading frees anything, the stack gets fresh pages, which need no clearing.
        let (mut heap, stack) = (Heap::default(), frame::new_stack());
        let mut program = Program::load(image, &mut heap)?;
        program.code.coverage = options.coverage.then(Coverage::default);
        let globals = Globals::new(&program, options.random.clone());
        let mut vm = Vm {
            heap,
            program,
            catalog: catalog(),
            history: History::default(),
            timeline: Timeline::default(),
            globals,
            host,
            options,
            stack,
            frames: Vec::new(),
            tasks: Vec::new(),
            origin: 0,
            pc: FINISHED_PC,
            stack_limit: STACK_LIMIT,
            answer: None,
            asked: Vec::new(),
            asked_next: 0,
            buffer: String::new(),
            text_caches: TextCaches::default(),
            interrupt: Arc::default(),
            polls_left: u64::MAX,
            last_throw: Default::default(),
            pending_failure: None,
            archive: Archive::default(),
            persistent: PersistentData::default(),
            updates: Updates::default(),
            notices: Vec::new(),
            errors: Vec::new(),
            has_started: false,
        };
        vm.begin_game();
        vm.load_persistent();
        vm.interject(Start::default())?;
        Ok(vm)
    }

    /// Runs until the story wants input, ends or fails.
    pub fn run(&mut self) -> Halt {
        self.polls_left = self
            .options
            .step_limit
            .map_or(u64::MAX, |steps| 2 + steps / memory::FUEL as u64);
        self.resume_logs();
        if !self.timeline.standing {
            self.log_exempt_objects();
        }
        let halt = match self.run_until_halt() {
            Halt::Finished => self
                .pending_failure
                .take()
                .map_or(Halt::Finished, Halt::Failed),
            halt => halt,
        };
        match &halt {
            Halt::Waiting(request) => {
                self.reach_prompt(request);
                self.show_menu();
                self.suspend_logs();
            }
            Halt::Moved(_) => {}
            Halt::Finished | Halt::Failed(_) => self.wind_up(),
        }
        halt
    }

    /// Leaves the machine with no stack, and what is persistent stored.
    fn wind_up(&mut self) {
        self.abandon_trials();
        self.clear_stack();
        self.timeline.standing = false;
        if self.program.exports.persistent.is_some() && !self.options.preinit {
            self.freeze(SELF.into());
            self.store_persistent();
        }
    }

    /// Calls a function of a waiting story, and takes back all that the call does.
    pub(crate) fn call_aside(&mut self, function: Value) -> Result<Value, Failure> {
        self.run_aside(Tentatively::new(function, true))
    }

    /// The task's result is a list that starts with a value and an exception.
    pub(crate) fn run_aside(&mut self, task: impl Into<Task>) -> Result<Value, Failure> {
        let (stack, pace) = (self.suspend(self.top_while_waiting()), self.heap.pace);
        self.pc = FINISHED_PC;
        let started = self.interject(task);
        let result = self.frame().dst;
        let outcome = match started.map(|()| self.run_until_halt()) {
            Ok(Halt::Failed(failure)) => Err(failure),
            Ok(Halt::Waiting(_) | Halt::Moved(_)) => {
                Err(self.failure("it may not wait for input or move in history".into()))
            }
            _ => match self
                .heap
                .as_list(self.register(result).get())
                .map(|list| &list[..])
            {
                Some(&[value, Value::NIL, ..]) => Ok(value),
                result => {
                    Err(self.failure_from(result.and_then(|result| result.get(1).copied()).into()))
                }
            },
        };
        self.abandon_trials();
        self.resume(&stack);
        (self.heap.pace, self.heap.fuel) = (pace, 0);
        outcome
    }

    /// What the player should be told, such as that persistent data could not be written.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    pub(crate) fn run_until_halt(&mut self) -> Halt {
        loop {
            let stop = match self.interpret() {
                Ok(Exit::Finished) => return Halt::Finished,
                Ok(Exit::StaleCode) => continue,
                Ok(Exit::Untranslated) => {
                    let function = self.frame().function;
                    // A recursive call can have entered a function before it was translated.
                    if self.program.code.function(function).ops.is_empty() {
                        translate(self.loader(), function);
                    }
                    self.pc = self.program.code.entry(function).pc;
                    continue;
                }
                Err(stop) => stop,
            };
            if let Some(halt) = self.handle(stop) {
                return halt;
            }
        }
    }

    fn handle(&mut self, mut stop: Stop) -> Option<Halt> {
        loop {
            let handled = match *stop.0 {
                // Errors in the raising of errors run no code, and so never reach a poll.
                Reason::Error { .. } if self.interrupt.load(Ordering::Relaxed) => {
                    Err(Reason::Interrupted.into())
                }
                Reason::Error { number, message } => self.raise_error(number, message.into()),
                Reason::Raise {
                    class,
                    arguments,
                    message,
                } => self.raise_exported(class, arguments, message),
                Reason::Throw(exception) => return self.throw(exception).err().map(Halt::Failed),
                Reason::Wait(Request::More | Request::Delay(_)) if self.heap.in_trial() => {
                    self.answer = Some(Answer::Done);
                    Ok(())
                }
                Reason::Wait(request) => match self.forbid_in_trial("input") {
                    Ok(()) if self.should_idle(&request) => self.interject(Idle::new(request)),
                    Ok(()) => return Some(Halt::Waiting(request)),
                    forbidden => forbidden,
                },
                Reason::Moved(movement) => return Some(Halt::Moved(movement)),
                Reason::Interrupted => return Some(Halt::Failed(self.interruption())),
                Reason::Fault(_) | Reason::Begin(_) | Reason::Need(_) => {
                    return Some(Halt::Failed(self.failure(stop.describe())));
                }
            };
            stop = handled.err()?;
        }
    }

    /// The code pool offsets that have run for the first time since the last call. Empty without
    /// [`Options::coverage`].
    pub fn take_reached(&mut self) -> Vec<std::ops::Range<u32>> {
        let coverage = self.program.code.coverage.as_mut();
        coverage.map(Coverage::take_fresh).unwrap_or_default()
    }

    /// Setting this flag, from any thread, makes a running story fail.
    pub fn interrupt_flag(&self) -> Arc<AtomicBool> {
        self.interrupt.clone()
    }

    pub fn console(&self) -> &Console {
        &self.globals.console
    }

    /// The host that the machine was made with, if it has this type.
    pub fn host_mut<H: Host>(&mut self) -> Option<&mut H> {
        (&mut *self.host as &mut dyn Any).downcast_mut()
    }

    pub fn story(&self) -> &Story {
        &self.options.story
    }

    /// For a process that is about to end: drops the host, and saves the time of freeing the rest.
    pub fn leak(self) {
        std::mem::forget((
            self.heap,
            self.program,
            self.history,
            self.timeline,
            self.archive,
        ));
    }

    pub fn image(&self) -> &Image {
        &self.program.image
    }

    pub(crate) fn loader(&mut self) -> Loader<'_> {
        Loader {
            heap: &mut self.heap,
            program: &mut self.program,
        }
    }
}
