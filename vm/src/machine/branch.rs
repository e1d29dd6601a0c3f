//! The tests and jumps that the interpreter's loop does not settle itself.

use super::Vm;
use crate::code::{Register, Test};
use crate::error::{Result, Stop};
use crate::intrinsics::{Internal, advance_cursor};
use crate::value::Value;

impl Vm {
    #[inline(never)]
    pub(super) fn test_equal(
        &mut self,
        wanted: bool,
        left: Value,
        right: Value,
        dst: Register,
    ) -> Result<()> {
        let is_equal = self.heap.equal_contents(left, right)?;
        self.register(dst).set((is_equal == wanted).into());
        Ok(())
    }

    #[inline(never)]
    pub(super) fn jump_if_equal(
        &mut self,
        wanted: bool,
        left: Value,
        right: Value,
        to: u32,
    ) -> Result<()> {
        if self.heap.equal_contents(left, right)? == wanted {
            self.pc = to;
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn test_order(
        &mut self,
        test: Test,
        left: Value,
        right: Value,
        dst: Register,
    ) -> Result<()> {
        let passes = test.passes(self.heap.compare(left, right)?);
        self.register(dst).set(passes.into());
        Ok(())
    }

    #[inline(never)]
    pub(super) fn jump_if_ordered(
        &mut self,
        test: Test,
        left: Value,
        right: Value,
        to: u32,
    ) -> Result<()> {
        if test.passes(self.heap.compare(left, right)?) {
            self.pc = to;
        }
        Ok(())
    }

    /// Where a `switch` goes, if that takes no look at contents.
    #[inline(always)]
    pub(super) fn quick_case(&self, table: u32, value: Value) -> Option<u32> {
        let switch = self.program.code.switches.get(table as usize)?;
        for &(case, target) in &switch.cases {
            if case == value {
                return Some(target);
            }
            if !(case.is_immediate() && value.is_immediate()) {
                return None;
            }
        }
        Some(switch.default)
    }

    #[inline(never)]
    pub(super) fn switch(&mut self, table: u32, value: Value) -> Result<()> {
        let switch = &self.program.code.switches[table as usize];
        for &(case, target) in &switch.cases {
            if self.heap.equal(value, case)? {
                self.pc = target;
                return Ok(());
            }
        }
        self.pc = switch.default;
        Ok(())
    }

    /// Goes back from a `finally` block to a T3 offset.
    #[inline(never)]
    pub(super) fn local_return(&mut self, offset: Value) -> Result<()> {
        let (code, function) = (&self.program.code, self.frame().function);
        let extras = code.function(function).extras.iter();
        let mut returns = extras.flat_map(|extras| &extras.local_returns);
        let found = returns.find(|&&(other, _)| Value::int(other as i32) == offset);
        (_, self.pc) =
            *found.ok_or_else(|| Stop::fault("a finally block has nowhere to return to"))?;
        // It can close a loop that has no other backward jump.
        self.spend_fuel(code.entry(function).scratch)
    }

    /// Fetches an iterator's next value, or `Value::EMPTY`, for the next instruction to test.
    #[inline(never)]
    pub(super) fn iterate(&mut self, dst: Register, iterator: Value) -> Result<()> {
        if let Some(element) = advance_cursor(&mut self.heap, iterator) {
            self.register(dst).set(element);
            return Ok(());
        }
        let site = self.scratch_site(dst, &[iterator])?;
        self.call_native(Internal::Iterate.id(), Value::NIL, site)
    }

    #[inline(never)]
    pub(super) fn reach(&mut self, stretch: u32) -> Result<()> {
        if let Some(coverage) = &mut self.program.code.coverage {
            coverage.reach(stretch);
        }
        Ok(())
    }
}
