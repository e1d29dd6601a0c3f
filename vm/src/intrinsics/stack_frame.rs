//! `t3GetStackTrace` and `StackFrameDesc`.

use std::ops::Range;

use clew_image::LocalStorage;

use super::Internal;
use super::list::vector_mut;
use super::t3vm::named_arguments_of;
use crate::code::{FIRST_LOCAL, SELF, TASK};
use crate::error::{Error, Result, Stop};
use crate::machine::{Activation, Call, Resume, Step, Vm, WATCHED};
use crate::native::{Args, Native, native};
use crate::object::{Kind, State};
use crate::text::Text;
use crate::value::{Unpacked, Value};

pub const FUNCTIONS: &[Native] = &[native("t3GetStackTrace", 0, 2, stack_trace)];

pub const METHODS: &[Native] = &[
    native("isActive", 0, 0, |vm, this, _| {
        Ok(active_frame(vm, this)?.is_some().into())
    }),
    native("getVars", 0, 0, variables_table),
    native("getSelf", 0, 0, |vm, this, _| {
        Ok(description(vm, this)?.this)
    }),
    native("getDefiningObj", 0, 0, |vm, this, _| {
        Ok(description(vm, this)?.definer)
    }),
    native("getTargetObj", 0, 0, |vm, this, _| {
        Ok(description(vm, this)?.target)
    }),
    native("getTargetProp", 0, 0, |vm, this, _| {
        Ok(description(vm, this)?.prop)
    }),
    native("getInvokee", 0, 0, |vm, this, _| {
        Ok(description(vm, this)?.invokee)
    }),
    native("operator []", 1, 1, get_variable),
    native("operator []=", 2, 2, set_variable),
];

const WITH_LOCALS: i32 = 1;
const WITH_DESCRIPTION: i32 = 2;

/// While the frame is active, `Globals::watchers` leads to it. Descriptions of one frame then share
/// the copy of its registers that is made when it ends.
#[derive(Clone, PartialEq)]
pub struct FrameDescription {
    pub this: Value,
    pub target: Value,
    pub definer: Value,
    pub prop: Value,
    pub invokee: Value,
    /// The variables in scope, innermost first.
    pub variables: Vec<Variable>,
    /// A Vector that gets the frame's arguments, last first, then its other registers.
    pub(crate) registers: Value,
    pub(crate) argument_count: u16,
}

#[derive(Clone, PartialEq)]
pub struct Variable {
    pub name: String,
    pub(crate) register: u16,
    /// For a captured variable, its position in the context that the register holds.
    pub(crate) element: Option<u16>,
}

impl Kind for FrameDescription {
    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        [
            self.this,
            self.target,
            self.definer,
            self.invokee,
            self.registers,
        ]
        .into_iter()
        .for_each(visit);
    }
}

impl Vm {
    /// Copies the registers of the innermost frame, which is about to end, for its descriptions.
    pub(crate) fn release_watchers(&mut self) {
        let depth = self.frames.len() - 1;
        let mut watchers = self.globals.watchers.iter();
        let Some(index) = watchers.position(|watcher| watcher.0 == depth) else {
            return;
        };
        let (_, registers) = self.globals.watchers.remove(index);
        let range = self.get_register_range(depth);
        if let Ok(items) = vector_mut(&mut self.heap, registers) {
            *items = self.stack[range].iter().map(|cell| cell.get()).collect();
        }
    }

    /// Reverses `release_watchers` for the frame at `depth`, whose thread is resuming. The frame
    /// gets the values that were assigned through its descriptions while the thread slept.
    pub(crate) fn reattach_watcher(&mut self, depth: usize, registers: Value) {
        let range = self.get_register_range(depth);
        if let State::Vector(items) = self.heap.state_of(registers) {
            for (cell, value) in std::iter::zip(&self.stack[range], items.iter()) {
                cell.set(value);
            }
        }
        self.globals.watchers.push((depth, registers));
    }

    /// The stack positions of the arguments and locals of the frame at `depth`.
    fn get_register_range(&self, depth: usize) -> Range<usize> {
        self.activation(depth).map_or(0..0, |activation| {
            let (origin, frame) = (activation.origin as usize, activation.frame);
            let local_count = self.program.code.entry(frame.function).locals;
            origin + usize::from(SELF) - usize::from(frame.argument_count)
                ..origin + usize::from(FIRST_LOCAL + local_count)
        })
    }
}

fn description(vm: &Vm, this: Value) -> Result<&FrameDescription> {
    Ok(vm.heap.get::<FrameDescription>(this)?)
}

fn active_frame(vm: &Vm, this: Value) -> Result<Option<Activation>> {
    let registers = description(vm, this)?.registers;
    Ok(vm
        .globals
        .watchers
        .iter()
        .find(|&&(_, other)| other == registers)
        .and_then(|&(depth, _)| vm.activation(depth)))
}

/// Where a variable is now.
enum Place {
    Stack(usize),
    Element(Value, usize),
}

impl Place {
    fn read(&self, vm: &Vm) -> Value {
        match *self {
            Place::Stack(position) => vm.stack[position].get(),
            Place::Element(vector, position) => vm.heap.element(vector, position).into(),
        }
    }

    fn within(self, vm: &Vm, variable: &Variable) -> Place {
        match variable.element {
            Some(index) => Place::Element(self.read(vm), usize::from(index).wrapping_sub(1)),
            None => self,
        }
    }
}

fn place_in_frame(vm: &Vm, activation: &Activation, variable: &Variable) -> Place {
    Place::Stack(activation.origin as usize + usize::from(variable.register)).within(vm, variable)
}

fn place(vm: &Vm, this: Value, variable: &Variable) -> Result<Place> {
    let description = description(vm, this)?;
    let position = (usize::from(variable.register) + usize::from(description.argument_count))
        .wrapping_sub(SELF.into());
    Ok(match active_frame(vm, this)? {
        Some(activation) => place_in_frame(vm, &activation, variable),
        None => Place::Element(description.registers, position).within(vm, variable),
    })
}

fn named_place(vm: &mut Vm, this: Value, args: Args) -> Result<Place> {
    let name = args.first::<Text>(vm).map_err(|_| Error::IndexOutOfRange)?;
    let variable = description(vm, this)?
        .variables
        .iter()
        .find(|variable| variable.name == *name);
    place(vm, this, variable.ok_or(Error::IndexOutOfRange)?)
}

fn get_variable(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    Ok(named_place(vm, this, args)?.read(vm))
}

fn set_variable(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let value = args.get(vm, 1);
    match named_place(vm, this, args)? {
        Place::Stack(position) => vm.stack[position].set(value),
        Place::Element(vector, position) => {
            let items =
                Some(vector_mut(&mut vm.heap, vector)?).filter(|items| position < items.len());
            *items.ok_or(Error::IndexOutOfRange)?.at_mut(position) = value;
        }
    }
    Ok(this)
}

fn variables_table(vm: &mut Vm, this: Value, _: Args) -> Result<Value> {
    let variables = description(vm, this)?.variables.iter();
    let values =
        variables.map(|variable| Ok((variable.name.clone(), place(vm, this, variable)?.read(vm))));
    let values = values.collect::<Result<_>>()?;
    table_by_name(vm, values)
}

fn table_by_name(vm: &mut Vm, values: Vec<(String, Value)>) -> Result<Value> {
    let pairs: Vec<_> = values
        .into_iter()
        .map(|(name, value)| (vm.heap.new_text(&name), value))
        .collect();
    vm.heap.new_table(pairs)
}

fn variables_in_scope(vm: &Vm, activation: &Activation) -> Vec<Variable> {
    let function = activation.frame.function;
    let (table, offset) = (
        vm.program.debug_table(function),
        vm.program.code.offset_before(function, activation.pc) as u16,
    );
    let covering = (1..)
        .zip(&table.frames)
        .filter(|(_, scope)| (scope.start..=scope.end).contains(&offset));
    let innermost = covering
        .min_by_key(|&(number, scope)| (scope.end - scope.start, std::cmp::Reverse(number)));
    let innermost = table
        .line_at(offset)
        .map(|line| line.frame)
        .or(innermost.map(|(number, _)| number));
    let scope = |number: u16| table.frames.get(usize::from(number).checked_sub(1)?);
    let scopes = std::iter::successors(innermost.and_then(scope), |inner| scope(inner.parent))
        .take(table.frames.len());

    let mut variables: Vec<Variable> = Vec::new();
    for symbol in scopes.flat_map(|scope| &scope.symbols) {
        let (register, element) = match symbol.storage {
            LocalStorage::Local(number) => (FIRST_LOCAL.checked_add(number), None),
            LocalStorage::Parameter(number) => ((SELF - 1).checked_sub(number), None),
            LocalStorage::Context { local, index, .. } => {
                (FIRST_LOCAL.checked_add(local), Some(index))
            }
        };
        let name = symbol
            .name
            .text(&vm.program.image.constants)
            .unwrap_or_default()
            .into_owned();
        if let Some(register) =
            register.filter(|_| variables.iter().all(|variable| variable.name != name))
        {
            variables.push(Variable {
                name,
                register,
                element,
            });
        }
    }
    variables
}

fn describe(vm: &mut Vm, activation: &Activation) -> Value {
    let watcher = vm
        .globals
        .watchers
        .iter()
        .find(|&&(depth, _)| depth == activation.index)
        .copied();
    let (_, registers) = watcher.unwrap_or_else(|| {
        let watcher = (
            activation.index,
            vm.heap.create(State::Vector(Default::default())).into(),
        );
        vm.globals.watchers.push(watcher);
        vm.frames[activation.index].flags |= WATCHED;
        watcher
    });
    let frame = activation.frame;
    vm.heap.add(FrameDescription {
        this: vm.stack[activation.origin as usize + usize::from(SELF)].get(),
        target: frame.context.target,
        definer: frame.context.definer,
        prop: Some(frame.prop).filter(|prop| prop.0 != 0).into(),
        invokee: frame.context.invokee,
        variables: variables_in_scope(vm, activation),
        registers,
        argument_count: frame.argument_count,
    })
}

/// The arguments of `T3StackInfo`'s constructor for one frame.
fn frame_info(vm: &mut Vm, activation: &Activation, flags: i32) -> Result<Vec<Value>> {
    let frame = activation.frame;
    let this = vm.stack[activation.origin as usize + usize::from(SELF)].get();
    let mut info = vec![Value::NIL; 9];
    match frame.context.invokee.unpack() {
        Unpacked::Builtin(native) if frame.function == TASK => {
            let mut bindings = vm.heap.classes.iter();
            match bindings.find_map(|class| {
                Some((
                    class.object,
                    class.methods.iter().find(|(_, other)| *other == native)?.0,
                ))
            }) {
                Some((class, prop)) => {
                    info[1..4].copy_from_slice(&[class.into(), prop.into(), this])
                }
                None => info[0] = native.into(),
            }
        }
        _ if frame.prop.0 != 0 => {
            info[1..4].copy_from_slice(&[frame.context.definer, frame.prop.into(), this])
        }
        // A closure appears as its code.
        _ => {
            info[0] = vm
                .heap
                .element(frame.context.invokee, 0)
                .unwrap_or(frame.context.invokee)
        }
    }
    info[4] = vm.list_of_arguments(activation.args());
    if frame.function == TASK {
        return Ok(info);
    }
    if let Some((file, line)) = vm.program.debug_line(
        frame.function,
        vm.program.code.offset_before(frame.function, activation.pc),
    ) {
        let source = [vm.heap.new_text(&file), Value::int(line as i32)];
        info[5] = vm.heap.new_list(source);
    }
    if flags & WITH_LOCALS != 0 {
        let variables = variables_in_scope(vm, activation).into_iter();
        let values = variables
            .map(|variable| {
                (
                    variable.name.clone(),
                    place_in_frame(vm, activation, &variable).read(vm),
                )
            })
            .collect();
        info[6] = table_by_name(vm, values)?;
        let named: Vec<_> = named_arguments_of(vm, activation)
            .map(|(name, value)| (name.to_owned(), value))
            .collect();
        if !named.is_empty() {
            info[7] = table_by_name(vm, named)?;
        }
    }
    if flags & WITH_DESCRIPTION != 0 {
        info[8] = describe(vm, activation);
    }
    Ok(info)
}

fn stack_trace(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (level, flags): (Option<i32>, Option<i32>) = args.parse(vm)?;
    if level.is_some_and(|level| level < 0) {
        return Err(Error::BadArgumentValue.into());
    }
    let level = level.filter(|&level| level != 0);
    let Some(class) = vm.program.exports.value("T3StackInfo") else {
        return Ok(Value::NIL);
    };
    let is_visible = |activation: &Activation| match activation.frame.context.invokee.unpack() {
        Unpacked::Builtin(native) => !Internal::includes(native),
        invokee => invokee != Unpacked::Nil,
    };
    let visible = vm.activations().filter(is_visible);
    let wanted: Vec<_> = match level {
        Some(level) => visible
            .skip((level as usize).wrapping_sub(1))
            .take(1)
            .collect(),
        None => visible.collect(),
    };
    // Libraries from before TADS 3.1 take fewer arguments.
    let constructor = vm.heap.find_on(class, vm.program.exports.constructor);
    let taken = vm
        .heap
        .contents(class, constructor)
        .and_then(|(_, method)| vm.arity(method.inert()))
        .map_or(0, |(_, most)| most);
    let mut pending = wanted
        .iter()
        .map(|activation| frame_info(vm, activation, flags.unwrap_or(0)))
        .collect::<Result<Vec<_>>>()?;
    pending
        .iter_mut()
        .for_each(|info| info.truncate(taken.into()));
    pending.reverse();
    Err(Stop::begin(Trace {
        class,
        pending,
        made: Vec::new(),
        single: level.is_some(),
    }))
}

/// Constructs the objects of a stack trace.
#[derive(Clone)]
pub struct Trace {
    pub(crate) class: Value,
    pub(crate) pending: Vec<Vec<Value>>,
    pub(crate) made: Vec<Value>,
    pub(crate) single: bool,
}

impl Resume for Trace {
    fn resume(&mut self, vm: &mut Vm, _: Value) -> Result<Step> {
        let Some(arguments) = self.pending.pop() else {
            return Ok(Step::Done(if self.single {
                self.made.pop().into()
            } else {
                vm.heap.new_list(self.made.as_slice())
            }));
        };
        let info = vm.bare_instance(self.class, false)?;
        self.made.push(info);
        Ok(Step::Call(Call::method(
            info,
            vm.program.exports.constructor,
            &arguments,
        )))
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        self.pending
            .iter()
            .flatten()
            .chain(&self.made)
            .chain([&self.class])
            .for_each(|&value| visit(value));
    }
}
