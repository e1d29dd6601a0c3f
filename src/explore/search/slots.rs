//! Fills the slots of a command with things, topics and numbers.

use std::sync::Arc;

use super::command::{Command, Filler};
use super::compose::Composer;
use super::{pick, pick_weighted};
use crate::explore::guide::{FormId, Part, ThingId};

/// Numbers at which programs tend to go wrong.
const EDGE_NUMBERS: [&str; 8] = ["0", "1", "2", "3", "5", "10", "100", "99999"];

const TOPIC_ATTEMPTS: usize = 6;

impl Composer<'_> {
    /// `kept` has an entry for each slot.
    pub fn command(&mut self, form: FormId, kept: Vec<Option<Filler>>) -> Command {
        Command {
            addressee: None,
            form: Some(form),
            fillers: self.fill(form, kept),
        }
    }

    pub fn fill(&mut self, id: FormId, mut fillers: Vec<Option<Filler>>) -> Vec<Filler> {
        let form = &self.search.guide.verbs.forms[id];
        for (index, slot) in form.slots().enumerate() {
            if fillers[index].is_some() {
                continue;
            }
            let others = fillers.iter().filter_map(|filler| match filler {
                Some(Filler::Thing(thing)) => Some(*thing),
                _ => None,
            });
            let others: Vec<_> = others.collect();
            fillers[index] = Some(match slot {
                Part::Thing => self.noun(id, &others),
                Part::Choice(choices) => Filler::Words(
                    pick(choices, self.random)
                        .map(|it| it.0.clone())
                        .unwrap_or_default(),
                ),
                Part::Number => Filler::Words(self.number()),
                Part::Text | Part::Word(_) => Filler::Words(self.topic(Some(id), &others)),
            });
        }
        fillers.into_iter().flatten().collect()
    }

    fn noun(&mut self, form: FormId, others: &[ThingId]) -> Filler {
        let (search, scene) = (self.search, &self.position.scene);
        let things = &search.guide.things.all;
        let tied_to_verb = &search.guide.verbs.forms[form].ties.things;
        let is_hooked = |thing: &ThingId| {
            let mut hooks = search.guide.hooks.of_things[*thing].iter();
            !others.is_empty() && hooks.any(|hook| hook.form == form && hook.weight > 0.5)
        };
        let weights = scene.at_hand.iter().map(|thing| {
            let is_tied = |other: &ThingId| {
                things[*other].ties.things.contains(thing)
                    || things[*thing].ties.things.contains(other)
            };
            let factors = [
                (others.contains(thing), 0.1),
                (!search.reading.has_shown_thing(*thing), 0.2),
                (
                    others.iter().any(is_tied) || tied_to_verb.contains(thing),
                    4.0,
                ),
                (!others.is_empty() && scene.carried.contains(thing), 2.0),
                (is_hooked(thing), 6.0),
            ];
            let applying = factors.into_iter().filter(|&(applies, _)| applies);
            let mentions = search.playbook.mentions.get(thing).copied().unwrap_or(0);
            applying.map(|(_, factor)| factor).product::<f32>()
                * search.absence.chance_of_finding(*thing)
                / (20.0 + mentions as f32).sqrt()
        });
        // A thing that was made in play, or is seen from afar, is known only by its mention.
        match pick_weighted(weights, self.random).filter(|_| self.random.f32() < 0.94) {
            Some(index) => Filler::Thing(scene.at_hand[index]),
            None => Filler::Words(self.local_word()),
        }
    }

    fn local_word(&mut self) -> Arc<str> {
        let site = self.search.atlas.sites.get(&self.position.scene.place);
        let word = site.and_then(|site| pick(&site.words, self.random));
        word.cloned().unwrap_or_else(|| "it".into())
    }

    pub fn number(&mut self) -> Arc<str> {
        let shown = pick(&self.search.reading.numbers, self.random);
        let edge = EDGE_NUMBERS[self.random.usize(..EDGE_NUMBERS.len())];
        let shown = shown.filter(|_| self.random.f32() < 0.7);
        shown.cloned().unwrap_or_else(|| edge.into())
    }

    /// Only what the story has shown somewhere.
    pub fn topic(&mut self, form: Option<FormId>, others: &[ThingId]) -> Arc<str> {
        let (guide, reading) = (self.search.guide, &self.search.reading);
        let at_hand = &self.position.scene.at_hand;
        let phrase = |thing: &ThingId| {
            let is_shown = reading.has_shown_thing(*thing);
            is_shown.then(|| guide.things.all[*thing].phrase.clone())
        };
        for _ in 0..TOPIC_ATTEMPTS {
            let subject = others.first().or_else(|| pick(at_hand, self.random));
            let of_subject = subject.map(|&thing| &guide.things.all[thing].ties);
            let of_verb = form.map(|form| &*guide.verbs.forms[form].ties);
            let ties = of_verb.filter(|_| self.random.f32() < 0.3).or(of_subject);
            let topic = match self.random.u32(..12) {
                0..3 => ties
                    .and_then(|ties| pick(&ties.things, self.random))
                    .and_then(phrase),
                3..6 => (ties.and_then(|ties| pick(&ties.cues, self.random)))
                    .filter(|cue| reading.has_shown(cue))
                    .cloned(),
                6 | 7 => pick(at_hand, self.random).and_then(phrase),
                8 | 9 => pick(&reading.things, self.random).and_then(phrase),
                10 => pick(&reading.words, self.random).cloned(),
                _ => break,
            };
            if let Some(topic) = topic {
                return topic;
            }
        }
        self.number()
    }
}
