//! The commands that are worth typing.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use clew_image::Image;
use clew_vm::survey::Object;

use super::census::{Census, as_code, as_property, leaves, tally};
use super::grammar::{Part, Rule, rules};
use super::plot::Plot;
use super::things::{Things, Ties};

/// These act on the game and not in it, unless they take a thing, as SAVE THE CAT does.
const ABOUT_THE_GAME: &str = "quit q save restore load restart undo redo script unscript transcript \
    record replay rq rr pause oops";

/// A debug build has these.
const CHEATS: &str = "purloin pn gonear gn eval fiat debug test";

/// What most stories are played with, and how much. In other languages, verbs earn their weights.
const STAPLES: [(f32, &str); 3] = [
    (10.0, "examine _,take _"),
    (
        5.0,
        "open _,search _,ask _ about _,talk to _,put _ in _,unlock _ with _",
    ),
    (
        2.0,
        "read _,push _,pull _,turn _,move _,enter _,wear _,turn on _,switch on _,look in _,\
         look under _,look behind _,put _ on _,give _ to _,show _ to _,tell _ about _,\
         wait,look,inventory,stand,get out",
    ),
];

/// For a verb that the story has code for.
const OWN_VERB: f32 = 6.0;

/// A property that more verbs or directions than this use is the hook of none of them.
pub const MOST_SHARING: usize = 6;

/// An index into [`Verbs::forms`].
pub type FormId = usize;

#[derive(Default)]
pub struct Verbs {
    pub forms: Vec<Form>,
    pub directions: Vec<Direction>,
    /// For each verb, the properties by which things respond to it, and its forms.
    pub responses: Vec<(BTreeSet<u16>, Range<FormId>)>,
    /// The objects that define verbs, whose properties are the parser's scratch paper.
    pub objects: BTreeSet<u32>,
}

pub struct Form {
    pub parts: Vec<Part>,
    /// How much more often it deserves trying than most.
    pub promise: f32,
    pub ties: Arc<Ties>,
    /// Whether its words already name the thing that it is for.
    pub is_spelled_out: bool,
    /// Whether the story has code for the verb itself.
    pub is_own: bool,
}

pub struct Direction {
    pub word: Arc<str>,
    /// One of these holds a room's exit that way.
    pub properties: BTreeSet<u16>,
}

impl Form {
    pub fn slots(&self) -> impl Iterator<Item = &Part> + Clone {
        let parts = self.parts.iter();
        parts.filter(|part| !matches!(part, Part::Word(_)))
    }

    pub fn thing_count(&self) -> usize {
        self.slots().filter(|slot| **slot == Part::Thing).count()
    }
}

/// Whether a line that the story seems to suggest would act on the game.
pub fn is_about_the_game(line: &str) -> bool {
    let first = line.split(' ').next().unwrap_or_default();
    is_among(ABOUT_THE_GAME, first) || is_among(CHEATS, first)
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// With `_` for each slot.
pub fn spelled(parts: &[Part]) -> String {
    let words = parts.iter().map(|part| match part {
        Part::Word(word) => word,
        _ => "_",
    });
    words.collect::<Vec<_>>().join(" ")
}

pub fn staple_weight(parts: &[Part]) -> Option<f32> {
    let spelled = spelled(parts);
    let mut staples = STAPLES.iter();
    let found = staples.find(|(_, list)| list.split(',').any(|staple| staple == spelled));
    found.map(|&(weight, _)| weight)
}

impl Verbs {
    pub fn find(census: &Census, image: &Image, things: &Things, plot: &Plot) -> Self {
        let (mut verbs, mut own_layers) = (Self::default(), Vec::new());
        for rule in rules(census, image) {
            let first = verbs.forms.len();
            verbs.objects.extend(&rule.objects);
            let is_debug_build = !image.symbols.is_empty();
            if !(is_debug_build && starts_with(&rule, CHEATS)) {
                verbs.add(&rule, census, things, plot);
            }
            let properties = pointed_to(census, &rule.objects);
            own_layers.push(
                rule.objects
                    .iter()
                    .flat_map(|&id| census.lineage(id).into_iter().take(2))
                    .collect(),
            );
            verbs.responses.push((properties, first..verbs.forms.len()));
        }
        verbs.add_consulted(census, own_layers);
        verbs
    }

    /// A thing also responds to a verb through what the verb's code asks of it, as EAT asks `isEdible`.
    fn add_consulted(&mut self, census: &Census, own_layers: Vec<Vec<&Object>>) {
        let mut methods = BTreeMap::<u16, Vec<u32>>::new();
        for class in census.objects.values().filter(|object| object.is_class) {
            for (property, datum) in &class.properties {
                methods.entry(*property).or_default().extend(as_code(datum));
            }
        }
        let sharing = tally(self.responses.iter().flat_map(|(all, _)| all.clone()));
        for ((properties, _), layers) in self.responses.iter_mut().zip(own_layers) {
            let particular = properties.iter().filter(|it| sharing[it] <= MOST_SHARING);
            let handlers = particular.filter_map(|it| methods.get(it)).flatten();
            let by_handlers = handlers
                .filter_map(|offset| census.functions.get(offset))
                .flatten();
            let by_itself = layers
                .into_iter()
                .flat_map(|object| census.references(object));
            let consulted: Vec<_> = by_handlers
                .chain(by_itself)
                .filter_map(as_property)
                .collect();
            properties.extend(consulted);
        }
    }

    pub fn waiting(&self) -> Option<FormId> {
        let mut forms = self.forms.iter();
        forms.position(
            |form| matches!(&form.parts[..], [Part::Word(word)] if word == "wait" || word == "z"),
        )
    }

    fn add(&mut self, rule: &Rule, census: &Census, things: &Things, plot: &Plot) {
        let lineages = rule.objects.iter().map(|&id| census.lineage(id));
        let mut definers: Vec<_> = lineages.flat_map(|all| all.into_iter().take(2)).collect();
        definers.retain(|object| {
            let mut held = object.properties.iter();
            held.any(|(_, datum)| as_code(datum).is_some_and(|offset| plot.has_function(offset)))
        });
        let is_own = !definers.is_empty();
        let promise = if is_own { OWN_VERB } else { 1.0 };
        let promise = promise / rule.forms.len() as f32;
        let ties = Arc::new(things.ties(census, definers));
        for parts in &rule.forms {
            let is_impossible = |part: &Part| matches!(part, Part::Choice(all) if all.is_empty());
            if starts_with(rule, ABOUT_THE_GAME) && !parts.contains(&Part::Thing)
                || parts.iter().any(is_impossible)
            {
                continue;
            }
            match &parts[..] {
                [Part::Choice(choices)] if choices.len() > self.directions.len() => {
                    let directions = choices.iter().map(|(word, objects)| Direction {
                        word: word.clone(),
                        properties: pointed_to(census, objects),
                    });
                    self.directions = directions.collect();
                }
                _ => self.forms.push(Form {
                    parts: parts.clone(),
                    promise: promise.max(staple_weight(parts).unwrap_or(0.0)),
                    ties: ties.clone(),
                    is_spelled_out: false,
                    is_own,
                }),
            }
        }
    }
}

fn starts_with(rule: &Rule, list: &str) -> bool {
    rule.first_words.iter().any(|word| is_among(list, word))
}

/// Verbs and directions keep pointers to the properties by which things respond to them.
fn pointed_to(census: &Census, objects: &[u32]) -> BTreeSet<u16> {
    let definers = objects.iter().flat_map(|&id| census.lineage(id));
    let held = definers.flat_map(|object| &object.properties);
    held.flat_map(|(_, datum)| leaves(datum))
        .filter_map(as_property)
        .collect()
}
