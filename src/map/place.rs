//! Fits clusters together along the links that have no compass direction, and sets out in rows the
//! regions that nothing joins.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::cluster::{self, Cluster};
use super::graph::{Link, Room};
use super::point::{Point, bounds, point};

// What a place is charged, beside the length of its links in tenths of a cell.
const WRONG_SLOPE: i32 = 7;
const OBSTACLE: i32 = 8;

/// How much farther to look for a better place, once one is known to fit.
const FURTHER_RINGS: i32 = 2;

/// Gives each room a cell of its own.
pub fn rooms(rooms: &[Room], links: &[Link]) -> Vec<Point> {
    let mut clusters = cluster::lay_out(rooms.len(), links);
    let pairs: Vec<_> = links.iter().map(Link::rooms).collect();
    let mut regions = cluster::groups(rooms.len(), &pairs);
    let has_start = |region: &[usize]| region.iter().any(|&room| rooms[room].is_start);
    regions.sort_by_key(|region| Reverse((has_start(region), region.len())));
    let mut cells = vec![Point::default(); rooms.len()];
    for region in &regions {
        let own = clusters.extract_if(.., |cluster| region.contains(&cluster.rooms[0]));
        join(own.collect(), links, &mut cells);
    }
    set_out(&regions, &mut cells);
    cells
}

/// Starts with the largest cluster, and adds the others outward from it.
fn join(mut clusters: Vec<Cluster>, links: &[Link], cells: &mut [Point]) {
    clusters.sort_by_key(|cluster| Reverse(cluster.rooms.len()));
    let (mut placed, mut taken) = (HashSet::new(), HashSet::new());
    while !clusters.is_empty() {
        let mut reaches = clusters
            .iter()
            .map(|cluster| ties(cluster, links, &placed, cells))
            .enumerate();
        let (next, ties) = reaches
            .find(|(_, ties)| !ties.is_empty())
            .unwrap_or_default();
        let cluster = clusters.remove(next);
        let footprint = footprint(&cluster);
        let offset = best_offset(&footprint, &ties, &taken);
        taken.extend(footprint.iter().map(|&at| at + offset * 2));
        for tie in &ties {
            taken.extend((tie.anchor * 2).line_to((tie.cell + offset) * 2));
        }
        for (&room, &cell) in std::iter::zip(&cluster.rooms, &cluster.cells) {
            cells[room] = cell + offset;
            placed.insert(room);
        }
    }
}

/// A link from a room that has its place to a cell of a cluster that has none.
struct Tie {
    anchor: Point,
    cell: Point,
    /// -1 if the cell belongs above the anchor, and 1 if below.
    slope: i32,
}

fn ties(cluster: &Cluster, links: &[Link], placed: &HashSet<usize>, cells: &[Point]) -> Vec<Tie> {
    let ways = links
        .iter()
        .flat_map(|Link { ends: [a, b], .. }| [(a, b), (b, a)]);
    ways.filter_map(|(old, new)| {
        let index = cluster.rooms.binary_search(&new.room).ok()?;
        placed.contains(&old.room).then(|| Tie {
            anchor: cells[old.room],
            cell: cluster.cells[index],
            slope: (old.slope - new.slope).signum(),
        })
    })
    .collect()
}

/// The points that a cluster's rooms and links cover, at twice the scale of the cells.
fn footprint(cluster: &Cluster) -> Vec<Point> {
    let at = |index: usize| cluster.cells[index] * 2;
    let lines = cluster
        .links
        .iter()
        .flat_map(|&[a, b]| at(a).line_to(at(b)));
    (0..cluster.cells.len()).map(at).chain(lines).collect()
}

fn best_offset(footprint: &[Point], ties: &[Tie], taken: &HashSet<Point>) -> Point {
    let Some(first) = ties.first() else {
        return Point::default();
    };
    let fits = |offset: &Point| {
        footprint
            .iter()
            .all(|&at| !taken.contains(&(at + *offset * 2)))
    };
    let charge = |offset: &Point| -> i32 {
        let own: HashSet<_> = footprint.iter().map(|&at| at + *offset * 2).collect();
        let of_tie = |tie: &Tie| {
            let span = tie.cell + *offset - tie.anchor;
            let line = (tie.anchor * 2).line_to((tie.cell + *offset) * 2);
            let obstacles = line
                .filter(|at| taken.contains(at) || own.contains(at))
                .count();
            let wrongness = (span.y.signum() - tie.slope).abs() * tie.slope.abs();
            span.length() + WRONG_SLOPE * wrongness + OBSTACLE * obstacles as i32
        };
        ties.iter().map(of_tie).sum()
    };
    let ring = |radius| (first.anchor - first.cell).ring(radius).filter(fits);
    let mut nearest = 1;
    while ring(nearest).next().is_none() {
        nearest += 1;
    }
    let candidates = (nearest..=nearest + FURTHER_RINGS).flat_map(ring);
    candidates.min_by_key(charge).unwrap_or_default()
}

fn set_out(regions: &[Vec<usize>], cells: &mut [Point]) {
    let extent = |region: &Vec<usize>| {
        let (low, high) = bounds(region.iter().map(|&room| cells[room]));
        // An empty row and column set a region apart. A lone room needs none.
        (low, high - low + point(1, 1) * region.len().min(2) as i32)
    };
    let extents: Vec<_> = regions.iter().map(extent).collect();
    let area: i32 = extents.iter().map(|(_, size)| size.x * size.y).sum();
    let width = extents
        .iter()
        .map(|(_, size)| size.x)
        .fold(area.isqrt() + 1, i32::max);
    let (mut corner, mut bottom) = (Point::default(), 0);
    for (region, (low, size)) in std::iter::zip(regions, extents) {
        if corner.x + size.x > width {
            corner = point(0, bottom);
        }
        region
            .iter()
            .for_each(|&room| cells[room] = cells[room] - low + corner);
        bottom = bottom.max(corner.y + size.y);
        corner.x += size.x;
    }
}
