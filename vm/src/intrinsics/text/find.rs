//! The methods of `String` that look for a substring or a pattern.

use std::ops::Range;
use std::rc::Rc;

use memchr::memmem;

use super::pattern::{Pattern, index_of, length_of, search_limit, search_start};
use super::position::skip_characters;
use super::{part, string};
use crate::error::{Error, Result, Stop};
use crate::intrinsics::list::{check_length, from_either_end};
use crate::machine::{Call, Resume, Step, Vm};
use crate::native::{Args, Native, native};
use crate::rex::{Captures, Regex};
use crate::text::Text;
use crate::unicode;
use crate::value::Value;

pub const METHODS: &[Native] = &[
    native("find", 1, 2, find),
    native("findLast", 1, 2, find_last),
    native("match", 1, 2, match_at),
    native("findAll", 1, 2, find_all),
    native("split", 0, 2, split),
];

#[derive(Clone)]
pub(crate) enum Target {
    Literal(Text),
    /// Matches in any case, and is kept folded.
    Folded(Rc<str>),
    Pattern(Rc<Regex>),
}

impl Target {
    #[inline(always)]
    pub fn new(vm: &mut Vm, target: Value, ignore_case: bool) -> Result<Target> {
        match vm.heap.as_text(target) {
            Some(text) if ignore_case => Ok(Target::Folded(unicode::to_folded(text).into())),
            Some(text) => Ok(Target::Literal(text.clone())),
            None if vm.heap.try_get::<Pattern>(target).is_some() => {
                Ok(Target::Pattern(vm.regex(target, ignore_case)?))
            }
            None => Err(Error::BadArgumentType.into()),
        }
    }

    #[inline]
    pub fn first(&self, vm: &mut Vm, text: &str, from: usize) -> Result<Option<Captures>> {
        let rest = part(text, from..text.len())?;
        let found = match self {
            Target::Pattern(regex) => return Ok(vm.searcher(regex, text).first(from)?),
            Target::Literal(literal) => {
                find_literal(rest, literal).map(|offset| (offset, literal.len()))
            }
            Target::Folded(folded) => rest.char_indices().find_map(|(offset, _)| {
                Some((offset, unicode::folded_prefix(&rest[offset..], folded)?))
            }),
        };
        Ok(found.map(|(offset, length)| Captures::new(from + offset..from + offset + length)))
    }

    /// Gives the whole match. Only a pattern affects `rexGroup`.
    #[inline]
    pub fn note(
        &self,
        vm: &mut Vm,
        subject: Value,
        found: Option<Captures>,
    ) -> Option<Range<usize>> {
        match self {
            Target::Pattern(_) => vm.note_match(subject, found),
            _ => found.map(|captures| captures.whole()),
        }
    }
}

/// Most searches are short and find their first byte seldom, so they should not pay to set up.
#[inline]
fn find_literal(text: &str, literal: &str) -> Option<usize> {
    const FALSE_STARTS: usize = 4;
    let (text, literal) = (text.as_bytes(), literal.as_bytes());
    let Some((&first, tail)) = literal.split_first() else {
        return Some(0);
    };
    let mut from = 0;
    for _ in 0..FALSE_STARTS {
        from += memchr::memchr(first, &text[from..])? + 1;
        if tail.is_empty() || text[from..].starts_with(tail) {
            return Some(from - 1);
        }
    }
    Some(from + memmem::find(&text[from..], literal)?)
}

/// Where the next search starts. After an empty match that is one character further.
pub(super) fn after(text: &str, matched: &Range<usize>) -> usize {
    matched.end + skip_characters(&text[matched.end..], usize::from(matched.is_empty()))
}

/// The subject, the target and the index; `None` if the index is past the end.
#[inline(always)]
fn arguments(vm: &mut Vm, this: Value, args: Args) -> Result<Option<(Text, Target, Option<i32>)>> {
    let text = string(vm, this)?;
    let (target, index): (Value, Option<i32>) = args.parse(vm)?;
    let target = Target::new(vm, target, false)?;
    let is_past_end = |index| from_either_end(index, text.char_count()) > text.char_count() as i64;
    Ok((!index.is_some_and(is_past_end)).then_some((text, target, index)))
}

fn find(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let Some((text, target, index)) = arguments(vm, this, args)? else {
        return Ok(Value::NIL);
    };
    let (start, excess) = search_start(vm, &text, index);
    let found = target.first(vm, &text, start)?;
    Ok(target
        .note(vm, this, found)
        .map(|range| index_of(vm, &text, range.start) + excess)
        .into())
}

fn find_last(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let Some((text, target, index)) = arguments(vm, this, args)? else {
        return Ok(Value::NIL);
    };
    let limit = search_limit(vm, &text, index);
    let start = match &target {
        Target::Pattern(regex) => {
            let found = vm.searcher(regex, &text).last(limit)?;
            vm.note_match(this, found).map(|range| range.start)
        }
        _ => memmem::rfind(text[..limit].as_bytes(), args.first::<Text>(vm)?.as_bytes()),
    };
    Ok(start.map(|start| index_of(vm, &text, start)).into())
}

fn match_at(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let Some((text, target, index)) = arguments(vm, this, args)? else {
        return Ok(Value::NIL);
    };
    let (start, _) = search_start(vm, &text, index);
    let Target::Pattern(regex) = &target else {
        let literal: Text = args.first(vm)?;
        return Ok(text[start..]
            .starts_with(&*literal)
            .then(|| Value::count(literal.char_count()))
            .into());
    };
    let found = vm.searcher(regex, &text).match_at(start)?;
    Ok(vm
        .note_match(this, found)
        .map(|range| length_of(&text, range))
        .into())
}

fn find_all(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (target, function) = (args.get(vm, 0), args.optional(vm, 1));
    if let Some(function) = function.filter(|&function| !vm.is_callable(function)) {
        return Err(if function.is_nil() {
            Error::FunctionRequired
        } else {
            Error::BadArgumentType
        }
        .into());
    }
    let mut task = FindAll {
        subject: this,
        target,
        function,
        at: 0,
        results: Vec::new(),
    };
    if function.is_some() {
        return Err(Stop::begin(task));
    }
    let (text, target) = (string(vm, this)?, Target::new(vm, target, false)?);
    while let Some(captures) = task.next_match(vm, &text, &target)? {
        task.results.push(vm.heap.new_text(&text[captures.whole()]));
    }
    Ok(vm.heap.new_list(task.results))
}

#[derive(Clone)]
pub struct FindAll {
    pub(crate) subject: Value,
    pub(crate) target: Value,
    pub(crate) function: Option<Value>,
    /// Above zero once the function has been called.
    pub(crate) at: usize,
    pub(crate) results: Vec<Value>,
}

impl FindAll {
    fn next_match(&mut self, vm: &mut Vm, text: &str, target: &Target) -> Result<Option<Captures>> {
        check_length(self.results.len())?;
        if self.at >= text.len() {
            return Ok(None);
        }
        let found = target.first(vm, text, self.at)?;
        if let Some(matched) = target.note(vm, self.subject, found) {
            self.at = after(text, &matched);
        }
        Ok(found)
    }
}

impl Resume for FindAll {
    fn resume(&mut self, vm: &mut Vm, answer: Value) -> Result<Step> {
        if self.at > 0 {
            self.results.push(answer);
        }
        let (text, target) = (
            string(vm, self.subject)?,
            Target::new(vm, self.target, false)?,
        );
        let Some(captures) = self.next_match(vm, &text, &target)? else {
            return Ok(Step::Done(vm.heap.new_list(self.results.as_slice())));
        };
        let function = self.function.unwrap_or_default();
        let (least, most) = vm.arity(function).ok_or(Error::FunctionRequired)?;
        let groups = if let Target::Pattern(regex) = &target {
            regex.group_count()
        } else {
            0
        };
        let arguments =
            (0..(2 + groups).min(most.into()).max(least.into())).map(|position| match position {
                1 => index_of(vm, &text, captures.whole().start).into(),
                _ => captures
                    .group(position.saturating_sub(1))
                    .map(|range| vm.heap.new_text(&text[range]))
                    .into(),
            });
        Ok(Step::Call(Call::function(
            function,
            &arguments.collect::<Vec<Value>>(),
        )))
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        self.results
            .iter()
            .chain(&self.function)
            .chain([&self.subject, &self.target])
            .for_each(|&value| visit(value));
    }
}

fn split(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let text = string(vm, this)?;
    let (delimiter, limit): (Option<Value>, Option<i32>) = args.parse(vm)?;
    let delimiter = delimiter.unwrap_or(Value::int(1));
    let (width, limit) = (delimiter.as_int(), limit.unwrap_or(i32::MAX));
    if limit < 1 || width.is_some_and(|width| width < 1) {
        return Err(Error::BadArgumentValue.into());
    }
    let target = width
        .is_none()
        .then(|| Target::new(vm, delimiter, false))
        .transpose()?;
    let (mut pieces, mut start) = (Vec::with_capacity(16), 0);
    while start < text.len() {
        let gap = match &target {
            _ if check_length(pieces.len() + 1)? == limit as usize => None,
            Some(target) => next_gap(vm, this, &text, target, start)?,
            None => width
                .map(|width| start + skip_characters(&text[start..], width as usize))
                .map(|end| end..end),
        };
        let gap = gap.unwrap_or(text.len()..text.len());
        pieces.push(vm.heap.new_text(&text[start..gap.start]));
        start = gap.end;
    }
    Ok(vm.heap.new_list(pieces))
}

/// An empty delimiter splits between characters, never before the first.
#[inline]
fn next_gap(
    vm: &mut Vm,
    subject: Value,
    text: &str,
    target: &Target,
    start: usize,
) -> Result<Option<Range<usize>>> {
    let found = match target.first(vm, text, start)? {
        Some(found) if found.whole().end == start => {
            target.first(vm, text, after(text, &found.whole()))?
        }
        found => found,
    };
    Ok(target.note(vm, subject, found))
}
