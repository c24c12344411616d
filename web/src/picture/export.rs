//! What the worker must be asked, to draw a pane's pictures as SVG documents.

use std::cell::RefCell;

use gloo::events::EventListener;
use lanescope_core::view::{Aim, Request};
use lanescope_protocol::Draw;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};
use yew::prelude::*;

use super::Controls;
use super::stage::element;

const EVENT: &str = "picture-export";

thread_local! {
    static QUESTIONS: RefCell<Vec<Draw>> = RefCell::default();
}

/// One question for each picture inside `pane`. Only a picture knows its size and where it has scrolled to.
pub fn export(pane: &Element) -> Vec<Draw> {
    let pictures = pane.query_selector_all(".picture").unwrap_throw();
    for picture in (0..pictures.length()).filter_map(|at| pictures.get(at)) {
        picture.dispatch_event(&Event::new(EVENT).unwrap_throw()).ok();
    }
    QUESTIONS.take()
}

#[hook]
pub(super) fn use_export(controls: &Controls, root: &NodeRef) {
    let root = root.clone();
    use_effect_with(controls.clone(), move |controls| {
        let controls = controls.clone();
        let listener = EventListener::new(&element(&root), EVENT, move |_| {
            let Some(request) = controls.request(Aim::Stay) else { return };
            let draw = Draw { frame: controls.pane.frame, request: Request { export: true, ..request } };
            QUESTIONS.with_borrow_mut(|questions| questions.push(draw));
        });
        move || drop(listener)
    });
}
