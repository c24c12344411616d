//! The elements of a pane, and the scene that they show.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::utils::{document, window};
use lanescope_core::view::{Aim, Anchor, Camera, Layer, Picture, Point, Scene, Size, Spot};
use lanescope_protocol::Draw;
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{Element, HtmlElement};
use yew::NodeRef;

#[derive(Default)]
pub struct Stage {
    pub scroller: NodeRef,
    pub extent: NodeRef,
    pub map: NodeRef,
    pub map_drawing: NodeRef,
    pub thumb: NodeRef,
    pub tip: NodeRef,
    shown: RefCell<Option<Rc<(Draw, Scene)>>>,
    /// As of the last resize or scroll: reading them from the DOM would force a layout.
    size: Cell<Size>,
    camera: Cell<Camera>,
    /// An aim that is repeated in each request until a scene has followed it.
    pending: Cell<Aim>,
    is_wanted: Cell<bool>,
    asked: RefCell<Option<Draw>>,
}

fn set_pixels(element: &Element, properties: &[(&str, f64)]) {
    let style = element.unchecked_ref::<HtmlElement>().style();
    for (name, pixels) in properties {
        style.set_property(name, &format!("{}px", pixels.round() as i64)).ok();
    }
}

pub fn element(node: &NodeRef) -> Element {
    node.cast().expect_throw("a pane's elements exist while it listens")
}

impl Stage {
    pub fn new(saved: Option<Camera>) -> Stage {
        let pending = Cell::new(if saved.is_some() { Aim::Stay } else { Aim::Start });
        Stage { camera: Cell::new(saved.unwrap_or_default()), pending, ..Stage::default() }
    }

    pub fn want(&self, aim: Aim) {
        if aim != Aim::Stay && self.pending.get() != Aim::Start {
            self.pending.set(aim);
        }
        self.is_wanted.set(true);
    }

    /// What to ask the worker. It changes only after `want`, never because an answer came.
    pub fn question(&self, make: impl FnOnce(Aim) -> Option<Draw>) -> Option<Draw> {
        if self.is_wanted.take() {
            self.asked.replace(make(self.pending.get()));
            self.settle();
        }
        self.asked.borrow().clone()
    }

    /// Drops the aim once the latest question has its answer. `Start` waits for something to look at.
    fn settle(&self) {
        let shown = self.shown.borrow();
        let Some((draw, scene)) = shown.as_deref() else { return };
        if self.asked.borrow().as_ref() == Some(draw)
            && !(scene.layers.is_empty() && draw.request.aim == Aim::Start)
        {
            self.pending.set(Aim::Stay);
        }
    }

    pub fn size(&self) -> Option<Size> {
        Some(self.size.get()).filter(|size| size.width > 0.0 && size.height > 0.0)
    }

    pub fn camera(&self) -> Camera {
        self.camera.get()
    }

    /// The zoom that has been asked for, whether or not it has arrived.
    pub fn zoom(&self) -> f64 {
        match self.pending.get() {
            Aim::LifeSize => 1.0,
            Aim::Zoom { to, .. } => to,
            _ => self.camera().zoom,
        }
    }

    pub fn has_focus(&self) -> bool {
        document()
            .active_element()
            .is_some_and(|active| self.scroller.get().is_some_and(|own| own == *active))
    }

    pub fn with_scene<T>(&self, read: impl FnOnce(&Scene) -> T) -> Option<T> {
        self.shown.borrow().as_ref().map(|shown| read(&shown.1))
    }

    /// Returns whether the size has changed.
    pub fn measure(&self) -> bool {
        let scroller = element(&self.scroller);
        let size = Size::new(scroller.client_width().into(), scroller.client_height().into());
        self.size.replace(size) != size
    }

    pub fn note_scroll(&self) {
        let scroller = element(&self.scroller);
        self.camera.set(Camera {
            x: scroller.scroll_left().into(),
            y: scroller.scroll_top().into(),
            ..self.camera()
        });
        self.place_thumb();
    }

    /// Whether the pane has scrolled beyond what its scene serves.
    pub fn is_stale(&self) -> bool {
        let Camera { x, y, .. } = self.camera();
        self.with_scene(|scene| !scene.layers.is_empty() && !scene.valid.holds(Point::new(x, y)))
            == Some(true)
    }

    pub fn show(&self, answer: Rc<(Draw, Scene)>) {
        let (Draw { request, .. }, scene) = &*answer;
        let old = self.shown.take();
        let extent = element(&self.extent);
        set_pixels(&extent, &[("width", scene.extent.width), ("height", scene.extent.height)]);
        show_layers(&extent, old.as_ref().map_or(&[], |old| &old.1.layers), &scene.layers);
        if old.as_ref().and_then(|old| old.1.minimap.as_ref()) != scene.minimap.as_ref() {
            element(&self.map_drawing).set_inner_html(scene.minimap.as_ref().map_or("", |map| &map.markup));
        }
        // The user may have scrolled on since asking, and is only moved if that was the point.
        let is_first = old.is_none_or(|old| old.1.layers.is_empty());
        let moves = is_first || request.aim != Aim::Stay && scene.camera != self.camera();
        if moves && !scene.layers.is_empty() {
            self.camera.set(scene.camera);
            element(&self.scroller).scroll_to_with_x_and_y(scene.camera.x, scene.camera.y);
        }
        // A graph that is fitted to its pane changes its zoom with the pane's size.
        if !scene.layers.is_empty() {
            self.camera.set(Camera {
                zoom: scene.camera.zoom,
                framing: scene.camera.framing,
                ..self.camera()
            });
        }
        self.shown.replace(Some(answer));
        self.settle();
        self.place_thumb();
        self.show_tip(None);
    }

    /// The aim that brought the pane to where it is, unless the user has moved on or asked for more.
    pub fn standing_aim(&self) -> Aim {
        let shown = self.shown.borrow();
        let stands =
            |(_, scene): &&(Draw, Scene)| scene.camera == self.camera() && self.pending.get() == Aim::Stay;
        match shown.as_deref().filter(stands).map(|(draw, _)| draw.request.aim) {
            Some(aim @ (Aim::Start | Aim::Step | Aim::Selection | Aim::Fit)) => aim,
            _ => Aim::Stay,
        }
    }

    /// How much smaller the minimap is than the picture, across and down.
    fn map_scale(&self) -> Option<(f64, f64)> {
        self.with_scene(|scene| {
            let map = scene.minimap.as_ref()?.area;
            Some((map.width / scene.extent.width, map.height / scene.extent.height))
        })?
    }

    /// The strip beside the lanes stands only for their height.
    fn map_pans_across(&self) -> bool {
        self.shown.borrow().as_ref().is_some_and(|shown| shown.0.request.picture != Picture::Lanes)
    }

    fn place_thumb(&self) {
        let Some((across, down)) = self.map_scale() else { return };
        let (thumb, camera, size) = (element(&self.thumb), self.camera(), self.size.get());
        thumb.toggle_attribute_with_force("hidden", down > 0.99).ok();
        set_pixels(&thumb, &[("top", camera.y * down), ("height", size.height * down)]);
        if self.map_pans_across() {
            set_pixels(&thumb, &[("left", camera.x * across), ("width", size.width * across)]);
        }
    }

    /// Centres the pane on what the minimap shows at `point`.
    pub fn scroll_to_map(&self, point: Point) {
        let Some((across, down)) = self.map_scale() else { return };
        let size = self.size.get();
        let x = if self.map_pans_across() { point.x / across - size.width / 2.0 } else { self.camera().x };
        element(&self.scroller).scroll_to_with_x_and_y(x, point.y / down - size.height / 2.0);
    }

    /// `point` is measured from the corner of the pane, or of the minimap.
    pub fn spot_at(&self, point: Point, on_map: bool) -> Option<Spot> {
        let Camera { x, y, .. } = self.camera();
        let place = |layer: &Layer| {
            let shift = layer.anchor.shift(Point::new(x, y));
            point.moved(shift.x, shift.y)
        };
        self.with_scene(|scene| {
            let layers = if on_map { scene.minimap.as_slice() } else { &scene.layers };
            let front = layers.iter().rfind(|layer| layer.area.holds(place(layer)))?;
            front.spot_at(place(front))
        })?
    }

    /// The point is the pointer's, in the window. The tip goes on the side that has more room.
    pub fn show_tip(&self, tip: Option<(&str, Point)>) {
        let element = element(&self.tip);
        element.set_text_content(tip.map(|(text, _)| text));
        let Some((_, at)) = tip else { return };
        let side =
            |at: f64, whole: Result<wasm_bindgen::JsValue, _>| match whole.ok().and_then(|it| it.as_f64()) {
                Some(whole) if at > whole * 0.55 => "calc(-100% - 10px)",
                _ => "14px",
            };
        let shift = format!("{} {}", side(at.x, window().inner_width()), side(at.y, window().inner_height()));
        element.unchecked_ref::<HtmlElement>().style().set_property("translate", &shift).ok();
        set_pixels(&element, &[("left", at.x), ("top", at.y)]);
    }
}

/// Replaces only the layers that changed. Their markup comes from `view`, which escapes all text.
fn show_layers(extent: &Element, mut old: &[Layer], layers: &[Layer]) {
    if !old.iter().map(|layer| layer.anchor).eq(layers.iter().map(|layer| layer.anchor)) {
        let holder = |layer: &Layer| match layer.anchor {
            Anchor::Body => r#"<div class="picture-layer"><div></div></div>"#,
            Anchor::Left => r#"<div class="picture-layer stuck-left"><div></div></div>"#,
            Anchor::Top => r#"<div class="picture-layer stuck-top"><div></div></div>"#,
            Anchor::Corner => r#"<div class="picture-layer stuck-left stuck-top"><div></div></div>"#,
        };
        extent.set_inner_html(&layers.iter().map(holder).collect::<String>());
        old = &[];
    }
    let holders = std::iter::successors(extent.first_element_child(), Element::next_element_sibling);
    for (position, (layer, drawing)) in
        layers.iter().zip(holders.filter_map(|it| it.first_element_child())).enumerate()
    {
        set_pixels(&drawing, &[("left", layer.area.x), ("top", layer.area.y)]);
        if old.get(position).is_none_or(|old| old.markup != layer.markup) {
            drawing.set_inner_html(&layer.markup);
        }
    }
}
