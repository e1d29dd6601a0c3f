//! What a `Dictionary` holds, and how images and saves store that.

mod comparing;
mod methods;

use std::cell::OnceCell;
use std::rc::Rc;

use clew_image::{DictionaryWord, ObjectData};

pub use comparing::Refile;
pub use methods::{EachWord, Edit, METHODS, associate};

use crate::error::Result;
use crate::lexicon::{Association, Comparator, Filing, Trie, Word, Words};
use crate::object::Kind;
use crate::program::{Dumper, Loader};
use crate::value::{ObjectId, PropId, Value};

#[derive(Clone, Default)]
pub struct Dictionary {
    pub(crate) comparator: Value,
    pub(crate) rules: Rules,
    pub(crate) words: Words,
    pub(crate) spellings: OnceCell<Rc<Trie>>,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) enum Rules {
    #[default]
    Exact,
    Native(Rc<Comparator>),
    /// The comparator is story code. It cannot run while an image loads, so words are filed later.
    Story {
        filed: bool,
    },
}

impl PartialEq for Dictionary {
    fn eq(&self, other: &Dictionary) -> bool {
        (self.comparator, &self.rules, &self.words)
            == (other.comparator, &other.rules, &other.words)
    }
}

impl Dictionary {
    pub fn words(&self) -> &Words {
        &self.words
    }

    /// This dictionary, with the words added and removed that make `after` of `before`.
    pub fn with_edits(&self, before: &Dictionary, after: &Dictionary) -> Dictionary {
        fn entries(dictionary: &Dictionary) -> impl Iterator<Item = (&str, Association)> {
            let words = dictionary.words.iter();
            words.flat_map(|word| word.associations.iter().map(|&each| (&*word.text, each)))
        }
        let owner = if before.rules == after.rules {
            self
        } else {
            after
        };
        let rules = match &owner.rules {
            Rules::Story { .. } => Rules::Story { filed: false },
            rules => rules.clone(),
        };
        let filing = |text: &str| rules.filing(text).unwrap_or_default();
        let oldest_first = self.words.chains().iter().flat_map(|chain| chain.iter());
        let mut words = Words::filed(oldest_first.map(|word| (word.clone(), filing(&word.text))));
        let [old, new] =
            [before, after].map(|each| entries(each).collect::<rustc_hash::FxHashSet<_>>());
        for &(text, association) in old.difference(&new) {
            words.remove(text, filing(text), association);
        }
        for (text, association) in entries(after).filter(|entry| !old.contains(entry)) {
            if association.0 != ObjectId::none() {
                words.add(text, filing(text), association);
            }
        }
        Dictionary {
            comparator: owner.comparator,
            rules,
            words,
            spellings: OnceCell::new(),
        }
    }
}

impl Rules {
    fn of(heap: &crate::heap::Heap, comparator: Value) -> Rules {
        match heap.try_get(comparator) {
            Some(native) => Rules::Native(Rc::clone(native)),
            None if comparator.is_nil() => Rules::Exact,
            None => Rules::Story { filed: false },
        }
    }

    /// `None` if only the story can tell.
    pub fn filing(&self, word: &str) -> Option<Filing> {
        match self {
            Rules::Exact => Some(Filing::exact(word)),
            Rules::Native(comparator) => Some(comparator.filing(word)),
            Rules::Story { .. } => None,
        }
    }

    /// The result of `matchValues`; `None` if only the story can tell.
    #[inline]
    pub fn compare(&self, input: &str, word: &str) -> Option<Value> {
        match self {
            Rules::Exact => Some(i32::from(input == word).into()),
            Rules::Native(comparator) => {
                Some(comparator.match_flags(input, word).cast_signed().into())
            }
            Rules::Story { .. } => None,
        }
    }

    fn file(&self, words: impl Iterator<Item = Word>) -> Words {
        Words::filed(words.map(|word| {
            let filing = self.filing(&word.text).unwrap_or_default();
            (word, filing)
        }))
    }
}

impl Kind for Dictionary {
    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.comparator);
    }

    fn trace_weak(&self, visit: &mut dyn FnMut(Value)) {
        self.words
            .iter()
            .flat_map(|word| word.associations.iter())
            .for_each(|&(object, _)| visit(object.into()));
    }

    fn drop_weak(&mut self, is_dead: &dyn Fn(Value) -> bool) {
        self.words.remove_objects(|object| is_dead(object.into()));
        self.spellings.take();
    }

    fn size(&self) -> usize {
        2048 + 128 * self.words.count()
    }

    fn from_record(record: &ObjectData, loader: &mut Loader) -> Option<Result<Dictionary>> {
        let ObjectData::Dictionary { comparator, words } = record else {
            return None;
        };
        let words = words.iter().map(|DictionaryWord { word, associations }| {
            Word::new(
                word,
                associations
                    .iter()
                    .filter_map(|&(id, prop)| Some((loader.object(id).as_object()?, PropId(prop)))),
            )
        });
        let mut words = Rules::Exact.file(words.filter(|word| !word.associations.is_empty()));
        let comparator = loader.object(*comparator);
        let rules = Rules::of(loader.heap, comparator);
        if rules != Rules::Exact {
            words = rules.file(words.iter().cloned());
        }
        Some(Ok(Dictionary {
            comparator,
            rules,
            words,
            spellings: OnceCell::new(),
        }))
    }

    fn to_record(&self, dumper: &mut Dumper) -> Result<Option<ObjectData>> {
        let words = self.words.iter().map(|word| {
            let associations = word
                .associations
                .iter()
                .map(|&(object, prop)| (dumper.object(object.into()), prop.0));
            DictionaryWord {
                word: word.text.to_string(),
                associations: associations.filter(|&(id, _)| id != 0).collect(),
            }
        });
        let words = words.filter(|word| !word.associations.is_empty()).collect();
        Ok(Some(ObjectData::Dictionary {
            comparator: dumper.object(self.comparator),
            words,
        }))
    }
}
