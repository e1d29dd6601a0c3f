//! Calls of every form.

use clew_image::{DataHolder, Instruction, Opcode};

use super::Translator;
use crate::code::emit::{Emitted, Malformed};
use crate::code::links::class_link;
use crate::code::op::*;
use crate::intrinsics::{ClassId, catalog};
use crate::value::{PropId, Unpacked, Value};

impl Translator<'_> {
    pub fn call(&mut self, instruction: &Instruction) -> Emitted {
        use Opcode::*;
        let takes_count = !matches!(
            instruction.opcode,
            GetProp
                | GetPropSelf
                | ObjGetProp
                | GetPropData
                | PtrGetPropData
                | GetPropLcl1
                | GetPropR0
                | Say
                | SayVal
        );
        let (mut count, operands) = match instruction.operands {
            [count, first, second] if takes_count => (count as u16, [first, second]),
            [first, second, _] => (0, [first, second]),
        };
        let inherits_same = instruction.opcode == PtrInherit
            && self.spread.is_none()
            && self.out.take_back_target_prop();
        let callee = match inherits_same {
            true => Callee::Inherited {
                prop: Operand::Const(PropId(0).into()),
            },
            false => self.callee(instruction.opcode, operands)?,
        };
        if matches!(callee, Callee::Say) {
            count = 1;
        }
        self.out.settle_all();
        let top = self.out.top();
        let spread = self.spread.take();
        self.out.discard(spread.unwrap_or(count).into())?;
        let direct = u8::try_from(count)
            .ok()
            .filter(|_| spread.is_none())
            .and_then(|count| direct_call(callee, count, top - SELF));
        let op = direct.unwrap_or_else(|| {
            let arguments = spread.map_or(Arguments::Fixed(count), Arguments::Spread);
            let calls = &mut self.loader.program.code.calls;
            calls.push(GeneralCall {
                callee,
                arguments,
                top,
            });
            Op::General {
                dst: R0,
                call: calls.len() as u32 - 1,
            }
        });
        self.out.emit(op);
        Ok(())
    }

    /// Pops whatever names the callee.
    fn callee(&mut self, opcode: Opcode, [first, second]: [u32; 2]) -> Emitted<Callee> {
        use Opcode::*;
        let prop = match opcode {
            PtrCallProp | PtrCallPropSelf | PtrGetPropData | PtrInherit | PtrExpInherit
            | PtrDelegate => self.out.pop()?,
            ObjGetProp | ObjCallProp | GetPropLcl1 | CallPropLcl1 => {
                Operand::Const(self.prop(second)?.into())
            }
            GetProp | CallProp | GetPropSelf | CallPropSelf | GetPropData | GetPropR0
            | CallPropR0 | Inherit | ExpInherit | Delegate => {
                Operand::Const(self.prop(first)?.into())
            }
            _ => Operand::Const(Value::NIL),
        };
        let method = |receiver| Callee::Method { receiver, prop };
        let builtin = |set: u32, index: u32| DataHolder::Builtin {
            set: set as u16,
            index: index as u16,
        };
        Ok(match opcode {
            GetProp | CallProp | PtrCallProp | GetPropData | PtrGetPropData => {
                method(self.out.pop()?)
            }
            GetPropSelf | CallPropSelf | PtrCallPropSelf => method(Operand::Register(SELF)),
            ObjGetProp | ObjCallProp => method(self.constant(DataHolder::Object(first))?),
            GetPropLcl1 | CallPropLcl1 => method(Operand::Register(self.local(first)?)),
            GetPropR0 | CallPropR0 => method(Operand::Register(R0)),
            Inherit | PtrInherit => Callee::Inherited { prop },
            ExpInherit => Callee::Delegated {
                target: self.constant(DataHolder::Object(second))?,
                prop,
            },
            PtrExpInherit => Callee::Delegated {
                target: self.constant(DataHolder::Object(first))?,
                prop,
            },
            Delegate | PtrDelegate => Callee::Delegated {
                target: self.out.pop()?,
                prop,
            },
            Call => Callee::Value(self.constant(DataHolder::Function(first))?),
            PtrCall => Callee::Value(self.out.pop()?),
            Builtin1 | Builtin2 => Callee::Value(self.constant(builtin(second, first))?),
            BuiltinA | BuiltinB | BuiltinC | BuiltinD => Callee::Value(
                self.constant(builtin((opcode as u8 - BuiltinA as u8).into(), first))?,
            ),
            New1 | New2 | TrNew1 | TrNew2 => Callee::New {
                class: self.metaclass(first)?,
                transient: matches!(opcode, TrNew1 | TrNew2),
            },
            Say => {
                let text = self.value(DataHolder::String(first))?;
                self.out.push_const(text)?;
                Callee::Say
            }
            SayVal => Callee::Say,
            _ => return Err(Malformed),
        })
    }

    fn metaclass(&self, index: u32) -> Emitted<ClassId> {
        let link = class_link(index as u16);
        if let Some(&(_, name)) = self.links.iter().find(|(holder, _)| *holder == link) {
            let name = self.loader.heap.as_text(name).ok_or(Malformed)?;
            return ClassId::named(name).map_err(|_| Malformed);
        }
        self.loader
            .program
            .metaclasses
            .get(index as usize)
            .copied()
            .ok_or(Malformed)
    }
}

/// The instruction for a common form of call.
fn direct_call(callee: Callee, count: u8, shift: u16) -> Option<Op> {
    use Operand::{Const, Register};
    let dst = R0;
    Some(match callee {
        Callee::Method {
            receiver,
            prop: Const(prop),
        } => match (receiver, prop.as_prop()?, count) {
            (Register(receiver), prop, 0) => Op::Get {
                dst,
                receiver,
                prop,
                shift,
            },
            (Const(receiver), prop, 0) => Op::GetOn {
                dst,
                receiver,
                prop,
                shift,
            },
            (Register(receiver), prop, _) => Op::Send {
                dst,
                receiver,
                prop,
                count,
                shift,
            },
            (Const(receiver), prop, _) => Op::SendTo {
                dst,
                receiver,
                prop,
                count,
                shift,
            },
        },
        Callee::Method {
            receiver: Register(receiver),
            prop: Register(prop),
        } => Op::SendPointer {
            dst,
            receiver,
            prop,
            count,
            shift,
        },
        Callee::Inherited { prop: Const(prop) } => Op::Inherit {
            dst,
            prop: prop.as_prop()?,
            count,
            shift,
        },
        Callee::Value(Const(value)) => match value.unpack() {
            Unpacked::Function(function) => Op::Call {
                dst,
                function,
                count,
                shift,
            },
            Unpacked::Builtin(native) => Op::CallNative {
                dst,
                native,
                count,
                shift,
            },
            _ => return None,
        },
        Callee::Value(Register(callee)) => Op::CallValue {
            dst,
            callee,
            count,
            shift,
        },
        Callee::New {
            class: ClassId::TadsObject,
            transient: false,
        } => Op::New { dst, count, shift },
        Callee::New {
            class,
            transient: false,
        } => Op::CallNative {
            dst,
            native: catalog().constructor(class).ok()?,
            count,
            shift,
        },
        _ => return None,
    })
}
