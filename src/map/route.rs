//! Finds each link's path from the edge of one room to the edge of the other.
//!
//! Paths are in units of a lattice that is finer than the cells. A link that cannot be a straight
//! line goes round the rooms, by the way with the fewest bends and crossings.

use std::collections::{HashMap, HashSet};

use pathfinding::prelude::astar;

use super::graph::{End, Link};
use super::point::{COMPASS, Point, point};

/// From the centre of one cell to the next, and from a room's centre to its corner.
pub const PITCH: Point = point(19, 13);
pub const HALF_ROOM: Point = point(5, 3);

/// How far a path keeps straight on after leaving a room.
const STUB: i32 = 2;

// What a path is charged, beside its length in tenths of a unit.
const BEND: i32 = 18;
const BESIDE_ROOM: i32 = 25;
const BESIDE_PATH: i32 = 4;
const ON_PATH: i32 = 130;

/// For the ends that have no compass direction, which keep off the corners and the middles.
const SPARE_PORTS: [Port; 8] = [
    Port::new(point(3, -3), point(0, -1)),
    Port::new(point(3, 3), point(0, 1)),
    Port::new(point(-3, -3), point(0, -1)),
    Port::new(point(-3, 3), point(0, 1)),
    Port::new(point(5, 2), point(1, 0)),
    Port::new(point(-5, 2), point(-1, 0)),
    Port::new(point(5, -2), point(1, 0)),
    Port::new(point(-5, -2), point(-1, 0)),
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Port {
    at: Point,
    outward: Point,
}

impl Port {
    const fn new(at: Point, outward: Point) -> Self {
        Self { at, outward }
    }

    fn of(cell: Point, compass: Point) -> Self {
        Self::new(cell.scaled(PITCH) + compass.scaled(HALF_ROOM), compass)
    }

    fn stub(self) -> Point {
        self.at + self.outward * STUB
    }
}

/// Each path is its corners, from the link's first end to its second.
pub fn links(cells: &[Point], links: &[Link]) -> Vec<Vec<Point>> {
    let ports = ports(cells, links);
    let mut sheet = Sheet {
        rooms: cells.iter().copied().collect(),
        charges: HashMap::new(),
    };
    let mut paths = vec![Vec::new(); links.len()];
    for (path, &[from, to]) in std::iter::zip(&mut paths, &ports) {
        let is_straight = from.outward == -to.outward
            && (to.at - from.at).signum() == from.outward
            && from.at.line_to(to.at).all(|at| sheet.clearance(at) > 0);
        if is_straight {
            *path = vec![from.at, to.at];
            sheet.occupy(path);
        } else {
            [from, to]
                .iter()
                .for_each(|port| sheet.occupy(&[port.at, port.stub()]));
        }
    }
    let mut others: Vec<_> = (0..links.len())
        .filter(|&index| paths[index].is_empty())
        .collect();
    others.sort_by_key(|&index| (ports[index][0].at - ports[index][1].at).length());
    for index in others {
        let [from, to] = ports[index];
        paths[index] = if from == to {
            noose(from)
        } else {
            sheet.way_round(from, to)
        };
        sheet.occupy(&paths[index]);
    }
    paths
}

fn ports(cells: &[Point], links: &[Link]) -> Vec<[Port; 2]> {
    let fixed = |end: &End| {
        end.compass
            .map(|compass| Port::of(cells[end.room], compass))
    };
    let mut taken: HashSet<Port> = links
        .iter()
        .flat_map(|link| &link.ends)
        .filter_map(fixed)
        .collect();
    let mut chosen = Vec::new();
    for link in links {
        let choices = |end: &End, other: &End| -> Vec<Port> {
            let cell = cells[end.room];
            // A one-way link arrives where the way back would start.
            let opposite = other.compass.map(|compass| Port::of(cell, -compass));
            let opposite = opposite.filter(|port| !end.is_exit && !taken.contains(port));
            let spare =
                SPARE_PORTS.map(|port| Port::new(cell.scaled(PITCH) + port.at, port.outward));
            fixed(end)
                .or(opposite)
                .map_or(spare.to_vec(), |port| vec![port])
        };
        let [first, second] = &link.ends;
        let (froms, tos) = (choices(first, second), choices(second, first));
        let is_loop = first.room == second.room;
        let pairs = froms.iter().flat_map(|&from| {
            tos.iter()
                .map(move |&to| [from, if is_loop { from } else { to }])
        });
        let charge = |pair: &[Port; 2]| {
            let crowded = pair.iter().filter(|port| taken.contains(port)).count();
            let bends = 1 + i32::from(pair[0].outward != -pair[1].outward);
            (
                crowded,
                (pair[0].stub() - pair[1].stub()).length() + BEND * bends,
            )
        };
        let pair = pairs.min_by_key(charge).unwrap_or([froms[0], tos[0]]);
        taken.extend(pair);
        chosen.push(pair);
    }
    chosen
}

/// For an exit that leads back into its own room.
fn noose(port: Port) -> Vec<Point> {
    let (out, side) = (port.outward, point(-port.outward.y, port.outward.x));
    let reach = if out.x == 0 || out.y == 0 { 3 } else { 2 };
    vec![
        port.at,
        port.at + out * (reach - 1) + side,
        port.at + out * reach,
        port.at + out * (reach - 1) - side,
        port.at,
    ]
}

struct Sheet {
    rooms: HashSet<Point>,
    /// For passing on or beside the paths so far.
    charges: HashMap<Point, i32>,
}

impl Sheet {
    /// How far a point is from the room of its cell: 0 on the edge, and less inside.
    fn clearance(&self, at: Point) -> i32 {
        let nearest = |along: i32, pitch: i32| (along + pitch / 2).div_euclid(pitch);
        let cell = point(nearest(at.x, PITCH.x), nearest(at.y, PITCH.y));
        let within = at - cell.scaled(PITCH);
        match self.rooms.contains(&cell) {
            true => (within.x.abs() - HALF_ROOM.x).max(within.y.abs() - HALF_ROOM.y),
            false => i32::MAX,
        }
    }

    fn occupy(&mut self, path: &[Point]) {
        for leg in path.windows(2) {
            for at in leg[0].line_to(leg[1]).chain([leg[1]]) {
                for beside in at.ring(1) {
                    self.charges.entry(beside).or_insert(BESIDE_PATH);
                }
                self.charges.insert(at, ON_PATH);
            }
        }
    }

    fn way_round(&self, from: Port, to: Port) -> Vec<Point> {
        let onward = |&(at, heading): &(Point, usize)| {
            let turns = [
                (0, 0),
                (1, BEND),
                (7, BEND),
                (2, 2 * BEND - 4),
                (6, 2 * BEND - 4),
            ];
            turns.into_iter().filter_map(move |(turn, bend)| {
                let heading = (heading + turn) % COMPASS.len();
                let (step, next) = (COMPASS[heading], at + COMPASS[heading]);
                let crowding = match self.clearance(next) {
                    ..=0 => return None,
                    1 => BESIDE_ROOM,
                    _ => 0,
                };
                let arrival = i32::from(next == to.stub()) * (step + to.outward).length() * 2;
                let paths = self.charges.get(&next).copied().unwrap_or(0);
                Some((
                    (next, heading),
                    step.length() + bend + crowding + paths + arrival,
                ))
            })
        };
        let heading = COMPASS
            .iter()
            .position(|&step| step == from.outward)
            .unwrap_or(0);
        let found = astar(
            &(from.stub(), heading),
            onward,
            // A little too high, which finds a long way round much sooner.
            |&(at, _)| (to.stub() - at).length() * 5 / 4,
            |&(at, _)| at == to.stub(),
        );
        let points = found
            .into_iter()
            .flat_map(|(steps, _)| steps)
            .map(|(at, _)| at);
        let mut corners = vec![from.at];
        for at in points.chain([to.at]) {
            if let [.., before, last] = corners[..]
                && (last - before).signum() == (at - last).signum()
            {
                corners.pop();
            }
            corners.push(at);
        }
        corners
    }
}
