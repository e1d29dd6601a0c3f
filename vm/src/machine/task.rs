//! Intrinsics that outlast one step, kept as data so that they can be checkpointed and saved.

use super::Vm;
use super::call::Call;
use super::frame::{Context, Site, window};
use crate::code::{FIRST_LOCAL, R0, RESUME_PC, SELF, TASK};
use crate::error::{Error, Reason, Result, Stop};
use crate::intrinsics::{ClassId, Task};
use crate::value::{NativeId, PropId, Unpacked, Value};

/// A state machine with a frame of its own. It is `Clone`, and has a row in `Task` and in
/// `save::schema`. The frame keeps the intrinsic's receiver and arguments alive.
pub trait Resume {
    /// `answer` is the result of the last `Step::Call`, or `nil` at the start. After
    /// `vm.ask_story` or `Stop::wait` has stopped it, this is run again with the same answer.
    fn resume(&mut self, vm: &mut Vm, answer: Value) -> Result<Step>;

    /// Visits each value that the task holds.
    fn trace(&self, visit: &mut dyn FnMut(Value));

    /// Returns whether the task takes an exception from its call; it is then resumed with `nil`.
    fn catch(&mut self, _exception: Value) -> bool {
        false
    }
}

/// A task's next call, where finding it takes only the heap. Such calls take a short cut.
pub struct Callback {
    pub function: Value,
    pub arguments: [Value; 2],
    pub count: u16,
}

impl From<Callback> for Step {
    fn from(callback: Callback) -> Step {
        Step::Call(Call::function(
            callback.function,
            &callback.arguments[..callback.count.into()],
        ))
    }
}

pub enum Step {
    Call(Call),
    Done(Value),
}

#[derive(Clone)]
pub struct Running {
    pub task: Task,
    /// The results of the `ask_story` calls that the current step has made so far.
    pub(crate) asked: Vec<Value>,
    /// The answer to run the step with again, once the latest of those is in.
    pub(crate) retry: Option<Value>,
}

impl Running {
    pub fn of(task: impl Into<Task>) -> Running {
        Running {
            task: task.into(),
            asked: Vec::new(),
            retry: None,
        }
    }

    pub fn trace(&self, visit: &mut dyn FnMut(Value)) {
        self.task.as_resume().trace(visit);
        self.asked
            .iter()
            .chain(&self.retry)
            .for_each(|&value| visit(value));
    }

    pub fn catch(&mut self, exception: Value) -> bool {
        (self.asked, self.retry) = (Vec::new(), None);
        self.task.as_resume_mut().catch(exception)
    }
}

/// Runs an intrinsic again from its start.
#[derive(Clone, Copy)]
pub struct Rerun(pub NativeId);

impl Resume for Rerun {
    fn resume(&mut self, vm: &mut Vm, _: Value) -> Result<Step> {
        let site = Site {
            dst: R0,
            count: vm.frame().argument_count,
            shift: 0,
        };
        let native = vm.catalog.native(self.0).for_count(site.count)?;
        native(vm, vm.register(SELF).get(), vm.arguments_at(site)).map(Step::Done)
    }

    fn trace(&self, _: &mut dyn FnMut(Value)) {}
}

impl Vm {
    /// The result of a call into the story. See the `native` module for what this demands.
    pub(crate) fn ask_story(&mut self, call: Call) -> Result<Value> {
        self.asked_next += 1;
        self.asked
            .get(self.asked_next - 1)
            .copied()
            .ok_or_else(|| Reason::Need(call).into())
    }

    /// Gives an intrinsic that has stopped a frame, so that it can go on or appear in a stack trace.
    #[inline(never)]
    pub(super) fn continue_as_task(
        &mut self,
        rerun: Rerun,
        this: Value,
        site: Site,
        stop: Stop,
    ) -> Result<()> {
        self.asked_next = 0;
        let invokee = rerun.0.into();
        match *stop.0 {
            Reason::Begin(task) => self.push_task(task, this, invokee, site),
            Reason::Moved(_) => Err(stop),
            _ => {
                self.push_task(rerun.into(), this, invokee, site)?;
                self.task_stopped(Value::NIL, stop)
            }
        }
    }

    /// An `invokee` of `nil` hides the frame from stack traces.
    #[inline]
    pub(super) fn push_task(
        &mut self,
        task: Task,
        this: Value,
        invokee: Value,
        site: Site,
    ) -> Result<()> {
        let context = Context {
            invokee,
            ..Context::default()
        };
        self.push_frame(TASK, (this, PropId(0), context), site)?;
        self.tasks.push(Box::new(Running {
            task,
            asked: Vec::new(),
            retry: None,
        }));
        Ok(())
    }

    /// Runs a task between two instructions of the story, and discards its result.
    pub(crate) fn interject(&mut self, task: impl Into<Task>) -> Result<()> {
        let mut site = self.scratch_site(R0, &[Value::NIL])?;
        (site.dst, site.count) = (site.shift as u16 + SELF - 1, 0);
        self.push_task(task.into(), Value::NIL, Value::NIL, site)
    }

    /// Takes the innermost task's next step, with R0 as its answer.
    #[inline(never)]
    pub(super) fn continue_task(&mut self) -> Result<()> {
        self.pc = RESUME_PC;
        let registers = window(&self.stack, self.origin);
        let answer = registers[usize::from(R0)].get();
        let callback = match self.tasks.last_mut().map(|running| &mut running.task) {
            Some(Task::Scan(scan)) => scan.next_callback(&mut self.heap, answer)?,
            Some(Task::Sort(sort)) => sort.next_callback(&self.heap, answer)?,
            _ => None,
        };
        let Some(Callback {
            function: callee,
            arguments: [first, second],
            count,
        }) = callback
        else {
            return self.resume_task();
        };
        registers[usize::from(FIRST_LOCAL)].set(second);
        registers[usize::from(FIRST_LOCAL + 1)].set(first);
        let site = Site {
            dst: R0,
            count,
            shift: (FIRST_LOCAL + 2 - SELF).into(),
        };
        match self.entry_of(callee) {
            Some(function) => self.enter(function, Context::calling(callee), site),
            None => self.call_value(callee, site),
        }
        .map_err(|stop| self.blame_callback(stop))
    }

    #[inline(never)]
    fn resume_task(&mut self) -> Result<()> {
        let mut running = self
            .tasks
            .pop()
            .ok_or_else(|| Stop::fault("a saved stack is inconsistent"))?;
        let mut answer = self.register(R0).get();
        if let Some(original) = running.retry.take() {
            running.asked.push(std::mem::replace(&mut answer, original));
        }
        let asking = !running.asked.is_empty();
        if asking {
            self.asked = std::mem::take(&mut running.asked);
        }
        let step = running.task.resume(self, answer);
        let asked = if asking {
            std::mem::take(&mut self.asked)
        } else {
            Vec::new()
        };
        self.asked_next = 0;
        match step {
            Ok(Step::Done(value)) => {
                self.return_value(value);
                Ok(())
            }
            Ok(Step::Call(call)) => {
                self.tasks.push(running);
                self.perform(&call, R0)
                    .map_err(|stop| self.blame_callback(stop))
            }
            Err(stop) if matches!(*stop.0, Reason::Moved(_)) => Err(stop),
            Err(stop) => {
                running.asked = asked;
                self.tasks.push(running);
                self.task_stopped(answer, stop)
            }
        }
    }

    /// A wrong number of arguments from an intrinsic is the fault of the function that it was given.
    #[cold]
    fn blame_callback(&self, stop: Stop) -> Stop {
        let is_count = matches!(*stop.0, Reason::Error { number, .. } if number == Error::ArgumentCount as i32);
        let (Unpacked::Builtin(native), TASK, true) = (
            self.frame().context.invokee.unpack(),
            self.frame().function,
            is_count,
        ) else {
            return stop;
        };
        let (owner, name) = self.catalog.name(native);
        let caller = match ClassId::named(owner) {
            Ok(class @ ClassId::TadsObject) => format!("{class:?}.construct"),
            Ok(class) => format!("{class:?}.{name}"),
            Err(_) => name.into(),
        };
        Error::CallbackArgumentCount.saying(format!(
            "argument mismatch calling {caller} - function definition is incorrect"
        ))
    }

    fn task_stopped(&mut self, answer: Value, stop: Stop) -> Result<()> {
        let Some(running) = self.tasks.last_mut() else {
            return Err(stop);
        };
        match *stop.0 {
            Reason::Begin(task) => {
                **running = Running {
                    task,
                    asked: Vec::new(),
                    retry: None,
                };
                self.register(R0).set(Value::NIL);
                Ok(())
            }
            Reason::Need(call) => {
                running.retry = Some(answer);
                self.perform(&call, R0)
            }
            _ => {
                self.register(R0).set(answer);
                Err(stop)
            }
        }
    }
}
