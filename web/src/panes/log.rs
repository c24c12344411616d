//! Every step in one list, with a filter by outcome and by what a step touches.

use lanescope_core::timeline::Filter;
use lanescope_protocol::{ListSteps, Outcome, Side};
use yew::prelude::*;

use crate::engine::use_answer;
use crate::screen::{Screen, ScreenProps};
use crate::widgets::{FIRST_ROWS, Rows, element, excerpt, number, outcome, text, toggle};
use lanescope_model::Action;

#[component]
pub fn Log(ScreenProps { screen }: &ScreenProps) -> Html {
    let model = &screen.model;
    // With the step at which they were wanted. At any other, the list follows the step.
    let wanted = use_state_eq(|| (FIRST_ROWS, None));
    let (rows, filter) = (wanted.0.clone(), model.document.look.filter.clone());
    let question = model.frame(Side::First).map(|frame| ListSteps {
        frame,
        filter,
        first: (wanted.1 == Some(frame)).then_some(rows.start),
        count: rows.len(),
    });
    let answer = use_answer(&screen.engine, question);
    // Made once for each answer, so that other changes to the page leave the list alone.
    let rows =
        use_memo((answer.as_ref().map(|answer| answer.0.clone()), model.document.look.shows_debug), |_| {
            let Some((asked, listed)) = answer.as_deref() else { return Html::default() };
            listed
                .rows
                .iter()
                .map(|(step, how, subject)| row(screen, *step, *step == asked.frame.step, how, subject))
                .collect()
        });
    let shown = answer.as_ref().map(|answer| answer.0.frame);
    let on_miss = use_callback((wanted.setter(), shown), |rows, (wanted, shown)| wanted.set((rows, *shown)));
    let (Some(track), Some((asked, listed))) = (model.track(Side::First), answer.as_deref()) else {
        return Html::default();
    };
    let chips = track.outcomes.iter().map(|(name, count)| chip(screen, name, *count));
    html! {
        <>
            { element("div", "chips", touching(screen).into_iter().chain(chips)) }
            <Rows label="Steps" total={listed.total} held={listed.first..listed.first + listed.rows.len()} reveal={(listed.current, asked.frame.step)} {on_miss}>
                { (*rows).clone() }
            </Rows>
        </>
    }
}

fn touching(screen: &Screen) -> Option<Html> {
    let filter = &screen.model.document.look.filter;
    let shown = filter.touching.as_ref().or(screen.selected().and_then(|it| it.touching.as_ref()))?;
    let touching = filter.touching.is_none().then(|| shown.clone());
    let label = format!("Touching {}", excerpt(&shown.name)).into();
    let set = screen.on(Action::SetFilter(Filter { touching, ..filter.clone() }));
    Some(toggle("chip", label, filter.touching.is_some(), set))
}

fn chip(screen: &Screen, name: &String, count: usize) -> Html {
    let filter = &screen.model.document.look.filter;
    let is_on = filter.outcomes.contains(name);
    let outcomes = filter
        .outcomes
        .iter()
        .filter(|other| *other != name)
        .chain((!is_on).then_some(name))
        .cloned()
        .collect();
    let label = [name.as_str().into(), text("span", "muted", number(count))].into_iter().collect();
    toggle("chip", label, is_on, screen.on(Action::SetFilter(Filter { outcomes, ..filter.clone() })))
}

/// The step keys reach every row, so none is a tab stop.
fn row(screen: &Screen, step: usize, is_current: bool, how: &Outcome, subject: &str) -> Html {
    let current = is_current.then_some("step");
    html! {
        <div key={step} class="row step-row" aria-current={current} onclick={screen.on(Action::GoTo(step))}>
            { text("span", "number", step) }{ outcome(how) }{ text("code", "", screen.inst(subject)) }
        </div>
    }
}
