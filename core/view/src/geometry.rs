//! Points and rectangles, in pixels. `y` grows downwards.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Point {
    pub const fn new(x: f64, y: f64) -> Point {
        Point { x, y }
    }

    pub fn moved(self, x: f64, y: f64) -> Point {
        Point::new(self.x + x, self.y + y)
    }
}

impl Size {
    pub const fn new(width: f64, height: f64) -> Size {
        Size { width, height }
    }
}

impl Rect {
    pub const fn new(x: f64, y: f64, width: f64, height: f64) -> Rect {
        Rect { x, y, width, height }
    }

    pub fn between(a: Point, b: Point) -> Rect {
        Rect::new(a.x.min(b.x), a.y.min(b.y), (a.x - b.x).abs(), (a.y - b.y).abs())
    }

    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn centre(self) -> Point {
        Point::new(self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn grown(self, x: f64, y: f64) -> Rect {
        Rect::new(self.x - x, self.y - y, self.width + 2.0 * x, self.height + 2.0 * y)
    }

    /// The smallest rectangle that holds both.
    pub fn with(self, other: Rect) -> Rect {
        let start = Point::new(self.x.min(other.x), self.y.min(other.y));
        Rect::between(start, Point::new(self.right().max(other.right()), self.bottom().max(other.bottom())))
    }

    pub fn scaled(self, by: f64) -> Rect {
        Rect::new(self.x * by, self.y * by, self.width * by, self.height * by)
    }

    /// The point of this rectangle that is nearest to `point`.
    pub fn nearest(self, point: Point) -> Point {
        Point::new(point.x.min(self.right()).max(self.x), point.y.min(self.bottom()).max(self.y))
    }

    /// Empty, and on the edge of `bounds`, if the two do not meet.
    pub fn clipped(self, bounds: Rect) -> Rect {
        let (start, end) = (Point::new(self.x, self.y), Point::new(self.right(), self.bottom()));
        Rect::between(bounds.nearest(start), bounds.nearest(end))
    }

    pub fn holds(self, point: Point) -> bool {
        self.nearest(point) == point
    }

    pub fn meets(self, other: Rect) -> bool {
        self.x < other.right() && other.x < self.right() && self.y < other.bottom() && other.y < self.bottom()
    }
}
