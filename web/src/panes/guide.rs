//! The welcome: your own input, recent work, the lessons and the gallery of bugs.

use lanescope_model::{Action, Source};
use lanescope_protocol::Pane;
use yew::prelude::*;

use super::recent::{self, RecentWork};
use crate::commands;
use crate::lessons::{self, Entry, Progress, use_shelves};
use crate::screen::{Screen, ScreenProps};
use crate::widgets::{button, element, prose, scroller, single, text};

#[component]
pub fn Guide(ScreenProps { screen }: &ScreenProps) -> Html {
    let shelves = use_shelves();
    let start = [
        commands::PASTE.button(screen, "primary", "Paste your own"),
        commands::OPEN.button(screen, "", "Open a file"),
        commands::TEXTBOOK.button(screen, "", "Colour a graph"),
    ];
    let last = screen.model.recent.first();
    let resume = match screen.model.is_in_lesson() {
        true => Some(("Back to the lesson", Action::ShowPane(Pane::Lesson))),
        false => last.map(|work| ("Continue your last", recent::open(work))),
    };
    let resume = resume.map(|(label, action)| button("link", label.into(), screen.on(action)));
    let more = [
        text("h3", "spring", "Lessons"),
        commands::GLOSSARY.button(screen, "link", "Glossary"),
        commands::WRITE_LESSON.button(screen, "link", "Write a lesson"),
    ];
    let mut children = vec![
        text("p", "headline", "Watch LLVM's back end decide, one step at a time."),
        element("div", "actions", start.into_iter().chain(resume)),
    ];
    match &*shelves {
        Ok([lessons, gallery]) => children.extend([
            element("div", "actions shelf-head", more),
            element("ol", "shelf", lessons.iter().map(|content| entry(screen, content))),
            text("h3", "", "Real bugs, replayed"),
            element("ul", "shelf", gallery.iter().map(|content| entry(screen, content))),
        ]),
        Err(cause) => children.push(text("p", "bad", cause)),
    }
    children.push(html! { <RecentWork screen={screen.clone()} /> });
    scroller("Lessons and examples", children)
}

fn entry(screen: &Screen, entry: &Entry) -> Html {
    let Progress { page, is_finished } = lessons::progress(&entry.title);
    let open = single(screen.on(Action::Fetch(Source::Lesson(entry.file.clone(), page))));
    let mark = match page {
        _ if is_finished => text("span", "progress finished", "✓ Finished"),
        0 => Html::default(),
        _ => text("span", "progress", format!("On page {}", page + 1)),
    };
    html! { <li title={entry.summary.replace('`', "")}>{ button("plain", prose(&entry.title), open) }{ mark }</li> }
}
