//! The bar that moves through the steps, over a strip that shows where the code changes.

use std::fmt::Write;

use lanescope_core::timeline::Filter;
use lanescope_protocol::{Bucket, Side, StepHistogram};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::commands;
use crate::engine::use_answer;
use crate::screen::{Screen, ScreenProps};
use crate::widgets::{Field, Icon, button, element, excerpt, number, text, toggle};
use lanescope_model::{Action, Model};

const BUCKETS: usize = 240;
/// The strip's own units.
const WIDTH: usize = 24_000;
const HEIGHT: usize = 100;

#[component]
pub fn Timeline(ScreenProps { screen }: &ScreenProps) -> Html {
    let model = &screen.model;
    let (step, last, filter) = (model.document.step, model.last_step(), &model.document.look.filter);
    let histogram = model.frame(Side::First).map(|frame| StepHistogram {
        run: frame.run,
        filter: filter.clone(),
        buckets: BUCKETS,
    });
    let answered = use_answer(&screen.engine, histogram);
    let buckets = answered.as_ref().filter(|_| last > 0).map_or(&[][..], |answer| &answer.1);
    let go_to =
        screen.with(move |typed: String| Action::GoTo(typed.replace(',', "").trim().parse().unwrap_or(step)));
    let counter = [
        html! { <Field label="Step number" value={step.to_string()} on_change={go_to} /> },
        text("span", "", format!("of {}", number(last))),
    ];
    let skip = screen.call(|screen, _| (commands::SKIP.run)(screen));
    let unfiltered = Filter { changes_code: filter.changes_code, ..Filter::default() };
    let clear = (*filter != unfiltered).then(|| {
        let touching = filter.touching.iter().map(|touching| format!("touching {}", excerpt(&touching.name)));
        let conditions: Vec<String> = filter.outcomes.iter().cloned().chain(touching).collect();
        button(
            "chip on",
            format!("Only {} ×", conditions.join(", ")).into(),
            screen.on(Action::SetFilter(unfiltered)),
        )
    });
    element(
        "div",
        "bar timeline",
        [
            transport(screen),
            element("div", "counter", counter),
            element("div", "track", [strip(model, buckets), scrubber(screen)]),
            clear.unwrap_or_default(),
            toggle("chip", "Skip unchanged".into(), filter.changes_code, skip),
            toggle(
                "chip",
                "Debug info".into(),
                model.document.look.shows_debug,
                screen.call(|screen, _| (commands::DEBUG_INFO.run)(screen)),
            ),
            super::choices::how_it_runs(screen),
        ],
    )
}

fn transport(screen: &Screen) -> Html {
    let model = &screen.model;
    let (has_earlier, has_later) = (model.document.step > 0, model.document.step < model.last_step());
    let buttons = [
        commands::FIRST.icon(screen, Icon::FIRST, has_earlier),
        commands::PREVIOUS.icon(screen, Icon::PREVIOUS, has_earlier),
        commands::PLAY.icon(
            screen,
            if model.is_playing { Icon::PAUSE } else { Icon::PLAY },
            model.last_step() > 0,
        ),
        commands::NEXT.icon(screen, Icon::NEXT, has_later),
        commands::LAST.icon(screen, Icon::LAST, has_later),
    ];
    element("div", "transport", buttons)
}

fn scrubber(screen: &Screen) -> Html {
    let oninput = screen.with(|event: InputEvent| {
        Action::GoTo(event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize)
    });
    let (step, last) = (screen.model.document.step.to_string(), screen.model.last_step().to_string());
    html! { <input type="range" class="scrubber" aria-label="Step" min="0" max={last} value={step} {oninput} /> }
}

/// Step `n` takes up the room between the scrubber's positions `n - 1` and `n`.
fn strip(model: &Model, buckets: &[Bucket]) -> Html {
    let x = |step: usize| (step as u64 * WIDTH as u64 / model.last_step().max(1) as u64) as usize;
    let track = model.track(Side::First);
    // The bars would give the answers away.
    let buckets = if model.hides_answers() { &[] } else { buckets };
    let [changed, unchanged] = bars(buckets, x(track.map_or(0, |track| track.last_step)));
    let line = |step: usize| format!("M{} 0v{HEIGHT}", x(step));
    // A line for each dump of a log would hide the bars.
    let stages =
        track.iter().flat_map(|track| &track.stages).filter(|stage| stage.first_step > 1 && !stage.is_dump);
    let difference =
        model.run.as_ref().and_then(|run| run.first_difference).filter(|_| !model.awaits_answer());
    let bad = model.first_bad().filter(|_| !model.awaits_answer()).map(|(side, found)| match side {
        Side::First => found.step,
        Side::Second => model.step_beside(side, found.step),
    });
    let paths = [
        ("past", format!("M0 0H{}v{HEIGHT}H0z", x(model.document.step))),
        ("changed", changed),
        ("unchanged", unchanged),
        ("stage", stages.map(|stage| line(stage.first_step - 1)).collect()),
        ("difference", difference.map(line).unwrap_or_default()),
        ("bad", bad.map(line).unwrap_or_default()),
    ];
    html! {
        <svg class="strip" viewBox={format!("0 0 {WIDTH} {HEIGHT}")} preserveAspectRatio="none" aria-hidden="true">
            { for paths.into_iter().map(|(class, d)| html! { <path {class} {d} /> }) }
        </svg>
    }
}

/// Steps that change the code rise from the middle line, and the others hang below it.
fn bars(buckets: &[Bucket], width: usize) -> [String; 2] {
    let fullest = buckets.iter().map(|(changed, unchanged)| changed + unchanged).max().unwrap_or(0).max(1);
    let gap = if buckets.len() < BUCKETS / 2 { 24 } else { 0 };
    let mut paths = [String::new(), String::new()];
    for (index, &(changed, unchanged)) in buckets.iter().enumerate() {
        let (left, right) =
            (index * width / buckets.len() + gap, ((index + 1) * width / buckets.len()).saturating_sub(gap));
        for (path, (count, sign)) in paths.iter_mut().zip([(changed, "-"), (unchanged, "")]) {
            if count > 0 {
                let _ =
                    write!(path, "M{left} {}H{right}v{sign}{}H{left}z", HEIGHT / 2, 8 + 22 * count / fullest);
            }
        }
    }
    paths
}
