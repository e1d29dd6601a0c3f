//! Finds the words within a few slips of what was typed.
//!
//! The manual calls the order of the results arbitrary, but spelling correctors settle ties by it,
//! so the search visits edits in an order that gives the reference's.

use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Comparator;
use crate::error::{Error, Reason, Result};

/// Beyond this distance, many series of edits lead to the same place.
const FEW_EDITS: u32 = 2;
/// Bounds the memory that a search for distant words can take.
const MOST_SEEN: usize = 1 << 23;

/// Node 0 is the root.
pub struct Trie(Vec<Node>);

#[derive(Default)]
struct Node {
    character: char,
    depth: u32,
    /// Oldest first.
    children: SmallVec<(char, u32), 2>,
    word: Option<Rc<str>>,
}

pub struct Correction {
    pub word: Rc<str>,
    pub distance: u32,
    pub replacements: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Attempt {
    node: u32,
    /// A byte offset in the typed word.
    at: u32,
    distance: u32,
    replacements: u32,
    last: Edit,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Edit {
    None,
    /// A character was typed that the word lacks.
    Extra,
    Missing,
    Replaced(char),
}

impl Trie {
    pub fn new<'a>(words: impl Iterator<Item = &'a Rc<str>>) -> Self {
        let mut trie = Self(vec![Node::default()]);
        for word in words {
            let node = word.chars().fold(0, |node, c| trie.child_or_new(node, c));
            trie.0[node as usize].word = Some(word.clone());
        }
        trie
    }

    fn child_or_new(&mut self, parent: u32, character: char) -> u32 {
        let child = self.0.len() as u32;
        let parent = &mut self.0[parent as usize];
        if let Some(&(_, known)) = parent.children.iter().find(|(c, _)| *c == character) {
            return known;
        }
        parent.children.push((character, child));
        let depth = parent.depth + 1;
        self.0.push(Node {
            character,
            depth,
            ..Node::default()
        });
        child
    }

    /// Leaves out the words that match as typed. What `comparator` forgives is not an edit.
    pub fn corrections(
        &self,
        typed: &str,
        most: u32,
        comparator: Option<&Comparator>,
        interrupt: &AtomicBool,
    ) -> Result<Vec<Correction>> {
        let typed_count = typed.chars().count();
        let mut found: Vec<Correction> = Vec::new();
        let mut positions = FxHashMap::default();
        let mut seen = FxHashSet::default();
        let mut pending = vec![Attempt {
            node: 0,
            at: 0,
            distance: 0,
            replacements: 0,
            last: Edit::None,
        }];
        while let Some(attempt) = pending.pop() {
            if interrupt.load(Ordering::Relaxed) {
                return Err(Reason::Interrupted.into());
            }
            if most > FEW_EDITS {
                if seen.len() == MOST_SEEN {
                    return Err(
                        Error::OutOfRange.saying("too many spellings are within that distance")
                    );
                }
                if !seen.insert(attempt) {
                    continue;
                }
            }
            let node = &self.0[attempt.node as usize];
            if attempt.at as usize == typed.len()
                && let Some(word) = &node.word
            {
                let Attempt {
                    distance,
                    replacements,
                    ..
                } = attempt;
                let position = *positions.entry(attempt.node).or_insert_with(|| {
                    found.push(Correction {
                        word: word.clone(),
                        distance,
                        replacements,
                    });
                    found.len() - 1
                });
                let best = &mut found[position];
                (best.distance, best.replacements) =
                    (distance, replacements).min((best.distance, best.replacements));
            }
            let rest = &typed[attempt.at as usize..];
            let next = rest.chars().next();
            let may_edit = attempt.distance < most;
            let mut go = |node, length: usize, cost, last| {
                let swapped = cost == Cost::Swap;
                pending.push(Attempt {
                    node,
                    at: attempt.at + length as u32,
                    distance: attempt.distance + u32::from(cost == Cost::Edit),
                    replacements: attempt.replacements
                        + u32::from(matches!(last, Edit::Replaced(_)))
                        - u32::from(swapped),
                    last,
                });
            };
            if let Some(next) = next.filter(|_| may_edit && attempt.last != Edit::Missing) {
                go(attempt.node, next.len_utf8(), Cost::Edit, Edit::Extra);
            }
            let previous = node.character;
            let may_shorten = comparator
                .is_some_and(|rules| rules.may_shorten_to(typed_count.min(node.depth as usize)));
            for &(known, child) in node.children.iter().rev() {
                if next == Some(previous) && attempt.last == Edit::Replaced(known) {
                    go(child, previous.len_utf8(), Cost::Swap, Edit::None);
                }
                let matched = match comparator {
                    Some(rules) => rules.match_character(rest, known).map(|(length, _)| length),
                    None => (next == Some(known)).then(|| known.len_utf8()),
                };
                match (matched, next) {
                    (Some(length), _) => go(child, length, Cost::Free, Edit::None),
                    (None, Some(next)) if may_edit => {
                        go(child, next.len_utf8(), Cost::Edit, Edit::Replaced(next))
                    }
                    (None, None) if may_shorten => {
                        go(child, 0, Cost::Free, Edit::None);
                        continue;
                    }
                    _ => {}
                }
                if may_edit && attempt.last != Edit::Extra {
                    go(child, 0, Cost::Edit, Edit::Missing);
                }
            }
        }
        found.retain(|correction| correction.distance > 0);
        found.reverse();
        Ok(found)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Cost {
    Free,
    Edit,
    /// Turns the replacement just made into an exchange of two neighbours.
    Swap,
}
