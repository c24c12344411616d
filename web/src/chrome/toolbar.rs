//! What to run, and what to do with it.

use lanescope_web::{Choice, Pane, Run, Side};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::app::App;
use crate::model::{Action, flags};
use crate::widgets::{Icon, Select, button, element, text};
use crate::{commands, glue, opening};

pub fn draw(app: &App) -> Html {
    let run = app.model.run.as_deref();
    let logo = html! { <img src={glue::asset_url("icon.svg")} alt="" width="18" height="18" /> };
    let options = match app.model.track(Side::First).map_or(0, |track| track.bugs.len()) {
        0 => button("", "Options".into(), app.on(Action::ShowPane(Pane::Options))),
        bugs => button("alarm", format!("Bugs on: {bugs}").into(), app.on(Action::ShowPane(Pane::Options))),
    };
    element(
        "div",
        "bar main-bar",
        [
            element("h1", "brand", [logo, text("span", "", "lanescope")]),
            commands::OPEN.button(app, "quiet", "Open"),
            file_input(app),
            commands::LEARN.button(app, "quiet", "Learn"),
            element("div", "choices", choices(app, run.unwrap_or(&Run::default()))),
            options,
            commands::COMPARE.button(app, "", "Compare"),
            element("span", "spring", []),
            commands::PALETTE.icon(app, Icon::COMMAND, true),
            commands::THEME.icon(app, Icon::THEME, true),
            commands::KEYS.icon(app, Icon::HELP, true),
            commands::EXPORT.button(app, "", "Export"),
            commands::SHARE.button(app, "primary", "Share"),
        ],
    )
}

fn file_input(app: &App) -> Html {
    let onchange = app.call(|app, event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        if let Some(file) = input.files().and_then(|files| files.get(0)) {
            opening::file(app, file);
        }
        // So that picking the same file again, after it has changed on disk, opens it again.
        input.set_value("");
    });
    html! { <input type="file" class="unseen" tabindex="-1" aria-label="Input file" {onchange} /> }
}

fn choices(app: &App, Run { reading, choices, .. }: &Run) -> [Html; 4] {
    let select = |label, value: &str, options: Vec<String>, on_change: Callback<String>| {
        html! { <Select {label} value={value.to_owned()} {options} {on_change} /> }
    };
    let flag = |label, name: &'static str, choice: &Choice| {
        let given = app.model.setup.flags.clone();
        let value =
            flags::value(&given, name).filter(|_| app.model.is_running() || choice.offered.is_empty());
        let options = std::iter::once(String::new()).chain(choice.offered.iter().cloned()).collect();
        let on_change = app.with(move |value: String| Action::SetFlags(flags::with(&given, name, &value)));
        select(label, value.as_ref().unwrap_or(&choice.chosen), options, on_change)
    };
    let function = app.model.function_name().or(app.model.setup.function.as_deref()).unwrap_or_default();
    [
        select("Function", function, reading.functions.clone(), app.with(Action::SetFunction)),
        flag("Target", "mtriple", &choices.triple),
        flag("CPU", "mcpu", &choices.cpu),
        flag("Pass", "run-pass", &choices.passes),
    ]
}
