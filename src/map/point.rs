//! A place or a step on a grid. `y` grows southward.

use std::ops::{Add, Mul, Neg, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

pub const fn point(x: i32, y: i32) -> Point {
    Point { x, y }
}

/// Clockwise from north.
pub const COMPASS: [Point; 8] = [
    point(0, -1),
    point(1, -1),
    point(1, 0),
    point(1, 1),
    point(0, 1),
    point(-1, 1),
    point(-1, 0),
    point(-1, -1),
];

impl Point {
    pub fn signum(self) -> Point {
        point(self.x.signum(), self.y.signum())
    }

    pub fn scaled(self, by: Point) -> Point {
        point(self.x * by.x, self.y * by.y)
    }

    /// In a king's moves.
    pub fn steps(self) -> i32 {
        self.x.abs().max(self.y.abs())
    }

    /// In tenths, along the eight directions.
    pub fn length(self) -> i32 {
        10 * self.steps() + 4 * self.x.abs().min(self.y.abs())
    }

    /// The points strictly between the two, one for each step.
    pub fn line_to(self, end: Point) -> impl Iterator<Item = Point> {
        let (span, steps) = (end - self, (end - self).steps());
        let part = move |whole: i32, step: i32| (2 * whole * step + steps).div_euclid(2 * steps);
        (1..steps).map(move |step| self + point(part(span.x, step), part(span.y, step)))
    }

    /// The points at just so many steps from this one.
    pub fn ring(self, radius: i32) -> impl Iterator<Item = Point> {
        let row = move |y: i32| {
            let stride = if y.abs() == radius { 1 } else { 2 * radius };
            (-radius..=radius)
                .rev()
                .step_by(stride as usize)
                .map(move |x| self + point(x, y))
        };
        (-radius..=radius).flat_map(row)
    }
}

/// The corners of the smallest rectangle around the points.
pub fn bounds(points: impl IntoIterator<Item = Point>) -> (Point, Point) {
    let join = |(low, high): (Point, Point), (next, _): (Point, Point)| {
        (
            point(low.x.min(next.x), low.y.min(next.y)),
            point(high.x.max(next.x), high.y.max(next.y)),
        )
    };
    points
        .into_iter()
        .map(|each| (each, each))
        .reduce(join)
        .unwrap_or_default()
}

impl Add for Point {
    type Output = Point;
    fn add(self, other: Point) -> Point {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Point;
    fn sub(self, other: Point) -> Point {
        self + -other
    }
}

impl Neg for Point {
    type Output = Point;
    fn neg(self) -> Point {
        self * -1
    }
}

impl Mul<i32> for Point {
    type Output = Point;
    fn mul(self, factor: i32) -> Point {
        point(self.x * factor, self.y * factor)
    }
}
