//! The `t3vm` function set, apart from stack traces.

use std::rc::Rc;

use clew_image::{DataHolder, Macro, Symbol, SymbolKind};

use crate::code::R0;
use crate::error::{Error, Result, Stop};
use crate::heap::Scope;
use crate::machine::{Activation, Finalize, Vm};
use crate::native::{ANY, Args, Native, native};
use crate::text::Text;
use crate::value::{PropId, Value};

pub const FUNCTIONS: &[Native] = &[
    native("t3RunGC", 0, 0, collect_garbage),
    native("t3SetSay", 1, 1, set_say),
    native("t3GetVMVsn", 0, 0, |_, _, _| Ok(Value::int(0x03_01_03))),
    native("t3GetVMID", 0, 0, |vm, _, _| Ok(vm.heap.new_text("Clew"))),
    native("t3GetVMBanner", 0, 0, |vm, _, _| {
        Ok(vm.heap.new_text(concat!(
            "Clew ",
            env!("CARGO_PKG_VERSION"),
            ", a T3 VM 3.1.3"
        )))
    }),
    native("t3GetVMPreinitMode", 0, 0, |vm, _, _| {
        Ok(Value::int(vm.options.preinit.into()))
    }),
    native("t3DebugTrace", 1, ANY, |_, _, _| Ok(Value::NIL)),
    native("t3GetGlobalSymbols", 0, 1, global_symbols),
    native("t3AllocProp", 0, 0, allocate_prop),
    native("t3GetNamedArg", 1, 2, named_argument),
    native("t3GetNamedArgList", 0, 0, named_argument_list),
];

const NO_FUNCTION: Value = Value::int(1);
const NO_METHOD: Value = Value::int(2);

fn collect_garbage(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    vm.register(R0).set(Value::NIL);
    // A caller's last result is dead once the call in progress is bound to replace it.
    for frame in vm.frames.iter().filter(|frame| frame.dst == R0) {
        vm.stack[frame.caller_origin as usize + usize::from(R0)].set(Value::NIL);
    }
    vm.collect(Scope::Full, vm.top_during(args));
    if vm.heap.awaiting_finalizer.is_empty() {
        Ok(Value::NIL)
    } else {
        Err(Stop::begin(Finalize))
    }
}

fn set_say(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let display = args.get(vm, 0);
    if display == NO_METHOD || display.as_prop().is_some() {
        return Ok(
            std::mem::replace(&mut vm.globals.display_method, display.as_prop())
                .map_or(NO_METHOD, Value::from),
        );
    }
    let function = match display {
        NO_FUNCTION => Value::NIL,
        _ if vm.is_callable(display) => display,
        _ => return Err(Error::BadArgumentType.into()),
    };
    Ok(Some(std::mem::replace(
        &mut vm.globals.display_function,
        function,
    ))
    .filter(|old| !old.is_nil())
    .unwrap_or(NO_FUNCTION))
}

fn global_symbols(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let which = args.first::<Option<i32>>(vm)?.unwrap_or(1);
    let Some(index) = [1, 2]
        .iter()
        .position(|&known| known == which)
        .filter(|_| !vm.program.image.symbols.is_empty())
    else {
        return Ok(Value::NIL);
    };
    if vm
        .heap
        .state_of(vm.globals.symbol_tables[index])
        .is_absent()
    {
        let image = Rc::clone(&vm.program.image);
        let pairs = match index {
            0 => symbols(vm, &image.symbols)?,
            _ => macros(vm, &image.macros),
        };
        vm.globals.symbol_tables[index] = vm.heap.new_table(pairs)?;
        vm.heap
            .get_mut::<crate::table::Table>(vm.globals.symbol_tables[index])?
            .declared_buckets = 512;
    }
    Ok(vm.globals.symbol_tables[index])
}

pub fn symbols(vm: &mut Vm, symbols: &[Symbol]) -> Result<Vec<(Value, Value)>> {
    let pairs = symbols.iter().map(|symbol| {
        let holder = match symbol.kind {
            SymbolKind::Function { offset, .. } => DataHolder::Function(offset),
            SymbolKind::Object { id, .. } | SymbolKind::IntrinsicClass { object: id, .. } => {
                DataHolder::Object(id)
            }
            SymbolKind::Property { id, .. } => DataHolder::Property(id),
            SymbolKind::Builtin { set, index, .. } => DataHolder::Builtin { set, index },
            SymbolKind::Enum { id, .. } => DataHolder::Enum(id),
        };
        Ok((vm.heap.new_text(&symbol.name), vm.loader().value(holder)?))
    });
    pairs.collect()
}

pub fn macros(vm: &mut Vm, macros: &[Macro]) -> Vec<(Value, Value)> {
    let heap = &mut vm.heap;
    let pairs = macros.iter().map(|definition| {
        let parameters: Vec<Value> = definition
            .parameters
            .iter()
            .map(|name| heap.new_text(name))
            .collect();
        let flags = i32::from(definition.function_like) | i32::from(definition.varargs) << 1;
        let parts = [
            heap.new_text(&definition.expansion),
            heap.new_list(parameters),
            flags.into(),
        ];
        (heap.new_text(&definition.name), heap.new_list(parts))
    });
    pairs.collect()
}

fn allocate_prop(vm: &mut Vm, _: Value, _: Args) -> Result<Value> {
    vm.globals.last_prop = vm
        .globals
        .last_prop
        .checked_add(1)
        .ok_or_else(|| Error::OutOfRange.saying("no more properties can be allocated"))?;
    Ok(PropId(vm.globals.last_prop).into())
}

/// The named arguments that were passed in the call that made this frame.
pub fn named_arguments_of<'a>(
    vm: &'a Vm,
    callee: &Activation,
) -> impl Iterator<Item = (&'a str, Value)> + use<'a> {
    let caller_origin = callee.frame.caller_origin as usize;
    vm.program
        .code
        .named_arguments
        .get(&callee.frame.return_pc)
        .into_iter()
        .flat_map(move |named| {
            let first = caller_origin + usize::from(named.first);
            let values = vm.stack[first..first + named.names.len()]
                .iter()
                .map(|cell| cell.get());
            // They were pushed last first.
            named.names.iter().map(String::as_str).zip(values).rev()
        })
}

fn all_named_arguments(vm: &Vm) -> impl Iterator<Item = (&str, Value)> {
    vm.activations()
        .flat_map(|activation| named_arguments_of(vm, &activation))
}

fn named_argument(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let wanted: Text = args.first(vm)?;
    let found = all_named_arguments(vm)
        .find(|(name, _)| **name == *wanted)
        .map(|(_, value)| value);
    found.or(args.optional(vm, 1)).ok_or_else(|| {
        Error::MissingNamedArgument.saying(format!("missing named argument '{}'", &*wanted))
    })
}

fn named_argument_list(vm: &mut Vm, _: Value, _: Args) -> Result<Value> {
    let mut names: Vec<String> = Vec::new();
    for (name, _) in all_named_arguments(vm) {
        if !names.iter().any(|other| other == name) {
            names.push(name.into());
        }
    }
    let names: Vec<Value> = names.iter().map(|name| vm.heap.new_text(name)).collect();
    Ok(vm.heap.new_list(names))
}
