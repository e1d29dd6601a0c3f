//! The points at which the machine collects garbage, runs finalizers and notices an interrupt.

use std::cell::Cell;
use std::sync::atomic::Ordering;

use super::{Call, Frame, Globals, Resume, Running, Step, Vm};
use crate::code::{Register, SELF};
use crate::error::{Reason, Result, Stop};
use crate::heap::{Heap, Marker, Scope};
use crate::history::{History, Timeline};
use crate::value::Value;

/// Calls and loop turns between looks at the interrupt flag.
pub const FUEL: i32 = 4096;

/// The parts of the machine that hold values.
pub struct Roots<'a> {
    stack: &'a [Cell<Value>],
    frames: &'a [Frame],
    tasks: &'a [Box<Running>],
    asked: &'a [Value],
    code: &'a [Value],
    globals: &'a Globals,
    pub timeline: &'a Timeline,
    pub history: &'a History,
}

impl Roots<'_> {
    /// Marks what the present state holds, and nothing of the past.
    pub fn trace(&self, marker: &mut Marker) {
        self.frames
            .iter()
            .for_each(|frame| marker.values(&frame.context.values()));
        marker.values(self.asked);
        marker.values(self.code);
        let mark = &mut |value| marker.values(&[value]);
        self.stack.iter().for_each(|cell| mark(cell.get()));
        self.tasks.iter().for_each(|running| running.trace(mark));
        self.globals.trace(mark);
        self.timeline.trace(mark);
    }
}

impl Vm {
    #[inline]
    pub(super) fn spend_fuel(&mut self, top: Register) -> Result<()> {
        self.heap.fuel -= 1;
        if self.heap.fuel < 0 {
            self.poll(top)
        } else {
            Ok(())
        }
    }

    /// Registers from `top` up must not be in use.
    #[inline(never)]
    pub(super) fn poll(&mut self, top: Register) -> Result<()> {
        self.heap.fuel = if self.options.collect_always { 0 } else { FUEL };
        self.polls_left = self.polls_left.saturating_sub(1);
        if self.interrupt.swap(false, Ordering::Relaxed) || self.polls_left == 0 {
            return Err(Reason::Interrupted.into());
        }
        let forced = self
            .options
            .collect_always
            .then_some(match self.polls_left % 32 {
                28 => Scope::Full,
                _ => Scope::Young,
            });
        if let Some(scope) = self.heap.pace.due().or(forced) {
            self.collect(scope, self.origin + u32::from(top));
            if self.heap.pace.live > self.options.memory_limit {
                self.heap.pace.live = 0;
                return Err(self.out_of_memory());
            }
        }
        if !self.heap.awaiting_finalizer.is_empty() && !self.is_finalizing() {
            return self.interject(Finalize);
        }
        Ok(())
    }

    /// Follows a step that may have been long or greedy, since many can lie between two polls.
    #[inline(always)]
    pub(super) fn after_intrinsic(&mut self) -> Result<()> {
        if self.interrupt.load(Ordering::Relaxed) {
            self.heap.fuel = 0;
        }
        let pace = &self.heap.pace;
        if pace.allocated.saturating_sub(pace.nursery) > self.options.memory_limit {
            return Err(self.out_of_memory());
        }
        Ok(())
    }

    #[cold]
    fn out_of_memory(&self) -> Stop {
        Stop::fault(format!(
            "the story needs more than {} MiB of memory",
            self.options.memory_limit >> 20
        ))
    }

    /// Stack positions from `top` up must not be in use.
    pub(crate) fn collect(&mut self, scope: Scope, top: u32) {
        let (heap, roots) = self.heap_and_roots(top);
        heap.collect(scope, |marker| {
            roots.trace(marker);
            if scope == Scope::Full {
                roots.history.trace_savepoints(marker);
            }
        });
    }

    pub(crate) fn heap_and_roots(&mut self, top: u32) -> (&mut Heap, Roots<'_>) {
        let roots = Roots {
            stack: &self.stack[usize::from(SELF)..top as usize],
            frames: &self.frames,
            tasks: &self.tasks,
            asked: &self.asked,
            code: &self.program.code.roots,
            globals: &self.globals,
            timeline: &self.timeline,
            history: &self.history,
        };
        (&mut self.heap, roots)
    }

    fn is_finalizing(&self) -> bool {
        self.tasks
            .iter()
            .any(|running| matches!(running.task, crate::intrinsics::Task::Finalize(_)))
    }
}

/// Calls each waiting finalizer, and drops what it throws.
#[derive(Clone)]
pub struct Finalize;

impl Resume for Finalize {
    fn resume(&mut self, vm: &mut Vm, _: Value) -> Result<Step> {
        Ok(
            match vm.heap.awaiting_finalizer.pop().zip(vm.heap.finalizer_prop) {
                Some((object, finalize)) => Step::Call(Call::method(object.into(), finalize, &[])),
                None => Step::Done(Value::NIL),
            },
        )
    }

    fn trace(&self, _: &mut dyn FnMut(Value)) {}

    fn catch(&mut self, _: Value) -> bool {
        true
    }
}
