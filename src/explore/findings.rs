//! What the search has come upon, each with the shortest way to it that is known.

use std::collections::BTreeMap;

use clew_vm::{Failure, Location};

use super::guide::Guide;
use super::rig::Outcome;
use super::search::Place;

/// Tells one finding from another, in the order in which they are reported.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    /// With the code pool offset that is most to blame.
    Error(String, Option<u32>),
    /// With the function that is most to blame.
    Endless(Option<u32>),
    Ending(String),
    Room(Place),
}

impl Goal {
    /// One fault in the library is met through many callers, and one in the story through many of
    /// the library's functions. So an error is blamed on the innermost code of the story.
    pub fn error(guide: &Guide, failure: &Failure) -> Self {
        let mut offsets = failure.stack.iter().filter_map(|location| location.offset);
        let mut own = own_locations(guide, failure).filter_map(|location| location.offset);
        let blamed = match failure.message.contains("stack overflow") {
            true => own.min().or(offsets.min()),
            false => own.next().or(offsets.next()),
        };
        Self::Error(failure.message.clone(), blamed)
    }

    /// A loop is stopped anywhere in what it calls. So this blames the outermost of the story's
    /// functions.
    pub fn endless(guide: &Guide, failure: &Failure) -> Self {
        Self::Endless(own_functions(guide, failure).last())
    }

    pub fn rank(&self) -> usize {
        match self {
            Self::Error(..) | Self::Endless(_) => 0,
            Self::Ending(_) => 1,
            Self::Room(_) => 2,
        }
    }

    pub fn is_room(&self) -> bool {
        matches!(self, Self::Room(_))
    }

    pub fn is_fault(&self) -> bool {
        matches!(self, Self::Error(..) | Self::Endless(_))
    }
}

/// Where the story's own code was under way, innermost first.
fn own_locations<'a>(guide: &Guide, failure: &'a Failure) -> impl Iterator<Item = &'a Location> {
    let is_own = |location: &&Location| {
        location
            .offset
            .is_some_and(|offset| guide.plot.has_code(offset))
    };
    failure.stack.iter().filter(is_own)
}

/// Innermost first, without those that are under way at every prompt.
fn own_functions(guide: &Guide, failure: &Failure) -> impl Iterator<Item = u32> {
    let functions = own_locations(guide, failure)
        .filter_map(|location| guide.function_around(location.offset?));
    functions.filter(|function| !guide.main_loop.contains(function))
}

#[derive(Clone)]
pub struct Finding {
    pub goal: Goal,
    pub title: String,
    pub failure: Option<Failure>,
    pub lines: Vec<String>,
}

#[derive(Default)]
pub struct Findings {
    pub all: BTreeMap<Goal, Finding>,
    /// Those that the user has not been told of.
    pub news: Vec<Finding>,
}

impl Findings {
    pub fn has(&self, goal: &Goal) -> bool {
        self.all.contains_key(goal)
    }

    /// Whether an endless turn was stopped in the same function as one that came another way.
    pub fn has_loop_by_another_way(&self, guide: &Guide, failure: &Failure) -> bool {
        let goal = Goal::endless(guide, failure);
        let innermost = |failure: &Failure| own_functions(guide, failure).next();
        let others = self
            .all
            .values()
            .filter(|known| matches!(known.goal, Goal::Endless(_)) && known.goal != goal);
        others
            .filter_map(|known| known.failure.as_ref())
            .any(|known| innermost(known) == innermost(failure))
    }

    pub fn note(
        &mut self,
        goal: Goal,
        outcome: &Outcome,
        length: usize,
        lines: impl FnOnce() -> Vec<String>,
    ) {
        let known = self.all.get(&goal);
        if known.is_none_or(|known| length < known.lines.len()) {
            let finding = Finding::new(goal.clone(), outcome, lines());
            self.news.extend(known.is_none().then(|| finding.clone()));
            self.all.insert(goal, finding);
        }
    }
}

impl Finding {
    pub fn new(goal: Goal, outcome: &Outcome, lines: Vec<String>) -> Self {
        let failure = match outcome {
            Outcome::Failed(failure) | Outcome::Endless(failure) => Some(failure.clone()),
            _ => None,
        };
        let title = match &goal {
            Goal::Error(title, _) | Goal::Ending(title) => title.clone(),
            Goal::Endless(_) | Goal::Room(_) => "a command never returns".into(),
        };
        Self {
            goal,
            title,
            failure,
            lines,
        }
    }

    /// Whether it is certain that none of the story's own code was under way.
    pub fn is_librarys(&self, guide: &Guide) -> bool {
        let is_foreign = |failure: &Failure| {
            !failure.stack.is_empty() && own_locations(guide, failure).next().is_none()
        };
        !guide.authored.files.is_empty() && self.failure.as_ref().is_some_and(is_foreign)
    }

    pub fn kind(&self) -> &'static str {
        ["error", "ending", "room"][self.goal.rank()]
    }

    pub fn headline(&self, guide: &Guide) -> String {
        let mut own = self
            .failure
            .iter()
            .flat_map(|failure| own_locations(guide, failure));
        let place = match own.next().and_then(|location| location.source.as_ref()) {
            Some((file, line)) => format!(", at {file}({line})"),
            None if self.is_librarys(guide) => ", in the library".into(),
            None => String::new(),
        };
        format!("{}: {}{place}", self.kind(), self.title)
    }
}
