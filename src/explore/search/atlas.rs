//! The places that play has reached, and the commands that led from one to another.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::command::Command;
use super::novelty::Tries;
use super::pick_weighted;
use super::position::Place;
use crate::explore::guide::ThingId;

const MOST_WAYS_BETWEEN: usize = 3;

#[derive(Default)]
pub struct Atlas {
    pub sites: BTreeMap<Place, Site>,
}

#[derive(Default)]
pub struct Site {
    /// A place that is no room has none.
    pub name: Option<String>,
    /// The dictionary's words that the story has shown here.
    pub words: Vec<Arc<str>>,
    pub commands: u32,
    /// What was there at the latest arrival.
    pub things: Vec<ThingId>,
    /// With the facts that held.
    pub arrivals: Tries,
    ways: Vec<Way>,
}

struct Way {
    command: Command,
    to: Place,
    uses: u32,
    arrivals: u32,
}

impl Atlas {
    pub fn site(&mut self, place: Place) -> &mut Site {
        self.sites.entry(place).or_default()
    }

    pub fn note(&mut self, from: Place, command: &Command, to: Place) {
        let site = self.site(from);
        site.commands += 1;
        let mut is_known = false;
        for way in site.ways.iter_mut().filter(|way| way.command == *command) {
            way.uses += 1;
            way.arrivals += u32::from(way.to == to);
            is_known |= way.to == to;
        }
        let others = site.ways.iter().filter(|way| way.to == to).count();
        let is_plain = command.form.is_none();
        if from != to && !is_known && others < MOST_WAYS_BETWEEN * (1 + usize::from(is_plain)) {
            site.ways.push(Way {
                command: command.clone(),
                to,
                uses: 1,
                arrivals: 1,
            });
        }
    }

    pub fn pick(&self, appeal: impl Fn(&Site) -> f32, random: &mut Rng) -> Option<Place> {
        let weights: Vec<_> = self.sites.values().map(appeal).collect();
        self.sites
            .keys()
            .nth(pick_weighted(weights.into_iter(), random)?)
            .copied()
    }

    /// Each command with the place that it should lead to, last first. A way is left out about as
    /// often as it has failed.
    pub fn route(&self, from: Place, to: Place, random: &mut Rng) -> Vec<(Command, Place)> {
        let mut reached_by = FxHashMap::<Place, (Place, &Way)>::default();
        let mut pending = VecDeque::from([from]);
        while let Some(place) = pending.pop_front().filter(|&place| place != to) {
            for way in self
                .sites
                .get(&place)
                .into_iter()
                .flat_map(|site| &site.ways)
            {
                if way.to != from
                    && !reached_by.contains_key(&way.to)
                    && random.u32(..way.uses) < 2 * way.arrivals
                {
                    reached_by.insert(way.to, (place, way));
                    pending.push_back(way.to);
                }
            }
        }
        let steps = std::iter::successors(reached_by.get(&to), |(from, _)| reached_by.get(from));
        steps
            .map(|(_, way)| (way.command.clone(), way.to))
            .collect()
    }
}
