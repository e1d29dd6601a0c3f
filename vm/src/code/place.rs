//! Where a suspended frame goes on, in terms that do not depend on how code is translated.

use super::{Code, FINISHED_PC, Op, RESUME_PC, Register, TASK, TRANSLATE_PC, translate};
use crate::program::Loader;
use crate::value::FunctionId;

/// The next instruction, and the register that awaits a result.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CodePlace {
    pub function: FunctionId,
    pub pc: u32,
    pub dst: Register,
}

/// Offsets count from the function's header.
#[derive(Clone, Copy)]
pub enum T3Place {
    /// The instruction at this offset awaits its result.
    Within(u32),
    /// Something has interrupted the function, such as a finalizer. The second number says which
    /// of the instruction's steps is next.
    Before(u32, u32),
    Start,
    Task,
    Outside,
}

impl Code {
    pub fn t3_place(&self, place: CodePlace) -> T3Place {
        let first = self.function(place.function).ops.start;
        match place.pc {
            TRANSLATE_PC => T3Place::Start,
            RESUME_PC => T3Place::Task,
            FINISHED_PC => T3Place::Outside,
            pc if pc > first && awaited(self.ops[pc as usize - 1]) == Some(place.dst) => {
                T3Place::Within(self.origins[pc as usize - 1])
            }
            pc => {
                let offset = self.origins[pc as usize];
                T3Place::Before(
                    offset,
                    self.steps(place.function, offset)
                        .take_while(|&step| step < pc)
                        .count() as u32,
                )
            }
        }
    }

    fn steps(&self, function: FunctionId, offset: u32) -> impl Iterator<Item = u32> {
        self.function(function)
            .ops
            .clone()
            .filter(move |&pc| self.origins[pc as usize] == offset)
    }
}

/// `dst` serves where the instruction does not decide the register.
pub fn find_place(
    loader: &mut Loader,
    function: FunctionId,
    place: T3Place,
    dst: Register,
) -> Option<CodePlace> {
    if function != TASK && loader.program.code.function(function).ops.is_empty() {
        translate(
            Loader {
                heap: loader.heap,
                program: loader.program,
            },
            function,
        );
    }
    let code = &loader.program.code;
    let (pc, dst) = match (place, function) {
        (T3Place::Task, TASK) => (RESUME_PC, dst),
        (T3Place::Outside, TASK) => (FINISHED_PC, dst),
        (_, TASK) | (T3Place::Task | T3Place::Outside, _) => return None,
        (T3Place::Start, _) => (TRANSLATE_PC, dst),
        (T3Place::Within(offset), _) => code
            .steps(function, offset)
            .find_map(|pc| Some((pc + 1, awaited(code.ops[pc as usize])?)))?,
        (T3Place::Before(offset, step), _) => (
            code.steps(function, offset)
                .take(step as usize + 1)
                .last()?,
            dst,
        ),
    };
    Some(CodePlace { function, pc, dst })
}

fn awaited(mut op: Op) -> Option<Register> {
    match op {
        Op::Iterate { dst, .. } | Op::Spread { dst } => Some(dst),
        _ => op.destination_mut().copied(),
    }
}
