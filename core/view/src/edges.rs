//! Draws the routes of a graph's layout.

use super::canvas::{Canvas, Ink};
use super::layout::Route;
use super::{Action, Point, Rect};

/// Below this zoom a node shows only its name, and an edge is a bare line.
pub const DETAIL_ZOOM: f64 = 0.55;

/// The inks of a line and of its arrowhead.
#[derive(Clone, Copy)]
pub struct Stroke(pub Ink, pub Ink);

const HEAD: Ink = Ink(12, "head");
const VIOLET_HEAD: Ink = Ink(13, "head violet");
const CHOSEN_HEAD: Ink = Ink(15, "head chosen");
pub const SOLID: Stroke = Stroke(Ink(11, "edge"), HEAD);
pub const DASHED: Stroke = Stroke(Ink(11, "edge dashed"), HEAD);
pub const VIOLET: Stroke = Stroke(Ink(12, "edge violet"), VIOLET_HEAD);
pub const VIOLET_DASHED: Stroke = Stroke(Ink(12, "edge violet dashed"), VIOLET_HEAD);
pub const FAINT: Stroke = Stroke(Ink(11, "edge faint"), HEAD);
pub const THICK: Stroke = Stroke(Ink(11, "edge thick"), HEAD);
pub const CHOSEN: Stroke = Stroke(Ink(14, "edge chosen"), CHOSEN_HEAD);
pub const CHOSEN_DASHED: Stroke = Stroke(Ink(14, "edge chosen dashed"), CHOSEN_HEAD);

/// The route on the screen, if any of it lies in `area`.
pub fn on_screen(area: Rect, route: &Route, to_screen: impl Fn(Point) -> Point) -> Option<Route> {
    let points = route.iter().map(|&point| to_screen(point));
    let is_seen =
        points.clone().zip(points.clone().skip(1)).any(|(from, to)| Rect::between(from, to).meets(area));
    is_seen.then(|| points.collect())
}

pub fn draw(
    canvas: &mut Canvas,
    route: &Route,
    zoom: f64,
    stroke: Stroke,
    click: Action,
    hover: impl Fn() -> String,
) {
    if zoom < DETAIL_ZOOM {
        return canvas.route(stroke.0, route, 0.0);
    }
    let mut line = route.clone();
    if let Some(tip) = line.last_mut() {
        canvas.glyph(stroke.1, *tip, "l-3.5-6.5h7z");
        tip.y -= 4.0;
    }
    canvas.route(stroke.0, &line, 6.0 * zoom);
    for pair in route.windows(2) {
        canvas.spot(Rect::between(pair[0], pair[1]).grown(3.0, 3.0), click, &hover);
    }
}
