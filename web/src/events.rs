//! What the whole window listens for: keys, pastes, dropped files and new links.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions, EventListenerPhase};
use gloo::utils::window;
use js_sys::JsString;
use wasm_bindgen::prelude::*;
use web_sys::{ClipboardEvent, DataTransfer, DragEvent, Element, Event, KeyboardEvent};

use crate::app::App;
use crate::{activity, commands, opening};

const TEXT_FIELDS: &str =
    "textarea, [contenteditable], .cm-panels, input:not([type=checkbox], [type=file], [type=range])";

/// Also opens the first input.
pub fn listen(latest: Rc<RefCell<Option<App>>>) -> [EventListener; 6] {
    latest.borrow().iter().for_each(opening::first_input);
    let listen = |name, phase, handle: fn(&App, &Event)| {
        let (latest, options) = (latest.clone(), EventListenerOptions { phase, passive: false });
        EventListener::new_with_options(&window(), name, options, move |event| {
            let app = latest.borrow().clone();
            app.iter().for_each(|app| handle(app, event));
        })
    };
    [
        listen("keydown", EventListenerPhase::Bubble, |app, event| key(app, event.unchecked_ref())),
        listen("paste", EventListenerPhase::Bubble, |app, event| paste(app, event.unchecked_ref())),
        // Before the editor, which would insert the file at the pointer.
        listen("drop", EventListenerPhase::Capture, |app, event| drop_file(app, event.unchecked_ref())),
        listen("dragover", EventListenerPhase::Capture, |_, event| allow_drop(event.unchecked_ref())),
        listen("pointermove", EventListenerPhase::Capture, |_, _| activity::note_pointer()),
        listen("hashchange", EventListenerPhase::Bubble, |app, _| {
            opening::fragment(app);
        }),
    ]
}

fn is_within(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|target| target.closest(selector).is_ok_and(|found| found.is_some()))
}

fn key(app: &App, event: &KeyboardEvent) {
    if event.default_prevented() || app.model.dialog.is_some() {
        return;
    }
    let key = event.key();
    // Some keyboards need AltGr, which reports as Ctrl and Alt, or Option for brackets.
    let is_symbol = event.alt_key() && matches!(&*key, "[" | "]");
    let name = match () {
        _ if is_within(event, TEXT_FIELDS) && !(event.ctrl_key() || event.meta_key()) => return,
        _ if is_symbol => key,
        _ if event.alt_key() => return,
        _ if event.ctrl_key() || event.meta_key() => format!("Ctrl+{}", key.to_ascii_uppercase()),
        _ if is_within(event, "input[type=range]:not(.scrubber)") => return,
        // A list picks by first letter.
        _ if key.len() == 1 && is_within(event, "select") => return,
        _ => key,
    };
    if let Some(command) = commands::all().find(|command| command.key == name && !name.is_empty()) {
        event.prevent_default();
        (command.run)(app);
    }
}

fn paste(app: &App, event: &ClipboardEvent) {
    #[wasm_bindgen]
    extern "C" {
        type Clipboard;
        #[wasm_bindgen(method, js_name = getData)]
        fn get_data(this: &Clipboard, format: &str) -> JsString;
    }
    let is_elsewhere =
        event.default_prevented() || is_within(event, TEXT_FIELDS) || app.model.dialog.is_some();
    let Some(clipboard) = event.clipboard_data().filter(|_| !is_elsewhere) else { return };
    let text = clipboard.unchecked_ref::<Clipboard>().get_data("text/plain");
    match first_file(&clipboard) {
        Some(file) => opening::file(app, file),
        None if text.length() > 0 => opening::pasted(app, text),
        None => {}
    }
}

fn first_file(transfer: &DataTransfer) -> Option<web_sys::File> {
    transfer.files()?.get(0)
}

fn allow_drop(event: &DragEvent) {
    if event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0)) {
        event.prevent_default();
    }
}

fn drop_file(app: &App, event: &DragEvent) {
    if let Some(file) = event.data_transfer().as_ref().and_then(first_file) {
        event.prevent_default();
        event.stop_propagation();
        opening::file(app, file);
    }
}
