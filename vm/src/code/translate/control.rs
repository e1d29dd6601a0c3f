//! Jumps and returns.

use clew_image::{Instruction, InstructionTable, Opcode};

use super::Translator;
use crate::code::Switch;
use crate::code::emit::{Emitted, Malformed};
use crate::code::op::*;
use crate::value::Value;

impl Translator<'_> {
    /// Returns whether the instruction was one that transfers control.
    pub fn control(&mut self, instruction: &Instruction, next: u32) -> Emitted<bool> {
        use Opcode::*;
        let to = instruction.operands[0];
        let op = match instruction.opcode {
            Jt => Op::JumpIfTrue {
                src: self.out.pop_register()?,
                to,
            },
            Jf => Op::JumpIfFalse {
                src: self.out.pop_register()?,
                to,
            },
            JR0T => Op::JumpIfTrue { src: R0, to },
            JR0F => Op::JumpIfFalse { src: R0, to },
            JNil => Op::JumpIfIs {
                src: self.out.pop_register()?,
                value: Value::NIL,
                to,
            },
            JNotNil => Op::JumpUnlessIs {
                src: self.out.pop_register()?,
                value: Value::NIL,
                to,
            },
            Je | Jne => self.jump_if_equal(instruction.opcode == Je, to)?,
            Jgt => self.jump_if_ordered(Test::Greater, to)?,
            Jge => self.jump_if_ordered(Test::GreaterOrEqual, to)?,
            Jlt => self.jump_if_ordered(Test::Less, to)?,
            Jle => self.jump_if_ordered(Test::LessOrEqual, to)?,
            _ => return self.other_control(instruction, next),
        };
        self.out.branch(to, op)?;
        Ok(true)
    }

    fn other_control(&mut self, instruction: &Instruction, next: u32) -> Emitted<bool> {
        use Opcode::*;
        let [first, second, _] = instruction.operands;
        let op = match instruction.opcode {
            RetNil | RetTrue => Op::ReturnConst {
                value: (instruction.opcode == RetTrue).into(),
            },
            Ret => Op::Return { src: R0 },
            RetVal => match self.out.pop()? {
                Operand::Register(src) => Op::Return { src },
                Operand::Const(value) => Op::ReturnConst { value },
            },
            Throw => Op::Throw {
                src: self.out.pop_register()?,
            },
            LRet => Op::LocalReturn {
                src: self.local(first)?,
            },
            Jmp => return self.out.jump(first).map(|()| true),
            Jst | Jsf => {
                let (src, to) = (self.out.top() - 1, first);
                let op = if instruction.opcode == Jst {
                    Op::JumpIfLogical { src, to }
                } else {
                    Op::JumpIfFalse { src, to }
                };
                self.out.branch(to, op)?;
                return self.out.discard(1).map(|()| true);
            }
            LJsr => {
                self.out.arrive_at(next)?;
                self.local_returns.push(next);
                self.out.push_const(Value::int(next as i32))?;
                return self.out.jump(first).map(|()| true);
            }
            IterNext => {
                let (dst, to) = (self.out.top(), second);
                self.out.branch(
                    to,
                    Op::Iterate {
                        dst,
                        iterator: self.local(first)?,
                        to,
                        copy: dst,
                        skip: 1,
                    },
                )?;
                self.out.push_register(dst)?;
                Op::JumpIfIs {
                    src: dst,
                    value: Value::EMPTY,
                    to,
                }
            }
            Switch => self.switch(instruction)?,
            _ => return Ok(false),
        };
        self.out.emit(op);
        Ok(true)
    }

    fn jump_if_equal(&mut self, wanted: bool, to: u32) -> Emitted<Op> {
        let Some(value) = self.out.pop_const(Some) else {
            let (right, left) = (self.out.pop_register()?, self.out.pop_register()?);
            return Ok(Op::JumpIfEqual {
                wanted,
                left,
                right,
                to,
            });
        };
        let src = self.out.pop_register()?;
        Ok(match (self.loader.heap.is_unique(value), wanted) {
            (true, true) => Op::JumpIfIs { src, value, to },
            (true, false) => Op::JumpUnlessIs { src, value, to },
            (false, _) => Op::JumpIfEqualConst {
                wanted,
                src,
                value,
                to,
            },
        })
    }

    fn jump_if_ordered(&mut self, test: Test, to: u32) -> Emitted<Op> {
        Ok(match self.out.pop_const(Value::as_int) {
            Some(right) => Op::JumpIfOrderedInt {
                test,
                right,
                left: self.out.pop_register()?,
                to,
            },
            None => Op::JumpIfOrdered {
                test,
                right: self.out.pop_register()?,
                left: self.out.pop_register()?,
                to,
            },
        })
    }

    fn switch(&mut self, instruction: &Instruction) -> Emitted<Op> {
        let InstructionTable::Switch { cases, default } = &instruction.table else {
            return Err(Malformed);
        };
        let src = self.out.pop_register()?;
        let mut switch = Switch {
            cases: Vec::new(),
            default: *default,
        };
        let mut backward = self.out.arrive_at(*default)?;
        for case in cases {
            backward |= self.out.arrive_at(case.target)?;
            switch.cases.push((self.value(case.value)?, case.target));
        }
        if backward {
            self.out.emit(Op::Poll {
                top: self.out.top() + 1,
            });
        }
        let switches = &mut self.loader.program.code.switches;
        switches.push(switch);
        Ok(Op::Switch {
            src,
            table: switches.len() as u32 - 1,
        })
    }
}
