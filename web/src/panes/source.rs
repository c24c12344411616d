//! The editor, and its two-way tie to the selection.

use std::cell::RefCell;
use std::rc::Rc;

use lanescope_web::{Locate, Side, Text, to_object};
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Element;
use yew::prelude::*;

use crate::activity::Busy;
use crate::app::{App, AppProps};
use crate::glue::Editor;
use crate::model::Action;
use crate::opening;

/// `Heard` in `web/script/editor.ts` is the other side.
#[derive(Deserialize)]
enum Heard {
    Typing,
    Edited(Text),
    Replaced(Text),
    Pointed(u32),
}

#[component]
pub fn Source(AppProps { app }: &AppProps) -> Html {
    let node = use_node_ref();
    let latest = use_mut_ref(|| app.clone());
    latest.replace(app.clone());
    // From a keystroke until the editor hands over the text.
    let typing = use_mut_ref(|| None);
    let (parent, editor, busy) = (node.clone(), app.editor.clone(), typing.clone());
    use_effect_with((), move |()| {
        let listener = Closure::<dyn Fn(JsValue)>::new(move |heard| {
            let app = latest.borrow().clone();
            hear(&app, serde_wasm_bindgen::from_value(heard).expect_throw("the editor's message"), &busy);
        });
        if let Some(parent) = parent.cast::<Element>() {
            editor.get_or_init(|| Editor::new(&parent, &listener.into_js_value()));
        }
    });

    let model = &app.model;
    let own = app.clone();
    use_effect_with(model.counts.texts, move |&texts| {
        typing.replace(None);
        if let Some(editor) = own.editor.get().filter(|_| texts > 0) {
            let loaded = editor.load(&own.model.setup.text.0);
            own.spawn(async move |_| drop(JsFuture::from(loaded).await));
        }
    });
    let editor = app.editor.clone();
    use_effect_with(model.run.as_ref().map(|run| run.reading.problems.clone()), move |problems| {
        if let Some(editor) = editor.get() {
            editor.show_problems(to_object(&problems.as_deref().unwrap_or_default()));
        }
    });
    let editor = app.editor.clone();
    let lines =
        (app.step(Side::First).and_then(|step| step.line), app.selected().and_then(|selected| selected.line));
    use_effect_with(lines, move |&(step, selected)| {
        if let Some(editor) = editor.get() {
            editor.show_lines(step, selected);
        }
    });
    html! { <div ref={node} class="editor" /> }
}

fn hear(app: &App, heard: Heard, typing: &Rc<RefCell<Option<Busy>>>) {
    match heard {
        Heard::Typing => drop(typing.replace(Some(Busy::begin()))),
        Heard::Edited(text) => {
            app.act(Action::Edit(text));
            typing.replace(None);
        }
        Heard::Replaced(text) => opening::pasted(app, text.0),
        Heard::Pointed(line) => {
            let Some(frame) = app.model.frame(Side::First).filter(|_| typing.borrow().is_none()) else {
                return;
            };
            app.spawn(async move |app| {
                if let Ok(selection) = app.runner.engine().ask(Locate { frame, line }).await {
                    app.act(Action::Select(selection));
                }
            });
        }
    }
}
