//! The positions that are worth playing on from.
//!
//! Each discovery keeps two: the shortest way to it, which has time to spare, and the way that has
//! got the most done. The less a discovery has been tried, the likelier it is to be picked.

use std::sync::atomic::Ordering;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::facts::{Facts, Finding};
use super::pick_weighted;
use super::position::{Place, Position};

/// What a turn costs, in the units of [`Facts::worth`]: at least, and where time runs out soon.
const TURN_COSTS: (f32, f32) = (0.08, 0.25);

/// What all the turns before time runs out cost together.
const LIFETIME_COST: f32 = 5.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Discovery {
    Place(Place),
    Fact(Finding),
    /// By its offset in the code pool.
    Code(u32),
    Passage(usize),
    /// A prompt of the transcript that the search starts from.
    Given(u64),
}

struct Niche {
    discovery: Discovery,
    interest: f32,
    shortest: Position,
    richest: Position,
    merit: f32,
    picks: f32,
}

#[derive(Default)]
pub struct Archive {
    niches: Vec<Niche>,
    index: FxHashMap<Discovery, usize>,
    /// The fewest commands after which time has run out.
    lifetime: Option<usize>,
}

impl Archive {
    pub fn merit(&self, position: &Position, facts: &Facts) -> f32 {
        let pressure = self
            .lifetime
            .map_or(0.0, |turns| LIFETIME_COST / turns as f32);
        let cost = pressure.clamp(TURN_COSTS.0, TURN_COSTS.1);
        facts.progress(&position.state) - cost * position.trail.length as f32
    }

    /// Time has run out at this position.
    pub fn note_doom(&mut self, position: &Position) {
        position.trail.is_doomed.store(true, Ordering::Relaxed);
        let turns = position.trail.length.max(1);
        self.lifetime = Some(self.lifetime.map_or(turns, |known| known.min(turns)));
    }

    pub fn add(&mut self, discovery: Discovery, interest: f32, position: &Position, merit: f32) {
        self.index.entry(discovery).or_insert_with(|| {
            self.niches.push(Niche {
                discovery,
                interest,
                shortest: position.clone(),
                richest: position.clone(),
                merit,
                picks: 0.0,
            });
            self.niches.len() - 1
        });
    }

    pub fn has(&self, discovery: Discovery) -> bool {
        self.index.contains_key(&discovery)
    }

    /// Offers another way to an earlier discovery, and says whether it was kept.
    pub fn improve(&mut self, discovery: Discovery, position: &Position, merit: f32) -> bool {
        let Some(niche) = self.index.get(&discovery).map(|&at| &mut self.niches[at]) else {
            return false;
        };
        let is_shorter = position.trail.length < niche.shortest.trail.length;
        if is_shorter {
            niche.shortest = position.clone();
        }
        let is_richer = merit > niche.merit + 0.01;
        if is_richer {
            niche.picks /= 1.0 + (merit - niche.merit);
            (niche.richest, niche.merit) = (position.clone(), merit);
        }
        is_shorter || is_richer
    }

    /// What facts are worth changes as more of them are seen.
    pub fn reassess(&mut self, facts: &Facts) {
        let mut niches = std::mem::take(&mut self.niches);
        for niche in &mut niches {
            if niche.richest.trail.is_doomed.load(Ordering::Relaxed) {
                niche.richest = niche.shortest.clone();
            }
            niche.merit = self.merit(&niche.richest, facts);
            if let Discovery::Fact(finding) = niche.discovery {
                niche.interest = facts.interest(finding);
            }
        }
        self.niches = niches;
    }

    pub fn pick(&mut self, random: &mut Rng) -> Option<Position> {
        let best = self
            .niches
            .iter()
            .map(|niche| niche.merit)
            .fold(0.0, f32::max);
        let (by_place, is_ambitious) = (random.f32() < 0.35, random.bool());
        let weights = self.niches.iter().map(|niche| {
            let is_place = matches!(niche.discovery, Discovery::Place(_));
            let lag = if is_ambitious {
                best - niche.merit
            } else {
                0.0
            };
            let neglect = 1.0 / (1.0 + niche.picks);
            f32::from(is_place || !by_place) * niche.interest * neglect * neglect
                / (1.0 + lag * lag)
        });
        let index = pick_weighted(weights, random)?;
        let niche = &mut self.niches[index];
        niche.picks += 1.0;
        Some(match is_ambitious || random.f32() < 0.3 {
            true => niche.richest.clone(),
            false => niche.shortest.clone(),
        })
    }

    pub fn shortest(&self, discovery: Discovery) -> Option<&Position> {
        Some(&self.niches[*self.index.get(&discovery)?].shortest)
    }

    /// The ids of the trails that lead to its positions.
    pub fn trails(&self) -> impl Iterator<Item = u64> {
        let positions = self
            .niches
            .iter()
            .flat_map(|it| [&it.shortest, &it.richest]);
        positions.map(|position| position.trail.id)
    }
}
