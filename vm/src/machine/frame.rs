//! The call stack, which is plain data.

use std::cell::Cell;
use std::rc::Rc;

use super::Vm;
use crate::code::{Entry, FIRST_LOCAL, R0, Register, SELF, TASK};
use crate::error::{Error, Result, Stop};
use crate::native::Args;
use crate::value::{FunctionId, PropId, Value};

const WINDOW: usize = 1 << Register::BITS;
/// Stack slots that a story may fill: enough for calls tens of thousands deep.
pub const STACK_LIMIT: u32 = 1 << 18;
/// Room above the limit to construct the error that reports it.
const RESERVE: u32 = 1 << 14;
pub const HIGHEST_ORIGIN: u32 = STACK_LIMIT + RESERVE;
/// A power of two, so that a mask shows the compiler that a window is in bounds.
const ORIGINS: usize = (HIGHEST_ORIGIN as usize).next_power_of_two();

/// Shared, so that the interpreter can hold its window while it changes the rest of the machine.
pub type Stack = Rc<Box<Cells>>;
pub type Cells = [Cell<Value>; ORIGINS + 3 * WINDOW];
/// Large enough that no register needs a bounds check.
pub type Window = [Cell<Value>; WINDOW];

pub fn new_stack() -> Stack {
    Rc::new(bytemuck::zeroed_box())
}

#[inline(always)]
pub fn window(stack: &Cells, origin: u32) -> &Window {
    stack[origin as usize % ORIGINS..]
        .first_chunk()
        .expect("frames stay below the limit")
}

/// These count R0 with the locals.
const ALWAYS_CLEARED: usize = 5;
const CLEARED_AT_ONCE: usize = 17;

#[inline(always)]
fn clear(registers: &[Cell<Value>]) {
    registers.iter().for_each(|cell| cell.set(Value::NIL));
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub context: Context,
    pub function: FunctionId,
    pub return_pc: u32,
    pub caller_origin: u32,
    /// The caller's register for the result.
    pub dst: Register,
    pub argument_count: u16,
    pub prop: PropId,
    pub flags: u8,
}

/// The result is `self`, whatever the function returns.
pub const CONSTRUCTOR: u8 = 1;
/// A `StackFrameDesc` must be told when the frame ends.
pub const WATCHED: u8 = 2;

/// How a function was reached. `self` is not here but in a register.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub target: Value,
    pub definer: Value,
    pub invokee: Value,
}

/// `self`, the property, and the rest of how a function is reached.
pub type Invocation = (Value, PropId, Context);

impl Context {
    #[inline(always)]
    pub fn of_method(target: Value, definer: Value, function: FunctionId) -> Context {
        Context {
            target,
            definer,
            invokee: function.into(),
        }
    }

    /// An object that is called like a function is its own `self`.
    #[inline(always)]
    pub fn calling(callee: Value) -> Invocation {
        let this = callee.as_object().into();
        (
            this,
            PropId(0),
            Context {
                target: this,
                definer: this,
                invokee: callee,
            },
        )
    }

    pub fn values(self) -> [Value; 3] {
        [self.target, self.definer, self.invokee]
    }
}

/// Where a call's arguments are and where its result goes, in the caller's window.
#[derive(Clone, Copy)]
pub struct Site {
    pub dst: Register,
    pub count: u16,
    pub shift: u32,
}

impl Site {
    #[inline(always)]
    pub fn new(dst: Register, count: u8, shift: u16) -> Site {
        Site {
            dst,
            count: count.into(),
            shift: shift.into(),
        }
    }
}

/// A frame, with what only its neighbours record about it.
#[derive(Clone, Copy)]
pub struct Activation {
    pub frame: Frame,
    pub index: usize,
    pub origin: u32,
    pub pc: u32,
}

impl Activation {
    pub fn args(&self) -> Args {
        Args {
            top: self.origin + u32::from(SELF),
            count: self.frame.argument_count.into(),
        }
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn register(&self, register: Register) -> &Cell<Value> {
        &window(&self.stack, self.origin)[usize::from(register)]
    }

    #[inline(always)]
    pub(crate) fn frame(&self) -> &Frame {
        self.frames.last().expect("code runs only in a frame")
    }

    pub(crate) fn activation(&self, index: usize) -> Option<Activation> {
        let (origin, pc) = self
            .frames
            .get(index + 1)
            .map_or((self.origin, self.pc), |callee| {
                (callee.caller_origin, callee.return_pc)
            });
        Some(Activation {
            frame: *self.frames.get(index)?,
            index,
            origin,
            pc,
        })
    }

    /// Innermost first.
    pub(crate) fn activations(&self) -> impl Iterator<Item = Activation> {
        (0..self.frames.len())
            .rev()
            .filter_map(|index| self.activation(index))
    }

    #[inline(always)]
    pub(crate) fn arguments_at(&self, site: Site) -> Args {
        Args {
            top: self.origin + site.shift + u32::from(SELF),
            count: site.count.into(),
        }
    }

    /// Puts arguments above everything that the current function uses.
    #[inline]
    pub(super) fn scratch_site(&mut self, dst: Register, arguments: &[Value]) -> Result<Site> {
        let scratch = self.frames.last().map_or(FIRST_LOCAL, |frame| {
            self.program.code.entry(frame.function).scratch
        });
        self.place_arguments(dst, scratch.into(), arguments)
    }

    /// Writes arguments from register `bottom` upward.
    #[inline]
    pub(super) fn place_arguments(
        &mut self,
        dst: Register,
        bottom: u32,
        arguments: &[Value],
    ) -> Result<Site> {
        let count = u16::try_from(arguments.len()).map_err(|_| Error::ArgumentCount)?;
        let cells = &self.stack[(self.origin + bottom) as usize..][..arguments.len()];
        std::iter::zip(cells, arguments.iter().rev())
            .for_each(|(cell, &argument)| cell.set(argument));
        Ok(Site {
            dst,
            count,
            shift: bottom + u32::from(count) - u32::from(SELF),
        })
    }

    /// The function's entry, if nothing stands in the way of `open_frame`.
    #[inline(always)]
    pub(super) fn quick_entry(&self, function: FunctionId, site: Site) -> Option<Entry> {
        let entry = *self.program.code.entries.get(function.0 as usize)?;
        let is_clear = entry.takes(site.count)
            && self.origin + site.shift <= self.stack_limit
            && self.frames.len() < self.frames.capacity()
            && self.heap.fuel > 0
            && usize::from(entry.locals) < CLEARED_AT_ONCE;
        is_clear.then_some(entry)
    }

    /// Pushes a frame that returns to `return_pc`, and gives its window.
    #[inline(always)]
    pub(super) fn open_frame<'s>(
        &mut self,
        stack: &'s Cells,
        (function, entry): (FunctionId, Entry),
        (this, prop, context): Invocation,
        site: Site,
        return_pc: u32,
    ) -> &'s Window {
        let (caller_origin, origin) = (self.origin, self.origin + site.shift);
        self.frames.push(Frame {
            context,
            function,
            return_pc,
            caller_origin,
            dst: site.dst,
            argument_count: site.count,
            prop,
            flags: 0,
        });
        self.origin = origin;
        self.heap.fuel -= 1;
        let registers = window(stack, origin);
        registers[usize::from(SELF)].set(this);
        // Clearing a few more than are needed is quicker than counting.
        let (always, further) = registers[R0.into()..][..CLEARED_AT_ONCE].split_at(ALWAYS_CLEARED);
        clear(always);
        if usize::from(entry.locals) >= ALWAYS_CLEARED {
            clear(further);
        }
        registers
    }

    /// Pushes a frame that returns to the next instruction, and goes to its first.
    #[inline(always)]
    pub(super) fn push_frame(
        &mut self,
        function: FunctionId,
        invocation: Invocation,
        site: Site,
    ) -> Result<()> {
        let entry = *self.program.code.entry(function);
        if !entry.takes(site.count) {
            return Err(Error::ArgumentCount.into());
        }
        if self.origin + site.shift > self.stack_limit {
            return Err(self.overflow());
        }
        let stack = Rc::clone(&self.stack);
        let registers = self.open_frame(&stack, (function, entry), invocation, site, self.pc);
        if usize::from(entry.locals) >= CLEARED_AT_ONCE {
            clear(&registers[FIRST_LOCAL.into()..][..entry.locals.into()]);
        }
        self.pc = entry.pc;
        Ok(())
    }

    #[cold]
    fn overflow(&mut self) -> Stop {
        if std::mem::replace(&mut self.stack_limit, HIGHEST_ORIGIN) > STACK_LIMIT {
            return Stop::fault("the call stack overflowed, and again while reporting that");
        }
        Error::StackOverflow.into()
    }

    /// Ends the innermost frame without a result.
    #[inline]
    pub(super) fn pop_frame(&mut self) -> Frame {
        if self.frame().flags & WATCHED != 0 {
            self.release_watchers();
        }
        let frame = *self.frame();
        self.frames.pop();
        (self.origin, self.pc) = (frame.caller_origin, frame.return_pc);
        frame
    }

    #[inline(never)]
    pub(super) fn return_value(&mut self, value: Value) {
        let this = self.register(SELF).get();
        let frame = self.pop_frame();
        self.register(frame.dst)
            .set(if frame.flags & CONSTRUCTOR == 0 {
                value
            } else {
                this
            });
    }

    /// The stack that is in use while an intrinsic with these arguments runs.
    pub(crate) fn top_during(&self, args: Args) -> u32 {
        debug_assert!(
            self.frames
                .last()
                .is_none_or(|frame| frame.function == TASK)
                || args.top > self.origin
        );
        args.top.max(self.origin + u32::from(FIRST_LOCAL))
    }
}
