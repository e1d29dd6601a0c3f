//! What can be learnt about a story before playing it. Nothing here depends on one story, and
//! little on one library or language.

mod census;
mod grammar;
mod hooks;
mod plot;
mod things;
mod verbs;
mod world;

use std::collections::{BTreeMap, BTreeSet};

use clew_vm::Vm;
use clew_vm::survey::Datum;

use self::census::{Census, leaves};
pub use self::grammar::Part;
use self::hooks::Hooks;
use self::plot::Plot;
pub use self::things::ThingId;
use self::things::Things;
use self::verbs::Verbs;
pub use self::verbs::{FormId, is_about_the_game, spelled};
use self::world::World;
use super::passages::Passages;
use crate::authored::Authored;
use crate::story::Story;

pub struct Guide {
    pub authored: Authored,
    pub world: Option<World>,
    pub things: Things,
    pub verbs: Verbs,
    pub hooks: Hooks,
    pub plot: Plot,
    pub passages: Passages,
    /// The story's rooms with their names, if the image says which they are.
    pub rooms: BTreeMap<u32, String>,
    /// The functions that are under way at the first prompt.
    pub main_loop: Vec<u32>,
    /// Their offsets, in order.
    functions: Vec<u32>,
}

impl Guide {
    /// `vm` has reached the story's first prompt.
    pub fn new(story: &Story, vm: &Vm) -> Self {
        let (census, authored) = (Census::take(vm), Authored::of(story));
        let world = World::find(&census);
        let things = Things::find(&census, world.as_ref(), vm);
        let mut plot = Plot::find(&census, &story.image, &authored, &things, world.as_ref());
        let mut verbs = Verbs::find(&census, &story.image, &things, &plot);
        let hooks = Hooks::find(&census, &things, &plot, &mut verbs);
        let passages = Passages::new(texts(&census, &plot), &authored);
        plot.objects.retain(|id| !verbs.objects.contains(id));
        let titles = ["roomTitle", "roomName", "name"].map(|name| census.property_named(name));
        // adv3Lite has these for exits that lead nobody knows where.
        let stand_ins = ["unknownDest_", "varDest_"].map(|name| census.object_named(name));
        let rooms = census.instances_of("Room").filter_map(|room| {
            let title = titles
                .iter()
                .find_map(|&title| census.text(room.id, title))?;
            (!title.is_empty() && !stand_ins.contains(&Some(room.id)))
                .then(|| (room.id, title.to_owned()))
        });
        Self {
            rooms: rooms.collect(),
            main_loop: vm.functions_under_way(),
            functions: census.functions.keys().copied().collect(),
            authored,
            world,
            things,
            verbs,
            hooks,
            plot,
            passages,
        }
    }

    pub fn function_around(&self, offset: u32) -> Option<u32> {
        let after = self.functions.partition_point(|&start| start <= offset);
        self.functions[..after].last().copied()
    }
}

/// Each text that is meant to be read, and whether it seems to be the story's own.
fn texts(census: &Census, plot: &Plot) -> BTreeSet<(String, bool)> {
    let held = census.objects.values().flat_map(|object| {
        let properties = object.properties.iter();
        properties.map(|(_, datum)| (datum, plot.objects.contains(&object.id)))
    });
    let mentioned = (census.functions.iter())
        .flat_map(|(&offset, data)| data.iter().map(move |it| (it, plot.has_function(offset))));
    let mut texts = BTreeSet::new();
    for (datum, is_own) in held.chain(mentioned) {
        texts.extend(leaves(datum).filter_map(|leaf| match leaf {
            Datum::Display(text) => Some((text.clone(), is_own)),
            Datum::Text(text) if is_prose(text) => Some((text.clone(), is_own)),
            _ => None,
        }));
    }
    texts
}

/// As against a name, a list of words or a pattern.
fn is_prose(text: &str) -> bool {
    let text = text.trim_end().trim_end_matches("</q>");
    text.contains(' ')
        && (text.ends_with(['.', '!', '?']) || text.contains(". ") && !text.contains(';'))
}
