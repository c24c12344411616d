//! Small parts that know nothing of the model.

mod controls;
mod icons;
mod menu;
mod rows;
mod splitter;

use std::fmt::Display;

use lanescope_core::timeline::Verdict;
use lanescope_protocol::Outcome;
use yew::prelude::*;

pub use controls::{Field, Modal, Select, checkbox};
pub use icons::Icon;
pub use menu::Menu;
pub use rows::{FIRST_ROWS, Rows};
pub use splitter::{Share, Splitter};

/// `html!` expands to much code for each element, so the common ones are written once, here.
pub fn element(tag: &'static str, class: &'static str, children: impl IntoIterator<Item = Html>) -> Html {
    fn build(tag: &'static str, class: &'static str, children: Vec<Html>) -> Html {
        html! { <@{tag} class={classes!(class)}>{ children }</@> }
    }
    build(tag, class, children.into_iter().collect())
}

pub fn text(tag: &'static str, class: &'static str, text: impl Display) -> Html {
    element(tag, class, [text.to_string().into()])
}

pub fn button(class: &'static str, content: Html, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" class={classes!(class)} {onclick}>{ content }</button> }
}

/// For a button that puts another in its own place, which the second click of a double one would press.
pub fn single(onclick: Callback<MouseEvent>) -> Callback<MouseEvent> {
    Callback::from(move |event: MouseEvent| {
        if event.detail() <= 1 {
            onclick.emit(event);
        }
    })
}

pub fn toggle(class: &'static str, content: Html, is_on: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" class={classes!(class)} aria-pressed={truth(is_on)} {onclick}>{ content }</button> }
}

pub fn icon_button(icon: Icon, label: String, is_enabled: bool, onclick: Callback<MouseEvent>) -> Html {
    html! {
        <button type="button" class="icon" title={label.clone()} aria-label={label} aria-disabled={truth(!is_enabled)} {onclick}>
            { icon.draw() }
        </button>
    }
}

/// A region that can be scrolled by keyboard too.
pub fn scroller(label: &'static str, children: impl IntoIterator<Item = Html>) -> Html {
    let content = element("div", "padded", children);
    html! { <div class="scroller" tabindex="0" role="group" aria-label={label}>{ content }</div> }
}

pub fn truth(value: bool) -> &'static str {
    if value { "true" } else { "false" }
}

/// Text in which code stands between backticks.
pub fn prose(words: &str) -> Html {
    let piece =
        |(index, piece): (usize, &str)| if index % 2 == 0 { piece.into() } else { text("code", "", piece) };
    words.split('`').enumerate().map(piece).collect()
}

/// A filled dot for a step that changed the code, and a hollow one otherwise.
pub fn outcome(outcome: &Outcome) -> Html {
    let class = match outcome {
        Outcome { changes_code: true, .. } => "outcome changed",
        Outcome { name, .. } if name == "failed" => "outcome failed",
        _ => "outcome",
    };
    text("span", class, &outcome.name)
}

pub fn verdict(verdict: Verdict) -> Html {
    text(
        "span",
        if matches!(verdict, Verdict::FollowsLlvm | Verdict::FromLog | Verdict::EqualToCompile) {
            "tag"
        } else {
            "tag warn"
        },
        verdict,
    )
}

/// As much of an instruction as fits in a chip.
pub fn excerpt(text: &str) -> String {
    text.char_indices().nth(24).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// `12,345`.
pub fn number(value: usize) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1000), value % 1000),
    }
}

/// `1 step`, `2 steps`.
pub fn count(value: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(value), if value == 1 { "" } else { "s" })
}
