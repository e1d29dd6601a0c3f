//! How a library keeps its world: which thing is inside which, and who the player is.
//!
//! Every library does this in much the same way. So where the image has no names, the properties
//! are known by what they hold.

use clew_vm::Vm;
use clew_vm::survey::Datum;

use super::census::{Census, as_object, by_frequency, commonest, leaves, own};

/// Stops a walk through things that are inside each other.
const DEEPEST: usize = 32;
const MOST_IN_VIEW: usize = 400;

pub struct World {
    pub location: u16,
    /// The lists of what is directly inside a thing.
    pub contents: Vec<u16>,
    /// An object and its property that may hold the player character, likeliest first.
    player: Vec<(u32, u16)>,
}

/// Objects by their numbers in the image.
pub struct View {
    pub room: u32,
    /// Everything in the room, at any depth.
    pub present: Vec<u32>,
    pub carried: Vec<u32>,
}

impl World {
    pub fn find(census: &Census) -> Option<Self> {
        let named = |name| census.property_named(name);
        let (location, contents) = (named("location").zip(named("contents")))
            .or_else(|| commonest(containments(census)))?;
        let holders = [("story", "protagonist"), ("libGlobal", "playerChar")].into_iter();
        let mut player: Vec<_> = holders
            .filter_map(|(object, property)| census.object_named(object).zip(named(property)))
            .collect();
        if player.is_empty() {
            player = much_used_globals(census, location);
        }
        Some(Self {
            location,
            contents: [contents]
                .into_iter()
                .chain(named("sharedContents"))
                .collect(),
            player,
        })
    }

    pub fn view(&self, vm: &mut Vm) -> Option<View> {
        let mut object_in = |object, property| as_object(&vm.image_property(object, property));
        let mut holders = self.player.iter();
        let player = holders.find_map(|&(holder, property)| object_in(holder, property))?;
        let around = std::iter::successors(Some(player), |&inner| object_in(inner, self.location));
        let room = around.take(DEEPEST).last()?;
        Some(View {
            room,
            present: self.inside(vm, room),
            carried: self.inside(vm, player),
        })
    }

    fn inside(&self, vm: &mut Vm, holder: u32) -> Vec<u32> {
        let (mut found, mut next) = (vec![holder], 0);
        while let Some(&outer) = found.get(next).filter(|_| next < MOST_IN_VIEW) {
            for &property in &self.contents {
                if let Datum::List(items) = vm.image_property(outer, property) {
                    found.extend(items.iter().filter_map(as_object));
                }
            }
            next += 1;
        }
        found.split_off(1)
    }
}

/// Each pair of properties by which one object names a second, and the second lists the first.
fn containments(census: &Census) -> Vec<(u16, u16)> {
    let mut pairs = Vec::new();
    for outer in census.instances() {
        for (contents, list) in &outer.properties {
            let inner = leaves(list).filter(|_| matches!(list, Datum::List(_)));
            for inner in inner.filter_map(|datum| census.objects.get(&as_object(datum)?)) {
                let back = inner.properties.iter();
                let back = back.filter(|(_, datum)| *datum == Datum::Object(outer.id));
                pairs.extend(back.map(|&(location, _)| (location, *contents)));
            }
        }
    }
    pairs
}

/// A library's code asks for nothing that has a location as often as for the player character. It
/// asks most for the current actor, who is not always the player, so that one comes second.
fn much_used_globals(census: &Census, location: u16) -> Vec<(u32, u16)> {
    let pairs = census
        .functions
        .values()
        .flat_map(|data| data.array_windows());
    let reads = pairs.filter_map(|pair| match pair {
        [Datum::Object(object), Datum::Property(property)] => Some((*object, *property)),
        _ => None,
    });
    let holds_someone = |&(object, property): &(u32, u16)| {
        let held = census.value(object, property).and_then(as_object);
        let place = held.and_then(|held| own(census.objects.get(&held)?, location));
        place.and_then(as_object).is_some()
    };
    let mut globals = by_frequency(reads);
    globals.retain(holds_someone);
    globals.truncate(2);
    if let [first, second] = globals[..]
        && census.value(first.0, first.1) == census.value(second.0, second.1)
    {
        globals.reverse();
    }
    globals
}
