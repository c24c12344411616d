//! Small services of the browser.

use futures_channel::oneshot;
use gloo::file::{Blob, ObjectUrl};
use gloo::timers::callback::Timeout;
use gloo::utils::document;
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use web_sys::{Element, HtmlAnchorElement};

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
