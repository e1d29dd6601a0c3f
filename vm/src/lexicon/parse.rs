//! Finds every way in which tokens match a grammar, in the reference's order.
//!
//! The search is depth first, and tries alternatives from the last. One that starts with its own
//! production is tried only after that production has matched. One with badness waits until all
//! else has failed. Paths share their callers and their history, as chains in arenas.

use std::ops::Range;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::reach::{End, Reach, Span, Token};
use super::{Alternative, Comparator, Item, Matcher, Production};
use crate::error::{Error, Reason, Result};
use crate::value::{ObjectId, PropId, Value};

const NONE: u32 = u32::MAX;
/// Bounds the memory that a hopelessly ambiguous grammar can take.
const MAX_RECORDS: usize = 1 << 22;
/// Rules nested this deep without a token between them are checked for a cycle.
const SUSPICIOUS_DEPTH: u32 = 24;

/// One match of the whole grammar.
pub struct Parse {
    /// Each after its children, so the root is last.
    pub nodes: Vec<Node>,
    /// The parts of all nodes, each with the property that receives it.
    pub parts: Vec<(Option<PropId>, Part)>,
    /// For each token used, the comparator's result if it matched a literal.
    pub token_matches: Vec<Value>,
}

pub struct Node {
    pub class: ObjectId,
    pub tokens: Range<usize>,
    /// In `Parse::parts`, one for each item of the rule but `*`.
    pub parts: Range<usize>,
}

#[derive(Clone, Copy)]
pub enum Part {
    Token(usize),
    Node(usize),
}

/// `match_literal` takes a token's position, and gives a false value if it does not match.
pub fn parse_tokens<'a>(
    root: ObjectId,
    tokens: &[Token],
    comparator: Option<&Rc<Comparator>>,
    productions: impl Fn(ObjectId) -> Option<&'a Production>,
    match_literal: impl Fn(usize, &str) -> Value,
    interrupt: &AtomicBool,
) -> Result<Vec<Parse>> {
    let mut search = Search {
        reach: Reach::new(tokens, comparator, productions, match_literal),
        callers: Vec::with_capacity(24),
        events: Vec::with_capacity(48),
        goals: Vec::with_capacity(32),
        pending: Vec::with_capacity(16),
        postponed: Vec::new(),
        found: Vec::new(),
    };
    // No rule worse than the best parse needs is ever resumed, so those can be left out.
    loop {
        let start = Path {
            at: 0,
            caller: NONE,
            history: NONE,
        };
        search.enter(root, start, |_, end| end.is_final(tokens.len()));
        search.exhaust(interrupt)?;
        search.resume_postponed(interrupt)?;
        if !search.found.is_empty() || !search.reach.admit_worse() {
            return Ok(search
                .found
                .iter()
                .rev()
                .map(|&history| search.replay(history))
                .collect());
        }
    }
}

#[derive(Clone, Copy)]
struct Path {
    at: u32,
    caller: u32,
    history: u32,
}

/// A production being matched.
#[derive(Clone, Copy)]
struct Aim {
    id: ObjectId,
    extenders: Span,
    /// The ends from which the parse can be completed, descending.
    goal: Span,
}

/// A rule partly matched.
#[derive(Clone, Copy)]
struct Thread<'a> {
    aim: Aim,
    rule: &'a Alternative,
    item: u32,
    /// Where the search took this rule up.
    began: u32,
    path: Path,
}

/// The alternatives of a production that are still to try at some point.
#[derive(Clone, Copy)]
struct Pending {
    aim: Aim,
    untried: Span,
    /// The production has just matched, and that is the first item of each alternative.
    extending: bool,
    path: Path,
}

enum Event<'a> {
    Token(Value),
    Completed(&'a Alternative),
}

struct Search<'a, 't, P, M> {
    reach: Reach<'a, 't, P, M>,
    /// Each with the number of callers above it that wait at the same token.
    callers: Vec<(Thread<'a>, u32)>,
    /// Each with the event before it.
    events: Vec<(Event<'a>, u32)>,
    goals: Vec<End>,
    pending: Vec<Pending>,
    postponed: Vec<Thread<'a>>,
    found: Vec<u32>,
}

impl<'a, P, M> Search<'a, '_, P, M>
where
    P: Fn(ObjectId) -> Option<&'a Production>,
    M: Fn(usize, &str) -> Value,
{
    fn leads_to(&mut self, items: &[Item], from: End, goal: Span) -> bool {
        let (ends, goal) = (self.reach.follow(items, from), &self.goals[goal.range()]);
        ends.iter()
            .any(|end| goal.binary_search_by(|other| end.cmp(other)).is_ok())
    }

    fn enter(&mut self, id: ObjectId, path: Path, will_do: impl Fn(&mut Self, End) -> bool) {
        let entry = self.reach.entry(id, path.at).unwrap_or_default();
        let mut goal = Span::append(&mut self.goals, []);
        for index in entry.ends.range().rev() {
            let end = self.reach.ends[index];
            if will_do(self, end)
                || entry
                    .extenders
                    .range()
                    .any(|rule| self.leads_to(&self.reach.rules[rule].items[1..], end, goal))
            {
                self.goals.push(end);
                goal.end += 1;
            }
        }
        if !goal.range().is_empty() {
            let aim = Aim {
                id,
                extenders: entry.extenders,
                goal,
            };
            self.offer(Pending {
                aim,
                untried: entry.openers,
                extending: false,
                path,
            });
        }
    }

    /// Rules with badness are postponed at once and in their order, before any other is tried.
    fn offer(&mut self, choice: Pending) {
        for index in choice.untried.range() {
            if self.reach.rules[index].badness != 0
                && let Some(thread) = self.take_up(&choice, index)
            {
                self.postponed.push(thread);
            }
        }
        self.pending.push(choice);
    }

    /// `None` if the rule is no part of a complete parse.
    #[inline]
    fn take_up(&mut self, choice: &Pending, index: usize) -> Option<Thread<'a>> {
        let Pending {
            aim,
            extending,
            path,
            ..
        } = *choice;
        let (rule, item) = (self.reach.rules[index], u32::from(extending));
        let rest = &rule.items[item as usize..];
        self.leads_to(rest, End::new(path.at, false), aim.goal)
            .then_some(Thread {
                aim,
                rule,
                item,
                began: path.at,
                path,
            })
    }

    fn exhaust(&mut self, interrupt: &AtomicBool) -> Result<()> {
        while let Some(top) = self.pending.last_mut() {
            let choice = *top;
            let Some(index) = choice.untried.range().next_back() else {
                self.pending.pop();
                continue;
            };
            top.untried.end -= 1;
            if self.reach.rules[index].badness == 0
                && let Some(thread) = self.take_up(&choice, index)
            {
                self.run(thread);
            }
            if interrupt.load(Ordering::Relaxed) {
                return Err(Reason::Interrupted.into());
            }
            if self.callers.len() + self.events.len() + self.postponed.len() > MAX_RECORDS {
                return Err(
                    Error::ListTooLong.saying("the grammar matches these tokens in too many ways")
                );
            }
        }
        Ok(())
    }

    /// Resumes the least bad rules, a whole batch at a time, until there is a parse.
    fn resume_postponed(&mut self, interrupt: &AtomicBool) -> Result<()> {
        while self.found.is_empty()
            && let Some(least) = self
                .postponed
                .iter()
                .map(|thread| thread.rule.badness)
                .min()
        {
            let due = self
                .postponed
                .extract_if(.., |thread| thread.rule.badness == least);
            for thread in due.collect::<Vec<_>>() {
                self.run(thread);
                self.exhaust(interrupt)?;
            }
        }
        Ok(())
    }

    fn record(&mut self, path: &mut Path, event: Event<'a>) {
        self.events.push((event, path.history));
        path.history = self.events.len() as u32 - 1;
    }

    /// Carries a thread on until it fails, finishes the parse or meets a choice.
    fn run(&mut self, mut thread: Thread<'a>) {
        let mut at_star = false;
        loop {
            let Some(item) = thread.rule.items.get(thread.item as usize) else {
                self.record(&mut thread.path, Event::Completed(thread.rule));
                let Thread {
                    aim, rule, path, ..
                } = thread;
                // A rule that extends its production by nothing would do so for ever.
                if !aim.extenders.range().is_empty()
                    && (path.at > thread.began || !rule.starts_with(aim.id))
                {
                    self.offer(Pending {
                        aim,
                        untried: aim.extenders,
                        extending: true,
                        path,
                    });
                }
                let Some(&(caller, _)) = self.callers.get(path.caller as usize) else {
                    if End::new(path.at, at_star).is_final(self.reach.tokens.len()) {
                        self.found.push(path.history);
                    }
                    return;
                };
                thread = caller;
                (thread.path.at, thread.path.history) = (path.at, path.history);
                continue;
            };
            thread.item += 1;
            at_star = false;
            match &item.matcher {
                Matcher::Star => at_star = true,
                Matcher::Production(id) => return self.call(*id, thread),
                matcher => {
                    let Some(result) = self.reach.match_token(matcher, thread.path.at) else {
                        return;
                    };
                    self.record(&mut thread.path, Event::Token(result));
                    thread.path.at += 1;
                }
            }
        }
    }

    fn call(&mut self, id: ObjectId, caller: Thread<'a>) {
        let at = caller.path.at;
        let waiting_here = |index: u32| {
            self.callers
                .get(index as usize)
                .filter(|(above, _)| above.path.at == at)
        };
        let depth = waiting_here(caller.path.caller).map_or(0, |(_, depth)| depth + 1);
        if depth >= SUSPICIOUS_DEPTH {
            // Each round of an indirect left recursion needs a token of its own.
            let above = std::iter::successors(Some(&caller), |thread| {
                waiting_here(thread.path.caller).map(|(above, _)| above)
            });
            if above.filter(|thread| thread.aim.id == id).count()
                > self.reach.tokens.len() - at as usize
            {
                return;
            }
        }
        self.callers.push((caller, depth));
        let path = Path {
            caller: self.callers.len() as u32 - 1,
            ..caller.path
        };
        let rest = &caller.rule.items[caller.item as usize..];
        self.enter(id, path, |search, end| {
            search.leads_to(rest, end, caller.aim.goal)
        });
    }

    /// Builds the tree from a history, which lists its tokens and nodes in postfix order.
    fn replay(&self, history: u32) -> Parse {
        let event = |index: u32| self.events.get(index as usize);
        let events: Vec<_> =
            std::iter::successors(event(history), |(_, before)| event(*before)).collect();
        let mut parse = Parse {
            nodes: Vec::with_capacity(events.len()),
            parts: Vec::with_capacity(events.len()),
            token_matches: Vec::with_capacity(self.reach.tokens.len()),
        };
        let mut loose: Vec<(Part, usize)> = Vec::with_capacity(events.len());
        for (event, _) in events.into_iter().rev() {
            let at = parse.token_matches.len();
            match *event {
                Event::Token(result) => {
                    parse.token_matches.push(result);
                    loose.push((Part::Token(at), at));
                }
                Event::Completed(rule) => {
                    let items = rule
                        .items
                        .iter()
                        .filter(|item| !matches!(item.matcher, Matcher::Star));
                    let first = loose.len() - items.clone().count();
                    let start = loose.get(first).map_or(at, |&(_, start)| start);
                    let first_part = parse.parts.len();
                    parse.parts.extend(
                        items
                            .zip(loose.drain(first..))
                            .map(|(item, (part, _))| (item.target, part)),
                    );
                    let parts = first_part..parse.parts.len();
                    loose.push((Part::Node(parse.nodes.len()), start));
                    parse.nodes.push(Node {
                        class: rule.class,
                        tokens: start..at,
                        parts,
                    });
                }
            }
        }
        parse
    }
}
