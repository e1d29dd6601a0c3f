//! Strings, patterns, dictionaries and grammars, as stories call them.

pub mod buffer;
pub mod comparator;
pub mod dictionary;
pub mod find;
pub mod format;
pub mod grammar;
pub mod match_tree;
pub mod pattern;
mod position;
pub mod replace;
pub mod string;

use crate::error::{Error, Result, Stop};
use crate::heap::MAX_TEXT_BYTES;
use crate::machine::Vm;
use crate::native::{Args, FromValue};
use crate::rex::Scratch;
use crate::text::Text;
use crate::value::Value;

/// What the text intrinsics keep only to be faster. None of it affects a result.
#[derive(Default)]
pub struct TextCaches {
    compiled: pattern::Compiled,
    scratch: Scratch,
    bookmarks: position::Bookmarks,
}

#[inline(always)]
fn string(vm: &mut Vm, value: Value) -> Result<Text> {
    Text::from_value(vm, value)
}

/// A value as text to be joined to other text, to which `nil` adds nothing.
fn fragment(vm: &mut Vm, value: Value) -> Result<Text> {
    if let Some(text) = vm.heap.as_text(value) {
        return Ok(text.clone());
    }
    let mut text = String::new();
    super::list::write_fragment(vm, value, &mut text)?;
    Ok(text.as_str().into())
}

/// Unlike a list's, a string's positions cannot be BigNumbers.
#[inline]
fn int(vm: &Vm, args: Args, index: usize) -> Result<i32> {
    Ok(args.get(vm, index).as_int().ok_or(Error::IntegerRequired)?)
}

/// An integer argument that may be left out, but may not be `nil`.
#[inline]
fn optional_int(vm: &Vm, args: Args, index: usize) -> Result<Option<i32>> {
    (index < args.len())
        .then(|| int(vm, args, index))
        .transpose()
}

#[inline]
pub fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_TEXT_BYTES {
        Err(Error::StringTooLong.into())
    } else {
        Ok(())
    }
}

/// For a range that may come from a saved call.
#[inline]
fn part(text: &str, range: std::ops::Range<usize>) -> Result<&str> {
    text.get(range)
        .ok_or_else(|| Stop::fault("a saved search does not fit its text"))
}

#[inline]
pub fn new_string(vm: &mut Vm, text: &str) -> Result<Value> {
    check_size(text.len())?;
    Ok(vm.heap.new_text(text))
}

/// The reference's strings can hold lone surrogates. Ours hold the replacement character instead.
fn character(code: u32) -> char {
    char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
}
