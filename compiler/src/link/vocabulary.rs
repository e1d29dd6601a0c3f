//! The contents of an image's grammar productions and dictionaries.

use clew_image::{DictionaryWord, GrammarAlternative, ObjectId, PropertyId};
use rustc_hash::FxHashMap;

use super::placement::Placement;
use super::program::{Object, Origin};
use crate::ast::Text;
use crate::diagnostic::Diagnostic;
use crate::name::Name;
use crate::rules::Expander;
use crate::symbols::ObjectKey;

impl Placement<'_, '_> {
    pub fn productions(&self) -> Result<FxHashMap<ObjectKey, Vec<GrammarAlternative>>, Diagnostic> {
        let mut productions: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for rule in self.program.ordered_rules() {
            let expander = Expander {
                symbols: &self.program.symbols,
                object_id: &|key| self.numbers.object(key),
                property_id: &|name| self.numbers.property(name),
                match_class: self.numbers.object(rule.class),
            };
            productions
                .entry(rule.production)
                .or_default()
                .extend(expander.expand(rule.alternatives)?);
        }
        Ok(productions)
    }

    /// The orders here are the reference compiler's, and decide that of `findWord`'s results.
    pub fn words(&self, dictionary: ObjectKey) -> Vec<DictionaryWord> {
        let program = self.program;
        let mut entries: Vec<(&Text, (ObjectId, PropertyId))> = Vec::new();
        let literal = self.numbers.property(Name::new("miscVocab"));
        let mut rules: Vec<_> = program
            .rules
            .iter()
            .filter(|rule| rule.dictionary == Some(dictionary))
            .collect();
        rules.sort_by_cached_key(|rule| program.table_order(rule.production));
        for rule in rules {
            entries.extend(
                rule.literals()
                    .into_iter()
                    .map(|word| (word, (self.numbers.object(rule.production), literal))),
            );
        }
        let has_words = |object: &Object| {
            object.dictionary == Some(dictionary)
                && !object.is_class
                && !object.vocabulary.is_empty()
        };
        let mut owners: Vec<_> = program
            .keyed_objects()
            .filter(|(_, object)| has_words(object))
            .collect();
        owners.sort_by_cached_key(|&(key, object)| {
            (object.origin == Origin::Unnamed, program.table_order(key))
        });
        for (key, object) in owners {
            for (property, words) in &object.vocabulary {
                entries.extend(words.iter().map(|word| {
                    (
                        word,
                        (self.numbers.object(key), self.numbers.property(*property)),
                    )
                }));
            }
        }

        let (mut words, mut places) = (Vec::new(), FxHashMap::default());
        for (word, association) in entries {
            let place = *places.entry(word).or_insert_with(|| {
                words.push(DictionaryWord {
                    word: word.to_string(),
                    associations: Vec::new(),
                });
                words.len() - 1
            });
            if !words[place].associations.contains(&association) {
                words[place].associations.insert(0, association);
            }
        }
        words.reverse();
        words.sort_by_cached_key(|entry| {
            entry.word.bytes().fold(0u8, |sum, byte| {
                sum.wrapping_add(byte.to_ascii_uppercase()) % 128
            })
        });
        words
    }
}
