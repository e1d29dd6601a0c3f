//! Reads the forms of a story's commands from its grammar, or from the world library's patterns.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use clew_image::{GrammarAlternative, GrammarMatcher, Image, ObjectData};
use clew_vm::survey::Datum;

use super::census::{Census, as_object, as_text, leaves, own};
use super::verbs::staple_weight;

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Word(String),
    Thing,
    /// A topic, or any text.
    Text,
    Number,
    /// One of these, such as a direction, each with the objects that define it.
    Choice(Arc<[(Arc<str>, Vec<u32>)]>),
}

/// One verb, with a form for each different set of slots that it has.
pub struct Rule {
    /// The objects that define it.
    pub objects: Vec<u32>,
    pub forms: Vec<Vec<Part>>,
    /// The first word of each way to say it.
    pub first_words: BTreeSet<String>,
}

impl Rule {
    /// Each form comes with the words in it that mean more than their synonyms do.
    fn new(objects: Vec<u32>, all: Vec<(Vec<Part>, Vec<String>)>) -> Self {
        let first_word = |(parts, _): &(Vec<Part>, _)| match parts.first() {
            Some(Part::Word(word)) => Some(word.to_lowercase()),
            _ => None,
        };
        let first_words = all.iter().filter_map(first_word).collect();
        let plainness = |parts: &[Part]| match parts {
            [Part::Choice(_)] => Some(f32::MAX),
            _ => staple_weight(parts),
        };
        let (mut forms, mut kinds) = (Vec::<Vec<Part>>::new(), Vec::new());
        for (parts, telling_words) in all {
            let slots = parts.iter().filter(|part| !matches!(part, Part::Word(_)));
            let kind = (slots.cloned().collect::<Vec<_>>(), telling_words);
            match kinds.iter().position(|known| *known == kind) {
                Some(index) if plainness(&parts) > plainness(&forms[index]) => forms[index] = parts,
                None if !parts.is_empty() => {
                    kinds.push(kind);
                    forms.push(parts);
                }
                _ => {}
            }
        }
        Self {
            objects,
            forms,
            first_words,
        }
    }
}

pub fn rules(census: &Census, image: &Image) -> Vec<Rule> {
    let mut rules = world_rules(census);
    if rules.is_empty() {
        rules = Grammar::of(image).rules(census);
    }
    rules
}

/// A verb's `patterns` can be a method, so this reads what the library has made of them.
fn world_rules(census: &Census) -> Vec<Rule> {
    let value = |id, name| census.value(id, census.property_named(name)?);
    let directions: Arc<[_]> = (census.instances_of("Direction"))
        .filter_map(|direction| {
            Some((
                as_text(value(direction.id, "name")?)?.into(),
                vec![direction.id],
            ))
        })
        .collect();
    let part = |element: &Datum| match as_text(element) {
        Some("text") => Some(Part::Text),
        Some("number") => Some(Part::Number),
        Some("direction") => Some(Part::Choice(directions.clone())),
        Some(_) => Some(Part::Thing),
        None => Some(Part::Word(leaves(element).find_map(as_text)?.into())),
    };
    let mut forms = BTreeMap::<_, Vec<_>>::new();
    for pattern in census.instances_of("Pattern") {
        if let Some(verb) = value(pattern.id, "verb").and_then(as_object)
            && let Some(Datum::List(elements)) = value(pattern.id, "elements")
        {
            let parts = elements.iter().filter_map(part).collect();
            forms.entry(verb).or_default().push((parts, Vec::new()));
        }
    }
    let rule = |(verb, mut all): (u32, Vec<(Vec<Part>, _)>)| {
        let mut texts = census.lineage(verb).into_iter();
        let written = texts.find_map(|it| as_text(own(it, census.property_named("patterns")?)?));
        all.sort_by_key(|(parts, _)| match parts.first() {
            Some(Part::Word(word)) => (
                written.and_then(|it| it.find(word)).unwrap_or(usize::MAX),
                parts.len(),
            ),
            _ => (0, 0),
        });
        Rule::new(vec![verb], all)
    };
    forms.into_iter().map(rule).collect()
}

struct Grammar<'a>(BTreeMap<u32, &'a [GrammarAlternative]>);

impl<'a> Grammar<'a> {
    fn of(image: &'a Image) -> Self {
        let productions = image
            .objects
            .iter()
            .filter_map(|object| match &object.data {
                ObjectData::GrammarProduction(alternatives) => Some((object.id, &alternatives[..])),
                _ => None,
            });
        Self(productions.collect())
    }

    /// No production has as many rules as the one for verbs.
    fn rules(&self, census: &Census) -> Vec<Rule> {
        let by_rule = self.0.values().map(|&alternatives| by_class(alternatives));
        let verbs = by_rule.max_by_key(BTreeMap::len).unwrap_or_default();
        let mut slots = BTreeMap::new();
        let mut rules = Vec::new();
        for (class, mut alternatives) in verbs {
            let best = alternatives.iter().map(|form| form.badness).min();
            alternatives.retain(|form| Some(form.badness) == best);
            let forms = alternatives
                .iter()
                .map(|form| self.form(form, census, &mut slots));
            rules.push(Rule::new(definers(census, class), forms.collect()));
        }
        rules
    }

    fn form(
        &self,
        form: &GrammarAlternative,
        census: &Census,
        slots: &mut BTreeMap<u32, Part>,
    ) -> (Vec<Part>, Vec<String>) {
        let (mut parts, mut telling_words) = (Vec::new(), Vec::new());
        for item in &form.items {
            parts.push(match &item.matcher {
                GrammarMatcher::Literal(word) => {
                    telling_words.extend((item.target != 0).then(|| word.clone()));
                    Part::Word(word.clone())
                }
                GrammarMatcher::Production(id) => slots
                    .entry(*id)
                    .or_insert_with(|| self.slot(*id, census))
                    .clone(),
                GrammarMatcher::PartOfSpeech(_) | GrammarMatcher::AnyPartOfSpeech(_) => Part::Thing,
                GrammarMatcher::TokenType(_) => Part::Text,
                GrammarMatcher::Star => continue,
            });
        }
        (parts, telling_words)
    }

    /// What a production stands for, by the tokens that it can take.
    fn slot(&self, id: u32, census: &Census) -> Part {
        let below = self.matchers_below(id);
        let reaches = |test: fn(&&GrammarMatcher) -> bool| below.iter().any(test);
        if self.takes_any_word(id, 2) {
            Part::Text
        } else if reaches(|it| matches!(it, GrammarMatcher::PartOfSpeech(_))) {
            Part::Thing
        } else if reaches(|it| matches!(it, GrammarMatcher::TokenType(_))) {
            Part::Number
        } else {
            let rules = by_class(self.alternatives(id)).into_iter();
            let choices = rules.filter_map(|(class, forms)| {
                Some((self.spelled(forms[0], 4)?.into(), definers(census, class)))
            });
            Part::Choice(choices.collect())
        }
    }

    fn alternatives(&self, id: u32) -> &'a [GrammarAlternative] {
        self.0.get(&id).copied().unwrap_or_default()
    }

    fn matchers_below(&self, id: u32) -> Vec<&'a GrammarMatcher> {
        let (mut found, mut pending, mut seen) = (Vec::new(), vec![id], BTreeSet::new());
        while let Some(id) = pending.pop() {
            for item in self.alternatives(id).iter().flat_map(|form| &form.items) {
                match item.matcher {
                    GrammarMatcher::Production(inner) => {
                        pending.extend(seen.insert(inner).then_some(inner))
                    }
                    _ => found.push(&item.matcher),
                }
            }
        }
        found
    }

    /// Whether it stands, within `depth` steps and without badness, for one of several tokens.
    fn takes_any_word(&self, id: u32, depth: usize) -> bool {
        let good = self
            .alternatives(id)
            .iter()
            .filter(|form| form.badness == 0);
        let mut token_types = 0;
        for form in good.filter(|form| form.items.len() == 1) {
            match form.items[0].matcher {
                GrammarMatcher::TokenType(_) => token_types += 1,
                GrammarMatcher::Production(inner)
                    if depth > 1 && self.takes_any_word(inner, depth - 1) =>
                {
                    return true;
                }
                _ => {}
            }
        }
        token_types >= 3
    }

    fn spelled(&self, form: &GrammarAlternative, depth: usize) -> Option<String> {
        let words = form.items.iter().map(|item| match &item.matcher {
            GrammarMatcher::Literal(word) => Some(word.clone()),
            GrammarMatcher::Production(id) => {
                self.spelled(self.alternatives(*id).first()?, depth.checked_sub(1)?)
            }
            _ => None,
        });
        Some(words.collect::<Option<Vec<_>>>()?.join(" "))
    }
}

/// A rule of adv3 inherits from its action, and one of adv3Lite names it in a property.
fn definers(census: &Census, rule: u32) -> Vec<u32> {
    let lineage = census.lineage(rule).into_iter().take(2);
    let held = lineage.flat_map(|object| &object.properties);
    let held = held.filter_map(|(_, datum)| as_object(datum));
    let named = held.filter(|id| census.objects.get(id).is_some_and(|it| !it.is_class));
    [rule].into_iter().chain(named).collect()
}

fn by_class(alternatives: &[GrammarAlternative]) -> BTreeMap<u32, Vec<&GrammarAlternative>> {
    let mut rules = BTreeMap::<_, Vec<_>>::new();
    for form in alternatives {
        rules.entry(form.match_class).or_default().push(form);
    }
    rules
}
