//! A dictionary's words, in the order that the reference keeps them. Libraries settle ties by it.

use std::rc::Rc;

use super::Filing;
use crate::value::{ObjectId, PropId};

pub const CHAINS: usize = 256;

pub type Association = (ObjectId, PropId);

/// Clones share every chain, and within a copied chain every word, until it is written to.
#[derive(Clone, PartialEq)]
pub struct Words {
    /// Each with its newest word last.
    chains: Vec<Rc<Vec<Word>>>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Word {
    pub text: Rc<str>,
    pub associations: Rc<Vec<Association>>,
    pub(crate) check: u32,
}

impl Default for Words {
    fn default() -> Self {
        Self {
            chains: std::iter::repeat_n(Rc::default(), CHAINS).collect(),
        }
    }
}

impl Words {
    pub fn iter(&self) -> impl Iterator<Item = &Word> {
        self.chains.iter().flat_map(|chain| chain.iter().rev())
    }

    pub fn count(&self) -> usize {
        self.chains.iter().map(|chain| chain.len()).sum()
    }

    /// The words that could match one with this filing.
    pub fn candidates(&self, filing: Filing) -> impl Iterator<Item = &Word> {
        let chain = self.chains[chain_of(filing)].iter().rev();
        chain.filter(move |word| word.check == filing.check)
    }

    /// Files each word in turn at the front of its chain.
    pub fn filed(words: impl IntoIterator<Item = (Word, Filing)>) -> Self {
        let mut filed = Self::default();
        for (word, filing) in words {
            let check = filing.check;
            Rc::make_mut(&mut filed.chains[chain_of(filing)]).push(Word { check, ..word });
        }
        filed
    }

    /// The chains, as a save holds them.
    pub fn chains(&self) -> &[Rc<Vec<Word>>] {
        &self.chains
    }

    pub fn from_chains(chains: &[Rc<Vec<Word>>], check: impl Fn(&str) -> u32) -> Self {
        let words = (0..)
            .zip(chains)
            .flat_map(|(hash, chain)| chain.iter().map(move |word| (hash, word.clone())));
        Self::filed(words.map(|(hash, word)| {
            let check = check(&word.text);
            (word, Filing { hash, check })
        }))
    }

    fn position(&self, text: &str, filing: Filing) -> Option<usize> {
        let mut chain = self.chains[chain_of(filing)].iter();
        chain.rposition(|word| word.check == filing.check && &*word.text == text)
    }

    pub fn contains(&self, text: &str, filing: Filing, association: Association) -> bool {
        let chain = &self.chains[chain_of(filing)];
        self.position(text, filing)
            .is_some_and(|index| chain[index].associations.contains(&association))
    }

    /// Tells whether the word itself is new.
    pub fn add(&mut self, text: &str, filing: Filing, association: Association) -> bool {
        let found = self.position(text, filing);
        let chain = Rc::make_mut(&mut self.chains[chain_of(filing)]);
        match found {
            Some(index) => associate(Rc::make_mut(&mut chain[index].associations), association),
            None => chain.push(Word {
                check: filing.check,
                ..Word::new(text, [association])
            }),
        }
        found.is_none()
    }

    /// Tells whether the word itself is gone.
    pub fn remove(&mut self, text: &str, filing: Filing, association: Association) -> bool {
        let Some(index) = self.position(text, filing) else {
            return false;
        };
        let chain = Rc::make_mut(&mut self.chains[chain_of(filing)]);
        Rc::make_mut(&mut chain[index].associations).retain(|&known| known != association);
        let is_unused = chain[index].associations.is_empty();
        if is_unused {
            chain.remove(index);
        }
        is_unused
    }

    pub fn remove_objects(&mut self, is_dead: impl Fn(ObjectId) -> bool) {
        let is_affected =
            |word: &Word| word.associations.iter().any(|&(object, _)| is_dead(object));
        for chain in self
            .chains
            .iter_mut()
            .filter(|chain| chain.iter().any(is_affected))
        {
            Rc::make_mut(chain).retain_mut(|word| {
                if is_affected(word) {
                    Rc::make_mut(&mut word.associations).retain(|&(object, _)| !is_dead(object));
                }
                !word.associations.is_empty()
            });
        }
    }
}

impl Word {
    pub fn new(text: &str, associations: impl IntoIterator<Item = Association>) -> Self {
        let associations = associations.into_iter();
        let mut ordered = Vec::with_capacity(associations.size_hint().1.unwrap_or(0));
        associations.for_each(|association| associate(&mut ordered, association));
        Self {
            text: text.into(),
            associations: ordered.into(),
            check: 0,
        }
    }
}

/// An association goes after the last one with its property, or else first.
fn associate(associations: &mut Vec<Association>, association: Association) {
    if !associations.contains(&association) {
        let last = associations
            .iter()
            .rposition(|&(_, prop)| prop == association.1);
        associations.insert(last.map_or(0, |index| index + 1), association);
    }
}

fn chain_of(filing: Filing) -> usize {
    filing.hash as usize % CHAINS
}
