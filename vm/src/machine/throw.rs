//! Run-time errors and exceptions.

use super::frame::{Activation, STACK_LIMIT};
use super::{Call, Failure, Resume, Step, Vm};
use crate::code::{FIRST_LOCAL, Handler, R0, RESUME_PC, TASK};
use crate::error::{Reason, Result, Stop};
use crate::value::Value;

/// Constructs an exception on top of the frame that failed, and throws it.
#[derive(Clone)]
pub struct Raise {
    pub(crate) exception: Value,
    /// Taken when the constructor is called.
    pub(crate) arguments: Option<Vec<Value>>,
    pub(crate) message: Option<String>,
}

impl Resume for Raise {
    fn resume(&mut self, vm: &mut Vm, _: Value) -> Result<Step> {
        let construct = vm.program.exports.constructor;
        if let Some(arguments) = self
            .arguments
            .take()
            .filter(|_| vm.heap.defines(self.exception, construct))
        {
            return Ok(Step::Call(Call::method(
                self.exception,
                construct,
                &arguments,
            )));
        }
        let prop = vm.program.exports.prop("exceptionMessage");
        if let (Some(message), Some(prop), Some(exception)) =
            (&self.message, prop, self.exception.as_object())
        {
            let message = vm.heap.new_text(message);
            vm.heap.set_prop(exception, prop, message)?;
        }
        Err(Reason::Throw(self.exception).into())
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        self.arguments
            .iter()
            .flatten()
            .chain([&self.exception])
            .for_each(|&value| visit(value));
    }
}

impl Vm {
    pub(super) fn raise_error(&mut self, number: i32, message: String) -> Result<()> {
        let Some(class) = self.program.exports.value("RuntimeError") else {
            // Without a library there is no class to throw, but `finally` blocks still run.
            self.pending_failure = Some(self.failure(message));
            return self.raise(Value::NIL, Vec::new(), None);
        };
        self.raise(class, vec![number.into()], Some(message))
    }

    pub(super) fn raise_exported(
        &mut self,
        class: &str,
        arguments: Vec<Value>,
        message: String,
    ) -> Result<()> {
        match self.program.exports.value(class) {
            Some(class) => self.raise(class, arguments, None),
            None => self.raise_error(
                crate::error::Error::Intrinsic as i32,
                format!("intrinsic class exception: {message}"),
            ),
        }
    }

    fn raise(
        &mut self,
        class: Value,
        arguments: Vec<Value>,
        message: Option<String>,
    ) -> Result<()> {
        let unusable = |_| {
            Stop::fault(
                message
                    .as_deref()
                    .unwrap_or("an exported exception is not a class"),
            )
        };
        let exception = self.bare_instance(class, false).map_err(unusable)?;
        self.interject(Raise {
            exception,
            arguments: Some(arguments),
            message,
        })
    }

    /// Goes to the nearest handler. With none, the stack is left as it was.
    pub(super) fn throw(&mut self, exception: Value) -> Result<(), Failure> {
        if self.last_throw.0 != exception {
            self.last_throw = (exception, self.call_chain());
            self.note_error(exception);
        }
        let mut tasks = self.tasks.len();
        for index in (0..self.frames.len()).rev() {
            let Some(activation) = self.activation(index) else {
                break;
            };
            let landing = if activation.frame.function == TASK {
                tasks = tasks.saturating_sub(1);
                let caught = self
                    .tasks
                    .get_mut(tasks)
                    .is_some_and(|running| running.catch(exception));
                caught.then_some((RESUME_PC, R0, Value::NIL, tasks + 1))
            } else {
                let first_temporary =
                    FIRST_LOCAL + self.program.code.entry(activation.frame.function).locals;
                self.find_handler(&activation, exception)
                    .map(|pc| (pc, first_temporary, exception, tasks))
            };
            let Some((pc, register, value, tasks)) = landing else {
                continue;
            };
            while self.frames.len() > index + 1 {
                self.pop_frame();
            }
            self.tasks.truncate(tasks);
            self.register(register).set(value);
            self.pc = pc;
            if self.origin < STACK_LIMIT {
                self.stack_limit = STACK_LIMIT;
            }
            return Ok(());
        }
        Err(self
            .pending_failure
            .take()
            .unwrap_or_else(|| self.failure_from(exception)))
    }

    fn find_handler(&mut self, activation: &Activation, exception: Value) -> Option<u32> {
        let function = self.program.code.function(activation.frame.function);
        let handlers = &function.extras.as_ref()?.handlers;
        let offset = self
            .program
            .code
            .offset_before(activation.frame.function, activation.pc);
        let found = handlers.iter().find(|handler| {
            (handler.covers.0..=handler.covers.1).contains(&offset)
                && (handler.class.is_nil()
                    || handler
                        .class
                        .as_object()
                        .is_some_and(|class| self.heap.is_kind_of(exception, class)))
        });
        let Handler { class, pc, .. } = *found?;
        // The start-up module has the entry point and the function that it calls.
        let errors = self
            .program
            .exports
            .value("RuntimeError")
            .filter(|_| activation.index <= 2);
        if errors
            .zip(class.as_object())
            .is_some_and(|(errors, class)| self.heap.is_kind_of(errors, class))
        {
            self.pending_failure = Some(Failure {
                shown: true,
                ..self.failure_from(exception)
            });
        }
        Some(pc)
    }

    pub(crate) fn failure_from(&mut self, exception: Value) -> Failure {
        let message = self
            .program
            .exports
            .prop("exceptionMessage")
            .and_then(|prop| self.heap.data(exception, prop));
        let message = message
            .and_then(|message| self.heap.as_text(message))
            .map(|text| text.to_string())
            .unwrap_or_else(|| {
                let class = self
                    .heap
                    .state_of(exception)
                    .as_plain()
                    .and_then(|plain| self.heap.shapes.parents(plain.shape).first());
                let name = class
                    .and_then(|&class| self.program.names()?.object(self.heap.image_id(class)?));
                format!("unhandled {}", name.unwrap_or("exception"))
            });
        self.failure_at(message, &self.last_throw.1)
    }
}
