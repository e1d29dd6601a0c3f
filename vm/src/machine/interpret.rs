//! The interpreter's loop. It has the common case of each instruction, and calls out for the rest.
//!
//! Every call that returns to the loop goes through `call_out!`, which afterwards reads the loop's
//! state afresh. With nothing to keep across a call, the compiler keeps that state in registers.

use std::hint::cold_path;
use std::rc::Rc;

use super::Vm;
use super::frame::{Context, Site, window};
use crate::code::{ContextPart, Op, Operator, Register, SELF};
use crate::error::{Error, Reason, Result, Stop};
use crate::heap::Quick;
use crate::value::{FunctionId, NativeId, PropId, Unpacked, Value};

pub enum Exit {
    /// The innermost function needs translating.
    Untranslated,
    Finished,
    /// An intrinsic has translated functions, as a replay does, which the loop's `ops` lacks.
    StaleCode,
}

impl Vm {
    // One line to an instruction reads as a table.
    #[rustfmt::skip]
    pub(super) fn interpret(&mut self) -> Result<Exit> {
        let (stack, ops) = (Rc::clone(&self.stack), Rc::clone(&self.program.code.ops));
        let (stack, ops) = (&**stack, &ops[..]);
        let mut ahead = ops[self.pc as usize..].iter();
        let mut registers = window(stack, self.origin);

        macro_rules! pc { () => { (ops.len() - ahead.len()) as u32 }; }
        macro_rules! reload { ($to:expr) => {{
            cold_path();
            self.pc = $to;
            return Ok(Exit::StaleCode);
        }}; }
        macro_rules! jump { ($to:expr) => {
            ahead = match ops.get($to as usize..) {
                Some(rest) => rest.iter(),
                None => reload!($to),
            }
        }; }
        macro_rules! get { ($register:expr) => { registers[usize::from($register)].get() }; }
        macro_rules! set { ($register:expr, $value:expr) => { registers[usize::from($register)].set($value) }; }
        // An error must know which instruction failed.
        macro_rules! fail { ($stop:expr) => {{
            cold_path();
            self.pc = pc!();
            return Err($stop.into());
        }}; }
        macro_rules! call_out { ($call:expr) => {{
            // Not rare, but saying so lays the common cases out in a straight line.
            cold_path();
            self.pc = pc!();
            $call?;
            jump!(self.pc);
            registers = window(stack, self.origin);
        }}; }
        macro_rules! poll { ($top:expr) => {{
            self.heap.fuel -= 1;
            if self.heap.fuel < 0 {
                call_out!(self.poll($top));
            }
        }}; }
        macro_rules! enter { ($function:expr, $invocation:expr, $site:expr, $otherwise:expr) => {{
            let (function, site): (FunctionId, Site) = ($function, $site);
            match self.quick_entry(function, site) {
                Some(entry) if entry.constant != Value::UNRESOLVED => set!(site.dst, entry.constant),
                Some(entry) => {
                    registers = self.open_frame(stack, (function, entry), $invocation, site, pc!());
                    jump!(entry.pc);
                }
                None => call_out!($otherwise),
            }
        }}; }
        // `$then` follows only if the property is plain data, which it gets as `$value`.
        macro_rules! send { ($dst:expr, $receiver:expr, $prop:expr, $count:expr, $shift:expr $(, |$value:ident| $then:expr)?) => {{
            let (receiver, prop) = ($receiver, $prop);
            match self.heap.quick(receiver, prop) {
                Quick::Data(value) if $count == 0 => {
                    set!($dst, value);
                    $(let $value = value; $then;)?
                }
                Quick::Method(function, definer) => enter!(
                    function,
                    (receiver, prop, Context::of_method(receiver, definer, function)),
                    Site::new($dst, $count, $shift),
                    self.send_from(receiver, prop, $dst, $count, $shift)
                ),
                Quick::Native(native) => call_out!(self.call_native_from(native, receiver, $dst, $count, $shift)),
                _ => call_out!(self.send_from(receiver, prop, $dst, $count, $shift)),
            }
        }}; }
        macro_rules! arithmetic { ($operator:expr, $dst:expr, $left:expr, $right:expr) => {{
            let (left, right): (Value, Value) = ($left, $right);
            match left.as_int().zip(right.as_int()).and_then(|(left, right)| $operator.on_integers(left, right)) {
                Some(result) => set!($dst, Value::int(result)),
                None => call_out!(self.operate($operator, $dst, left, &[right])),
            }
        }}; }
        macro_rules! index { ($dst:expr, $container:expr, $index:expr) => {{
            let (container, index): (Value, Value) = ($container, $index);
            match self.quick_index(container, index) {
                Some(element) => set!($dst, element),
                None => call_out!(self.index($dst, container, index)),
            }
        }}; }
        macro_rules! set_index { ($dst:expr, $container:expr, $index:expr, $value:expr) => {{
            let (container, index, value): (Value, Value, Value) = ($container, $index, $value);
            match self.quick_set_index(container, index, value) {
                Some(()) => set!($dst, container),
                None => call_out!(self.set_index($dst, container, index, value)),
            }
        }}; }
        macro_rules! set_prop { ($object:expr, $prop:expr, $value:expr) => {{
            let (object, value): (Value, Value) = ($object, $value);
            let Some(id) = object.as_object() else { fail!(Error::ObjectRequired) };
            if !self.heap.quick_set_prop(id, $prop, value) {
                call_out!(self.heap.add_prop(id, $prop, value));
            }
        }}; }
        macro_rules! prop_in { ($register:expr) => {
            match get!($register).as_prop() {
                Some(prop) => prop,
                None => fail!(Error::PropertyRequired),
            }
        }; }
        macro_rules! jump_if { ($condition:expr, $to:expr) => {
            if $condition {
                jump!($to);
            } else {
                // Keeps this a branch. As a conditional move, it would stall the next dispatch.
                std::hint::black_box(());
            }
        }; }
        macro_rules! jump_if_equal { ($wanted:expr, $left:expr, $right:expr, $to:expr) => {{
            let (left, right): (Value, Value) = ($left, $right);
            match self.heap.quick_equal(left, right) {
                Some(is_equal) => jump_if!(is_equal == $wanted, $to),
                None => call_out!(self.jump_if_equal($wanted, left, right, $to)),
            }
        }}; }
        macro_rules! jump_if_ordered { ($test:expr, $left:expr, $right:expr, $to:expr) => {{
            let (left, right): (Value, Value) = ($left, $right);
            match left.as_int().zip(right.as_int()) {
                Some((left, right)) => jump_if!($test.passes(left.cmp(&right)), $to),
                None => call_out!(self.jump_if_ordered($test, left, right, $to)),
            }
        }}; }
        macro_rules! leave { ($value:expr) => {{
            let value = $value;
            match self.frames.pop_if(|frame| frame.flags == 0) {
                Some(frame) => {
                    self.origin = frame.caller_origin;
                    jump!(frame.return_pc);
                    registers = window(stack, frame.caller_origin);
                    set!(frame.dst, value);
                }
                None => call_out!(Ok::<_, Stop>(self.return_value(value))),
            }
        }}; }

        loop {
            let Some(op) = ahead.next() else { reload!(pc!()) };
            match *op {
                Op::Translate => return Ok(Exit::Untranslated),
                Op::Finished => return Ok(Exit::Finished),
                Op::Resume => call_out!(self.continue_task()),
                Op::Broken => fail!(Stop::fault("the story's code is damaged")),
                Op::Reach { stretch } => call_out!(self.reach(stretch)),

                Op::Const { dst, value } => set!(dst, value),
                Op::Move { dst, src } => set!(dst, get!(src)),
                Op::MovePair { dst, first, second } => {
                    set!(dst, get!(first));
                    set!(dst.wrapping_add(1), get!(second));
                }
                Op::Swap { first, second } => {
                    let held = get!(first);
                    set!(first, get!(second));
                    set!(second, held);
                }
                Op::Context { dst, part: ContextPart::ArgumentCount } => set!(dst, Value::int(self.frame().argument_count.into())),
                Op::Context { dst, part } => call_out!(self.fetch_context(dst, part)),
                Op::Captured { dst, closure, index } => {
                    let invokee = self.frame().context.invokee;
                    set!(closure, invokee);
                    if let Some(element) = self.quick_index(invokee, index.into()) {
                        set!(dst, element);
                        ahead.next();
                    }
                }
                Op::LoadContext { src } => call_out!(self.load_context(get!(src))),
                Op::Rest { dst, fixed } => call_out!(self.gather_arguments(dst, fixed.into())),
                Op::Spread { dst } => call_out!(self.spread(dst)),

                Op::Add { dst, left, right } => arithmetic!(Operator::Add, dst, get!(left), get!(right)),
                Op::Subtract { dst, left, right } => arithmetic!(Operator::Subtract, dst, get!(left), get!(right)),
                Op::Multiply { dst, left, right } => arithmetic!(Operator::Multiply, dst, get!(left), get!(right)),
                Op::AddInt { dst, left, right } => arithmetic!(Operator::Add, dst, get!(left), right.into()),
                Op::SubtractInt { dst, left, right } => arithmetic!(Operator::Subtract, dst, get!(left), right.into()),
                Op::MultiplyInt { dst, left, right } => arithmetic!(Operator::Multiply, dst, get!(left), right.into()),
                Op::DivideInt { dst, left, right } => arithmetic!(Operator::Divide, dst, get!(left), right.into()),
                Op::ModuloInt { dst, left, right } => arithmetic!(Operator::Modulo, dst, get!(left), right.into()),
                Op::AndInt { dst, left, right } => arithmetic!(Operator::And, dst, get!(left), right.into()),
                Op::ShiftRightInt { dst, left, right } => arithmetic!(Operator::ShiftRight, dst, get!(left), right.into()),
                Op::Binary { operator, dst, left, right } => arithmetic!(operator, dst, get!(left), get!(right)),
                Op::BinaryInt { operator, dst, left, right } => arithmetic!(operator, dst, get!(left), right.into()),
                Op::Step { dst, src, by } => match get!(src).as_int() {
                    Some(number) => set!(dst, Value::int(number.wrapping_add(by))),
                    None if by > 0 => call_out!(self.operate(Operator::Add, dst, get!(src), &[Value::int(1)])),
                    None => call_out!(self.operate(Operator::Subtract, dst, get!(src), &[Value::int(1)])),
                },
                Op::Unary { operator, dst, src } => match get!(src).as_int().and_then(|number| operator.on_integers(number, 0)) {
                    Some(result) => set!(dst, Value::int(result)),
                    None => call_out!(self.operate(operator, dst, get!(src), &[])),
                },
                Op::Not { dst, src } => set!(dst, (!get!(src).is_true()).into()),
                Op::Boolize { dst, src } if is_logical(get!(src)) => set!(dst, get!(src).is_true().into()),
                Op::Boolize { .. } => fail!(Error::NoLogicalConversion),
                Op::Equal { wanted, dst, left, right } => match self.heap.quick_equal(get!(left), get!(right)) {
                    Some(is_equal) => set!(dst, (is_equal == wanted).into()),
                    None => call_out!(self.test_equal(wanted, get!(left), get!(right), dst)),
                },
                Op::Compare { test, dst, left, right } => match get!(left).as_int().zip(get!(right).as_int()) {
                    Some((left, right)) => set!(dst, test.passes(left.cmp(&right)).into()),
                    None => call_out!(self.test_order(test, get!(left), get!(right), dst)),
                },

                Op::Index { dst, container, index } => index!(dst, get!(container), get!(index)),
                Op::IndexInt { dst, container, index } => index!(dst, get!(container), index.into()),
                Op::SetIndex { dst, container, index, value } => set_index!(dst, get!(container), get!(index), get!(value)),
                Op::SetIndexInt { dst, container, index, value } => set_index!(dst, get!(container), index.into(), get!(value)),
                Op::Set { object, prop, value } => set_prop!(get!(object), prop, get!(value)),
                Op::SetConst { object, prop, value } => set_prop!(get!(object), prop, value),
                Op::SetOn { object, prop, value } => set_prop!(object, prop, get!(value)),
                Op::SetPointer { object, prop, value } => {
                    let prop = prop_in!(prop);
                    set_prop!(get!(object), prop, get!(value));
                }

                Op::Jump { to } => jump!(to),
                Op::Loop { to, top } => {
                    jump!(to);
                    poll!(top);
                }
                Op::LoopThenIterate { to, top, iterator, copy, skip } => {
                    if self.heap.fuel > 0
                        && let Some(element) = self.heap.quick_next(get!(iterator))
                        && element != Value::EMPTY
                    {
                        self.heap.fuel -= 1;
                        set!(top, element);
                        set!(copy, element);
                        jump!(to + 1 + u32::from(skip));
                    } else {
                        jump!(to);
                        poll!(top);
                    }
                }
                Op::Poll { top } => poll!(top),
                Op::JumpIfTrue { src, to } => jump_if!(get!(src).is_true(), to),
                Op::JumpIfFalse { src, to } => jump_if!(!get!(src).is_true(), to),
                Op::JumpIfLogical { src, to } if is_logical(get!(src)) => jump_if!(get!(src).is_true(), to),
                Op::JumpIfLogical { .. } => fail!(Error::LogicalRequired),
                Op::JumpIfIs { src, value, to } => jump_if!(get!(src) == value, to),
                Op::JumpUnlessIs { src, value, to } => jump_if!(get!(src) != value, to),
                Op::JumpIfEqual { wanted, left, right, to } => jump_if_equal!(wanted, get!(left), get!(right), to),
                Op::JumpIfEqualConst { wanted, src, value, to } => jump_if_equal!(wanted, get!(src), value, to),
                Op::JumpIfOrdered { test, left, right, to } => jump_if_ordered!(test, get!(left), get!(right), to),
                Op::JumpIfOrderedInt { test, left, right, to } => jump_if_ordered!(test, get!(left), right.into(), to),
                Op::Switch { src, table } => match self.quick_case(table, get!(src)) {
                    Some(to) => jump!(to),
                    None => call_out!(self.switch(table, get!(src))),
                },
                Op::LocalReturn { src } => call_out!(self.local_return(get!(src))),
                Op::Iterate { dst, iterator, to, copy, skip } => match self.heap.quick_next(get!(iterator)) {
                    Some(Value::EMPTY) => jump!(to),
                    Some(element) => {
                        set!(dst, element);
                        set!(copy, element);
                        ahead = ahead.as_slice()[skip.into()..].iter();
                    }
                    None => call_out!(self.iterate(dst, get!(iterator))),
                },

                Op::Get { dst, receiver, prop, shift } => send!(dst, get!(receiver), prop, 0u8, shift),
                Op::GetThenJump { dst, receiver, prop, shift, wanted, highest_false, to } => {
                    send!(dst, get!(receiver), prop, 0u8, shift, |value| {
                        ahead.next();
                        jump_if!((value.bits() > highest_false.into()) == wanted, to)
                    });
                }
                Op::GetOn { dst, receiver, prop, shift } => send!(dst, receiver, prop, 0u8, shift),
                Op::Send { dst, receiver, prop, count, shift } => send!(dst, get!(receiver), prop, count, shift),
                Op::MoveThenSend { second, first, dst, receiver, prop, count, shift } => {
                    let top = SELF.wrapping_add(shift);
                    set!(top.wrapping_sub(2), get!(second));
                    set!(top.wrapping_sub(1), get!(first));
                    ahead.next();
                    send!(dst, get!(receiver), prop, count, shift);
                }
                Op::SendTo { dst, receiver, prop, count, shift } => send!(dst, receiver, prop, count, shift),
                Op::SendPointer { dst, receiver, prop, count, shift } => send!(dst, get!(receiver), prop_in!(prop), count, shift),
                Op::Inherit { dst, prop, count, shift } => {
                    let (site, frame) = (Site::new(dst, count, shift), self.frame());
                    let Context { target, definer, .. } = frame.context;
                    let prop = if prop.0 == 0 { frame.prop } else { prop };
                    match self.heap.quick_after(target, definer, prop) {
                        Some((function, definer)) => {
                            let context = Context::of_method(target, definer, function);
                            enter!(function, (get!(SELF), prop, context), site, self.inherit(prop, site));
                        }
                        None => call_out!(self.inherit(prop, site)),
                    }
                }
                Op::Call { dst, function, count, shift } => {
                    let (site, callee) = (Site::new(dst, count, shift), function.into());
                    enter!(function, Context::calling(callee), site, self.call_value(callee, site));
                }
                Op::CallValue { dst, callee, count, shift } => call_out!(self.call_value(get!(callee), Site::new(dst, count, shift))),
                Op::New { dst, count, shift } => call_out!(self.new_object(false, Site::new(dst, count, shift))),
                Op::CallNative { dst, native, count, shift } => call_out!(self.call_native_from(native, Value::NIL, dst, count, shift)),
                Op::General { dst, call } => call_out!(self.general_call(dst, call)),
                Op::Return { src } => leave!(get!(src)),
                Op::ReturnConst { value } => leave!(value),
                Op::Throw { src } if get!(src).as_object().is_some() => fail!(Reason::Throw(get!(src))),
                Op::Throw { .. } => fail!(Error::ObjectRequired),
            }
        }
    }

    /// Takes the site in parts, so that the loop need not pack it before it knows that it will call.
    #[inline(never)]
    fn send_from(
        &mut self,
        receiver: Value,
        prop: PropId,
        dst: Register,
        count: u8,
        shift: u16,
    ) -> Result<()> {
        self.send(receiver, prop, Site::new(dst, count, shift))
    }

    #[inline(never)]
    fn call_native_from(
        &mut self,
        native: NativeId,
        this: Value,
        dst: Register,
        count: u8,
        shift: u16,
    ) -> Result<()> {
        self.call_native(native, this, Site::new(dst, count, shift))
    }
}

#[inline(always)]
fn is_logical(value: Value) -> bool {
    matches!(
        value.unpack(),
        Unpacked::Nil | Unpacked::True | Unpacked::Int(_) | Unpacked::Enum(_)
    )
}
