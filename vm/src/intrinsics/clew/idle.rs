//! Running real-time threads while the story waits.
//!
//! The story's wait becomes a series of timed ones. To the timeline they are one prompt, and the
//! story hears only the answer that ends them.

use crate::console::{Answer, Request};
use crate::error::{Result, Stop};
use crate::intrinsics::Task;
use crate::machine::{Call, Resume, Step, Vm};
use crate::value::Value;

/// The most milliseconds that threads make up for, after a wait that could not be timed.
const LONGEST_CATCH_UP: u32 = 60_000;

#[derive(Clone)]
pub struct Idle {
    /// The story's own, with what is left of its timeout.
    pub(crate) request: Request,
    pub(crate) phase: Phase,
}

#[derive(Clone)]
pub(crate) enum Phase {
    Starting,
    /// Threads are running.
    Running {
        prompt: String,
    },
    /// `delay` is the time until a thread is due, if one will be and the player can time it.
    Waiting {
        since: u32,
        delay: Option<u32>,
    },
    /// Threads are being told how long the answer took.
    Answered(Answer),
}

impl Vm {
    /// Whether a request that the innermost task has made should let threads run.
    pub(crate) fn should_idle(&mut self, request: &Request) -> bool {
        let exports = &self.program.exports;
        let (Some(clock), Some(in_use)) = (
            exports.value("Clew.threads"),
            exports.prop("Clew.usesClock"),
        ) else {
            return false;
        };
        let task = self.tasks.last().map(|running| &running.task);
        (request.is_line() || request.is_key())
            && !matches!(task, Some(Task::Idle(_) | Task::Choose(_)))
            && !self.options.preinit
            && self.heap.data(clock, in_use).is_some_and(Value::is_true)
    }

    /// The tick clock, in milliseconds.
    pub(crate) fn read_ticks(&mut self) -> u32 {
        let lap = self.ask_environment(|world| world.lap());
        self.globals.ticks = self.globals.ticks.wrapping_add(lap);
        self.globals.ticks
    }
}

impl Idle {
    pub fn new(request: Request) -> Idle {
        Idle {
            request,
            phase: Phase::Starting,
        }
    }

    fn wait(&self, delay: Option<u32>) -> Result<Step> {
        let timeout = delay.into_iter().chain(self.request.timeout()).min();
        Err(Stop::wait(match delay {
            None => self.request.clone(),
            Some(_) if self.request.is_line() => Request::TimedLine { timeout },
            Some(_) => Request::Event { timeout },
        }))
    }

    /// Lets time pass for the threads, with the prompt still open.
    fn run_threads(&mut self, vm: &mut Vm, elapsed: u32) -> Result<Step> {
        if let Request::TimedLine {
            timeout: Some(left),
        }
        | Request::Event {
            timeout: Some(left),
        } = &mut self.request
        {
            *left = left.saturating_sub(elapsed);
        }
        self.phase = Phase::Running {
            prompt: vm.globals.console.hold_prompt(),
        };
        Ok(pass_time(vm, elapsed))
    }

    fn take_answer(&mut self, vm: &mut Vm, since: u32, delay: Option<u32>) -> Result<Step> {
        let Some(answer) = vm.answer.take() else {
            return self.wait(delay);
        };
        let own_timeout = self.request.timeout();
        let measured = vm.read_ticks().wrapping_sub(since);
        let elapsed = match (&answer, delay) {
            (Answer::Timeout(_), Some(delay)) if own_timeout.is_none_or(|left| delay < left) => {
                return self.run_threads(vm, delay);
            }
            (Answer::Timeout(_), _) => own_timeout.unwrap_or(0),
            (Answer::NoTimeout, Some(_)) if own_timeout.is_none() => {
                self.phase = Phase::Waiting { since, delay: None };
                return self.wait(None);
            }
            (Answer::EndOfQuietScript | Answer::Link(_), _)
                if matches!(self.request, Request::Line | Request::Key) =>
            {
                vm.timeline.so_far.resumes = true;
                return self.wait(delay);
            }
            (_, Some(delay)) => measured.min(delay.saturating_sub(1)),
            (_, None) => measured.min(LONGEST_CATCH_UP),
        };
        self.phase = Phase::Answered(answer);
        Ok(pass_time(vm, elapsed))
    }
}

/// The call gives the milliseconds until the next thread is due, or `nil`.
fn pass_time(vm: &Vm, elapsed: u32) -> Step {
    let hook = vm.program.exports.value("Clew.passTime");
    Step::Call(Call::function(
        hook.into(),
        &[Value::count(elapsed as usize)],
    ))
}

impl Resume for Idle {
    fn resume(&mut self, vm: &mut Vm, result: Value) -> Result<Step> {
        match self.phase.clone() {
            Phase::Starting => self.run_threads(vm, 0),
            Phase::Running { prompt } => {
                vm.globals.console.release_prompt(&prompt, vm.host.screen());
                let delay = result.as_int().map(i32::unsigned_abs);
                let since = vm.read_ticks();
                self.phase = Phase::Waiting { since, delay };
                self.wait(delay)
            }
            Phase::Waiting { since, delay } => self.take_answer(vm, since, delay),
            Phase::Answered(answer) => {
                vm.answer = Some(answer);
                Ok(Step::Done(Value::NIL))
            }
        }
    }

    fn trace(&self, _: &mut dyn FnMut(Value)) {}
}
