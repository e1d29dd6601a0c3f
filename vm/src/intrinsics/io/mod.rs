//! The `tads-io` function set: here, the main window and what the player is capable of.

pub mod banner;
pub mod files;
pub mod input;
mod logs;

pub use input::ask;

use super::text::check_size;
use crate::console::{Console, Layout};
use crate::error::{Error, Result};
use crate::heap::DEEPEST_LIST;
use crate::machine::Vm;
use crate::native::{ANY, Args, Native, native};
use crate::text::Text;
use crate::value::{Unpacked, Value};

pub const FUNCTIONS: &[Native] = &[
    native("tadsSay", 0, ANY, say),
    native("clearScreen", 0, 0, clear_screen),
    native("flushOutput", 0, 0, flush_output),
    native("statusMode", 1, 1, status_mode),
    native("statusRight", 1, 1, status_right),
    native("systemInfo", 1, ANY, system_info),
    native("getLocalCharSet", 1, 1, local_character_set),
];

fn say(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    if args.len() == 1
        && let Some(text) = vm.heap.as_text(args.get(vm, 0))
    {
        vm.globals.console.say(text, vm.host.screen());
        return Ok(Value::NIL);
    }
    with_displayed_text(vm, args, |vm, text| {
        vm.globals.console.say(text, vm.host.screen())
    })
}

/// Hands `show` the arguments as one text, once the story has converted those that it must.
fn with_displayed_text(vm: &mut Vm, args: Args, show: impl FnOnce(&mut Vm, &str)) -> Result<Value> {
    let mut text = std::mem::take(&mut vm.buffer);
    text.clear();
    for index in 0..args.len() {
        write_displayed(vm, args.get(vm, index), 0, &mut text)?;
    }
    show(vm, &text);
    vm.buffer = text;
    Ok(Value::NIL)
}

/// As `toString`, except that `nil` shows as nothing. `depth` counts the lists around the value.
fn write_displayed(vm: &mut Vm, value: Value, depth: usize, text: &mut String) -> Result<()> {
    if let Some(items) = vm.heap.items(value) {
        if depth == DEEPEST_LIST {
            return Err(Error::NestedTooDeep.into());
        }
        for (index, item) in items.iter().enumerate() {
            text.push_str(if index > 0 { "," } else { "" });
            write_displayed(vm, item, depth + 1, text)?;
            check_size(text.len())?;
        }
        return Ok(());
    }
    match value.unpack() {
        Unpacked::Nil => Ok(()),
        Unpacked::Text(_) | Unpacked::Int(_) | Unpacked::Object(_) => vm.write_text(value, text),
        _ if depth > 0 => vm.write_text(value, text),
        _ => Err(Error::BadArgumentType.into()),
    }
}

/// What markup shows as, for a prompt that the player words in its own way.
fn without_markup(markup: &str) -> String {
    let mut screen = Layout::unwrapped(String::new());
    Console::default().say(markup, &mut screen);
    screen.finish()
}

fn clear_screen(vm: &mut Vm, _: Value, _: Args) -> Result<Value> {
    vm.globals.console.clear(vm.host.screen());
    Ok(Value::NIL)
}

fn flush_output(vm: &mut Vm, _: Value, _: Args) -> Result<Value> {
    vm.host.screen().flush();
    Ok(Value::NIL)
}

fn status_mode(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    if let mode @ 0..=1_i32 = args.first(vm)? {
        vm.globals.console.set_status_mode(mode == 1);
    }
    Ok(Value::NIL)
}

fn status_right(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let text: Text = args.first(vm)?;
    vm.globals.console.set_status_right(&text);
    Ok(Value::NIL)
}

/// Describes a text-only interpreter of the TADS version that Clew matches.
fn system_info(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    const QUERIES_WORK: i32 = 1;
    const VERSION: i32 = 2;
    const SYSTEM_NAME: i32 = 3;
    const HIGHLIGHTING: i32 = 31;
    const COLORS: i32 = 32;
    const BANNERS: i32 = 33;
    const INTERPRETER_CLASS: i32 = 34;
    const FOREGROUND_AND_BACKGROUND: i32 = 3;
    const TEXT_ONLY: i32 = 1;

    Ok(match args.first(vm)? {
        QUERIES_WORK => Value::TRUE,
        VERSION => vm.heap.new_text("3.1.3"),
        SYSTEM_NAME => vm.heap.new_text("POSIX_UNIX_MSWINDOWS"),
        // Pictures, sound and links to the web.
        4..=18 | 20..=30 => 0.into(),
        HIGHLIGHTING => 1.into(),
        COLORS => FOREGROUND_AND_BACKGROUND.into(),
        BANNERS => i32::from(vm.host.screen().features().banners).into(),
        INTERPRETER_CLASS => TEXT_ONLY.into(),
        _ => Value::NIL,
    })
}

fn local_character_set(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let known = matches!(args.first(vm)?, 1..=3_i32);
    Ok(known.then(|| vm.heap.new_text("utf-8")).into())
}
