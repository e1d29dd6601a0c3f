//! The instructions of a call. Arguments are evaluated from last to first, and before the callee.

use clew_image::Opcode;

use super::Generator;
use super::expression::{Outcome, TARGET_PROPERTY};
use super::scope::Storage;
use crate::ast::{Argument, Expression, ExpressionKind, Identifier};
use crate::constant::Constant;
use crate::name::Name;
use crate::symbols::{FunctionKey, ObjectKey};

pub enum Target<'a> {
    Function(FunctionKey),
    Builtin {
        set: u16,
        index: u16,
    },
    /// A value that can be called.
    Pointer(&'a Expression),
    New {
        metaclass: u16,
        transient: bool,
    },
    Method(Receiver<'a>, Selector<'a>),
}

pub enum Receiver<'a> {
    SelfObject,
    Value(&'a Expression),
    Inherited(Option<ObjectKey>),
    Delegate(&'a Expression),
}

pub enum Selector<'a> {
    Named(Name),
    Computed(&'a Expression),
    /// The property by which the current method was called.
    Current,
}

/// The number of arguments on the stack.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Count {
    Fixed(usize),
    /// It is on top of them, and has to stay on top.
    OnStack,
}

impl Generator<'_> {
    /// `first` is an argument to pass before the written ones.
    pub(super) fn call_with(
        &mut self,
        target: Target,
        first: Option<Constant>,
        arguments: &[Argument],
    ) -> Outcome {
        let mut names = Vec::new();
        for argument in arguments.iter().rev() {
            if let Some(Identifier { name, span }) = argument.name {
                if names.contains(&name.as_str()) {
                    self.error(span, format!("this call has two arguments named `{name}`"));
                }
                self.push(&argument.value);
                names.push(name.as_str());
            }
        }
        let positional = arguments
            .iter()
            .rev()
            .filter(|argument| argument.name.is_none());
        let fixed = positional
            .clone()
            .filter(|argument| !argument.spread)
            .count()
            + usize::from(first.is_some());
        let mut count = Count::Fixed(fixed);
        if positional.clone().any(|argument| argument.spread) {
            self.push_integer(fixed as i32);
            count = Count::OnStack;
        }
        for argument in positional {
            self.push(&argument.value);
            if argument.spread {
                self.op(Opcode::MakeLstPar);
            } else {
                self.tuck(count);
            }
        }
        if let Some(first) = first {
            self.push_constant(first);
            self.tuck(count);
        }
        self.emit_call(target, count);
        if !names.is_empty() {
            self.function.code.argument_names(names);
        }
        Outcome::InRegister
    }

    /// Moves the value just pushed below the argument count, if that is on the stack.
    fn tuck(&mut self, count: Count) {
        if count == Count::OnStack {
            self.op(Opcode::Swap);
        }
    }

    pub(super) fn invoke(&mut self, target: Target, count: usize) {
        self.emit_call(target, Count::Fixed(count));
    }

    fn emit_call(&mut self, target: Target, count: Count) {
        use Opcode::*;
        match target {
            Target::Function(key) => {
                self.call_instruction(Call, count, &[], [Constant::Function(key)])
            }
            Target::Builtin {
                set: set @ 0..4,
                index: index @ 0..256,
            } => {
                let opcode = [BuiltinA, BuiltinB, BuiltinC, BuiltinD][usize::from(set)];
                self.call_instruction(opcode, count, &[index], []);
            }
            Target::Builtin { set, index } => self.call_instruction(
                if index < 256 { Builtin1 } else { Builtin2 },
                count,
                &[index, set],
                [],
            ),
            Target::Pointer(function) => {
                self.push_operand(function, count);
                self.call_instruction(PtrCall, count, &[], []);
            }
            Target::New {
                metaclass,
                transient,
            } => {
                let is_wide = metaclass > 255 || matches!(count, Count::Fixed(256..));
                let opcode =
                    [[New1, New2], [TrNew1, TrNew2]][usize::from(transient)][usize::from(is_wide)];
                self.call_instruction(opcode, count, &[metaclass], []);
            }
            Target::Method(receiver, Selector::Named(name)) => {
                self.call_named_method(receiver, name, count)
            }
            Target::Method(receiver, selector) => {
                self.call_computed_method(receiver, selector, count)
            }
        }
    }

    fn call_named_method(&mut self, receiver: Receiver, name: Name, count: Count) {
        use Opcode::*;
        let property = Constant::Property(name);
        match receiver {
            Receiver::SelfObject => {
                self.get_or_call([GetPropSelf, CallPropSelf], count, &[], [property])
            }
            Receiver::Inherited(None) => self.call_instruction(Inherit, count, &[], [property]),
            Receiver::Inherited(Some(class)) => {
                self.call_instruction(ExpInherit, count, &[], [property, Constant::Object(class)])
            }
            Receiver::Delegate(object) => {
                self.push_operand(object, count);
                self.call_instruction(Delegate, count, &[], [property]);
            }
            Receiver::Value(object) => {
                if let Some(object @ Constant::Object(_)) = self.constant(object) {
                    return self.get_or_call(
                        [ObjGetProp, ObjCallProp],
                        count,
                        &[],
                        [object, property],
                    );
                }
                if count != Count::OnStack
                    && let ExpressionKind::Name(variable) = object.kind
                    && let Some(Storage::Local(number @ 0..256)) = self.variable(variable)
                {
                    return self.get_or_call(
                        [GetPropLcl1, CallPropLcl1],
                        count,
                        &[number],
                        [property],
                    );
                }
                let outcome = self.value(object);
                if count != Count::OnStack && outcome == Outcome::InRegister {
                    return self.get_or_call([GetPropR0, CallPropR0], count, &[], [property]);
                }
                self.push_outcome(outcome);
                self.tuck(count);
                self.get_or_call([GetProp, CallProp], count, &[], [property]);
            }
        }
    }

    fn call_computed_method(&mut self, receiver: Receiver, selector: Selector, count: Count) {
        if let Receiver::Value(object) | Receiver::Delegate(object) = receiver {
            self.push_operand(object, count);
        }
        match selector {
            Selector::Computed(property) => self.push(property),
            _ => self
                .function
                .code
                .op_with(Opcode::PushCtxEle, TARGET_PROPERTY),
        }
        self.tuck(count);
        let opcode = match receiver {
            Receiver::SelfObject => Opcode::PtrCallPropSelf,
            Receiver::Value(_) => Opcode::PtrCallProp,
            Receiver::Delegate(_) => Opcode::PtrDelegate,
            Receiver::Inherited(None) => Opcode::PtrInherit,
            Receiver::Inherited(Some(class)) => {
                return self.call_instruction(
                    Opcode::PtrExpInherit,
                    count,
                    &[],
                    [Constant::Object(class)],
                );
            }
        };
        self.call_instruction(opcode, count, &[], []);
    }

    fn push_operand(&mut self, expression: &Expression, count: Count) {
        self.push(expression);
        self.tuck(count);
    }

    fn get_or_call<const N: usize>(
        &mut self,
        [get, call]: [Opcode; 2],
        count: Count,
        numbers: &[u16],
        constants: [Constant; N],
    ) {
        if count == Count::Fixed(0) {
            let number = numbers.first().map(|&number| u32::from(number));
            self.function.code.emit(get, number.as_slice(), constants);
        } else {
            self.call_instruction(call, count, numbers, constants);
        }
    }

    /// Emits an instruction whose first operand is the argument count.
    fn call_instruction<const N: usize>(
        &mut self,
        opcode: Opcode,
        count: Count,
        numbers: &[u16],
        constants: [Constant; N],
    ) {
        let mut operands = [0; 3];
        match count {
            Count::Fixed(count) => operands[0] = count as u32,
            Count::OnStack => self.op(Opcode::VarArgc),
        }
        for (operand, &number) in operands[1..].iter_mut().zip(numbers) {
            *operand = number.into();
        }
        self.function
            .code
            .emit(opcode, &operands[..=numbers.len()], constants);
    }
}
