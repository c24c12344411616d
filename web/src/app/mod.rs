//! The root of the page: it joins the model to the browser, the worker and the panes.

mod authoring;
mod editing;
mod events;
mod opening;
mod runner;
mod saving;
mod second_input;
mod source_files;
mod store;

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use gloo::utils::document;
use lanescope_core::view::Selection;
use lanescope_model::{Action, Model};
use lanescope_protocol::{Check, Describe, Inspect, Side, to_object};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::activity::{self, PAUSE_MS};
use crate::engine::{Engine, use_answer};
use crate::screen::{Parts, Screen};
use crate::widgets::truth;
use crate::{background, browser, chrome, commands, dialogs, glue, panes};
use store::Store;

const PLAY_MS: u32 = 800;

#[component]
pub fn Root() -> Html {
    let render = use_force_update();
    let store = use_memo((), |()| Store::new(Callback::from(move |()| render.force_update())));
    let screen = use_screen(&store);
    let latest = use_mut_ref(|| None);
    latest.replace(Some(screen.clone()));
    editing::use_editor(&store.editing.editor, &screen);
    authoring::use_lesson_editor(&store, &screen.model);
    let own = Rc::clone(&store);
    use_effect_with((), move |()| {
        let listeners = events::listen(&own, move || latest.borrow().clone());
        opening::arrive(&own);
        move || drop(listeners)
    });
    use_checks(&store, &screen);
    use_player(&screen);
    use_announcements(&screen.model);
    use_effect_with(
        (screen.model.document.look.part, screen.steps[0].as_ref().map(Rc::as_ptr)),
        |(part, _)| browser::reveal(if part.is_some() { ".part.open" } else { "[data-view=step] .facts" }),
    );
    html! {
        <>
            { chrome::top(&screen) }
            { panes::columns(&screen) }
            { chrome::bottom(&screen) }
            { dialogs::current(&screen) }
        </>
    }
}

#[hook]
fn use_screen(store: &Rc<Store>) -> Screen {
    let (model, engine, saved) = (store.model(), store.runner.engine(), store.pictures());
    let selection =
        Some(model.document.look.selection).filter(|selection| *selection != Selection::default());
    let inspect =
        model.frame(Side::First).zip(selection).map(|(frame, selection)| Inspect { frame, selection });
    let first = use_answer(&engine, model.frame(Side::First).map(Describe));
    let second = use_answer(&engine, model.frame(Side::Second).map(Describe));
    let selected = use_answer(&engine, inspect);
    let store = store.clone();
    let send = Callback::from(move |action| store.act(action));
    Screen(Rc::new(Parts { model, steps: [first, second], selected, saved, engine, send }))
}

#[hook]
fn use_checks(store: &Rc<Store>, screen: &Screen) {
    let (store, screen) = (store.clone(), screen.clone());
    use_effect_with((screen.model.counts.runs, screen.model.can_check()), move |&(run, can_check)| {
        let sides = screen.model.sides();
        let check = async move |engine: Engine| {
            let mut findings = [Vec::new(), Vec::new()];
            for &side in sides {
                findings[side as usize] = loop {
                    let Ok(progress) = activity::giving_way(engine.ask(Check { run, side })).await else {
                        return;
                    };
                    if let Some(found) = progress {
                        break found;
                    }
                };
            }
            store.dispatch(Action::Checked(run, findings.into()));
        };
        let job = can_check.then(|| background::start(&screen, check));
        move || drop(job)
    });
}

#[hook]
fn use_player(screen: &Screen) {
    let screen = screen.clone();
    use_effect_with((screen.model.is_playing, screen.model.document.step), move |&(is_playing, _)| {
        let timer = is_playing.then(|| Timeout::new(PLAY_MS, move || (commands::NEXT.run)(&screen)));
        move || drop(timer)
    });
}

/// Tells the world outside the app what is on screen.
#[hook]
fn use_announcements(model: &Rc<Model>) {
    let items = model.run.as_ref().map_or(0, |run| run.reading.items);
    use_effect_with([model.document.step, model.last_step(), items], |numbers| {
        for (name, number) in ["data-step", "data-steps", "data-items"].into_iter().zip(numbers) {
            browser::set_root_attribute(name, &number.to_string());
        }
    });
    use_effect_with(model.run.as_ref().and_then(|run| run.verdict), |verdict| {
        browser::set_root_attribute("data-verdict", &to_object(verdict).as_string().unwrap_or_default());
    });
    use_effect_with(model.is_in_lesson(), |&in_lesson| {
        browser::set_root_attribute("data-lesson", truth(in_lesson));
    });
    use_effect_with(model.has_failed(), |&failed| activity::set_failed(failed));
    let name = model.is_in_lesson().then_some(&*model.document.label.title).or(model.function_name());
    use_effect_with(name.map(|name| format!("{name} · lanescope")), |title| {
        document().set_title(title.as_deref().unwrap_or("lanescope"));
    });
    use_effect_with(model.run.as_ref().and_then(|run| run.reading.tables.clone()), |tables| {
        if let Some(path) = tables.clone() {
            spawn_local(async move {
                activity::pause(PAUSE_MS).await;
                // Where service workers are not allowed the page still works, though not offline.
                glue::keep_offline(&path).await.ok();
            });
        }
    });
}
