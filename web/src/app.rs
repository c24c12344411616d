//! The root of the page, and the handle through which its parts read the model and act on it.

use std::cell::OnceCell;
use std::ops::Deref;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use gloo::utils::document;
use lanescope_core::view::{Picture, Selection};
use lanescope_web::{Check, Describe, Inspect, Look, Open, Pane, Selected, Side, Step};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::activity::{self, Busy, PAUSE_MS};
use crate::engine::{Engine, use_answer};
use crate::glue::{self, Editor};
use crate::model::{Action, Model, Notice};
use crate::picture::SavedHandle;
use crate::runner::Runner;
use crate::{background, browser, chrome, commands, dialogs, events, panes, saving};

const PLAY_MS: u32 = 800;

/// What one render knows. A handler that keeps it sees the model as it was then.
#[derive(Clone)]
pub struct App(Rc<Parts>);

pub struct Parts {
    pub model: Rc<Model>,
    pub runner: Rc<Runner>,
    pub saved: SavedHandle,
    pub editor: Rc<OnceCell<Editor>>,
    steps: [Option<Rc<(Describe, Step)>>; 2],
    selected: Option<Rc<(Inspect, Selected)>>,
    dispatcher: UseReducerDispatcher<Model>,
}

impl Deref for App {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

#[derive(Properties)]
pub struct AppProps {
    pub app: App,
}

/// The root renders only when something in `App` has changed.
impl PartialEq for AppProps {
    fn eq(&self, _: &AppProps) -> bool {
        false
    }
}

impl App {
    pub fn act(&self, action: Action) {
        let _busy = Busy::begin();
        self.dispatcher.dispatch(action);
    }

    /// A listener that does `action`.
    pub fn on<E>(&self, action: Action) -> Callback<E> {
        self.with(move |_| action.clone())
    }

    pub fn with<E>(&self, action: impl Fn(E) -> Action + 'static) -> Callback<E> {
        let app = self.clone();
        Callback::from(move |event| app.act(action(event)))
    }

    pub fn call<E>(&self, handler: impl Fn(&App, E) + 'static) -> Callback<E> {
        let app = self.clone();
        Callback::from(move |event| handler(&app, event))
    }

    /// Keeps the page `busy` until `task` has ended.
    pub fn spawn(&self, task: impl AsyncFnOnce(App) + 'static) {
        let (app, busy) = (self.clone(), Busy::begin());
        spawn_local(async move {
            task(app).await;
            drop(busy);
        });
    }

    pub fn tell(&self, notice: Notice) {
        self.act(Action::Notify(Some(notice)));
    }

    /// The step that is on screen, which for a moment may be the one before the model's.
    pub fn step(&self, side: Side) -> Option<&Step> {
        self.model.track(side)?;
        self.steps[side as usize].as_ref().map(|answer| &answer.1)
    }

    pub fn pictures(&self) -> &[Picture] {
        match (&self.steps[0], &self.model.run) {
            (Some(answer), Some(run)) if answer.0.0.run == run.id => &answer.1.pictures,
            (_, Some(run)) => &run.pictures,
            (answer, None) => answer.as_ref().map_or(&[], |answer| &answer.1.pictures),
        }
    }

    pub fn selected(&self) -> Option<&Selected> {
        let has_selection = self.model.run.is_some() && self.model.look.selection != Selection::default();
        self.selected.as_ref().filter(|_| has_selection).map(|answer| &answer.1)
    }

    /// The look as links and saved work hold it.
    pub fn look(&self) -> Look {
        let mut look = Look { pictures: self.saved.get(), ..self.model.look.clone() };
        look.layout.open.retain(|&(pane, _)| pane != Pane::Guide);
        look
    }
}

#[component]
pub fn Root() -> Html {
    let state = use_reducer(Model::default);
    let model = Rc::new((*state).clone());
    let runner = use_memo((), |()| Runner::new(state.dispatcher()));
    let engine = runner.engine();
    let latest = use_mut_ref(|| None::<App>);
    let saved = use_memo(model.counts.pictures, |_| {
        SavedHandle::new(model.look.pictures.clone(), saving::soon(latest.clone()))
    });
    let selection = Some(model.look.selection).filter(|selection| *selection != Selection::default());
    let inspect =
        model.frame(Side::First).zip(selection).map(|(frame, selection)| Inspect { frame, selection });
    let first = use_answer(&engine, model.frame(Side::First).map(Describe));
    let second = use_answer(&engine, model.frame(Side::Second).map(Describe));
    let selected = use_answer(&engine, inspect);
    let editor = use_memo((), |()| OnceCell::new());
    let (saved, dispatcher) = ((*saved).clone(), state.dispatcher());
    let app =
        App(Rc::new(Parts { model, runner, saved, editor, steps: [first, second], selected, dispatcher }));
    latest.replace(Some(app.clone()));

    use_effect_with((), move |()| {
        let listeners = events::listen(latest);
        move || drop(listeners)
    });
    use_runs(&app);
    use_checks(&app);
    use_player(&app);
    use_announcements(&app.model);
    use_effect_with((app.model.look.part, app.steps[0].as_ref().map(Rc::as_ptr)), |_| {
        browser::reveal(".part.open")
    });
    saving::use_saving(&app);
    html! {
        <>
            { chrome::top(&app) }
            { panes::columns(&app) }
            { chrome::bottom(&app) }
            { dialogs::current(&app) }
        </>
    }
}

#[hook]
fn use_runs(app: &App) {
    let (model, runner) = (app.model.clone(), app.runner.clone());
    // Not an effect: the worker can read while the rest of the page renders.
    use_memo(model.counts.runs, move |&run| {
        if run > 0 {
            let (setup, goal, select) = (model.setup.clone(), model.goal.clone(), model.select.clone());
            runner.start(Open { run, setup, goal, select });
        }
    });
}

#[hook]
fn use_checks(app: &App) {
    let (app, dispatcher) = (app.clone(), app.dispatcher.clone());
    use_effect_with((app.model.counts.runs, app.model.can_check()), move |&(run, can_check)| {
        let check = async move |engine: Engine| {
            while let Ok(progress) = engine.ask(Check { run }).await {
                if let Some(findings) = progress {
                    return dispatcher.dispatch(Action::Checked(run, findings.into()));
                }
            }
        };
        let job = can_check.then(|| background::start(&app, check));
        move || drop(job)
    });
}

#[hook]
fn use_player(app: &App) {
    let app = app.clone();
    use_effect_with((app.model.is_playing, app.model.step), move |&(is_playing, _)| {
        let timer = is_playing.then(|| Timeout::new(PLAY_MS, move || (commands::NEXT.run)(&app)));
        move || drop(timer)
    });
}

/// Tells the world outside the app what is on screen.
#[hook]
fn use_announcements(model: &Rc<Model>) {
    let items = model.run.as_ref().map_or(0, |run| run.reading.items);
    use_effect_with([model.step, model.last_step(), items], |numbers| {
        for (name, number) in ["data-step", "data-steps", "data-items"].into_iter().zip(numbers) {
            browser::set_root_attribute(name, &number.to_string());
        }
    });
    use_effect_with(model.has_failed(), |&failed| activity::set_failed(failed));
    use_effect_with(model.function_name().map(|name| format!("{name} · lanescope")), |title| {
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
