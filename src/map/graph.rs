//! Rooms, and their exits paired into the links that are drawn.

use std::collections::{BTreeMap, HashSet};

use super::point::{COMPASS, Point};

const COMPASS_NAMES: [&str; 8] = [
    "north",
    "northeast",
    "east",
    "southeast",
    "south",
    "southwest",
    "west",
    "northwest",
];

/// A ship is drawn with its bow to the north.
const SHIP_NAMES: [&str; 4] = ["fore", "starboard", "aft", "port"];

pub struct Room {
    /// Its name in the source.
    pub id: String,
    pub title: String,
    pub is_start: bool,
}

pub struct Exit {
    pub from: usize,
    pub to: usize,
    /// The direction, by its name in the source and in the story's language.
    pub property: String,
    pub word: String,
    pub door: Option<String>,
    pub certainty: Certainty,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// The exit leads there at the start of the story.
    Found,
    /// The exit's code only names that room.
    Named,
    /// A thing in the room leads there, by no direction.
    Spare,
}

pub struct Link {
    /// One can always leave by the first.
    pub ends: [End; 2],
    pub door: Option<String>,
    pub is_conditional: bool,
}

#[derive(Clone, Default)]
pub struct End {
    pub room: usize,
    pub is_exit: bool,
    pub compass: Option<Point>,
    /// The directions that its place on the room's edge does not tell.
    pub words: Vec<String>,
    /// -1 if it leads up, and 1 if it leads down.
    pub slope: i32,
}

impl Link {
    pub fn rooms(&self) -> [usize; 2] {
        [self.ends[0].room, self.ends[1].room]
    }

    /// Where the compass says that the second room lies from the first.
    pub fn bearing(&self) -> Option<Point> {
        let [out, back] = [0, 1].map(|end| self.ends[end].compass.unwrap_or_default());
        let [from, to] = self.rooms();
        Some((out - back).signum()).filter(|&bearing| bearing != Point::default() && from != to)
    }

    /// Whether the way back is some direction other than the opposite one.
    pub fn is_bent(&self) -> bool {
        let both = self.ends[0].compass.zip(self.ends[1].compass);
        both.is_some_and(|(out, back)| out != -back)
    }
}

impl Exit {
    fn is_compass_point(&self) -> bool {
        COMPASS_NAMES.contains(&self.property.as_str())
    }

    fn compass(&self) -> Option<Point> {
        let among = |names: &[&str]| names.iter().position(|&name| name == self.property);
        let index = among(&COMPASS_NAMES).or(among(&SHIP_NAMES).map(|index| 2 * index));
        index.map(|index| COMPASS[index])
    }
}

pub fn links(exits: Vec<Exit>) -> Vec<Link> {
    let mut by_pair = BTreeMap::<_, [Vec<Exit>; 2]>::new();
    for exit in credible(exits) {
        let pair = (exit.from.min(exit.to), exit.from.max(exit.to));
        by_pair.entry(pair).or_default()[usize::from(exit.from > exit.to)].push(exit);
    }
    let mut links = Vec::new();
    for [there, back] in by_pair.into_values() {
        let (mut there, mut back) = (one_way_links(there), one_way_links(back));
        let preferences: [fn(&Link, &Link) -> bool; 3] = [
            |a, b| a.ends[0].compass == b.ends[0].compass.map(|step| -step),
            |a, b| a.door.is_some() == b.door.is_some(),
            |_, _| true,
        ];
        for belong_together in preferences {
            for link in there.iter_mut() {
                let partner = back.iter().position(|other| belong_together(link, other));
                if let Some(index) = partner.filter(|_| !link.ends[1].is_exit) {
                    let Link {
                        ends: [end, _],
                        door,
                        is_conditional,
                    } = back.remove(index);
                    link.ends[1] = end;
                    link.door = link.door.take().or(door);
                    link.is_conditional |= is_conditional;
                }
            }
        }
        links.extend(there.into_iter().chain(back));
    }
    links
}

/// Code may name a room for any reason. If no surer exit leads there, that counts when the room has
/// a way back, or when the exit would otherwise lead nowhere.
fn credible(mut exits: Vec<Exit>) -> Vec<Exit> {
    exits.sort_by_key(|exit| exit.certainty);
    let found = || {
        exits
            .iter()
            .filter(|exit| exit.certainty == Certainty::Found)
    };
    let mut joined: HashSet<_> = found().map(|exit| (exit.from, exit.to)).collect();
    let direction = |exit: &Exit| (exit.from, exit.property.clone());
    let has_way_back = |exit: &Exit| exit.from != exit.to && joined.contains(&(exit.to, exit.from));
    let sure = exits.iter().filter(|exit| {
        exit.certainty == Certainty::Found
            || has_way_back(exit) && !joined.contains(&(exit.from, exit.to))
    });
    let settled: HashSet<_> = sure.map(direction).collect();
    let reversible: HashSet<_> = joined.iter().map(|&(from, to)| (to, from)).collect();
    let mut seen = HashSet::new();
    exits.retain(|exit| {
        let pair = (exit.from, exit.to);
        let is_credible = match exit.certainty {
            Certainty::Found => true,
            _ if exit.from == exit.to || joined.contains(&pair) => false,
            Certainty::Named => reversible.contains(&pair) || !settled.contains(&direction(exit)),
            Certainty::Spare => true,
        };
        joined.extend(is_credible.then_some(pair));
        is_credible && seen.insert((pair, exit.property.clone()))
    });
    exits
}

/// The exits all lead from one room to one other. Those off the compass are taken for other names
/// of one that is on it, unless they go through another door.
fn one_way_links(mut exits: Vec<Exit>) -> Vec<Link> {
    exits.sort_by_key(|exit| (!exit.is_compass_point(), exit.compass().is_none()));
    let has_compass_point = exits.first().is_some_and(Exit::is_compass_point);
    let mut links: Vec<Link> = Vec::new();
    for exit in exits {
        let is_alias = |link: &Link| {
            let is_off = exit.compass().is_none() || has_compass_point && !exit.is_compass_point();
            is_off && exit.from != exit.to && link.door == exit.door
        };
        let index = links.iter().position(is_alias).unwrap_or_else(|| {
            let end = |room| End {
                room,
                ..End::default()
            };
            links.push(Link {
                ends: [
                    End {
                        is_exit: true,
                        compass: exit.compass(),
                        ..end(exit.from)
                    },
                    end(exit.to),
                ],
                door: exit.door.clone(),
                is_conditional: exit.certainty == Certainty::Named,
            });
            links.len() - 1
        });
        let end = &mut links[index].ends[0];
        end.slope += i32::from(exit.property == "down") - i32::from(exit.property == "up");
        if !exit.is_compass_point() && !exit.word.is_empty() {
            end.words.push(exit.word);
        }
    }
    links
}
