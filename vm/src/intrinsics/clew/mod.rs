//! Clew's own function set, which `clew.t` presents to stories.

mod choose;
pub(crate) mod idle;
mod slots;
mod snapshots;
mod threads;
mod timeline;
mod trial;
mod updates;

pub use choose::Choose;
pub use idle::Idle;
pub use threads::{Sleep, Thread, ThreadStack};
pub use trial::Tentatively;

use crate::error::Result;
use crate::machine::{Call, Resume, Step, Vm};
use crate::native::Native;
use crate::value::Value;

pub const TABLES: &[&[Native]] = &[
    snapshots::FUNCTIONS,
    trial::FUNCTIONS,
    timeline::FUNCTIONS,
    choose::FUNCTIONS,
    slots::FUNCTIONS,
    threads::FUNCTIONS,
    updates::FUNCTIONS,
];

/// Calls one of the library's hooks before the story goes on.
#[derive(Clone)]
pub struct Notify {
    pub(crate) hook: Option<Value>,
    pub(crate) arguments: Vec<Value>,
    /// The prompt that the hook interrupts, to be shown again after its text.
    pub(crate) prompt: Option<String>,
}

impl Notify {
    pub fn new(hook: Value, arguments: Vec<Value>) -> Notify {
        Notify {
            hook: Some(hook),
            arguments,
            prompt: None,
        }
    }
}

impl Vm {
    /// Does nothing unless the story exports the hook.
    pub(crate) fn notify(&mut self, hook: &str, arguments: Vec<Value>) {
        if let Some(hook) = self.program.exports.value(hook) {
            // With the stack at its limit, the story goes on untold.
            let _ = self.interject(Notify::new(hook, arguments));
        }
    }
}

impl Resume for Notify {
    fn resume(&mut self, vm: &mut Vm, _: Value) -> Result<Step> {
        let console = &mut vm.globals.console;
        let Some(hook) = self.hook.take() else {
            if let Some(prompt) = &self.prompt {
                console.release_prompt(prompt, vm.host.screen());
                // If the hook asked for input, what follows is still the same prompt.
                vm.timeline.so_far.resumes = !vm.timeline.standing;
            }
            return Ok(Step::Done(Value::NIL));
        };
        self.prompt = vm.timeline.standing.then(|| console.hold_prompt());
        Ok(Step::Call(Call::function(hook, &self.arguments)))
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        self.arguments
            .iter()
            .chain(&self.hook)
            .for_each(|&value| visit(value));
    }
}
