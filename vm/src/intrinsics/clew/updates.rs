//! What the world library needs to compare what `begin()` does in two builds.

use std::collections::BTreeMap;

use super::ThreadStack;
use crate::error::Result;
use crate::machine::Vm;
use crate::native::{Args, Native, native};
use crate::value::Value;

pub const FUNCTIONS: &[Native] = &[
    // Takes a function or a sleeping thread's stack. Returns the fields of its `CodeSignature`.
    native("getCodeSignature", 1, 1, |vm, _, args| {
        let argument = args.get(vm, 0);
        let stack = vm.heap.try_get::<ThreadStack>(argument);
        // A thread's first frame is that of `runThread`.
        let entry_frame = stack.and_then(|stack| stack.0.frames.get(1));
        let function = entry_frame.map_or(argument, |frame| frame.context.invokee);
        let signature = vm.compute_code_signature(function);
        let captured_integers = vm.heap.new_list(signature.captured_integers);
        Ok(vm.heap.new_list([
            Value::int(signature.logic.finalize() as i32),
            Value::int(signature.text.finalize() as i32),
            captured_integers,
        ]))
    }),
    // Call this inside a trial, which takes it back.
    native("resetObjects", 0, 0, |vm, _, _| {
        vm.reset_objects_in_trial();
        Ok(Value::NIL)
    }),
    native("listImageChanges", 0, 0, list_image_changes),
];

/// Returns the properties that differ from the image, in the form of a trial's `changes`. Call it
/// outside a trial.
fn list_image_changes(vm: &mut Vm, _: Value, _: Args) -> Result<Value> {
    let mut sources: BTreeMap<_, _> = vm.heap.unfrozen().collect();
    sources.extend(vm.history.initial.iter().map(|(&id, state)| (id, state)));
    let mut assignments = Vec::new();
    for (id, source) in sources {
        if let (Some(source), Some(plain)) = (source.as_plain(), vm.heap.plain(id))
            && vm.heap.image_id(id).is_some()
        {
            let props = vm.heap.props_in(plain);
            let props =
                props.map(|(prop, value)| (id, prop, vm.heap.value_in(source, prop), value));
            assignments.extend(props.filter(|&(_, _, before, after)| before != Some(after)));
        }
    }
    let mut changes = Vec::new();
    for (id, prop, before, after) in assignments {
        let before = before.unwrap_or_else(|| vm.heap.inherited_value(id, prop));
        if vm.heap.differs(before, after) {
            changes.push((vm.heap).new_list([
                id.into(),
                prop.into(),
                before.inert(),
                after.inert(),
            ]));
        }
    }
    Ok(vm.heap.new_list(changes))
}
