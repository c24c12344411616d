//! The page. It holds what the user chose, asks the worker for what is visible, and draws that.

mod activity;
mod app;
mod background;
mod browser;
mod chrome;
mod clipboard;
mod commands;
mod dialogs;
mod drawing;
mod engine;
mod glue;
mod image;
mod lessons;
mod panes;
mod picture;
mod screen;
mod widgets;

fn main() {
    std::panic::set_hook(Box::new(|panic| show_panic(&panic.to_string())));
    browser::restore_theme();
    yew::Renderer::<app::Root>::with_root(browser::root()).render();
}

/// Yew is of no use after a panic, but the editor still holds the text, and so does the saved work.
fn show_panic(cause: &str) {
    browser::set_root_attribute("data-state", "error");
    if let Ok(banner) = gloo::utils::document().create_element("p") {
        let text = format!("The page crashed: {cause}. Your input is saved; reload to go on.");
        banner.set_text_content(Some(&text));
        banner.set_class_name("banner bad");
        banner.set_attribute("role", "alert").ok();
        browser::root().prepend_with_node_1(&banner).ok();
    }
}
