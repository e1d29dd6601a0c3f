//! Functions that wait for the player.

use super::without_markup;
use crate::console::{Answer, Button, Dialog, Request};
use crate::error::{Error, Result, Stop};
use crate::list::List;
use crate::machine::Vm;
use crate::native::{Args, FromValue, Native, native};
use crate::text::Text;
use crate::value::Value;

pub const FUNCTIONS: &[Native] = &[
    native("inputLine", 0, 0, input_line),
    native("inputLineTimeout", 0, 1, input_line_timeout),
    native("inputLineCancel", 1, 1, input_line_cancel),
    native("inputKey", 0, 0, input_key),
    native("inputEvent", 0, 1, input_event),
    native("inputDialog", 5, 5, input_dialog),
    native("morePrompt", 0, 0, more_prompt),
    native("timeDelay", 1, 1, time_delay),
    native("logInputEvent", 1, 1, log_input_event),
];

/// The `InEvtXxx` codes, each with its tag in an event script.
const EVENT_TAGS: [(i32, &str); 7] = [
    (1, "key"),
    (2, "timeout"),
    (3, "href"),
    (4, "notimeout"),
    (END_OF_INPUT, "eof"),
    (6, "line"),
    (10_000, "endqs"),
];
const END_OF_INPUT: i32 = 5;

/// The player's answer. The first time, this stops the intrinsic until there is one.
pub fn ask(vm: &mut Vm, request: Request) -> Result<Answer> {
    let answer = vm.answer.take().ok_or_else(|| Stop::wait(request))?;
    vm.globals.console.answered(&answer, vm.host.screen());
    Ok(answer)
}

fn input_line(vm: &mut Vm, _: Value, _: Args) -> Result<Value> {
    Ok(match ask(vm, Request::Line)? {
        Answer::Line(line) => vm.heap.new_text(&line),
        _ => Value::NIL,
    })
}

fn input_line_timeout(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let timeout = args.first::<Option<i32>>(vm)?.map(milliseconds);
    let answer = ask(vm, Request::TimedLine { timeout })?;
    let text = match &answer {
        Answer::Line(text) | Answer::Timeout(text) => Some(text),
        _ => None,
    };
    Ok(event(vm, &answer, text))
}

fn input_line_cancel(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let forget = args.first(vm)?;
    vm.host.screen().cancel_line(forget);
    Ok(Value::NIL)
}

fn input_key(vm: &mut Vm, _: Value, _: Args) -> Result<Value> {
    Ok(match ask(vm, Request::Key)? {
        Answer::Key(key) => vm.heap.new_text(&key),
        _ => vm.heap.new_text("[eof]"),
    })
}

fn input_event(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let timeout = args.first::<Option<i32>>(vm)?.map(milliseconds);
    let answer = ask(vm, Request::Event { timeout })?;
    let text = match &answer {
        Answer::Key(text) | Answer::Link(text) => Some(text),
        _ => None,
    };
    Ok(event(vm, &answer, text))
}

fn event(vm: &mut Vm, answer: &Answer, text: Option<&String>) -> Value {
    let tag = answer.to_event().map(|(tag, _)| tag);
    let known = EVENT_TAGS.iter().find(|(_, known)| Some(*known) == tag);
    let mut elements = vec![known.map_or(END_OF_INPUT, |(code, _)| *code).into()];
    elements.extend(text.map(|text| vm.heap.new_text(text)));
    vm.heap.new_list(elements)
}

fn input_dialog(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (_icon, prompt, buttons, default, cancel): (i32, Text, Value, Option<i32>, Option<i32>) =
        args.parse(vm)?;
    let labels = match buttons.as_int() {
        Some(1) => vec![1.into()],
        Some(2) => [1, 2].map(Value::int).into(),
        Some(3) => [3, 4].map(Value::int).into(),
        Some(4) => [3, 4, 2].map(Value::int).into(),
        Some(_) => return Ok(0.into()),
        None => vm
            .list_like(buttons)?
            .ok_or(Error::BadArgumentType)?
            .to_vec(),
    };
    if labels.is_empty() {
        return Err(Error::BadArgumentValue.into());
    }
    let index = |number: Option<i32>| number.unwrap_or(0).max(0).unsigned_abs();
    let dialog = Dialog {
        prompt: without_markup(&prompt),
        buttons: labels
            .iter()
            .map(|&label| button(vm, label))
            .collect::<Result<_>>()?,
        default: index(default),
        cancel: index(cancel),
    };
    Ok(match ask(vm, Request::Dialog(dialog))? {
        Answer::Button(number) if number as usize <= labels.len() => Value::count(number as usize),
        _ => 0.into(),
    })
}

fn button(vm: &mut Vm, label: Value) -> Result<Button> {
    Ok(Button(match label.as_int() {
        Some(1) => "&OK".to_owned(),
        Some(2) => "&Cancel".to_owned(),
        Some(3) => "&Yes".to_owned(),
        Some(4) => "&No".to_owned(),
        Some(_) => return Err(Error::BadArgumentValue.into()),
        None => Text::from_value(vm, label)?.to_string(),
    }))
}

fn more_prompt(vm: &mut Vm, _: Value, _: Args) -> Result<Value> {
    ask(vm, Request::More).map(|_| Value::NIL)
}

fn time_delay(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let time = milliseconds(args.first(vm)?);
    ask(vm, Request::Delay(time)).map(|_| Value::NIL)
}

fn milliseconds(count: i32) -> u32 {
    count.max(0).unsigned_abs()
}

/// Records an event that the story got in some way of its own.
fn log_input_event(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let event: List = args.first(vm)?;
    let kind = *event.first().ok_or(Error::BadArgumentValue)?;
    let tag = match EVENT_TAGS
        .iter()
        .find(|(code, _)| kind.as_int() == Some(*code))
    {
        Some((_, tag)) => Text::from(*tag),
        None => vm.text_of(kind)?,
    };
    let text = event.get(1).map(|&detail| vm.text_of(detail)).transpose()?;
    let text = text.as_deref().unwrap_or_default();
    let spelled = Answer::from_event(&tag, text).and_then(|answer| answer.to_event());
    if let Some(logs) = vm.host.screen().logs() {
        logs.record_event(&tag, spelled.as_ref().map_or(text, |(_, text)| text));
    }
    Ok(Value::NIL)
}
