//! Fetches what is to be opened: a link, a file, a paste, saved work or a lesson.

use std::rc::Rc;

use gloo::utils::{history, window};
use js_sys::{JsString, RegExp};
use lanescope_core::lesson;
use lanescope_core::link::FILE_EXTENSION;
use lanescope_core::paste::{MAX_INPUT_BYTES, MAX_LOG_BYTES};
use lanescope_model::{Action, Found, Origin, Source, Ticket};
use lanescope_protocol::{FindLink, Goal, Opening, Question, ReadLink, Text};
use wasm_bindgen_futures::JsFuture;
use yew::Callback;

use super::store::Store;
use super::{saving, source_files};
use crate::engine::{Engine, Fault};
use crate::{activity, glue, lessons};

/// Tells the model which entry of the tab's history the browser is at.
pub fn arrive(store: &Rc<Store>) {
    let visit = history().state().ok().and_then(|state| state.as_string());
    let link = window().location().hash().unwrap_or_default().strip_prefix('#').map(str::to_owned);
    store.act(Action::Arrive { visit, link });
}

pub fn open_file(store: &Rc<Store>, file: web_sys::File) {
    if source_files::is_source(&file.name()) {
        source_files::add(store, file, open_input);
    } else {
        open_input(store, file);
    }
}

pub fn open_input(store: &Rc<Store>, file: web_sys::File) {
    store.file.set(Some(file));
    store.act(Action::Fetch(Source::File));
}

pub fn fetch(store: &Rc<Store>, ticket: Ticket, source: Source) {
    let (store, picked) = (store.clone(), store.file.take());
    activity::spawn(async move {
        let found = match source {
            Source::Link(fragment) => address(&store, &fragment).await,
            Source::Pasted(text) => any_text(&store, text, "Pasted").await,
            Source::File => file(&store, picked).await,
            Source::Visit(visit) => saving::recall(visit).await,
            Source::Saved(id) => saving::load(&id).await,
            Source::Lesson(file, page) => lessons::open(&file, page).await,
            Source::Starter => lessons::open_starter().await,
        };
        store.act(Action::Fetched(ticket, found));
    });
}

async fn address(store: &Store, fragment: &str) -> Result<Found, String> {
    // `lanescope open` serves a file that is too large for an address beside the page.
    let token =
        fragment.strip_prefix("open=").filter(|token| token.bytes().all(|byte| byte.is_ascii_hexdigit()));
    let text: JsString = match token {
        Some(token) => {
            let served = glue::fetch_text(&format!("{token}.{FILE_EXTENSION}"));
            JsFuture::from(served).await.map_err(glue::cause)?.into()
        }
        None => fragment.into(),
    };
    new_document("Link", Origin::Link, ask(store, ReadLink(text.into())).await?).await
}

async fn file(store: &Store, file: Option<web_sys::File>) -> Result<Found, String> {
    let file = file.ok_or("No file was chosen.")?;
    any_text(store, text_of(&file).await?, &file.name()).await
}

pub async fn text_of(file: &web_sys::File) -> Result<Text, String> {
    let name = file.name();
    let too_large =
        |most: usize| format!("{name} is larger than {} MiB, the most that the page can read.", most >> 20);
    if file.size() > MAX_LOG_BYTES as f64 {
        return Err(too_large(MAX_LOG_BYTES) + " For a smaller log, give `llc` `-filter-print-funcs=NAME`.");
    }
    let unreadable = |error| format!("{name} could not be read: {}", glue::cause(error));
    Ok(match glue::read_large_log(file).await.map_err(unreadable)? {
        log if !log.is_undefined() => Text::of_value(log),
        _ if file.size() > MAX_INPUT_BYTES as f64 => return Err(too_large(MAX_INPUT_BYTES)),
        _ => glue::read_file(file).await.map_err(unreadable)?.into(),
    })
}

async fn any_text(store: &Store, text: Text, title: &str) -> Result<Found, String> {
    let link = if may_be_link(&text.to_js()) { ask(store, FindLink(text.clone())).await? } else { None };
    new_document(
        title,
        Origin::Own,
        link.unwrap_or_else(|| Opening { goal: Goal::FailedFunction, ..Opening::of(text) }),
    )
    .await
}

async fn new_document(title: &str, origin: Origin, mut opening: Opening) -> Result<Found, String> {
    for text in [&mut opening.setup.text, &mut opening.setup.compare_text] {
        *text = Text::of_value(glue::hold_if_large(text.to_value()).await.map_err(glue::cause)?);
    }
    Ok(Found::New(title.to_owned(), origin, Rc::new(opening)))
}

/// Spares nearly all code a journey to the worker: only what may be a link's file, a lesson or a link goes.
fn may_be_link(text: &JsString) -> bool {
    let finds = |text: &JsString, pattern| text.search(&RegExp::new(pattern, "i")) >= 0;
    let has = |pattern| finds(text, pattern);
    finds(&text.slice(0, lesson::OPENING_BYTES as u32), r"^\s*(title|summary)\s*:|==\s*(input|page)\b")
        || has(r"^\s*(\{|<!)")
        || has("http") && has(r"(#|%23|%2523)[\s>=]*\d+[\s>=]*[.%]")
}

pub async fn ask<Q: Question>(store: &Store, question: Q) -> Result<Q::Answer, String> {
    let mut engine = store.runner.engine();
    if engine.is_stopped() {
        engine = Engine::start(Callback::noop());
    }
    engine.ask(question).await.map_err(|fault| match fault {
        Fault::Refused(reason) => reason,
        Fault::Stopped => "The engine stopped while it read the text. Reload to try again.".to_owned(),
    })
}
