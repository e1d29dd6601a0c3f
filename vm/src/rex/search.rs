//! Chooses the positions at which to try a pattern.

use std::sync::atomic::AtomicBool;

use super::class::{Class, END};
use super::compile::{Action, Regex};
use super::matcher::{Matcher, Outcome, Scratch};
use super::parse::UNLIMITED;
use super::{Abandoned, Captures};

type Found = Result<Option<Captures>, Abandoned>;

/// One search of one text. Offsets given to it must be character boundaries.
pub struct Searcher<'a> {
    regex: &'a Regex,
    text: &'a str,
    pub(super) matcher: Matcher<'a>,
}

impl<'a> Searcher<'a> {
    /// A long match ends early once `interrupt` is set.
    #[inline]
    pub fn new(
        regex: &'a Regex,
        text: &'a str,
        scratch: &'a mut Scratch,
        interrupt: &'a AtomicBool,
    ) -> Self {
        let matcher = Matcher::new(regex, text, scratch, interrupt);
        Self {
            regex,
            text,
            matcher,
        }
    }

    pub fn match_at(mut self, start: usize) -> Found {
        if !self.matcher.admits(self.regex.entry, start) {
            return Ok(None);
        }
        let limit = self.text.len();
        let outcome = self.matcher.attempt(start, limit)?;
        self.finish(outcome.map(|outcome| (start, outcome)), limit)
    }

    /// The match from `from` on that begins first, or under `<FirstEnd>` ends first.
    pub fn first(mut self, mut from: usize) -> Found {
        let limit = self.text.len();
        let modes = self.regex.modes;
        let mut best: Option<(usize, Outcome)> = None;
        while let Some(start) = self.next_start(from) {
            let best_end = best.map_or(usize::MAX, |(_, outcome)| outcome.end());
            if start > best_end {
                break;
            }
            from = start + 1;
            match self.matcher.attempt(start, limit)? {
                Some(outcome)
                    if outcome.end() < best_end || outcome.end() == best_end && modes.shortest =>
                {
                    best = Some((start, outcome));
                    if !modes.first_end {
                        break;
                    }
                }
                Some(_) => {}
                None => {
                    if let Some(class) = self.leading_run() {
                        from = class.skip(self.text, start, UNLIMITED).0 + 1;
                    }
                }
            }
        }
        self.finish(best, limit)
    }

    /// The match before `limit` that ends last, or under `<FirstEnd>` begins last.
    pub fn last(mut self, limit: usize) -> Found {
        let modes = self.regex.modes;
        let mut best: Option<(usize, Outcome)> = None;
        for start in (0..=limit).rev() {
            if self.matcher.admits(self.regex.entry, start)
                && let Some(outcome) = self.matcher.attempt(start, limit)?
                && best.is_none_or(|(_, best)| {
                    outcome.end() > best.end() || outcome.end() == best.end() && !modes.shortest
                })
            {
                best = Some((start, outcome));
                if modes.first_end {
                    break;
                }
            }
        }
        self.finish(best, limit)
    }

    #[inline]
    fn finish(mut self, best: Option<(usize, Outcome)>, limit: usize) -> Found {
        best.map(|(start, outcome)| self.matcher.captures(start, outcome, limit))
            .transpose()
    }

    #[inline]
    fn next_start(&self, from: usize) -> Option<usize> {
        if self.regex.anchored {
            return (from == 0).then_some(0);
        }
        let rest = self.text.as_bytes().get(from..)?;
        let gate = &self.regex.step(self.regex.entry).gate;
        let offset = match self.regex.rare_first_bytes {
            Some([a, b, c]) => memchr::memchr3(a, b, c, rest),
            None => rest.iter().position(|&byte| gate.contains(byte)),
        };
        let offset = offset.or(gate.contains(END).then_some(rest.len()))?;
        Some(from + offset)
    }

    /// If the pattern opens with an unlimited run and fails, it fails throughout that run.
    fn leading_run(&self) -> Option<&'a Class> {
        let mut step = self.regex.step(self.regex.entry);
        while let Action::Mark(_) = step.action {
            step = self.regex.step(step.next);
        }
        match &step.action {
            Action::Run(run) if run.count.most == UNLIMITED && !self.regex.has_back_references => {
                Some(&run.class)
            }
            _ => None,
        }
    }
}
