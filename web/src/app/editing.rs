//! The editor, and its two-way tie to the document and the selection.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::timers::future::TimeoutFuture;
use lanescope_model::{Action, InEditor};
use lanescope_protocol::{Locate, Side, Text, to_object};
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use yew::prelude::*;

use super::store::Store;
use crate::activity::{self, Busy};
use crate::browser;
use crate::glue::Editor;
use crate::screen::Screen;

/// `Heard` in `web/script/editor.ts` is the other side.
#[derive(Deserialize)]
pub enum Heard {
    Typing,
    Edited(Text),
    Pointed(u32),
}

pub struct Editing {
    pub editor: Rc<Editor>,
    /// From a keystroke until the editor hands over the text.
    pub typing: RefCell<Option<Busy>>,
}

impl Editing {
    pub fn new(hear: Callback<Heard>, is_for_lesson: bool) -> Editing {
        let listener = Closure::<dyn Fn(JsValue)>::new(move |heard| {
            hear.emit(serde_wasm_bindgen::from_value(heard).expect_throw("the editor's message"));
        });
        Editing {
            editor: Rc::new(Editor::new(&listener.into_js_value(), is_for_lesson)),
            typing: RefCell::default(),
        }
    }

    pub fn load(&self, text: &Text) {
        self.typing.take();
        let loaded = JsFuture::from(self.editor.load(&text.to_value()));
        activity::spawn(async move { drop(loaded.await) });
    }

    pub fn serve(&self, request: InEditor) {
        let editor = self.editor.clone();
        activity::spawn(async move {
            // A folded editor takes no focus, so this waits for its pane to open.
            TimeoutFuture::new(0).await;
            match request {
                InEditor::SelectAll => editor.select_all(),
                InEditor::Find => editor.find(),
                InEditor::GoTo { line, column } => editor.go_to(line, column),
            }
        });
    }
}

pub fn hear(store: &Rc<Store>, heard: Heard) {
    let typing = &store.editing.typing;
    match heard {
        Heard::Typing => drop(typing.replace(Some(Busy::begin()))),
        Heard::Edited(text) => {
            store.act(Action::Edit(text));
            typing.take();
        }
        Heard::Pointed(line) => {
            let Some(frame) = store.model().frame(Side::First).filter(|_| typing.borrow().is_none()) else {
                return;
            };
            let store = store.clone();
            activity::spawn(async move {
                if let Ok(selection) = store.runner.engine().ask(Locate { frame, line }).await {
                    store.act(Action::Select(selection));
                }
            });
        }
    }
}

/// Puts the editor into its pane, and marks the problems and the lines of the step and the selection.
#[hook]
pub fn use_editor(editor: &Rc<Editor>, screen: &Screen) {
    let own = editor.clone();
    use_effect(move || {
        if let Ok(Some(parent)) = browser::root().query_selector(".editor") {
            own.mount(&parent);
        }
    });
    let (own, model) = (editor.clone(), &screen.model);
    let problems = model.run.as_ref().map(|run| run.reading.problems.clone());
    use_effect_with((model.counts.documents, problems), move |(_, problems)| {
        own.show_problems(to_object(&problems.as_deref().unwrap_or_default()));
    });
    let own = editor.clone();
    let chosen =
        model.run.as_ref().filter(|_| model.document.setup.function.is_some()).map(|run| &run.reading);
    let line = chosen.and_then(|reading| reading.line);
    use_effect_with((model.counts.documents, chosen.map(|reading| reading.function)), move |_| {
        line.into_iter().for_each(|line| own.show_function(line))
    });
    let own = editor.clone();
    let step = screen.step(Side::First).and_then(|step| step.line);
    let selected = screen.selected().and_then(|selected| selected.line);
    use_effect_with((model.counts.documents, step, selected), move |&(_, step, selected)| {
        own.show_lines(step, selected)
    });
}
