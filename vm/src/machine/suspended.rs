//! A copy of the call stack.

use super::frame::{Frame, STACK_LIMIT};
use super::{Running, Vm};
use crate::code::{FINISHED_PC, FIRST_LOCAL, SELF, TASK};
use crate::error::{Error, Result, Stop};
use crate::value::Value;

#[derive(Clone)]
pub struct Suspended {
    /// From the first register of the outermost caller.
    pub(crate) values: Box<[Value]>,
    pub(crate) frames: Box<[Frame]>,
    pub(crate) tasks: Box<[Running]>,
    pub(crate) origin: u32,
    pub(crate) pc: u32,
    /// A thread's entries of `Globals::watchers`, with indices into `frames`.
    pub(crate) watchers: Vec<(usize, Value)>,
}

impl Vm {
    /// The stack from `top` up must not be in use.
    pub(crate) fn suspend(&self, top: u32) -> Suspended {
        Suspended {
            values: self.stack[usize::from(SELF)..top as usize]
                .iter()
                .map(|cell| cell.get())
                .collect(),
            frames: self.frames.as_slice().into(),
            tasks: self
                .tasks
                .iter()
                .map(|running| Running::clone(running))
                .collect(),
            origin: self.origin,
            pc: self.pc,
            watchers: Vec::new(),
        }
    }

    pub(crate) fn resume(&mut self, stack: &Suspended) {
        self.clear_stack();
        std::iter::zip(&self.stack[usize::from(SELF)..], &stack.values)
            .for_each(|(cell, &value)| cell.set(value));
        self.frames.extend_from_slice(&stack.frames);
        self.tasks.extend(stack.tasks.iter().cloned().map(Box::new));
        (self.origin, self.pc) = (stack.origin, stack.pc);
    }

    pub(crate) fn clear_stack(&mut self) {
        self.frames.clear();
        self.tasks.clear();
        (self.origin, self.pc, self.stack_limit) = (0, FINISHED_PC, STACK_LIMIT);
        (self.answer, self.last_throw, self.pending_failure) = (None, Default::default(), None);
    }

    /// The stack that is in use while the story waits.
    pub(crate) fn top_while_waiting(&self) -> u32 {
        self.origin + u32::from(FIRST_LOCAL)
    }
}

/// Moving the top of the stack away and back, for threads. The innermost frame belongs to a task
/// that is taking a step, and so is not in `tasks`.
impl Vm {
    /// Copies the frames from that of task number `first` up, with `last` as the innermost one's
    /// task. Then the first one's frame is the innermost.
    pub(crate) fn lift_frames(&mut self, first: usize, last: Running) -> Option<Suspended> {
        let base = self
            .activations()
            .filter(|activation| activation.frame.function == TASK)
            .nth(self.tasks.len() - first)?;
        let mut frames: Box<[Frame]> = self.frames[base.index..].into();
        for frame in &mut frames {
            frame.caller_origin = frame.caller_origin.saturating_sub(base.origin);
        }
        (frames[0].return_pc, frames[0].argument_count) = (FINISHED_PC, 0);
        let registers = base.origin as usize + usize::from(SELF)..self.top_while_waiting() as usize;
        let values = self.stack[registers].iter().map(|cell| cell.get());
        let tasks = self.tasks.drain(first..).map(|running| *running);
        let lifted = Suspended {
            // A dead register can hold what has been freed.
            values: values
                .map(|value| Some(value).filter(|&value| self.heap.exists(value)).into())
                .collect(),
            frames,
            tasks: tasks.chain([last]).collect(),
            origin: self.origin - base.origin,
            pc: self.pc,
            watchers: (self.globals.watchers.iter())
                .filter(|&&(depth, _)| depth > base.index)
                .map(|&(depth, registers)| (depth - base.index, registers))
                .collect(),
        };
        while self.frames.len() > base.index + 1 {
            self.pop_frame();
        }
        Some(lifted)
    }

    /// Puts lifted frames back, with the innermost frame standing in for their first.
    pub(crate) fn lower_frames(&mut self, lifted: &Suspended) -> Result<()> {
        let ([_, frames @ ..], [tasks @ .., _]) = (&*lifted.frames, &*lifted.tasks) else {
            return Err(Stop::fault("a thread's stack is inconsistent"));
        };
        let base = self.origin;
        if base + lifted.origin > self.stack_limit {
            return Err(Error::StackOverflow.into());
        }
        std::iter::zip(
            &self.stack[base as usize + usize::from(SELF)..],
            &lifted.values,
        )
        .for_each(|(cell, &value)| cell.set(value));
        let base_depth = self.frames.len() - 1;
        self.frames.extend(frames.iter().map(|frame| Frame {
            caller_origin: base + frame.caller_origin,
            ..*frame
        }));
        self.tasks.extend(tasks.iter().cloned().map(Box::new));
        self.origin = base + lifted.origin;
        for &(index, registers) in &lifted.watchers {
            self.reattach_watcher(base_depth + index, registers);
        }
        Ok(())
    }
}

impl Suspended {
    pub fn trace(&self, visit: &mut dyn FnMut(Value)) {
        let contexts = self.frames.iter().flat_map(|frame| frame.context.values());
        self.values
            .iter()
            .copied()
            .chain(contexts)
            .chain(self.watchers.iter().map(|&(_, registers)| registers))
            .for_each(&mut *visit);
        self.tasks.iter().for_each(|running| running.trace(visit));
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.values) + size_of_val(&*self.frames) + size_of_val(&*self.tasks)
    }
}
