//! The verbs to which a thing has a response of its own, and the exits that a room has.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use clew_vm::survey::{Datum, Object};
use rustc_hash::FxHashMap;

use super::census::{Census, as_text, own, tally};
use super::grammar::Part;
use super::plot::Plot;
use super::things::{Thing, ThingId, Things};
use super::verbs::{Form, FormId, MOST_SHARING, Verbs, is_about_the_game, spelled};

/// What a character is tried with, whatever its class says.
const TALK: &str = "talk to _,ask _ about _,tell _ about _,give _ to _,show _ to _";

/// Beside 1 for a thing's own code: for the code of its class in the library, and for a verb of the
/// story's that does not mention it.
const LIBRARY_WEIGHT: f32 = 0.1;
const OWN_VERB_WEIGHT: f32 = 0.1;

#[derive(Default)]
pub struct Hooks {
    /// For each thing.
    pub of_things: Vec<Vec<Hook>>,
    /// For each object, indices into [`Verbs::directions`].
    pub exits: FxHashMap<u32, Vec<usize>>,
}

pub struct Hook {
    pub form: FormId,
    pub weight: f32,
    /// How many ways of filling the other slots deserve a try.
    pub breadth: u32,
}

impl Hooks {
    /// Also adds to the verbs: the forms that `Doer`s spell out, and promise for those much hooked.
    pub fn find(census: &Census, things: &Things, plot: &Plot, verbs: &mut Verbs) -> Self {
        let lineages: Vec<_> = census.instances().map(|it| census.lineage(it.id)).collect();
        let heirs = tally(lineages.iter().flatten().map(|object| object.id));
        let forms = holders(
            verbs
                .responses
                .iter()
                .map(|(all, forms)| (all, forms.clone())),
        );
        let directions = verbs.directions.iter().enumerate();
        let directions = holders(directions.map(|(at, it)| (&it.properties, at..at + 1)));
        let mut hooks = Self::default();
        hooks.of_things.resize_with(things.all.len(), Vec::new);
        for mut lineage in lineages {
            let id = lineage[0].id;
            lineage.retain(|object| heirs[&object.id] <= 3.max(things.all.len() / 16));
            let layers = lineage.iter().filter(|object| heirs[&object.id] == 1);
            let defined = layers
                .flat_map(|object| &object.properties)
                .filter(|(_, datum)| *datum != Datum::Nil);
            let exits = defined.filter_map(|(property, _)| directions.get(property));
            let exits: BTreeSet<_> = exits.flatten().copied().collect();
            if !exits.is_empty() {
                hooks.exits.insert(id, exits.into_iter().collect());
            }
            if let Some(&thing) = things.by_object.get(&id) {
                hooks.of_things[thing] =
                    of_thing((thing, &things.all[thing]), &lineage, &forms, verbs, plot);
            }
        }
        let own = hooks
            .of_things
            .iter()
            .flatten()
            .filter(|it| it.weight > 0.9);
        for (form, count) in tally(own.map(|hook| hook.form)) {
            verbs.forms[form].promise += (count as f32).sqrt().min(3.0) / 2.0;
        }
        hooks.add_doers(census, things, verbs);
        hooks
    }

    /// An adv3Lite `Doer` spells out the commands that it takes, with names from the source.
    fn add_doers(&mut self, census: &Census, things: &Things, verbs: &mut Verbs) {
        let property = census.property_named("cmd");
        for doer in census.instances_of("Doer") {
            let commands = property.and_then(|property| as_text(own(doer, property)?));
            for command in commands
                .into_iter()
                .flat_map(|all| all.split(';'))
                .map(str::trim)
            {
                if command.starts_with('*') || is_about_the_game(command) {
                    continue;
                }
                let part = |word: &str| {
                    let word = word.split('|').next().unwrap_or_default();
                    match census
                        .object_named(word)
                        .map(|it| things.by_object.get(&it))
                    {
                        Some(Some(&thing)) => {
                            self.of_things[thing].push(Hook {
                                form: verbs.forms.len(),
                                weight: 1.0,
                                breadth: 3,
                            });
                            Part::Word(things.all[thing].phrase.to_string())
                        }
                        _ if word.starts_with(char::is_uppercase) || word == "*" => Part::Thing,
                        _ => Part::Word(word.into()),
                    }
                };
                let parts = command.split_whitespace().map(part).collect();
                verbs.forms.push(Form {
                    parts,
                    promise: 1.0,
                    is_spelled_out: true,
                    is_own: true,
                    ties: Arc::new(things.ties(census, vec![doer])),
                });
            }
        }
    }
}

/// For each property that few point to, the numbers of those that do.
fn holders<'a>(
    all: impl Iterator<Item = (&'a BTreeSet<u16>, std::ops::Range<usize>)> + Clone,
) -> BTreeMap<u16, Vec<usize>> {
    let sharing = tally(all.clone().flat_map(|(properties, _)| properties));
    let mut found = BTreeMap::<_, Vec<_>>::new();
    for (properties, numbers) in all {
        for property in properties.iter().filter(|it| sharing[it] <= MOST_SHARING) {
            found.entry(*property).or_default().extend(numbers.clone());
        }
    }
    found
}

/// `lineage` has only the ancestors that few others have.
fn of_thing(
    (id, thing): (ThingId, &Thing),
    lineage: &[&Object],
    forms: &BTreeMap<u16, Vec<FormId>>,
    verbs: &Verbs,
    plot: &Plot,
) -> Vec<Hook> {
    let mut weights = BTreeMap::<FormId, f32>::new();
    for object in lineage {
        for (property, datum) in &object.properties {
            let is_own = object.id == thing.object
                || matches!(datum, Datum::Code(offset) if plot.has_function(*offset));
            for &form in forms.get(property).into_iter().flatten() {
                let of_library = LIBRARY_WEIGHT * verbs.forms[form].promise.min(5.0);
                let weight = weights.entry(form).or_default();
                *weight = weight.max(if is_own { 1.0 } else { of_library });
            }
        }
    }
    for (form_id, form) in verbs
        .forms
        .iter()
        .enumerate()
        .filter(|(_, form)| form.is_own && form.thing_count() > 0)
    {
        let weight = weights.entry(form_id).or_default();
        *weight = weight.max(if form.ties.things.contains(&id) {
            1.0
        } else {
            OWN_VERB_WEIGHT / form.thing_count() as f32
        });
    }
    if thing.may_talk {
        let is_talk = |form: &Form| TALK.split(',').any(|talk| talk == spelled(&form.parts));
        let forms = verbs.forms.iter().enumerate();
        weights.extend(
            forms
                .filter(|(_, form)| is_talk(form))
                .map(|(id, _)| (id, 0.9)),
        );
    }
    let subjects = (thing.ties.things.len() + thing.ties.cues.len()).min(100) as u32;
    let hook = |(form, weight): (FormId, f32)| {
        let slots = verbs.forms[form].slots();
        let breadth = match (
            slots.clone().count(),
            slots.clone().any(|it| *it == Part::Text),
        ) {
            (_, true) if weight > 0.5 => 4 + subjects,
            (2.., _) if weight > 0.5 => 6,
            (2.., _) => 2,
            _ => 1,
        };
        Hook {
            form,
            weight,
            breadth,
        }
    };
    weights.into_iter().map(hook).collect()
}
