//! What a pane does on a resize, a scroll, the pointer and a key.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use lanescope_core::view::{Action, Aim, Point, Selection};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Element, Event, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};
use yew::prelude::*;

use super::Controls;
use super::stage::element;
use crate::activity::Busy;
use crate::browser::ResizeListener;

pub const ZOOM_STEP: f64 = 1.3;
/// A press that moves further than this pans, and is no click.
const DRAG_FROM: f64 = 4.0;

#[derive(Clone, Copy, Default)]
enum Press {
    #[default]
    None,
    /// With the picture's point that is under the pointer.
    Held(Point),
    Panning(Point),
}

type Handler = fn(&Controls, &Cell<Press>, &Event);

#[hook]
pub(super) fn use_listeners(controls: &Controls) {
    let latest = use_mut_ref(|| controls.clone());
    latest.replace(controls.clone());
    use_effect_with((), move |()| listen(latest));
}

/// Returns what stops the listening.
fn listen(latest: Rc<RefCell<Controls>>) -> impl FnOnce() {
    let controls = latest.borrow().clone();
    let (scroller, map) = (element(&controls.stage.scroller), element(&controls.stage.map));
    let press = Rc::new(Cell::default());
    let on = |target: &Element, name: &'static str, handle: Handler| {
        let (latest, press) = (latest.clone(), Rc::clone(&press));
        EventListener::new_with_options(
            target,
            name,
            EventListenerOptions::enable_prevent_default(),
            move |event| {
                let controls = latest.borrow().clone();
                handle(&controls, &press, event);
            },
        )
    };
    let listeners = [
        on(&scroller, "scroll", |controls, _, _| scrolled(controls)),
        on(&scroller, "wheel", |controls, _, event| wheel(controls, event.unchecked_ref())),
        on(&scroller, "keydown", |controls, _, event| key(controls, event.unchecked_ref())),
        on(&scroller, "pointerdown", |controls, press, event| {
            pressed(controls, press, event.unchecked_ref())
        }),
        on(&scroller, "pointermove", |controls, press, event| moved(controls, press, event.unchecked_ref())),
        on(&scroller, "click", |controls, press, event| clicked(controls, press, event.unchecked_ref())),
        on(&scroller, "pointerleave", |controls, _, _| controls.stage.show_tip(None)),
        on(&map, "pointerdown", |controls, _, event| on_map(controls, event.unchecked_ref())),
        on(&map, "pointermove", |controls, _, event| on_map(controls, event.unchecked_ref())),
        on(&map, "pointerleave", |controls, _, _| controls.stage.show_tip(None)),
    ];
    let resize = move || {
        let controls = latest.borrow().clone();
        if controls.stage.scroller.get().is_some() && controls.stage.measure() {
            controls.look(controls.stage.standing_aim());
        }
    };
    // Once this render has given all panes their share, but before the page comes to rest.
    let (first, busy) = (resize.clone(), Busy::begin());
    spawn_local(async move {
        first();
        drop(busy);
    });
    let resize = ResizeListener::new(&scroller, resize);
    move || drop((listeners, resize))
}

fn in_window(event: &MouseEvent) -> Point {
    Point::new(event.client_x().into(), event.client_y().into())
}

fn within(node: &NodeRef, event: &MouseEvent) -> Point {
    let bounds = element(node).get_bounding_client_rect();
    in_window(event).moved(-bounds.left(), -bounds.top())
}

fn scrolled(controls: &Controls) {
    controls.stage.note_scroll();
    controls.stage.show_tip(None);
    controls.save_camera();
    if controls.stage.is_stale() {
        controls.look(Aim::Stay);
    }
}

/// About the middle of the pane, unless a point is given.
pub(super) fn zoom(controls: &Controls, factor: f64, about: Option<Point>) {
    let size = controls.stage.size().unwrap_or_default();
    let about = about.unwrap_or(Point::new(size.width / 2.0, size.height / 2.0));
    controls.look(Aim::Zoom { to: controls.stage.zoom() * factor, about });
}

/// A pinch on a trackpad arrives as a wheel with Ctrl.
fn wheel(controls: &Controls, event: &WheelEvent) {
    if event.ctrl_key() || event.meta_key() {
        event.prevent_default();
        let factor = (-event.delta_y().clamp(-25.0, 25.0) / 100.0).exp();
        zoom(controls, factor, Some(within(&controls.stage.scroller, event)));
    }
}

fn key(controls: &Controls, event: &KeyboardEvent) {
    if event.ctrl_key() || event.meta_key() || event.alt_key() {
        return;
    }
    let (key, scroller) = (event.key(), element(&controls.stage.scroller));
    let action =
        controls.stage.with_scene(|scene| Some(scene.commands.iter().find(|it| it.key == key)?.action));
    match (&*key, event.shift_key(), action.flatten()) {
        ("ArrowLeft", true, _) => scroller.scroll_by_with_x_and_y(-80.0, 0.0),
        ("ArrowRight", true, _) => scroller.scroll_by_with_x_and_y(80.0, 0.0),
        ("ArrowUp", true, _) => scroller.scroll_by_with_x_and_y(0.0, -80.0),
        ("ArrowDown", true, _) => scroller.scroll_by_with_x_and_y(0.0, 80.0),
        ("+" | "=", ..) => zoom(controls, ZOOM_STEP, None),
        ("-", ..) => zoom(controls, 1.0 / ZOOM_STEP, None),
        ("0", ..) => controls.look(Aim::LifeSize),
        ("f", ..) => controls.look(Aim::Fit),
        (_, _, Some(action)) => controls.act(action),
        _ => return,
    }
    event.prevent_default();
}

fn pressed(controls: &Controls, press: &Cell<Press>, event: &PointerEvent) {
    let (at, camera) = (within(&controls.stage.scroller, event), controls.stage.camera());
    let is_on_picture = controls.stage.size().is_some_and(|size| at.x < size.width && at.y < size.height);
    // A finger scrolls natively.
    let may_pan = is_on_picture && event.button() == 0 && event.pointer_type() != "touch";
    press.set(if may_pan { Press::Held(at.moved(camera.x, camera.y)) } else { Press::None });
}

fn moved(controls: &Controls, press: &Cell<Press>, event: &PointerEvent) {
    let (stage, scroller) = (&controls.stage, element(&controls.stage.scroller));
    let (at, camera) = (within(&stage.scroller, event), stage.camera());
    match press.get() {
        Press::Held(held) if event.buttons() == 1 => {
            if (at.x + camera.x - held.x).abs().max((at.y + camera.y - held.y).abs()) > DRAG_FROM {
                press.set(Press::Panning(held));
                scroller.set_pointer_capture(event.pointer_id()).ok();
                scroller.class_list().add_1("panning").ok();
            }
        }
        Press::Panning(held) if event.buttons() == 1 => {
            scroller.scroll_to_with_x_and_y(held.x - at.x, held.y - at.y)
        }
        _ => {
            let spot = stage.spot_at(at, false);
            scroller.class_list().remove_1("panning").ok();
            scroller
                .class_list()
                .toggle_with_force("pointing", spot.as_ref().is_some_and(|spot| !spot.hover.is_empty()))
                .ok();
            stage.show_tip(spot.as_ref().map(|spot| (&*spot.hover, in_window(event))));
        }
    }
}

fn clicked(controls: &Controls, press: &Cell<Press>, event: &MouseEvent) {
    if matches!(press.take(), Press::Panning(_)) {
        element(&controls.stage.scroller).class_list().remove_1("panning").ok();
        return;
    }
    let at = within(&controls.stage.scroller, event);
    let spot = controls.stage.spot_at(at, false);
    match spot.map_or(Action::Select(Selection::default()), |spot| spot.click) {
        Action::Select(selection) if selection.inst.is_some() && event.detail() == 2 => {
            controls.pane.on_why.emit(selection)
        }
        Action::Select(Selection { block: Some(_), .. })
            if event.detail() == 2 && controls.stage.zoom() < 1.0 =>
        {
            controls.look(Aim::Zoom { to: 1.0, about: at })
        }
        action => controls.act(action),
    }
}

fn on_map(controls: &Controls, event: &PointerEvent) {
    let (stage, at) = (&controls.stage, within(&controls.stage.map, event));
    if event.buttons() == 1 {
        element(&stage.map).set_pointer_capture(event.pointer_id()).ok();
        stage.scroll_to_map(at);
    } else {
        stage.show_tip(stage.spot_at(at, true).as_ref().map(|spot| (&*spot.hover, in_window(event))));
    }
}
