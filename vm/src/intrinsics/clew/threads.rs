//! Running a function until it sleeps, and going on with it later. `clew_threads.t` decides when.
//!
//! A thread runs on top of its caller's stack. Going to sleep moves its frames into an object that
//! never changes, which history and saves then treat like any other.

use crate::error::{Error, Result, Stop};
use crate::intrinsics::Task;
use crate::machine::{Call, Resume, Running, Step, Suspended, Vm};
use crate::native::{Native, native};
use crate::object::Kind;
use crate::value::Value;

pub const FUNCTIONS: &[Native] = &[
    native("runThread", 2, 2, |vm, _, args| {
        let (object, start): (Value, Value) = args.parse(vm)?;
        Err(Stop::begin(Thread {
            object,
            start: Some(start),
        }))
    }),
    native("suspendThread", 0, 0, |_, _, _| Err(Stop::begin(Sleep))),
    native("runningThreads", 0, 0, |vm, _, _| {
        let objects = vm.tasks.iter().filter_map(|running| match &running.task {
            Task::Thread(thread) => Some(thread.object),
            _ => None,
        });
        let innermost_first: Vec<_> = objects.rev().collect();
        Ok(vm.heap.new_list(innermost_first))
    }),
];

#[derive(Clone)]
pub struct ThreadStack(pub(crate) Suspended);

impl PartialEq for ThreadStack {
    fn eq(&self, other: &ThreadStack) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Kind for ThreadStack {
    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        self.0.trace(visit);
    }

    fn size(&self) -> usize {
        self.0.bytes()
    }
}

/// The bottom of a running thread. Its result is the thread's stack, or `nil` once it has ended.
#[derive(Clone)]
pub struct Thread {
    pub(crate) object: Value,
    /// A function, or a stack to go on with.
    pub(crate) start: Option<Value>,
}

impl Resume for Thread {
    fn resume(&mut self, vm: &mut Vm, _: Value) -> Result<Step> {
        let Some(start) = self.start.take() else {
            return Ok(Step::Done(Value::NIL));
        };
        let Some(stack) = vm.heap.try_get::<ThreadStack>(start).cloned() else {
            return Ok(Step::Call(Call::function(start, &[])));
        };
        vm.lower_frames(&stack.0)?;
        // The innermost frame is now that of `suspendThread`, which this returns from.
        Ok(Step::Done(Value::NIL))
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.object);
        visit(self.start.into());
    }
}

#[derive(Clone)]
pub struct Sleep;

impl Resume for Sleep {
    fn resume(&mut self, vm: &mut Vm, _: Value) -> Result<Step> {
        let is_boundary = |task: &Task| {
            matches!(
                task,
                Task::Thread(_) | Task::Tentatively(_) | Task::Finalize(_) | Task::Idle(_)
            )
        };
        let stack = vm
            .tasks
            .iter()
            .rposition(|running| is_boundary(&running.task))
            .filter(|&index| matches!(vm.tasks[index].task, Task::Thread(_)))
            .and_then(|index| vm.lift_frames(index, Running::of(Sleep)))
            .ok_or_else(|| {
                Error::Intrinsic.saying("a thread cannot sleep inside tentatively() or a finalizer")
            })?;
        // The innermost frame is now that of `runThread`, which this returns from.
        Ok(Step::Done(vm.heap.add(ThreadStack(stack))))
    }

    fn trace(&self, _: &mut dyn FnMut(Value)) {}
}
