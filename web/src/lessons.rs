//! Our lessons' files, the reader's progress in them, and a lesson's prose as elements.

use std::rc::Rc;

use lanescope_core::lesson::{self, Prose, Span};
use lanescope_model::{Action, Dialog, Found, Origin};
use lanescope_protocol::{Opening, Pane, Text};
use wasm_bindgen_futures::JsFuture;
use yew::prelude::*;

use crate::screen::Screen;
use crate::widgets::text;
use crate::{activity, browser, glue};

pub struct Entry {
    pub file: String,
    pub title: String,
    pub summary: String,
}

/// The lessons, then the gallery.
pub type Shelves = [Vec<Entry>; 2];

/// The request goes out at once, so several can be under way together.
pub fn fetch_file(file: &str) -> impl Future<Output = Result<Text, String>> + use<> {
    let text = JsFuture::from(glue::fetch_text(&glue::asset_url(&format!("lessons/{file}"))));
    async move {
        let failed = |error| format!("The lessons could not be loaded: {}", glue::cause(error));
        text.await.map(Text::of_value).map_err(failed)
    }
}

pub async fn open(file: &str, page: usize) -> Result<Found, String> {
    Ok(found(Opening::of_lesson(fetch_file(file).await?, page)))
}

pub async fn open_starter() -> Result<Found, String> {
    let mut opening = Opening::of_lesson(fetch_file("starter.txt").await?, 0);
    opening.look.layout.open.push((Pane::LessonText, true));
    Ok(found(opening))
}

fn found(opening: Opening) -> Found {
    Found::New("Lesson".to_owned(), Origin::Unsaved, Rc::new(opening))
}

/// Empty until they have been fetched.
#[hook]
pub fn use_shelves() -> Rc<Result<Shelves, String>> {
    let shelves = use_state(|| Rc::new(Ok(Shelves::default())));
    let show = shelves.setter();
    use_effect_with((), move |()| activity::spawn(async move { show.set(Rc::new(fetch_shelves().await)) }));
    (*shelves).clone()
}

async fn fetch_shelves() -> Result<Shelves, String> {
    let index = lesson::parse_index(&String::from(fetch_file("index.txt").await?.to_js()));
    let index = index.map_err(|error| format!("index.txt: {}", error.cause))?;
    // All are asked for before the first is awaited.
    let asked = [index.lessons, index.gallery]
        .map(|files| Vec::from_iter(files.into_iter().map(|file| (fetch_file(&file), file))));
    let mut shelves = Shelves::default();
    for (shelf, asked) in shelves.iter_mut().zip(asked) {
        for (text, file) in asked {
            let [title, summary] = lesson::describe(&String::from(text.await?.to_js())).map(str::to_owned);
            shelf.push(Entry { file, title, summary });
        }
    }
    Ok(shelves)
}

pub struct Progress {
    /// Where the reader goes on, from 0.
    pub page: usize,
    pub is_finished: bool,
}

/// A lesson goes by its title, so that it is the same one from our list, from a file and from a link.
fn progress_keys(title: &str) -> [String; 2] {
    ["page", "finished"].map(|fact| format!("lanescope {fact} {title}"))
}

pub fn progress(title: &str) -> Progress {
    let [page, finished] = progress_keys(title).map(|key| browser::recall(&key));
    Progress { page: page.and_then(|page| page.parse().ok()).unwrap_or(0), is_finished: finished.is_some() }
}

pub fn note_progress(title: &str, page: usize, is_finished: bool) {
    let [page_key, finished_key] = progress_keys(title);
    browser::remember(&page_key, &if is_finished { 0 } else { page }.to_string());
    if is_finished {
        browser::remember(&finished_key, "yes");
    }
}

fn plain(span: &Span) -> Html {
    match span {
        Span::Code(code) => text("code", "", code),
        Span::Text(words) | Span::Number(words) | Span::Term { text: words, .. } => words.as_str().into(),
    }
}

/// For a title, or the inside of a button.
pub fn without_terms(prose: &Prose) -> Html {
    prose.spans.iter().map(plain).collect()
}

/// Each term is a button that shows its meaning.
pub fn with_terms(screen: &Screen, prose: &Prose) -> Html {
    let terms = screen.model.course.lesson.as_ref().map_or(&[][..], |lesson| &lesson.terms);
    let draw = |span: &Span| {
        let &Span::Term { ref text, term, introduces } = span else { return plain(span) };
        let class = if introduces { "term introduced" } else { "term" };
        let title = terms.get(term).map(|term| term.meaning.to_string());
        let show = screen.on(Action::SetDialog(Some(Dialog::Term(term))));
        let onclick = show.reform(|_| ());
        let onkeydown = move |event: KeyboardEvent| {
            if matches!(&*event.key(), "Enter" | " ") {
                event.prevent_default();
                show.emit(());
            }
        };
        // A `<button>` would not wrap with its sentence, and would part from the stop after it.
        html! { <span role="button" tabindex="0" {class} {title} aria-haspopup="dialog" {onclick} {onkeydown}>{ text }</span> }
    };
    prose.spans.iter().map(draw).collect()
}
