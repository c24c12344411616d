//! Small services of the browser.

use futures_channel::oneshot;
use gloo::file::{Blob, ObjectUrl};
use gloo::timers::callback::Timeout;
use gloo::utils::{document, document_element, window};
use js_sys::Array;
use lanescope_protocol::{LargeLog, Text};
use wasm_bindgen::closure::Closure;
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{
    Element, HtmlAnchorElement, HtmlElement, ResizeObserver, ScrollIntoViewOptions, ScrollLogicalPosition,
};
use yew::NodeRef;

/// The element that holds the app, and whose `data-` attributes scripts may rely on.
pub fn root() -> Element {
    document().get_element_by_id("app").expect_throw("index.html has no #app")
}

pub fn set_root_attribute(name: &str, value: &str) {
    let root = root();
    if root.get_attribute(name).as_deref() != Some(value) {
        root.set_attribute(name, value).expect_throw("the attribute's name is valid");
    }
}

/// Ends just before the browser next paints.
pub async fn next_frame() {
    let (sender, receiver) = oneshot::channel();
    let _request = gloo::render::request_animation_frame(move |_| {
        sender.send(()).ok();
    });
    receiver.await.ok();
}

/// Listens until it is dropped.
pub struct ResizeListener {
    observer: ResizeObserver,
    _handler: Closure<dyn Fn()>,
}

impl ResizeListener {
    pub fn new(element: &Element, handler: impl Fn() + 'static) -> ResizeListener {
        let handler = Closure::<dyn Fn()>::new(handler);
        let observer = ResizeObserver::new(handler.as_ref().unchecked_ref()).unwrap_throw();
        observer.observe(element);
        ResizeListener { observer, _handler: handler }
    }
}

impl Drop for ResizeListener {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

/// Hands `content` to the user as a file.
pub fn download(name: &str, content: &Blob) {
    let url = ObjectUrl::from(content.clone());
    let anchor: HtmlAnchorElement = document().create_element("a").unwrap_throw().unchecked_into();
    anchor.set_href(&url);
    anchor.set_download(name);
    anchor.click();
    // The download reads the URL after `click` has returned.
    Timeout::new(60_000, move || drop(url)).forget();
}

pub fn download_text(name: &str, text: &Text) {
    let content = text.large_log().map_or_else(|| text.to_value(), LargeLog::blob);
    let blob =
        web_sys::Blob::new_with_str_sequence(&Array::of1(&content)).expect_throw("a string makes a blob");
    download(name, &blob.into());
}

/// A `style` attribute is what the content security policy forbids; this way of setting one is allowed.
pub fn set_style(node: &NodeRef, property: &str, value: &str) {
    if let Some(element) = node.cast::<HtmlElement>() {
        element.style().set_property(property, value).expect_throw("the style is writable");
    }
}

/// Scrolls what `selector` finds into view, by as little as it takes.
pub fn reveal(selector: &str) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    if let Ok(Some(element)) = root().query_selector(selector) {
        element.scroll_into_view_with_scroll_into_view_options(&options);
    }
}

/// Of what `selector` finds, focuses the one after that which has the focus, or else the largest.
pub fn focus_next(selector: &str) {
    let found = root().query_selector_all(selector).expect_throw("the selector is valid");
    let all: Vec<Element> = (0..found.length()).filter_map(|at| found.get(at)?.dyn_into().ok()).collect();
    let focused = all.iter().position(|element| document().active_element().as_ref() == Some(element));
    let largest = || all.iter().max_by_key(|element| element.client_width() * element.client_height());
    if let Some(next) = focused.map(|at| &all[(at + 1) % all.len()]).or_else(largest) {
        next.unchecked_ref::<HtmlElement>().focus().ok();
    }
}

/// Focuses what `selector` finds, unless the user is at work in something outside `region`.
pub fn focus_unless_outside(selector: &str, region: &str) {
    let is_free = document().active_element().is_none_or(|active| match active.tag_name() == "BODY" {
        // A frame must not take the keyboard from the page around it.
        true => !is_embedded(),
        false => active.closest(region).is_ok_and(|found| found.is_some()),
    });
    if let Some(element) = root().query_selector(selector).ok().flatten().filter(|_| is_free) {
        element.unchecked_ref::<HtmlElement>().focus().ok();
    }
}

/// The page's address, without its fragment.
pub fn address() -> String {
    let href = window().location().href().unwrap_or_default();
    href.split('#').next().unwrap_or_default().to_owned()
}

pub fn is_embedded() -> bool {
    window().parent().is_ok_and(|parent| parent != Some(window()))
}

pub fn recall(key: &str) -> Option<String> {
    window().local_storage().ok()??.get_item(key).ok()?
}

/// For all tabs, and only where the browser allows it.
pub fn remember(key: &str, value: &str) {
    if let Ok(Some(storage)) = window().local_storage() {
        storage.set_item(key, value).ok();
    }
}

const THEME: &str = "lanescope theme";

/// Without a choice, the page follows the system.
pub fn restore_theme() {
    if let Some(theme) = recall(THEME) {
        document_element().set_attribute("data-theme", &theme).ok();
    }
}

pub fn switch_theme() {
    let prefers_dark =
        || window().match_media("(prefers-color-scheme: dark)").ok()?.map(|query| query.matches());
    let is_dark =
        document_element().get_attribute("data-theme").map(|theme| theme == "dark").or_else(prefers_dark);
    let theme = if is_dark == Some(true) { "light" } else { "dark" };
    document_element().set_attribute("data-theme", theme).ok();
    remember(THEME, theme);
}
