//! The boxes and edges that are worth drawing: those in view, and one for each pixel.

use super::diagram::{Diagram, Edge, Node, Places};
use super::lens::{Lens, Pixels};
use super::routes::Routes;
use crate::layout::Route;
use crate::mir::Block;
use crate::{Point, Rect, edges};

#[derive(Clone, Default)]
pub struct Sample {
    pub nodes: Vec<Node>,
    /// Each with its route on the screen.
    pub edges: Vec<(Edge, Route)>,
}

#[derive(Clone, Copy)]
pub struct Sampler<'a> {
    pub places: &'a Places,
    pub diagram: &'a Diagram,
    pub lens: Lens<'a>,
    /// The part of the screen that is drawn.
    pub area: Rect,
}

impl Sampler<'_> {
    pub fn all(self, routes: &Routes) -> Sample {
        let (lens, mut sample) = (self.lens, Sample::default());
        let [top, bottom] = [self.area.y, self.area.bottom()].map(|y| lens.place(Point::new(0.0, y)).y);
        let mut pixels = Pixels::default();
        for (at, &edge) in self.diagram.edges.iter().enumerate() {
            let route = routes.of(&self.places.lasting, at);
            if route.iter().all(|it| it.y < top - 1.0) || route.iter().all(|it| it.y > bottom + 1.0) {
                continue;
            }
            let span = Rect::between(lens.point(self.start(edge, route)), lens.point(route[route.len() - 1]));
            if lens.shows_code() || span.height >= 1.0 && pixels.is_free(span) {
                sample.edges.extend(self.on_screen(edge, route));
            }
        }
        let mut pixels = Pixels::default();
        let is_near = |node: &Node| {
            let cell = self.places.cell(*node);
            cell.y <= bottom && top <= cell.bottom()
        };
        let is_seen = |node: &Node| {
            let area = self.places.area(*node, lens);
            area.meets(self.area) && pixels.is_free(area)
        };
        sample.nodes.extend(self.diagram.nodes.iter().copied().filter(is_near).filter(is_seen));
        sample
    }

    /// The edges into and out of `block`.
    pub fn edges_of(self, block: Block, routes: &Routes) -> Vec<(Edge, Route)> {
        let own =
            self.diagram.edges.iter().enumerate().filter(|(_, edge)| edge.0 == block || edge.1 == block);
        own.filter_map(|(at, &edge)| self.on_screen(edge, routes.of(&self.places.lasting, at))).collect()
    }

    fn start(self, (from, ..): Edge, route: &Route) -> Point {
        route[0].moved(0.0, self.diagram.node(from).map_or(0.0, |node| node.height))
    }

    fn on_screen(self, edge: Edge, route: &Route) -> Option<(Edge, Route)> {
        let mut route = route.clone();
        route[0] = self.start(edge, &route);
        Some((edge, edges::on_screen(self.area, &route, |point| self.lens.point(point))?))
    }
}

/// A large graph as its pass found it. While several rows share a pixel, that is how it looks at every step.
pub struct Backdrop {
    diagram: Diagram,
    routes: Routes,
    /// With the zoom, one point of the graph on the screen, and the area that it is for.
    latest: Option<((f64, Point, Rect), Sample)>,
}

impl Backdrop {
    pub fn new(places: &Places, diagram: Diagram) -> Backdrop {
        Backdrop { routes: places.routes(&diagram), diagram, latest: None }
    }

    pub fn sample(&mut self, sampler: Sampler<'_>) -> Sample {
        let key = (sampler.lens.zoom, sampler.lens.point(Point::new(1.0, 0.0)), sampler.area);
        let kept = self.latest.take().filter(|(known, _)| *known == key).map(|(_, sample)| sample);
        let sample = kept.unwrap_or_else(|| Sampler { diagram: &self.diagram, ..sampler }.all(&self.routes));
        self.latest.insert((key, sample)).1.clone()
    }
}
