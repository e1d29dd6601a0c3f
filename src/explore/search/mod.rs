//! What all threads know of a story so far, and what they learn from each turn.
//!
//! A thread picks a position from the `archive`, and walks on from it with commands that `compose`
//! makes up. A turn that changes nothing is taken back. One that runs new code, shows new text or
//! sets a new fact joins the archive, and its command joins the `playbook`, to be tried again in
//! other states.

mod absence;
mod archive;
mod atlas;
mod command;
mod compose;
mod facts;
mod novelty;
mod observe;
mod playbook;
mod position;
mod reading;
mod record;
mod slots;
mod walker;

use clew_image::Image;
use fastrand::Rng;
use rustc_hash::FxHashMap;

use self::absence::Absence;
use self::archive::{Archive, Discovery};
use self::atlas::Atlas;
use self::facts::Facts;
pub use self::observe::scene;
use self::playbook::Playbook;
pub use self::position::Place;
use self::position::Position;
use self::reading::Reading;
pub use self::record::goal_of;
pub use self::walker::{Budget, Walker, lock};
use super::findings::Findings;
use super::guide::{FormId, Guide, Part};

/// A prompt is the one for commands once this many of them have run new code there.
const COMMANDS_TO_CONVINCE: u32 = 6;

/// The length of the table from which forms are drawn by their weights.
const FORM_TICKETS: f32 = 4000.0;

/// The least worth of a fact that is more than a trifle.
const WEIGHTY: f32 = 0.15;

/// The least worth of a fact that is a reason to go back to a place.
const MOMENTOUS: f32 = 0.3;

const MOST_STAPLES: usize = 6;

pub struct Search<'a> {
    guide: &'a Guide,
    image: &'a Image,
    absence: Absence,
    archive: Archive,
    atlas: Atlas,
    facts: Facts,
    playbook: Playbook,
    reading: Reading,
    pub findings: Findings,
    pub commands: u64,
    next_review: u64,
    first_prompt: u64,
    /// For each kind of prompt, how many commands have run new code there.
    understood: FxHashMap<u64, u32>,
    weighted_forms: Vec<FormId>,
    talking_forms: Vec<FormId>,
    /// Those that are tried on everything, with their weights.
    staples: Vec<(FormId, f32)>,
}

impl<'a> Search<'a> {
    pub fn new(guide: &'a Guide, image: &'a Image) -> Self {
        let mut search = Self {
            guide,
            image,
            absence: Absence::default(),
            archive: Archive::default(),
            atlas: Atlas::default(),
            facts: Facts::new(guide),
            playbook: Playbook::new(image, guide.verbs.forms.len()),
            reading: Reading::default(),
            findings: Findings::default(),
            commands: 0,
            next_review: 0,
            first_prompt: 0,
            understood: FxHashMap::default(),
            weighted_forms: Vec::new(),
            talking_forms: Vec::new(),
            staples: Vec::new(),
        };
        search.review();
        search
    }

    /// Each room that was reached, with its name and the shortest way there.
    pub fn rooms(&self) -> impl Iterator<Item = (Place, &str, Vec<String>)> {
        self.atlas.sites.iter().filter_map(|(&place, site)| {
            let position = self.archive.shortest(Discovery::Place(place))?;
            Some((place, site.name.as_deref()?, position.trail.lines()))
        })
    }

    pub fn room_count(&self) -> usize {
        let sites = self.atlas.sites.values();
        sites.filter(|site| site.name.is_some()).count()
    }

    pub fn passage_count(&self) -> usize {
        self.reading.passages.len()
    }

    pub fn has_shown(&self, passage: usize) -> bool {
        self.reading.passages.contains(&passage)
    }

    pub fn has_run(&self, offset: u32) -> bool {
        self.playbook.is_reached.get(offset as usize) == Some(&true)
    }

    fn takes_commands(&self, position: &Position) -> bool {
        self.understood.get(&position.scene.prompt) >= Some(&COMMANDS_TO_CONVINCE)
    }

    fn count_command(&mut self) -> u64 {
        self.commands += 1;
        if self.commands >= self.next_review {
            self.review();
        }
        self.commands
    }

    /// Brings up to date what would cost too much to keep so after every turn.
    fn review(&mut self) {
        self.next_review = self.commands + (self.commands / 8).clamp(25, 2000);
        self.archive.reassess(&self.facts);
        let forms = &self.guide.verbs.forms;
        // A form with more slots has more commands to get through.
        let weight = |id: FormId| {
            let breadth = [0.3, 1.0, 1.3][forms[id].slots().count().min(2)];
            breadth * forms[id].promise * self.playbook.yield_of(id)
        };
        let total: f32 = (0..forms.len()).map(weight).sum();
        let tickets =
            |id| std::iter::repeat_n(id, 1 + (FORM_TICKETS * weight(id) / total) as usize);
        self.weighted_forms = (0..forms.len()).flat_map(tickets).collect();
        let is_simple = |id: &FormId| forms[*id].slots().eq([&Part::Thing]);
        self.staples = (0..forms.len())
            .filter(is_simple)
            .map(|id| (id, weight(id)))
            .collect();
        self.staples.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.staples.truncate(MOST_STAPLES);
        let best = self.staples.first().map_or(1.0, |&(_, weight)| weight);
        self.staples
            .iter_mut()
            .for_each(|(_, weight)| *weight /= best);
        let is_talk = |id: &FormId| forms[*id].slots().any(|slot| *slot == Part::Text);
        self.talking_forms = self
            .weighted_forms
            .iter()
            .copied()
            .filter(is_talk)
            .collect();
    }
}

/// `None` if no weight is above zero.
fn pick_weighted(weights: impl Iterator<Item = f32> + Clone, random: &mut Rng) -> Option<usize> {
    let mut left = random.f32() * weights.clone().sum::<f32>();
    let mut last = None;
    for (index, weight) in weights.enumerate().filter(|&(_, weight)| weight > 0.0) {
        (last, left) = (Some(index), left - weight);
        if left < 0.0 {
            break;
        }
    }
    last
}

fn pick<'a, T>(items: &'a [T], random: &mut Rng) -> Option<&'a T> {
    items.get(random.usize(..items.len().max(1)))
}
