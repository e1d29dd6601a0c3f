//! A story's controls over the timeline.

use crate::error::{Error, Reason, Result};
use crate::history::Timeline;
use crate::machine::{Move, Vm};
use crate::native::{Args, Native, native};
use crate::value::Value;

pub const FUNCTIONS: &[Native] = &[
    native("rollBack", 0, 2, roll_back),
    native("rollForward", 0, 1, roll_forward),
    native("canRollback", 0, 0, |vm, _, _| {
        let timeline = &vm.timeline;
        Ok((!timeline.disabled
            && !timeline.so_far.blocks
            && timeline
                .current_node()
                .is_some_and(|node| node.parent.is_some()))
        .into())
    }),
    native("setRollbackEnabled", 1, 1, |vm, _, args| {
        let enabled: bool = args.first(vm)?;
        steer(vm, "setRollbackEnabled", |timeline| {
            timeline.disabled = !enabled
        })
    }),
    native("blockRollback", 0, 0, |vm, _, _| {
        steer(vm, "blockRollback", |timeline| {
            timeline.so_far.blocks = true
        })?;
        vm.history.savepoints = Default::default();
        Ok(Value::NIL)
    }),
    native("fixRollback", 0, 0, |vm, _, _| {
        steer(vm, "fixRollback", |timeline| timeline.so_far.fixes = true)
    }),
    native("inRollback", 0, 0, |vm, _, _| {
        Ok(vm.timeline.in_rollback.into())
    }),
    native("inFixedRollback", 0, 0, |vm, _, _| {
        Ok(
            (vm.timeline.in_rollback && vm.timeline.current_node().is_some_and(|node| node.fixed))
                .into(),
        )
    }),
    native("checkpoint", 0, 1, |vm, _, args| {
        let data = args.optional(vm, 0);
        steer(vm, "checkpoint", |timeline| {
            timeline.so_far.edge.data = data
        })
    }),
    native("rollForwardInfo", 0, 0, |vm, _, _| {
        Ok(if vm.timeline.standing {
            Value::NIL
        } else {
            vm.timeline.forward
        })
    }),
    native("isFirstStart", 0, 0, |vm, _, _| {
        Ok((!std::mem::replace(&mut vm.has_started, true)).into())
    }),
];

fn steer(vm: &mut Vm, name: &str, change: impl FnOnce(&mut Timeline)) -> Result<Value> {
    vm.forbid_in_trial(name)?;
    change(&mut vm.timeline);
    Ok(Value::NIL)
}

fn count(number: Option<i32>) -> Result<usize> {
    Ok(usize::try_from(number.unwrap_or(1)).map_err(|_| Error::BadArgumentValue)?)
}

fn roll_back(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    vm.forbid_in_trial("rollBack")?;
    let (number, force): (Option<i32>, bool) = args.parse(vm)?;
    if vm.timeline.disabled && !force || vm.timeline.so_far.blocks {
        return Ok(Value::NIL);
    }
    vm.roll_back(count(number)?, true, vm.top_during(args))
        .map_or(Ok(Value::NIL), |steps| {
            Err(Reason::Moved(Move::Back(steps)).into())
        })
}

fn roll_forward(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    vm.forbid_in_trial("rollForward")?;
    let count = count(args.first(vm)?)?;
    vm.roll_forward(count, vm.top_during(args))
        .map_or(Ok(Value::NIL), |steps| {
            Err(Reason::Moved(Move::Forward(steps)).into())
        })
}
