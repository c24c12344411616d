//! The lesson's text: its editor, and the worker's reading of it.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use lanescope_core::lesson::{Mistake, Parsed};
use lanescope_model::{Action, Model, Notice};
use lanescope_protocol::{PlayLesson, Problem, Text, to_object};
use yew::prelude::*;

use super::editing::{Editing, Heard};
use super::opening;
use super::store::Store;
use crate::activity::{self, Busy};
use crate::browser;

pub struct Authoring {
    hear: Callback<Heard>,
    /// Most visits never show it.
    editing: OnceCell<Editing>,
    /// The editor holds the text of this one of `Counts::lessons`.
    loaded: Cell<u32>,
}

impl Authoring {
    pub fn new(hear: Callback<Heard>) -> Authoring {
        Authoring { hear, editing: OnceCell::new(), loaded: Cell::new(0) }
    }

    pub fn flush(&self) {
        self.editing.get().iter().for_each(|editing| editing.editor.flush());
    }

    fn editing(&self) -> &Editing {
        self.editing.get_or_init(|| Editing::new(self.hear.clone(), true))
    }
}

pub fn hear(store: &Rc<Store>, heard: Heard) {
    let Editing { editor, typing } = store.authoring.editing();
    match heard {
        Heard::Typing => drop(typing.replace(Some(Busy::begin()))),
        Heard::Edited(text) => {
            store.act(Action::EditLesson(text, editor.cursor_line()));
            typing.take();
        }
        Heard::Pointed(line) if typing.borrow().is_none() => store.act(Action::PointInLesson(line)),
        Heard::Pointed(_) => {}
    }
}

pub fn read(store: &Rc<Store>, text: Text) {
    let store = store.clone();
    activity::spawn(async move {
        let play = || opening::ask(&store, PlayLesson(text.clone()));
        // A new run ends the worker of one that is under way, and with it this question.
        let played = match play().await {
            Ok(parsed) => Ok(parsed),
            Err(_) => play().await,
        };
        let (parsed, cause) = match played {
            Ok(parsed) => (parsed, None),
            Err(cause) => (Parsed::default(), Some(cause)),
        };
        store.act(Action::LessonRead(text, parsed));
        cause.into_iter().for_each(|cause| store.act(Action::Notify(Some(Notice::Error(cause)))));
    });
}

fn problem(mistake: &Mistake) -> Problem {
    let Mistake { diagnostic, printed } = mistake;
    Problem {
        line: diagnostic.line,
        column: diagnostic.column,
        is_error: mistake.is_error(),
        cause: format!("{}\n{printed}", diagnostic.cause).trim_end().to_owned(),
    }
}

/// Puts the editor into its pane while that is open, and marks the mistakes and the page that is shown.
#[hook]
pub fn use_lesson_editor(store: &Rc<Store>, model: &Rc<Model>) {
    let marked = use_mut_ref(|| None);
    let (store, model) = (store.clone(), model.clone());
    use_effect(move || {
        let Some(text) = model.document.lesson_text() else { return };
        let Ok(Some(parent)) = browser::root().query_selector(".lesson-editor") else { return };
        let editing = store.authoring.editing();
        editing.editor.mount(&parent);
        if store.authoring.loaded.replace(model.counts.lessons) != model.counts.lessons {
            editing.load(text);
        }
        let Some(mistakes) = model.course.mistakes.clone() else { return };
        editing.editor.show_lines(model.page().map(|page| page.line), None);
        // Between two readings, the marks move with the text.
        if marked.replace(Some(mistakes.clone())).is_none_or(|old| !Rc::ptr_eq(&old, &mistakes)) {
            editing.editor.show_problems(to_object(&Vec::from_iter(mistakes.iter().map(problem))));
        }
    });
}
