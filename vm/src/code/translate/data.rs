//! Instructions that move and compute values.

use clew_image::{DataHolder, Instruction, InstructionTable, Opcode};

use super::Translator;
use crate::code::emit::{Emitted, Emitter, Malformed};
use crate::code::op::*;
use crate::code::{NamedArguments, flow};
use crate::value::Value;

impl Translator<'_> {
    pub fn data(&mut self, instruction: &Instruction, next: u32) -> Emitted {
        use Opcode::*;
        let [first, second, _] = instruction.operands;
        let after = |opcode: Opcode| u32::from(instruction.opcode as u8 - opcode as u8);
        let pushed = match instruction.opcode {
            Push0 | Push1 => DataHolder::Int(after(Push0) as i32),
            PushInt8 | PushInt => DataHolder::Int(first as i32),
            PushStr => DataHolder::String(first),
            PushLst => DataHolder::List(first),
            PushObj => DataHolder::Object(first),
            PushNil => DataHolder::Nil,
            PushTrue => DataHolder::True,
            PushPropId => DataHolder::Property(first as u16),
            PushFnPtr => DataHolder::Function(first),
            PushEnum => DataHolder::Enum(first),
            PushBifPtr => DataHolder::Builtin {
                set: second as u16,
                index: first as u16,
            },
            _ => return self.stack_and_variables(instruction, next),
        };
        let value = self.value(pushed)?;
        self.out.push_const(value)
    }

    fn stack_and_variables(&mut self, instruction: &Instruction, next: u32) -> Emitted {
        use Opcode::*;
        let [first, second, _] = instruction.operands;
        let after = |opcode: Opcode| u32::from(instruction.opcode as u8 - opcode as u8);
        match instruction.opcode {
            Nop | Bp => Ok(()),
            PushStrI => {
                let InstructionTable::Text(text) = &instruction.table else {
                    return Err(Malformed);
                };
                self.out
                    .push_const(self.loader.heap.constant_text(text).into())
            }
            PushParLst => self.out.push_result(|dst| Op::Rest {
                dst,
                fixed: first as u8,
            }),
            MakeLstPar => {
                self.out.settle_all();
                self.out.emit(Op::Spread {
                    dst: self.out.top() - 1,
                });
                self.out.swap(0, 1)?;
                self.out
                    .set_known(self.out.peek(0)?.known.map(|count| count.saturating_add(1)));
                Ok(())
            }
            VarArgc => {
                self.spread = Some(
                    self.out
                        .peek(0)?
                        .known
                        .and_then(|count| count.try_into().ok())
                        .ok_or(Malformed)?,
                );
                self.out.discard(1)
            }
            NamedArgPtr | NamedArgTab => self.name_arguments(instruction),

            GetLcl1 | GetLcl2 => self.out.push_register(self.local(first)?),
            GetLclN0 | GetLclN1 | GetLclN2 | GetLclN3 | GetLclN4 | GetLclN5 => {
                self.out.push_register(self.local(after(GetLclN0))?)
            }
            GetArg1 | GetArg2 => self.out.push_register(self.argument(first)?),
            GetArgN0 | GetArgN1 | GetArgN2 | GetArgN3 => {
                self.out.push_register(self.argument(after(GetArgN0))?)
            }
            PushSelf => self.out.push_register(SELF),
            GetR0 => self.out.push_r0(!flow::needs_r0(self.code, next)),
            DupR0 => {
                self.out.push_r0(!flow::needs_r0(self.code, next))?;
                self.out.push_slot(self.out.peek(0)?)
            }
            GetArgc => self.context(ContextPart::ArgumentCount),
            StoreCtx => self.context(ContextPart::Whole),
            PushCtxEle => {
                let parts = [
                    ContextPart::Prop,
                    ContextPart::Target,
                    ContextPart::Definer,
                    ContextPart::Invokee,
                ];
                self.context(
                    *parts
                        .get((first as usize).wrapping_sub(1))
                        .ok_or(Malformed)?,
                )
            }
            LoadCtx => {
                let src = self.out.pop_register()?;
                self.out.settle_copies_of(SELF);
                self.out.emit(Op::LoadContext { src });
                Ok(())
            }

            Dup | GetSpN => self.out.push_slot(self.out.peek(first as usize)?),
            Dup2 => (0..2).try_for_each(|_| self.out.push_slot(self.out.peek(1)?)),
            Disc => self.out.discard(1),
            Disc1 => self.out.discard(first as usize),
            Swap => self.out.swap(0, 1),
            SwapN => self.out.swap(first as usize, second as usize),
            Swap2 => self.out.swap(0, 2).and_then(|()| self.out.swap(1, 3)),

            SetLcl1 | SetLcl2 => self.out.store(self.local(first)?),
            SetArg1 | SetArg2 => self.out.store(self.argument(first)?),
            SetSelf => self.out.store(SELF),
            SetLcl1R0 | GetSetLcl1R0 | GetSetLcl1 => {
                if instruction.opcode != GetSetLcl1 {
                    self.out.push_r0(!flow::needs_r0(self.code, next))?;
                }
                self.out.store(self.local(first)?)?;
                if instruction.opcode == SetLcl1R0 {
                    Ok(())
                } else {
                    self.out.push_register(self.local(first)?)
                }
            }
            ZeroLcl1 | ZeroLcl2 | NilLcl1 | NilLcl2 | OneLcl1 | OneLcl2 => {
                self.out.push_const(
                    [Value::int(0), Value::NIL, Value::int(1)][after(ZeroLcl1) as usize / 2],
                )?;
                self.out.store(self.local(first)?)
            }
            _ => self.operation(instruction),
        }
    }

    fn operation(&mut self, instruction: &Instruction) -> Emitted {
        use Opcode::*;
        let [first, second, _] = instruction.operands;
        match instruction.opcode {
            Add => self.binary(Operator::Add),
            Sub => self.binary(Operator::Subtract),
            Mul => self.binary(Operator::Multiply),
            Div => self.binary(Operator::Divide),
            Mod => self.binary(Operator::Modulo),
            BAnd => self.binary(Operator::And),
            BOr => self.binary(Operator::Or),
            Xor => self.binary(Operator::Xor),
            Shl => self.binary(Operator::ShiftLeft),
            AShr => self.binary(Operator::ShiftRight),
            LShr => self.binary(Operator::LogicalShiftRight),
            Index => self.binary(Operator::Index),
            Neg => self.unary(|dst, src| Op::Unary {
                operator: Operator::Negate,
                dst,
                src,
            }),
            BNot => self.unary(|dst, src| Op::Unary {
                operator: Operator::Complement,
                dst,
                src,
            }),
            Not => self.unary(|dst, src| Op::Not { dst, src }),
            Boolize => self.unary(|dst, src| Op::Boolize { dst, src }),
            Inc | Dec => self.step(if instruction.opcode == Inc { 1 } else { -1 }),
            Eq | Ne => {
                let (right, left) = (self.out.pop_register()?, self.out.pop_register()?);
                self.out.push_result(|dst| Op::Equal {
                    wanted: instruction.opcode == Eq,
                    dst,
                    left,
                    right,
                })
            }
            Lt | Le | Gt | Ge => {
                let tests = [
                    Test::Less,
                    Test::LessOrEqual,
                    Test::Greater,
                    Test::GreaterOrEqual,
                ];
                let test = tests[usize::from(instruction.opcode as u8 - Lt as u8)];
                let (right, left) = (self.out.pop_register()?, self.out.pop_register()?);
                self.out.push_result(|dst| Op::Compare {
                    test,
                    dst,
                    left,
                    right,
                })
            }
            IdxInt8 => self.unary(|dst, container| Op::IndexInt {
                dst,
                container,
                index: first as i32,
            }),
            IdxLcl1Int8 => {
                let container = self.local(first)?;
                self.out.push_result(|dst| Op::IndexInt {
                    dst,
                    container,
                    index: second as i32,
                })
            }

            IncLcl | DecLcl | AddILcl1 | AddILcl4 | AddToLcl | SubFromLcl | SetIndLcl1I8 => {
                let local = self.local(first)?;
                self.update_local(instruction, local)?;
                self.out.store(local)
            }
            SetInd => self.set_index(),
            SetProp | SetPropSelf => {
                let object = if instruction.opcode == SetProp {
                    self.out.pop_register()?
                } else {
                    SELF
                };
                let prop = self.prop(first)?;
                let op = match self.out.pop()? {
                    Operand::Register(value) => Op::Set {
                        object,
                        prop,
                        value,
                    },
                    Operand::Const(value) => Op::SetConst {
                        object,
                        prop,
                        value,
                    },
                };
                self.out.emit(op);
                Ok(())
            }
            ObjSetProp => {
                let object = self.value(DataHolder::Object(first))?;
                let op = Op::SetOn {
                    object,
                    prop: self.prop(second)?,
                    value: self.out.pop_register()?,
                };
                self.out.emit(op);
                Ok(())
            }
            PtrSetProp => {
                let (prop, object, value) = (
                    self.out.pop_register()?,
                    self.out.pop_register()?,
                    self.out.pop_register()?,
                );
                self.out.emit(Op::SetPointer {
                    object,
                    prop,
                    value,
                });
                Ok(())
            }
            _ => Err(Malformed),
        }
    }

    /// Pushes the local's new value.
    fn update_local(&mut self, instruction: &Instruction, local: Register) -> Emitted {
        let operator = if instruction.opcode == Opcode::SubFromLcl {
            Operator::Subtract
        } else {
            Operator::Add
        };
        match instruction.opcode {
            Opcode::AddToLcl | Opcode::SubFromLcl => {
                return self.binary_with(operator, |_| Ok(local));
            }
            _ => self.out.push_register(local)?,
        }
        match instruction.opcode {
            Opcode::IncLcl => self.step(1),
            Opcode::DecLcl => self.step(-1),
            opcode => {
                self.out.push_const(Value::int(instruction.signed(1)))?;
                if opcode == Opcode::SetIndLcl1I8 {
                    self.set_index()
                } else {
                    self.binary(operator)
                }
            }
        }
    }

    fn context(&mut self, part: ContextPart) -> Emitted {
        self.out.push_result(|dst| Op::Context { dst, part })
    }

    fn unary(&mut self, op: impl FnOnce(Register, Register) -> Op) -> Emitted {
        let src = self.out.pop_register()?;
        self.out.push_result(|dst| op(dst, src))
    }

    fn step(&mut self, by: i32) -> Emitted {
        let known = self.out.peek(0)?.known;
        self.unary(|dst, src| Op::Step { dst, src, by })?;
        self.out
            .set_known(known.map(|number| number.wrapping_add(by)));
        Ok(())
    }

    fn binary(&mut self, operator: Operator) -> Emitted {
        self.binary_with(operator, Emitter::pop_register)
    }

    fn binary_with(
        &mut self,
        operator: Operator,
        left: impl FnOnce(&mut Emitter) -> Emitted<Register>,
    ) -> Emitted {
        if let Some(right) = self.out.pop_const(Value::as_int) {
            let left = left(&mut self.out)?;
            return self.out.push_result(|dst| match operator {
                Operator::Add => Op::AddInt { dst, left, right },
                Operator::Subtract => Op::SubtractInt { dst, left, right },
                Operator::Multiply => Op::MultiplyInt { dst, left, right },
                Operator::Divide if right > 0 => Op::DivideInt { dst, left, right },
                Operator::Modulo if right > 0 => Op::ModuloInt { dst, left, right },
                Operator::And => Op::AndInt { dst, left, right },
                Operator::ShiftRight => Op::ShiftRightInt { dst, left, right },
                Operator::Index => Op::IndexInt {
                    dst,
                    container: left,
                    index: right,
                },
                _ => Op::BinaryInt {
                    operator,
                    dst,
                    left,
                    right,
                },
            });
        }
        let (right, left) = (self.out.pop_register()?, left(&mut self.out)?);
        self.out.push_result(|dst| match operator {
            Operator::Add => Op::Add { dst, left, right },
            Operator::Subtract => Op::Subtract { dst, left, right },
            Operator::Multiply => Op::Multiply { dst, left, right },
            Operator::Index => Op::Index {
                dst,
                container: left,
                index: right,
            },
            _ => Op::Binary {
                operator,
                dst,
                left,
                right,
            },
        })
    }

    fn set_index(&mut self) -> Emitted {
        if let Some(index) = self.out.pop_const(Value::as_int) {
            let (container, value) = (self.out.pop_register()?, self.out.pop_register()?);
            return self.out.push_result(|dst| Op::SetIndexInt {
                dst,
                container,
                index,
                value,
            });
        }
        let (index, container, value) = (
            self.out.pop_register()?,
            self.out.pop_register()?,
            self.out.pop_register()?,
        );
        self.out.push_result(|dst| Op::SetIndex {
            dst,
            container,
            index,
            value,
        })
    }

    fn name_arguments(&mut self, instruction: &Instruction) -> Emitted {
        let table = match instruction.opcode {
            Opcode::NamedArgPtr => {
                Instruction::decode(self.code, instruction.operands[1])
                    .map_err(|_| Malformed)?
                    .table
            }
            _ => instruction.table.clone(),
        };
        let InstructionTable::Names(names) = table else {
            return Err(Malformed);
        };
        self.out.discard(names.len())?;
        let return_pc = self.first_pc + self.out.ops.len() as u32;
        self.loader.program.code.named_arguments.insert(
            return_pc,
            NamedArguments {
                names,
                first: self.out.top(),
            },
        );
        Ok(())
    }
}
