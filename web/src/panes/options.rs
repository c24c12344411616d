//! The passes' options, the bug switches, and which of those switches this input tells from the fix.

use std::rc::Rc;

use lanescope_core::bug::Bug;
use lanescope_core::timeline::BugEffect;
use lanescope_protocol::{PassOption, Side, TryBug};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::background;
use crate::engine::Engine;
use crate::screen::{Screen, ScreenProps};
use crate::widgets::{Field, button, checkbox, element, prose, scroller, text};
use lanescope_model::{Action, flags};

#[component]
pub fn Options(ScreenProps { screen }: &ScreenProps) -> Html {
    let model = &screen.model;
    let effects = use_effects(screen);
    let placeholder = model.track(Side::First).map(|track| track.flags.clone()).unwrap_or_default();
    let all = html! { <Field label="Flags" value={model.document.setup.flags.clone()} {placeholder} on_change={screen.with(Action::SetFlags)} /> };
    let options =
        model.run.iter().flat_map(|run| &run.choices.options).map(|content| option(screen, content));
    let switches = Bug::ALL.map(|bug| switch(screen, bug, effects.iter().find(|effect| effect.bug == bug)));
    let head = element("tr", "", [text("th", "", "Switch"), text("th", "", "On this input")]);
    scroller(
        "Options",
        [
            text("h3", "", "Flags, as for llc"),
            all,
            element("div", "options", options),
            text("h3", "", "Historic bugs"),
            text(
                "p",
                "muted",
                "A switch brings a bug back. If the input tells it from the fix, the input is a test for that fix.",
            ),
            element("table", "switches", [element("thead", "", [head]), element("tbody", "", switches)]),
        ],
    )
}

/// Each switch is tried on its own, so the table does not depend on which are on.
#[hook]
fn use_effects(screen: &Screen) -> Rc<Vec<BugEffect>> {
    let effects = use_state(Rc::<Vec<BugEffect>>::default);
    let (screen, show) = (screen.clone(), effects.setter());
    use_effect_with((screen.model.counts.runs, screen.model.can_check()), move |&(run, can_check)| {
        show.set(Rc::default());
        let try_all = async move |engine: Engine| {
            let mut known = Vec::new();
            for bug in Bug::ALL {
                let Ok(effect) = engine.ask(TryBug { run, bug }).await else { return };
                known.push(effect);
                show.set(Rc::new(known.clone()));
            }
        };
        let job = can_check.then(|| background::start(&screen, try_all));
        move || drop(job)
    });
    (*effects).clone()
}

fn setter(screen: &Screen, option: &PassOption) -> Callback<String> {
    let (given, name) = (screen.model.document.setup.flags.clone(), option.name.clone());
    screen.with(move |value: String| Action::SetFlags(flags::with(&given, &name, value.trim())))
}

/// What the user has just chosen counts, though its run may not have ended.
fn value(screen: &Screen, option: &PassOption) -> String {
    flags::value(&screen.model.document.setup.flags, &option.name).unwrap_or_else(|| option.value.clone())
}

fn option(screen: &Screen, option: &PassOption) -> Html {
    let (name, value, on_change) =
        (text("code", "", format!("-{}", option.name)), value(screen, option), setter(screen, option));
    let control = match &*option.default {
        "true" | "false" => checkbox(
            name,
            !matches!(&*value, "false" | "0"),
            on_change.reform(|is_on: bool| is_on.to_string()),
        ),
        default => {
            let field = html! { <Field label={option.name.clone()} {value} placeholder={default.to_owned()} {on_change} /> };
            element("label", "check", [name, field])
        }
    };
    element("div", "option", [control, element("p", "muted", [prose(&option.help)])])
}

/// One slider for all the kinds of branch that the function has. Each has its own field among the options.
pub fn branch_bits(screen: &Screen) -> Html {
    fn ranges(screen: &Screen) -> impl Iterator<Item = &PassOption> {
        screen.model.run.iter().flat_map(|run| &run.choices.options).filter(|option| option.is_branch_range)
    }
    let widest = |bits: &dyn Fn(&PassOption) -> String| {
        ranges(screen).filter_map(|range| bits(range).parse::<u32>().ok()).max().map(|bits| bits.to_string())
    };
    let Some(max) = widest(&|range| range.default.clone()) else { return Html::default() };
    let value = widest(&|range| value(screen, range)).unwrap_or_else(|| max.clone());
    let on_slide = screen.call(|screen, bits| {
        let given = &screen.model.document.setup.flags;
        screen.act(Action::SetFlags(flags::with_branch_bits(given, ranges(screen), bits)));
    });
    let names: Vec<String> = ranges(screen).map(|range| format!("-{}", range.name)).collect();
    slider("Branch bits", format!("Sets {}", names.join(", ")), ["3".into(), value, max], on_slide)
}

/// K, for a pass that colours a graph.
pub fn colours(screen: &Screen) -> Html {
    let Some(choices) = screen.model.run.as_ref().map(|run| &run.choices) else { return Html::default() };
    let Some(option) = choices.options.iter().find(|option| option.name == "k") else {
        return Html::default();
    };
    let max = if choices.triple.chosen == "plain" { "16" } else { "64" };
    let on_slide = setter(screen, option).reform(|k: u32| k.to_string());
    slider("K", option.help.clone(), ["1".into(), value(screen, option), max.into()], on_slide)
}

fn slider(
    label: &'static str,
    title: String,
    [min, value, max]: [String; 3],
    on_slide: Callback<u32>,
) -> Html {
    let oninput = on_slide.reform(|event: InputEvent| {
        event.target_unchecked_into::<HtmlInputElement>().value_as_number() as u32
    });
    // Whoever has dragged it expects the arrows to step again.
    let onpointerup = |event: PointerEvent| drop(event.target_unchecked_into::<HtmlInputElement>().blur());
    html! {
        <label class="slider" {title}>
            { label }
            <input type="range" aria-label={label} {min} {max} value={value.clone()} {oninput} {onpointerup} />
            { text("span", "number", value) }
        </label>
    }
}

fn switch(screen: &Screen, bug: Bug, effect: Option<&BugEffect>) -> Html {
    let given = screen.model.document.setup.flags.clone();
    let fix = flags::without_bugs(&given);
    let is_on = flags::has_bug(&given, bug);
    let on_change = screen.with(move |is_on| Action::SetFlags(flags::with_bug(&given, bug, is_on)));
    let name =
        [checkbox(text("code", "", bug.name()), is_on, on_change), text("p", "muted", bug.description())];
    let verdict = match effect {
        None => vec![text("span", "muted", if screen.model.can_check() { "…" } else { "" })],
        Some(BugEffect { step: None, changes_output: false, fault: None, .. }) => {
            vec![text("span", "muted", "No effect")]
        }
        Some(effect) => {
            let (class, words) = match effect {
                BugEffect { fault: Some(_), .. } => ("bad", "Fails"),
                BugEffect { changes_output: true, .. } => ("warn", "Other output"),
                _ => ("muted", "Same output"),
            };
            let compare = screen.on(Action::Contrast(flags::with_bug(&fix, bug, true), fix));
            vec![
                html! { <strong {class} title={effect.to_string()}>{ words }</strong> },
                button("link", "Compare".into(), compare),
            ]
        }
    };
    element("tr", "", [element("td", "", name), element("td", "verdict", verdict)])
}
