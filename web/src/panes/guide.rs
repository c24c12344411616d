//! The welcome: your own input, recent work, the lessons and the gallery of bugs.

use std::rc::Rc;

use js_sys::Date;
use lanescope_core::lesson;
use wasm_bindgen::JsValue;
use yew::prelude::*;

use crate::app::{App, AppProps};
use crate::saving::{self, Recent};
use crate::widgets::{button, element, prose, scroller, text};
use crate::{commands, opening};

struct Entry {
    file: String,
    title: String,
    summary: String,
}

/// The lessons, then the gallery.
type Shelves = [Vec<Entry>; 2];

#[component]
pub fn Guide(AppProps { app }: &AppProps) -> Html {
    let shelves = use_state(|| Rc::new(Ok(Shelves::default())));
    let recent = use_state(Vec::new);
    let (own, show_shelves, show_recent) = (app.clone(), shelves.setter(), recent.setter());
    use_effect_with((), move |()| {
        own.spawn(async move |_| show_shelves.set(Rc::new(fetch_shelves().await)));
        wasm_bindgen_futures::spawn_local(async move { show_recent.set(saving::recent().await) });
    });
    let start = [
        commands::PASTE.button(app, "primary", "Paste your own"),
        commands::OPEN.button(app, "", "Open a file"),
    ];
    let resume = recent.first().map(|work: &Recent| {
        let id = work.id.clone();
        button(
            "link",
            "Continue your last".into(),
            app.call(move |app, _| opening::saved_work(app, id.clone())),
        )
    });
    let mut children = vec![
        text("p", "headline", "Watch LLVM's back end decide, one step at a time."),
        element("div", "actions", start.into_iter().chain(resume)),
    ];
    match &**shelves {
        Ok([lessons, gallery]) => children.extend([
            text("h3", "", "Lessons"),
            element("ol", "shelf", lessons.iter().map(|content| entry(app, content))),
            text("h3", "", "Real bugs, replayed"),
            element("ul", "shelf", gallery.iter().map(|content| entry(app, content))),
        ]),
        Err(cause) => children.push(text("p", "bad", cause)),
    }
    if !recent.is_empty() {
        let list = element("ul", "shelf", recent.iter().map(|work| recent_entry(app, work)));
        children.extend([text("h3", "", "Your recent work"), list]);
    }
    scroller("Lessons and examples", children)
}

async fn fetch_shelves() -> Result<Shelves, String> {
    let index = lesson::parse_index(&opening::fetch_lesson_file("index.txt").await?);
    let index = index.map_err(|error| format!("index.txt: {error}"))?;
    // All are asked for before the first is awaited.
    let asked = [index.lessons, index.gallery]
        .map(|files| Vec::from_iter(files.into_iter().map(|file| (opening::fetch_lesson(&file), file))));
    let mut shelves = Shelves::default();
    for (shelf, asked) in shelves.iter_mut().zip(asked) {
        for (lesson, file) in asked {
            let lesson::Lesson { title, summary, .. } = lesson.await?;
            shelf.push(Entry { file, title, summary });
        }
    }
    Ok(shelves)
}

fn entry(app: &App, entry: &Entry) -> Html {
    let file = entry.file.clone();
    let open = app.call(move |app, _| opening::lesson(app, file.clone()));
    html! { <li title={entry.summary.replace('`', "")}>{ button("plain", prose(&entry.title), open) }</li> }
}

fn recent_entry(app: &App, work: &Recent) -> Html {
    let id = work.id.clone();
    let time = Date::new(&work.time.into()).to_locale_string("default", &JsValue::UNDEFINED);
    let label = [text("span", "", &work.title), text("span", "muted", format!(" {}", String::from(time)))];
    element(
        "li",
        "",
        [button(
            "plain",
            label.into_iter().collect(),
            app.call(move |app, _| opening::saved_work(app, id.clone())),
        )],
    )
}
