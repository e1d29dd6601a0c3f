//! Logs, scripts, resources and the file prompt.

use super::input::ask;
use super::{logs, without_markup};
use crate::console::{Answer, FileKind, FileRequest, Request, ScriptMode};
use crate::error::Result;
use crate::host::{FileError, FileResult, Place};
use crate::intrinsics::file::FileException;
use crate::intrinsics::file::name::FileName;
use crate::machine::Vm;
use crate::native::{ANY, Args, Native, native};
use crate::text::Text;
use crate::value::Value;

pub const FUNCTIONS: &[Native] = &[
    native("setLogFile", 1, 2, logs::set_log_file),
    native("logConsoleCreate", 3, 3, logs::create_log_console),
    native("logConsoleClose", 1, 1, logs::close_log_console),
    native("logConsoleSay", 1, ANY, logs::write_to_log_console),
    native("setScriptFile", 1, 2, set_script_file),
    native("inputFile", 4, 4, input_file),
    native("resExists", 1, 1, resource_exists),
];

/// Throws if the sandbox refused, and gives `None` for any other failure.
pub(super) fn permitted<T>(outcome: FileResult<T>) -> Result<Option<T>> {
    match outcome {
        Err(FileError::Forbidden) => Err(FileException::Safety.into()),
        outcome => Ok(outcome.ok()),
    }
}

fn set_script_file(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    const GET_STATUS: i32 = 0x7000;
    const QUIET: i32 = 1;
    const NONSTOP: i32 = 2;
    const EVENTS: i32 = 4;
    if args.get(vm, 0).as_int() == Some(GET_STATUS) {
        let flags = |mode: ScriptMode| {
            QUIET * i32::from(mode.quiet)
                + NONSTOP * i32::from(mode.nonstop)
                + EVENTS * i32::from(mode.events)
        };
        return Ok(vm.host.screen().script_mode().map(flags).into());
    }
    let (place, flags): (Option<Place>, Option<i32>) = args.parse(vm)?;
    let Some(place) = place else {
        vm.host.screen().stop_script();
        return Ok(Value::TRUE);
    };
    let mode = ScriptMode {
        quiet: flags.unwrap_or(0) & QUIET != 0,
        nonstop: flags.unwrap_or(0) & NONSTOP != 0,
        events: false,
    };
    let script = permitted(vm.files().and_then(|files| files.read_whole(&place)))?;
    Ok(script
        .is_some_and(|script| vm.host.screen().start_script(&script, mode))
        .into())
}

fn input_file(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    const SAVE_DIALOG: i32 = 2;
    const CHOSEN: Value = Value::int(0);
    const CANCELLED: Value = Value::int(2);
    let (prompt, dialog, file_type): (Text, i32, i32) = args.parse(vm)?;
    let request = FileRequest {
        prompt: without_markup(&prompt),
        writing: dialog == SAVE_DIALOG,
        kind: match file_type {
            2 => FileKind::Transcript,
            5 => FileKind::Script,
            15 => FileKind::SavedGame,
            _ => FileKind::Other,
        },
    };
    let Answer::File(path) = ask(vm, Request::File(request))? else {
        return Ok(vm.heap.new_list([CANCELLED]));
    };
    let name = vm.heap.add(FileName::Path(path));
    Ok(vm.heap.new_list([CHOSEN, name, Value::NIL, Value::NIL]))
}

fn resource_exists(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let name: Text = args.first(vm)?;
    Ok(vm.has_resource(&name).into())
}
