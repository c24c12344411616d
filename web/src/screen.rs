//! What a pane is given: the data of one render, a way to send actions, and a line to the worker.

use std::ops::Deref;
use std::rc::Rc;

use lanescope_core::view::{self, Picture, Selection};
use lanescope_model::layout::Arrangement;
use lanescope_model::{Action, Model, Notice};
use lanescope_protocol::{Describe, Inspect, Look, Pane, Selected, Side, Step};
use yew::prelude::*;

use crate::activity;
use crate::engine::Engine;
use crate::picture::SavedHandle;

/// A handler that keeps it sees the model as it was then.
#[derive(Clone)]
pub struct Screen(pub Rc<Parts>);

pub struct Parts {
    pub model: Rc<Model>,
    pub steps: [Option<Rc<(Describe, Step)>>; 2],
    pub selected: Option<Rc<(Inspect, Selected)>>,
    pub saved: SavedHandle,
    /// The worker of the model's run, for the window on it that a pane shows.
    pub engine: Engine,
    pub send: Callback<Action>,
}

impl Deref for Screen {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

#[derive(Properties)]
pub struct ScreenProps {
    pub screen: Screen,
}

/// The root renders only when something on the screen has changed.
impl PartialEq for ScreenProps {
    fn eq(&self, _: &ScreenProps) -> bool {
        false
    }
}

impl Screen {
    pub fn act(&self, action: Action) {
        self.send.emit(action);
    }

    /// A listener that does `action`.
    pub fn on<E>(&self, action: Action) -> Callback<E> {
        self.with(move |_| action.clone())
    }

    pub fn with<E>(&self, action: impl Fn(E) -> Action + 'static) -> Callback<E> {
        self.send.reform(action)
    }

    pub fn call<E>(&self, handler: impl Fn(&Screen, E) + 'static) -> Callback<E> {
        let screen = self.clone();
        Callback::from(move |event| handler(&screen, event))
    }

    /// Keeps the page `busy` until `task` has ended.
    pub fn spawn(&self, task: impl AsyncFnOnce(Screen) + 'static) {
        let screen = self.clone();
        activity::spawn(async move { task(screen).await });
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

    /// An instruction, with its annotations only if the user has asked for them.
    pub fn inst(&self, text: &str) -> String {
        if self.model.document.look.shows_debug { text.to_owned() } else { view::without_annotations(text) }
    }

    /// The same for a sentence, whose code stands between backticks.
    pub fn sentence(&self, words: &str) -> String {
        if self.model.document.look.shows_debug {
            words.to_owned()
        } else {
            view::prose_without_annotations(words)
        }
    }

    pub fn arrangement(&self) -> Arrangement<'_> {
        Arrangement::new(&self.model, self.pictures())
    }

    pub fn selected(&self) -> Option<&Selected> {
        let has_selection =
            self.model.run.is_some() && self.model.document.look.selection != Selection::default();
        self.selected.as_ref().filter(|_| has_selection).map(|answer| &answer.1)
    }

    /// The look as a link holds it.
    pub fn look(&self) -> Look {
        let mut look = Look { pictures: self.saved.get(), ..self.model.document.look.clone() };
        look.layout.open.retain(|&(pane, _)| !matches!(pane, Pane::Guide | Pane::LessonText));
        // The reader's screen has another size, and must show what the page names.
        if self.model.is_in_lesson() && !self.model.has_left_scene() {
            look.pictures.cameras.clear();
        }
        look
    }
}
