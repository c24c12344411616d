//! The welcome: your own input, recent work, the lessons and the gallery of bugs.

use std::rc::Rc;

use lanescope_core::lesson;
use lanescope_model::{Action, Source};
use yew::prelude::*;

use super::recent::{self, RecentWork};
use crate::screen::{Screen, ScreenProps};
use crate::widgets::{button, element, prose, scroller, text};
use crate::{activity, commands, lessons};

struct Entry {
    file: String,
    title: String,
    summary: String,
}

/// The lessons, then the gallery.
type Shelves = [Vec<Entry>; 2];

#[component]
pub fn Guide(ScreenProps { screen }: &ScreenProps) -> Html {
    let shelves = use_state(|| Rc::new(Ok(Shelves::default())));
    let show = shelves.setter();
    use_effect_with((), move |()| activity::spawn(async move { show.set(Rc::new(fetch_shelves().await)) }));
    let start = [
        commands::PASTE.button(screen, "primary", "Paste your own"),
        commands::OPEN.button(screen, "", "Open a file"),
        commands::TEXTBOOK.button(screen, "", "Colour a graph"),
    ];
    let last = screen.model.recent.first();
    let resume = last.map(|work| button("link", "Continue your last".into(), screen.on(recent::open(work))));
    let mut children = vec![
        text("p", "headline", "Watch LLVM's back end decide, one step at a time."),
        element("div", "actions", start.into_iter().chain(resume)),
    ];
    match &**shelves {
        Ok([lessons, gallery]) => children.extend([
            text("h3", "", "Lessons"),
            element("ol", "shelf", lessons.iter().map(|content| entry(screen, content))),
            text("h3", "", "Real bugs, replayed"),
            element("ul", "shelf", gallery.iter().map(|content| entry(screen, content))),
        ]),
        Err(cause) => children.push(text("p", "bad", cause)),
    }
    children.push(html! { <RecentWork screen={screen.clone()} /> });
    scroller("Lessons and examples", children)
}

async fn fetch_shelves() -> Result<Shelves, String> {
    let index = lesson::parse_index(&lessons::fetch_file("index.txt").await?);
    let index = index.map_err(|error| format!("index.txt: {error}"))?;
    // All are asked for before the first is awaited.
    let asked = [index.lessons, index.gallery]
        .map(|files| Vec::from_iter(files.into_iter().map(|file| (lessons::fetch(&file), file))));
    let mut shelves = Shelves::default();
    for (shelf, asked) in shelves.iter_mut().zip(asked) {
        for (lesson, file) in asked {
            let lesson::Lesson { title, summary, .. } = lesson.await?;
            shelf.push(Entry { file, title, summary });
        }
    }
    Ok(shelves)
}

fn entry(screen: &Screen, entry: &Entry) -> Html {
    let open = screen.on(Action::Fetch(Source::Lesson(entry.file.clone())));
    html! { <li title={entry.summary.replace('`', "")}>{ button("plain", prose(&entry.title), open) }</li> }
}
