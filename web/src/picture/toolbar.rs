//! The buttons above a picture.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::document;
use lanescope_core::view::{Aim, Command, Picture, ViewState};
use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::input::{ZOOM_STEP, zoom};
use super::{Controls, key};

#[derive(PartialEq, Properties)]
pub(super) struct Props {
    pub controls: Controls,
    pub commands: Vec<Command>,
}

#[component]
pub(super) fn Toolbar(Props { controls, commands }: &Props) -> Html {
    let is_key_open = use_state(|| false);
    let close_key = is_key_open.setter();
    use_effect_with(*is_key_open, move |&is_open| {
        let on_key = move |event: &Event| {
            if event.unchecked_ref::<KeyboardEvent>().key() == "Escape" {
                // So that the selection stays.
                event.prevent_default();
                close_key.set(false);
            }
        };
        let options = EventListenerOptions::enable_prevent_default();
        let listener =
            is_open.then(|| EventListener::new_with_options(&document(), "keydown", options, on_key));
        move || drop(listener)
    });
    let button = |label: &str, title: String, press: Box<dyn Fn(&Controls)>| {
        let controls = controls.clone();
        let spoken = (label.chars().count() == 1).then(|| title.clone());
        html! { <button {title} aria-label={spoken} onclick={move |_| press(&controls)}>{ label }</button> }
    };
    let command = |&Command { ref key, ref label, action }: &Command| {
        button(label, format!("{label} ({key})"), Box::new(move |controls| controls.act(action)))
    };
    let toggle_key = {
        let is_open = is_key_open.clone();
        move |_| is_open.set(!*is_open)
    };
    html! {
        <>
            <div class="toolbar">
                { button("−", "Zoom out (-)".into(), Box::new(|controls| zoom(controls, 1.0 / ZOOM_STEP, None))) }
                { button("+", "Zoom in (+)".into(), Box::new(|controls| zoom(controls, ZOOM_STEP, None))) }
                // A trace is all numbers, and says nothing at a size at which it fits.
                if controls.picture != Picture::Wavefront {
                    { button("Fit", "Show all of it (f)".into(), Box::new(|controls| controls.look(Aim::Fit))) }
                }
                if controls.picture == Picture::Blocks {
                    { button("1:1", "Life size, with the code (0)".into(), Box::new(|controls| controls.look(Aim::LifeSize))) }
                }
                { field(controls) }
                { for commands.iter().filter(|command| !command.label.is_empty()).map(command) }
                <button aria-expanded={is_key_open.to_string()} onclick={toggle_key}>{ "Legend" }</button>
            </div>
            if *is_key_open {
                { key::legend(controls.picture) }
            }
        </>
    }
}

fn field(controls: &Controls) -> Html {
    let (label, placeholder, text): (_, _, fn(&mut ViewState) -> &mut String) = match controls.picture {
        Picture::Lanes => ("Filter the registers", "Filter: %3 vreg_128", |state| &mut state.filter),
        Picture::Wavefront => {
            ("Change the inputs", "Inputs: %x=3 %y=1,2.5 [0x1000]=7 seed=1 threads=4", |state| {
                &mut state.inputs
            })
        }
        _ => return Html::default(),
    };
    let (value, controls) = (text(&mut controls.pane.saved.get()).clone(), controls.clone());
    let oninput = move |event: InputEvent| {
        let typed = event.target_unchecked_into::<HtmlInputElement>().value();
        controls.change(|state| *text(state) = typed);
    };
    html! { <input type="search" aria-label={label} {placeholder} {value} {oninput} spellcheck="false" /> }
}
