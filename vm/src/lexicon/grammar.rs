//! The rules of a grammar.

use std::cell::OnceCell;
use std::rc::Rc;

use super::Comparator;
use super::prefixes::Prefixes;
use crate::value::{ObjectId, PropId, Value};

#[derive(Clone, Default)]
pub struct Production {
    pub(crate) alternatives: Vec<Alternative>,
    pub(crate) prefixes: OnceCell<Rc<Prefixes>>,
}

#[derive(Clone, PartialEq)]
pub struct Alternative {
    pub score: i16,
    pub badness: i16,
    /// The class of the objects that stand for its matches.
    pub class: ObjectId,
    pub items: Rc<[Item]>,
}

#[derive(Clone, PartialEq)]
pub struct Item {
    /// The property after `->`.
    pub target: Option<PropId>,
    pub matcher: Matcher,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Matcher {
    Production(ObjectId),
    PartOfSpeech(PropId),
    AnyPartOfSpeech(Box<[PropId]>),
    Literal(Box<str>),
    TokenType(Value),
    Star,
}

impl Production {
    pub fn new(alternatives: Vec<Alternative>) -> Self {
        Self {
            alternatives,
            prefixes: OnceCell::new(),
        }
    }

    pub fn alternatives(&self) -> &[Alternative] {
        &self.alternatives
    }

    pub fn alternatives_mut(&mut self) -> &mut Vec<Alternative> {
        self.prefixes.take();
        &mut self.alternatives
    }

    /// `id` is this production's own.
    pub(super) fn prefixes(&self, id: ObjectId, comparator: Option<&Rc<Comparator>>) -> &Prefixes {
        self.prefixes
            .get_or_init(|| Rc::new(Prefixes::new(id, &self.alternatives, comparator)))
    }
}

impl PartialEq for Production {
    fn eq(&self, other: &Self) -> bool {
        self.alternatives == other.alternatives
    }
}

impl Alternative {
    pub fn starts_with(&self, production: ObjectId) -> bool {
        matches!(self.items.first(), Some(Item { matcher: Matcher::Production(first), .. }) if *first == production)
    }

    pub fn subproductions(&self) -> impl Iterator<Item = ObjectId> {
        self.items.iter().filter_map(|item| match item.matcher {
            Matcher::Production(production) => Some(production),
            _ => None,
        })
    }

    pub fn literals(&self) -> impl Iterator<Item = &str> {
        self.items.iter().filter_map(|item| match &item.matcher {
            Matcher::Literal(word) => Some(&**word),
            _ => None,
        })
    }
}
