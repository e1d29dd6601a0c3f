//! Finds the best match at one position.
//!
//! This is backtracking that compares its branches. Open choices wait on a stack in the heap.
//! Once a match has taken more than a linear number of choices, the outcome of each is remembered,
//! which keeps the time polynomial for every pattern without back references.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use super::class::END;
use super::compile::{Action, Regex, Retry, Run, StepId};
use super::parse::Anchor;
use super::{Abandoned, Captures, UNSET};
use crate::unicode;

const POLL_INTERVAL: usize = 1 << 12;
const MAX_REMEMBERED: usize = 1 << 22;
const MAX_CHOICES: usize = 1 << 22;
const MAX_MARKS: usize = 1 << 24;

/// Working memory, kept between matches so that they do not allocate.
#[derive(Debug, Default)]
pub struct Scratch {
    choices: Vec<Choice>,
    marks: Vec<Mark>,
    /// The end of the best match, by step, position and limit.
    remembered: HashMap<[u32; 3], u32>,
}

/// A group boundary. Each path through the pattern is a chain of these, newest first.
#[derive(Clone, Copy, Debug)]
struct Mark {
    slot: u32,
    at: u32,
    previous: u32,
}

/// A point on a path through the pattern.
#[derive(Clone, Copy, Debug)]
struct Place {
    step: StepId,
    at: u32,
    marks: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Outcome {
    /// `UNSET` for no match.
    end: u32,
    /// Where the path stopped: at the end of the pattern, or at a choice that was remembered.
    stop: Place,
}

impl Outcome {
    const FAILED: Self = Self {
        end: UNSET,
        stop: Place {
            step: 0,
            at: 0,
            marks: UNSET,
        },
    };

    pub fn end(&self) -> usize {
        self.end as usize
    }

    fn matched(&self) -> bool {
        self.end != UNSET
    }
}

#[derive(Debug)]
struct Choice {
    origin: Place,
    /// For a run, the end being tried. For a split, how many branches have been started.
    cursor: u32,
    /// For a greedy run its nearest end, and for a lazy one the repeats still allowed.
    bound: u32,
    /// Marks from here on belong to this choice's branches.
    first_mark: u32,
    shortest: bool,
    best: Outcome,
}

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Best,
    /// Any match will do, as in an assertion.
    Any,
    /// Work out the first choice again although it is remembered, to learn its groups.
    Retrace,
}

pub(super) struct Matcher<'a> {
    regex: &'a Regex,
    text: &'a str,
    scratch: &'a mut Scratch,
    interrupt: &'a AtomicBool,
    effort: usize,
    remember_after: usize,
}

impl<'a> Matcher<'a> {
    #[inline]
    pub fn new(
        regex: &'a Regex,
        text: &'a str,
        scratch: &'a mut Scratch,
        interrupt: &'a AtomicBool,
    ) -> Self {
        scratch.choices.clear();
        scratch.marks.clear();
        if !scratch.remembered.is_empty() {
            scratch.remembered = HashMap::new();
        }
        let remember_after = match regex.has_back_references {
            true => usize::MAX,
            false => 256 + 16 * text.len(),
        };
        Self {
            regex,
            text,
            scratch,
            interrupt,
            effort: 0,
            remember_after,
        }
    }

    #[cfg(test)]
    pub fn remember_everything(&mut self) {
        self.remember_after = 0;
    }

    /// The best match that starts at `at` and consumes nothing from `limit` on.
    #[inline]
    pub fn attempt(&mut self, at: usize, limit: usize) -> Result<Option<Outcome>, Abandoned> {
        let start = Place {
            step: self.regex.entry,
            at: at as u32,
            marks: UNSET,
        };
        let kept = self.scratch.marks.len();
        let outcome = self.explore(start, limit, Goal::Best)?;
        if !outcome.matched() {
            self.scratch.marks.truncate(kept);
        }
        // A search may make a slow attempt at each of many places, none with a choice in it.
        if self.interrupt.load(Ordering::Relaxed) {
            return Err(Abandoned::Interrupted);
        }
        Ok(outcome.matched().then_some(outcome))
    }

    pub fn captures(
        &mut self,
        start: usize,
        mut outcome: Outcome,
        limit: usize,
    ) -> Result<Captures, Abandoned> {
        let mut captures = Captures::new(start..outcome.end());
        if self.regex.group_count() == 0 {
            return Ok(captures);
        }
        while !matches!(self.regex.step(outcome.stop.step).action, Action::Accept) {
            outcome = self.explore(outcome.stop, limit, Goal::Retrace)?;
        }
        let slots = captures.bounds.as_flattened_mut();
        for mark in self.marks_from(outcome.stop.marks) {
            if let Some(slot @ &mut UNSET) = slots.get_mut(mark.slot as usize) {
                *slot = mark.at;
            }
        }
        Ok(captures)
    }

    fn marks_from(&self, newest: u32) -> impl Iterator<Item = &Mark> {
        let mark = |index: u32| self.scratch.marks.get(index as usize);
        std::iter::successors(mark(newest), move |newer| mark(newer.previous))
    }

    fn marked(&self, newest: u32, slot: u32) -> Option<usize> {
        let mark = self.marks_from(newest).find(|mark| mark.slot == slot)?;
        Some(mark.at as usize)
    }

    #[inline]
    pub fn admits(&self, step: StepId, at: usize) -> bool {
        let byte = self.text.as_bytes().get(at).copied().unwrap_or(END);
        self.regex.step(step).gate.contains(byte)
    }

    fn explore(&mut self, start: Place, limit: usize, goal: Goal) -> Result<Outcome, Abandoned> {
        let floor = self.scratch.choices.len();
        let mut place = start;
        loop {
            let retraced = (goal == Goal::Retrace).then_some(start);
            let mut outcome = self.follow(place, limit, retraced)?;
            if goal == Goal::Any && outcome.matched() {
                self.scratch.choices.truncate(floor);
                return Ok(outcome);
            }
            place = loop {
                if self.scratch.choices.len() == floor {
                    return Ok(outcome);
                }
                if let Some(branch) = self.next_branch(&mut outcome, limit) {
                    break branch;
                }
            };
            self.spend(1)?;
        }
    }

    #[inline]
    fn spend(&mut self, effort: usize) -> Result<(), Abandoned> {
        let before = self.effort;
        self.effort += effort;
        let due = before / POLL_INTERVAL != self.effort / POLL_INTERVAL;
        match due && self.interrupt.load(Ordering::Relaxed) {
            true => Err(Abandoned::Interrupted),
            false => Ok(()),
        }
    }

    /// Takes the first branch of every choice until the path ends.
    #[inline(always)]
    fn follow(
        &mut self,
        from: Place,
        limit: usize,
        retraced: Option<Place>,
    ) -> Result<Outcome, Abandoned> {
        let regex = self.regex;
        let text = &self.text[..limit];
        let (mut id, mut at, mut marks) = (from.step, from.at as usize, from.marks);
        loop {
            let step = regex.step(id);
            let here = Place {
                step: id,
                at: at as u32,
                marks,
            };
            id = step.next;
            let reached = match &step.action {
                Action::AcceptAtLimit if at != limit => None,
                Action::Accept | Action::AcceptAtLimit => {
                    let (end, stop) = (here.at, here);
                    return Ok(Outcome { end, stop });
                }
                Action::Fail => None,
                Action::Literal(literal) => skip_bytes(text, at, literal.as_bytes()),
                Action::FoldedLiteral(folded) => {
                    unicode::folded_prefix(&text[at..], folded).map(|length| at + length)
                }
                Action::Class(class) => class.step(text, at),
                Action::Run(run) => {
                    if let Some(outcome) = self.recall(here, limit, retraced) {
                        return Ok(outcome);
                    }
                    self.start_run(run, here, text)?
                }
                &Action::Split { second, shortest } => {
                    if !self.admits(id, at) {
                        id = second;
                    } else if self.admits(second, at) {
                        if let Some(outcome) = self.recall(here, limit, retraced) {
                            return Ok(outcome);
                        }
                        self.open_choice(here, 1, 0, shortest)?;
                    }
                    Some(at)
                }
                &Action::Mark(slot) => {
                    if self.scratch.marks.len() == MAX_MARKS {
                        return Err(Abandoned::TooLong);
                    }
                    let previous = std::mem::replace(&mut marks, self.scratch.marks.len() as u32);
                    let mark = Mark {
                        slot,
                        at: here.at,
                        previous,
                    };
                    self.scratch.marks.push(mark);
                    Some(at)
                }
                &Action::MovedSince(slot) => (self.marked(marks, slot) != Some(at)).then_some(at),
                &Action::BackReference(group) => self
                    .group_text(marks, group)
                    .and_then(|earlier| skip_bytes(text, at, earlier)),
                &Action::Anchor(anchor) => holds(anchor, self.text, at).then_some(at),
                &Action::Look {
                    body,
                    kind,
                    most_bytes,
                } => {
                    let body = Place { step: body, ..here };
                    let found = self.look(body, kind.behind.then_some(most_bytes))?;
                    (found != kind.negative).then_some(at)
                }
            };
            match reached {
                Some(next) => at = next,
                None => return Ok(Outcome::FAILED),
            }
        }
    }

    fn group_text(&self, marks: u32, group: u32) -> Option<&'a [u8]> {
        let range = self.marked(marks, group * 2)?..self.marked(marks, group * 2 + 1)?;
        self.text.as_bytes().get(range)
    }

    #[inline]
    fn recall(&self, here: Place, limit: usize, retraced: Option<Place>) -> Option<Outcome> {
        if self.scratch.remembered.is_empty()
            || retraced.is_some_and(|place| (place.step, place.at) == (here.step, here.at))
        {
            return None;
        }
        let key = [here.step, here.at, limit as u32];
        let end = *self.scratch.remembered.get(&key)?;
        Some(Outcome { end, stop: here })
    }

    #[inline]
    fn open_choice(
        &mut self,
        origin: Place,
        cursor: usize,
        bound: usize,
        shortest: bool,
    ) -> Result<(), Abandoned> {
        if self.scratch.choices.len() == MAX_CHOICES {
            return Err(Abandoned::TooLong);
        }
        self.scratch.choices.push(Choice {
            origin,
            cursor: cursor as u32,
            bound: bound as u32,
            first_mark: self.scratch.marks.len() as u32,
            shortest,
            best: Outcome::FAILED,
        });
        Ok(())
    }

    /// Gives the first end of the run to try.
    #[inline]
    fn start_run(
        &mut self,
        run: &Run,
        here: Place,
        text: &str,
    ) -> Result<Option<usize>, Abandoned> {
        let (nearest, count) = run.class.skip(text, here.at as usize, run.count.least);
        if count > 1 {
            self.spend(count as usize / 8)?;
        }
        if count < run.count.least {
            return Ok(None);
        }
        let optional = run.count.most - count;
        if run.count.lazy && run.retry != Retry::Never {
            self.open_choice(here, nearest, optional as usize, true)?;
            return Ok(Some(nearest));
        }
        let (furthest, count) = run.class.skip(text, nearest, optional);
        self.spend(count as usize / 8)?;
        if furthest > nearest && run.retry != Retry::Never {
            self.open_choice(here, furthest, nearest, run.shortest)?;
        }
        Ok(Some(furthest))
    }

    /// Hands `outcome` to the innermost choice. If that has nothing more to try, closes it and
    /// leaves its best in `outcome`.
    #[inline]
    fn next_branch(&mut self, outcome: &mut Outcome, limit: usize) -> Option<Place> {
        let Scratch {
            choices,
            marks,
            remembered,
        } = &mut *self.scratch;
        let choice = choices.last_mut()?;
        let better = match choice.shortest {
            true => outcome.end < choice.best.end,
            false => outcome.end.wrapping_add(1) > choice.best.end.wrapping_add(1),
        };
        if better {
            choice.best = *outcome;
        } else if !choice.best.matched() {
            marks.truncate(choice.first_mark as usize);
        }
        if let Some(branch) = choice.advance(self.regex, self.text, limit) {
            return Some(branch);
        }
        *outcome = choice.best;
        if self.effort >= self.remember_after && remembered.len() < MAX_REMEMBERED {
            let key = [choice.origin.step, choice.origin.at, limit as u32];
            remembered.insert(key, outcome.end);
        }
        choices.pop();
        None
    }

    /// Tests an assertion's body, ahead or else at most `reach` bytes behind.
    #[inline(never)]
    fn look(&mut self, body: Place, reach: Option<u32>) -> Result<bool, Abandoned> {
        let limit = match reach {
            Some(_) => body.at as usize,
            None => self.text.len(),
        };
        let kept = self.scratch.marks.len();
        for at in (body.at.saturating_sub(reach.unwrap_or(0))..=body.at).rev() {
            self.spend(1)?;
            let found = self.admits(body.step, at as usize)
                && self
                    .explore(Place { at, ..body }, limit, Goal::Any)?
                    .matched();
            // What an assertion captures does not outlive it.
            self.scratch.marks.truncate(kept);
            if found {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Choice {
    /// The next branch that could still beat the best so far.
    #[inline]
    fn advance(&mut self, regex: &Regex, text: &str, limit: usize) -> Option<Place> {
        let unbeatable = match self.shortest {
            true => self.origin.at,
            false => limit as u32,
        };
        if self.best.end == unbeatable {
            return None;
        }
        let step = regex.step(self.origin.step);
        let run = match &step.action {
            Action::Run(run) => run,
            &Action::Split { second, .. } if self.cursor == 1 => {
                self.cursor = 2;
                return Some(Place {
                    step: second,
                    ..self.origin
                });
            }
            _ => return None,
        };
        if run.retry == Retry::UntilMatched && self.best.matched() {
            return None;
        }
        let gate = &regex.step(step.next).gate;
        let consumable = &text[..limit];
        loop {
            if run.count.lazy {
                self.bound = self.bound.checked_sub(1)?;
                self.cursor = run.class.step(consumable, self.cursor as usize)? as u32;
                if self.cursor >= self.best.end {
                    return None;
                }
            } else if self.cursor > self.bound {
                // No gate admits the middle of a character.
                self.cursor -= 1;
            } else {
                return None;
            }
            let byte = text.as_bytes().get(self.cursor as usize);
            if gate.contains(byte.copied().unwrap_or(END)) {
                return Some(Place {
                    step: step.next,
                    at: self.cursor,
                    marks: self.origin.marks,
                });
            }
        }
    }
}

/// Literals are short, so a plain loop beats a call to `memcmp`.
#[inline]
fn skip_bytes(text: &str, at: usize, wanted: &[u8]) -> Option<usize> {
    let end = at + wanted.len();
    let found = text.as_bytes().get(at..end)?;
    found.iter().zip(wanted).all(|(a, b)| a == b).then_some(end)
}

#[inline]
fn holds(anchor: Anchor, text: &str, at: usize) -> bool {
    let before = || text[..at].chars().next_back().is_some_and(unicode::is_word);
    let after = || text[at..].starts_with(unicode::is_word);
    match anchor {
        Anchor::TextStart => at == 0,
        Anchor::TextEnd => at == text.len(),
        Anchor::WordStart => !before() && after(),
        Anchor::WordEnd => !after() && before(),
        Anchor::WordBoundary => before() != after(),
        Anchor::NotWordBoundary => before() == after(),
    }
}
