//! Keeps work across reloads. The browser holds it; nothing leaves the machine.
//!
//! Each input is saved under its own key, so opening another, or a link, overwrites nothing. A tab
//! remembers which key it shows. A page in a frame saves nothing: its link is the embedder's.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use gloo::utils::{history, window};
use lanescope_web::{Goal, Opening, Setup, Text, to_object};
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::app::App;
use crate::model::{Notice, Origin, Work};
use crate::{browser, glue};

const VERSION: u32 = 1;
const PLACE: &str = "lanescope place";

/// What this tab shows.
pub enum Place {
    Work(String),
    Lesson(String, usize),
}

/// Every later release must read this. The opening's text is stored apart.
#[derive(Serialize, Deserialize)]
struct Session {
    version: u32,
    opening: Opening,
}

#[derive(Deserialize)]
struct Loaded {
    title: String,
    text: Text,
    session: Session,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Recent {
    pub id: String,
    pub title: String,
    pub time: f64,
}

thread_local! {
    static HAS_WARNED: Cell<bool> = const { Cell::new(false) };
}

fn tab_storage() -> Option<web_sys::Storage> {
    window().session_storage().ok()?.filter(|_| !browser::is_embedded())
}

pub fn place() -> Option<Place> {
    let place = tab_storage()?.get_item(PLACE).ok()??;
    match place.split_once(' ')? {
        ("work", id) => Some(Place::Work(id.to_owned())),
        (page, file) => Some(Place::Lesson(file.to_owned(), page.parse().ok()?)),
    }
}

/// From here on the address's link is out of date, and a reload must not go back to it.
fn set_place(place: &str) {
    if tab_storage().is_some_and(|storage| storage.set_item(PLACE, place).is_ok())
        && window().location().hash().is_ok_and(|hash| !hash.is_empty())
    {
        history().replace_state_with_url(&JsValue::NULL, "", Some(&browser::address())).ok();
    }
}

/// `None` if it is gone.
pub async fn load(id: &str) -> Result<Option<(Work, Opening)>, String> {
    let failed = |cause: String| format!("The saved work could not be opened: {cause}");
    let record = glue::load_work(id).await.map_err(|error| failed(glue::cause(error)))?;
    let loaded: Option<Loaded> =
        serde_wasm_bindgen::from_value(record).map_err(|error| failed(error.to_string()))?;
    let Some(Loaded { title, text, session: Session { version, mut opening } }) = loaded else {
        return Ok(None);
    };
    if version > VERSION {
        return Err(failed("a newer release saved it.".to_owned()));
    }
    opening.setup.text = text;
    Ok(Some((Work { id: id.to_owned(), title, origin: Origin::Restored }, opening)))
}

pub async fn recent() -> Vec<Recent> {
    let records = glue::recent_work().await.ok();
    records.and_then(|records| serde_wasm_bindgen::from_value(records).ok()).unwrap_or_default()
}

#[hook]
pub fn use_saving(app: &App) {
    let (model, app) = (&app.model, app.clone());
    let content = (model.note.clone(), model.llc_output.clone(), model.look.clone());
    use_effect_with(
        (model.work.clone(), model.counts.runs, model.is_running(), model.step, content),
        move |_| save(&app),
    );
}

/// Saves a moment after the last of several calls.
pub fn soon(latest: Rc<RefCell<Option<App>>>) -> Callback<()> {
    let timer = Cell::new(None);
    Callback::from(move |()| {
        let latest = latest.clone();
        timer.set(Some(Timeout::new(300, move || latest.borrow().clone().iter().for_each(save))));
    })
}

fn save(app: &App) {
    let model = &app.model;
    match (model.work.origin, &model.course) {
        _ if model.counts.runs == 0 || browser::is_embedded() => {}
        (Origin::Link, _) => {}
        (Origin::BuiltIn, Some(course)) => set_place(&format!("{} {}", course.page, course.file)),
        (Origin::BuiltIn, None) => set_place(""),
        (Origin::Restored | Origin::Own, _) => {
            let app = app.clone();
            spawn_local(async move {
                if let Err(error) = store(&app).await
                    && !HAS_WARNED.replace(true)
                {
                    let cause = glue::cause(error);
                    app.tell(Notice::Warning(format!(
                        "This browser did not save your work, so a reload would lose it: {cause}"
                    )));
                }
            });
        }
    }
}

async fn store(app: &App) -> Result<(), JsValue> {
    let model = &app.model;
    let opening = Opening {
        setup: Setup { text: Text::default(), ..model.setup.clone() },
        goal: if model.is_running() { model.goal.clone() } else { Goal::Step(model.step) },
        look: app.look(),
        note: model.note.clone(),
        llc_output: model.llc_output.clone(),
    };
    let session = to_object(&Session { version: VERSION, opening });
    set_place(&format!("work {}", model.work.id));
    glue::save_work(&model.work.id, &model.work.title, &model.setup.text.0, session).await
}
