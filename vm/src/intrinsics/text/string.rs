//! The methods of `String` that do not search.

use super::position::{checked_position, clamped_position, clamped_range, skip_characters};
use super::{fragment, int, new_string, optional_int, string};
use crate::error::{Error, Result};
use crate::intrinsics::list::check_length;
use crate::list::List;
use crate::machine::Vm;
use crate::native::{Args, Native, native};
use crate::specials::{self, Carry, Target};
use crate::text::Text;
use crate::value::Value;
use crate::{markup, unicode};

pub const METHODS: &[Native] = &[
    native("length", 0, 0, |vm, this, _| {
        Ok(Value::count(borrowed(vm, this)?.char_count()))
    }),
    native("substr", 1, 2, substr),
    native("splice", 2, 3, splice),
    native("toUnicode", 0, 1, to_unicode),
    native("startsWith", 1, 1, |vm, this, args| {
        relate(vm, this, args, |text, part| text.starts_with(part))
    }),
    native("endsWith", 1, 1, |vm, this, args| {
        relate(vm, this, args, |text, part| text.ends_with(part))
    }),
    native("compareTo", 1, 1, |vm, this, args| {
        relate(vm, this, args, compare)
    }),
    native("compareIgnoreCase", 1, 1, |vm, this, args| {
        relate(vm, this, args, compare_folded)
    }),
    native("toUpper", 0, 0, |vm, this, _| {
        change_case(vm, this, str::make_ascii_uppercase, unicode::to_upper)
    }),
    native("toLower", 0, 0, |vm, this, _| {
        change_case(vm, this, str::make_ascii_lowercase, unicode::to_lower)
    }),
    native("toTitleCase", 0, 0, |vm, this, _| {
        change_case(vm, this, str::make_ascii_uppercase, unicode::to_title)
    }),
    native("toFoldedCase", 0, 0, |vm, this, _| {
        change_case(vm, this, str::make_ascii_lowercase, unicode::to_folded)
    }),
    native("urlEncode", 0, 0, |vm, this, _| {
        convert(vm, this, markup::url_encode)
    }),
    native("urlDecode", 0, 0, |vm, this, _| {
        convert(vm, this, markup::url_decode)
    }),
    native("htmlify", 0, 1, htmlify),
    native("specialsToHtml", 0, 1, |vm, this, args| {
        translate_specials(vm, this, args, Target::Html)
    }),
    native("specialsToText", 0, 1, |vm, this, args| {
        translate_specials(vm, this, args, Target::Text)
    }),
];

#[inline]
fn borrowed(vm: &Vm, value: Value) -> Result<&Text> {
    Ok(vm.heap.as_text(value).ok_or(Error::StringRequired)?)
}

fn substr(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let text = string(vm, this)?;
    let start = clamped_position(int(vm, args, 0)?, text.char_count());
    let available = text.char_count() - start;
    let count = match optional_int(vm, args, 1)? {
        None => available,
        Some(count @ 0..) => available.min(count as usize),
        Some(dropped) => available.saturating_sub(dropped.unsigned_abs() as usize),
    };
    if count == text.char_count() {
        return Ok(this);
    }
    let rest = &text[vm.byte_offset(&text, start)..];
    let part = match count {
        _ if count == available => rest,
        _ if text.is_ascii() => &rest[..count],
        _ => &rest[..skip_characters(rest, count)],
    };
    Ok(match part.len() {
        0 | 1 => vm.heap.new_text(part),
        _ => vm.heap.add_text(Text::with_count(part, count)),
    })
}

fn splice(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let text = string(vm, this)?;
    let (index, count) = (int(vm, args, 0)?, int(vm, args, 1)?);
    let insertion = fragment(vm, args.get(vm, 2))?;
    let range = clamped_range(index, Some(count), text.char_count());
    let (start, end) = (
        vm.byte_offset(&text, range.start),
        vm.byte_offset(&text, range.end),
    );
    new_string(vm, &[&text[..start], &insertion, &text[end..]].concat())
}

fn to_unicode(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let text = string(vm, this)?;
    let code = |c: char| Value::int(c as i32);
    let Some(index) = optional_int(vm, args, 0)? else {
        check_length(text.char_count())?;
        return Ok(vm.heap.new_list(text.chars().map(code).collect::<List>()));
    };
    let offset =
        checked_position(index, text.char_count()).map(|position| vm.byte_offset(&text, position));
    Ok(offset
        .and_then(|offset| text[offset..].chars().next())
        .map(code)
        .into())
}

#[inline]
fn relate<T: Into<Value>>(
    vm: &mut Vm,
    this: Value,
    args: Args,
    relation: impl Fn(&str, &str) -> T,
) -> Result<Value> {
    let other: Text = args.first(vm)?;
    Ok(relation(borrowed(vm, this)?, &other).into())
}

/// The difference between the first characters that differ, or else between the lengths.
fn compare(left: &str, right: &str) -> i32 {
    first_difference(left.chars(), right.chars())
        .unwrap_or_else(|| left.len() as i32 - right.len() as i32)
}

fn compare_folded(left: &str, right: &str) -> i32 {
    let (left, right) = (unicode::to_folded(left), unicode::to_folded(right));
    first_difference(left.chars(), right.chars()).unwrap_or(left.len().cmp(&right.len()) as i32)
}

fn first_difference(left: std::str::Chars, right: std::str::Chars) -> Option<i32> {
    left.zip(right)
        .map(|(left, right)| left as i32 - right as i32)
        .find(|&difference| difference != 0)
}

#[inline]
fn change_case(
    vm: &mut Vm,
    this: Value,
    ascii: fn(&mut str),
    general: fn(&str) -> String,
) -> Result<Value> {
    let text = string(vm, this)?;
    if !text.is_ascii() {
        return convert(vm, this, general);
    }
    vm.buffer.clear();
    vm.buffer.push_str(&text);
    ascii(&mut vm.buffer);
    Ok(if vm.buffer == *text {
        this
    } else {
        vm.heap.new_text(&vm.buffer)
    })
}

fn convert(vm: &mut Vm, this: Value, conversion: impl Fn(&str) -> String) -> Result<Value> {
    let converted = conversion(borrowed(vm, this)?);
    new_string(vm, &converted)
}

fn htmlify(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let flags = optional_int(vm, args, 0)?.unwrap_or(0);
    convert(vm, this, |text| markup::htmlify(text, flags))
}

fn translate_specials(vm: &mut Vm, this: Value, args: Args, target: Target) -> Result<Value> {
    let (text, state) = (string(vm, this)?, args.get(vm, 0));
    let mut carry = Carry::default();
    let mut storage = None;
    if !state.is_nil() {
        let object = state.as_object().ok_or(Error::BadArgumentType)?;
        let exported = |name| vm.program.exports.prop(name);
        if let (Some(flags), Some(tag)) = (
            exported("String.specialsToHtml.flags"),
            exported("String.specialsToHtml.tag"),
        ) {
            carry.flags = vm
                .heap
                .data(state, flags)
                .and_then(Value::as_int)
                .unwrap_or(0);
            carry.partial = vm
                .heap
                .data(state, tag)
                .and_then(|tag| vm.string_like(tag))
                .unwrap_or_default()
                .to_string();
            storage = Some((object, flags, tag));
        }
    }
    let translated = specials::translate(&text, target, &mut carry);
    if let Some((object, flags, tag)) = storage {
        let partial = (!carry.partial.is_empty()).then(|| vm.heap.new_text(&carry.partial));
        vm.heap.set_prop(object, flags, carry.flags.into())?;
        vm.heap.set_prop(object, tag, partial.into())?;
    }
    new_string(vm, &translated)
}
