//! From the graph's places to the screen.
//!
//! Near life size that is a plain zoom. Further out the code is gone and only the shape counts, so the rows
//! become equally high and the graph keeps the pane's width.

use rustc_hash::FxHashSet;

use crate::edges::DETAIL_ZOOM;
use crate::layout::Layout;
use crate::viewport::{Space, Viewport};
use crate::{Aim, Framing, Point, Rect, Request, Size};

/// From here down all rows are equally high. A graph that fits above it opens on its code.
const SHAPE_ZOOM: f64 = 0.3;
/// The most that a box is stretched to, when it has only its name.
const NAME_WIDTH: f64 = 110.0;
pub const LEAST_READABLE: f64 = 0.65;

#[derive(Clone, Copy)]
pub struct Lens<'a> {
    layout: &'a Layout,
    pub zoom: f64,
    across: f64,
    /// Centres a graph that is narrower than the pane.
    left: f64,
}

impl<'a> Lens<'a> {
    pub fn new(layout: &'a Layout, pane: Size, zoom: f64) -> Lens<'a> {
        let width = layout.size().width;
        let stretched = ((pane.width - 1.0) / width).min(NAME_WIDTH / layout.node_width()).min(DETAIL_ZOOM);
        let across = zoom.max(stretched);
        Lens { layout, zoom, across, left: ((pane.width - 1.0 - width * across) / 2.0).max(0.0).floor() }
    }

    /// `needs_code` says that the step is about an instruction, and that no other picture shows it.
    pub fn aimed(layout: &'a Layout, request: &Request, needs_code: bool) -> (Lens<'a>, Framing) {
        let (space, size) = (Space::graph(layout.size()), layout.size());
        let fit = space.fit(request.size);
        let readable = ((request.size.width - 1.0) / size.width).clamp(LEAST_READABLE, 1.0);
        let framing = match request.aim {
            Aim::Start => Framing::Opening,
            _ => request.framing(),
        };
        let (zoom, framing) = match framing {
            Framing::Opening if fit >= SHAPE_ZOOM => (readable, framing),
            Framing::Opening if needs_code => (1.0, Framing::Free),
            Framing::Opening | Framing::Whole => (fit, framing),
            Framing::Free => (space.zoom(request).max(fit.min(SHAPE_ZOOM)), framing),
        };
        (Lens::new(layout, request.size, space.allowed(zoom)), framing)
    }

    pub fn shows_code(self) -> bool {
        self.zoom >= DETAIL_ZOOM
    }

    /// Whether rows are so low that no single box can be made out.
    pub fn is_dense(self) -> bool {
        self.evenness() == 1.0 && 2.0 * self.layout.size().height * self.zoom < self.layout.row_count() as f64
    }

    /// From 0 for rows of their own heights, to 1 for equal ones.
    pub fn evenness(self) -> f64 {
        ((DETAIL_ZOOM - self.zoom) / (DETAIL_ZOOM - SHAPE_ZOOM)).clamp(0.0, 1.0)
    }

    pub fn point(self, Point { x, y }: Point) -> Point {
        let shift = if self.shows_code() { 0.0 } else { self.evenness() * (self.layout.evened(y) - y) };
        Point::new(self.left + x * self.across, (y + shift) * self.zoom)
    }

    pub fn rect(self, rect: Rect) -> Rect {
        Rect::between(
            self.point(Point::new(rect.x, rect.y)),
            self.point(Point::new(rect.right(), rect.bottom())),
        )
    }

    /// The place that is drawn at `point`.
    pub fn place(self, point: Point) -> Point {
        let (mut low, mut high) = (0.0, self.layout.size().height);
        while high - low > 0.01 {
            let middle = f64::midpoint(low, high);
            *if self.point(Point::new(0.0, middle)).y < point.y { &mut low } else { &mut high } = middle;
        }
        Point::new((point.x - self.left) / self.across, high)
    }

    /// `target` is on the screen.
    pub fn viewport(self, request: &Request, framing: Framing, target: Option<Rect>) -> Viewport {
        let (size, old) = (self.layout.size(), request.camera);
        let corner = match request.aim {
            Aim::Start | Aim::Fit => Point::default(),
            Aim::LifeSize | Aim::Zoom { .. } => {
                let about = request.pivot();
                let held = Lens::new(self.layout, request.size, old.zoom).place(about.moved(old.x, old.y));
                self.point(held).moved(-about.x, -about.y)
            }
            Aim::Stay | Aim::Step | Aim::Selection => Point::new(old.x, old.y),
        };
        let extent = Size::new(self.left + size.width * self.across, size.height * self.zoom);
        let mut viewport = Viewport::at(request, corner, self.zoom, extent, framing);
        if let Some(target) = target {
            viewport.show_down(target.y..target.bottom());
            viewport.show_across(target.x..target.right());
        }
        viewport.keep_inside();
        viewport
    }
}

/// In the shape of a very large graph, many boxes and edges fall on the same pixels, and one of them is enough.
#[derive(Default)]
pub struct Pixels(FxHashSet<u64>);

impl Pixels {
    /// Whether nothing else has taken this place, which is then taken.
    pub fn is_free(&mut self, area: Rect) -> bool {
        let place = [area.x / 3.0, area.y, area.height / 2.0];
        self.0.insert(place.into_iter().fold(0, |key: u64, part| key.rotate_left(24) ^ part as u64))
    }
}
