//! Geometry in pixels, and the room that text takes.

/// The width of a letter and the height of a line, as parts of the font's size. Fonts differ, so
/// these are generous.
pub const LETTER: f32 = 0.58;
pub const LINE: f32 = 1.2;

pub const SMALL_FONT: f32 = 10.0;

pub type Spot = [f32; 2];

#[derive(Clone, Copy)]
pub struct Frame {
    pub centre: Spot,
    pub size: Spot,
}

impl Frame {
    /// The area that the two share.
    pub fn overlap(self, other: Frame) -> f32 {
        let shared = |axis: usize| {
            let (own, theirs) = (self.size[axis], other.size[axis]);
            let apart = (self.centre[axis] - other.centre[axis]).abs();
            ((own + theirs) / 2.0 - apart).clamp(0.0, own.min(theirs))
        };
        shared(0) * shared(1)
    }
}

/// The spot so far along a path, and the path's direction there.
pub fn along(path: &[Spot], mut left: f32) -> (Spot, Spot) {
    let mut reached = (path[0], [1.0, 0.0]);
    for leg in path.windows(2).filter(|leg| leg[0] != leg[1]) {
        let length = distance(leg[0], leg[1]);
        let step = [0, 1].map(|axis| (leg[1][axis] - leg[0][axis]) / length);
        reached = (
            [0, 1].map(|axis| leg[0][axis] + step[axis] * left.min(length)),
            step,
        );
        if left <= length {
            break;
        }
        left -= length;
    }
    reached
}

pub fn distance(a: Spot, b: Spot) -> f32 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

pub fn wrapped(words: &str, columns: usize, most_lines: usize) -> Vec<String> {
    let mut lines: Vec<String> = textwrap::wrap(words, columns)
        .into_iter()
        .map(String::from)
        .collect();
    lines.retain(|line| !line.is_empty());
    if lines.len() > most_lines {
        lines.truncate(most_lines);
        lines[most_lines - 1].push('…');
    }
    lines
}

pub fn text_width(words: &str, size: f32) -> f32 {
    textwrap::core::display_width(words) as f32 * size * LETTER
}
