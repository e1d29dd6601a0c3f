//! `RexPattern`, and the functions that match one and report its groups.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use clew_image::ObjectData;
use rustc_hash::FxHashMap;

use super::position::clamped_position;
use super::string;
use crate::error::{Error, Reason, Result, Stop};
use crate::heap::Heap;
use crate::intrinsics::list::from_either_end;
use crate::machine::Vm;
use crate::native::{Args, Native, native};
use crate::object::Kind;
use crate::program::{Dumper, Loader};
use crate::rex::{Abandoned, Captures, MAX_GROUPS, Regex, Searcher, TooComplex};
use crate::text::Text;
use crate::value::Value;

pub const METHODS: &[Native] = &[
    native("new", 1, 1, new),
    native("getPatternString", 0, 0, |vm, this, _| {
        Ok(vm.heap.get::<Pattern>(this)?.source)
    }),
];

pub const FUNCTIONS: &[Native] = &[
    native("rexMatch", 2, 3, rex_match),
    native("rexSearch", 2, 3, rex_search),
    native("rexSearchLast", 2, 3, rex_search_last),
    native("rexGroup", 1, 1, rex_group),
];

/// Stories that build patterns from what is typed would otherwise fill the cache without end.
const MAX_COMPILED: usize = 2048;

/// By source text; first as written, then ignoring case by default.
pub type Compiled = [FxHashMap<Box<str>, Rc<Regex>>; 2];

#[derive(Clone)]
pub struct Pattern {
    pub(crate) source: Value,
    pub(crate) compiled: OnceCell<Rc<Regex>>,
}

/// What `rexGroup` reports on.
#[derive(Clone, Copy)]
pub struct LastMatch {
    pub subject: Value,
    pub captures: Captures,
}

impl Pattern {
    pub fn new(source: Value) -> Pattern {
        Pattern {
            source,
            compiled: OnceCell::new(),
        }
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Pattern) -> bool {
        self.source == other.source
    }
}

impl Kind for Pattern {
    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.source);
    }

    fn to_text(&self, heap: &Heap) -> Option<String> {
        heap.as_text(self.source).map(|source| source.to_string())
    }

    fn from_record(record: &ObjectData, loader: &mut Loader) -> Option<Result<Pattern>> {
        let ObjectData::RegexPattern(source) = record else {
            return None;
        };
        Some(loader.data(*source).map(Pattern::new))
    }

    fn to_record(&self, dumper: &mut Dumper) -> Result<Option<ObjectData>> {
        Ok(Some(ObjectData::RegexPattern(dumper.value(self.source)?)))
    }
}

impl From<Abandoned> for Stop {
    fn from(reason: Abandoned) -> Stop {
        match reason {
            Abandoned::Interrupted => Reason::Interrupted.into(),
            Abandoned::TooLong => {
                Error::StringTooLong.saying("the text is too long for this regular expression")
            }
        }
    }
}

impl From<TooComplex> for Stop {
    fn from(_: TooComplex) -> Stop {
        Error::BadArgumentValue
            .saying("the regular expression nests or repeats its groups too often")
    }
}

impl Vm {
    /// Takes a `RexPattern`, or a string to read as one.
    #[inline]
    pub(super) fn regex(&mut self, pattern: Value, ignore_case: bool) -> Result<Rc<Regex>> {
        let object = self.heap.try_get::<Pattern>(pattern);
        let own = object
            .map(|object| &object.compiled)
            .filter(|_| !ignore_case);
        if let Some(regex) = own.and_then(OnceCell::get) {
            return Ok(regex.clone());
        }
        let source = self
            .heap
            .as_text(object.map_or(pattern, |object| object.source));
        let regex = compile(
            &mut self.text_caches.compiled,
            source.ok_or(Error::StringRequired)?,
            ignore_case,
        )?;
        if let Some(own) = own {
            own.get_or_init(|| regex.clone());
        }
        Ok(regex)
    }

    #[inline]
    pub(super) fn searcher<'a>(&'a mut self, regex: &'a Regex, text: &'a str) -> Searcher<'a> {
        Searcher::new(regex, text, &mut self.text_caches.scratch, &self.interrupt)
    }

    /// Sets the groups for `rexGroup`, and gives the whole match.
    #[inline]
    pub(super) fn note_match(
        &mut self,
        subject: Value,
        found: Option<Captures>,
    ) -> Option<Range<usize>> {
        self.globals.last_match = found.map(|captures| LastMatch { subject, captures });
        found.map(|captures| captures.whole())
    }
}

fn compile(cache: &mut Compiled, source: &str, ignore_case: bool) -> Result<Rc<Regex>> {
    let cache = &mut cache[usize::from(ignore_case)];
    if let Some(regex) = cache.get(source) {
        return Ok(regex.clone());
    }
    if cache.len() >= MAX_COMPILED {
        cache.clear();
    }
    let regex = Rc::new(Regex::new(source, ignore_case)?);
    cache.insert(source.into(), regex.clone());
    Ok(regex)
}

fn new(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let source = args.get(vm, 0);
    source.as_text().ok_or(Error::StringRequired)?;
    Ok(vm.heap.add(Pattern::new(source)))
}

/// The pattern, the subject and the index that the three matching functions take.
#[inline(always)]
fn arguments(vm: &mut Vm, args: Args) -> Result<(Rc<Regex>, Value, Text, Option<i32>)> {
    let regex = vm.regex(args.get(vm, 0), false)?;
    let subject = args.get(vm, 1);
    let text = vm
        .heap
        .as_text(subject)
        .ok_or(Error::StringRequired)?
        .clone();
    let index = args
        .optional(vm, 2)
        .map(|index| index.as_int().ok_or(Error::BadArgumentType));
    Ok((regex, subject, text, index.transpose()?))
}

fn rex_match(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (regex, subject, text, index) = arguments(vm, args)?;
    let start = vm.byte_offset(
        &text,
        clamped_position(index.unwrap_or(1), text.char_count()),
    );
    let found = vm.searcher(&regex, &text).match_at(start)?;
    Ok(vm
        .note_match(subject, found)
        .map(|range| length_of(&text, range))
        .into())
}

fn rex_search(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (regex, subject, text, index) = arguments(vm, args)?;
    let (start, excess) = search_start(vm, &text, index);
    let found = vm.searcher(&regex, &text).first(start)?;
    Ok(vm
        .note_match(subject, found)
        .map(|range| describe(vm, &text, range, excess))
        .into())
}

fn rex_search_last(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let (regex, subject, text, index) = arguments(vm, args)?;
    let limit = search_limit(vm, &text, index);
    let found = vm.searcher(&regex, &text).last(limit)?;
    Ok(vm
        .note_match(subject, found)
        .map(|range| describe(vm, &text, range, 0))
        .into())
}

fn rex_group(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let number = usize::try_from(args.first::<i32>(vm)?).ok();
    let number = number
        .filter(|&number| number <= MAX_GROUPS)
        .ok_or(Error::BadArgumentValue)?;
    let Some(last) = &vm.globals.last_match else {
        return Ok(Value::NIL);
    };
    let (subject, range) = (last.subject, last.captures.group(number));
    let text = string(vm, subject)?;
    let range = range.filter(|range| text.get(range.clone()).is_some());
    Ok(range.map(|range| describe(vm, &text, range, 0)).into())
}

/// The offset to search from, and by how much the index lies outside the text. The reference counts
/// on from the index as given, so that amount shows in the result.
#[inline]
pub(super) fn search_start(vm: &mut Vm, text: &Text, index: Option<i32>) -> (usize, i32) {
    let Some(index) = index else { return (0, 0) };
    let position = clamped_position(index, text.char_count());
    let excess = from_either_end(index, text.char_count()) - position as i64;
    (vm.byte_offset(text, position), excess as i32)
}

/// The offset at which a backward search starts.
pub(super) fn search_limit(vm: &mut Vm, text: &Text, index: Option<i32>) -> usize {
    match index {
        None | Some(0) => text.len(),
        Some(index) => vm.byte_offset(text, clamped_position(index, text.char_count())),
    }
}

#[inline]
pub(super) fn length_of(text: &Text, range: Range<usize>) -> Value {
    Value::count(if text.is_ascii() {
        range.len()
    } else {
        text[range].chars().count()
    })
}

#[inline]
pub(super) fn index_of(vm: &mut Vm, text: &Text, offset: usize) -> i32 {
    vm.char_position(text, offset) as i32 + 1
}

/// The list `[index, length, text]`.
fn describe(vm: &mut Vm, text: &Text, range: Range<usize>, excess: i32) -> Value {
    let index = index_of(vm, text, range.start).wrapping_add(excess);
    let matched = vm.heap.new_text(&text[range.clone()]);
    vm.heap
        .new_list([index.into(), length_of(text, range), matched])
}
