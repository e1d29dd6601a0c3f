//! The story's own undo, save, restore and restart, which concern objects and never the stack.

use rustc_hash::FxHashMap;

use super::clew::Notify;
use crate::error::{Error, Reason, Result, Stop};
use crate::heap::Scope;
use crate::history::Keep;
use crate::host::{FileError, Place};
use crate::machine::{Call, Move, Start, Vm};
use crate::native::{Args, Native, native};
use crate::object::State;
use crate::save::{FailedLoad, RestoredGame, SaveError, SaveInfo};
use crate::table::Table;
use crate::value::Value;

pub const FUNCTIONS: &[Native] = &[
    native("savepoint", 0, 0, savepoint),
    native("undo", 0, 0, undo),
    native("saveGame", 1, 2, save_game),
    native("restoreGame", 1, 1, restore_game),
    native("restartGame", 0, 0, restart),
];

/// Libraries set a savepoint for each command, so inside a trial it is skipped and not refused.
fn savepoint(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    if !vm.heap.in_trial() {
        vm.freeze(vm.top_during(args));
        vm.history.savepoints.push(&vm.history.current);
    }
    Ok(Value::NIL)
}

fn undo(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    vm.forbid_in_trial("undo")?;
    vm.freeze(vm.top_during(args));
    let Some(version) = vm.pop_savepoint() else {
        return Ok(Value::NIL);
    };
    let mut states = vm.history.difference_to(&version);
    // Objects made since keep their state.
    states.retain(|(_, state)| !state.is_absent());
    let collected = states.extract_if(.., |(id, _)| vm.heap.state(*id).is_absent());
    let collected: FxHashMap<_, _> = collected.collect();
    states.retain(|(id, _)| !vm.heap.is_transient(*id));
    let kept = vm.kept_among(states.iter().map(|&(id, _)| id), Keep::Both);
    states.retain(|(id, _)| !kept.contains(id));
    // The collector does not trace savepoints that are not in memory, so it may have removed
    // objects that the restored states refer to. Other collected objects stay absent.
    if !collected.is_empty() {
        let mut references = Vec::new();
        for (_, state) in &states {
            let visit = &mut |values: &[Value]| references.extend_from_slice(values);
            vm.heap.references(state, &State::Absent, visit);
        }
        vm.revive(references, |id| collected.get(&id).cloned());
    }
    for (id, state) in states {
        vm.heap.replace(id, state);
        vm.heap.drop_dead_weak(id);
    }
    Ok(Value::TRUE)
}

fn restart(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    vm.forbid_in_trial("restarting")?;
    vm.announce_restart()?;
    vm.freeze(vm.top_during(args));
    vm.reset_to_image();
    vm.collect(Scope::Full, vm.top_during(args));
    Err(Stop::begin(Start::again()))
}

fn save_game(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    vm.forbid_in_trial("saving")?;
    let (place, metadata): (Place, Option<std::rc::Rc<Table>>) = args.parse(vm)?;
    let hook = vm.program.exports.value("Clew.beforeSave");
    let observed = hook
        .map(|hook| vm.ask_story(Call::function(hook, &[])))
        .transpose()?;
    let observed = observed
        .and_then(|list| vm.heap.as_list(list))
        .cloned()
        .unwrap_or_default();
    let (mut info, extra) = vm.describe_save(None, &observed);
    let text = |value| vm.heap.as_text(value).map(|text| text.to_string());
    info.metadata = metadata
        .iter()
        .flat_map(|table| table.iter())
        .filter_map(|(key, value)| text(key).zip(text(value)))
        .collect();

    let failed = |error: FileError| error.or(Error::CreateFile);
    match vm.read_saved_game(&place) {
        Ok(old) if !old.is_empty() && !SaveInfo::looks_like_a_save(&old) => {
            return Err(
                Error::CreateFile.saying("that file is not a saved game, so it was not replaced")
            );
        }
        Ok(_) | Err(FileError::NotFound) => {}
        Err(error) => return Err(failed(error)),
    }
    vm.freeze(vm.top_during(args));
    let bytes = vm
        .encode_game(&info, extra)
        .map_err(|error| Error::WriteFile.saying(error.to_string()))?;
    vm.write_saved_game(&place, bytes).map_err(failed)?;
    Ok(Value::NIL)
}

fn restore_game(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    vm.forbid_in_trial("restoring")?;
    let place: Place = args.first(vm)?;
    if let Some(error) = vm.take_deferred_error() {
        return Err(convert_restore_error(error));
    }
    let bytes = vm
        .read_saved_game(&place)
        .map_err(|error| error.or(Error::FileNotFound))?;
    let top = vm.top_during(args);
    vm.freeze(top);
    let name = match place {
        Place::Path(path) => path,
        _ => String::new(),
    };
    let (info, extra) = match vm.restore_game(&bytes, top) {
        Ok(RestoredGame::Objects(info, extra)) => (info, extra),
        Ok(RestoredGame::Replayed(loaded)) => {
            return Err(Reason::Moved(Move::Loaded(name, Box::new(loaded))).into());
        }
        Err(error) => {
            let deferred = vm.defer_load_error(FailedLoad { name, bytes, error });
            return Err(deferred.unwrap_or_else(convert_restore_error));
        }
    };
    // What was replaced must not turn up among the story's objects.
    vm.stack[top as usize].set(extra);
    vm.collect(Scope::Full, top + 1);
    match vm.program.exports.value("Clew.afterLoad") {
        Some(hook) => Err(Stop::begin(Notify::new(
            hook,
            vec![vm.info_table(&info)?, extra],
        ))),
        None => Ok(Value::NIL),
    }
}

fn convert_restore_error(error: SaveError) -> Stop {
    let message = error.to_string();
    match error {
        SaveError::NotASave => Error::NotASave.into(),
        SaveError::WrongKind(_) => Error::NotASave.saying(message),
        SaveError::CutOff | SaveError::TooLarge | SaveError::Damaged(_) => {
            Error::DamagedSave.saying(message)
        }
        _ => Error::ForeignSave.saying(message),
    }
}
