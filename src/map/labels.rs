//! Finds room for the words at the ends of links, and for doors and their names.

use super::graph::Link;
use super::shapes::{Frame, LINE, SMALL_FONT, Spot, along, distance, text_width, wrapped};

const DOOR_NAME_COLUMNS: usize = 13;
const DOOR_NAME_LINES: usize = 3;
const DOOR_SIZE: f32 = 16.0;

/// Where along its link a door may stand, best first.
const DOOR_PLACES: [f32; 9] = [0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82];

pub struct Label {
    pub frame: Frame,
    pub lines: Vec<String>,
}

pub struct Door {
    pub name: String,
    pub at: Spot,
    /// The link's direction there.
    pub heading: Spot,
    pub label: Label,
}

/// The words at each end that has some, close to the room.
pub fn words(links: &[Link], paths: &[Vec<Spot>]) -> Vec<Label> {
    let mut labels = Vec::new();
    for (link, path) in std::iter::zip(links, paths) {
        let reversed: Vec<_> = path.iter().rev().copied().collect();
        for (end, path) in [(&link.ends[0], path), (&link.ends[1], &reversed)] {
            if end.words.is_empty() {
                continue;
            }
            let size = size_of(&end.words);
            let ([x, y], [dx, dy]) = along(path, 0.0);
            let reach = 4.0 + (size[0] / dx.abs()).min(size[1] / dy.abs()) / 2.0;
            let is_loop = link.ends[0].room == link.ends[1].room;
            let centre = if is_loop {
                path[path.len() / 2]
            } else {
                [x + dx * reach, y + dy * reach]
            };
            labels.push(Label {
                frame: Frame { centre, size },
                lines: end.words.clone(),
            });
        }
    }
    labels
}

/// Each goes where it and its name cover the least of `taken`, of the paths and of earlier doors.
pub fn doors(links: &[Link], paths: &[Vec<Spot>], mut taken: Vec<Frame>) -> Vec<Door> {
    let length = |path: &[Spot]| {
        path.windows(2)
            .map(|leg| distance(leg[0], leg[1]))
            .sum::<f32>()
    };
    let dots = paths.iter().flat_map(|path| {
        let dot = |step| Frame {
            centre: along(path, step as f32 * 6.0).0,
            size: [5.0; 2],
        };
        (0..(length(path) / 6.0) as u32).map(dot)
    });
    taken.extend(dots);
    let mut doors = Vec::new();
    for (link, path) in std::iter::zip(links, paths) {
        let Some(name) = &link.door else { continue };
        let lines = wrapped(name, DOOR_NAME_COLUMNS, DOOR_NAME_LINES);
        let size = size_of(&lines);
        let reach = Frame {
            centre: along(path, length(path) / 2.0).0,
            size: size.map(|side| length(path) + 2.0 * (side + DOOR_SIZE)),
        };
        let near: Vec<_> = taken
            .iter()
            .filter(|other| other.overlap(reach) > 0.0)
            .collect();
        let mut choices = Vec::new();
        for part in DOOR_PLACES {
            let (at, heading) = along(path, part * length(path));
            let bar = Frame {
                centre: at,
                size: [DOOR_SIZE; 2],
            };
            for [dx, dy] in [
                [0, -1],
                [1, 0],
                [0, 1],
                [-1, 0],
                [1, -1],
                [-1, 1],
                [1, 1],
                [-1, -1],
            ] {
                let gap = if dx * dy == 0 {
                    DOOR_SIZE
                } else {
                    DOOR_SIZE / 2.0
                };
                let shift =
                    |axis: usize, sign: i32| at[axis] + sign as f32 * (size[axis] + gap) / 2.0;
                let frame = Frame {
                    centre: [shift(0, dx), shift(1, dy)],
                    size,
                };
                let covered = near
                    .iter()
                    .map(|other| other.overlap(frame) + other.overlap(bar));
                let charge = covered.sum::<f32>()
                    + 150.0 * (part - 0.5).abs()
                    + (dx * dy).abs() as f32 * 8.0;
                choices.push((charge, bar, heading, frame));
            }
        }
        if let Some((_, bar, heading, frame)) =
            choices.into_iter().min_by(|a, b| a.0.total_cmp(&b.0))
        {
            taken.extend([bar, frame]);
            doors.push(Door {
                name: name.clone(),
                at: bar.centre,
                heading,
                label: Label { frame, lines },
            });
        }
    }
    doors
}

fn size_of(lines: &[String]) -> Spot {
    let widths = lines.iter().map(|line| text_width(line, SMALL_FONT));
    [
        widths.fold(0.0, f32::max) + 8.0,
        lines.len() as f32 * SMALL_FONT * LINE + 2.0,
    ]
}
