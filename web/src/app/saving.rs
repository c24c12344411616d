//! Reads and writes the browser's storage for the model. Nothing leaves the machine.

use std::cell::Cell;
use std::rc::Rc;

use js_sys::Array;
use lanescope_model::{Action, Found, Id, Notice, Origin, Recent, Saved, Session};
use lanescope_protocol::{Opening, to_object};
use serde_wasm_bindgen::from_value;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::store::Store;
use crate::{activity, browser, glue, lessons};

thread_local! {
    static HAS_WARNED: Cell<bool> = const { Cell::new(false) };
}

pub fn save(store: &Rc<Store>, saved: &Saved) {
    let (store, id) = (store.clone(), saved.label.id.clone());
    let stored = JsFuture::from(glue::save_work(to_object(saved)));
    spawn_local(async move {
        match stored.await {
            Ok(_) => store.update(Action::Stored(id)),
            Err(error) if !HAS_WARNED.replace(true) => {
                warn(&store, "This browser did not save your work, so closing the tab would lose it", error)
            }
            Err(_) => {}
        }
    });
}

pub fn delete(store: &Rc<Store>, id: Option<Id>) {
    let store = store.clone();
    glue::forget_visits(id.clone());
    activity::spawn(async move {
        if let Err(error) = glue::delete_work(id).await {
            warn(&store, "The saved work could not be deleted", error);
        }
    });
}

pub fn list(store: &Rc<Store>) {
    let store = store.clone();
    activity::spawn(async move {
        let records = glue::recent_work().await.ok();
        let recent: Vec<Recent> = records.and_then(|records| from_value(records).ok()).unwrap_or_default();
        if *store.model().recent != recent {
            store.dispatch(Action::Listed(recent.into()));
        }
    });
}

pub async fn load(id: &str) -> Result<Found, String> {
    Ok(read(glue::load_work(id).await)?.map_or(Found::Nothing, |saved| Found::Saved(Rc::new(saved))))
}

pub async fn recall(visit: Option<Id>) -> Result<Found, String> {
    if browser::is_embedded() {
        return Ok(Found::Nothing);
    }
    let record = glue::recall_visit(visit).await;
    if let Some((page, file)) =
        record.clone().ok().filter(Array::is_array).and_then(|old| from_value::<(usize, String)>(old).ok())
    {
        return Ok(lessons::open(&file, page).await.unwrap_or(Found::Nothing));
    }
    let Some(mut saved) = read(record)? else { return Ok(Found::Nothing) };
    if let Some((file, page)) = saved.session.lesson.take()
        && let Ok(text) = lessons::fetch_file(&file).await
    {
        let lesson = Opening::of_lesson(text, page);
        // Unless the reader has written in it, the scene must be that of today's page.
        if saved.label.origin == Origin::Unsaved {
            return Ok(Found::New(saved.label.title, Origin::Unsaved, Rc::new(lesson)));
        }
        saved.session.opening.lesson = lesson.lesson;
    }
    Ok(Found::Saved(Rc::new(saved)))
}

fn read(record: Result<JsValue, JsValue>) -> Result<Option<Saved>, String> {
    let failed = |cause: String| format!("The saved work could not be opened: {cause}");
    let record = record.map_err(|error| failed(glue::cause(error)))?;
    match from_value::<Option<Saved>>(record).map_err(|error| failed(error.to_string()))? {
        Some(saved) if saved.session.version > Session::VERSION => {
            Err(failed("a newer release saved it.".to_owned()))
        }
        saved => Ok(saved),
    }
}

fn warn(store: &Rc<Store>, words: &str, error: JsValue) {
    store.act(Action::Notify(Some(Notice::Warning(format!("{words}: {}", glue::cause(error))))));
}
