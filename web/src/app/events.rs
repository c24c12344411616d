//! What the whole window listens for: keys, pastes, files, the tab's history, and the page's end.

use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions, EventListenerPhase};
use gloo::utils::{document, window};
use js_sys::JsString;
use lanescope_model::layout::Room;
use lanescope_model::{Action, Focus};
use wasm_bindgen::prelude::*;
use web_sys::{ClipboardEvent, DataTransfer, DragEvent, Element, Event, HtmlInputElement, KeyboardEvent};

use super::store::Store;
use super::{opening, second_input, source_files};
use crate::screen::Screen;
use crate::{activity, commands, glue};

const TEXT_FIELDS: &str =
    "textarea, [contenteditable], .cm-panels, input:not([type=checkbox], [type=file], [type=range])";

/// `screen` gives the latest.
pub fn listen(store: &Rc<Store>, screen: impl Fn() -> Option<Screen> + 'static) -> Vec<EventListener> {
    let on = |phase| EventListenerOptions { phase, passive: false };
    // These come before the editor, which would insert a paste or a file where its cursor was.
    let listen = |name, handle: fn(&Rc<Store>, &Event)| {
        let (store, options) = (store.clone(), on(EventListenerPhase::Capture));
        EventListener::new_with_options(&window(), name, options, move |event| handle(&store, event))
    };
    let keys = move |event: &Event| screen().iter().for_each(|screen| key(screen, event.unchecked_ref()));
    resize(store);
    vec![
        listen("resize", |store, _| resize(store)),
        EventListener::new_with_options(&window(), "keydown", on(EventListenerPhase::Bubble), keys),
        listen("paste", |store, event| paste(store, event.unchecked_ref())),
        listen("change", pick_file),
        listen("drop", |store, event| drop_file(store, event.unchecked_ref())),
        listen("dragover", |_, event| allow_drop(event.unchecked_ref())),
        listen("pointermove", |_, _| activity::note_pointer()),
        listen("popstate", |store, _| opening::arrive(store)),
        listen("beforeunload", leave),
        listen("pagehide", leave),
        listen("visibilitychange", leave),
    ]
}

fn resize(store: &Rc<Store>) {
    let [width, height] = [window().inner_width(), window().inner_height()]
        .map(|pixels| pixels.ok().and_then(|pixels| pixels.as_f64()).unwrap_or_default());
    let room = Room::of(width, height);
    if store.model().room != room {
        store.act(Action::Resize(room));
    }
}

fn is_within(element: Option<&Element>, selector: &str) -> bool {
    element.is_some_and(|element| element.closest(selector).is_ok_and(|found| found.is_some()))
}

/// The browser asks before it leaves a long text that is not yet saved.
fn leave(store: &Rc<Store>, event: &Event) {
    store.gather();
    if !glue::write_visit() && event.type_() == "beforeunload" {
        event.prevent_default();
    }
}

fn is_menu_open() -> bool {
    document().query_selector(":popover-open").is_ok_and(|menu| menu.is_some())
}

fn key(screen: &Screen, event: &KeyboardEvent) {
    if event.default_prevented() || screen.model.dialog.is_some() || is_menu_open() {
        return;
    }
    let (key, target) = (event.key(), event.target().and_then(|target| target.dyn_into::<Element>().ok()));
    // Some keyboards need AltGr, which reports as Ctrl and Alt, or Option for brackets.
    let is_symbol = event.alt_key() && matches!(&*key, "[" | "]" | "{" | "}");
    let is_on_slider = is_within(target.as_ref(), "input[type=range]:not(.scrubber)");
    let name = match () {
        _ if is_within(target.as_ref(), TEXT_FIELDS) && !(event.ctrl_key() || event.meta_key()) => return,
        _ if is_symbol => key,
        _ if event.alt_key() => return,
        _ if event.ctrl_key() || event.meta_key() => format!("Ctrl+{}", key.to_ascii_uppercase()),
        _ if is_on_slider && key == "Escape" => {
            return target.iter().for_each(|slider| drop(slider.unchecked_ref::<HtmlInputElement>().blur()));
        }
        // Its own keys, such as the arrows, have names.
        _ if is_on_slider && key.len() > 1 => return,
        // A list picks by first letter.
        _ if key.len() == 1 && is_within(target.as_ref(), "select") => return,
        _ => key,
    };
    if let Some(command) = commands::all().find(|command| command.key == name && !name.is_empty()) {
        event.prevent_default();
        (command.run)(screen);
    }
}

fn paste(store: &Rc<Store>, event: &ClipboardEvent) {
    #[wasm_bindgen]
    extern "C" {
        type Clipboard;
        #[wasm_bindgen(method, js_name = getData)]
        fn get_data(this: &Clipboard, format: &str) -> JsString;
    }
    let focus = focus(store);
    let is_second = is_within(document().active_element().as_ref(), second_input::PLACE);
    let Some(clipboard) = event.clipboard_data().filter(|_| is_second || store.model().takes_paste(focus))
    else {
        return;
    };
    event.prevent_default();
    event.stop_propagation();
    let text = || clipboard.unchecked_ref::<Clipboard>().get_data("text/plain").into();
    match first_file(&clipboard) {
        Some(file) if is_second => second_input::open_file(store, file),
        Some(file) => opening::open_file(store, file),
        None if is_second => second_input::paste(store, text()),
        None => store.act(Action::Paste(text(), focus)),
    }
}

/// Not the event's target: that is where the caret was last, even in an editor that has been left.
fn focus(store: &Store) -> Focus {
    let active = document().active_element();
    let is_in = |selector| is_within(active.as_ref(), selector);
    match () {
        _ if is_in(".editor .cm-content") && store.editing.editor.is_all_selected() => Focus::WholeSource,
        _ if is_in(TEXT_FIELDS) => Focus::Field,
        _ if is_in("#pane-changes") => Focus::Changes,
        _ => Focus::Elsewhere,
    }
}

fn pick_file(store: &Rc<Store>, event: &Event) {
    let Some(input) = event.target().and_then(|target| target.dyn_into::<HtmlInputElement>().ok()) else {
        return;
    };
    if let Some(file) = input.files().and_then(|files| files.get(0)) {
        let is_second = is_within(Some(&input), second_input::PLACE);
        if is_second {
            second_input::open_file(store, file)
        } else {
            opening::open_file(store, file)
        }
        // So that picking the same file again, after it has changed on disk, opens it again.
        input.set_value("");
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

fn drop_file(store: &Rc<Store>, event: &DragEvent) {
    if let Some(file) = event.data_transfer().as_ref().and_then(first_file) {
        event.prevent_default();
        event.stop_propagation();
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        if is_within(target.as_ref(), "[data-view=program]") {
            source_files::add(store, file, opening::open_input);
        } else if is_within(target.as_ref(), ".comparison") {
            second_input::open_file(store, file);
        } else {
            opening::open_file(store, file);
        }
    }
}
