//! What a tool that plays a story by itself needs to ask the machine.

mod changes;
mod code;
mod marks;
mod objects;
mod saves;

pub use changes::Change;
pub use code::successors;
pub use marks::Mark;
pub use objects::{Datum, Object};

pub use crate::code::mentions;
use crate::machine::{Failure, Vm};
use crate::value::Value;

/// A story that throws errors in a loop must not fill the memory with them.
const MOST_ERRORS: usize = 32;

impl Vm {
    pub(crate) fn note_error(&mut self, exception: Value) {
        if !self.options.note_errors || self.heap.in_trial() {
            return;
        }
        let class = self.program.exports.value("RuntimeError");
        if let Some(class) = class.and_then(Value::as_object)
            && self.heap.is_kind_of(exception, class)
        {
            let error = self.failure_from(exception);
            self.errors.truncate(MOST_ERRORS - 1);
            self.errors.push(error);
        }
    }

    /// The run-time errors since the last call, caught or not. Empty without
    /// [`Options::note_errors`](crate::Options::note_errors).
    pub fn take_errors(&mut self) -> Vec<Failure> {
        std::mem::take(&mut self.errors)
    }

    /// Lets [`Vm::take_reached`] report all code anew.
    pub fn forget_reached(&mut self) {
        if let Some(coverage) = &mut self.program.code.coverage {
            coverage.forget();
        }
    }

    pub fn set_step_limit(&mut self, steps: Option<u64>) {
        self.options.step_limit = steps;
    }

    /// The code pool offsets of the functions that are under way, innermost first.
    pub fn functions_under_way(&self) -> Vec<u32> {
        let chain = self.call_chain().into_iter();
        chain
            .filter_map(|(function, _)| self.program.offset_of(function))
            .collect()
    }
}
