//! TADS regular expressions, over UTF-8 text with byte offsets.
//!
//! No common engine has TADS's rule for choosing a match. Wherever a pattern offers a choice, the
//! branch wins whose *whole match* comes out longest, or shortest for a `*?` closure and under
//! `<Min>`. A tie goes to the earlier alternative, to more repeats of `*` and to fewer of `*?`.

mod class;
mod compile;
mod matcher;
mod parse;
mod search;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use compile::Regex;
pub use matcher::Scratch;
pub use search::Searcher;

/// Later groups still group, but capture nothing.
pub const MAX_GROUPS: usize = 10;

pub(crate) const UNSET: u32 = u32::MAX;

/// The pattern nests or repeats beyond what we are willing to compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooComplex;

/// Why a match was not finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abandoned {
    Interrupted,
    /// A group repeated so often that keeping track of it would take too much memory.
    TooLong,
}

/// Where a match and its groups lie. Group 0 is the whole match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Captures {
    pub(crate) bounds: [[u32; 2]; MAX_GROUPS + 1],
}

impl Captures {
    /// A match without groups.
    pub fn new(whole: Range<usize>) -> Self {
        let mut bounds = [[UNSET; 2]; MAX_GROUPS + 1];
        bounds[0] = [whole.start as u32, whole.end as u32];
        Self { bounds }
    }

    pub fn whole(&self) -> Range<usize> {
        self.bounds[0][0] as usize..self.bounds[0][1] as usize
    }

    pub fn group(&self, number: usize) -> Option<Range<usize>> {
        let &[start, end] = self.bounds.get(number)?;
        (start <= end && end != UNSET).then_some(start as usize..end as usize)
    }
}
