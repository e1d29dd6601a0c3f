//! Lays out the rooms that compass directions join.
//!
//! A direction is a rule for each axis: the two rooms are level, or one is at least a cell beyond
//! the other. Rules that contradict earlier ones are dropped. Within the rest, simulated annealing
//! stretches and shortens links to keep them out of rooms and out of each other's way.

use std::collections::VecDeque;

use super::graph::Link;
use super::point::{Point, bounds, point};

// What a layout is charged, beside the length of its links in tenths of a cell.
const SHARED_CELL: i32 = 600;
const LINK_THROUGH_ROOM: i32 = 250;
const CROSSING: i32 = 70;
const SKEWED_DIAGONAL: i32 = 12;

const MOVES_PER_ROOM: usize = 600;
/// Moves times rooms, which bounds the time that a huge map takes.
const MOST_WORK: usize = 10_000_000;
const HOTTEST: f64 = 60.0;
const COLDEST: f64 = 3.0;

pub struct Cluster {
    pub rooms: Vec<usize>,
    /// In the order of `rooms`. They are distinct.
    pub cells: Vec<Point>,
    /// The links that keep to their direction, between positions in `rooms`.
    pub links: Vec<[usize; 2]>,
}

pub fn lay_out(room_count: usize, links: &[Link]) -> Vec<Cluster> {
    let mut axes = [Axis::new(room_count), Axis::new(room_count)];
    let mut ordered: Vec<&Link> = links.iter().collect();
    ordered.sort_by_key(|link| (link.is_bent(), link.is_conditional, !link.ends[1].is_exit));
    let mut kept = Vec::new();
    for link in ordered {
        let Some(bearing) = link.bearing() else {
            continue;
        };
        let rooms = link.rooms();
        if axes[0].require(rooms, bearing.x) {
            match axes[1].require(rooms, bearing.y) {
                true => kept.push((rooms, bearing)),
                false => axes[0].retract(rooms, bearing.x),
            }
        }
    }
    let pairs: Vec<_> = kept.iter().map(|&(rooms, _)| rooms).collect();
    let cluster = |rooms: Vec<usize>| {
        let local = |[a, b]: [usize; 2]| {
            Some([rooms.binary_search(&a).ok()?, rooms.binary_search(&b).ok()?])
        };
        let own = kept
            .iter()
            .filter_map(|&(pair, bearing)| Some((local(pair)?, bearing)));
        let own: Vec<_> = own.collect();
        let others = links.iter().filter(|link| !pairs.contains(&link.rooms()));
        let loose: Vec<_> = others.filter_map(|link| local(link.rooms())).collect();
        Cluster {
            cells: separated(anneal(rooms.len(), &own, &loose)),
            links: own.into_iter().map(|(pair, _)| pair).collect(),
            rooms,
        }
    };
    groups(room_count, &pairs)
        .into_iter()
        .map(cluster)
        .collect()
}

/// The sets of rooms that the pairs join, each in ascending order.
pub fn groups(room_count: usize, pairs: &[[usize; 2]]) -> Vec<Vec<usize>> {
    let alone = (0..room_count).map(|room| vec![room]);
    let sets: Vec<_> = alone
        .chain(pairs.iter().map(|pair| pair.to_vec()))
        .collect();
    let mut groups: Vec<Vec<usize>> = (pathfinding::prelude::components(&sets).into_iter())
        .map(Vec::from_iter)
        .collect();
    groups.iter_mut().for_each(|group| group.sort_unstable());
    groups.sort();
    groups
}

/// Positions along one axis that obey every rule so far.
struct Axis {
    positions: Vec<i32>,
    /// For each room, the rooms that must be at least so far ahead of it; then the same for behind.
    rules: [Vec<Vec<(usize, i32)>>; 2],
}

impl Axis {
    fn new(room_count: usize) -> Self {
        Self {
            positions: vec![0; room_count],
            rules: [(); 2].map(|()| vec![Vec::new(); room_count]),
        }
    }

    fn rules_for([a, b]: [usize; 2], sign: i32) -> Vec<(usize, usize, i32)> {
        match sign {
            0 => vec![(a, b, 0), (b, a, 0)],
            1 => vec![(a, b, 1)],
            _ => vec![(b, a, 1)],
        }
    }

    /// Adds a direction, unless it contradicts the others.
    fn require(&mut self, rooms: [usize; 2], sign: i32) -> bool {
        let (before, rules) = (self.positions.clone(), Self::rules_for(rooms, sign));
        let mut holds = true;
        for &(behind, ahead, gap) in &rules {
            let position = self.positions[behind];
            if holds {
                self.push(ahead, position + gap - self.positions[ahead], 1);
            }
            holds &= self.positions[behind] == position;
            self.rules[0][behind].push((ahead, gap));
            self.rules[1][ahead].push((behind, gap));
        }
        if !holds {
            self.retract(rooms, sign);
            self.positions = before;
        }
        holds
    }

    /// Takes back the latest direction.
    fn retract(&mut self, rooms: [usize; 2], sign: i32) {
        for (behind, ahead, _) in Self::rules_for(rooms, sign) {
            self.rules[0][behind].pop();
            self.rules[1][ahead].pop();
        }
    }

    /// Moves a room forward or back, and with it those that the rules put in its way.
    fn push(&mut self, room: usize, distance: i32, sign: i32) {
        let mut pending = VecDeque::from([(room, sign * self.positions[room] + distance)]);
        while let Some((room, least)) = pending.pop_front() {
            if sign * self.positions[room] < least {
                self.positions[room] = sign * least;
                let rules = &self.rules[usize::from(sign < 0)][room];
                pending.extend(rules.iter().map(|&(other, gap)| (other, least + gap)));
            }
        }
    }
}

fn anneal(room_count: usize, links: &[([usize; 2], Point)], loose: &[[usize; 2]]) -> Vec<Point> {
    let mut axes = [Axis::new(room_count), Axis::new(room_count)];
    let mut neighbours = vec![Vec::new(); room_count];
    for &([a, b], bearing) in links {
        axes[0].require([a, b], bearing.x);
        axes[1].require([a, b], bearing.y);
        neighbours[a].push(b);
        neighbours[b].push(a);
    }
    let cells = |axes: &[Axis; 2]| -> Vec<Point> {
        let pairs = std::iter::zip(&axes[0].positions, &axes[1].positions);
        pairs.map(|(&x, &y)| point(x, y)).collect()
    };
    let ideal: i32 = links.iter().map(|(_, bearing)| bearing.length()).sum();
    let mut current = cost(&cells(&axes), links, loose);
    let mut best = (current, cells(&axes));
    let mut random = fastrand::Rng::with_seed(1);
    let moves = (MOVES_PER_ROOM * room_count).min(MOST_WORK / room_count);
    for done in 0..moves {
        if best.0 <= ideal || room_count == 1 {
            break;
        }
        let (which, sign) = (random.usize(..2), if random.bool() { 1 } else { -1 });
        let (axis, room) = (&mut axes[which], random.usize(..room_count));
        let before = axis.positions.clone();
        // Half the moves take a whole branch along: all that lies on the room's side of one link.
        let movers = match random.choice(&neighbours[room]).filter(|_| random.bool()) {
            Some(&fixed) => {
                let onward = |&room: &usize| {
                    neighbours[room]
                        .iter()
                        .copied()
                        .filter(move |&next| next != fixed)
                };
                pathfinding::prelude::bfs_reach(room, onward).collect()
            }
            None => vec![room],
        };
        let distance = [1, 1, 1, 2, 3][random.usize(..5)];
        for room in movers {
            let moved = sign * (axis.positions[room] - before[room]);
            axis.push(room, distance - moved, sign);
        }
        let trial = cells(&axes);
        let charge = cost(&trial, links, loose);
        let heat = HOTTEST * (COLDEST / HOTTEST).powf(done as f64 / moves as f64);
        if random.f64() < (f64::from(current - charge) / heat).exp() {
            current = charge;
            if charge < best.0 {
                best = (charge, trial);
            }
        } else {
            axes[which].positions = before;
        }
    }
    best.1
}

fn cost(cells: &[Point], links: &[([usize; 2], Point)], loose: &[[usize; 2]]) -> i32 {
    // At twice the scale, so that two diagonals that cross between cells share a point.
    let (low, high) = bounds(cells.iter().copied());
    let size = (high - low) * 2 + point(1, 1);
    let index = |at: Point| ((at.y - 2 * low.y) * size.x + at.x - 2 * low.x) as usize;
    let mut charges = vec![0_i16; (size.x * size.y) as usize];
    let mut total = 0;
    for &cell in cells {
        let was_taken =
            std::mem::replace(&mut charges[index(cell * 2)], LINK_THROUGH_ROOM as i16) > 0;
        total += SHARED_CELL * i32::from(was_taken);
    }
    for &([a, b], _) in links {
        let span = cells[b] - cells[a];
        let is_skewed = span.x != 0 && span.y != 0 && span.x.abs() != span.y.abs();
        total += span.length() + SKEWED_DIAGONAL * i32::from(is_skewed);
        for at in (cells[a] * 2).line_to(cells[b] * 2) {
            let charge = &mut charges[index(at)];
            total += i32::from(*charge);
            *charge = (*charge).max(CROSSING as i16);
        }
    }
    total
        + loose
            .iter()
            .map(|&[a, b]| (cells[b] - cells[a]).length() / 2)
            .sum::<i32>()
}

/// Moves each room that still shares a cell to the nearest free one.
fn separated(mut cells: Vec<Point>) -> Vec<Point> {
    for index in 0..cells.len() {
        let cell = cells[index];
        if cells[..index].contains(&cell) {
            let mut around = (1..).flat_map(|radius| cell.ring(radius));
            cells[index] = around.find(|other| !cells.contains(other)).unwrap_or(cell);
        }
    }
    cells
}
