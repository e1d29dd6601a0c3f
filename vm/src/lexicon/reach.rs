//! Works out, once for each production and position, where a match from there can end.
//!
//! A library's noun phrases offer millions of ways to begin that lead nowhere. With this table the
//! search enters only the rules that belong to a complete parse. An answer may list too many ends,
//! which costs time, but never too few.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Alternative, Comparator, Item, Matcher, Production};
use crate::value::{ObjectId, PropId, Value};

/// Bounds the native stack. Anything nested deeper is taken to end anywhere.
const MAX_DEPTH: usize = 150;

pub struct Token {
    pub kind: Value,
    pub parts_of_speech: SmallVec<PropId, 8>,
    /// Its `Filing::check`, if the parse has a built-in comparator.
    pub filing: u32,
}

/// A position between tokens, and whether a `*` has just excused the remaining ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct End(u32);

impl End {
    pub fn new(at: u32, at_star: bool) -> End {
        End(at << 1 | u32::from(at_star))
    }

    pub fn at(self) -> u32 {
        self.0 >> 1
    }

    pub fn is_final(self, token_count: usize) -> bool {
        self.0 & 1 == 1 || self.at() as usize == token_count
    }
}

/// Ascending.
pub(super) type Ends = SmallVec<End, 4>;

/// A part of an arena.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn append<T>(arena: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Span {
        let start = arena.len() as u32;
        arena.extend(items);
        Span {
            start,
            end: arena.len() as u32,
        }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub ends: Span,
    /// The rules that match something here, in their order.
    pub openers: Span,
    /// The rules that start with the production itself.
    pub extenders: Span,
}

pub(super) struct Reach<'a, 't, P, M> {
    pub tokens: &'t [Token],
    comparator: Option<&'t Rc<Comparator>>,
    pub ends: Vec<End>,
    pub rules: Vec<&'a Alternative>,
    productions: P,
    match_literal: M,
    /// `None` while the entry is being worked out.
    entries: FxHashMap<(ObjectId, u32), Option<Entry>>,
    /// Worse rules are left out.
    badness: i16,
    least_left_out: Option<i16>,
    depth: usize,
}

impl<'a, 't, P, M> Reach<'a, 't, P, M>
where
    P: Fn(ObjectId) -> Option<&'a Production>,
    M: Fn(usize, &str) -> Value,
{
    pub fn new(
        tokens: &'t [Token],
        comparator: Option<&'t Rc<Comparator>>,
        productions: P,
        match_literal: M,
    ) -> Self {
        Self {
            tokens,
            comparator,
            ends: Vec::with_capacity(64),
            rules: Vec::with_capacity(64),
            productions,
            match_literal,
            entries: FxHashMap::with_capacity_and_hasher(112, Default::default()),
            badness: 0,
            least_left_out: None,
            depth: 0,
        }
    }

    /// Starts again with the least bad of the rules left out so far. Tells whether there were any.
    pub fn admit_worse(&mut self) -> bool {
        self.entries.clear();
        self.ends.clear();
        self.rules.clear();
        let next = self.least_left_out.take();
        self.badness = next.unwrap_or(self.badness);
        next.is_some()
    }

    /// The comparator's result for a literal, and `nil` for any other match.
    #[inline]
    pub fn match_token(&self, matcher: &Matcher, at: u32) -> Option<Value> {
        let token = self.tokens.get(at as usize)?;
        let is = |part: &PropId| token.parts_of_speech.iter().any(|own| own == part);
        let matched = match matcher {
            Matcher::Literal(word) => {
                return Some((self.match_literal)(at as usize, word))
                    .filter(|result| result.is_true());
            }
            Matcher::PartOfSpeech(part) => is(part),
            Matcher::AnyPartOfSpeech(parts) => parts.iter().any(is),
            Matcher::TokenType(kind) => *kind == token.kind,
            Matcher::Production(_) | Matcher::Star => false,
        };
        matched.then_some(Value::NIL)
    }

    /// Where `items` can end if they start at `from`.
    #[inline]
    pub fn follow(&mut self, mut items: &[Item], mut from: End) -> Ends {
        while let [item, rest @ ..] = items {
            from = match &item.matcher {
                Matcher::Production(_) => return self.follow_branching(items, from),
                Matcher::Star => End::new(from.at(), true),
                matcher if self.match_token(matcher, from.at()).is_some() => {
                    End::new(from.at() + 1, false)
                }
                _ => return Ends::new(),
            };
            items = rest;
        }
        Ends::from([from])
    }

    fn follow_branching(&mut self, items: &[Item], from: End) -> Ends {
        let (mut ends, mut starts) = (Ends::from([from]), Ends::new());
        for item in items {
            std::mem::swap(&mut ends, &mut starts);
            ends.clear();
            self.step(&item.matcher, &starts, &mut ends);
        }
        ends
    }

    /// Fills `ends` with where one item can end if it starts at any of `starts`.
    #[inline(always)]
    fn step(&mut self, matcher: &Matcher, starts: &[End], ends: &mut Ends) {
        for at in starts.iter().map(|start| start.at()) {
            match matcher {
                Matcher::Production(id) => match self.entry(*id, at) {
                    Some(entry) => self.ends[entry.ends.range()]
                        .iter()
                        .for_each(|&end| ends.push(end)),
                    None => {
                        ends.extend((at << 1..=End::new(self.tokens.len() as u32, true).0).map(End))
                    }
                },
                Matcher::Star => ends.push(End::new(at, true)),
                _ if self.match_token(matcher, at).is_some() => ends.push(End::new(at + 1, false)),
                _ => {}
            }
        }
        if starts.len() > 1 {
            tidy(ends);
        }
    }

    #[inline]
    fn admits(&mut self, badness: i16) -> bool {
        if badness > self.badness {
            self.least_left_out = Some(badness.min(self.least_left_out.unwrap_or(i16::MAX)));
        }
        badness <= self.badness
    }

    /// `None` only from within another entry, at a cycle or at too great a depth.
    #[inline]
    pub fn entry(&mut self, id: ObjectId, at: u32) -> Option<Entry> {
        match self.entries.get(&(id, at)) {
            Some(&known) => known,
            None if self.depth >= MAX_DEPTH => None,
            None => {
                self.entries.insert((id, at), None);
                self.depth += 1;
                let entry = Some(self.work_out(id, at));
                self.depth -= 1;
                self.entries.insert((id, at), entry);
                entry
            }
        }
    }

    #[inline(never)]
    fn work_out(&mut self, id: ObjectId, at: u32) -> Entry {
        let Some(production) = (self.productions)(id) else {
            return Entry::default();
        };
        let prefixes = production.prefixes(id, self.comparator);
        let is_filed = prefixes.comparator.as_ref() == self.comparator;
        let rule = |&position: &u32| &production.alternatives()[position as usize];
        let (mut ends, mut openers) = (Ends::new(), SmallVec::<u32, 8>::new());
        let mut open = SmallVec::<(u32, Ends), 4>::new();
        open.push((0, Ends::from([End::new(at, false)])));
        while let Some((node, reached)) = open.pop() {
            let prefix = &prefixes.nodes[node as usize];
            for position in &prefix.rules {
                if self.admits(rule(position).badness) {
                    openers.push(*position);
                    ends.extend(&reached);
                }
            }
            let (filed, unfiled) = match *reached {
                [from] if is_filed && !prefix.filings.is_empty() => {
                    let token = self.tokens.get(from.at() as usize);
                    (
                        token.map_or(0..0, |token| prefix.filed_under(token.filing)),
                        prefix.filings.len(),
                    )
                }
                _ => (0..0, 0),
            };
            for branch in prefix.branches[filed]
                .iter()
                .chain(&prefix.branches[unfiled..])
            {
                if self.admits(branch.least_badness) {
                    let mut further = Ends::new();
                    self.step(&branch.matcher, &reached, &mut further);
                    if !further.is_empty() {
                        open.push((branch.node, further));
                    }
                }
            }
        }
        openers.sort_unstable();
        let extenders = prefixes.extenders.iter().map(rule);
        let extenders: SmallVec<_, 8> =
            extenders.filter(|rule| self.admits(rule.badness)).collect();
        tidy(&mut ends);
        // Extending leads only onward, so one pass in order sees every end.
        let mut done = if extenders.is_empty() { ends.len() } else { 0 };
        while let Some(&from) = ends.get(done) {
            for rule in &extenders {
                for end in self.follow(&rule.items[1..], from) {
                    if let Err(position) = ends.binary_search(&end) {
                        ends.insert(position, end);
                    }
                }
            }
            done = ends.partition_point(|&end| end <= from);
        }
        Entry {
            ends: Span::append(&mut self.ends, ends),
            openers: Span::append(&mut self.rules, openers.iter().map(rule)),
            extenders: Span::append(&mut self.rules, extenders),
        }
    }
}

#[inline]
fn tidy(ends: &mut Ends) {
    if ends.len() > 1 {
        ends.sort_unstable();
        ends.dedup();
    }
}
