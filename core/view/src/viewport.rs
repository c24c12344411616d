//! Points the camera, and says which part of a picture to draw.

use std::ops::Range;

use super::{Aim, Camera, Framing, Point, Rect, Request, Scene, Size};

/// Firefox lays out nothing larger than 17.8 million pixels.
const MAX_PIXELS: f64 = 16e6;
/// What is drawn around the visible part, to cover the wait for the next scene while scrolling.
const SCROLLING_MARGIN: Size = Size::new(400.0, 640.0);
/// A step or a new input is most often followed by a step, and the browser pays for each row.
const STEPPING_MARGIN: Size = Size::new(60.0, 40.0);

/// What is brought into view stays this far from the edges, both together.
pub const PADDING: f64 = 32.0;

/// The room that a picture takes.
#[derive(Clone, Copy)]
pub struct Space {
    /// At zoom 1, without the rulers.
    size: Size,
    /// The sticky strips at the left and the top, which keep their size.
    rulers: Size,
    /// A table only changes the height of its rows.
    is_table: bool,
    zooms: (f64, f64),
}

impl Space {
    pub fn graph(size: Size) -> Space {
        Space { size, rulers: Size::default(), is_table: false, zooms: (0.0001, 2.0) }
    }

    pub fn table(size: Size, rulers: Size, least_zoom: f64) -> Space {
        Space { size, rulers, is_table: true, zooms: (least_zoom, 1.5) }
    }

    fn across(self, zoom: f64) -> f64 {
        if self.is_table { 1.0 } else { zoom }
    }

    fn fits_width(self, pane: Size) -> f64 {
        self.across((pane.width - 1.0) / self.size.width)
    }

    pub fn fit(self, pane: Size) -> f64 {
        self.fits_width(pane).min((pane.height - self.rulers.height - 1.0) / self.size.height).min(1.0)
    }

    pub fn allowed(self, zoom: f64) -> f64 {
        let most = self.zooms.1.min(MAX_PIXELS / self.size.height);
        ((zoom * 1e4 + 1e-6).floor() / 1e4).max(self.zooms.0).min(most)
    }

    pub fn zoom(self, request: &Request) -> f64 {
        self.allowed(match request.aim {
            _ if request.framing() == Framing::Whole => self.fit(request.size),
            Aim::Start => self.fits_width(request.size).clamp(0.8, 1.0),
            Aim::LifeSize => 1.0,
            Aim::Zoom { to, .. } => to,
            _ => request.camera.zoom,
        })
    }
}

/// What the pane shows, in screen pixels from the picture's corner.
#[derive(Clone, Copy)]
pub struct Viewport {
    pub visible: Rect,
    pub zoom: f64,
    pub extent: Size,
    pub rulers: Size,
    margin: Size,
    framing: Framing,
}

impl Viewport {
    /// `target` is where the step or the selection lies in `space`, if the request aims at one.
    pub fn new(request: &Request, space: Space, target: Option<Rect>) -> Viewport {
        let (zoom, old, rulers) = (space.zoom(request), request.camera, space.rulers);
        let across = space.across(zoom);
        let extent =
            Size::new(rulers.width + space.size.width * across, rulers.height + space.size.height * zoom);
        let corner = match request.aim {
            Aim::Start | Aim::Fit => Point::default(),
            Aim::LifeSize | Aim::Zoom { .. } => {
                let about = request.pivot();
                let keep = |scroll: f64, at: f64, ratio: f64| (scroll + at) * ratio - at;
                let ratio = zoom / old.zoom;
                Point::new(
                    keep(old.x, about.x - rulers.width, space.across(ratio)),
                    keep(old.y, (about.y - rulers.height).max(0.0), ratio),
                )
            }
            Aim::Stay | Aim::Step | Aim::Selection => Point::new(old.x, old.y),
        };
        let mut viewport =
            Viewport { rulers, ..Viewport::at(request, corner, zoom, extent, request.framing()) };
        if let Some(target) = target {
            viewport.show_down(target.y * zoom..target.bottom() * zoom);
            if !space.is_table {
                viewport.show_across(target.x * zoom..target.right() * zoom);
            }
        }
        viewport.keep_inside();
        viewport
    }

    /// With no rulers.
    pub fn at(request: &Request, corner: Point, zoom: f64, extent: Size, framing: Framing) -> Viewport {
        let visible = Rect::new(corner.x, corner.y, request.size.width, request.size.height);
        let margin =
            if matches!(request.aim, Aim::Start | Aim::Step) { STEPPING_MARGIN } else { SCROLLING_MARGIN };
        Viewport { visible, zoom, extent, rulers: Size::default(), margin, framing }
    }

    /// `span` is measured from below the ruler.
    pub fn show_down(&mut self, span: Range<f64>) {
        self.visible.y = scroll_to_show(self.visible.y, self.visible.height - self.rulers.height, span);
    }

    pub fn show_across(&mut self, span: Range<f64>) {
        let (ruler, room) = (self.rulers.width, self.visible.width - self.rulers.width);
        self.visible.x = scroll_to_show(self.visible.x, room, span.start - ruler..span.end - ruler);
    }

    pub fn keep_inside(&mut self) {
        let Rect { x, y, width, height } = self.visible;
        self.visible.x = x.min(self.extent.width - width).max(0.0).round();
        self.visible.y = y.min(self.extent.height - height).max(0.0).round();
    }

    /// The visible part and its margin.
    pub fn drawn(&self) -> Rect {
        let (width, height) =
            (self.extent.width.max(self.visible.width), self.extent.height.max(self.visible.height));
        self.visible.grown(self.margin.width, self.margin.height).clipped(Rect::new(0.0, 0.0, width, height))
    }

    /// The rows that lie in `area`, of `count` that are each `height` high on the screen.
    pub fn rows(&self, area: Rect, height: f64, count: usize) -> Range<usize> {
        let row = |y: f64| (y - self.rulers.height) / height;
        (row(area.y) as usize).min(count)..(row(area.bottom()).ceil() as usize).min(count)
    }

    /// Those that are on the screen, and not beneath the top ruler.
    pub fn visible_rows(&self, height: f64, count: usize) -> Range<usize> {
        let (visible, ruler) = (self.visible, self.rulers.height);
        self.rows(
            Rect { y: visible.y + ruler, height: (visible.height - ruler).max(0.0), ..visible },
            height,
            count,
        )
    }

    /// A scene with no layers yet.
    pub fn scene(&self) -> Scene {
        let Rect { x, y, .. } = self.visible;
        // How far the pane scrolls before it asks again.
        let slack = self.margin.height / 5.0;
        let (camera, valid) = (
            Camera { x, y, zoom: self.zoom, framing: self.framing },
            Rect::new(x, y, 0.0, 0.0).grown(slack, slack),
        );
        Scene { extent: self.extent, camera, valid, ..Scene::default() }
    }
}

/// Stays put if `span` is in view, and otherwise centres it, or shows its start if it is too long.
fn scroll_to_show(scroll: f64, room: f64, span: Range<f64>) -> f64 {
    let length = (span.end - span.start).min(room - PADDING).max(0.0);
    let is_in_view = scroll <= span.start && span.start + length <= scroll + room;
    if is_in_view { scroll } else { span.start - (room - length) / 2.0 }
}
