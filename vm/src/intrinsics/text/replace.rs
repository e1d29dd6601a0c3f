//! `rexReplace` and `String.findReplace`.

use super::find::{Target, after};
use super::pattern::{index_of, search_start};
use super::{check_size, new_string, part, string};
use crate::error::{Error, Result, Stop};
use crate::machine::{Call, Resume, Step, Vm};
use crate::native::{Args, Native, native};
use crate::rex::Captures;
use crate::text::Text;
use crate::unicode;
use crate::value::Value;

pub const METHODS: &[Native] = &[native("findReplace", 2, 5, |vm, this, args| {
    begin(vm, this, args.get(vm, 0), args.skip(1), false)
})];

pub const FUNCTIONS: &[Native] = &[native("rexReplace", 3, 6, |vm, _, args| {
    begin(vm, args.get(vm, 1), args.get(vm, 0), args.skip(2), true)
})];

const IGNORE_CASE: i32 = 0x2;
const FOLLOW_CASE: i32 = 0x4;
const SERIAL: i32 = 0x8;
const ONCE: i32 = 0x10;

#[derive(Clone)]
pub struct Replace {
    pub(crate) subject: Value,
    pub(crate) terms: Vec<Term>,
    pub(crate) flags: i32,
    pub(crate) strings_are_patterns: bool,
    /// How many more matches may be replaced.
    pub(crate) allowed: u32,
    /// Where each pass begins. A serial replacement makes one for each term, and drops that term.
    pub(crate) start: usize,
    pub(crate) at: usize,
    /// The result for the subject up to `copied`. Nothing is copied before the first match.
    pub(crate) out: String,
    pub(crate) copied: Option<usize>,
}

#[derive(Clone)]
pub(crate) struct Term {
    pub(crate) target: Value,
    pub(crate) replacement: Value,
    pub(crate) resolved: Option<Target>,
    /// The last search's result, which holds until the replacement passes it.
    pub(crate) upcoming: Option<Option<Captures>>,
}

/// `args` start at the replacement.
fn begin(
    vm: &mut Vm,
    subject: Value,
    targets: Value,
    args: Args,
    strings_are_patterns: bool,
) -> Result<Value> {
    let text = vm
        .heap
        .as_text(subject)
        .ok_or(Error::StringRequired)?
        .clone();
    let (replacements, flags, index, limit): (Value, Option<i32>, Option<i32>, Option<i32>) =
        args.parse(vm)?;
    let allowed = match (limit, flags) {
        (Some(limit), _) => u32::try_from(limit).map_err(|_| Error::BadArgumentValue)?,
        (None, Some(flags)) if args.len() < 4 && (flags == 0 || flags & ONCE != 0) => 1,
        _ => u32::MAX,
    };
    let (target_list, replacement_list) = (vm.list_like(targets)?, vm.list_like(replacements)?);
    let targets = target_list
        .as_deref()
        .unwrap_or(std::slice::from_ref(&targets));
    let replacement_at = |position: usize| match &replacement_list {
        Some(list) => list.get(position).copied().into(),
        None => replacements,
    };
    let mut calls_back = false;
    for replacement in (0..targets.len()).map(replacement_at) {
        match replacement.is_nil() || replacement.as_text().is_some() {
            true => {}
            false if vm.is_callable(replacement) => calls_back = true,
            false => return Err(Error::BadArgumentType.into()),
        }
    }
    if strings_are_patterns {
        vm.note_match(subject, None);
    }
    let (start, _) = search_start(vm, &text, index);
    let flags = flags.unwrap_or(0);

    // Output filters mostly find nothing, and then there is no need for any terms.
    let mut terms = Vec::new();
    for (position, &target) in targets.iter().enumerate() {
        let (mut resolved, mut upcoming) = (None, None);
        if terms.is_empty() {
            let resolved = resolved.insert(resolve(vm, target, flags, strings_are_patterns)?);
            if allowed == 0 || start >= text.len() {
                continue;
            }
            let Some(found) = resolved.first(vm, &text, start)? else {
                continue;
            };
            upcoming = Some(Some(found));
            terms.reserve_exact(targets.len() - position);
        }
        terms.push(Term {
            target,
            replacement: replacement_at(position),
            resolved,
            upcoming,
        });
    }
    if terms.is_empty() {
        return Ok(subject);
    }
    let mut task = Replace {
        subject,
        terms,
        flags,
        strings_are_patterns,
        allowed,
        start,
        at: start,
        out: String::new(),
        copied: None,
    };
    if calls_back {
        return Err(Stop::begin(task));
    }
    task.out = std::mem::take(&mut vm.buffer);
    task.out.clear();
    task.resume(vm, Value::NIL)?;
    vm.buffer = task.out;
    Ok(task.subject)
}

#[inline(always)]
fn resolve(vm: &mut Vm, target: Value, flags: i32, strings_are_patterns: bool) -> Result<Target> {
    let ignore_case = flags & IGNORE_CASE != 0;
    if strings_are_patterns && target.as_text().is_some() {
        return Ok(Target::Pattern(vm.regex(target, ignore_case)?));
    }
    Target::new(vm, target, ignore_case)
}

impl Replace {
    /// The leftmost match of any term in this pass, with that term's position.
    fn next_match(&mut self, vm: &mut Vm, text: &str) -> Result<Option<(usize, Captures)>> {
        let active = if self.flags & SERIAL != 0 {
            1
        } else {
            self.terms.len()
        };
        let mut best: Option<(usize, Captures)> = None;
        for (position, term) in self.terms.iter_mut().take(active).enumerate() {
            let target = match &mut term.resolved {
                Some(target) => target,
                slot => slot.insert(resolve(
                    vm,
                    term.target,
                    self.flags,
                    self.strings_are_patterns,
                )?),
            };
            if self.allowed == 0 || self.at >= text.len() {
                continue;
            }
            if term
                .upcoming
                .is_none_or(|found| found.is_some_and(|found| found.whole().start < self.at))
            {
                term.upcoming = Some(target.first(vm, text, self.at)?);
            }
            if let Some(Some(found)) = term.upcoming
                && best.is_none_or(|(_, best)| found.whole().start < best.whole().start)
            {
                best = Some((position, found));
            }
        }
        Ok(best)
    }

    /// Replaces matches until one needs a call or none is left.
    fn pass(&mut self, vm: &mut Vm, text: &Text) -> Result<Option<Call>> {
        while let Some((position, captures)) = self.next_match(vm, text)? {
            let (matched, term) = (captures.whole(), &self.terms[position]);
            let is_pattern = matches!(term.resolved, Some(Target::Pattern(_)));
            if is_pattern {
                vm.note_match(self.subject, Some(captures));
            }
            self.out
                .push_str(part(text, self.copied.unwrap_or(0)..matched.start)?);
            (self.copied, self.at) = (Some(matched.end), after(text, &matched));
            self.allowed -= 1;
            if let Some(template) = vm.heap.as_text(term.replacement) {
                let mut case = if self.flags & FOLLOW_CASE != 0 {
                    Case::of(&text[matched])
                } else {
                    Case::Kept
                };
                match is_pattern {
                    true => expand(&mut self.out, template, &mut case, text, &captures)?,
                    false => case.write(&mut self.out, template),
                }
                check_size(self.out.len())?;
            } else if let Some((_, most)) = vm.arity(term.replacement) {
                let arguments = [
                    vm.heap.new_text(&text[matched.clone()]),
                    index_of(vm, text, matched.start).into(),
                    self.subject,
                ];
                return Ok(Some(Call::function(
                    term.replacement,
                    &arguments[..usize::from(most).min(3)],
                )));
            }
        }
        Ok(None)
    }
}

impl Resume for Replace {
    fn resume(&mut self, vm: &mut Vm, answer: Value) -> Result<Step> {
        if !answer.is_nil() {
            self.out
                .push_str(vm.heap.as_text(answer).ok_or(Error::StringRequired)?);
            check_size(self.out.len())?;
        }
        loop {
            let text = string(vm, self.subject)?;
            if let Some(call) = self.pass(vm, &text)? {
                return Ok(Step::Call(call));
            }
            if let Some(copied) = self.copied.take() {
                self.out.push_str(part(&text, copied..text.len())?);
                self.subject = new_string(vm, &self.out)?;
                self.out.clear();
            }
            if self.flags & SERIAL == 0 || self.terms.len() <= 1 {
                return Ok(Step::Done(self.subject));
            }
            self.terms.remove(0);
            self.at = self.start;
        }
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.subject);
        self.terms
            .iter()
            .flat_map(|term| [term.target, term.replacement])
            .for_each(visit);
    }
}

/// Writes `template` with its `%1` and `%*` filled in.
fn expand(
    out: &mut String,
    mut template: &str,
    case: &mut Case,
    text: &str,
    captures: &Captures,
) -> Result<()> {
    while let Some(percent) = template.bytes().position(|byte| byte == b'%') {
        case.write(out, &template[..percent]);
        let group = |number| captures.group(number).map_or("", |range| &text[range]);
        let (meaning, length) = match template.as_bytes().get(percent + 1) {
            Some(digit @ b'1'..=b'9') => (group(usize::from(digit - b'0')), 2),
            Some(b'*') => (group(0), 2),
            Some(b'%') => ("%", 2),
            _ => ("%", 1),
        };
        out.push_str(meaning);
        check_size(out.len())?;
        template = &template[percent + length..];
    }
    case.write(out, template);
    Ok(())
}

/// What `ReplaceFollowCase` does to the small letters still to be written.
#[derive(Clone, Copy)]
enum Case {
    Kept,
    FirstRaised,
    AllRaised,
}

impl Case {
    fn of(matched: &str) -> Case {
        match (
            matched.contains(unicode::is_upper),
            matched.contains(unicode::is_lower),
        ) {
            (false, _) => Case::Kept,
            (true, true) => Case::FirstRaised,
            (true, false) => Case::AllRaised,
        }
    }

    fn write(&mut self, out: &mut String, text: &str) {
        match self {
            Case::AllRaised => out.push_str(&unicode::to_upper(text)),
            Case::FirstRaised
                if let Some((offset, letter)) =
                    text.char_indices().find(|&(_, c)| unicode::is_lower(c)) =>
            {
                out.push_str(&text[..offset]);
                unicode::push_title(out, letter);
                out.push_str(&text[offset + letter.len_utf8()..]);
                *self = Case::Kept;
            }
            _ => out.push_str(text),
        }
    }
}
