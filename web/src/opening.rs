//! The ways in which an input arrives: link, file, paste, saved work, lesson, example.

use std::cell::Cell;
use std::rc::Rc;

use gloo::utils::window;
use js_sys::JsString;
use lanescope_core::lesson::{self, Lesson};
use lanescope_core::link::{FILE_EXTENSION, Link};
use lanescope_core::paste::MAX_INPUT_BYTES;
use lanescope_web::{Opening, Pane, ReadLink, Text};
use wasm_bindgen_futures::JsFuture;
use yew::Callback;

use crate::app::App;
use crate::engine::{Engine, Fault};
use crate::glue;
use crate::model::{Action, Course, Notice, Origin, Work};
use crate::saving::{self, Place};

const EXAMPLE: &str = include_str!("../../static/example.mir");

thread_local! {
    static LATEST: Cell<u32> = const { Cell::new(0) };
}

/// Opens what `fetch` brings, unless something else was asked for meanwhile.
fn open(app: &App, fetch: impl AsyncFnOnce(&App) -> Result<Action, String> + 'static) {
    let ticket = LATEST.get() + 1;
    LATEST.set(ticket);
    app.spawn(async move |app| {
        let fetched = fetch(&app).await;
        if LATEST.get() == ticket {
            app.act(fetched.unwrap_or_else(|cause| Action::Notify(Some(Notice::Error(cause)))));
        }
    });
}

/// A link comes first, then what this tab showed before a reload.
pub fn first_input(app: &App) {
    if fragment(app) {
        return;
    }
    match saving::place() {
        Some(Place::Lesson(file, page)) => {
            open(app, async move |_| Ok(course(file, page).await.unwrap_or_else(|_| welcome())))
        }
        Some(Place::Work(id)) => saved_work(app, id),
        None => example(app),
    }
}

/// False if the address has no fragment.
pub fn fragment(app: &App) -> bool {
    let hash = window().location().hash().unwrap_or_default();
    let Some(fragment) = hash.strip_prefix('#').map(str::to_owned) else { return false };
    open(app, async move |app| {
        // `lanescope open` serves a file that is too large for an address beside the page.
        let token =
            fragment.strip_prefix("open=").filter(|token| token.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let text = match token {
            Some(token) => JsFuture::from(glue::fetch_text(&format!("{token}.{FILE_EXTENSION}")))
                .await
                .map_err(glue::cause)?
                .into(),
            None => fragment.as_str().into(),
        };
        link(app, text, Work::new("Link", Origin::Link)).await
    });
    true
}

pub fn file(app: &App, file: web_sys::File) {
    open(app, async move |app| {
        let name = file.name();
        if file.size() > MAX_INPUT_BYTES as f64 {
            return Err(format!(
                "{name} is larger than {} MB, the most that can be read.",
                MAX_INPUT_BYTES >> 20
            ));
        }
        let unreadable = |error| format!("{name} could not be read: {}", glue::cause(error));
        any_text(app, glue::read_file(&file).await.map_err(unreadable)?, &name).await
    });
}

pub fn pasted(app: &App, text: JsString) {
    open(app, async move |app| any_text(app, text, "Pasted").await);
}

pub fn example(app: &App) {
    open(app, async |_| Ok(welcome()));
}

pub fn saved_work(app: &App, id: String) {
    open(app, async move |_| {
        Ok(saving::load(&id)
            .await?
            .map_or_else(welcome, |(work, opening)| Action::Open(work, Rc::new(opening))))
    });
}

pub fn lesson(app: &App, file: String) {
    open(app, async move |_| course(file, 0).await);
}

/// The request goes out at once, so several can be under way together.
pub fn fetch_lesson_file(file: &str) -> impl Future<Output = Result<String, String>> + use<> {
    let text = JsFuture::from(glue::fetch_text(&glue::asset_url(&format!("lessons/{file}"))));
    async move {
        let failed = |error| format!("The lessons could not be loaded: {}", glue::cause(error));
        Ok(text.await.map_err(failed)?.as_string().unwrap_or_default())
    }
}

pub fn fetch_lesson(file: &str) -> impl Future<Output = Result<Lesson, String>> + use<> {
    let (text, file) = (fetch_lesson_file(file), file.to_owned());
    async move { lesson::parse(&text.await?).map_err(|error| format!("{file}: {error}")) }
}

async fn course(file: String, page: usize) -> Result<Action, String> {
    let lesson = Rc::new(fetch_lesson(&file).await?);
    Ok(Action::SetCourse(Some(Course { file, lesson, page: 0, answer: None }.turned_to(page, None))))
}

fn welcome() -> Action {
    let mut opening = Opening::of(EXAMPLE.into());
    opening.look.layout.open.push((Pane::Guide, true));
    Action::Open(Work::new("Example", Origin::BuiltIn), Rc::new(opening))
}

async fn any_text(app: &App, text: JsString, title: &str) -> Result<Action, String> {
    let work = Work::new(title, Origin::Own);
    let start = text.trim();
    let is_url = start.starts_with("http", 0) && start.includes("#", 0) && !start.includes(" ", 0);
    if is_url || start.starts_with("{", 0) && Link::is_file(&String::from(&text)) {
        return link(app, text, work).await;
    }
    Ok(Action::Open(work, Rc::new(Opening::of(Text(text)))))
}

async fn link(app: &App, text: JsString, work: Work) -> Result<Action, String> {
    let mut engine = app.runner.engine();
    if engine.is_stopped() {
        engine = Engine::start(Callback::noop());
    }
    match engine.ask(ReadLink(Text(text))).await {
        Ok(opening) => Ok(Action::Open(work, Rc::new(opening))),
        Err(Fault::Refused(reason)) => Err(reason),
        Err(Fault::Stopped) => {
            Err("The engine stopped while it read the link. Reload to try again.".to_owned())
        }
    }
}
