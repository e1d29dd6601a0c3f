//! Syntax tree to a graph of steps, each with the bytes at which it is worth trying.

use super::class::{ByteSet, Class, END, Member, Members};
use super::parse::{self, Anchor, Count, Look, Modes, Node, UNLIMITED};
use super::{MAX_GROUPS, TooComplex};
use crate::unicode;

/// Counted repeats of a group are written out, and this bounds the result.
const MAX_STEPS: usize = 100_000;

const FIRST_LOOP_SLOT: u32 = 2 * (MAX_GROUPS as u32 + 1);

pub(super) type StepId = u32;

#[derive(Debug)]
pub struct Regex {
    pub(super) steps: Vec<Step>,
    pub(super) entry: StepId,
    pub(super) modes: Modes,
    pub(super) has_back_references: bool,
    /// Only the start of the text can match.
    pub(super) anchored: bool,
    /// The bytes that can begin a match, if there are few enough for `memchr`.
    pub(super) rare_first_bytes: Option<[u8; 3]>,
    groups: usize,
}

#[derive(Debug)]
pub(super) struct Step {
    pub action: Action,
    pub next: StepId,
    /// This step fails unless the next byte of the text is in here.
    pub gate: ByteSet,
}

#[derive(Debug)]
pub(super) enum Action {
    Accept,
    /// Ends a look-behind, which must reach the place where it stands.
    AcceptAtLimit,
    Fail,
    Literal(Box<str>),
    FoldedLiteral(Box<str>),
    Class(Box<Class>),
    Run(Box<Run>),
    /// Tries `next`, then `second`.
    Split {
        second: StepId,
        shortest: bool,
    },
    /// Slot 2n is the start of group n, and 2n + 1 its end.
    Mark(u32),
    /// Fails at the position that the slot holds.
    MovedSince(u32),
    BackReference(u32),
    Anchor(Anchor),
    Look {
        body: StepId,
        kind: Look,
        most_bytes: u32,
    },
}

/// A repeat of one character.
#[derive(Debug)]
pub(super) struct Run {
    pub class: Class,
    pub count: Count,
    pub shortest: bool,
    pub retry: Retry,
}

/// When a greedy run need be tried at less than its full length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Retry {
    Always,
    /// What follows cannot consume a character of the run, so a shorter run is a shorter match.
    UntilMatched,
    Never,
}

impl Regex {
    /// `ignore_case` holds unless the pattern says `<Case>` or `<NoCase>`.
    pub fn new(pattern: &str, ignore_case: bool) -> Result<Self, TooComplex> {
        let parsed = parse::parse(pattern, ignore_case)?;
        let mut regex = Self {
            steps: Vec::new(),
            entry: 0,
            modes: parsed.modes,
            has_back_references: false,
            anchored: is_anchored(&parsed.root),
            rare_first_bytes: None,
            groups: parsed.groups.min(MAX_GROUPS),
        };
        let accept = regex.add(Action::Accept, 0)?;
        regex.entry = regex.emit(&parsed.root, accept)?;
        regex.steps.shrink_to_fit();
        regex.place_gates();
        Ok(regex)
    }

    pub fn group_count(&self) -> usize {
        self.groups
    }

    #[inline]
    pub(super) fn step(&self, id: StepId) -> &Step {
        &self.steps[id as usize]
    }

    fn add(&mut self, action: Action, next: StepId) -> Result<StepId, TooComplex> {
        if self.steps.len() >= MAX_STEPS {
            return Err(TooComplex);
        }
        let gate = ByteSet::default();
        self.steps.push(Step { action, next, gate });
        Ok(self.steps.len() as StepId - 1)
    }

    /// Adds the steps that match `node` and go on to `next`, and gives the first of them.
    fn emit(&mut self, node: &Node, next: StepId) -> Result<StepId, TooComplex> {
        let action = match node {
            Node::Literal(text) if self.modes.ignore_case && text.contains(char::is_alphabetic) => {
                Action::FoldedLiteral(unicode::to_folded(text).into())
            }
            Node::Literal(text) => Action::Literal(text.as_str().into()),
            Node::Class(members) => Action::Class(Box::new(self.class(members.clone()))),
            Node::Sequence(items) => {
                let mut backwards = items.iter().rev();
                return backwards.try_fold(next, |next, item| self.emit(item, next));
            }
            Node::Choice(branches) => return self.emit_choice(branches, next),
            Node::Repeat(body, count) => return self.emit_repeat(body, *count, next),
            Node::Group(number, body) if *number > MAX_GROUPS => return self.emit(body, next),
            Node::Group(number, body) => {
                let slot = *number as u32 * 2;
                let close = self.add(Action::Mark(slot + 1), next)?;
                let body = self.emit(body, close)?;
                return self.add(Action::Mark(slot), body);
            }
            Node::BackReference(number) => {
                self.has_back_references = true;
                Action::BackReference(*number as u32)
            }
            Node::Anchor(anchor) => Action::Anchor(*anchor),
            Node::Look(body, kind) => {
                let accept = match kind.behind {
                    true => self.add(Action::AcceptAtLimit, 0)?,
                    false => self.add(Action::Accept, 0)?,
                };
                Action::Look {
                    body: self.emit(body, accept)?,
                    kind: *kind,
                    most_bytes: most_bytes(body),
                }
            }
        };
        self.add(action, next)
    }

    fn class(&self, members: Members) -> Class {
        Class::new(members, self.modes.ignore_case)
    }

    fn emit_choice(&mut self, branches: &[Node], next: StepId) -> Result<StepId, TooComplex> {
        let Some((last, earlier)) = branches.split_last() else {
            return self.add(Action::Fail, next);
        };
        let shortest = self.modes.shortest;
        let mut second = self.emit(last, next)?;
        for branch in earlier.iter().rev() {
            let first = self.emit(branch, next)?;
            second = self.add(Action::Split { second, shortest }, first)?;
        }
        Ok(second)
    }

    fn emit_repeat(
        &mut self,
        body: &Node,
        count: Count,
        out: StepId,
    ) -> Result<StepId, TooComplex> {
        let shortest = count.lazy || self.modes.shortest;
        if let Some(members) = self.single_character(body) {
            let run = Run {
                class: self.class(members),
                count,
                shortest,
                retry: Retry::Always,
            };
            return self.add(Action::Run(Box::new(run)), out);
        }
        let split = |again| {
            let (first, second) = if count.lazy {
                (out, again)
            } else {
                (again, out)
            };
            (Action::Split { second, shortest }, first)
        };
        let Count {
            mut least,
            mut most,
            ..
        } = count;
        // TADS does not loop over something that can be empty: `(a?)*` means `(a?)?`.
        if most == UNLIMITED && can_be_empty(body) {
            most = least.max(1);
        }
        let mut start = out;
        if most == UNLIMITED {
            let fork = self.add(Action::Fail, out)?;
            let again = self.emit_advancing(body, fork)?;
            let step = &mut self.steps[fork as usize];
            (step.action, step.next) = split(again);
            start = if least > 0 { again } else { fork };
            least = least.saturating_sub(1);
        } else {
            for _ in least..most {
                let (action, first) = split(self.emit(body, start)?);
                start = self.add(action, first)?;
            }
        }
        for _ in 0..least {
            let after = start;
            start = self.emit(body, after)?;
            // A body such as `(?:ab){0}` has no steps, so `MAX_STEPS` would never end this.
            if start == after {
                break;
            }
        }
        Ok(start)
    }

    /// The body of a loop. One that holds a back reference is checked for having moved on.
    fn emit_advancing(&mut self, body: &Node, next: StepId) -> Result<StepId, TooComplex> {
        if !refers_back(body) {
            return self.emit(body, next);
        }
        let slot = FIRST_LOOP_SLOT + self.steps.len() as u32;
        let check = self.add(Action::MovedSince(slot), next)?;
        let body = self.emit(body, check)?;
        self.add(Action::Mark(slot), body)
    }

    fn single_character(&self, node: &Node) -> Option<Members> {
        match node {
            Node::Class(members) => Some(members.clone()),
            Node::Literal(text) => {
                let c = text.parse().ok()?;
                let expands = self.modes.ignore_case && unicode::fold(c).count() > 1;
                (!expands).then(|| Members::one(Member::Range(c, c), false))
            }
            _ => None,
        }
    }

    fn place_gates(&mut self) {
        let mut openings = vec![Opening::default(); self.steps.len()];
        // Steps mostly lead to earlier ones; only loops need further rounds.
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (id, step) in self.steps.iter().enumerate() {
                let opening = Opening::of(step, &openings);
                changed |= std::mem::replace(&mut openings[id], opening) != opening;
            }
        }
        for (step, opening) in self.steps.iter_mut().zip(&openings) {
            step.gate = match opening.can_be_empty {
                true => ByteSet::ANY,
                false => opening.bytes,
            };
            let after = &openings[step.next as usize];
            if let Action::Run(run) = &mut step.action
                && !run.class.first_bytes().overlaps(&after.bytes)
            {
                run.retry = match (after.can_be_empty, run.shortest) {
                    (false, _) => Retry::Never,
                    (true, false) => Retry::UntilMatched,
                    (true, true) => Retry::Always,
                };
            }
        }
        let gate = self.step(self.entry).gate;
        if (1..=3).contains(&gate.count()) && !gate.contains(END) {
            let mut bytes = (0..END).filter(|&byte| gate.contains(byte)).cycle();
            self.rare_first_bytes = Some([(); 3].map(|()| bytes.next().unwrap_or(0)));
        }
    }
}

/// How the rest of a match can begin.
#[derive(Clone, Copy, Default, PartialEq)]
struct Opening {
    bytes: ByteSet,
    can_be_empty: bool,
}

impl Opening {
    fn of(step: &Step, known: &[Self]) -> Self {
        let after = known[step.next as usize];
        let consuming = |bytes| Self {
            bytes,
            can_be_empty: false,
        };
        match &step.action {
            Action::Accept | Action::AcceptAtLimit => Self {
                bytes: ByteSet::default(),
                can_be_empty: true,
            },
            Action::Fail => Self::default(),
            Action::Literal(text) => consuming(ByteSet::of(text.as_bytes()[0])),
            Action::FoldedLiteral(text) => {
                let first = text.as_bytes()[0];
                let cases = ByteSet::of(first).union(ByteSet::of(first.to_ascii_uppercase()));
                consuming(match first.is_ascii() && !first.is_ascii_alphabetic() {
                    true => cases,
                    false => cases.union(ByteSet::NON_ASCII),
                })
            }
            Action::Class(class) => consuming(class.first_bytes()),
            Action::Run(run) if run.count.least > 0 => consuming(run.class.first_bytes()),
            Action::Run(run) => consuming(run.class.first_bytes()).or(after),
            Action::Split { second, .. } => after.or(known[*second as usize]),
            Action::BackReference(_) => consuming(ByteSet::ANY).or(after),
            Action::Anchor(Anchor::TextEnd) => consuming(ByteSet::of(END)),
            Action::Mark(_) | Action::MovedSince(_) | Action::Anchor(_) | Action::Look { .. } => {
                after
            }
        }
    }

    fn or(self, other: Self) -> Self {
        Self {
            bytes: self.bytes.union(other.bytes),
            can_be_empty: self.can_be_empty || other.can_be_empty,
        }
    }
}

fn is_anchored(node: &Node) -> bool {
    match node {
        Node::Anchor(anchor) => *anchor == Anchor::TextStart,
        Node::Sequence(items) => items.first().is_some_and(is_anchored),
        Node::Choice(branches) => branches.iter().all(is_anchored),
        Node::Group(_, body) => is_anchored(body),
        _ => false,
    }
}

fn can_be_empty(node: &Node) -> bool {
    match node {
        Node::Literal(_) | Node::Class(_) | Node::BackReference(_) => false,
        Node::Sequence(items) => items.iter().all(can_be_empty),
        Node::Choice(branches) => branches.iter().any(can_be_empty),
        Node::Repeat(body, count) => count.least == 0 || can_be_empty(body),
        Node::Group(_, body) => can_be_empty(body),
        Node::Anchor(_) | Node::Look(..) => true,
    }
}

fn refers_back(node: &Node) -> bool {
    match node {
        Node::BackReference(_) => true,
        Node::Sequence(nodes) | Node::Choice(nodes) => nodes.iter().any(refers_back),
        Node::Repeat(body, _) | Node::Group(_, body) => refers_back(body),
        _ => false,
    }
}

/// An upper bound on the length of a match, which allows for folding.
fn most_bytes(node: &Node) -> u32 {
    match node {
        Node::Literal(text) => (text.len() as u32).saturating_mul(3),
        Node::Class(_) => 4,
        Node::Sequence(items) => items.iter().map(most_bytes).fold(0, u32::saturating_add),
        Node::Choice(branches) => branches.iter().map(most_bytes).max().unwrap_or(0),
        Node::Repeat(body, count) => most_bytes(body).saturating_mul(count.most),
        Node::Group(_, body) => most_bytes(body),
        Node::BackReference(_) => UNLIMITED,
        Node::Anchor(_) | Node::Look(..) => 0,
    }
}
