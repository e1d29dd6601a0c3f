//! What the player can name, and the words for it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use clew_image::DataHolder;
use clew_vm::Vm;
use clew_vm::survey::{Datum, Object};
use rustc_hash::{FxHashMap, FxHashSet};

use super::census::{Census, as_object, as_text, commonest, leaves, own, tally};
use super::world::World;
use crate::explore::passages::words;

/// A longer text is something that the story says, and not something that it listens for.
const MOST_WORDS_IN_CUE: usize = 8;

/// An index into [`Things::all`].
pub type ThingId = usize;

#[derive(Default)]
pub struct Things {
    pub all: Vec<Thing>,
    pub by_object: FxHashMap<u32, ThingId>,
    pub by_word: FxHashMap<String, Vec<ThingId>>,
    /// Every word that the dictionary has for some thing or topic.
    pub vocabulary: FxHashSet<String>,
    pub name: Option<u16>,
}

pub struct Thing {
    pub object: u32,
    pub phrase: Arc<str>,
    pub ties: Ties,
    /// Whether nameless objects with text or code lie inside it, as a character's replies do.
    pub may_talk: bool,
}

/// What the code and data of a thing or verb mention, and so may care about.
#[derive(Default)]
pub struct Ties {
    pub things: Vec<ThingId>,
    pub cues: Vec<Arc<str>>,
}

/// Each word, with its part of speech.
type Vocabulary = BTreeMap<u32, Vec<(String, u16)>>;

impl Things {
    pub fn find(census: &Census, world: Option<&World>, vm: &Vm) -> Self {
        let by_object = vocabulary(census, vm);
        let vocabulary = (by_object.values().flatten())
            .map(|(word, _)| word.clone())
            .collect();
        let mut things = Self {
            name: (census.property_named("name"))
                .or_else(|| likeliest_name(census, world?, &vocabulary)),
            vocabulary,
            ..Self::default()
        };
        things.name_all(census, &by_object);
        things.tie_all(census, world);
        things
    }

    fn name_all(&mut self, census: &Census, by_object: &Vocabulary) {
        let name_of = |id| {
            census
                .text(id, self.name)
                .unwrap_or_default()
                .to_lowercase()
        };
        let noun = commonest(by_object.iter().flat_map(|(&id, words)| {
            let name = name_of(id);
            let heads = words.iter();
            let heads = heads.filter(move |(word, _)| name.split(' ').next_back() == Some(word));
            heads.map(|&(_, part)| part)
        }));
        for object in census.instances() {
            let own_words = by_object.get(&object.id).map_or(&[][..], Vec::as_slice);
            let Some(phrase) = phrase(&name_of(object.id), own_words, noun, &self.vocabulary)
            else {
                continue;
            };
            let id = self.all.len();
            let known_by = words(&phrase).chain(own_words.iter().map(|(word, _)| &**word));
            for word in known_by.collect::<BTreeSet<_>>() {
                self.by_word.entry(word.into()).or_default().push(id);
            }
            self.by_object.insert(object.id, id);
            self.all.push(Thing {
                object: object.id,
                phrase: phrase.into(),
                ties: Ties::default(),
                may_talk: false,
            });
        }
    }

    fn tie_all(&mut self, census: &Census, world: Option<&World>) {
        let outer = |object: &&Object| {
            let id = own(object, world?.location).and_then(as_object)?;
            census.objects.get(&id)
        };
        let mut parts: Vec<Vec<&Object>> = self.all.iter().map(|_| Vec::new()).collect();
        for object in census.instances() {
            let mut around = std::iter::successors(Some(object), outer).take(8);
            if let Some(&id) = around.find_map(|outer| self.by_object.get(&outer.id)) {
                parts[id].push(object);
            }
        }
        for (id, parts) in parts.into_iter().enumerate() {
            let nameless = parts.iter().filter(|part| part.id != self.all[id].object);
            let mut said = nameless.flat_map(|part| census.references(part));
            self.all[id].may_talk = said.any(|datum| {
                matches!(datum, Datum::Display(_) | Datum::Code(_))
                    || as_text(datum).is_some_and(super::is_prose)
            });
            self.all[id].ties = self.ties(census, parts);
            self.all[id].ties.things.retain(|&other| other != id);
        }
    }

    pub fn ties(&self, census: &Census, objects: Vec<&Object>) -> Ties {
        let (mut things, mut cues) = (BTreeSet::new(), BTreeSet::new());
        for datum in objects
            .into_iter()
            .flat_map(|object| census.references(object))
        {
            things.extend(as_object(datum).and_then(|id| self.by_object.get(&id).copied()));
            let text = as_text(datum).unwrap_or_default();
            if words(text).count() <= MOST_WORDS_IN_CUE && !super::is_prose(text) {
                let parts: Vec<_> = words(text).map(str::to_lowercase).collect();
                cues.extend((parts.len() > 1).then(|| parts.join(" ")));
                cues.extend(parts);
            }
        }
        Ties {
            things: things.into_iter().collect(),
            cues: cues.into_iter().map(Arc::from).collect(),
        }
    }
}

/// adv3 files words under their objects, and adv3Lite files all under one. The world library has
/// no dictionary, and keeps a list in each thing.
fn vocabulary(census: &Census, vm: &Vm) -> Vocabulary {
    let mut found = Vocabulary::new();
    let literals = vm.image().export("GrammarProd.miscVocab");
    for (word, object, part) in vm.dictionary_words() {
        if literals != Some(DataHolder::Property(part)) {
            let words = found.entry(object).or_default();
            words.push((word.to_lowercase(), part));
        }
    }
    if let Some(list) = census.property_named("vocabulary") {
        for object in census.instances() {
            for word in own(object, list)
                .into_iter()
                .flat_map(leaves)
                .filter_map(as_text)
            {
                found.entry(object.id).or_default().push((word.into(), 0));
            }
        }
    }
    found
}

/// The property in which most things have a text of their own that the dictionary knows.
fn likeliest_name(census: &Census, world: &World, vocabulary: &FxHashSet<String>) -> Option<u16> {
    let located = census.instances();
    let located = located.filter(|object| own(object, world.location).is_some());
    let texts = located.flat_map(|object| &object.properties);
    let names = tally(texts.filter_map(|(property, datum)| {
        let text = as_text(datum)?.to_lowercase();
        let is_known = text.split(' ').all(|word| vocabulary.contains(word));
        is_known.then_some((*property, text))
    }));
    commonest(names.into_keys().map(|(property, _)| property))
}

/// As much of the name as the parser will take, or else one of the thing's nouns.
fn phrase(
    name: &str,
    own_words: &[(String, u16)],
    noun: Option<u16>,
    vocabulary: &FxHashSet<String>,
) -> Option<String> {
    let is_known = |word: &&str| match own_words {
        [] => vocabulary.contains(word.split(['\'', '’']).next().unwrap_or_default()),
        _ => own_words.iter().any(|(own, _)| own == word),
    };
    let all: Vec<_> = name.split_whitespace().collect();
    if all.last().is_some_and(is_known) {
        let kept = all
            .into_iter()
            .filter(|word| is_known(word) || *word == "of");
        let kept: Vec<_> = kept.skip_while(|&word| word == "of").collect();
        return Some(kept.join(" "));
    }
    let usable = own_words
        .iter()
        .filter(|(word, _)| words(word).next().is_some());
    let mut nouns = usable.filter(|(_, part)| noun.is_none_or(|noun| *part == noun));
    nouns.next().map(|(word, _)| word.clone())
}
